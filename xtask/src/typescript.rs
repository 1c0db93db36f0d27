//! The wire types as TypeScript interfaces.

use crate::wire::{Definition, Field, Type, Wire};
use crate::{COMMAND, LINE_WIDTH};

pub fn write(wire: &Wire) -> String {
    let answers = Side { wire, is_request: false };
    let requests = Side { wire, is_request: true };
    let mut parts =
        vec![format!("// Generated from the core's types by `{COMMAND}`. Do not edit.\n")];
    parts.extend(wire.answers.iter().map(|(name, it)| answers.definition(name, it)));
    for (name, it) in &wire.requests {
        if !wire.answers.contains_key(name) || requests.name(name) != *name {
            parts.push(requests.definition(name, it));
        }
    }

    let mut rows = String::new();
    for (index, operation) in wire.operations.iter().enumerate() {
        // A policy and an engine can have the same operation.
        if wire.operations[..index].iter().all(|earlier| earlier.name != operation.name) {
            let (request, answer) =
                (requests.shape(&operation.request), answers.shape(&operation.answer));
            rows += &format!("  {}: {{ request: {request}; answer: {answer} }};\n", operation.name);
        }
    }
    parts.push(format!(
        "/** Each operation's request and answer. */\nexport interface Operations {{\n{rows}}}\n"
    ));
    parts.join("\n")
}

struct Side<'a> {
    wire: &'a Wire,
    is_request: bool,
}

impl Side<'_> {
    /// An object that goes both ways gets a second, laxer type for requests.
    fn name(&self, name: &str) -> String {
        let is_shared =
            self.wire.answers.get(name).is_some_and(|it| matches!(it.shape, Type::Object(_)));
        if self.is_request && is_shared { format!("{name}Input") } else { name.to_owned() }
    }

    fn definition(&self, name: &str, Definition { doc, shape }: &Definition) -> String {
        let (name, doc) = (self.name(name), comment(doc, ""));
        match shape {
            Type::Object(fields) if !fields.is_empty() => {
                let line = |field: &Field| {
                    format!("{}  {};\n", comment(&field.doc, "  "), self.field(field))
                };
                format!(
                    "{doc}export interface {name} {{\n{}}}\n",
                    fields.iter().map(line).collect::<String>()
                )
            }
            _ => {
                let line = format!("export type {name} = {};", self.shape(shape));
                if line.len() <= LINE_WIDTH {
                    return format!("{doc}{line}\n");
                }
                format!("{doc}{}\n", line.replacen(" = ", " = | ", 1).replace(" | ", "\n  | "))
            }
        }
    }

    fn field(&self, Field { name, is_required, shape, .. }: &Field) -> String {
        match (is_required, self.shape(shape)) {
            (true, text) => format!("{name}: {text}"),
            (false, text) if self.is_request && *shape != Type::Any => {
                format!("{name}?: {text} | undefined")
            }
            (false, text) => format!("{name}?: {text}"),
        }
    }

    fn shape(&self, shape: &Type) -> String {
        match shape {
            Type::Any => "unknown".into(),
            Type::Null => "null".into(),
            Type::Bool => "boolean".into(),
            Type::Integer | Type::Number => "number".into(),
            Type::Text => "string".into(),
            Type::Literal(json) => json.clone(),
            Type::List(item) => {
                let (modifier, text) =
                    (if self.is_request { "readonly " } else { "" }, self.shape(item));
                if text.contains(' ') {
                    format!("{modifier}({text})[]")
                } else {
                    format!("{modifier}{text}[]")
                }
            }
            Type::Map(value) => format!("Record<string, {}>", self.shape(value)),
            Type::Union(options) => {
                options.iter().map(|it| self.shape(it)).collect::<Vec<_>>().join(" | ")
            }
            Type::Object(fields) if fields.is_empty() => "Record<string, never>".into(),
            Type::Object(fields) => {
                format!(
                    "{{ {} }}",
                    fields.iter().map(|it| self.field(it)).collect::<Vec<_>>().join("; ")
                )
            }
            Type::Named(name) => self.name(name),
        }
    }
}

fn comment(doc: &str, indent: &str) -> String {
    let doc = doc.replace("*/", "*\\/");
    match doc.lines().count() {
        0 => String::new(),
        1 => format!("{indent}/** {doc} */\n"),
        _ => {
            let line = |line| format!("{}\n", format!("{indent} * {line}").trim_end());
            format!("{indent}/**\n{}{indent} */\n", doc.lines().map(line).collect::<String>())
        }
    }
}
