//! The console: a page with no build step, and the routes that it calls.

mod access;
mod api;
mod page;
mod shown;
mod sign_in;
mod stream;
mod verifier;

use std::sync::Arc;

pub(crate) use access::Grant;
use axum::Router;
use axum::routing::{get, post};
use gatewright::Result;
pub(crate) use sign_in::ProxySignIn;

use crate::site::Site;
use crate::store::Store;
use crate::{Context, Greeting, Settings};

pub(crate) struct Console {
    context: Context,
    /// Apart from the agents', so that a long list does not hold up their calls.
    store: Store,
    access: access::Access,
    sign_in: sign_in::SignIn,
    verifier: verifier::Verifier,
}

impl Console {
    pub(crate) fn new(
        context: &Context,
        settings: &Settings,
        site: &Site,
        operator: &str,
    ) -> Result<Self> {
        Ok(Self {
            context: context.clone(),
            store: context.store.reopen()?,
            access: access::Access::new(settings)?,
            sign_in: sign_in::SignIn::new(settings, site.is_local.then(|| operator.to_owned()))?,
            verifier: verifier::Verifier::new(context.store.reopen()?),
        })
    }

    pub(crate) fn greeting(&self, site: &Site) -> Greeting {
        let console_url = site.console_url();
        let sign_in_url = self.sign_in.code().map(|code| format!("{console_url}#/sign-in/{code}"));
        Greeting { mcp_url: None, console_url, sign_in_url }
    }

    pub(crate) fn routes(self) -> Router {
        let gating = Router::new()
            .route("/pending", get(api::pending))
            .route("/gates/{id}", get(api::gate))
            .route("/decide", post(api::decide))
            .route("/executions", get(api::executions))
            .route("/executions/{id}", get(api::execution))
            .route("/reconcile", post(api::reconcile))
            .route("/audit", get(api::audit))
            .route("/verify", get(api::verify))
            .route("/stream", get(stream::follow));
        Router::new()
            .nest("/console/gating", gating)
            .route("/console/session", get(api::session).post(sign_in::redeem))
            .with_state(Arc::new(self))
            .merge(page::routes())
    }
}
