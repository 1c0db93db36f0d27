//! TOML files.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Data, Entry, Fatal, Lines, Node, Word, malformed, number, too_deep};
use crate::limits::MAX_DEPTH;
use crate::policy::read::Reader;

pub(super) fn parse(text: &str, reader: &mut Reader) -> Result<Node, Fatal> {
    let lines = Lines::new(text.as_bytes());
    let table = DeTable::parse(text).map_err(|error| {
        malformed("TOML", lines.spot(error.span().map_or(0, |span| span.start)), error.message())
    })?;
    convert(&Spanned::new(0..0, DeValue::Table(table.into_inner())), 0, &lines, reader)
}

fn convert(
    value: &Spanned<DeValue<'_>>,
    depth: usize,
    lines: &Lines<'_>,
    reader: &mut Reader,
) -> Result<Node, Fatal> {
    let spot = lines.spot(value.span().start);
    let data = match value.get_ref() {
        DeValue::String(text) => Data::Text(text.as_ref().into()),
        DeValue::Boolean(value) => Data::Bool(*value),
        DeValue::Datetime(time) => Data::Text(time.to_string().into()),
        DeValue::Float(float) => number(float.as_str(), spot, reader),
        DeValue::Integer(integer) => {
            match i128::from_str_radix(integer.as_str(), integer.radix()) {
                Ok(integer) => number(&integer.to_string(), spot, reader),
                Err(_) => return Err(malformed("TOML", spot, "the integer is too large")),
            }
        }
        DeValue::Array(_) | DeValue::Table(_) if depth >= MAX_DEPTH => return Err(too_deep(spot)),
        DeValue::Array(items) => {
            let items = items.iter().map(|item| convert(item, depth + 1, lines, reader));
            Data::List(items.collect::<Result<_, _>>()?)
        }
        DeValue::Table(table) => {
            let mut entries = Vec::new();
            for (key, value) in table {
                let spot = lines.spot(key.span().start);
                let key = Word { text: key.get_ref().as_ref().into(), spot };
                entries.push(Entry::new(key, convert(value, depth + 1, lines, reader)?));
            }
            Data::map(entries, Vec::new(), reader)
        }
    };
    Ok(Node { spot, data })
}
