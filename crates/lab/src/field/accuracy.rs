//! How the residual falls with the time step.

use rotifer_field::{Rules, Scheme, World};

use super::runs::{SEEDS, driven_bench, pairs, run_until, tabulate, two_bodies, values, watch};
use crate::{Axis, Error, Experiment, Findings, Plot, Series, Table};

const STEPS: [f64; 3] = [0.01, 0.005, 0.0025];
const SCHEMES: [(&str, Scheme, u32); 6] = [
    ("baseline", Scheme::Baseline, 2),
    ("midpoint", Scheme::Midpoint, 2),
    ("newton", Scheme::Newton, 2),
    ("reference", Scheme::Reference, 2),
    ("reference with 1 sweep", Scheme::Reference, 1),
    ("reference with 3 sweeps", Scheme::Reference, 3),
];

pub(super) const DT_HALVING: Experiment = Experiment {
    name: "dt-halving",
    description: "The residual of each scheme in a crowd, as the time step is halved",
    prediction: "The reference step closes the books to 30 ppm of the heat, and its residual is at least of second order.",
    measure: dt_halving,
};

pub(super) const MIDPOINT_ORDER: Experiment = Experiment {
    name: "midpoint-order",
    description: "The order of each way of paying for the chase, on two bodies",
    prediction: "Paying at the mean velocity makes the baseline second order: its residual falls fourfold with each halving of dt.",
    measure: midpoint_order,
};

/// The power of dt that a column falls with.
fn order(table: &Table, scheme: &str, column: &str) -> f64 {
    let points = against_dt(table, scheme, column).points;
    let (first, last) = (points[0], points[points.len() - 1]);
    (first.1 / last.1).ln() / (first.0 / last.0).ln()
}

fn against_dt(table: &Table, scheme: &str, column: &str) -> Series {
    table.only("scheme", scheme).series(scheme, "dt", column)
}

fn plot(table: &Table, title: &str) -> Plot {
    Plot {
        title: title.into(),
        x: Axis::Logarithmic("dt".into()),
        y: Axis::Logarithmic("residual, ppm of the heat".into()),
        series: table.series_by("scheme", "dt", "residual_ppm"),
    }
}

fn dt_halving() -> Result<Findings, Error> {
    let table = tabulate(&pairs(SCHEMES, STEPS), &SEEDS, |&((name, scheme, sweeps), dt), seed| {
        let mut world = driven_bench(seed, Rules { scheme, sweeps, dt, ..Rules::default() })?;
        Ok(vec![
            [vec![("scheme", name.into()), ("dt", dt.into())], watch(&mut world, [0.0, 30.0])?]
                .concat(),
        ])
    })?;
    let [reference, baseline] =
        ["reference", "baseline"].map(|name| against_dt(&table, name, "residual_ppm"));
    let [fast, slow] = ["reference", "baseline"].map(|name| order(&table, name, "residual_ppm"));
    Ok(Findings {
        measurement: format!(
            "At dt = 0.01, 0.005, 0.0025 the reference step leaves {} ppm (order {fast:.1}), and the baseline {} ppm (order {slow:.1}).",
            values(&reference, 2),
            values(&baseline, 0),
        ),
        verdict: (reference.points[0].1 < 30.0 && fast >= 2.0).into(),
        plot: plot(&table, "Residual against time step, 200 particles"),
        table,
    })
}

fn midpoint_order() -> Result<Findings, Error> {
    let run = |scheme, dt| -> Result<World, Error> {
        let mut world = two_bodies(true, Rules { scheme, dt, ..Rules::two_body() })?;
        run_until(&mut world, 1.0).map(|()| world)
    };
    let state = |world: &World| -> Vec<f64> {
        world
            .particles()
            .flat_map(|p| p.position.into_iter().chain(p.velocity).chain([p.hue]))
            .collect()
    };
    let exact = state(&run(Scheme::Reference, STEPS[2] / 32.0)?);
    let table = tabulate(&pairs(&SCHEMES[..4], STEPS), &[1], |&(&(name, scheme, _), dt), _| {
        let world = run(scheme, dt)?;
        let squares: f64 = state(&world).iter().zip(&exact).map(|(a, b)| (a - b) * (a - b)).sum();
        Ok(vec![vec![
            ("scheme", name.into()),
            ("dt", dt.into()),
            ("residual_ppm", world.ledger().residual_ppm().unwrap_or(f64::NAN).into()),
            ("trajectory_error", squares.sqrt().into()),
        ]])
    })?;
    let [midpoint, newton] = ["midpoint", "newton"].map(|name| order(&table, name, "residual_ppm"));
    Ok(Findings {
        measurement: format!(
            "The residual falls {:.1}-fold with each halving under midpoint payment, and {:.1}-fold under Newton payment. The trajectory's order is {:.2} with midpoint payment and {:.2} with the reference step.",
            midpoint.exp2(),
            newton.exp2(),
            order(&table, "midpoint", "trajectory_error"),
            order(&table, "reference", "trajectory_error"),
        ),
        verdict: (midpoint > 1.8).into(),
        plot: plot(&table, "Residual against time step, two bodies"),
        table,
    })
}
