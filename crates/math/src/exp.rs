//! The exponential from exact operations alone: Cody and Waite's reduction, then a Taylor series.

use core::f64::consts::{LN_2, LOG2_E};

use crate::Number;

/// What the exponential needs to know of a floating-point format.
pub(crate) struct Format {
    pub(crate) fraction_bits: u32,
    exponent_bias: f64,
    /// ln 2 less its nearest value in this format.
    ln_2_rest: f64,
    degree: usize,
}

pub(crate) const SINGLE: Format = Format {
    fraction_bits: 23,
    exponent_bias: 127.0,
    ln_2_rest: LN_2 - LN_2 as f32 as f64,
    degree: 7,
};

pub(crate) const DOUBLE: Format = Format {
    fraction_bits: 52,
    exponent_bias: 1023.0,
    ln_2_rest: 2.319_046_813_846_299_6e-17,
    degree: 13,
};

const INVERSE_FACTORIALS: [f64; 14] = {
    let mut terms = [1.0; 14];
    let mut power = 1;
    while power < terms.len() {
        terms[power] = terms[power - 1] / power as f64;
        power += 1;
    }
    terms
};

impl Format {
    /// Splits e^x into m · 2^n. Returns m, and a number whose lowest bits are the biased n.
    #[inline(always)]
    pub(crate) fn split_exp<N: Number>(&self, x: N) -> (N, N) {
        // At these limits the biased exponent is that of zero and of infinity.
        let x = x.constant(-self.exponent_bias * LN_2).max(x);
        let x = x.constant((self.exponent_bias + 1.0) * LN_2).min(x);

        // Adding this leaves no bits for a fraction, so the sum is rounded to a whole number.
        let shift = x.constant((3_u64 << (self.fraction_bits - 1)) as f64 + self.exponent_bias);
        let exponent = x.mul_add(x.constant(LOG2_E), shift);
        let whole = exponent - shift;
        let rest = whole.mul_add(x.constant(-LN_2), x);
        let rest = whole.mul_add(x.constant(-self.ln_2_rest), rest);

        let mut mantissa = x.constant(INVERSE_FACTORIALS[self.degree]);
        for power in (0..self.degree).rev() {
            mantissa = mantissa.mul_add(rest, x.constant(INVERSE_FACTORIALS[power]));
        }
        (mantissa, exponent)
    }
}
