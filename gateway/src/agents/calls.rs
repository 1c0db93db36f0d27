//! A call's way through the gateway: to the core and, with a claim, once to its upstream.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use gatewright::Result;
use gatewright::gating::{
    Claim, Claimed, Complete, Executions, Origin, Outcome, Relay, Renew, Start, Status, StatusOf,
    Submit, Supplied, Won,
};
use gatewright::text::visible;
use rmcp::{Peer, RoleClient};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep};

use super::Caller;
use super::answer::Answer;
use crate::upstream::{Upstream, report};
use crate::{Context, Settings};

const DEFAULT_CONCURRENT_CALLS: u32 = 256;
/// How long a report is offered to a store that is away.
const REPORT_PATIENCE: Duration = Duration::from_secs(60);
const REPORT_PAUSE: Duration = Duration::from_millis(500);

pub(crate) struct Gateway {
    pub(super) context: Context,
    pub(super) upstreams: Vec<Arc<Upstream>>,
    pub(super) places: Arc<Semaphore>,
}

pub(super) struct Call {
    pub(super) caller: Caller,
    pub(super) tool: String,
    pub(super) args: Supplied,
    pub(super) idempotency_key: Option<String>,
}

impl Gateway {
    pub(crate) fn start(
        context: Context,
        upstreams: Vec<Arc<Upstream>>,
        settings: &Settings,
    ) -> Arc<Self> {
        let places =
            settings.max_concurrent_calls.map_or(DEFAULT_CONCURRENT_CALLS, NonZeroU32::get);
        let places = Arc::new(Semaphore::new((places as usize).min(Semaphore::MAX_PERMITS)));
        let gateway = Arc::new(Self { context, upstreams, places });
        for upstream in &gateway.upstreams {
            let task = Arc::clone(&gateway).keep_running_approved(Arc::clone(upstream));
            gateway.context.lifetime.background(task);
        }
        gateway
    }

    pub(super) fn upstream_of(&self, tool: &str) -> Option<&Arc<Upstream>> {
        self.upstreams.iter().find(|upstream| upstream.owns(tool))
    }

    pub(super) fn is_bound_for(origin: Option<&Origin>, upstream: &Upstream) -> bool {
        origin.is_some_and(|origin| origin.conversation_id.as_ref() == Some(&upstream.destination))
    }

    pub(super) async fn call(self: Arc<Self>, call: Call) -> Answer {
        let (agent, tool) = (call.caller.agent.clone(), call.tool.clone());
        let place = Arc::clone(&self.places).try_acquire_owned();
        let Some(place) = place.ok().filter(|_| !self.context.lifetime.ending.is_cancelled())
        else {
            let message =
                "the gateway has as many calls as it takes at once; send this again shortly";
            return self.noted(&agent, &tool, Instant::now(), Answer::denied("busy", message));
        };
        let gateway = Arc::clone(&self);
        let task = self.see_through(place, agent, tool, async move { gateway.admit(call).await });
        task.await.unwrap_or_else(|panic| gatewright::Error::internal(panic).into())
    }

    /// Runs a call as a task of its own, which goes on if its caller hangs up.
    pub(super) fn see_through(
        self: &Arc<Self>,
        place: OwnedSemaphorePermit,
        agent: String,
        tool: String,
        call: impl Future<Output = Result<Answer>> + Send + 'static,
    ) -> tokio::task::JoinHandle<Answer> {
        let gateway = Arc::clone(self);
        self.context.lifetime.work.spawn(async move {
            let (began, in_flight) = (Instant::now(), &gateway.context.metrics.calls_in_flight);
            in_flight.inc();
            let answer = call.await.unwrap_or_else(Answer::from);
            in_flight.dec();
            drop(place);
            gateway.noted(&agent, &tool, began, answer)
        })
    }

    fn noted(&self, agent: &str, tool: &str, began: Instant, answer: Answer) -> Answer {
        let upstream = self.upstream_of(tool);
        let status = match (answer.execution_id, answer.code.as_deref()) {
            (None, Some("busy")) => "busy".to_owned(),
            _ => answer.status.to_string(),
        };
        tracing::info!(
            agent = %visible(agent),
            // Any other name is an agent's own text, of any length.
            tool = upstream.filter(|it| it.has(tool)).map(|_| visible(tool)).as_deref(),
            execution_id = answer.execution_id.map(tracing::field::display),
            status,
            code = answer.code,
            ms = began.elapsed().as_micros() as f64 / 1000.0,
            "call"
        );
        let labels =
            [("upstream", upstream.map_or_default(|it| it.name.clone())), ("status", status)];
        self.context.metrics.calls.get_or_create(&labels).inc();
        answer
    }

    async fn admit(&self, Call { caller, tool, args, idempotency_key }: Call) -> Result<Answer> {
        let upstream = self.upstream_of(&tool);
        // Connecting comes first, since a server that starts anew may have other tools.
        let mut peer = match upstream {
            Some(upstream) => upstream.connected().await.ok(),
            None => None,
        };
        let destination = upstream.map_or_else(|| "mcp".to_owned(), |it| it.destination.clone());
        let submit = Submit {
            on_behalf_of: caller.on_behalf_of,
            idempotency_key: idempotency_key.map(|key| format!("{destination} {key}")),
            origin: Some(Origin {
                identity: caller.agent.clone(),
                conversation_id: Some(destination),
                interaction_id: None,
            }),
            relay: Some(Relay {
                token_issuer: caller.token_issuer,
                lacks_tool: upstream.is_none_or(|upstream| upstream.lacks(&tool)),
            }),
            ..Submit::new(&tool, args, caller.agent)
        };
        let store = &self.context.store;
        let mut claimed = store.execute(Start(submit)).await?;
        // A person's approval is spent only on an upstream that answers, with the same tool.
        if claimed.outcome.status == Status::Approved
            && let Some(upstream) = upstream
            && let Ok(answering) = upstream.refreshed().await
        {
            let execution_id = claimed.outcome.execution_id.into();
            claimed = store.execute(Claim { execution_id, tool: None }).await?;
            peer = Some(answering);
        }
        Ok(self.run(claimed, &tool, upstream.map(Arc::as_ref).zip(peer)).await)
    }

    /// Sends a call if the claim was won, and reports back.
    pub(super) async fn run(
        &self,
        claimed: Claimed,
        tool: &str,
        link: Option<(&Upstream, Peer<RoleClient>)>,
    ) -> Answer {
        let Some(Won { args, lease, renew_after_ms }) = claimed.won() else {
            return claimed.outcome.into();
        };
        let Renew { execution_id, token } = lease.clone();
        let report = match link {
            None => report::failure("upstream_unavailable", "the upstream cannot be reached"),
            Some((upstream, _)) if upstream.lacks(tool) => {
                report::failure("unknown_tool", "the upstream no longer has this tool")
            }
            Some((upstream, peer)) => tokio::select! {
                report = upstream.call(&peer, tool, &args) => report,
                () = self.context.lifetime.out_of_time.cancelled() => {
                    report::doubt("the gateway stopped before the upstream answered")
                }
                never = self.keep_lease(lease, Duration::from_millis(renew_after_ms)) => never,
            },
        };
        let reported = self.report(Complete { execution_id, token, ..report }).await;
        reported.map_or_else(
            |error| Answer::unrecorded(claimed.outcome.execution_id, error),
            Answer::from,
        )
    }

    async fn keep_lease(&self, lease: Renew, interval: Duration) -> ! {
        loop {
            sleep(interval).await;
            // If renewals keep failing, the call becomes `unknown`, and its report still settles it.
            let _ = self.context.store.execute(lease.clone()).await;
        }
    }

    async fn report(&self, report: Complete) -> Result<Outcome> {
        let began = Instant::now();
        loop {
            match self.context.store.execute(report.clone()).await {
                Err(error) if error.is_failure() && began.elapsed() < REPORT_PATIENCE => {
                    sleep(REPORT_PAUSE).await;
                }
                settled => return settled,
            }
        }
    }

    pub(super) async fn status(&self, caller: Caller, execution_id: String) -> Result<Answer> {
        let store = &self.context.store;
        let asked = StatusOf { execution_id: execution_id.clone(), agent: Some(caller.agent) };
        let outcome = store.execute(asked).await?;
        if outcome.status != Status::Approved {
            return Ok(outcome.into());
        }
        let only = Executions { execution_id: Some(execution_id), ..Executions::default() };
        let origin = store.execute(only).await?.pop().and_then(|entry| entry.origin);
        let mut answer = Answer::from(outcome);
        if !self.upstreams.iter().any(|upstream| Self::is_bound_for(origin.as_ref(), upstream)) {
            let message = "This call is approved, but it was made to another server, or to this one \
                           under another command, directory or environment. It runs when that is back.";
            answer.message = Some(message.to_owned());
        }
        Ok(answer)
    }
}
