//! Which gate a rule or a budget gets: one that it names, its own, or the default.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::json;

use super::gate::{Gate, GateSection};
use super::people::Approvers;
use crate::canonical::Digest;
use crate::policy::read::{Named, Read, Reader, Schema, Sourced};
use crate::policy::source::{Data, Node, Spot, Word};
use crate::policy::{Diagnostic, DiagnosticCode as Code};

/// Where a rule's gate is found.
pub(in crate::policy) enum GateChoice {
    Named(Word),
    Inline(Node, Box<GateSection>),
}

impl Read for GateChoice {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        match node.data {
            Data::Text(_) => Word::read(node, key, reader).map(Self::Named),
            Data::Map(_) => {
                Some(Self::Inline(node.clone(), Box::new(Read::read(node, key, reader)?)))
            }
            _ => reader.expected(node, key, "the name of a gate, or its settings"),
        }
    }

    fn schema() -> Schema {
        json!({ "anyOf": [Word::schema(), GateSection::schema()] })
    }
}

/// The gates that rules can choose from.
#[derive(Debug)]
pub(in crate::policy) struct CallGates {
    pub(in crate::policy) named: BTreeMap<Arc<str>, Arc<Gate>>,
    pub(in crate::policy) default: Arc<Gate>,
}

impl CallGates {
    pub(super) fn new(
        sections: Named<Sourced<GateSection>>,
        default: Option<GateChoice>,
        approvers: &Approvers,
        reader: &mut Reader,
    ) -> Self {
        let named = sections.0.into_iter().map(|(name, Sourced { node, value: section, .. })| {
            (
                name.text.clone(),
                Arc::new(section.for_calls(name, node.meaning(), approvers, reader)),
            )
        });
        let named: BTreeMap<_, _> = named.collect();
        let implied = named.get("default").cloned().unwrap_or_else(|| {
            let nowhere = Word::blank(Spot::START);
            Arc::new(GateSection::default().for_calls(
                nowhere,
                Digest::default(),
                approvers,
                reader,
            ))
        });
        let mut gates = Self { named, default: implied };
        gates.default = gates.choose(default, approvers, reader);
        gates
    }

    pub(in crate::policy) fn choose(
        &self,
        choice: Option<GateChoice>,
        approvers: &Approvers,
        reader: &mut Reader,
    ) -> Arc<Gate> {
        match choice {
            None => self.default.clone(),
            Some(GateChoice::Inline(node, section)) => Arc::new(section.for_calls(
                Word::blank(node.spot),
                node.meaning(),
                approvers,
                reader,
            )),
            Some(GateChoice::Named(name)) => {
                self.named.get(&name.text).cloned().unwrap_or_else(|| {
                    let message = format!("there is no gate {} under `gates`", name.quoted());
                    let meant =
                        reader.near_miss(name.as_str(), self.named.keys().map(|name| &**name));
                    reader.add(
                        Diagnostic::error(Code::UnknownName, &name, message)
                            .suggesting_or(meant, "add it there, or write its settings here"),
                    );
                    self.default.clone()
                })
            }
        }
    }
}
