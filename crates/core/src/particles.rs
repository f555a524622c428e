use alloc::vec::Vec;

use rotifer_math::Digest;

use crate::world::check_species;
use crate::{Arena, Boundary, Error};

/// The most particles in a world.
pub const MAX_PARTICLES: usize = 100_000_000;

/// One particle. In 2D the third coordinates are 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Particle {
    /// Where it is.
    pub position: [f32; 3],
    /// How it moves, per second.
    pub velocity: [f32; 3],
    /// Its row and column in the matrix.
    pub species: u8,
}

impl Particle {
    /// A particle at rest, at two or three coordinates.
    pub fn at<const D: usize>(position: [f32; D], species: u8) -> Self {
        const { assert!(D == 2 || D == 3, "a position has 2 or 3 coordinates") };
        let position = core::array::from_fn(|axis| position.get(axis).copied().unwrap_or(0.0));
        Self { position, velocity: [0.0; 3], species }
    }
}

/// A world's particles, as one slice for each property.
///
/// Every step reorders the slices to keep neighbours together. Each particle has a lasting id, and
/// [`iter`](Self::iter) gives them in the order in which they were added.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Particles {
    pub(crate) positions: [Vec<f32>; 3],
    pub(crate) velocities: [Vec<f32>; 3],
    pub(crate) species: Vec<u8>,
    pub(crate) ids: Vec<u32>,
    dimensions: usize,
    next_id: u32,
}

impl Particles {
    pub(crate) fn new(dimensions: usize) -> Self {
        Self { dimensions, ..Self::default() }
    }

    /// The number of particles.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// The coordinates along the first `D` axes. In 2D a third slice is empty.
    pub fn positions<const D: usize>(&self) -> [&[f32]; D] {
        core::array::from_fn(|axis| self.positions[axis].as_slice())
    }

    /// The velocities along the first `D` axes. In 2D a third slice is empty.
    pub fn velocities<const D: usize>(&self) -> [&[f32]; D] {
        core::array::from_fn(|axis| self.velocities[axis].as_slice())
    }

    /// The species.
    pub fn species(&self) -> &[u8] {
        &self.species
    }

    /// The lasting ids, which count the particles ever added, from 0.
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    /// Each particle with its id, in the order of the ids.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (u32, Particle)> {
        self.slots_by_id()
            .into_iter()
            .map(|slot| (self.ids[slot as usize], self.get(slot as usize)))
    }

    fn slots_by_id(&self) -> Vec<u32> {
        const GONE: u32 = u32::MAX;
        // A table of all ids is much quicker than a sort, unless most are gone.
        if self.next_id as usize > 4 * self.len() {
            let mut slots: Vec<u32> = (0..self.len() as u32).collect();
            slots.sort_unstable_by_key(|&slot| self.ids[slot as usize]);
            return slots;
        }
        let mut slots = alloc::vec![GONE; self.next_id as usize];
        self.ids.iter().zip(0..).for_each(|(&id, slot)| slots[id as usize] = slot);
        slots.retain(|&slot| slot != GONE);
        slots
    }

    /// A fingerprint of every particle's bits and id, whatever order the slices are in.
    pub fn state_hash(&self) -> u64 {
        let particle_hash = |slot| {
            let Particle { position, velocity, species } = self.get(slot);
            let bits = |(x, v): (f32, f32)| u64::from(x.to_bits()) << 32 | u64::from(v.to_bits());
            let mut digest = Digest::new();
            digest.extend([u64::from(self.ids[slot]) << 8 | u64::from(species)]);
            digest.extend(position.into_iter().zip(velocity).take(self.dimensions).map(bits));
            digest.finish()
        };
        (0..self.len()).map(particle_hash).fold(0, u64::wrapping_add)
    }

    /// The particle at this place in the slices.
    ///
    /// # Panics
    ///
    /// If `slot` is past their end.
    #[inline]
    pub fn get(&self, slot: usize) -> Particle {
        let read = |column: &Vec<f32>| column.get(slot).copied().unwrap_or(0.0);
        Particle {
            position: self.positions.each_ref().map(read),
            velocity: self.velocities.each_ref().map(read),
            species: self.species[slot],
        }
    }

    /// Checks particles that come from outside, such as from a file.
    pub(crate) fn check(&self, arena: &Arena, species: usize) -> Result<(), Error> {
        let refuse = |problem| Err(Error::invalid("particles", problem));
        check_count("particles", self.len())?;
        let length = |axis| if axis < arena.dimensions() { self.len() } else { 0 };
        let fits = |columns: &[Vec<f32>; 3]| (0..3).all(|axis| columns[axis].len() == length(axis));
        let shaped = fits(&self.positions) && fits(&self.velocities);
        if !shaped || self.species.len() != self.len() || self.dimensions != arena.dimensions() {
            return refuse("their columns do not match each other, or the world's dimensions");
        }
        for (column, &side) in self.positions.iter().zip(&arena.size) {
            let last = if arena.boundary == Boundary::Wrap { side.next_down() } else { side };
            if !column.iter().all(|x| (0.0..=last).contains(x)) {
                return refuse("one lies outside the world");
            }
        }
        if !self.velocities.iter().flatten().all(|speed| speed.is_finite()) {
            return refuse("one has a speed that is not finite");
        }
        check_species("particles", self.species.iter().copied().max().unwrap_or(0), species)?;
        let mut ids = self.ids.clone();
        ids.sort_unstable();
        if !ids.iter().chain([&self.next_id]).is_sorted_by(|earlier, later| earlier < later) {
            return refuse("two share an id");
        }
        Ok(())
    }

    /// Makes room for `count` more, if they are within the limit.
    #[inline]
    pub(crate) fn reserve(&mut self, key: &str, count: usize) -> Result<(), Error> {
        check_count(key, self.len().saturating_add(count))?;
        if self.next_id.checked_add(count as u32).is_none() {
            return Err(Error::invalid(key, "would use up the 2^32 ids that a world can give out"));
        }
        for axis in 0..self.dimensions {
            self.positions[axis].reserve(count);
            self.velocities[axis].reserve(count);
        }
        self.species.reserve(count);
        self.ids.reserve(count);
        Ok(())
    }

    #[inline]
    pub(crate) fn push(&mut self, particle: Particle) {
        self.insert(self.next_id, particle);
        self.next_id += 1;
    }

    #[inline]
    pub(crate) fn insert(&mut self, id: u32, particle: Particle) {
        for axis in 0..self.dimensions {
            self.positions[axis].push(particle.position[axis]);
            self.velocities[axis].push(particle.velocity[axis]);
        }
        self.species.push(particle.species);
        self.ids.push(id);
    }

    /// No particles, and the same ids to come.
    pub(crate) fn emptied(&self) -> Self {
        Self { next_id: self.next_id, ..Self::new(self.dimensions) }
    }

    pub(crate) fn swap_remove(&mut self, slot: usize) {
        for axis in 0..self.dimensions {
            self.positions[axis].swap_remove(slot);
            self.velocities[axis].swap_remove(slot);
        }
        self.species.swap_remove(slot);
        self.ids.swap_remove(slot);
    }
}

pub(crate) fn check_count(key: &str, count: usize) -> Result<(), Error> {
    if count > MAX_PARTICLES {
        let problem = format_args!("makes {count} particles, but the limit is {MAX_PARTICLES}");
        return Err(Error::invalid(key, problem));
    }
    Ok(())
}
