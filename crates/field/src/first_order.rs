//! The first-order schemes, for comparison with the reference step.

use alloc::vec::Vec;
use core::f64::consts::TAU;

use crate::ledger::Tally;
use crate::model::{Model, STALL};
use crate::particle::{Body, add_scaled, dot, scaled, wrap};
use crate::stiffness::{MAX_MOVE, Symptom};
use crate::survey::Survey;
use crate::{Flows, Forces, Rules, Scheme};

#[derive(Debug, Default)]
pub(crate) struct FirstOrder {
    survey: Survey,
    forces: Vec<Forces>,
    trial_hues: Vec<f64>,
    /// For each particle, the change of the potential at its trial hue, and the gradient there.
    trials: Vec<(f64, f64)>,
}

/// A particle's payments as functions of its throttle.
struct Motion<'a> {
    rules: &'a Rules,
    forces: &'a Forces,
    velocity: [f64; 2],
}

impl Motion<'_> {
    fn acceleration(&self, throttle: f64) -> [f64; 2] {
        add_scaled(
            self.forces.coasting(self.velocity, self.rules.drag),
            throttle,
            self.forces.chase,
        )
    }

    /// How far into the step the velocity is taken that payments use.
    fn lead(&self) -> f64 {
        if self.rules.scheme == Scheme::Baseline { 0.0 } else { 0.5 * self.rules.dt }
    }

    fn paying_velocity(&self, throttle: f64) -> [f64; 2] {
        add_scaled(self.velocity, self.lead(), self.acceleration(throttle))
    }

    fn chase_power(&self, throttle: f64) -> f64 {
        throttle * dot(self.forces.chase, self.paying_velocity(throttle))
    }

    fn friction_loss(&self, throttle: f64) -> f64 {
        let correction = self.lead() * dot(self.forces.friction, self.acceleration(throttle));
        self.forces.friction_loss - correction
    }

    fn power(&self, throttle: f64) -> f64 {
        self.rules.conserve * (self.chase_power(throttle) - self.friction_loss(throttle))
    }
}

impl FirstOrder {
    /// Steps `bodies` in place.
    pub(crate) fn step(
        &mut self,
        model: &Model,
        step: u64,
        bodies: &mut [Body],
    ) -> Result<Flows, Symptom> {
        let mut tally = Tally::default();
        let Rules { dt, conserve, drag, scheme, .. } = model.rules;
        self.survey.find_in_order(model, bodies);
        tally.kick.add(self.change(model, bodies, |body| {
            let hue = wrap(body.hue + model.kick(body, step)?, TAU);
            Some(Body { hue, ..*body })
        }));
        tally.sun.add(self.change(model, bodies, |body| {
            let battery = model.battery_at(body.position);
            (battery != body.battery).then_some(Body { battery, ..*body })
        }));

        self.survey.forces(model, bodies, &mut self.forces);
        for (forces, body) in self.forces.iter_mut().zip(&*bodies) {
            forces.power =
                Motion { rules: &model.rules, forces, velocity: body.velocity }.power(1.0);
            forces.hue_rate = model.hue_rate(forces.power, forces.hue_gradient);
        }
        if scheme == Scheme::Newton {
            self.try_hues(model, bodies);
            for (forces, &(change, gradient)) in self.forces.iter_mut().zip(&self.trials) {
                if gradient * forces.hue_gradient > 0.0 {
                    let cap = model.hue_cap(forces.hue_gradient);
                    let corrected = forces.hue_rate - (change / dt + forces.power) / gradient;
                    forces.hue_rate = corrected.clamp(-cap, cap);
                }
            }
            self.try_hues(model, bodies);
        }

        for (index, (body, forces)) in bodies.iter_mut().zip(&self.forces).enumerate() {
            let motion = Motion { rules: &model.rules, forces, velocity: body.velocity };
            let paid = match scheme {
                Scheme::Newton => -self.trials[index].0 / dt,
                _ => -forces.hue_rate * forces.hue_gradient,
            };
            let throttle = model.throttle(
                conserve * dot(forces.chase, motion.paying_velocity(0.0)),
                conserve * motion.lead() * dot(forces.chase, forces.chase),
                paid + conserve * motion.friction_loss(1.0),
            );
            let (shortfall, work) =
                ((motion.power(throttle) - paid) * dt, motion.chase_power(throttle) * dt);
            tally.unpaid.add(shortfall.max(0.0));
            tally.spill.add((-shortfall).max(0.0));
            tally.drive.add((1.0 - conserve) * work);
            tally.chase_work.add(work.max(0.0));
            tally.friction.add((1.0 - conserve) * motion.friction_loss(throttle) * dt);
            tally.drag.add(drag * dot(body.velocity, motion.paying_velocity(throttle)) * dt);

            body.velocity = add_scaled(body.velocity, dt, motion.acceleration(throttle));
            let travel = scaled(dt, body.velocity);
            if !(0.0..=MAX_MOVE * MAX_MOVE).contains(&dot(travel, travel)) {
                return Err(Symptom::Runaway);
            }
            body.travel(travel, model.size);
            body.hue = wrap(body.hue + forces.hue_rate * dt, TAU);
            body.stalled = throttle < STALL;
        }
        Ok(tally.flows())
    }

    /// Replaces the bodies that `change` has a new state for, and returns the potential's gain.
    fn change(
        &mut self,
        model: &Model,
        bodies: &mut [Body],
        change: impl Fn(&Body) -> Option<Body>,
    ) -> f64 {
        if bodies.iter().all(|body| change(body).is_none()) {
            return 0.0;
        }
        let before = self.survey.potential(model, bodies);
        bodies.iter_mut().for_each(|body| *body = change(body).unwrap_or(*body));
        self.survey.potential(model, bodies) - before
    }

    /// Moves each hue on its own, while all the others stay.
    fn try_hues(&mut self, model: &Model, bodies: &[Body]) {
        let moved = |(body, forces): (&Body, &Forces)| body.hue + forces.hue_rate * model.rules.dt;
        self.trial_hues.clear();
        self.trial_hues.extend(bodies.iter().zip(&self.forces).map(|both| wrap(moved(both), TAU)));
        self.trials.clear();
        self.trials.resize(bodies.len(), (0.0, 0.0));
        self.survey.visit(model, bodies, Some(&self.trial_hues), &mut |contact| {
            for (end, (coupling, slope)) in contact.ends.into_iter().zip(contact.trials) {
                self.trials[end].0 += contact.shapes.store * (coupling - contact.coupling);
                self.trials[end].1 += contact.shapes.store * slope;
            }
        });
    }
}
