//! What the field's experiments must show. Crowds are chaotic, so their limits are on statistics.

use std::ops::RangeBounds;

use rotifer_lab::{Experiment, Table, Verdict};

#[track_caller]
fn run(name: &str, verdict: Verdict) -> Table {
    let report = Experiment::named(name).unwrap().run().unwrap();
    assert_eq!(report.findings.verdict, verdict, "{report}");
    report.findings.table
}

/// Every row must be in range, and there must be one.
#[track_caller]
fn require(table: &Table, column: &str, range: impl RangeBounds<f64>) {
    let numbers: Vec<_> = table.numbers(column).collect();
    assert!(
        !numbers.is_empty() && numbers.iter().all(|n| range.contains(n)),
        "{column}: {numbers:?}"
    );
}

fn by_dt(table: &Table, scheme: &str, column: &str) -> [f64; 3] {
    [0.01, 0.005, 0.0025].map(|dt| table.only("scheme", scheme).only("dt", dt).mean(column))
}

#[test]
fn two_bodies_show_each_order() {
    let table = run("midpoint-order", Verdict::False);
    for (scheme, expected) in [
        ("baseline", [25_100.0, 10_900.0, 5250.0]),
        ("midpoint", [17_000.0, 7720.0, 3880.0]),
        ("newton", [17_200.0, 7840.0, 3940.0]),
    ] {
        let residuals = by_dt(&table, scheme, "residual_ppm");
        assert!(
            residuals.iter().zip(expected).all(|(a, b)| (a / b - 1.0).abs() < 0.05),
            "{scheme}: {residuals:?}"
        );
        assert!(residuals.windows(2).all(|pair| (1.8..2.5).contains(&(pair[0] / pair[1]))));
    }
    require(&table.only("scheme", "reference"), "residual_ppm", ..1.0);
    let errors = by_dt(&table, "reference", "trajectory_error");
    assert!(
        errors.windows(2).all(|pair| (1.9..2.1).contains(&(pair[0] / pair[1]).log2())),
        "{errors:?}"
    );
}

#[test]
#[ignore = "slow: run in release mode"]
fn only_the_reference_step_closes_the_books_of_a_crowd() {
    let table = run("dt-halving", Verdict::True);
    for (scheme, least) in [("baseline", 10_000.0), ("midpoint", 10_000.0), ("newton", 200.0)] {
        let residuals = by_dt(&table, scheme, "residual_ppm");
        assert!(residuals.iter().all(|&residual| residual > least), "{scheme}: {residuals:?}");
    }
    for (scheme, limits) in [
        ("reference with 1 sweep", [3000.0; 3]),
        ("reference", [30.0, 5.0, 1.0]),
        ("reference with 3 sweeps", [2.0; 3]),
    ] {
        let residuals = by_dt(&table, scheme, "residual_ppm");
        assert!(
            residuals.iter().zip(limits).all(|(&residual, limit)| residual < limit),
            "{scheme}: {residuals:?}"
        );
    }
    require(&table.only("scheme", "reference"), "peak_debt", ..0.005 * 200.0);
}

#[test]
#[ignore = "slow: run in release mode"]
fn a_crowd_leaks_at_any_time_step() {
    let table = run("unpaid-time-step", Verdict::False);
    require(&table.only("system", "crowd"), "leak_percent", 10.0..);
    require(&table.only("system", "crowd (baseline)"), "leak_percent", 10.0..);
    require(&table.only("system", "pair from rest"), "leak_percent", ..0.1);
}

#[test]
#[ignore = "slow: run in release mode"]
fn a_larger_battery_helps_a_little() {
    let table = run("battery-size", Verdict::WeaklyTrue).only("case", "square store");
    assert!(
        table.only("battery", 4.0).mean("unpaid") < 0.7 * table.only("battery", 0.5).mean("unpaid")
    );
}

#[test]
#[ignore = "slow: run in release mode"]
fn the_throttle_leaves_nothing_unpaid() {
    let table = run("throttle", Verdict::True).only("case", "on");
    require(&table, "unpaid", 0.0..=0.0);
    require(&table, "stalled_percent", 10.0..30.0);
}

#[test]
#[ignore = "slow: run in release mode"]
fn the_ecosystem_lives_in_a_steady_state() {
    let table = run("steady-state", Verdict::True);
    require(&table, "peak_debt", ..3.0);
    let late = table.only("from", 100.0);
    require(&late, "injected_power", 70.0..110.0);
    require(&late, "kinetic_per_particle", 0.15..0.28);
    require(&late, "clump_percent", 85.0..);
    require(&late, "clumps", 15.0..32.0);
    require(&late, "chaser_percent", 12.0..28.0);
    require(&late, "stalled_percent", 12.0..25.0);
    require(&late, "residual_ppm", ..30.0);
    require(&late, "unpaid", 0.0..=0.0);
    for (_, run) in late.groups("seed") {
        let heat = run.mean("drag_power") + run.mean("spill_power");
        require(&run, "injected_power", heat / 1.05..heat / 0.95);
    }
}

#[test]
#[ignore = "slow: run in release mode"]
fn the_powers_balance_and_chasers_never_die_out() {
    let table = run("power-rates", Verdict::True);
    require(&table, "chasers", 1.0..);
    require(&table, "unpaid_power", 0.0..=0.0);
}

#[test]
#[ignore = "slow: run in release mode"]
fn chasers_need_the_chase_and_the_kicks() {
    let table = run("ecosystem-variants", Verdict::True);
    require(&table.only("change", "no chase"), "chaser_percent", ..2.0);
    require(&table.only("change", "no kicks"), "kinetic_per_particle", ..0.01);
}

#[test]
#[ignore = "slow: run in release mode"]
fn the_classic_rules_make_cells() {
    let table = run("classic-cells", Verdict::True).only("case", "classic");
    require(&table, "clump_percent", 85.0..);
    require(&table, "residual_ppm", ..5.0);
}

#[test]
#[ignore = "slow: run in release mode"]
fn a_well_makes_bodies() {
    let table = run("well-bodies", Verdict::True).only("case", "well");
    require(&table, "clump_percent", 90.0..);
    require(&table, "residual_ppm", ..5.0);
}

#[test]
#[ignore = "slow: run in release mode"]
fn the_battery_melts_the_bodies_but_keeps_its_books() {
    let table = run("battery-bodies", Verdict::False).only("case", "battery");
    require(&table, "unpaid", 0.0..=0.0);
    require(&table, "residual_ppm", ..100.0);
}
