//! One stage of a transform: many small transforms, each of a radix's worth of points.

use core::f32::consts::FRAC_1_SQRT_2;

use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{Level, dispatch, f32x8};

use super::complex::Complex;
use super::{Batch, Stage};

/// Beyond this prime, a longer window with quick radices is always cheaper.
pub(super) const MAX_RADIX: usize = 97;

/// Each radix and direction is a function of its own, so that each gets all the registers.
pub(super) type Run = fn(Level, &Stage, &mut [Batch], usize);

/// The forward and the inverse stage.
pub(super) fn runs(radix: usize) -> [Run; 2] {
    fn run<const RADIX: usize, const INVERSE: bool>(
        level: Level,
        stage: &Stage,
        data: &mut [Batch],
        stride: usize,
    ) {
        dispatch!(level, simd => quick::<_, RADIX, INVERSE>(simd, stage, data, stride));
    }
    fn run_prime<const HALF: usize, const INVERSE: bool>(
        level: Level,
        stage: &Stage,
        data: &mut [Batch],
        stride: usize,
    ) {
        dispatch!(level, simd => prime::<_, HALF, INVERSE>(simd, stage, data, stride));
    }
    match radix {
        2 => [run::<2, false>, run::<2, true>],
        3 => [run::<3, false>, run::<3, true>],
        4 => [run::<4, false>, run::<4, true>],
        5 => [run::<5, false>, run::<5, true>],
        6 => [run::<6, false>, run::<6, true>],
        8 => [run::<8, false>, run::<8, true>],
        ..=17 => [run_prime::<8, false>, run_prime::<8, true>],
        _ => [run_prime::<{ MAX_RADIX / 2 }, false>, run_prime::<{ MAX_RADIX / 2 }, true>],
    }
}

/// The points of one butterfly. A forward stage turns them as it stores them, and an inverse one as
/// it loads them.
struct Points<'a, S, const INVERSE: bool> {
    simd: S,
    data: &'a mut [Batch],
    step: usize,
    twiddles: Option<&'a [[f32; 2]]>,
}

impl<S: Simd, const INVERSE: bool> Points<'_, S, INVERSE> {
    #[inline(always)]
    fn get(&self, index: usize) -> Complex<S> {
        let point = Complex::load(self.simd, &self.data[index * self.step], INVERSE);
        match self.twiddles {
            Some(twiddles) if INVERSE && index > 0 => point.turned(&twiddles[index]),
            _ => point,
        }
    }

    #[inline(always)]
    fn set<const N: usize>(&mut self, indices: [usize; N], points: [Complex<S>; N]) {
        for at in 0..N {
            let point = match self.twiddles {
                Some(twiddles) if !INVERSE && indices[at] > 0 => {
                    points[at].turned(&twiddles[indices[at]])
                }
                _ => points[at],
            };
            point.store(&mut self.data[indices[at] * self.step], INVERSE);
        }
    }
}

#[inline(always)]
fn quick<S: Simd, const RADIX: usize, const INVERSE: bool>(
    simd: S,
    stage: &Stage,
    data: &mut [Batch],
    stride: usize,
) {
    // Knowing that this is small lets the compiler check one bound for a whole butterfly.
    let step = (stage.gap * stride) as u32 as usize;
    let span = (RADIX - 1) * step + 1;
    if step == 1 {
        for data in data.as_chunks_mut::<RADIX>().0 {
            butterfly::<S, RADIX, INVERSE>(Points { simd, data, step: 1, twiddles: None });
        }
    } else if stage.gap == 1 {
        for block in data.chunks_mut(RADIX * step) {
            let data = &mut block[..span];
            butterfly::<S, RADIX, INVERSE>(Points { simd, data, step, twiddles: None });
        }
    } else {
        for block in data.chunks_mut(RADIX * step) {
            for (index, twiddles) in stage.twiddles.as_chunks::<RADIX>().0.iter().enumerate() {
                let (data, twiddles) = (&mut block[index * stride..][..span], Some(&twiddles[..]));
                butterfly::<S, RADIX, INVERSE>(Points { simd, data, step, twiddles });
            }
        }
    }
}

/// The discrete Fourier transform of 2, 3, 4, 5, 6 or 8 points. Each is loaded as late and stored as
/// early as it can be, or the registers run out.
#[inline(always)]
fn butterfly<S: Simd, const RADIX: usize, const INVERSE: bool>(mut at: Points<S, INVERSE>) {
    for index in 0..RADIX {
        assert!(index * at.step < at.data.len());
    }
    match RADIX {
        2 => at.set([0, 1], two(at.get(0), at.get(1))),
        3 => at.set([0, 1, 2], three(at.get(0), at.get(1), at.get(2))),
        4 => at.set([0, 2, 1, 3], four(two(at.get(0), at.get(2)), two(at.get(1), at.get(3)))),
        5 => {
            let (cos, sin) = ([0.309_017, -0.809_017], [0.951_056_54, 0.587_785_24]);
            let (inner, outer) = (two(at.get(1), at.get(4)), two(at.get(2), at.get(3)));
            let first = at.get(0);
            let near = first.plus(inner[0], cos[0]).plus(outer[0], cos[1]);
            let far = first.plus(inner[0], cos[1]).plus(outer[0], cos[0]);
            at.set([0], [first + inner[0] + outer[0]]);
            at.set([1, 4], near.fork((inner[1] * sin[0]).plus(outer[1], sin[1])));
            at.set([2, 3], far.fork((inner[1] * sin[1]).plus(outer[1], -sin[0])));
        }
        6 => {
            // Good and Thomas's ordering needs no twiddles between the 2s and the 3s.
            let (a, b) = (two(at.get(0), at.get(3)), two(at.get(2), at.get(5)));
            let c = two(at.get(4), at.get(1));
            at.set([0, 4, 2], three(a[0], b[0], c[0]));
            at.set([3, 1, 5], three(a[1], b[1], c[1]));
        }
        8 => {
            let even = four(two(at.get(0), at.get(4)), two(at.get(2), at.get(6)));
            let odd = four(two(at.get(1), at.get(5)), two(at.get(3), at.get(7)));
            at.set([0, 4], two(even[0], odd[0]));
            at.set([2, 6], even[1].fork(odd[1]));
            let eighth = Complex(odd[2].0 + odd[2].1, odd[2].1 - odd[2].0);
            at.set([1], [even[2].plus(eighth, FRAC_1_SQRT_2)]);
            at.set([5], [even[2].plus(eighth, -FRAC_1_SQRT_2)]);
            let back = Complex(odd[3].0 - odd[3].1, odd[3].0 + odd[3].1);
            at.set([3], [even[3].plus(back, -FRAC_1_SQRT_2)]);
            at.set([7], [even[3].plus(back, FRAC_1_SQRT_2)]);
        }
        _ => unreachable!("no such radix"),
    }
}

#[inline(always)]
fn two<S: Simd>(a: Complex<S>, b: Complex<S>) -> [Complex<S>; 2] {
    [a + b, a - b]
}

#[inline(always)]
fn three<S: Simd>(a: Complex<S>, b: Complex<S>, c: Complex<S>) -> [Complex<S>; 3] {
    let [first, second] = a.plus(b + c, -0.5).fork((b - c) * 0.866_025_4);
    [a + (b + c), first, second]
}

/// Frequencies 0, 2, 1 and 3, from the transforms of the even and of the odd points.
#[inline(always)]
fn four<S: Simd>(even: [Complex<S>; 2], odd: [Complex<S>; 2]) -> [Complex<S>; 4] {
    let ([zeroth, second], [first, third]) = (two(even[0], odd[0]), even[1].fork(odd[1]));
    [zeroth, second, first, third]
}

/// A stage of any odd radix up to 2 `HALF` + 1, by the sums that define the transform. Points and
/// frequencies go in mirrored pairs, which leaves a quarter of the work.
#[inline(always)]
fn prime<S: Simd, const HALF: usize, const INVERSE: bool>(
    simd: S,
    stage: &Stage,
    data: &mut [Batch],
    stride: usize,
) {
    let (radix, step) = (stage.radix, stage.gap * stride);
    let zero = Complex(f32x8::splat(simd, 0.0), f32x8::splat(simd, 0.0));
    let pairs = &mut [[zero; 2]; HALF][..radix / 2];
    for block in data.chunks_mut(radix * step) {
        for index in 0..stage.gap {
            let twiddles = (index > 0).then_some(&stage.twiddles[index * radix..]);
            let data = &mut block[index * stride..];
            let mut at = Points::<S, INVERSE> { simd, data, step, twiddles };
            let (first, mut total) = (at.get(0), at.get(0));
            for (point, pair) in (1..).zip(&mut *pairs) {
                *pair = two(at.get(point), at.get(radix - point));
                total = total + pair[0];
            }
            at.set([0], [total]);
            for (low, waves) in (1..).step_by(2).zip(stage.waves.chunks(pairs.len())) {
                let (mut even, mut odd) = ([first; 2], [zero; 2]);
                for ([sum, gap], waves) in pairs.iter().zip(waves) {
                    for next in 0..2 {
                        even[next] = even[next].plus(*sum, waves[next][0]);
                        odd[next] = odd[next].plus(*gap, waves[next][1]);
                    }
                }
                at.set([low, radix - low], even[0].fork(odd[0]));
                if low < pairs.len() {
                    at.set([low + 1, radix - low - 1], even[1].fork(odd[1]));
                }
            }
        }
    }
}
