//! Running calls once they are approved, whichever process took them and whoever approved.

use std::sync::Arc;
use std::time::Duration;

use gatewright::gating::{Claim, ExecutionEntry, Executions, GatingOutcome, Status};
use gatewright::{Error, Result};
use tokio::time::timeout;

use super::Gateway;
use crate::upstream::Upstream;

/// How soon a call is tried again whose upstream was down.
const RETRY_INTERVAL: Duration = Duration::from_secs(5);
/// Each entry holds its arguments.
const PAGE: u32 = 50;

impl Gateway {
    pub(super) async fn keep_running_approved(self: Arc<Self>, upstream: Arc<Upstream>) {
        let mut changes = self.context.feed.subscribe();
        loop {
            // The cause is in the log, and the calls stay approved.
            let _ = self.run_approved(&upstream).await;
            let approval = changes.until(|event| event.outcome == GatingOutcome::Approved);
            let _ = timeout(RETRY_INTERVAL, approval).await;
        }
    }

    async fn run_approved(self: &Arc<Self>, upstream: &Arc<Upstream>) -> Result<()> {
        let mut request = Executions {
            status: Some(Status::Approved),
            limit: Some(PAGE),
            ..Executions::default()
        };
        loop {
            let mut page = self.context.store.execute(request.clone()).await?;
            let last = page.get(PAGE as usize - 1).map(|entry| entry.execution_id);
            page.retain(|entry| Self::is_bound_for(entry.origin.as_ref(), upstream));
            if !page.is_empty() {
                self.run_each(page, upstream).await?;
            }
            let Some(last) = last else { return Ok(()) };
            request.after_execution_id = Some(last.into());
        }
    }

    async fn run_each(
        self: &Arc<Self>,
        calls: Vec<ExecutionEntry>,
        upstream: &Arc<Upstream>,
    ) -> Result<()> {
        // A tool that has changed without a word cancels its calls here.
        let peer = upstream.refreshed().await?;
        for ExecutionEntry { execution_id, agent, tool, .. } in calls {
            let place = Arc::clone(&self.places).acquire_owned().await.map_err(Error::internal)?;
            let (gateway, upstream, peer) = (Arc::clone(self), Arc::clone(upstream), peer.clone());
            self.see_through(place, agent, tool.clone(), async move {
                let claim = Claim { execution_id: execution_id.into(), tool: None };
                let claimed = gateway.context.store.execute(claim).await?;
                Ok(gateway.run(claimed, &tool, Some((&upstream, peer))).await)
            });
        }
        Ok(())
    }
}
