//! Whether breeding beats chance.

use std::sync::atomic::AtomicBool;

use rotifer_sim::scene::{Assignment, Draft, Registry, Scene};

use super::{Search, Settings};
use crate::{Axis, Error, Experiment, Findings, Plot, Table, Verdict};

pub(crate) const EXPERIMENTS: [Experiment; 1] = [Experiment {
    name: "search-coverage",
    description: "The cells that the search fills, against random sampling with as many steps",
    prediction: "With as many simulated steps, the search fills at least 1.5 times the cells \
                 that uniform random sampling does.",
    measure: coverage,
}];

const SEEDS: u32 = 5;
const BUDGET: u64 = 288;
/// `galaxy` at its own density in a fifth of its world, with a shorter reach so that several bodies fit.
const SMALL: [&str; 4] =
    ["world.size=[720,450]", "start.count=400", "rules.radius=120", "rules.force=90"];
/// The figures are taken after each of this many equal shares of the search's steps.
const STAGES: u32 = 8;

/// The steps taken and the cells filled after each batch, until `is_done`.
fn course(
    scene: &Scene,
    settings: Settings,
    is_done: impl Fn(&Search) -> bool,
) -> Result<Vec<(f64, f64)>, Error> {
    let (mut search, mut course) = (Search::new(scene, settings)?, Vec::new());
    while !is_done(&search) && search.advance(&AtomicBool::new(false)) {
        course.push((search.tally().steps as f64, search.progress().finds as f64));
    }
    Ok(course)
}

fn coverage() -> Result<Findings, Error> {
    let small: Result<Vec<Assignment>, _> = SMALL.into_iter().map(str::parse).collect();
    let scene = Draft::preset("galaxy")?.scene(&small?, &Registry::default())?;
    let (usual, mut rows) = (Settings::for_scene(&scene), Vec::new());
    for seed in 1..=SEEDS {
        let settings = Settings { seed: seed.into(), budget: 100 * BUDGET, ..usual.clone() };
        let bred = course(&scene, settings.clone(), |search| search.tally().tried >= BUDGET)?;
        let steps = bred.last().map_or(0.0, |last| last.0);
        // Chance finishes its last batch, so it never has fewer steps.
        let is_level = |search: &Search| search.tally().steps as f64 >= steps;
        let drawn = course(&scene, Settings { random: true, ..settings }, is_level)?;
        for (method, course) in [("search", bred), ("random", drawn)] {
            for share in (1..=STAGES).map(|stage| f64::from(stage) / f64::from(STAGES)) {
                let reached = course.iter().find(|(taken, _)| *taken >= share * steps);
                rows.extend(reached.map(|&(taken, cells)| {
                    let numbers = [
                        ("seed", seed.into()),
                        ("share", share),
                        ("steps", taken),
                        ("cells", cells),
                    ];
                    let numbers = numbers.map(|(name, number): (_, f64)| (name, number.into()));
                    [("method", method.into())].into_iter().chain(numbers).collect()
                }));
            }
        }
    }
    let table = Table::new(rows);
    let ends = ["search", "random"].map(|method| table.only("method", method).only("share", 1.0));
    let [bred, drawn] = ends.each_ref().map(|rows| {
        let [least, most] = rows.span("cells");
        format!(
            "{:.1} ({least} to {most}) with {:.0} steps",
            rows.mean("cells"),
            rows.mean("steps")
        )
    });
    let (ratio, cells) = (ends[0].mean("cells") / ends[1].mean("cells"), usual.cells());
    Ok(Findings {
        measurement: format!(
            "Of {cells} cells, over {SEEDS} seeds, the search fills {bred} and random sampling \
             {drawn}: {ratio:.2} times as many."
        ),
        verdict: match ratio {
            1.5.. => Verdict::True,
            1.1.. => Verdict::WeaklyTrue,
            _ => Verdict::False,
        },
        plot: Plot {
            title: "Cells filled with worlds that pass the rejection rules".into(),
            x: Axis::Linear("share of the search's steps".into()),
            y: Axis::Linear(format!("cells, mean of {SEEDS} seeds")),
            series: table.series_by("method", "share", "cells"),
        },
        table,
    })
}
