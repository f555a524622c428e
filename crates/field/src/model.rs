//! The formulas that every scheme shares.

use core::f64::consts::{PI, TAU};

use rotifer_math::Number;

use crate::law::HueLaw;
use crate::particle::{Body, add_scaled, dot};
use crate::{Error, Particle, Radial, Rules};

/// A particle whose throttle is below this is stalled.
pub const STALL: f64 = 0.5;

/// What stays the same from step to step: valid rules, and what follows from them.
#[derive(Debug)]
pub(crate) struct Model {
    pub(crate) size: [f64; 2],
    pub(crate) seed: u64,
    pub(crate) rules: Rules,
    pub(crate) law: HueLaw,
    pub(crate) radial: Radial,
    pub(crate) kick_chance: f64,
}

/// Output number `counter` of SplitMix64 (Steele, Lea and Flood) from the state `key`, in [0, 1).
#[inline(always)]
pub(crate) fn draw(key: u64, counter: u64) -> f64 {
    // A digest of one word is the generator's next output from that state.
    let mut digest = rotifer_math::Digest::new();
    digest.extend([key.wrapping_add(counter.wrapping_mul(0x9e37_79b9_7f4a_7c15))]);
    (digest.finish() >> 11) as f64 / (1_u64 << 53) as f64
}

impl Model {
    pub(crate) fn new(size: [f64; 2], seed: u64, rules: Rules) -> Result<Self, Error> {
        rules.validate(size)?;
        let kick_chance = 1.0 - Number::exp(-rules.kick_rate * rules.dt);
        let (law, radial) = (HueLaw::new(&rules), Radial::new(&rules));
        Ok(Self { size, seed, rules, law, radial, kick_chance })
    }

    /// A particle at rest with a random hue, placed by two random numbers. Each id has its own.
    pub(crate) fn newborn(&self, id: u32, place: impl Fn([f64; 2]) -> [f64; 2]) -> Particle {
        let [x, y, turn] = [0, 1, 2].map(|part| draw(self.seed, 3 * u64::from(id) + part));
        let species = f64::from(self.rules.species);
        let turn = if species > 0.0 { libm::floor(turn * species) / species } else { turn };
        Particle { position: place([x, y]), velocity: [0.0; 2], hue: TAU * turn }
    }

    /// The energy that a chase coefficient stores for each unit of battery, and its derivative.
    #[inline(always)]
    pub(crate) fn store<N: Number>(&self, chase: N) -> (N, N) {
        if self.rules.softening == 0.0 {
            return (chase * chase, chase + chase);
        }
        let softening = chase.constant(self.rules.softening);
        let root = (chase * chase + softening * softening).sqrt();
        (root - softening, chase / root)
    }

    /// The fastest that hue may slide on this gradient.
    #[inline(always)]
    pub(crate) fn hue_cap(&self, gradient: f64) -> f64 {
        self.rules.slew * Number::min(gradient.abs() / self.rules.guard, 1.0)
    }

    /// The rate of hue that pays `power`, or as much of it as the cap allows.
    #[inline(always)]
    pub(crate) fn hue_rate(&self, power: f64, gradient: f64) -> f64 {
        let cap = self.hue_cap(gradient);
        if gradient == 0.0 { 0.0 } else { Number::clamp_to(-power / gradient, -cap, cap) }
    }

    /// The share of the chase that `budget` funds, if a share θ costs `linear`·θ + `square`·θ².
    #[inline(always)]
    pub(crate) fn throttle<N: Number>(&self, linear: N, square: N, budget: N) -> N {
        let (zero, one) = (budget.constant(0.0), budget.constant(1.0));
        let budget = budget.max(zero);
        let root = (linear * linear + one.constant(4.0) * square * budget).sqrt();
        // Each form of the root avoids cancellation on its side.
        let above = zero.if_below(linear, budget + budget, root - linear);
        let below = zero.if_below(linear, linear + root, square + square);
        if self.rules.throttle { budget.if_below(linear + square, above / below, one) } else { one }
    }

    #[inline(always)]
    fn in_sun(&self, position: [f64; 2]) -> bool {
        let from_centre = add_scaled(position, -0.5, self.size);
        dot(from_centre, from_centre) < self.rules.sun_radius * self.rules.sun_radius
    }

    #[inline(always)]
    pub(crate) fn battery_at(&self, position: [f64; 2]) -> f64 {
        let Rules { battery, sun_boost, .. } = self.rules;
        if sun_boost > 0.0 && self.in_sun(position) { battery * (1.0 + sun_boost) } else { battery }
    }

    /// The jump of this body's hue, if it is kicked in this step.
    #[inline(always)]
    pub(crate) fn kick(&self, body: &Body, step: u64) -> Option<f64> {
        let counter = (step << 33 | u64::from(body.id) << 1) ^ (1 << 63);
        let amplitude = if self.rules.reentry && body.crossed_edge {
            PI
        } else if draw(self.seed, counter) < self.kick_chance
            && (self.rules.sun_radius == 0.0 || self.in_sun(body.position))
        {
            self.rules.kick
        } else {
            return None;
        };
        Some(amplitude * (2.0 * draw(self.seed, counter + 1) - 1.0))
    }
}
