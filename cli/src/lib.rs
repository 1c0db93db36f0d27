//! The `gatewright` command. It is a library so that the npm and Python packages can carry it
//! inside the native module that they ship anyway.

mod commands;
mod credentials;
mod failure;
mod files;
mod output;
mod rpc;
mod store;

use std::ffi::OsString;

use clap::{ColorChoice, Parser};

use crate::commands::Command;
use crate::failure::Exit;
use crate::output::Terminal;

const EXIT_CODES: &str = "\
Exit codes:
  0  Yes: allowed, passed, clean, the same, done
  1  No: denied, failed, problems found, different, refused
  2  The command could not be carried out
  3  The call needs approval";

/// Checks an AI agent's tool calls against a policy, and holds the risky ones for a person.
#[derive(Parser)]
#[command(name = "gatewright", version, styles = output::HELP_STYLES, after_help = EXIT_CODES)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
    /// Print the answer, or the error, as one line of JSON
    #[arg(long, global = true, help_heading = "Output")]
    json: bool,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value_t, help_heading = "Output")]
    color: ColorChoice,
}

/// Runs the command with these arguments, which exclude its own name, and gives its exit code.
/// It uses the process's standard streams, which must be blocking.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    let words = ["gatewright".into()].into_iter().chain(arguments.into_iter().map(Into::into));
    let words: Vec<OsString> = words.collect();
    let line = match CommandLine::try_parse_from(&words) {
        Ok(line) => line,
        Err(usage) => {
            // Clap repeats what it refuses, so it is made to refuse the masked words.
            let masked = words.iter().map(|word| credentials::masked(&word.to_string_lossy()));
            let usage = CommandLine::try_parse_from(masked).err().unwrap_or(usage);
            let is_done = usage.print().is_ok() && !usage.use_stderr();
            return if is_done { Exit::Yes } else { Exit::Trouble } as u8;
        }
    };
    let mut terminal = Terminal::new(line.json, line.color);
    let exit = line.command.run(&mut terminal).and_then(|exit| {
        terminal.flush()?;
        Ok(exit)
    });
    exit.unwrap_or_else(|failure| failure.report(&mut terminal)) as u8
}
