//! Mail, over SMTP.

use gatewright::Result;
use gatewright::gating::{Disposition, Notification};
use lettre::message::header::ContentType;
use lettre::message::{Mailbox, MessageBuilder};
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use url::Url;

use super::summary::Summary;
use crate::settings::{Secret, mistake};

pub(super) struct Mail {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    envelope: MessageBuilder,
}

impl Mail {
    pub(super) fn new(url: &Secret, from: &Mailbox, to: &[Mailbox], place: &str) -> Result<Self> {
        let refusal = || {
            let form = "must be an address such as smtps://user:password@mail.example";
            mistake(&format!("{place}.smtp"), form)
        };
        let mut url = Url::parse(&url.reveal()?).map_err(|_| refusal())?;
        // The library would send a password across the network in the clear.
        let is_local = matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
        if url.scheme() == "smtp" && !is_local && url.query_pairs().all(|(name, _)| name != "tls") {
            url.query_pairs_mut().append_pair("tls", "required");
        }
        let transport = AsyncSmtpTransport::<Tokio1Executor>::from_url(url.as_str());
        let envelope =
            to.iter().cloned().fold(Message::builder().from(from.clone()), MessageBuilder::to);
        Ok(Self { transport: transport.map_err(|_| refusal())?.build(), envelope })
    }

    pub(super) async fn send(&self, notification: &Notification) -> Disposition {
        let Summary { title, lines } = notification.into();
        let link =
            notification.gate.approval_url.as_ref().map_or_default(|url| format!("\n{url}\n"));
        let message = (self.envelope.clone().subject(title).message_id(None))
            .header(ContentType::TEXT_PLAIN)
            .body(format!("{}\n{link}", lines.join("\n")));
        let Ok(message) = message else { return Disposition::NotSent };
        match self.transport.send(message).await {
            Ok(_) => Disposition::Acknowledged,
            Err(error) if let Some(status) = error.status() => {
                tracing::warn!(%status, "a notification was refused");
                Disposition::NotDelivered
            }
            Err(error) if error.is_client() || error.is_tls() => Disposition::NotSent,
            Err(_) => Disposition::Unknown,
        }
    }
}
