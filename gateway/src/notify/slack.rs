//! A Slack incoming webhook.

use gatewright::Result;
use gatewright::gating::{Disposition, Notification};
use gatewright::text::clipped;
use serde_json::json;
use url::Url;

use super::summary::Summary;
use super::{post_json, web_client};
use crate::settings::Secret;

/// Slack refuses a section of more than 3,000.
const SECTION_CHARS: usize = 2900;

pub(super) struct Slack {
    client: reqwest::Client,
    url: Url,
}

/// The three characters with which Slack's text makes a link or a mention.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

impl Slack {
    pub(super) fn new(url: &Secret, place: &str) -> Result<Self> {
        Ok(Self { client: web_client()?, url: url.url(&format!("{place}.slack"))? })
    }

    pub(super) async fn send(&self, notification: &Notification) -> Disposition {
        let Summary { title, lines } = notification.into();
        let section = |text| json!({ "type": "section", "text": text });
        let words = escaped(&format!("{title}\n{}", lines.join("\n")));
        let link = notification.gate.approval_url.as_ref().map(|url| {
            section(
                json!({ "type": "mrkdwn", "text": format!("<{}|Open the request>", escaped(url)) }),
            )
        });
        let plain = section(
            json!({ "type": "plain_text", "text": clipped(&words, SECTION_CHARS), "emoji": false }),
        );
        let body = json!({
            "text": escaped(&title),
            "mrkdwn": false,
            "unfurl_links": false,
            "blocks": Vec::from_iter([plain].into_iter().chain(link)),
        });
        post_json(self.client.post(self.url.clone()), body.to_string()).await
    }
}
