//! Aligned columns.

use std::fmt::Display;

use super::{Text, Tone, clipped, plain};

const GAP: usize = 2;
const NAME_CHARS: usize = 32;

/// A name, cut short so that it cannot push the other columns out of sight.
pub fn name_cell(name: &str) -> Text {
    plain(clipped(name, NAME_CHARS))
}

pub struct Table<const COLUMNS: usize> {
    rows: Vec<[Text; COLUMNS]>,
    widths: [usize; COLUMNS],
}

impl<const COLUMNS: usize> Default for Table<COLUMNS> {
    fn default() -> Self {
        Self { rows: Vec::new(), widths: [0; COLUMNS] }
    }
}

impl<const COLUMNS: usize> Table<COLUMNS> {
    pub fn with_headings(headings: [&str; COLUMNS]) -> Self {
        Self { rows: vec![headings.map(|heading| Tone::Faint.of(heading))], ..Self::default() }
    }

    pub fn push(&mut self, row: [Text; COLUMNS]) {
        self.rows.push(row);
    }

    pub fn lines(mut self, indent: usize) -> Vec<Text> {
        self.take_lines(indent)
    }

    /// The rows so far. Those that follow line up with them, unless they need more room.
    pub fn take_lines(&mut self, indent: usize) -> Vec<Text> {
        let widths = std::array::from_fn(|column| {
            self.rows.iter().map(|row| row[column].width()).fold(self.widths[column], usize::max)
        });
        self.widths = widths;
        let line = |row: [Text; COLUMNS]| {
            let (mut line, mut start) = (Text::default(), indent);
            for (cell, width) in row.into_iter().zip(widths).filter(|(_, width)| *width > 0) {
                if cell.width() > 0 {
                    line = line.padded(start) + cell;
                }
                start += width + GAP;
            }
            line
        };
        self.rows.drain(..).map(line).collect()
    }
}

/// The fields of one record, by name.
impl Table<2> {
    /// A field with no value is left out.
    pub fn field(&mut self, name: &str, value: Option<impl Display>) {
        self.fields(name, value.map(plain));
    }

    pub fn fields(&mut self, name: &str, values: impl IntoIterator<Item = Text>) {
        let names = [name].into_iter().chain(std::iter::repeat(""));
        self.rows.extend(names.zip(values).map(|(name, value)| [Tone::Faint.of(name), value]));
    }
}
