use alloc::borrow::ToOwned;
use alloc::vec::Vec;

use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{Level, dispatch, f32x16, mask32x16};
use rotifer_math::threads;

use crate::error::{MAX_COORDINATE, MAX_POINTS};
use crate::grid::Grid;
use crate::sort::{LEAST_POINTS_PER_THREAD, Sorted};
use crate::{Error, Space};

/// Points in `D` dimensions (2 or 3), sorted so that those within one radius of each other are quick
/// to find.
#[derive(Clone, Debug)]
pub struct Index<const D: usize> {
    pub(crate) grid: Grid<D>,
    pub(crate) sorted: Sorted<D>,
    pub(crate) level: Level,
    /// The input as wrapped columns, when it did not come that way.
    staging: [Vec<f32>; D],
}

impl<const D: usize> Index<D> {
    /// An empty index.
    ///
    /// # Errors
    ///
    /// If the radius or a side of the space is not a positive number of a sane size.
    pub fn new(space: Space<D>, radius: f32) -> Result<Self, Error> {
        const { assert!(D == 2 || D == 3, "an index has 2 or 3 dimensions") };
        if !(1e-15..=1e15).contains(&radius) {
            return Err(Error::Radius(radius));
        }
        if let Space::Periodic(sides) = space
            && let Some(&side) = sides.iter().find(|&&side| !(side > 0.0 && side <= MAX_COORDINATE))
        {
            return Err(Error::Side(side));
        }
        Ok(Self {
            grid: Grid::new(space, radius, [[0.0; 2]; D], 0),
            sorted: Sorted::new(),
            level: rotifer_math::default_level(),
            staging: core::array::from_fn(|_| Vec::new()),
        })
    }

    /// Replaces the index's points.
    ///
    /// # Errors
    ///
    /// If a coordinate is not finite, or there are too many points. The old points stay.
    pub fn build<P: Copy + Into<[f32; D]>>(&mut self, points: &[P]) -> Result<(), Error> {
        check_count(points.len())?;
        for (axis, column) in self.staging.iter_mut().enumerate() {
            column.clear();
            column.extend(points.iter().map(|&point| point.into()[axis]));
        }
        let bounds = survey(self.level, self.staging.each_ref().map(Vec::as_slice))?;
        self.sort_staged(bounds, None);
        Ok(())
    }

    /// [`build`](Self::build) from one slice for each axis, which saves a copy.
    ///
    /// # Errors
    ///
    /// As `build`, and if the slices differ in length.
    pub fn build_from_columns(&mut self, columns: [&[f32]; D]) -> Result<(), Error> {
        self.sort_columns(columns, None)
    }

    /// [`build_from_columns`](Self::build_from_columns) that orders the points of each bin by their
    /// `ranks`. With lasting, distinct ranks the slots depend on the points alone, however a
    /// simulation has stored them.
    ///
    /// # Errors
    ///
    /// As `build_from_columns`.
    pub fn build_ranked(&mut self, columns: [&[f32]; D], ranks: &[u32]) -> Result<(), Error> {
        self.sort_columns(columns, Some(ranks))
    }

    fn sort_columns(&mut self, columns: [&[f32]; D], ranks: Option<&[u32]>) -> Result<(), Error> {
        check_count(columns[0].len())?;
        let mut lengths = columns.iter().map(|column| column.len()).chain(ranks.map(<[u32]>::len));
        if lengths.any(|length| length != columns[0].len()) {
            return Err(Error::RaggedColumns);
        }
        let bounds = survey(self.level, columns)?;
        if self.needs_wrapping(bounds) {
            self.staging.iter_mut().zip(columns).for_each(|(staged, c)| c.clone_into(staged));
            self.sort_staged(bounds, ranks);
        } else {
            self.sorted.sort(self.level, &mut self.grid, bounds, columns, ranks);
        }
        Ok(())
    }

    fn needs_wrapping(&self, bounds: [[f32; 2]; D]) -> bool {
        let outside = |([low, high], side): ([f32; 2], f32)| low < 0.0 || high >= side;
        self.grid.is_periodic() && bounds.into_iter().zip(self.space().periods()).any(outside)
    }

    fn sort_staged(&mut self, bounds: [[f32; 2]; D], ranks: Option<&[u32]>) {
        if self.needs_wrapping(bounds) {
            for (column, side) in self.staging.iter_mut().zip(self.grid.space.periods()) {
                column.iter_mut().for_each(|x| [*x] = Space::Periodic([side]).wrap([*x]));
            }
        }
        let columns = self.staging.each_ref().map(Vec::as_slice);
        self.sorted.sort(self.level, &mut self.grid, bounds, columns, ranks);
    }

    /// Chooses the SIMD instructions to use. Results are the same at every level.
    pub fn set_level(&mut self, level: Level) {
        self.level = level;
    }

    /// Where the points lie.
    pub fn space(&self) -> Space<D> {
        self.grid.space
    }

    /// The distance under which two points are neighbours.
    pub fn radius(&self) -> f32 {
        self.grid.radius
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.sorted.order.len()
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// For each slot, the place of its point in the input. Points of one bin keep their order.
    pub fn order(&self) -> &[u32] {
        &self.sorted.order
    }

    /// The wrapped coordinates by slot, one slice for each axis.
    pub fn columns(&self) -> [&[f32]; D] {
        self.sorted.columns.each_ref().map(|column| &column[..self.len()])
    }

    #[inline]
    pub(crate) fn point(&self, slot: usize) -> [f32; D] {
        core::array::from_fn(|axis| self.sorted.columns[axis][slot])
    }
}

fn check_count(count: usize) -> Result<(), Error> {
    if count > MAX_POINTS { Err(Error::TooManyPoints(count)) } else { Ok(()) }
}

/// The least and the greatest coordinate on each axis.
fn survey<const D: usize>(level: Level, columns: [&[f32]; D]) -> Result<[[f32; 2]; D], Error> {
    const MOST_PARTS: usize = 32;
    let count = columns[0].len();
    let threads = threads::count_for(count, LEAST_POINTS_PER_THREAD).min(MOST_PARTS);
    let length = count.div_ceil(threads).max(1);
    let mut parts = [[None; D]; MOST_PARTS];
    let parts = &mut parts[..count.div_ceil(length)];
    threads::share(threads, parts.iter_mut().zip((0..count).step_by(length)), |(found, first)| {
        let own = first..count.min(first + length);
        *found =
            columns.map(|column| dispatch!(level, simd => extremes(simd, &column[own.clone()])));
    });

    let mut bounds = [[0.0; 2]; D];
    for (axis, column) in columns.iter().enumerate().filter(|_| count > 0) {
        let widen = |[low, high]: [f32; 2], part: &[Option<[f32; 2]>; D]| {
            part[axis].map(|[least, most]| [low.min(least), high.max(most)])
        };
        bounds[axis] = parts.iter().try_fold([column[0]; 2], widen).ok_or_else(|| {
            let index = column.iter().take_while(|x| x.abs() <= MAX_COORDINATE).count();
            Error::Coordinate { index, value: column[index] }
        })?;
    }
    Ok(bounds)
}

/// `None` if a value is out of range or not a number.
#[inline(always)]
fn extremes<S: Simd>(simd: S, column: &[f32]) -> Option<[f32; 2]> {
    let (whole, rest) = column.as_chunks::<16>();
    let mut last = [column[0]; 16];
    last[..rest.len()].copy_from_slice(rest);
    let mut low = f32x16::load_array(simd, last);
    let mut high = low;
    let mut sane: mask32x16<S> = low.abs().simd_le(MAX_COORDINATE);
    for values in whole {
        let values = f32x16::load_array_ref(simd, values);
        (low, high) = (low.min(values), high.max(values));
        sane &= values.abs().simd_le(MAX_COORDINATE);
    }
    if sane.all_true() { Some([low.reduce_min(), high.reduce_max()]) } else { None }
}
