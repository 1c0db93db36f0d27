//! `cargo xtask types` writes the SDKs' types and the policy file's schema from the core's, and
//! the adapters' phrases. With `--check`, it only says whether the committed files are current.

mod phrases;
mod python;
mod typescript;
mod wire;

use std::fs;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use gatewright_core::policy::Policy;

const COMMAND: &str = "cargo xtask types";
const LINE_WIDTH: usize = 100;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let only_checks = match arguments.join(" ").as_str() {
        "types" => false,
        "types --check" => true,
        _ => bail!("usage: {COMMAND} [--check]"),
    };
    let wire = wire::Wire::of_core()?;
    let schema = format!("{:#}\n", Policy::file_schema());
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    for (name, text) in [
        ("bindings/typescript/src/generated.ts", typescript::write(&wire)),
        ("bindings/python/python/gatewright/types.py", python::write(&wire)),
        ("bindings/typescript/adapters/src/phrases.ts", phrases::typescript()),
        ("bindings/python/python/gatewright/_adapters/phrases.py", phrases::python()),
        ("policy.schema.json", schema.clone()),
        ("bindings/python/python/gatewright/policy.schema.json", schema),
    ] {
        if only_checks {
            let committed = fs::read_to_string(root.join(name))?;
            ensure!(committed.lines().eq(text.lines()), "{name} is out of date; run `{COMMAND}`");
        } else {
            fs::write(root.join(name), text)?;
        }
    }
    Ok(())
}
