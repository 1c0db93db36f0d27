//! Raw JSON text, read without losing duplicate keys or the digits of a number.

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, LinePosition, Peek};

use super::{Builder, Document, Flaw, Halt, Limits, Sent};

enum Stop {
    Halt(Halt),
    Syntax(JiterError),
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        Self::Halt(halt)
    }
}

impl From<JiterError> for Stop {
    fn from(error: JiterError) -> Self {
        Self::Syntax(error)
    }
}

impl Builder {
    /// The value that some JSON text in UTF-8 holds.
    pub fn json(&mut self, json: &[u8]) -> Result<(), Halt> {
        if json.len() > self.limits().bytes {
            return Err(Halt::TooLarge);
        }
        let json = json.trim_prefix("\u{feff}".as_bytes());
        self.whole_json(&mut Jiter::new(json)).map_err(|stop| match stop {
            Stop::Halt(halt) => halt,
            Stop::Syntax(error) => describe(&error, json),
        })
    }

    fn whole_json(&mut self, jiter: &mut Jiter<'_>) -> Result<(), Stop> {
        let first = jiter.peek()?;
        self.json_value(jiter, first)?;
        Ok(jiter.finish()?)
    }

    fn json_value(&mut self, jiter: &mut Jiter<'_>, first: Peek) -> Result<(), Stop> {
        match first {
            Peek::Null => {
                jiter.known_null()?;
                self.null()?;
            }
            Peek::True | Peek::False => self.bool(jiter.known_bool(first)?)?,
            Peek::String => self.text(jiter.known_str()?)?,
            Peek::Array => {
                self.open_list()?;
                let mut next = jiter.known_array()?;
                while let Some(first) = next {
                    self.json_value(jiter, first)?;
                    next = jiter.array_step()?;
                }
                self.close()?;
            }
            Peek::Object => {
                self.open_object()?;
                let mut next = jiter.known_object()?;
                while let Some(key) = next {
                    self.key(key)?;
                    let first = jiter.peek()?;
                    self.json_value(jiter, first)?;
                    next = jiter.next_key()?;
                }
                self.close()?;
            }
            _ => {
                self.digits(str::from_utf8(jiter.known_number_bytes(first)?).unwrap_or_default())?
            }
        }
        Ok(())
    }
}

fn describe(error: &JiterError, json: &[u8]) -> Halt {
    let reason = match &error.error_type {
        JiterErrorType::JsonError(
            JsonErrorType::LoneLeadingSurrogateInHexEscape
            | JsonErrorType::UnexpectedEndOfHexEscape,
        ) => return Halt::Flawed(Box::new(Flaw::LoneSurrogate)),
        JiterErrorType::JsonError(reason) => reason.to_string(),
        JiterErrorType::WrongType { .. } => JsonErrorType::ExpectedSomeValue.to_string(),
    };
    let LinePosition { line, column } = LinePosition::find(json, error.index);
    Halt::NotJson(format!("{reason} at line {line}, column {column}").into())
}

impl Document {
    /// Reads JSON text under the limits for arguments.
    pub fn parse(json: impl AsRef<[u8]>) -> Sent {
        Self::build(Limits::ARGUMENTS, |builder| builder.json(json.as_ref()))
    }
}
