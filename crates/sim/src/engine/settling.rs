//! Detects that particles have come to rest. Low speeds do not prove that, because with a small `dt`
//! any world is still slow after many steps. The forces must be small too.

use rotifer_core::{Boundary, Particle};

/// The longest time, in seconds, over which an acceleration is extrapolated in Particle Life. It
/// applies to worlds with little or no friction.
const MAX_RELAXATION_TIME: f64 = 1000.0;
/// The limit on each component of a velocity in a settled field.
const FIELD_SPEED_LIMIT: f64 = 1e-4;

/// Returns whether no component of a velocity exceeds `speed_limit`, either now or at the terminal
/// velocity under the present forces.
pub(super) fn are_particles_settled(world: &rotifer_core::World, speed_limit: f32) -> bool {
    let mut components = world.particles().velocities::<3>().into_iter().flatten();
    if !components.all(|component| component.abs() <= speed_limit) {
        return false;
    }
    // One step from rest gives each particle the velocity `acceleration * dt * retention`.
    let at_rest = world.particles().iter();
    let at_rest = at_rest.map(|(id, particle)| (id, Particle { velocity: [0.0; 3], ..particle }));
    let Ok(mut probe) = world.with_particles(at_rest) else { return false };
    if probe.step().is_err() {
        return false;
    }
    let (rules, arena) = (world.rules(), world.arena());
    let dt = f64::from(rules.dt);
    let retention = f64::from(rules.friction).powf(60.0 * dt);
    let relaxation_steps = (1.0 - retention).recip().min(MAX_RELAXATION_TIME / dt).max(1.0);
    probe.particles().iter().all(|(_, Particle { position, velocity, .. })| {
        arena.size.iter().enumerate().all(|(axis, side)| {
            let terminal_speed = (f64::from(velocity[axis].abs()) * relaxation_steps) as f32;
            // A wall balances any force on a particle that bounces on it.
            let wall_distance = position[axis].min(side - position[axis]);
            let is_on_wall = arena.boundary == Boundary::Bounce && wall_distance <= speed_limit;
            is_on_wall || terminal_speed.min(rules.max_speed) <= speed_limit
        })
    })
}

/// Returns whether `world` has no energy source, and no component of a velocity exceeds
/// `FIELD_SPEED_LIMIT`, either now or after one relaxation time at the present acceleration.
pub(super) fn is_field_settled(world: &rotifer_field::World) -> bool {
    let rules = world.rules();
    let has_source = rules.kick_rate > 0.0 || (rules.fuel && rules.feed > 0.0);
    let is_slow = |component: f64| component.abs() <= FIELD_SPEED_LIMIT;
    if has_source || !world.bodies().iter().flat_map(|body| body.velocity).all(is_slow) {
        return false;
    }
    let mut next = world.clone();
    let relaxation_steps = (rules.drag.max(1.0) * rules.dt).recip();
    next.step().is_ok()
        && world.particles().zip(next.particles()).all(|(before, after)| {
            let mut components = before.velocity.into_iter().zip(after.velocity);
            components.all(|(old, new)| is_slow(old + (new - old) * relaxation_steps))
        })
}
