//! `command`: whether each command of a shell line begins with certain words.

use serde_json::json;

use super::disguise::{launched_words, may_launch, resembles};
use super::operand::Term;
use super::shell::{self, Command, ShellWord};
use super::truth::{Cause, Truth, any, as_sent_or, if_loosely_too};
use crate::policy::read::{Filled, Read, Reader, Schema};
use crate::policy::source::{Data, Node, Word};
use crate::text::{fold, loose};

/// The words that a command must begin with.
#[derive(Debug, Clone)]
pub(in crate::policy) struct Prefix {
    written: Box<str>,
    words: Vec<String>,
    folded: Vec<String>,
}

impl Term for Prefix {
    const FORM: &str =
        "the first words of one command, such as `git status`, with no wildcard or pipe";
    const COMMA_REMEDY: Option<&str> =
        Some("write `[a, b]` for several commands, or `[[a, 'b,c']]` for the words of one");

    fn parse(text: &str) -> Option<Self> {
        let [command] = <[Command; 1]>::try_from(shell::split(text).ok()?).ok()?;
        let words = command.into_iter().map(|word| (!word.may_expand).then_some(word.text));
        Some(Self::new(words.collect::<Option<_>>()?))
    }

    fn text(&self) -> &str {
        &self.written
    }
}

impl Read for Prefix {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        let Data::List(_) = node.data else { return Self::read_term(node, key, reader) };
        let Filled::<Word>(words) = Read::read(node, key, reader)?;
        Some(Self::new(words.iter().map(|word| word.as_str().to_owned()).collect()))
    }

    fn schema() -> Schema {
        json!({ "anyOf": [Word::schema(), Filled::<Word>::schema()] })
    }
}

impl Prefix {
    fn new(words: Vec<String>) -> Self {
        let spell = |word: &String| {
            if word.is_empty() || word.contains([' ', '"']) {
                json!(word).to_string()
            } else {
                word.clone()
            }
        };
        Self {
            written: words.iter().map(spell).collect::<Vec<_>>().join(" ").into(),
            folded: words.iter().map(|word| fold(word).into_owned()).collect(),
            words,
        }
    }

    pub(in crate::policy) fn begins_with(&self, other: &Self) -> bool {
        self.words.starts_with(&other.words)
    }
}

fn begins(command: &[ShellWord], wanted: &[String]) -> Truth {
    for (index, wanted) in wanted.iter().enumerate() {
        match command.get(index) {
            Some(word) if word.may_expand => {
                return Err(Cause::Unreadable(
                    "has a wildcard where the command's name is expected; spell it out",
                ));
            }
            Some(word) if word.text == *wanted => {}
            _ => return Ok(false),
        }
    }
    Ok(true)
}

fn each_begins<'p>(
    commands: &[Command],
    prefixes: impl Iterator<Item = &'p Vec<String>> + Clone,
) -> Truth {
    let mut listed = 0;
    for command in commands {
        listed += usize::from(any(prefixes.clone().map(|wanted| begins(command, wanted)))?);
    }
    if listed > 0 && listed < commands.len() {
        return Err(Cause::Unreadable(
            "mixes commands that the rule lists with others; send them one at a time",
        ));
    }
    Ok(listed > 0)
}

pub(super) fn test(prefixes: &[Prefix], line: &str, is_exact: bool) -> Truth {
    let as_sent = each_begins(&shell::split(line)?, prefixes.iter().map(|prefix| &prefix.words))?;
    if_loosely_too(as_sent, is_exact || (as_sent && line.is_ascii()), || {
        let (commands, mut wanted) =
            (shell::split(&loose(line))?, prefixes.iter().map(|prefix| &prefix.folded));
        let launched = launched_words(&commands);
        let is_disguised = |wanted: &Vec<_>| {
            commands.iter().any(|command| resembles(command, wanted))
                || may_launch(&launched, wanted)
        };
        as_sent_or(each_begins(&commands, wanted.clone())?, || wanted.any(is_disguised)).map_err(|_| {
            Cause::Unreadable("may run a listed command by another path, order or program; name the command first and plainly")
        })
    })
}
