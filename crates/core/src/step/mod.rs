//! One step: sort the particles, sum the forces, then move.
//!
//! Each pair is visited once and pushes both its particles. So that threads need not share a sum,
//! the sorted slots are cut into *shares*, each with sums of its own for all slots that it reaches.
//! Where the cuts fall depends on the particles alone, and the shares are added up in order, so the
//! number of threads changes no bit.

mod forces;
mod integrate;
mod lanes;
mod meetings;
mod physics;
mod share;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::{fmt, mem};

use rotifer_hash::Index;
use rotifer_math::simd::Level;
use rotifer_math::threads;

pub(crate) use self::forces::{Job, add_forces};
use self::forces::{Pass, Task, Worker};
pub use self::integrate::STILL;
use self::integrate::{CHUNK, Integrator};
pub(crate) use self::physics::Physics;
use self::share::Shares;
use crate::{Error, Particles};

/// Work is counted in turns of the inner loop, of about 3 ns each.
const WORK_PER_PARTICLE: usize = 5;
const LEAST_WORK_PER_THREAD: usize = 30_000;
/// The passes that do little for each particle need many of them to be worth a thread.
const LEAST_PARTICLES_PER_THREAD: usize = 4 * CHUNK;

/// What a step reuses from the one before. None of it is state, so a clone starts empty.
#[derive(Default)]
pub(crate) struct Scratch {
    flat: Option<Box<Stepper<2>>>,
    solid: Option<Box<Stepper<3>>>,
}

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl fmt::Debug for Scratch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Scratch").finish_non_exhaustive()
    }
}

impl Scratch {
    #[expect(clippy::redundant_closure, reason = "a variant is not generic over its lifetime")]
    pub(crate) fn step(
        &mut self,
        physics: &Physics,
        level: Level,
        step_count: u32,
        particles: &mut Particles,
    ) -> Result<(), Error> {
        if physics.arena.dimensions() == 2 {
            Stepper::reuse(&mut self.flat, physics).step(
                physics,
                level,
                step_count,
                particles,
                |task| Job::Flat(task),
            )
        } else {
            Stepper::reuse(&mut self.solid, physics).step(
                physics,
                level,
                step_count,
                particles,
                |task| Job::Solid(task),
            )
        }
    }
}

struct Stepper<const D: usize> {
    index: Index<D>,
    shares: Shares<D>,
    workers: Vec<Worker<D>>,
    /// The particles' species and ids, by slot.
    species: Vec<u8>,
    ids: Vec<u32>,
    /// The inner loop's turns in the last step, which foretell this one's.
    turns: usize,
}

impl<const D: usize> Stepper<D> {
    fn reuse<'a>(kept: &'a mut Option<Box<Self>>, physics: &Physics) -> &'a mut Self {
        let (space, radius) = (physics.arena.space(), physics.reach);
        kept.take_if(|stepper| (stepper.index.space(), stepper.index.radius()) != (space, radius));
        kept.get_or_insert_with(|| {
            Box::new(Self {
                index: Index::new(space, radius).expect("the rules were checked"),
                shares: Shares::default(),
                workers: Vec::new(),
                species: Vec::new(),
                ids: Vec::new(),
                turns: 0,
            })
        })
    }

    fn step(
        &mut self,
        physics: &Physics,
        level: Level,
        step_count: u32,
        particles: &mut Particles,
        job: fn(Task<'_, D>) -> Job<'_>,
    ) -> Result<(), Error> {
        let work = self.turns + WORK_PER_PARTICLE * particles.len();
        let threads = threads::count_for(work, LEAST_WORK_PER_THREAD);
        let light_threads = threads::count_for(particles.len(), LEAST_PARTICLES_PER_THREAD);
        threads::enter(threads.max(light_threads), || {
            self.sort(level, particles, light_threads);
            self.sum_forces(physics, level, threads, job);
            let Self { index, shares, ids, .. } = &*self;
            Integrator { physics, level, index, shares, ids, step_count }
                .advance_particles(particles, light_threads)?;
            mem::swap(&mut particles.species, &mut self.species);
            mem::swap(&mut particles.ids, &mut self.ids);
            Ok(())
        })
    }

    fn sort(&mut self, level: Level, particles: &Particles, threads: usize) {
        self.index.set_level(level);
        let built = self.index.build_ranked(particles.positions(), &particles.ids);
        built.expect("particles are always inside the world");
        self.species.resize(particles.len(), 0);
        self.ids.resize(particles.len(), 0);
        let sorted = self.species.chunks_mut(CHUNK).zip(self.ids.chunks_mut(CHUNK));
        let (all_species, all_ids) = (particles.species(), particles.ids());
        threads::share(
            threads,
            sorted.zip(self.index.order().chunks(CHUNK)),
            |((species, ids), order)| {
                for ((species, id), &from) in species.iter_mut().zip(ids).zip(order) {
                    (*species, *id) = (all_species[from as usize], all_ids[from as usize]);
                }
            },
        );
    }

    fn sum_forces(
        &mut self,
        physics: &Physics,
        level: Level,
        threads: usize,
        job: fn(Task<'_, D>) -> Job<'_>,
    ) {
        if self.workers.len() < threads {
            self.workers.resize_with(threads, Worker::default);
        }
        let pass = Pass { physics, level, index: &self.index, species: &self.species };
        let shares = self.shares.divide(&self.index);
        threads::share_with(&mut self.workers[..threads], shares, |worker, (share, sums)| {
            physics.law.add_forces(job(Task { pass: &pass, worker, share, sums }));
        });
        self.turns = self.workers.iter_mut().map(|worker| mem::take(&mut worker.turns)).sum();
    }
}
