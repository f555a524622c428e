//! The runner's `own_law` example, as a program that the tests can start.

#[path = "../apps/runner/examples/own_law.rs"]
mod example;

fn main() -> std::process::ExitCode {
    example::main()
}
