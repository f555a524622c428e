//! The steady state of the ecosystem, and what keeps it alive.

use rotifer_field::{Law, Rules, World};

use super::runs::{SEEDS, bars, change_rules, driven_bench, run_until, spread, tabulate, watch};
use crate::{Axis, Error, Experiment, Findings, Plot, Table};

pub(super) const STEADY_STATE: Experiment = Experiment {
    name: "steady-state",
    description: "Clumps, chasers and the books of the ecosystem, early and late",
    prediction: "Kicks keep the ecosystem in a living steady state: clumps and chasers persist, and heat balances what is injected.",
    measure: steady_state,
};

pub(super) const POWER_RATES: Experiment = Experiment {
    name: "power-rates",
    description: "The ecosystem's injected, dissipated and stored power over time",
    prediction: "Once the ecosystem has settled, injected power equals heat power within 5%.",
    measure: power_rates,
};

pub(super) const VARIANTS: Experiment = Experiment {
    name: "ecosystem-variants",
    description: "Chasers in a small ecosystem, with one rule changed at a time",
    prediction: "The chase causes the motion and the kicks fund it: without either, chasers vanish.",
    measure: variants,
};

const EARLY: &str = "time 0 to 100";
const LATE: &str = "time 100 to 200";

/// The ecosystem, watched in windows of this length up to time 200.
fn in_windows(length: u8) -> Result<Table, Error> {
    tabulate(&[()], &SEEDS, |(), seed| {
        let mut world = World::new([28.0; 2], 600, seed, Rules::default())?;
        let windows = (1..=200 / length).map(|window| {
            let [from, to] = [window - 1, window].map(|edge| f64::from(edge * length));
            let phase = if from < 100.0 { EARLY } else { LATE };
            Ok([
                vec![("phase", phase.into()), ("from", from.into()), ("to", to.into())],
                watch(&mut world, [from, to])?,
            ]
            .concat())
        });
        windows.collect()
    })
}

/// How far heat is from injected power, as a share of the latter.
fn imbalance(table: &Table) -> f64 {
    (table.mean("heat_power") / table.mean("injected_power") - 1.0).abs()
}

fn steady_state() -> Result<Findings, Error> {
    let table = in_windows(100)?;
    let (early, late) = (table.only("phase", EARLY), table.only("phase", LATE));
    let columns = [
        ("in clumps", "clump_percent"),
        ("in chasers", "chaser_percent"),
        ("stalled", "stalled_percent"),
    ];
    let persists =
        |column| late.span(column)[0] > 10.0 && late.mean(column) > 0.75 * early.mean(column);
    Ok(Findings {
        measurement: format!(
            "From time 100 to 200, {} percent of the particles are in {} clumps and {} percent in {} chasers, which last {} on average and up to {:.1}. Injected power is {} and heat power {}; the residual is {} ppm.",
            spread(&late, "clump_percent", 0),
            spread(&late, "clumps", 0),
            spread(&late, "chaser_percent", 0),
            spread(&late, "chasers", 0),
            spread(&late, "chaser_lifetime", 1),
            late.span("longest_chaser_lifetime")[1],
            spread(&late, "injected_power", 0),
            spread(&late, "heat_power", 0),
            spread(&late, "residual_ppm", 0),
        ),
        verdict: (persists("clump_percent")
            && persists("chaser_percent")
            && imbalance(&late) < 0.05)
            .into(),
        plot: bars(
            &table,
            "The ecosystem, early and late",
            "phase",
            Axis::Linear("% of particles".into()),
            &columns,
        ),
        table,
    })
}

fn power_rates() -> Result<Findings, Error> {
    let table = in_windows(5)?;
    let late = table.only("phase", LATE);
    let columns = [
        ("injected", "injected_power"),
        ("heat", "heat_power"),
        ("heat from drag", "drag_power"),
        ("heat from spill", "spill_power"),
        ("stored", "stored_power"),
        ("unpaid", "unpaid_power"),
    ];
    let [injected, heat, drag, spill, stored, unpaid] =
        columns.map(|(_, column)| late.mean(column));
    Ok(Findings {
        measurement: format!(
            "From time 100 to 200, kicks inject {injected:.1} and heat takes {heat:.1} (drag {drag:.1}, spill {spill:.1}); {stored:.2} is stored and {unpaid} unpaid."
        ),
        verdict: (imbalance(&late) < 0.05).into(),
        plot: Plot {
            title: "Power in the ecosystem, mean of three seeds".into(),
            x: Axis::Linear("time".into()),
            y: Axis::Linear("energy per unit of time".into()),
            series: columns.iter().map(|(name, column)| table.series(name, "to", column)).collect(),
        },
        table,
    })
}

/// A variant's name, the time from which it applies, and its change.
type Variant = (&'static str, f64, fn(&mut Rules));

fn variants() -> Result<Findings, Error> {
    let cases: [Variant; 13] = [
        ("none", 0.0, |_| ()),
        ("no chase", 80.0, |rules| rules.chase = 0.0),
        ("no kicks", 80.0, |rules| rules.kick_rate = 0.0),
        ("cosine", 0.0, |rules| rules.law = Law::Cosine),
        ("soft", 0.0, |rules| rules.softening = 0.1),
        ("table 1", 0.0, |rules| rules.table_key = 1),
        ("table 2", 0.0, |rules| rules.table_key = 2),
        ("table 4", 0.0, |rules| rules.table_key = 4),
        ("table 5", 0.0, |rules| rules.table_key = 5),
        ("sun", 0.0, |rules| (rules.sun_radius, rules.kick_rate) = (5.0, 0.3)),
        ("boost", 0.0, |rules| {
            (rules.sun_radius, rules.sun_boost, rules.kick_rate) = (5.0, 2.0, 0.0);
        }),
        ("re-entry", 0.0, |rules| (rules.reentry, rules.kick_rate) = (true, 0.0)),
        ("fuel", 0.0, |rules| (rules.fuel, rules.kick_rate) = (true, 0.0)),
    ];
    let table = tabulate(&cases, &[1], |&(name, time, change), seed| {
        let mut world = driven_bench(seed, Rules::default())?;
        run_until(&mut world, time)?;
        change_rules(&mut world, change)?;
        Ok(vec![[vec![("change", name.into())], watch(&mut world, [120.0, 200.0])?].concat()])
    })?;
    let [none, no_chase, no_kicks] = ["none", "no chase", "no kicks"]
        .map(|name| table.only("change", name).mean("chaser_percent"));
    Ok(Findings {
        measurement: format!(
            "From time 120 to 200, {none:.1} percent of the particles are in chasers. If the chase stops at time 80, {no_chase:.1} percent are; if the kicks do, {no_kicks:.1} percent."
        ),
        verdict: (no_chase.max(no_kicks) < 0.1 * none).into(),
        plot: bars(
            &table,
            "Chasers with one change to the rules",
            "change",
            Axis::Linear("% of particles".into()),
            &[("in chasers", "chaser_percent")],
        ),
        table,
    })
}
