//! What it takes for hue to pay for all of the chase.

use rotifer_field::{Rules, Scheme};

use super::runs::{SEEDS, closed_bench, pairs, spread, tabulate, two_bodies, values, watch};
use crate::{Axis, Error, Experiment, Findings, Plot, Table, Verdict};

pub(super) const UNPAID_TIME_STEP: Experiment = Experiment {
    name: "unpaid-time-step",
    description: "Unpaid work with no throttle and no hue in the bond, as the time step is halved",
    prediction: "With bond_amplitude = 0, unpaid work is only an error of the time step, and falls with it.",
    measure: unpaid_time_step,
};

pub(super) const BATTERY_SIZE: Experiment = Experiment {
    name: "battery-size",
    description: "Unpaid work with no throttle, as the battery grows",
    prediction: "A larger battery removes unpaid work.",
    measure: battery_size,
};

pub(super) const THROTTLE: Experiment = Experiment {
    name: "throttle",
    description: "Unpaid work and stalled particles, with the throttle on and off",
    prediction: "The throttle removes unpaid work, without hiding it in debt or in the residual.",
    measure: throttle,
};

fn unpaid_time_step() -> Result<Findings, Error> {
    let systems = [
        ("crowd (baseline)", Scheme::Baseline),
        ("crowd", Scheme::Reference),
        ("pair from rest", Scheme::Reference),
    ];
    let table = tabulate(
        &pairs(systems, [0.004, 0.002, 0.001]),
        &SEEDS,
        |&((system, scheme), dt), seed| {
            let rules = |base| Rules {
                bond_amplitude: 0.0,
                drag: 0.0,
                throttle: false,
                scheme,
                dt,
                ..base
            };
            let mut world = match system {
                "crowd" | "crowd (baseline)" => closed_bench(seed, rules(Rules::default()))?,
                _ if seed > 1 => return Ok(Vec::new()),
                _ => two_bodies(false, rules(Rules::two_body()))?,
            };
            Ok(vec![
                [
                    vec![("system", system.into()), ("dt", dt.into())],
                    watch(&mut world, [0.0, 10.0])?,
                ]
                .concat(),
            ])
        },
    )?;
    let series = table.series_by("system", "dt", "leak_percent");
    let crowd = &series[1].points;
    Ok(Findings {
        measurement: format!(
            "At dt = 0.004, 0.002, 0.001 a crowd leaves {} percent of the chase's work unpaid ({} with the baseline). A lone pair that starts at rest leaves {} percent.",
            values(&series[1], 1),
            values(&series[0], 1),
            values(&series[2], 3),
        ),
        // Even a first-order error would fall to a quarter.
        verdict: (crowd[2].1 < 0.5 * crowd[0].1).into(),
        plot: Plot {
            title: "Unpaid work against time step".into(),
            x: Axis::Logarithmic("dt".into()),
            y: Axis::Linear("unpaid, % of the chase's work".into()),
            series,
        },
        table,
    })
}

/// The closed bench under each of these rules, with four sizes of battery.
fn by_battery(cases: &[(&str, Rules)]) -> Result<Table, Error> {
    tabulate(&pairs(cases, [0.5, 1.0, 2.0, 4.0]), &SEEDS, |&((case, rules), battery), seed| {
        let mut world = closed_bench(seed, Rules { battery, ..rules.clone() })?;
        let labels = vec![("case", (*case).into()), ("battery", battery.into())];
        Ok(vec![[labels, watch(&mut world, [0.0, 20.0])?].concat()])
    })
}

fn unthrottled() -> Rules {
    Rules { throttle: false, ..Rules::default() }
}

fn battery_size() -> Result<Findings, Error> {
    let table = by_battery(&[
        ("square store", unthrottled()),
        ("softening 0.1", Rules { softening: 0.1, ..unthrottled() }),
        ("chase 1", Rules { chase: 1.0, ..unthrottled() }),
    ])?;
    let unpaid = table.only("case", "square store").series("unpaid", "battery", "unpaid");
    let leaks = table.series_by("case", "battery", "leak_percent");
    Ok(Findings {
        measurement: format!(
            "With battery = 0.5, 1, 2, 4 the unpaid work is {}, which is still {} percent of the chase's work.",
            values(&unpaid, 0),
            values(&leaks[0], 0),
        ),
        verdict: if leaks[0].points[3].1 < 1.0 {
            Verdict::True
        } else if unpaid.points[3].1 < 0.7 * unpaid.points[0].1 {
            Verdict::WeaklyTrue
        } else {
            Verdict::False
        },
        plot: Plot {
            title: "Unpaid work against battery, throttle off".into(),
            x: Axis::Logarithmic("battery".into()),
            y: Axis::Linear("unpaid, % of the chase's work".into()),
            series: leaks,
        },
        table,
    })
}

fn throttle() -> Result<Findings, Error> {
    let table = by_battery(&[("on", Rules::default()), ("off", unthrottled())])?;
    let [on, off] = ["on", "off"].map(|case| table.only("case", case));
    let [unpaid, debt, residual] =
        ["unpaid", "peak_debt", "residual_ppm"].map(|column| on.span(column)[1]);
    Ok(Findings {
        measurement: format!(
            "Unpaid work is {unpaid} with the throttle and {} without. With it, {} percent of the particles are stalled, the debt peaks at {debt:.2} and the residual is at most {residual:.0} ppm.",
            spread(&off, "unpaid", 0),
            spread(&on, "stalled_percent", 0),
        ),
        verdict: (unpaid == 0.0 && debt < 0.01 * off.span("unpaid")[0] && residual < 100.0).into(),
        plot: Plot {
            title: "Unpaid work and stalls against battery".into(),
            x: Axis::Logarithmic("battery".into()),
            y: Axis::Linear("% of the chase's work, or of particles".into()),
            series: vec![
                off.series("unpaid, throttle off", "battery", "leak_percent"),
                on.series("unpaid, throttle on", "battery", "leak_percent"),
                on.series("stalled, throttle on", "battery", "stalled_percent"),
            ],
        },
        table,
    })
}
