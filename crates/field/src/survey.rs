//! The forces of a state, apart from the step.

use alloc::vec::Vec;

use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{dispatch, f64x8};
use rotifer_math::{Lanes, Number};

use crate::Shapes;
use crate::energy::Potential;
use crate::law::{HuePair, Quad};
use crate::model::Model;
use crate::particle::{Body, add_scaled, dot, offset, scaled};
use crate::search::Search;

/// What acts on one particle at one instant, before any throttle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Forces {
    /// The force of the potential.
    pub conservative: [f64; 2],
    /// The force of the chase.
    pub chase: [f64; 2],
    /// The force of bond friction.
    pub friction: [f64; 2],
    /// The particle's half of the power that friction takes from its bonds.
    pub friction_loss: f64,
    /// The derivative of the potential by the particle's hue.
    pub hue_gradient: f64,
    /// The power asked of the battery.
    pub power: f64,
    /// The rate of hue that pays for it, as far as the cap allows.
    pub hue_rate: f64,
}

impl Forces {
    /// Everything but the chase.
    pub(crate) fn coasting(&self, velocity: [f64; 2], drag: f64) -> [f64; 2] {
        add_scaled(add_scaled(self.conservative, 1.0, self.friction), -drag, velocity)
    }
}

/// Two particles in range of each other.
pub(crate) struct Contact {
    pub(crate) ends: [usize; 2],
    /// The unit vector from the first to the second, or zero if they coincide.
    pub(crate) direction: [f64; 2],
    pub(crate) distance: f64,
    pub(crate) shapes: Shapes<f64>,
    /// The chase coefficient of the first towards the second.
    pub(crate) chase: f64,
    /// What multiplies the store's envelope in the pair's energy.
    pub(crate) coupling: f64,
    /// For each end, the coupling if that end alone had its trial hue, and the derivative by that hue.
    pub(crate) trials: [(f64, f64); 2],
}

/// The pairs of a state. Reuse one to reuse its memory.
#[derive(Debug, Default)]
pub(crate) struct Survey {
    search: Search,
    tints: Vec<Quad>,
    potential: Potential,
}

impl Survey {
    /// Sorts the bodies by id and finds their pairs in order, so that plain sums are reproducible.
    pub(crate) fn find_in_order(&mut self, model: &Model, bodies: &mut [Body]) {
        bodies.sort_unstable_by_key(|body| body.id);
        for (axis, column) in self.search.points.iter_mut().enumerate() {
            column.clear();
            column.extend(bodies.iter().map(|body| body.position[axis] as f32));
        }
        self.search.run(model.size, 1.0);
        self.search.orient(bodies);
        self.search.pairs.sort_unstable_by_key(|&[i, j]| u64::from(i) << 32 | u64::from(j));
    }

    /// Visits the pairs last found. Without `trial_hues`, the trial hues are the present ones.
    pub(crate) fn visit(
        &mut self,
        model: &Model,
        bodies: &[Body],
        trial_hues: Option<&[f64]>,
        visit: &mut dyn FnMut(&Contact),
    ) {
        let length = model.law.tint_length();
        self.tints.resize(bodies.len() * length, Quad::default());
        dispatch!(rotifer_math::default_level(), simd => {
            for (index, tint) in self.tints.chunks_exact_mut(length).enumerate() {
                let hue = bodies[index].hue;
                model.law.tint(simd, [hue, trial_hues.map_or(hue, |hues| hues[index])], tint);
            }
            for pairs in self.search.pairs.chunks(8) {
                let [mut x, mut y] = [[1.0; 8]; 2];
                for (lane, &[i, j]) in pairs.iter().enumerate() {
                    let (first, second) = (&bodies[i as usize], &bodies[j as usize]);
                    [x[lane], y[lane]] = offset(first.position, second.position, model.size);
                }
                let (x, y) = (Lanes(f64x8::load_array(simd, x)), Lanes(f64x8::load_array(simd, y)));
                let (distance, zero) = (dot([x, y], [x, y]).sqrt(), x.constant(0.0));
                let x = zero.if_below(distance, x / distance, zero);
                let y = zero.if_below(distance, y / distance, zero);
                let shapes = model.radial.at(distance);
                for (lane, pair) in pairs.iter().enumerate().filter(|&(at, _)| distance.0[at] < 1.0) {
                    let (i, j) = (pair[0] as usize, pair[1] as usize);
                    let (first, second) = (&self.tints[i * length..], &self.tints[j * length..]);
                    let hues = HuePair::new(simd, &first[..length], &second[..length]);
                    let battery = 0.5 * (bodies[i].battery + bodies[j].battery);
                    let coupling = |chase: f64, bond: f64, slopes: [f64; 4]| {
                        let (store, store_slope) = model.store(chase);
                        (battery * store - bond, battery * store_slope * slopes[0] - slopes[2])
                    };
                    visit(&Contact {
                        ends: [i, j],
                        direction: [x.0[lane], y.0[lane]],
                        distance: distance.0[lane],
                        shapes: shapes.map(|shape| shape.0[lane]),
                        chase: hues.old[0],
                        coupling: coupling(hues.old[0], hues.old[2], [0.0; 4]).0,
                        trials: [
                            coupling(hues.new[0], hues.new[2], *hues.slopes[0]),
                            coupling(-hues.old[1], hues.old[3], *hues.slopes[1]),
                        ],
                    });
                }
            }
        });
    }

    /// The potential energy of the pairs last found.
    pub(crate) fn potential(&mut self, model: &Model, bodies: &[Body]) -> f64 {
        self.potential.of(model, bodies, &self.search.pairs).value()
    }

    /// Replaces `all` with the forces of the pairs last found.
    pub(crate) fn forces(&mut self, model: &Model, bodies: &[Body], all: &mut Vec<Forces>) {
        let rules = &model.rules;
        all.clear();
        all.resize(bodies.len(), Forces::default());
        self.visit(model, bodies, None, &mut |contact| {
            let Contact { ends: [i, j], direction, shapes, coupling, .. } = *contact;
            let stretching =
                dot(add_scaled(bodies[j].velocity, -1.0, bodies[i].velocity), direction);
            let pull = shapes.core_slope + coupling * shapes.store_slope;
            let friction = rules.bond_friction * shapes.grip * stretching;
            let chase = rules.chase * contact.chase * shapes.grip;
            for (end, (_, slope), sign) in
                [(i, contact.trials[0], 1.0), (j, contact.trials[1], -1.0)]
            {
                let (forces, towards) = (&mut all[end], scaled(sign, direction));
                forces.conservative = add_scaled(forces.conservative, pull, towards);
                forces.friction = add_scaled(forces.friction, friction, towards);
                forces.chase = add_scaled(forces.chase, chase, direction);
                forces.friction_loss += 0.5 * friction * stretching;
                forces.hue_gradient += shapes.store * slope;
            }
        });
        for (forces, body) in all.iter_mut().zip(bodies) {
            forces.power =
                rules.conserve * (dot(forces.chase, body.velocity) - forces.friction_loss);
            forces.hue_rate = model.hue_rate(forces.power, forces.hue_gradient);
        }
    }

    /// Sorts the bodies by id, and starts the histories of the `chosen` ones from the present forces.
    pub(crate) fn restart(
        &mut self,
        model: &Model,
        bodies: &mut [Body],
        chosen: impl Fn(&Body) -> bool,
    ) {
        let mut all = Vec::new();
        self.find_in_order(model, bodies);
        self.forces(model, bodies, &mut all);
        for (body, forces) in bodies.iter_mut().zip(all).filter(|(body, _)| chosen(body)) {
            let coasting = forces.coasting(body.velocity, model.rules.drag);
            body.accelerations = [add_scaled(coasting, 1.0, forces.chase); 2];
            body.powers = [forces.power; 2];
            body.gradients = [forces.hue_gradient; 2];
        }
    }
}
