use rotifer_core::Laws;
use rotifer_core::workloads::{self, Uniform};
use rotifer_gpu::{Error, FieldStepper, Gpu, LeniaStepper, ParticleStepper};
use serde_json::{Map, Value, json};

use super::gpu_check::{CpuComparison, compare_with_cpu};
use super::{Suite, Workload, best_of, nanoseconds, rounded, time};
use crate::Failure;

/// A round is short enough for a uniform world to stay so, and has at least two steps.
const MOST_STEPS: f64 = 30.0;
const ROUND: f64 = 0.05;

/// The CPU's workloads of one suite and, on a real card, larger ones that fill it.
pub(super) fn workloads<'a>(
    suite: Suite,
    gpu: &'a Gpu,
    chosen: Option<(usize, f64)>,
    laws: &'a Laws,
) -> Vec<Workload<'a>> {
    match suite {
        Suite::Particles => particles(gpu, chosen, laws),
        Suite::Lenia => lenia(gpu),
        Suite::Field => field(gpu),
        Suite::Hash | Suite::Files | Suite::Search => Vec::new(),
    }
}

fn particles<'a>(gpu: &'a Gpu, chosen: Option<(usize, f64)>, laws: &'a Laws) -> Vec<Workload<'a>> {
    let million = Uniform { count: 1_000_000, ..Uniform::DENSE };
    let large = [
        ("dense-1m", million),
        ("sparse-1m", Uniform { neighbours: 16.0, ..million }),
        ("3d-1m", Uniform { dimensions: 3, ..million }),
        ("dense-16m", Uniform { count: 16_000_000, ..million }),
    ];
    let recipes: Vec<_> = match chosen {
        Some((count, neighbours)) => vec![("uniform", Uniform { count, neighbours, ..million })],
        None => workloads::ALL.into_iter().chain(on_hardware(gpu, large)).collect(),
    };
    let workload = |(name, recipe): (_, Uniform)| {
        Workload::new(name, move || {
            let world = recipe.world(laws).map_err(rotifer_scene::Error::from)?;
            measure::<ParticleStepper>(gpu, &world, "ns_per_particle", recipe.count)
        })
    };
    recipes.into_iter().map(workload).collect()
}

fn lenia(gpu: &Gpu) -> Vec<Workload<'_>> {
    let all = rotifer_lenia::workloads::ALL;
    let large =
        [("full-128", "full-4096"), ("radius-52", "radius-52-4096"), ("flow-256", "flow-4096")];
    let large = on_hardware(gpu, large).filter_map(|(small, name)| {
        let mut recipe = all.into_iter().find(|recipe| recipe.name == small)?;
        (recipe.name, recipe.size) = (name, &[4096, 4096]);
        Some(recipe)
    });
    let workload = |recipe: rotifer_lenia::workloads::Workload| {
        Workload::new(recipe.name, move || {
            let world = recipe.world().map_err(Failure::other)?;
            measure::<LeniaStepper>(gpu, &world, "ns_per_cell", recipe.cells())
        })
    };
    all.into_iter().chain(large).map(workload).collect()
}

fn field(gpu: &Gpu) -> Vec<Workload<'_>> {
    let workload = |(name, across)| {
        Workload::new(name, move || {
            let world = super::field::tiled(across)?;
            measure::<FieldStepper>(gpu, &world, "ns_per_particle", world.len())
        })
    };
    let large = on_hardware(gpu, [("ecosystem-400k", 10), ("ecosystem-4m", 32)]);
    [("ecosystem-large", 1)].into_iter().chain(large).map(workload).collect()
}

fn on_hardware<T, const N: usize>(gpu: &Gpu, large: [T; N]) -> impl Iterator<Item = T> {
    large.into_iter().take(if gpu.is_hardware() { N } else { 0 })
}

/// Checks one step of `world` against the CPU, then times its steps until the GPU has finished them.
fn measure<S: CpuComparison>(
    gpu: &Gpu,
    world: &S::World,
    figure: &str,
    items: usize,
) -> Result<Value, Failure> {
    let run =
        |stepper: &mut S, steps| time(|| stepper.advance(steps).and_then(|()| stepper.finish()));
    let mut trial = match S::new(gpu, world) {
        Err(error @ (Error::TooLarge { .. } | Error::OutOfMemory { .. })) => {
            return Ok(json!({"skipped": error.to_string()}));
        }
        stepper => stepper.map_err(Failure::other)?,
    };
    run(&mut trial, 1)?;
    let max_difference = compare_with_cpu::<S>(world, &trial.world().map_err(Failure::other)?)?;
    let steps = (ROUND / run(&mut trial, 1)?.as_secs_f64()).clamp(2.0, MOST_STEPS) as usize;
    run(&mut trial, steps as u64)?;
    let pass_times = trial.profile_step().map_err(Failure::other)?;
    let pass_microseconds: Map<_, _> = (pass_times.iter())
        .map(|pass| (pass.name.into(), rounded(1e6 * pass.duration.as_secs_f64()).into()))
        .collect();
    drop(trial);
    let seconds = best_of(|| {
        let mut stepper = S::new(gpu, world).map_err(Failure::other)?;
        // The first step sorts from scratch, and waits for the upload.
        run(&mut stepper, 1)?;
        run(&mut stepper, steps as u64)
    })?;
    Ok(json!({
        figure: nanoseconds(seconds, steps * items),
        "steps_per_second": rounded(steps as f64 / seconds),
        "cpu_difference": rounded(max_difference),
        "adapter": gpu.name(),
        "hardware": gpu.is_hardware(),
        "pass_microseconds": pass_microseconds,
    }))
}
