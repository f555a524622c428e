//! Notices when a step cannot be trusted, and finds the parameter to blame.

use alloc::{format, vec};

use crate::model::Model;
use crate::particle::Body;
use crate::survey::{Contact, Survey};
use crate::{Error, Ledger, Rules, Scheme};

/// The furthest that a particle may move in one step.
pub const MAX_MOVE: f64 = 0.25;

/// The most that the last sweep may change where a particle ends.
pub const MAX_CORRECTION: f64 = 0.004;

/// The books are judged in windows of this many steps, and audited at the end of each.
const WINDOW: u64 = 100;

/// For the length of a window, new rules get further audits, so that a short run is checked too. They
/// cover up to this many particles a step, which makes their cost some milliseconds in any world.
const PROBATION_PARTICLES: usize = 500;

/// The debt that an audit allows for each particle. It is 40 times that of a healthy ecosystem, and
/// about its kinetic energy.
const MAX_DEBT_PER_PARTICLE: f64 = 0.2;

/// The further debt that an audit allows, since the debt of a few particles fluctuates widely.
const DEBT_MARGIN: f64 = 2.0;

/// The width of a cell of the hue table. A hue that moves further in a step overshoots its minimum.
const TABLE_CELL_WIDTH: f64 = core::f64::consts::TAU / 128.0;

/// Returns the highest debt with which `particle_count` particles pass an audit.
pub(crate) fn compute_debt_limit(particle_count: usize) -> f64 {
    MAX_DEBT_PER_PARTICLE * particle_count as f64 + DEBT_MARGIN
}

/// Why a step cannot be trusted.
#[derive(Clone, Copy, Debug)]
pub enum Symptom {
    /// A particle would move more than [`MAX_MOVE`].
    Runaway,
    /// The last sweep moved a particle by more than [`MAX_CORRECTION`].
    Unconverged,
    /// An audit found that the books do not close.
    Unbalanced,
    /// An audit found more than [`MAX_CROWD`](crate::MAX_CROWD) particles in a unit square.
    Collapsed,
    /// An audit found that the purses' debt has grown past its limit.
    ExcessDebt,
}

/// The books as a window began. Judging each window alone keeps a long healthy past from hiding a
/// fault that is new.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Audit {
    pub(crate) residual: f64,
    pub(crate) heat: f64,
}

impl Audit {
    pub(crate) fn ends_window(step: u64) -> bool {
        step.is_multiple_of(WINDOW)
    }

    pub(crate) fn is_due(step: u64, rules_step: u64, count: usize) -> bool {
        let on_probation = step.saturating_sub(rules_step) < WINDOW;
        let interval = count.div_ceil(PROBATION_PARTICLES) as u64;
        Self::ends_window(step) || on_probation && step.is_multiple_of(interval)
    }

    pub(crate) fn of(ledger: &Ledger) -> Self {
        Self { residual: ledger.residual(), heat: ledger.totals.heat() }
    }

    /// Whether the books have closed since this audit. A world with little heat is judged by the
    /// energy that it holds.
    pub(crate) fn passes(&self, ledger: &Ledger, count: usize) -> bool {
        let now = Self::of(ledger);
        let held = ledger.energy.kinetic + 0.01 * count as f64;
        (now.residual - self.residual).abs() <= 0.005 * (now.heat - self.heat) + 0.001 * held
    }
}

/// The error for a state that could not be stepped.
pub(crate) fn diagnose(model: &Model, bodies: &[Body], step: u64, symptom: Symptom) -> Error {
    const NUDGE: f64 = 1e-4;
    let Rules { dt, bond_friction, core_stiffness, core_radius, well_depth, slew, .. } =
        model.rules;
    let (mut survey, mut bodies) = (Survey::default(), bodies.to_vec());
    survey.find_in_order(model, &mut bodies);

    // A sweep shrinks the error by about the sum of these two numbers.
    let mut loads = vec![(0.0, 0.0); bodies.len()];
    let mut crushed = false;
    survey.visit(model, &bodies, None, &mut |contact| {
        let Contact { ends, distance, shapes, coupling, .. } = *contact;
        let further = model.radial.at(distance + NUDGE);
        let core = further.core_slope - shapes.core_slope;
        let curvature = (core + coupling * (further.store_slope - shapes.store_slope)) / NUDGE;
        for end in ends {
            loads[end].0 += dt * bond_friction * shapes.grip / 2.0;
            loads[end].1 += dt * dt * curvature.abs() / 4.0;
        }
        crushed |= distance < 0.1 * core_radius;
    });
    let (friction, spring) = loads
        .iter()
        .fold((0.0_f64, 0.0_f64), |most, load| (most.0.max(load.0), most.1.max(load.1)));

    let shorter = format!("lower rules.dt (now {dt})");
    let (key, remedy) = match symptom {
        Symptom::ExcessDebt if slew * dt > TABLE_CELL_WIDTH => {
            ("rules.slew", format!("lower rules.slew (now {slew}), or {shorter}"))
        }
        Symptom::ExcessDebt => ("rules.dt", shorter),
        // Friction grows with the well's depth too. The one further above its default is blamed.
        _ if friction > spring.max(0.3) && !crushed => {
            let usual = Rules::default();
            let (key, value) =
                if well_depth / usual.well_depth > bond_friction / usual.bond_friction {
                    ("rules.well_depth", well_depth)
                } else {
                    ("rules.bond_friction", bond_friction)
                };
            (key, format!("lower {key} (now {value}), or {shorter}"))
        }
        Symptom::Unconverged | Symptom::Unbalanced | Symptom::Collapsed if crushed && step > 0 => {
            let harder = format!("raise rules.core_stiffness (now {core_stiffness})");
            if well_depth > 1.0 {
                let remedy = format!(
                    "cores are crushed; lower rules.well_depth (now {well_depth}), or {harder}"
                );
                ("rules.well_depth", remedy)
            } else if core_stiffness < 1000.0 {
                ("rules.core_stiffness", format!("cores are crushed; {harder}, or {shorter}"))
            } else {
                ("rules.dt", shorter)
            }
        }
        _ if model.rules.sweeps == 1
            && model.rules.scheme == Scheme::Reference
            && !matches!(symptom, Symptom::Runaway) =>
        {
            ("rules.sweeps", format!("raise rules.sweeps (now 1), or {shorter}"))
        }
        _ => ("rules.dt", shorter),
    };
    let symptom = match symptom {
        Symptom::Runaway => "a particle would move more than a quarter of the range in one step",
        Symptom::Unconverged => "the sweeps do not converge",
        Symptom::Unbalanced => "the books no longer close",
        Symptom::Collapsed => "a clump has collapsed",
        Symptom::ExcessDebt => "the debt has grown past its limit",
    };
    Error::Stiff { step, key, symptom, remedy }
}
