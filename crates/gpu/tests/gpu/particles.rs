use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rotifer_core::*;
use rotifer_gpu::{Dot, Error, Gpu, ParticleStepper, Stepper, View};

use crate::{contents, gpu};

const BOUNDARIES: [Boundary; 3] = [Boundary::Wrap, Boundary::Bounce, Boundary::Clamp];

/// A law of the user's own, with a parameter and an exponential.
struct Bell;

impl Law for Bell {
    const NAME: &str = "bell";
    const PARAMETERS: &[Parameter] = &[Parameter::number("sharpness", 9.0, 0.0, 1000.0)];

    fn force<N: Number>(&self, distance: N, pair: Pair<N>, parameters: &[N]) -> N {
        let t = pair.fraction(distance);
        pair.attraction * (-t * t * parameters[0]).exp() * (t.constant(1.0) - t)
    }
}

/// Undefined under a third of the radius.
struct Brittle;

impl Law for Brittle {
    const NAME: &str = "brittle";

    fn force<N: Number>(&self, distance: N, pair: Pair<N>, _: &[N]) -> N {
        pair.attraction * (pair.fraction(distance) - distance.constant(1.0 / 3.0)).sqrt()
    }
}

fn laws() -> Laws {
    let mut laws = Laws::default();
    laws.register(Bell).unwrap();
    laws.register(Brittle).unwrap();
    laws
}

fn random_matrix(species: usize, low: f32, high: f32) -> Matrix {
    let mut random = Random::new(7, "matrix");
    Matrix::from_fn(species, |_, _| random.between(low, high)).unwrap()
}

fn rules(law: &str) -> Rules {
    Rules { law: law.into(), matrix: random_matrix(5, -1.0, 1.0), ..Rules::default() }
}

pub(crate) fn world(size: &[f32], boundary: Boundary, rules: Rules, count: usize) -> World {
    let mut world = World::new(Arena { size: size.into(), boundary }, rules, &laws()).unwrap();
    world.populate(&Start { count, speed: 280.0, ..Start::default() }, count as u64).unwrap();
    world
}

fn world_of(boundary: Boundary, rules: Rules, particles: &[Particle]) -> World {
    let mut world = world(&[1600.0, 1000.0], boundary, rules, 0);
    particles.iter().for_each(|&particle| _ = world.add(particle).unwrap());
    world
}

fn after(gpu: &Gpu, world: &World, steps: u64) -> World {
    let mut stepper = ParticleStepper::new(gpu, world).unwrap();
    stepper.advance(steps).unwrap();
    stepper.finish().unwrap();
    stepper.world().unwrap()
}

fn hash(world: &World) -> u64 {
    world.particles().state_hash()
}

fn largest(vector: [f32; 3]) -> f32 {
    vector.into_iter().map(f32::abs).fold(0.0, f32::max)
}

/// Velocities within `tolerance`, and positions within what that and rounding can move them.
fn assert_close(found: &World, expected: &World, tolerance: f32, case: &str) {
    assert_eq!(found.particles().len(), expected.particles().len(), "{case}");
    let rounding = 2.0 * f32::EPSILON * largest(found.arena().corner());
    for ((id, a), (other, b)) in found.particles().iter().zip(expected.particles().iter()) {
        let apart = largest(found.arena().offset(a.position, b.position));
        let faster = largest([0, 1, 2].map(|axis| a.velocity[axis] - b.velocity[axis]));
        assert_eq!((id, a.species), (other, b.species), "{case}");
        assert!(faster <= tolerance, "{case}: {a:?} is not {b:?}");
        assert!(apart <= tolerance * found.rules().dt + rounding, "{case}: {a:?} is not {b:?}");
    }
}

/// One neighbour too many or too few changes a velocity by about 0.5.
fn assert_step_agrees(gpu: &Gpu, mut world: World, case: &str) {
    let found = after(gpu, &world, 1);
    world.step().unwrap();
    assert_close(&found, &world, 1e-3, case);
}

#[test]
fn each_law_and_boundary_agrees_with_the_cpu_in_2d_and_3d() {
    let Some(gpu) = gpu() else { return };
    for law in ["two-zone", "linear", "constant", "soft-core", "curve", "bell"] {
        for size in [&[730.0, 410.0][..], &[430.0, 320.0, 350.0]] {
            for boundary in BOUNDARIES {
                let case = format!("{law} {size:?} {boundary:?}");
                assert_step_agrees(gpu, world(size, boundary, rules(law), 777), &case);
            }
        }
    }
}

#[test]
fn forces_agree_with_all_pairs_in_f64_when_rows_outgrow_a_tile() {
    let Some(gpu) = gpu() else { return };
    let rules = Rules { friction: 1.0, max_speed: f32::INFINITY, ..rules("two-zone") };
    let before = world(&[310.0, 230.0], Boundary::Wrap, rules, 5001);
    let found = after(gpu, &before, 1);
    let both = before.particles().iter().zip(found.particles().iter());
    for ((_, old), (_, new)) in both.step_by(41) {
        let acceleration = reference::acceleration(&before, &old);
        for (axis, acceleration) in acceleration.into_iter().enumerate() {
            let gain = f64::from(new.velocity[axis] - old.velocity[axis]);
            assert!((gain - acceleration / 60.0).abs() < 1e-3, "{gain} {acceleration}");
        }
    }
}

#[test]
fn many_species_and_radii_per_pair_agree_with_the_cpu() {
    let Some(gpu) = gpu() else { return };
    let per_pair = Rules {
        radius: PerPair::Each(random_matrix(5, 30.0, 120.0)),
        beta: PerPair::Each(random_matrix(5, 0.0, 0.6)),
        ..rules("two-zone")
    };
    assert_step_agrees(gpu, world(&[900.0, 500.0], Boundary::Wrap, per_pair, 1001), "per pair");
    for species in [1, 32, 33, 256] {
        let rules = Rules { matrix: random_matrix(species, -1.0, 1.0), ..Rules::default() };
        assert_step_agrees(gpu, world(&[900.0, 500.0], Boundary::Wrap, rules, 1001), "species");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default()
    })]

    /// Sides run from a fifth of a radius, where a neighbour must still count once, to eleven.
    #[test]
    fn worlds_of_any_shape_agree_with_the_cpu(
        sides in prop::collection::vec(3.0..7.0_f32, 2..=3),
        boundary in prop::sample::select(&BOUNDARIES[..]),
        count in 0..400_usize,
    ) {
        let Some(gpu) = gpu() else { return Ok(()) };
        let size: Vec<f32> = sides.into_iter().map(f32::exp).collect();
        assert_step_agrees(gpu, world(&size, boundary, rules("two-zone"), count), "any shape");
    }
}

#[test]
fn clumps_on_the_corners_of_the_widest_world_agree_with_the_cpu() {
    let Some(gpu) = gpu() else { return };
    for size in [&[409_600.0; 2][..], &[409_600.0; 3]] {
        let mut world = world(size, Boundary::Wrap, rules("two-zone"), 50);
        let brush = Brush { at: [0.0; 3], radius: 300.0, species: None };
        world.paint(brush, 150, &mut Random::new(1, "paint")).unwrap();
        let found = after(gpu, &world, 1);
        world.step().unwrap();
        // Across a seam, a distance is only good to 1/2,000 of a radius.
        assert_close(&found, &world, 0.02, "widest");
    }
}

#[test]
fn a_world_whose_particles_and_bins_take_several_rows_of_a_dispatch_agrees_with_the_cpu() {
    let Some(gpu) = gpu() else { return };
    // A row has 256 workgroups, each of 128 particles or 2,048 bins. Here each of the 800² lines along
    // x is one bin.
    let mut world =
        world(&[250.0, 80_100.0, 80_100.0], Boundary::Bounce, rules("two-zone"), 33_000);
    let brush = Brush { at: [100.0, 79_000.0, 79_000.0], radius: 120.0, species: None };
    world.paint(brush, 100, &mut Random::new(1, "paint")).unwrap();
    assert_step_agrees(gpu, world, "several rows");
}

#[test]
fn coincident_and_very_fast_particles_stay_inside() {
    let Some(gpu) = gpu() else { return };
    let rules = Rules { friction: 1.0, max_speed: f32::INFINITY, ..rules("two-zone") };
    let moving = |x, speed| Particle { velocity: [speed, 0.0, 0.0], ..Particle::at([x, 500.0], 1) };
    let corner = Particle::at([1600.0, 1000.0], 0);
    let particles =
        [corner, corner, moving(300.0, 240e3), moving(700.0, -250e3), moving(0.0, -1e-4)];
    for boundary in BOUNDARIES {
        assert_step_agrees(gpu, world_of(boundary, rules.clone(), &particles), "fast");
    }
}

#[test]
fn a_zero_matrix_leaves_a_mid_range_pair_exactly_still() {
    let Some(gpu) = gpu() else { return };
    let pair = [Particle::at([100.3, 100.1], 0), Particle::at([150.7, 130.9], 1)];
    for law in ["two-zone", "linear", "constant", "soft-core", "curve"] {
        let world = world_of(Boundary::Wrap, Rules { law: law.into(), ..Rules::default() }, &pair);
        assert_eq!(hash(&after(gpu, &world, 20)), hash(&world), "{law}");
    }
}

#[test]
fn runs_give_the_same_bits_however_they_are_batched_read_or_rebuilt() {
    let Some(gpu) = gpu() else { return };
    // Enough particles for their number to set the bins' width, which a brush then changes.
    let start = world(&[9000.0, 7000.0], Boundary::Wrap, rules("two-zone"), 20_001);
    let paint = |stepper: &mut ParticleStepper| {
        let brush = Brush { at: [10.0; 3], radius: 200.0, species: None };
        stepper.paint(brush, 300, &mut Random::new(1, "paint")).unwrap();
    };
    let mut whole = ParticleStepper::new(gpu, &start).unwrap();
    paint(&mut whole);
    whole.advance(12).unwrap();

    let mut pieces = ParticleStepper::new(gpu, &start).unwrap();
    paint(&mut pieces);
    (0..5).for_each(|_| pieces.advance(1).unwrap());
    let early = pieces.read().unwrap();
    pieces.advance(7).unwrap();
    let early = std::thread::spawn(|| early.wait()).join().unwrap().unwrap();
    assert_eq!((early.steps, pieces.steps()), (5, 12));

    let expected = hash(&whole.world().unwrap());
    assert_eq!(hash(&pieces.world().unwrap()), expected);
    assert_eq!(hash(&after(gpu, &early.world, 7)), expected);
    assert_ne!(hash(&early.world), expected);
}

#[test]
fn brushes_and_new_rules_do_what_they_do_on_the_cpu() {
    let Some(gpu) = gpu() else { return };
    for size in [&[700.0, 500.0][..], &[400.0, 350.0, 300.0]] {
        let mut world = world(size, Boundary::Wrap, rules("two-zone"), 500);
        let mut stepper = ParticleStepper::new(gpu, &world).unwrap();
        let brush = Brush { at: [-20.0, 30.0, 10.0], radius: 150.0, species: None };
        let picky = Brush { radius: 250.0, species: Some(2), ..brush };
        macro_rules! both {
            ($($call:tt)*) => {
                world.$($call)*.unwrap();
                stepper.$($call)*.unwrap();
                assert_close(&stepper.world().unwrap(), &world, 1e-3, stringify!($($call)*));
            };
        }
        both!(erase(brush));
        assert!(world.particles().len() < 450);
        both!(paint(brush, 200, &mut Random::new(3, "paint")));
        both!(push(picky, [5.0, -7.0, 9.0], 40.0));
        both!(erase(picky));
        both!(set_rules(Rules { radius: 60.0.into(), ..rules("linear") }, Boundary::Wrap, &laws()));
        world.step().unwrap();
        stepper.advance(1).unwrap();
        both!(paint(picky, 30, &mut Random::new(4, "paint")));
        both!(set_rules(rules("two-zone"), Boundary::Bounce, &laws()));
        assert_eq!(stepper.steps(), 1);

        let fewer = Rules { matrix: random_matrix(2, 0.0, 1.0), ..Rules::default() };
        let refusal = world.set_rules(fewer.clone(), Boundary::Bounce, &laws()).unwrap_err();
        assert_eq!(stepper.set_rules(fewer, Boundary::Bounce, &laws()), Err(refusal.into()));
        let broken = Brush { radius: f32::NAN, ..brush };
        assert_eq!(stepper.erase(broken), Err(world.erase(broken).unwrap_err().into()));
        assert!(stepper.paint(brush, usize::MAX, &mut Random::new(3, "paint")).is_err());

        both!(erase(Brush { radius: 1e4, ..brush }));
        stepper.advance(2).unwrap();
        both!(paint(brush, 3, &mut Random::new(5, "paint")));
    }
}

#[test]
fn the_view_holds_each_particle_once() {
    let Some(gpu) = gpu() else { return };
    let start = world(&[700.0, 500.0], Boundary::Wrap, rules("two-zone"), 300);
    let mut stepper = ParticleStepper::new(gpu, &start).unwrap();
    stepper.erase(Brush { at: [0.0; 3], radius: 200.0, species: None }).unwrap();
    stepper.advance(3).unwrap();
    let View::Dots { buffer, count } = stepper.view() else { panic!("no dots") };
    let mut dots: Vec<Dot> = contents(gpu, &buffer, count);
    dots.retain(|dot| dot.kind != Dot::ERASED);
    dots.sort_by_key(|dot| dot.tag);
    let world = stepper.world().unwrap();
    let expected =
        world.particles().iter().map(|(tag, Particle { position, velocity, species })| Dot {
            position,
            kind: species.into(),
            velocity,
            tag,
        });
    assert_eq!(dots, expected.collect::<Vec<_>>());
    assert!((100..300).contains(&dots.len()));
}

#[test]
fn a_step_that_diverges_is_taken_back() {
    let Some(gpu) = gpu() else { return };
    let rules = Rules { friction: 1.0, force: 1.0, ..rules("brittle") };
    let runner = Particle { velocity: [120.0, 0.0, 0.0], ..Particle::at([100.0, 100.0], 0) };
    let bystander = Particle { position: [900.0, 900.0, 0.0], ..runner };
    let particles = [runner, Particle::at([150.0, 100.0], 0), bystander];
    let mut world = world_of(Boundary::Wrap, rules, &particles);
    let mut stepper = ParticleStepper::new(gpu, &world).unwrap();
    let good = (0..).take_while(|_| world.step().is_ok()).count() as u64;
    assert_eq!(good, 9);

    let queued = stepper.advance(300);
    let reading = stepper.read().unwrap();
    let error = queued.and_then(|()| stepper.finish()).unwrap_err();
    assert!(matches!(error, Error::Particles(rotifer_core::Error::Diverged { id: 0 | 1, .. })));
    let reading = reading.wait().unwrap();
    assert_eq!((stepper.steps(), reading.steps), (good, good));
    assert_close(&reading.world, &world, 1e-3, "queued reading");
    assert_close(&stepper.world().unwrap(), &world, 1e-3, "after the error");

    stepper.set_rules(Rules::default(), Boundary::Wrap, &laws()).unwrap();
    stepper.advance(5).and_then(|()| stepper.finish()).unwrap();
    assert_eq!(stepper.steps(), good + 5);
}

#[test]
fn a_step_of_too_many_pairs_is_refused_and_runs_with_a_smaller_radius() {
    let Some(gpu) = gpu() else { return };
    let start = world(&[1600.0, 1000.0], Boundary::Wrap, rules("two-zone"), 1_000_000);
    let mut stepper = ParticleStepper::new(gpu, &start).unwrap();
    assert_eq!(stepper.advance(3).and_then(|()| stepper.finish()), Err(Error::Crowded));
    assert_eq!((hash(&stepper.world().unwrap()), stepper.steps()), (hash(&start), 0));

    let near = Rules { radius: 1.0.into(), ..rules("two-zone") };
    stepper.set_rules(near, Boundary::Wrap, &laws()).unwrap();
    stepper.advance(1).and_then(|()| stepper.finish()).unwrap();
    assert_eq!(stepper.steps(), 1);
}

/// Either the right forces, or a refusal that leaves the world as it was. Says which.
fn is_stepped_rightly(gpu: &Gpu, count: usize, at: [f32; 3], radius: f32) -> bool {
    let rules = Rules { friction: 1.0, force: 0.1, max_speed: f32::INFINITY, ..rules("two-zone") };
    let mut world = world_of(Boundary::Wrap, rules, &[]);
    world.paint(Brush { at, radius, species: None }, count, &mut Random::new(1, "paint")).unwrap();
    world.add(Particle::at([20.0, 10.0], 0)).unwrap();
    let mut stepper = ParticleStepper::new(gpu, &world).unwrap();
    let outcome = stepper.advance(1).and_then(|()| stepper.finish());
    let found = stepper.world().unwrap();
    if let Err(error) = outcome {
        assert!(matches!(error, Error::LoopsCut { .. }) && !gpu.is_hardware(), "{error}");
        assert_eq!((hash(&found), stepper.steps()), (hash(&world), 0));
        return false;
    }
    for ((_, old), (_, new)) in
        world.particles().iter().zip(found.particles().iter()).step_by(count / 10)
    {
        let expected = reference::acceleration(&world, &old)[0] / 60.0;
        let error = (f64::from(new.velocity[0]) - expected).abs();
        assert!(error < 1e-3 * expected.abs().max(1.0), "{new:?} {expected}");
    }
    true
}

#[test]
fn seventy_thousand_in_one_bin_are_stepped_rightly_or_refused() {
    let Some(gpu) = gpu() else { return };
    is_stepped_rightly(gpu, 70_000, [303.0, 320.0, 0.0], 1.0);
    assert!(is_stepped_rightly(gpu, 3000, [303.0, 320.0, 0.0], 1.0));
}

#[test]
#[ignore = "sorts a crowd"]
fn seventy_thousand_across_the_seam_from_a_particle_are_stepped_rightly_or_refused() {
    let Some(gpu) = gpu() else { return };
    // They fill enough bins to be sorted, so it is the force pass that meets lavapipe's cap.
    is_stepped_rightly(gpu, 70_000, [1571.0, 30.0, 0.0], 28.0);
}
