//! The fast step against all pairs in `f64`, and what two particles must do.

mod common;

use common::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rotifer_core::*;

/// Whether some neighbour lies so near a jump of the law that rounding may put it on either side.
fn near_a_jump(world: &World, all: &[Particle], particle: &Particle) -> bool {
    all.iter().any(|other| {
        let distance = length(world.arena().offset(particle.position, other.position));
        let pair = world.rules().pair::<f64>(particle.species.into(), other.species.into());
        [pair.radius, pair.beta * pair.radius].iter().any(|jump| (distance - jump).abs() < 1e-3)
    })
}

fn assert_step_matches_reference(mut world: World) {
    let (before, old) = (world.clone(), particles(&world));
    world.step().unwrap();
    let Rules { dt, friction, force, .. } = *world.rules();
    let (dt, kept) = (f64::from(dt), f64::from(friction).powf(60.0 * f64::from(dt)));
    let mut compared = 0;
    for (was, is) in old.iter().zip(particles(&world)) {
        assert_eq!(was.species, is.species);
        assert!(is_inside(&world, &is));
        if near_a_jump(&before, &old, was) {
            continue;
        }
        compared += 1;
        let acceleration = reference::acceleration(&before, was);
        let tolerance =
            2e-4 * (f64::from(force) + acceleration.iter().map(|a| a.abs()).sum::<f64>()) * dt;
        for (axis, &side) in world.arena().size.iter().enumerate() {
            let velocity = (f64::from(was.velocity[axis]) + acceleration[axis] * dt) * kept;
            let position = f64::from(was.position[axis]) + velocity * dt;
            if (1e-3..f64::from(side) - 1e-3).contains(&position) {
                assert!(
                    (f64::from(is.velocity[axis]) - velocity).abs() < tolerance,
                    "{is:?} {velocity}"
                );
                assert!(
                    (f64::from(is.position[axis]) - position).abs() < 1e-3,
                    "{is:?} {position}"
                );
            }
        }
    }
    assert!(compared >= old.len() / 2);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_step_equals_all_pairs(
        seed: u64,
        size in prop::collection::vec(prop_oneof![40.0_f32..350.0, 350.0_f32..1200.0], 2..=3),
        boundary in prop::sample::select(&BOUNDARIES),
        law in prop::sample::select(&LAWS),
        layout in prop::sample::select(&Layout::ALL),
        species in prop_oneof![4 => 1..9_usize, 1 => 9..=256_usize],
        count in 0..400_usize,
        per_pair: bool,
    ) {
        let mut rules = Rules {
            law: law.into(),
            matrix: Generator::Random.matrix(species, seed).unwrap(),
            max_speed: f32::INFINITY,
            ..Rules::default()
        };
        if per_pair {
            let mut random = Random::new(seed, "pairs");
            rules.radius = Matrix::from_fn(species, |_, _| random.between(30.0, 120.0)).unwrap().into();
            rules.beta = Matrix::from_fn(species, |_, _| random.between(0.0, 0.8)).unwrap().into();
        }
        let mut world = world_of(arena(&size, boundary), rules, &[]);
        world.populate(&Start { count, layout, speed: 20.0, ..Start::default() }, seed).unwrap();
        assert_step_matches_reference(world);
    }
}

#[test]
fn large_and_sparse_worlds_equal_all_pairs() {
    let rules = Rules { matrix: Generator::Random.matrix(5, 3).unwrap(), ..Rules::default() };
    assert_step_matches_reference(populated(Arena::default(), rules.clone(), 3000, 3));
    assert_step_matches_reference(populated(
        arena(&[600.0; 3], Boundary::Wrap),
        rules.clone(),
        3000,
        3,
    ));
    let mut sparse = world_of(arena(&[4e5; 3], Boundary::Wrap), rules, &[]);
    let brush = Brush { at: [400.0; 3], radius: 300.0, species: None };
    sparse.paint(brush, 600, &mut Random::new(3, "paint")).unwrap();
    assert_step_matches_reference(sparse);
}

fn settled_distance(rules: Rules, apart: f32) -> f64 {
    let pair = [Particle::at([700.0, 500.0], 0), Particle::at([700.0 + apart, 500.0], 0)];
    let mut world = world_of(Arena::default(), rules, &pair);
    run(&mut world, 3600);
    let pair = particles(&world);
    length(world.arena().offset(pair[0].position, pair[1].position))
}

#[test]
fn two_particles_settle_where_the_law_is_zero() {
    let wide_core = Rules { beta: 0.5.into(), ..rules([[1.0]]) };
    for (rules, from, to) in [
        (rules([[1.0]]), 50.0, 30.0),
        (rules([[-1.0]]), 50.0, 100.0),
        (wide_core, 70.0, 50.0),
        (rules([[-1.0]]), 29.9, 30.0),
    ] {
        let distance = settled_distance(rules, from);
        assert!((distance - to).abs() <= 0.02, "from {from}: {distance}, not {to}");
    }
}

#[test]
fn nothing_is_felt_past_the_radius_or_under_a_zero_matrix() {
    assert_eq!(settled_distance(rules([[-1.0]]), 100.0), 100.0);
    assert_eq!(settled_distance(Rules { law: "constant".into(), ..rules([[1.0]]) }, 100.0), 100.0);
    assert_eq!(settled_distance(rules([[0.0]]), 65.0), 65.0);
}

#[test]
fn the_row_feels_and_the_column_causes() {
    let pair = [Particle::at([100.0, 500.0], 0), Particle::at([150.0, 500.0], 1)];
    let mut world = world_of(Arena::default(), rules([[0.0, 1.0], [-0.5, 0.0]]), &pair);
    run(&mut world, 60);
    let [hunter, prey] = particles(&world)[..] else { panic!() };
    assert!(hunter.velocity[0] > prey.velocity[0] && prey.velocity[0] > 0.0);
}

#[test]
fn without_friction_a_lone_particle_coasts_and_with_full_friction_it_stops() {
    let moving = Particle { velocity: [60.0, -30.0, 0.0], ..Particle::at([100.0, 500.0], 0) };
    for (friction, velocity) in [(1.0, moving.velocity), (0.0, [0.0; 3])] {
        let mut world =
            world_of(Arena::default(), Rules { friction, ..Rules::default() }, &[moving]);
        run(&mut world, 100);
        assert_eq!(particles(&world)[0].velocity, velocity);
    }
}

#[test]
fn strong_matrices_stay_finite_and_under_the_speed_limit() {
    for (law, boundary) in
        LAWS.into_iter().flat_map(|law| BOUNDARIES.map(|boundary| (law, boundary)))
    {
        for entries in [[0.9, 0.9], [-0.9, -0.9], [0.9, -0.9]] {
            let matrix =
                Matrix::from_fn(5, |row, column| entries[usize::from(row > column)]).unwrap();
            let rules = Rules { law: law.into(), matrix, force: 800.0, ..Rules::default() };
            let mut world = populated(arena(&[500.0, 400.0], boundary), rules, 200, 5);
            for _ in 0..100 {
                world.step().unwrap();
                assert!(
                    particles(&world)
                        .iter()
                        .all(|p| is_inside(&world, p) && length(p.velocity) <= 300.0)
                );
            }
        }
    }
}
