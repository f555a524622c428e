//! Increments near the resolution of a position or a velocity add up correctly.

#[path = "../../../core/tests/common/travel.rs"]
mod travel;

use rotifer_core::Rules;
use rotifer_gpu::{FieldStepper, Gpu, ParticleStepper, Stepper};

use crate::gpu;

fn advance_on_gpu<S: Stepper>(gpu: &Gpu, world: &S::World, step_count: u64) -> S::World {
    let mut stepper = S::new(gpu, world).unwrap();
    stepper.advance(step_count).unwrap();
    stepper.world().unwrap()
}

#[test]
fn slow_particles_follow_the_equations_of_motion() {
    let Some(gpu) = gpu() else { return };
    let advance = |world: &_, count| advance_on_gpu::<ParticleStepper>(gpu, world, count);
    travel::check_free_particles(&advance);
    travel::check_driven_particles(&advance);
    travel::check_velocities(&advance);
}

#[test]
fn dithering_continues_across_readbacks_and_back_ends() {
    let Some(gpu) = gpu() else { return };
    let rules = Rules { friction: 1.0, ..Rules::default() };
    let mut world = travel::create_world(409_600.0, rules, &[(400_000.0, 0.9), (300_000.0, -0.7)]);
    for step_count in [7, 30, 1, 12] {
        let actual = advance_on_gpu::<ParticleStepper>(gpu, &world, step_count);
        (0..step_count).try_for_each(|_| world.step()).unwrap();
        assert_eq!(actual.step_count(), world.step_count());
        assert_eq!(actual.particles().state_hash(), world.particles().state_hash());
    }
}

#[test]
fn a_slow_field_particle_moves_and_decelerates_as_on_the_cpu() {
    use rotifer_field::{Particle, Rules, World};

    let Some(gpu) = gpu() else { return };
    let rules = Rules { dt: 5e-8, kick_rate: 0.0, ..Rules::default() };
    let start = Particle { position: [1024.0, 1.0], velocity: [3.0, 0.0], hue: 0.0 };
    let mut world = World::from_particles([4096.0, 3.0], &[start], 1, rules).unwrap();
    let actual = advance_on_gpu::<FieldStepper>(gpu, &world, 500).particles().next().unwrap();
    world.advance(500).unwrap();
    let expected = world.particles().next().unwrap();
    let distance_ratio = (actual.position[0] - 1024.0) / (expected.position[0] - 1024.0);
    let deceleration_ratio = (actual.velocity[0] - 3.0) / (expected.velocity[0] - 3.0);
    assert!((distance_ratio - 1.0).abs() < 0.05, "{distance_ratio}");
    assert!((deceleration_ratio - 1.0).abs() < 0.05, "{deceleration_ratio}");
}
