//! Reading `when`.

use std::cmp::Ordering::{Greater, Less};

use serde_json::json;

use super::command::Prefix;
use super::directory::Directory;
use super::host::{HostPattern, Locator};
use super::operand::{RefSection, Terms};
use super::text::{Expression, Fragment, Glob, Position};
use super::{Choices, Condition, FieldTests, Operand, Path, Side, Test};
use crate::canonical::{Decimal, Document, Number};
use crate::policy::read::{Field, Filled, OneOrMore, Read, Reader, Schema, Section, section};
use crate::policy::source::{Data, Entry, Node, Word};
use crate::policy::{Diagnostic, DiagnosticCode as Code};
use crate::text::quoted;

section! {
    struct TestSection("a test") {
        /// The value is this one.
        eq: Operand<Document>,
        /// The value is not this one.
        ne: Operand<Document>,
        /// The value is one of these.
        among as "in": Operand<Filled<Document>>,
        /// The value is none of these.
        not_in: Operand<Filled<Document>>,
        /// More than this number.
        gt: Operand<Number>,
        /// At least this number.
        gte: Operand<Number>,
        /// Less than this number.
        lt: Operand<Number>,
        /// At most this number.
        lte: Operand<Number>,
        /// Whether the field was sent. Beside other tests, `true` makes its absence false.
        exists: bool,
        /// The text begins with this, or with one of these.
        starts_with: Terms<Fragment>,
        /// The text ends with this, or with one of these.
        ends_with: Terms<Fragment>,
        /// The text holds this, or one of these.
        contains: Terms<Fragment>,
        /// The whole text fits a pattern with `*`, `?`, `[a-z]` and `{a,b}`.
        glob: OneOrMore<Glob>,
        /// A regular expression is found in the text.
        matches: OneOrMore<Expression>,
        /// The path is inside one of these directories, once `.` and `..` are resolved.
        path_under: Terms<Directory>,
        /// The directory that relative paths start from, for `path_under`.
        base: Operand<Directory>,
        /// The host of this http or https URL is one of these. `*.example.com` covers subdomains.
        url_host: Terms<HostPattern>,
        /// This is one mail address, in one of these domains.
        email_domain: Terms<HostPattern>,
        /// Each command of this shell line begins with one of these, such as `git status`.
        command: Terms<Prefix>,
        /// At least one item of the list passes.
        some: ItemCondition,
        /// Every item of the list passes.
        every: ItemCondition,
        /// A test on the number of items, fields or characters.
        length: FieldTests,
        /// Stands in for the field if it is absent or null.
        default: Document,
        /// Text that matches only loosely is false rather than unsure.
        exact: bool,
    }
}

section! {
    struct ItemSection("a test on items") {
        /// Tests on the fields of the item.
        when: Condition,
    }
}

/// The recursive parts of the file's JSON Schema.
pub(in crate::policy) fn definitions() -> Schema {
    let scalar = json!({ "type": ["string", "number", "boolean", "null"] });
    let (list, one) = (Filled::<Condition>::schema(), Condition::schema());
    json!({
        "tests": { "anyOf": [scalar, RefSection::schema(), TestSection::schema()] },
        "when": {
            "type": "object",
            "minProperties": 1,
            "properties": { "all": list, "any": list, "not": one },
            "patternProperties": { "^x-": true },
            "additionalProperties": FieldTests::schema(),
        },
    })
}

impl Read for Condition {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        let Data::Map(entries) = &node.data else {
            return reader.expected(node, key, "a map from paths to tests");
        };
        // Among an item's fields, `x-id` is as likely as any other name.
        let is_free = |entry: &Entry| !reader.is_in_item && entry.is_free();
        entries.iter().for_each(|entry| entry.is_ignored.set(is_free(entry)));
        let entries: Vec<_> = entries.iter().filter(|entry| !entry.is_ignored.get()).collect();
        if entries.is_empty() {
            return reader.empty(node, key);
        }
        let mut parts: Vec<_> =
            entries.into_iter().filter_map(|entry| Self::read_entry(entry, reader)).collect();
        if parts.len() == 1 { parts.pop() } else { Some(Self::All(parts)) }
    }

    fn schema() -> Schema {
        json!({ "$ref": "#/$defs/when" })
    }
}

impl Condition {
    fn read_entry(Entry { key, value, .. }: &Entry, reader: &mut Reader) -> Option<Self> {
        Some(match key.as_str() {
            "all" => Self::All(Filled::read(value, "all", reader)?.0),
            "any" => Self::Any(Filled::read(value, "any", reader)?.0),
            "not" => Self::Not(Box::new(Self::read(value, "not", reader)?)),
            written => {
                let (path, tests) =
                    Path::read(key, reader).zip(FieldTests::read(value, written, reader))?;
                Self::Field(Box::new(FieldTests { path, written: key.clone(), ..tests }))
            }
        })
    }
}

/// Tests on a value whose path is yet to be set.
impl Read for FieldTests {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        let section = match &node.data {
            Data::Empty => return reader.empty(node, key),
            Data::List(_) => {
                let message = format!(
                    "{} has a bare list; write `in: […]` for one of its values, or `eq: […]` for the list itself",
                    quoted(key)
                );
                return reader.refuse(Code::WrongType, node, message);
            }
            Data::Text(text) if let Some(meant) = disguised_test(text) => {
                let message = format!(
                    "{} would have to equal {}; write {meant}, or `eq: …` for this very text",
                    quoted(key),
                    quoted(text)
                );
                return reader.refuse(Code::InvalidValue, node, message);
            }
            Data::Map(_) if node.get("ref").is_none() => {
                if node.entries().iter().all(|entry| {
                    matches!(entry.key.as_str(), "default" | "exact") || entry.is_free()
                }) {
                    let message = format!("{} has no test; give it one such as `eq`", quoted(key));
                    return reader.refuse(Code::EmptyValue, node, message);
                }
                TestSection::read(node, key, reader)?
            }
            _ => TestSection {
                eq: Field { entry: None, value: Some(Read::read(node, key, reader)?) },
                ..TestSection::default()
            },
        };
        Some(section.into_tests(node, reader))
    }

    fn schema() -> Schema {
        json!({ "$ref": "#/$defs/tests" })
    }
}

/// What a bare value was probably meant to be. Taken as text, a deny rule would deny nothing.
fn disguised_test(text: &str) -> Option<&'static str> {
    if text.starts_with(['<', '>', '=']) || text.starts_with("!=") {
        Some("a test such as `gt: 100` or `ne: …` for a comparison")
    } else {
        text.contains('*').then_some("`glob: …` for a pattern")
    }
}

impl TestSection {
    fn check_base(&self, reader: &mut Reader) {
        if !self.path_under.is_given() {
            self.base.conflicts("is only for `path_under`", reader);
        }
        if matches!(&self.base.value, Some(Operand::Literal(base)) if !base.is_absolute()) {
            self.base.conflicts("must begin with `/`", reader);
        }
        if let Some(Operand::Literal(OneOrMore(directories))) = &self.path_under.value
            && !self.base.is_given()
            && !directories.iter().all(Directory::is_absolute)
        {
            self.path_under.conflicts("needs directories that begin with `/`, or a `base`", reader);
        }
    }

    fn into_tests(self, node: &Node, reader: &mut Reader) -> FieldTests {
        self.check_base(reader);
        if self.length.value.as_ref().is_some_and(|tests| tests.exists.is_some()) {
            self.length.conflicts("cannot hold `exists`; put that beside it", reader);
        }
        let one = |field: Field<Operand<Document>>, is_negated| {
            Some(Test::Among {
                choices: field.value?.map(|value| Choices::from_iter([value])),
                is_list: false,
                is_negated,
            })
        };
        let several = |field: Field<Operand<Filled<Document>>>, is_negated| {
            Some(Test::Among {
                choices: field.value?.map(|values| Choices::from_iter(values.0)),
                is_list: true,
                is_negated,
            })
        };
        let order = |field: Field<_>, direction, takes_bound| {
            Some(Test::Order(Side { direction, takes_bound }, field.value?))
        };
        let has = |field: Field<_>, position| Some(Test::Has(position, field.value?));
        let tests = [
            one(self.eq, false),
            one(self.ne, true),
            several(self.among, false),
            several(self.not_in, true),
            order(self.gt, Greater, false),
            order(self.gte, Greater, true),
            order(self.lt, Less, false),
            order(self.lte, Less, true),
            self.length.value.map(|tests| Test::Length(Box::new(tests))),
            has(self.starts_with, Position::Start),
            has(self.ends_with, Position::End),
            has(self.contains, Position::Anywhere),
            self.glob.value.map(|globs| Test::Glob(globs.0)),
            self.matches.value.map(|expressions| Test::Matches(expressions.0)),
            self.path_under.value.map(|directories| Test::PathUnder {
                directories,
                base: self.base.value.map(Box::new),
            }),
            self.url_host.value.map(|patterns| Test::Host(Locator::Url, patterns)),
            self.email_domain.value.map(|patterns| Test::Host(Locator::Email, patterns)),
            self.command.value.map(Test::Command),
            self.some.value.map(|item| Test::Some(item.0)),
            self.every.value.map(|item| Test::Every(item.0)),
        ];
        let mut field = FieldTests {
            path: Path::item(),
            written: Word::blank(node.spot),
            tests: tests.into_iter().flatten().collect(),
            exists: self.exists.value,
            default: None,
            is_exact: false,
        };
        if field.tests.is_empty() && !reader.has_errors() {
            self.default.has_no_effect("beside `exists` alone", reader);
        }
        field.default = self.default.value;
        if self.exact.value == Some(true) {
            field.make_exact();
        }
        field
    }
}

impl FieldTests {
    /// `exact` covers the tests on a list's items too.
    fn make_exact(&mut self) {
        fn spread(condition: &mut Condition) {
            match condition {
                Condition::All(parts) | Condition::Any(parts) => parts.iter_mut().for_each(spread),
                Condition::Not(part) => spread(part),
                Condition::Field(field) => field.make_exact(),
            }
        }
        self.is_exact = true;
        for test in &mut self.tests {
            if let Test::Some(condition) | Test::Every(condition) = test {
                spread(condition);
            }
        }
    }
}

/// What `some` and `every` take: tests on the item, or on its fields with or without `when`.
struct ItemCondition(Condition);

impl Read for ItemCondition {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        let was_in_item = std::mem::replace(&mut reader.is_in_item, true);
        let is_test = |entry: &Entry| {
            entry.key.as_str() == "ref" || TestSection::KEYS.contains(&entry.key.as_str())
        };
        let condition = if node.get("when").is_some() {
            ItemSection::read(node, key, reader).and_then(|section| section.when.value)
        } else if node.entries().is_empty() || node.entries().iter().any(is_test) {
            FieldTests::read(node, key, reader).map(|tests| Condition::Field(Box::new(tests)))
        } else {
            // Short names are all near one another: `id` is no slip for `in`.
            for field in
                node.entries().iter().map(|entry| &entry.key).filter(|key| key.text.len() > 4)
            {
                if let Some(meant) =
                    reader.near_miss(field.as_str(), TestSection::KEYS.iter().copied())
                {
                    let message = format!(
                        "{} is taken for a field of the item (put it under `when` if it is one)",
                        field.quoted()
                    );
                    reader.add(
                        Diagnostic::warning(Code::UnknownKey, field, message)
                            .suggesting(Some(meant)),
                    );
                }
            }
            Condition::read(node, key, reader)
        };
        reader.is_in_item = was_in_item;
        condition.map(Self)
    }

    fn schema() -> Schema {
        json!({ "anyOf": [FieldTests::schema(), ItemSection::schema(), Condition::schema()] })
    }
}

/// A bound, as a number or as the decimal text that money is often written in.
impl Read for Number {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        let number = match &node.data {
            Data::Number(number) => Some(*number),
            Data::Text(text) => Self::parse(text)
                .ok()
                .filter(|number| Decimal::parse_plain(text) == Some(number.to_decimal())),
            _ => None,
        };
        number.or_else(|| reader.expected(node, key, "a number"))
    }

    fn schema() -> Schema {
        json!({ "type": ["number", "string"], "pattern": "^[-+]?[0-9]+(\\.[0-9]+)?$" })
    }
}
