//! Eight complex Fourier transforms at once, one in each SIMD lane.
//!
//! General FFT libraries transform one contiguous line and sort its frequencies. A convolution needs
//! neither, and saves every shuffle by working down columns in place: the forward transform decimates
//! in frequency and leaves them scrambled, and the inverse undoes it stage by stage.

mod butterflies;
mod complex;

use alloc::vec::Vec;
use core::cmp::Reverse;
use core::f64::consts::TAU;

use rotifer_math::simd::Level;
use rotifer_math::sin_cos;

use self::butterflies::{MAX_RADIX, Run};
pub(super) use self::complex::Complex;

/// Eight real parts and then eight imaginary parts: one cache line.
pub(super) type Batch = [[f32; 8]; 2];

/// A transform of one length.
pub(super) struct Fft {
    length: usize,
    stages: Vec<Stage>,
}

struct Stage {
    radix: usize,
    /// The distance between the points of one butterfly.
    gap: usize,
    /// Cosine and sine for each of the `gap` butterflies of a block, `radix` apiece.
    twiddles: Vec<[f32; 2]>,
    /// For a radix that is not quick: the cosines and sines of two frequencies at a time, at each
    /// point of the first half.
    waves: Vec<[[f32; 2]; 2]>,
    forward: Run,
    inverse: Run,
}

/// Whether a radix has a butterfly of its own.
fn is_quick(radix: usize) -> bool {
    radix <= 6 || radix == 8
}

/// The cost of a stage there and back, in the unit of [`cost`](super::cost).
fn stage_cost(radix: usize) -> f64 {
    match radix {
        2 => 0.11,
        3 => 0.135,
        4 => 0.15,
        5 | 6 => 0.19,
        8 => 0.22,
        _ => 0.28 + 0.024 * radix as f64,
    }
}

/// The cheapest radices that make up `length`, last stage first, unless it has too large a prime
/// factor.
fn radices(length: usize) -> Option<Vec<usize>> {
    let greedily = |order: [usize; 6]| {
        let (mut radices, mut rest) = (Vec::new(), length);
        while rest > 1 {
            // Two stages of 4 are quicker than an 8 and a 2.
            let strands_a_two = rest.trailing_zeros() == 4 && !rest.is_multiple_of(3);
            let fits =
                |&radix: &usize| rest.is_multiple_of(radix) && !(radix == 8 && strands_a_two);
            rest /= *radices.push_mut(order.into_iter().chain(7..=MAX_RADIX).find(fits)?);
        }
        // The last stage has no twiddles, which saves most on the largest quick radix.
        radices.sort_by_key(|&radix| Reverse((is_quick(radix), radix)));
        Some(radices)
    };
    let cost = |radices: &Vec<usize>| radices.iter().copied().map(stage_cost).sum::<f64>();
    let orders = [[8, 4, 6, 5, 3, 2], [6, 8, 4, 5, 3, 2]];
    orders.into_iter().filter_map(greedily).min_by(|a, b| cost(a).total_cmp(&cost(b)))
}

/// The cost of transforming this `length` there and back, if it has radices.
pub(super) fn cost(length: usize) -> Option<f64> {
    const LAST_STAGE_SAVING: f64 = 0.05;
    Some((radices(length)?.into_iter().map(stage_cost).sum::<f64>() - LAST_STAGE_SAVING).max(0.0))
}

/// The cosine and sine of `part` / `whole` of a turn.
fn turn(part: usize, whole: usize) -> [f32; 2] {
    let (sin, cos) = sin_cos(TAU * (part % whole) as f64 / whole as f64);
    [cos as f32, sin as f32]
}

impl Stage {
    fn new(radix: usize, gap: usize) -> Self {
        let twiddles = (0..gap * radix).map(|at| turn(at / radix * (at % radix), gap * radix));
        let twiddles = twiddles.map(|[cos, sin]| [cos, -sin]).collect();
        let half = if is_quick(radix) { 0 } else { radix / 2 };
        let waves = (1..=half).step_by(2).flat_map(|frequency| {
            (1..=half).map(move |point| [0, 1].map(|next| turn((frequency + next) * point, radix)))
        });
        let [forward, inverse] = butterflies::runs(radix);
        Self { radix, gap, twiddles, waves: waves.collect(), forward, inverse }
    }
}

impl Fft {
    /// For a length that has [`radices`].
    pub(super) fn new(length: usize) -> Self {
        let mut gap = length;
        let stage = |radix| {
            gap /= radix;
            Stage::new(radix, gap)
        };
        let radices = radices(length).expect("tilings use only lengths that can be transformed");
        Self { length, stages: radices.into_iter().rev().map(stage).collect() }
    }

    /// Where [`forward`](Self::forward) leaves a frequency and its negative.
    pub(super) fn slots(&self, frequency: usize) -> [usize; 2] {
        [frequency, self.length - frequency].map(|mut frequency| {
            let mut slot = 0;
            for stage in &self.stages {
                slot += frequency % stage.radix * stage.gap;
                frequency /= stage.radix;
            }
            slot
        })
    }

    /// Transforms every `stride`-th batch of `data`.
    pub(super) fn forward(&self, level: Level, data: &mut [Batch], stride: usize) {
        for stage in &self.stages {
            (stage.forward)(level, stage, &mut data[..(self.length - 1) * stride + 1], stride);
        }
    }

    /// Undoes [`forward`](Self::forward), except that it multiplies by the length.
    pub(super) fn inverse(&self, level: Level, data: &mut [Batch], stride: usize) {
        for stage in self.stages.iter().rev() {
            (stage.inverse)(level, stage, &mut data[..(self.length - 1) * stride + 1], stride);
        }
    }
}

#[cfg(test)]
mod tests {
    use rotifer_math::{Random, default_level};

    use super::*;

    #[test]
    fn every_length_gives_the_discrete_fourier_transform_and_comes_back() {
        let mut random = Random::new(1, "points");
        for length in (1..=MAX_RADIX).chain([7 * 11, 2 * 19 * 23, 256, 1001]) {
            let mut point = |_| [[(); 8]; 2].map(|part| part.map(|()| random.between(-1.0, 1.0)));
            let points: Vec<Batch> = (0..length).map(&mut point).collect();
            let (fft, mut data) = (Fft::new(length), points.clone());
            fft.forward(default_level(), &mut data, 1);
            for frequency in 0..length {
                let (mut sum, lane) = ([0.0; 2], frequency % 8);
                for (at, [re, im]) in points.iter().enumerate() {
                    let [cos, sin] = turn(at * frequency, length);
                    sum[0] += re[lane] * cos + im[lane] * sin;
                    sum[1] += im[lane] * cos - re[lane] * sin;
                }
                let [re, im] = data[fft.slots(frequency)[0]].map(|part| part[lane]);
                assert!((re - sum[0]).abs() + (im - sum[1]).abs() < 2e-4, "{length}, {frequency}");
            }
            fft.inverse(default_level(), &mut data, 1);
            let pairs = data.iter().flatten().flatten().zip(points.iter().flatten().flatten());
            assert!(
                pairs.into_iter().all(|(a, b)| (a / length as f32 - b).abs() < 2e-6),
                "{length}"
            );
        }
    }
}
