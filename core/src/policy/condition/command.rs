//! `command`: whether each command of a shell line begins with certain words.

use serde_json::json;

use super::operand::Term;
use super::shell::{self, Command, ShellWord};
use super::truth::{Cause, Truth, any, as_sent_or, if_loosely_too};
use crate::policy::read::{Filled, Read, Reader, Schema};
use crate::policy::source::{Data, Node, Word};
use crate::text::{fold, loose};

/// Programs that run another one, which they are given as an argument or as input.
const LAUNCHERS: [&str; 32] = [
    "alias", "bash", "builtin", "busybox", "chroot", "command", "dash", "doas", "env", "eval",
    "exec", "find", "fish", "flock", "ionice", "ksh", "nice", "nohup", "parallel", "setsid", "sh",
    "ssh", "stdbuf", "strace", "su", "sudo", "time", "timeout", "trap", "watch", "xargs", "zsh",
];

/// The words that a command must begin with.
#[derive(Debug, Clone)]
pub(in crate::policy) struct Prefix {
    written: Box<str>,
    words: Vec<String>,
    folded: Vec<String>,
}

impl Term for Prefix {
    const FORM: &str = "the first words of one command, such as `git status`, with no wildcard";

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

fn base_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program).trim()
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

/// Whether a command runs the wanted one under another path, or with options in between, as
/// `/usr/bin/git -C . push` does for `git push`.
fn resembles(command: &[ShellWord], wanted: &[String]) -> bool {
    let Some(((program, arguments), (wanted_program, wanted))) =
        command.split_first().zip(wanted.split_first())
    else {
        return false;
    };
    let is_same = |word: &ShellWord, wanted: &str| word.may_expand || word.text.trim() == wanted;
    let agreed =
        arguments.iter().zip(wanted).take_while(|(word, wanted)| is_same(word, wanted)).count();
    let (arguments, wanted) = (&arguments[agreed..], &wanted[agreed..]);
    let is_reordered = || {
        (wanted[0].starts_with('-')
            || arguments.first().is_some_and(|word| word.text.starts_with('-')))
            && wanted.iter().all(|wanted| arguments.iter().any(|word| word.text == *wanted))
    };
    base_name(&program.text) == base_name(wanted_program) && (wanted.is_empty() || is_reordered())
}

/// Whether a line has a launcher and all the wanted words, as `sudo rm x` and `echo rm x | sh` do.
fn may_launch(commands: &[Command], wanted: &[String]) -> bool {
    let is_separator = |c: char| c.is_whitespace() || ";&|()`'\"=".contains(c);
    let pieces = || commands.iter().flatten().flat_map(|word| word.text.split(is_separator));
    commands.iter().any(|command| LAUNCHERS.contains(&base_name(&command[0].text)))
        && wanted.iter().all(|wanted| pieces().any(|piece| base_name(piece) == base_name(wanted)))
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
        let is_disguised = |wanted: &Vec<_>| {
            commands.iter().any(|command| resembles(command, wanted))
                || may_launch(&commands, wanted)
        };
        as_sent_or(each_begins(&commands, wanted.clone())?, || wanted.any(is_disguised)).map_err(|_| {
            Cause::Unreadable("may run a listed command by another path, order or program; name the command first and plainly")
        })
    })
}
