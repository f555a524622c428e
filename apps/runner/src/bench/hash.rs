use std::f64::consts::PI;

use rotifer_hash::{Index, Space};
use rotifer_math::Random;
use serde_json::Value;

use super::baseline::{self, CellList};
use super::timing::{best_of, best_time, compare, time};
use super::{SCALING_COUNTS, Workload};
use crate::Failure;

pub(super) fn workloads(chosen: Option<(usize, f64)>) -> Vec<Workload<'static>> {
    let sizes = chosen.map_or_else(|| vec![(100_000, 64.0), (100_000, 16.0)], |size| vec![size]);
    let usual = |(count, neighbours)| {
        Workload::new(format!("pairs-{neighbours}"), move || list_pairs(count, neighbours))
    };
    let scaling = |count| Workload::scaling(count, move || list_pairs(count, 64.0));
    sizes.into_iter().map(usual).chain(SCALING_COUNTS.map(scaling)).collect()
}

/// Builds the index of uniform points on a torus, and lists each pair within the radius once.
fn list_pairs(count: usize, neighbours: f64) -> Result<Value, Failure> {
    let (side, mut random) =
        ((count as f64 * PI / neighbours).sqrt() as f32, Random::new(1, "points"));
    let space = Space::Periodic([side; 2]);
    let points: Vec<_> =
        (0..count).map(|_| space.wrap([(); 2].map(|()| side * random.unit()))).collect();
    let (mut cells, mut pairs) = (CellList::new(side, 1.0, count), Vec::new());
    let plain = || {
        pairs.clear();
        cells.build(&points);
        cells.for_each_pair(|pair, _| pairs.push(pair));
    };
    let plain = baseline::is_quick(count, neighbours).then(|| best_time(plain)).transpose()?;
    let plain_pairs = pairs.len();

    let mut index = Index::new(space, 1.0).map_err(Failure::other)?;
    let ours = || best_of(|| time(|| index.build(&points).map(|()| index.list_pairs(&mut pairs))));
    let mut figures = compare("point", count, ours, plain)?;
    if plain.is_some() {
        baseline::agrees(&[pairs.len() as f32], &[plain_pairs as f32], 0.0)?;
    }
    figures["pairs"] = pairs.len().into();
    Ok(figures)
}
