//! All state as one canonical JSON text, which any target can restore.
//!
//! The text is `{"checksum", "format", "state", "version"}`, where the checksum is the fingerprint
//! of `state`. It holds no key.

mod invariants;
mod restore;

use std::sync::Arc;

use serde::ser::SerializeSeq;
use serde::{Deserialize, Serialize, Serializer};

pub(crate) use restore::Snapshot;

use crate::audit::{Checkpoint, GatingAuditEntry};
use crate::canonical::{Digest, Json, Scratch};
use crate::gating::records::{
    DayCount, Execution, Gate, Ledger, Precedent, RateWindow, Switch, Token,
};
use crate::gating::{Conflict, Transaction};
use crate::policy::{PolicySource, ToolDefinition};
use crate::{Error, Result};

const FORMAT: &str = "gatewright-snapshot";
const VERSION: u64 = 1;

/// Asks for a snapshot. Taking one commits nothing.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct TakeSnapshot {}

/// Fields are in canonical order, and each record is made canonical by itself, so that no more
/// than the text is held in memory.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct State {
    #[serde(serialize_with = "each_canonical")]
    audit: Vec<Arc<GatingAuditEntry>>,
    audit_start: Checkpoint,
    confirmed_at_ms: u64,
    #[serde(serialize_with = "each_canonical")]
    conflicts: Vec<Arc<Conflict>>,
    #[serde(serialize_with = "each_canonical")]
    days: Vec<Arc<DayCount>>,
    #[serde(serialize_with = "each_canonical")]
    executions: Vec<Arc<Execution>>,
    #[serde(serialize_with = "each_canonical")]
    gates: Vec<Arc<Gate>>,
    last_serial: u64,
    #[serde(serialize_with = "each_canonical")]
    ledgers: Vec<Arc<Ledger>>,
    #[serde(serialize_with = "canonical")]
    policy: Arc<PolicySource>,
    #[serde(serialize_with = "each_canonical")]
    precedents: Vec<Arc<Precedent>>,
    #[serde(serialize_with = "each_canonical")]
    rates: Vec<Arc<RateWindow>>,
    #[serde(serialize_with = "each_canonical")]
    switches: Vec<Arc<Switch>>,
    #[serde(serialize_with = "each_canonical")]
    tokens: Vec<Arc<Token>>,
    #[serde(serialize_with = "each_canonical")]
    tools: Vec<Arc<ToolDefinition>>,
}

fn canonical<S: Serializer>(record: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
    Json::of(record).map_err(serde::ser::Error::custom)?.serialize(serializer)
}

fn each_canonical<S: Serializer>(
    records: &[impl Serialize],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut scratch = Scratch::default();
    let mut list = serializer.serialize_seq(Some(records.len()))?;
    for record in records {
        list.serialize_element(&scratch.json_of(record).map_err(serde::ser::Error::custom)?)?;
    }
    list.end()
}

impl State {
    fn to_text(&self) -> Result<String> {
        serde_json::to_string(self).map_err(Error::internal)
    }
}

impl Transaction<'_> {
    pub(crate) fn gating_state_snapshot(&mut self, _: TakeSnapshot) -> Result<String> {
        self.forget_all_due()?;
        let state = State {
            audit: self.draft.all()?,
            audit_start: self.head.audit.start,
            confirmed_at_ms: self.head.confirmed_at_ms,
            conflicts: self.draft.all()?,
            days: self.draft.all()?,
            executions: self.draft.all()?,
            gates: self.draft.all()?,
            last_serial: self.head.last_serial,
            ledgers: self.draft.all()?,
            policy: self.draft.linked(0_u8)?,
            precedents: self.draft.all()?,
            rates: self.draft.all()?,
            switches: self.draft.all()?,
            tokens: self.draft.all()?,
            tools: self.draft.all()?,
        };
        let state = state.to_text()?;
        let checksum = Digest::of(&state);
        Ok(format!(
            r#"{{"checksum":"{checksum}","format":"{FORMAT}","state":{state},"version":{VERSION}}}"#
        ))
    }
}
