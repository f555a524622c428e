use rotifer_scene::{Preset, System};

use crate::support::{Folder, after, parse, scene};

#[test]
fn every_preset_runs_and_is_listed() {
    let listing = Folder::new().ok("list");
    for preset in Preset::all() {
        let simulation = after(scene(preset.name), 2);
        assert_eq!(simulation.system().name(), preset.system());
        assert!(preset.description().len() > 10, "{} needs a first line", preset.name);
        assert!(
            listing
                .lines()
                .any(|line| line.starts_with(preset.name) && line.ends_with(preset.description()))
        );
    }
}

#[test]
fn a_written_scene_reads_back_the_same() {
    for preset in Preset::all() {
        let original = scene(preset.name);
        let copy = parse(&original.to_toml());
        assert_eq!(
            (&copy.system, copy.seed, &copy.picture),
            (&original.system, original.seed, &original.picture)
        );
    }
}

fn list_gated_presets() -> impl Iterator<Item = &'static str> {
    let presets = Preset::all().filter(|preset| preset.system() == "particles");
    presets.map(|preset| preset.name).filter(|name| !["custom", "foundation"].contains(name))
}

/// Runs the preset `name` with `changes` for 15 simulated seconds, and returns the metrics that
/// violate the gate, with their values.
fn find_gate_violations(name: &str, changes: &str) -> Vec<(&'static str, f64)> {
    let scene = scene(&format!("{name} {changes}"));
    let steps = (15.0 / scene.system.dt()).round() as u64;
    let metrics = after(scene, steps).metrics();
    let min_speed = if name == "cells" { 0.0 } else { 5.0 };
    let mut limits = vec![("mean_speed", min_speed..=60.0)];
    if name != "chaos" {
        limits.extend([("clusters", 3.0..=f64::INFINITY), ("clustered_share", 0.15..=1.0)]);
    }
    let violations = limits.into_iter().filter_map(|(metric, range)| {
        let value = metrics.number(metric).unwrap();
        (!range.contains(&value)).then_some((metric, value))
    });
    violations.collect()
}

fn assert_gate(seed: u64) {
    for name in list_gated_presets() {
        assert_eq!(find_gate_violations(name, &format!("seed={seed}")), [], "{name}");
    }
}

#[test]
fn without_forces_every_preset_fails_the_gate() {
    for name in list_gated_presets() {
        // Nothing moves, so a few long steps reach the same state.
        let changes = "rules.force=0 rules.dt=5";
        assert_ne!(find_gate_violations(name, changes), [], "{name}");
        let violations = find_gate_violations(name, &format!("{changes} start.layout=uniform"));
        let lacks_clusters = violations.iter().any(|&(metric, _)| metric == "clustered_share");
        assert!(lacks_clusters || name == "chaos", "{name}: {violations:?}");
    }
}

#[test]
fn after_15_seconds_with_seed_42_presets_have_clusters_and_a_moderate_speed() {
    assert_gate(42);
}

#[test]
fn after_15_seconds_with_seed_1337_presets_have_clusters_and_a_moderate_speed() {
    assert_gate(1337);
}

#[test]
fn lenia_presets_have_the_rules_that_their_creatures_grew_under() {
    for preset in rotifer_lenia::Preset::ALL {
        let System::Lenia(scene) = scene(preset.name()).system else { panic!("{preset:?}") };
        assert_eq!(scene.rules, preset.rules());
    }
}

#[test]
fn the_ecosystem_prints_a_ledger_that_closes() {
    let metrics = &Folder::new().json("run ecosystem --steps 600")["metrics"];
    let [energy, first, injected, heat, unpaid, residual] =
        ["energy", "initial_energy", "injected", "heat", "unpaid", "residual"]
            .map(|name| metrics[name].as_f64().unwrap());
    assert!((energy + heat - injected - unpaid - first - residual).abs() < 1e-9);
    assert!(residual != 0.0 && residual.abs() < 30e-6 * heat && unpaid == 0.0, "{metrics}");
    let [into, out, stored] = ["power_injected", "power_heat", "power_stored"]
        .map(|name| metrics[name].as_f64().unwrap());
    assert!(out > 100.0 && (into - out - stored).abs() < 30e-6 * out, "{metrics}");
}
