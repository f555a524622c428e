//! How long chasers last.

use alloc::vec;
use alloc::vec::Vec;

use crate::World;
use crate::metrics::Census;

/// How long chasers have lasted. Times are 0 until there is one to measure.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Lifetimes {
    /// The number of chasers that have ended.
    pub ended: u64,
    /// Their mean lifetime.
    pub mean: f64,
    /// The longest life of any chaser, whether it has ended or not.
    pub longest: f64,
}

/// Follows chasers from one look at a world to the next.
///
/// A chaser lives on in one that shares more than half of the members of each. Its life runs from the
/// first look that finds it to the first that does not, so look at a steady pace, such as every 0.5.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ChaserTracker {
    time: f64,
    /// Each living chaser's time of birth, and the ids of its members.
    living: Vec<(f64, Vec<u32>)>,
    lifetimes: Lifetimes,
}

impl ChaserTracker {
    /// A tracker that has seen nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes a look. If the world has gone back in time, the tracker starts again.
    pub fn observe(&mut self, world: &World) {
        if world.time() < self.time {
            *self = Self::new();
        }
        self.time = world.time();
        let census = Census::new(world);
        let ids = world.state.bodies.iter().map(|body| body.id);
        let members = ids.zip(census.groups.labels().iter().map(|&group| group as usize));
        let mut members: Vec<_> = members.filter(|&(_, group)| census.chases[group]).collect();
        members.sort_unstable_by_key(|&(id, _)| id);

        // Chasers are numbered by their first members, however the bodies are stored.
        let (mut numbers, mut chasers) = (vec![None; census.chases.len()], Vec::new());
        for (id, group) in &mut members {
            *group = *numbers[*group].get_or_insert_with(|| {
                chasers.push((self.time, Vec::new()));
                chasers.len() - 1
            });
            chasers[*group].1.push(*id);
        }

        let chaser_of = |id: &u32| Some(members[members.binary_search_by_key(id, |m| m.0).ok()?].1);
        for (born, earlier) in &self.living {
            let mut joined: Vec<usize> = earlier.iter().filter_map(chaser_of).collect();
            joined.sort_unstable();
            let heir = joined
                .chunk_by(usize::eq)
                .find(|shared| 2 * shared.len() > earlier.len().max(chasers[shared[0]].1.len()));
            let Lifetimes { ended, mean, longest } = &mut self.lifetimes;
            *longest = f64::max(*longest, self.time - born);
            if let Some(shared) = heir {
                chasers[shared[0]].0 = *born;
            } else {
                *ended += 1;
                *mean += (self.time - born - *mean) / *ended as f64;
            }
        }
        self.living = chasers;
    }

    /// What the looks so far have shown.
    pub fn lifetimes(&self) -> Lifetimes {
        self.lifetimes
    }
}
