//! Projects a 3D grid as a cloud that shines and absorbs.

use glam::{UVec3, Vec2, Vec3, Vec4};
use rotifer_math::default_level;
use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{dispatch, f32x8, i32x8};

use crate::canvas::{self, COUNTING, GROUND, LANES};
use crate::stretch::Bilinear;
use crate::tints::Tints;
use crate::{Camera, Image};

/// Rays are cast this many cells apart, and pixels between them are blended.
const RAY_SPACING: f32 = 0.4;
/// The cells between two samples of a ray, which takes [`LANES`] of them at a time.
const STRIDE: f32 = 0.45;
/// The share of the light that one cell of full density absorbs.
const ABSORPTION: f32 = 0.22;
/// The side of the bricks in which empty space is known. Samples that are taken together read no cell
/// further than this from their middle.
const BRICK: u32 = 3;
const FAINTEST: f32 = 0.004;

struct Volume<'a> {
    sides: UVec3,
    values: &'a [f32],
    tints: &'a Tints,
    bricks: UVec3,
    /// Whether a brick, or one beside it, holds matter.
    near_matter: Vec<bool>,
}

pub(crate) fn draw(sides: [usize; 3], values: &[f32], tints: &Tints, camera: &Camera) -> Image {
    let volume = Volume::new(UVec3::from(sides.map(|side| side as u32)), values, tints);
    let pitch = (RAY_SPACING * camera.pixels_per_unit()).max(1.0);
    let across = (camera.size().width() as f32 / pitch) as usize + 2;
    let cast_row = |y: usize, lights: &mut Vec<Vec4>| {
        let mut densities = vec![[0.0; LANES]; tints.0.len()];
        dispatch!(default_level(), simd => for x in 0..across {
            let pixel = Vec2::new(x as f32, y as f32) * pitch + 0.5;
            let ray = camera.ray(pixel.into()).map(Vec3::from);
            lights.push(volume.cast(simd, ray, &mut densities).extend(0.0));
        });
    };
    canvas::compose(
        camera,
        |_, _| (),
        |rays: &mut Bilinear, y, blocks| rays.row(y, [0.0, 1.0 / pitch], blocks, cast_row),
    )
}

fn index(place: UVec3, sides: UVec3) -> usize {
    ((place.z * sides.y + place.y) * sides.x + place.x) as usize
}

impl<'a> Volume<'a> {
    fn new(sides: UVec3, values: &'a [f32], tints: &'a Tints) -> Self {
        let bricks = (sides + BRICK - 1) / BRICK;
        let mut near_matter = vec![false; bricks.element_product() as usize];
        for (row, cells) in (0_u32..).zip(values.chunks(sides.x as usize)) {
            let first =
                index(UVec3::new(0, row % sides.y, row / sides.y % sides.z) / BRICK, bricks);
            for (is_near, cells) in
                near_matter[first..].iter_mut().zip(cells.chunks(BRICK as usize))
            {
                *is_near |= cells.iter().any(|&cell| cell > FAINTEST);
            }
        }
        // What this spills round the end of a row costs only a few samples.
        for apart in [1, bricks.x, bricks.x * bricks.y].map(|apart| apart as usize) {
            let before = near_matter.clone();
            for (first, [this, next]) in
                before.iter().zip(&before[apart..]).map(<[_; 2]>::from).enumerate()
            {
                near_matter[first] |= next;
                near_matter[first + apart] |= this;
            }
        }
        Self { sides, values, tints, bricks, near_matter }
    }

    #[inline(always)]
    fn cast<S: Simd>(
        &self,
        simd: S,
        [origin, direction]: [Vec3; 2],
        densities: &mut [[f32; LANES]],
    ) -> Vec3 {
        let [low, high] =
            [Vec3::ZERO, self.sides.as_vec3()].map(|wall| (wall - origin) / direction);
        let (mut along, end) = (low.min(high).max_element(), low.max(high).min_element());
        // From here on, whole coordinates are the middles of cells.
        let (origin, last_brick) = (origin - 0.5, self.bricks - 1);
        let (zero, mut clear) = (f32x8::splat(simd, 0.0), 1.0);
        let mut light = [zero; 3];
        while along < end && clear > 0.01 {
            let middle = origin + direction * (along + 0.5 * (LANES - 1) as f32 * STRIDE);
            let brick = (middle * (1.0 / BRICK as f32)).as_uvec3().min(last_brick);
            if self.near_matter[index(brick, self.bricks)] {
                let samples = f32x8::load_array(simd, COUNTING) * STRIDE + along;
                let total = self.sample([origin, direction], samples, densities);
                let absorbed = (total * (STRIDE * ABSORPTION)).min(1.0);
                let mut shares = samples.simd_lt(end).select(absorbed, zero).to_array();
                for share in &mut shares {
                    (*share, clear) = (*share * clear, (1.0 - *share) * clear);
                }
                for (light, colour) in light.iter_mut().zip(self.tints.mix(simd, densities)) {
                    *light += colour * f32x8::load_array(simd, shares);
                }
            }
            along += LANES as f32 * STRIDE;
        }
        let [red, green, blue] = light;
        Vec3::new(red.reduce_sum(), green.reduce_sum(), blue.reduce_sum()) + GROUND * clear
    }

    /// Blends each channel's density at these distances `along` a ray, and gives their sum.
    #[inline(always)]
    fn sample<S: Simd>(
        &self,
        [origin, direction]: [Vec3; 2],
        along: f32x8<S>,
        densities: &mut [[f32; LANES]],
    ) -> f32x8<S> {
        let (simd, mut stride) = (along.simd, 1);
        let (mut lowest, mut parts, mut next) = (i32x8::splat(simd, 0), [along; 3], [0; 3]);
        for axis in 0..3 {
            let side = self.sides[axis] as i32;
            let at = (along * direction[axis] + origin[axis]).max(0.0).min((side - 1) as f32);
            let cell = at.floor().min((side - 2).max(0) as f32);
            lowest += cell.to_int::<i32x8<S>>() * stride;
            (parts[axis], next[axis]) = (at - cell, if side > 1 { stride as usize } else { 0 });
            stride *= side;
        }
        let mut total = f32x8::splat(simd, 0.0);
        for (density, cells) in densities.iter_mut().zip(self.values.chunks(stride as usize)) {
            let mut edges = [total; 4];
            for (edge, first) in edges.iter_mut().zip([0, next[1], next[2], next[1] + next[2]]) {
                let [mut left, mut right] = [[0.0; LANES]; 2];
                for (lane, lowest) in lowest.to_array().into_iter().enumerate() {
                    let at = lowest as u32 as usize + first;
                    (right[lane], left[lane]) = (cells[at + next[0]], cells[at]);
                }
                *edge =
                    lerp(f32x8::load_array(simd, left), f32x8::load_array(simd, right), parts[0]);
            }
            let near = lerp(edges[0], edges[1], parts[1]);
            let blended = lerp(near, lerp(edges[2], edges[3], parts[1]), parts[2]);
            (*density, total) = (blended.to_array(), total + blended);
        }
        total
    }
}

#[inline(always)]
fn lerp<S: Simd>(from: f32x8<S>, to: f32x8<S>, share: f32x8<S>) -> f32x8<S> {
    from + (to - from) * share
}
