//! Orders points by key, then by rank, then as in the input, and finds a key's slots.

use alloc::vec::Vec;
use core::ops::Range;

use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{Level, dispatch, f32x8};
use rotifer_math::threads;

use crate::LANES;
use crate::grid::Grid;

/// Keys are computed, and their range noted, in chunks of this many.
const CHUNK: usize = 1024;
pub(crate) const LEAST_POINTS_PER_THREAD: usize = 8 * CHUNK;
const SAMPLES_PER_PART: usize = 32;
/// Up to this many points in a widened bin cost less than a search by sorted keys.
const MOST_CROWDING: u64 = 32;

/// One thread's share of a counting sort.
#[derive(Clone, Debug, Default)]
struct Part {
    keys: Range<u32>,
    slots: Range<usize>,
}

impl Part {
    /// Visits its own among a chunk of `keys` that lie in `range`, last first. Each comes as its place
    /// in the chunk and its place among the part's keys.
    #[inline(always)]
    fn for_each_own(&self, keys: &[u32], range: &Range<u32>, mut visit: impl FnMut(usize, usize)) {
        let Range { start, end } = self.keys;
        let mut visit = |offset: usize| visit(offset, (keys[offset] - start) as usize);
        if start <= range.start && range.end <= end {
            (0..keys.len()).rev().for_each(visit);
        } else if start < range.end && range.start < end {
            // In unsorted input, a branch on each key would cost more than all the rest.
            let (mut own, mut count) = ([0; CHUNK], 0);
            for (offset, key) in keys.iter().enumerate() {
                own[count % CHUNK] = offset as u16;
                count += usize::from(key.wrapping_sub(start) < end - start);
            }
            own[..count].iter().rev().for_each(|&offset| visit(offset.into()));
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Sorted<const D: usize> {
    /// By slot, followed by [`LANES`] spare values so that a vector load never runs off the end.
    pub(crate) columns: [Vec<f32>; D],
    /// Each slot's place in the input.
    pub(crate) order: Vec<u32>,
    /// For a dense grid, the first slot of every key and then the count. Otherwise empty.
    starts: Vec<u32>,
    /// For a sparse grid, each slot's key, rank and place in the input.
    entries: Vec<(u64, u32, u32)>,
    keys: Vec<u32>,
    chunk_keys: Vec<Range<u32>>,
    samples: Vec<u32>,
    parts: Vec<Part>,
}

impl<const D: usize> Sorted<D> {
    pub(crate) fn new() -> Self {
        Self {
            columns: core::array::from_fn(|_| alloc::vec![0.0; LANES]),
            order: Vec::new(),
            starts: Vec::new(),
            entries: Vec::new(),
            keys: Vec::new(),
            chunk_keys: Vec::new(),
            samples: Vec::new(),
            parts: Vec::new(),
        }
    }

    /// Sorts `points`, which lie within `bounds`, and fits `grid` to them.
    pub(crate) fn sort(
        &mut self,
        level: Level,
        grid: &mut Grid<D>,
        bounds: [[f32; 2]; D],
        points: [&[f32]; D],
        ranks: Option<&[u32]>,
    ) {
        let count = points[0].len();
        self.order.resize(count, 0);
        self.columns.iter_mut().for_each(|column| column.resize(count + LANES, 0.0));
        self.entries.clear();
        *grid = Grid::new(grid.space, grid.radius, bounds, count);
        if count == 0 {
            return self.starts.clear();
        }
        let threads = threads::count_for(count, LEAST_POINTS_PER_THREAD);
        threads::enter(threads, || {
            // Where cells of one radius would be nearly all empty, wider ones suit scattered points.
            // They would crowd clumps together, so those are searched by their sorted keys.
            let dense = if grid.dense { grid.clone() } else { grid.widened(bounds, count) };
            self.compute_keys(level, &dense, points, threads);
            self.divide_keys(dense.keys() as u32, threads);
            self.count_keys();
            if grid.dense || !self.is_crowded() {
                self.place_points(points, ranks);
                *grid = dense;
            } else {
                self.sort_by_comparing(grid, points, ranks);
            }
        });
    }

    /// Whether the mean point shares its bin with too many, once the keys are counted.
    fn is_crowded(&self) -> bool {
        let sizes = self.starts.array_windows().map(|[before, end]| end - before);
        let squares = sizes.chain([self.starts[0]]).map(|size| u64::from(size).pow(2));
        squares.sum::<u64>() > MOST_CROWDING * self.order.len() as u64
    }

    fn sort_by_comparing(&mut self, grid: &Grid<D>, points: [&[f32]; D], ranks: Option<&[u32]>) {
        self.starts.clear();
        let key = |index: usize| grid.key(points.map(|column| column[index]));
        let rank = |index: usize| ranks.map_or(0, |ranks| ranks[index]);
        let entries = (0..self.order.len()).map(|index| (key(index), rank(index), index as u32));
        self.entries.extend(entries);
        self.entries.sort_unstable();
        self.order.iter_mut().zip(&self.entries).for_each(|(slot, entry)| *slot = entry.2);
        for (sorted, column) in self.columns.iter_mut().zip(points) {
            gather(sorted, column, &self.order);
        }
    }

    /// The first slot whose key is at least `key`. A sparse grid searches outwards from `near`.
    #[inline(always)]
    pub(crate) fn seek(&self, key: u64, near: usize) -> usize {
        if self.starts.is_empty() {
            self.gallop(key, near)
        } else {
            self.starts[key as usize] as usize
        }
    }

    fn gallop(&self, key: u64, near: usize) -> usize {
        let entries = &self.entries[..];
        let (mut low, mut high, mut stride) = (near, near, 8);
        while low > 0 && entries[low - 1].0 >= key {
            (high, low) = (low, low.saturating_sub(stride));
            stride *= 4;
        }
        while high < entries.len() && entries[high].0 < key {
            (low, high) = (high, (high + stride).min(entries.len()));
            stride *= 4;
        }
        low + entries[low..high].partition_point(|entry| entry.0 < key)
    }

    fn compute_keys(&mut self, level: Level, grid: &Grid<D>, points: [&[f32]; D], threads: usize) {
        self.keys.resize(self.order.len(), 0);
        self.chunk_keys.resize(self.keys.len().div_ceil(CHUNK), 0..0);
        let chunks = self.keys.chunks_mut(CHUNK).zip(&mut self.chunk_keys).enumerate();
        threads::share(threads, chunks, |(chunk, (keys, range))| {
            let points = points.map(|column| &column[chunk * CHUNK..][..keys.len()]);
            *range = dispatch!(level, simd => fill_keys(simd, grid, points, keys));
        });
    }

    /// Gives each thread a range of keys that holds about as many points as the others.
    fn divide_keys(&mut self, key_count: u32, parts: usize) {
        let (samples, count) = (parts * SAMPLES_PER_PART, self.keys.len());
        self.samples.clear();
        if parts > 1 {
            self.samples.extend((0..samples).map(|sample| self.keys[count / samples * sample]));
            self.samples.sort_unstable();
        }
        let border = |part: usize| match part {
            0 => 0,
            _ => self.samples.get(part * SAMPLES_PER_PART).copied().unwrap_or(key_count),
        };
        self.parts.clear();
        self.parts.extend((0..parts).map(|p| Part { keys: border(p)..border(p + 1), slots: 0..0 }));
        self.starts.resize(key_count as usize + 1, 0);
        self.starts[key_count as usize] = count as u32;
    }

    /// Leaves the *end* of each key's slots in `starts`.
    fn count_keys(&mut self) {
        let threads = self.parts.len();
        let mut starts = &mut self.starts[..];
        let jobs = self.parts.iter_mut().map(|part| (take(&mut starts, part.keys.len()), part));
        threads::share(threads, jobs, |(counts, part)| {
            counts.fill(0);
            let mut before = 0;
            // Input that was sorted a step ago has few chunks that concern more than one part.
            for (keys, range) in self.keys.chunks(CHUNK).zip(&self.chunk_keys) {
                if range.end <= part.keys.start {
                    before += keys.len();
                } else if range.start < part.keys.start {
                    before += keys.iter().filter(|&&key| key < part.keys.start).count();
                }
                part.for_each_own(keys, range, |_, key| counts[key] += 1);
            }
            let mut end = before as u32;
            for count in counts {
                end += *count;
                *count = end;
            }
            part.slots = before..end as usize;
        });
    }

    /// Fills each key's slots from the back, which turns its end into its start.
    fn place_points(&mut self, points: [&[f32]; D], ranks: Option<&[u32]>) {
        let (mut starts, mut order) = (&mut self.starts[..], &mut self.order[..]);
        let mut columns = self.columns.each_mut().map(Vec::as_mut_slice);
        let jobs = self.parts.iter().map(|part| {
            let columns = columns.each_mut().map(|column| take(column, part.slots.len()));
            (part, take(&mut starts, part.keys.len()), take(&mut order, part.slots.len()), columns)
        });
        threads::share(self.parts.len(), jobs, |(part, ends, order, columns)| {
            let first_slot = part.slots.start;
            let chunks = self.keys.chunks(CHUNK).zip(&self.chunk_keys).enumerate().rev();
            for (chunk, (keys, range)) in chunks {
                part.for_each_own(keys, range, |offset, key| {
                    let end = &mut ends[key];
                    *end -= 1;
                    order[*end as usize - first_slot] = (chunk * CHUNK + offset) as u32;
                });
            }
            if let Some(ranks) = ranks {
                order_bins_by_rank(order, &self.keys, ranks);
            }
            for (sorted, column) in columns.into_iter().zip(points) {
                gather(sorted, column, order);
            }
        });
    }
}

/// Returns the range that the keys lie in.
#[inline(always)]
fn fill_keys<S: Simd, const D: usize>(
    simd: S,
    grid: &Grid<D>,
    points: [&[f32]; D],
    keys: &mut [u32],
) -> Range<u32> {
    let grid = grid.clone();
    let (whole, rest) = keys.as_chunks_mut::<LANES>();
    for (group, keys) in whole.iter_mut().enumerate() {
        let mut lanes = [f32x8::splat(simd, 0.0); D];
        for axis in 0..D {
            lanes[axis] = f32x8::from_slice(simd, &points[axis][group * LANES..][..LANES]);
        }
        grid.dense_keys(lanes).store_array(keys);
    }
    for (index, key) in (whole.len() * LANES..).zip(rest) {
        *key = grid.key(points.map(|column| column[index])) as u32;
    }
    let (mut least, mut most) = (u32::MAX, 0);
    for &key in &*keys {
        (least, most) = (least.min(key), most.max(key));
    }
    least..most + 1
}

/// An insertion sort: from one step of a simulation to the next, few points are new to their bin.
fn order_bins_by_rank(order: &mut [u32], keys: &[u32], ranks: &[u32]) {
    let ranks = &ranks[..keys.len()];
    let place =
        |index: u32| u64::from(keys[index as usize]) << 32 | u64::from(ranks[index as usize]);
    let mut greatest = 0;
    for slot in 0..order.len() {
        let (index, mut gap) = (order[slot], slot);
        let own = place(index);
        if own >= greatest {
            greatest = own;
            continue;
        }
        while gap > 0 && place(order[gap - 1]) > own {
            order[gap] = order[gap - 1];
            gap -= 1;
        }
        order[gap] = index;
    }
}

fn gather(sorted: &mut [f32], column: &[f32], order: &[u32]) {
    sorted.iter_mut().zip(order).for_each(|(value, &index)| *value = column[index as usize]);
}

fn take<'a, T>(rest: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    let (front, back) = core::mem::take(rest).split_at_mut(count);
    *rest = back;
    front
}
