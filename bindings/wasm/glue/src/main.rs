//! Writes `gatewright.js` and `gatewright_bg.wasm` for a compiled module.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let (module, folder, drops_names) = match arguments.as_slice() {
        [module, folder] => (module, folder, false),
        [module, folder, flag] if flag == "--no-names" => (module, folder, true),
        _ => return Err("usage: gatewright-wasm-glue MODULE FOLDER [--no-names]".into()),
    };
    Bindgen::new()
        .input_path(module)
        .out_name("gatewright")
        .web(true)?
        .omit_default_module_path(true)
        .remove_name_section(drops_names)
        .generate(folder)?;
    Ok(())
}
