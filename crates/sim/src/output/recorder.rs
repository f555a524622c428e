//! Everything that a [`Plan`] writes, from the check before its first step to the files after its last.

use std::ops::ControlFlow;
use std::panic::resume_unwind;
use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;

use rotifer_render::Size;

use super::film::Outcome;
use super::memory::check_memory;
use super::series::{Cursors, EntryKind, Log, Plot, Resume, SeriesFile, Trajectory};
use crate::{Error, Film, Format, Metrics, Plan, Progress, Simulation, Target};

/// Is told of a run's progress, and can end it.
pub(crate) type Report<'a> = &'a mut dyn FnMut(Progress<'_>) -> ControlFlow<()>;

/// A thread that awaits a state from the GPU, and measures it.
type Measuring = JoinHandle<Result<(Simulation, Option<Metrics>), Error>>;

pub(crate) struct Recorder<'a> {
    report: Report<'a>,
    size: Option<Size>,
    snapshots: Vec<Target>,
    /// The other files that hold one state, except the images.
    state_files: Vec<Target>,
    images: Vec<Target>,
    films: Vec<Film>,
    log: Option<Log>,
    trajectory: Option<Trajectory>,
    plot: Option<Plot>,
    /// `None` for a run that starts a new world.
    resume: Option<Resume>,
    /// For the next snapshot. Those of series that this run does not write are passed on unchanged.
    cursors: Cursors,
    /// Whether an entry has metrics.
    measures: bool,
    /// The step of the last [`EntryKind::Regular`] entry.
    entered: Option<u64>,
    /// The next entry, while the GPU goes on.
    measuring: Option<Measuring>,
}

impl<'a> Recorder<'a> {
    /// Checks that every output is possible, and writes nothing yet.
    pub(crate) fn new(
        plan: &Plan,
        first_step: u64,
        simulation: &Simulation,
        report: Report<'a>,
    ) -> Result<Self, Error> {
        let mut taken: Vec<Target> = Vec::new();
        let mut claim = |path: &Path| -> Result<Target, Error> {
            if taken.iter().any(|earlier| earlier.is(path)) {
                return Err(Error::in_file(path, "is named for two outputs"));
            }
            Ok(taken.push_mut(plan.target(path, simulation)?).clone())
        };
        let [mut snapshots, mut state_files, mut images, mut recordings] = Default::default();
        for path in &plan.outputs {
            let targets: &mut Vec<Target> = match Format::of(path)? {
                Format::Snapshot => &mut snapshots,
                Format::Creature => simulation.check_creature(path).map(|()| &mut state_files)?,
                Format::Png => &mut images,
                format if format.is_recording() => &mut recordings,
                _ => &mut state_files,
            };
            targets.push(claim(path)?);
        }
        let has_checkpoints = plan.checkpoint_every.is_some();
        if has_checkpoints && snapshots.is_empty() {
            return Err(Error::input("checkpoints need an output that ends in .rotifer"));
        }
        let (series_state, interval) = (&*simulation.series_state, plan.every.get());
        let resume = (first_step > 0 || !series_state.is_empty()).then(|| Resume {
            cursors: series_state.cursors.clone(),
            previous_entry_step: first_step.saturating_sub(1) / interval * interval,
            on_backup: plan.on_backup,
        });
        let log = plan.log.as_deref().map(|path| Log::new(claim(path)?, interval)).transpose()?;
        let trajectory = plan.trajectory.as_deref();
        let trajectory =
            trajectory.map(|path| Trajectory::new(claim(path)?, simulation)).transpose()?;
        let plot = (plan.plot.as_ref())
            .map(|plot| Plot::new(claim(&plot.path)?, plot.render, series_state.plot.clone()))
            .transpose()?;
        let open_film =
            |target| Film::open(target, plan.size, simulation, resume.as_ref(), has_checkpoints);
        let films: Vec<_> = recordings.iter().cloned().map(open_film).collect::<Result<_, _>>()?;
        // Recordings are encoded concurrently, and images one at a time after them.
        for (targets, formats) in
            [(&recordings, films.iter().map(Film::format).collect()), (&images, vec![Format::Png])]
        {
            if let Some((target, size)) = targets.last().zip(plan.size) {
                check_memory(target.path(), size, &formats)?;
            }
        }
        Ok(Self {
            report,
            size: plan.size,
            snapshots,
            state_files,
            images,
            films,
            measures: plan.measure || log.is_some() || plot.is_some(),
            log,
            trajectory,
            plot,
            resume,
            cursors: series_state.cursors.clone(),
            entered: None,
            measuring: None,
        })
    }

    pub(crate) fn has_entries(&self) -> bool {
        self.measures || self.trajectory.is_some()
    }

    pub(crate) fn has_films(&self) -> bool {
        !self.films.is_empty()
    }

    /// Reports the current step, and records it if it has an `entry` kind. Unless the caller
    /// `needs_state` on the CPU, a GPU continues meanwhile. Returns whether a report has ended the run.
    pub(crate) fn report_step(
        &mut self,
        simulation: &mut Simulation,
        entry: Option<EntryKind>,
        needs_state: bool,
    ) -> Result<bool, Error> {
        let is_entry = entry.is_some();
        let is_measured = self.measuring.as_ref().is_some_and(Measuring::is_finished);
        let has_ended = (is_entry || needs_state || is_measured) && self.catch_up(simulation)?;
        #[cfg(feature = "gpu")]
        if is_entry && !needs_state {
            self.measuring = measure_aside(simulation, self.measures);
        }
        // Progress is reported in order, so not while an earlier step is being measured.
        if self.measuring.is_some() {
            return Ok(has_ended);
        }
        if is_entry || needs_state {
            simulation.fetch()?;
        }
        let ends = match entry {
            Some(kind) => self.record_entry(simulation, kind)?,
            None => (self.report)(Progress { step: simulation.step(), metrics: None }).is_break(),
        };
        Ok(has_ended || ends)
    }

    pub(crate) fn add_frame(
        &mut self,
        simulation: &Simulation,
        kind: EntryKind,
    ) -> Result<(), Error> {
        Error::combine(self.update_films(|film| film.add_entry(simulation, kind)))
    }

    /// Commits the series, and then writes the snapshots that refer to them.
    pub(crate) fn write_checkpoint(&mut self, simulation: &mut Simulation) -> Result<(), Error> {
        let mut results = self.update_tables(SeriesFile::commit);
        results.extend(self.update_films(Film::commit));
        Error::combine(results)?;
        Error::combine(self.write_snapshots(simulation))
    }

    /// Writes every file for the last valid state, whose entry is of `last_kind`. Each file is
    /// attempted even if others fail, and each result is returned.
    pub(crate) fn finish(
        mut self,
        simulation: &mut Simulation,
        last_kind: EntryKind,
    ) -> Vec<Result<(), Error>> {
        let mut results = vec![self.catch_up(simulation).map(drop), simulation.fetch_or_go_back()];
        simulation.release_scratch();
        // The snapshot stores the cursors and the plot's checksum, so those files precede it.
        results.push(self.record_entry(simulation, last_kind).map(drop));
        results.extend(self.update_tables(SeriesFile::finish));
        results.extend(self.update_films(|film| match film.format() {
            Format::Gif => film.join_worker(),
            _ => (Ok(()), None),
        }));
        results.extend(self.plot.as_mut().map(|plot| plot.write_svg(self.resume.as_ref())));
        results.extend(self.write_snapshots(simulation));
        results.extend(self.state_files.iter().map(|target| simulation.save(target, None)));
        results.extend(self.update_films(Film::join_worker));
        // Images are last, because a large one is the likeliest cause of an out-of-memory kill.
        results.extend(self.images.iter().map(|target| simulation.save(target, self.size)));
        results
    }

    /// Applies `operation` to the log and the trajectory, and stores their cursors.
    fn update_tables(
        &mut self,
        operation: fn(&mut SeriesFile) -> Result<(), Error>,
    ) -> Vec<Result<(), Error>> {
        let log = self.log.as_mut().and_then(|log| log.file.as_mut());
        let trajectory = self.trajectory.as_mut().and_then(|trajectory| trajectory.file.as_mut());
        let update = |file: &mut SeriesFile| {
            let result = operation(file);
            self.cursors.extend([file.get_cursor()]);
            result
        };
        log.into_iter().chain(trajectory).map(update).collect()
    }

    /// Applies `operation` to each recording, and stores the cursors that it returns.
    fn update_films(&mut self, operation: impl Fn(&mut Film) -> Outcome) -> Vec<Result<(), Error>> {
        let update = |film| {
            let (result, cursor) = operation(film);
            self.cursors.extend(cursor);
            result
        };
        self.films.iter_mut().map(update).collect()
    }

    fn write_snapshots(&self, simulation: &mut Simulation) -> Vec<Result<(), Error>> {
        let series_state = Arc::make_mut(&mut simulation.series_state);
        series_state.cursors.clone_from(&self.cursors);
        if let Some(plot) = &self.plot {
            series_state.plot = Some(plot.state.clone());
        }
        self.snapshots.iter().map(|target| simulation.save(target, None)).collect()
    }

    /// Measures and records the current state, unless it has a regular entry.
    fn record_entry(&mut self, simulation: &Simulation, kind: EntryKind) -> Result<bool, Error> {
        if self.entered == Some(simulation.step()) {
            return Ok(false);
        }
        self.add_entry(simulation, self.measures.then(|| simulation.metrics()), kind)
    }

    /// Waits for the entry that is being measured, if any, and adds it.
    fn catch_up(&mut self, simulation: &mut Simulation) -> Result<bool, Error> {
        let join = |thread: Measuring| thread.join().unwrap_or_else(|panic| resume_unwind(panic));
        match self.measuring.take().map(join) {
            // A world that has lost its GPU may have gone back behind the entry.
            Some(Ok((state, metrics))) if state.step() <= simulation.step() => {
                self.add_entry(&state, metrics, EntryKind::Regular)
            }
            // The world's own error says where it has gone back to.
            Some(Err(error)) => simulation.fetch().and(Err(error)),
            _ => Ok(false),
        }
    }

    fn add_entry(
        &mut self,
        state: &Simulation,
        metrics: Option<Metrics>,
        kind: EntryKind,
    ) -> Result<bool, Error> {
        let (step, metrics, resume) = (state.step(), metrics.as_ref(), self.resume.as_ref());
        self.entered = (kind == EntryKind::Regular).then_some(step);
        if let Some((plot, metrics)) = self.plot.as_mut().zip(metrics) {
            plot.add_entry(step, metrics, kind);
        }
        let results = [
            self.log
                .as_mut()
                .zip(metrics)
                .map(|(log, row)| log.add_entry(state, row, kind, resume)),
            self.trajectory.as_mut().map(|trajectory| trajectory.add_entry(state, kind, resume)),
        ];
        Error::combine(results.into_iter().flatten())?;
        Ok((self.report)(Progress { step, metrics }).is_break())
    }
}

/// Starts on an entry without stopping the GPU. With `None` it is to be made on the spot.
#[cfg(feature = "gpu")]
fn measure_aside(simulation: &Simulation, measures: bool) -> Option<Measuring> {
    let later = simulation.gpu().and_then(|_| simulation.clone_later().ok())?;
    let measure = move || {
        let state = later.wait()?;
        let metrics = measures.then(|| state.metrics());
        Ok((state, metrics))
    };
    std::thread::Builder::new().spawn(measure).ok()
}
