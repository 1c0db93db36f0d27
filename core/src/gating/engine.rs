//! Runs operations against a store.

use std::sync::Arc;

use serde::Serialize;

use super::catalog::Catalog;
use super::grant::SigningKey;
use super::ids::Epoch;
use super::transaction::Head;
use super::{ConflictQuery, Lookup, Notification, Transaction};
use crate::canonical::Digest;
use crate::operations::{Answer, Request};
use crate::policy::Policy;
use crate::snapshot::Snapshot;
use crate::store::{Draft, Store};
use crate::{Error, ErrorCode, Result, time_ms};

/// What the program around an engine provides.
#[derive(Debug, Clone, Default)]
pub struct Host {
    /// Where a person can decide a gate. `{pending_id}` stands for its id.
    pub approval_url: Option<String>,
    /// The host delivers notifications.
    pub notifies: bool,
    /// The host has its own record of memory conflicts.
    pub looks_up: bool,
}

/// What an engine brings to a store that it opens.
#[derive(Debug, Clone, Copy, Default)]
pub struct Opening<'a> {
    pub policy: Option<&'a Policy>,
    /// State to restore. The store must be empty.
    pub snapshot: Option<&'a str>,
    /// Replace the stored policy if it is a different one.
    pub install: bool,
}

/// What came of an operation, once its changes have been written.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Reply<A = Answer> {
    /// The host sends the notifications once the transaction is durable.
    Answered { answer: A, notifications: Vec<Notification> },
    /// Nothing changed but what was due anyway.
    Refused { error: Error },
    /// The host asks its lookup, and repeats the operation with what it found.
    NeedsLookup { lookup: ConflictQuery },
}

impl<A> From<Result<A>> for Reply<A> {
    fn from(result: Result<A>) -> Self {
        match result {
            Ok(answer) => Self::Answered { answer, notifications: Vec::new() },
            Err(error) => Self::Refused { error },
        }
    }
}

/// What sets one runtime apart from the others that share its store.
pub(crate) struct Identity {
    pub(crate) epoch: Epoch,
    entropy: Digest,
    pub(super) host: Host,
}

impl Identity {
    fn new(entropy: Digest, host: Host) -> Self {
        let epoch = Digest::of_parts(&[b"epoch", &entropy.0]).short().to_be_bytes();
        Self { epoch, entropy, host }
    }

    /// A value that only this runtime can know.
    pub(super) fn secret(&self, purpose: &str, serial: u64) -> Digest {
        Digest::of_parts(&[purpose.as_bytes(), &self.entropy.0, &serial.to_be_bytes()])
    }
}

/// The gating rules. It holds no state but a cache of the store's policy.
pub struct Engine {
    identity: Identity,
    catalog: Option<Arc<Catalog>>,
}

impl Engine {
    /// An engine whose ids and keys derive from `entropy`.
    pub fn new(entropy: Digest, host: Host) -> Self {
        Self { identity: Identity::new(entropy, host), catalog: None }
    }

    /// Begins a new epoch, as a process must after a fork.
    pub fn reseed(&mut self, entropy: Digest) {
        self.identity = Identity::new(entropy, std::mem::take(&mut self.identity.host));
    }

    /// Makes a store ready, or agrees with it on the policy. An error changes nothing.
    pub fn open(&mut self, store: &mut dyn Store, opening: Opening<'_>, now_ms: u64) -> Result<()> {
        let now_ms = time_ms(now_ms as f64)?;
        let snapshot = opening.snapshot.map(Snapshot::read).transpose()?;
        let mut draft = Draft::new(store);
        let stored_head = draft.get::<Head>(0_u8)?;
        if let Some(snapshot) = &snapshot {
            // The same seed must not mint the snapshot's ids, tokens or key again.
            self.reseed(Digest::of_parts(&[&self.identity.entropy.0, &snapshot.checksum.0]));
        }
        let catalog = match (&stored_head, &snapshot, opening.policy) {
            (Some(_), Some(_), _) => {
                let message = "this store is already in use; restore a snapshot into a new one";
                return Err(Error::new(ErrorCode::StoreNotEmpty, message));
            }
            (Some(head), None, known) => Catalog::load(&mut draft, head.catalog_stamp, known)?,
            (None, Some(snapshot), known) => snapshot.create_catalog(&mut draft, known)?,
            (None, None, Some(policy)) => Catalog::create(&mut draft, policy.clone(), []),
            (None, None, None) => {
                let message = "the store has no policy yet; open it once with `policy`";
                return Err(Error::new(ErrorCode::NoPolicy, message));
            }
        };
        if stored_head.is_none() {
            draft.insert(SigningKey(self.identity.secret("signing key", 0)));
        }
        let head = stored_head.map_or_default(Arc::unwrap_or_clone);
        let mut transaction = Transaction::new(draft, head, catalog.into(), &self.identity, now_ms);
        match snapshot {
            Some(snapshot) => transaction.restore(snapshot)?,
            None => transaction.catch_up()?,
        }
        if let Some(policy) = opening.policy {
            transaction.agree_on(policy, opening.install)?;
        }
        self.catalog = Some(transaction.commit()?);
        Ok(())
    }

    /// Runs one operation. An error means that the store failed, and nothing was written.
    pub fn execute(
        &mut self,
        store: &mut dyn Store,
        request: Request,
        now_ms: u64,
        lookup: Option<Lookup>,
    ) -> Result<Reply> {
        let now_ms = time_ms(now_ms as f64)?;
        let mut draft = Draft::new(store);
        let head = Arc::unwrap_or_clone(draft.linked::<Head>(0_u8)?);
        let catalog = match &self.catalog {
            Some(cached) if cached.stamp == head.catalog_stamp => Arc::clone(cached),
            cached => {
                let known = cached.as_ref().map(|catalog| &catalog.policy);
                Catalog::load(&mut draft, head.catalog_stamp, known)?.into()
            }
        };
        let mut transaction = Transaction::new(draft, head, catalog, &self.identity, now_ms);
        transaction.lookup = lookup;
        transaction.catch_up()?;
        let is_dry_run = matches!(&request, Request::Sweep(sweep) if sweep.is_dry_run());
        let reply = match transaction.needed_lookup(&request)? {
            Some(lookup) => Reply::NeedsLookup { lookup },
            None => match request.run(&mut transaction) {
                Ok(answer) if is_dry_run => return Ok(Ok(answer).into()),
                Ok(answer) => {
                    let notifications = std::mem::take(&mut transaction.notifications);
                    Reply::Answered { answer, notifications }
                }
                Err(error) if error.is_failure() => return Err(error),
                Err(error) => Reply::Refused { error },
            },
        };
        self.catalog = Some(transaction.commit()?);
        Ok(reply)
    }
}
