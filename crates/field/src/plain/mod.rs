//! The reference step, written the obvious way.

mod cells;
mod formulas;

use alloc::vec::Vec;
use core::f64::consts::TAU;
use core::ops::Range;

use rotifer_math::Number;

use self::cells::Cells;
use self::formulas::{Formulas, Hue};
use crate::model::Model;
use crate::particle::{Body, add_scaled, dot, offset, scaled, wrap};
use crate::{Flows, Rules, World};

/// The reference scheme in plain scalar `f64` on a cell list, with each particle gathering from its
/// neighbours. It is what tests compare [`World::step`] to, and what benchmarks time it against.
///
/// It agrees with the engine within rounding. It ignores `scheme`, does not notice stiff settings and
/// makes no promise about bits.
#[derive(Debug)]
pub struct PlainStepper {
    formulas: Formulas,
    cells: Cells,
    moves: Vec<Move>,
    neighbours: Vec<Neighbour>,
    means: Vec<[f64; 2]>,
    sweeps: Vec<Sweep>,
}

#[derive(Debug)]
struct Move {
    hues: [Hue; 2],
    new_hue: f64,
    battery: f64,
    headroom: f64,
    kicked: bool,
    neighbours: Range<usize>,
}

#[derive(Debug)]
struct Neighbour {
    index: usize,
    offset: [f64; 2],
    distance: f64,
    core: f64,
    envelope: f64,
    coupling: f64,
    chase: f64,
    sun: f64,
    share: f64,
    coupling_slope: f64,
}

#[derive(Debug, Default)]
struct Sweep {
    chase: [f64; 2],
    friction_loss: f64,
    released: f64,
    gradient: f64,
    sun: f64,
    throttle: f64,
    mean: [f64; 2],
}

impl PlainStepper {
    /// A stepper that is ready for this world's rules.
    pub fn new(world: &World) -> Self {
        Self {
            formulas: Formulas::new(world.rules()),
            cells: Cells::default(),
            moves: Vec::new(),
            neighbours: Vec::new(),
            means: Vec::new(),
            sweeps: Vec::new(),
        }
    }

    /// Takes one step of `world`.
    pub fn step(&mut self, world: &mut World) {
        if self.formulas.rules != *world.rules() {
            *self = Self::new(world);
        }
        let (model, state) = (&*world.model, &mut world.state);
        self.move_hues(model, state.step, &mut state.bodies, &mut state.totals);
        self.find_neighbours(model, &state.bodies);
        for _ in 0..model.rules.sweeps {
            self.sweeps.clear();
            for (i, body) in state.bodies.iter().enumerate() {
                let sweep = self.sweep(i, body);
                self.sweeps.push(sweep);
            }
            self.means.clear();
            self.means.extend(self.sweeps.iter().map(|sweep| sweep.mean));
        }
        self.settle(model, &mut state.bodies, &mut state.totals);
        state.step += 1;
        state.time += model.rules.dt;
    }

    fn move_hues(&mut self, model: &Model, step: u64, bodies: &mut [Body], totals: &mut Flows) {
        let Rules { dt, slew, guard, fuel, feed, .. } = model.rules;
        self.moves.clear();
        self.means.clear();
        for body in bodies {
            let gradient = 1.5 * body.gradients[0] - 0.5 * body.gradients[1];
            let power = 2.0 * body.powers[0] - body.powers[1] - body.purse / dt;
            let cap = if fuel { 0.0 } else { slew * (gradient.abs() / guard).min(1.0) };
            let rate = if gradient == 0.0 { 0.0 } else { (-power / gradient).max(-cap).min(cap) };
            if fuel {
                body.purse += feed * dt;
                totals.feed += feed * dt;
            }
            let kick = model.kick(body, step);
            let new_hue = wrap(body.hue + kick.unwrap_or(rate * dt), TAU);
            self.moves.push(Move {
                hues: [Hue::new(body.hue), Hue::new(new_hue)],
                new_hue,
                battery: model.battery_at(body.position),
                headroom: (cap - rate.abs()) * gradient.abs() * dt,
                kicked: kick.is_some(),
                neighbours: 0..0,
            });
            self.means.push(body.predicted_velocity(dt));
        }
    }

    fn find_neighbours(&mut self, model: &Model, bodies: &[Body]) {
        let (formulas, dt) = (&self.formulas, model.rules.dt);
        let top_speed = Number::sqrt(self.means.iter().map(|&v| dot(v, v)).fold(0.0, f64::max));
        self.cells.fill(bodies, model.size, 1.0 + 2.0 * top_speed * dt);
        self.neighbours.clear();
        for (i, body) in bodies.iter().enumerate() {
            let first = self.neighbours.len();
            self.cells.visit(body.position, |j| {
                let apart = offset(body.position, bodies[j].position, model.size);
                let later = add_scaled(apart, dt, add_scaled(self.means[j], -1.0, self.means[i]));
                if j == i || (dot(apart, apart) >= 1.0 && dot(later, later) >= 1.0) {
                    return;
                }
                let (own, other) = (&self.moves[i], &self.moves[j]);
                let old_battery = (body.battery + bodies[j].battery) / 2.0;
                let new_battery = (own.battery + other.battery) / 2.0;
                let law = |a: usize, b: usize| formulas.law(&own.hues[a], &other.hues[b]);
                let (start, end) = (law(0, 0), law(1, 1));
                let coupling = |battery: f64, (bond, chase)| battery * formulas.store(chase) - bond;
                let mean = |values| coupling((old_battery + new_battery) / 2.0, values);
                let (bond_slope, chase_slope) = formulas.law_slopes(&own.hues[1], &other.hues[1]);
                let distance = Number::sqrt(dot(apart, apart));
                self.neighbours.push(Neighbour {
                    index: j,
                    offset: apart,
                    distance,
                    core: formulas.core(distance).0,
                    envelope: formulas.envelopes(distance).0,
                    coupling: (coupling(old_battery, start) + coupling(new_battery, end)) / 2.0,
                    chase: (start.1 + end.1) / 2.0,
                    sun: (formulas.store(start.1) + formulas.store(end.1)) / 2.0
                        * (new_battery - old_battery),
                    share: (mean(law(1, 0)) - mean(start) + mean(end) - mean(law(0, 1))) / 2.0,
                    coupling_slope: new_battery * formulas.store_slope(end.1) * chase_slope
                        - bond_slope,
                });
            });
            self.moves[i].neighbours = first..self.neighbours.len();
        }
    }

    fn sweep(&self, i: usize, body: &Body) -> Sweep {
        let (formulas, rules, own) = (&self.formulas, &self.formulas.rules, &self.moves[i]);
        let Rules { dt, conserve, bond_friction, .. } = *rules;
        let (mut force, mut sweep) = ([0.0; 2], Sweep::default());
        for pair in &self.neighbours[own.neighbours.clone()] {
            let relative = add_scaled(self.means[pair.index], -1.0, self.means[i]);
            let end = add_scaled(pair.offset, dt, relative);
            let (r, end_r) = (pair.distance, Number::sqrt(dot(end, end)));
            let scale = if r + end_r > 0.0 { 1.0 / (r + end_r) } else { 0.0 };
            let direction = scaled(scale, add_scaled(pair.offset, 1.0, end));
            let (_, envelope_slope, grip) = formulas.envelopes((r + end_r) / 2.0);
            let end_envelope = formulas.envelopes(end_r).0;
            let slope = if (end_r - r).abs() > 1e-6 {
                let core = formulas.core(end_r).0 - pair.core;
                (core + pair.coupling * (end_envelope - pair.envelope)) / (end_r - r)
            } else {
                formulas.core((r + end_r) / 2.0).1 + pair.coupling * envelope_slope
            };
            let (stretching, envelope) =
                (dot(relative, direction), (pair.envelope + end_envelope) / 2.0);
            force = add_scaled(force, slope + bond_friction * grip * stretching, direction);
            sweep.chase = add_scaled(sweep.chase, rules.chase * pair.chase * grip, direction);
            sweep.friction_loss += 0.5 * bond_friction * grip * stretching * stretching;
            sweep.released -= envelope * pair.share;
            sweep.gradient += end_envelope * pair.coupling_slope;
            sweep.sun += 0.5 * envelope * pair.sun;
        }

        let z = 1.0 + rules.drag * dt / 2.0;
        let y = scaled(1.0 / z, add_scaled(body.velocity, dt / 2.0, force));
        let c = scaled(dt / (2.0 * z), sweep.chase);
        let (linear, square) =
            (conserve * dt * dot(sweep.chase, y), conserve * dt * dot(sweep.chase, c));
        let income =
            conserve * sweep.friction_loss * dt + if own.kicked { 0.0 } else { sweep.released };
        let budget = (body.purse + income + own.headroom).max(0.0);
        sweep.throttle = if !rules.throttle || linear + square <= budget {
            1.0
        } else {
            let root = Number::sqrt(linear * linear + 4.0 * square * budget);
            if linear > 0.0 {
                2.0 * budget / (linear + root)
            } else {
                (root - linear) / (2.0 * square)
            }
        };
        if rules.fuel {
            sweep.throttle = sweep.throttle.min(body.purse.max(0.0) / rules.fuel_start);
        }
        Sweep { mean: add_scaled(y, sweep.throttle, c), ..sweep }
    }

    fn settle(&self, model: &Model, bodies: &mut [Body], totals: &mut Flows) {
        let Rules { dt, conserve, drag, throttle, fuel, fuel_capacity, .. } = model.rules;
        for ((body, own), sweep) in bodies.iter_mut().zip(&self.moves).zip(&self.sweeps) {
            let work = sweep.throttle * dt * dot(sweep.chase, sweep.mean);
            body.purse += conserve * (sweep.friction_loss * dt - work);
            if own.kicked {
                totals.kick -= sweep.released;
            } else {
                body.purse += sweep.released;
            }
            let ceiling = if fuel { fuel_capacity } else { own.headroom };
            if body.purse > ceiling {
                totals.spill += body.purse - ceiling;
                body.purse = ceiling;
            } else if !throttle && body.purse < -own.headroom {
                totals.unpaid += -own.headroom - body.purse;
                body.purse = -own.headroom;
            }
            totals.sun += sweep.sun;
            totals.drive += (1.0 - conserve) * work;
            totals.friction += (1.0 - conserve) * sweep.friction_loss * dt;
            totals.drag += drag * dot(sweep.mean, sweep.mean) * dt;
            totals.chase_work += work.max(0.0);

            let velocity = add_scaled(scaled(2.0, sweep.mean), -1.0, body.velocity);
            let acceleration = scaled(1.0 / dt, add_scaled(velocity, -1.0, body.velocity));
            body.accelerations = [acceleration, body.accelerations[0]];
            body.powers =
                [conserve * (dot(sweep.chase, sweep.mean) - sweep.friction_loss), body.powers[0]];
            body.gradients = [sweep.gradient, body.gradients[0]];
            (body.velocity, body.hue, body.battery) = (velocity, own.new_hue, own.battery);
            body.stalled = sweep.throttle < 0.5;
            body.travel(scaled(dt, sweep.mean), model.size);
        }
    }
}
