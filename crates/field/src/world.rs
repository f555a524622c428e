use alloc::sync::Arc;
use alloc::vec::Vec;

use rotifer_math::simd::Level;
use rotifer_math::{Digest, Number, threads};

use crate::energy::Meter;
use crate::first_order::FirstOrder;
use crate::limits::{capacity, check_crowding};
use crate::model::Model;
use crate::particle::Body;
use crate::state::State;
use crate::step::Stepper;
use crate::stiffness::Symptom;
use crate::strips::thread_count;
use crate::survey::Survey;
use crate::{Error, Forces, Ledger, Particle, Range, Rules, Scheme, Status};

/// Particles, the rules that move them, and their books.
///
/// A clone copies the state alone, 128 bytes a particle, and continues with the same bits. So does a
/// world that is saved and read with `serde`.
#[derive(Debug)]
pub struct World {
    pub(crate) model: Arc<Model>,
    pub(crate) state: State,
    level: Level,
    scratch: Scratch,
}

#[derive(Debug, Default)]
struct Scratch {
    next: Vec<Body>,
    stepper: Stepper,
    first_order: FirstOrder,
    meter: Meter,
    squares: Vec<u32>,
}

impl Clone for World {
    fn clone(&self) -> Self {
        Self { level: self.level, ..Self::assemble(self.model.clone(), self.state.clone()) }
    }
}

impl World {
    /// `count` particles at rest on a jittered lattice, with random hues.
    ///
    /// # Errors
    ///
    /// If the size, the count or a rule is out of range.
    pub fn new(size: [f64; 2], count: usize, seed: u64, rules: Rules) -> Result<Self, Error> {
        Self::validate(size, count, &rules)?;
        let model = Model::new(size, seed, rules)?;
        let [columns, rows] = [size[0] / size[1], size[1] / size[0]]
            .map(|aspect| libm::ceil(Number::sqrt(count as f64 * aspect)) as u32);
        let spacing = [size[0] / f64::from(columns), size[1] / f64::from(rows)];
        let bodies = (0..count as u32).map(|id| {
            let cell = [id % columns, id / columns].map(f64::from);
            let place =
                |jitter: [f64; 2]| [0, 1].map(|a| spacing[a] * (cell[a] + 0.25 + 0.5 * jitter[a]));
            Body::new(model.newborn(id, place), id, size, &model.rules)
        });
        let bodies = bodies.collect();
        Self::start(model, bodies)
    }

    /// A world of these particles, which keep their order. The seed decides the kicks.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new), and if a particle is not finite or too many share one spot.
    pub fn from_particles(
        size: [f64; 2],
        particles: &[Particle],
        seed: u64,
        rules: Rules,
    ) -> Result<Self, Error> {
        // Edits can empty a world, and its export must open again.
        Self::validate(size, particles.len().max(1), &rules)?;
        particles.iter().enumerate().try_for_each(|(index, particle)| particle.check(index))?;
        let bodies = (0..).zip(particles).map(|(id, &given)| Body::new(given, id, size, &rules));
        let bodies = bodies.collect();
        Self::start(Model::new(size, seed, rules)?, bodies)
    }

    /// Checks the settings of a world without making it.
    ///
    /// # Errors
    ///
    /// If the size, the count or a rule is out of range.
    pub fn validate(size: [f64; 2], count: usize, rules: &Rules) -> Result<(), Error> {
        rules.validate(size)?;
        Range::Closed(1.0, capacity(size)).check("start.count", count as f64)
    }

    fn start(model: Model, mut bodies: Vec<Body>) -> Result<Self, Error> {
        check_crowding(&bodies, &mut Vec::new())?;
        Survey::default().restart(&model, &mut bodies, |_| true);
        let state = State::opening(&model, bodies);
        Ok(Self::assemble(Arc::new(model), state))
    }

    pub(crate) fn assemble(model: Arc<Model>, state: State) -> Self {
        Self { model, state, level: rotifer_math::default_level(), scratch: Scratch::default() }
    }

    /// Takes one step.
    ///
    /// # Errors
    ///
    /// [`Error::Stiff`] if the step cannot be trusted. The world then stays exactly as it was, and can
    /// go on once an [`Edit`](crate::Edit) has changed the rules.
    pub fn step(&mut self) -> Result<(), Error> {
        self.advance(1)
    }

    /// Takes `steps` steps.
    ///
    /// # Errors
    ///
    /// As [`step`](Self::step). The steps before the one that failed are kept.
    pub fn advance(&mut self, steps: u64) -> Result<(), Error> {
        threads::enter(thread_count(self.len()), || (0..steps).try_for_each(|_| self.try_step()))
            .map_err(|symptom| self.diagnose(symptom))
    }

    fn try_step(&mut self) -> Result<(), Symptom> {
        let Self { model, state, scratch, level } = self;
        let flows = if model.rules.scheme == Scheme::Reference {
            scratch.stepper.step(*level, model, state.step, &state.bodies, &mut scratch.next)?
        } else {
            scratch.next.clone_from(&state.bodies);
            scratch.first_order.step(model, state.step, &mut scratch.next)?
        };
        state.book_step(&model.rules, &flows, scratch.next.len(), || {
            check_crowding(&scratch.next, &mut scratch.squares).map_err(|_| Symptom::Collapsed)?;
            Ok(scratch.meter.energy(model, &scratch.next))
        })?;
        core::mem::swap(&mut state.bodies, &mut scratch.next);
        Ok(())
    }

    /// Chooses the SIMD instructions of the step. Results are the same at every level.
    pub fn set_level(&mut self, level: Level) {
        self.level = level;
    }

    /// The sides of the periodic rectangle.
    pub fn size(&self) -> [f64; 2] {
        self.model.size
    }

    /// The present rules.
    pub fn rules(&self) -> &Rules {
        &self.model.rules
    }

    /// The number of steps taken.
    pub fn steps(&self) -> u64 {
        self.state.step
    }

    /// The time since the start.
    pub fn time(&self) -> f64 {
        self.state.time
    }

    /// The number of particles.
    pub fn len(&self) -> usize {
        self.state.bodies.len()
    }

    /// Whether every particle has been removed.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The particles in the order of their creation, which is that of the input.
    pub fn particles(&self) -> impl ExactSizeIterator<Item = Particle> {
        self.in_order().map(Body::particle)
    }

    /// Each particle's identity, purse and stall, in the order of [`particles`](Self::particles).
    pub fn statuses(&self) -> impl ExactSizeIterator<Item = Status> {
        self.in_order().map(Body::status)
    }

    pub(crate) fn in_order(&self) -> impl ExactSizeIterator<Item = &Body> {
        let bodies = &self.state.bodies;
        let key = |(place, body): (u64, &Body)| u64::from(body.id) << 32 | place;
        let mut keys: Vec<u64> = (0..).zip(bodies).map(key).collect();
        keys.sort_unstable();
        keys.into_iter().map(|key| &bodies[key as u32 as usize])
    }

    /// What acts on each particle now, in the order of [`particles`](Self::particles).
    pub fn forces(&self) -> Vec<Forces> {
        let (mut survey, mut bodies, mut forces) =
            (Survey::default(), self.state.bodies.clone(), Vec::new());
        survey.find_in_order(&self.model, &mut bodies);
        survey.forces(&self.model, &bodies, &mut forces);
        forces
    }

    /// The books. Evaluating the energy costs about half a step.
    pub fn ledger(&self) -> Ledger {
        let State { time, initial_energy, totals, ref bodies, .. } = self.state;
        Ledger {
            time,
            energy: Meter::default().energy(&self.model, bodies),
            initial_energy,
            totals,
        }
    }

    /// A fingerprint of the step number, the ledger's totals and all of each particle's state.
    pub fn state_hash(&self) -> u64 {
        let mut digest = Digest::new();
        digest.extend([self.state.step]);
        digest.extend(self.state.totals.columns().map(|(_, total)| total.to_bits()));
        for body in self.in_order() {
            digest.extend([body.id.into(), body.crossed_edge.into(), body.stalled.into()]);
            // Adding zero makes the two zeros one.
            digest.extend(body.numbers().map(|number| (number + 0.0).to_bits()));
        }
        digest.finish()
    }
}
