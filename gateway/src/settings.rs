//! The settings file, `gateway.yaml`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use gatewright::policy::{Format, read_typed};
use gatewright::text::visible;
use gatewright::{Error, Result};
use serde::Deserialize;
use url::Url;

use crate::console::{Grant, ProxySignIn};
use crate::notify::ChannelSettings;
use crate::upstream::UpstreamSettings;

/// How a gateway or a console is deployed. What may run is the policy's business.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map of settings")]
pub struct Settings {
    pub listen: Option<SocketAddr>,
    /// Where people reach the console, if not where it listens.
    pub(crate) url: Option<Url>,
    pub(crate) max_concurrent_calls: Option<NonZeroU32>,
    #[serde(default)]
    pub(crate) upstreams: BTreeMap<String, UpstreamSettings>,
    pub(crate) sign_in: Option<ProxySignIn>,
    pub(crate) access: Option<Vec<Grant>>,
    #[serde(default)]
    pub(crate) notify: BTreeMap<String, ChannelSettings>,
    /// The file that these came from, which is read again for its `access`.
    #[serde(skip)]
    pub(crate) path: Option<PathBuf>,
}

/// What `gatewright proxy` is told on its command line.
pub struct ProxySettings {
    pub command: Vec<OsString>,
    pub agent: String,
    pub on_behalf_of: Option<String>,
    /// What tells this server from others with the same command, in place of its environment.
    pub name: Option<String>,
    pub prefix: Option<String>,
    pub timeout_seconds: Option<NonZeroU32>,
}

impl Settings {
    /// Reads the bytes of the file at `path`. An error has the place of each problem, and none of
    /// the file's values, which may be secrets.
    pub fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        let settings =
            read_typed(bytes, Format::of_path(&path.to_string_lossy())).map_err(without_values)?;
        Ok(Self { path: Some(path.to_owned()), ..settings })
    }

    /// The variables that hold this gateway's secrets, or those meant for one upstream alone.
    pub(crate) fn variables(&self) -> BTreeSet<&str> {
        let of_upstreams = self.upstreams.values().flat_map(UpstreamSettings::secrets);
        let of_channels = self.notify.values().flat_map(ChannelSettings::secrets);
        let of_sign_in = self.sign_in.iter().map(|sign_in| &sign_in.secret);
        of_upstreams.chain(of_channels).chain(of_sign_in).flat_map(Secret::variables).collect()
    }
}

fn without_values(mut error: Error) -> Error {
    drop_value(&mut error.message);
    for problem in &mut error.diagnostics {
        drop_value(&mut problem.message);
        problem.text.clear();
    }
    error
}

/// From serde's `invalid type: string "…", expected a map`, whose end a long value cuts off.
fn drop_value(message: &mut String) {
    let Some((place, fault)) = message.split_once("invalid type: ") else { return };
    let (found, expected) = fault.split_at(fault.rfind(", expected ").unwrap_or(fault.len()));
    let kind = found.split(['"', '`']).next().unwrap_or_default().trim_end();
    *message = format!("{place}invalid type: {kind}{expected}");
}

/// Text in which `${NAME}` stands for an environment variable. It has no `Debug`, so no log has it.
#[derive(Clone, Deserialize)]
#[serde(transparent)]
pub(crate) struct Secret(String);

impl Secret {
    /// Each run of plain text, and the variable after it.
    fn parts(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let mut rest = Some(self.0.as_str());
        std::iter::from_fn(move || {
            let text = rest.take()?;
            let Some((before, (name, after))) =
                text.split_once("${").and_then(|(before, it)| Some((before, it.split_once('}')?)))
            else {
                return Some((text, None));
            };
            rest = Some(after);
            Some((before, Some(name)))
        })
    }

    fn variables(&self) -> impl Iterator<Item = &str> {
        self.parts().filter_map(|(_, variable)| variable)
    }

    pub(crate) fn reveal(&self) -> Result<String> {
        // An empty variable is a secret that failed to arrive.
        let value = |name: &str| {
            std::env::var(name).ok().filter(|value| !value.is_empty()).ok_or_else(|| {
                let name = visible(name);
                Error::invalid_request(format!(
                    "the settings need the variable {name}, which is not set"
                ))
            })
        };
        self.parts()
            .map(|(text, name)| Ok(text.to_owned() + &name.map_or(Ok(String::new()), value)?))
            .collect()
    }

    /// The text as a web address. A refusal does not repeat it.
    pub(crate) fn url(&self, place: &str) -> Result<Url> {
        let url = Url::parse(&self.reveal()?).ok().filter(is_web_address);
        url.ok_or_else(|| mistake(place, "must be an address that begins with http:// or https://"))
    }
}

pub(crate) fn is_web_address(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// A fault in the settings that only their use reveals.
pub(crate) fn mistake(place: &str, fault: impl std::fmt::Display) -> Error {
    Error::invalid_request(format!("in the settings, `{}` {fault}", visible(place)))
}
