//! Unbiased rounding, for worlds whose increments approach the resolution of `f32`.
//!
//! Rounding to nearest repeats the same error while an increment stays the same, and drops an
//! increment under half an ulp (unit in the last place) altogether. Dithering rounds up in the right
//! fraction of the steps instead. The threshold comes from the step count, so it needs no state per
//! particle.

use rotifer_math::Number;

use crate::{Arena, Rules};

/// A world needs dithering if its typical increment is under this many ulps.
const MIN_TYPICAL_ULPS: f64 = 20.0;
/// Positions are dithered at the latest if this law value gives such an increment, because net forces
/// are often far below the strongest attraction.
const WEAK_LAW_VALUE: f32 = 0.2;
/// If friction removes less than this fraction of the velocity per step, a free particle coasts for
/// long enough to accumulate rounding errors.
const MAX_COASTING_LOSS: f64 = 1.0 / 64.0;
/// It also does if one ulp in each step of its deceleration adds up to this many radii.
const MAX_COASTING_ERROR: f64 = 1e-4;
/// The relative velocity change per step up to which motion counts as steady.
const STEADY_TOLERANCE: f64 = 1.0 / 32.0;
/// The relative velocity change per step up to which a force counts as absent.
const FREE_TOLERANCE: f64 = 1.0 / 1024.0;

/// Which updates of a step are dithered. It depends only on the arena and the rules, and the default
/// ones dither nothing. This is public for other back ends, which must round alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rounding {
    /// If set, a coordinate is dithered while `a dt / v` along its axis lies in this range. Outside
    /// it the velocity changes too fast for rounding errors to accumulate.
    pub steady_range: Option<[f32; 2]>,
    /// If set, velocities are dithered, and friction removes this fraction of them per step.
    pub velocity_loss: Option<f32>,
}

impl Rounding {
    /// An increment of at least this many ulps is rounded to nearest, which is within 3.2% of it.
    pub const MAX_DITHERED_ULPS: f32 = 16.0;

    /// Chooses the rounding for these rules.
    pub fn new(arena: &Arena, rules: &Rules) -> Self {
        let (force, dt) = (f64::from(rules.force).abs(), f64::from(rules.dt));
        let retention = rules.kept_per_step();
        let loss = 1.0 - retention;
        let radius = f64::from(rules.radius.largest());
        // The speeds that a law value of 1 produces over one radius, and against friction.
        let free_fall_speed = Number::sqrt(force * radius).min(rules.max_speed.into());
        let typical_speed = free_fall_speed.min(force * dt * retention / loss);
        let longest_side = arena.corner().into_iter().fold(0.0, f32::max);
        let is_unresolved =
            |increment: f64, ulp: f64| increment > 0.0 && increment < MIN_TYPICAL_ULPS * ulp;

        let position_ulp = f64::from(compute_ulp(longest_side.next_down()));
        let max_attraction = rules.matrix.rows().flatten().fold(0.0_f32, |max, a| max.max(a.abs()));
        let is_coarse = [WEAK_LAW_VALUE, max_attraction]
            .into_iter()
            .any(|value| is_unresolved(f64::from(value) * typical_speed * dt, position_ulp));
        let coasts_far =
            loss < MAX_COASTING_LOSS || position_ulp > loss * MAX_COASTING_ERROR * radius;
        let steady_range = if is_coarse {
            // From free deceleration to terminal velocity.
            Some([-STEADY_TOLERANCE, (loss / retention).min(1e30) + STEADY_TOLERANCE])
        } else {
            coasts_far.then_some([-FREE_TOLERANCE, FREE_TOLERANCE])
        };
        let epsilon = f64::from(f32::EPSILON);
        let dithers_velocity =
            is_unresolved(loss, epsilon) || is_unresolved(force * dt, epsilon * free_fall_speed);
        Self {
            steady_range: steady_range.map(|range| range.map(|bound| bound as f32)),
            velocity_loss: dithers_velocity.then_some(loss as f32),
        }
    }
}

/// Returns the spacing of `f32` values at `value`.
#[inline(always)]
fn compute_ulp(value: f32) -> f32 {
    f32::from_bits(value.to_bits() & f32::INFINITY.to_bits()) * f32::EPSILON
}

/// Returns a threshold from 0 to 1 for one `component` of particle `id`. Over the steps it is the
/// golden-ratio sequence, whose accumulated error stays within a few ulps.
#[inline(always)]
pub(crate) fn compute_threshold(step_count: u32, id: u32, component: usize) -> f32 {
    // Sequence 0 would start with a threshold of exactly 0, which rounds up any increment.
    let sequence = id.wrapping_mul(6).wrapping_add(component as u32 + 1);
    let offset = sequence.wrapping_mul(0x85eb_ca6b);
    step_count.wrapping_mul(0x9e37_79b9).wrapping_add(offset) as f32 / 4_294_967_296.0
}

/// Rounds a small `increment` to a multiple of the ulp of `magnitude`, so that its mean over all
/// values of `threshold` is unchanged.
#[inline(always)]
pub(crate) fn dither_increment(increment: f32, magnitude: f32, threshold: f32) -> f32 {
    // Adding and subtracting this rounds to the nearest integer.
    const ROUNDING_OFFSET: f32 = 1.5 / f32::EPSILON;
    let ulp = compute_ulp(magnitude);
    let ulp_count = increment / ulp;
    let nearest = ulp_count + ROUNDING_OFFSET - ROUNDING_OFFSET;
    let remainder = ulp_count - nearest;
    let carry = if threshold < remainder.abs() { 1.0_f32.copysign(remainder) } else { 0.0 };
    if ulp_count.abs() < Rounding::MAX_DITHERED_ULPS { (nearest + carry) * ulp } else { increment }
}
