//! Memory conflicts: what the host has marked as in doubt, in our ledger or in its own.

use serde::{Deserialize, Serialize};

use super::gate::{APPROVE, Gate, Subject};
use super::input::{check_name, check_note};
use super::{Cause, Transaction};
use crate::Result;
use crate::audit::{AuditDetail, EventType};
use crate::canonical::{Digest, Json, View};
use crate::operations::Request;
use crate::policy::RiskTier;
use crate::store::{Record, Stored};
use crate::text::{loose, loosely_equal};

/// A memory that is in conflict. Actions of tier `r2` and `r3` that rest on it are only drafted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Conflict {
    pub entity: String,
    pub topic: String,
    pub reason: Option<String>,
}

fn conflict_id(entity: &str, topic: &str) -> u128 {
    Digest::of_parts(&[loose(entity).as_bytes(), loose(topic).as_bytes()]).short()
}

impl Stored for Conflict {
    fn id(&self) -> u128 {
        conflict_id(&self.entity, &self.topic)
    }
}

/// Records a conflict, or clears it.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct SetConflict {
    pub entity: String,
    pub topic: String,
    pub reason: Option<String>,
    /// False clears it.
    pub active: Option<bool>,
}

/// Asks for every conflict in the ledger.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Conflicts {}

/// What a host's lookup is asked. Where a field is null, any conflict counts.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct ConflictQuery {
    pub entity: Option<String>,
    pub topic: Option<String>,
}

impl ConflictQuery {
    pub(super) fn new(entity: &Option<String>, topic: &Option<String>) -> Self {
        let given = |text: &Option<String>| text.clone().filter(|text| !loose(text).is_empty());
        Self { entity: given(entity), topic: given(topic) }
    }

    fn both(&self) -> Option<(&str, &str)> {
        self.entity.as_deref().zip(self.topic.as_deref())
    }

    /// Whether a lookup's answer holds a conflict that counts, if it can be read.
    fn is_in(&self, found: View<'_>) -> Option<bool> {
        let differs = |field: &str, asked: &str| matches!(found.child(field).map(|value| value.view()), Some(View::Text(text)) if !loosely_equal(text, asked));
        match found {
            View::Null => Some(false),
            View::Bool(is_conflict) => Some(is_conflict),
            View::List(mut items) => {
                items.try_fold(false, |any, item| Some(self.is_in(item.view())? | any))
            }
            View::Object(_) => Some(self.both().is_none_or(|(entity, topic)| {
                !differs("entity", entity) && !differs("topic", topic)
            })),
            View::Number(_) | View::Text(_) => None,
        }
    }
}

/// What came of asking a host's lookup.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lookup {
    /// Nothing, a boolean, a conflict or a list of conflicts.
    pub found: Option<Json>,
    /// Present if the lookup failed.
    pub error: Option<String>,
}

impl Gate {
    pub(super) fn conflict_query(&self) -> Option<ConflictQuery> {
        let Subject::Action { entity, topic, .. } = &self.subject else { return None };
        Some(ConflictQuery::new(entity, topic))
    }
}

impl Transaction<'_> {
    pub(crate) fn set_conflict(&mut self, request: SetConflict) -> Result<()> {
        let SetConflict { entity, topic, reason, active } = request;
        check_name("entity", &entity)?;
        check_name("topic", &topic)?;
        check_note("reason", &reason)?;
        let conflict = Conflict { entity, topic, reason };
        let is_active = active.unwrap_or(true);
        match self.draft.get::<Conflict>(conflict.id())? {
            Some(stored) if !is_active => self.draft.remove(&Record::of(stored)),
            stored if !is_active || stored.as_deref() == Some(&conflict) => return Ok(()),
            _ => drop(self.draft.insert::<Conflict>(conflict.clone())),
        }
        let Conflict { entity, topic, reason } = conflict;
        let detail = AuditDetail {
            entity: Some(entity),
            reason,
            topic: Some(topic),
            ..AuditDetail::default()
        };
        self.audit_change(
            if is_active { EventType::ConflictSet } else { EventType::ConflictCleared },
            None,
            detail,
        )
    }

    pub(crate) fn conflicts(&mut self, _: Conflicts) -> Result<Vec<Conflict>> {
        let mut conflicts: Vec<_> = self
            .draft
            .all::<Conflict>()?
            .iter()
            .map(|conflict| Conflict::clone(conflict))
            .collect();
        conflicts
            .sort_by(|left, right| (&left.entity, &left.topic).cmp(&(&right.entity, &right.topic)));
        Ok(conflicts)
    }

    /// What the host's lookup must be asked before this request can run. No transaction stays open meanwhile.
    pub(super) fn needed_lookup(&mut self, request: &Request) -> Result<Option<ConflictQuery>> {
        Ok(match request {
            _ if !self.identity.host.looks_up || self.lookup.is_some() => None,
            Request::Evaluate(request) => self
                .risk_tier(request)
                .is_ok_and(|tier| tier >= RiskTier::R2)
                .then(|| request.conflict_query()),
            Request::Decide(request) => self
                .find_gate(&request.pending_id)?
                .filter(|gate| {
                    gate.is_open()
                        && gate.choice_for(&request.decision).is_ok_and(|choice| choice == APPROVE)
                })
                .and_then(|gate| gate.conflict_query()),
            _ => None,
        })
    }

    pub(super) fn conflict(&mut self, query: &ConflictQuery) -> Result<Option<Cause>> {
        let (in_ledger, cause) = match query.both() {
            Some((entity, topic)) => (
                self.draft.get::<Conflict>(conflict_id(entity, topic))?.is_some(),
                Cause::MemoryConflict,
            ),
            None => (
                !self.draft.range::<Conflict>(0, 1)?.is_empty(),
                Cause::MemoryConflictContextMissing,
            ),
        };
        let in_lookup = match &self.lookup {
            Some(Lookup { error: Some(_), .. }) => None,
            Some(Lookup { found: Some(found), .. }) => {
                query.is_in(found.to_document().root().view())
            }
            _ => Some(false),
        };
        Ok(match in_lookup {
            _ if in_ledger => Some(cause),
            Some(is_conflict) => is_conflict.then_some(cause),
            None => Some(Cause::MemoryConflictLookupFailed),
        })
    }
}
