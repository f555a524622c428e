//! The hot loop, which is compiled for each law. Eight neighbouring particles sit in the lanes and
//! meet one candidate at a time. A pair's distance, whose square root and division cost most, serves
//! both directions.

use rotifer_hash::{Index, LANES};
use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{Level, dispatch, f32x8, i32x8};
use rotifer_math::{Lanes, Number};

use super::Physics;
use super::lanes::{Octet, Vector, splat, sum_each};
use super::meetings::{BATCH, Meeting, Meetings, Partner, Table};
use super::share::Share;
use crate::law::{FIELDS, MAX_VALUES};
use crate::{Law, Pair};

/// What all shares of one step read.
pub(super) struct Pass<'a, const D: usize> {
    pub(super) physics: &'a Physics,
    pub(super) level: Level,
    pub(super) index: &'a Index<D>,
    pub(super) species: &'a [u8],
}

/// One thread's scratch space. It shares no cache line with the next one's.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Worker<const D: usize> {
    meetings: Meetings<D>,
    /// For each slot within reach, what each lane has pushed it by. Adding across lanes is slow, so
    /// it waits for the end of the share. All zero between shares.
    reactions: alloc::vec::Vec<[Octet; D]>,
    pub(super) turns: usize,
}

/// One share of the force pass.
pub(crate) struct Task<'a, const D: usize> {
    pub(super) pass: &'a Pass<'a, D>,
    pub(super) worker: &'a mut Worker<D>,
    pub(super) share: &'a Share,
    pub(super) sums: [&'a mut [f32]; D],
}

pub(crate) enum Job<'a> {
    Flat(Task<'a, 2>),
    Solid(Task<'a, 3>),
}

pub(crate) fn add_forces<L: Law>(law: &L, job: Job<'_>) {
    match job {
        Job::Flat(task) => task.run(law),
        Job::Solid(task) => task.run(law),
    }
}

impl<const D: usize> Task<'_, D> {
    fn run<L: Law>(mut self, law: &L) {
        self.begin();
        if !self.pass.physics.per_pair {
            dispatch!(self.pass.level, simd => self.sweep::<_, L, false>(simd, law));
        } else {
            dispatch!(self.pass.level, simd => self.sweep::<_, L, true>(simd, law));
        }
        self.finish();
    }

    fn begin(&mut self) {
        if self.worker.reactions.len() < self.share.room() {
            self.worker.reactions.resize(self.share.room(), [Octet::default(); D]);
        }
        self.sums.iter_mut().for_each(|sums| sums[self.share.slots.len()..].fill(0.0));
    }

    /// Writes the forces on the share's own slots that come from later slots.
    #[inline(always)]
    // Counted loops unroll and inline, and iterators may not.
    fn sweep<S: Simd, L: Law, const PER_PAIR: bool>(&mut self, simd: S, law: &L) {
        let Pass { physics, index, .. } = *self.pass;
        let mut values = [splat(simd, 0.0); MAX_VALUES];
        for (lanes, &value) in values.iter_mut().zip(&physics.values) {
            *lanes = splat(simd, value);
        }
        let shared = physics.rules.pair::<f32>(0, 0).to_array();
        let kernel = Kernel {
            law,
            values: &values[..physics.values.len()],
            shared: Pair::from_fn(
                #[inline(always)]
                |field| splat(simd, shared[field]),
            ),
        };

        let Worker { meetings, reactions, turns } = self.worker;
        let mut blocks = index.blocks(self.share.slots.clone());
        while let Some(block) = blocks.advance() {
            let candidates = meetings.begin(simd, self.pass, block);
            let mut forces = [splat(simd, 0.0); D];
            for first in (0..candidates).step_by(BATCH) {
                meetings.measure(simd, self.pass, self.share, block, first);
                let (batch, partners) = meetings.batch(first);
                // Within the block each lane meets each particle, so nothing needs to push back.
                let own = if first == 0 { block.slots().len() } else { 0 };
                let table = &*meetings.table;
                forces = kernel.apply::<D, PER_PAIR, false>(
                    table,
                    &batch[..own],
                    partners,
                    forces,
                    reactions,
                );
                forces = kernel.apply::<D, PER_PAIR, true>(
                    table,
                    &batch[own..],
                    &partners[own..],
                    forces,
                    reactions,
                );
            }
            *turns += candidates;

            let (first, own) = (block.slots().start - self.share.slots.start, block.slots().len());
            for axis in 0..D {
                // Spare lanes hold zero, and the next block writes over them.
                match self.sums[axis][first..].first_chunk_mut() {
                    Some(sums) => forces[axis].0.store_array(sums),
                    None => self.sums[axis][first..][..own]
                        .copy_from_slice(&forces[axis].0.to_array()[..own]),
                }
            }
        }
    }

    /// Adds the reactions to the sums.
    #[inline(never)]
    fn finish(&mut self) {
        let reactions = self.worker.reactions[..self.share.room()].as_chunks_mut::<LANES>().0;
        dispatch!(self.pass.level, simd => {
            for (group, reactions) in reactions.iter_mut().enumerate() {
                for axis in 0..D {
                    let mut vectors = [f32x8::splat(simd, 0.0); LANES];
                    for slot in 0..LANES {
                        vectors[slot] = core::mem::take(&mut reactions[slot][axis]).load(simd);
                    }
                    let sums = &mut self.sums[axis][group * LANES..][..LANES];
                    (f32x8::from_slice(simd, sums) - sum_each(vectors)).store_slice(sums);
                }
            }
        });
    }
}

struct Kernel<'a, S: Simd, L> {
    law: &'a L,
    values: &'a [Vector<S>],
    shared: Pair<Vector<S>>,
}

impl<S: Simd, L: Law> Kernel<'_, S, L> {
    /// Adds a batch of meetings to the lanes' `forces`, and to the candidates' `reactions`.
    #[inline(always)]
    fn apply<const D: usize, const PER_PAIR: bool, const REACTS: bool>(
        &self,
        table: &Table,
        meetings: &[Meeting<D>],
        partners: &[Partner],
        mut forces: [Vector<S>; D],
        reactions: &mut [[Octet; D]],
    ) -> [Vector<S>; D] {
        let simd = self.shared.radius.0.simd;
        for (meeting, partner) in meetings.iter().zip(partners) {
            let kind = usize::from(partner.species);
            let distance = Lanes(meeting.distance.load(simd));
            let inverse = distance.constant(1.0) / distance;
            let scales = if PER_PAIR {
                let fields = &table.as_chunks::<{ 2 * FIELDS }>().0[kind];
                let (felt, caused) = fields.split_at(FIELDS);
                [self.own_pair(felt, distance, inverse), self.own_pair(caused, distance, inverse)]
            } else {
                let [felt, caused] = &table.as_chunks::<2>().0[kind];
                let attractions = [Lanes(felt.load(simd)), Lanes(caused.load(simd))];
                let [felt, caused] =
                    self.law.both_ways(distance, self.shared, attractions, self.values);
                [felt * inverse, caused * inverse]
            };
            let offset = meeting.offset;
            for axis in 0..D {
                forces[axis] = scales[0].mul_add(Lanes(offset[axis].load(simd)), forces[axis]);
            }
            if REACTS {
                let reaction = &mut reactions[partner.place as usize];
                for axis in 0..D {
                    let sum = scales[1]
                        .mul_add(Lanes(offset[axis].load(simd)), Lanes(reaction[axis].load(simd)));
                    sum.0.store_array(&mut reaction[axis].0);
                }
            }
        }
        forces
    }

    /// The force over the distance for the pairs of these `fields`, each cut off at its own radius.
    #[inline(always)]
    fn own_pair(&self, fields: &[Octet], distance: Vector<S>, inverse: Vector<S>) -> Vector<S> {
        let simd = distance.0.simd;
        let pair = Pair::from_fn(
            #[inline(always)]
            |field| Lanes(fields[field].load(simd)),
        );
        let force = self.law.force(distance, pair, self.values);
        // Positive numbers are in the order of their bits, and this mask needs no widening.
        let inside = distance.0.bitcast::<i32x8<S>>().simd_lt(pair.radius.0.bitcast::<i32x8<S>>());
        Lanes(inside.select((force * inverse).0, f32x8::splat(simd, 0.0)))
    }
}
