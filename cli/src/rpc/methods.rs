//! What each method does: every operation of the three tables, under its own name.

use gatewright::canonical::{self, Digest};
use gatewright::gating::{CurrentPolicy, Supplied};
use gatewright::operations::{
    self, Explain, Message, PolicyRequest, PureRequest, Request, read_request,
};
use gatewright::text::suggestion;
use gatewright::{Error, Gatewright, Policy};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::protocol::{Answer, Fault};
use crate::output::clipped;

const GATING_PREFIX: &str = "meta/gating/";
/// The operations that also answer under that prefix.
const GATING: [&str; 4] = ["evaluate", "pending", "decide", "audit"];
/// What the SDKs reach by a faster way than the tables.
const DIRECT: [&str; 3] = ["check", "canonicalize", "fingerprint"];

pub struct Methods {
    gatewright: Gatewright,
    /// The store's policy when it was last asked for, as long as parsing it again can be spared.
    policy: Option<Policy>,
    notifications: Vec<Box<RawValue>>,
}

#[derive(Deserialize)]
struct Reply<'a> {
    #[serde(borrow)]
    answer: Option<&'a RawValue>,
    #[serde(default)]
    notifications: Vec<Box<RawValue>>,
    error: Option<Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Canonicalize {
    value: Supplied,
    #[serde(default)]
    normalize: bool,
}

fn to_text(answer: &impl Serialize) -> Answer {
    Ok(serde_json::to_string(answer).map_err(Error::internal)?)
}

impl Methods {
    pub fn new(gatewright: Gatewright) -> Self {
        Self { gatewright, policy: None, notifications: Vec::new() }
    }

    /// Those of the calls so far, whose gates are stored.
    pub fn take_notifications(&mut self) -> Vec<Box<RawValue>> {
        std::mem::take(&mut self.notifications)
    }

    pub fn call(&mut self, method: &str, params: &str) -> Answer {
        let name =
            method.strip_prefix(GATING_PREFIX).filter(|it| GATING.contains(it)).unwrap_or(method);
        let message = || Message::of_json(name, params);
        let reply = match name {
            "check" => {
                return to_text(&read_request::<Explain>(name, params)?.check(&self.policy()?)?);
            }
            "canonicalize" | "fingerprint" => {
                let Canonicalize { value: Supplied(mut value), normalize } =
                    read_request(name, params)?;
                let text =
                    canonical::canonicalize(value.as_mut().map_err(std::mem::take), normalize)?;
                return if name == "fingerprint" {
                    to_text(&Digest::of(text))
                } else {
                    to_text(&text)
                };
            }
            _ if Request::NAMES.contains(&name) => self.gatewright.dispatch(message()),
            _ if PolicyRequest::NAMES.contains(&name) => {
                operations::dispatch_policy(&self.policy()?, message())
            }
            _ if PureRequest::NAMES.contains(&name) => operations::dispatch(message()),
            _ => return Err(no_such_method(method)),
        };
        let reply: Reply<'_> = serde_json::from_str(&reply).map_err(Error::internal)?;
        self.notifications.extend(reply.notifications);
        match reply.error {
            Some(error) => Err(Fault::Refused(error)),
            None => Ok(reply.answer.map_or("null", RawValue::get).to_owned()),
        }
    }

    /// The policy in force, which another process may have replaced.
    fn policy(&mut self) -> gatewright::Result<Policy> {
        let stored = self.gatewright.execute(CurrentPolicy {})?;
        let is_current = |known: &Policy| {
            (&known.source().text, known.source().format) == (&stored.text, stored.format)
                && known.host_tools().eq(&stored.tools)
        };
        let policy = match self.policy.take().filter(is_current) {
            Some(known) => known,
            None => Policy::parse(&*stored.text, Some(stored.format))?.with_tools(stored.tools)?,
        };
        Ok(self.policy.insert(policy).clone())
    }
}

fn no_such_method(method: &str) -> Fault {
    let names = [Request::NAMES, PolicyRequest::NAMES, PureRequest::NAMES, &DIRECT].concat();
    let meant = suggestion(method.trim_start_matches(GATING_PREFIX), names);
    let hint = meant.map_or_default(|name| format!("; did you mean `{name}`?"));
    Fault::NoSuchMethod(format!("there is no method `{}`{hint}", clipped(method, 80)))
}
