//! The routes that read and decide. Each is one operation, made as the signed-in person.

use std::sync::Arc;

use axum::extract::{Path, Query, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::Response;
use gatewright::audit::Audit;
use gatewright::canonical::Json;
use gatewright::gating::{
    Decide, ExecutionEntry, Executions, Finding, GateById, GateState, Pending, Reconcile, Status,
};
use gatewright::operations::read_request;
use gatewright::{Error, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::Console;
use super::access::{Audience, Permission, Viewer};
use super::shown::{IN_BRIEF, IN_FULL, ShownExecution, shown, without_values};
use crate::agents::MAX_MESSAGE_BYTES;
use crate::server::{Refusal, json_response, read_body, single_header};

const PAGE: u32 = 50;

type Shared = State<Arc<Console>>;
type Reply = Result<Response, Refusal>;

/// Another site's form cannot send this type, and its scripts must ask first.
pub(super) async fn read_json<T: DeserializeOwned>(
    name: &str,
    request: Request,
    limit: usize,
) -> Result<T, Refusal> {
    let (head, body) = request.into_parts();
    if !single_header(&head.headers, CONTENT_TYPE)?
        .is_some_and(|it| it.starts_with("application/json"))
    {
        return Err(Error::invalid_request("send the request as application/json").into());
    }
    let body = read_body(body, limit).await?;
    let text =
        str::from_utf8(&body).map_err(|_| Error::invalid_request("the request is not UTF-8"))?;
    Ok(read_request(name, text)?)
}

pub(super) async fn session(viewer: Viewer) -> Reply {
    let held =
        [Permission::View, Permission::Decide].into_iter().filter(|it| viewer.may(*it).is_ok());
    let session = json!({ "person": viewer.person.id, "permissions": Vec::from_iter(held) });
    json_response(&shown(session, IN_BRIEF)?)
}

#[derive(Deserialize)]
pub(super) struct Page {
    after: Option<String>,
    status: Option<Status>,
}

pub(super) async fn pending(
    State(console): Shared,
    viewer: Viewer,
    Query(page): Query<Page>,
) -> Reply {
    let Audience(origins) = viewer.may(Permission::View)?;
    let request = Pending { limit: Some(PAGE), after_pending_id: page.after, origins };
    let gates = console.store.execute(request).await?.into_iter().map(without_values);
    json_response(&shown(Vec::from_iter(gates), IN_BRIEF)?)
}

pub(super) async fn gate(State(console): Shared, viewer: Viewer, Path(id): Path<String>) -> Reply {
    let gate = console.gate(id, &viewer.may(Permission::View)?).await?;
    json_response(&shown(GateState { entry: without_values(gate.entry), ..gate }, IN_FULL)?)
}

/// Any other field, such as an `approver_id`, is ignored.
#[derive(Deserialize)]
struct Decision {
    pending_id: String,
    decision: String,
    reason: Option<String>,
    /// The edited arguments as text, since the page would round a long number.
    args_json: Option<String>,
    remember_seconds: Option<u64>,
}

pub(super) async fn decide(State(console): Shared, viewer: Viewer, request: Request) -> Reply {
    let audience = viewer.may(Permission::Decide)?;
    let Decision { pending_id, decision, reason, args_json, remember_seconds } =
        read_json("decide", request, MAX_MESSAGE_BYTES).await?;
    console.gate(pending_id.clone(), &audience).await?;
    let decide = Decide {
        pending_id,
        approver_id: viewer.person.id,
        groups: Some(viewer.person.groups),
        decision,
        reason,
        args: args_json.map(Json::parse).transpose()?,
        remember_seconds,
    };
    json_response(&shown(console.store.execute(decide).await?, IN_FULL)?)
}

pub(super) async fn executions(
    State(console): Shared,
    viewer: Viewer,
    Query(page): Query<Page>,
) -> Reply {
    let request = Executions {
        status: page.status,
        limit: Some(PAGE),
        after_execution_id: page.after,
        newest_first: Some(true),
        origins: viewer.may(Permission::View)?.0,
        ..Executions::default()
    };
    let entries = console.store.execute(request).await?.into_iter().map(ShownExecution::from);
    json_response(&shown(Vec::from_iter(entries), IN_BRIEF)?)
}

pub(super) async fn execution(
    State(console): Shared,
    viewer: Viewer,
    Path(id): Path<String>,
) -> Reply {
    let entry = console.execution(id, viewer.may(Permission::View)?).await?;
    json_response(&shown(ShownExecution::from(entry), IN_FULL)?)
}

#[derive(Deserialize)]
struct Reconciliation {
    execution_id: String,
    status: Finding,
    reason: Option<String>,
}

pub(super) async fn reconcile(State(console): Shared, viewer: Viewer, request: Request) -> Reply {
    let audience = viewer.may(Permission::Decide)?;
    let Reconciliation { execution_id, status, reason } =
        read_json("reconcile", request, MAX_MESSAGE_BYTES).await?;
    console.execution(execution_id.clone(), audience).await?;
    let by = Some(viewer.person.id);
    let outcome =
        console.store.execute(Reconcile { execution_id, status, result: None, by, reason });
    json_response(&json!({ "status": outcome.await?.status }))
}

pub(super) async fn audit(
    State(console): Shared,
    viewer: Viewer,
    Query(audit): Query<Audit>,
) -> Reply {
    let request = Audit { origins: viewer.may(Permission::View)?.0, ..audit };
    json_response(&shown(console.store.execute(request).await?, IN_FULL)?)
}

pub(super) async fn verify(State(console): Shared, viewer: Viewer) -> Reply {
    viewer.may(Permission::View)?;
    json_response(&console.verifier.verification().await?)
}

impl Console {
    /// A gate outside the audience does not exist.
    async fn gate(&self, pending_id: String, audience: &Audience) -> Result<GateState> {
        let unknown = Error::unknown_gate(&pending_id);
        let gate = self.store.execute(GateById { pending_id }).await?;
        if audience.covers(gate.entry.origin.as_ref()) { Ok(gate) } else { Err(unknown) }
    }

    async fn execution(&self, id: String, Audience(origins): Audience) -> Result<ExecutionEntry> {
        let only = Executions { execution_id: Some(id), origins, ..Executions::default() };
        self.store.execute(only).await?.pop().ok_or_else(|| Error::internal("no execution came"))
    }
}
