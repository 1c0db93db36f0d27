//! YAML 1.2 files, with anchors and merge keys.

use std::borrow::Cow;
use std::collections::BTreeMap;

use saphyr::Scalar;
use saphyr_parser::{Event, Marker, ScalarStyle, ScanError, StrInput, Tag};

use super::{Code, Data, Entry, Fatal, Node, Spot, Word, fatal, malformed, number, too_deep};
use crate::limits::{MAX_ALIAS_BYTES, MAX_DEPTH};
use crate::policy::read::Reader;
use crate::text::quoted;

/// What each value counts for towards [`MAX_ALIAS_BYTES`], beside its text.
const VALUE_BYTES: usize = 32;

pub(super) fn parse(text: &str, reader: &mut Reader) -> Result<Node, Fatal> {
    let events = saphyr_parser::Parser::new_from_str(text);
    let mut parser = Parser { text, events, reader, anchors: BTreeMap::new(), alias_bytes: 0 };
    let mut tree = Node { spot: Spot::START, data: Data::Empty };
    loop {
        match parser.next()? {
            (Event::StreamEnd, _) => return Ok(tree),
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (event, spot) => match (parser.value(event, spot, 0)?.0, &tree.data) {
                (Node { data: Data::Empty, .. }, _) => {}
                (document, Data::Empty) => tree = document,
                _ => {
                    let message = "a second document begins here; remove the `---` above it";
                    return Err(fatal(Code::Syntax, spot, message));
                }
            },
        }
    }
}

/// How much a value holds once its aliases are expanded.
#[derive(Clone, Copy)]
struct Extent {
    bytes: usize,
    levels: usize,
}

impl Extent {
    const CONTAINER: Self = Self { bytes: VALUE_BYTES, levels: 1 };

    fn enclose(&mut self, child: Self) {
        self.bytes += child.bytes;
        self.levels = self.levels.max(child.levels + 1);
    }
}

struct Parser<'a> {
    text: &'a str,
    events: saphyr_parser::Parser<'a, StrInput<'a>>,
    reader: &'a mut Reader,
    anchors: BTreeMap<usize, (Node, Extent)>,
    alias_bytes: usize,
}

fn spot_of(marker: &Marker) -> Spot {
    Spot { line: marker.line() as u32, column: marker.col() as u32 + 1 }
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Spot), Fatal> {
        match self.events.next_event() {
            Some(Ok((event, span))) => Ok((event, spot_of(&span.start))),
            Some(Err(error)) => Err(self.explain(&error)),
            None => Err(malformed("YAML", Spot::START, "it ends too soon")),
        }
    }

    /// The parser's reason, with a remedy for the mistakes that policies invite.
    fn explain(&self, error: &ScanError) -> Fatal {
        let spot = spot_of(error.marker());
        let line = self.text.lines().nth(error.marker().line().saturating_sub(1)).unwrap_or("");
        // The parser looks ahead, and so can meet its own limit before we meet ours.
        if error.info() == "recursion limit exceeded" {
            return too_deep(spot);
        }
        let remedy = if line.trim_start_matches(' ').starts_with('\t') {
            "; indent with spaces, not tabs"
        } else if line.chars().nth(error.marker().col()) == Some('*') {
            "; if this is a pattern, put it in quotes"
        } else {
            ""
        };
        malformed("YAML", spot, &format!("{}{remedy}", error.info()))
    }

    fn value(
        &mut self,
        event: Event<'a>,
        spot: Spot,
        depth: usize,
    ) -> Result<(Node, Extent), Fatal> {
        if let Event::Scalar(.., Some(tag))
        | Event::SequenceStart(_, Some(tag))
        | Event::MappingStart(_, Some(tag)) = &event
            && !tag.is_yaml_core_schema()
        {
            let tag = quoted(&tag.to_string());
            let message =
                format!("{tag} is a YAML tag, which has no meaning here; put text in quotes");
            return Err(fatal(Code::Syntax, spot, message));
        }
        let (anchor, (data, extent)) = match event {
            Event::Alias(anchor) => return self.alias(anchor, spot, depth),
            Event::Scalar(text, style, anchor, tag) => {
                let extent = Extent { bytes: VALUE_BYTES + text.len(), levels: 0 };
                (anchor, (self.scalar(&text, style, tag.as_ref(), spot)?, extent))
            }
            _ if depth >= MAX_DEPTH => return Err(too_deep(spot)),
            Event::SequenceStart(anchor, _) => (anchor, self.list(depth + 1)?),
            Event::MappingStart(anchor, _) => (anchor, self.map(depth + 1)?),
            _ => return Err(malformed("YAML", spot, "expected a value")),
        };
        let node = Node { spot, data };
        if anchor > 0 {
            self.anchors.insert(anchor, (node.clone(), extent));
        }
        Ok((node, extent))
    }

    fn alias(&mut self, anchor: usize, spot: Spot, depth: usize) -> Result<(Node, Extent), Fatal> {
        let inside = || malformed("YAML", spot, "an alias stands inside its own anchor");
        let (node, extent) = self.anchors.get(&anchor).cloned().ok_or_else(inside)?;
        self.alias_bytes += extent.bytes;
        if self.alias_bytes > MAX_ALIAS_BYTES {
            let message =
                format!("aliases add more than the limit of {} MiB", MAX_ALIAS_BYTES >> 20);
            return Err(fatal(Code::Limit, spot, message));
        }
        if depth + extent.levels > MAX_DEPTH {
            return Err(too_deep(spot));
        }
        Ok((Node { spot, ..node }, extent))
    }

    fn scalar(
        &mut self,
        text: &str,
        style: ScalarStyle,
        tag: Option<&Cow<'_, Tag>>,
        spot: Spot,
    ) -> Result<Data, Fatal> {
        Ok(match Scalar::parse_from_cow_and_metadata(text.into(), style, tag) {
            Some(Scalar::Null) if text.is_empty() => Data::Empty,
            Some(Scalar::Null) => Data::Null,
            Some(Scalar::Boolean(value)) => Data::Bool(value),
            Some(Scalar::Integer(integer)) => Data::Number(integer.into()),
            // The library rounds an integer that it cannot hold.
            Some(Scalar::FloatingPoint(_)) => number(text, spot, self.reader),
            Some(Scalar::String(_)) => Data::Text(text.into()),
            None => return Err(malformed("YAML", spot, "the value does not fit its tag")),
        })
    }

    fn list(&mut self, depth: usize) -> Result<(Data, Extent), Fatal> {
        let (mut items, mut extent) = (Vec::new(), Extent::CONTAINER);
        loop {
            let (item, inner) = match self.next()? {
                (Event::SequenceEnd, _) => return Ok((Data::List(items.into()), extent)),
                (event, spot) => self.value(event, spot, depth)?,
            };
            items.push(item);
            extent.enclose(inner);
        }
    }

    fn map(&mut self, depth: usize) -> Result<(Data, Extent), Fatal> {
        let (mut entries, mut merged, mut extent) = (Vec::new(), Vec::new(), Extent::CONTAINER);
        loop {
            let (event, spot) = self.next()?;
            let is_merge =
                matches!(&event, Event::Scalar(key, ScalarStyle::Plain, ..) if key == "<<");
            let key = match event {
                Event::MappingEnd => return Ok((Data::map(entries, merged, self.reader), extent)),
                // A key is the text that is written, even if that looks like a number.
                Event::Scalar(text, _, 0, None) => Word { text: text.as_ref().into(), spot },
                event => match self.value(event, spot, depth)?.0.data {
                    Data::Text(text) => Word { text, spot },
                    _ => {
                        let message =
                            "a key must be text; put a value that begins with `{{` in quotes";
                        return Err(fatal(Code::Syntax, spot, message));
                    }
                },
            };
            let (event, spot) = self.next()?;
            let (value, inner) = self.value(event, spot, depth)?;
            extent.enclose(Extent { bytes: inner.bytes + key.text.len(), ..inner });
            if is_merge {
                self.merge(&value, &mut merged);
            } else {
                entries.push(Entry::new(key, value));
            }
        }
    }

    fn merge(&mut self, source: &Node, merged: &mut Vec<Entry>) {
        match &source.data {
            Data::Map(entries) => merged.extend_from_slice(entries),
            Data::List(sources) => sources.iter().for_each(|source| self.merge(source, merged)),
            _ => self.reader.error(Code::WrongType, &source.word(), "`<<` can merge only maps"),
        }
    }
}
