//! A call's way in: its earlier execution if it has one, or else every check and a new record.

use std::sync::Arc;

use serde::Deserialize;

use super::execution::{Ending, Execution, Likeness, RecordedCall, State, Terms};
use super::input::{check_name, check_note, clipped};
use super::route::{Proposal, Route};
use super::secrets::scrubbed;
use super::{Cause, GatingOutcome, Origin, Outcome, Status, Supplied, Transaction};
use crate::audit::{AuditDetail, EventType};
use crate::canonical::{Digest, Document, Json, Sent};
use crate::limits::{MAX_NAME_BYTES, UNGATED_CLAIM_SECONDS};
use crate::policy::{Arguments, Check, Denial, Ruling, Tool};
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
    /// In place of `idempotency_key`.
    pub tool_call: Option<ToolCall>,
    #[serde(skip)]
    pub relay: Option<Relay>,
}

/// What a model's provider or a framework calls a call. It counts within the origin's identity
/// and conversation.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ToolCall {
    pub id: Json,
    /// Tells apart the calls of a model that uses one id again.
    pub turn: Option<Json>,
}

impl ToolCall {
    /// A hash, since some providers' ids are longer than a key may be.
    fn key(self, origin: Option<&Origin>) -> Result<String> {
        if matches!(self.id.as_str(), "null" | r#""""#) {
            return Err(Error::invalid_request("`tool_call.id` is blank"));
        }
        let conversation = origin.and_then(|origin| origin.conversation_id.as_deref());
        let turn = self.turn.as_ref().map_or("0", Json::as_str);
        let identity = origin.map_or("", |origin| &origin.identity);
        let parts = [identity, conversation.unwrap_or_default(), turn, self.id.as_str()];
        Ok(Digest::of_parts(&parts.map(str::as_bytes)).to_string())
    }
}

/// What a gateway knows of a call that it passes on.
#[derive(Debug, Clone, Default)]
pub struct Relay {
    /// Who issued the token that the agent called with. They cannot decide the call.
    pub token_issuer: Option<String>,
    /// No server behind the gateway has the tool, whatever the rules would say of its name.
    pub lacks_tool: bool,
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
        let idempotency_key = match (self.idempotency_key, self.tool_call) {
            (Some(_), Some(_)) => {
                let message = "give `idempotency_key` or `tool_call`, not both";
                return Err(Error::invalid_request(message));
            }
            (None, Some(call)) => Some(call.key(self.origin.as_ref())?),
            (key, None) => key,
        };
        let call = RecordedCall {
            tool: self.tool,
            agent: self.agent,
            on_behalf_of: self.on_behalf_of,
            origin: self.origin,
            rationale: self.rationale,
            idempotency_key,
            is_relayed: self.relay.is_some(),
            token_issuer: self.relay.and_then(|relay| relay.token_issuer),
            submitted_at_ms: now_ms,
            fingerprint: None,
            submitted_fingerprint: None,
            rule: None,
            note: None,
            observed: None,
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
        let lacks_tool = request.relay.as_ref().is_some_and(|relay| relay.lacks_tool);
        let (mut call, mut sent, context) = request.into_parts(self.now_ms)?;
        let catalog = Arc::clone(&self.catalog);
        let context_tree = context.as_ref().map(Json::to_document);
        let Ruling { tool, arguments, decision } = catalog
            .policy
            .rule_on(&call.header(context_tree.as_ref()), sent.as_mut().map_err(std::mem::take));
        let decision = if lacks_tool { Err(Denial::unknown_tool(&call.tool)) } else { decision };
        let mut tree = sent.ok();
        // Even in observe mode, a switch holds, and a value with no exact form cannot run.
        let observes = self.is_observing()
            && !lacks_tool
            && call.tool.len() <= MAX_NAME_BYTES
            && self.switched_off(&call).is_none();
        let arguments =
            arguments.or_else(|| Arguments::of(tree.as_mut().filter(|_| observes)?).ok());
        let (args, fingerprint) = arguments
            .map(|Arguments { text, fingerprint }| (Json::from_canonical(text), fingerprint))
            .unzip();

        call.fingerprint = fingerprint;
        let likeness = fingerprint.map(|fingerprint| call.likeness(fingerprint, context.as_ref()));
        if let Some(earlier) =
            likeness.map(|likeness| self.earlier(likeness)).transpose()?.flatten()
        {
            return Ok(Admission::Earlier(earlier));
        }

        // Arguments that were refused cannot be searched for their secrets, and a tool whose name
        // is misspelt does not say which they are.
        let may_be_misspelt = decision.as_ref().is_err_and(|it| it.check <= Check::Tool);
        let is_readable = !may_be_misspelt && (args.is_some() || tool.secret.is_empty());
        call.rationale = call
            .rationale
            .filter(|_| is_readable)
            .map(|text| scrubbed(text, args.as_ref(), &tool.secret));
        let checked = self.pass_checks(&mut call, tool, decision)?;
        let (Some(args), Some(tree), Some(likeness)) = (args, tree, likeness) else {
            let ending = checked.err().ok_or_else(|| Error::internal("a call passed with no form"));
            return self.deny(call, ending?).map(Admission::New);
        };
        let rule_version = checked.as_ref().map_or_default(|permit| permit.rule.version);
        call.terms = Some(Terms::new(likeness, catalog.policy.version(), rule_version, tool));
        let judged = match checked {
            Ok(permit) => {
                let context = context.as_ref().zip(context_tree.as_ref());
                let proposal = Proposal { call: &call, args: (&args, &tree), context };
                let route = self.route(&proposal, &permit, &[])?;
                call.note = permit.message;
                route
            }
            Err(ending) => Err(ending),
        };
        match judged {
            _ if observes => {
                let call = RecordedCall { fingerprint, ..call };
                let execution = self.new_execution(call, Some(args), context);
                self.observe(execution, judged)
            }
            Ok(route) => self.send_on(call, (args, &tree), context, route, tool),
            Err(ending) => self.deny(call, ending),
        }
        .map(Admission::New)
    }

    /// The execution that answers a call in place of a new one.
    fn earlier(&mut self, likeness: Likeness) -> Result<Option<Arc<Execution>>> {
        let mut retried = self.draft.find_all::<Execution>(Index::of(likeness.retry))?;
        retried.retain(|execution| self.is_kept(execution.finished_at_ms()));
        match retried.pop() {
            Some(retried) if retried.ending().is_some() => Ok(Some(retried)),
            live => Ok(self.unknown_twin(likeness.call)?.or(live)),
        }
    }

    pub(super) fn unknown_twin(&mut self, call: Digest) -> Result<Option<Arc<Execution>>> {
        Ok(self.draft.find_typed(Index::of(call), ALL_RANKS, 1)?.pop())
    }

    /// Lets a call through, by itself or on a remembered approval, or opens its first gate.
    fn send_on(
        &mut self,
        call: RecordedCall,
        (args, tree): (Json, &Document),
        context: Option<Json>,
        Route { reservations, stops }: Route,
        tool: &Tool,
    ) -> Result<Arc<Execution>> {
        let precedent = match stops.first() {
            Some(stop) if self.staleness(tool).is_none() => {
                self.precedent(&call, tree, &stop.settings)?
            }
            _ => None,
        };
        if !stops.is_empty() && precedent.is_none() && self.is_queue_full() {
            let ending = Ending::new(Status::Denied, self.now_ms).because(Cause::QueueFull, None);
            return self.deny(call, ending);
        }
        let mut execution =
            Execution { reservations, ..self.new_execution(call, Some(args), context) };
        let (mut stops, introduction) = (stops.into_iter(), execution.introduction());
        match (stops.next(), precedent) {
            (None, _) => {
                let until_ms = self.after(UNGATED_CLAIM_SECONDS);
                self.allow(execution, until_ms, EventType::CallAllowed, introduction)
            }
            (Some(stop), Some(precedent)) => {
                execution.rests_on = Some(precedent.pending_id);
                let detail = AuditDetail { rests_on: execution.rests_on, ..introduction };
                let until_ms =
                    self.after(stop.settings.claim_within_seconds).min(precedent.expires_at_ms);
                self.allow(execution, until_ms, EventType::ApprovalReused, detail)
            }
            (Some(stop), None) => {
                Arc::make_mut(&mut execution.call).note.clone_from(&stop.note);
                execution.stops_ahead = stops.collect();
                execution.gates.push(self.mint_pending_id());
                let execution = self.enter(execution)?;
                self.open_stop(&execution, stop).map(|_| execution)
            }
        }
    }

    fn new_execution(
        &mut self,
        call: RecordedCall,
        args: Option<Json>,
        context: Option<Json>,
    ) -> Execution {
        Execution {
            id: self.mint_execution_id(),
            call: call.into(),
            args,
            context,
            gates: Vec::new(),
            stops_ahead: Vec::new(),
            rests_on: None,
            reservations: Vec::new(),
            claim: None,
            state: State::Waiting,
        }
    }

    /// Like `save`, for a new call, which spares the store a search.
    fn enter(&mut self, mut execution: Execution) -> Result<Arc<Execution>> {
        let status = execution.status();
        self.rebook(&mut execution.reservations, status)?;
        Ok(self.draft.insert(execution))
    }

    fn deny(&mut self, call: RecordedCall, ending: Ending) -> Result<Arc<Execution>> {
        let call = RecordedCall { tool: clipped(call.tool, MAX_NAME_BYTES), terms: None, ..call };
        let execution =
            Execution { state: State::Ended(ending), ..self.new_execution(call, None, None) };
        let (about, detail) = (execution.about(), execution.introduction());
        self.audit_now(EventType::CallDenied, GatingOutcome::Denied, about, detail)?;
        self.enter(execution)
    }

    pub(super) fn allow(
        &mut self,
        execution: Execution,
        usable_until_ms: u64,
        event_type: EventType,
        detail: AuditDetail,
    ) -> Result<Arc<Execution>> {
        self.audit_now(event_type, GatingOutcome::Allowed, execution.about(), detail)?;
        self.enter(Execution { state: State::Approved { usable_until_ms }, ..execution })
    }
}
