//! The built command, run as a user runs it.
#![allow(clippy::unwrap_used, clippy::panic)]

mod authoring;
mod folder;
mod gates;
#[cfg(unix)]
mod manual;
mod rpc;
