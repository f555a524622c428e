//! What every picture is composed on: rows of linear light, eight pixels at a time, which get their
//! surroundings and become an [`Image`].

use std::ops::Range;
use std::sync::LazyLock;

use glam::{Vec2, Vec3};
use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{dispatch, f32x8, i32x8};
use rotifer_math::{default_level, threads};

use crate::palette::to_srgb;
use crate::{Camera, Image};

/// The colour of empty space.
pub(crate) const GROUND: Vec3 = Vec3::new(0.0014, 0.0018, 0.0042);
/// The colour of the edges of a 3D world's box.
const EDGE: Vec3 = Vec3::new(0.016, 0.02, 0.036);

/// Pictures are drawn this many rows at a time, which bounds the memory beside the image itself.
pub(crate) const STRIP: usize = 16;
pub(crate) const LANES: usize = 8;
/// The number of each lane.
pub(crate) const COUNTING: [f32; LANES] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];

/// The red, the green and the blue of neighbouring pixels. A row's last block may reach past its end.
pub(crate) type Block = [[f32; LANES]; 3];

const LEAST_PIXELS_PER_THREAD: usize = 100_000;
const SRGB_STEPS: usize = 1 << 13;

static SRGB: LazyLock<[u8; SRGB_STEPS]> = LazyLock::new(|| {
    std::array::from_fn(|step| {
        (255.0 * to_srgb(step as f32 / (SRGB_STEPS - 1) as f32)).round() as u8
    })
});

/// The picture that `camera` takes. For each strip of rows it calls `begin(scratch, rows)`, and then
/// `paint(scratch, y, blocks)` to fill each of them.
pub(crate) fn compose<S: Default + Send>(
    camera: &Camera,
    begin: impl Fn(&mut S, Range<usize>) + Sync,
    paint: impl Fn(&mut S, usize, &mut [Block]) + Sync,
) -> Image {
    let (size, outline) = (camera.size(), camera.outline());
    let (width, corners) = (size.width(), std::array::from_fn(|bits| camera.corner(bits)));
    let mut pixels = vec![[0; 3]; width * size.height()];
    let threads = threads::count_for(pixels.len(), LEAST_PIXELS_PER_THREAD);
    let worker = |_| (S::default(), vec![Block::default(); width.div_ceil(LANES)]);
    let mut workers: Vec<_> = (0..threads).map(worker).collect();
    let strips = (0..).step_by(STRIP).zip(pixels.chunks_mut(STRIP * width));
    threads::share_with(&mut workers, strips, |(scratch, blocks), (top, strip)| {
        begin(scratch, top..top + strip.len() / width);
        for (y, row) in (top..).zip(strip.chunks_mut(width)) {
            paint(scratch, y, blocks);
            encode(blocks, row);
            if camera.is_solid() {
                add_box_edges(&corners, width.min(size.height()), y, row);
            } else {
                black_out_margins(outline, y, row);
            }
        }
    });
    Image::from_pixels(size, pixels)
}

fn encode(blocks: &[Block], row: &mut [[u8; 3]]) {
    let (whole, rest) = row.as_chunks_mut();
    let (srgb, mut last) = (&*SRGB, [[0; 3]; LANES]);
    dispatch!(default_level(), simd => {
        for (pixels, block) in whole.iter_mut().chain([&mut last]).zip(blocks) {
            for (part, light) in block.iter().enumerate() {
                let light = f32x8::load_array(simd, *light).max(0.0).min(1.0);
                let steps: i32x8<_> = (light * (SRGB_STEPS - 1) as f32 + 0.5).to_int();
                for (pixel, step) in pixels.iter_mut().zip(steps.to_array()) {
                    pixel[part] = srgb[step as usize % SRGB_STEPS];
                }
            }
        }
    });
    rest.copy_from_slice(&last[..rest.len()]);
}

/// What lies beside a 2D world of another shape than the picture.
fn black_out_margins([low, high]: [Vec2; 2], y: usize, row: &mut [[u8; 3]]) {
    // A sliver of a world still gets a pixel.
    let pixels = |low: f32, high: f32| {
        (low + 0.5) as usize..((high + 0.5) as usize).max((low + 0.5) as usize + 1)
    };
    let inside = if pixels(low.y, high.y).contains(&y) { pixels(low.x, high.x) } else { 0..0 };
    let width = row.len();
    row[..inside.start.min(width)].fill([0; 3]);
    row[inside.end.min(width)..].fill([0; 3]);
}

/// The lines between the `corners` of a 3D world, which thicken with the picture's `shorter_side`.
fn add_box_edges(corners: &[Vec2; 8], shorter_side: usize, y: usize, row: &mut [[u8; 3]]) {
    let half_width = (shorter_side as f32 / 1600.0).max(0.5);
    let (y, reach) = (y as f32 + 0.5, half_width + 0.5);
    for (corner, axis) in (0..8).flat_map(|corner| [1, 2, 4].map(|axis| (corner, axis))) {
        let (from, to) = (corners[corner], corners[corner | axis]);
        if corner & axis != 0 || y < from.y.min(to.y) - reach || y > from.y.max(to.y) + reach {
            continue;
        }
        let line = to - from;
        let [a, b] = [y - reach, y + reach]
            .map(|y| from.x + line.x * ((y - from.y) / line.y).clamp(0.0, 1.0));
        let (left, right) = ((a.min(b) - reach) as usize, (a.max(b) + reach) as usize);
        for (x, pixel) in row.iter_mut().enumerate().take(right.saturating_add(1)).skip(left) {
            let offset = Vec2::new(x as f32 + 0.5, y) - from;
            let along = (offset.dot(line) / line.length_squared().max(1e-6)).clamp(0.0, 1.0);
            let cover = (reach - (offset - line * along).length()).clamp(0.0, 1.0);
            for (byte, light) in pixel.iter_mut().zip((EDGE * cover).to_array()) {
                *byte = SRGB[(light * (SRGB_STEPS - 1) as f32 + 0.5) as usize].max(*byte);
            }
        }
    }
}
