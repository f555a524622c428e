//! Clumps and chasers. Measuring never changes a world.

use alloc::vec;
use alloc::vec::Vec;

use rotifer_hash::{Index, Space};
use rotifer_math::Number;
use rotifer_metrics::Groups;

use crate::World;
use crate::particle::dot;
use crate::sum::Total;

/// Particles closer than this are linked.
pub const LINK_DISTANCE: f32 = 0.75;
/// The fewest linked particles that count as a clump.
pub const LEAST_IN_CLUMP: usize = 5;
const LEAST_IN_CHASER: usize = 3;
const CHASER_SPEED: f64 = 0.5;

/// What a world looks like at one instant. Particles closer than 0.75 are *linked*.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Metrics {
    /// The number of linked groups of at least 5.
    pub clumps: usize,
    /// The share of particles in them.
    pub clump_share: f64,
    /// The number of linked groups of at least 3 whose mean velocity exceeds 0.5.
    pub chasers: usize,
    /// The share of particles in them.
    pub chaser_share: f64,
    /// The share of particles whose chase was throttled to less than half.
    pub stalled_share: f64,
    /// The speed of the centre of mass. Only the chase changes momentum, and drag removes it.
    pub momentum_drift: f64,
    /// The mean kinetic energy of a particle.
    pub kinetic_per_particle: f64,
}

/// The linked groups of a world's bodies, in the order of their storage.
pub(crate) struct Census {
    pub(crate) groups: Groups,
    /// Whether each is a chaser.
    pub(crate) chases: Vec<bool>,
    momenta: Vec<[Total; 2]>,
}

fn length(momentum: [Total; 2]) -> f64 {
    let momentum = momentum.map(Total::value);
    Number::sqrt(dot(momentum, momentum))
}

impl Census {
    pub(crate) fn new(world: &World) -> Self {
        let bodies = &world.state.bodies;
        let [x, y]: [Vec<f32>; 2] =
            [0, 1].map(|a| bodies.iter().map(|b| b.position[a] as f32).collect());
        let groups =
            Groups::find(world.space(), [&x, &y], LINK_DISTANCE, |_, _| true).expect(SOUND);
        let mut momenta = vec![[Total::default(); 2]; groups.sizes().len()];
        for (body, &group) in bodies.iter().zip(groups.labels()) {
            momenta[group as usize].iter_mut().zip(body.velocity).for_each(|(sum, v)| sum.add(v));
        }
        let chases = |(&size, &momentum): (&usize, &[Total; 2])| {
            size >= LEAST_IN_CHASER && length(momentum) > CHASER_SPEED * size as f64
        };
        Self { chases: groups.sizes().iter().zip(&momenta).map(chases).collect(), groups, momenta }
    }
}

const SOUND: &str = "a world's size and positions suit a search";

impl World {
    fn space(&self) -> Space<2> {
        Space::Periodic(self.size().map(|side| side as f32))
    }

    /// Counts the clumps and chasers. In an empty world, everything is 0.
    pub fn metrics(&self) -> Metrics {
        let census = Census::new(self);
        let (sizes, count) = (census.groups.sizes(), self.len().max(1) as f64);
        let tally = |counts: &dyn Fn(usize) -> bool| {
            let chosen = (0..sizes.len()).filter(|&group| counts(group));
            let (groups, members) =
                chosen.fold((0, 0), |sum, group| (sum.0 + 1, sum.1 + sizes[group]));
            (groups, members as f64 / count)
        };
        let (clumps, clump_share) = tally(&|group| sizes[group] >= LEAST_IN_CLUMP);
        let (chasers, chaser_share) = tally(&|group| census.chases[group]);
        let (mut momentum, mut kinetic, mut stalled) = ([Total::default(); 2], Total::default(), 0);
        for part in &census.momenta {
            momentum.iter_mut().zip(part).for_each(|(sum, &part)| sum.merge(part));
        }
        for body in &self.state.bodies {
            kinetic.add(0.5 * dot(body.velocity, body.velocity));
            stalled += u32::from(body.stalled);
        }
        Metrics {
            clumps,
            clump_share,
            chasers,
            chaser_share,
            stalled_share: f64::from(stalled) / count,
            momentum_drift: length(momentum) / count,
            kinetic_per_particle: kinetic.value() / count,
        }
    }

    /// The ids of every two linked particles, the lower first, in ascending order.
    pub fn links(&self) -> Vec<[u32; 2]> {
        let bodies = &self.state.bodies;
        let points: Vec<_> = bodies.iter().map(|body| body.position.map(|x| x as f32)).collect();
        let (mut index, mut links) =
            (Index::new(self.space(), LINK_DISTANCE).expect(SOUND), Vec::new());
        index.build(&points).expect(SOUND);
        index.list_pairs(&mut links);
        for link in &mut links {
            *link = link.map(|place| bodies[place as usize].id);
            link.sort_unstable();
        }
        links.sort_unstable();
        links
    }
}
