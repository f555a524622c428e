//! Compares one GPU step with the same step on the CPU, so that no wrong result is timed.

use rotifer_gpu::{FieldStepper, LeniaStepper, ParticleStepper, Stepper};

use crate::Failure;

/// A stepper whose result can be compared with the CPU engine's.
pub(super) trait CpuComparison: Stepper<World: Clone> {
    /// The compared quantity, for messages.
    const QUANTITY: &str;
    /// The largest absolute difference that rounding explains in a benchmark's worlds.
    const TOLERANCE: f64;

    fn step_on_cpu(world: &mut Self::World) -> Result<(), Failure>;

    /// Lists the compared values, in an order that both back ends share.
    fn list_values(world: &Self::World) -> Vec<f64>;
}

impl CpuComparison for ParticleStepper {
    const QUANTITY: &str = "velocity";
    // One missing neighbour changes a velocity by about 0.5.
    const TOLERANCE: f64 = 0.02;

    fn step_on_cpu(world: &mut Self::World) -> Result<(), Failure> {
        world.step().map_err(Failure::other)
    }

    fn list_values(world: &Self::World) -> Vec<f64> {
        let velocities = world.particles().iter().flat_map(|(_, particle)| particle.velocity);
        velocities.map(f64::from).collect()
    }
}

impl CpuComparison for LeniaStepper {
    const QUANTITY: &str = "cell";
    const TOLERANCE: f64 = 1e-4;

    fn step_on_cpu(world: &mut Self::World) -> Result<(), Failure> {
        world.step();
        Ok(())
    }

    fn list_values(world: &Self::World) -> Vec<f64> {
        world.cells().iter().copied().map(f64::from).collect()
    }
}

impl CpuComparison for FieldStepper {
    const QUANTITY: &str = "velocity";
    const TOLERANCE: f64 = 1e-3;

    fn step_on_cpu(world: &mut Self::World) -> Result<(), Failure> {
        world.step().map_err(Failure::other)
    }

    fn list_values(world: &Self::World) -> Vec<f64> {
        world.particles().flat_map(|particle| particle.velocity).collect()
    }
}

/// Returns the largest difference between `gpu_result` and one CPU step from `start`, or an error if
/// it exceeds the tolerance.
pub(super) fn compare_with_cpu<S: CpuComparison>(
    start: &S::World,
    gpu_result: &S::World,
) -> Result<f64, Failure> {
    let mut cpu_result = start.clone();
    S::step_on_cpu(&mut cpu_result)?;
    let (actual, expected) = (S::list_values(gpu_result), S::list_values(&cpu_result));
    let differences = actual.iter().zip(&expected).map(|(a, b)| (a - b).abs());
    // `total_cmp` ranks NaN above every number.
    let max_difference = differences.max_by(f64::total_cmp).unwrap_or(0.0);
    if actual.len() == expected.len() && max_difference <= S::TOLERANCE {
        return Ok(max_difference);
    }
    Err(Failure::other(format_args!(
        "the GPU disagrees with the CPU after one step: it has {} values against {}, and a {} \
         differs by {max_difference:e} (tolerance {:e})",
        actual.len(),
        expected.len(),
        S::QUANTITY,
        S::TOLERANCE,
    )))
}

#[cfg(test)]
mod tests {
    use rotifer_core::Laws;
    use rotifer_core::workloads::Uniform;

    use super::*;

    #[test]
    fn a_skipped_step_fails_the_comparison() {
        let start = Uniform { count: 500, ..Uniform::DENSE }.world(&Laws::default()).unwrap();
        let mut stepped = start.clone();
        stepped.step().unwrap();
        assert_eq!(compare_with_cpu::<ParticleStepper>(&start, &stepped).ok(), Some(0.0));
        assert!(compare_with_cpu::<ParticleStepper>(&start, &start).is_err());
    }
}
