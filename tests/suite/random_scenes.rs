//! Any valid scene runs, or stops with a reason. No particle escapes, and every number stays finite.

use proptest::prelude::*;
use proptest::sample::select;
use rotifer_core::{Generator, Layout};
use rotifer_scene::Assignment;
use rotifer_sim::{Error, Simulation, View};

use crate::support::{assignments, scene, seeded};

fn log_uniform(low: f64, high: f64) -> impl Strategy<Value = f64> {
    (low.ln()..high.ln()).prop_map(f64::exp)
}

fn particles() -> impl Strategy<Value = (&'static str, Vec<Assignment>)> {
    let names = (
        select(&["two-zone", "linear", "constant", "soft-core", "curve"][..]),
        select(&["wrap", "bounce", "clamp"][..]),
        select(&Generator::ALL[..]),
        select(&Layout::ALL[..]),
    );
    let sizes = (
        log_uniform(1e-3, 1e6),
        prop::collection::vec(log_uniform(0.1, 100.0), 2..=3),
        0..150,
        1..=256,
    );
    let motion = (
        0.0..0.999,
        log_uniform(1e-3, 1e6),
        0.0..=1.0,
        log_uniform(1e-4, 10.0),
        select(&["0", "300", "inf"][..]),
    );
    (names, sizes, motion).prop_map(|((law, boundary, matrix, layout), (radius, sides, count, species), (beta, force, friction, dt, limit))| {
        let size: Vec<f64> = sides.iter().map(|side| side * radius).collect();
        let species = if species > 250 { species } else { species % 9 + 1 };
        let mut changes = assignments(&format!(
            "rules.law={law} world.boundary={boundary} start.count={count} start.speed={radius:?} rules.species={species} \
             rules.radius={radius:?} rules.beta={beta:?} rules.force={force:?} rules.friction={friction:?} rules.dt={dt:?} \
             rules.max_speed={limit}"
        ));
        let more = [Assignment::new("world.size", size), Assignment::new("rules.matrix", matrix), Assignment::new("start.layout", layout)];
        changes.extend(more.map(Result::unwrap));
        ("custom", changes)
    })
}

fn lenia() -> impl Strategy<Value = (&'static str, Vec<Assignment>)> {
    let kernel = (select(&["polynomial", "exponential", "gaussian", "step"][..]), select(&["polynomial", "gaussian", "step"][..]), 0.0..0.6, log_uniform(1e-3, 0.3), 0..3, 0..3)
        .prop_map(|(core, growth, mu, sigma, source, target)| {
            format!("{{core='{core}',growth='{growth}',mu={mu:?},sigma={sigma:?},source={source},target={target}}}")
        });
    let size = prop_oneof![prop::collection::vec(1..70, 2), prop::collection::vec(1..14, 3)];
    let update = select(&["classic", "asymptotic", "flow"][..]);
    (size, 3.0..16.0, log_uniform(0.01, 2.0), update, prop::collection::vec(kernel, 1..4)).prop_map(|(size, radius, dt, update, kernels)| {
        let (size, kernels) = (format!("{size:?}").replace(' ', ""), kernels.join(","));
        let changes = format!(
            "start.noise=1 world.size={size} rules.channels=3 rules.radius={radius:?} rules.dt={dt:?} rules.update={update} rules.kernels=[{kernels}]"
        );
        ("orbium", assignments(&changes))
    })
}

fn field() -> impl Strategy<Value = (&'static str, Vec<Assignment>)> {
    let names = (
        select(&["cosine", "table"][..]),
        select(&["gaussian", "triangle"][..]),
        any::<[bool; 3]>(),
    );
    let numbers = (-5.0..5.0, 0.0..10.0, 0.0..10.0, 0.0..10.0, 0.0..=1.0, log_uniform(1e-4, 0.02));
    (names, numbers, [3.0..20.0, 3.0..20.0], 1..80).prop_map(|((law, profile, [fuel, throttle, reentry]), (bond, battery, chase, kicks, conserve, dt), [width, height], count)| {
        let changes = format!(
            "rules.law={law} rules.profile={profile} rules.fuel={fuel} rules.throttle={throttle} rules.reentry={reentry} \
             rules.bond_mean={bond:?} rules.battery={battery:?} rules.chase={chase:?} rules.kick_rate={kicks:?} \
             rules.conserve={conserve:?} rules.dt={dt:?} world.size=[{width:?},{height:?}] start.count={count}"
        );
        ("ecosystem", assignments(&changes))
    })
}

fn is_sound(view: View<'_>) -> bool {
    match view {
        View::Particles(world) => world.particles().iter().all(|(_, particle)| {
            let mut places = particle.position.into_iter().zip(world.arena().corner());
            places.all(|(x, side)| (0.0..=side).contains(&x))
                && particle.velocity.iter().all(|v| v.is_finite())
        }),
        View::Lenia(world) => world.cells().iter().all(|cell| cell.is_finite() && *cell >= 0.0),
        View::Field(world) => world.particles().all(|particle| {
            let mut places = particle.position.into_iter().zip(world.size());
            places.all(|(x, side)| (0.0..side).contains(&x))
                && (particle.velocity[0] + particle.velocity[1] + particle.hue).is_finite()
        }),
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    #[ignore = "slow without optimisation"]
    fn a_thousand_random_scenes_stay_sound((preset, changes) in prop_oneof![particles(), lenia(), field()], seed: u64) {
        let mut simulation = Simulation::new(scene(&format!("{preset} seed={seed}")).with(&changes).unwrap()).unwrap();
        match simulation.run(30) {
            // Only the field is allowed to find its settings too stiff.
            Err(Error::Stopped(reason)) => prop_assert!(preset == "ecosystem" && reason.contains("rules."), "{}", reason),
            other => other.unwrap(),
        }
        prop_assert!(is_sound(simulation.view()));
        prop_assert!(simulation.metrics().iter().all(|(_, metric)| !metric.number().is_some_and(f64::is_infinite)));
        prop_assert_eq!(simulation.picture("24x16".parse().ok()).pixels().len(), 24 * 16);
    }
}
