//! The slow, obvious form of the forces: all pairs, in `f64`. Tests compare the step with it, and a
//! plot of a law or an inspector of one particle can use it as it is.

use alloc::vec::Vec;

use rotifer_math::Number;

use crate::{Particle, World};

/// The law's value as a function of distance, for the force of `cause` on `feeler`. It is 0 at
/// distance 0 and from the radius on.
///
/// # Panics
///
/// If either species is past the matrix.
pub fn force_curve(world: &World, feeler: u8, cause: u8) -> impl Fn(f64) -> f64 {
    let pair = world.rules().pair::<f64>(feeler.into(), cause.into());
    let values: Vec<f64> = world.physics.values.iter().map(|&value| value.into()).collect();
    move |distance| {
        let in_range = distance > 0.0 && distance < pair.radius;
        if in_range { world.law().evaluate(distance, pair, &values) } else { 0.0 }
    }
}

/// The acceleration that all the world's particles give to `particle`.
///
/// # Panics
///
/// If its species is past the matrix.
pub fn acceleration(world: &World, particle: &Particle) -> [f64; 3] {
    let periods = world.arena().space::<3>().periods();
    let mut sum = [0.0; 3];
    for other in (0..world.particles.len()).map(|slot| world.particles.get(slot)) {
        let offset = [0, 1, 2].map(|axis| {
            let direct = f64::from(other.position[axis]) - f64::from(particle.position[axis]);
            let period = f64::from(periods[axis]);
            if direct.abs() > 0.5 * period { direct - period.copysign(direct) } else { direct }
        });
        let distance = Number::sqrt(offset.iter().map(|x| x * x).sum::<f64>());
        if distance > 0.0 {
            let force = force_curve(world, particle.species, other.species)(distance);
            sum.iter_mut().zip(offset).for_each(|(sum, x)| *sum += force * x / distance);
        }
    }
    sum.map(|sum| sum * f64::from(world.rules().force))
}
