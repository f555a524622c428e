//! Lists each pair of neighbours once.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{dispatch, f32x8, i32x8, u32x8};
use rotifer_math::{Lanes, threads};

use crate::space::{length_squared, shorter_way};
use crate::{Candidates, Index, LANES};

/// Threads take about this many slots at a time, whose pairs stay in the cache until they are copied.
const PART: usize = 2048;
const LEAST_POINTS_PER_THREAD: usize = 4 * PART;

/// Receives a point, the number of its partners, those and, if they were asked for, their squared
/// distances. Both lists go on for at least [`LANES`] values of no meaning.
type Visit<'a> = dyn FnMut(u32, usize, &[u32], &[f32]) + 'a;

impl<const D: usize> Index<D> {
    /// Replaces the content of `pairs` with every pair of neighbours, once, as places in the input.
    pub fn list_pairs(&self, pairs: &mut Vec<[u32; 2]>) {
        match threads::count_for(self.len(), LEAST_POINTS_PER_THREAD) {
            1 => self.list_part(0..self.len(), pairs),
            threads => threads::enter(threads, || self.list_in_rounds(threads, pairs)),
        }
    }

    /// In each round every thread lists one part aside. Then they know where their pairs belong.
    fn list_in_rounds(&self, threads: usize, pairs: &mut Vec<[u32; 2]>) {
        let (mut lists, mut count) = (vec![List::default(); threads], 0);
        for round in self.parts().collect::<Vec<_>>().chunks(threads) {
            let lists = &mut lists[..round.len()];
            threads::share(threads, round.iter().zip(&mut *lists), |(slots, list)| {
                self.list_part(slots.clone(), &mut list.0);
            });
            let start = count;
            count += lists.iter().map(|list| list.0.len()).sum::<usize>();
            // The old content is written over, and need not be cleared first.
            pairs.resize(count.max(pairs.len()), [0; 2]);
            let mut rest = &mut pairs[start..];
            let copies = lists
                .iter()
                .flat_map(|List(list)| rest.split_off_mut(..list.len()).map(|place| (place, list)));
            threads::share(threads, copies, |(place, list)| place.copy_from_slice(list));
        }
        pairs.truncate(count);
    }

    fn list_part(&self, slots: Range<usize>, pairs: &mut Vec<[u32; 2]>) {
        pairs.clear();
        self.scan::<false>(slots, &mut |first, count, partners, _| {
            // Writing a few too many is quicker than a loop whose length changes with every point.
            let end = pairs.len() + count;
            for partners in &partners.as_chunks::<LANES>().0[..count.div_ceil(LANES)] {
                pairs.extend_from_slice(&partners.map(|second| [first, second]));
            }
            pairs.truncate(end);
        });
    }

    /// All slots, cut between blocks so that the parts' pairs come in the order of the whole.
    fn parts(&self) -> impl Iterator<Item = Range<usize>> + Send {
        let cut = |part: usize| match part * PART {
            slot if slot < self.len() => self.block_start(slot),
            _ => self.len(),
        };
        (0..self.len().div_ceil(PART)).map(move |part| cut(part)..cut(part + 1))
    }

    /// Calls `visit(first, second, distance_squared)` once for every pair of neighbours, with their
    /// places in the input.
    pub fn for_each_pair(&self, mut visit: impl FnMut(usize, usize, f32)) {
        self.scan::<true>(0..self.len(), &mut |first, count, partners, distances| {
            for (&second, &distance_squared) in partners[..count].iter().zip(distances) {
                visit(first as usize, second as usize, distance_squared);
            }
        });
    }

    /// The number of pairs of neighbours.
    pub fn count_pairs(&self) -> u64 {
        let mut counts = vec![0; threads::count_for(self.len(), LEAST_POINTS_PER_THREAD)];
        threads::share_with(&mut counts, self.parts(), |total, slots| {
            let mut count = 0;
            self.scan::<false>(slots, &mut |_, partners, _, _| count += partners as u64);
            *total += count;
        });
        counts.iter().sum()
    }

    fn scan<const DISTANCES: bool>(&self, slots: Range<usize>, visit: &mut Visit<'_>) {
        dispatch!(self.level, simd => self.scan_blocks::<_, DISTANCES>(simd, slots, visit));
    }

    #[inline(always)]
    fn scan_blocks<S: Simd, const DISTANCES: bool>(
        &self,
        simd: S,
        slots: Range<usize>,
        visit: &mut Visit<'_>,
    ) {
        let (mut candidates, mut scan) = (Candidates::default(), Scan::<D>::new());
        let mut blocks = self.blocks(slots);
        while let Some(block) = blocks.advance() {
            candidates.gather(simd, self, block);
            scan.load(self, candidates.slots());
            let own = block.slots().len();
            let ends = if block.wraps() {
                scan.find_partners::<S, DISTANCES, true>(simd, self)
            } else {
                scan.find_partners::<S, DISTANCES, false>(simd, self)
            };
            for (lane, end) in ends.into_iter().enumerate().take(own) {
                let start = lane * scan.room();
                visit(
                    scan.names[lane],
                    end - start,
                    &scan.partners[start..],
                    &scan.distances[start..],
                );
            }
        }
    }
}

/// One thread's pairs. Its length shares no cache line with the next one's.
#[derive(Clone, Default)]
#[repr(align(128))]
struct List(Vec<[u32; 2]>);

/// A block's candidates side by side, and room for the partners of each of its points.
struct Scan<const D: usize> {
    count: usize,
    columns: [Vec<f32>; D],
    /// The candidates' places in the input.
    names: Vec<u32>,
    partners: Vec<u32>,
    distances: Vec<f32>,
}

impl<const D: usize> Scan<D> {
    fn new() -> Self {
        let columns = core::array::from_fn(|_| Vec::new());
        Self { count: 0, columns, names: Vec::new(), partners: Vec::new(), distances: Vec::new() }
    }

    fn room(&self) -> usize {
        self.count + LANES
    }

    #[inline(always)]
    fn load(&mut self, index: &Index<D>, slots: &[u32]) {
        self.count = slots.len();
        let room = self.room();
        if self.names.len() < room {
            self.columns.iter_mut().for_each(|column| column.resize(room, 0.0));
            self.names.resize(room, 0);
            self.partners.resize(LANES * room, 0);
            self.distances.resize(LANES * room, 0.0);
        }
        let (order, sources) = (index.order(), index.columns());
        let columns = self.columns.each_mut().map(|column| &mut column[..room]);
        for (candidate, (&slot, name)) in slots.iter().zip(&mut self.names).enumerate() {
            *name = order[slot as usize];
            for axis in 0..D {
                columns[axis][candidate] = sources[axis][slot as usize];
            }
        }
        for column in columns {
            // NaN is near nothing.
            column[slots.len()..][..LANES].fill(f32::NAN);
        }
    }

    /// Packs the later neighbours of each of the first candidates into its part of the room, and
    /// returns where each list ends.
    #[inline(always)]
    fn find_partners<S: Simd, const DISTANCES: bool, const WRAPS: bool>(
        &mut self,
        simd: S,
        index: &Index<D>,
    ) -> [usize; LANES] {
        let (limit, periods) = (index.radius() * index.radius(), index.space().periods());
        let (groups, room) = (self.count.div_ceil(LANES), self.room());
        let columns =
            self.columns.each_ref().map(|column| &column.as_chunks::<LANES>().0[..groups]);
        let names = &self.names.as_chunks().0[..groups];
        let partners = &mut self.partners[..];
        let distances = &mut self.distances[..partners.len()];

        let mut ends: [usize; LANES] = core::array::from_fn(|lane| lane * room);
        let mut numbers = i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        for group in 0..groups {
            let names = u32x8::load_array(simd, names[group]);
            for lane in 0..LANES {
                let mut offset = [Lanes(f32x8::splat(simd, 0.0)); D];
                for axis in 0..D {
                    offset[axis] = Lanes(
                        f32x8::load_array(simd, columns[axis][group]) - columns[axis][0][lane],
                    );
                    if WRAPS {
                        offset[axis] =
                            shorter_way(offset[axis], Lanes(f32x8::splat(simd, periods[axis])));
                    }
                }
                let distance_squared = length_squared(offset).0;
                let close = distance_squared.simd_lt(limit) & numbers.simd_gt(lane as i32);
                let next = ends[lane]..ends[lane] + LANES;
                names.compress(close).store_slice(&mut partners[next.clone()]);
                if DISTANCES {
                    distance_squared.compress(close).store_slice(&mut distances[next]);
                }
                ends[lane] += close.to_bitmask().count_ones() as usize;
            }
            numbers += LANES as i32;
        }
        ends
    }
}
