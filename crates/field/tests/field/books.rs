//! The ledger, through steps and edits.

use proptest::prelude::*;
use rotifer_field::{Disc, Edit, Law, Profile, Rules, Scheme, World, workloads};

use crate::{assert_close, bench, particle, seeded, variants};

#[test]
fn each_variant_fills_its_own_columns_and_closes_its_books() {
    let expected: [&[&str]; 8] = [
        &["kick", "drag", "spill"],
        &["drive", "drag"],
        &["kick", "drive", "drag", "friction", "spill"],
        &["kick", "drag", "spill"],
        &["kick", "drag", "spill", "unpaid"],
        &["kick", "sun", "drag", "spill"],
        &["kick", "drag", "spill"],
        &["kick", "feed", "drag", "spill"],
    ];
    for ((name, rules), expected) in variants().into_iter().zip(expected) {
        let ledger = bench(rules, 600).ledger();
        let filled =
            ledger.totals.columns().filter(|&(name, total)| total != 0.0 && name != "chase_work");
        assert_eq!(filled.map(|column| column.0).collect::<Vec<_>>(), expected, "{name}");
        assert!(ledger.residual_ppm().unwrap() < 60.0, "{name}: {:?}", ledger.residual_ppm());
    }
}

#[track_caller]
fn assert_balanced(world: &World) {
    let ledger = world.ledger();
    assert!(ledger.residual_ppm().unwrap() < 30.0, "{:?} ppm", ledger.residual_ppm());
    assert!(ledger.energy.debt < 0.005 * world.len() as f64, "{ledger:?}");
    assert_eq!(ledger.totals.unpaid, 0.0);
}

#[test]
fn a_small_ecosystem_closes_its_books() {
    let mut world = World::new([16.0; 2], 200, 1, Rules::default()).unwrap();
    world.advance(3000).unwrap();
    assert_balanced(&world);
}

#[test]
#[ignore = "slow: run in release mode"]
fn the_timed_ecosystem_is_alive_and_closes_its_books() {
    let world = workloads::evolved_ecosystem().unwrap();
    assert_balanced(&world);
    let metrics = world.metrics();
    assert!(metrics.clump_share > 0.85 && metrics.chaser_share > 0.12, "{metrics:?}");
}

#[test]
fn tiles_move_as_their_original_does() {
    let mut world = bench(Rules { kick_rate: 0.0, ..Rules::default() }, 150);
    let mut tiled = workloads::tiled(&world, 3).unwrap();
    assert_eq!((tiled.len(), tiled.size()), (900, [30.0, 27.0]));
    world.advance(20).unwrap();
    tiled.advance(20).unwrap();
    let energy = |world: &World| world.ledger().energy.kinetic / world.len() as f64;
    assert_close(&[energy(&tiled), tiled.ledger().residual()], &[energy(&world), 0.0], 0.01);
    let hues = |world: &World| world.particles().map(|p| p.hue).collect::<Vec<_>>();
    assert_close(&hues(&tiled), &hues(&world).repeat(9), 1e-6);
    assert_eq!(workloads::tiled(&world, 0).unwrap_err().key(), Some("world.size"));
}

#[test]
fn the_first_order_schemes_book_every_source() {
    for scheme in [Scheme::Baseline, Scheme::Midpoint, Scheme::Newton] {
        let rules = Rules {
            scheme,
            conserve: 0.0,
            sun_radius: 3.0,
            sun_boost: 2.0,
            kick_rate: 2.0,
            ..Rules::default()
        };
        let ledger = bench(Rules { dt: 0.001, ..rules }, 500).ledger();
        let columns =
            [ledger.totals.kick, ledger.totals.sun, ledger.totals.drive, ledger.totals.friction];
        let least = columns.into_iter().map(f64::abs).fold(f64::INFINITY, f64::min);
        assert!(ledger.residual().abs() < 0.2 * least, "{scheme:?}: {ledger:?}");
    }
}

#[test]
fn without_heat_or_chase_energy_is_conserved() {
    let rules = Rules {
        drag: 0.0,
        bond_friction: 0.0,
        chase: 0.0,
        kick_rate: 0.0,
        sweeps: 3,
        ..Rules::default()
    };
    let ledger = bench(rules, 1000).ledger();
    assert_eq!(ledger.residual_ppm(), None);
    assert!(ledger.residual().abs() < 2e-5 * ledger.energy.kinetic, "{ledger:?}");
}

#[test]
fn rates_are_changes_over_the_window() {
    // A lone particle's energy decays as exp(−2·drag·t), and its tank fills at the rate of the feed.
    let lone = [particle([1.0; 2], [2.0, 0.0], 0.0)];
    let mut world =
        World::from_particles([8.0; 2], &lone, 1, Rules { fuel: true, ..Rules::default() })
            .unwrap();
    world.advance(100).unwrap();
    let earlier = world.ledger();
    world.advance(200).unwrap();
    let (rates, drag) = (world.ledger().rates_since(&earlier), (-0.6_f64).exp() - (-1.8_f64).exp());
    assert_close(
        &[rates.flows.heat(), rates.flows.injected(), rates.stored],
        &[drag, 0.15, 0.15 - drag],
        1e-6,
    );
    assert_eq!(earlier.rates_since(&earlier).stored, 0.0);
}

fn edits() -> impl Strategy<Value = Edit> {
    let disc = || {
        ([-5.0..15.0, -5.0..15.0], 1.5..3.0).prop_map(|(centre, radius)| Disc { centre, radius })
    };
    let rules = |change: fn(&mut Rules)| {
        let mut rules = Rules::default();
        change(&mut rules);
        Just(Edit::Rules(rules))
    };
    prop_oneof![
        (disc(), 1..5_usize, prop::option::of(0.0..9.0)).prop_map(|(disc, count, hue)| Edit::Add {
            disc,
            count,
            hue
        }),
        disc().prop_map(Edit::Remove),
        (disc(), [-1.0..1.0, -1.0..1.0], -1.0..1.0)
            .prop_map(|(disc, velocity, outward)| Edit::Push { disc, velocity, outward }),
        rules(|rules| (rules.battery, rules.dt) = (1.0, 0.005)),
        rules(|rules| (rules.law, rules.core_radius) = (Law::Cosine, 0.55)),
        rules(
            |rules| (rules.fuel, rules.profile, rules.well_depth) = (true, Profile::Triangle, 0.5)
        ),
    ]
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn edits_are_booked(edits in prop::collection::vec(edits(), 1..6)) {
        let mut world = bench(Rules::default(), 150);
        for edit in &edits {
            let before = world.ledger().residual();
            world.edit(edit).unwrap();
            assert_close(&[world.ledger().residual()], &[before], 1e-10);
            world.advance(40).unwrap();
        }
        prop_assert!(world.ledger().residual_ppm().unwrap() < 500.0, "{:?}", world.ledger());
    }
}

#[test]
fn a_new_battery_is_booked_by_the_next_step() {
    let mut world = bench(Rules::default(), 150);
    world.edit(&Edit::Rules(Rules { battery: 5.0, ..Rules::default() })).unwrap();
    world.advance(50).unwrap();
    let ledger = world.ledger();
    assert_eq!(ledger.totals.edits, 0.0);
    assert!(
        ledger.totals.sun > 1.0 && ledger.residual().abs() < 1e-3 * ledger.totals.sun,
        "{ledger:?}"
    );
}

#[test]
fn brushes_reach_across_the_seam_and_keep_identities() {
    let given = [[0.5, 4.0], [4.0, 4.0], [7.0, 4.0]].map(|at| particle(at, [0.0; 2], 1.0));
    let mut world = World::from_particles([8.0; 2], &given, 1, Rules::default()).unwrap();
    let disc = Disc { centre: [0.0, 4.0], radius: 1.5 };
    world.edit(&Edit::Push { disc, velocity: [0.0, 1.0], outward: 2.0 }).unwrap();
    assert!(world.particles().map(|p| p.velocity).eq([[2.0, 1.0], [0.0, 0.0], [-2.0, 1.0]]));
    assert_eq!(world.ledger().totals.edits, 5.0);

    world.edit(&Edit::Remove(disc)).unwrap();
    world.edit(&Edit::Add { disc, count: 20, hue: Some(2.0) }).unwrap();
    assert!(world.statuses().map(|status| status.id).eq([1].into_iter().chain(3..23)));
    assert!(world.particles().skip(1).all(|particle| particle.hue == 2.0));
    world.edit(&Edit::Remove(disc)).unwrap();
    assert!(world.particles().eq([given[1]]));

    world.edit(&Edit::Remove(Disc { radius: 100.0, ..disc })).unwrap();
    world.advance(150).unwrap();
    assert!(world.is_empty());
    assert_eq!(world.metrics(), rotifer_field::Metrics::default());
    assert_close(&[world.ledger().residual()], &[0.0], 1e-12);
}

#[test]
fn given_particles_keep_their_order_and_numbers() {
    let given: Vec<_> = bench(Rules::default(), 50).particles().collect();
    let world = World::from_particles([10.0, 9.0], &given, 1, Rules::default()).unwrap();
    assert!(world.particles().eq(given));
}

#[test]
fn the_sun_kicks_only_inside_and_reentry_only_across_the_edge() {
    let given = [
        particle([4.0; 2], [0.0; 2], 1.0),
        particle([7.9, 1.0], [1.0, 0.0], 1.0),
        particle([1.0, 7.0], [0.0; 2], 1.0),
    ];
    let kicked = |rules: Rules| -> Vec<bool> {
        let mut world = World::from_particles([8.0; 2], &given, 1, rules).unwrap();
        world.advance(100).unwrap();
        world.particles().map(|particle| particle.hue != 1.0).collect()
    };
    assert_eq!(
        kicked(Rules { sun_radius: 1.0, kick_rate: 10.0, ..Rules::default() }),
        [true, false, false]
    );
    assert_eq!(
        kicked(Rules { reentry: true, kick_rate: 0.0, ..Rules::default() }),
        [false, true, false]
    );
}

#[test]
fn kicks_come_at_their_rate() {
    let rules = Rules { kick_rate: 10.0, kick: 0.5, conserve: 0.0, ..Rules::default() };
    let mut world = World::new([300.0; 2], 5000, 1, rules).unwrap();
    let before: Vec<_> = world.particles().collect();
    world.step().unwrap();
    let jumps = world
        .particles()
        .zip(before)
        .map(|(now, then)| (now.hue - then.hue).sin())
        .filter(|&jump| jump != 0.0);
    let jumps: Vec<_> = jumps.collect();
    assert_close(&[jumps.len() as f64], &[5000.0 * (1.0 - (-0.1_f64).exp())], 60.0);
    let extremes = [f64::min, f64::max].map(|pick| jumps.iter().copied().fold(0.0, pick));
    assert_close(&extremes, &[-0.5_f64.sin(), 0.5_f64.sin()], 0.01);
}
