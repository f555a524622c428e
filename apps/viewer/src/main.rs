//! The `rotifer-viewer` command.

fn main() -> std::process::ExitCode {
    rotifer_viewer::main(&rotifer_viewer::Registry::default())
}
