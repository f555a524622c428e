use alloc::vec;
use alloc::vec::Vec;

use rotifer_hash::Index;
use rotifer_math::Number;

use crate::bodies::{add_scaled, share};
use crate::{Body, Error, Points};

/// Follows bodies from one look at a world to the next, across the seam too.
///
/// Look often enough that nothing moves half the world's width in between.
#[derive(Clone, Debug, Default)]
pub struct Tracker<const D: usize> {
    /// The times of the first and the last look.
    looks: Option<[f64; 2]>,
    total_mass: f64,
    living: Vec<Track<D>>,
    /// The id, body and position of each particle in a living body, by id.
    members: Vec<(u32, usize, [f32; D])>,
    ended: usize,
    /// The sum and the greatest of their ages when last seen.
    ended_ages: [f64; 2],
}

#[derive(Clone, Debug)]
struct Track<const D: usize> {
    body: Body<D>,
    born: f64,
    moved: [f64; D],
    path: f64,
}

/// The earlier body that a body continues, and how far it has moved since.
type Descent<const D: usize> = Option<(usize, [f64; D])>;

/// What a [`Tracker`] has seen. What has no meaning yet is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lives {
    /// The mean time from the first to the last sight of a body, whether it has ended or not.
    pub mean_life: f64,
    /// The longest such time.
    pub longest_life: f64,
    /// The mean age of the body that matter is in, as a share of the time watched. Matter in no body
    /// counts as 0.
    pub persistence: f64,
    /// The straight distance from where the living bodies were first seen, over the time watched.
    /// Bodies count by their mass. Jitter and circling give next to none.
    pub travel: f64,
    /// The same for the length of their paths.
    pub pace: f64,
}

fn length<const D: usize>(vector: [f64; D]) -> f64 {
    Number::sqrt(vector.iter().map(|part| part * part).sum::<f64>())
}

impl<const D: usize> Tracker<D> {
    /// Looks at the `bodies` of particles that keep their `ids`. A body lives on in one that shares
    /// more than half of the members of each. It moves as those do, so growth is not travel.
    ///
    /// # Errors
    ///
    /// If there is not one id for each point.
    pub fn follow_particles(
        &mut self,
        time: f64,
        points: &Points<'_, D>,
        ids: &[u32],
        bodies: Vec<Body<D>>,
    ) -> Result<(), Error> {
        points.check()?;
        if ids.len() != points.kinds.len() {
            return Err(Error::Lengths);
        }
        let descent = |body: &Body<D>| {
            let past = |&point: &usize| {
                let place = self.members.binary_search_by_key(&ids[point], |one| one.0).ok()?;
                let (_, track, position) = self.members[place];
                Some((track, points.space.offset(position, points.at(point))))
            };
            let mut moves: Vec<_> = body.members.iter().filter_map(past).collect();
            moves.sort_by_key(|&(track, _)| track);
            let shared = moves.chunk_by(|a, b| a.0 == b.0).find(|shared| {
                let earlier = &self.living[shared[0].0].body;
                2 * shared.len() > body.members.len().max(earlier.members.len())
            })?;
            let mut mean = [0.0; D];
            shared.iter().for_each(|one| add_scaled(&mut mean, 1.0 / shared.len() as f64, one.1));
            Some((shared[0].0, mean))
        };
        let descents = bodies.iter().map(descent).collect();
        self.members.clear();
        for (track, body) in bodies.iter().enumerate() {
            self.members.extend(body.members.iter().map(|&p| (ids[p], track, points.at(p))));
        }
        self.members.sort_unstable_by_key(|one| one.0);
        self.renew(time, points, bodies, descents);
        Ok(())
    }

    /// Looks at the `bodies` of matter that has no identity, as on a grid. A body lives on in the
    /// nearest one within `reach` whose mass is within a factor of 1.5 of its own.
    ///
    /// # Errors
    ///
    /// If `reach` is not positive, or the slices differ in length.
    pub fn follow_matter(
        &mut self,
        time: f64,
        points: &Points<'_, D>,
        reach: f32,
        bodies: Vec<Body<D>>,
    ) -> Result<(), Error> {
        points.check()?;
        let mut index = Index::new(points.space, reach)?;
        index.build(&self.living.iter().map(|track| track.body.centre).collect::<Vec<_>>())?;
        let mut pairs = Vec::new();
        for (heir, body) in bodies.iter().enumerate() {
            index.for_each_neighbour(body.centre, |neighbour| {
                let earlier = &self.living[neighbour.index].body;
                if earlier.mass.max(body.mass) <= 1.5 * earlier.mass.min(body.mass) {
                    let moved = points.space.offset(earlier.centre, body.centre).map(f64::from);
                    pairs.push((neighbour.index, heir, moved));
                }
            });
        }
        pairs.sort_by(|a, b| length(a.2).total_cmp(&length(b.2)));
        let (mut descents, mut taken) = (vec![None; bodies.len()], vec![false; self.living.len()]);
        for (track, heir, moved) in pairs {
            if !taken[track] && descents[heir].is_none() {
                (taken[track], descents[heir]) = (true, Some((track, moved)));
            }
        }
        self.members.clear();
        self.renew(time, points, bodies, descents);
        Ok(())
    }

    fn renew(
        &mut self,
        time: f64,
        points: &Points<'_, D>,
        bodies: Vec<Body<D>>,
        descents: Vec<Descent<D>>,
    ) {
        let [first, last] = self.looks.unwrap_or([time; 2]);
        let mut earlier: Vec<_> = self.living.drain(..).map(Some).collect();
        for (body, descent) in bodies.into_iter().zip(descents) {
            let mut track = Track { body, born: time, moved: [0.0; D], path: 0.0 };
            if let Some((old, step)) =
                descent.and_then(|(i, step)| Some((earlier[i].take()?, step)))
            {
                track.moved = core::array::from_fn(|axis| old.moved[axis] + step[axis]);
                (track.born, track.path) = (old.born, old.path + length(step));
            }
            self.living.push(track);
        }
        for age in earlier.into_iter().flatten().map(|track| last - track.born) {
            self.ended += 1;
            self.ended_ages = [self.ended_ages[0] + age, self.ended_ages[1].max(age)];
        }
        (self.looks, self.total_mass) = (Some([first, time]), points.total_mass());
    }

    /// What the looks so far have shown.
    pub fn lives(&self) -> Lives {
        let [first, last] = self.looks.unwrap_or_default();
        let ages = || self.living.iter().map(|track| last - track.born);
        let by_mass = |of: &dyn Fn(&Track<D>) -> f64| {
            self.living.iter().fold(0.0, |sum, track| sum + track.body.mass * of(track))
        };
        let (watched, in_bodies) = (last - first, by_mass(&|_| 1.0));
        let all_ages = self.ended_ages[0] + ages().sum::<f64>();
        Lives {
            mean_life: share(all_ages, (self.ended + self.living.len()) as f64),
            longest_life: ages().fold(self.ended_ages[1], f64::max),
            persistence: share(by_mass(&|track| last - track.born), self.total_mass * watched),
            travel: share(by_mass(&|track| length(track.moved)), in_bodies * watched),
            pace: share(by_mass(&|track| track.path), in_bodies * watched),
        }
    }
}
