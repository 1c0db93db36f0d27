//! An approval with changed arguments, which go through every check again.

use std::sync::Arc;

use super::eligibility::Standing;
use super::execution::{Ending, Execution, RecordedCall, Terms};
use super::gate::Gate;
use super::route::{Proposal, Route};
use super::{GatingOutcome, Status, Transaction, Vote};
use crate::audit::{AuditDetail, EventType};
use crate::canonical::{Document, Json, View};
use crate::policy::Ruling;
use crate::{Error, ErrorCode, ErrorDetails, Result};

/// An edit that has passed every check.
pub(super) struct Revision {
    call: RecordedCall,
    args: Json,
    route: Route,
}

fn not_allowed(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::EditNotAllowed, message)
}

fn denied(Ending { code, message, input_errors, .. }: Ending) -> Error {
    let (code, message) = (code.unwrap_or_default(), message.unwrap_or_default());
    Error::new(ErrorCode::EditDenied, format!("the edited call is denied (`{code}`): {message}"))
        .with_details(ErrorDetails { input_errors, ..ErrorDetails::default() })
}

impl Transaction<'_> {
    /// Checks an edit, and changes nothing. It is `None` if the arguments come to the same.
    pub(super) fn revision(
        &mut self,
        gate: &Gate,
        execution: Option<&Execution>,
        edited: &Json,
    ) -> Result<Option<Revision>> {
        let Some(Execution { call, args: Some(before), context, reservations, .. }) = execution
        else {
            return Err(not_allowed("only a tool call has arguments to edit"));
        };
        let (before, secret) = (before.to_document(), call.secret_fields());
        let mut after = edited.to_document().unmasked(&before, secret);
        let (catalog, context_tree) =
            (Arc::clone(&self.catalog), context.as_ref().map(Json::to_document));
        let Ruling { arguments, decision, .. } =
            catalog.policy.rule_on(&call.header(context_tree.as_ref()), Ok(&mut after));
        if before.first_difference(&after, &[]).is_none() {
            return Ok(None);
        }
        if gate.settings.editable.is_empty() {
            return Err(not_allowed("this gate is not `editable`; approve the call or reject it"));
        }
        if let Some(field) = before.first_difference(&after, &gate.settings.editable) {
            return Err(not_allowed(format!("this gate does not let {field} be changed")));
        }
        let mut has_mask = false;
        after.root().visit_secrets(secret, &mut |value| {
            has_mask |= matches!(value.view(), View::Text(Document::MASK));
        });
        if has_mask {
            return Err(not_allowed(
                "a secret is masked in a list that was changed; give its value, or leave the list as it was",
            ));
        }

        let ending = Ending::new(Status::Denied, self.now_ms);
        let permit = decision.map_err(|denial| {
            let input_errors = denial.input_errors;
            denied(Ending { input_errors, ..ending.by_check(denial.code, denial.message) })
        })?;
        let arguments = arguments.ok_or_else(|| Error::internal("an edit passed with no form"))?;
        let call = RecordedCall {
            submitted_fingerprint: call.submitted_fingerprint.or(call.fingerprint),
            fingerprint: Some(arguments.fingerprint),
            rule: Some(Arc::clone(&permit.rule.id)),
            terms: (call.terms.clone())
                .map(|terms| Terms { rule_version: permit.rule.version, ..terms }),
            ..RecordedCall::clone(call)
        };
        let args = Json::from_canonical(arguments.text);
        let context = context.as_ref().zip(context_tree.as_ref());
        let proposal = Proposal { call: &call, args: (&args, &after), context };
        let route = self.route(&proposal, &permit, reservations)?.map_err(denied)?;
        Ok(Some(Revision { call, args, route }))
    }

    /// Puts an edit in place. Of the votes so far only the editor's is left, and any further one is
    /// given at a new gate, so that nobody approves arguments that they have not seen.
    pub(super) fn revise(
        &mut self,
        gate: &Gate,
        execution: &Execution,
        Revision { mut call, args, route }: Revision,
        standing: &Standing,
        vote: &mut Vote,
    ) -> Result<(Gate, Arc<Execution>)> {
        let Route { reservations, mut stops } = route;
        call.note = stops.first().and_then(|stop| stop.note.clone());
        self.rebook(&mut execution.reservations.clone(), Status::Rejected)?;
        let mut revised =
            Execution { call: call.into(), args: Some(args), reservations, ..execution.clone() };
        vote.reason = vote.reason.take().map(|reason| revised.scrubbed(reason));

        let mut gate =
            Gate { message: None, note: None, votes: vec![vote.clone()], ..gate.clone() };
        let is_same_gate =
            stops.first().is_some_and(|it| it.settings.is_decided_like(&gate.settings));
        if is_same_gate && gate.settings.quorum == 1 {
            let passed = stops.remove(0);
            (gate.message, gate.note) = (passed.message, passed.note);
        } else if is_same_gate {
            stops[0].votes.push(Vote { edit: None, ..vote.clone() });
        }
        revised.stops_ahead = stops;
        let detail = AuditDetail {
            fingerprint: revised.call.fingerprint,
            previous_fingerprint: execution.call.fingerprint,
            rule: revised.call.rule.clone(),
            ..standing.detail(vote)
        };
        let revised = self.save(revised)?;
        let outcome = GatingOutcome::PendingApproval;
        self.audit_now(EventType::ArgumentsEdited, outcome, revised.about(), detail)?;
        Ok((gate, revised))
    }
}
