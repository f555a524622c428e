//! The motion of a world's bodies. Each body is measured alone, because the circular mean of distant
//! bodies is ill-conditioned: for two bodies half a world apart, any change moves it arbitrarily far.

use alloc::vec;
use alloc::vec::Vec;
use core::f64::consts::TAU;

use rotifer_math::sin_cos;

use super::blocks::BlockMap;
use crate::grid::{Grid, shortest, sum};

/// Mass whose mean resultant length along an axis is below this has no position along that axis.
const MIN_CONCENTRATION: f64 = 0.2;
/// From this mean resultant length on, the circular mean is close to the centre of mass.
const COMPACT_CONCENTRATION: f64 = 0.9;

/// The sums that give the circular mean of some mass.
#[derive(Clone, Copy, Default)]
pub(super) struct Moments {
    mass: f64,
    /// For each axis, the mass-weighted sums of the sine and the cosine of the coordinate's angle.
    resultants: [[f64; 2]; 3],
}

impl Moments {
    /// `profiles` has the mass in each slice across x, y and z.
    pub(super) fn from_profiles(profiles: &[Vec<f64>; 3]) -> Self {
        let mut moments = Self { mass: profiles[0].iter().sum(), ..Self::default() };
        for (axis, profile) in profiles.iter().enumerate() {
            for (index, &mass) in profile.iter().enumerate().filter(|&(_, &mass)| mass > 0.0) {
                moments.add_mass(axis, mass, compute_phase(index, profile.len()));
            }
        }
        moments
    }

    fn add_mass(&mut self, axis: usize, mass: f64, [sin, cos]: [f64; 2]) {
        self.resultants[axis][0] += mass * sin;
        self.resultants[axis][1] += mass * cos;
    }

    /// Returns the circular mean along `axis`, which has `side` cells.
    pub(super) fn compute_mean(&self, axis: usize, side: usize) -> f64 {
        let [sin, cos] = self.resultants[axis];
        (libm::atan2(sin, cos) + TAU) % TAU / (TAU / side as f64)
    }

    /// Returns the mean resultant length along `axis`: 1 for a point, and 0 for uniform mass.
    fn compute_concentration(&self, axis: usize) -> f64 {
        let [sin, cos] = self.resultants[axis];
        libm::hypot(sin, cos) / self.mass
    }

    /// Returns whether the mass lies in a small part of the world along every axis.
    pub(super) fn is_compact(&self) -> bool {
        (0..3).all(|axis| self.compute_concentration(axis) >= COMPACT_CONCENTRATION)
    }
}

fn compute_phase(index: usize, side: usize) -> [f64; 2] {
    sin_cos(index as f64 * (TAU / side as f64)).into()
}

/// Accumulates the [`Moments`] of each body before and after a step.
pub(super) struct BodyAccumulator {
    blocks: BlockMap,
    /// The sine and cosine of each coordinate along each axis.
    phases: [Vec<[f64; 2]>; 3],
    pub(super) bodies: Vec<[Moments; 2]>,
}

impl BodyAccumulator {
    /// Returns `None` unless `blocks` has at least two bodies.
    pub(super) fn from_blocks(mut blocks: BlockMap, grid: &Grid) -> Option<Self> {
        let body_count = blocks.label_bodies();
        let tabulate = |side| (0..side).map(|index| compute_phase(index, side)).collect();
        (body_count > 1).then(|| Self {
            blocks,
            phases: grid.sides.map(tabulate),
            bodies: vec![Default::default(); body_count],
        })
    }

    /// Adds the part of a row that starts at the given cell. `rows` has it before and after the step.
    pub(super) fn add_row(&mut self, [first_x, y, z]: [usize; 3], rows: [&[f32]; 2]) {
        let (mut x, end_x) = (first_x, first_x + rows[0].len());
        while x < end_x {
            let next_x = (x + 1).next_multiple_of(self.blocks.block_side).min(end_x);
            if let Some(body_index) = self.blocks.get_body_index([x, y, z]) {
                for (moments, row) in self.bodies[body_index].iter_mut().zip(rows) {
                    let cells = &row[x - first_x..next_x - first_x];
                    for (&cell, &phase) in cells.iter().zip(&self.phases[0][x..]) {
                        moments.add_mass(0, cell.into(), phase);
                    }
                    let mass = sum(cells);
                    moments.mass += mass;
                    moments.add_mass(1, mass, self.phases[1][y]);
                    moments.add_mass(2, mass, self.phases[2][z]);
                }
            }
            x = next_x;
        }
    }
}

/// A mass-weighted mean of values, some of which are undefined.
#[derive(Clone, Copy, Default)]
struct WeightedMean {
    weighted_sum: f64,
    defined_mass: f64,
    undefined_mass: f64,
}

impl WeightedMean {
    fn add_value(&mut self, value: Option<f64>, mass: f64) {
        match value {
            Some(value) => {
                self.weighted_sum += mass * value;
                self.defined_mass += mass;
            }
            None => self.undefined_mass += mass,
        }
    }

    /// Returns NaN if most of the mass has no value, and 0 if there is no mass.
    fn compute_mean(self) -> f64 {
        if self.undefined_mass > self.defined_mass {
            f64::NAN
        } else {
            self.weighted_sum / self.defined_mass.max(f64::MIN_POSITIVE)
        }
    }
}

/// Returns the mass-weighted means of the velocities and of the speeds of `bodies`, each of which has
/// its moments before and after a step.
pub(super) fn compute_mean_motion(bodies: &[[Moments; 2]], grid: &Grid) -> ([f64; 3], f64) {
    let (mut velocity, mut speed) = ([WeightedMean::default(); 3], WeightedMean::default());
    for [before, after] in bodies.iter().filter(|states| states.iter().all(|one| one.mass > 0.0)) {
        let mut squared_speed = None;
        for (axis, &side) in grid.size().iter().enumerate() {
            let concentration =
                before.compute_concentration(axis).min(after.compute_concentration(axis));
            let shift = (concentration >= MIN_CONCENTRATION).then(|| {
                shortest(after.compute_mean(axis, side) - before.compute_mean(axis, side), side)
            });
            velocity[axis].add_value(shift, before.mass);
            if let Some(shift) = shift {
                *squared_speed.get_or_insert(0.0) += shift * shift;
            }
        }
        speed.add_value(squared_speed.map(libm::sqrt), before.mass);
    }
    (velocity.map(WeightedMean::compute_mean), speed.compute_mean())
}
