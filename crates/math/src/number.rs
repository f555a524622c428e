use core::ops::{Add, Div, Mul, Neg, Sub};

use crate::exp::{DOUBLE, SINGLE};

/// A real number, several side by side, or a symbol that stands for one.
///
/// Mark functions over this trait `#[inline(always)]`: only then are they compiled with the vector
/// instructions of the loop that calls them.
pub trait Number:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// `value` as a number of the same kind as `self`, whose own value plays no part.
    fn constant(self, value: f64) -> Self;

    /// `self * factor + term`, rounded once on every machine.
    fn mul_add(self, factor: Self, term: Self) -> Self;

    /// The square root.
    fn sqrt(self) -> Self;

    /// The magnitude.
    fn abs(self) -> Self;

    /// The lesser of the two. With a NaN, or zeros of both signs, it may be either.
    fn min(self, other: Self) -> Self;

    /// The greater of the two. With a NaN, or zeros of both signs, it may be either.
    fn max(self, other: Self) -> Self;

    /// `if self < bound { below } else { otherwise }`, with no branch.
    fn if_below(self, bound: Self, below: Self, otherwise: Self) -> Self;

    /// e to the power `self`, within 2 ulp. It is 0 below −88 and infinite above 88.4 (in `f64`,
    /// −709 and 709.5).
    fn exp(self) -> Self;

    /// `self` limited to the range from `low` to `high`.
    #[inline(always)]
    fn clamp_to(self, low: f64, high: f64) -> Self {
        self.max(self.constant(low)).min(self.constant(high))
    }
}

macro_rules! scalar_number {
    ($float:ident, $format:ident, $fma:ident, $sqrt:ident) => {
        impl Number for $float {
            #[inline(always)]
            fn constant(self, value: f64) -> Self {
                value as $float
            }

            #[inline(always)]
            fn mul_add(self, factor: Self, term: Self) -> Self {
                cfg_select! {
                    feature = "std" => $float::mul_add(self, factor, term),
                    _ => libm::$fma(self, factor, term),
                }
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                cfg_select! {
                    feature = "std" => $float::sqrt(self),
                    _ => libm::$sqrt(self),
                }
            }

            #[inline(always)]
            fn abs(self) -> Self {
                $float::abs(self)
            }

            #[inline(always)]
            fn min(self, other: Self) -> Self {
                self.if_below(other, self, other)
            }

            #[inline(always)]
            fn max(self, other: Self) -> Self {
                other.if_below(self, self, other)
            }

            #[inline(always)]
            fn if_below(self, bound: Self, below: Self, otherwise: Self) -> Self {
                if self < bound { below } else { otherwise }
            }

            #[inline(always)]
            fn exp(self) -> Self {
                let (mantissa, exponent) = $format.split_exp(self);
                mantissa * $float::from_bits(exponent.to_bits() << $format.fraction_bits)
            }
        }
    };
}

scalar_number!(f32, SINGLE, fmaf, sqrtf);
scalar_number!(f64, DOUBLE, fma, sqrt);
