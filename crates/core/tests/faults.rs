//! Kinds of fault that other implementations have shipped.

mod common;

use std::time::Duration;

use common::*;
use rotifer_core::*;

fn first_velocity(size: &[f32], from: f32, to: f32) -> [f32; 3] {
    let pair = [Particle::at([from, 20.0, 20.0], 0), Particle::at([to, 20.0, 20.0], 0)];
    let mut world = world_of(arena(size, Boundary::Wrap), rules([[1.0]]), &pair);
    world.step().unwrap();
    particles(&world)[0].velocity
}

#[test]
fn a_pair_across_the_seam_feels_what_any_other_does() {
    let across = first_velocity(&[1600.0, 1000.0], 5.0, 1595.0);
    assert!(across[0] > 0.0);
    assert_eq!(across, first_velocity(&[1600.0, 1000.0], 505.0, 495.0));
}

#[test]
fn a_neighbour_counts_once_in_a_world_of_few_cells() {
    let expected = first_velocity(&[1600.0, 1000.0], 10.0, 50.0);
    for side in [90.0, 100.0, 150.0, 200.0, 250.0, 300.0, 350.0] {
        assert_eq!(first_velocity(&[side; 2], 10.0, 50.0), expected);
        assert_eq!(first_velocity(&[side; 3], 10.0, 50.0), expected);
    }
}

#[test]
fn particles_clamped_into_one_corner_do_not_divide_by_zero() {
    let cornered = Particle { velocity: [200.0, 200.0, 0.0], ..Particle::at([1599.0, 999.0], 0) };
    for law in LAWS {
        let rules = Rules { law: law.into(), friction: 1.0, ..rules([[1.0]]) };
        let mut world = world_of(arena(&[1600.0, 1000.0], Boundary::Clamp), rules, &[cornered; 20]);
        run(&mut world, 5);
        assert_eq!(
            particles(&world),
            [Particle { position: [1600.0, 1000.0, 0.0], ..cornered }; 20]
        );
    }
}

fn after_one_free_step(boundary: Boundary, x: f32, velocity: f32) -> [f32; 2] {
    let rules = Rules { dt: 1.0, friction: 1.0, max_speed: f32::INFINITY, ..Rules::default() };
    let particle = Particle { velocity: [velocity, 0.0, 0.0], ..Particle::at([x, 1.0], 0) };
    let mut world = world_of(arena(&[700.0; 2], boundary), rules, &[particle]);
    world.step().unwrap();
    let after = particles(&world)[0];
    world.step().unwrap();
    [after.position[0], after.velocity[0]]
}

#[test]
fn a_tiny_step_back_over_the_seam_stays_in_the_grid() {
    assert_eq!(after_one_free_step(Boundary::Wrap, 0.0, -1e-6), [0.0, -1e-6]);
}

#[test]
fn a_step_of_several_widths_does_not_escape() {
    assert_eq!(after_one_free_step(Boundary::Wrap, 100.0, 1750.0), [450.0, 1750.0]);
    assert_eq!(after_one_free_step(Boundary::Wrap, 100.0, -1750.0), [450.0, -1750.0]);
    assert_eq!(after_one_free_step(Boundary::Clamp, 100.0, 1750.0), [700.0, 1750.0]);
    assert_eq!(after_one_free_step(Boundary::Bounce, 100.0, 1750.0), [450.0, 1750.0]);
    assert_eq!(after_one_free_step(Boundary::Bounce, 100.0, -1750.0), [250.0, 1750.0]);
    assert_eq!(after_one_free_step(Boundary::Bounce, 100.0, -1000.0), [500.0, -1000.0]);
    assert_eq!(after_one_free_step(Boundary::Bounce, 600.0, 150.0), [650.0, -150.0]);
    for boundary in BOUNDARIES {
        assert!((0.0..=700.0).contains(&after_one_free_step(boundary, 100.0, 1e18)[0]));
    }
}

fn key_of<T: std::fmt::Debug>(result: Result<T, Error>) -> String {
    match result {
        Err(Error::Invalid { key, .. }) => key,
        other => panic!("{other:?}"),
    }
}

#[test]
fn values_that_are_not_finite_never_enter() {
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let new = |rules| key_of(World::new(Arena::default(), rules, &Laws::default()));
        assert_eq!(new(rules([[0.0, bad], [0.0, 0.0]])), "rules.matrix[0][1]");
        assert_eq!(new(Rules { radius: bad.into(), ..Rules::default() }), "rules.radius");
        assert_eq!(new(Rules { beta: bad.into(), ..Rules::default() }), "rules.beta");
        assert_eq!(new(Rules { force: bad, ..Rules::default() }), "rules.force");
        assert_eq!(new(Rules { friction: bad, ..Rules::default() }), "rules.friction");
        assert_eq!(new(Rules { dt: bad, ..Rules::default() }), "rules.dt");
        assert_eq!(new(Rules { max_speed: -bad.abs(), ..Rules::default() }), "rules.max_speed");
        let walls = arena(&[9.0, bad], Boundary::Clamp);
        assert_eq!(key_of(World::new(walls, Rules::default(), &Laws::default())), "world.size[1]");

        let mut world = world_of(Arena::default(), Rules::default(), &[]);
        assert_eq!(key_of(world.add(Particle::at([1.0, bad], 0))), "y");
        let brush = Brush { at: [0.0; 3], radius: 5.0, species: None };
        assert_eq!(key_of(world.push(brush, [0.0; 3], bad)), "outward");
        assert_eq!(key_of(world.erase(Brush { at: [bad; 3], ..brush })), "at[0]");
    }
}

struct Broken;

impl Law for Broken {
    const NAME: &str = "broken";

    #[inline(always)]
    fn force<N: Number>(&self, distance: N, _: Pair<N>, _: &[N]) -> N {
        (distance - distance.constant(10.0)).sqrt()
    }
}

#[test]
fn a_law_that_gives_nan_stops_the_step_and_leaves_the_world_whole() {
    let mut laws = Laws::default();
    laws.register(Broken).unwrap();
    let mut world = populated(Arena::default(), Rules::default(), 3000, 1);
    world
        .set_rules(Rules { law: "broken".into(), ..Rules::default() }, Boundary::Wrap, &laws)
        .unwrap();
    let before = particles(&world);
    assert!(matches!(world.step(), Err(Error::Diverged { law: "broken", .. })));
    assert_eq!(particles(&world), before);
}

#[test]
fn species_past_the_64th_have_their_own_rows() {
    let matrix = Matrix::from_fn(256, |row, column| f32::from((row, column) == (255, 64))).unwrap();
    let pair = [Particle::at([100.0, 100.0], 255), Particle::at([165.0, 100.0], 64)];
    let mut world = world_of(Arena::default(), Rules { matrix, ..Rules::default() }, &pair);
    world.step().unwrap();
    assert!(particles(&world)[0].velocity[0] > 1.0);
    assert_eq!(particles(&world)[1], pair[1]);
}

#[test]
fn the_display_rate_does_not_change_the_steps_taken() {
    for hertz in [30, 60, 144, 240] {
        let (mut clock, frame) = (Clock::default(), Duration::from_secs(1) / hertz);
        let steps: u32 = (0..10 * hertz).map(|_| clock.tick(frame, 60.0, 1.0)).sum();
        assert_eq!(steps + clock.tick(Duration::from_millis(1), 60.0, 1.0), 600);
        assert!(!clock.is_behind());
    }
}

#[test]
fn a_long_frame_drops_time_instead_of_piling_it_up() {
    let mut clock = Clock::default();
    assert_eq!((clock.tick(Duration::from_secs(2), 60.0, 1.0), clock.is_behind()), (4, true));
    assert_eq!((clock.tick(Duration::ZERO, 60.0, 1.0), clock.is_behind()), (0, false));
    assert_eq!(clock.tick(Duration::from_secs(2), 60.0, 8.0), 32);
    assert_eq!(clock.tick(Duration::from_secs(2), f64::NAN, 1.0), 0);
    assert_eq!(clock.tick(Duration::from_millis(100), 60.0, 0.5), 2);
}
