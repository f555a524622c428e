use core::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, f64x4, f64x8, u32x8, u32x16, u64x4, u64x8};

use crate::Number;
use crate::exp::{DOUBLE, SINGLE};

/// A SIMD vector as a [`Number`]: each lane gets the bits that a scalar would.
///
/// It wraps `f32x8`, `f32x16`, `f64x4` or `f64x8`, and hides their operations whose results depend
/// on the processor.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Lanes<V>(pub V);

macro_rules! forward_operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<V: $operator<Output = V>> $operator for Lanes<V> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

forward_operators!(Add add, Sub sub, Mul mul, Div div);

impl<V: Neg<Output = V>> Neg for Lanes<V> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

macro_rules! lanes_number {
    ($vector:ident, $bits:ident, $float:ident, $format:ident) => {
        impl<S: Simd> Number for Lanes<$vector<S>> {
            #[inline(always)]
            fn constant(self, value: f64) -> Self {
                Self($vector::splat(self.0.simd, value as $float))
            }

            #[inline(always)]
            fn mul_add(self, factor: Self, term: Self) -> Self {
                Self(self.0.mul_add_precise(factor.0, term.0))
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                Self(self.0.sqrt())
            }

            #[inline(always)]
            fn abs(self) -> Self {
                Self(self.0.abs())
            }

            #[inline(always)]
            fn min(self, other: Self) -> Self {
                Self(self.0.min(other.0))
            }

            #[inline(always)]
            fn max(self, other: Self) -> Self {
                Self(self.0.max(other.0))
            }

            #[inline(always)]
            fn if_below(self, bound: Self, below: Self, otherwise: Self) -> Self {
                Self(self.0.simd_lt(bound.0).select(below.0, otherwise.0))
            }

            #[inline(always)]
            fn exp(self) -> Self {
                let (mantissa, exponent) = $format.split_exp(self);
                let power = exponent.0.bitcast::<$bits<S>>() << $format.fraction_bits;
                mantissa * Self(power.bitcast())
            }
        }
    };
}

lanes_number!(f32x8, u32x8, f32, SINGLE);
lanes_number!(f32x16, u32x16, f32, SINGLE);
lanes_number!(f64x4, u64x4, f64, DOUBLE);
lanes_number!(f64x8, u64x8, f64, DOUBLE);
