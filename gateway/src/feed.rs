//! One reader of the audit, which tells the rest of the process what any process has changed.

use std::sync::Arc;
use std::time::Duration;

use gatewright::Result;
use gatewright::audit::{Audit, AuditEvent, AuditPage};
use gatewright::gating::AuditId;
use gatewright::limits::{MAX_AUDIT_PAGE, POLL_INTERVAL_MS};
use tokio::sync::broadcast;

use crate::process::Lifetime;
use crate::store::Store;

/// How many pages a listener may fall behind before it has to start afresh.
const BACKLOG: usize = 32;
const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(crate) struct Feed(broadcast::Sender<Arc<AuditPage>>);

pub(crate) struct Changes(broadcast::Receiver<Arc<AuditPage>>);

impl Feed {
    pub(crate) async fn follow(store: &Store, lifetime: &Lifetime) -> Result<Self> {
        let newest = store.execute(Audit { limit: Some(1), ..Audit::default() }).await?;
        let feed = Self(broadcast::Sender::new(BACKLOG));
        lifetime.background(feed.clone().publish(store.clone(), newest.next_cursor));
        Ok(feed)
    }

    async fn publish(self, store: Store, mut cursor: Option<AuditId>) {
        loop {
            let next = Audit {
                limit: Some(MAX_AUDIT_PAGE),
                after_audit_id: cursor.map(String::from),
                from_start: Some(true),
                ..Audit::default()
            };
            let page = match store.execute(next).await {
                Ok(page) => page,
                Err(error) => {
                    tracing::error!(%error, "the store cannot be read");
                    tokio::time::sleep(PAUSE_AFTER_ERROR).await;
                    continue;
                }
            };
            let is_full = page.entries.len() == MAX_AUDIT_PAGE as usize;
            cursor = page.next_cursor;
            if page.gap || !page.entries.is_empty() {
                let _ = self.0.send(Arc::new(page));
            }
            if !is_full {
                tokio::time::sleep(Duration::from_millis(POLL_INTERVAL_MS)).await;
            }
        }
    }

    pub(crate) fn subscribe(&self) -> Changes {
        Changes(self.0.subscribe())
    }
}

impl Changes {
    /// The next entries. `gap` says that some before them were missed.
    pub(crate) async fn next(&mut self) -> Arc<AuditPage> {
        match self.0.recv().await {
            Ok(page) => page,
            Err(broadcast::error::RecvError::Lagged(_)) => {
                Arc::new(AuditPage { entries: Vec::new(), next_cursor: None, gap: true })
            }
            Err(broadcast::error::RecvError::Closed) => std::future::pending().await,
        }
    }

    /// Waits for an entry of some kind, or for a gap that may hide one.
    pub(crate) async fn until(&mut self, is_wanted: impl Fn(&AuditEvent) -> bool) {
        loop {
            let page = self.next().await;
            if page.gap || page.entries.iter().any(|entry| is_wanted(&entry.event)) {
                return;
            }
        }
    }
}
