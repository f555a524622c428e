use alloc::vec::Vec;

use rotifer_math::Random;

use crate::error::check_range;
use crate::layout::{Seat, direction};
use crate::particles::check_count;
use crate::{Arena, Error, Layout, Particle};

/// A recipe for the particles that a world starts with.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Start {
    /// How many.
    pub count: usize,
    /// Where.
    pub layout: Layout,
    /// How fast, each in a random direction.
    pub speed: f32,
    /// The relative number of each species. Empty means equal shares.
    pub shares: Vec<f32>,
}

impl Default for Start {
    fn default() -> Self {
        Self { count: 2000, layout: Layout::Uniform, speed: 0.0, shares: Vec::new() }
    }
}

impl Start {
    /// Checks the recipe for a world with this many `species`, without making anything.
    ///
    /// # Errors
    ///
    /// If a value is out of range, or the shares do not match the species.
    pub fn check(&self, species: usize) -> Result<(), Error> {
        check_count("start.count", self.count)?;
        check_range("start.speed", self.speed, 0.0..=1e12)?;
        let given = self.shares.len();
        if given != 0 && given != species {
            let problem = format_args!("has {given} numbers, but there are {species} species");
            return Err(Error::invalid("start.shares", problem));
        }
        for (index, &share) in self.shares.iter().enumerate() {
            check_range(format_args!("start.shares[{index}]"), share, 0.0..=1e12)?;
        }
        if given != 0 && self.shares.iter().all(|&share| share == 0.0) {
            return Err(Error::invalid("start.shares", "needs a share above 0"));
        }
        Ok(())
    }

    pub(crate) fn particles(
        &self,
        arena: &Arena,
        species: usize,
        seed: u64,
    ) -> impl Iterator<Item = Particle> + use<> {
        let placer = self.layout.placer(&arena.size, self.count, species);
        let (corner, dimensions, speed) = (arena.corner(), arena.dimensions(), self.speed);
        let (mut places, mut headings) =
            (Random::new(seed, "layout"), Random::new(seed, "heading"));
        self.shuffled_species(species, seed).into_iter().enumerate().map(move |(index, species)| {
            let offset = placer.place(Seat { index, species: species.into() }, &mut places);
            let heading = if speed > 0.0 { direction(dimensions, &mut headings) } else { [0.0; 3] };
            Particle {
                position: core::array::from_fn(|axis| 0.5 * corner[axis] + offset[axis]),
                velocity: heading.map(|x| x * speed),
                species,
            }
        })
    }

    /// Each species as often as its share says, to the nearest particle.
    fn shuffled_species(&self, species: usize, seed: u64) -> Vec<u8> {
        let share = |kind: usize| f64::from(self.shares.get(kind).copied().unwrap_or(1.0));
        let total: f64 = (0..species).map(share).sum();
        let (mut kinds, mut so_far) = (Vec::with_capacity(self.count), 0.0);
        for kind in 0..species {
            so_far += share(kind);
            kinds.resize((so_far / total * self.count as f64 + 0.5) as usize, kind as u8);
        }
        let mut random = Random::new(seed, "species");
        for last in (1..kinds.len()).rev() {
            kinds.swap(last, random.below(last + 1));
        }
        kinds
    }
}
