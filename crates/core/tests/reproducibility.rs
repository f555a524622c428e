//! The same bits at any thread count and SIMD level, in debug and release builds.

mod common;

use common::*;
use rotifer_core::*;
use rotifer_math::available_levels;

fn assert_pinned(world: &World, steps: usize, pinned: u64) {
    let widest = available_levels().pop().unwrap();
    let ways =
        available_levels().into_iter().map(|level| (level, 1)).chain([(widest, 2), (widest, 7)]);
    for (level, threads) in ways {
        let mut world = world.clone();
        world.set_level(level);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| run(&mut world, steps));
        let hash = world.particles().state_hash();
        assert!(
            hash == pinned,
            "{:?} gave {hash:#x}, not {pinned:#x}, at {level:?} on {threads} threads",
            world.law()
        );
    }
}

fn random_rules(species: usize) -> Rules {
    Rules { matrix: Generator::Random.matrix(species, 42).unwrap(), ..Rules::default() }
}

/// Enough particles that every pass uses seven threads.
const MANY: usize = 60_000;

#[test]
fn each_law_reaches_its_pinned_state() {
    for (law, pinned) in LAWS.into_iter().zip([
        0x79296e68543e8c4f,
        0x1bfb4145d26859c0,
        0x2f8e0e3fbb1c02f2,
        0xf90e6ab861a9d9d8,
        0x3ccb4580343d5582,
    ]) {
        let rules = Rules { law: law.into(), ..random_rules(5) };
        assert_pinned(
            &populated(arena(&[16_000.0, 10_000.0], Boundary::Wrap), rules, MANY, 42),
            4,
            pinned,
        );
    }
}

#[test]
fn three_dimensions_with_walls_and_radii_per_pair_reach_their_pinned_state() {
    let radius =
        Matrix::from_fn(9, |row, column| (40 + 5 * row + 2 * column) as f32).unwrap().into();
    let rules = Rules { radius, ..random_rules(9) };
    assert_pinned(
        &populated(arena(&[3000.0; 3], Boundary::Bounce), rules, MANY, 42),
        4,
        0x8af9f4528a22cdc1,
    );
}

#[test]
fn very_sparse_worlds_reach_their_pinned_states() {
    for (size, pinned) in
        [(&[400_000.0, 250_000.0][..], 0xff5a98cdb924fd8f), (&[30_000.0; 3], 0x2868683d99016f43)]
    {
        assert_pinned(
            &populated(arena(size, Boundary::Wrap), random_rules(5), MANY, 42),
            4,
            pinned,
        );
    }
}

#[test]
fn a_long_clumped_run_reaches_its_pinned_state() {
    let rules = Rules { force: 400.0, ..random_rules(4) };
    assert_pinned(
        &populated(arena(&[500.0, 400.0], Boundary::Wrap), rules, 600, 42),
        200,
        0x9e09cbba6e8c85be,
    );
}

#[test]
fn the_future_depends_on_the_particles_and_not_on_how_they_are_stored() {
    let mut world = populated(Arena::default(), random_rules(5), 2000, 7);
    run(&mut world, 50);
    let mut clone = world.clone();
    let mut rebuilt = world_of(Arena::default(), random_rules(5), &particles(&world));
    assert_ne!(rebuilt.particles().ids(), world.particles().ids());
    [&mut world, &mut clone, &mut rebuilt].into_iter().for_each(|world| run(world, 50));
    assert_eq!(particles(&clone), particles(&world));
    assert_eq!(rebuilt.particles().state_hash(), world.particles().state_hash());
}

#[test]
fn the_hash_sees_one_bit_and_a_swap() {
    let hash = |particles: &[Particle]| {
        world_of(Arena::default(), Rules::default(), particles).particles().state_hash()
    };
    let [a, b] = [Particle::at([1.0, 2.0], 0), Particle::at([3.0, 4.0], 0)];
    let nudged = Particle::at([3.0, 4.0_f32.next_up()], 0);
    for other in [
        [b, a],
        [a, nudged],
        [a, Particle { species: 1, ..b }],
        [a, Particle { velocity: [1.0; 3], ..b }],
    ] {
        assert_ne!(hash(&other), hash(&[a, b]));
    }
}
