//! Increments near the resolution of `f32` add up correctly.

mod common;
#[path = "common/travel.rs"]
mod travel;

use rotifer_core::*;
use rotifer_math::available_levels;

fn advance_on_cpu(world: &World, step_count: u64) -> World {
    let mut world = world.clone();
    common::run(&mut world, step_count as usize);
    world
}

#[test]
fn free_particles_travel_the_expected_distance() {
    travel::check_free_particles(&advance_on_cpu);
}

#[test]
fn driven_particles_travel_the_expected_distance() {
    travel::check_driven_particles(&advance_on_cpu);
}

#[test]
fn force_and_friction_act_at_the_smallest_dt() {
    travel::check_velocities(&advance_on_cpu);
}

#[test]
fn a_free_particle_travels_the_expected_distance_throughout_the_ranges() {
    let mut random = Random::new(13, "travel");
    for _ in 0..300 {
        let mut sample_log = |low: f32, high: f32| random.between(low.ln(), high.ln()).exp();
        let (side, dt, ulps_per_step) =
            (sample_log(1e-5, 1e11), sample_log(1e-9, 1e6), sample_log(0.1, 100.0));
        let speed = ulps_per_step * side * f32::EPSILON / dt;
        let radius = side * sample_log(1.001 / MAX_RADII, 1.0);
        let (force, x) = (sample_log(1e-6, 1e12), side * sample_log(1e-3, 0.99));
        if speed > 1e3 * STILL && speed < 1e17 && radius > 1e-6 {
            let (radius, max_speed) = (radius.into(), f32::INFINITY);
            let rules = Rules { dt, radius, force, friction: 1.0, max_speed, ..Rules::default() };
            let mut world = common::world_of(common::arena(&[side; 2], Boundary::Wrap), rules, &[]);
            let velocity = [if random.between(0.0, 1.0) < 0.5 { speed } else { -speed }, 0.0, 0.0];
            world.add(Particle { velocity, ..Particle::at([x, 0.0], 0) }).unwrap();
            travel::assert_travel(&advance_on_cpu, &world, 1000);
        }
    }
}

#[test]
fn default_rules_round_to_nearest_up_to_160_radii() {
    for side in [10.0, 1600.0, 16_000.0] {
        let rounding = Rounding::new(&common::arena(&[side; 2], Boundary::Wrap), &Rules::default());
        assert_eq!(rounding, Rounding { steady_range: None, velocity_loss: None });
    }
}

#[test]
fn dithering_gives_the_same_bits_at_any_simd_level_and_after_a_restore() {
    let matrix = Generator::Random.matrix(5, 1).unwrap();
    let rules = Rules { dt: 1e-7, matrix, ..Rules::default() };
    let mut start = common::world_of(Arena::default(), rules, &[]);
    start.populate(&Start { count: 3000, speed: 200.0, ..Start::default() }, 1).unwrap();
    let expected = advance_on_cpu(&start, 20).particles().state_hash();
    for level in available_levels() {
        let halfway = advance_on_cpu(&start, 10);
        let mut restored = start.clone();
        restored.set_level(level);
        restored.set_particles(halfway.particles().clone()).unwrap();
        assert_ne!(advance_on_cpu(&restored, 10).particles().state_hash(), expected);
        restored.set_step_count(halfway.step_count());
        assert_eq!(advance_on_cpu(&restored, 10).particles().state_hash(), expected, "{level:?}");
    }
}
