//! `check(cells, text, policy)`, written against Node-API itself. What `#[napi]` generates around
//! a function would be a twentieth of a small call.

use std::panic::catch_unwind;
use std::ptr::null_mut;

use gatewright_bridge::{self as bridge, Tape};
use napi::bindgen_prelude::{ArrayBuffer, FromNapiValue, Function, JsObjectValue, Object};
use napi::sys::{
    napi_callback_info, napi_create_string_latin1, napi_env, napi_get_cb_info, napi_value,
};
use napi::{Env, JsError, Result, check_status};
use napi_derive::napi;

use crate::throw;

#[napi(module_exports)]
pub fn export_check(mut exports: Object<'_>, env: Env) -> Result<()> {
    let function: Function<'_> = env.create_function("check", callback)?;
    exports.set_named_property("check", function)
}

unsafe extern "C" fn callback(env: napi_env, info: napi_callback_info) -> napi_value {
    // SAFETY: Node gave both for this call.
    let verdict = catch_unwind(|| unsafe { check(env, info) });
    let panicked = |_| Err(napi::Error::from_reason("checking a call panicked"));
    verdict.unwrap_or_else(panicked).unwrap_or_else(|error| {
        // SAFETY: as above.
        unsafe { JsError::from(error).throw_into(env) };
        null_mut()
    })
}

/// The string has one character for each byte of UTF-8, so that only what is read gets decoded.
///
/// # Safety
/// `env` and `info` must be those of the running callback.
#[inline]
unsafe fn check(env: napi_env, info: napi_callback_info) -> Result<napi_value> {
    let mut given = [null_mut(); 3];
    // SAFETY: Node writes that many values, with `undefined` for any that is missing, and each
    // conversion checks its value's type. No JavaScript runs while the buffers are borrowed.
    let (cells, text, policy) = unsafe {
        let (mut room, values) = (given.len(), given.as_mut_ptr());
        check_status!(napi_get_cb_info(env, info, &raw mut room, values, null_mut(), null_mut()))?;
        (
            ArrayBuffer::from_napi_value(env, given[0])?,
            ArrayBuffer::from_napi_value(env, given[1])?,
            u32::from_napi_value(env, given[2])?,
        )
    };
    let mut string = null_mut();
    let deliver = |verdict: &str| {
        let (bytes, length) = (verdict.as_ptr().cast(), verdict.len().cast_signed());
        // SAFETY: Node copies that many bytes, and writes one value.
        unsafe { napi_create_string_latin1(env, bytes, length, &raw mut string) }
    };
    check_status!(bridge::check(policy, Tape::new(&cells, &text), deliver).map_err(throw)?)?;
    Ok(string)
}
