//! Composes a picture of particles.

use std::ops::Range;

use glam::{Vec2, Vec3};
use rotifer_math::default_level;
use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{dispatch, f32x8};

use crate::canvas::{self, Block, GROUND, LANES, STRIP};
use crate::glow::Glow;
use crate::sprite::{self, Ink, Sprite};
use crate::stretch::Bilinear;
use crate::{Camera, Colour, Image, Style};

/// Sprites are made for this many dots at a time.
const BATCH: usize = 256;
const LONGEST_TRAIL_IN_RADII: f32 = 24.0;
/// The glow's strength at a style of 1, and the light at which it is half saturated.
const GLOW_GAIN: f32 = 0.55;
const GLOW_LIMIT: f32 = 0.45;

/// One particle to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dot {
    /// Where it is. In 2D the third coordinate is 0.
    pub position: [f32; 3],
    /// How it moves, for its trail.
    pub velocity: [f32; 3],
    /// Its colour.
    pub colour: Colour,
}

impl Dot {
    /// A dot at rest.
    pub fn at(position: [f32; 3], colour: Colour) -> Self {
        Self { position, velocity: [0.0; 3], colour }
    }
}

/// Particles to draw, however they are stored.
#[derive(Clone, Copy, Debug)]
pub struct Dots<F> {
    /// How many there are.
    pub count: usize,
    /// Gives each by its number.
    pub dot: F,
    /// Their radius in the world's units, before the style scales it.
    pub radius: f32,
    /// Whether a dot on the seam of a 2D world shows on both sides.
    pub periodic: bool,
}

/// What a thread keeps from strip to strip.
#[derive(Default)]
struct Scratch {
    sprites: Vec<Sprite>,
    /// Blank again once its rows are shaded.
    ink: Vec<Ink>,
    glow: Bilinear,
}

impl<F: Fn(usize) -> Dot + Sync> Dots<F> {
    /// Draws the dots as `camera` sees them.
    pub fn draw(&self, camera: &Camera, style: &Style) -> Image {
        let (size, outline) = (camera.size(), camera.outline());
        let radius = self.radius * style.dot * camera.pixels_per_unit();
        let mut glow = Glow::new(size, radius, GLOW_GAIN * style.glow);
        let mut strips = vec![Vec::new(); size.height().div_ceil(STRIP)];
        let reach = glow.reach();
        for index in 0..self.count {
            let sprite = self.sprite(index, camera, style);
            self.for_each_image(sprite, camera, outline, reach, |sprite| {
                glow.add(sprite.head, sprite.colour * sprite.area());
                let [top, bottom] = sprite.bounds().map(|corner| corner.y as u32 as usize / STRIP);
                for strip in strips.iter_mut().take(bottom + 1).skip(top) {
                    if strip.last() != Some(&(index as u32)) {
                        strip.push(index as u32);
                    }
                }
            });
        }
        glow.spread();

        let blocks_per_row = size.width().div_ceil(LANES);
        let ink_strip = |Scratch { sprites, ink, .. }: &mut Scratch, rows: Range<usize>| {
            ink.resize(rows.len() * blocks_per_row, Ink::default());
            for batch in strips[rows.start / STRIP].chunks(BATCH) {
                sprites.clear();
                for &index in batch {
                    let sprite = self.sprite(index as usize, camera, style);
                    self.for_each_image(sprite, camera, outline, 0.0, |image| sprites.push(image));
                }
                sprite::draw(sprites, ink, rows.clone());
            }
        };
        canvas::compose(camera, ink_strip, |scratch, y, blocks| {
            glow.row(y, &mut scratch.glow, blocks);
            shade(blocks, &mut scratch.ink[y % STRIP * blocks_per_row..]);
        })
    }

    #[inline(always)]
    fn sprite(&self, index: usize, camera: &Camera, style: &Style) -> Sprite {
        let (dot, radius) = ((self.dot)(index), self.radius * style.dot);
        let travel = (Vec3::from(dot.velocity) * style.trail)
            .clamp_length_max(LONGEST_TRAIL_IN_RADII * radius);
        let seen = camera.project(dot.position);
        let tail = camera.project((Vec3::from(dot.position) - travel).into());
        let (brightness, weight) = match camera.is_solid() {
            true => {
                ((0.75 - 0.9 * seen.depth).clamp(0.15, 1.0).powi(2), (1.5 - seen.depth).powi(12))
            }
            false => (1.0, 1.0),
        };
        Sprite {
            head: seen.pixel.into(),
            trail: Vec2::from(tail.pixel) - Vec2::from(seen.pixel),
            radius: radius * seen.pixels_per_unit,
            colour: Vec3::from(dot.colour) * brightness,
            weight,
        }
    }

    /// Visits a sprite, and its copies across the seams that come within `margin` pixels of the world.
    #[inline(always)]
    fn for_each_image(
        &self,
        sprite: Sprite,
        camera: &Camera,
        [low, high]: [Vec2; 2],
        margin: f32,
        mut visit: impl FnMut(Sprite),
    ) {
        let [from, to] = sprite.bounds();
        let (over_start, over_end) = ((from - margin).cmplt(low), (to + margin).cmpgt(high));
        if !self.periodic || camera.is_solid() || !(over_start | over_end).any() {
            return visit(sprite);
        }
        let period = camera.world().truncate() * camera.pixels_per_unit();
        for y in -i8::from(over_end.y)..=over_start.y.into() {
            for x in -i8::from(over_end.x)..=over_start.x.into() {
                visit(Sprite {
                    head: sprite.head + period * Vec2::new(x.into(), y.into()),
                    ..sprite
                });
            }
        }
    }
}

/// Lays the dots over the glow in `blocks`, and takes their ink. Where many overlap they pale a
/// little, as if hot.
fn shade(blocks: &mut [Block], ink: &mut [Ink]) {
    dispatch!(default_level(), simd => for (block, ink) in blocks.iter_mut().zip(ink) {
        let load = |lanes: [f32; LANES]| f32x8::load_array(simd, lanes);
        let mut colour = [load(block[0]), load(block[1]), load(block[2])];
        let dimming = GLOW_LIMIT / (colour[0].max(colour[1]).max(colour[2]) + GLOW_LIMIT);
        for (light, ground) in colour.iter_mut().zip(GROUND.to_array()) {
            *light = *light * dimming + ground;
        }
        let cover = load(ink.cover);
        if cover.simd_gt(0.0).any_true() {
            let excess = (cover - 1.0).max(0.0);
            let pallor = excess * 0.5 / (excess + 10.0);
            let scale = (1.0 - pallor) / load(ink.weight).max(f32::MIN_POSITIVE);
            for (light, sum) in colour.iter_mut().zip(ink.colour) {
                *light += (load(sum) * scale + pallor - *light) * cover.min(1.0);
            }
            *ink = Ink::default();
        }
        *block = [colour[0].to_array(), colour[1].to_array(), colour[2].to_array()];
    });
}
