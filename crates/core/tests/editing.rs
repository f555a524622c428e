//! Making and changing worlds: generators, layouts, brushes and live rules.

mod common;

use std::collections::BTreeSet;

use common::*;
use rotifer_core::*;

#[test]
fn generators_are_seeded_distinct_and_in_range() {
    let mut seen = Vec::new();
    for generator in Generator::ALL {
        for species in [1, 2, 256] {
            let matrix = generator.matrix(species, 1).unwrap();
            assert!(matrix.rows().flatten().all(|entry| entry.abs() <= 1.0), "{generator:?}");
        }
        let matrix = generator.matrix(6, 1).unwrap();
        assert_eq!(matrix, generator.matrix(6, 1).unwrap());
        assert_eq!(matrix == generator.matrix(6, 2).unwrap(), generator == Generator::Zero);
        assert!(!seen.contains(&matrix));
        seen.push(matrix);
        assert!(generator.matrix(0, 1).is_err() && generator.matrix(usize::MAX, 1).is_err());
    }
}

#[test]
fn generators_have_the_structure_that_they_are_named_for() {
    let [symmetric, antisymmetric, chase] =
        [Generator::Symmetric, Generator::Antisymmetric, Generator::Chase]
            .map(|g| g.matrix(5, 9).unwrap());
    for (a, b) in (0..5).flat_map(|a| (0..a).map(move |b| (a, b))) {
        assert_eq!(symmetric[(a, b)], symmetric[(b, a)]);
        assert_eq!(antisymmetric[(a, b)], -antisymmetric[(b, a)]);
        assert!(chase[(a, (a + 1) % 5)] > 0.0 && chase[((a + 1) % 5, a)] < 0.0);
    }
}

fn started(size: &[f32], start: &Start, seed: u64) -> World {
    let mut world = world_of(arena(size, Boundary::Clamp), Rules::default(), &[]);
    world.populate(start, seed).unwrap();
    world
}

#[test]
fn layouts_are_seeded_distinct_and_inside() {
    for size in [&[900.0, 300.0][..], &[300.0, 500.0, 400.0]] {
        let mut hashes = BTreeSet::new();
        for layout in Layout::ALL {
            let start = Start { count: 500, layout, speed: 7.0, ..Start::default() };
            let world = started(size, &start, 1);
            assert_eq!(particles(&world), particles(&started(size, &start, 1)));
            assert!(hashes.insert(world.particles().state_hash()));
            assert!(hashes.insert(started(size, &start, 2).particles().state_hash()));
            let mut places = BTreeSet::new();
            for Particle { position, velocity, .. } in particles(&world) {
                assert!(
                    size.iter().zip(position).all(|(&side, x)| x > 0.0 && x < side),
                    "{layout:?}"
                );
                assert!(places.insert(position.map(f32::to_bits)));
                assert!((length(velocity) - 7.0).abs() < 1e-5);
            }
        }
    }
}

#[test]
fn species_come_in_their_shares() {
    let census = |count, shares: &[f32]| {
        let world =
            started(&[500.0; 2], &Start { count, shares: shares.to_vec(), ..Start::default() }, 1);
        [0, 1, 2, 3, 4]
            .map(|kind| world.particles().species().iter().filter(|&&s| s == kind).count())
    };
    assert_eq!(census(2000, &[]), [400; 5]);
    assert_eq!(census(100, &[6.0, 0.0, 3.0, 1.0, 0.0]), [60, 0, 30, 10, 0]);
    assert_eq!(census(7, &[]).iter().sum::<usize>(), 7);
}

#[test]
fn brushes_reach_across_the_seam_and_keep_ids() {
    let places = [[10.0, 500.0], [1590.0, 500.0], [800.0, 500.0], [20.0, 500.0]];
    let start: Vec<_> =
        places.into_iter().zip([0, 0, 0, 1]).map(|(at, kind)| Particle::at(at, kind)).collect();
    let mut world = world_of(Arena::default(), Rules::default(), &start);
    let brush = Brush { at: [0.0, 500.0, 0.0], radius: 50.0, species: Some(0) };

    world.push(brush, [0.0, 2.0, 0.0], 5.0).unwrap();
    let velocities: Vec<_> = particles(&world).iter().map(|particle| particle.velocity).collect();
    assert_eq!(velocities, [[5.0, 2.0, 0.0], [-5.0, 2.0, 0.0], [0.0; 3], [0.0; 3]]);

    world.step().unwrap();
    assert_eq!(world.erase(brush), Ok(2));
    world.paint(brush, 100, &mut Random::new(1, "paint")).unwrap();
    assert_eq!(world.remove(2).unwrap().position, start[2].position);
    assert_eq!(world.remove(2), None);
    assert!(world.particles().iter().map(|(id, _)| id).eq(3..104));
    assert!(particles(&world).iter().all(|particle| is_inside(&world, particle)));
    assert!(particles(&world).iter().any(|particle| particle.position[0] > 1550.0));
    assert_eq!(world.erase(brush), Ok(100));
    run(&mut world, 2);
}

#[test]
fn rules_changed_mid_run_act_as_in_a_new_world() {
    let mut world = populated(arena(&[400.0; 2], Boundary::Clamp), rules([[-1.0]]), 300, 1);
    run(&mut world, 100);
    let next =
        Rules { law: "linear".into(), radius: 150.0.into(), ..rules([[0.5, 0.0], [0.0, 0.0]]) };
    let mut fresh = world_of(arena(&[400.0; 2], Boundary::Wrap), next.clone(), &particles(&world));
    world.set_rules(next, Boundary::Wrap, &Laws::default()).unwrap();
    run(&mut world, 10);
    run(&mut fresh, 10);
    assert_eq!(particles(&world), particles(&fresh));
}

#[test]
fn a_refused_change_names_its_key_and_changes_nothing() {
    let mut world = populated(Arena::default(), Rules::default(), 50, 1);
    let before = (world.particles().state_hash(), world.rules().clone());
    let too_many = Start { count: MAX_PARTICLES, ..Start::default() };
    let messages = [
        world.set_rules(rules([[1.0]]), Boundary::Wrap, &Laws::default()).unwrap_err(),
        world.add(Particle::at([1.0, 1.0], 5)).unwrap_err(),
        world.populate(&too_many, 1).unwrap_err(),
    ];
    assert_eq!(
        messages.map(|error| error.to_string()),
        [
            "rules.matrix: has 1 rows, but the world holds species 4",
            "species: is 5, but the matrix has only species 0 to 4",
            "start.count: makes 100000050 particles, but the limit is 100000000",
        ]
    );
    assert_eq!((world.particles().state_hash(), world.rules().clone()), before);
}

#[test]
fn particles_come_in_the_order_of_their_ids_however_many_are_gone() {
    let mut world = populated(Arena::default(), Rules::default(), 500, 3);
    run(&mut world, 1);
    for (radius, most_left) in [(200.0, 480), (750.0, 120)] {
        world.erase(Brush { at: [0.0; 3], radius, species: None }).unwrap();
        let particles = world.particles();
        let mut expected: Vec<_> = particles
            .ids()
            .iter()
            .enumerate()
            .map(|(slot, &id)| (id, particles.get(slot)))
            .collect();
        expected.sort_by_key(|&(id, _)| id);
        assert!((1..most_left).contains(&expected.len()), "{}", expected.len());
        assert_eq!(particles.iter().collect::<Vec<_>>(), expected);
    }
}
