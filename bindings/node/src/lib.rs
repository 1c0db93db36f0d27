//! The Node addon: `Backend` of `bindings/typescript/src/backend.ts`, over the bridge.
//!
//! A tape is read in place, in JavaScript's own arrays. A panic becomes an exception.

pub mod check;

use gatewright_bridge::{self as bridge, Engine, Opening, Tape};
use napi::bindgen_prelude::{ArrayBuffer, AsyncTask, Buffer, Object};
use napi::{Env, JsString, Result, Task};
use napi_derive::napi;

fn throw(error: bridge::Error) -> napi::Error {
    napi::Error::from_reason(bridge::thrown(&error))
}

#[napi(catch_unwind)]
pub fn constants() -> String {
    bridge::constants()
}

#[napi(catch_unwind)]
pub fn canonicalize(
    cells: ArrayBuffer<'_>,
    text: ArrayBuffer<'_>,
    normalize: bool,
) -> Result<String> {
    bridge::canonicalize(Tape::new(&cells, &text), normalize).map_err(throw)
}

#[napi(catch_unwind)]
pub fn fingerprint<'env>(
    env: &'env Env,
    cells: ArrayBuffer<'_>,
    text: ArrayBuffer<'_>,
    normalize: bool,
) -> Result<JsString<'env>> {
    let digest = bridge::fingerprint(Tape::new(&cells, &text), normalize).map_err(throw)?;
    env.create_string_latin1(digest.to_hex().as_bytes())
}

#[napi(catch_unwind)]
pub fn read_policy_file(path: String) -> Result<Buffer> {
    gatewright::read_policy_file(path).map(Buffer::from).map_err(throw)
}

#[napi(catch_unwind)]
pub fn parse_policy(cells: ArrayBuffer<'_>, text: ArrayBuffer<'_>) -> Result<u32> {
    bridge::parse_policy(Tape::new(&cells, &text)).map_err(throw)
}

pub struct Open(Option<Opening>);

impl Task for Open {
    type Output = Engine;
    type JsValue = u32;

    fn compute(&mut self) -> Result<Engine> {
        let opening = self.0.take().ok_or_else(|| napi::Error::from_reason("opened twice"))?;
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| opening.open()))
            .map_err(|_| napi::Error::from_reason("opening the store panicked"))?
            .map_err(throw)
    }

    fn resolve(&mut self, _: Env, engine: Engine) -> Result<u32> {
        Ok(bridge::hold_engine(engine))
    }
}

#[napi(catch_unwind)]
pub fn open(
    cells: ArrayBuffer<'_>,
    text: ArrayBuffer<'_>,
    policy: Option<u32>,
) -> Result<AsyncTask<Open>> {
    let opening = Opening::read(policy, Tape::new(&cells, &text)).map_err(throw)?;
    Ok(AsyncTask::new(Open(Some(opening))))
}

#[napi(catch_unwind)]
pub fn does_io(engine: u32) -> bool {
    bridge::does_io(engine)
}

#[napi(catch_unwind)]
pub fn dispatch(
    cells: ArrayBuffer<'_>,
    text: ArrayBuffer<'_>,
    target: Option<u32>,
) -> Result<String> {
    bridge::dispatch(target, Tape::new(&cells, &text)).map_err(throw)
}

#[napi(catch_unwind)]
pub fn dispatch_later<'env>(
    env: &'env Env,
    cells: ArrayBuffer<'_>,
    text: ArrayBuffer<'_>,
    engine: u32,
) -> Result<Object<'env>> {
    let (deferred, promise) = env.create_deferred()?;
    bridge::dispatch_later(engine, Tape::new(&cells, &text), |reply| {
        deferred.resolve(|_| reply.map_err(throw));
    });
    Ok(promise)
}

#[napi(catch_unwind)]
pub fn supply_records(engine: u32, records: String) -> Result<()> {
    bridge::supply_records(engine, &records).map_err(throw)
}

#[napi(catch_unwind)]
pub fn take_changes(engine: u32) -> Result<String> {
    bridge::take_changes(engine).map_err(throw)
}

#[napi(catch_unwind)]
pub fn release(handle: u32) {
    bridge::release(handle);
}

/// Runs the `gatewright` command, and gives its exit code.
#[napi(catch_unwind)]
pub fn run_command(arguments: Vec<String>) -> u8 {
    gatewright_cli::run(arguments)
}
