//! Shares the tiles of a step among threads.

use alloc::vec::Vec;
use core::mem::take;

use rotifer_math::threads;

use super::buffer::{Buffer, recycle};
use super::matter::Bounds;
use super::plan::Plan;
use super::scheme::Method;
use super::tile::{Tile, Worker};
use super::wide::WIDTH;
use crate::grid::Region;

/// The fewest cells, times kernels, that are worth a thread.
pub(super) const LEAST_SHARE: usize = 1 << 14;

#[derive(Default)]
pub(super) struct Tiler {
    /// The tiles to work out, in storage order.
    tiles: Vec<[usize; 3]>,
    /// Always empty between steps, and kept for its allocation.
    rows: Vec<&'static mut [f32]>,
    workers: Vec<Worker>,
}

impl Tiler {
    pub(super) fn choose_all(&mut self, plan: &Plan) {
        self.tiles.clear();
        self.tiles.extend(plan.scheme.tiling.tiles());
    }

    /// Chooses the tiles that sense something in the `boxes`. An empty window gives exactly 0, so
    /// leaving it out changes no bit.
    pub(super) fn choose<'a>(&mut self, plan: &Plan, boxes: impl IntoIterator<Item = &'a Bounds>) {
        match plan.void_is_stable {
            true => plan.scheme.tiling.list_touching(boxes, &mut self.tiles),
            false => self.choose_all(plan),
        }
    }

    /// The cells of each chosen tile.
    pub(super) fn regions(&self, plan: &Plan) -> impl ExactSizeIterator<Item = Region> {
        self.tiles.iter().map(|&tile| plan.scheme.tiling.region(tile))
    }

    /// Works out the chosen tiles into `next`, and replaces `found` with the boxes round their matter.
    pub(super) fn fill(
        &mut self,
        plan: &Plan,
        cells: &[f32],
        next: &mut [f32],
        found: &mut Vec<Bounds>,
    ) {
        let (tiling, tiles) = (&plan.scheme.tiling, self.tiles.len());
        let work = (tiles * tiling.length()).saturating_mul(plan.responses.len());
        let threads = threads::count_for(work, LEAST_SHARE);
        // Where tiles are too few, several threads share each, by layers or else by columns.
        let (workers, [width, _, depth]) = (threads.min(tiles).max(1), tiling.window());
        let hands = match plan.scheme.method() {
            Method::Direct => 1,
            Method::Fourier => (threads / workers).min(tiling.length() / LEAST_SHARE).max(1),
        };
        let wide = width.div_ceil(hands.div_ceil(depth)).next_multiple_of(WIDTH);

        let mut rows = recycle(take(&mut self.rows));
        tiling.lend_rows(&plan.grid, &self.tiles, wide, next, &mut rows);
        found.resize_with(tiles, Bounds::default);
        self.workers.resize_with(workers.max(self.workers.len()), Worker::default);
        let lent = rows.chunks_mut(tiling.rows(wide) * plan.grid.channels).zip(found);
        let jobs = self.tiles.iter().zip(lent);
        threads::share_with(
            &mut self.workers[..workers],
            jobs,
            |worker, (&tile, (rows, found))| {
                worker.crew.hands.resize_with(hands, Buffer::default);
                worker.crew.panel_width = wide;
                *found =
                    worker.step(&Tile { plan, cells, region: tiling.region(tile), wide }, rows);
            },
        );
        self.rows = recycle(rows);
    }
}
