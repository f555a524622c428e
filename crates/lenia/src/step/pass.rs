//! The loop that takes a growth curve over a block of potentials.

use core::slice::{from_mut, from_ref};

use rotifer_math::Number;
use rotifer_math::simd::prelude::*;

use super::TRACE;
use super::wide::{WIDTH, load, store};
use crate::growth::Settings;
use crate::{Growth, MAX_PARAMETERS};

/// Rows of one kernel's potentials, whose growth goes into the total.
pub(crate) struct Pass<'a, 'rows> {
    /// Each row can be read for at least `WIDTH` numbers.
    pub(crate) potentials: &'a [f32],
    pub(crate) pitch: usize,
    /// The next cells. Until the last kernel they hold the total growth so far.
    pub(crate) rows: &'a mut [&'rows mut [f32]],
    /// Whether there is a total so far.
    pub(crate) adds: bool,
    /// For the last kernel: how to apply the total, while it is still in registers.
    pub(crate) advance: Option<Advance<'a>>,
}

/// next = keep × old + total, clipped.
#[derive(Clone, Copy)]
pub(crate) struct Advance<'a> {
    pub(crate) old: &'a [f32],
    pub(crate) pitch: usize,
    pub(crate) keep: f64,
}

impl Pass<'_, '_> {
    #[inline(always)]
    pub(crate) fn run<S: Simd>(self, simd: S, curve: &impl Growth, settings: &Settings) {
        let zero = load(simd, &[0.0; WIDTH]);
        let (one, trace) = (zero.constant(1.0), zero.constant(TRACE.into()));
        let (mu, sigma) = (zero.constant(settings.mu), zero.constant(settings.sigma));
        let (gain, bias) = (zero.constant(settings.gain), zero.constant(settings.bias));
        let mut parameters = [zero; MAX_PARAMETERS];
        let parameters = &mut parameters[..curve.parameters().len()];
        for (lanes, &value) in parameters.iter_mut().zip(&settings.parameters) {
            *lanes = zero.constant(value);
        }
        let Advance { old, pitch, keep } =
            self.advance.unwrap_or(Advance { old: &[], pitch: 0, keep: 0.0 });
        let keep = zero.constant(keep);

        let [mut last_old, mut last_next] = [[0.0; WIDTH]; 2];
        for (y, row) in self.rows.iter_mut().enumerate() {
            let potentials = &self.potentials[y * self.pitch..][..row.len().max(WIDTH)];
            let old = if self.advance.is_some() { &old[y * pitch..][..row.len()] } else { &[] };
            // A ragged end is worked out aside, from the row's last whole vector.
            let (is_ragged, last) = (row.len() % WIDTH > 0, row.len().saturating_sub(WIDTH));
            if is_ragged {
                copy(old.get(last..).unwrap_or_default(), &mut last_old);
                copy(if self.adds { &row[last..] } else { &[] }, &mut last_next);
            }
            for is_end in [false, true].into_iter().take(1 + usize::from(is_ragged)) {
                let (potentials, old, next) = match is_end {
                    false => (potentials, old.as_chunks().0, row.as_chunks_mut().0),
                    true => (&potentials[last..], from_ref(&last_old), from_mut(&mut last_next)),
                };
                for (x, (potentials, next)) in potentials.as_chunks().0.iter().zip(next).enumerate()
                {
                    // A transform's rounding can leave a potential just below 0.
                    let potential = load(simd, potentials).not_below_zero();
                    let growth = curve.growth(potential, mu, sigma, parameters);
                    let before = if self.adds { load(simd, next) + bias } else { bias };
                    let mut value = growth.mul_add(gain, before);
                    if self.advance.is_some() {
                        value = keep.mul_add(load(simd, &old[x]), value);
                        // This order also makes 0 of a NaN from a user's curve.
                        value = trace.if_below(value, value.min(one), zero);
                    }
                    store(value, next);
                }
            }
            if is_ragged {
                copy(&last_next, &mut row[last..]);
            }
        }
    }
}

/// Copies as much as both hold, which is at most `WIDTH`, and in large worlds exactly that.
#[inline(always)]
fn copy(from: &[f32], to: &mut [f32]) {
    match from.len().min(to.len()) {
        0 => {}
        WIDTH => to[..WIDTH].copy_from_slice(&from[..WIDTH]),
        length => to[..length].copy_from_slice(&from[..length]),
    }
}
