//! The store that a command works on, and the gates in it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;
use gatewright::audit::Audit;
use gatewright::gating::{GatingPendingEntry, Pending, PendingId, StatusOf};
use gatewright::limits::MAX_AUDIT_PAGE;
use gatewright::policy::ToolDefinition;
use gatewright::{Error, ErrorCode, Gatewright, HostOptions, Options, Policy};

use crate::failure::{Failure, Result, misuse};
use crate::files::{PolicyOption, Source, is_standard_input};

const GATE_PREFIX: &str = "gate-pending-";
pub const CALL_PREFIX: &str = "gate-execution-";
/// How much of the end of a gate's id stands for it, at least.
const SHORT_ID_CHARS: usize = 8;
/// How many gates one transaction reads, so that a long list does not hold up the agents.
const PAGE: usize = 1000;

#[derive(Args)]
#[command(next_help_heading = "Store")]
pub struct StoreOptions {
    /// A SQLite path or a postgres:// URL [default: the store beside the policy file]
    #[arg(long, env = "GATEWRIGHT_STORE", hide_env_values = true, global = true)]
    store: Option<String>,
    /// Which tenant of a Postgres database
    #[arg(long, value_name = "NAME", global = true)]
    namespace: Option<String>,
    #[command(flatten)]
    pub policy: PolicyOption,
}

impl StoreOptions {
    pub fn name(&self) -> Option<String> {
        // Shells and CI systems unset a variable by emptying it.
        let is_unset = |name: &String| {
            name.is_empty() && std::env::var_os("GATEWRIGHT_STORE").is_some_and(|it| it.is_empty())
        };
        self.store.clone().filter(|name| !is_unset(name))
    }

    /// Where the store is. The file that it belongs to is needed only if it has no name.
    pub fn options(&self, file: impl FnOnce() -> Result<PathBuf>) -> Result<Options> {
        let store = self.name();
        let policy_path = store.is_none().then(file).transpose()?;
        Ok(Options { store, policy_path, namespace: self.namespace.clone(), ..Options::default() })
    }

    /// Where the store is, for a command that follows the policy in it.
    pub fn for_follower(&self) -> Result<HostOptions> {
        let Options { store, policy_path, namespace, .. } = self.options(|| self.policy.path())?;
        Ok(HostOptions { store, policy_path, namespace, ..HostOptions::default() })
    }

    /// What opens the store as an SDK does. A named one needs no policy file, once it has a policy.
    pub fn for_host(
        &self,
        install: bool,
        tools: &[ToolDefinition],
    ) -> Result<(HostOptions, Option<Policy>)> {
        let needs_file = self.policy.policy.is_some()
            || self.name().is_none_or(|name| name == "memory")
            || install
            || !tools.is_empty();
        let path = needs_file.then(|| self.policy.path()).transpose()?;
        if path.as_deref().is_some_and(is_standard_input) {
            return Err(misuse("a server cannot take its policy from standard input; name a file"));
        }
        let policy = path.map(|path| Source::of_policy(&path)?.policy(tools)).transpose()?;
        Ok((HostOptions { install: Some(install), ..self.for_follower()? }, policy))
    }

    /// For a command whose whole purpose is what it leaves behind.
    pub fn check_lasting(&self) -> Result<()> {
        if self.store.as_deref().map(str::trim) == Some("memory") {
            return Err(misuse("a store in memory ends with this command; name one that lasts"));
        }
        Ok(())
    }

    /// Like [`Self::open`], for a command that may come before any host has run.
    pub fn open_or_start(&self) -> Result<Gatewright> {
        match self.open() {
            Err(Failure::Refused(error)) if error.code == ErrorCode::NoPolicy => {
                let (options, policy) = self.for_host(false, &[])?;
                Ok(Gatewright::open_hosted(options, Some(policy.ok_or(error)?), None)?)
            }
            opened => opened,
        }
    }

    /// Opens the store under the policy that it holds. The file is not read: it may be half edited,
    /// and installing it would cancel the very calls that a person has come to look at.
    pub fn open(&self) -> Result<Gatewright> {
        Gatewright::open(self.options(|| self.policy.path())?).map_err(|error| {
            let message = "this store has not been set up; check `--store` and `--policy`, or start it with `gatewright policy install`";
            if error.code == ErrorCode::NoPolicy { Error::new(error.code, message) } else { error }.into()
        })
    }
}

/// The end of a gate's id, which commands take for the whole.
pub fn short_id(id: impl Into<String>) -> String {
    let id = id.into();
    let start = id.len().saturating_sub(SHORT_ID_CHARS);
    // It must not look like an option.
    id[start.saturating_sub(usize::from(id[start..].starts_with('-')))..].to_owned()
}

/// Visits the oldest open gates, up to a limit.
pub fn each_open_gate(
    gatewright: &Gatewright,
    mut limit: usize,
    mut visit: impl FnMut(GatingPendingEntry),
) -> Result<()> {
    let mut after_pending_id = None;
    while limit > 0 {
        let size = limit.min(PAGE);
        let page = gatewright.execute(Pending {
            limit: Some(size as u32),
            after_pending_id,
            origins: None,
        })?;
        after_pending_id = page.last().map(|gate| gate.pending_id.into());
        limit = if page.len() < size { 0 } else { limit - size };
        page.into_iter().for_each(&mut visit);
    }
    Ok(())
}

/// The id of the gate that is named by its id, the end of that, or its call's id.
pub fn gate_id(gatewright: &Gatewright, given: &str) -> Result<String> {
    let unknown = |message: String| Error::new(ErrorCode::UnknownPendingId, message);
    if given.starts_with(GATE_PREFIX) {
        return Ok(given.to_owned());
    }
    if given.starts_with(CALL_PREFIX) {
        let call = gatewright.execute(StatusOf { execution_id: given.to_owned(), agent: None })?;
        let gate = call.pending_id.ok_or_else(|| unknown("this call needed no approval".into()));
        return Ok(gate?.into());
    }
    let found =
        if given.len() < SHORT_ID_CHARS { Vec::new() } else { ids_ending(gatewright, given)? };
    let message = match <[String; 1]>::try_from(found) {
        Ok([only]) => return Ok(only),
        Err(none) if none.is_empty() => format!(
            "no open or recent gate has the id `{given}`; see `gatewright pending`, or give the whole id"
        ),
        Err(_) => format!("the ids of several gates end in `{given}`; give the whole id"),
    };
    Err(unknown(message).into())
}

/// Among the open gates and those of the latest events, so that one which has just expired says so.
fn ids_ending(gatewright: &Gatewright, end: &str) -> Result<Vec<String>> {
    let mut found = BTreeSet::new();
    let mut consider =
        |id: PendingId| found.extend(Some(id.to_string()).filter(|id| id.ends_with(end)));
    each_open_gate(gatewright, usize::MAX, |gate| consider(gate.pending_id))?;
    let latest = gatewright.execute(Audit { limit: Some(MAX_AUDIT_PAGE), ..Audit::default() })?;
    latest.entries.iter().filter_map(|entry| entry.event.pending_id).for_each(consider);
    Ok(found.into_iter().collect())
}
