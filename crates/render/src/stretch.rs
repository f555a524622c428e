//! Stretches a coarse grid over the pixels: each of its rows across, once, and then between those rows.

use glam::Vec4;
use rotifer_math::default_level;
use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{dispatch, f32x8};

use crate::canvas::{Block, LANES};

/// The last `N` rows of a grid that were stretched across, with their numbers.
pub(crate) struct Recent<T, const N: usize>([(Option<i64>, Vec<T>); N]);

impl<T, const N: usize> Default for Recent<T, N> {
    fn default() -> Self {
        Self(std::array::from_fn(|_| (None, Vec::new())))
    }
}

impl<T, const N: usize> Recent<T, N> {
    /// The rows from `first` on. `make(row, empty)` fills those that are not at hand.
    pub(crate) fn rows(&mut self, first: i64, mut make: impl FnMut(i64, &mut Vec<T>)) -> [&[T]; N] {
        let slot = |row: i64| row.rem_euclid(N as i64) as usize;
        for row in first..first + N as i64 {
            let (held, items) = &mut self.0[slot(row)];
            if held.replace(row) != Some(row) {
                items.clear();
                make(row, items);
            }
        }
        std::array::from_fn(|index| &self.0[slot(first + index as i64)].1[..])
    }
}

/// Blends a grid of colours linearly onto the pixels.
#[derive(Default)]
pub(crate) struct Bilinear {
    recent: Recent<Block, 2>,
    line: Vec<Vec4>,
}

impl Bilinear {
    /// Fills `blocks` with row `y` of the pixels. The first pixel lies `offset` cells into the grid on
    /// both axes, and each next one `pitch` further. `fill(row, empty)` gives two or more cells.
    pub(crate) fn row(
        &mut self,
        y: usize,
        [offset, pitch]: [f32; 2],
        blocks: &mut [Block],
        mut fill: impl FnMut(usize, &mut Vec<Vec4>),
    ) {
        let (Self { recent, line }, down) = (self, offset + y as f32 * pitch);
        let [above, below] = recent.rows(down as i64, |row, stretched| {
            line.clear();
            fill(row as usize, line);
            stretched.resize(blocks.len(), Block::default());
            stretch(line, [offset, pitch], stretched);
        });
        let down = down.fract();
        dispatch!(default_level(), simd => {
            let [above, below] = [above.as_flattened(), below.as_flattened()];
            for ((light, above), below) in blocks.as_flattened_mut().iter_mut().zip(above).zip(below) {
                let above = f32x8::load_array(simd, *above);
                *light = (above + (f32x8::load_array(simd, *below) - above) * down).to_array();
            }
        });
    }
}

fn stretch(line: &[Vec4], [offset, pitch]: [f32; 2], blocks: &mut [Block]) {
    let pairs = line.len() as i32 - 1;
    for (first, [red, green, blue]) in (0_i32..).step_by(LANES).zip(blocks) {
        for lane in 0..LANES {
            let at = offset + (first + lane as i32) as f32 * pitch;
            let left = (at as i32).min(pairs - 1);
            let light = line[left as usize].lerp(line[left as usize + 1], at - left as f32);
            [red[lane], green[lane], blue[lane], _] = light.to_array();
        }
    }
}
