//! Submits steps in batches, and learns later how each batch went.

use std::collections::VecDeque;
use std::mem::offset_of;
use std::time::{Duration, Instant};

use bytemuck::{Pod, Zeroable};

use crate::download::{Download, SEAL_BYTES, Seal};
use crate::program::{Pass, record};
use crate::timer::PassTimer;
use crate::{Error, Gpu, PassTime, Readback, Reading, Stepper};

/// The batches that may be under way. Two keep the GPU busy while the CPU records a third.
pub(crate) const IN_FLIGHT: usize = 2;

/// A batch should dwarf the cost of a submission, and stay far below the two seconds that a desktop's
/// driver allows. So batches grow until one keeps the CPU waiting this long. No result depends on it.
const PATIENCE: Duration = Duration::from_millis(40);
pub(crate) const MAX_PACE: u64 = 128;

/// As `Status` in `common.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Status {
    begun: u32,
    halted: u32,
    fault: u32,
    pub(crate) culprit: u32,
    pub(crate) live: u32,
    top_move: u32,
    first_step: u32,
    crowd: u32,
}

const STATUS_BYTES: u64 = size_of::<Status>() as u64;

/// Why a shader stopped the steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    Diverged,
    Unconverged,
    Runaway,
    LoopsCut,
    Crowded,
}

impl Status {
    pub(crate) fn fault(&self) -> Option<Fault> {
        use Fault::*;
        let faults = [Diverged, Unconverged, Runaway, LoopsCut, LoopsCut, Crowded];
        Some(faults[self.fault.checked_sub(1)? as usize])
    }
}

#[derive(Clone, Debug)]
struct Batch {
    download: Download,
    steps: u64,
}

/// How a batch went.
pub(crate) struct Report {
    pub(crate) status: Status,
    /// The steps that it completed.
    pub(crate) steps: u64,
    bytes: wgpu::BufferView,
}

impl Batch {
    fn report(&self) -> Result<Report, Error> {
        let bytes = self.download.wait()?;
        let status: Status = bytemuck::pod_read_unaligned(&bytes[..size_of::<Status>()]);
        let steps =
            if status.halted == 0 { self.steps } else { status.begun.saturating_sub(1).into() };
        Ok(Report { status, steps, bytes })
    }
}

impl Report {
    /// What came with the status.
    pub(crate) fn extra<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.bytes[size_of::<Status>()..self.bytes.len() - SEAL_BYTES])
    }
}

#[derive(Debug)]
pub(crate) struct Schedule {
    pub(crate) gpu: Gpu,
    pub(crate) status: wgpu::Buffer,
    pub(crate) seal: Seal,
    pending: VecDeque<Batch>,
    /// The steps that are known to be complete.
    pub(crate) taken: u64,
    /// The most steps for the next batch. An edit that can make a step far dearer sets it to 1.
    pub(crate) pace: u64,
    /// Whether the next batch records timestamps.
    is_profiling: bool,
    /// The timestamps of the last batch that did.
    timer: Option<PassTimer>,
}

impl Schedule {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self, Error> {
        Ok(Self {
            gpu: gpu.clone(),
            status: gpu.storage("status", STATUS_BYTES)?,
            seal: Seal::new(gpu)?,
            pending: VecDeque::new(),
            taken: 0,
            pace: 1,
            is_profiling: false,
            timer: None,
        })
    }

    /// The steps taken, if all that are under way succeed.
    pub(crate) fn steps(&self) -> u64 {
        self.taken + self.pending.iter().map(|batch| batch.steps).sum::<u64>()
    }

    /// Submits the `passes` of so many `steps`. The first bytes of `extra` come with the report.
    pub(crate) fn submit<'a>(
        &mut self,
        steps: u64,
        passes: impl IntoIterator<Item = &'a Pass>,
        extra: Option<(&wgpu::Buffer, u64)>,
    ) -> Result<(), Error> {
        let parts: Vec<_> = [(&self.status, STATUS_BYTES)].into_iter().chain(extra).collect();
        let mut passes = passes.into_iter().fuse();
        self.timer = std::mem::take(&mut self.is_profiling)
            .then(|| PassTimer::new(&self.gpu, passes.by_ref().cloned().collect()))
            .transpose()?;
        let begin = |encoder: &mut wgpu::CommandEncoder| {
            encoder.clear_buffer(&self.status, 0, Some(4));
            if let Some(timer) = &self.timer {
                timer.record_passes(encoder);
            }
        };
        let download = Download::after(&self.gpu, &self.seal, begin, passes, &parts)?;
        self.pending.push_back(Batch { download, steps });
        Ok(())
    }

    /// The oldest batch's report: if it has arrived, or else if more than `allowed` are under way.
    /// After a fault, the later batches have done nothing and are dropped.
    pub(crate) fn next_report(&mut self, allowed: usize) -> Result<Option<Report>, Error> {
        let must_wait = self.pending.len() > allowed;
        let Some(batch) = self.pending.front().filter(|b| must_wait || b.download.is_ready())
        else {
            return Ok(None);
        };
        let start = Instant::now();
        let report = batch.report()?;
        self.pace = next_pace(self.pace, batch.steps, start.elapsed());
        self.pending.pop_front();
        self.taken += report.steps;
        if report.status.fault().is_some() {
            self.pending.clear();
        }
        Ok(Some(report))
    }

    /// Tells the next batch the number of its first step, given the world's step count at the last
    /// report.
    pub(crate) fn set_first_step(&self, reported_step_count: u64) -> Result<(), Error> {
        let step = reported_step_count + self.steps() - self.taken;
        self.gpu.write(&self.status, offset_of!(Status, first_step) as u32 / 4, &[step as u32])
    }

    /// Marks the last step as failed, as a shader would have. No later one may be under way.
    pub(crate) fn reject_last_step(&mut self) -> Result<(), Error> {
        self.taken -= 1;
        self.gpu.write(&self.status, offset_of!(Status, halted) as u32 / 4, &[1_u32])
    }

    /// Runs `undo` while the fault still shows, and lets steps go on.
    pub(crate) fn recover(&self, undo: &[Pass]) -> Result<(), Error> {
        self.gpu.submit(|encoder| {
            record(encoder, undo);
            encoder.clear_buffer(&self.status, 0, None);
        })?;
        Ok(())
    }

    /// Queues `passes` and a copy of `state`. `build` makes a world of it, and gets the reports of
    /// the batches that are now under way.
    pub(crate) fn read<T: Pod, W>(
        &self,
        passes: &[Pass],
        state: &wgpu::Buffer,
        count: u32,
        build: impl FnOnce(&[T], &[Report]) -> Result<W, Error> + Send + 'static,
    ) -> Result<Readback<W>, Error> {
        let bytes = count as usize * size_of::<T>();
        let parts = [(state, bytes as u64)];
        let download = Download::after(&self.gpu, &self.seal, |_| (), passes, &parts)?;
        let (pending, taken) = (self.pending.clone(), self.taken);
        Ok(Readback::new(download, move |state| {
            let reports = pending.iter().map(Batch::report).collect::<Result<Vec<_>, _>>()?;
            let steps = taken + reports.iter().map(|report| report.steps).sum::<u64>();
            Ok(Reading { world: build(bytemuck::cast_slice(&state[..bytes]), &reports)?, steps })
        }))
    }

    pub(crate) fn loops_cut(&self) -> Error {
        Error::LoopsCut { adapter: self.gpu.name().into() }
    }
}

/// The pace after a batch of `steps` that kept the CPU `waiting`.
fn next_pace(pace: u64, steps: u64, waiting: Duration) -> u64 {
    if waiting > PATIENCE {
        ((steps as f64 * PATIENCE.div_duration_f64(waiting)) as u64).clamp(1, pace)
    } else if steps >= pace {
        (2 * pace).min(MAX_PACE)
    } else {
        pace
    }
}

/// Replaces `stepper` with what `rebuild` makes of its world, and keeps its count of steps.
pub(crate) fn through_cpu<S: Stepper>(
    stepper: &mut S,
    schedule: fn(&mut S) -> &mut Schedule,
    rebuild: impl FnOnce(&Gpu, S::World) -> Result<S, Error>,
) -> Result<(), Error> {
    let world = stepper.world()?;
    let old = schedule(stepper);
    let mut rebuilt = rebuild(&old.gpu, world)?;
    schedule(&mut rebuilt).taken = old.taken;
    *stepper = rebuilt;
    Ok(())
}

/// Implements [`Stepper::profile_step`].
pub(crate) fn profile_step<S: Stepper>(
    stepper: &mut S,
    get_schedule: fn(&mut S) -> &mut Schedule,
) -> Result<Vec<PassTime>, Error> {
    let schedule = get_schedule(stepper);
    schedule.is_profiling =
        schedule.gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY);
    stepper.advance(1)?;
    stepper.finish()?;
    let Schedule { gpu, seal, timer, .. } = get_schedule(stepper);
    let Some(timer) = timer.take() else { return Ok(Vec::new()) };
    let timestamps = [(&timer.timestamps, timer.timestamps.size())];
    Ok(timer.sum_pass_times(&Download::after(gpu, seal, |_| (), [], &timestamps)?.wait()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_slow_batch_brings_the_pace_down_to_what_fits() {
        let cases = [(128, 128, 640), (128, 128, 60_000), (1, 128, 80), (4, 4, 1), (4, 3, 1)];
        let paces =
            cases.map(|(pace, steps, ms)| next_pace(pace, steps, Duration::from_millis(ms)));
        assert_eq!(paces, [8, 1, 1, 8, 4]);
    }
}
