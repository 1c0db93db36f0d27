//! Which store the options and the environment name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gatewright_core::text::visible;
use gatewright_core::{Error, Result};

use super::{HostStore, unavailable};
use crate::{HostOptions, system};

const DEFAULT_DIRECTORY: &str = ".gatewright";
const DEFAULT_NAMESPACE: &str = "default";
const MAX_NAMESPACE_BYTES: usize = 256;

pub(super) enum Location {
    Memory,
    Host(Arc<dyn HostStore>),
    Sql(Address),
}

/// Where a SQL store is. It has no `Debug`, since a URL may hold a password.
#[derive(Clone)]
#[cfg_attr(
    not(all(feature = "sqlite", feature = "postgres")),
    allow(dead_code, reason = "a store that is left out is only refused")
)]
pub(super) enum Address {
    Sqlite { path: PathBuf, belongs_to_policy: bool },
    Postgres { url: String, namespace: String },
}

impl Location {
    pub(super) fn choose(options: &HostOptions, has_snapshot: bool) -> Result<Self> {
        if let Some(host) = &options.host_store {
            if options.store.is_some() {
                return Err(Error::invalid_request("give `store` or `host_store`, not both"));
            }
            return options.check_durable(false).map(|()| Self::Host(Arc::clone(host)));
        }
        let name = match &options.store {
            Some(name) => Some(name.clone()),
            None => system::variable("GATEWRIGHT_STORE")?.filter(|name| !name.is_empty()),
        };
        let address = match (name.as_deref().map(str::trim), &options.policy_path) {
            (Some("memory"), _) => return Ok(Self::Memory),
            (Some(name), _) => Address::named(name, options.namespace.as_deref())?,
            (None, _) if has_snapshot => return Ok(Self::Memory),
            (None, Some(policy_path)) => {
                Address::Sqlite { path: path_beside(policy_path)?, belongs_to_policy: true }
            }
            (None, None) => {
                return Err(unavailable(
                    "no store is named: give `policy` as a path, or set `store` or \
                     GATEWRIGHT_STORE to a SQLite path, a `postgres://` URL or `memory`",
                ));
            }
        };
        options.check_durable(matches!(address, Address::Postgres { .. }))?;
        Ok(Self::Sql(address))
    }
}

impl Address {
    /// No refusal repeats the name, which may be a connection string with a password.
    fn named(name: &str, namespace: Option<&str>) -> Result<Self> {
        let lowercase = name.to_ascii_lowercase();
        if let Some(("postgres" | "postgresql", rest)) = lowercase.split_once("://") {
            let url = format!("postgres://{}", &name[name.len() - rest.len()..]);
            return Ok(Self::Postgres { url, namespace: checked(namespace)?.to_owned() });
        }
        if matches!(lowercase.as_str(), "memory" | ":memory:") {
            return Err(unavailable("the store in memory is named `memory`, exactly"));
        }
        // As in `user:password@host/database`. A drive has a slash after its colon.
        let login = name.split_once('@').and_then(|(before, _)| before.split_once(':'));
        let is_path = !name.is_empty()
            && login.is_none_or(|(user, rest)| user.contains('/') || rest.starts_with(['/', '\\']))
            && !name.starts_with('~')
            && !["file:", "sqlite:", "postgres:", "postgresql:"]
                .iter()
                .any(|scheme| lowercase.starts_with(scheme))
            && !["://", "host=", "dbname=", "password="]
                .iter()
                .any(|sign| lowercase.contains(sign));
        if !is_path {
            return Err(unavailable(
                "a store is a plain path to a SQLite file (with no `~` or scheme), \
                 a `postgres://` URL or `memory`",
            ));
        }
        Ok(Self::Sqlite { path: name.into(), belongs_to_policy: false })
    }

    #[cfg(not(all(feature = "sqlite", feature = "postgres")))]
    pub(super) fn unsupported(&self) -> Error {
        let kind = match self {
            Self::Sqlite { .. } => "SQLite",
            Self::Postgres { .. } => "Postgres",
        };
        let build = if cfg!(target_family = "wasm") { "wasm" } else { "this build" };
        unavailable(format!(
            "{build} has no {kind} store; use a native build that has, or set `store` to \
             `memory` or a host object"
        ))
    }
}

fn checked(namespace: Option<&str>) -> Result<&str> {
    let namespace = namespace.unwrap_or(DEFAULT_NAMESPACE);
    let is_plain = namespace.trim() == namespace && visible(namespace) == namespace;
    if !is_plain || !(1..=MAX_NAMESPACE_BYTES).contains(&namespace.len()) {
        return Err(Error::invalid_request(format!(
            "`namespace` must be 1 to {MAX_NAMESPACE_BYTES} bytes of visible text, with no space at either end"
        )));
    }
    Ok(namespace)
}

/// `policy.yaml` has `policy.db`. Every other form of name is kept whole and gives two dots or
/// more, so that no two files in a directory have the same store.
fn path_beside(policy_path: &Path) -> Result<PathBuf> {
    let name = policy_path
        .file_name()
        .ok_or_else(|| Error::invalid_request("the policy's path does not name a file"))?
        .to_string_lossy();
    let file = match name.split_once('.') {
        Some((stem, "yaml")) => format!("{stem}.db"),
        Some(_) => format!("{name}.db"),
        None => format!("{name}..db"),
    };
    Ok(policy_path.with_file_name(DEFAULT_DIRECTORY).join(file))
}
