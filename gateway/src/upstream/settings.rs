//! How an upstream is reached, and what tells it from every other.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::num::NonZeroU32;
use std::path::PathBuf;

use axum::http::{HeaderName, HeaderValue};
use gatewright::Result;
use gatewright::canonical::Digest;
use serde::Deserialize;
use url::Url;

use crate::settings::{Secret, mistake};

/// How the names of variables begin that describe a terminal, a login or a launcher, and so differ
/// from one start of the same server to the next.
const PASSING_VARIABLES: &[&str] = &[
    "_",
    "CLAUDE",
    "COLOR",
    "COLUMNS",
    "CURSOR_",
    "DBUS_",
    "DISPLAY",
    "GNOME_TERMINAL",
    "ITERM_",
    "KITTY_",
    "LINES",
    "OLDPWD",
    "PWD",
    "SECURITYSESSIONID",
    "SHLVL",
    "SSH_",
    "STY",
    "TERM",
    "TMUX",
    "VSCODE_",
    "WEZTERM_",
    "WINDOWID",
    "WT_",
    "XDG_SESSION",
    "XPC_",
    "npm_",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with a `command` or a `url`")]
pub(crate) struct UpstreamSettings {
    command: Option<String>,
    args: Option<Vec<String>>,
    env: Option<BTreeMap<String, Secret>>,
    cwd: Option<PathBuf>,
    url: Option<Secret>,
    headers: Option<BTreeMap<String, Secret>>,
    pub(super) prefix: Option<String>,
    pub(super) timeout_seconds: Option<NonZeroU32>,
}

pub(super) enum Address {
    Program(Program),
    Web { url: Url, headers: HashMap<HeaderName, HeaderValue> },
}

pub(super) struct Program {
    pub(super) words: Vec<OsString>,
    pub(super) environment: BTreeMap<OsString, OsString>,
    pub(super) directory: Option<PathBuf>,
}

impl UpstreamSettings {
    pub(crate) fn secrets(&self) -> impl Iterator<Item = &Secret> {
        self.env.iter().chain(&self.headers).flat_map(BTreeMap::values).chain(&self.url)
    }

    pub(super) fn address(&self, place: &str, withheld: &BTreeSet<&str>) -> Result<Address> {
        match self {
            Self { command: Some(command), url: None, headers: None, .. } => {
                let words = [command].into_iter().chain(self.args.iter().flatten());
                let mut program = Program::new(words.map(OsString::from).collect(), withheld);
                for (name, value) in self.env.iter().flatten() {
                    program.environment.insert(name.into(), value.reveal()?.into());
                }
                Ok(Address::Program(Program { directory: self.cwd.clone(), ..program }))
            }
            Self { url: Some(url), command: None, args: None, env: None, cwd: None, .. } => {
                let header = |(name, value): (&String, &Secret)| {
                    let parsed = name.parse().ok().zip(value.reveal()?.parse().ok());
                    parsed.ok_or_else(|| {
                        mistake(&format!("{place}.headers.{name}"), "is no valid header")
                    })
                };
                let headers = self.headers.iter().flatten().map(header).collect::<Result<_>>()?;
                Ok(Address::Web { url: url.url(&format!("{place}.url"))?, headers })
            }
            _ => Err(mistake(
                place,
                "takes either `command`, with `args`, `env` and `cwd`, or `url`, with `headers`",
            )),
        }
    }
}

impl Program {
    /// It gets this process's environment, less Gatewright's own variables and `withheld`.
    pub(super) fn new(words: Vec<OsString>, withheld: &BTreeSet<&str>) -> Self {
        let is_withheld = |name: &OsStr| {
            let name = name.to_string_lossy();
            name.to_ascii_uppercase().starts_with("GATEWRIGHT_")
                || withheld.iter().any(|secret| secret.eq_ignore_ascii_case(&name))
        };
        let environment = std::env::vars_os().filter(|(name, _)| !is_withheld(name)).collect();
        Self { words, environment, directory: None }
    }

    /// Two servers that differ only in a variable may be production and staging, so every variable
    /// counts that is not known to be harmless.
    pub(super) fn lasting_environment(&self) -> impl Iterator<Item = &OsStr> {
        let is_passing = |name: &OsStr| {
            name == "PATH"
                || PASSING_VARIABLES
                    .iter()
                    .any(|it| name.as_encoded_bytes().starts_with(it.as_bytes()))
        };
        let lasting = self.environment.iter().filter(move |(name, _)| !is_passing(name));
        lasting.flat_map(|(name, value)| [name.as_os_str(), value])
    }
}

impl Address {
    /// A hash of where it leads, and of whatever else tells it from another.
    pub(super) fn hash<'a>(&'a self, marks: impl Iterator<Item = &'a OsStr>) -> String {
        let own: Vec<&OsStr> = match self {
            Self::Program(Program { words, directory, .. }) => {
                words.iter().map(AsRef::as_ref).chain(directory.iter().map(AsRef::as_ref)).collect()
            }
            Self::Web { url, .. } => vec![url.as_str().as_ref()],
        };
        let parts: Vec<_> = own.into_iter().chain(marks).map(OsStr::as_encoded_bytes).collect();
        format!("{:.12}", Digest::of_parts(&parts))
    }
}
