//! Walks the slots in blocks that fill a SIMD vector.

use core::ops::Range;

use rotifer_math::Number;
use rotifer_math::simd::{Simd, SimdBase, f32x8};

use crate::Index;
use crate::grid::{MAX_ROWS, MAX_RUNS, Row};

/// The most points in a [`Block`]. It is the same at every SIMD level, and so are sums over blocks.
pub const LANES: usize = 8;

/// Up to [`LANES`] consecutive slots of one row, and the later slots that can be near them.
///
/// Every pair of neighbours is either inside one block, or between one block and its runs.
#[derive(Clone, Debug)]
pub struct Block<const D: usize> {
    slots: Range<usize>,
    runs: [Range<usize>; MAX_RUNS],
    run_count: usize,
    low: [f32; D],
    high: [f32; D],
    wraps: bool,
}

impl<const D: usize> Block<D> {
    /// The block's own slots.
    #[inline]
    pub fn slots(&self) -> Range<usize> {
        self.slots.clone()
    }

    /// Disjoint ranges of slots after the block's own, which hold all of its neighbours among those.
    #[inline]
    pub fn runs(&self) -> &[Range<usize>] {
        &self.runs[..self.run_count]
    }

    /// Whether a neighbour may lie across a seam. If not, plain differences of coordinates will do.
    #[inline]
    pub fn wraps(&self) -> bool {
        self.wraps
    }

    /// The block's coordinates along one axis. Spare lanes hold finite numbers of no meaning.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, index: &Index<D>, axis: usize) -> f32x8<S> {
        f32x8::from_slice(simd, &index.sorted.columns[axis][self.slots.start..][..LANES])
    }

    /// The lowest and the highest corner of the box round the block's points.
    #[inline]
    pub fn bounds(&self) -> [[f32; D]; 2] {
        [self.low, self.high]
    }
}

/// A cursor over the blocks of a range of slots, made by [`Index::blocks`].
#[derive(Clone, Debug)]
pub struct Blocks<'a, const D: usize> {
    index: &'a Index<D>,
    end: usize,
    row_end: usize,
    /// This row and the later ones beside it, each with the slot where the last search in it ended.
    rows: [(Row, usize); MAX_ROWS],
    row_count: usize,
    block: Block<D>,
}

impl<const D: usize> Index<D> {
    /// The blocks that cover `slots`. Disjoint ranges can go to different threads.
    pub fn blocks(&self, slots: Range<usize>) -> Blocks<'_, D> {
        let start = slots.start.min(self.len());
        Blocks {
            index: self,
            end: slots.end.min(self.len()),
            row_end: start,
            rows: [(Row::default(), start); MAX_ROWS],
            row_count: 0,
            block: Block {
                slots: start..start,
                runs: [const { 0..0 }; MAX_RUNS],
                run_count: 0,
                low: [0.0; D],
                high: [0.0; D],
                wraps: false,
            },
        }
    }

    /// The first slot of the block that holds `slot`, among the blocks of all slots.
    pub(crate) fn block_start(&self, slot: usize) -> usize {
        let row_start = self.sorted.seek(self.grid.row_key(self.point(slot)), slot);
        slot - (slot - row_start) % LANES
    }

    /// Two disjoint ranges, in order, that hold `slots` and the runs of all their blocks. The second
    /// is empty unless the runs cross the seam. A thread that also writes to the other end of each
    /// pair needs room for just these.
    pub fn reach(&self, slots: Range<usize>) -> [Range<usize>; 2] {
        let (start, end) = (slots.start, slots.end.min(self.len()));
        if start >= end {
            return [0..0, 0..0];
        }
        let (keys, layer) = (self.grid.keys(), self.grid.keys_per_layer());
        let layer_of = |slot| self.grid.key(self.point(slot)) / layer;
        let near_end = self.sorted.seek(((layer_of(end - 1) + 2) * layer).min(keys), end);
        let far_start = if self.grid.is_periodic() && layer_of(start) == 0 {
            self.sorted.seek(keys - layer, self.len()).max(near_end)
        } else {
            self.len()
        };
        [start..near_end, far_start..self.len()]
    }
}

impl<const D: usize> Blocks<'_, D> {
    /// Moves on to the next block.
    #[inline(always)]
    pub fn advance(&mut self) -> Option<&Block<D>> {
        let start = self.block.slots.end;
        if start >= self.end {
            return None;
        }
        if start == self.row_end {
            self.enter_row(start);
        }
        let Self { index, block, .. } = self;
        let end = (start + LANES).min(self.row_end);
        block.slots = start..end;
        for axis in 0..D {
            let column = &index.sorted.columns[axis];
            [block.low[axis], block.high[axis]] = extremes(column, start..end);
        }

        let span = index.grid.span(block.low[0], block.high[0]);
        block.wraps = span.wraps;
        block.run_count = 0;
        for (row, near) in &mut self.rows[..self.row_count] {
            block.wraps |= row.wraps;
            let mut add_run = |bins: &Range<u64>| {
                let from = index.sorted.seek(row.first_key + bins.start, *near);
                let to = index.sorted.seek(row.first_key + bins.end, from);
                block.runs[block.run_count] = from.max(end)..to;
                block.run_count += usize::from(from.max(end) < to);
                *near = from;
            };
            add_run(&span.direct);
            if !span.across.is_empty() {
                add_run(&span.across);
            }
        }
        Some(&self.block)
    }

    fn enter_row(&mut self, slot: usize) {
        let Index { grid, sorted, .. } = self.index;
        let point = self.index.point(slot);
        let own_key = grid.row_key(point);
        self.row_end = sorted.seek(own_key + grid.keys_per_row(), slot).min(self.end);
        self.row_count = 0;
        grid.for_each_row_near(point, |row| {
            if row.first_key >= own_key {
                self.rows[self.row_count].0 = row;
                self.row_count += 1;
            }
        });
    }
}

#[inline(always)]
fn extremes(column: &[f32], slots: Range<usize>) -> [f32; 2] {
    #[inline(always)]
    fn of(values: &[f32]) -> [f32; 2] {
        let (mut low, mut high) = (values[0], values[0]);
        for &value in &values[1..] {
            (low, high) = (Number::min(low, value), Number::max(high, value));
        }
        [low, high]
    }
    // The usual case gets a loop of known length.
    if slots.len() == LANES { of(&column[slots.start..][..LANES]) } else { of(&column[slots]) }
}
