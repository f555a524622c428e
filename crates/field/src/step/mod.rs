//! The reference step: a discrete-gradient midpoint method.
//!
//! Each strip of the world takes the whole step alone, with a halo one range deep for each sweep, so
//! threads meet only between steps.

mod columns;
mod group;
mod pairs;
mod strip;
mod sums;
mod turn;

use alloc::vec::Vec;

use rotifer_math::simd::Level;
use rotifer_math::threads;

use self::strip::Strip;
use self::sums::Grids;
use crate::Flows;
use crate::ledger::Tally;
use crate::model::Model;
use crate::particle::Body;
use crate::stiffness::{MAX_MOVE, Symptom};
use crate::strips::{Strips, thread_count};

#[derive(Debug, Default)]
pub(crate) struct Stepper {
    strips: Strips,
    workers: Vec<Strip>,
}

/// What all strips of a step read.
struct Context<'a> {
    level: Level,
    model: &'a Model,
    step: u64,
    bodies: &'a [Body],
    strips: &'a Strips,
    /// No neighbours are further apart than this.
    reach: f64,
    grids: Grids,
}

impl Stepper {
    /// Fills `next` with the state after one step.
    pub(crate) fn step(
        &mut self,
        level: Level,
        model: &Model,
        step: u64,
        bodies: &[Body],
        next: &mut Vec<Body>,
    ) -> Result<Flows, Symptom> {
        self.strips.cut(model, bodies, model.rules.sweeps);
        let (top_speed, top_battery) = self.strips.extremes();
        if top_speed * model.rules.dt > MAX_MOVE {
            return Err(Symptom::Runaway);
        }
        let reach = 1.0 + 2.0 * top_speed * model.rules.dt;
        let grids = Grids::new(model, top_speed, top_battery);
        let context = Context { level, model, step, bodies, strips: &self.strips, reach, grids };

        next.resize(bodies.len(), Body::default());
        let mut rest = &mut next[..];
        let jobs = self.strips.cuts.iter().map(|(rows, count)| {
            (rows.clone(), rest.split_off_mut(..*count).expect("the strips share out the bodies"))
        });
        self.workers.resize_with(thread_count(bodies.len()), Strip::default);
        threads::share_with(&mut self.workers, jobs, |strip, (rows, next)| {
            strip.step(&context, rows, next);
        });

        let (mut tally, mut converged) = (Tally::default(), true);
        for worker in &mut self.workers {
            tally.merge(&core::mem::take(&mut worker.tally));
            converged &= !core::mem::take(&mut worker.unconverged);
        }
        if converged { Ok(tally.flows()) } else { Err(Symptom::Unconverged) }
    }
}
