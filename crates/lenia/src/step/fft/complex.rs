use core::ops::{Add, Mul, Sub};

use rotifer_math::simd::f32x8;
use rotifer_math::simd::prelude::*;

use super::Batch;

/// Eight complex numbers in registers.
#[derive(Clone, Copy)]
pub(crate) struct Complex<S: Simd>(pub(crate) f32x8<S>, pub(crate) f32x8<S>);

impl<S: Simd> Complex<S> {
    /// Swapping real and imaginary parts on the way in and out makes a transform its `inverse`.
    #[inline(always)]
    pub(crate) fn load(simd: S, batch: &Batch, inverse: bool) -> Self {
        let (re, im) = (&batch[usize::from(inverse)], &batch[usize::from(!inverse)]);
        Self(f32x8::load_array_ref(simd, re), f32x8::load_array_ref(simd, im))
    }

    #[inline(always)]
    pub(crate) fn store(self, batch: &mut Batch, inverse: bool) {
        self.0.store_array(&mut batch[usize::from(inverse)]);
        self.1.store_array(&mut batch[usize::from(!inverse)]);
    }

    #[inline(always)]
    pub(crate) fn turned(self, [cos, sin]: &[f32; 2]) -> Self {
        let (cos, sin) = (f32x8::splat(self.0.simd, *cos), f32x8::splat(self.0.simd, *sin));
        Self(self.0.mul_sub(cos, self.1 * sin), self.1.mul_add(cos, self.0 * sin))
    }

    /// `self + other × factor`.
    #[inline(always)]
    pub(crate) fn plus(self, other: Self, factor: f32) -> Self {
        Self(other.0.mul_add(factor, self.0), other.1.mul_add(factor, self.1))
    }

    /// `self − i × other` and `self + i × other`.
    #[inline(always)]
    pub(crate) fn fork(self, other: Self) -> [Self; 2] {
        [Self(self.0 + other.1, self.1 - other.0), Self(self.0 - other.1, self.1 + other.0)]
    }
}

impl<S: Simd> Add for Complex<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl<S: Simd> Sub for Complex<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl<S: Simd> Mul<f32> for Complex<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }
}
