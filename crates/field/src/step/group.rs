//! The formulas of eight pairs at once.

use rotifer_hash::seam_shift;
use rotifer_math::Number;
use rotifer_math::simd::prelude::*;

use super::Context;
use super::columns::{Column, GROUP, Wide, load};
use super::sums::Grids;
use crate::model::Model;

/// Under this change of distance, rounding would spoil the difference quotient.
const LEAST_STRETCH: f64 = 1e-6;
/// Where pairs that are no neighbours are put, so that all their terms are zero.
const FAR: f64 = 2.0;

pub(super) type Ends = [[u32; 2]; GROUP];

/// What stays the same for a group of pairs through the sweeps.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Group {
    pub(super) ends: Ends,
    offset: [Column; 2],
    distance: Column,
    core: Column,
    store: Column,
    /// The means of the values at the step's start and end.
    coupling: Column,
    chase: Column,
    /// Half of each end's share of the coupling's fall.
    shares: [Column; 2],
    /// The coupling's derivative by each end's hue, at the step's end.
    slopes: [Column; 2],
    /// A quarter of the coupling's rise that is due to the batteries.
    sun: Column,
    /// The least depth of any end.
    pub(super) depth: u8,
}

/// How a group's pairs move in one sweep.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Travel {
    end_distance: Column,
    /// Not of unit length: this one makes the work along it equal the potential's difference.
    direction: [Column; 2],
    stretching: Column,
    /// The well's bell at the end and halfway, or at first its exponent.
    pub(super) bells: [Column; 2],
}

impl Group {
    /// Fills in the geometry, from the ends' offset and relative velocity.
    #[inline(always)]
    pub(super) fn measure<S: Simd>(
        &mut self,
        model: &Model,
        [x, y]: [Wide<S>; 2],
        [vx, vy]: [Wide<S>; 2],
    ) {
        let x = x - seam_shift(x, x.constant(model.size[0]));
        let y = y - seam_shift(y, y.constant(model.size[1]));
        let (one, far, dt) = (x.constant(1.0), x.constant(FAR), x.constant(model.rules.dt));
        let (squared, later_x, later_y) = (x * x + y * y, x + vx * dt, y + vy * dt);
        let nearest = squared.min(later_x * later_x + later_y * later_y);
        self.distance = *nearest.if_below(one, squared.sqrt(), far).0;
        self.offset = [*nearest.if_below(one, x, far).0, *nearest.if_below(one, y, far).0];
    }

    /// Fills in the radial shapes.
    #[inline(always)]
    pub(super) fn shape<S: Simd>(&mut self, simd: S, model: &Model) {
        let shapes = model.radial.at(load(simd, &self.distance));
        (self.core, self.store) = (*shapes.core.0, *shapes.store.0);
    }

    /// Fills in what depends on hue.
    #[inline(always)]
    pub(super) fn couple<S: Simd>(
        &mut self,
        model: &Model,
        batteries: [Wide<S>; 2],
        hues: &[[Wide<S>; 4]; 3],
    ) {
        // The digits say whether the first and the second hue is the old or the new one.
        let [
            [chase_00, chase_01, bond_00, bond_01],
            [chase_10, chase_11, bond_10, bond_11],
            slopes,
        ] = *hues;
        let (store_00, store_01) = (model.store(chase_00).0, model.store(chase_01).0);
        let (store_10, (store_11, store_slope)) = (model.store(chase_10).0, model.store(chase_11));
        let [old, new] = batteries;
        let (half, quarter) = (old.constant(0.5), old.constant(0.25));
        let battery = (old + new) * half;

        self.coupling = *((old * store_00 + new * store_11 - (bond_00 + bond_11)) * half).0;
        self.chase = *((chase_00 + chase_11) * old.constant(0.5 * model.rules.chase)).0;
        let both = battery * (store_00 - store_11) - (bond_00 - bond_11);
        let skew = battery * (store_01 - store_10) - (bond_01 - bond_10);
        self.shares = [*((both + skew) * quarter).0, *((both - skew) * quarter).0];
        let steepness = new * store_slope;
        self.slopes =
            [*(steepness * slopes[0] - slopes[2]).0, *(-steepness * slopes[1] - slopes[3]).0];
        self.sun = *((store_00 + store_11) * (new - old) * old.constant(0.125)).0;
    }

    /// How the pairs move at this relative velocity.
    #[inline(always)]
    pub(super) fn travel<S: Simd>(&self, simd: S, model: &Model, [vx, vy]: [Wide<S>; 2]) -> Travel {
        let (x, y) = (load(simd, &self.offset[0]), load(simd, &self.offset[1]));
        let dt = vx.constant(model.rules.dt);
        let (end_x, end_y) = (x + vx * dt, y + vy * dt);
        let end_distance = (end_x * end_x + end_y * end_y).sqrt();
        let total = end_distance + load(simd, &self.distance);
        let scale = vx.constant(1.0) / total.max(vx.constant(f64::MIN_POSITIVE));
        let (nx, ny) = ((x + end_x) * scale, (y + end_y) * scale);
        let middle = total * vx.constant(0.5);
        Travel {
            end_distance: *end_distance.0,
            direction: [*nx.0, *ny.0],
            stretching: *(vx * nx + vy * ny).0,
            bells: [*model.radial.exponent(end_distance).0, *model.radial.exponent(middle).0],
        }
    }

    /// The forces on the first ends, and the energies of the first and of the second ends.
    #[inline(always)]
    pub(super) fn terms<S: Simd>(
        &self,
        simd: S,
        context: &Context<'_>,
        travel: &Travel,
    ) -> [[Wide<S>; 4]; 3] {
        let (model, Grids { force, energy }) = (context.model, context.grids);
        let (distance, store) = (load(simd, &self.distance), load(simd, &self.store));
        let (end_distance, half) = (load(simd, &travel.end_distance), store.constant(0.5));
        let (total, stretch) = (end_distance + distance, end_distance - distance);
        let end = model.radial.with_bell(end_distance, load(simd, &travel.bells[0]));
        let middle = model.radial.with_bell(total * half, load(simd, &travel.bells[1]));
        let coupling = load(simd, &self.coupling);
        let rise = end.core - load(simd, &self.core) + coupling * (end.store - store);
        let tangent = middle.core_slope + coupling * middle.store_slope;
        let slope = half.constant(LEAST_STRETCH).if_below(stretch.abs(), rise / stretch, tangent);

        let (nx, ny) = (load(simd, &travel.direction[0]), load(simd, &travel.direction[1]));
        let stretching = load(simd, &travel.stretching);
        let friction = middle.grip * (stretching * half.constant(model.rules.bond_friction));
        let (pull, chase) = (slope + friction, middle.grip * load(simd, &self.chase));
        let loss = force.snap(friction * (stretching * half));
        let stores = store + end.store;
        let sun = energy.snap(stores * load(simd, &self.sun));
        let mut terms = [[loss; 4]; 3];
        terms[0] = [
            force.snap(pull * nx),
            force.snap(pull * ny),
            force.snap(chase * nx),
            force.snap(chase * ny),
        ];
        for side in 0..2 {
            let released = energy.snap(stores * load(simd, &self.shares[side]));
            let gradient = energy.snap(end.store * load(simd, &self.slopes[side]));
            terms[side + 1] = [loss, released, gradient, sun];
        }
        terms
    }
}
