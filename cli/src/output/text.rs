//! Text that is safe to print.

use std::fmt::{self, Display};
use std::ops::Add;

use anstyle::{AnsiColor, Style};
use gatewright::text::visible;
use unicode_width::UnicodeWidthStr;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Accent,
    Good,
    Doubt,
    Bad,
}

/// One line, or part of one. Its only control characters are those of its own styles.
#[derive(Debug, Clone, Default)]
pub struct Text {
    styled: String,
    width: usize,
}

impl Tone {
    pub const fn style(self) -> Style {
        match self {
            Self::Plain => Style::new(),
            Self::Strong => Style::new().bold(),
            Self::Faint => Style::new().dimmed(),
            Self::Accent => AnsiColor::Cyan.on_default().bold(),
            Self::Good => AnsiColor::Green.on_default().bold(),
            Self::Doubt => AnsiColor::Yellow.on_default().bold(),
            Self::Bad => AnsiColor::Red.on_default().bold(),
        }
    }

    pub fn of(self, value: impl Display) -> Text {
        let (style, text) = (self.style(), value.to_string());
        let shown = visible(&text);
        Text { styled: format!("{style}{shown}{style:#}"), width: shown.width() }
    }
}

pub fn plain(value: impl Display) -> Text {
    Tone::Plain.of(value)
}

impl Text {
    pub fn spaces(count: usize) -> Self {
        plain(" ".repeat(count))
    }

    /// How many columns of a terminal it takes.
    pub fn width(&self) -> usize {
        self.width
    }

    pub fn padded(self, width: usize) -> Self {
        let room = width.saturating_sub(self.width);
        self + Self::spaces(room)
    }
}

impl Add for Text {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { styled: self.styled + &other.styled, width: self.width + other.width }
    }
}

impl Add<&str> for Text {
    type Output = Self;

    fn add(self, other: &str) -> Self {
        self + plain(other)
    }
}

impl Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.styled)
    }
}
