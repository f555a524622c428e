//! The worlds that benchmarks time.

use alloc::vec;
use alloc::vec::Vec;

use rotifer_math::Random;

use crate::{Creature, Error, Kernel, Pose, Preset, Rules, Update, World};

/// A world to time.
#[derive(Clone, Copy, Debug)]
pub struct Workload {
    /// A short name without spaces.
    pub name: &'static str,
    /// The world's size.
    pub size: &'static [usize],
    radius: f64,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Full,
    Channels,
    Flow,
    /// This many across and down, which swim in formation.
    Orbia(usize),
}

/// Every workload.
pub const ALL: [Workload; 18] = [
    Workload::new("full-128", &[128, 128], 13.0, Kind::Full),
    Workload::new("full-256", &[256, 256], 13.0, Kind::Full),
    Workload::new("full-512", &[512, 512], 13.0, Kind::Full),
    Workload::new("full-1024", &[1024, 1024], 13.0, Kind::Full),
    Workload::new("full-2048", &[2048, 2048], 13.0, Kind::Full),
    Workload::new("prime-1021", &[1021, 1021], 13.0, Kind::Full),
    Workload::new("oblong-1920x1080", &[1920, 1080], 13.0, Kind::Full),
    Workload::new("wide-4096x32", &[4096, 32], 13.0, Kind::Full),
    Workload::new("tall-32x4096", &[32, 4096], 13.0, Kind::Full),
    Workload::new("radius-3", &[512, 512], 3.0, Kind::Full),
    Workload::new("radius-52", &[1024, 1024], 52.0, Kind::Full),
    Workload::new("kernels-15", &[256, 256], 13.0, Kind::Channels),
    Workload::new("cube-64", &[64, 64, 64], 13.0, Kind::Full),
    Workload::new("cube-128", &[128, 128, 128], 13.0, Kind::Full),
    Workload::new("primes-61x67x53", &[61, 67, 53], 13.0, Kind::Full),
    Workload::new("flow-256", &[256, 256], 13.0, Kind::Flow),
    Workload::new("orbium-2048", &[2048, 2048], 13.0, Kind::Orbia(1)),
    Workload::new("orbia-100", &[2048, 2048], 13.0, Kind::Orbia(10)),
];

impl Workload {
    const fn new(name: &'static str, size: &'static [usize], radius: f64, kind: Kind) -> Self {
        Self { name, size, radius, kind }
    }

    /// The cells of one channel, by which to divide a step's time.
    pub fn cells(&self) -> usize {
        self.size.iter().product()
    }

    /// The world, ready to step. A full one stays full, so that no step can skip anything.
    pub fn world(&self) -> Result<World, Error> {
        if let Kind::Orbia(count) = self.kind {
            let Creature { rules, pattern } = Preset::Orbium.creature();
            let mut world = World::new(self.size, rules)?;
            for at in 0..count * count {
                let [x, y] = [at % count, at / count].map(|at| (at as f64 + 0.5) / count as f64);
                let pose = Pose::at(x * self.size[0] as f64, y * self.size[1] as f64, 0.0);
                world.stamp(&pattern, &pose)?;
            }
            return Ok(world);
        }
        let kernel = |[source, target]: [usize; 2]| Kernel {
            source,
            target,
            ..Kernel::gaussian(0.25 + 0.01 * source as f64, 0.06)
        };
        let mut rules =
            Rules { radius: self.radius, kernels: vec![kernel([0, 0])], ..Rules::default() };
        if self.kind == Kind::Channels {
            // Three kernels from each channel to itself, and one to each of the others.
            let links = (0..3).flat_map(|from| [0, 0, 0, 1, 2].map(|on| [from, (from + on) % 3]));
            (rules.channels, rules.kernels) = (3, links.map(kernel).collect());
        } else if self.kind == Kind::Flow {
            rules.update = Update::Flow;
        }
        let mut world = World::new(self.size, rules)?;
        let mut random = Random::new(1, "workload");
        let cells: Vec<f32> = world.cells().iter().map(|_| random.between(0.0, 0.6)).collect();
        world.set_cells(&cells)?;
        Ok(world)
    }
}
