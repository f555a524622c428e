//! The kind of number over which growth curves run in a step.

use core::f32::consts::{LN_2, LOG2_E};
use core::ops::{Add, Div, Mul, Neg, Sub};

use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{f32x16, i32x16, u32x16};
use rotifer_math::{Lanes, Number};

/// Potentials that are taken at once.
pub(super) const WIDTH: usize = 32;

/// Two vectors in step. A curve is one long chain of operations, each waiting for the last, so the
/// processor is only kept busy by several chains side by side.
#[derive(Clone, Copy)]
pub(super) struct Wide<S: Simd>(Lanes<f32x16<S>>, Lanes<f32x16<S>>);

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, values: &[f32; WIDTH]) -> Wide<S> {
    let (low, high) = values.split_at(WIDTH / 2);
    Wide(Lanes(f32x16::from_slice(simd, low)), Lanes(f32x16::from_slice(simd, high)))
}

#[inline(always)]
pub(super) fn store<S: Simd>(
    Wide(Lanes(first), Lanes(second)): Wide<S>,
    values: &mut [f32; WIDTH],
) {
    let (low, high) = values.split_at_mut(WIDTH / 2);
    first.store_slice(low);
    second.store_slice(high);
}

impl<S: Simd> Wide<S> {
    /// The greater of this and 0. Comparing bits leaves the multipliers free.
    #[inline(always)]
    pub(super) fn not_below_zero(self) -> Self {
        let (low, high) = (self.0.0.bitcast::<i32x16<S>>(), self.1.0.bitcast::<i32x16<S>>());
        Self(Lanes(low.max(0).bitcast()), Lanes(high.max(0).bitcast()))
    }
}

macro_rules! on_both {
    ($($method:ident($($argument:ident),*)),*) => {$(
        #[inline(always)]
        fn $method(self, $($argument: Self),*) -> Self {
            Self(self.0.$method($($argument.0),*), self.1.$method($($argument.1),*))
        }
    )*};
}

macro_rules! operators {
    ($($operator:ident $method:ident $arguments:tt),*) => {$(
        impl<S: Simd> $operator for Wide<S> {
            type Output = Self;
            on_both!($method $arguments);
        }
    )*};
}

operators!(Add add(other), Sub sub(other), Mul mul(other), Div div(other), Neg neg());

impl<S: Simd> Number for Wide<S> {
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self(self.0.constant(value), self.1.constant(value))
    }

    on_both!(sqrt(), abs(), min(other), max(other), if_below(bound, below, otherwise));

    // Lenia promises no equal bits across machines, so a processor that cannot fuse need not
    // imitate one that can.
    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        let low = self.0.0.mul_add(factor.0.0, term.0.0);
        Self(Lanes(low), Lanes(self.1.0.mul_add(factor.1.0, term.1.0)))
    }

    #[inline(always)]
    fn exp(self) -> Self {
        Self(Lanes(short_exp(self.0.0)), Lanes(short_exp(self.1.0)))
    }
}

/// e^x by a chain little over half as long as that of [`Lanes`], for an error of 3e-7 near 0 and
/// more in proportion to x, which is less than the rounding of x itself brings.
#[inline(always)]
fn short_exp<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    /// A minimax fit of e^r − 1, from r to r⁵, for r within ln 2 / 2 of 0.
    const FIT: [f32; 5] = [0.999_999_7, 0.499_991_5, 0.166_676_37, 0.041_897_975, 0.008_290_304];
    /// Adding this rounds to a whole number, and leaves a biased exponent in the lowest bits.
    const SHIFT: f32 = ((3 << 22) + 127) as f32;

    // Unsigned, the bits grow as x falls below 0. Signed, they grow as it rises above 0.
    let x = x.bitcast::<u32x16<S>>().min((-127.0 * LN_2).to_bits()).bitcast::<i32x16<S>>();
    let x: f32x16<S> = x.min((128.0 * LN_2).to_bits() as i32).bitcast();
    let exponent = x.mul_add(LOG2_E, SHIFT);
    let rest = (exponent - SHIFT).mul_add(-LN_2, x);
    let (square, high) = (rest * rest, rest.mul_add(FIT[4], FIT[3]));
    let middle = high.mul_add(square, rest.mul_add(FIT[2], FIT[1]));
    let mantissa = middle.mul_add(square, rest.mul_add(FIT[0], 1.0));
    mantissa * (exponent.bitcast::<u32x16<S>>() << 23).bitcast::<f32x16<S>>()
}

#[cfg(test)]
mod tests {
    use rotifer_math::default_level;
    use rotifer_math::simd::{Level, dispatch};

    use super::*;

    #[test]
    fn the_short_exponential_is_as_close_as_it_says() {
        for level in [Level::baseline(), default_level()] {
            let exp = |x| dispatch!(level, simd => short_exp(f32x16::splat(simd, x))[0]);
            for x in (-80_000..80_000).map(|thousandths| thousandths as f32 / 1000.0) {
                let error = f64::from(exp(x)) / libm::exp(x.into()) - 1.0;
                assert!(error.abs() < 3e-7 + 6e-8 * f64::from(x.abs()), "{x}: {error}");
            }
            assert_eq!([0.0, -1e30, 1e30].map(exp), [1.0, 0.0, f32::INFINITY]);
        }
    }
}
