//! The `rotifer` command as a library, so that a program can start it with laws of its own.
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     let registry = rotifer::Registry::default();
//!     // registry.laws.register(MyLaw) would go here.
//!     rotifer::main(&registry)
//! }
//! ```

mod backend;
mod bench;
mod discover;
mod experiment;
mod failure;
mod list;
mod merge;
mod progress;
mod run;
mod source;
mod sweep;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

pub use rotifer_core::{Law, Number, Pair, Parameter, curves};
pub use rotifer_lenia::Growth;
pub use rotifer_scene::Registry;

use failure::Failure;

const MAX_THREADS: usize = 1024;

const EXAMPLES: &str = "\
Examples:
  rotifer list
  rotifer run galaxy --steps 900 --out galaxy.png
  rotifer run orbium --steps 500 --out orbium.gif
  rotifer run ecosystem --steps 20000 --log ledger.csv
  rotifer discover galaxy --budget 500 --seed 1 --out finds
  rotifer bench particles

Exit status: 0 on success, 2 for bad input, 1 for any other failure.";

/// An instrument for artificial life: Particle Life, Lenia and an energy-conserving field
#[derive(Parser)]
#[command(name = "rotifer", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// How many threads to use; results never depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    Run(Box<run::Arguments>),
    List(list::Arguments),
    /// Print a code that holds a whole scene, and opens as a SOURCE
    #[command(after_help = "Example:\n  rotifer share galaxy --set 'rules.matrix[0][1]=0.2'")]
    Share(source::Arguments),
    Bench(bench::Arguments),
    Experiment(experiment::Arguments),
    Discover(Box<discover::Arguments>),
    Sweep(Box<sweep::Arguments>),
    Merge(merge::Arguments),
    /// Print a script that completes this command in a shell
    #[command(after_help = "Example:\n  source <(rotifer completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs the command that the process's arguments ask for. Scenes can name whatever `registry` holds.
pub fn main(registry: &Registry) -> ExitCode {
    match execute(Arguments::parse(), registry) {
        Ok(()) => ExitCode::SUCCESS,
        // As in `rotifer list | head`: the reader has all that it wants.
        Err(Failure::Print(cause)) if cause.kind() == io::ErrorKind::BrokenPipe => {
            ExitCode::SUCCESS
        }
        Err(failure) => {
            tell(format_args!("error: {failure}"));
            failure.exit_code()
        }
    }
}

fn execute(Arguments { command, threads }: Arguments, registry: &Registry) -> Result<(), Failure> {
    rotifer_sim::configure_simd()?;
    if let Some(threads) = threads.map(NonZeroUsize::get) {
        if threads > MAX_THREADS {
            return Err(Failure::Input(format!(
                "--threads is at most {MAX_THREADS}, but is {threads}"
            )));
        }
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    }
    let out = &mut io::stdout().lock();
    match command {
        Command::Run(arguments) => arguments.execute(registry, out),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "rotifer", &mut script);
            Ok(out.write_all(&script)?)
        }
        Command::List(arguments) => arguments.execute(out),
        Command::Share(source) => {
            Ok(writeln!(out, "{}", source.open(registry)?.scene().share_code()?)?)
        }
        Command::Bench(arguments) => arguments.execute(registry, out),
        Command::Experiment(arguments) => arguments.execute(out),
        Command::Discover(arguments) => arguments.execute(registry, out),
        Command::Sweep(arguments) => arguments.execute(registry, out),
        Command::Merge(arguments) => arguments.execute(registry, out),
    }
}

/// Writes a line to standard error. If that is closed, there is nobody to tell.
fn tell(message: impl std::fmt::Display) {
    _ = writeln!(io::stderr(), "{}", printable(&message.to_string(), &['\n']));
}

/// Text from a file, with no character that a terminal would act on but those `allowed`.
fn printable(text: &str, allowed: &[char]) -> String {
    text.replace(|c: char| c.is_control() && !allowed.contains(&c), "\u{fffd}")
}
