//! What a stepper on other hardware needs of a world: its hidden state, its formulas and its books.
//!
//! Such a stepper holds the [`Body`]s itself, and keeps the books in a [`World`] that has none.
//! Nothing here checks its input.

use alloc::vec::Vec;

use rotifer_math::Number;

pub use crate::model::STALL;
pub use crate::particle::Body;
use crate::state::State;
use crate::stiffness::{Audit, compute_debt_limit, diagnose};
pub use crate::stiffness::{MAX_CORRECTION, MAX_MOVE, Symptom};
use crate::{Energy, Error, Flows, World};

/// Returns whether a change of rules resets the purses of `particle_count` particles that have this
/// `energy`. It does from half of the debt limit, or a world that its debt stopped could not continue.
pub fn is_debt_reset_due(energy: &Energy, particle_count: usize) -> bool {
    energy.debt > 0.5 * compute_debt_limit(particle_count)
}

impl World {
    /// All the state of each particle, in no lasting order.
    pub fn bodies(&self) -> &[Body] {
        &self.state.bodies
    }

    /// The same rules and books, with other bodies.
    pub fn with_bodies(&self, bodies: Vec<Body>) -> Self {
        Self::assemble(self.model.clone(), State { bodies, ..self.state })
    }

    /// The seed of the kicks.
    pub fn seed(&self) -> u64 {
        self.model.seed
    }

    /// The chance that a particle is kicked in a step.
    pub fn kick_chance(&self) -> f64 {
        self.model.kick_chance
    }

    /// The value and the slope at `hue` of each wave but the first, which is 1: cos h, sin h, cos 2h
    /// and so on, or under the table law their splines.
    pub fn waves(&self, hue: f64) -> Vec<[f64; 2]> {
        self.model.law.waves(hue)
    }

    /// The chase and the bond between each wave of a particle and each of its neighbour, row by row.
    pub fn hue_matrix(&self) -> impl Iterator<Item = [f64; 2]> {
        self.model.law.matrix.iter().map(|entry| [entry.0[0], entry.0[2]])
    }

    /// The energy that a chase coefficient stores for each unit of battery, and its derivative.
    pub fn store<N: Number>(&self, chase: N) -> (N, N) {
        self.model.store(chase)
    }

    /// Whether the books of `count` particles are audited on reaching `step`.
    pub fn is_audit_due(&self, step: u64, count: usize) -> bool {
        Audit::is_due(step, self.state.rules_step, count)
    }

    /// Books a step of `count` particles. If an audit is due, `survey` gives the energy after it.
    ///
    /// # Errors
    ///
    /// If the audit fails. Nothing is booked then.
    pub fn book_step(
        &mut self,
        flows: &Flows,
        count: usize,
        survey: impl FnOnce() -> Result<Energy, Symptom>,
    ) -> Result<(), Symptom> {
        self.state.book_step(&self.model.rules, flows, count, survey)
    }

    /// Books the energy that an edit added.
    pub fn book_edit(&mut self, energy: f64) {
        self.state.totals.edits += energy;
    }

    /// Judges the books afresh from a state of this `energy`, as after a change of rules.
    pub fn open_window(&mut self, energy: Energy) {
        self.state.audit = Audit::of(&crate::Ledger { energy, ..self.ledger() });
    }

    /// Passes over the ids that `copy` has given out.
    pub fn pass_ids(&mut self, copy: &Self) {
        self.state.next_id = copy.state.next_id;
    }

    /// The error for a step from this state that showed `symptom`.
    pub fn diagnose(&self, symptom: Symptom) -> Error {
        diagnose(&self.model, &self.state.bodies, self.state.step, symptom)
    }
}
