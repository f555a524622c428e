//! An engine whose state lives on a GPU, and comes to the CPU when something asks for it.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rotifer_gpu::{Gpu, Readback};
use rotifer_render::{Camera, Image, Style};
use rotifer_scene::{Edit, Error, Registry, Stamp, System};

use super::steppers::{AnyStepper, Refusal, upload};
use crate::engine::{Engine, Halt, Table};
use crate::run::next_batch;
use crate::{Distributions, Metrics, View};

/// A lost device takes at most about this much of a run with it.
const CHECKPOINT_TIME: Duration = Duration::from_secs(10);

/// Steps go in slices of about this long, so that a checkpoint can come between two.
const SLICE_TIME: Duration = Duration::from_secs(1);
const FIRST_SLICE: u64 = 16;

/// How far a world has come since it went to the GPU. Later marks are greater.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Mark {
    steps: u64,
    edits: usize,
    observations: u64,
}

/// The latest state that the CPU holds.
#[derive(Clone)]
struct Checkpoint {
    engine: Arc<dyn Engine>,
    mark: Mark,
    /// When it, or one that is still on its way, was asked for.
    asked: Instant,
}

/// Shared with the copies that are on their way.
#[derive(Clone)]
struct Keeper(Arc<Mutex<Checkpoint>>);

impl Keeper {
    fn new(checkpoint: Checkpoint) -> Self {
        Self(Arc::new(Mutex::new(checkpoint)))
    }

    fn lock(&self) -> MutexGuard<'_, Checkpoint> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn keep(&self, engine: &Arc<dyn Engine>, mark: Mark) {
        let mut checkpoint = self.lock();
        if mark >= checkpoint.mark {
            (checkpoint.engine, checkpoint.mark) = (engine.clone(), mark);
        }
    }
}

/// The thread that awaits a checkpoint. It is joined, so that no program ends while it is in the driver.
#[derive(Default)]
struct Courier(Option<JoinHandle<()>>);

impl Courier {
    fn is_free(&self) -> bool {
        self.0.as_ref().is_none_or(JoinHandle::is_finished)
    }
}

impl Drop for Courier {
    fn drop(&mut self) {
        _ = self.0.take().map(JoinHandle::join);
    }
}

pub(super) struct OnGpu {
    pub(super) gpu: Gpu,
    /// A clone has none until it first changes, so a history of clones takes no GPU memory.
    stepper: Option<Box<dyn AnyStepper>>,
    mark: Mark,
    /// The state at `mark`, once it has been read or, after a failure, the checkpoint.
    present: OnceLock<Arc<dyn Engine>>,
    /// An earlier state, with whatever an engine keeps beside its world.
    pub(super) earlier: Arc<dyn Engine>,
    keeper: Keeper,
    courier: Courier,
    /// Why the GPU's state is out of reach.
    failure: OnceLock<rotifer_gpu::Error>,
}

/// What is left of a world whose GPU has failed.
pub(super) struct Remains {
    pub(super) cause: rotifer_gpu::Error,
    pub(super) engine: Box<dyn Engine>,
    pub(super) lost_steps: u64,
    pub(super) lost_edits: usize,
}

impl OnGpu {
    /// `engine`'s world, not yet uploaded.
    pub(super) fn new(gpu: Gpu, engine: Arc<dyn Engine>) -> Self {
        let (mark, asked) = (Mark::default(), Instant::now());
        let keeper = Keeper::new(Checkpoint { engine: engine.clone(), mark, asked });
        let (present, failure) = (engine.clone().into(), OnceLock::new());
        Self {
            gpu,
            stepper: None,
            mark,
            present,
            earlier: engine,
            keeper,
            courier: Courier::default(),
            failure,
        }
    }

    pub(super) fn stepper(&mut self) -> Result<&mut dyn AnyStepper, rotifer_gpu::Error> {
        let stepper = match self.stepper.take() {
            Some(stepper) => stepper,
            None => upload(&self.gpu, self.present().view())?,
        };
        Ok(&mut **self.stepper.insert(stepper))
    }

    pub(super) fn buffer(&self) -> Option<rotifer_gpu::View> {
        Some(self.stepper.as_ref().filter(|_| self.failure.get().is_none())?.buffer())
    }

    /// Queues a copy of the present state, unless the CPU has one. It becomes the checkpoint too.
    pub(super) fn request(&self) -> Result<Option<Readback<Arc<dyn Engine>>>, rotifer_gpu::Error> {
        let Some(stepper) = self.stepper.as_ref().filter(|_| self.present.get().is_none()) else {
            return Ok(None);
        };
        let (keeper, mark) = (self.keeper.clone(), self.mark);
        keeper.lock().asked = Instant::now();
        Ok(Some(stepper.read_as(self.earlier.clone())?.map(move |engine| {
            keeper.keep(&engine, mark);
            engine
        })))
    }

    /// Brings the present state to the CPU. Unless the device is lost, an error changes nothing.
    fn fetch(&self) -> Result<(), rotifer_gpu::Error> {
        let read = || self.request()?.map(Readback::wait).transpose();
        if let Some(reading) = read().inspect_err(|error| self.note(error))? {
            self.present.get_or_init(|| reading.world);
        }
        Ok(())
    }

    /// The present state, for a caller that can take no error: if it cannot be read, it is given up.
    pub(super) fn present(&self) -> &Arc<dyn Engine> {
        if let Err(error) = self.fetch() {
            self.failure.get_or_init(|| error);
        }
        self.present.get_or_init(|| self.keeper.lock().engine.clone())
    }

    pub(super) fn recent(&self) -> &Arc<dyn Engine> {
        self.present.get().unwrap_or(&self.earlier)
    }

    pub(super) fn remains(&self) -> Option<Remains> {
        let cause = self.failure.get()?.clone();
        let Checkpoint { engine, mark, .. } = self.keeper.lock().clone();
        let (lost_steps, lost_edits) = (self.mark.steps - mark.steps, self.mark.edits - mark.edits);
        Some(Remains { cause, engine: engine.duplicate(), lost_steps, lost_edits })
    }

    /// Notes that the GPU's state has changed.
    fn outdate(&mut self) {
        if let Some(present) = self.present.take() {
            self.earlier = present;
        }
    }

    fn note(&self, error: &rotifer_gpu::Error) {
        if matches!(error, rotifer_gpu::Error::Lost { .. }) {
            self.failure.get_or_init(|| error.clone());
        }
    }

    /// Asks for a checkpoint, if one is due. One that fails only leaves the older one in place.
    fn send_courier(&mut self) {
        let is_due = self.keeper.lock().asked.elapsed() > CHECKPOINT_TIME && self.courier.is_free();
        if is_due && let Ok(Some(readback)) = self.request() {
            self.courier =
                Courier(thread::Builder::new().spawn(move || drop(readback.wait())).ok());
        }
    }

    fn change(
        &mut self,
        how: impl FnOnce(&mut dyn AnyStepper) -> Result<(), Refusal>,
    ) -> Result<(), Error> {
        match self.stepper().map_err(Refusal::from).and_then(how) {
            Ok(()) => {
                self.mark.edits += 1;
                self.outdate();
                Ok(())
            }
            Err(Refusal::Edit(error)) => Err(error),
            Err(Refusal::Gpu(error)) => {
                self.note(&error);
                Err(Error::new(error))
            }
        }
    }
}

impl Engine for OnGpu {
    fn duplicate(&self) -> Box<dyn Engine> {
        let copy = Self::new(self.gpu.clone(), self.present().clone());
        let keeper = Keeper::new(self.keeper.lock().clone());
        Box::new(Self { mark: self.mark, keeper, failure: self.failure.clone(), ..copy })
    }

    fn advance(&mut self, steps: u64) -> Result<(), Halt> {
        let (mut taken, mut slice) = (0, FIRST_SLICE);
        while taken < steps {
            let (wanted, start) = (slice.min(steps - taken), Instant::now());
            let (more, outcome) =
                self.stepper().map_or_else(|error| (0, Err(error)), |s| s.run(wanted));
            if more > 0 {
                taken += more;
                self.mark.steps += more;
                self.outdate();
            }
            outcome.map_err(|error| {
                self.note(&error);
                Halt { taken, reason: error.to_string() }
            })?;
            slice = next_batch(slice, wanted, start.elapsed(), SLICE_TIME);
            self.send_courier();
        }
        Ok(())
    }

    fn observation_interval(&self) -> Option<u64> {
        match &self.stepper {
            Some(stepper) => stepper.observation_interval(),
            None => self.present().observation_interval(),
        }
    }

    fn observe(&mut self) {
        let mut engine = self.present().duplicate();
        if self.failure.get().is_none() {
            engine.observe();
            self.mark.observations += 1;
            self.earlier = engine.into();
            self.present = self.earlier.clone().into();
            self.keeper.keep(&self.earlier, self.mark);
        }
    }

    fn retune(&mut self, system: &System, registry: &Registry) -> Result<(), Error> {
        self.change(|stepper| Ok(stepper.retune(system, registry)?))
    }

    fn brush(&mut self, edit: &Edit, seed: u64) -> Result<(), Error> {
        self.change(|stepper| stepper.stroke(edit, seed))
    }

    fn check_present(&self) -> io::Result<()> {
        self.fetch().map_err(io::Error::other)?;
        self.failure.get().map_or(Ok(()), |error| Err(io::Error::other(error.clone())))
    }

    fn release_scratch(&mut self) {
        if self.check_present().is_ok() {
            self.stepper = None;
        }
    }

    fn view(&self) -> View<'_> {
        self.present().view()
    }

    fn cut(&self, at: [f64; 3], radius: f64) -> Result<Stamp, Error> {
        self.present().cut(at, radius)
    }

    fn metrics(&self) -> Metrics {
        self.present().metrics()
    }

    fn distributions(&self) -> Option<Distributions> {
        self.present().distributions()
    }

    fn is_settled(&self) -> bool {
        self.present().is_settled()
    }

    fn state_hash(&self) -> u64 {
        self.present().state_hash()
    }

    fn draw(&self, camera: &Camera, style: &Style) -> Image {
        self.present().draw(camera, style)
    }

    fn table(&self) -> Table<'_> {
        self.present().table()
    }

    fn save(&self) -> Vec<u8> {
        self.present().save()
    }
}

#[cfg(test)]
mod tests {
    use rotifer_scene::Draft;

    use super::*;
    use crate::Simulation;
    use crate::gpu::adapter::gpu;

    #[test]
    fn a_checkpoint_that_is_due_does_not_wait_for_the_last_step() {
        let Some(gpu) = gpu() else { return };
        let sets = ["start.count=10".parse().unwrap()];
        let scene = Draft::preset("galaxy").unwrap().scene(&sets, &Registry::default()).unwrap();
        let mut engine = OnGpu::new(gpu.clone(), Simulation::new(scene).unwrap().engine.into());
        engine.keeper.lock().asked -= 2 * CHECKPOINT_TIME;
        assert!(engine.advance(FIRST_SLICE + 1).is_ok());
        engine.courier = Courier::default();
        assert_eq!((engine.keeper.lock().mark.steps, engine.mark.steps), (16, 17));
    }
}
