//! Convolution of one window as a plain weighted sum.

use alloc::vec::Vec;

use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{Level, dispatch, f32x8};

use super::tiling::Tiling;
use crate::Stencil;

/// Cells summed at once: enough independent sums to hide the latency of a multiply-add.
pub(super) const RUN: usize = 64;

pub(super) struct Direct {
    /// For each kernel, each tap's distance from the window's corner, and its weight.
    kernels: Vec<Vec<(usize, f32)>>,
}

impl Direct {
    pub(super) fn new(tiling: &Tiling, stencils: &[Stencil]) -> Self {
        let home = tiling.0.map(|cut| cut.home);
        let tap = |(offset, weight): ([isize; 3], f64)| {
            let place = [0, 1, 2].map(|axis| home[axis].wrapping_add_signed(offset[axis]));
            (tiling.index(place), weight as f32)
        };
        Self { kernels: stencils.iter().map(|stencil| stencil.taps().map(tap).collect()).collect() }
    }

    /// Fills `row`, a multiple of [`RUN`] long, from the window whose corner is `source[0]`.
    pub(super) fn convolve(&self, level: Level, kernel: usize, source: &[f32], row: &mut [f32]) {
        dispatch!(level, simd => sum(simd, &self.kernels[kernel], source, row));
    }
}

#[inline(always)]
fn sum<S: Simd>(simd: S, taps: &[(usize, f32)], source: &[f32], row: &mut [f32]) {
    for (index, run) in row.as_chunks_mut::<RUN>().0.iter_mut().enumerate() {
        let mut sums = [f32x8::splat(simd, 0.0); RUN / 8];
        for &(offset, weight) in taps {
            let cells = source[index * RUN + offset..][..RUN].as_chunks::<8>().0;
            for (sum, cells) in sums.iter_mut().zip(cells) {
                *sum = f32x8::load_array_ref(simd, cells).mul_add(weight, *sum);
            }
        }
        for (sum, potentials) in sums.iter().zip(run.as_chunks_mut::<8>().0) {
            sum.store_array(potentials);
        }
    }
}
