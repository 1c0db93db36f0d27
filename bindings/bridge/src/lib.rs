//! Everything that the Node addon and the wasm module have in common.
//!
//! Parameters arrive on a [`Tape`], and answers leave as text. A policy or an engine stays here,
//! and JavaScript holds its number. Each JavaScript thread has its own numbers and buffers, and
//! nothing here calls back into JavaScript, so no call can interrupt another.

mod integers;
mod relay;
mod tape;
mod verdict;

use std::cell::RefCell;
use std::sync::Arc;

use gatewright::canonical::{self, Builder, Limits};
use gatewright::operations::{self, Message};
use gatewright::policy::{Call, DenialCode, Effect, Policy};
pub use gatewright::{Error, Result};
use gatewright::{ErrorCode, Gatewright, HostOptions, Keyword};
use relay::Relay;
use serde_json::json;
use slab::Slab;
pub use tape::Tape;

/// The number of a policy or an engine.
pub type Handle = u32;

enum Held {
    Policy(Policy),
    Engine(Engine),
}

/// An open instance, and the way to its host object if it has one.
pub struct Engine {
    gatewright: Gatewright,
    relay: Option<Arc<Relay>>,
}

#[derive(Default)]
struct Thread {
    held: Holdings,
    request: Builder,
    payload: Builder,
    verdict: String,
}

thread_local! {
    static THREAD: RefCell<Thread> = RefCell::default();
}

#[derive(Default)]
struct Holdings(Slab<Held>);

impl Holdings {
    #[inline]
    fn policy(&self, handle: Handle) -> Result<&Policy> {
        match self.0.get(handle as usize) {
            Some(Held::Policy(policy)) => Ok(policy),
            _ => Err(Error::new(ErrorCode::Closed, "this Policy has been closed")),
        }
    }

    fn engine(&self, handle: Handle) -> Result<&Gatewright> {
        match self.0.get(handle as usize) {
            Some(Held::Engine(engine)) => Ok(&engine.gatewright),
            _ => Err(Error::new(ErrorCode::Closed, "this Gatewright has been closed")),
        }
    }

    fn relay(&self, handle: Handle) -> Result<&Relay> {
        match self.0.get(handle as usize) {
            Some(Held::Engine(Engine { relay: Some(relay), .. })) => Ok(relay),
            _ => Err(Error::internal("this is no engine on a host object")),
        }
    }
}

fn hold(held: Held) -> Handle {
    THREAD.with_borrow_mut(|thread| thread.held.0.insert(held) as Handle)
}

/// Frees a policy, or closes an engine.
pub fn release(handle: Handle) {
    let held = THREAD.with_borrow_mut(|thread| thread.held.0.try_remove(handle as usize));
    if let Some(Held::Engine(engine)) = held {
        engine.gatewright.close();
    }
}

/// An error as the message of a JavaScript exception.
pub fn thrown(error: &Error) -> String {
    json!(error).to_string()
}

/// The limits and words that JavaScript needs, as JSON.
pub fn constants() -> String {
    let limits = |Limits { bytes, depth }| json!({ "bytes": bytes, "depth": depth });
    json!({
        "arguments": limits(Limits::ARGUMENTS),
        "envelope": limits(Limits::ENVELOPE),
        "effects": Effect::ALL,
        "codes": DenialCode::ALL,
    })
    .to_string()
}

/// Tape: the value.
pub fn canonicalize(mut tape: Tape<'_>, normalize: bool) -> Result<String> {
    THREAD.with_borrow_mut(|Thread { payload, .. }| {
        canonical::canonicalize(tape.required().document(payload, Limits::ARGUMENTS), normalize)
    })
}

/// Tape: the value.
pub fn fingerprint(mut tape: Tape<'_>, normalize: bool) -> Result<canonical::Digest> {
    THREAD.with_borrow_mut(|Thread { payload, .. }| {
        canonical::fingerprint(tape.required().document(payload, Limits::ARGUMENTS), normalize)
    })
}

/// Tape: the text, and the options.
pub fn parse_policy(mut tape: Tape<'_>) -> Result<Handle> {
    let text = tape.required().bytes("text")?;
    let policy = THREAD.with_borrow_mut(|Thread { request, .. }| {
        operations::parse_policy(text, tape.required().document(request, Limits::ENVELOPE))
    })?;
    Ok(hold(Held::Policy(policy)))
}

/// Tape: the tool, agent, person, context and arguments. `deliver` gets the verdict.
#[inline]
pub fn check<T>(policy: Handle, mut tape: Tape<'_>, deliver: impl FnOnce(&str) -> T) -> Result<T> {
    const KEPT_BYTES: usize = 1 << 20;

    THREAD.with_borrow_mut(|Thread { held, request, payload, verdict }| {
        let tool = tape.required().text("tool")?;
        let agent = tape.optional().map(|name| name.text("agent")).transpose()?;
        let on_behalf_of = tape.optional().map(|name| name.text("on_behalf_of")).transpose()?;
        let context = (tape.optional().map(|value| value.document(request, Limits::ARGUMENTS)))
            .transpose()
            .map_err(|errors| Error::from_input_errors(ErrorCode::InvalidRequest, errors))?;
        let call = Call { tool, agent, on_behalf_of, context: context.as_deref() };
        let args = tape.required().document(payload, Limits::ARGUMENTS);

        let decided = held.policy(policy)?.check(&call, args);
        verdict::write(&decided, payload.last_built(), verdict);
        payload.recycle(decided.arguments.map_or_default(|arguments| arguments.text));
        let delivered = deliver(verdict);
        verdict.clear();
        verdict.shrink_to(KEPT_BYTES);
        Ok(delivered)
    })
}

impl Thread {
    fn message(&mut self, mut tape: Tape<'_>) -> Message {
        let message = tape.required().document(&mut self.request, Limits::ENVELOPE);
        let payload = tape
            .optional()
            .map(|value| value.document(&mut self.payload, Limits::ARGUMENTS).cloned());
        Message::read(message, payload)
    }
}

/// Tape: a message, and its payload. It is for a policy, an engine or, with no handle, neither.
pub fn dispatch(target: Option<Handle>, tape: Tape<'_>) -> Result<String> {
    THREAD.with_borrow_mut(|thread| {
        let message = thread.message(tape);
        Ok(integers::marked(match target {
            None => operations::dispatch(message),
            Some(handle) => match thread.held.engine(handle) {
                Ok(engine) => engine.dispatch(message),
                Err(_) => operations::dispatch_policy(thread.held.policy(handle)?, message),
            },
        }))
    })
}

/// As [`dispatch`], on the store's own thread.
#[cfg(not(target_arch = "wasm32"))]
pub fn dispatch_later(
    engine: Handle,
    tape: Tape<'_>,
    done: impl FnOnce(Result<String>) + Send + 'static,
) {
    THREAD.with_borrow_mut(|thread| {
        let message = thread.message(tape);
        match thread.held.engine(engine) {
            Ok(engine) => engine.dispatch_later(message, |reply| done(Ok(integers::marked(reply)))),
            Err(error) => done(Err(error)),
        }
    });
}

/// Whether an engine's operations may block.
pub fn does_io(engine: Handle) -> bool {
    THREAD.with_borrow(|thread| thread.held.engine(engine).is_ok_and(Gatewright::does_io))
}

/// Replaces an engine's copy of its host object's records.
pub fn supply_records(engine: Handle, records: &str) -> Result<()> {
    THREAD.with_borrow(|thread| thread.held.relay(engine)?.supply(records))
}

/// What an engine's last operation changed, for its host object to commit.
pub fn take_changes(engine: Handle) -> Result<String> {
    THREAD.with_borrow(|thread| thread.held.relay(engine).map(Relay::take_changes))
}

/// What opening needs, in a form that can move to another thread.
pub struct Opening {
    options: HostOptions,
    policy: Option<Policy>,
    snapshot: Option<String>,
    records: Option<String>,
}

impl Opening {
    /// Tape: the options, a snapshot, and a host object's records.
    pub fn read(policy: Option<Handle>, mut tape: Tape<'_>) -> Result<Self> {
        THREAD.with_borrow_mut(|Thread { held, request, .. }| {
            Ok(Self {
                options: HostOptions::read(tape.required().document(request, Limits::ENVELOPE))?,
                policy: policy.map(|handle| held.policy(handle).cloned()).transpose()?,
                snapshot: tape
                    .optional()
                    .map(|text| text.text("snapshot").map(From::from))
                    .transpose()?,
                records: tape
                    .optional()
                    .map(|text| text.text("records").map(From::from))
                    .transpose()?,
            })
        })
    }

    /// This may block on I/O.
    pub fn open(mut self) -> Result<Engine> {
        let mut relay = None;
        if let Some(records) = self.records {
            let relay = relay.insert(Arc::new(Relay::default()));
            relay.supply(&records)?;
            self.options.host_store = Some(Arc::clone(relay) as _);
        }
        let gatewright =
            Gatewright::open_hosted(self.options, self.policy, self.snapshot.as_deref())?;
        Ok(Engine { gatewright, relay })
    }
}

/// Gives an engine to this thread's JavaScript.
pub fn hold_engine(engine: Engine) -> Handle {
    hold(Held::Engine(engine))
}
