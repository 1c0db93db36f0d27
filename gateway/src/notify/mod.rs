//! Telling people that a gate waits for them. Each notification is sent once, and audited.

mod mail;
mod slack;
mod summary;
mod webhook;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use gatewright::audit::{Audit, EventType};
use gatewright::gating::{Announce, Disposition, Notification, RecordNotification, Sweep};
use gatewright::limits::MAX_AUDIT_PAGE;
use gatewright::{Error, Result};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::Semaphore;

use crate::Context;
use crate::metrics::Metrics;
use crate::settings::{Secret, mistake};

const TIMEOUT: Duration = Duration::from_secs(10);
const SWEEP_INTERVAL: Duration = Duration::from_secs(1);
/// How many notifications are under way to one channel.
const CONCURRENT_SENDS: usize = 8;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with a `webhook`, `slack` or `smtp`")]
pub(crate) struct ChannelSettings {
    webhook: Option<Secret>,
    secret: Option<Secret>,
    slack: Option<Secret>,
    smtp: Option<Secret>,
    from: Option<lettre::message::Mailbox>,
    to: Option<Vec<lettre::message::Mailbox>>,
    /// Only the gates that are for one of these.
    approvers: Option<Vec<String>>,
}

enum Carrier {
    Webhook(webhook::Webhook),
    Slack(slack::Slack),
    Mail(Box<mail::Mail>),
}

struct Channel {
    name: String,
    carrier: Carrier,
    approvers: Option<Vec<String>>,
    places: Semaphore,
}

pub(crate) struct Channels {
    channels: Vec<Channel>,
    metrics: Arc<Metrics>,
}

impl ChannelSettings {
    pub(crate) fn secrets(&self) -> impl Iterator<Item = &Secret> {
        [&self.webhook, &self.secret, &self.slack, &self.smtp].into_iter().flatten()
    }

    fn carrier(&self, place: &str) -> Result<Carrier> {
        let Self { webhook, secret, slack, smtp, from, to, .. } = self;
        Ok(match (webhook, secret, slack, smtp, from, to) {
            (Some(url), Some(secret), None, None, None, None) => {
                Carrier::Webhook(webhook::Webhook::new(url, secret, place)?)
            }
            (None, None, Some(url), None, None, None) => {
                Carrier::Slack(slack::Slack::new(url, place)?)
            }
            (None, None, None, Some(url), Some(from), Some(to)) if !to.is_empty() => {
                Carrier::Mail(mail::Mail::new(url, from, to, place)?.into())
            }
            _ => {
                let forms = "takes `webhook` and `secret`; or `slack`; or `smtp`, `from` and `to`";
                return Err(mistake(place, forms));
            }
        })
    }
}

impl Channel {
    fn wants(&self, Notification { gate, .. }: &Notification) -> bool {
        let confirmer = gate.on_behalf_of.iter().filter(|_| gate.self_confirm);
        let mut deciders = gate.approvers.iter().chain(confirmer);
        self.approvers.as_ref().is_none_or(|own| deciders.any(|id| own.contains(id)))
    }

    async fn send(&self, notification: &Notification) -> Disposition {
        let _place = self.places.acquire().await;
        let sent = async {
            match &self.carrier {
                Carrier::Webhook(webhook) => webhook.send(notification).await,
                Carrier::Slack(slack) => slack.send(notification).await,
                Carrier::Mail(mail) => mail.send(notification).await,
            }
        };
        tokio::time::timeout(TIMEOUT, sent).await.unwrap_or(Disposition::Unknown)
    }
}

impl Channels {
    pub(crate) fn new(
        settings: &BTreeMap<String, ChannelSettings>,
        metrics: &Arc<Metrics>,
    ) -> Result<Self> {
        let channel = |(name, settings): (&String, &ChannelSettings)| {
            Ok(Channel {
                name: name.clone(),
                carrier: settings.carrier(&format!("notify.{name}"))?,
                approvers: settings.approvers.clone(),
                places: Semaphore::new(CONCURRENT_SENDS),
            })
        };
        let channels = settings.iter().map(channel).collect::<Result<_>>()?;
        Ok(Self { channels, metrics: Arc::clone(metrics) })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.channels.is_empty()
    }

    /// Sends to each channel that wants it, and gives each outcome to `record`.
    pub(crate) async fn deliver<F: Future<Output = ()>>(
        &self,
        notification: &Notification,
        record: impl Fn(RecordNotification) -> F,
    ) {
        let pending_id = notification.gate.pending_id;
        let record = |channel: Option<&str>, disposition: Disposition| {
            tracing::info!(%pending_id, channel, %disposition, "notification");
            let labels = [
                ("channel", channel.unwrap_or_default().to_owned()),
                ("disposition", disposition.to_string()),
            ];
            self.metrics.notifications.get_or_create(&labels).inc();
            let delivery = json!({ "disposition": disposition, "route_id": channel });
            record(RecordNotification {
                pending_id: pending_id.into(),
                delivery: Some(delivery.into()),
                error: None,
            })
        };
        let mut sends = Vec::new();
        for channel in self.channels.iter().filter(|channel| channel.wants(notification)) {
            sends.push(async {
                record(Some(&channel.name), channel.send(notification).await).await
            });
        }
        if futures_util::future::join_all(sends).await.is_empty() {
            record(None, Disposition::NotSent).await;
        }
    }
}

/// Sends reminders, and announces the gates that a process with no channels has opened. A process
/// with none of its own does neither, since it would use them up unsent.
pub(crate) fn keep_people_informed(context: &Context) {
    if !context.store.notifies() {
        return;
    }
    let store = context.store.clone();
    context.lifetime.background(async move {
        loop {
            // The feed logs a store that fails.
            let _ = store.execute(Sweep::default()).await;
            tokio::time::sleep(SWEEP_INTERVAL).await;
        }
    });
    let (store, mut changes) = (context.store.clone(), context.feed.subscribe());
    context.lifetime.background(async move {
        let recent = store.execute(Audit { limit: Some(MAX_AUDIT_PAGE), ..Audit::default() }).await;
        let mut entries = recent.map_or_default(|page| page.entries);
        loop {
            let opened =
                entries.iter().filter(|it| it.event.event_type == EventType::PendingCreated);
            for pending_id in Vec::from_iter(opened.filter_map(|entry| entry.event.pending_id)) {
                let _ = store.execute(Announce { pending_id: pending_id.into() }).await;
            }
            entries.clone_from(&changes.next().await.entries);
        }
    });
}

/// A redirect is not followed, since it would carry the request to a place that nobody named.
fn web_client() -> Result<reqwest::Client> {
    reqwest::Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .build()
        .map_err(Error::internal)
}

async fn post_json(request: reqwest::RequestBuilder, body: String) -> Disposition {
    match request.header("content-type", "application/json").body(body).send().await {
        Ok(response) if response.status().is_success() => Disposition::Acknowledged,
        Ok(response) => {
            tracing::warn!(status = response.status().as_u16(), "a notification was refused");
            Disposition::NotDelivered
        }
        Err(error) if error.is_connect() || error.is_builder() => Disposition::NotSent,
        Err(_) => Disposition::Unknown,
    }
}
