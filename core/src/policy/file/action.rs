//! The risk tiers of actions.

use serde_json::json;

use crate::Keyword;
use crate::keyword::keywords;
use crate::policy::DiagnosticCode as Code;
use crate::policy::read::{Named, Read, Reader, Schema, section};
use crate::policy::source::{Data, Node};
use crate::text::{NameMap, loose, quoted};

keywords! {
    /// How much care an action needs.
    pub enum RiskTier {
        R0 = "r0",
        R1 = "r1",
        R2 = "r2",
        R3 = "r3",
    }
}

impl Read for RiskTier {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        Self::parse_leniently(node.word().as_str()).or_else(|| reader.keyword(node, key))
    }

    fn schema() -> Schema {
        let words = Self::words().flat_map(|word| [word.to_owned(), word.to_uppercase()]);
        json!({ "enum": words.collect::<Vec<_>>() })
    }
}

section! {
    struct ActionSection("an action") {
        /// The action's tier, whatever the caller claims.
        risk_tier: RiskTier,
    }
}

/// A tier, alone or as `{risk_tier}`.
pub(super) struct ListedTier(RiskTier);

impl Read for ListedTier {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        let Data::Map(_) = node.data else { return RiskTier::read(node, key, reader).map(Self) };
        let section = ActionSection::read(node, key, reader)?;
        if !section.risk_tier.is_given() {
            return reader.refuse(
                Code::MissingKey,
                node,
                format!("{} needs a `risk_tier`", quoted(key)),
            );
        }
        section.risk_tier.value.map(Self)
    }

    fn schema() -> Schema {
        json!({ "anyOf": [RiskTier::schema(), ActionSection::schema()] })
    }
}

/// The `actions` section.
#[derive(Debug, Default)]
pub(in crate::policy) struct Actions {
    exact: NameMap<RiskTier>,
    /// The highest tier of each loose name.
    loose: NameMap<RiskTier>,
}

impl Actions {
    pub(super) fn new(listed: Named<ListedTier>) -> Self {
        let mut actions = Self::default();
        for (name, ListedTier(tier)) in listed.0 {
            actions.exact.insert(name.as_str().into(), tier);
            let highest = actions.loose.entry(loose(&name.text).into()).or_insert(tier);
            *highest = tier.max(*highest);
        }
        actions
    }

    pub(in crate::policy) fn tier(&self, action: &str, claimed: RiskTier) -> RiskTier {
        let alike = || self.loose.get(&*loose(action)).map_or(claimed, |tier| claimed.max(*tier));
        self.exact.get(action).copied().unwrap_or_else(alike)
    }
}
