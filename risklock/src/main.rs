//! The lock screen, which the warden starts.

use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    match arguments.as_slice() {
        [] => risklock::run(false),
        [flag] if flag == "--text" => risklock::run(true),
        _ => {
            eprintln!("usage: risklock [--text]\nriskd starts it. To lock, run `riskctl lock`.");
            ExitCode::from(2)
        }
    }
}
