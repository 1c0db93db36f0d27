//! The Rust target: what an SDK does with a step, with no other language in between.

use gatewright::canonical::{self, Document, Json, Limits, Sent};
use gatewright::operations::{self, Message};
use gatewright::policy::Call;
use gatewright::{Gatewright, HostOptions, Policy};
use serde_json::{Value, json};

use crate::Placement;
use crate::tagged::to_document;

/// An answer, or an error as data.
type Reply = Result<Value, Value>;

pub struct Host<'a> {
    placement: Placement<'a>,
    policy: Option<Policy>,
    instance: Option<Instance>,
    now_ms: u64,
    ran: Vec<Value>,
    notified: Vec<Value>,
}

#[derive(Clone)]
struct Instance {
    gatewright: Gatewright,
    notify: Option<Value>,
    conflict_lookup: Option<Value>,
}

fn take(request: &mut Value, field: &str) -> Option<Value> {
    request.as_object_mut()?.remove(field)
}

fn as_data(error: gatewright::Error) -> Value {
    json!(error)
}

fn envelope(value: &Value) -> Sent {
    to_document(value, Limits::ENVELOPE)
}

fn borrowed(sent: &mut Sent) -> Sent<&mut Document> {
    sent.as_mut().map_err(|errors| errors.clone())
}

fn take_args(request: &mut Value) -> Option<Sent> {
    let raw = take(request, "args_json")
        .map(|json| Document::parse(json.as_str().expect("`args_json` is text")));
    raw.or_else(|| take_payload(request, "args"))
}

fn take_payload(request: &mut Value, field: &str) -> Option<Sent> {
    take(request, field).map(|value| to_document(&value, Limits::ARGUMENTS))
}

fn read_reply(text: &str) -> Value {
    serde_json::from_str(text).expect("a reply is JSON")
}

fn answer_of(mut reply: Value) -> Reply {
    take(&mut reply, "error").map_or_else(|| Ok(reply["answer"].take()), Err)
}

impl<'a> Host<'a> {
    pub fn new(placement: Placement<'a>) -> Self {
        Self {
            placement,
            policy: None,
            instance: None,
            now_ms: 0,
            ran: Vec::new(),
            notified: Vec::new(),
        }
    }

    /// Gives `{answer | error, ran?, notified?}`.
    pub fn step(&mut self, op: &str, request: Value, now_ms: u64) -> Value {
        self.now_ms = now_ms;
        let mut observed = match self.perform(op, request) {
            Ok(answer) => json!({ "answer": answer }),
            Err(error) => json!({ "error": error }),
        };
        for (name, calls) in [("ran", &mut self.ran), ("notified", &mut self.notified)] {
            if !calls.is_empty() {
                observed[name] = std::mem::take(calls).into();
            }
        }
        observed
    }

    fn perform(&mut self, op: &str, mut request: Value) -> Reply {
        let normalize = request["normalize"] == true;
        match op {
            "canonicalize" | "fingerprint" => {
                let mut value = to_document(&request["value"], Limits::ARGUMENTS);
                let text =
                    canonical::canonicalize(borrowed(&mut value), normalize).map_err(as_data)?;
                Ok(if op == "fingerprint" {
                    json!(canonical::Digest::of(text))
                } else {
                    json!(text)
                })
            }
            "advise" | "verify_grant" | "lint_text" | "policy_schema" => {
                answer_of(read_reply(&operations::dispatch(self.message(op, &request, None, None))))
            }
            "parse" => self.parse(request),
            "check" => Ok(self.check(request)),
            "policy.explain" => {
                let args = take_args(&mut request);
                let message = self.message("explain", &request, args, None);
                answer_of(read_reply(&operations::dispatch_policy(self.policy(), message)))
            }
            "open" => self.open(request),
            "run" | "resume" => self.run(op, request),
            "set_policy" => {
                let description = self.on_policy("describe", &json!({}))?;
                ["text", "format", "tools"]
                    .iter()
                    .for_each(|field| request[field] = description[field].clone());
                self.send(op, &request, None)
            }
            "policy" => Ok(json!({ "version": self.send(op, &request, None)?["version"] })),
            "wait" => Ok(
                self.send("progress", &json!({ "id": request["execution_id"] }), None)?["outcome"]
                    .take(),
            ),
            "wait_for_gate" => {
                Ok(self.send("progress", &json!({ "id": request["pending_id"] }), None)?["gate"]
                    .take())
            }
            "close" => Ok(json!(self.instance().gatewright.close())),
            // An edit is no payload: a flaw in it is an error, and not an outcome.
            "decide" => self.send(op, &request, None),
            _ => match op.strip_prefix("policy.") {
                Some(op) => self.on_policy(op, &request),
                None => {
                    let payload =
                        take_args(&mut request).or_else(|| take_payload(&mut request, "result"));
                    self.send(op, &request, payload)
                }
            },
        }
    }

    fn policy(&self) -> &Policy {
        self.policy.as_ref().expect("an earlier step has parsed a policy")
    }

    fn instance(&self) -> Instance {
        self.instance.clone().expect("an earlier step has opened an instance")
    }

    fn message(
        &self,
        op: &str,
        request: &Value,
        payload: Option<Sent>,
        lookup: Option<Value>,
    ) -> Message {
        let message =
            json!({ "op": op, "request": request, "now_ms": self.now_ms, "lookup": lookup });
        Message::read(borrowed(&mut envelope(&message)), payload)
    }

    fn parse(&mut self, mut request: Value) -> Reply {
        let text = take(&mut request, "text").expect("`parse` has `text`");
        let text = text.as_str().expect("`text` is text").as_bytes();
        let policy =
            operations::parse_policy(text, borrowed(&mut envelope(&request))).map_err(as_data)?;
        let policy = self.policy.insert(policy);
        Ok(json!({ "version": policy.version(), "warnings": policy.warnings() }))
    }

    fn check(&self, mut request: Value) -> Value {
        let mut args = take_args(&mut request).unwrap_or_else(|| Ok(Document::empty_object()));
        let context =
            take_payload(&mut request, "context").map(|context| context.expect("a sound context"));
        let call = Call {
            tool: request["tool"].as_str().expect("`check` has `tool`"),
            agent: request["agent"].as_str(),
            on_behalf_of: request["on_behalf_of"].as_str(),
            context: context.as_ref(),
        };
        read_reply(
            Json::of(&self.policy().check(&call, borrowed(&mut args))).expect("a verdict").as_str(),
        )
    }

    fn on_policy(&self, op: &str, request: &Value) -> Reply {
        answer_of(read_reply(&operations::dispatch_policy(
            self.policy(),
            self.message(op, request, None, None),
        )))
    }

    fn open(&mut self, mut request: Value) -> Reply {
        let [policy, snapshot, notify, conflict_lookup] =
            ["policy", "snapshot", "notify", "conflict_lookup"]
                .map(|field| take(&mut request, field));
        request["notifies"] = notify.is_some().into();
        request["looks_up"] = conflict_lookup.is_some().into();
        request["now_ms"] = self.now_ms.into();
        let mut options = HostOptions::read(borrowed(&mut envelope(&request))).map_err(as_data)?;
        (self.placement)(&mut options);
        let (policy, snapshot) =
            (policy.map(|_| self.policy().clone()), snapshot.as_ref().and_then(Value::as_str));
        let gatewright = Gatewright::open_hosted(options, policy, snapshot).map_err(as_data)?;
        self.instance = Some(Instance { gatewright, notify, conflict_lookup });
        Ok(Value::Null)
    }

    fn run(&mut self, op: &str, mut request: Value) -> Reply {
        let mut does = take(&mut request, "does").expect("the step says what the tool `does`");
        let args = take_args(&mut request);
        let mut outcome = self.send(if op == "run" { "start" } else { "claim" }, &request, args)?;
        let [token, args, _] =
            ["token", "args", "renew_after_ms"].map(|field| take(&mut outcome, field));
        let Some(token @ Value::String(_)) = token else { return Ok(outcome) };
        self.ran.extend(args);
        let report = json!({ "execution_id": outcome["execution_id"], "token": token, "error": does["raises"] });
        self.send("complete", &report, take_payload(&mut does, "returns"))
    }

    fn send(&mut self, op: &str, request: &Value, payload: Option<Sent>) -> Reply {
        let Instance { gatewright, notify, conflict_lookup } = self.instance();
        let mut reply = read_reply(&gatewright.dispatch(self.message(op, request, payload, None)));
        if let Some(does) = conflict_lookup.filter(|_| reply.get("lookup").is_some()) {
            let lookup = json!({ "found": does["returns"], "error": does["raises"]["message"] });
            reply = read_reply(&gatewright.dispatch(self.message(op, request, None, Some(lookup))));
        }
        for notification in reply["notifications"].as_array().into_iter().flatten() {
            let does = notify.as_ref().expect("only a host with a notifier gets notifications");
            self.notified.push(notification.clone());
            let pending_id = &notification["gate"]["pending_id"];
            let record = json!({ "pending_id": pending_id, "error": does["raises"]["message"] });
            self.send("record_notification", &record, take_payload(&mut does.clone(), "returns"))?;
        }
        answer_of(reply)
    }
}
