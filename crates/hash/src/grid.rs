//! The geometry of rows and bins. A *key* numbers the bins row by row; in 3D, rows run layer by layer.

use core::ops::Range;

use rotifer_math::Lanes;
use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{f32x8, i32x8, u32x8};

use crate::{LANES, Space};

/// Past this many radii `f32` no longer resolves a cell, so the outermost cells take the rest.
const MAX_CELLS: f32 = (1 << 20) as f32;
/// Finer bins along a row make its runs tighter.
const BINS_PER_RADIUS: u64 = 8;
/// Bins are made finer only while there are at most this many for each point.
const FINE_BINS_PER_POINT: u64 = 2;
/// With more bins than this for each point, a table of all bins would outweigh the points.
const DENSE_BINS_PER_POINT: u64 = 4;
const FREE_BINS: u64 = 1024;
/// Each try at cells for scattered points makes them this much wider.
const WIDENING: f32 = 1.25;
/// The most rows near a point, and the most runs in them: one on each side of the seam.
pub(crate) const MAX_ROWS: usize = 9;
pub(crate) const MAX_RUNS: usize = 2 * MAX_ROWS;
/// A bound on the relative error of a few `f32` operations.
pub(crate) const ROUNDING: f32 = 4.0 * f32::EPSILON;

#[derive(Clone, Copy, Debug)]
struct Axis {
    origin: f32,
    cells_per_unit: f32,
    cells: u32,
}

impl Axis {
    /// Cells from `low` to `high` so wide that neighbours, even after rounding, are at most one apart.
    fn new(low: f32, high: f32, radius: f32) -> Self {
        let span = (high - low).clamp(radius, MAX_CELLS * radius);
        let radii = span / radius;
        let cells = ((radii / (1.0 + (radii + 2.0) * ROUNDING)) as u32).max(1);
        // Of a longer span, keep the part round zero, where coordinates are finest.
        let origin = (-0.5 * span).min(high - span).max(low);
        Self { origin, cells_per_unit: cells as f32 / span, cells }
    }

    fn divided_into(self, cells: u32) -> Self {
        let cells_per_unit = self.cells_per_unit * (cells as f32 / self.cells as f32);
        Self { cells_per_unit, cells, ..self }
    }

    #[inline(always)]
    fn place<N: rotifer_math::Number>(&self, x: N) -> N {
        let scaled = (x - x.constant(self.origin.into())) * x.constant(self.cells_per_unit.into());
        scaled.clamp_to(0.0, (self.cells - 1).into())
    }

    #[inline(always)]
    fn cell(&self, x: f32) -> u32 {
        self.place(x) as u32
    }

    /// The cells from one before `cell` to one after, each once, and whether the way there may cross
    /// the seam.
    #[inline]
    fn around(&self, cell: u32, periodic: bool) -> impl Iterator<Item = (u32, bool)> + use<> {
        let last = self.cells - 1;
        let small = periodic && self.cells < 3;
        let across = match cell {
            _ if small || !periodic => None,
            0 => Some((last, true)),
            _ => (cell == last).then_some((0, true)),
        };
        (cell.saturating_sub(1)..(cell + 2).min(self.cells)).map(move |c| (c, small)).chain(across)
    }
}

fn cells(axes: &[Axis]) -> u64 {
    axes.iter().map(|axis| u64::from(axis.cells)).product()
}

/// A row near another.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Row {
    pub(crate) first_key: u64,
    pub(crate) wraps: bool,
}

/// The bins of a row that a stretch of x can reach.
#[derive(Clone, Debug)]
pub(crate) struct Span {
    pub(crate) direct: Range<u64>,
    /// Empty unless the stretch is near the seam.
    pub(crate) across: Range<u64>,
    pub(crate) wraps: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Grid<const D: usize> {
    pub(crate) space: Space<D>,
    pub(crate) radius: f32,
    axes: [Axis; D],
    pub(crate) dense: bool,
}

impl<const D: usize> Grid<D> {
    /// A grid for `count` points whose coordinates lie within `bounds`.
    pub(crate) fn new(space: Space<D>, radius: f32, bounds: [[f32; 2]; D], count: usize) -> Self {
        Self::of_axes(space, radius, Self::axes(space, radius, bounds), count)
    }

    /// The same with cells so wide that points spread evenly fill a block in each. It is dense.
    pub(crate) fn widened(&self, bounds: [[f32; 2]; D], count: usize) -> Self {
        let (mut width, mut axes) = (self.radius, Self::axes(self.space, self.radius, bounds));
        while cells(&axes) > (count / LANES).max(1) as u64 {
            width *= WIDENING;
            axes = Self::axes(self.space, width, bounds);
        }
        Self::of_axes(self.space, self.radius, axes, count)
    }

    fn axes(space: Space<D>, width: f32, bounds: [[f32; 2]; D]) -> [Axis; D] {
        core::array::from_fn(|axis| match space {
            Space::Bounded => Axis::new(bounds[axis][0], bounds[axis][1], width),
            Space::Periodic(sides) => Axis::new(0.0, sides[axis], width),
        })
    }

    fn of_axes(space: Space<D>, radius: f32, mut axes: [Axis; D], count: usize) -> Self {
        let (rows, coarse) = (cells(&axes[1..]), cells(&axes[..1]));
        let allowance =
            |per_point: u64| (per_point * count as u64 + FREE_BINS).min(i32::MAX as u64);
        let dense = rows * coarse <= allowance(DENSE_BINS_PER_POINT);
        let finest = coarse * BINS_PER_RADIUS;
        let bins = if dense { allowance(FINE_BINS_PER_POINT) / rows } else { finest };
        axes[0] = axes[0].divided_into(bins.clamp(coarse, finest) as u32);
        Self { space, radius, axes, dense }
    }

    pub(crate) fn is_periodic(&self) -> bool {
        self.space != Space::Bounded
    }

    pub(crate) fn keys(&self) -> u64 {
        cells(&self.axes)
    }

    pub(crate) fn keys_per_row(&self) -> u64 {
        self.axes[0].cells.into()
    }

    /// A layer is a row in 2D and a plane of rows in 3D.
    pub(crate) fn keys_per_layer(&self) -> u64 {
        self.keys() / u64::from(self.axes[D - 1].cells)
    }

    #[inline]
    pub(crate) fn key(&self, point: [f32; D]) -> u64 {
        let cells = self.axes.iter().zip(point).rev();
        cells.fold(0, |key, (axis, x)| key * u64::from(axis.cells) + u64::from(axis.cell(x)))
    }

    /// [`key`](Self::key) for eight points of a dense grid.
    #[inline(always)]
    pub(crate) fn dense_keys<S: Simd>(&self, points: [f32x8<S>; D]) -> u32x8<S> {
        let mut keys = u32x8::splat(points[0].simd, 0);
        for (axis, &x) in self.axes.iter().zip(&points).rev() {
            keys = keys * axis.cells + axis.place(Lanes(x)).0.to_int::<i32x8<S>>().cast_unsigned();
        }
        keys
    }

    /// The first key of the row that holds `point`.
    #[inline]
    pub(crate) fn row_key(&self, mut point: [f32; D]) -> u64 {
        point[0] = self.axes[0].origin;
        self.key(point)
    }

    /// Visits the rows that can hold neighbours of `point`, each once.
    #[inline]
    pub(crate) fn for_each_row_near(&self, point: [f32; D], mut visit: impl FnMut(Row)) {
        let around = |axis: usize| {
            self.axes[axis].around(self.axes[axis].cell(point[axis]), self.is_periodic())
        };
        let mut visit_layer = |layer_key: u64, layer_wraps: bool| {
            around(1).for_each(|(y, wraps)| {
                let first_key = layer_key + u64::from(y) * self.keys_per_row();
                visit(Row { first_key, wraps: wraps || layer_wraps });
            });
        };
        if D == 2 {
            visit_layer(0, false);
        } else {
            let layer = self.keys_per_row() * u64::from(self.axes[1].cells);
            around(D - 1).for_each(|(z, wraps)| visit_layer(u64::from(z) * layer, wraps));
        }
    }

    /// The bins that can hold neighbours of points with x from `low` to `high`.
    #[inline(always)]
    pub(crate) fn span(&self, low: f32, high: f32) -> Span {
        let bin = |x| u64::from(self.axes[0].cell(x));
        let (from, to) = (low - self.radius, high + self.radius);
        let mut direct = bin(from)..bin(to) + 1;
        let Space::Periodic(sides) = self.space else {
            return Span { direct, across: 0..0, wraps: false };
        };
        let (side, slack) = (sides[0], sides[0] * ROUNDING);
        let (over_start, over_end) = (from <= 0.0, to >= side - slack);
        let mut across = 0..0;
        match (over_start, over_end) {
            (false, false) => {}
            (true, false) => across = bin(from + side - slack).max(direct.end)..self.keys_per_row(),
            (false, true) => across = 0..(bin(to - side + slack) + 1).min(direct.start),
            (true, true) => direct = 0..self.keys_per_row(),
        }
        Span { direct, across, wraps: over_start || over_end }
    }
}
