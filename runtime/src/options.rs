//! How an instance is opened.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gatewright_core::canonical::{Digest, Document, Sent};
use gatewright_core::gating::{Conflict, ConflictQuery, Disposition, Host, Notification};
use gatewright_core::operations::{PolicyOptions, read_options};
use gatewright_core::policy::Policy;
use gatewright_core::{Error, Result};
use serde::Deserialize;

use crate::{HostStore, read_policy_file, system};

/// Gives Unix milliseconds.
pub type Clock = Arc<dyn Fn() -> u64 + Send + Sync>;
/// Tells people about a gate, once it is stored.
pub type Notifier = Arc<dyn Fn(&Notification) -> Disposition + Send + Sync>;
/// Finds memory conflicts in the host's own records.
pub type ConflictLookup =
    Arc<dyn Fn(&ConflictQuery) -> Result<Vec<Conflict>, String> + Send + Sync>;

/// What [`Gatewright::open`](crate::Gatewright::open) takes.
#[derive(Clone, Default)]
pub struct Options {
    pub policy: Option<Policy>,
    /// The file that the policy came from. Unless a store is named, its store lies beside it.
    pub policy_path: Option<PathBuf>,
    /// `memory`, a SQLite path or a `postgres://` URL.
    pub store: Option<String>,
    /// A store that the program keeps itself, in place of `store`.
    pub host_store: Option<Arc<dyn HostStore>>,
    /// Which tenant of a Postgres database this is.
    pub namespace: Option<String>,
    /// Encrypts arguments, results, messages and the signing key at rest.
    pub key: Option<Digest>,
    /// State to restore, into memory unless a store is named.
    pub snapshot: Option<String>,
    /// Replaces the store's policy if it is a different one.
    pub install: bool,
    /// Fixes ids and keys, for tests in memory.
    pub seed: Option<Digest>,
    /// Where a person can decide a gate. `{pending_id}` stands for its id.
    pub approval_url: Option<String>,
    pub clock: Option<Clock>,
    pub notify: Option<Notifier>,
    pub conflict_lookup: Option<ConflictLookup>,
}

impl Options {
    /// A policy whose state lasts only as long as the instance.
    pub fn in_memory(policy: Policy) -> Self {
        Self { policy: Some(policy), store: Some("memory".to_owned()), ..Self::default() }
    }

    /// A policy file, with the store that belongs to it.
    pub fn for_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let options =
            PolicyOptions { path: Some(path.to_string_lossy().into()), ..PolicyOptions::default() };
        let policy = options.parse(&read_policy_file(path)?)?;
        Ok(Self { policy: Some(policy), policy_path: Some(path.to_owned()), ..Self::default() })
    }
}

/// The options of an SDK, which runs its user's clock, notifier and lookup itself.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HostOptions {
    pub store: Option<String>,
    #[serde(skip)]
    pub host_store: Option<Arc<dyn HostStore>>,
    pub policy_path: Option<PathBuf>,
    pub namespace: Option<String>,
    pub key: Option<Digest>,
    pub seed: Option<Digest>,
    pub install: Option<bool>,
    pub approval_url: Option<String>,
    pub notifies: Option<bool>,
    pub looks_up: Option<bool>,
    pub now_ms: Option<f64>,
    /// Randomness from the host, where there is none to be had.
    pub entropy: Option<Digest>,
}

impl HostOptions {
    /// Reads them from a host's value.
    pub fn read(options: Sent<&mut Document>) -> Result<Self> {
        read_options("open", options)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.approval_url.as_ref().is_some_and(|url| !url.contains("{pending_id}")) {
            return Err(Error::invalid_request(
                "`approval_url` must hold `{pending_id}`, where the gate's id goes",
            ));
        }
        Ok(())
    }

    /// Refuses what a store that outlives the instance would otherwise have to ignore.
    pub(crate) fn check_durable(&self, has_namespaces: bool) -> Result<()> {
        if self.seed.is_some() {
            return Err(Error::invalid_request(
                "`seed` makes ids and keys predictable, so it is only for the store `memory`",
            ));
        }
        if self.namespace.is_some() && !has_namespaces {
            return Err(Error::invalid_request(
                "only Postgres has namespaces; give each tenant a store of its own",
            ));
        }
        Ok(())
    }

    pub(crate) fn encryption_key(&self) -> Result<Option<Digest>> {
        if self.key.is_some() {
            return Ok(self.key);
        }
        // An empty one is refused too: it is a secret that failed to arrive.
        let parse = |hex: String| {
            Digest::parse(hex.trim())
                .ok_or_else(|| Error::invalid_request("GATEWRIGHT_KEY must be 64 hex digits"))
        };
        system::variable("GATEWRIGHT_KEY")?.map(parse).transpose()
    }

    pub(crate) fn host(&self) -> Host {
        Host {
            approval_url: self.approval_url.clone(),
            notifies: self.notifies == Some(true),
            looks_up: self.looks_up == Some(true),
        }
    }
}
