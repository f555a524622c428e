//! The `rotifer` command.

fn main() -> std::process::ExitCode {
    rotifer::main(&rotifer::Registry::default())
}
