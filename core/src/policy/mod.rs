//! The policy file, and the verdict that it gives on a call.

mod diagnostic;

pub use diagnostic::{Diagnostic, Severity};
