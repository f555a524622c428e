//! The `rotifer-viewer` command as a library, so that a program can start it with laws of its own.
//! Each gets its plot and its sliders from what it declares.
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     let registry = rotifer_viewer::Registry::default();
//!     // registry.laws.register(MyLaw) would go here.
//!     rotifer_viewer::main(&registry)
//! }
//! ```
//!
//! A [`Viewer`] is the same interface without its window, for any egui context.

mod action;
mod chart;
mod hunt;
mod mail;
mod opening;
mod panels;
mod settings;
mod sight;
mod stage;
mod theme;
mod thumbnails;
mod toasts;
mod viewer;
mod widgets;
mod window;
mod world;
mod worlds;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, value_parser};
use rotifer_scene::Assignment;
use rotifer_sim::live::Backend;

pub use opening::Opening;
pub use rotifer_core::{Law, Number, Pair, Parameter, curves};
pub use rotifer_lenia::Growth;
pub use rotifer_scene::Registry;
pub use stage::Lens;
pub use viewer::{Setup, Viewer};

const EXAMPLES: &str = "\
Examples:
  rotifer-viewer
  rotifer-viewer orbium
  rotifer-viewer galaxy --set start.count=5000

Settings and kept worlds are in the folder that ROTIFER_HOME names, or else in `rotifer` in your data folder.";

/// Watch, edit, rewind and fork Particle Life, Lenia and an energy-conserving field
#[derive(Parser)]
#[command(name = "rotifer-viewer", version, after_help = EXAMPLES)]
struct Arguments {
    /// A preset, a scene (.toml), a snapshot (.rotifer), a picture that Rotifer wrote, a share code,
    /// or another tool's file
    #[arg(default_value = "galaxy")]
    source: PathBuf,
    /// Give a key of the scene a TOML value, or a bare word
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Assignment>,
    /// Choose from a catalogue by name, code or position
    #[arg(long, value_name = "WHICH")]
    pick: Option<String>,
    /// How many threads step a world; results never depend on it [default: all cores]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Where worlds are stepped [default: the last choice in the viewer, at first auto]
    #[arg(long, value_parser = PossibleValuesParser::new(["auto", "cpu", "gpu"]).try_map(|name| toml::Value::from(name).try_into::<Backend>()))]
    backend: Option<Backend>,
    /// Open each world paused, on a still of how it has grown
    #[arg(long)]
    reduced_motion: bool,
}

/// Opens the window that the process's arguments ask for. Scenes can name whatever `registry` holds.
pub fn main(registry: &Registry) -> ExitCode {
    let Err((problem, status)) = run(Arguments::parse(), registry) else {
        return ExitCode::SUCCESS;
    };
    tell(format_args!("error: {problem}"));
    status.into()
}

/// Fails with a message and an exit status.
fn run(arguments: Arguments, registry: &Registry) -> Result<(), (String, u8)> {
    let Arguments { source, set, pick, threads, backend, reduced_motion } = arguments;
    // Before the source is opened, since reading a large table starts the global pool.
    if let Some(thread_count) = threads {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count.into());
        pool.build_global().map_err(|error| (error.to_string(), 1))?;
    }
    let first = rotifer_sim::configure_simd()
        .and_then(|()| Opening::open(&source, pick.as_deref(), &set, registry));
    let first = first.map_err(|error| (error.to_string(), 2))?;
    rotifer_sim::Gpu::check_backend_variable().map_err(|error| (error.to_string(), 2))?;
    let home = std::env::var_os("ROTIFER_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    let home = home
        .or_else(|| Some(dirs::data_local_dir()?.join("rotifer")))
        .unwrap_or_else(|| ".rotifer".into());
    window::run(Setup { registry: registry.clone(), home, reduced_motion, backend }, first)
        .map_err(|problem| (problem, 1))
}

/// Writes a line to standard error, with no character that a terminal would act on.
fn tell(message: impl std::fmt::Display) {
    let text = message.to_string().replace(|c: char| c.is_control() && c != '\n', "\u{fffd}");
    _ = writeln!(io::stderr(), "{text}");
}
