//! The engine against finite differences, and against the plain step.

use std::f64::consts::TAU;

use proptest::prelude::*;
use rotifer_field::{Law, Particle, PlainStepper, Profile, Radial, Rules, World};
use rotifer_math::wgsl::Function;

use crate::{assert_close, bench, particle, seeded, variants};

fn particles() -> impl Strategy<Value = Vec<Particle>> {
    // They straddle both seams.
    let one = ([-0.8..0.8, -0.8..0.8], [-1.0..1.0, -1.0..1.0], 0.0..TAU);
    prop::collection::vec(one.prop_map(|(x, v, hue)| particle(x, v, hue)), 2..7)
}

fn rules() -> impl Strategy<Value = Rules> {
    let numbers = (any::<u64>(), 1..=8_u32, -3.0..3.0, 0.0..2.0, 0.1..0.5, 0.1..0.8, 0.0..4.0);
    numbers.prop_map(
        |(table_key, modes, bond_mean, well_depth, well_width, core_radius, battery)| Rules {
            table_key,
            modes,
            bond_mean,
            well_depth,
            well_width,
            core_radius,
            battery,
            ..Rules::default()
        },
    )
}

fn kinds(rules: &Rules) -> impl Iterator<Item = Rules> {
    (0..8).map(|kind: usize| Rules {
        law: [Law::Cosine, Law::Table][kind & 1],
        profile: [Profile::Triangle, Profile::Gaussian][kind >> 1 & 1],
        softening: [0.0, 0.1][kind >> 2],
        ..rules.clone()
    })
}

#[track_caller]
fn assert_follows_plain(mut world: World, steps: u64, tolerance: f64) {
    let (mut copy, mut plain) = (world.clone(), PlainStepper::new(&world));
    world.advance(steps).unwrap();
    (0..steps).for_each(|_| plain.step(&mut copy));
    let numbers = |world: &World| -> Vec<[f64; 6]> {
        let row = |(p, status): (Particle, rotifer_field::Status)| {
            [p.position[0], p.position[1], p.velocity[0], p.velocity[1], p.hue, status.purse]
        };
        world.particles().zip(world.statuses()).map(row).collect()
    };
    numbers(&world).iter().zip(numbers(&copy)).for_each(|(a, b)| assert_close(a, &b, tolerance));
    let totals = |world: &World| world.ledger().totals.columns().map(|c| c.1).collect::<Vec<_>>();
    assert_close(&totals(&world), &totals(&copy), tolerance);
    assert!(world.statuses().zip(copy.statuses()).all(|(a, b)| a.stalled == b.stalled));
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn forces_and_hue_gradients_are_differences_of_the_potential(given in particles(), rules in rules()) {
        const NUDGE: f64 = 1e-6;
        for rules in kinds(&rules) {
            let world = |given: &[Particle]| World::from_particles([5.0, 4.0], given, 1, rules.clone()).unwrap();
            let forces = world(&given).forces();
            for index in [0, given.len() - 1] {
                let slope = |nudge: fn(&mut Particle, f64)| {
                    let [after, before] = [NUDGE, -NUDGE].map(|by| {
                        let mut moved = given.clone();
                        nudge(&mut moved[index], by);
                        world(&moved).ledger().energy.potential
                    });
                    (after - before) / (2.0 * NUDGE)
                };
                let slopes = [slope(|p, by| p.position[0] -= by), slope(|p, by| p.position[1] -= by), slope(|p, by| p.hue += by)];
                let [x, y] = forces[index].conservative;
                assert_close(&[x, y, forces[index].hue_gradient], &slopes, 1e-7);
            }
        }
    }

    #[test]
    fn few_bodies_follow_the_plain_step(given in particles(), rules in rules()) {
        for rules in kinds(&Rules { dt: 0.002, kick_rate: 10.0, ..rules }) {
            assert_follows_plain(World::from_particles([3.0, 4.0], &given, 1, rules).unwrap(), 10, 1e-8);
        }
    }
}

#[test]
fn every_variant_follows_the_plain_step() {
    for (_, rules) in variants() {
        assert_follows_plain(bench(rules, 200), 10, 1e-7);
    }
}

#[test]
fn a_world_of_many_strips_follows_the_plain_step() {
    let mut world = World::new([50.0, 150.0], 13_000, 2, Rules::default()).unwrap();
    world.advance(20).unwrap();
    assert_follows_plain(world, 3, 1e-7);
}

#[test]
fn the_energy_by_strips_is_that_of_all_pairs() {
    for size in [[30.0, 70.0], [700.0, 3.0]] {
        let rules = Rules::default();
        let mut world = World::new(size, 2100, 2, rules.clone()).unwrap();
        world.advance(10).unwrap();
        let (law, radial) = (rules.hue_law(), Radial::new(&rules));
        let all: Vec<_> = world.particles().collect();
        let mut potential = 0.0;
        for (a, b) in (0..all.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let [x, y] = [0, 1].map(|axis| {
                let apart = (all[a].position[axis] - all[b].position[axis]).abs();
                apart.min(size[axis] - apart)
            });
            if x < 1.0 && y < 1.0 {
                let ((bond, chase), shapes) = (law(all[a].hue, all[b].hue), radial.at(x.hypot(y)));
                potential += shapes.core + (rules.battery * chase * chase - bond) * shapes.store;
            }
        }
        let books = [1, 4].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| (world.ledger(), world.metrics()))
        });
        assert_eq!(books[0], books[1]);
        assert_close(&[books[0].0.energy.potential], &[potential], 1e-9);
        assert_close(
            &[books[0].0.energy.kinetic / 2100.0],
            &[books[0].1.kinetic_per_particle],
            1e-12,
        );
    }
}

#[test]
fn coincident_particles_follow_the_plain_step() {
    let twins = [particle([1.0; 2], [0.0; 2], 1.0), particle([1.0; 2], [0.0; 2], 2.0)];
    assert_follows_plain(
        World::from_particles([3.0; 2], &twins, 1, Rules::default()).unwrap(),
        5,
        1e-9,
    );
}

#[test]
fn the_profile_prints_as_a_shader() {
    let function = Function::new();
    let shapes = Radial::new(&Rules::well()).at(function.input("r"));
    let text = function.finish("fn store(r: f32) -> f32", shapes.store);
    assert!(text.contains("exp(") && text.contains("select("), "{text}");
}
