//! Everything that is printed. Only [`Text`] and JSON reach a terminal, and both escape whatever
//! could control it.

mod excerpt;
mod progress;
mod table;
mod text;
mod words;

use std::io::{self, BufWriter, IsTerminal, Stderr, Stdout, Write};

use anstream::AutoStream;
use clap::ColorChoice;
use clap::builder::Styles;
use gatewright::text::visible_json;
use serde::Serialize;

pub use excerpt::{excerpts, headline};
pub use gatewright::text::clipped;
pub use progress::Progress;
pub use table::{Table, name_cell};
pub use text::{Text, Tone, plain};
pub use words::{counted, from_now, moment, toned};

pub const HELP_STYLES: Styles = Styles::styled()
    .header(Tone::Good.style())
    .usage(Tone::Good.style())
    .literal(Tone::Accent.style());

pub struct Terminal {
    pub wants_json: bool,
    out: BufWriter<AutoStream<Stdout>>,
    err: AutoStream<Stderr>,
}

impl Terminal {
    pub fn new(wants_json: bool, color: ColorChoice) -> Self {
        let color = match color {
            ColorChoice::Auto => anstream::ColorChoice::Auto,
            ColorChoice::Always => anstream::ColorChoice::Always,
            ColorChoice::Never => anstream::ColorChoice::Never,
        };
        let out = BufWriter::new(AutoStream::new(io::stdout(), color));
        Self { wants_json, out, err: AutoStream::new(io::stderr(), color) }
    }

    /// Prints an answer as JSON if that is wanted, and otherwise as these lines.
    pub fn answer<L>(
        &mut self,
        answer: &impl Serialize,
        lines: impl FnOnce() -> L,
    ) -> io::Result<()>
    where
        L: IntoIterator<Item = Text>,
    {
        if self.wants_json { self.json(answer) } else { self.print(lines()) }
    }

    pub fn print(&mut self, lines: impl IntoIterator<Item = Text>) -> io::Result<()> {
        lines.into_iter().try_for_each(|line| writeln!(self.out, "{line}"))
    }

    pub fn json(&mut self, value: &impl Serialize) -> io::Result<()> {
        writeln!(self.out, "{}", visible_json(&serde_json::to_string(value)?))
    }

    /// Prints a file's contents: byte for byte, unless a person is looking.
    pub fn contents(&mut self, text: &str) -> io::Result<()> {
        self.flush()?;
        let mut out = io::stdout().lock();
        if out.is_terminal() {
            writeln!(out, "{}", gatewright::text::visible_lines(text.trim_end()))
        } else {
            out.write_all(text.as_bytes()).and_then(|()| out.flush())
        }
    }

    /// Tells the person something that is not the answer. If nobody listens, the work goes on.
    pub fn aside(&mut self, lines: impl IntoIterator<Item = Text>) {
        let _ = self.flush();
        let text: String = lines.into_iter().map(|line| format!("{line}\n")).collect();
        let _ = self.err.write_all(text.as_bytes());
    }

    pub fn note(&mut self, message: &str) {
        self.aside([Tone::Doubt.of("note") + ": " + message]);
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
