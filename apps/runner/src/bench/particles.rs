use rotifer_core::workloads::{self, Uniform, interactions};
use rotifer_core::{Laws, World};
use serde_json::Value;

use super::baseline::{self, PlainParticles};
use super::timing::{best_of, compare, rounded, time, time_of};
use super::{SCALING_COUNTS, Workload};
use crate::Failure;

/// The particle steps in one round. Each round starts afresh, so that a uniform world stays uniform.
const ROUND: usize = 1_000_000;

pub(super) fn workloads(chosen: Option<(usize, f64)>, laws: &Laws) -> Vec<Workload<'_>> {
    let of = |name: &str, recipe: Uniform| Workload::new(name, move || measure(recipe, laws));
    if let Some((count, neighbours)) = chosen {
        return vec![of("uniform", Uniform { count, neighbours, ..Uniform::DENSE })];
    }
    let others = laws.iter().map(|law| law.name()).filter(|&law| law != Uniform::DENSE.law);
    let others = others.map(|law| of(&format!("law-{law}"), Uniform { law, ..Uniform::DENSE }));
    let scaling = SCALING_COUNTS.map(|count| {
        Workload::scaling(count, move || measure(Uniform { count, ..Uniform::DENSE }, laws))
    });
    let usual = workloads::ALL.into_iter().map(|(name, recipe)| of(name, recipe));
    usual.chain(others).chain(scaling).collect()
}

fn measure(recipe: Uniform, laws: &Laws) -> Result<Value, Failure> {
    let Uniform { count, neighbours, dimensions, law, .. } = recipe;
    let mut world = recipe.world(laws).map_err(rotifer_scene::Error::from)?;
    let plain = if dimensions == 2 { plain_step::<2> } else { plain_step::<3> };
    let has_baseline = law == Uniform::DENSE.law && baseline::is_quick(count, neighbours);
    let plain = has_baseline.then(|| plain(&world)).transpose()?;

    let (start, steps) = (world.particles().clone(), (ROUND / count).clamp(2, 10));
    let pairs_each = interactions(&world) as f64 / count as f64;
    let mut round = || {
        world.set_particles(start.clone()).map_err(Failure::other)?;
        // The first step sorts from scratch, which no later one does.
        world.step().map_err(Failure::other)?;
        Ok(time(|| (0..steps).try_for_each(|_| world.step()))? / steps as u32)
    };
    let mut figures = compare("particle", count, || best_of(&mut round), plain)?;
    let each_pair = figures["ns_per_particle"].as_f64().map(|each| rounded(each / pairs_each));
    figures["neighbours"] = rounded(2.0 * pairs_each).into();
    figures["ns_per_pair"] = each_pair.into();
    Ok(figures)
}

/// The seconds of the baseline's step.
fn plain_step<const D: usize>(start: &World) -> Result<f64, Failure> {
    // After a step, neighbours lie close in memory, as a good cell list keeps them.
    let mut world = start.clone();
    world.step().map_err(Failure::other)?;
    let (mut plain, ids) = (PlainParticles::<D>::new(&world), world.particles().ids().to_vec());
    plain.step();
    world.step().map_err(Failure::other)?;
    let by_id: Vec<_> = world.particles().iter().map(|(_, particle)| particle.velocity).collect();
    let ours: Vec<f32> = ids.iter().flat_map(|&id| &by_id[id as usize][..D]).copied().collect();
    baseline::agrees(&ours, plain.velocities.as_flattened(), 0.05)?;
    best_of(|| {
        let mut plain = PlainParticles::<D>::new(&world);
        Ok(time_of(|| plain.step()))
    })
}
