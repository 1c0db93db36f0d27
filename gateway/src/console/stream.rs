//! The event stream. A frame says only that there is something to read, and never what.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use futures_util::{StreamExt, stream};
use serde_json::json;
use tokio::time::timeout;

use super::Console;
use super::access::{Permission, Viewer};
use crate::feed::Changes;
use crate::server::Refusal;

const RECHECK_INTERVAL: Duration = Duration::from_secs(15);

struct Follower {
    console: Arc<Console>,
    headers: HeaderMap,
    changes: Changes,
    is_revoked: bool,
}

fn frame(name: &str, reason: Option<&str>) -> Event {
    Event::default().event(name).data(json!({ "reason": reason }).to_string())
}

fn resync(reason: &str) -> Event {
    frame("gating.resync_required", Some(reason))
}

pub(super) async fn follow(
    State(console): State<Arc<Console>>,
    viewer: Viewer,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    viewer.may(Permission::View)?;
    let ending = console.context.lifetime.ending.clone().cancelled_owned();
    let changes = console.context.feed.subscribe();
    let follower = Follower { console, headers, changes, is_revoked: false };
    let later = stream::unfold(follower, |mut it| async { Some((it.next().await?, it)) });
    let frames = stream::iter([resync("initial_sync")]).chain(later).take_until(ending);
    let frames = Sse::new(frames.map(Ok::<_, Infallible>)).keep_alive(KeepAlive::default());
    // Otherwise nginx holds the frames back.
    Ok(([("x-accel-buffering", "no")], frames).into_response())
}

impl Follower {
    async fn next(&mut self) -> Option<Event> {
        while !self.is_revoked {
            let page = timeout(RECHECK_INTERVAL, self.changes.next()).await.ok();
            // A token that is no longer in force is told nothing more.
            let viewer = self.console.viewer(&self.headers).await.ok()?;
            let Ok(audience) = viewer.may(Permission::View) else {
                self.is_revoked = true;
                return Some(frame("gating.access_revoked", None));
            };
            let Some(page) = page else { continue };
            if page.gap {
                return Some(resync("gap"));
            }
            if page.entries.iter().any(|entry| audience.covers(entry.event.origin.as_ref())) {
                return Some(frame("gating.changed", None));
            }
        }
        None
    }
}
