//! The field as its users call it.

mod books;
mod known_values;
mod measurements;
mod references;
mod refusals;
mod same_bits;

use proptest::test_runner::{Config, RngSeed};
use rotifer_field::{Law, Particle, Profile, Rules, World};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn particle(position: [f64; 2], velocity: [f64; 2], hue: f64) -> Particle {
    Particle { position, velocity, hue }
}

/// A small ecosystem that has had time to form bonds.
fn bench(rules: Rules, steps: u64) -> World {
    let mut world = World::new([10.0, 9.0], 100, 1, rules).unwrap();
    world.advance(steps).unwrap();
    world
}

/// Between them, these use every law, profile, store, source and variant.
fn variants() -> [(&'static str, Rules); 8] {
    let base = Rules::default;
    [
        ("ecosystem", base()),
        ("classic", Rules::classic()),
        ("cosine", Rules { law: Law::Cosine, softening: 0.1, conserve: 0.6, ..base() }),
        (
            "triangle",
            Rules { profile: Profile::Triangle, modes: 3, well_depth: 0.3, sweeps: 3, ..base() },
        ),
        ("unthrottled", Rules { throttle: false, ..base() }),
        ("sun", Rules { sun_radius: 3.0, sun_boost: 2.0, kick_rate: 0.3, ..base() }),
        ("reentry", Rules { reentry: true, kick_rate: 0.0, ..base() }),
        ("fuel", Rules { fuel: true, fuel_capacity: 0.3, ..base() }),
    ]
}

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(actual.len(), expected.len());
    let close = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(close, "{actual:?} is not within {tolerance:e} of {expected:?}");
}
