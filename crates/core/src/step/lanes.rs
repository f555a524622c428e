//! Moves numbers between lanes. Working on each half apart compiles to the cheapest shuffles.

use rotifer_hash::LANES;
use rotifer_math::Lanes;
use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{f32x4, f32x8};

use super::physics::Quad;

pub(super) type Vector<S> = Lanes<f32x8<S>>;

#[inline(always)]
pub(super) fn splat<S: Simd>(simd: S, value: f32) -> Vector<S> {
    Lanes(f32x8::splat(simd, value))
}

/// One number for each particle of a block, aligned for a vector load.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Octet(pub(super) [f32; LANES]);

impl Octet {
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.0)
    }
}

#[inline(always)]
fn zip_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    let ((a0, a1), (b0, b1)) = (a.split(), b.split());
    (a0.zip_low(b0).combine(a1.zip_low(b1)), a0.zip_high(b0).combine(a1.zip_high(b1)))
}

/// One quad of eight rows, each row in one lane.
#[inline(always)]
pub(super) fn transpose<S: Simd>(simd: S, rows: &[&[Quad]; LANES], quad: usize) -> [Octet; 4] {
    let mut pairs = [f32x8::splat(simd, 0.0); 4];
    for lane in 0..4 {
        let low = f32x4::load_array_ref(simd, &rows[lane][quad]);
        pairs[lane] = low.combine(f32x4::load_array_ref(simd, &rows[lane + 4][quad]));
    }
    let (even, odd) = (zip_halves(pairs[0], pairs[2]), zip_halves(pairs[1], pairs[3]));
    let (low, high) = (zip_halves(even.0, odd.0), zip_halves(even.1, odd.1));
    [Octet(*low.0), Octet(*low.1), Octet(*high.0), Octet(*high.1)]
}

/// A vector whose lane k is the sum of the lanes of `vectors[k]`.
#[inline(always)]
pub(super) fn sum_each<S: Simd>(vectors: [f32x8<S>; LANES]) -> f32x8<S> {
    #[inline(always)]
    fn fold<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
        let (low, high) = zip_halves(a, b);
        low + high
    }
    let [a, b, c, d, e, f, g, h] = vectors;
    let first = fold(fold(a, c), fold(b, d)).split();
    let last = fold(fold(e, g), fold(f, h)).split();
    first.0.combine(last.0) + first.1.combine(last.1)
}
