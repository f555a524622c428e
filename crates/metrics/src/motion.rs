use rotifer_math::Number;

use crate::Error;

/// How a set of particles of unit mass moves. With no particles, everything is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion<const D: usize> {
    /// The mean of the speeds.
    pub mean_speed: f64,
    /// The population standard deviation of the speeds.
    pub speed_diversity: f64,
    /// The share of particles that are slow.
    pub stability: f64,
    /// The sum of half the squared speeds.
    pub kinetic_energy: f64,
    /// The sum of the velocities.
    pub momentum: [f64; D],
}

impl<const D: usize> Motion<D> {
    /// Measures `velocities`, counting as slow those under `slow_speed`.
    ///
    /// # Errors
    ///
    /// If the slices differ in length.
    pub fn measure(velocities: [&[f32]; D], slow_speed: f32) -> Result<Self, Error> {
        let count = velocities[0].len();
        if velocities.iter().any(|column| column.len() != count) {
            return Err(Error::Lengths);
        }
        let velocity = |index: usize| velocities.map(|column| f64::from(column[index]));
        let squared = |velocity: [f64; D]| velocity.iter().map(|v| v * v).sum::<f64>();

        // Sums round the first speed, so that nearly equal speeds do not cancel.
        let pivot = if count > 0 { Number::sqrt(squared(velocity(0))) } else { 0.0 };
        let (mut excess, mut excess_squared, mut slow) = (0.0, 0.0, 0_usize);
        let (mut kinetic_energy, mut momentum) = (0.0, [0.0; D]);
        for velocity in (0..count).map(velocity) {
            let speed = Number::sqrt(squared(velocity));
            excess += speed - pivot;
            excess_squared += (speed - pivot) * (speed - pivot);
            slow += usize::from(speed < f64::from(slow_speed));
            kinetic_energy += 0.5 * squared(velocity);
            momentum.iter_mut().zip(velocity).for_each(|(sum, v)| *sum += v);
        }
        let mean = |sum: f64| sum / count.max(1) as f64;
        let variance = mean(excess_squared) - mean(excess) * mean(excess);
        Ok(Self {
            mean_speed: pivot + mean(excess),
            speed_diversity: Number::sqrt(variance.max(0.0)),
            stability: mean(slow as f64),
            kinetic_energy,
            momentum,
        })
    }
}
