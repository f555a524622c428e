//! Composes a picture of a grid of densities.

use std::borrow::Cow;

use glam::vec2;
use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{dispatch, f32x8};
use rotifer_math::{default_level, threads};

use crate::canvas::{self, Block, LANES};
use crate::stretch::Recent;
use crate::tints::Tints;
use crate::{Camera, Colour, Image, Style, volume};

const CONTOUR: f32 = 0.5;
const CONTOUR_COLOUR: Colour = [1.0, 0.96, 0.86];
const CONTOUR_OPACITY: f32 = 0.7;
const LEAST_CELLS_PER_THREAD: usize = 500_000;

/// Densities on a torus.
#[derive(Clone, Copy, Debug)]
pub struct Cells<'a> {
    /// Width, height and, in 3D, depth.
    pub size: &'a [usize],
    /// One or more channels, as `[channel][z][y][x]`.
    pub values: &'a [f32],
    /// Whether cells show as squares, as the Game of Life wants, and not as a smooth field.
    pub crisp: bool,
}

impl Cells<'_> {
    /// Draws the cells as `camera` sees them: in 2D with a contour at 0.5, and in 3D as a cloud.
    /// One channel gets [`density_colour`](crate::density_colour), and several get a colour each.
    ///
    /// # Panics
    ///
    /// If the values are not a whole number of channels of that size.
    pub fn draw(&self, camera: &Camera, style: &Style) -> Image {
        let channels = self.values.len() / self.size.iter().product::<usize>();
        let tints = Tints(style.species_colours(channels));
        match *self.size {
            [width, height, depth] => {
                volume::draw([width, height, depth], self.values, &tints, camera)
            }
            _ => self.draw_flat(&tints, camera),
        }
    }

    fn draw_flat(&self, tints: &Tints, camera: &Camera) -> Image {
        let [low, high] = camera.outline();
        let ([width, height], values) = self.reduced(camera.pixels_per_unit());
        let crisp = self.crisp && matches!(values, Cow::Borrowed(_));
        let scale = (high - low) / vec2(width as f32, height as f32);
        let across = |x: usize| Taps::new((x as f32 + 0.5 - low.x) / scale.x, crisp);
        let block = |left| Columns::new(std::array::from_fn(|lane| across(left + lane)), width);
        let columns: Vec<Columns> = (0..camera.size().width()).step_by(LANES).map(block).collect();
        // A line between cells that are smaller than pixels would only be noise.
        let pixels_per_cell = (!crisp && camera.pixels_per_unit() >= 1.5).then_some(scale.x);

        let paint = |recent: &mut Recent<Stretched, 4>, y: usize, blocks: &mut [Block]| {
            let taps = Taps::new((y as f32 + 0.5 - low.y) / scale.y, crisp);
            let rows = recent.rows(taps.first, |row, stretched| {
                let first = row.rem_euclid(height as i64) as usize * width;
                let channels = values[first..].chunks(width * height);
                stretch(
                    &channels.map(|cells| &cells[..width]).collect::<Vec<_>>(),
                    &columns,
                    stretched,
                );
            });
            colour(rows, &taps, tints, pixels_per_cell, blocks);
        };
        canvas::compose(camera, |_, _| (), paint)
    }

    /// The means of squares of cells, where several would share a pixel.
    fn reduced(&self, pixels_per_cell: f32) -> ([usize; 2], Cow<'_, [f32]>) {
        let ([width, height], side) = ([self.size[0], self.size[1]], 1.0 / pixels_per_cell);
        let side = side.round() as usize;
        if side <= 1 {
            return ([width, height], self.values.into());
        }
        let [across, down] = [width, height].map(|cells| cells.div_ceil(side));
        let channels = self.values.chunks(width * height);
        let mut means = vec![0.0; across * down * channels.len()];
        let bands = channels.flat_map(|all| all.chunks(side * width)).zip(means.chunks_mut(across));
        let threads = threads::count_for(self.values.len(), LEAST_CELLS_PER_THREAD);
        threads::share_with(&mut vec![vec![0.0; width]; threads], bands, |sums, (band, means)| {
            sums.fill(0.0);
            for row in band.chunks(width) {
                sums.iter_mut().zip(row).for_each(|(sum, cell)| *sum += cell);
            }
            let rows = band.len() / width;
            for (mean, sums) in means.iter_mut().zip(sums.chunks(side)) {
                *mean = sums.iter().sum::<f32>() / (rows * sums.len()) as f32;
            }
        });
        ([across, down], means.into())
    }
}

/// The four cells round a point on one axis, with Catmull and Rom's weights for the value there and
/// for its slope.
struct Taps {
    first: i64,
    weights: [f32; 4],
    slopes: [f32; 4],
}

impl Taps {
    fn new(at: f32, crisp: bool) -> Self {
        let centre = if crisp { at.floor() } else { at - 0.5 };
        let (before, t) = (centre.floor(), centre - centre.floor());
        // Coefficients of t³, t², t and 1.
        let cubics = [
            [-0.5, 1.0, -0.5, 0.0],
            [1.5, -2.5, 0.0, 1.0],
            [-1.5, 2.0, 0.5, 0.0],
            [0.5, -0.5, 0.0, 0.0],
        ];
        Self {
            first: i64::from(before as i32) - 1,
            weights: cubics.map(|[a, b, c, d]| ((a * t + b) * t + c) * t + d),
            slopes: cubics.map(|[a, b, c, _]| (3.0 * a * t + 2.0 * b) * t + c),
        }
    }
}

/// The [`Taps`] of a block of pixels, tap by tap.
struct Columns {
    cells: [[u32; LANES]; 4],
    weights: [[f32; LANES]; 4],
    slopes: [[f32; LANES]; 4],
}

impl Columns {
    fn new(pixels: [Taps; LANES], width: usize) -> Self {
        let (pixels, taps) = (pixels.each_ref(), [0, 1, 2, 3]);
        let cell = |pixel: &Taps, tap| (pixel.first + tap as i64).rem_euclid(width as i64) as u32;
        Self {
            cells: taps.map(|tap| pixels.map(|pixel| cell(pixel, tap))),
            weights: taps.map(|tap| pixels.map(|pixel| pixel.weights[tap])),
            slopes: taps.map(|tap| pixels.map(|pixel| pixel.slopes[tap])),
        }
    }
}

/// One channel of a row of cells, at a block of pixels.
struct Stretched {
    values: [f32; LANES],
    slopes: [f32; LANES],
}

/// Appends a row of cells: block by block, and within that channel by channel.
fn stretch(channels: &[&[f32]], columns: &[Columns], stretched: &mut Vec<Stretched>) {
    dispatch!(default_level(), simd => for block in columns {
        for channel in channels {
            let [mut values, mut slopes] = [f32x8::splat(simd, 0.0); 2];
            for tap in 0..4 {
                let cells = f32x8::from_fn(simd, |lane| channel[block.cells[tap][lane] as usize]);
                values += cells * f32x8::load_array(simd, block.weights[tap]);
                slopes += cells * f32x8::load_array(simd, block.slopes[tap]);
            }
            stretched.push(Stretched { values: values.to_array(), slopes: slopes.to_array() });
        }
    });
}

/// Fills `blocks` from the four `rows` round them. With `pixels_per_cell` there is a contour.
fn colour(
    rows: [&[Stretched]; 4],
    taps: &Taps,
    tints: &Tints,
    pixels_per_cell: Option<f32>,
    blocks: &mut [Block],
) {
    let mut densities = vec![[0.0; LANES]; tints.0.len()];
    let firsts = (0..).step_by(densities.len());
    dispatch!(default_level(), simd => for (first, block) in firsts.zip(blocks) {
        let zero = f32x8::splat(simd, 0.0);
        let mut line = zero;
        for (index, density) in (first..).zip(&mut densities) {
            let [mut value, mut right, mut down] = [zero; 3];
            for (tap, row) in rows.iter().enumerate() {
                let values = f32x8::load_array(simd, row[index].values);
                value += values * taps.weights[tap];
                down += values * taps.slopes[tap];
                right += f32x8::load_array(simd, row[index].slopes) * taps.weights[tap];
            }
            *density = value.to_array();
            if let Some(scale) = pixels_per_cell {
                let slope = (right * right + down * down).sqrt().max(1e-9);
                let pixels_away = (value - CONTOUR).abs() * scale / slope;
                line = line.max((0.1 * scale).clamp(0.4, 1.2) + 0.5 - pixels_away);
            }
        }
        let (line, colour) = (line.min(1.0) * CONTOUR_OPACITY, tints.mix(simd, &densities));
        for part in 0..3 {
            block[part] = (colour[part] + (CONTOUR_COLOUR[part] - colour[part]) * line).to_array();
        }
    });
}
