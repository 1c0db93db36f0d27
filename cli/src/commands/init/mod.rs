//! `init`.

mod draft;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use crate::failure::{Exit, Result, misuse};
use crate::files::read_tool_list;
use crate::output::{Table, Terminal, Text, Tone, plain};

#[derive(Args)]
pub struct Init {
    /// Where to write [default: this folder]
    folder: Option<PathBuf>,
    /// An MCP server's answer to `tools/list`, or - for standard input
    #[arg(long, visible_alias = "from", value_name = "FILE")]
    tools: Option<PathBuf>,
}

impl Init {
    pub fn run(self, terminal: &mut Terminal) -> Result {
        let (policy, tests) = match &self.tools {
            Some(list) => (draft::policy(&read_tool_list(list)?)?, draft::TESTS),
            None => (include_str!("policy.yaml").to_owned(), include_str!("tests.yaml")),
        };
        let schema = super::schema_file();
        let folder = self.folder.unwrap_or_default();
        let files =
            [("policy.yaml", &*policy), ("tests.yaml", tests), ("policy.schema.json", &schema)]
                .map(|(name, text)| (folder.join(name), text));
        if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
            let path = path.display();
            return Err(misuse(format!(
                "`{path}` exists already; name another folder, or move it away"
            )));
        }
        for (path, text) in &files {
            let write = || -> io::Result<()> {
                fs::create_dir_all(&folder)?;
                File::create_new(path)?.write_all(text.as_bytes())
            };
            write().map_err(|cause| {
                misuse(format!("`{}` cannot be written: {cause}", path.display()))
            })?;
        }

        let created = files.map(|(path, _)| path.display().to_string());
        terminal.answer(&json!({ "created": created }), || {
            let mut next = Table::default();
            if !folder.as_os_str().is_empty() {
                next.push([
                    Tone::Accent.of(format_args!("cd {}", folder.display())),
                    Text::default(),
                ]);
            }
            for (command, purpose) in [
                ("gatewright test", "run the tests"),
                ("gatewright explain TOOL ARGS", "see how a call is decided"),
                ("gatewright lint", "find mistakes, after each edit"),
            ] {
                next.push([Tone::Accent.of(command), plain(purpose)]);
            }
            let done = Tone::Good.of("Created ") + &*created.join(", ");
            [vec![done, Text::default(), plain("Next:")], next.lines(2)].concat()
        })?;
        Ok(Exit::Yes)
    }
}
