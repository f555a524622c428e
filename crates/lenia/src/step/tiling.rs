//! Cuts a world into tiles. Each is worked out alone from a window: the tile and a margin round it.

use alloc::vec::Vec;
use core::ops::Range;

use super::matter::Bounds;
use super::wide::WIDTH;
use crate::grid::{Grid, Region, places, wrap};

/// Numbers from one row of a window to the next: whole vectors in an odd count of cache lines, so
/// that a column spreads over the whole cache.
pub(super) fn pitch(width: usize) -> usize {
    (width.max(WIDTH).div_ceil(16) | 1) * 16
}

/// How one side of the world is cut.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cut {
    pub(super) side: usize,
    pub(super) tile: usize,
    /// 0 if the window is the whole side, where a transform wraps round just as the world does.
    pub(super) margin: usize,
    pub(super) window: usize,
    /// Where the tile starts in the window. What does not fit before it wraps round to the end.
    pub(super) home: usize,
}

impl Cut {
    /// The fewest tiles of at most `most` cells, as equal as whole vectors allow.
    pub(super) fn new(side: usize, most: usize, margin: usize, window: usize) -> Self {
        let even = side.div_ceil(side.div_ceil(most));
        let rounded = [WIDTH, 8].map(|vector| even.next_multiple_of(vector));
        let tile = rounded.into_iter().find(|&tile| tile <= most).unwrap_or(even).min(side);
        Self { side, tile, margin, window, home: 0 }
    }

    pub(super) fn count(&self) -> usize {
        self.side.div_ceil(self.tile)
    }

    /// Runs of tiles whose windows hold one of `cells`.
    fn touching(&self, cells: &Range<usize>) -> [Range<usize>; 3] {
        if self.window + cells.len() > self.side {
            return [0..self.count(), 0..0, 0..0];
        }
        let run = |turn: usize| {
            let first =
                (cells.start + turn + self.margin + 1).saturating_sub(self.side + self.window);
            let end = (cells.end + turn + self.margin).saturating_sub(self.side);
            first.div_ceil(self.tile)..end.div_ceil(self.tile).min(self.count())
        };
        [run(0), run(self.side), run(2 * self.side)]
    }

    /// The unbroken runs of cells that `part` of a window holds, if its tile has this `start`. Each
    /// comes with its place in that part.
    fn runs(self, start: usize, part: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
        let mut at = part.start;
        core::iter::from_fn(move || {
            let (place, left) = (at - part.start, Some(part.end - at).filter(|&left| left > 0)?);
            let along = wrap((at + self.margin - self.home) as isize, self.window);
            let cell = wrap((start + along) as isize - self.margin as isize, self.side);
            let length = left.min(self.window - along).min(self.side - cell);
            at += length;
            Some((place, cell..cell + length))
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tiling(pub(super) [Cut; 3]);

impl Tiling {
    /// The sides of a tile that no edge of the world cuts short.
    pub(super) fn tile(&self) -> [usize; 3] {
        self.0.map(|cut| cut.tile)
    }

    pub(super) fn window(&self) -> [usize; 3] {
        self.0.map(|cut| cut.window)
    }

    pub(super) fn window_cells(&self) -> usize {
        self.window().iter().product()
    }

    /// Numbers in a window.
    pub(super) fn length(&self) -> usize {
        self.index([0, 0, self.0[2].window])
    }

    pub(super) fn index(&self, [x, y, z]: [usize; 3]) -> usize {
        (z * self.0[1].window + y) * pitch(self.0[0].window) + x
    }

    pub(super) fn tiles(&self) -> impl Iterator<Item = [usize; 3]> + use<> {
        places(self.0.map(|cut| 0..cut.count()))
    }

    pub(super) fn region(&self, tile: [usize; 3]) -> Region {
        [0, 1, 2].map(|axis| {
            let cut = &self.0[axis];
            tile[axis] * cut.tile..((tile[axis] + 1) * cut.tile).min(cut.side)
        })
    }

    /// Visits the tiles whose windows hold a cell of `region`. One may come twice.
    pub(super) fn for_each_touching(&self, region: &Region, mut visit: impl FnMut([usize; 3])) {
        let runs = |axis: usize| self.0[axis].touching(&region[axis]);
        let (xs, ys, zs) = (runs(0), runs(1), runs(2));
        for z in zs.iter().flat_map(Range::clone) {
            for y in ys.iter().flat_map(Range::clone) {
                xs.iter().flat_map(Range::clone).for_each(|x| visit([x, y, z]));
            }
        }
    }

    /// Replaces `tiles` with those whose windows hold a cell of some box, in storage order.
    pub(super) fn list_touching<'a>(
        &self,
        boxes: impl IntoIterator<Item = &'a Bounds>,
        tiles: &mut Vec<[usize; 3]>,
    ) {
        tiles.clear();
        for region in boxes.into_iter().flat_map(|bounds| &bounds.0) {
            self.for_each_touching(region, |tile| tiles.push(tile));
        }
        tiles.sort_unstable_by_key(|&[x, y, z]| [z, y, x]);
        tiles.dedup();
    }

    /// Copies the columns `xs` of the layer `z` of the window round `region` from one `channel`.
    pub(super) fn gather(
        &self,
        channel: &[f32],
        region: &Region,
        (z, xs): (usize, Range<usize>),
        (rows, pitch): (&mut [f32], usize),
    ) {
        let [across, down, deep] = self.0;
        for (_, zs) in deep.runs(region[2].start, z..z + 1) {
            for (top, ys) in down.runs(region[1].start, 0..down.window) {
                let sources = &channel[(zs.start * down.side + ys.start) * across.side..];
                for (left, xs) in across.runs(region[0].start, xs.clone()) {
                    for y in 0..ys.len() {
                        let cells = &sources[y * across.side + xs.start..][..xs.len()];
                        rows[(top + y) * pitch + left..][..xs.len()].copy_from_slice(cells);
                    }
                }
            }
        }
    }

    /// How many rows of one channel a tile is lent, if panels are this `wide`.
    pub(super) fn rows(&self, wide: usize) -> usize {
        let [width, height, depth] = self.tile();
        depth * width.div_ceil(wide) * height
    }

    /// Splits `cells` into the rows of `tiles`, which are in storage order, so that threads can fill
    /// tiles and panels side by side. They go into `rows` as `[tile][channel][z][panel][y]`, with
    /// empty ones where the `grid` ends.
    pub(super) fn lend_rows<'a>(
        &self,
        grid: &Grid,
        tiles: &[[usize; 3]],
        wide: usize,
        mut cells: &'a mut [f32],
        rows: &mut Vec<&'a mut [f32]>,
    ) {
        let [width, height, depth] = self.tile();
        let (each, per_layer) = (self.rows(wide) * grid.channels, self.rows(wide) / depth);
        rows.resize_with(tiles.len() * each, Default::default);
        let mut passed = 0;
        for channel in 0..grid.channels {
            let mut slab_start = 0;
            for slab in tiles.chunk_by(|a, b| a[2] == b[2]) {
                for (layer, z) in (channel * depth..).zip(self.region(slab[0])[2].clone()) {
                    let mut band_start = slab_start + layer * per_layer;
                    for band in slab.chunk_by(|a, b| a[1] == b[1]) {
                        for (row, y) in (band_start..).zip(self.region(band[0])[1].clone()) {
                            let start = grid.index(channel, [0, y, z]);
                            for (position, tile) in band.iter().enumerate() {
                                let left = tile[0] * width;
                                let length = width.min(grid.sides[0] - left);
                                let mut rest;
                                (rest, cells) = cells[start + left - passed..].split_at_mut(length);
                                passed = start + left + length;
                                let mut slot = row + position * each;
                                while rest.len() > wide {
                                    (rows[slot], rest) = rest.split_at_mut(wide);
                                    slot += height;
                                }
                                rows[slot] = rest;
                            }
                        }
                        band_start += band.len() * each;
                    }
                }
                slab_start += slab.len() * each;
            }
        }
    }
}
