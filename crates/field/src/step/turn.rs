//! One particle's part of a step.

use core::f64::consts::TAU;

use rotifer_math::Number;
use rotifer_math::simd::f64x4;
use rotifer_math::simd::prelude::*;

use super::columns::{GROUP, Wide, load, to_columns};
use super::sums::Sums;
use crate::Rules;
use crate::law::Quad;
use crate::ledger::Tally;
use crate::model::{Model, STALL};
use crate::particle::{Body, add_scaled, dot, scaled, wrap};

/// What a particle decides before it looks at its neighbours.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Turn {
    /// Its velocity, its purse, and its headroom: what its hue could have paid on top of what it does.
    assets: Quad,
    pub(super) hue: f64,
    pub(super) battery: f64,
    /// The share of the chase in the last sweep.
    throttle: f64,
    /// 1 if its hue's move pays into the purse, and 0 if it is a kick.
    slides: f64,
}

/// The purse with what friction and the hue's move have put in.
#[inline(always)]
fn funds<N: Number>(rules: &Rules, purse: N, slides: N, released: N, friction_loss: N) -> N {
    purse + slides * released + purse.constant(rules.conserve * rules.dt) * friction_loss
}

/// The gradient to remember. Sums round one of under about 1e-12 to zero, which would hold a hue at
/// an extremum for good. There the last faint gradient is kept, so that the hue can leave again.
#[inline(always)]
fn next_gradient(sums: &Sums, last: f64) -> f64 {
    const FAINT: f64 = 1e-9;
    let has_neighbours = || sums.chase() != [0.0; 2] || sums.friction_loss() != 0.0;
    let is_lost = sums.hue_gradient() == 0.0 && last.abs() < FAINT && has_neighbours();
    if is_lost { last } else { sums.hue_gradient() }
}

impl Turn {
    /// Moves the hue by what the history predicts that the step will cost.
    #[inline(always)]
    pub(super) fn plan(model: &Model, body: &Body, step: u64) -> Self {
        let Rules { dt, fuel, feed, .. } = model.rules;
        let (rate, headroom, purse) = if fuel {
            (0.0, 0.0, body.purse + feed * dt)
        } else {
            let gradient = 1.5 * body.gradients[0] - 0.5 * body.gradients[1];
            let rate =
                model.hue_rate(2.0 * body.powers[0] - body.powers[1] - body.purse / dt, gradient);
            (rate, (model.hue_cap(gradient) - rate.abs()) * gradient.abs() * dt, body.purse)
        };
        let kick = model.kick(body, step);
        Self {
            assets: Quad([body.velocity[0], body.velocity[1], purse, headroom]),
            hue: wrap(body.hue + kick.unwrap_or(rate * dt), TAU),
            battery: model.battery_at(body.position),
            throttle: 1.0,
            slides: if kick.is_some() { 0.0 } else { 1.0 },
        }
    }

    /// The mean velocities under one sweep's forces, with as much of the chase as is funded.
    #[inline(always)]
    pub(super) fn respond<S: Simd>(
        simd: S,
        model: &Model,
        turns: &mut [Self; GROUP],
        sums: &[Sums; GROUP],
    ) -> [Wide<S>; 2] {
        let [mut assets, mut forces, mut energies] = [[f64x4::splat(simd, 0.0); GROUP]; 3];
        let mut slides = [0.0; GROUP];
        for lane in 0..GROUP {
            (assets[lane], slides[lane]) = (turns[lane].assets.load(simd), turns[lane].slides);
            forces[lane] = sums[lane].forces.load(simd);
            energies[lane] = sums[lane].energies.load(simd);
        }
        let [vx, vy, purse, headroom] = to_columns(assets);
        let [fx, fy, cx, cy] = to_columns(forces);
        let [friction_loss, released, ..] = to_columns(energies);

        let Rules { dt, drag, conserve, fuel, fuel_start, .. } = model.rules;
        let (half_step, damping) = (0.5 * dt, 1.0 / (1.0 + 0.5 * dt * drag));
        let pushed = add_scaled([vx, vy], vx.constant(half_step), [fx, fy]);
        let coasting = scaled(vx.constant(damping), pushed);
        let boost = scaled(vx.constant(half_step * damping), [cx, cy]);
        let price = scaled(vx.constant(conserve * dt), [cx, cy]);
        let funds = funds(&model.rules, purse, load(simd, &slides), released, friction_loss);
        let mut throttle =
            model.throttle(dot(price, coasting), dot(price, boost), funds + headroom);
        if fuel {
            throttle = throttle.min(purse.max(vx.constant(0.0)) / vx.constant(fuel_start));
        }
        turns.iter_mut().zip(*throttle.0).for_each(|(turn, throttle)| turn.throttle = throttle);
        add_scaled(coasting, throttle, boost)
    }

    /// Books the step, and returns the body after it.
    #[inline(always)]
    pub(super) fn settle(
        &self,
        model: &Model,
        body: &Body,
        sums: &Sums,
        mean: [f64; 2],
        tally: &mut Tally,
    ) -> Body {
        let rules = &model.rules;
        let Rules { dt, conserve, .. } = *rules;
        let chase_power = dot(sums.chase(), mean);
        let work = self.throttle * dt * chase_power;
        let [.., purse, headroom] = self.assets.0;
        let balance = funds(rules, purse, self.slides, sums.released(), sums.friction_loss())
            - conserve * work;
        let mut purse =
            Number::min(balance, if rules.fuel { rules.fuel_capacity } else { headroom });
        tally.spill.add(balance - purse);
        tally.drag.add(rules.drag * dt * dot(mean, mean));
        tally.chase_work.add(Number::max(work, 0.0));
        if !rules.throttle && purse < -headroom {
            tally.unpaid.add(-headroom - purse);
            purse = -headroom;
        }
        if self.slides == 0.0 {
            tally.kick.add(-sums.released());
        }
        if sums.sun() != 0.0 {
            tally.sun.add(sums.sun());
        }
        if conserve < 1.0 {
            tally.drive.add((1.0 - conserve) * work);
            tally.friction.add((1.0 - conserve) * dt * sums.friction_loss());
        }
        if rules.fuel {
            tally.feed.add(rules.feed * dt);
        }

        let gain = scaled(2.0, add_scaled(mean, -1.0, body.velocity));
        let mut next = Body {
            velocity: add_scaled(body.velocity, 1.0, gain),
            accelerations: [gain.map(|gain| gain / dt), body.accelerations[0]],
            hue: self.hue,
            purse,
            battery: self.battery,
            powers: [conserve * (chase_power - sums.friction_loss()), body.powers[0]],
            gradients: [next_gradient(sums, body.gradients[0]), body.gradients[0]],
            stalled: self.throttle < STALL,
            ..*body
        };
        next.travel(scaled(dt, mean), model.size);
        next
    }
}
