//! A headless run: steps, with logs, recordings and checkpoints on the way and outputs at the end.

use std::num::NonZeroU64;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rotifer_lenia::VERDICT_INTERVAL;
use rotifer_render::Size;
use rotifer_scene::MAX_STEP;

use crate::output::{EntryKind, Recorder};
use crate::{BackupHandler, Error, Metrics, PlotOutput, Simulation, Target};

/// About how long the steps between two reports of progress take.
const BATCH_TIME: Duration = Duration::from_millis(50);

/// How far to run a world, and what to write.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The step at which the run begins to record. The world is run there first, if it is not.
    pub first_step: u64,
    /// The step at which the run ends.
    pub last_step: u64,
    /// Whether to end sooner, once the world [has settled](Simulation::is_settled).
    pub until_settled: bool,
    /// Files for the last state, or for a recording, in the [`Format`](crate::Format)s of their names.
    pub outputs: Vec<PathBuf>,
    /// The size of pictures and recordings.
    pub size: Option<Size>,
    /// Whether an output may replace one of the run's inputs.
    pub overwrite: bool,
    /// A CSV for the metrics.
    pub log: Option<PathBuf>,
    /// A plot of the metrics.
    pub plot: Option<PlotOutput>,
    /// Whether to measure for [`Progress`], also with no log.
    pub measure: bool,
    /// A CSV or `.npy` for the states.
    pub trajectory: Option<PathBuf>,
    /// The steps between two entries of the log and the trajectory. The first and the last step have
    /// one too.
    pub every: NonZeroU64,
    /// The steps between two frames of a recording.
    pub steps_per_frame: NonZeroU64,
    /// The steps between two checkpoints. A checkpoint syncs the log, the trajectory and the
    /// recordings, and writes the snapshots among the outputs.
    pub checkpoint_every: Option<NonZeroU64>,
    /// Called when a resumed run backs up an existing file that it cannot continue.
    pub on_backup: BackupHandler,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            first_step: 0,
            last_step: 0,
            until_settled: false,
            outputs: Vec::new(),
            size: None,
            overwrite: false,
            log: None,
            plot: None,
            measure: false,
            trajectory: None,
            every: const { NonZeroU64::new(100).unwrap() },
            steps_per_frame: const { NonZeroU64::new(4).unwrap() },
            checkpoint_every: None,
            on_backup: |_, _| {},
        }
    }
}

/// How far a run has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// The world's step.
    pub step: u64,
    /// Its metrics, if they were due at this step.
    pub metrics: Option<&'a Metrics>,
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    /// It reached its last step.
    Finished,
    /// The world settled.
    Settled,
    /// The caller asked it to.
    Interrupted,
}

impl Plan {
    /// Runs `simulation`, and tells `report` of its progress, which can end the run. However the run
    /// ends, the outputs are written for the last good state. A GPU goes on while an entry is measured,
    /// so the world may be up to one entry ahead of the step that is reported.
    ///
    /// A world that a run has saved or advanced continues that run's log, trajectory, GIF and plot.
    ///
    /// # Errors
    ///
    /// Before the first step, if an output is not possible. Later, if the world stops or writing fails.
    pub fn run(
        &self,
        simulation: &mut Simulation,
        mut report: impl FnMut(Progress<'_>) -> ControlFlow<()>,
    ) -> Result<Ending, Error> {
        let first = self.first_step.max(simulation.step());
        if !(first..=MAX_STEP).contains(&self.last_step) {
            let last = self.last_step;
            return Err(Error::input(format_args!(
                "the run must end at a step from {first} to {MAX_STEP}, not at {last}"
            )));
        }
        let mut recorder = Recorder::new(self, first, simulation, &mut report)?;
        let ending = self.step_through(simulation, first, &mut recorder);
        let last_kind = match ending {
            Ok(Ending::Interrupted) | Err(_) => EntryKind::Provisional,
            Ok(_) => EntryKind::Regular,
        };
        let results = recorder.finish(simulation, last_kind);
        match ending {
            Ok(ending) => Error::combine(results).map(|()| ending),
            Err(error) => Err(error.with_write_errors(results)),
        }
    }

    /// Checks that `path` can be written, and is none of the run's inputs.
    ///
    /// # Errors
    ///
    /// If it cannot, or is one and may not be replaced.
    pub fn target(&self, path: &Path, simulation: &Simulation) -> Result<Target, Error> {
        let target = Target::new(path)?;
        if !self.overwrite && simulation.scene().inputs().any(|input| target.is(input)) {
            let problem = "is an input of this run; choose another name, or add --overwrite";
            return Err(Error::in_file(path, problem));
        }
        Ok(target)
    }

    fn step_through(
        &self,
        simulation: &mut Simulation,
        first: u64,
        recorder: &mut Recorder<'_>,
    ) -> Result<Ending, Error> {
        let intervals @ [entries, frames, checkpoints, verdicts] = [
            recorder.has_entries().then_some(self.every.get()),
            recorder.has_films().then_some(self.steps_per_frame.get()),
            self.checkpoint_every.map(NonZeroU64::get),
            self.until_settled.then_some(VERDICT_INTERVAL),
        ];
        let mut batch = 1;
        loop {
            let step = simulation.step();
            let is_due =
                |every: Option<u64>| step >= first && every.is_some_and(|n| step.is_multiple_of(n));
            let needs_state = [first, self.last_step].contains(&step)
                || [frames, checkpoints, verdicts].into_iter().any(is_due);
            let get_entry_kind = |is_regular: bool| match is_regular {
                true => Some(EntryKind::Regular),
                false => (step == first).then_some(EntryKind::Initial),
            };
            let entry = get_entry_kind(is_due(entries) || step == self.last_step);
            let is_interrupted = recorder.report_step(simulation, entry, needs_state)?;
            if let Some(kind) = get_entry_kind(is_due(frames)) {
                recorder.add_frame(simulation, kind)?;
            }
            if step == self.last_step {
                return Ok(Ending::Finished);
            } else if is_interrupted {
                return Ok(Ending::Interrupted);
            } else if is_due(verdicts) && simulation.is_settled() {
                return Ok(Ending::Settled);
            } else if is_due(checkpoints) && step > first {
                recorder.write_checkpoint(simulation)?;
            }

            let due = intervals.into_iter().flatten().map(|every| every - step % every);
            let goal = if step < first { first } else { self.last_step };
            let (steps, start) = (due.fold(batch.min(goal - step), u64::min), Instant::now());
            simulation.run(steps)?;
            batch = next_batch(batch, steps, start.elapsed(), BATCH_TIME);
        }
    }
}

/// How many steps will take about the `wanted` time, when `steps` of a `batch` have taken `elapsed`.
pub(crate) fn next_batch(batch: u64, steps: u64, elapsed: Duration, wanted: Duration) -> u64 {
    ((wanted.div_duration_f64(elapsed) * steps as f64) as u64).clamp(1, 4 * batch.min(1 << 20))
}
