//! Sums whose bits do not depend on the order of their terms.
//!
//! Terms are rounded to a common grid, on which addition is exact. That frees results from the order
//! in which particles are stored, neighbours are found and threads finish.

use rotifer_math::Number;

/// A total in fixed point, for any number of terms.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Total(i128);

impl Total {
    const SCALE: f64 = (1_u64 << 54) as f64;

    #[inline(always)]
    pub(crate) fn add(&mut self, term: f64) {
        let scaled = term * Self::SCALE;
        // The narrow conversion is a single instruction.
        let whole = if scaled.abs() < 9e18 { (scaled as i64).into() } else { scaled as i128 };
        self.merge(Self(whole));
    }

    #[inline(always)]
    pub(crate) fn merge(&mut self, other: Self) {
        self.0 = self.0.wrapping_add(other.0);
    }

    pub(crate) fn value(self) -> f64 {
        self.0 as f64 / Self::SCALE
    }
}

/// A grid on which a particle's terms add up exactly in `f64`, even if a thousand of the largest
/// have one sign. Its spacing is at most 3e-13 of the largest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid(f64);

impl Grid {
    pub(crate) fn for_terms_up_to(bound: f64) -> Self {
        let power_of_two_below = f64::from_bits(bound.to_bits() & f64::INFINITY.to_bits());
        Self(1.5 * 1024.0 * power_of_two_below)
    }

    #[inline(always)]
    pub(crate) fn snap<N: Number>(self, term: N) -> N {
        (term + term.constant(self.0)) - term.constant(self.0)
    }
}
