//! Bad values and stiff settings.

use rotifer_field::workloads::{LARGE_COUNT, LARGE_SIDE};
use rotifer_field::{Disc, Edit, Error, MAX_CROWD, Range, Rules, Scheme, World};

use crate::{bench, particle};

fn refusal(rules: &str) -> Error {
    World::new([28.0; 2], 10, 1, toml::from_str(rules).unwrap()).unwrap_err()
}

#[test]
fn a_value_out_of_range_names_its_key_and_range() {
    for (rules, message) in [
        ("well_width = 0.01", "rules.well_width must be from 0.05 to 0.5, but is 0.01"),
        ("dt = 0.04", "rules.dt must be above 0 and at most 0.02, but is 0.04"),
        ("softening = 0.001", "rules.softening must be 0, or from 0.01 to 1, but is 0.001"),
        ("sun_radius = 15", "rules.sun_radius must be from 0 to 14, but is 15"),
        ("fuel_start = 2", "rules.fuel_start must be above 0 and at most 1, but is 2"),
        ("modes = 9", "rules.modes must be from 1 to 8, but is 9"),
        (
            "fuel = true\nscheme = 'newton'",
            "rules.scheme must be \"reference\" while rules.fuel is on",
        ),
    ] {
        assert_eq!(refusal(rules).to_string(), message);
    }
    assert!(
        toml::from_str::<Rules>("wel_width = 0.1").unwrap_err().to_string().contains("wel_width")
    );
}

#[test]
fn every_number_has_a_range_whose_ends_run_or_stop_cleanly() {
    let table = toml::Table::try_from(Rules::default()).unwrap();
    let is_number = |(key, value): &(&String, &toml::Value)| {
        (value.is_float() || value.is_integer()) && *key != "table_key"
    };
    assert_eq!(table.iter().filter(is_number).count(), Rules::default().ranges([28.0; 2]).count());

    for (key, _, range) in Rules::default().ranges([28.0; 2]) {
        let name = key.strip_prefix("rules.").unwrap();
        let (low, high) = match range {
            Range::Closed(low, high) | Range::ZeroOr(low, high) => (low, high),
            Range::Positive(high) => (f64::MIN_POSITIVE, high),
        };
        assert_eq!(refusal(&format!("{name} = {}", high + 1.0)).key(), Some(key));
        if table[name].is_float() {
            for bad in ["nan", "inf", "-6"] {
                assert_eq!(refusal(&format!("{name} = {bad}")).key(), Some(key));
            }
        }
        for end in [low, high] {
            let value = if table[name].is_float() { format!("{end:e}") } else { end.to_string() };
            let mut rules: Rules = toml::from_str(&format!("{name} = {value}")).unwrap();
            rules.fuel_start = rules.fuel_start.min(rules.fuel_capacity);
            let mut world = World::new([28.0, 28.0], 900, 1, rules).unwrap();
            assert!(matches!(world.advance(5), Ok(()) | Err(Error::Stiff { .. })));
            assert!(world.ledger().residual().abs() < 1.0, "{key} = {end}");
        }
    }
}

#[test]
fn limits_are_refused_before_allocating() {
    let key = |size, count| World::new(size, count, 1, Rules::default()).unwrap_err().key();
    assert_eq!(key([28.0; 2], 0), Some("start.count"));
    assert_eq!(key([4096.0; 2], usize::MAX), Some("start.count"));
    assert_eq!(key([3.0; 2], 2000), Some("start.count"));
    for size in [[2.9, 28.0], [28.0, 5000.0], [f64::NAN, 28.0]] {
        assert_eq!(key(size, 10), Some("world.size"));
    }
}

#[test]
fn bad_particles_are_named() {
    let given = |particles: &[_]| {
        World::from_particles([28.0; 2], particles, 1, Rules::default()).unwrap_err()
    };
    let good = particle([3.5, 4.5], [0.0; 2], 0.0);
    let bad = particle([1.0; 2], [0.0, f64::INFINITY], 0.0);
    assert_eq!(
        given(&[good, bad]),
        Error::Particle { index: 1, column: "vy", value: f64::INFINITY }
    );
    assert_eq!(given(&[good; MAX_CROWD + 1]), Error::Crowded { x: 3, y: 4 });
}

#[test]
fn a_refused_edit_changes_nothing() {
    let mut world = bench(Rules::default(), 10);
    let (hash, disc) = (world.state_hash(), Disc { centre: [2.5; 2], radius: 0.1 });
    for (edit, key) in [
        (Edit::Rules(Rules { drag: -1.0, ..Rules::default() }), Some("rules.drag")),
        (Edit::Remove(Disc { radius: f64::NAN, ..disc }), Some("edit.radius")),
        (Edit::Add { disc, count: usize::MAX, hue: None }, Some("edit.count")),
        (Edit::Add { disc, count: 1, hue: Some(f64::NAN) }, Some("edit.hue")),
        (Edit::Add { disc, count: 300, hue: None }, None),
        (Edit::Push { disc, velocity: [f64::NAN, 0.0], outward: 0.0 }, Some("edit.velocity")),
    ] {
        assert_eq!(world.edit(&edit).unwrap_err().key(), key);
        assert_eq!((world.state_hash(), world.rules()), (hash, &Rules::default()));
    }
}

#[test]
fn a_damaged_save_is_refused() {
    let saved = toml::Value::try_from(bench(Rules::default(), 0)).unwrap();
    for (field, value) in
        [("hue", toml::Value::Float(7.0)), ("purse", f64::NAN.into()), ("id", 1.into())]
    {
        let mut damaged = saved.clone();
        damaged["state"]["bodies"][0][field] = value;
        assert!(
            damaged.try_into::<World>().unwrap_err().to_string().contains("damaged"),
            "{field}"
        );
    }
}

#[test]
fn stiff_settings_stop_the_run_name_a_parameter_and_leave_the_state() {
    for (rules, blamed) in [
        ("well_depth = 5\nbond_friction = 0", "rules.well_depth"),
        ("well_depth = 5", "rules.well_depth"),
        ("well_depth = 2\nbond_friction = 10\ndt = 0.02", "rules.bond_friction"),
        ("core_stiffness = 1000\ndt = 0.02", "rules.dt"),
        ("core_stiffness = 0", "rules.core_stiffness"),
        ("sweeps = 1\ndt = 0.02", "rules.sweeps"),
        ("slew = 1000", "rules.slew"),
        ("slew = 100", "rules.slew"),
        ("well_depth = 5\nwell_width = 0.05", "rules.dt"),
    ] {
        let mut world = World::new([16.0; 2], 200, 1, toml::from_str(rules).unwrap()).unwrap();
        let mut healthy = world.clone();
        let error = world.advance(6000).expect_err(rules);
        assert_eq!(error.key(), Some(blamed), "{rules}: {error}");
        assert!(error.to_string().contains(blamed));

        healthy.advance(world.steps()).unwrap();
        assert_eq!(world.step(), Err(error));
        assert_eq!(world.state_hash(), healthy.state_hash());

        world.edit(&Edit::Rules(Rules { dt: 0.0005, sweeps: 4, ..world.rules().clone() })).unwrap();
        world.advance(150).expect(rules);
    }
}

#[test]
fn stiff_rules_are_stopped_soon_after_they_begin() {
    let stiff = Rules { core_stiffness: 1000.0, dt: 0.02, ..Rules::default() };
    let mut edited = bench(Rules::default(), 210);
    edited
        .edit(&Edit::Rules(Rules { well_depth: 3.0, well_width: 0.05, ..Rules::default() }))
        .unwrap();
    for mut world in [World::new([16.0; 2], 200, 1, stiff).unwrap(), edited] {
        let before = world.ledger();
        assert!(matches!(world.advance(60), Err(Error::Stiff { .. })), "{:?}", world.ledger());
        let ledger = world.ledger();
        let scale = ledger.energy.kinetic + ledger.totals.heat() - before.totals.heat();
        assert!((ledger.residual() - before.residual()).abs() < 0.005 * scale, "{ledger:?}");
    }
}

#[test]
fn bounded_debt_does_not_stop_a_run() {
    for rules in
        [Rules { slew: 10.0, ..Rules::default() }, Rules { modes: 8, dt: 0.02, ..Rules::default() }]
    {
        let world = bench(rules, 1500);
        assert!(world.ledger().energy.debt > 0.005 * world.len() as f64, "{:?}", world.ledger());
    }
}

#[test]
fn new_rules_book_the_debt_of_a_stopped_world_as_injected() {
    let mut world = bench(Rules::default(), 300);
    world.edit(&Edit::Rules(Rules { slew: 1000.0, ..Rules::default() })).unwrap();
    assert!(world.advance(2000).unwrap_err().to_string().contains("debt"));
    let stopped = world.ledger();
    world.edit(&Edit::Rules(Rules::default())).unwrap();
    let edited = world.ledger();
    assert!((edited.totals.edits - stopped.totals.edits + stopped.energy.purses).abs() < 1e-9);
    assert!((edited.residual() - stopped.residual()).abs() < 1e-9);
    world.advance(500).unwrap();
    assert!(world.ledger().energy.debt < 0.005 * world.len() as f64);
}

#[test]
fn a_runaway_stops_every_scheme() {
    for scheme in [Scheme::Reference, Scheme::Baseline] {
        let bullet = [particle([1.0; 2], [1e6, 0.0], 0.0)];
        let mut world =
            World::from_particles([8.0; 2], &bullet, 1, Rules { scheme, ..Rules::default() })
                .unwrap();
        assert_eq!(world.step().unwrap_err().key(), Some("rules.dt"));
        assert!(world.particles().eq(bullet));
    }
}

#[test]
#[ignore = "slow: run in release mode"]
fn the_longest_step_does_not_stop_a_large_ecosystem() {
    let rules = Rules { dt: 0.02, ..Rules::default() };
    let mut world = World::new([LARGE_SIDE; 2], LARGE_COUNT, 1, rules).unwrap();
    world.advance(3000).unwrap();
    assert!(world.ledger().residual_ppm().unwrap() < 100.0);
}
