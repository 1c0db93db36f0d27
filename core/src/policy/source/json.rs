//! JSON files.

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};

use super::{Data, Entry, Fatal, Lines, Node, Word, malformed, number, too_deep};
use crate::limits::MAX_DEPTH;
use crate::policy::read::Reader;

pub(super) fn is_well_formed(text: &str) -> bool {
    let mut jiter = Jiter::new(text.as_bytes());
    jiter.next_skip().and_then(|()| jiter.finish()).is_ok()
}

pub(super) fn parse(text: &str, reader: &mut Reader) -> Result<Node, Fatal> {
    let lines = Lines::new(text.as_bytes());
    let mut parser = Parser { text, jiter: Jiter::new(text.as_bytes()), lines: &lines, reader };
    let tree = parser.value(0).and_then(|node| parser.jiter.finish().map(|()| node));
    tree.map_err(|error| {
        let spot = lines.spot(error.index);
        match &error.error_type {
            JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded) => too_deep(spot),
            JiterErrorType::JsonError(reason) => malformed("JSON", spot, &reason.to_string()),
            JiterErrorType::WrongType { .. } => malformed("JSON", spot, "expected value"),
        }
    })
}

struct Parser<'a> {
    text: &'a str,
    jiter: Jiter<'a>,
    lines: &'a Lines<'a>,
    reader: &'a mut Reader,
}

impl Parser<'_> {
    fn value(&mut self, depth: usize) -> Result<Node, JiterError> {
        let first = self.jiter.peek()?;
        let index = self.jiter.current_index();
        let spot = self.lines.spot(index);
        let data = match first {
            Peek::Null => self.jiter.known_null().map(|()| Data::Null)?,
            Peek::True | Peek::False => Data::Bool(self.jiter.known_bool(first)?),
            Peek::String => Data::Text(self.jiter.known_str()?.into()),
            Peek::Array | Peek::Object if depth >= MAX_DEPTH => {
                let error_type = JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded);
                return Err(JiterError::new(error_type, index));
            }
            Peek::Array => self.list(depth + 1)?,
            Peek::Object => self.map(depth + 1)?,
            _ => {
                let digits = self.jiter.known_number_bytes(first)?;
                number(str::from_utf8(digits).unwrap_or_default(), spot, self.reader)
            }
        };
        Ok(Node { spot, data })
    }

    fn list(&mut self, depth: usize) -> Result<Data, JiterError> {
        let mut items = Vec::new();
        let mut next = self.jiter.known_array()?;
        while next.is_some() {
            items.push(self.value(depth)?);
            next = self.jiter.array_step()?;
        }
        Ok(Data::List(items.into()))
    }

    fn map(&mut self, depth: usize) -> Result<Data, JiterError> {
        let mut entries = Vec::new();
        let mut before_key = self.jiter.current_index();
        let mut next = self.jiter.known_object()?;
        while let Some(key) = next {
            let to_quote = self.text.get(before_key..).and_then(|rest| rest.find('"'));
            let spot = self.lines.spot(before_key + to_quote.unwrap_or(0));
            let key = Word { text: key.into(), spot };
            entries.push(Entry::new(key, self.value(depth)?));
            before_key = self.jiter.current_index();
            next = self.jiter.next_key()?;
        }
        Ok(Data::map(entries, Vec::new(), self.reader))
    }
}
