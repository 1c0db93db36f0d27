//! The store, for asynchronous code.

use std::sync::Arc;

use gatewright::gating::{Notification, RecordNotification};
use gatewright::operations::Operation;
use gatewright::{Error, Gatewright, HostOptions, Result};
use tokio::sync::oneshot;

use crate::Setup;
use crate::metrics::Metrics;
use crate::notify::Channels;
use crate::process::Lifetime;
use crate::site::Site;

#[derive(Clone)]
pub(crate) struct Store(Arc<Inner>);

struct Inner {
    gatewright: Gatewright,
    options: HostOptions,
    channels: Arc<Channels>,
    lifetime: Lifetime,
}

impl Store {
    pub(crate) fn open(
        setup: &Setup,
        site: &Site,
        metrics: &Arc<Metrics>,
        lifetime: &Lifetime,
    ) -> Result<Self> {
        let channels = Arc::new(Channels::new(&setup.settings.notify, metrics)?);
        let options = HostOptions {
            approval_url: site.approval_url(),
            notifies: Some(!channels.is_empty()),
            ..setup.store.clone()
        };
        let gatewright = Gatewright::open_hosted(options.clone(), setup.policy.clone(), None)?;
        Ok(Self(Arc::new(Inner { gatewright, options, channels, lifetime: lifetime.clone() })))
    }

    /// The same store by a connection of its own, for reads that would hold up the agents.
    pub(crate) fn reopen(&self) -> Result<Self> {
        let Inner { options, channels, lifetime, .. } = &*self.0;
        Ok(Self(Arc::new(Inner {
            gatewright: Gatewright::open_hosted(options.clone(), None, None)?,
            options: options.clone(),
            channels: Arc::clone(channels),
            lifetime: lifetime.clone(),
        })))
    }

    pub(crate) fn notifies(&self) -> bool {
        !self.0.channels.is_empty()
    }

    /// Runs one operation. Its notifications go out even if nobody waits for the answer any more.
    pub(crate) async fn execute<O>(&self, request: O) -> Result<O::Answer>
    where
        O: Operation<Answer: Send + 'static>,
    {
        let (sender, answer) = oneshot::channel();
        let (store, runtime) = (self.clone(), tokio::runtime::Handle::current());
        self.0.gatewright.execute_later(request, move |reply| {
            let _ = sender.send(reply.map(|(answer, notifications)| {
                let _within = runtime.enter();
                notifications.into_iter().for_each(|notification| store.send(notification));
                answer
            }));
        });
        answer.await.map_err(Error::internal)?
    }

    fn send(&self, notification: Notification) {
        let store = self.clone();
        self.0.lifetime.work.spawn(async move {
            let record = async |request: RecordNotification| {
                if let Err(error) = store.execute(request).await {
                    tracing::error!(%error, "a notification's outcome cannot be recorded");
                }
            };
            store.0.channels.deliver(&notification, record).await;
        });
    }
}
