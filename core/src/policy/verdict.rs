//! A call, and what a policy says of it.

use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::{Effect, Gate, Rule, Tool};
use crate::canonical::{Digest, Document, InputError, Sent};
use crate::keyword::keywords;
use crate::limits::MAX_NAME_BYTES;
use crate::text::{quoted, quoted_between};

/// A tool call, but for its arguments.
#[derive(Debug, Clone, Copy, Default)]
pub struct Call<'a> {
    pub tool: &'a str,
    pub agent: Option<&'a str>,
    pub on_behalf_of: Option<&'a str>,
    /// Facts from the host, for rules to test under `context`.
    pub context: Option<&'a Document>,
}

/// Arguments in their one exact form.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Arguments {
    pub text: String,
    pub fingerprint: Digest,
}

impl Arguments {
    #[inline]
    pub(crate) fn of(args: &mut Document) -> Sent<Self> {
        args.take_limited_text().map(|text| Self { fingerprint: Digest::of(&text), text })
    }
}

keywords! {
    /// Why a call is denied. These words are stable.
    pub enum DenialCode {
        UnknownAgent = "unknown_agent",
        GatewayDisabled = "gateway_disabled",
        QuotaExceeded = "quota_exceeded",
        UnknownTool = "unknown_tool",
        OnBehalfOfNotAllowed = "on_behalf_of_not_allowed",
        RateLimited = "rate_limited",
        InvalidArguments = "invalid_arguments",
        PolicyDenied = "policy_denied",
        StaleSnapshot = "stale_snapshot",
        BudgetExceeded = "budget_exceeded",
    }
}

/// The checks of a call, in order. The first that fails gives the denial.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Check {
    Agent,
    Gateway,
    Tool,
    Person,
    Rate,
    Arguments,
    Rules,
    Freshness,
}

/// The result of the checks that need no state.
#[derive(Debug)]
pub(crate) struct Ruling<'p> {
    pub(crate) tool: &'p Tool,
    /// Present whenever they are valid, even if an earlier check failed.
    pub(crate) arguments: Option<Arguments>,
    pub(crate) decision: Result<Permit<'p>, Denial>,
}

/// Leave to run a call, at once or after its gate.
#[derive(Debug)]
pub(crate) struct Permit<'p> {
    pub(crate) rule: &'p Rule,
    pub(crate) gate: Option<&'p Gate>,
    /// The rule's reason, and the doubt that led here.
    pub(crate) message: Option<String>,
    /// No rule that is unsure of the call had a part in this.
    pub(crate) is_sure: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Denial {
    pub(crate) check: Check,
    pub(crate) code: DenialCode,
    pub(crate) message: String,
    pub(crate) rule: Option<Arc<str>>,
    pub(crate) input_errors: Option<Vec<InputError>>,
}

impl Denial {
    pub(crate) fn new(check: Check, code: DenialCode, message: String) -> Self {
        Self { check, code, message, rule: None, input_errors: None }
    }

    pub(crate) fn unknown_agent(name: Option<&str>) -> Self {
        let message = match name {
            Some(name) => format!("the agent {} is unknown or switched off", quoted(name)),
            None => "the call names no agent, and only listed agents may call".to_owned(),
        };
        Self::new(Check::Agent, DenialCode::UnknownAgent, message)
    }

    /// The same for a tool that does not exist as for one that is out of reach.
    pub(crate) fn unknown_tool(name: &str) -> Self {
        let message = match name.len() {
            ..=MAX_NAME_BYTES => quoted_between("no tool ", name, [" is available to this agent"]),
            _ => format!("the tool's name is longer than the limit of {MAX_NAME_BYTES} bytes"),
        };
        Self::new(Check::Tool, DenialCode::UnknownTool, message)
    }

    pub(crate) fn person_not_allowed(agent: &str, person: Option<&str>) -> Self {
        let message = match person {
            Some(person) => {
                format!("the agent {} may not act for {}", quoted(agent), quoted(person))
            }
            None => {
                format!("the agent {} must say whom it acts for, in `on_behalf_of`", quoted(agent))
            }
        };
        Self::new(Check::Person, DenialCode::OnBehalfOfNotAllowed, message)
    }

    pub(crate) fn invalid_arguments(errors: Vec<InputError>) -> Self {
        let denial =
            Self::new(Check::Arguments, DenialCode::InvalidArguments, InputError::summary(&errors));
        Self { input_errors: Some(errors), ..denial }
    }

    pub(super) fn by_rules(rule: Option<&Rule>, message: String) -> Self {
        Self {
            rule: rule.map(|rule| rule.id.clone()),
            ..Self::new(Check::Rules, DenialCode::PolicyDenied, message)
        }
    }
}

/// What a policy says of a call.
#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    pub effect: Effect,
    pub rule: Option<Arc<str>>,
    pub code: Option<DenialCode>,
    pub message: Option<String>,
    /// `None` if they are invalid, or if an earlier check failed.
    pub arguments: Option<Arguments>,
    pub input_errors: Option<Vec<InputError>>,
}

impl From<Ruling<'_>> for Verdict {
    #[inline]
    fn from(Ruling { arguments, decision, .. }: Ruling<'_>) -> Self {
        match decision {
            Ok(Permit { rule, gate, message, .. }) => Self {
                effect: if gate.is_some() { Effect::RequireApproval } else { Effect::Allow },
                rule: Some(rule.id.clone()),
                code: None,
                message,
                arguments,
                input_errors: None,
            },
            Err(Denial { check, code, message, rule, input_errors }) => Self {
                effect: Effect::Deny,
                rule,
                code: Some(code),
                message: Some(message),
                arguments: arguments.filter(|_| check > Check::Arguments),
                input_errors,
            },
        }
    }
}

/// What a policy says of a call.
#[derive(Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
struct WireVerdict<'a> {
    effect: Effect,
    /// The id of the rule that decided, if one did.
    rule: Option<&'a str>,
    /// Why the call is denied.
    code: Option<DenialCode>,
    message: Option<&'a str>,
    /// The SHA-256 of the canonical arguments.
    fingerprint: Option<Digest>,
    /// The canonical arguments: what the rules saw, and what the tool must be given.
    #[cfg_attr(feature = "schemars", schemars(with = "serde_json::Value"))]
    args: Option<&'a RawValue>,
    input_errors: Option<&'a [InputError]>,
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let args = self.arguments.as_ref().map(|arguments| serde_json::from_str(&arguments.text));
        WireVerdict {
            effect: self.effect,
            rule: self.rule.as_deref(),
            code: self.code,
            message: self.message.as_deref(),
            fingerprint: self.arguments.as_ref().map(|arguments| arguments.fingerprint),
            args: args.transpose().map_err(serde::ser::Error::custom)?,
            input_errors: self.input_errors.as_deref(),
        }
        .serialize(serializer)
    }
}

#[cfg(feature = "schemars")]
impl schemars::JsonSchema for Verdict {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Verdict".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        WireVerdict::json_schema(generator)
    }
}
