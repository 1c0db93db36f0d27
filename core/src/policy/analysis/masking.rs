//! Calls, logs and tests without the value of any secret field, so that they can be shared.

use std::collections::BTreeMap;

use serde::Serialize;

use super::cases::{Case, read_cases};
use super::log::LoggedCall;
use crate::canonical::{Document, FieldPath, Json, Limits, Value, View};
use crate::keyword::keywords;
use crate::policy::source::Node;
use crate::policy::{Format, Policy};

keywords! {
    /// What became of a text that could not be shared as it was.
    pub enum Fate {
        Masked = "masked",
        /// It could not be searched for secrets, or cannot be masked.
        LeftOut = "left_out",
        /// Some lines could not be searched, and the rest are masked.
        LinesLeftOut = "lines_left_out",
    }
}

/// What to share in place of a text.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Replacement {
    pub text: String,
    pub fate: Fate,
}

impl Replacement {
    pub(crate) const LEFT_OUT: Self = Self { text: String::new(), fate: Fate::LeftOut };

    fn of(masking: Masking<String>) -> Option<Self> {
        let masked = |text| Self { text, fate: Fate::Masked };
        masking.map_or(Some(Self::LEFT_OUT), |text| text.map(masked))
    }
}

/// There is no telling whether it holds a secret.
struct Unreadable;

/// The masked form of something, or `None` if it holds no secret.
type Masking<T> = Result<Option<T>, Unreadable>;

/// The fields that any of several policies marks `secret`.
#[derive(Default)]
pub(crate) struct Secrets<'p> {
    by_tool: BTreeMap<&'p str, Vec<FieldPath>>,
    all: Vec<FieldPath>,
}

impl<'p> Secrets<'p> {
    pub(crate) fn of(policies: impl IntoIterator<Item = &'p Policy>) -> Self {
        let mut secrets = Self::default();
        for (name, tool) in policies.into_iter().flat_map(|policy| &policy.contents.tools) {
            secrets.by_tool.entry(name.as_str()).or_default().extend_from_slice(&tool.secret);
            secrets.all.extend_from_slice(&tool.secret);
        }
        secrets.all.sort();
        secrets.all.dedup();
        secrets
    }

    /// A tool that is not declared may be a misspelling of any.
    pub(crate) fn of_tool(&self, tool: &str) -> &[FieldPath] {
        self.by_tool.get(tool).unwrap_or(&self.all)
    }

    pub(crate) fn in_arguments(&self, tool: &str, json: &str) -> Option<Replacement> {
        let json = Some(json).filter(|json| !json.trim().is_empty())?;
        Replacement::of(self.mask(tool, json).map(|args| args.map(|args| args.to_string())))
    }

    pub(crate) fn in_log(&self, log: &str) -> Option<Replacement> {
        if self.all.is_empty() {
            return None;
        }
        let (mut text, mut fate) = (String::new(), None);
        for line in log.split_inclusive('\n') {
            match self.mask_line(line) {
                Ok(None) => text.push_str(line),
                Ok(Some(masked)) => {
                    text.extend([&*masked, &line[line.trim_ascii_end().len()..]]);
                    fate.get_or_insert(Fate::Masked);
                }
                Err(Unreadable) => fate = Some(Fate::LinesLeftOut),
            }
        }
        fate.map(|fate| Replacement { text, fate })
    }

    pub(crate) fn in_tests(&self, text: &str, format: Option<Format>) -> Option<Replacement> {
        let text = Some(text).filter(|text| !text.trim().is_empty() && !self.all.is_empty())?;
        Replacement::of(self.mask_tests(text, format))
    }

    fn mask(&self, tool: &str, json: &str) -> Masking<Json> {
        let fields = self.of_tool(tool);
        if fields.is_empty() {
            return Ok(None);
        }
        let args = Document::parse(json).or(Err(Unreadable))?;
        Ok(args.root().reveals(fields).then(|| Json::from(&args.masked(fields))))
    }

    /// A masked line loses its other keys, which may repeat the secret.
    fn mask_line(&self, line: &str) -> Masking<String> {
        let Some(call) = LoggedCall::read(line.as_bytes()).or(Err(Unreadable))? else {
            return Ok(None);
        };
        let sent = call.args().or(Err(Unreadable))?;
        if self.of_tool(&call.tool).is_empty() {
            return Ok(None);
        }
        let whole = Document::build(Limits::ENVELOPE, |builder| builder.json(line.as_bytes()));
        let whole = whole.or(Err(Unreadable))?;
        let args = match self.mask(&call.tool, sent)? {
            Some(masked) => masked,
            None if self.is_in_other_keys(&whole) => Json::parse(sent).or(Err(Unreadable))?,
            None => return Ok(None),
        };
        call.line_with(args.as_str()).map(Some).or(Err(Unreadable))
    }

    /// A log may keep other forms of the arguments, such as those before an edit.
    fn is_in_other_keys(&self, line: &Document) -> bool {
        let View::Object(members) = line.root().view() else { return true };
        let mut others = members.filter(|member| !LoggedCall::KEYS.contains(&member.key()));
        let is_secret = |key: &str| self.all.iter().any(|field| field.may_begin_with(key));
        others.any(|other| is_secret(other.key()) || self.is_anywhere_in(other))
    }

    /// The tests are written out anew, since an anchor may hold the secret.
    fn mask_tests(&self, text: &str, format: Option<Format>) -> Masking<String> {
        let (root, cases) = read_cases(text.as_bytes(), format).or(Err(Unreadable))?;
        let mut holds_secret = self.is_in_anchors(&root);
        let mut lines = Vec::new();
        for case in &cases {
            let masked = self.mask(case.tool(), &case.args_json())?;
            holds_secret |= masked.is_some() || self.is_in_anchors(&case.node);
            lines.push(written(case, masked)?);
        }
        Ok(holds_secret.then(|| format!("{{\"tests\": [\n  {}\n]}}\n", lines.join(",\n  "))))
    }

    fn is_in_anchors(&self, map: &Node) -> bool {
        let mut anchors = map.entries().iter().filter(|entry| entry.is_free());
        anchors.any(|anchor| self.is_anywhere_in(anchor.value.to_document().root()))
    }

    /// Any part of it could be some call's arguments.
    fn is_anywhere_in(&self, value: Value<'_>) -> bool {
        match value.view() {
            View::Text(json) if value.key() == "args_json" => {
                Document::parse(json).map_or(true, |args| args.root().reveals(&self.all))
            }
            View::Object(_) if value.reveals(&self.all) => true,
            View::List(mut parts) | View::Object(mut parts) => {
                parts.any(|part| self.is_anywhere_in(part))
            }
            _ => false,
        }
    }
}

/// A test as one line of JSON, with these arguments in place of its own.
fn written(case: &Case, args: Option<Json>) -> Result<String, Unreadable> {
    let entries = case.node.entries().iter().filter(|entry| !entry.is_free());
    let mut fields: BTreeMap<_, _> =
        entries.map(|entry| (entry.key.as_str(), Json::from(&entry.value.to_document()))).collect();
    if let Some(args) = args {
        fields.remove("args_json");
        fields.insert("args", args);
    }
    serde_json::to_string(&fields).or(Err(Unreadable))
}
