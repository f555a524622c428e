//! Draws dots and their trails into a strip of rows.

use std::ops::Range;

use glam::{Vec2, Vec3};
use rotifer_math::default_level;
use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{dispatch, f32x8};

use crate::canvas::{Block, COUNTING, LANES};

/// A thinner dot would fall between the pixels. It is drawn this wide, and fainter.
const THINNEST: f32 = 0.7;
const FAINTEST: f32 = 0.02;
const TRAIL_OPACITY: f32 = 0.45;

/// What the sprites have left on a block of pixels. Sums need no order, so a crowd keeps its hues.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Ink {
    /// Their colours times their weights.
    pub(crate) colour: Block,
    pub(crate) weight: [f32; LANES],
    pub(crate) cover: [f32; LANES],
}

/// A dot in pixels.
#[derive(Clone, Copy)]
pub(crate) struct Sprite {
    pub(crate) head: Vec2,
    /// From the head to the end of the trail.
    pub(crate) trail: Vec2,
    pub(crate) radius: f32,
    pub(crate) colour: Vec3,
    /// How much its colour counts where dots overlap.
    pub(crate) weight: f32,
}

/// Adds `sprites` to `ink`, which holds these `rows`.
pub(crate) fn draw(sprites: &[Sprite], ink: &mut [Ink], rows: Range<usize>) {
    let blocks = ink.len() / rows.len();
    dispatch!(default_level(), simd => {
        for sprite in sprites {
            sprite.draw(simd, ink, blocks, &rows);
        }
    });
}

impl Sprite {
    /// The top left and bottom right of all that it touches.
    #[inline(always)]
    pub(crate) fn bounds(&self) -> [Vec2; 2] {
        let tail = self.head + self.trail;
        [self.head.min(tail) - self.reach(), self.head.max(tail) + self.reach()]
    }

    /// The pixels' worth of ink in its head.
    #[inline]
    pub(crate) fn area(&self) -> f32 {
        std::f32::consts::PI * self.radius.max(THINNEST).powi(2) * self.opacity()
    }

    /// How far from its middle the soft edge of the head ends.
    #[inline(always)]
    fn reach(&self) -> f32 {
        self.radius.max(THINNEST) + 0.5
    }

    #[inline(always)]
    fn opacity(&self) -> f32 {
        (self.radius * self.radius * THINNEST.powi(-2)).clamp(FAINTEST, 1.0)
    }

    /// Where it begins and ends at `down` below its head. A slanting trail leaves most of its bounds bare.
    #[inline(always)]
    fn span(&self, down: f32) -> [f32; 2] {
        let reach = self.reach();
        let across = |down: f32| self.trail.x * (down / self.trail.y).clamp(0.0, 1.0);
        let (a, b) = (across(down - reach), across(down + reach));
        [self.head.x + a.min(b) - reach, self.head.x + a.max(b) + reach]
    }

    #[inline(always)]
    fn draw<S: Simd>(&self, simd: S, ink: &mut [Ink], blocks: usize, rows: &Range<usize>) {
        let pixel = |at: f32| (at + 0.5) as u32 as usize;
        let ([low, high], reach, opacity) = (self.bounds(), self.reach(), self.opacity());
        let (trail, narrowing) = (self.trail, 0.6 * (reach - 0.5));
        let along_trail = trail / trail.length_squared().max(1e-6);
        let is_slanting = trail.abs().min_element() > LANES as f32;
        let (colour, lanes) = (self.colour * self.weight, f32x8::load_array(simd, COUNTING));
        for y in pixel(low.y).max(rows.start)..pixel(high.y).min(rows.end) {
            let down = y as u32 as f32 + 0.5 - self.head.y;
            let [left, right] = if is_slanting { self.span(down) } else { [low.x, high.x] };
            for block in pixel(left) / LANES..pixel(right).div_ceil(LANES).min(blocks) {
                let across = lanes + ((block * LANES) as u32 as f32 + 0.5 - self.head.x);
                let head = reach - (across * across + down * down).sqrt();
                let along = (across * along_trail.x + down * along_trail.y).max(0.0).min(1.0);
                let (aside_x, aside_y) = (across - along * trail.x, down - along * trail.y);
                let aside = (aside_x * aside_x + aside_y * aside_y).sqrt();
                let fade = (1.0 - along) * (1.0 - along) * TRAIL_OPACITY;
                let tail = (reach - along * narrowing - aside).min(1.0) * fade;
                let cover = head.min(1.0).max(tail).max(0.0) * opacity;

                let ink = &mut ink[(y - rows.start) * blocks + block];
                for (sum, light) in ink.colour.iter_mut().zip(colour.to_array()) {
                    add(sum, cover * light);
                }
                add(&mut ink.weight, cover * self.weight);
                add(&mut ink.cover, cover);
            }
        }
    }
}

#[inline(always)]
fn add<S: Simd>(sum: &mut [f32; LANES], more: f32x8<S>) {
    *sum = (f32x8::load_array(more.simd, *sum) + more).to_array();
}
