//! Changes to a running world. What each does to the energy is booked.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::f64::consts::TAU;

use rotifer_math::{Number, sin_cos};

use crate::backend::is_debt_reset_due;
use crate::energy::Meter;
use crate::limits::{SANE, capacity, check_crowding};
use crate::model::Model;
use crate::particle::{Body, add_scaled, dot, offset, wrap};
use crate::stiffness::Audit;
use crate::survey::Survey;
use crate::{Error, MAX_SIDE, Particle, Range, Rules, Scheme, World};

/// The reach of a brush. It continues across the world's edges.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct Disc {
    /// Its middle.
    pub centre: [f64; 2],
    /// Its radius.
    pub radius: f64,
}

/// A change to a running world, made between steps by [`World::edit`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case", deny_unknown_fields))]
pub enum Edit {
    /// Replaces the rules.
    Rules(Rules),
    /// Scatters new particles, at rest, over a disc.
    Add {
        /// Where they go.
        disc: Disc,
        /// How many.
        count: usize,
        /// Their hue, or `None` for random ones.
        hue: Option<f64>,
    },
    /// Adds these very particles.
    Place(Vec<Particle>),
    /// Removes the particles in a disc.
    Remove(Disc),
    /// Adds to the velocity of the particles in a disc.
    Push {
        /// Whom it pushes.
        disc: Disc,
        /// The velocity that each gains.
        velocity: [f64; 2],
        /// The speed that each also gains away from the centre. A negative one pulls.
        outward: f64,
    },
}

impl Disc {
    /// A disc that holds all of `particles`, if there are any.
    pub fn holding(particles: &[Particle]) -> Option<Self> {
        let centre = particles.first()?.position;
        let distance = |other: &Particle| {
            let apart = add_scaled(other.position, -1.0, centre);
            Number::sqrt(dot(apart, apart))
        };
        let radius = particles.iter().map(distance).fold(0.0, f64::max).min(MAX_SIDE) + 0.1;
        Some(Self { centre, radius })
    }

    fn checked(self, size: [f64; 2]) -> Result<Self, Error> {
        self.centre.iter().try_for_each(|&x| SANE.check("edit.centre", x))?;
        Range::Positive(1e6).check("edit.radius", self.radius)?;
        Ok(Self { centre: [0, 1].map(|axis| wrap(self.centre[axis], size[axis])), ..self })
    }

    fn holds(&self, body: &Body, margin: f64, size: [f64; 2]) -> bool {
        let apart = offset(self.centre, body.position, size);
        dot(apart, apart) <= (self.radius + margin) * (self.radius + margin)
    }
}

impl World {
    /// Applies an edit, and books the change of energy as injected.
    ///
    /// # Errors
    ///
    /// If a value is out of range, or the world would be too crowded. It then stays as it was.
    pub fn edit(&mut self, edit: &Edit) -> Result<(), Error> {
        let size = self.size();
        match *edit {
            Edit::Rules(ref rules) => self.replace_rules(rules),
            Edit::Add { disc, count, hue } => self.add(disc.checked(size)?, count, hue),
            Edit::Place(ref particles) => self.place(particles),
            Edit::Remove(disc) => {
                let disc = disc.checked(size)?;
                self.brush(disc, |near| near.retain(|body| !disc.holds(body, 0.0, size)))
            }
            Edit::Push { disc, velocity, outward } => {
                self.push(disc.checked(size)?, velocity, outward)
            }
        }
    }

    fn replace_rules(&mut self, rules: &Rules) -> Result<(), Error> {
        if rules == self.rules() {
            return Ok(());
        }
        let model = Arc::new(Model::new(self.size(), self.model.seed, rules.clone())?);
        let before = self.ledger();
        if rules.fuel != self.rules().fuel
            || rules.scheme != Scheme::Reference
            || is_debt_reset_due(&before.energy, self.len())
        {
            self.state.bodies.iter_mut().for_each(|body| body.purse = Body::first_purse(rules));
        }
        // Batteries take their new size in the next step, which books it.
        self.model = model;
        self.state.totals.edits += self.ledger().energy.total() - before.energy.total();
        Survey::default().restart(&self.model, &mut self.state.bodies, |_| true);
        // New rules are not blamed for the errors of the old, or a stopped world could never go on.
        self.state.audit = Audit::of(&before);
        self.state.rules_step = self.state.step;
        Ok(())
    }

    fn add(&mut self, disc: Disc, count: usize, hue: Option<f64>) -> Result<(), Error> {
        let model = self.model.clone();
        SANE.check("edit.hue", hue.unwrap_or_default())?;
        let place = |[area, turn]: [f64; 2]| {
            let (sin, cos) = sin_cos(TAU * turn);
            add_scaled(disc.centre, disc.radius * Number::sqrt(area), [cos, sin])
        };
        self.admit(disc, count, |_, id| {
            let particle = model.newborn(id, place);
            Particle { hue: hue.unwrap_or(particle.hue), ..particle }
        })
    }

    fn place(&mut self, particles: &[Particle]) -> Result<(), Error> {
        particles.iter().enumerate().try_for_each(|(index, particle)| particle.check(index))?;
        let Some(disc) = Disc::holding(particles) else { return Ok(()) };
        let disc = disc.checked(self.size())?;
        self.admit(disc, particles.len(), |index, _| particles[index])
    }

    /// Adds `count` particles that lie in `disc`, each made from its number among them and its id.
    fn admit(
        &mut self,
        disc: Disc,
        count: usize,
        particle: impl Fn(usize, u32) -> Particle,
    ) -> Result<(), Error> {
        let (model, first_id) = (self.model.clone(), self.state.next_id);
        let room = (capacity(model.size) - self.len() as f64).min((u32::MAX - first_id).into());
        Range::Closed(0.0, room).check("edit.count", count as f64)?;
        let ids = first_id..first_id + count as u32;
        let body = |(index, id)| Body::new(particle(index, id), id, model.size, &model.rules);
        let born = ids.clone().enumerate().map(body);
        self.brush(disc, |near| near.extend(born))?;
        self.state.next_id = ids.end;
        Ok(())
    }

    fn push(&mut self, disc: Disc, velocity: [f64; 2], outward: f64) -> Result<(), Error> {
        velocity.iter().try_for_each(|&x| SANE.check("edit.velocity", x))?;
        SANE.check("edit.outward", outward)?;
        let size = self.size();
        self.brush(disc, |near| {
            for body in near.iter_mut().filter(|body| disc.holds(body, 0.0, size)) {
                let away = offset(disc.centre, body.position, size);
                let distance = Number::sqrt(dot(away, away));
                let away = away.map(|x| if distance > 0.0 { x / distance } else { 0.0 });
                body.velocity = add_scaled(add_scaled(body.velocity, 1.0, velocity), outward, away);
            }
        })
    }

    /// Applies a change that stays within `disc`. Forces change up to one range beyond it and depend
    /// on particles up to two, so only those are surveyed.
    fn brush(&mut self, disc: Disc, change: impl FnOnce(&mut Vec<Body>)) -> Result<(), Error> {
        let (model, bodies) = (&*self.model, &mut self.state.bodies);
        let is_near = |body: &Body| disc.holds(body, 2.0, model.size);
        let mut near: Vec<Body> = bodies.iter().copied().filter(is_near).collect();
        let mut meter = Meter::default();
        let before = meter.energy(model, &near).total();
        change(&mut near);
        check_crowding(&near, &mut Vec::new())?;
        Survey::default().restart(model, &mut near, |body| disc.holds(body, 1.0, model.size));
        self.state.totals.edits += meter.energy(model, &near).total() - before;
        bodies.retain(|body| !is_near(body));
        bodies.append(&mut near);
        Ok(())
    }
}
