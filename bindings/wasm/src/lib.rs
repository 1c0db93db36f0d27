//! The wasm module: `Backend` of `bindings/typescript/src/backend.ts`, over the bridge.
//!
//! A tape is copied in whole, so JavaScript holds no view of a memory that may grow.

use gatewright_bridge::{self as bridge, Handle, Opening, Tape};
use wasm_bindgen::prelude::{JsError, JsValue, wasm_bindgen};

type Result<T> = std::result::Result<T, JsError>;

fn throw(error: bridge::Error) -> JsError {
    JsError::new(&bridge::thrown(&error))
}

#[wasm_bindgen]
pub fn constants() -> String {
    bridge::constants()
}

#[wasm_bindgen]
pub fn canonicalize(cells: &[u8], text: &[u8], normalize: bool) -> Result<String> {
    bridge::canonicalize(Tape::new(cells, text), normalize).map_err(throw)
}

#[wasm_bindgen]
pub fn fingerprint(cells: &[u8], text: &[u8], normalize: bool) -> Result<JsValue> {
    let digest = bridge::fingerprint(Tape::new(cells, text), normalize).map_err(throw)?;
    Ok(digest.to_hex().as_str().into())
}

#[wasm_bindgen(js_name = parsePolicy)]
pub fn parse_policy(cells: &[u8], text: &[u8]) -> Result<Handle> {
    bridge::parse_policy(Tape::new(cells, text)).map_err(throw)
}

#[wasm_bindgen]
pub fn check(cells: &[u8], text: &[u8], policy: Handle) -> Result<JsValue> {
    bridge::check(policy, Tape::new(cells, text), JsValue::from_str).map_err(throw)
}

#[wasm_bindgen]
pub fn open(cells: &[u8], text: &[u8], policy: Option<Handle>) -> Result<Handle> {
    let engine = Opening::read(policy, Tape::new(cells, text)).and_then(Opening::open);
    engine.map(bridge::hold_engine).map_err(throw)
}

#[wasm_bindgen]
pub fn dispatch(cells: &[u8], text: &[u8], target: Option<Handle>) -> Result<String> {
    bridge::dispatch(target, Tape::new(cells, text)).map_err(throw)
}

#[wasm_bindgen(js_name = supplyRecords)]
pub fn supply_records(engine: Handle, records: &str) -> Result<()> {
    bridge::supply_records(engine, records).map_err(throw)
}

#[wasm_bindgen(js_name = takeChanges)]
pub fn take_changes(engine: Handle) -> Result<String> {
    bridge::take_changes(engine).map_err(throw)
}

#[wasm_bindgen]
pub fn release(handle: Handle) {
    bridge::release(handle);
}

/// The seed of the schema validator's hash tables. Ids and keys come from the host's entropy.
///
/// # Safety
/// `bytes` must be valid for `len` writes.
#[cfg(target_arch = "wasm32")]
#[unsafe(no_mangle)]
unsafe extern "Rust" fn __getrandom_v03_custom(
    bytes: *mut u8,
    len: usize,
) -> std::result::Result<(), getrandom::Error> {
    for index in 0..len {
        // SAFETY: the index is below `len`.
        unsafe { bytes.add(index).write((index as u8).wrapping_mul(167).wrapping_add(13)) };
    }
    Ok(())
}
