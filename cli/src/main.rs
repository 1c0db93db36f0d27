use std::process::ExitCode;

fn main() -> ExitCode {
    gatewright_cli::run(std::env::args_os().skip(1)).into()
}
