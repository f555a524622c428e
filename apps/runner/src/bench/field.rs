use std::sync::OnceLock;

use rotifer_field::{Error, PlainStepper, World, workloads};
use serde_json::Value;

use super::Workload;
use super::timing::{best_of, best_time, compare, time};
use crate::Failure;

/// The particle steps in one round.
const ROUND: usize = 100_000;

pub(super) fn workloads() -> Vec<Workload<'static>> {
    let usual = [("ecosystem-large", 1), ("ecosystem-400k", 10)]
        .map(|(name, across)| Workload::new(name, move || measure(across)));
    let scaling = [1, 2, 5, 10].map(|across: u8| {
        let count = workloads::LARGE_COUNT * usize::from(across).pow(2);
        Workload::scaling(count, move || measure(across))
    });
    usual.into_iter().chain(scaling).collect()
}

/// `across`² copies of the evolved ecosystem.
pub(super) fn tiled(across: u8) -> Result<World, Failure> {
    static EVOLVED: OnceLock<Result<World, Error>> = OnceLock::new();
    let evolved =
        EVOLVED.get_or_init(workloads::evolved_ecosystem).as_ref().map_err(Failure::other)?;
    workloads::tiled(evolved, across).map_err(Failure::other)
}

fn measure(across: u8) -> Result<Value, Failure> {
    let start = tiled(across)?;
    let (mut world, mut stepper) = (start.clone(), PlainStepper::new(&start));
    let plain = best_time(|| stepper.step(&mut world))?;
    let steps = ROUND.div_ceil(start.len()) as u32;
    let ours = || {
        let mut world = start.clone();
        world.step().map_err(Failure::other)?;
        best_of(|| Ok(time(|| world.advance(steps.into()))? / steps))
    };
    compare("particle", start.len(), ours, Some(plain))
}
