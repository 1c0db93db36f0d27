//! Who a request comes from: a person's token, or a reverse proxy's word.
//!
//! The page sends its token in a header. A cookie would also go to every other port of the same
//! host, where an agent may be listening.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::response::Response;
use gatewright::Result;
use gatewright::canonical::Digest;
use gatewright::gating::{Authenticate, Bearer, IssueToken};
use serde::Deserialize;

use super::Console;
use super::api::read_json;
use crate::server::{Refusal, bearer_token, json_response, single_header};
use crate::settings::{Secret, Settings, mistake};

const PROXY_SECRET: &str = "X-Gatewright-Proxy-Secret";
const MIN_SECRET_BYTES: usize = 16;
const LINK_LIFE: Duration = Duration::from_secs(3600);
const LINK_TOKEN_SECONDS: u64 = 12 * 3600;
const MAX_BODY_BYTES: usize = 1024;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with a `header` and a `secret`")]
pub(crate) struct ProxySignIn {
    header: String,
    groups_header: Option<String>,
    /// An address would not tell the proxy from an agent on the same machine.
    pub(crate) secret: Secret,
}

pub(super) struct Person {
    pub(super) id: String,
    pub(super) groups: Vec<String>,
}

pub(super) struct SignIn {
    proxy: Option<Proxy>,
    link: Option<Link>,
}

struct Proxy {
    header: String,
    groups_header: Option<String>,
    /// Digests are compared, so that the time it takes says nothing of the secret.
    secret: Digest,
}

/// It works once, so that it is of no use to whoever reads the terminal later.
struct Link {
    code: String,
    operator: String,
    made: Instant,
    is_used: AtomicBool,
}

impl SignIn {
    pub(super) fn new(settings: &Settings, operator: Option<String>) -> Result<Self> {
        let proxy = settings.sign_in.as_ref().map(Proxy::new).transpose()?;
        let link = operator.filter(|_| proxy.is_none()).map(Link::new).transpose()?;
        Ok(Self { proxy, link })
    }

    pub(super) fn code(&self) -> Option<&str> {
        self.link.as_ref().map(|link| link.code.as_str())
    }
}

impl Proxy {
    fn new(ProxySignIn { header, groups_header, secret }: &ProxySignIn) -> Result<Self> {
        let secret = secret.reveal()?;
        if secret.len() < MIN_SECRET_BYTES {
            return Err(mistake(
                "sign_in.secret",
                format_args!("needs {MIN_SECRET_BYTES} characters or more"),
            ));
        }
        let (header, groups_header) = (header.clone(), groups_header.clone());
        Ok(Self { header, groups_header, secret: Digest::of(secret) })
    }

    fn person(&self, headers: &HeaderMap) -> Result<Option<Person>, Refusal> {
        if single_header(headers, PROXY_SECRET)?.map(Digest::of) != Some(self.secret) {
            return Ok(None);
        }
        let id = single_header(headers, self.header.as_str())?.filter(|id| !id.is_empty());
        let groups = self.groups_header.as_deref().map(|name| single_header(headers, name));
        let groups = groups.transpose()?.flatten().unwrap_or_default().split(',').map(str::trim);
        let groups = groups.filter(|group| !group.is_empty()).map(str::to_owned).collect();
        Ok(id.map(|id| Person { id: id.to_owned(), groups }))
    }
}

impl Link {
    fn new(operator: String) -> Result<Self> {
        let code = gatewright::entropy()?;
        Ok(Self { code: code.to_string(), operator, made: Instant::now(), is_used: false.into() })
    }

    fn redeem(&self, code: &str) -> bool {
        Digest::of(code) == Digest::of(&self.code)
            && self.made.elapsed() < LINK_LIFE
            && !self.is_used.swap(true, Ordering::SeqCst)
    }
}

impl Console {
    pub(super) async fn person(&self, headers: &HeaderMap) -> Result<Person, Refusal> {
        let token = bearer_token(headers).unwrap_or_default().to_owned();
        if token.starts_with(Bearer::Agent.prefix()) {
            return Err(Refusal::unauthorized("an agent's token does not open the console"));
        }
        if let Some(proxy) = &self.sign_in.proxy
            && let Some(person) = proxy.person(headers)?
        {
            return Ok(person);
        }
        let entry = self.store.execute(Authenticate { bearer: Bearer::Person, token }).await?;
        let person = entry.map(|entry| Person { id: entry.name, groups: entry.groups });
        person
            .ok_or_else(|| Refusal::unauthorized("sign in with a person's token that is in force"))
    }
}

/// Trades the printed link's code for a token.
pub(super) async fn redeem(
    State(console): State<Arc<Console>>,
    request: Request,
) -> Result<Response, Refusal> {
    #[derive(Deserialize)]
    struct Body {
        code: String,
    }
    let Body { code } = read_json("sign-in", request, MAX_BODY_BYTES).await?;
    let link = console.sign_in.link.as_ref().filter(|link| link.redeem(&code));
    let link =
        link.ok_or_else(|| Refusal::unauthorized("this link has been used, or is too old"))?;
    let issue = IssueToken {
        bearer: Bearer::Person,
        name: link.operator.clone(),
        groups: None,
        valid_seconds: Some(LINK_TOKEN_SECONDS),
        by: Some(link.operator.clone()),
    };
    json_response(&console.store.execute(issue).await?)
}
