//! The model as its formulas state it, in `f64`: slow, and what the fast step is tested against.

use alloc::vec;
use alloc::vec::Vec;

use crate::grid::{Grid, places};
use crate::{Kernel, Update, World};

/// The cells that follow `cells` under the size and rules of `world`.
///
/// # Panics
///
/// If there are not as many cells as the world has.
pub fn step(world: &World, cells: &[f64]) -> Vec<f64> {
    assert_eq!(cells.len(), world.cells().len(), "cells for another world");
    let (grid, rules) = (world.grid(), world.rules());
    let mut growth = vec![0.0; cells.len()];
    let mut weights = vec![0.0; grid.channels];
    for (kernel, response) in rules.kernels.iter().zip(&world.plan.responses) {
        weights[kernel.target] += kernel.weight;
        for (place, potential) in grid.places().zip(potentials(&grid, rules.radius, kernel, cells))
        {
            growth[grid.index(kernel.target, place)] += kernel.weight * response.growth(potential);
        }
    }
    if rules.update == Update::Flow {
        return flow(world, cells, &growth);
    }
    let next = |(index, &cell): (usize, &f64)| match (weights[index / grid.cells()], rules.update) {
        (0.0, _) => cell,
        (sum, Update::Asymptotic) => cell + rules.dt * ((growth[index] / sum + 1.0) / 2.0 - cell),
        (sum, _) => cell + rules.dt * growth[index] / sum,
    };
    cells.iter().enumerate().map(next).map(|cell| cell.clamp(0.0, 1.0)).collect()
}

/// Every offset of at most `reach` along each axis that the world has.
fn offsets(grid: &Grid, reach: isize) -> impl Iterator<Item = [isize; 3]> {
    places([0, 1, 2].map(|axis| if axis < grid.dimensions { -reach..reach + 1 } else { 0..1 }))
}

fn neighbour(grid: &Grid, channel: usize, place: [usize; 3], offset: [isize; 3]) -> usize {
    grid.wrapped_index(channel, [0, 1, 2].map(|axis| place[axis] as isize + offset[axis]))
}

fn potentials(grid: &Grid, radius: f64, kernel: &Kernel, cells: &[f64]) -> Vec<f64> {
    let (mut sums, mut total) = (vec![0.0; grid.cells()], 0.0);
    for offset in offsets(grid, (radius * kernel.extent()) as isize + 1) {
        let distance = libm::sqrt(offset.iter().map(|&part| (part * part) as f64).sum());
        let weight = kernel.height(distance / radius);
        total += weight;
        if weight > 0.0 {
            for (sum, place) in sums.iter_mut().zip(grid.places()) {
                *sum += weight * cells[neighbour(grid, kernel.source, place, offset)];
            }
        }
    }
    sums.into_iter().map(|sum| sum / total).collect()
}

/// Sobel's filter along `axis`, which in 2D and 3D alike gives eight times the slope.
fn sobel(grid: &Grid, field: &[f64], channel: usize, place: [usize; 3], axis: usize) -> f64 {
    let term = |offset: [isize; 3]| {
        let others = (0..grid.dimensions).filter(|&other| other != axis);
        let blend: f64 = others.map(|other| if offset[other] == 0 { 0.5 } else { 0.25 }).product();
        4.0 * offset[axis] as f64 * blend * field[neighbour(grid, channel, place, offset)]
    };
    offsets(grid, 1).map(term).sum()
}

fn flow(world: &World, cells: &[f64], affinity: &[f64]) -> Vec<f64> {
    let (grid, flow, dt) = (&world.grid(), world.rules().flow, world.rules().dt);
    let (spread, most) = (flow.spread, flow.reach as f64 - flow.spread);
    let mut next = vec![0.0; cells.len()];
    for channel in 0..grid.channels {
        for place in grid.places() {
            let mass = cells[grid.index(channel, place)];
            let crowding = mass / (flow.crowding * grid.channels as f64);
            let alpha = libm::pow(crowding, f64::from(flow.exponent)).min(1.0);
            let shift = [0, 1, 2].map(|axis| {
                let crowd: f64 =
                    (0..grid.channels).map(|c| sobel(grid, cells, c, place, axis)).sum();
                let pull = sobel(grid, affinity, channel, place, axis);
                (dt * ((1.0 - alpha) * pull - alpha * crowd)).clamp(-most, most)
            });
            for offset in offsets(grid, flow.reach as isize) {
                let share = |axis: usize| {
                    let overlap = 0.5 + spread - (offset[axis] as f64 - shift[axis]).abs();
                    overlap.clamp(0.0, (2.0 * spread).min(1.0)) / (2.0 * spread)
                };
                next[neighbour(grid, channel, place, offset)] +=
                    mass * (0..grid.dimensions).map(share).product::<f64>();
            }
        }
    }
    next
}
