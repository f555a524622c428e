//! Checks of slow motion against the step's equations in `f64`, for any back end.

use rotifer_core::*;

/// Returns `world` after `step_count` steps on the back end under test.
pub(crate) type Advance<'a> = &'a dyn Fn(&World, u64) -> World;

/// Creates a world of 4,096 or fewer radii a side, whose particles are `(x, vx)` on separate lines.
pub(crate) fn create_world(side: f32, rules: Rules, particles: &[(f32, f32)]) -> World {
    let arena = Arena { size: vec![side, 1000.0], boundary: Boundary::Wrap };
    let mut world = World::new(arena, rules, &Laws::default()).unwrap();
    for (&(x, vx), line) in particles.iter().zip(0_u8..) {
        let position = [x, 150.0 * f32::from(line), 0.0];
        world.add(Particle { position, velocity: [vx, 0.0, 0.0], species: 0 }).unwrap();
    }
    world
}

/// Asserts that each particle travels within 5% of the distance that its initial acceleration gives.
pub(crate) fn assert_travel(advance: Advance<'_>, start: &World, step_count: u64) {
    let (end, rules) = (advance(start, step_count), start.rules());
    let dt = f64::from(rules.dt);
    let retention = f64::from(rules.friction).powf(60.0 * dt);
    for ((id, before), (_, after)) in start.particles().iter().zip(end.particles().iter()) {
        let acceleration = reference::acceleration(start, &before)[0];
        let (mut velocity, mut expected) = (f64::from(before.velocity[0]), 0.0);
        for _ in 0..step_count {
            velocity = (velocity + acceleration * dt) * retention;
            expected += velocity * dt;
        }
        let side = f64::from(start.arena().size[0]);
        let error = f64::from(after.position[0]) - f64::from(before.position[0]) - expected;
        let error = error - side * (error / side).round();
        let case = format!("particle {id}, side {side}, {rules:?}");
        assert!(error.abs() <= 0.05 * expected.abs(), "{expected} is off by {error}: {case}");
    }
}

pub(crate) fn check_free_particles(advance: Advance<'_>) {
    let frictionless = Rules { friction: 1.0, ..Rules::default() };
    let distant = [(100.0, 0.9), (400_000.0, 0.9), (400_000.0, 1.0), (400_000.0, 5.0), (0.0, -0.5)];
    assert_travel(advance, &create_world(409_600.0, frictionless.clone(), &distant), 600);
    let slow = [(1500.0, 0.002), (1500.0, -0.01), (0.0, -0.002)];
    assert_travel(advance, &create_world(1600.0, frictionless.clone(), &slow), 600);
    for force in [0.0, 80.0] {
        let rules = Rules { friction: 0.98, force, ..Rules::default() };
        assert_travel(advance, &create_world(409_600.0, rules, &[(400_000.0, 5.0)]), 300);
    }
    for friction in [1.0, 0.85] {
        let rules = Rules { dt: 1e-5, friction, ..Rules::default() };
        let particles = [(100.0, 5.0), (1200.0, 5.0), (1200.0, -9.0)];
        assert_travel(advance, &create_world(1600.0, rules, &particles), 400);
    }
}

/// The `constant` law's acceleration does not change as the pair approaches.
fn create_attracting_pair(side: f32, attraction: f32, rules: Rules, speed: f32) -> World {
    let matrix = Matrix::from_rows(&[[attraction]]).unwrap();
    let mut world = create_world(side, Rules { law: "constant".into(), matrix, ..rules }, &[]);
    for x in [side - 200.0, side - 110.0] {
        world.add(Particle { velocity: [speed, 0.0, 0.0], ..Particle::at([x, 0.0], 0) }).unwrap();
    }
    world
}

pub(crate) fn check_driven_particles(advance: Advance<'_>) {
    let weak = Rules { force: 5.0, ..Rules::default() };
    assert_travel(advance, &create_attracting_pair(409_600.0, 1.0, weak, 0.0), 600);
    assert_travel(advance, &create_attracting_pair(36_000.0, 0.01, Rules::default(), 0.0), 400);
    let short = Rules { dt: 1e-3, ..Rules::default() };
    assert_travel(advance, &create_attracting_pair(1600.0, 0.01, short, 0.0), 600);
    let fine = Rules { dt: 1e-4, ..Rules::default() };
    assert_travel(advance, &create_attracting_pair(1600.0, 1.0, fine, 0.0), 400);
}

pub(crate) fn check_velocities(advance: Advance<'_>) {
    // At this `dt`, force and friction change a speed of 200 by 0.13 ulps per step.
    for (friction, force, expected_rate) in [(1.0, 2000.0, 2000.0), (0.85, 0.0, -1950.2)] {
        let rules = Rules { dt: 1e-9, friction, force, ..Rules::default() };
        let end = advance(&create_attracting_pair(1600.0, 1.0, rules, 200.0), 600);
        let (_, first) = end.particles().iter().next().unwrap();
        let rate = (first.velocity[0] - 200.0) / 6e-7;
        assert!((rate / expected_rate - 1.0).abs() < 0.05, "{rate} is not {expected_rate}");
    }
}
