//! The worlds that benchmarks time.

use alloc::vec;
use alloc::vec::Vec;
use core::f64::consts::PI;

use rotifer_hash::Index;
use rotifer_math::Random;

use crate::{Arena, Boundary, Error, Generator, Laws, Matrix, Rules, Start, World};

const RADIUS: f32 = 100.0;

/// Particles spread evenly over a torus whose side is a whole number of radii.
#[derive(Clone, Copy, Debug)]
pub struct Uniform {
    /// How many.
    pub count: usize,
    /// The mean number of others within the largest radius of each.
    pub neighbours: f64,
    /// 2 or 3.
    pub dimensions: usize,
    /// The number of species.
    pub species: usize,
    /// What makes the matrix.
    pub generator: Generator,
    /// The name of the law.
    pub law: &'static str,
    /// Whether each pair of species has its own radius, from half of the largest up.
    pub radii_per_pair: bool,
    /// The steps taken before the timing, in which the particles clump.
    pub age: u32,
}

/// Every workload, with its name.
pub const ALL: [(&str, Uniform); 7] = [
    ("small", Uniform { count: 2000, ..Uniform::DENSE }),
    ("dense", Uniform::DENSE),
    ("sparse", Uniform { neighbours: 16.0, ..Uniform::DENSE }),
    ("clumped", Uniform { generator: Generator::Layers, age: 300, ..Uniform::DENSE }),
    ("species-40", Uniform { species: 40, ..Uniform::DENSE }),
    ("radii-per-pair", Uniform { radii_per_pair: true, neighbours: 88.0, ..Uniform::DENSE }),
    ("3d", Uniform { dimensions: 3, ..Uniform::DENSE }),
];

impl Uniform {
    /// 100,000 particles of five species with 64 neighbours each.
    pub const DENSE: Self = Self {
        count: 100_000,
        neighbours: 64.0,
        dimensions: 2,
        species: 5,
        generator: Generator::Random,
        law: "two-zone",
        radii_per_pair: false,
        age: 0,
    };

    /// The world, ready to step.
    ///
    /// # Errors
    ///
    /// If a value is out of range, or `laws` lacks the law.
    pub fn world(&self, laws: &Laws) -> Result<World, Error> {
        let ball = if self.dimensions == 2 { PI } else { 4.0 / 3.0 * PI };
        let radii =
            libm::pow(self.count as f64 * ball / self.neighbours, 1.0 / self.dimensions as f64);
        let size = vec![libm::round(radii).max(1.0) as f32 * RADIUS; self.dimensions];
        let matrix = self.generator.matrix(self.species, 1)?;
        let mut rules =
            Rules { law: self.law.into(), radius: RADIUS.into(), matrix, ..Rules::default() };
        if self.radii_per_pair {
            let mut random = Random::new(1, "radii");
            let share =
                |a, b| if a + b == 0 { RADIUS } else { random.between(0.5 * RADIUS, RADIUS) };
            rules.radius = Matrix::from_fn(self.species, share)?.into();
        }
        let mut world = World::new(Arena { size, boundary: Boundary::Wrap }, rules, laws)?;
        world.populate(&Start { count: self.count, ..Start::default() }, 1)?;
        (0..self.age).try_for_each(|_| world.step())?;
        Ok(world)
    }
}

/// The number of pairs in which at least one particle feels the other.
pub fn interactions(world: &World) -> usize {
    fn count<const D: usize>(world: &World) -> Option<usize> {
        let (particles, radius) = (world.particles(), &world.rules().radius);
        let mut index = Index::<D>::new(world.arena().space(), radius.largest()).ok()?;
        index.build_from_columns(particles.positions()).ok()?;
        let (species, mut count): (Vec<usize>, _) =
            (particles.species().iter().map(|&s| s.into()).collect(), 0);
        index.for_each_pair(|first, second, distance_squared| {
            let [a, b] = [species[first], species[second]];
            let reach = radius.get(a, b).max(radius.get(b, a));
            count += usize::from(distance_squared < reach * reach);
        });
        Some(count)
    }
    let count = if world.arena().dimensions() == 2 { count::<2>(world) } else { count::<3>(world) };
    count.expect("a world's positions and radius suit a search")
}
