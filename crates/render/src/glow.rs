//! The light that dots shed round them: their colours, blurred on a coarse grid.
//!
//! There is a near glow 1.3 cells wide, and a far one of the same strength. The far one is the same
//! blur on a grid that is four times coarser still.

use glam::{Vec2, Vec3, Vec4};

use crate::Size;
use crate::canvas::Block;
use crate::stretch::Bilinear;

/// A Gaussian whose deviation is 1.3 cells.
const BELL: Weights = [0.0214, 0.094, 0.2283, 0.3069, 0.2283, 0.094, 0.0214];
/// How many cells lie along one of the far glow's, and what each gives to the nearest.
const COARSER: usize = 4;
const TENT: Weights = [0.0625, 0.125, 0.1875, 0.25, 0.1875, 0.125, 0.0625];
/// The cells round the picture, from which light still falls into it.
const MARGIN: f32 = 18.0;
const CELL_IN_DOT_RADII: f32 = 1.5;
const SMALLEST_CELL: f32 = 2.0;
const MOST_CELLS: f32 = 1024.0;

type Weights = [f32; 2 * REACH + 1];
const REACH: usize = 3;

pub(crate) struct Glow {
    light: Grid,
    cells_per_pixel: f32,
    /// From the pixels that a dot covers to the light of each of the two glows.
    gain: f32,
}

impl Glow {
    pub(crate) fn new(size: Size, dot_radius: f32, strength: f32) -> Self {
        let finest = size.width().max(size.height()) as f32 / MOST_CELLS;
        let cell = (CELL_IN_DOT_RADII * dot_radius).max(SMALLEST_CELL).max(finest);
        let [columns, rows] = [size.width(), size.height()]
            .map(|side| (side as f32 / cell) as usize + 2 + 2 * MARGIN as usize);
        let light = Grid { cells: vec![Vec4::ZERO; columns * rows], columns, rows };
        Self { light, cells_per_pixel: 1.0 / cell, gain: 0.5 * strength / (cell * cell) }
    }

    /// How many pixels away a dot's glow can still be seen.
    pub(crate) fn reach(&self) -> f32 {
        MARGIN / self.cells_per_pixel
    }

    /// Adds a colour times the pixels that it covers.
    #[inline]
    pub(crate) fn add(&mut self, pixel: Vec2, light: Vec3) {
        let (at, Grid { cells, columns, rows }) =
            (pixel * self.cells_per_pixel + MARGIN, &mut self.light);
        let (x, y) = (at.x as u32, at.y as u32);
        if at.min_element() >= 0.0 && (x as usize) < *columns - 1 && (y as usize) < *rows - 1 {
            let (right, down) = (at.x - x as f32, at.y - y as f32);
            let (first, light) =
                (y as usize * *columns + x as usize, light.extend(0.0) * self.gain);
            for (left, share) in [(first, 1.0 - down), (first + *columns, down)] {
                cells[left] += light * (share * (1.0 - right));
                cells[left + 1] += light * (share * right);
            }
        }
    }

    /// Adds the far glow, once all dots are there.
    pub(crate) fn spread(&mut self) {
        let far = self.light.filtered(&TENT, COARSER).filtered(&BELL, 1);
        let share = |index: usize| (index % COARSER) as f32 / COARSER as f32;
        for (y, row) in self.light.cells.chunks_mut(self.light.columns).enumerate() {
            let [above, below] = [0, 1].map(|next| far.row(y / COARSER + next));
            let mut line = above.iter().zip(below).map(|(a, b)| a.lerp(*b, share(y)));
            let mut left = line.next().unwrap_or_default();
            for (cells, right) in row.as_chunks_mut::<COARSER>().0.iter_mut().zip(line) {
                for (x, cell) in cells.iter_mut().enumerate() {
                    *cell += left.lerp(right, share(x));
                }
                left = right;
            }
        }
    }

    /// Fills `blocks` with the light on row `y` of the pixels.
    pub(crate) fn row(&self, y: usize, scratch: &mut Bilinear, blocks: &mut [Block]) {
        let placing = [MARGIN + 0.5 * self.cells_per_pixel, self.cells_per_pixel];
        scratch.row(y, placing, blocks, |row, line| self.light.filter_row(row, &BELL, 1, line));
    }
}

struct Grid {
    cells: Vec<Vec4>,
    columns: usize,
    rows: usize,
}

impl Grid {
    /// Past the end, the last one.
    fn row(&self, y: usize) -> &[Vec4] {
        &self.cells[y.min(self.rows - 1) * self.columns..][..self.columns]
    }

    /// The weighted means round every `step`th cell.
    fn filtered(&self, weights: &Weights, step: usize) -> Self {
        let [columns, rows] = [self.columns, self.rows].map(|side| side.div_ceil(step));
        let mut cells = Vec::with_capacity(columns * rows);
        (0..self.rows).step_by(step).for_each(|y| self.filter_row(y, weights, step, &mut cells));
        Self { cells, columns, rows }
    }

    /// Appends those of row `y` to `means`.
    fn filter_row(&self, y: usize, weights: &Weights, step: usize, means: &mut Vec<Vec4>) {
        let rows: [_; 2 * REACH + 1] =
            std::array::from_fn(|tap| self.row((y + tap).saturating_sub(REACH)));
        let mut down = vec![Vec4::ZERO; self.columns + 2 * REACH];
        for (x, mean) in down[REACH..][..self.columns].iter_mut().enumerate() {
            *mean = weigh(weights, |tap| rows[tap][x]);
        }
        let around = down.windows(weights.len()).step_by(step);
        means.extend(around.map(|cells| weigh(weights, |tap| cells[tap])));
    }
}

/// The weights are the same on both sides.
#[inline(always)]
fn weigh(weights: &Weights, cell: impl Fn(usize) -> Vec4) -> Vec4 {
    (0..REACH).fold(cell(REACH) * weights[REACH], |sum, tap| {
        sum + (cell(tap) + cell(2 * REACH - tap)) * weights[tap]
    })
}
