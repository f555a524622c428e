use std::io::Write;
use std::num::NonZeroU64;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use rotifer_lab::Curves;
use rotifer_scene::Registry;
use rotifer_sim::{Distributions, Ending, Metrics, Plan, PlotOutput, Simulation, Size};
use serde::Serialize;

use crate::backend::{Adapter, Backend};
use crate::{Failure, progress, source, tell};

const DEFAULT_STEPS: u64 = 900;
const MOST_STEPS_TO_SETTLE: u64 = 100_000;
/// A shorter run shows no progress bar.
const LONG_RUN: Duration = Duration::from_millis(500);

const EXAMPLES: &str = "\
Examples:
  rotifer run galaxy --steps 900 --out galaxy.png
  rotifer run cells --set start.count=20000 --set 'world.size=[5000,3200]' --json
  rotifer run animals.json --pick 'Hydrogeminium natans' --out swim.gif
  rotifer run ecosystem --steps 20000 --log ledger.csv --plot ledger.svg
  rotifer run soup --steps 1000000 --checkpoint-every 10000 --out soup.rotifer
  rotifer run soup.rotifer --until-step 1000000 --out soup.rotifer --overwrite";

/// Run a world, write its outputs and print its metrics
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(flatten)]
    source: source::Arguments,
    /// Take N further steps; 0 converts without running [default: 900]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Run to step N, counted from the world's start
    #[arg(long, value_name = "N", conflicts_with = "steps")]
    until_step: Option<u64>,
    /// Stop once the world is empty or still, judged every 120 steps, for at most --steps [default: 100000]
    #[arg(long)]
    until_settled: bool,
    /// What takes the steps
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    backend: Backend,
    /// Write a .png, .gif, .mp4, .csv, .npy, .toml (the scene), .rotifer (the whole state) or .json
    /// (a Lenia creature in Bert Chan's format)
    #[arg(long, value_name = "FILE")]
    out: Vec<PathBuf>,
    /// The size of pictures and recordings, in pixels
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    /// Let an output replace one of this run's inputs
    #[arg(long)]
    overwrite: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// Print the cluster sizes and the pair correlation g(r) of Particle Life too
    #[arg(long)]
    distributions: bool,
    /// Write the metrics every --every steps
    #[arg(long, value_name = "FILE.csv")]
    log: Option<PathBuf>,
    /// Plot the same
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Write the state every --every steps, as .csv or .npy
    #[arg(long, value_name = "FILE")]
    trajectory: Option<PathBuf>,
    /// The steps between entries of a log or a trajectory [default: 100], and between frames [default: 4]
    #[arg(long, value_name = "N")]
    every: Option<NonZeroU64>,
    /// The steps between frames, where they should differ from --every
    #[arg(long, value_name = "N")]
    steps_per_frame: Option<NonZeroU64>,
    /// Write the .rotifer output every N steps, so that a killed run and its series can resume
    #[arg(long, value_name = "N")]
    checkpoint_every: Option<NonZeroU64>,
}

#[derive(Serialize)]
struct Summary {
    system: &'static str,
    backend: Backend,
    #[serde(flatten)]
    adapter: Option<Adapter>,
    /// Those of this run.
    steps: u64,
    /// The world's own count.
    step: u64,
    time: f64,
    ending: Ending,
    step_seconds: f64,
    state_hash: String,
    metrics: Metrics,
    #[serde(skip_serializing_if = "Option::is_none")]
    distributions: Option<Distributions>,
}

impl Arguments {
    pub(crate) fn execute(&self, registry: &Registry, out: &mut impl Write) -> Result<(), Failure> {
        let source = self.source.open(registry)?;
        let plan = self.plan(source.step());
        source.replay_notice().inspect(|notice| tell(format_args!("note: {notice}")));
        let mut simulation = source.start()?;
        if self.distributions && simulation.system().name() != "particles" {
            return Err(Failure::Input("--distributions is only for Particle Life".into()));
        }
        self.backend.open()?.map(|gpu| simulation.use_gpu(&gpu)).transpose()?;

        let interrupted = progress::interruption();
        let (mut bar, began, from) = (None, Instant::now(), simulation.step());
        let mut measured = None;
        let ending = plan.run(&mut simulation, |progress| {
            if let Some(metrics) = progress.metrics {
                measured = Some(metrics.clone());
            }
            if began.elapsed() > LONG_RUN {
                let bar = bar.get_or_insert_with(|| {
                    progress::bar(plan.last_step - from, progress.step - from, "steps")
                });
                bar.set_position(progress.step - from);
            }
            if interrupted.load(Ordering::Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        bar.inspect(ProgressBar::finish_and_clear);
        let ending = ending?;

        // A run that measures has measured its last step.
        let metrics = measured.unwrap_or_else(|| simulation.metrics());
        let printed = self.print(&simulation, metrics, plan.first_step, ending, out);
        match ending {
            Ending::Interrupted => Err(Failure::other(format_args!(
                "interrupted at step {}; the outputs hold that step",
                simulation.step()
            ))),
            Ending::Finished | Ending::Settled => printed,
        }
    }

    fn plan(&self, first_step: u64) -> Plan {
        let steps = self.steps.unwrap_or(if self.until_settled {
            MOST_STEPS_TO_SETTLE
        } else {
            DEFAULT_STEPS
        });
        let usual = Plan::default();
        Plan {
            first_step,
            last_step: self.until_step.unwrap_or(first_step.saturating_add(steps)),
            until_settled: self.until_settled,
            outputs: self.out.clone(),
            size: self.size,
            overwrite: self.overwrite,
            log: self.log.clone(),
            plot: self.plot.clone().map(|path| PlotOutput { path, render: Curves::render_samples }),
            measure: false,
            trajectory: self.trajectory.clone(),
            every: self.every.unwrap_or(usual.every),
            steps_per_frame: self.steps_per_frame.or(self.every).unwrap_or(usual.steps_per_frame),
            checkpoint_every: self.checkpoint_every,
            on_backup: print_backup_note,
        }
    }

    fn print(
        &self,
        simulation: &Simulation,
        metrics: Metrics,
        first_step: u64,
        ending: Ending,
        out: &mut impl Write,
    ) -> Result<(), Failure> {
        let summary = Summary {
            system: simulation.system().name(),
            backend: self.backend,
            adapter: simulation.gpu().map(Adapter::of),
            steps: simulation.step().saturating_sub(first_step),
            step: simulation.step(),
            time: simulation.time(),
            ending,
            step_seconds: simulation.stepping_time().as_secs_f64(),
            state_hash: format!("{:016x}", simulation.state_hash()),
            metrics,
            distributions: self.distributions.then(|| simulation.distributions()).flatten(),
        };
        if self.json {
            return Ok(writeln!(
                out,
                "{}",
                serde_json::to_string(&summary).map_err(Failure::other)?
            )?);
        }
        let Summary { system, steps, step, step_seconds, state_hash, metrics, .. } = &summary;
        let settled = if ending == Ending::Settled { ", settled" } else { "" };
        let on = simulation.gpu().map(|gpu| format!(" on {}", gpu.name())).unwrap_or_default();
        writeln!(
            out,
            "{system} at step {step}{settled}: {steps} steps in {step_seconds:.3} s{on}, state {state_hash}"
        )?;
        for (name, metric) in metrics.iter() {
            writeln!(out, "  {name:20} {metric:.7}")?;
        }
        if let Some(Distributions { cluster_sizes, pair_correlation }) = &summary.distributions {
            writeln!(out, "  {:20} {cluster_sizes:?}\n  {:20} g(r)", "cluster_sizes", "r")?;
            for [distance, correlation] in pair_correlation {
                writeln!(out, "  {:<20} {correlation:.4}", *distance as f32)?;
            }
        }
        Ok(())
    }
}

fn print_backup_note(output: &Path, backup: &Path) {
    let [output, backup] = [output, backup].map(Path::display);
    tell(format_args!(
        "note: {output} has data that this run does not continue; saved as {backup}"
    ));
}
