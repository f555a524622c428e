//! Measurements that take a run, and not one state.

mod matter;
mod wound;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rotifer_metrics::{Lives, Space, Tracker, pair_correlation};
use rotifer_sim::scene::{Scene, System};
use rotifer_sim::{Error, Simulation, View};
use serde::{Deserialize, Serialize};

use matter::{Matter, SOUND};

pub(crate) const RECOVERY: &str = "recovery";
/// The most steps between two looks at the request to stop.
const STRIDE: u64 = 25;

/// The numbers that describe a run, by name: the metrics of its last state, and those of its bodies.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Readings(Vec<(String, f64)>);

impl Readings {
    /// Takes `steps` steps, and follows the bodies through the second half of them. With `wound`,
    /// copies of the last state are run on for a third as long, to measure `recovery`.
    ///
    /// # Errors
    ///
    /// If the world stops.
    pub fn of_run(simulation: &mut Simulation, steps: u64, wound: bool) -> Result<Self, Error> {
        let never = AtomicBool::new(false);
        Meter::new(&never).measure(simulation, steps, wound).map_err(|halt| match halt {
            Halt::Failed(error) => error,
            Halt::Cancelled => unreachable!("nothing asks it to stop"),
        })
    }

    /// The number of this name, or NaN.
    pub fn get(&self, name: &str) -> f64 {
        self.iter().find(|(own, _)| *own == name).map_or(f64::NAN, |(_, number)| number)
    }

    /// Each number with its name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.iter().map(|(name, number)| (name.as_str(), *number))
    }

    /// Adds a number, unless there is one of that name.
    pub(crate) fn add(&mut self, name: &str, number: impl FnOnce() -> f64) {
        if self.iter().all(|(own, _)| own != name) {
            // Adding zero turns −0 into 0.
            self.0.push((name.into(), number() + 0.0));
        }
    }

    /// The names that a run of `scene` gives.
    pub(crate) fn names(scene: &Scene) -> Result<Vec<String>, Error> {
        let readings = Self::of_run(&mut Simulation::new(scene.clone())?, 0, false)?;
        Ok(readings.0.into_iter().map(|(name, _)| name).chain([RECOVERY.into()]).collect())
    }

    /// What the present state alone shows.
    pub(crate) fn glance(simulation: &Simulation) -> Self {
        let mut readings = Self::default();
        for (name, metric) in simulation.metrics().iter() {
            metric.number().inspect(|&number| readings.add(name, || number));
        }
        match simulation.system().dimensions() {
            2 => readings.add_shapes::<2>(simulation),
            _ => readings.add_shapes::<3>(simulation),
        }
        readings
    }

    fn add_shapes<const D: usize>(&mut self, simulation: &Simulation) {
        let matter = Matter::<D>::of(simulation);
        let (points, bodies, radius) = (matter.points(), matter.bodies(), matter.radius);
        let heaviest = bodies.iter().map(|body| body.mass).fold(0.0, f64::max);
        let widest = bodies.iter().map(|body| body.extent).fold(0.0, f32::max);
        self.add("radius", || radius.into());
        self.add("enclosure", || points.enclosure(matter.link, matter.least, radius).expect(SOUND));
        self.add("bodies", || bodies.len() as f64);
        self.add(
            "largest_body",
            || if heaviest > 0.0 { heaviest / points.total_mass() } else { 0.0 },
        );
        self.add("extent", || (widest / radius).into());
        if matter.ids.is_some() {
            let size: [f32; D] = std::array::from_fn(|axis| simulation.corner()[axis]);
            let range =
                size.iter().fold(matter.crowding_range, |range, side| range.min(0.5 * side));
            let near =
                pair_correlation(size, points.space != Space::Bounded, points.positions, range, 1);
            self.add("crowding", || near.expect(SOUND)[0].correlation);
        } else if let View::Lenia(world) = simulation.view() {
            let volume = [f64::from(radius); D].into_iter().product::<f64>();
            let (mass, least) =
                (world.mass(), world.channel_masses().fold(f64::INFINITY, f64::min));
            self.add("bulk", || mass / volume);
            self.add("rarest_channel", || least / mass);
        }
    }
}

/// Why a run ended early.
pub(crate) enum Halt {
    Cancelled,
    Failed(Error),
}

impl<E: Into<Error>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

/// Steps worlds until it is asked to stop, and counts the work.
pub(crate) struct Meter<'a> {
    stop: &'a AtomicBool,
    pub(crate) steps: u64,
    pub(crate) stepping: Duration,
}

impl<'a> Meter<'a> {
    pub(crate) fn new(stop: &'a AtomicBool) -> Self {
        Self { stop, steps: 0, stepping: Duration::ZERO }
    }

    pub(crate) fn may_go_on(&self) -> Result<(), Halt> {
        if self.stop.load(Ordering::Relaxed) { Err(Halt::Cancelled) } else { Ok(()) }
    }

    pub(crate) fn run(&mut self, simulation: &mut Simulation, steps: u64) -> Result<(), Halt> {
        let (first, spent) = (simulation.step(), simulation.stepping_time());
        let result = (0..steps).step_by(STRIDE as usize).try_for_each(|taken| {
            self.may_go_on()?;
            Ok(simulation.run(STRIDE.min(steps - taken))?)
        });
        self.steps += simulation.step() - first;
        self.stepping += simulation.stepping_time() - spent;
        result
    }

    /// As [`Readings::of_run`].
    pub(crate) fn measure(
        &mut self,
        simulation: &mut Simulation,
        steps: u64,
        wound: bool,
    ) -> Result<Readings, Halt> {
        self.run(simulation, steps / 2)?;
        let mut readings = self.watch(simulation, steps - steps / 2)?;
        if wound {
            self.add_recovery(&mut readings, simulation, steps)?;
        }
        Ok(readings)
    }

    /// Takes `steps` steps, and follows the bodies through all of them.
    pub(crate) fn watch(
        &mut self,
        simulation: &mut Simulation,
        steps: u64,
    ) -> Result<Readings, Halt> {
        let lives = match simulation.system().dimensions() {
            2 => self.follow::<2>(simulation, steps),
            _ => self.follow::<3>(simulation, steps),
        }?;
        let mut readings = Readings::glance(simulation);
        let radius = readings.get("radius");
        for (name, number) in [
            ("mean_life", lives.mean_life),
            ("longest_life", lives.longest_life),
            ("persistence", lives.persistence),
            ("travel", lives.travel / radius),
            ("pace", lives.pace / radius),
            ("straightness", if lives.pace > 0.0 { lives.travel / lives.pace } else { 0.0 }),
        ] {
            readings.add(name, || number);
        }
        Ok(readings)
    }

    fn follow<const D: usize>(
        &mut self,
        simulation: &mut Simulation,
        steps: u64,
    ) -> Result<Lives, Halt> {
        // In simulated time, so that another time step sees the same.
        let between_looks = match simulation.system() {
            System::Particles(_) => 0.75,
            System::Field(_) => 1.0,
            System::Lenia(_) => 2.0,
        };
        let interval = ((between_looks / simulation.system().dt()).round() as u64).clamp(4, 1000);
        let (mut tracker, mut left) = (Tracker::<D>::default(), steps);
        loop {
            let (matter, time) = (Matter::of(simulation), simulation.time());
            let (points, bodies) = (matter.points(), matter.bodies());
            match &matter.ids {
                Some(ids) => tracker.follow_particles(time, &points, ids, bodies),
                None => tracker.follow_matter(time, &points, 2.5 * matter.radius, bodies),
            }
            .expect(SOUND);
            if left == 0 {
                return Ok(tracker.lives());
            }
            self.run(simulation, interval.min(left))?;
            left = left.saturating_sub(interval);
        }
    }
}
