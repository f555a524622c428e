//! What a particle gathers from its neighbours, exactly and so in any order.

use rotifer_math::simd::f64x4;
use rotifer_math::simd::prelude::*;

use crate::law::Quad;
use crate::model::Model;
use crate::sum::Grid;

/// The grids that make a particle's sums exact.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grids {
    pub(super) force: Grid,
    pub(super) energy: Grid,
}

impl Grids {
    pub(super) fn new(model: &Model, top_speed: f64, top_battery: f64) -> Self {
        let (rules, shapes) = (&model.rules, model.radial.bounds());
        let (store, store_slope) = model.store(rules.chase_amplitude);
        let battery = top_battery.max(rules.battery * (1.0 + rules.sun_boost));
        let stored = battery * store.max(store_slope * rules.chase_amplitude);
        let coupling = stored + rules.bond_mean.abs() + rules.bond_amplitude;
        let speed = 1.0 + top_speed;
        let gripped =
            rules.chase * rules.chase_amplitude + 2.0 * rules.bond_friction * speed * speed;
        let force = shapes.core_slope + coupling * shapes.store_slope + gripped * shapes.grip;
        let energy = 2.0 * f64::from(rules.modes) * coupling * shapes.store;
        Self { force: Grid::for_terms_up_to(force), energy: Grid::for_terms_up_to(energy) }
    }
}

/// What one particle gathers from its neighbours in a sweep.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Sums {
    /// The force and the chase.
    pub(super) forces: Quad,
    /// The friction loss, the released energy, the hue gradient and the sun.
    pub(super) energies: Quad,
}

impl Sums {
    #[inline(always)]
    pub(super) fn add<S: Simd>(&mut self, forces: f64x4<S>, energies: f64x4<S>) {
        (self.forces.load(forces.simd) + forces).store_array(&mut self.forces.0);
        (self.energies.load(forces.simd) + energies).store_array(&mut self.energies.0);
    }

    #[inline(always)]
    pub(super) fn chase(&self) -> [f64; 2] {
        [self.forces.0[2], self.forces.0[3]]
    }

    #[inline(always)]
    pub(super) fn friction_loss(&self) -> f64 {
        self.energies.0[0]
    }

    /// The energy that the hue's move takes out of the potential.
    #[inline(always)]
    pub(super) fn released(&self) -> f64 {
        self.energies.0[1]
    }

    /// At the end of the step.
    #[inline(always)]
    pub(super) fn hue_gradient(&self) -> f64 {
        self.energies.0[2]
    }

    /// The energy that changing batteries put into the potential.
    #[inline(always)]
    pub(super) fn sun(&self) -> f64 {
        self.energies.0[3]
    }
}
