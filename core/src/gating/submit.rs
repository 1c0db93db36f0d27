//! A call's way in: its earlier execution if it has one, or else every check and a new record.

use std::sync::Arc;

use serde::Deserialize;

use super::execution::{Ending, Execution, Likeness, RecordedCall, State, Terms};
use super::gate::{Gate, Subject};
use super::input::{check_name, check_note, clipped};
use super::secrets::{masked, scrubbed};
use super::{
    Cause, GatingOutcome, NotificationKind, Origin, Outcome, Scope, Status, Supplied, Transaction,
};
use crate::audit::EventType;
use crate::canonical::{Document, Json, Limits, Sent};
use crate::limits::{MAX_NAME_BYTES, UNGATED_CLAIM_SECONDS};
use crate::policy::{self, Check, Denial, DenialCode, Layout, Permit, Ruling, Tool, ToolKind};
use crate::store::{ALL_RANKS, Index};
use crate::{Error, Result};

/// A tool call.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Submit {
    pub tool: String,
    pub args: Option<Supplied>,
    /// The model's raw JSON text, in place of `args`.
    pub args_json: Option<String>,
    pub agent: String,
    /// The person that the agent works for.
    pub on_behalf_of: Option<String>,
    /// What the host knows, for rules to test as `context.…`.
    pub context: Option<Json>,
    pub origin: Option<Origin>,
    /// The agent's reason, shown to approvers.
    pub rationale: Option<String>,
    /// With the same key, the same call names the same execution.
    pub idempotency_key: Option<String>,
}

impl Submit {
    /// A call with nothing optional.
    pub fn new(
        tool: impl Into<String>,
        args: impl Into<Supplied>,
        agent: impl Into<String>,
    ) -> Self {
        Self { tool: tool.into(), args: Some(args.into()), agent: agent.into(), ..Self::default() }
    }

    fn into_parts(self, now_ms: u64) -> Result<(RecordedCall, Sent, Option<Json>)> {
        check_name("agent", &self.agent)?;
        check_name("on_behalf_of", &self.on_behalf_of)?;
        check_name("idempotency_key", &self.idempotency_key)?;
        check_note("rationale", &self.rationale)?;
        Origin::check(self.origin.as_ref())?;
        let args = Supplied::arguments(self.args, self.args_json)?;
        let call = RecordedCall {
            tool: self.tool,
            agent: self.agent,
            on_behalf_of: self.on_behalf_of,
            origin: self.origin,
            rationale: self.rationale,
            idempotency_key: self.idempotency_key,
            submitted_at_ms: now_ms,
            fingerprint: None,
            rule: None,
            doubt: None,
            terms: None,
        };
        Ok((call, args, self.context))
    }
}

pub(super) enum Admission {
    New(Arc<Execution>),
    Earlier(Arc<Execution>),
}

impl Transaction<'_> {
    pub(crate) fn submit(&mut self, request: Submit) -> Result<Outcome> {
        let (Admission::New(execution) | Admission::Earlier(execution)) = self.admit(request)?;
        Ok(self.outcome(&execution))
    }

    pub(super) fn admit(&mut self, request: Submit) -> Result<Admission> {
        let (mut call, mut args, context) = request.into_parts(self.now_ms)?;
        let catalog = Arc::clone(&self.catalog);
        let context_document = context.as_ref().map(Json::to_document);
        let sent = args.as_mut().map_err(std::mem::take);
        let Ruling { tool, arguments, decision } =
            catalog.policy.rule_on(&call.header(context_document.as_ref()), sent);

        call.fingerprint = arguments.as_ref().map(|arguments| arguments.fingerprint);
        let likeness =
            call.fingerprint.map(|fingerprint| call.likeness(fingerprint, context.as_ref()));
        if let Some(earlier) =
            likeness.map(|likeness| self.earlier(likeness)).transpose()?.flatten()
        {
            return Ok(Admission::Earlier(earlier));
        }

        let args = arguments.map(|arguments| Json::from_canonical(arguments.text));
        // Arguments that were refused cannot be searched for their secrets.
        let is_readable = args.is_some() || tool.secret.is_empty();
        call.rationale = call
            .rationale
            .filter(|_| is_readable)
            .map(|text| scrubbed(text, args.as_ref(), &tool.secret));
        let (permit, likeness) = match (self.pass_checks(&mut call, tool, decision)?, likeness) {
            (Ok(permit), Some(likeness)) => (permit, likeness),
            (Err(ending), _) => return self.deny(call, ending).map(Admission::New),
            (Ok(_), None) => return Err(Error::internal("a call passed without arguments")),
        };
        call.terms = Some(Terms {
            likeness,
            policy_version: catalog.policy.version(),
            rule_version: permit.rule.version,
            tool_version: tool.version(),
            kind: tool.kind,
            idempotent: tool.idempotent,
            lease_seconds: tool.lease_seconds,
            secret: tool.secret.clone(),
            output: tool.output.clone(),
        });
        call.doubt = permit.message;
        match permit.gate {
            Some(gate) => self.hold(call, args, context, gate),
            None => self.allow(call, args, context),
        }
        .map(Admission::New)
    }

    /// The execution that answers a call in place of a new one.
    fn earlier(&mut self, likeness: Likeness) -> Result<Option<Arc<Execution>>> {
        let mut retried = self.draft.find_all::<Execution>(Index::of(likeness.retry))?;
        retried.retain(|execution| self.is_kept(execution.finished_at_ms()));
        match retried.pop() {
            Some(retried) if retried.ending().is_some() => Ok(Some(retried)),
            live => Ok(self.unknown_twin(likeness)?.or(live)),
        }
    }

    pub(super) fn unknown_twin(&mut self, likeness: Likeness) -> Result<Option<Arc<Execution>>> {
        Ok(self.draft.find_typed(Index::of(likeness.call), ALL_RANKS, 1)?.pop())
    }

    /// Merges the policy's decision with the checks that need state, and counts the call.
    fn pass_checks<'p>(
        &mut self,
        call: &mut RecordedCall,
        tool: &Tool,
        decision: Result<Permit<'p>, Denial>,
    ) -> Result<Result<Permit<'p>, Ending>> {
        let usage = self.usage(&call.agent, &call.tool)?;
        let (excess, wait_ms) = usage.excess(self.now_ms).unzip();
        let (permit, refusal) = match decision {
            Ok(permit) => {
                call.rule = Some(Arc::clone(&permit.rule.id));
                let unmet = self.unmet_condition(call, tool, &permit);
                (Some(permit), unmet)
            }
            Err(denial) => (None, Some(denial)),
        };
        let first = [self.switched_off(call), excess, refusal]
            .into_iter()
            .flatten()
            .min_by_key(|denial| denial.check);
        if first.as_ref().is_none_or(|denial| denial.check > Check::Rate) {
            self.count_call(usage)?;
        }
        let Some(denial) = first else {
            return permit.map(Ok).ok_or_else(|| Error::internal("a call passed without a rule"));
        };
        call.rule = denial.rule;
        call.fingerprint = call.fingerprint.filter(|_| denial.check > Check::Arguments);
        let is_limit = matches!(denial.code, DenialCode::RateLimited | DenialCode::QuotaExceeded);
        Ok(Err(Ending {
            code: Some(denial.code.to_string()),
            message: Some(denial.message),
            input_errors: denial.input_errors,
            retry_after_ms: wait_ms.filter(|_| is_limit),
            ..Ending::new(Status::Denied, self.now_ms)
        }))
    }

    fn switched_off(&self, call: &RecordedCall) -> Option<Denial> {
        let person = call.on_behalf_of.as_deref();
        if self.catalog.is_off(Scope::Agent, &call.agent) {
            Some(Denial::unknown_agent(Some(&call.agent)))
        } else if self.catalog.is_off(Scope::Everything, "") {
            Some(Denial::new(
                Check::Gateway,
                DenialCode::GatewayDisabled,
                Cause::GatewayDisabled.explain(None),
            ))
        } else if self.catalog.is_off(Scope::Tool, &call.tool) {
            Some(Denial::unknown_tool(&call.tool))
        } else if person.is_some_and(|person| self.catalog.is_off(Scope::Person, person)) {
            Some(Denial::person_not_allowed(&call.agent, person))
        } else {
            None
        }
    }

    /// What stops a call that a rule has let through.
    fn unmet_condition(
        &self,
        call: &RecordedCall,
        tool: &Tool,
        permit: &Permit<'_>,
    ) -> Option<Denial> {
        if let Some(gate) = permit.gate {
            let message = "the person that the agent acts for must confirm this call; name them in `on_behalf_of`";
            return (gate.settings.self_confirm && call.on_behalf_of.is_none()).then(|| {
                Denial::new(Check::Rules, DenialCode::OnBehalfOfNotAllowed, message.to_owned())
            });
        }
        let freshness = self.current_policy().settings().freshness.as_ref()?;
        let seconds = match tool.kind {
            ToolKind::Read => freshness.read_seconds,
            ToolKind::Write => freshness.write_seconds,
        };
        // A confirmation from the future, made by a clock that has since recovered, is none.
        (self.now_ms.abs_diff(self.head.confirmed_at_ms) > seconds * 1000).then(|| {
            let message = format!("the policy has not been confirmed as current in the last {seconds} s; its host must call `confirm_policy`");
            Denial::new(Check::Freshness, DenialCode::StaleSnapshot, message)
        })
    }

    fn new_execution(&mut self, call: RecordedCall, state: State) -> Execution {
        let id = self.mint_execution_id();
        Execution {
            id,
            call: call.into(),
            args: None,
            context: None,
            gates: Vec::new(),
            claim: None,
            state,
        }
    }

    fn deny(&mut self, call: RecordedCall, ending: Ending) -> Result<Arc<Execution>> {
        let call = RecordedCall { tool: clipped(call.tool, MAX_NAME_BYTES), terms: None, ..call };
        let execution = self.new_execution(call, State::Ended(ending));
        self.audit_now(
            EventType::CallDenied,
            GatingOutcome::Denied,
            execution.about(),
            execution.introduction(),
        )?;
        Ok(self.draft.insert(execution))
    }

    fn allow(
        &mut self,
        call: RecordedCall,
        args: Option<Json>,
        context: Option<Json>,
    ) -> Result<Arc<Execution>> {
        let state = State::Approved { usable_until_ms: self.after(UNGATED_CLAIM_SECONDS) };
        let execution = Execution { args, context, ..self.new_execution(call, state) };
        self.audit_now(
            EventType::CallAllowed,
            GatingOutcome::Allowed,
            execution.about(),
            execution.introduction(),
        )?;
        Ok(self.draft.insert(execution))
    }

    fn hold(
        &mut self,
        call: RecordedCall,
        args: Option<Json>,
        context: Option<Json>,
        gate: &policy::Gate,
    ) -> Result<Arc<Execution>> {
        let denied = Ending::new(Status::Denied, self.now_ms);
        if self.is_queue_full() {
            return self.deny(call, denied.because(Cause::QueueFull, None));
        }
        let render = |template: &policy::Template| {
            template.render(
                message_values(&call, args.as_ref(), context.as_ref()).root(),
                Layout::OneLine,
            )
        };
        let message = match gate.message.as_ref().map(render).transpose() {
            Ok(message) => message,
            Err(fault) => {
                return self.deny(call, denied.because(Cause::MessageFailed, Some(&fault)));
            }
        };
        let mut execution = Execution { args, context, ..self.new_execution(call, State::Waiting) };
        execution.gates.push(self.mint_pending_id());
        let execution = self.draft.insert::<Execution>(execution);
        let subject = Subject::Call { execution_id: execution.id };
        let gate = Gate {
            message,
            rationale: execution.call.rationale.clone(),
            ..self.new_gate(
                execution.about(),
                execution.call.tool.clone(),
                subject,
                Arc::clone(&gate.settings),
            )
        };
        self.open(gate, NotificationKind::Opened, execution.introduction())?;
        Ok(execution)
    }
}

/// What a call's message may refer to, with no secret in it.
fn message_values(call: &RecordedCall, args: Option<&Json>, context: Option<&Json>) -> Document {
    let args = args.map(|args| masked(args, call.secret_fields()));
    let values = Document::build(Limits::ENVELOPE, |builder| {
        builder.open_object()?;
        for (key, text) in [
            ("agent", Some(&call.agent)),
            ("on_behalf_of", call.on_behalf_of.as_ref()),
            ("tool", Some(&call.tool)),
        ] {
            text.map_or(Ok(()), |text| builder.key(key).and_then(|()| builder.text(text)))?;
        }
        for (key, json) in [("args", args.as_ref()), ("context", context)] {
            json.map_or(Ok(()), |json| {
                builder.key(key).and_then(|()| builder.json(json.as_str().as_bytes()))
            })?;
        }
        builder.close()
    });
    values.unwrap_or_default()
}
