//! From classic particle life to the battery, one ingredient at a time.

use rayon::prelude::*;
use rotifer_field::{Rules, World};

use super::runs::{Row, SEEDS, bars, change_rules, run_until, spread, tabulate, watch};
use crate::{Axis, Error, Experiment, Findings, Plot, Table};

pub(super) const CLASSIC_CELLS: Experiment = Experiment {
    name: "classic-cells",
    description: "Clumps and motion under the classic rules, with and without the chase",
    prediction: "The classic rules look like particle life: particles gather into cells, which the chase keeps moving.",
    measure: classic_cells,
};

pub(super) const WELL_BODIES: Experiment = Experiment {
    name: "well-bodies",
    description: "Clumps and lasting links, with and without a well",
    prediction: "A well gives solid bodies: nearly all particles are in clumps, and most links last.",
    measure: well_bodies,
};

pub(super) const BATTERY_BODIES: Experiment = Experiment {
    name: "battery-bodies",
    description: "The links that survive when solid bodies are switched to the battery",
    prediction: "Switching on the battery keeps the same bodies: most of their links survive.",
    measure: battery_bodies,
};

/// A case's name, and how its rules change at time 60.
type Case = (&'static str, fn(&mut Rules));

/// Runs each set of rules until time 60, and then each of its cases from there.
fn stages(starts: &[(Rules, &[Case])]) -> Result<Table, Error> {
    tabulate(starts, &SEEDS, |(rules, cases), seed| {
        let mut world = World::new([14.0; 2], 400, seed, rules.clone())?;
        run_until(&mut world, 60.0)?;
        cases.par_iter().map(|&case| follow(world.clone(), case)).collect()
    })
}

/// Watches a case until time 100, and notes how many of the links at 60 are still there.
fn follow(mut world: World, (name, change): Case) -> Result<Row, Error> {
    change_rules(&mut world, change)?;
    let before = world.links();
    let seen = watch(&mut world, [60.0, 100.0])?;
    let kept = world.links().iter().filter(|link| before.binary_search(link).is_ok()).count();
    let kept = 100.0 * kept as f64 / before.len() as f64;
    Ok([vec![("case", name.into()), ("links_kept_percent", kept.into())], seen].concat())
}

fn links_plot(table: &Table, title: &str) -> Plot {
    let columns =
        [("particles in clumps", "clump_percent"), ("links that survive", "links_kept_percent")];
    bars(table, title, "case", Axis::Linear("%, time 60 to 100".into()), &columns)
}

fn classic_cells() -> Result<Findings, Error> {
    let still = Rules { chase: 0.0, ..Rules::classic() };
    let table =
        stages(&[(Rules::classic(), &[("classic", |_| ())]), (still, &[("no chase", |_| ())])])?;
    let [classic, still] = ["classic", "no chase"].map(|case| table.only("case", case));
    let resting = still.mean("kinetic_per_particle");
    let energy = Axis::Logarithmic("kinetic energy per particle".into());
    Ok(Findings {
        measurement: format!(
            "From time 60 to 100, {} percent of the particles are in clumps. Their kinetic energy is {} each, against {resting:.0e} with no chase.",
            spread(&classic, "clump_percent", 0),
            spread(&classic, "kinetic_per_particle", 3),
        ),
        verdict: (classic.span("clump_percent")[0] > 85.0
            && classic.span("kinetic_per_particle")[0] > 10.0 * resting)
            .into(),
        plot: bars(
            &table,
            "Motion under the classic rules",
            "case",
            energy,
            &[("time 60 to 100", "kinetic_per_particle")],
        ),
        table,
    })
}

fn well_bodies() -> Result<Findings, Error> {
    let table = stages(&[
        (Rules::classic(), &[("classic", |_| ())]),
        (Rules::well(), &[("well", |_| ())]),
    ])?;
    let [classic, well] = ["classic", "well"].map(|case| table.only("case", case));
    Ok(Findings {
        measurement: format!(
            "From time 60 to 100, {} percent of the particles are in clumps and {:.0} percent of the links survive ({:.0} with no well). Kinetic energy is {} for each particle.",
            spread(&well, "clump_percent", 0),
            well.mean("links_kept_percent"),
            classic.mean("links_kept_percent"),
            spread(&well, "kinetic_per_particle", 3),
        ),
        verdict: (well.span("clump_percent")[0] > 90.0 && well.mean("links_kept_percent") > 50.0)
            .into(),
        plot: links_plot(&table, "Clumps and links, with and without a well"),
        table,
    })
}

fn battery_bodies() -> Result<Findings, Error> {
    fn switch(rules: &mut Rules, kick_rate: f64, throttle: bool) {
        *rules =
            Rules { conserve: 1.0, drag: 0.3, battery: 1.0, kick_rate, throttle, ..Rules::well() };
    }
    let cases: [Case; 4] = [
        ("unswitched", |_| ()),
        ("no kicks", |rules| switch(rules, 0.0, true)),
        ("battery", |rules| switch(rules, 0.05, true)),
        ("no throttle", |rules| switch(rules, 0.05, false)),
    ];
    let table = stages(&[(Rules::well(), &cases)])?;
    let [unswitched, no_kicks, battery, no_throttle] =
        cases.map(|(case, _)| table.only("case", case));
    Ok(Findings {
        measurement: format!(
            "After 40 units of time, {:.0} percent of the links survive, against {:.0} unswitched and {:.0} with no kicks; {:.0} percent of the particles are in clumps. Unpaid work is {} with the throttle, and {:.0} percent of the injected power without.",
            battery.mean("links_kept_percent"),
            unswitched.mean("links_kept_percent"),
            no_kicks.mean("links_kept_percent"),
            battery.mean("clump_percent"),
            battery.span("unpaid")[1],
            100.0 * no_throttle.mean("unpaid_power") / no_throttle.mean("injected_power"),
        ),
        verdict: (battery.mean("links_kept_percent") > 50.0).into(),
        plot: links_plot(&table, "Clumps and links after a switch to the battery"),
        table,
    })
}
