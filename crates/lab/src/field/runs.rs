//! The worlds that experiments start from, and how they are watched.

use rayon::prelude::*;
use rotifer_field::{ChaserTracker, Edit, Metrics, Particle, Rules, World};

use crate::{Axis, Cell, Error, Plot, Series, Table};

pub(super) const SEEDS: [u64; 3] = [1, 2, 3];
const SAMPLE_TIME: f64 = 0.5;

pub(super) type Row = Vec<(&'static str, Cell)>;

/// A small ecosystem with no source.
pub(super) fn closed_bench(seed: u64, rules: Rules) -> Result<World, Error> {
    Ok(World::new([12.0; 2], 200, seed, Rules { kick_rate: 0.0, ..rules })?)
}

/// A small ecosystem.
pub(super) fn driven_bench(seed: u64, rules: Rules) -> Result<World, Error> {
    Ok(World::new([16.0; 2], 200, seed, rules)?)
}

/// Two bonded particles, at rest or already moving.
pub(super) fn two_bodies(moving: bool, rules: Rules) -> Result<World, Error> {
    let velocities = if moving { [[0.3, -0.1], [0.1, 0.2]] } else { [[0.0; 2]; 2] };
    let pair = [
        Particle { position: [1.0, 1.0], velocity: velocities[0], hue: 0.2 },
        Particle { position: [1.45, 1.35], velocity: velocities[1], hue: 1.3 },
    ];
    Ok(World::from_particles([8.0; 2], &pair, 1, rules)?)
}

pub(super) fn run_until(world: &mut World, time: f64) -> Result<(), Error> {
    Ok(world.advance(((time - world.time()) / world.rules().dt).round() as u64)?)
}

pub(super) fn change_rules(
    world: &mut World,
    change: impl FnOnce(&mut Rules),
) -> Result<(), Error> {
    let mut rules = world.rules().clone();
    change(&mut rules);
    Ok(world.edit(&Edit::Rules(rules))?)
}

/// Runs until time `to`, and returns what was seen after time `from`: means of samples, mean powers,
/// and the books and the peak debt of the whole run.
pub(super) fn watch(world: &mut World, [from, to]: [f64; 2]) -> Result<Row, Error> {
    let (mut earlier, mut peak_debt) = (world.ledger(), 0.0_f64);
    let (mut samples, mut tracker) = (Vec::new(), ChaserTracker::new());
    while world.time() < to - SAMPLE_TIME / 2.0 {
        run_until(world, world.time() + SAMPLE_TIME)?;
        let ledger = world.ledger();
        peak_debt = peak_debt.max(ledger.energy.debt);
        if ledger.time < from + SAMPLE_TIME / 2.0 {
            earlier = ledger;
        } else {
            samples.push(world.metrics());
            tracker.observe(world);
        }
    }
    let mean = |of: fn(&Metrics) -> f64| samples.iter().map(of).sum::<f64>() / samples.len() as f64;
    let (ledger, lifetimes) = (world.ledger(), tracker.lifetimes());
    let rates = ledger.rates_since(&earlier);
    let numbers = [
        ("clumps", mean(|metrics| metrics.clumps as f64)),
        ("clump_percent", 100.0 * mean(|metrics| metrics.clump_share)),
        ("chasers", mean(|metrics| metrics.chasers as f64)),
        ("chaser_percent", 100.0 * mean(|metrics| metrics.chaser_share)),
        ("chaser_lifetime", lifetimes.mean),
        ("longest_chaser_lifetime", lifetimes.longest),
        ("stalled_percent", 100.0 * mean(|metrics| metrics.stalled_share)),
        ("kinetic_per_particle", mean(|metrics| metrics.kinetic_per_particle)),
        ("momentum_drift", mean(|metrics| metrics.momentum_drift)),
        ("injected_power", rates.flows.injected()),
        ("drag_power", rates.flows.drag),
        ("spill_power", rates.flows.spill),
        ("heat_power", rates.flows.heat()),
        ("stored_power", rates.stored),
        ("unpaid_power", rates.flows.unpaid),
        ("unpaid", ledger.totals.unpaid),
        (
            "leak_percent",
            100.0 * ledger.totals.unpaid / ledger.totals.chase_work.max(f64::MIN_POSITIVE),
        ),
        ("peak_debt", peak_debt),
        ("residual", ledger.residual()),
        ("residual_ppm", ledger.residual_ppm().unwrap_or(f64::NAN)),
    ];
    Ok(numbers.into_iter().map(|(name, number)| (name, number.into())).collect())
}

/// The rows of every case with every seed, run side by side. Each row begins with its seed.
pub(super) fn tabulate<C: Sync>(
    cases: &[C],
    seeds: &[u64],
    run: impl Fn(&C, u64) -> Result<Vec<Row>, Error> + Sync,
) -> Result<Table, Error> {
    let rows = pairs(cases, seeds).into_par_iter().with_max_len(1).map(|(case, &seed)| {
        let label = |row| [vec![("seed", Cell::Number(seed as f64))], row].concat();
        Ok(run(case, seed)?.into_iter().map(label).collect())
    });
    Ok(Table::new(rows.collect::<Result<Vec<Vec<Row>>, Error>>()?.into_iter().flatten()))
}

/// Every combination of one of `first` and one of `second`.
pub(super) fn pairs<A: Copy, B: Copy>(
    first: impl IntoIterator<Item = A>,
    second: impl IntoIterator<Item = B> + Clone,
) -> Vec<(A, B)> {
    first.into_iter().flat_map(|a| second.clone().into_iter().map(move |b| (a, b))).collect()
}

/// The range of a column in words, such as "18 to 21".
pub(super) fn spread(table: &Table, column: &str, decimals: usize) -> String {
    let [low, high] = table.span(column).map(|end| format!("{end:.decimals$}"));
    if low == high { low } else { format!("{low} to {high}") }
}

/// A series' values in words, such as "20.1, 23.0, 19.4".
pub(super) fn values(series: &Series, decimals: usize) -> String {
    series.points.iter().map(|(_, y)| format!("{y:.decimals$}")).collect::<Vec<_>>().join(", ")
}

/// Bars for each value in the column `by`: one for the mean of each of the named `columns`.
pub(super) fn bars(
    table: &Table,
    title: &str,
    by: &str,
    y: Axis,
    columns: &[(&str, &str)],
) -> Plot {
    Plot {
        title: title.into(),
        x: Axis::Labels(table.groups(by).iter().map(|(label, _)| label.to_string()).collect()),
        y,
        series: columns.iter().map(|(name, column)| table.series(name, by, column)).collect(),
    }
}
