//! Timings of the index and the engines, beside their baselines.

mod baseline;
mod field;
mod files;
mod gpu;
mod gpu_check;
mod hash;
mod lenia;
mod particles;
mod report;
mod search;
mod timing;

use std::io::Write;
use std::path::PathBuf;

use clap::ValueEnum;
use rotifer_gpu::Gpu;
use rotifer_scene::Registry;
use rotifer_sim::Target;
use serde_json::{Value, json};

use self::report::Row;
use self::timing::{best_of, nanoseconds, rounded, time};
use crate::Failure;
use crate::backend::Backend;

/// What the names of the plot's workloads start with.
const SCALING: &str = "scaling-";
const SCALING_COUNTS: [usize; 4] = [1000, 10_000, 100_000, 1_000_000];

const EXAMPLES: &str = "\
Examples:
  rotifer bench --plot scaling.svg
  rotifer bench lenia --only full-1024 --json
  rotifer bench particles --backend gpu
  rotifer bench hash --count 100000 --neighbours 64";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Suite {
    Hash,
    Particles,
    Lenia,
    Field,
    Search,
    Files,
}

impl Suite {
    fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }
}

/// Time the neighbour index and the engines, beside plain baselines
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// What to time [default: everything]
    #[arg(ignore_case = true)]
    suite: Option<Suite>,
    /// What takes the steps
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    backend: Backend,
    /// Time only the workloads of this name
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// For hash and particles: one workload of N uniform points on a torus [default: 100000]
    #[arg(long, value_name = "N", requires = "suite")]
    count: Option<usize>,
    /// The mean number of neighbours of each point in that workload [default: 64]
    #[arg(long, value_name = "K", requires = "suite")]
    neighbours: Option<f64>,
    /// Also time the index and the engines at four sizes each, and plot how they scale
    #[arg(long, value_name = "FILE.svg", conflicts_with_all = ["count", "neighbours"])]
    plot: Option<PathBuf>,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
}

/// One thing to time. It gives its figures by name.
struct Workload<'a> {
    name: String,
    measure: Box<dyn Fn() -> Result<Value, Failure> + Send + Sync + 'a>,
}

impl<'a> Workload<'a> {
    fn new(
        name: impl ToString,
        measure: impl Fn() -> Result<Value, Failure> + Send + Sync + 'a,
    ) -> Self {
        Self { name: name.to_string(), measure: Box::new(measure) }
    }

    /// One point of the scaling plot.
    fn scaling(
        items: usize,
        measure: impl Fn() -> Result<Value, Failure> + Send + Sync + 'a,
    ) -> Self {
        Self::new(format!("{SCALING}{items}"), measure)
    }

    fn is_scaling(&self) -> bool {
        self.name.starts_with(SCALING)
    }
}

impl Arguments {
    pub(crate) fn execute(&self, registry: &Registry, out: &mut impl Write) -> Result<(), Failure> {
        let chosen = self.chosen_size()?;
        let needs_cpu = matches!(self.suite, Some(Suite::Hash | Suite::Search | Suite::Files));
        if self.backend == Backend::Gpu && needs_cpu {
            return Err(Failure::Input("--backend gpu is for particles, lenia and field".into()));
        }
        let gpu = self.backend.open()?;
        let workloads = self.workloads(chosen, gpu.as_ref(), registry)?;
        let plot = self.plot_target(&workloads)?;

        let (threads, mut rows) = (rayon::current_num_threads(), Vec::new());
        if !self.json {
            writeln!(out, "threads: {threads}")?;
        }
        for (suite, Workload { name, measure }) in workloads {
            // Inside the pool, as a long run is.
            let Value::Object(figures) = rayon::scope(|_| measure())? else { continue };
            let row = Row { suite, name, figures };
            if !self.json {
                row.print(rows.last(), out)?;
            }
            rows.push(row);
        }
        let results: Vec<Value> = rows.iter().map(|row| row.to_json(threads)).collect();
        match (self.json, chosen) {
            (true, Some(_)) => writeln!(out, "{}", json!(results.first()))?,
            (true, None) => writeln!(out, "{}", json!({"threads": threads, "results": results}))?,
            (false, _) => {}
        }
        plot.map(|plot| plot.write_text(&report::scaling_plot(&rows, threads))).transpose()?;
        Ok(())
    }

    /// The workloads that were asked for.
    fn workloads<'a>(
        &self,
        chosen: Option<(usize, f64)>,
        gpu: Option<&'a Gpu>,
        registry: &'a Registry,
    ) -> Result<Vec<(Suite, Workload<'a>)>, Failure> {
        let of_suite = |&suite: &Suite| {
            let workloads = match (gpu, suite) {
                (Some(gpu), _) => gpu::workloads(suite, gpu, chosen, &registry.laws),
                (None, Suite::Hash) => hash::workloads(chosen),
                (None, Suite::Particles) => particles::workloads(chosen, &registry.laws),
                (None, Suite::Lenia) => lenia::workloads(),
                (None, Suite::Field) => field::workloads(),
                (None, Suite::Search) => search::workloads(),
                (None, Suite::Files) => files::workloads(registry),
            };
            workloads.into_iter().map(move |workload| (suite, workload))
        };
        let suites =
            if self.suite.is_some() { self.suite.as_slice() } else { Suite::value_variants() };
        let mut all: Vec<_> = suites.iter().flat_map(of_suite).collect();
        all.retain(|(_, workload)| self.plot.is_some() || !workload.is_scaling());
        let names: Vec<&str> = all.iter().map(|(_, workload)| workload.name.as_str()).collect();
        if let Some(name) = self.only.iter().find(|name| !names.contains(&name.as_str())) {
            let names = names.join(", ");
            return Err(Failure::Input(format!(
                "there is no workload `{name}`; choose from {names}"
            )));
        }
        all.retain(|(_, workload)| self.only.is_empty() || self.only.contains(&workload.name));
        Ok(all)
    }

    fn plot_target(&self, workloads: &[(Suite, Workload<'_>)]) -> Result<Option<Target>, Failure> {
        let Some(path) = &self.plot else { return Ok(None) };
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
            return Err(Failure::Input(format!("{}: a plot must end in .svg", path.display())));
        }
        if !workloads.iter().any(|(_, workload)| workload.is_scaling()) {
            return Err(Failure::Input(format!(
                "--plot needs the `{SCALING}` workloads of hash, particles, lenia or field, on the CPU"
            )));
        }
        Ok(Some(Target::new(path)?))
    }

    /// The count and the neighbours, if either was given.
    fn chosen_size(&self) -> Result<Option<(usize, f64)>, Failure> {
        const MOST_PAIRS: f64 = 2e9;
        if self.count.is_none() && self.neighbours.is_none() {
            return Ok(None);
        }
        let (count, neighbours) = (self.count.unwrap_or(100_000), self.neighbours.unwrap_or(64.0));
        let most = rotifer_core::MAX_PARTICLES;
        Err(Failure::Input(if !matches!(self.suite, Some(Suite::Hash | Suite::Particles)) {
            "--count and --neighbours are for `bench hash` and `bench particles`".into()
        } else if !(1..=most).contains(&count) {
            format!("--count must be from 1 to {most}, but is {count}")
        } else if !(1e-6..=1e6).contains(&neighbours) {
            format!("--neighbours must be from 0.000001 to 1000000, but is {neighbours}")
        } else if count as f64 * neighbours.min(count as f64) / 2.0 > MOST_PAIRS {
            format!("--count and --neighbours make more than the limit of {MOST_PAIRS} pairs")
        } else {
            return Ok(Some((count, neighbours)));
        }))
    }
}
