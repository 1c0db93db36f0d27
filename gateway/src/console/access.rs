//! What a signed-in person may see and do. Whether they may decide a given gate is the core's word.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use gatewright::gating::Origin;
use gatewright::{Result, read_policy_file};
use serde::{Deserialize, Serialize};

use super::Console;
use super::sign_in::Person;
use crate::server::Refusal;
use crate::settings::{Settings, mistake};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Permission {
    #[serde(rename = "gating.view")]
    View,
    #[serde(rename = "gating.decide")]
    Decide,
}

/// One entry under `access`.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with `allow`, and `people` or `groups`")]
pub(crate) struct Grant {
    #[serde(default)]
    people: Vec<String>,
    #[serde(default)]
    groups: Vec<String>,
    allow: BTreeSet<Permission>,
    /// The agents whose requests it covers: all, unless given.
    origins: Option<Vec<String>>,
}

/// `None` lets in everyone who has a token.
type Grants = Option<Arc<[Grant]>>;

/// The settings' `access`, as the file has it now.
pub(super) struct Access {
    path: Option<PathBuf>,
    last_read: Mutex<(Option<Vec<u8>>, Grants)>,
}

impl Access {
    pub(super) fn new(settings: &Settings) -> Result<Self> {
        if settings.sign_in.is_some() && settings.access.is_none() {
            return Err(mistake(
                "sign_in",
                "needs `access`, or all whom the proxy knows could decide",
            ));
        }
        let grants = settings.access.as_deref().map(Arc::from);
        // A pipe can be read only once.
        let path = settings.path.clone().filter(|path| path.is_file());
        Ok(Self { path, last_read: Mutex::new((Some(Vec::new()), grants)) })
    }

    /// A file that does not load lets nobody in, and nor does one that has lost its `access`:
    /// it may be half saved.
    fn grants(&self) -> Grants {
        let (last_bytes, grants) =
            &mut *self.last_read.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(path) = &self.path else { return grants.clone() };
        let bytes = read_policy_file(path);
        if bytes.as_ref().ok() == last_bytes.as_ref() {
            return grants.clone();
        }
        *last_bytes = bytes.as_ref().ok().cloned();
        *grants = match bytes.and_then(|bytes| Settings::parse(&bytes, path)) {
            Ok(Settings { access: Some(access), .. }) => Some(access.into()),
            Ok(_) if grants.is_none() => None,
            read => {
                let line = read.err().and_then(|error| Some(error.diagnostics.first()?.line));
                tracing::error!(line, "the settings give no `access` now, so nobody has any");
                Some(Arc::default())
            }
        };
        grants.clone()
    }
}

/// A person who has signed in, with the grants that are theirs.
pub(super) struct Viewer {
    pub(super) person: Person,
    grants: Option<Vec<Grant>>,
}

/// The origin identities that a permission covers, or `None` for all.
pub(super) struct Audience(pub(super) Option<Vec<String>>);

impl Audience {
    pub(super) fn covers(&self, origin: Option<&Origin>) -> bool {
        Origin::is_visible(origin, self.0.as_deref())
    }
}

impl Viewer {
    pub(super) fn may(&self, permission: Permission) -> Result<Audience, Refusal> {
        let Some(grants) = &self.grants else { return Ok(Audience(None)) };
        let held = grants.iter().filter(|grant| grant.allow.contains(&permission));
        let origins: Vec<_> = held.map(|grant| grant.origins.clone()).collect();
        if origins.is_empty() {
            let message =
                format!("you do not have the permission {}", serde_json::json!(permission));
            return Err(Refusal::new(StatusCode::FORBIDDEN, "forbidden", message));
        }
        Ok(Audience(origins.into_iter().collect::<Option<Vec<_>>>().map(|lists| lists.concat())))
    }
}

impl Console {
    pub(super) async fn viewer(&self, headers: &HeaderMap) -> Result<Viewer, Refusal> {
        let person = self.person(headers).await?;
        let is_theirs = |grant: &&Grant| {
            grant.people.contains(&person.id)
                || grant.groups.iter().any(|it| person.groups.contains(it))
        };
        let grants =
            self.access.grants().map(|all| all.iter().filter(is_theirs).cloned().collect());
        Ok(Viewer { person, grants })
    }
}

impl FromRequestParts<Arc<Console>> for Viewer {
    type Rejection = Refusal;

    async fn from_request_parts(
        parts: &mut Parts,
        console: &Arc<Console>,
    ) -> Result<Self, Refusal> {
        console.viewer(&parts.headers).await
    }
}
