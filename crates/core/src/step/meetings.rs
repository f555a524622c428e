//! What the force pass needs that no law changes: a block's candidates, their distances to its
//! lanes, and the lanes' rows of the table of pairs.
//!
//! Distances are measured in a loop of their own. Together with the law they make a chain of
//! operations too long for a processor to overlap with the next.

use alloc::boxed::Box;

use rotifer_hash::{Block, Candidates, LANES, seam_shift};
use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{f32x8, i32x8, mask32x8};
use rotifer_math::{Lanes, Number};

use super::forces::Pass;
use super::lanes::{Octet, Vector, splat, transpose};
use super::share::Share;
use crate::MAX_SPECIES;
use crate::law::FIELDS;

/// Candidates are measured this many at a time, which stays in the fastest cache.
pub(super) const BATCH: usize = 128;

/// The quads that hold a pair in both directions.
const PAIR_QUADS: usize = FIELDS / 2;

/// Where the spare lanes of a block are.
const NOWHERE: f32 = 1e30;

/// One candidate as each lane sees it. A lane that it does not concern has no offset, and a distance
/// at which every law is finite.
#[derive(Clone, Copy)]
pub(super) struct Meeting<const D: usize> {
    pub(super) distance: Octet,
    pub(super) offset: [Octet; D],
}

/// Who that candidate is.
#[derive(Clone, Copy, Default)]
pub(super) struct Partner {
    /// Where its sum is in the share.
    pub(super) place: u32,
    pub(super) species: u8,
}

/// Room for the largest table, so that no species needs a bounds check.
pub(super) type Table = [Octet; 2 * FIELDS * MAX_SPECIES];

pub(super) struct Meetings<const D: usize> {
    candidates: Candidates,
    /// The rows of the table of pairs for the block's particles, one in each lane.
    pub(super) table: Box<Table>,
    meetings: [Meeting<D>; BATCH],
    partners: [Partner; BATCH],
}

impl<const D: usize> Default for Meetings<D> {
    fn default() -> Self {
        Self {
            candidates: Candidates::default(),
            table: Box::new([Octet::default(); _]),
            partners: [Partner::default(); BATCH],
            meetings: [Meeting { distance: Octet::default(), offset: [Octet::default(); D] };
                BATCH],
        }
    }
}

impl<const D: usize> Meetings<D> {
    /// Gathers a block's candidates, fills its table, and returns the number of candidates.
    #[inline(never)]
    pub(super) fn begin<S: Simd>(
        &mut self,
        simd: S,
        pass: &Pass<'_, D>,
        block: &Block<D>,
    ) -> usize {
        simd.vectorize(
            #[inline(always)]
            || {
                self.candidates.gather(simd, pass.index, block);
                self.fill_table(simd, pass, block);
                self.candidates.slots().len()
            },
        )
    }

    #[inline(always)]
    #[expect(
        clippy::needless_range_loop,
        reason = "counted loops unroll and inline, and iterators may not"
    )]
    fn fill_table<S: Simd>(&mut self, simd: S, pass: &Pass<'_, D>, block: &Block<D>) {
        let Pass { physics, species, .. } = *pass;
        // Slices of one known length need one bounds check between them.
        let table = &mut self.table.as_chunks_mut::<4>().0[..physics.quads_per_row];
        let own = &species[block.slots()];
        let mut rows = [physics.row(0); LANES];
        for lane in 0..LANES {
            rows[lane] = physics.row(own.get(lane).copied().unwrap_or(0));
        }
        let slots = self.candidates.slots();
        if table.len() <= slots.len() * if physics.per_pair { PAIR_QUADS } else { 1 } {
            for quad in 0..table.len() {
                table[quad] = transpose(simd, &rows, quad);
            }
            return;
        }
        // With very many species, most are not among the candidates.
        for &slot in slots {
            let kind = usize::from(species[slot as usize]);
            if physics.per_pair {
                for quad in PAIR_QUADS * kind..PAIR_QUADS * (kind + 1) {
                    table[quad] = transpose(simd, &rows, quad);
                }
            } else {
                table[kind / 2] = transpose(simd, &rows, kind / 2);
            }
        }
    }

    /// Measures the batch of candidates from `first` on.
    #[inline(never)]
    pub(super) fn measure<S: Simd>(
        &mut self,
        simd: S,
        pass: &Pass<'_, D>,
        share: &Share,
        block: &Block<D>,
        first: usize,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                if block.wraps() {
                    self.measure_batch::<S, true>(simd, pass, share, block, first);
                } else {
                    self.measure_batch::<S, false>(simd, pass, share, block, first);
                }
            },
        );
    }

    #[inline(always)]
    // Counted loops unroll and inline, and iterators may not.
    fn measure_batch<S: Simd, const WRAPS: bool>(
        &mut self,
        simd: S,
        pass: &Pass<'_, D>,
        share: &Share,
        block: &Block<D>,
        first: usize,
    ) {
        let Pass { physics, index, species, .. } = *pass;
        let (periods, zero) = (index.space().periods(), f32x8::splat(simd, 0.0));
        let real =
            i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]).simd_lt(block.slots().len() as i32);
        let (mut columns, mut positions) = (index.columns(), [zero; D]);
        for axis in 0..D {
            // Slices of one known length need one bounds check between them.
            columns[axis] = &columns[axis][..species.len()];
            positions[axis] =
                real.select(block.load(simd, index, axis), f32x8::splat(simd, NOWHERE));
        }
        let reach = splat(simd, physics.reach);
        let harmless = f32x8::splat(simd, 0.5 * physics.reach);

        let (slots, place) = (&self.candidates.slots()[first..], share.places());
        for ((meeting, partner), &slot) in
            self.meetings.iter_mut().zip(&mut self.partners).zip(slots)
        {
            let point = columns.map(|column| column[slot as usize]);
            let mut offset = [reach; D];
            for axis in 0..D {
                offset[axis] = splat(simd, point[axis]) - Lanes(positions[axis]);
                if WRAPS {
                    offset[axis] =
                        offset[axis] - seam_shift(offset[axis], splat(simd, periods[axis]));
                }
            }
            let mut squared = offset[0] * offset[0];
            for &component in &offset[1..] {
                squared = component.mul_add(component, squared);
            }
            *partner = Partner { place: place(slot), species: species[slot as usize] };
            let concerned = in_range(squared, reach * reach);
            concerned
                .select(squared.0, harmless * harmless)
                .sqrt()
                .store_array(&mut meeting.distance.0);
            for axis in 0..D {
                concerned.select(offset[axis].0, zero).store_array(&mut meeting.offset[axis].0);
            }
        }
    }

    /// The batch from `first` on, which was measured last.
    #[inline(always)]
    pub(super) fn batch(&self, first: usize) -> (&[Meeting<D>], &[Partner]) {
        let count = (self.candidates.slots().len() - first).min(BATCH);
        (&self.meetings[..count], &self.partners[..count])
    }
}

/// `0 < value < limit` in one comparison: the bits of positive numbers are in the same order as
/// their values, and this bias wraps zero round to the top.
#[inline(always)]
fn in_range<S: Simd>(value: Vector<S>, limit: Vector<S>) -> mask32x8<S> {
    (value.0.bitcast::<i32x8<S>>() + i32::MAX).simd_lt(limit.0.bitcast::<i32x8<S>>() + i32::MAX)
}
