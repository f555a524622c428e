use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rotifer_math::Digest;
use rotifer_render::{Camera, Image, Size, Style};
use rotifer_scene::{Edit, MAX_STEP, Scene, Scheduled, Stamp, System};

use crate::course::Course;
use crate::engine::{self, Engine, Halt, point};
use crate::output::SeriesState;
use crate::{Distributions, Error, Metrics, View};

/// The longer side of a picture, unless one is asked for.
const PICTURE_SIDE: usize = 1600;

/// A running world. A clone holds its whole state, and continues with the same bits.
pub struct Simulation {
    scene: Arc<Scene>,
    pub(crate) engine: Box<dyn Engine>,
    step: u64,
    course: Course,
    stepping: Duration,
    pub(crate) series_state: Arc<SeriesState>,
}

impl Simulation {
    /// The world of `scene` at step 0, after the edits for that step.
    ///
    /// # Errors
    ///
    /// If its start cannot be read or does not suit it.
    pub fn new(mut scene: Scene) -> Result<Self, Error> {
        scene.identify_start_file()?;
        let engine = engine::start(&scene).map_err(|error| scene.locate(error))?;
        let (course, stepping) = (Course::new(&scene), Duration::ZERO);
        let (scene, series_state) = (scene.into(), Arc::default());
        let mut simulation = Self { scene, engine, step: 0, course, stepping, series_state };
        simulation.apply_due()?;
        Ok(simulation)
    }

    /// The world of `scene` with a saved `state`, which has seen the first `applied` edits.
    pub(crate) fn restore(
        scene: Scene,
        step: u64,
        applied: usize,
        state: &[u8],
    ) -> Result<Self, Error> {
        let course = Course::at(&scene, applied)?;
        let engine = engine::restore(&course.system, scene.registry(), step, state);
        let engine = engine.map_err(|error| error.placed(scene.name()))?;
        let (scene, series_state) = (scene.into(), Arc::default());
        Ok(Self { scene, engine, step, course, stepping: Duration::ZERO, series_state })
    }

    /// Takes `steps` steps, and makes the scene's edits as their steps come.
    ///
    /// # Errors
    ///
    /// If a step cannot be trusted, or an edit cannot be made. The world then stays at the last
    /// good state.
    pub fn run(&mut self, steps: u64) -> Result<(), Error> {
        self.guarded(|simulation| simulation.take_steps(steps))
    }

    /// Does `work`, unless the GPU has failed. If it has by the end, that is the error to report.
    fn guarded(&mut self, work: impl FnOnce(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        #[cfg(feature = "gpu")]
        self.leave_failed_gpu()?;
        let outcome = work(self);
        #[cfg(feature = "gpu")]
        self.leave_failed_gpu()?;
        outcome
    }

    /// Makes sure that what is measured or written next is the present state.
    pub(crate) fn fetch(&mut self) -> Result<(), Error> {
        self.guarded(|simulation| {
            simulation.engine.check_present().map_err(|error| Error::Stopped(error.to_string()))
        })
    }

    /// As `fetch`, but a state that cannot be read is given up for the last one that could.
    pub(crate) fn fetch_or_go_back(&mut self) -> Result<(), Error> {
        self.engine.view();
        self.fetch()
    }

    /// Takes the `engine` of so many steps and edits ago. Those edits are pending again.
    #[cfg(feature = "gpu")]
    pub(crate) fn go_back(
        &mut self,
        engine: Box<dyn Engine>,
        steps: u64,
        edits: usize,
    ) -> Result<(), Error> {
        self.course = Course::at(&self.scene, self.course.applied - edits)?;
        (self.engine, self.step) = (engine, self.step - steps);
        Ok(())
    }

    pub(crate) fn with_engine(&self, engine: Box<dyn Engine>) -> Self {
        let (scene, series_state) = (self.scene.clone(), self.series_state.clone());
        Self { scene, engine, course: self.course.clone(), series_state, ..*self }
    }

    fn take_steps(&mut self, steps: u64) -> Result<(), Error> {
        let end = self.step.checked_add(steps).filter(|&end| end <= MAX_STEP);
        let end =
            end.ok_or_else(|| Error::input(format_args!("a world ends at step {MAX_STEP}")))?;
        self.apply_due()?;
        while self.step < end {
            let look = self
                .engine
                .observation_interval()
                .map(|every| (self.step + 1).next_multiple_of(every));
            let edit = self.pending_edits().first().map(|scheduled| scheduled.step);
            let stop = look.into_iter().chain(edit).fold(end, u64::min);

            let start = Instant::now();
            let result = self.engine.advance(stop - self.step);
            self.stepping += start.elapsed();
            if let Err(Halt { taken, reason }) = result {
                self.step += taken;
                return Err(Error::Stopped(reason));
            }
            self.step = stop;
            if look == Some(stop) {
                self.engine.observe();
            }
            self.apply_due()?;
        }
        Ok(())
    }

    pub(crate) fn apply_due(&mut self) -> Result<(), Error> {
        let scene = self.scene.clone();
        while let Some(due) =
            scene.edits.get(self.course.applied).filter(|edit| edit.step <= self.step)
        {
            self.apply(due).map_err(|error| {
                let place = format_args!(
                    "{}: the `{}` at step {}",
                    scene.name(),
                    due.edit.name(),
                    due.step
                );
                error.placed(place)
            })?;
        }
        Ok(())
    }

    fn apply(&mut self, scheduled: &Scheduled) -> Result<(), rotifer_scene::Error> {
        let course = self.course.after(scheduled, &self.scene)?;
        if let Edit::Set(_) = scheduled.edit {
            self.engine.retune(&course.system, self.scene.registry())?;
        } else {
            let mut seed = Digest::new();
            seed.extend([self.scene.seed, self.step, self.course.applied as u64]);
            self.engine.brush(&scheduled.edit, seed.finish())?;
        }
        self.course = course;
        Ok(())
    }

    /// Makes an edit now, and logs it in the scene.
    ///
    /// # Errors
    ///
    /// If it does not suit the world, or would spoil an edit that is still to come. Nothing has
    /// changed then.
    pub fn edit(&mut self, edit: Edit) -> Result<(), Error> {
        self.guarded(|simulation| simulation.make_edit(edit))
    }

    fn make_edit(&mut self, edit: Edit) -> Result<(), Error> {
        let (scheduled, position) = (Scheduled { step: self.step, edit }, self.course.applied);
        if matches!(scheduled.edit, Edit::Set(_)) && !self.pending_edits().is_empty() {
            self.course
                .after(&scheduled, &self.scene)?
                .after_all(self.pending_edits(), &self.scene)?;
        }
        self.apply(&scheduled)?;
        Arc::make_mut(&mut self.scene).edits.insert(position, scheduled);
        Ok(())
    }

    /// The edits that have been made, in order.
    pub fn past_edits(&self) -> &[Scheduled] {
        &self.scene.edits[..self.course.applied]
    }

    /// The edits that are still to come, in order.
    pub fn pending_edits(&self) -> &[Scheduled] {
        &self.scene.edits[self.course.applied..]
    }

    /// Replaces the edits that are still to come. With those that a later state of this world has
    /// logged, an earlier one replays the way there.
    ///
    /// # Errors
    ///
    /// If they are out of order, lie in the past, or do not suit the world.
    pub fn set_pending_edits(&mut self, edits: Vec<Scheduled>) -> Result<(), Error> {
        if ![self.step].into_iter().chain(edits.iter().map(|edit| edit.step)).is_sorted() {
            return Err(Error::input("pending edits must be in order, from the present step on"));
        }
        self.course.clone().after_all(&edits, &self.scene)?;
        Arc::make_mut(&mut self.scene).edits.splice(self.course.applied.., edits);
        Ok(())
    }

    /// What lies within `radius` of `at`, to be stamped elsewhere or into another world.
    ///
    /// # Errors
    ///
    /// If a number is out of range.
    pub fn cut(&self, at: &[f64], radius: f64) -> Result<Stamp, Error> {
        let (at, species) = (at.to_vec(), None);
        let region = Edit::Remove(rotifer_scene::Remove { at: at.clone(), radius, species });
        region.check(self.system(), &self.scene)?;
        Ok(Stamp { at: at.clone(), ..self.engine.cut(point(&at), radius)? })
    }

    /// The scene as it began, with every edit so far in its log.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The system with the rules now in force.
    pub fn system(&self) -> &System {
        &self.course.system
    }

    /// The world itself.
    pub fn view(&self) -> View<'_> {
        self.engine.view()
    }

    /// How many steps it has taken since its start.
    pub fn step(&self) -> u64 {
        self.step
    }

    /// The simulated time, which counts steps.
    pub fn time(&self) -> f64 {
        self.course.time(self.step)
    }

    /// The wall time that stepping has taken since it was opened, without edits and measurements.
    pub fn stepping_time(&self) -> Duration {
        self.stepping
    }

    /// Measures the present state.
    pub fn metrics(&self) -> Metrics {
        self.engine.metrics()
    }

    /// The cluster sizes and the pair correlation, for Particle Life.
    pub fn distributions(&self) -> Option<Distributions> {
        self.engine.distributions()
    }

    /// Whether nothing moves any more, and no edit is to come. At step 0 nothing has had the chance.
    pub fn is_settled(&self) -> bool {
        let is_fresh = self.past_edits().last().map_or(0, |last| last.step) == self.step;
        !is_fresh && self.pending_edits().is_empty() && self.engine.is_settled()
    }

    /// A fingerprint of the state's bits.
    pub fn state_hash(&self) -> u64 {
        self.engine.state_hash()
    }

    /// Changes how it is drawn.
    ///
    /// # Errors
    ///
    /// If a value is out of range.
    pub fn set_style(&mut self, style: Style) -> Result<(), Error> {
        style.check().map_err(rotifer_scene::Error::from)?;
        Arc::make_mut(&mut self.scene).picture = style;
        Ok(())
    }

    /// The world's sides. In 2D the third is 0.
    pub fn corner(&self) -> [f32; 3] {
        point(&self.system().size()).map(|side| side as f32)
    }

    /// A picture of the whole world: of this size, or else in the world's shape.
    pub fn picture(&self, size: Option<Size>) -> Image {
        let size = size.unwrap_or_else(|| Size::suiting(self.corner(), PICTURE_SIDE));
        self.draw(&Camera::fit(self.corner(), size))
    }

    /// A picture of what `camera` sees.
    pub fn draw(&self, camera: &Camera) -> Image {
        self.engine.draw(camera, &self.scene.picture)
    }

    /// Frees the buffers that steps reuse. The next step makes new ones.
    pub fn release_scratch(&mut self) {
        self.engine.release_scratch();
    }
}

/// For a history, whose states all share the newest log.
#[cfg(feature = "live")]
impl Simulation {
    pub(crate) fn shared_scene(&self) -> Arc<Scene> {
        self.scene.clone()
    }

    pub(crate) fn shared_system(&self) -> Arc<System> {
        self.course.system.clone()
    }

    /// Before the world is used, `scene` must be one whose log begins with the past edits.
    pub(crate) fn share_scene(&mut self, scene: Arc<Scene>) {
        self.scene = scene;
    }
}

impl Clone for Simulation {
    fn clone(&self) -> Self {
        self.with_engine(self.engine.duplicate())
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Simulation");
        fields.field("scene", &self.scene.name()).field("step", &self.step).finish_non_exhaustive()
    }
}
