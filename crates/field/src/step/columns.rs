//! Eight values side by side, and the shuffles between rows of four and such columns.

use rotifer_math::Lanes;
use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{f64x4, f64x8};

/// How many pairs or particles are taken at once.
pub(super) const GROUP: usize = 8;

pub(super) type Wide<S> = Lanes<f64x8<S>>;
pub(super) type Column = [f64; GROUP];

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, column: &Column) -> Wide<S> {
    Lanes(f64x8::load_array_ref(simd, column))
}

/// Interleaves the even lanes of both, and the odd ones.
#[inline(always)]
pub(super) fn unpack<S: Simd>(a: f64x4<S>, b: f64x4<S>) -> (f64x4<S>, f64x4<S>) {
    // The compiler turns these into one cheap shuffle for each result.
    let (low, high) = a.interleave(b);
    let (low, high) = (low.split(), high.split());
    (low.0.combine(high.0), low.1.combine(high.1))
}

#[inline(always)]
fn transpose<S: Simd>([a, b, c, d]: [f64x4<S>; 4]) -> [f64x4<S>; 4] {
    let (a, b, c, d) = (a.split(), b.split(), c.split(), d.split());
    let (low, high) =
        (unpack(a.0.combine(c.0), b.0.combine(d.0)), unpack(a.1.combine(c.1), b.1.combine(d.1)));
    [low.0, low.1, high.0, high.1]
}

#[inline(always)]
pub(super) fn to_columns<S: Simd>([a, b, c, d, e, f, g, h]: [f64x4<S>; GROUP]) -> [Wide<S>; 4] {
    let ([a, b, c, d], [e, f, g, h]) = (transpose([a, b, c, d]), transpose([e, f, g, h]));
    [Lanes(a.combine(e)), Lanes(b.combine(f)), Lanes(c.combine(g)), Lanes(d.combine(h))]
}

#[inline(always)]
pub(super) fn to_rows<S: Simd>([a, b, c, d]: [Wide<S>; 4]) -> [f64x4<S>; GROUP] {
    let (a, b, c, d) = (a.0.split(), b.0.split(), c.0.split(), d.0.split());
    let ([a, b, c, d], [e, f, g, h]) =
        (transpose([a.0, b.0, c.0, d.0]), transpose([a.1, b.1, c.1, d.1]));
    [a, b, c, d, e, f, g, h]
}
