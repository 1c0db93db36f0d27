//! `snapshot` and `snapshot restore`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use gatewright::snapshot::TakeSnapshot;
use gatewright::{Gatewright, Options};
use serde_json::json;
use tempfile::NamedTempFile;

use crate::failure::{Exit, Result, misuse};
use crate::files::Source;
use crate::output::{Progress, Terminal, Tone, plain};
use crate::store::StoreOptions;

#[derive(Args)]
pub struct Snapshot {
    #[command(subcommand)]
    action: Option<Action>,
    /// Write it to a new file that only you can read [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    store: StoreOptions,
}

#[derive(Subcommand)]
enum Action {
    /// Restore a snapshot into the new store that `--store` names
    Restore {
        /// The snapshot, or - for standard input
        file: PathBuf,
    },
}

impl Snapshot {
    pub fn run(self, terminal: &mut Terminal) -> Result {
        if let Some(Action::Restore { file }) = &self.action {
            self.store.check_lasting()?;
            let place = self.store.options(|| {
                Err(misuse("a snapshot is restored into a new store; name one with `--store`"))
            })?;
            // Whatever could be exported must restore, so only memory limits it.
            let source = Source::read(file, usize::MAX)?;
            let options = Options { snapshot: Some(source.text()?.to_owned()), ..place };
            Progress::during("Restoring", || Gatewright::open(options))?;
            let done = Tone::Good.of("Restored ") + &*source.name;
            terminal.answer(&json!({ "restored": source.name }), || [done])?;
            return Ok(Exit::Yes);
        }

        let gatewright = self.store.open()?;
        let text = Progress::during("Exporting", || gatewright.execute(TakeSnapshot {}))?;
        match &self.output {
            None => terminal.contents(&text)?,
            Some(path) => {
                let name = path.display().to_string();
                write_new(path, &text)
                    .map_err(|cause| misuse(format!("`{name}` cannot be written: {cause}")))?;
                let done =
                    Tone::Good.of("Wrote ") + plain(format_args!("{name}, {} bytes", text.len()));
                terminal.answer(&json!({ "file": name, "bytes": text.len() }), || [done])?;
            }
        }
        Ok(Exit::Yes)
    }
}

/// The file appears whole or not at all, and replaces nothing: the name may be the store's own.
fn write_new(path: &Path, text: &str) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(std::path::absolute(path)?.with_file_name(""))?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path).map(drop).map_err(|failure| failure.error)
}
