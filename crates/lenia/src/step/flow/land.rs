//! Each cell's matter lands as a square or a cube, and is shared among the cells under it.

use alloc::vec::Vec;

use rotifer_math::Number;
use rotifer_math::simd::dispatch;

use crate::TRACE;
use crate::grid::{places, wrap};
use crate::step::Plan;

/// Cells this far apart land one after the other. Neighbours would overlap, and each would wait for
/// the stores of the last.
const STRIDE: usize = 8;

/// One thread's scratch space: where the cells of one row land, along each axis.
#[derive(Default)]
pub(super) struct Landings {
    /// The offset of the first cell that each overlaps.
    firsts: Vec<i32>,
    /// The shares of that cell and of the next ones.
    shares: Vec<f32>,
}

/// The layers of one channel that one thread fills, from `first` on.
pub(super) struct Slab<'a> {
    pub(super) plan: &'a Plan,
    pub(super) cells: &'a [f32],
    pub(super) moves: &'a [f32],
    pub(super) first: usize,
}

impl Slab<'_> {
    /// Fills `next` with what lands there.
    pub(super) fn receive(&self, landings: &mut Landings, next: &mut [f32]) {
        next.fill(0.0);
        if self.plan.rules.flow.spread <= 1.0 {
            dispatch!(self.plan.level, _ => self.add::<3, 4>(landings, next));
        } else {
            dispatch!(self.plan.level, _ => self.add::<7, 8>(landings, next));
        }
    }

    /// Matter overlaps at most `SPAN` cells along an axis, whose shares fill a vector of `LANES`.
    #[inline(always)]
    fn add<const SPAN: usize, const LANES: usize>(
        &self,
        landings: &mut Landings,
        next: &mut [f32],
    ) {
        let (grid, flow) = (&self.plan.grid, &self.plan.rules.flow);
        let ([width, height, _], axes) = (grid.sides, grid.dimensions);
        let (layers, reach) = (grid.sides[axes - 1], flow.reach as isize);
        let rows = if axes == 3 { height } else { 1 };
        let own = next.len() / (rows * width);
        landings.firsts.resize(axes * width, 0);
        landings.shares.resize(axes * width * LANES, 0.0);
        let (firsts, shares) = (&mut landings.firsts[..], landings.shares.as_chunks_mut().0);

        for [y, layer, _] in places([0..rows as isize, -reach..own as isize + reach, 0..1]) {
            let row = wrap(self.first as isize + layer, layers) * rows + y as usize;
            let moves = &self.moves[row * axes * width..][..axes * width];
            for ((first, shares), &centre) in firsts.iter_mut().zip(&mut *shares).zip(moves) {
                (*first, *shares) = footprint::<SPAN, LANES>(centre, flow.spread as f32);
            }
            let cells = &self.cells[row * width..][..width];
            let along = |axis| (&firsts[axis * width..][..width], &shares[axis * width..][..width]);
            let ((lefts, across), (tops, down), (fronts, deep)) =
                (along(0), along(1), along(axes - 1));
            for phase in 0..STRIDE {
                for x in (phase..width).step_by(STRIDE) {
                    if cells[x] < TRACE {
                        continue;
                    }
                    let (left, masses) =
                        (x as isize + lefts[x] as isize, scaled(across[x], cells[x]));
                    if axes == 2 {
                        let corner = [left, layer + tops[x] as isize];
                        deposit::<SPAN, LANES, false>(next, [width, own], corner, masses, &down[x]);
                        continue;
                    }
                    for (z, &share) in (layer + fronts[x] as isize..).zip(&deep[x][..SPAN]) {
                        if (z as usize) < own {
                            let plane = &mut next[z as usize * rows * width..];
                            let (corner, masses) =
                                ([left, y + tops[x] as isize], scaled(masses, share));
                            deposit::<SPAN, LANES, true>(
                                plane,
                                [width, rows],
                                corner,
                                masses,
                                &down[x],
                            );
                        }
                    }
                }
            }
        }
    }
}

/// The offset of the first cell under the segment round `centre`, and each cell's share of it.
#[inline(always)]
fn footprint<const SPAN: usize, const LANES: usize>(
    centre: f32,
    spread: f32,
) -> (i32, [f32; LANES]) {
    /// Adding this rounds to a whole number, and leaves it in the lowest bits.
    const SHIFT: f32 = (3 << 22) as f32;
    let (start, per_length) = (centre - spread, 0.5 / spread);
    let first = start + SHIFT;
    let (mut shares, mut covered) = ([0.0; LANES], 1.0);
    for (cell, share) in shares[..SPAN].iter_mut().enumerate() {
        // From 1 to 2, differences are exact, so the shares add up to exactly 1.
        let edge = (first - SHIFT - start + (cell as f32 + 0.5)) * per_length + 1.0;
        let edge = if cell + 1 < SPAN { Number::min(edge, 2.0) } else { 2.0 };
        (*share, covered) = (edge - covered, edge);
    }
    (first.to_bits() as i32 - SHIFT.to_bits() as i32, shares)
}

#[inline(always)]
fn scaled<const LANES: usize>(mut values: [f32; LANES], factor: f32) -> [f32; LANES] {
    values.iter_mut().for_each(|value| *value *= factor);
    values
}

/// Adds `masses` to the rows of a `plane` from a corner on, by their `shares`. Rows beyond its height
/// are another thread's, unless it `WRAPS`.
#[inline(always)]
fn deposit<const SPAN: usize, const LANES: usize, const WRAPS: bool>(
    plane: &mut [f32],
    [width, height]: [usize; 2],
    [left, top]: [isize; 2],
    masses: [f32; LANES],
    shares: &[f32; LANES],
) {
    let fits =
        |start: isize, span: usize, side: usize| (start as usize) < (side + 1).saturating_sub(span);
    if fits(left, LANES, width) && fits(top, SPAN, height) {
        let mut start = top as usize * width + left as usize;
        for &share in &shares[..SPAN] {
            let cells = &mut plane[start..start + LANES];
            let mut sums = scaled(masses, share);
            sums.iter_mut().zip(&*cells).for_each(|(sum, cell)| *sum += cell);
            cells.copy_from_slice(&sums);
            start += width;
        }
        return;
    }
    for (y, share) in (top..).zip(&shares[..SPAN]) {
        let y = if WRAPS { wrap(y, height) } else { y as usize };
        if y < height {
            for (x, mass) in (left..).zip(&masses[..SPAN]) {
                plane[y * width + wrap(x, width)] += mass * share;
            }
        }
    }
}
