//! The page's files, which are compiled in.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::response::Redirect;
use axum::routing::get;

macro_rules! files {
    ($($type:literal: $($name:literal),+;)+) => {
        [$($(($name, $type, include_str!(concat!("../../console/", $name)))),+),+]
    };
}

const FILES: &[(&str, &str, &str)] = &files! {
    "text/html; charset=utf-8": "index.html";
    "image/svg+xml": "logo.svg";
    "text/css; charset=utf-8": "base.css", "controls.css", "console.css";
    "text/javascript; charset=utf-8": "main.js", "api.js", "dom.js", "parts.js", "timeline.js",
        "views/sign-in.js", "views/waiting.js", "views/gate.js", "views/decision.js",
        "views/executions.js", "views/execution.js", "views/audit.js";
};

pub(super) fn routes() -> Router {
    // Relative, so that it also holds under a reverse proxy's prefix.
    let to_page = get(Redirect::to("console/"));
    let routes = Router::new().route("/", to_page.clone()).route("/console", to_page);
    FILES.iter().fold(routes, |routes, &(name, content_type, text)| {
        let path = format!("/console/{}", name.trim_suffix("index.html"));
        routes.route(&path, get(([(CONTENT_TYPE, content_type)], text)))
    })
}
