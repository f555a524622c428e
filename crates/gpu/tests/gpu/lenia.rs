use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rotifer_gpu::{Error, Gpu, LeniaStepper, Stepper, View};
use rotifer_lenia::*;
use rotifer_math::{Number, Random};

use crate::{contents, gpu};

const METHODS: [Method; 2] = [Method::Direct, Method::Fourier];

/// A growth curve of the user's own, with a parameter.
struct Peak;

impl Growth for Peak {
    fn name(&self) -> &str {
        "peak"
    }

    fn parameters(&self) -> &[Parameter] {
        &[Parameter { name: "height", default: 2.0, min: 0.0, max: 2.0 }]
    }

    fn growth<N: Number>(&self, potential: N, mu: N, sigma: N, parameters: &[N]) -> N {
        let (one, off) = (mu.constant(1.0), (potential - mu) / sigma);
        parameters[0] / (one + off * off) - one
    }
}

/// Undefined under `mu`, and infinite far above it.
struct Wild;

impl Growth for Wild {
    fn name(&self) -> &str {
        "wild"
    }

    fn growth<N: Number>(&self, potential: N, mu: N, sigma: N, _: &[N]) -> N {
        ((potential - mu).sqrt() / sigma / sigma).exp()
    }
}

/// Growth is steep at the potentials of [`noisy`] cells, so a wrong potential shows.
fn rules(radius: f64) -> Rules {
    Rules { radius, kernels: vec![Kernel::gaussian(0.25, 0.06)], ..Rules::default() }
}

/// Kernels across channels in no order, one without weight, and a channel that none grows.
fn mixed_rules(update: Update) -> Rules {
    let kernel = |source, target, weight, growth: &str| Kernel {
        source,
        target,
        weight,
        growth: growth.into(),
        ..Kernel::gaussian(0.26, 0.07)
    };
    let kernels = vec![
        kernel(2, 0, 0.4, "gaussian"),
        Kernel { scale: 0.6, rings: vec![1.0, 0.3], ..kernel(0, 0, 0.9, "polynomial") },
        Kernel { parameters: [("height".into(), 1.7)].into(), ..kernel(1, 1, 1.0, "peak") },
        kernel(2, 1, 0.5, "gaussian"),
        kernel(0, 2, 0.0, "gaussian"),
    ];
    Rules { radius: 4.0, dt: 0.2, channels: 3, update, kernels, ..Rules::default() }
}

fn noisy(size: &[usize], rules: Rules) -> World {
    let mut growths = Growths::default();
    growths.register(Peak).and_then(|()| growths.register(Wild)).unwrap();
    let mut world = World::with_growths(size, rules, &growths).unwrap();
    let mut random = Random::new(3, "cells");
    let cells: Vec<_> = world.cells().iter().map(|_| random.between(0.0, 0.6)).collect();
    world.set_cells(&cells).unwrap();
    world
}

fn after(gpu: &Gpu, world: &World, method: Option<Method>, steps: u64) -> World {
    let mut stepper = LeniaStepper::with_method(gpu, world, method).unwrap();
    assert_eq!(stepper.method(), method.unwrap_or(stepper.method()));
    stepper.advance(steps).unwrap();
    stepper.world().unwrap()
}

fn assert_close(
    found: &World,
    expected: impl IntoIterator<Item = f64>,
    tolerance: f64,
    case: &str,
) {
    for (index, (&found, expected)) in found.cells().iter().zip(expected).enumerate() {
        let error = (f64::from(found) - expected).abs();
        assert!(error <= tolerance, "{case}: cell {index} is {found}, not {expected}");
    }
}

fn wide(world: &World) -> Vec<f64> {
    world.cells().iter().map(|&cell| cell.into()).collect()
}

/// Two steps, so that both buffers take a turn, against direct convolution in `f64`.
fn assert_steps_agree(gpu: &Gpu, world: &World, method: Method) {
    let (case, mut world) = (format!("{world:?} {method:?}"), world.clone());
    let tolerance = if world.rules().update == Update::Flow { 2e-5 } else { 2e-6 };
    let mut stepper = LeniaStepper::with_method(gpu, &world, Some(method)).unwrap();
    for _ in 0..2 {
        let expected = reference::step(&world, &wide(&world));
        stepper.advance(1).unwrap();
        world = stepper.world().unwrap();
        assert_close(&world, expected, tolerance, &case);
    }
}

#[test]
fn one_kernel_agrees_with_the_reference_by_both_methods() {
    let Some(gpu) = gpu() else { return };
    for method in METHODS {
        assert_steps_agree(gpu, &noisy(&[131, 70], rules(13.0)), method);
        assert_steps_agree(gpu, &noisy(&[20, 11, 9], rules(3.0)), method);
    }
}

#[test]
fn channels_agree_with_the_reference_under_every_update() {
    let Some(gpu) = gpu() else { return };
    for update in [Update::Classic, Update::Asymptotic, Update::Flow] {
        for method in METHODS {
            assert_steps_agree(gpu, &noisy(&[45, 37], mixed_rules(update)), method);
        }
    }
    let flow = Flow { spread: 1.3, reach: 2, crowding: 0.2, exponent: 3 };
    let solid = noisy(&[9, 7, 6], Rules { flow, ..mixed_rules(Update::Flow) });
    assert_steps_agree(gpu, &solid, Method::Fourier);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 25, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default()
    })]

    /// Every radix, prime sides, and worlds narrower than their kernel.
    #[test]
    fn transforms_of_any_size_agree_with_the_reference(size in prop::collection::vec(1..34_usize, 2..=3)) {
        let Some(gpu) = gpu() else { return Ok(()) };
        assert_steps_agree(gpu, &noisy(&size, rules(3.0)), Method::Fourier);
    }
}

#[test]
fn a_kernel_wider_than_the_world_wraps_round() {
    let Some(gpu) = gpu() else { return };
    for size in [[6, 5], [1, 1], [300, 2]] {
        for method in METHODS {
            assert_steps_agree(gpu, &noisy(&size, rules(5.0)), method);
        }
    }
}

#[test]
fn a_kernel_of_radius_150_gives_the_right_answer_or_a_clear_refusal() {
    let Some(gpu) = gpu() else { return };
    let mut world = noisy(&[320, 311], rules(150.0));
    world.wound([40.0, 60.0, 0.0], 70.0).unwrap();
    let refusal = LeniaStepper::with_method(gpu, &world, Some(Method::Direct)).unwrap_err();
    assert!(matches!(refusal, Error::Unsupported(why) if why.contains("rules.radius")));
    let found = after(gpu, &world, None, 1);
    world.step();
    assert_close(&found, wide(&world), 2e-6, "radius 150");
}

#[test]
fn undefined_growth_empties_a_cell_and_infinite_growth_fills_it() {
    let Some(gpu) = gpu() else { return };
    for (mu, expected) in [(0.9, 0.0), (0.01, 1.0)] {
        let kernels = vec![Kernel { growth: "wild".into(), ..Kernel::gaussian(mu, 0.01) }];
        let found = after(gpu, &noisy(&[20, 20], Rules { kernels, ..rules(4.0) }), None, 1);
        assert_eq!(found.cells(), [expected; 400]);
    }
}

#[test]
fn the_method_follows_from_the_sizes() {
    let Some(gpu) = gpu() else { return };
    let method = |size: &[usize], radius| {
        LeniaStepper::new(gpu, &World::new(size, rules(radius)).unwrap()).unwrap().method()
    };
    assert_eq!(method(&[256, 256], 13.0), Method::Direct);
    assert_eq!(method(&[256, 256], 45.0), Method::Fourier);
    assert_eq!(method(&[32, 32, 32], 13.0), Method::Fourier);
}

#[test]
fn the_game_of_life_is_exact() {
    let Some(gpu) = gpu() else { return };
    let mut world = Preset::Life.creature().world(&[45, 37]).unwrap();
    let found = METHODS.map(|method| after(gpu, &world, Some(method), 60).state_hash());
    world.run(60);
    assert_eq!(found, [world.state_hash(); 2]);
}

#[test]
fn orbium_keeps_its_mass_and_speed() {
    let Some(gpu) = gpu() else { return };
    let world = Preset::Orbium.creature().world(&[64, 64]).unwrap();
    let mut stepper = LeniaStepper::new(gpu, &world).unwrap();
    stepper.advance(200).unwrap();
    let (mut mass, mut travel) = (0.0, [0.0; 2]);
    let mut last = stepper.world().unwrap().centroid().unwrap();
    for _ in 0..40 {
        stepper.advance(13).unwrap();
        let world = stepper.world().unwrap();
        let centroid = world.centroid().unwrap();
        let [x, y, _] = world.displacement(std::mem::replace(&mut last, centroid), centroid);
        (mass, travel) = (mass + world.mass() / 40.0, [travel[0] + x, travel[1] + y]);
    }
    let speed = travel[0].hypot(travel[1]) / 520.0;
    assert!((mass - 72.93).abs() < 0.2 && (speed - 0.602).abs() < 0.005, "{mass} {speed}");
}

#[test]
fn runs_give_the_same_bits_and_flow_keeps_its_mass() {
    let Some(gpu) = gpu() else { return };
    for update in [Update::Classic, Update::Flow] {
        for method in METHODS.map(Some) {
            let start = noisy(&[45, 37], mixed_rules(update));
            let whole = after(gpu, &start, method, 30);
            let rebuilt = after(gpu, &after(gpu, &start, method, 11), method, 19);
            assert_eq!(whole.state_hash(), rebuilt.state_hash());
            assert_eq!((whole.mass() / start.mass() - 1.0).abs() < 1e-6, update == Update::Flow);
        }
    }
}

#[test]
fn brushes_and_new_rules_do_what_they_do_on_the_cpu() {
    let Some(gpu) = gpu() else { return };
    let mut stepper =
        LeniaStepper::new(gpu, &noisy(&[45, 37], mixed_rules(Update::Classic))).unwrap();
    stepper.advance(1).unwrap();
    let mut world = stepper.world().unwrap();
    let (centre, pattern) = ([43.5, -1.2, 0.0], Preset::Orbium.creature().pattern);
    let brushes = [
        Brush::Wound { centre, radius: 9.0 },
        Brush::Stamp { pattern: &pattern, pose: &Pose { scale: 1.5, ..Pose::at(2.0, 30.0, 0.8) } },
        Brush::Smear { centre, width: 8.0, amount: 0.7, channel: Some(1) },
        Brush::Scatter { centre, radius: 5.0, amount: 1.5, seed: 4 },
    ];
    for brush in brushes {
        let before = world.state_hash();
        world.brush(brush).unwrap();
        stepper.brush(brush).unwrap();
        assert_eq!(stepper.world().unwrap().state_hash(), world.state_hash(), "{brush:?}");
        assert_ne!(world.state_hash(), before);
    }
    let broken = Brush::Wound { centre, radius: -1.0 };
    assert_eq!(stepper.brush(broken), Err(world.brush(broken).unwrap_err().into()));
    assert!(stepper.set_rules(rules(0.0)).is_err());

    for rules in [mixed_rules(Update::Flow), mixed_rules(Update::Asymptotic), rules(3.0)] {
        world.set_rules(rules.clone()).unwrap();
        stepper.set_rules(rules).unwrap();
        world.step();
        stepper.advance(1).unwrap();
        assert_close(&stepper.world().unwrap(), wide(&world), 1e-4, "new rules");
    }
    let View::Cells { buffer, size, channels } = stepper.view() else { panic!("no cells") };
    assert_eq!((size, channels, stepper.steps()), ([45, 37, 1], 1, 4));
    assert_eq!(contents::<f32>(gpu, &buffer, 45 * 37), stepper.world().unwrap().cells());
}

#[test]
#[ignore = "nine million cells"]
fn a_world_of_more_workgroups_than_one_axis_of_a_dispatch_allows_agrees_with_the_cpu() {
    let Some(gpu) = gpu() else { return };
    let mut world = noisy(&[3001, 2900], Rules { update: Update::Flow, ..rules(3.0) });
    let found = after(gpu, &world, None, 1);
    world.step();
    assert_close(&found, wide(&world), 2e-5, "large");
}
