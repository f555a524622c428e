use core::f64::consts::TAU;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use crate::{Digest, Number, sin_cos};

/// Seeded random numbers, the same on every machine and in every release.
#[derive(Clone, Debug)]
pub struct Random(Pcg32);

impl Random {
    /// The numbers that `seed` gives for one `purpose`. Purposes are independent of each other, so
    /// drawing more for one never changes another.
    pub fn new(seed: u64, purpose: &str) -> Self {
        let mut digest = Digest::new();
        digest.extend(purpose.bytes().map(u64::from));
        let stream = digest.finish();
        digest.extend([seed]);
        Self(Pcg32::new(digest.finish(), stream))
    }

    /// Uniform from 0 up to, but not including, 1.
    pub fn unit(&mut self) -> f32 {
        (self.0.next_u32() >> 8) as f32 / (1 << 24) as f32
    }

    /// Uniform from `low` to `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }

    /// A whole number under `count`, or 0 if `count` is.
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.0.next_u64()) * count as u128) >> 64) as usize
    }

    /// Normal with mean 0 and variance 1 (Box and Muller's method).
    pub fn normal(&mut self) -> f32 {
        let length = Number::sqrt(-2.0 * libm::log(1.0 - f64::from(self.unit())));
        (length * sin_cos(TAU * f64::from(self.unit())).1) as f32
    }
}
