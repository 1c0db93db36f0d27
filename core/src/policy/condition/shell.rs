//! Splitting a line into commands and words as a POSIX shell does.
//!
//! Only what is certain is read. Whatever the shell would have to evaluate is refused.

use std::iter::Peekable;
use std::str::Chars;

use super::truth::Cause;

const EVALUATED: Cause = Cause::Unreadable(
    "has a variable, a substitution, a redirect, an assignment or a compound command; send plain commands",
);
const MALFORMED: Cause = Cause::Unreadable("is not a complete shell line; send plain commands");

const RESERVED_WORDS: [&str; 19] = [
    "!", "[[", "case", "coproc", "do", "done", "elif", "else", "esac", "fi", "for", "function",
    "if", "select", "then", "until", "while", "{", "}",
];

#[derive(Debug, Default)]
pub(super) struct ShellWord {
    pub(super) text: String,
    /// It has an unquoted wildcard, brace or tilde, so the shell may put other words in its place.
    pub(super) may_expand: bool,
}

pub(super) type Command = Vec<ShellWord>;

struct Splitter<'a> {
    rest: Peekable<Chars<'a>>,
    commands: Vec<Command>,
    words: Command,
    word: Option<ShellWord>,
    /// The last operator was `|`, `||` or `&&`.
    needs_command: bool,
}

/// The simple commands of a line. There is at least one, and none is empty.
pub(super) fn split(line: &str) -> Result<Vec<Command>, Cause> {
    if line.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')) {
        return Err(Cause::Unreadable("holds a control character; send plain commands"));
    }
    let mut splitter = Splitter {
        rest: line.chars().peekable(),
        commands: Vec::new(),
        words: Vec::new(),
        word: None,
        needs_command: false,
    };
    while let Some(c) = splitter.rest.next() {
        splitter.unquoted(c)?;
    }
    splitter.end_command()?;
    if splitter.needs_command || splitter.commands.is_empty() {
        Err(MALFORMED)
    } else {
        Ok(splitter.commands)
    }
}

impl Splitter<'_> {
    fn word(&mut self) -> &mut ShellWord {
        self.word.get_or_insert_default()
    }

    fn unquoted(&mut self, c: char) -> Result<(), Cause> {
        match c {
            ' ' | '\t' => self.words.extend(self.word.take()),
            '\n' => drop(self.end_command()?),
            ';' | '&' | '|' => {
                if !self.end_command()? {
                    return Err(MALFORMED);
                }
                let is_doubled = c != ';' && self.rest.next_if_eq(&c).is_some();
                self.needs_command = is_doubled || c == '|';
            }
            '#' if self.word.is_none() => while self.rest.next_if(|c| *c != '\n').is_some() {},
            '\\' => match self.rest.next().ok_or(MALFORMED)? {
                '\n' => {}
                escaped => self.word().text.push(escaped),
            },
            '\'' | '"' => self.quoted(c)?,
            '$' if self.rest.peek().is_some_and(|next| !matches!(next, ' ' | '\t' | '\n')) => {
                return Err(EVALUATED);
            }
            '`' | '<' | '>' | '(' | ')' => return Err(EVALUATED),
            _ => {
                self.word().may_expand |= matches!(c, '*' | '?' | '[' | '{' | '~');
                self.word().text.push(c);
            }
        }
        Ok(())
    }

    fn quoted(&mut self, quote: char) -> Result<(), Cause> {
        let text = &mut self.word.get_or_insert_default().text;
        loop {
            match self.rest.next().ok_or(MALFORMED)? {
                c if c == quote => return Ok(()),
                c if quote == '\'' => text.push(c),
                '\\' => {
                    match self.rest.next_if(|next| matches!(next, '$' | '`' | '"' | '\\' | '\n')) {
                        Some('\n') => {}
                        escaped => text.push(escaped.unwrap_or('\\')),
                    }
                }
                '$' if !matches!(self.rest.peek(), Some('"' | ' ')) => return Err(EVALUATED),
                '`' => return Err(EVALUATED),
                c => text.push(c),
            }
        }
    }

    /// Whether there was a command to end.
    fn end_command(&mut self) -> Result<bool, Cause> {
        self.words.extend(self.word.take());
        let Some(ShellWord { text: program, .. }) = self.words.first() else { return Ok(false) };
        if program.contains('=') || RESERVED_WORDS.contains(&program.as_str()) {
            return Err(EVALUATED);
        }
        self.commands.push(std::mem::take(&mut self.words));
        self.needs_command = false;
        Ok(true)
    }
}
