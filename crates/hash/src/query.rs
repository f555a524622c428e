//! Finds the neighbours of any point.

use core::ops::Range;

use rotifer_math::Lanes;
use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{dispatch, f32x8};

use crate::grid::{MAX_RUNS, Row};
use crate::space::{length_squared, shorter_way};
use crate::{Index, LANES};

/// A point within the radius of a query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour<const D: usize> {
    /// Its place in the input.
    pub index: usize,
    /// The vector from the query to its nearest image.
    pub offset: [f32; D],
    /// The squared length of that vector.
    pub distance_squared: f32,
}

impl<const D: usize> Index<D> {
    /// Visits each point within the radius of `point` once, one that lies exactly there included.
    pub fn for_each_neighbour(
        &self,
        point: impl Into<[f32; D]>,
        mut visit: impl FnMut(Neighbour<D>),
    ) {
        let space = self.space();
        let point = space.wrap(point);
        let (runs, count) = self.find_runs(point);
        dispatch!(self.level, simd => {
            for run in &runs[..count] {
                for first in run.clone().step_by(LANES) {
                    let (mut close, distances) = self.close_lanes(simd, point, first);
                    close &= (1 << (run.end - first).min(LANES)) - 1;
                    while close != 0 {
                        let lane = close.trailing_zeros() as usize % LANES;
                        close &= close - 1;
                        // Padded columns always hold the slot; the option lets unused offsets vanish.
                        let other = self.sorted.columns.each_ref().map(|column| {
                            column.get(first + lane).copied().unwrap_or_default()
                        });
                        visit(Neighbour {
                            index: self.order()[first + lane] as usize,
                            offset: space.offset(point, other),
                            distance_squared: distances[lane],
                        });
                    }
                }
            }
        });
    }

    /// Disjoint ranges of slots that hold every neighbour of `point`, among other points.
    pub fn runs_near(&self, point: impl Into<[f32; D]>) -> impl Iterator<Item = Range<usize>> {
        let (runs, count) = self.find_runs(self.space().wrap(point));
        runs.into_iter().take(count)
    }

    #[inline]
    fn find_runs(&self, point: [f32; D]) -> ([Range<usize>; MAX_RUNS], usize) {
        let (mut runs, mut count) = ([const { 0..0 }; MAX_RUNS], 0);
        let span = self.grid.span(point[0], point[0]);
        let mut near = 0;
        self.grid.for_each_row_near(point, |Row { first_key, .. }| {
            for bins in [&span.direct, &span.across].into_iter().filter(|bins| !bins.is_empty()) {
                let start = self.sorted.seek(first_key + bins.start, near);
                near = self.sorted.seek(first_key + bins.end, start);
                runs[count] = start..near;
                count += usize::from(start < near);
            }
        });
        (runs, count)
    }

    /// A bit for each of the slots from `first` that is near `point`, and their squared distances.
    #[inline(always)]
    fn close_lanes<S: Simd>(&self, simd: S, point: [f32; D], first: usize) -> (u64, [f32; LANES]) {
        let periods = self.space().periods();
        let mut offset = [Lanes(f32x8::splat(simd, 0.0)); D];
        for axis in 0..D {
            let others = f32x8::from_slice(simd, &self.sorted.columns[axis][first..first + LANES]);
            let period = Lanes(f32x8::splat(simd, periods[axis]));
            offset[axis] = shorter_way(Lanes(others - point[axis]), period);
        }
        let distances = length_squared(offset).0;
        (distances.simd_lt(self.radius() * self.radius()).to_bitmask(), *distances)
    }
}
