//! Experiments on Lenia.

use rayon::prelude::*;
use rotifer_lenia::collisions::{Arena, Outcome, SIGMAS, trials};
use rotifer_lenia::{Core, Kernel, Preset};

use crate::{Axis, Cell, Error, Experiment, Findings, Plot, Series, Table, Verdict};

pub(crate) const EXPERIMENTS: [Experiment; 1] = [Experiment {
    name: "lenia-collisions",
    description: "What is left after two Orbia meet, at sigma 0.015 and 0.017",
    prediction: "Colliding Orbia flood the world much more often at sigma 0.017 than at 0.015.",
    measure: collisions,
}];

/// The cores and growth curves that accounts of Orbium give it.
const RULES: [(&str, Core, &str); 3] = [
    ("gaussian", Core::Gaussian, "gaussian"),
    ("polynomial", Core::Polynomial, "polynomial"),
    ("exponential", Core::Exponential, "gaussian"),
];
/// The column of each of [`Outcome::ALL`].
const COLUMNS: [&str; 4] = ["flood", "none_left", "one_left", "two_left"];

/// How many trials end in each way under one rule.
fn tally(kernel: Kernel) -> Result<[f64; 4], Error> {
    let mut orbium = Preset::Orbium.creature();
    orbium.rules.kernels = vec![kernel];
    let arena = Arena::new(orbium)?;
    let runs = trials().par_bridge().map(|trial| Ok(arena.run(trial)?.outcome));
    let outcomes: Vec<Outcome> = runs.collect::<Result<_, Error>>()?;
    Ok(Outcome::ALL.map(|kind| outcomes.iter().filter(|&&outcome| outcome == kind).count() as f64))
}

fn collisions() -> Result<Findings, Error> {
    let mut rows = Vec::new();
    for (name, core, growth) in RULES {
        for sigma in SIGMAS {
            let counts = tally(Kernel { core, growth: growth.into(), sigma, ..Kernel::default() })?;
            let labels =
                [("core", name.into()), ("growth", growth.into()), ("sigma", sigma.into())];
            rows.push(
                labels.into_iter().chain(COLUMNS.into_iter().zip(counts.map(Cell::from))).collect(),
            );
        }
    }
    let table = Table::new(rows);
    let totals = SIGMAS.map(|sigma| {
        let rows = table.only("sigma", sigma);
        (sigma, COLUMNS.map(|column| rows.numbers(column).sum::<f64>()))
    });
    let meetings = RULES.len() * trials().count();
    let [narrow, wide] = totals.map(|(sigma, [flood, none, one, two])| {
        format!("at sigma {sigma}, {flood} flood, {none} leave nothing, {one} leave one and {two} leave two")
    });
    let bars = |(sigma, counts): (f64, [f64; 4])| Series {
        name: format!("sigma {sigma}"),
        points: (0..).map(f64::from).zip(counts).collect(),
    };
    Ok(Findings {
        measurement: format!("Of {meetings} collisions under three rules: {narrow}; {wide}."),
        verdict: match totals.map(|(_, [floods, ..])| floods) {
            [narrow, wide] if wide >= 3.0 * (narrow + 1.0) => Verdict::True,
            [narrow, wide] if wide > narrow => Verdict::WeaklyTrue,
            _ => Verdict::False,
        },
        plot: Plot {
            title: "What is left after two Orbia meet".into(),
            x: Axis::Labels(Outcome::ALL.map(|outcome| outcome.to_string()).into()),
            y: Axis::Linear(format!("collisions, of {meetings}")),
            series: totals.map(bars).into(),
        },
        table,
    })
}
