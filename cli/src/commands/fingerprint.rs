//! `fingerprint`.

use clap::Args;
use gatewright::canonical::{self, Digest, Document};
use serde_json::json;

use crate::failure::{Exit, Result};
use crate::files::Source;
use crate::output::{Terminal, plain};

#[derive(Args)]
pub struct Fingerprint {
    /// JSON, @FILE, or - for standard input
    #[arg(allow_negative_numbers = true)]
    value: String,
    /// First put its text in NFC and trim it
    #[arg(long)]
    normalize: bool,
    /// Print the RFC 8785 text that is hashed, in place of the hash
    #[arg(long)]
    canonical: bool,
}

impl Fingerprint {
    pub fn run(self, terminal: &mut Terminal) -> Result {
        let mut value = Document::parse(Source::json_of(&self.value)?);
        let text = canonical::canonicalize(value.as_mut().map_err(std::mem::take), self.normalize)?;
        if self.canonical && !terminal.wants_json {
            terminal.contents(&text)?;
        } else {
            let fingerprint = Digest::of(&text);
            let answer = json!({ "fingerprint": fingerprint, "canonical": text });
            terminal.answer(&answer, || [plain(fingerprint)])?;
        }
        Ok(Exit::Yes)
    }
}
