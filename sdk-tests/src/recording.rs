//! Steps run on the Rust target, and written down for the other targets to repeat.

use gatewright::canonical::Json;
use serde_json::{Value, json};

use crate::Placement;
use crate::host::Host;
use crate::tagged::tag_large_integers;

/// Noon on 1 January 2030, in UTC.
pub(crate) const START_MS: u64 = 1_893_499_200_000;
const SEED: &str = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";

/// One case, as far as it has run.
pub struct Recording<'a> {
    pub now_ms: u64,
    name: String,
    host: Host<'a>,
    steps: Vec<Value>,
}

impl<'a> Recording<'a> {
    pub fn new(name: impl Into<String>, placement: Placement<'a>) -> Self {
        Self { now_ms: START_MS, name: name.into(), host: Host::new(placement), steps: Vec::new() }
    }

    /// Runs a step, and gives `{answer | error, ran?, notified?}`.
    pub fn step(&mut self, op: &str, mut request: Value) -> Value {
        if op == "open" && request.get("seed").is_none() {
            request["seed"] = SEED.into();
        }
        tag_large_integers(&mut request);
        let observed = self.host.step(op, request.clone(), self.now_ms);
        let expect = Json::of(&observed).expect("an answer has a canonical form").to_string();
        self.steps
            .push(json!({ "op": op, "now_ms": self.now_ms, "request": request, "expect": expect }));
        observed
    }

    /// One line of a transcript.
    pub fn into_line(self) -> String {
        json!({ "name": self.name, "steps": self.steps }).to_string()
    }
}
