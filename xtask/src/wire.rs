//! The core's JSON Schemas, read into the few shapes that its types have.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use gatewright_core::gating::{ConflictQuery, Notification};
use gatewright_core::policy::Verdict;
use gatewright_core::{Error, operations};
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

#[derive(PartialEq)]
pub enum Type {
    Any,
    Null,
    Bool,
    Integer,
    Number,
    Text,
    /// One value, as JSON.
    Literal(String),
    List(Box<Type>),
    Map(Box<Type>),
    Union(Vec<Type>),
    Object(Vec<Field>),
    Named(String),
}

#[derive(PartialEq)]
pub struct Field {
    pub name: String,
    pub doc: String,
    pub is_required: bool,
    pub shape: Type,
}

pub struct Definition {
    pub doc: String,
    pub shape: Type,
}

pub struct Operation {
    /// `pure`, `policy` or `engine`.
    pub target: &'static str,
    pub name: &'static str,
    pub request: Type,
    pub answer: Type,
}

pub type Definitions = BTreeMap<String, Definition>;

/// Everything that crosses a boundary. A type that goes both ways is in both tables, and may differ
/// between them: what the core always writes, a host may often leave out.
pub struct Wire {
    pub operations: Vec<Operation>,
    pub requests: Definitions,
    pub answers: Definitions,
}

impl Wire {
    pub fn of_core() -> Result<Self> {
        let mut incoming = SchemaSettings::draft2020_12().for_deserialize().into_generator();
        let mut outgoing = SchemaSettings::draft2020_12().for_serialize().into_generator();
        let rows =
            operations::schemas(&mut incoming).into_iter().zip(operations::schemas(&mut outgoing));
        let others = [
            outgoing.subschema_for::<ConflictQuery>(),
            outgoing.subschema_for::<Error>(),
            outgoing.subschema_for::<Notification>(),
            outgoing.subschema_for::<Verdict>(),
        ];
        let mut requests = Reader { schemas: incoming.definitions(), reached: BTreeMap::new() };
        let mut answers = Reader { schemas: outgoing.definitions(), reached: BTreeMap::new() };
        for schema in others {
            answers.shape(schema.as_value())?;
        }
        let operations = rows.map(|(sent, answered)| {
            Ok(Operation {
                target: sent.target,
                name: sent.name,
                request: requests.shape(sent.request.as_value())?,
                answer: answers.shape(answered.answer.as_value())?,
            })
        });
        let operations = operations.collect::<Result<_>>()?;
        Ok(Self { operations, requests: requests.reached, answers: answers.reached })
    }
}

struct Reader<'a> {
    schemas: &'a Map<String, Value>,
    reached: Definitions,
}

impl Reader<'_> {
    fn shape(&mut self, schema: &Value) -> Result<Type> {
        let options = schema["anyOf"].as_array().or(schema["oneOf"].as_array());
        if (options.is_some() || schema["$ref"].is_string()) && schema["properties"].is_object() {
            bail!("a flattened enum has no simple type in a host: {schema}");
        }
        if let Some(reference) = schema["$ref"].as_str() {
            self.named(reference.trim_start_matches("#/$defs/"))
        } else if let Some(options) = options {
            union(options.iter().map(|option| self.shape(option)))
        } else if let Some(value) = schema.get("const") {
            Ok(Type::Literal(value.to_string()))
        } else if let Some(values) = schema["enum"].as_array() {
            union(values.iter().map(|value| Ok(Type::Literal(value.to_string()))))
        } else if let Some(kinds) = schema["type"].as_array() {
            union(kinds.iter().map(|kind| self.of_kind(kind, schema)))
        } else {
            self.of_kind(&schema["type"], schema)
        }
    }

    fn of_kind(&mut self, kind: &Value, schema: &Value) -> Result<Type> {
        Ok(match kind.as_str() {
            Some("null") => Type::Null,
            Some("boolean") => Type::Bool,
            Some("integer") => Type::Integer,
            Some("number") => Type::Number,
            Some("string") => Type::Text,
            Some("array") => Type::List(Box::new(self.shape(&schema["items"])?)),
            Some(_) => match &schema["additionalProperties"] {
                Value::Null | Value::Bool(false) => Type::Object(self.fields(schema)?),
                values => Type::Map(Box::new(self.shape(values)?)),
            },
            None => Type::Any,
        })
    }

    /// The required fields in their declared order, and then the rest.
    fn fields(&mut self, schema: &Value) -> Result<Vec<Field>> {
        let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
        let place = |name: &str| required.iter().position(|field| field == name);
        let mut fields = Vec::new();
        for (name, field) in schema["properties"].as_object().into_iter().flatten() {
            let (is_required, shape) = (place(name).is_some(), self.shape(field)?);
            fields.push(Field { name: name.clone(), doc: doc(field), is_required, shape });
        }
        fields.sort_by_key(|field| (!field.is_required, place(&field.name), field.name.clone()));
        Ok(fields)
    }

    fn named(&mut self, name: &str) -> Result<Type> {
        if !self.reached.contains_key(name) {
            let schema = self.schemas.get(name).with_context(|| format!("no schema for {name}"))?;
            // Entered first, in case the type holds itself.
            self.reached.insert(name.into(), Definition { doc: String::new(), shape: Type::Any });
            let shape = self.shape(schema)?;
            self.reached.insert(name.into(), Definition { doc: doc(schema), shape });
        }
        Ok(Type::Named(name.into()))
    }
}

fn union(options: impl Iterator<Item = Result<Type>>) -> Result<Type> {
    let mut flat = Vec::new();
    for option in options {
        match option? {
            Type::Any => return Ok(Type::Any),
            Type::Union(options) => flat.extend(options),
            option => flat.push(option),
        }
    }
    Ok(if flat.len() == 1 { flat.remove(0) } else { Type::Union(flat) })
}

/// A doc comment, without rustdoc's links.
fn doc(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().replace("[`", "`").replace("`]", "`")
}
