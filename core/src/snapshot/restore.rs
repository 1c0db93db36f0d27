//! Reading a snapshot, and putting its state into an empty store.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{FORMAT, State, VERSION};
use crate::audit::Chain;
use crate::canonical::Digest;
use crate::gating::Transaction;
use crate::gating::records::{Catalog, Execution};
use crate::policy::Policy;
use crate::store::{Draft, Stored};
use crate::{Error, ErrorCode, Result};

/// What every version has. Other keys are left for the version to judge.
#[derive(Deserialize)]
struct Envelope<'a> {
    format: String,
    version: u64,
    checksum: Option<Digest>,
    #[serde(borrow)]
    state: Option<&'a RawValue>,
}

/// A snapshot that has passed every check.
pub(crate) struct Snapshot {
    pub(crate) checksum: Digest,
    state: State,
    chain: Chain,
}

fn refusal(why: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::InvalidSnapshot, format!("the snapshot {why}"))
}

pub(super) fn damaged(how: impl std::fmt::Display) -> Error {
    refusal(format_args!("is damaged: {how}"))
}

impl Snapshot {
    pub(crate) fn read(text: &str) -> Result<Self> {
        // The parser's own messages quote values, which may be secret.
        let envelope: Envelope<'_> = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| {
                if error.is_eof() {
                    refusal("is cut short")
                } else {
                    refusal("is not text that `gating_state_snapshot` gave")
                }
            })?;
        let (checksum, raw) = match envelope {
            Envelope { format, .. } if format != FORMAT => {
                return Err(refusal("is of another format"));
            }
            Envelope { version, .. } if version > VERSION => {
                return Err(refusal(format_args!(
                    "has version {version}, and this release reads up to {VERSION}; upgrade Gatewright"
                )));
            }
            Envelope { version: VERSION, checksum: Some(checksum), state: Some(state), .. } => {
                (checksum, state.get())
            }
            _ => return Err(damaged("its version, checksum or state is missing")),
        };
        let state: State = serde_json::from_str(raw)
            .map_err(|_| damaged("its state is not of the form that was written"))?;
        // Laying the text out anew, as an editor or a JSON column does, changes nothing.
        if Digest::of(raw) != checksum && Digest::of(state.to_text()?) != checksum {
            return Err(damaged("it does not match its checksum"));
        }
        Ok(Self { checksum, chain: state.check()?, state })
    }

    pub(crate) fn executions(&self) -> &[Arc<Execution>] {
        &self.state.executions
    }

    pub(crate) fn create_catalog(
        &self,
        draft: &mut Draft<'_>,
        known: Option<&Policy>,
    ) -> Result<Catalog> {
        let policy = Catalog::compile(&self.state.policy, &self.state.tools, known)
            .map_err(|error| damaged(format_args!("its policy does not load: {error}")))?;
        Ok(Catalog::create(draft, policy, self.state.switches.iter().cloned()))
    }
}

fn insert_all<T: Stored>(draft: &mut Draft<'_>, records: Vec<Arc<T>>) {
    records.into_iter().for_each(|record| drop(draft.insert::<T>(record)));
}

impl Transaction<'_> {
    pub(crate) fn restore(&mut self, Snapshot { state, chain, .. }: Snapshot) -> Result<()> {
        self.head.audit = chain;
        self.head.confirmed_at_ms = state.confirmed_at_ms;
        self.head.last_serial = state.last_serial;
        insert_all(&mut self.draft, state.audit);
        insert_all(&mut self.draft, state.conflicts);
        insert_all(&mut self.draft, state.days);
        insert_all(&mut self.draft, state.executions);
        insert_all(&mut self.draft, state.gates);
        insert_all(&mut self.draft, state.ledgers);
        insert_all(&mut self.draft, state.precedents);
        insert_all(&mut self.draft, state.rates);
        insert_all(&mut self.draft, state.tokens);
        self.settle_after_restore()
    }
}
