use rotifer_lenia::{World, workloads};
use serde_json::Value;

use super::Workload;
use super::baseline::{self, PlainLenia};
use super::timing::{best_time, compare, time_of};
use crate::Failure;

/// The least time in seconds of one round.
const ROUND: f64 = 0.02;
const SCALING_SIZES: [&[usize]; 4] = [&[64, 64], &[200, 200], &[640, 640], &[2000, 2000]];

pub(super) fn workloads() -> Vec<Workload<'static>> {
    let usual = workloads::ALL.map(|one| Workload::new(one.name, move || measure(one)));
    let scaling = SCALING_SIZES.map(|size| {
        let mut full = workloads::ALL[0];
        full.size = size;
        Workload::scaling(full.cells(), move || measure(full))
    });
    usual.into_iter().chain(scaling).collect()
}

fn measure(workload: workloads::Workload) -> Result<Value, Failure> {
    let mut world = workload.world().map_err(Failure::other)?;
    let plain = plain_step(&mut world)?;
    let ours = || {
        world.run(2);
        let steps = (ROUND / time_of(|| world.step()).as_secs_f64()).ceil().min(1e4);
        Ok(best_time(|| world.run(steps as u64))? / steps)
    };
    compare("cell", workload.cells(), ours, plain)
}

/// The seconds of the baseline's step, if it can take this world's.
fn plain_step(world: &mut World) -> Result<Option<f64>, Failure> {
    let Some(mut plain) = PlainLenia::new(world) else { return Ok(None) };
    plain.step();
    world.step();
    baseline::agrees(world.cells(), &plain.cells, 1e-4)?;
    best_time(|| plain.step()).map(Some)
}
