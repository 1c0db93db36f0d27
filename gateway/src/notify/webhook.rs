//! A webhook, signed as the Standard Webhooks specification has it.

use std::time::UNIX_EPOCH;

use base64::prelude::{BASE64_STANDARD, Engine};
use gatewright::Result;
use gatewright::gating::{Disposition, Notification};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use url::Url;

use super::{post_json, web_client};
use crate::settings::{Secret, mistake};

/// The specification's least.
const MIN_KEY_BYTES: usize = 24;

pub(super) struct Webhook {
    client: reqwest::Client,
    url: Url,
    signer: Hmac<Sha256>,
}

impl Webhook {
    pub(super) fn new(url: &Secret, secret: &Secret, place: &str) -> Result<Self> {
        let key = BASE64_STANDARD.decode(secret.reveal()?.trim().trim_prefix("whsec_")).ok();
        let key = key.filter(|key| key.len() >= MIN_KEY_BYTES);
        let signer = key.and_then(|key| Hmac::new_from_slice(&key).ok()).ok_or_else(|| {
            let form =
                "must be 24 bytes or more in base64, such as `openssl rand -base64 32` gives";
            mistake(&format!("{place}.secret"), form)
        })?;
        Ok(Self { client: web_client()?, url: url.url(&format!("{place}.webhook"))?, signer })
    }

    pub(super) async fn send(&self, notification: &Notification) -> Disposition {
        let Ok(body) = serde_json::to_string(notification) else { return Disposition::NotSent };
        let id = format!("{}-{}", notification.gate.pending_id, notification.reminder.unwrap_or(0));
        let timestamp = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let signed =
            self.signer.clone().chain_update(format!("{id}.{timestamp}.")).chain_update(&body);
        let signature = BASE64_STANDARD.encode(signed.finalize().into_bytes());
        let request = (self.client.post(self.url.clone()))
            .header("webhook-id", id)
            .header("webhook-timestamp", timestamp)
            .header("webhook-signature", format!("v1,{signature}"));
        post_json(request, body).await
    }
}
