//! The colours of densities.

use glam::Vec3;
use rotifer_math::simd::f32x8;
use rotifer_math::simd::prelude::*;
use rotifer_math::{Lanes, Number};

use crate::Colour;
use crate::canvas::{GROUND, LANES};

/// Densities and their colours, from the dark ground through bone to ember.
const RAMP: [(f32, Vec3); 6] = [
    (0.0, GROUND),
    (0.1, Vec3::new(0.035, 0.042, 0.065)),
    (0.35, Vec3::new(0.5, 0.46, 0.38)),
    (0.5, Vec3::new(0.85, 0.68, 0.42)),
    (0.72, Vec3::new(0.98, 0.33, 0.045)),
    (1.0, Vec3::new(0.72, 0.06, 0.012)),
];

/// The colour of a density of one kind of matter: dark at 0, bone in the middle and ember at 1.
pub fn density_colour(density: f32) -> Colour {
    ramp(density)
}

#[inline(always)]
fn ramp<N: Number>(density: N) -> [N; 3] {
    let constant = |value: f32| density.constant(value.into());
    let mut colour = [constant(GROUND.x), constant(GROUND.y), constant(GROUND.z)];
    for &[(from, low), (to, high)] in RAMP.array_windows() {
        let share = ((density - constant(from)) * constant(1.0 / (to - from))).clamp_to(0.0, 1.0);
        for (light, rise) in colour.iter_mut().zip((high - low).to_array()) {
            *light = *light + share * constant(rise);
        }
    }
    colour
}

/// The colour of each channel.
pub(crate) struct Tints(pub(crate) Vec<Colour>);

impl Tints {
    /// The red, green and blue of eight points, from their densities in each channel.
    #[inline(always)]
    pub(crate) fn mix<S: Simd>(&self, simd: S, densities: &[[f32; LANES]]) -> [f32x8<S>; 3] {
        if let [density] = *densities {
            let [red, green, blue] = ramp(Lanes(f32x8::load_array(simd, density)));
            return [red.0, green.0, blue.0];
        }
        let mut colour = [f32x8::splat(simd, 0.0); 3];
        for (tint, density) in self.0.iter().zip(densities) {
            let density = f32x8::load_array(simd, *density).max(0.0);
            let glow = density * density.sqrt() * 2.2;
            for (light, tint) in colour.iter_mut().zip(tint) {
                *light += glow * *tint;
            }
        }
        // What would be too bright turns pale instead.
        let peak = colour[0].max(colour[1]).max(colour[2]);
        let dimming = 1.0 / (peak * 0.8 + 1.0).max(peak);
        for (light, ground) in colour.iter_mut().zip(GROUND.to_array()) {
            *light = (*light + peak * peak * 0.08).min(peak) * dimming + ground;
        }
        colour
    }
}
