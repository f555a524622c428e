//! Finds the cheapest tiling.
//!
//! Costs are in nanoseconds for each cell of a window, fitted once on one processor. They only rank
//! the choices, and are constants so that the same sizes always give the same bits.

use alloc::vec::Vec;

use super::direct::RUN;
use super::fft;
use super::strip::STRIP;
use super::tiling::{Cut, Tiling};
use super::wide::WIDTH;
use crate::grid::{Grid, places};

const GATHER_COST: f64 = 0.15;
const TRANSPOSE_COST: f64 = 0.35;
const GROWTH_COST: f64 = 0.65;
const TAP_COST: f64 = 0.04;
/// Starting on a row, in nanoseconds.
const ROW_COST: f64 = 12.0;
/// From this many cells up, threads gain more from sharing tiles than from sharing one window.
const WORTH_SHARING: usize = 1 << 19;

/// A tiling, and the cost of a step for each kernel.
pub(super) struct Estimate {
    pub(super) tiling: Tiling,
    pub(super) cost: f64,
}

impl Estimate {
    /// For tiles whose potentials each cost `convolving`.
    fn new(cuts @ [x, y, z]: [Cut; 3], convolving: f64) -> Self {
        let row = ROW_COST + GROWTH_COST * x.tile.next_multiple_of(WIDTH) as f64;
        let tiles = (x.count() * y.count() * z.count()) as f64;
        Self { tiling: Tiling(cuts), cost: tiles * (convolving + row * (y.tile * z.tile) as f64) }
    }

    /// The cheapest tiling for transforms.
    pub(super) fn spectral(grid: &Grid, reach: [usize; 3]) -> Self {
        let [xs, ys, zs] = [(0, STRIP), (1, 1), (2, 1)]
            .map(|(axis, multiple)| transformable(grid.sides[axis], reach[axis], multiple));
        let estimate = |[x, y, z]: [usize; 3]| {
            let [x, y, z] = [&xs[x], &ys[y], &zs[z]];
            let [width, height, depth] = [x, y, z].map(|side| side.cut.window);
            let (columns, lanes) = (width.next_multiple_of(STRIP), height.next_multiple_of(16));
            // The way back leaves out the strips and the layers of the margin.
            let layers = 0.5 + 0.5 * z.cut.tile as f64 / depth as f64;
            let strips = z.cut.tile * x.cut.tile.next_multiple_of(STRIP);
            let strips = 0.5 * (columns * depth + strips) as f64;
            let convolving = GATHER_COST * (columns * height * depth) as f64
                + strips * (y.cost * height as f64 + TRANSPOSE_COST * lanes as f64)
                + (width * lanes * depth) as f64 * (layers * x.cost + z.cost);
            // Windows slow down as they outgrow the caches.
            let misses = 0.02 * (x.doublings + y.doublings + z.doublings - 15.0).max(0.0)
                + 0.1 * (y.doublings - 10.0).max(0.0);
            let mut estimate = Self::new([x.cut, y.cut, z.cut], convolving * (1.0 + misses));
            if grid.cells() >= WORTH_SHARING {
                let tiles = x.cut.count() * y.cut.count() * z.cut.count();
                estimate.cost *= 1.0 + 0.25 / tiles as f64;
            }
            estimate
        };
        places([0..xs.len(), 0..ys.len(), 0..zs.len()])
            .map(estimate)
            .min_by(|a, b| a.cost.total_cmp(&b.cost))
            .expect("a power of two lies between any window and its double")
    }

    /// The tiling for direct sums with this many `taps`.
    pub(super) fn direct(grid: &Grid, reach: [usize; 3], taps: f64) -> Self {
        let most = [4 * RUN, 64, 16];
        let cuts = [0, 1, 2].map(|axis| {
            let cut = Cut::new(grid.sides[axis], most[axis], reach[axis], 0);
            let tile = cut.tile.next_multiple_of(if axis == 0 { RUN } else { 1 });
            Cut { window: tile + 2 * cut.margin, home: cut.margin, ..cut }
        });
        let cells: usize = cuts.iter().map(|cut| cut.window - 2 * cut.margin).product();
        Self::new(cuts, cells as f64 * (2.0 * GATHER_COST + TAP_COST * taps))
    }
}

/// A cut whose window can be transformed.
struct Choice {
    cut: Cut,
    /// Of that transform, there and back.
    cost: f64,
    /// The window's logarithm to base 2.
    doublings: f64,
}

/// The whole side, and each window of quick radices that is a `multiple` of something.
fn transformable(side: usize, reach: usize, multiple: usize) -> Vec<Choice> {
    let longest = (2 * (side + 2 * reach)).min(1024.max(8 * reach)).max(multiple);
    let choice = |cut: Cut| {
        Some(Choice { cut, cost: fft::cost(cut.window)?, doublings: libm::log2(cut.window as f64) })
    };
    // Only 2, 3 and 5 divide a power of 30.
    let is_quick = |&window: &usize| 30_u128.pow(16).is_multiple_of(window as u128);
    let windows = (multiple..=longest).step_by(multiple).filter(|&window| window > 2 * reach);
    let cuts =
        windows.filter(is_quick).map(|window| Cut::new(side, window - 2 * reach, reach, window));
    let whole = (side <= longest).then(|| Cut::new(side, side, 0, side));
    whole.into_iter().chain(cuts).filter_map(choice).collect()
}
