//! One program serves every target, so that it is built once. `TARGET` says which.

#![no_main]

use std::sync::LazyLock;

use gatewright_fuzz::Target;

static TARGET: LazyLock<&Target> =
    LazyLock::new(|| Target::named(&std::env::var("TARGET").expect("TARGET is set")));

libfuzzer_sys::fuzz_target!(|input: &[u8]| (TARGET.run)(input));
