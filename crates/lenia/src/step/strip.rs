//! Sixteen neighbouring real columns, a *strip*, are transformed along y as eight complex ones. Here
//! their spectra are told apart and transposed, so that a batch holds eight y frequencies of one
//! column, and the transforms along x and z again run straight down the lanes.

use rotifer_math::simd::f32x8;
use rotifer_math::simd::prelude::*;

use super::fft::Batch;

/// The columns in a strip.
pub(super) const STRIP: usize = 16;

/// The rows that hold eight y frequencies, each with that of its negative.
pub(super) type Group = [[usize; 2]; 8];

/// From the transform Z of a + ib, takes 2A(k) = Z(k) + Z̄(−k) and 2iB(k) = Z(k) − Z̄(−k).
#[inline(always)]
pub(super) fn separate<S: Simd>(
    simd: S,
    strip: &[Batch],
    pitch: usize,
    rows: &Group,
    columns: &mut [Batch; STRIP],
) {
    for part in 0..2 {
        let [mut sums, mut gaps] = [[f32x8::splat(simd, 0.0); 8]; 2];
        for lane in 0..8 {
            let plus = f32x8::load_array_ref(simd, &strip[rows[lane][0] * pitch][part]);
            let minus = f32x8::load_array_ref(simd, &strip[rows[lane][1] * pitch][part]);
            sums[lane] = plus + minus;
            gaps[lane] = if part == 0 { minus - plus } else { plus - minus };
        }
        let sums = transpose(sums);
        for x in 0..8 {
            sums[x].store_array(&mut columns[8 * part + x][0]);
        }
        let gaps = transpose(gaps);
        for x in 0..8 {
            gaps[x].store_array(&mut columns[8 * (1 - part) + x][1]);
        }
    }
}

/// Undoes [`separate`], but for its factor of 2.
#[inline(always)]
pub(super) fn merge<S: Simd>(
    simd: S,
    columns: &[Batch; STRIP],
    strip: &mut [Batch],
    pitch: usize,
    rows: &Group,
) {
    for part in 0..2 {
        let [mut minus, mut plus] = [[f32x8::splat(simd, 0.0); 8]; 2];
        for x in 0..8 {
            let sum = f32x8::load_array_ref(simd, &columns[8 * part + x][0]);
            let gap = f32x8::load_array_ref(simd, &columns[8 * (1 - part) + x][1]);
            (minus[x], plus[x]) = (sum - gap, sum + gap);
        }
        let minus = transpose(minus);
        for lane in 0..8 {
            minus[lane].store_array(&mut strip[rows[lane][part] * pitch][part]);
        }
        let plus = transpose(plus);
        for lane in 0..8 {
            plus[lane].store_array(&mut strip[rows[lane][1 - part] * pitch][part]);
        }
    }
}

#[inline(always)]
fn transpose<S: Simd>(rows: [f32x8<S>; 8]) -> [f32x8<S>; 8] {
    let mut columns = rows;
    for half in [0, 4] {
        let (a, b) = zip_halves(rows[half], rows[half + 2]);
        let (c, d) = zip_halves(rows[half + 1], rows[half + 3]);
        (columns[half], columns[half + 1]) = zip_halves(a, c);
        (columns[half + 2], columns[half + 3]) = zip_halves(b, d);
    }
    for x in 0..4 {
        (columns[x], columns[x + 4]) = swap_halves(columns[x], columns[x + 4]);
    }
    columns
}

/// Interleaves within each half, which the compiler turns into one cheap shuffle for each result.
#[inline(always)]
fn zip_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    let (low, high) = a.interleave(b);
    swap_halves(low, high)
}

/// The low halves of both, and the high halves of both.
#[inline(always)]
fn swap_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    let (a, b) = (a.split(), b.split());
    (a.0.combine(b.0), a.1.combine(b.1))
}
