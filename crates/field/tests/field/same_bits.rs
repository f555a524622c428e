//! One state for one scene, however it is computed.

use rotifer_field::{ChaserTracker, Disc, Edit, Rules, Scheme, World};

use crate::{bench, variants};

#[test]
fn every_simd_level_reaches_the_pinned_hashes() {
    let pinned: [u64; 8] = [
        0x3b077a95457e22bc,
        0x118e63d042a976be,
        0x027200a24742e5d3,
        0x331676488c06db33,
        0xbb346b2fca05c14c,
        0xe56ccea2abea65c2,
        0xcd08d939d1183243,
        0x809022396b21bbdd,
    ];
    for level in rotifer_math::available_levels() {
        let hashes = variants().map(|(_, rules)| {
            let mut world = bench(rules, 0);
            world.set_level(level);
            world.advance(120).unwrap();
            world.state_hash()
        });
        assert_eq!(hashes, pinned, "{level:?}: {hashes:#x?}");
    }
}

#[test]
fn the_first_order_schemes_reach_the_pinned_hashes() {
    let schemes = [Scheme::Baseline, Scheme::Midpoint, Scheme::Newton];
    let hashes =
        schemes.map(|scheme| bench(Rules { scheme, ..Rules::default() }, 120).state_hash());
    assert_eq!(
        hashes,
        [0x861cd048eabf2d78, 0xb0b4c106501f110e, 0xe4abd2ef886c2ebf],
        "{hashes:#x?}"
    );
}

fn hash_on(threads: usize, world: &World, steps: u64) -> u64 {
    let mut world = world.clone();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| world.advance(steps)).unwrap();
    world.state_hash()
}

#[test]
fn every_thread_count_reaches_the_pinned_hash() {
    let world = World::new([50.0, 40.0], 3600, 5, Rules::default()).unwrap();
    for threads in [1, 2, 3, 7] {
        let hash = hash_on(threads, &world, 40);
        assert_eq!(hash, 0x149dd816435ccfba, "{threads} threads: {hash:#x}");
    }
}

#[test]
fn halos_may_wrap_round_a_thin_world() {
    for (size, sweeps) in [
        ([400.0, 3.0], 2),
        ([100.0, 12.0], 8),
        ([100.0, 12.0], 1),
        ([3.0, 400.0], 3),
        ([35.0, 34.0], 8),
    ] {
        let world = World::new(size, 2400, 1, Rules { sweeps, ..Rules::default() }).unwrap();
        assert_eq!(hash_on(1, &world, 15), hash_on(4, &world, 15), "{size:?}");
    }
}

#[test]
fn a_crowd_in_one_corner_of_a_huge_world_is_shared_out() {
    let crowd: Vec<_> =
        World::new([30.0; 2], 1600, 1, Rules::default()).unwrap().particles().collect();
    let shifted = crowd
        .iter()
        .map(|p| rotifer_field::Particle { position: p.position.map(|x| x - 20.0), ..*p });
    let world =
        World::from_particles([4096.0; 2], &shifted.collect::<Vec<_>>(), 1, Rules::default())
            .unwrap();
    assert_eq!(hash_on(1, &world, 30), hash_on(3, &world, 30));
}

#[test]
fn clones_and_saved_worlds_continue_alike_whatever_is_measured() {
    for (name, rules) in variants() {
        let mut world = bench(Rules { table_key: 5, ..rules }, 70);
        let disc = Disc { centre: [1.0, 2.0], radius: 1.5 };
        world.edit(&Edit::Remove(disc)).unwrap();
        let saved: World = toml::from_str(&toml::to_string(&world).unwrap()).unwrap();
        let copy = world.clone();
        let add = Edit::Add { disc, count: 3, hue: None };
        world.edit(&add).unwrap();
        world.advance(40).unwrap();
        for mut other in [saved, copy] {
            other.edit(&add).unwrap();
            for _ in 0..40 {
                let _ = (other.ledger(), other.metrics(), other.forces());
                ChaserTracker::new().observe(&other);
                other.step().unwrap();
            }
            assert_eq!(
                (other.state_hash(), other.ledger()),
                (world.state_hash(), world.ledger()),
                "{name}"
            );
        }
    }
}
