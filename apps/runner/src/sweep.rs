use std::io::Write;
use std::path::PathBuf;

use rotifer_lab::sweep::{Settings, Sweep, Vary, scene_of};
use rotifer_lab::{Formula, Shard};
use rotifer_scene::Registry;

use crate::{Failure, printable, progress, source, tell};

const EXAMPLES: &str = "\
Examples:
  rotifer sweep galaxy --vary rules.friction=0.7,0.8,0.9 --seeds 5 --steps 900 --out friction
  rotifer sweep orbium --vary 'rules.kernels[0].mu=0.12..0.18:7' \\
      --vary 'rules.kernels[0].sigma=0.01..0.02:6' --seeds 1 --plot pace --out niche

The same command resumes a sweep that was stopped.";

/// Run a scene with every combination of some values and seeds, and write a CSV and a plot
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(flatten)]
    source: source::Arguments,
    /// A key and its values, as a list or as LOW..HIGH:COUNT
    #[arg(long, value_name = "KEY=A,B,C", required = true)]
    vary: Vec<Vary>,
    /// How many seeds each combination gets, counting up from the scene's [default: 3]
    #[arg(long, value_name = "N")]
    seeds: Option<u64>,
    /// How long each row runs [default: 900]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// The metric to plot, or arithmetic over several [default: clusters, mass or chaser_share]
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    plot: Option<Formula>,
    /// Measure the recovery from a wound too, which takes further steps
    #[arg(long)]
    recovery: bool,
    /// Run only part I of N, counting from 0; `merge` joins them
    #[arg(long, value_name = "I/N", default_value = "0/1")]
    shard: Shard,
    /// The folder for sweep.csv and sweep.svg
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Arguments {
    pub(crate) fn execute(self, registry: &Registry, out: &mut impl Write) -> Result<(), Failure> {
        let source = self.source.open(registry)?;
        if source.step() > 0 {
            let step = source.step();
            tell(format_args!(
                "note: rows run from the scene's start, with the rules of the saved step {step}"
            ));
        }
        let scene = scene_of(&source)?;
        let usual = Settings::for_scene(&scene);
        let settings = Settings {
            vary: self.vary,
            seeds: self.seeds.unwrap_or(usual.seeds),
            steps: self.steps.unwrap_or(usual.steps),
            recovery: self.recovery,
            plot: self.plot.unwrap_or(usual.plot),
            shard: self.shard,
        };
        let sweep = Sweep::open(&scene, settings, &self.out)?;
        let [done, all] = sweep.progress();
        if done > 0 {
            tell(format_args!("note: going on from {done} of {all} rows"));
        }
        let bar = progress::bar(all, done, "rows");
        let summary = sweep.run(progress::interruption(), || bar.inc(1));
        bar.finish_and_clear();
        let interrupted =
            || Failure::other("interrupted; the same command runs the remaining rows");
        let report = summary?.ok_or_else(interrupted)?.to_string();
        Ok(writeln!(out, "{}", printable(&report, &['\n']))?)
    }
}
