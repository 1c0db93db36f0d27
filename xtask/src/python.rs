//! The answers as frozen dataclasses, and the table of operations. Requests need no classes, since
//! their fields are the parameters of methods.

use std::collections::BTreeSet;

use crate::wire::{Definition, Field, Operation, Type, Wire};
use crate::{COMMAND, LINE_WIDTH};

const PRELUDE: &str = r#"# ruff: noqa: E501, RUF012
# fmt: off
"""The types of Gatewright's answers. Each has attributes, and `to_dict()`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from gatewright._record import Operation, Record

T_co = TypeVar("T_co", covariant=True)
"#;

/// The one generic class, and its field of that type.
const GENERIC: (&str, &str) = ("Outcome", "result");

/// The verdict of `check` is a native class, so the one in an explanation has another name.
fn class_name(name: &str) -> &str {
    if name == "Verdict" { "MaskedVerdict" } else { name }
}

/// Every kind of verdict is true only if the call is allowed.
const VERDICT_TRUTH: &str =
    "\n    def __bool__(self) -> bool:\n        return self.effect == \"allow\"\n";

pub fn write(wire: &Wire) -> String {
    let head = format!("# Generated from the core's types by `{COMMAND}`. Do not edit.\n{PRELUDE}");
    let mut module = Module { wire, written: BTreeSet::new(), parts: vec![head] };
    let words = wire.requests.iter().filter(|(_, it)| matches!(it.shape, Type::Union(_)));
    for (name, definition) in wire.answers.iter().chain(words) {
        module.define(name, definition);
    }
    for (target, class) in [("pure", "_Pure"), ("policy", "_Policy"), ("engine", "_Engine")] {
        let rows = wire.operations.iter().filter(|operation| operation.target == target);
        let rows: String = rows.map(|operation| module.row(operation)).collect();
        module.parts.push(format!("class {class}:\n{rows}"));
    }
    module.parts.join("\n\n")
}

struct Module<'a> {
    wire: &'a Wire,
    written: BTreeSet<&'a str>,
    parts: Vec<String>,
}

impl<'a> Module<'a> {
    fn define(&mut self, name: &'a str, Definition { doc, shape }: &'a Definition) {
        if !self.written.insert(name) {
            return;
        }
        let text = match shape {
            Type::Object(fields) => self.class(class_name(name), doc, fields),
            _ => {
                let mut line = format!("{name} = {}", annotation(shape));
                if line.len() > LINE_WIDTH && line.contains("= Literal[") {
                    line =
                        line.replace("[", "[\n    ").replace(", ", ",\n    ").replace("]", ",\n]");
                }
                format!("{line}\n{}", docstring(doc, ""))
            }
        };
        self.parts.push(text);
    }

    fn class(&mut self, name: &str, doc: &str, fields: &'a [Field]) -> String {
        let bases = if name == GENERIC.0 { "Record, Generic[T_co]" } else { "Record" };
        let mut text =
            format!("@dataclass(frozen=True, kw_only=True, repr=False)\nclass {name}({bases}):\n");
        if !doc.is_empty() {
            text += &format!("{}\n", docstring(doc, "    "));
        }
        let mut nested = Vec::new();
        for field in fields {
            let mut hint = annotation(&field.shape);
            if (name, field.name.as_str()) == GENERIC {
                hint = "T_co | None".into();
            } else if !field.is_required && !is_optional(&hint) {
                hint += " | None";
            }
            let default = if is_optional(&hint) { " = None" } else { "" };
            text +=
                &format!("    {}: {hint}{default}\n{}", field.name, docstring(&field.doc, "    "));
            if let Some(record) = self.record_in(&field.shape) {
                self.define(record, &self.wire.answers[record]);
                nested.push(format!("\"{}\": {}", field.name, class_name(record)));
            }
        }
        if !nested.is_empty() {
            text += &format!("\n    _nested = {{{}}}\n", nested.join(", "));
        }
        if name.contains("Verdict") {
            text += VERDICT_TRUTH;
        }
        text
    }

    /// The class of a value, or of its items.
    fn record_in(&self, shape: &'a Type) -> Option<&'a str> {
        match shape {
            Type::Named(name) => {
                matches!(self.wire.answers[name].shape, Type::Object(_)).then_some(name)
            }
            Type::List(item) => self.record_in(item),
            Type::Union(options) => options.iter().find_map(|option| self.record_in(option)),
            _ => None,
        }
    }

    fn row(&self, Operation { name, request, answer, .. }: &'a Operation) -> String {
        let mut request = request;
        while let Type::Named(name) = request {
            request = &self.wire.requests[name].shape;
        }
        let fields = if let Type::Object(fields) = request { &fields[..] } else { &[] };
        let fields = fields.iter().map(|field| field.name.as_str()).collect::<Vec<_>>().join(" ");
        let record = self.record_in(answer).map_or_default(|record| format!(", {record}"));
        format!(
            "    {name}: Operation[{}] = Operation(\"{name}\", \"{fields}\"{record})\n",
            annotation(answer)
        )
    }
}

fn annotation(shape: &Type) -> String {
    match shape {
        Type::Any => "Any".into(),
        Type::Null => "None".into(),
        Type::Bool => "bool".into(),
        Type::Integer => "int".into(),
        Type::Number => "float".into(),
        Type::Text => "str".into(),
        Type::Literal(json) => format!("Literal[{json}]"),
        Type::List(item) => format!("list[{}]", annotation(item)),
        Type::Map(value) => format!("dict[str, {}]", annotation(value)),
        Type::Union(options) => options
            .iter()
            .map(annotation)
            .collect::<Vec<_>>()
            .join(" | ")
            .replace("\"] | Literal[", "\", "),
        Type::Object(_) => "dict[str, Any]".into(),
        Type::Named(name) if name == GENERIC.0 => format!("{name}[Any]"),
        Type::Named(name) => class_name(name).into(),
    }
}

fn is_optional(hint: &str) -> bool {
    hint == "Any" || hint.ends_with("None")
}

fn docstring(doc: &str, indent: &str) -> String {
    if doc.is_empty() {
        return String::new();
    }
    let escaped = doc.replace('\\', "\\\\").replace('"', "\\\"");
    let line = |line| format!("{indent}{line}").trim_end().to_owned();
    let text = escaped.lines().map(line).collect::<Vec<_>>().join("\n");
    format!("{indent}\"\"\"{}\"\"\"\n", text.trim_start())
}
