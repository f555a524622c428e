//! One step of one tile.

use alloc::vec::Vec;
use core::ops::Range;

use rotifer_math::threads;

use super::buffer::Buffer;
use super::direct::{Direct, RUN};
use super::matter::Bounds;
use super::pass::{Advance, Pass};
use super::plan::Plan;
use super::scheme::Convolver;
use super::spectral::{Crew, Spectral};
use super::tiling::pitch;
use crate::Update;
use crate::grid::{Region, places};

/// One tile of the current cells.
pub(super) struct Tile<'a> {
    pub(super) plan: &'a Plan,
    pub(super) cells: &'a [f32],
    pub(super) region: Region,
    /// The most columns in a panel.
    pub(super) wide: usize,
}

/// Some columns of one layer of a tile, counted from the tile's corner, and their next cells.
struct Panel<'a, 'rows> {
    z: usize,
    xs: Range<usize>,
    rows: &'a mut [&'rows mut [f32]],
}

impl Tile<'_> {
    /// The panels of the `rows` that one channel was lent.
    fn panels<'a, 'rows>(
        &self,
        rows: &'a mut [&'rows mut [f32]],
    ) -> impl Iterator<Item = Panel<'a, 'rows>> + use<'a, 'rows> {
        let [width, height, depth] = self.region.each_ref().map(Range::len);
        let ([widest, highest, _], wide) = (self.plan.scheme.tiling.tile(), self.wide);
        let panels =
            places([0..widest.div_ceil(wide), 0..depth, 0..1]).zip(rows.chunks_mut(highest));
        let panel = move |([panel, z, _], rows): ([usize; 3], &'a mut [&'rows mut [f32]])| Panel {
            z,
            xs: panel * wide..width.min((panel + 1) * wide),
            rows: &mut rows[..height],
        };
        panels.map(panel).filter(|panel| !panel.xs.is_empty())
    }

    fn corner(&self, panel: &Panel) -> [usize; 3] {
        let [x, y, z] = self.region.each_ref().map(|span| span.start);
        [x + panel.xs.start, y, z + panel.z]
    }

    /// The current cells of `channel`, from the corner of `panel` on.
    fn old(&self, channel: usize, panel: &Panel) -> &[f32] {
        &self.cells[self.plan.grid.index(channel, self.corner(panel))..]
    }

    fn gather(&self, channel: usize, part: (usize, Range<usize>), into: (&mut [f32], usize)) {
        let cells = &self.cells[channel * self.plan.grid.cells()..];
        self.plan.scheme.tiling.gather(cells, &self.region, part, into);
    }

    /// Turns the potentials of a channel's kernel number `order` into growth. The last one also
    /// applies the total.
    fn respond(&self, channel: usize, order: usize, panel: Panel, potentials: (&[f32], usize)) {
        let (Plan { rules, grid, level, .. }, senses) = (self.plan, &self.plan.senses[channel]);
        let is_last = order + 1 == senses.len() && rules.update != Update::Flow;
        let advance = is_last.then(|| Advance {
            old: self.old(channel, &panel),
            pitch: grid.sides[0],
            keep: rules.kept_per_step(),
        });
        let ((potentials, pitch), rows) = (potentials, panel.rows);
        let pass = Pass { potentials, pitch, rows, adds: order > 0, advance };
        self.plan.responses[senses[order].0].apply(*level, pass);
    }

    /// Fills a panel of a channel that no kernel grows.
    fn keep(&self, channel: usize, panel: &mut Panel) {
        let old = self.old(channel, panel).chunks(self.plan.grid.sides[0]);
        for (row, old) in panel.rows.iter_mut().zip(old) {
            match self.plan.rules.update {
                Update::Flow => row.fill(0.0),
                _ => row.copy_from_slice(&old[..row.len()]),
            }
        }
    }
}

/// The scratch space for one tile at a time.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Worker {
    /// Each channel's window, or its spectrum if several kernels read it.
    sources: Vec<Buffer>,
    /// One kernel's potentials, or their spectrum.
    products: Buffer,
    pub(super) crew: Crew,
}

impl Worker {
    /// Fills the `rows` of a tile with its next cells, or in Flow Lenia with their affinities.
    pub(super) fn step(&mut self, tile: &Tile, rows: &mut [&mut [f32]]) -> Bounds {
        self.read(tile);
        let mut bounds = Bounds::default();
        for (channel, rows) in rows.chunks_mut(tile.plan.scheme.tiling.rows(tile.wide)).enumerate()
        {
            let senses = &tile.plan.senses[channel];
            for order in 0..senses.len() {
                match &tile.plan.scheme.convolver {
                    Convolver::Direct(direct) => self.sum(direct, tile, channel, order, rows),
                    Convolver::Spectral(spectral) => {
                        self.transform(spectral, tile, channel, order, rows);
                    }
                }
            }
            for mut panel in tile.panels(rows) {
                if senses.is_empty() {
                    tile.keep(channel, &mut panel);
                }
                if tile.plan.void_is_stable {
                    bounds.add_layer(tile.corner(&panel), panel.rows.len(), |y| panel.rows[y]);
                }
            }
        }
        bounds
    }

    /// Does the part of the convolutions that kernels with the same source share.
    fn read(&mut self, tile: &Tile) {
        let tiling = &tile.plan.scheme.tiling;
        self.sources.resize_with(tile.plan.grid.channels, Buffer::default);
        for (channel, source) in self.sources.iter_mut().enumerate() {
            match (&tile.plan.scheme.convolver, tile.plan.readers[channel]) {
                (Convolver::Direct(_), 1..) => {
                    let (window, width) = (source.get(tiling.length()), tiling.window()[0]);
                    for (z, layer) in window.chunks_mut(tiling.index([0, 0, 1])).enumerate() {
                        tile.gather(channel, (z, 0..width), (layer, pitch(width)));
                    }
                }
                (Convolver::Spectral(spectral), 2..) => {
                    let spectrum = source.get(spectral.length());
                    spectral.read(&mut self.crew, spectrum, &|part, into| {
                        tile.gather(channel, part, into);
                    });
                    spectral.complete(&self.crew, spectrum);
                }
                _ => {}
            }
        }
    }

    /// Applies a channel's kernel number `order` by direct sums.
    fn sum(
        &mut self,
        direct: &Direct,
        tile: &Tile,
        channel: usize,
        order: usize,
        rows: &mut [&mut [f32]],
    ) {
        let ((kernel, source), tiling) =
            (tile.plan.senses[channel][order], &tile.plan.scheme.tiling);
        let window = self.sources[source].get(tiling.length());
        for panel in tile.panels(rows) {
            let pitch = panel.xs.len().next_multiple_of(RUN);
            let potentials = self.products.get(pitch * panel.rows.len());
            for (y, row) in potentials.chunks_mut(pitch).enumerate() {
                let corner = tiling.index([panel.xs.start, y, panel.z]);
                direct.convolve(tile.plan.level, kernel, &window[corner..], row);
            }
            tile.respond(channel, order, panel, (potentials, pitch));
        }
    }

    /// Applies a channel's kernel number `order` by Fourier transform.
    fn transform(
        &mut self,
        spectral: &Spectral,
        tile: &Tile,
        channel: usize,
        order: usize,
        rows: &mut [&mut [f32]],
    ) {
        let (kernel, source) = tile.plan.senses[channel][order];
        let products = self.products.get(spectral.length());
        let complete = if tile.plan.readers[source] > 1 {
            Some(&*self.sources[source].get(spectral.length()))
        } else {
            spectral.read(&mut self.crew, products, &|part, into| tile.gather(source, part, into));
            None
        };
        spectral.convolve(&self.crew, kernel, complete, products, tile.region[2].len());
        threads::share_with(&mut self.crew.hands, tile.panels(rows), |hand, panel| {
            let potentials = spectral.potentials(products, (panel.z, panel.xs.clone()), hand);
            tile.respond(channel, order, panel, potentials);
        });
    }
}
