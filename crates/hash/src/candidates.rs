//! Packs the part of a block's runs that lies within the radius of its box.

use alloc::vec::Vec;

use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{f32x8, i32x8};
use rotifer_math::{Lanes, Number};

use crate::grid::ROUNDING;
use crate::space::{length_squared, shorter_way};
use crate::{Block, Index, LANES};

/// The slots that a [`Block`] must be compared with. Reuse one for all blocks.
#[derive(Clone, Debug, Default)]
pub struct Candidates {
    slots: Vec<u32>,
    count: usize,
}

impl Candidates {
    /// Lists the block's own slots, then those of its runs that are within the radius of the box round
    /// it. The block must come from `index`.
    #[inline(always)]
    pub fn gather<S: Simd, const D: usize>(&mut self, simd: S, index: &Index<D>, block: &Block<D>) {
        let room = block.runs().iter().fold(2 * LANES, |room, run| room + (run.end - run.start));
        if self.slots.len() < room {
            self.slots.resize(room, 0);
        }
        self.count = if block.wraps() {
            pack::<S, D, true>(simd, index, block, &mut self.slots)
        } else {
            pack::<S, D, false>(simd, index, block, &mut self.slots)
        };
    }

    /// The slots that were last gathered.
    #[inline]
    pub fn slots(&self) -> &[u32] {
        &self.slots[..self.count]
    }
}

#[inline(always)]
#[expect(
    clippy::needless_range_loop,
    reason = "counted loops unroll and inline, and iterators may not"
)]
fn pack<S: Simd, const D: usize, const WRAPS: bool>(
    simd: S,
    index: &Index<D>,
    block: &Block<D>,
    slots: &mut [u32],
) -> usize {
    let (radius, periods, [low, high]) = (index.radius(), index.space().periods(), block.bounds());
    let zero = Lanes(f32x8::splat(simd, 0.0));
    let (mut centre, mut half) = ([zero; D], [zero; D]);
    for axis in 0..D {
        let (middle, reach) = (0.5 * (low[axis] + high[axis]), 0.5 * (high[axis] - low[axis]));
        let scale = reach + radius + if WRAPS { periods[axis] } else { middle.abs() };
        centre[axis] = Lanes(f32x8::splat(simd, middle));
        half[axis] = Lanes(f32x8::splat(simd, reach + scale * ROUNDING));
    }
    let lane_numbers = i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
    let own = block.slots();
    (lane_numbers + own.start as i32).cast_unsigned().store_slice(&mut slots[..LANES]);

    let mut count = own.len();
    for run in block.runs() {
        let groups = (run.end - run.start).div_ceil(LANES);
        let mut columns: [&[[f32; LANES]]; D] = [&[]; D];
        for axis in 0..D {
            columns[axis] = &index.sorted.columns[axis][run.start..].as_chunks().0[..groups];
        }
        let end = i32x8::splat(simd, run.end as i32);
        let mut numbers = lane_numbers + run.start as i32;
        for group in 0..groups {
            let mut gaps = [zero; D];
            for axis in 0..D {
                let offset =
                    Lanes(f32x8::load_array_ref(simd, &columns[axis][group])) - centre[axis];
                let period = Lanes(f32x8::splat(simd, periods[axis]));
                let apart = if WRAPS { shorter_way(offset, period) } else { offset.abs() };
                gaps[axis] = (apart - half[axis]).max(zero);
            }
            let close = length_squared(gaps).0.simd_lt(radius * radius) & numbers.simd_lt(end);
            numbers.cast_unsigned().compress(close).store_slice(&mut slots[count..count + LANES]);
            count += close.to_bitmask().count_ones() as usize;
            numbers += LANES as i32;
        }
    }
    count
}
