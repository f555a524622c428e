use alloc::vec::Vec;

use crate::energy::Meter;
use crate::model::Model;
use crate::particle::Body;
use crate::stiffness::{Audit, Symptom, compute_debt_limit};
use crate::{Energy, Flows, Ledger, Rules, Scheme};

/// All that changes as a world steps.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct State {
    pub(crate) step: u64,
    pub(crate) time: f64,
    pub(crate) next_id: u32,
    pub(crate) initial_energy: f64,
    pub(crate) totals: Flows,
    pub(crate) audit: Audit,
    /// The step at which the present rules began.
    pub(crate) rules_step: u64,
    /// Kept near their neighbours for speed. No result depends on their order.
    pub(crate) bodies: Vec<Body>,
}

impl State {
    /// The state of new books, for bodies whose ids count up from 0.
    pub(crate) fn opening(model: &Model, bodies: Vec<Body>) -> Self {
        let initial_energy = Meter::default().energy(model, &bodies).total();
        Self { next_id: bodies.len() as u32, initial_energy, bodies, ..Self::default() }
    }

    /// Books a step, unless an audit is due and the energy that `survey` finds after it fails.
    pub(crate) fn book_step(
        &mut self,
        rules: &Rules,
        flows: &Flows,
        count: usize,
        survey: impl FnOnce() -> Result<Energy, Symptom>,
    ) -> Result<(), Symptom> {
        let totals = self.totals.combine(flows, |total, flow| total + flow);
        let (step, time) = (self.step + 1, self.time + rules.dt);
        if Audit::is_due(step, self.rules_step, count) {
            let ledger =
                Ledger { time, energy: survey()?, initial_energy: self.initial_energy, totals };
            if rules.scheme == Scheme::Reference && !self.audit.passes(&ledger, count) {
                return Err(Symptom::Unbalanced);
            }
            if ledger.energy.debt > compute_debt_limit(count) {
                return Err(Symptom::ExcessDebt);
            }
            if Audit::ends_window(step) {
                self.audit = Audit::of(&ledger);
            }
        }
        (self.step, self.time, self.totals) = (step, time, totals);
        Ok(())
    }
}
