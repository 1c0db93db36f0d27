//! What comes from the machine: time, entropy and files. In wasm the host supplies them.

use std::io::Read;
use std::path::Path;

use gatewright_core::canonical::Digest;
use gatewright_core::limits::MAX_POLICY_BYTES;
use gatewright_core::text::visible;
use gatewright_core::{Error, ErrorCode, Result};

#[cfg(not(target_family = "wasm"))]
pub(crate) fn now_ms() -> Result<u64> {
    let since_1970 = std::time::UNIX_EPOCH.elapsed().map_err(Error::internal)?;
    Ok(since_1970.as_millis() as u64)
}

/// 256 bits of the system's randomness.
#[cfg(not(target_family = "wasm"))]
pub fn entropy() -> Result<Digest> {
    let mut entropy = Digest::default();
    getrandom::fill(&mut entropy.0).map_err(Error::internal)?;
    Ok(entropy)
}

#[cfg(feature = "sql")]
pub(crate) fn random() -> Result<i64> {
    getrandom::u64().map(u64::cast_signed).map_err(Error::internal)
}

/// The value of an environment variable. In wasm there are none.
pub(crate) fn variable(name: &str) -> Result<Option<String>> {
    let text = std::env::var_os(name).map(|value| value.into_string()).transpose();
    text.map_err(|_| Error::invalid_request(format!("{name} is not valid Unicode")))
}

#[cfg(target_family = "wasm")]
pub(crate) fn now_ms() -> Result<u64> {
    Err(Error::invalid_request("wasm has no clock; the host must give `now_ms`"))
}

#[cfg(target_family = "wasm")]
pub fn entropy() -> Result<Digest> {
    Err(Error::invalid_request("wasm has no randomness; the host must give `entropy`"))
}

/// The bytes of a policy file. Anything but a regular file is refused before it is opened, since
/// opening a FIFO would block.
pub fn read_policy_file(path: impl AsRef<Path>) -> Result<Vec<u8>> {
    let path = path.as_ref();
    let read = || {
        if !path.metadata()?.is_file() {
            return Err(std::io::Error::other("it is not a regular file"));
        }
        // One byte past the limit is enough for the parser to refuse it.
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(MAX_POLICY_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().map_err(|cause| {
        let message =
            format!("the policy `{}` cannot be read: {cause}", visible(&path.to_string_lossy()));
        Error::new(ErrorCode::InvalidPolicy, message)
    })
}
