//! The filters of a message. One that does not fit its value leaves the value as it is.

use crate::Keyword;
use crate::canonical::{Decimal, Number, View};
use crate::keyword::keywords;
use crate::limits::MAX_MESSAGE_BYTES;
use crate::policy::read::Reader;
use crate::policy::source::Word;
use crate::policy::{Diagnostic, DiagnosticCode as Code};
use crate::text::{clipped, listed, quoted};

/// The most decimals that a number is shown with.
const MAX_PLACES: usize = 20;

keywords! {
    enum Name {
        Default = "default",
        Upper = "upper",
        Lower = "lower",
        Truncate = "truncate",
        Join = "join",
        Bullets = "bullets",
        Pluck = "pluck",
        Count = "count",
        Round = "round",
        NumberFormat = "number_format",
    }
}

#[derive(Debug, Clone)]
pub(super) struct Filter {
    name: Name,
    argument: Option<String>,
}

/// A value on its way through the filters.
pub(super) enum Filtered<'a> {
    Value(View<'a>),
    Items(Vec<View<'a>>),
    Text(String),
    /// Text whose line breaks are the template's own.
    Lines(Vec<String>),
}

fn text_of(value: View<'_>) -> String {
    if let View::Text(text) = value { text.to_owned() } else { value.to_document().to_text() }
}

impl<'a> Filtered<'a> {
    pub(super) fn into_lines(self) -> Vec<String> {
        match self {
            Self::Value(value) => vec![text_of(value)],
            Self::Items(items) => {
                let items: Vec<_> = items.iter().map(|item| item.to_document().to_text()).collect();
                vec![format!("[{}]", items.join(","))]
            }
            Self::Text(text) => vec![text],
            Self::Lines(lines) => lines,
        }
    }

    fn map_lines(self, change: impl Fn(&str) -> String) -> Self {
        Self::Lines(self.into_lines().iter().map(|line| change(line)).collect())
    }

    fn items(&self) -> Option<Vec<View<'a>>> {
        match self {
            Self::Value(View::List(items)) => Some(items.map(|item| item.view()).collect()),
            Self::Items(items) => Some(items.clone()),
            _ => None,
        }
    }

    /// The value in plain decimal digits, if it is a number.
    fn digits(&self, places: Option<usize>) -> Option<String> {
        let text = match self {
            Self::Value(View::Number(number)) => return Some(plain(*number, places)),
            Self::Value(View::Text(text)) => *text,
            Self::Text(text) => text,
            _ => return None,
        };
        let decimal = Decimal::parse_plain(text)?;
        Some(places.map_or_else(|| text.to_owned(), |places| decimal.to_fixed(places)))
    }
}

fn plain(number: Number, places: Option<usize>) -> String {
    let decimal = number.to_decimal();
    match places {
        Some(places) => decimal.to_fixed(places),
        None if number.is_whole() => decimal.to_fixed(0),
        None => number.to_string(),
    }
}

fn with_thousands(digits: &str) -> String {
    let whole = digits.find(['.', 'e']).unwrap_or(digits.len());
    let mut grouped = String::new();
    for (at, c) in digits.char_indices() {
        if at < whole
            && (whole - at).is_multiple_of(3)
            && grouped.ends_with(|c: char| c.is_ascii_digit())
        {
            grouped.push(',');
        }
        grouped.push(c);
    }
    grouped
}

fn joined(items: Vec<View<'_>>, separator: &str) -> String {
    let mut text = String::new();
    for (index, item) in items.into_iter().enumerate() {
        text += if index > 0 { separator } else { "" };
        text += &text_of(item);
        if text.len() > MAX_MESSAGE_BYTES {
            break;
        }
    }
    text
}

fn unquoted(argument: &str) -> &str {
    let inside = |quote| argument.strip_circumfix(quote, quote);
    inside('\'').or_else(|| inside('"')).unwrap_or(argument)
}

impl Filter {
    pub(super) fn read(written: &str, at: &Word, reader: &mut Reader) -> Option<Self> {
        let (word, argument) = match written.split_once(':') {
            Some((word, argument)) => (word.trim(), Some(unquoted(argument.trim()).to_owned())),
            None => (written, None),
        };
        let Some(name) = Name::parse(word) else {
            let message =
                format!("a filter must be {}, not {}", listed(Name::words()), quoted(word));
            let problem = Diagnostic::error(Code::InvalidTemplate, at, message);
            reader.add(problem.suggesting(reader.near_miss(word, Name::words())));
            return None;
        };
        let filter = Self { name, argument };
        let is_bare = filter.argument.is_none();
        let needed = match name {
            Name::Default | Name::Pluck if is_bare => "an argument",
            Name::Upper | Name::Lower | Name::Bullets | Name::Count if !is_bare => "no argument",
            Name::Truncate if filter.number().is_none() => "a number of characters",
            Name::Round | Name::NumberFormat
                if !is_bare && filter.number().is_none_or(|places| places > MAX_PLACES) =>
            {
                &format!("a number of decimals up to {MAX_PLACES}")
            }
            _ => return Some(filter),
        };
        reader.error(Code::InvalidTemplate, at, format!("the filter `{name}` takes {needed}"));
        None
    }

    pub(super) fn is_default(&self) -> bool {
        self.name == Name::Default
    }

    fn number(&self) -> Option<usize> {
        self.argument.as_ref()?.parse::<u32>().ok().map(|number| number as usize)
    }

    /// `None` is a missing value, which only `default` replaces.
    pub(super) fn apply<'a>(&self, value: Option<Filtered<'a>>) -> Option<Filtered<'a>> {
        if self.is_default() && matches!(value, None | Some(Filtered::Value(View::Null))) {
            return self.argument.clone().map(Filtered::Text);
        }
        let value = value?;
        let argument = self.argument.as_deref();
        let changed = match self.name {
            Name::Default => None,
            Name::Upper => return Some(value.map_lines(str::to_uppercase)),
            Name::Lower => return Some(value.map_lines(str::to_lowercase)),
            Name::Truncate => {
                let kept = self.number()?;
                return Some(value.map_lines(|line| clipped(line, kept)));
            }
            Name::Join => {
                value.items().map(|items| Filtered::Text(joined(items, argument.unwrap_or(", "))))
            }
            Name::Bullets => value.items().map(|items| {
                Filtered::Lines(
                    items.into_iter().map(|item| format!("• {}", text_of(item))).collect(),
                )
            }),
            Name::Pluck => value.items().zip(argument).map(|(items, key)| {
                // Dropping an item that lacks the field would hide it from the approver.
                let field =
                    |item: &View<'a>| item.child(key).map_or(View::Null, |field| field.view());
                Filtered::Items(items.iter().map(field).collect())
            }),
            Name::Count => value.items().map(|items| Filtered::Text(items.len().to_string())),
            Name::Round => value.digits(self.number().or(Some(0))).map(Filtered::Text),
            Name::NumberFormat => {
                value.digits(self.number()).map(|digits| Filtered::Text(with_thousands(&digits)))
            }
        };
        Some(changed.unwrap_or(value))
    }
}
