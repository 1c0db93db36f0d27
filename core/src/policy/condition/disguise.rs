//! Ways to run a command without beginning with its words. Each makes `command` unsure.

use super::shell::{Command, ShellWord};

/// Programs that run another one, which they are given as an argument or as input.
const LAUNCHERS: &[&str] = &[
    ".", "alias", "ash", "bash", "builtin", "busybox", "chroot", "chrt", "command", "csh", "dash",
    "doas", "env", "eval", "exec", "find", "fish", "flock", "ionice", "ksh", "nice", "nohup",
    "nsenter", "parallel", "pkexec", "runuser", "script", "setsid", "sh", "source", "ssh",
    "stdbuf", "strace", "su", "sudo", "taskset", "tcsh", "time", "timeout", "trap", "unshare",
    "watch", "xargs", "zsh",
];

fn base_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program).trim()
}

/// Whether a shell could make `wanted` of this text, judging by what lies outside its wildcards
/// and before its substitutions.
fn may_expand_to(text: &str, wanted: &str) -> bool {
    let is_special = |c: char| "*?[]{}$`".contains(c);
    let Some((start, _)) = text.split_once(is_special) else { return text == wanted };
    let end = text.rsplit(is_special).next().filter(|_| !text.contains(['$', '`']));
    wanted.starts_with(start) && wanted.ends_with(end.unwrap_or_default())
}

fn may_be(word: &ShellWord, wanted: &str) -> bool {
    if word.may_expand { may_expand_to(&word.text, wanted) } else { word.text.trim() == wanted }
}

/// Whether some arguments hold an option in any of its spellings, as `-f -r` holds `-rf` and
/// `--forc=yes` holds `--force`.
fn holds_option(arguments: &[ShellWord], wanted: &str) -> bool {
    let options = || arguments.iter().filter_map(|word| word.text.strip_prefix('-'));
    let Some(letters) = wanted.strip_prefix('-').filter(|it| !it.is_empty()) else { return false };
    if letters.starts_with('-') {
        let mut names = options().filter_map(|option| option.split('=').next());
        return names.any(|name| name.len() > 1 && letters.starts_with(name));
    }
    letters.chars().all(|letter| options().any(|it| !it.starts_with('-') && it.contains(letter)))
}

/// Whether a command runs the wanted one under another path, or with options in between, as
/// `/usr/bin/git -C . push` does for `git push`.
pub(super) fn resembles(command: &[ShellWord], wanted: &[String]) -> bool {
    let Some(((program, arguments), (wanted_program, wanted))) =
        command.split_first().zip(wanted.split_first())
    else {
        return false;
    };
    let agreed = arguments.iter().zip(wanted).take_while(|(word, it)| may_be(word, it)).count();
    let (arguments, wanted) = (&arguments[agreed..], &wanted[agreed..]);
    let is_held = |wanted: &String| {
        arguments.iter().any(|word| may_be(word, wanted)) || holds_option(arguments, wanted)
    };
    let is_reordered = || {
        (wanted[0].starts_with('-')
            || arguments.first().is_some_and(|word| word.text.starts_with('-')))
            && wanted.iter().all(is_held)
    };
    base_name(&program.text) == base_name(wanted_program) && (wanted.is_empty() || is_reordered())
}

/// The words that a launcher could find in a line, once it has taken off one more layer of quotes.
/// There are none if the line has no launcher.
pub(super) fn launched_words(commands: &[Command]) -> Vec<ShellWord> {
    let has_launcher = commands.iter().any(|it| LAUNCHERS.contains(&base_name(&it[0].text)));
    let mut words = Vec::new();
    // A bare `{}` stands for a file that `find` or `xargs` was given.
    for word in commands.iter().flatten().filter(|word| has_launcher && word.text != "{}") {
        let unquoted = word.text.replace("\\\n", "").replace(['\'', '"', '\\'], "");
        let pieces = unquoted.split(|c: char| c.is_whitespace() || ";&|()=<>".contains(c));
        // Braces may hold a `/` of their own.
        let pieces = pieces.flat_map(|piece| [piece, base_name(piece)]);
        words.extend(pieces.map(|text| ShellWord { text: text.to_owned(), may_expand: true }));
    }
    words
}

/// Whether those words hold all the wanted ones, as they do for `sudo rm x` and `echo rm x | sh`.
pub(super) fn may_launch(words: &[ShellWord], wanted: &[String]) -> bool {
    wanted.iter().all(|wanted| {
        words.iter().any(|word| may_be(word, base_name(wanted))) || holds_option(words, wanted)
    })
}
