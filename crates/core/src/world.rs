use alloc::sync::Arc;
use core::fmt::Display;

use rotifer_math::simd::Level;

use crate::error::check_range;
use crate::step::{Physics, Scratch};
use crate::{AnyLaw, Arena, Boundary, Error, Laws, Particle, Particles, Rules, Start};

/// The largest coordinate or speed that a world accepts from outside.
pub(crate) const MAX_MAGNITUDE: f32 = 1e18;

/// A Particle Life world. A clone holds the state but no scratch space, and continues with the same
/// bits as the original.
#[derive(Clone, Debug)]
pub struct World {
    pub(crate) physics: Arc<Physics>,
    pub(crate) particles: Particles,
    step_count: u64,
    level: Level,
    scratch: Scratch,
}

impl World {
    /// A world with no particles yet.
    ///
    /// # Errors
    ///
    /// If a value is out of range, or `laws` lacks the rules' law.
    pub fn new(arena: Arena, rules: Rules, laws: &Laws) -> Result<Self, Error> {
        Ok(Self {
            particles: Particles::new(arena.dimensions()),
            physics: Arc::new(Physics::new(arena, rules, laws)?),
            step_count: 0,
            level: rotifer_math::default_level(),
            scratch: Scratch::default(),
        })
    }

    /// Adds the particles of a recipe.
    ///
    /// # Errors
    ///
    /// If the recipe does not suit the rules, or there would be too many particles.
    pub fn populate(&mut self, start: &Start, seed: u64) -> Result<(), Error> {
        start.check(self.rules().species())?;
        self.particles.reserve("start.count", start.count)?;
        for particle in start.particles(self.arena(), self.rules().species(), seed) {
            self.admit(particle);
        }
        Ok(())
    }

    /// Adds one particle, and returns its id. One that lies outside meets the boundary at once.
    ///
    /// # Errors
    ///
    /// If a number is not finite, the species is past the matrix, or the world is full.
    #[inline]
    pub fn add(&mut self, particle: Particle) -> Result<u32, Error> {
        let numbers = particle.position.into_iter().chain(particle.velocity);
        for (key, value) in ["x", "y", "z", "vx", "vy", "vz"].into_iter().zip(numbers) {
            check_range(key, value, -MAX_MAGNITUDE..=MAX_MAGNITUDE)?;
        }
        check_species("species", particle.species, self.rules().species())?;
        self.particles.reserve("count", 1)?;
        self.admit(particle);
        Ok(self.particles.ids[self.particles.len() - 1])
    }

    #[inline]
    pub(crate) fn admit(&mut self, mut particle: Particle) {
        let Arena { size, boundary } = &self.physics.arena;
        for (axis, &side) in size.iter().enumerate() {
            boundary.confine(side, &mut particle.position[axis], &mut particle.velocity[axis]);
        }
        self.particles.push(particle);
    }

    /// Replaces all particles, with their ids, by those of another world or a saved one.
    ///
    /// # Errors
    ///
    /// If no run of this world could have left them so.
    pub fn set_particles(&mut self, particles: Particles) -> Result<(), Error> {
        particles.check(self.arena(), self.rules().species())?;
        self.particles = particles;
        Ok(())
    }

    /// Removes the particle with this id and returns it, if there is one.
    pub fn remove(&mut self, id: u32) -> Option<Particle> {
        let slot = self.particles.ids.iter().position(|&other| other == id)?;
        let particle = self.particles.get(slot);
        self.particles.swap_remove(slot);
        Some(particle)
    }

    /// Replaces the rules and the boundary, between steps.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new), and if the new matrix lacks a species that is in the world.
    pub fn set_rules(
        &mut self,
        rules: Rules,
        boundary: Boundary,
        laws: &Laws,
    ) -> Result<(), Error> {
        let highest = self.particles.species.iter().copied().max().unwrap_or(0);
        let rows = rules.species();
        if usize::from(highest) >= rows {
            let problem = format_args!("has {rows} rows, but the world holds species {highest}");
            return Err(Error::invalid("rules.matrix", problem));
        }
        let arena = Arena { boundary, ..self.arena().clone() };
        self.physics = Arc::new(Physics::new(arena, rules, laws)?);
        // A particle on a far wall is outside a torus.
        let Particles { positions, velocities, .. } = &mut self.particles;
        for (axis, &side) in self.physics.arena.size.iter().enumerate() {
            for (position, velocity) in positions[axis].iter_mut().zip(&mut velocities[axis]) {
                boundary.confine(side, position, velocity);
            }
        }
        Ok(())
    }

    /// Advances the world by [`Rules::dt`].
    ///
    /// # Errors
    ///
    /// If a speed would be infinite or undefined. The world then stays as it was.
    pub fn step(&mut self) -> Result<(), Error> {
        self.scratch.step(
            &self.physics,
            self.level,
            self.step_count as u32,
            &mut self.particles,
        )?;
        self.step_count = self.step_count.wrapping_add(1);
        Ok(())
    }

    /// The number of steps taken.
    pub fn step_count(&self) -> u64 {
        self.step_count
    }

    /// Sets the number of steps taken. [`Rounding`](crate::Rounding) depends on it, so a world that
    /// is restored from its particles needs it to continue with the same bits.
    pub fn set_step_count(&mut self, step_count: u64) {
        self.step_count = step_count;
    }

    /// A light copy: the same rules and the same ids to come, but no particles.
    pub fn without_particles(&self) -> Self {
        let (physics, particles) = (self.physics.clone(), self.particles.emptied());
        Self { physics, particles, scratch: Scratch::default(), ..*self }
    }

    /// This world with other particles, each under an id that this world has given out.
    ///
    /// # Errors
    ///
    /// If no run of this world could have left the particles so.
    pub fn with_particles(
        &self,
        particles: impl IntoIterator<Item = (u32, Particle)>,
    ) -> Result<Self, Error> {
        let (mut world, mut given) = (self.without_particles(), self.particles.emptied());
        particles.into_iter().for_each(|(id, particle)| given.insert(id, particle));
        world.set_particles(given)?;
        Ok(world)
    }

    /// Frees the buffers that steps reuse, which outweigh the particles. The next step makes new ones.
    pub fn release_scratch(&mut self) {
        self.scratch = Scratch::default();
    }

    /// Chooses the SIMD instructions to use. Results are the same at every level.
    pub fn set_level(&mut self, level: Level) {
        self.level = level;
    }

    /// The size and the boundary.
    pub fn arena(&self) -> &Arena {
        &self.physics.arena
    }

    /// The rules in force.
    pub fn rules(&self) -> &Rules {
        &self.physics.rules
    }

    /// The law that the rules name.
    pub fn law(&self) -> &AnyLaw {
        &self.physics.law
    }

    /// The particles.
    pub fn particles(&self) -> &Particles {
        &self.particles
    }
}

pub(crate) fn check_species(key: impl Display, species: u8, count: usize) -> Result<(), Error> {
    if usize::from(species) >= count {
        let last = count - 1;
        let problem = format_args!("is {species}, but the matrix has only species 0 to {last}");
        return Err(Error::invalid(key, problem));
    }
    Ok(())
}
