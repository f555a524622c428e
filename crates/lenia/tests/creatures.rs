//! The built-in creatures against figures measured with an independent `f64` program.

use rotifer_lenia::collisions::{Arena, Trial};
use rotifer_lenia::{
    Core, Creature, Kernel, Measures, Pose, Preset, Rules, Update, Verdict, World,
};

const SIZE: [usize; 2] = [64, 64];

fn orbium(core: Core, growth: &str, sigma: f64) -> Creature {
    let kernels = vec![Kernel { core, growth: growth.into(), sigma, ..Kernel::default() }];
    Creature { rules: Rules { kernels, ..Rules::default() }, ..Preset::Orbium.creature() }
}

fn world_of(preset: Preset) -> World {
    preset.creature().world(&SIZE).unwrap()
}

/// The mean mass over `steps`, and the distance from start to end for each step.
fn swim(world: &mut World, steps: u64) -> (f64, f64) {
    let (mut mass, mut travel) = (0.0, [0.0; 3]);
    for _ in 0..steps / 5 {
        let before = world.centroid().unwrap();
        world.run(5);
        let shift = world.displacement(before, world.centroid().unwrap());
        travel = [0, 1, 2].map(|axis| travel[axis] + shift[axis]);
        mass += 5.0 * world.mass();
    }
    (mass / steps as f64, travel[0].hypot(travel[1]) / steps as f64)
}

#[test]
fn orbium_has_its_mass_and_speed_under_each_rule() {
    assert_eq!(Preset::Orbium.creature(), orbium(Core::Gaussian, "gaussian", 0.015));
    let mut unturned = world_of(Preset::Orbium);
    unturned.run(200);
    let [x, y, _] = unturned.measure().velocity;
    let (mass, speed) = swim(&mut unturned, 1000);
    assert!((mass - 72.93).abs() < 0.2 && (speed - 0.602).abs() < 0.005, "{mass} {speed}");

    // The figures are for a heading of 68°, and the grid moves speed by up to 1% at others.
    let mut turned = World::new(&SIZE, Preset::Orbium.rules()).unwrap();
    let pose = Pose::at(32.0, 32.0, 68_f64.to_radians() - y.atan2(x));
    turned.stamp(&Preset::Orbium.creature().pattern, &pose).unwrap();
    turned.run(200);
    for (core, growth, sigma, mass, speed) in [
        (Core::Gaussian, "gaussian", 0.015, 72.93, 0.602),
        (Core::Gaussian, "gaussian", 0.017, 77.10, 0.643),
        (Core::Polynomial, "polynomial", 0.015, 73.65, 0.623),
        (Core::Polynomial, "polynomial", 0.017, 76.88, 0.675),
        (Core::Exponential, "gaussian", 0.015, 71.12, 0.615),
        (Core::Exponential, "gaussian", 0.017, 75.98, 0.642),
    ] {
        let mut world = turned.clone();
        world.set_rules(orbium(core, growth, sigma).rules).unwrap();
        world.run(200);
        let found = swim(&mut world, 1000);
        assert!((found.0 - mass).abs() < 0.2, "{core:?} {sigma}: {found:?}");
        assert!((found.1 - speed).abs() < 0.005, "{core:?} {sigma}: {found:?}");
    }
}

#[test]
fn orbium_survives_any_angle_and_swims_that_way() {
    let orbium = Preset::Orbium.creature();
    let empty = World::new(&SIZE, orbium.rules).unwrap();
    let mut unturned = None;
    for degrees in (0..360).step_by(7).map(f64::from) {
        let (mut world, angle) = (empty.clone(), degrees.to_radians());
        world.stamp(&orbium.pattern, &Pose::at(degrees * 0.37, -degrees * 0.11, angle)).unwrap();
        let start = world.centroid().unwrap();
        world.run(40);
        let [x, y, _] = world.displacement(start, world.centroid().unwrap());
        let heading = y.atan2(x) - angle;
        assert!((heading - *unturned.get_or_insert(heading)).cos() > 0.99, "{degrees}");
        world.run(260);
        // It may still be breathing from the stamp, so only its mean mass is steady.
        assert!((60.0..90.0).contains(&world.mass()), "{degrees}");
        assert!((swim(&mut world, 100).0 - 72.93).abs() < 1.0, "{degrees}");
    }
}

#[test]
fn a_small_wound_heals_and_a_large_one_kills() {
    let whole = world_of(Preset::Orbium);
    let found = whole.measure();
    let centre = found.centroid.unwrap();
    let front = [0, 1, 2].map(|axis| centre[axis] + 7.0 * found.velocity[axis] / found.speed());
    for (place, radius, heals) in [(front, 2.0, true), (front, 5.0, false), (centre, 3.0, false)] {
        let mut world = whole.clone();
        world.wound(place, radius).unwrap();
        assert!(world.mass() < found.mass - 2.0);
        world.run(300);
        let expected = if heals { 72.93 } else { 0.0 };
        assert!((world.mass() - expected).abs() < 1.0, "{radius}: {}", world.mass());
    }
}

#[test]
fn a_smudge_dies() {
    let mut world = World::new(&[128, 128], Preset::Orbium.rules()).unwrap();
    world.smear([3.0, 120.0, 0.0], 6.0, 0.6, None).unwrap();
    assert!((world.mass() - 0.6 * std::f64::consts::TAU * 36.0).abs() < 1e-3);
    world.run(50);
    let found = world.measure();
    assert_eq!((found.mass, found.centroid, found.verdict), (0.0, None, Verdict::Empty));
}

#[test]
fn gyrorbium_circles_and_scutium_plods() {
    let mut gyrorbium = world_of(Preset::Gyrorbium);
    let (mass, progress) = swim(&mut gyrorbium, 1000);
    assert!((90.0..105.0).contains(&mass) && progress < 0.03, "{mass} {progress}");
    assert!(gyrorbium.measure().speed() > 0.3);

    let (mass, speed) = swim(&mut world_of(Preset::Scutium), 1000);
    assert!((140.0..150.0).contains(&mass) && (0.3..0.4).contains(&speed), "{mass} {speed}");
}

#[test]
fn a_rescaled_orbium_is_the_same_creature() {
    for radius in [10.0, 26.0] {
        let (creature, factor) =
            (Preset::Orbium.creature().rescaled(radius).unwrap(), radius / 13.0);
        let mut world = creature.world(&creature.default_size()).unwrap();
        world.run(100);
        let (mass, speed) = swim(&mut world, 100);
        assert!((mass / factor / factor - 72.93).abs() < 1.0, "{radius}: {mass}");
        assert!((speed / factor - 0.602).abs() < 0.02, "{radius}: {speed}");
    }
}

#[test]
fn orbium_swims_alike_in_a_large_world_and_across_its_corner() {
    let orbium = Preset::Orbium.creature();
    let masses = [[64, 64], [1021, 700]].map(|size| {
        let mut world = World::new(&size, orbium.rules.clone()).unwrap();
        world.stamp(&orbium.pattern, &Pose::at(0.0, 0.0, 0.0)).unwrap();
        world.run(150);
        world.mass()
    });
    assert!(masses[0] > 70.0 && (masses[0] - masses[1]).abs() < 0.01, "{masses:?}");
}

#[test]
fn flow_keeps_its_mass_and_has_no_seam() {
    let drop = Preset::Flow.creature();
    let [mut middle, mut corner] = [32.0, 0.0].map(|at| {
        let mut world = World::new(&SIZE, drop.rules.clone()).unwrap();
        world.stamp(&drop.pattern, &Pose::at(at, at, 0.0)).unwrap();
        world
    });
    let masses: Vec<f64> = corner.channel_masses().collect();
    middle.run(3);
    corner.run(3);
    for (index, cell) in middle.cells().iter().enumerate() {
        assert!((cell - corner.cells()[index ^ (32 * 64 + 32)]).abs() < 1e-3);
    }
    corner.run(997);
    for (before, after) in masses.iter().zip(corner.channel_masses()) {
        assert!((after / before - 1.0).abs() < 5e-8, "{before} became {after}");
    }
    assert!(!corner.measure().verdict.is_settled());
}

#[test]
fn the_r_pentomino_settles_at_116_cells() {
    let mut world = Preset::Life.creature().world(&[640, 640]).unwrap();
    world.run(1103);
    assert_eq!(world.mass(), 116.0);
}

#[test]
fn several_creatures_have_the_mean_speed_and_velocity_of_each_alone() {
    let pattern = Preset::Orbium.creature().pattern;
    let measure = |creatures: &[([f64; 2], f64)]| {
        let mut world = World::new(&[256, 256], Preset::Orbium.rules()).unwrap();
        for &([x, y], angle) in creatures {
            world.stamp(&pattern, &Pose::at(x, y, angle)).unwrap();
        }
        world.run(60);
        world.measure()
    };
    for creatures in [
        &[([64.0, 64.0], 0.0), ([192.0, 192.0], 0.0)][..],
        &[([64.0, 64.0], 0.0), ([192.0, 192.0], std::f64::consts::PI)],
        &[([230.0, 220.0], 0.0), ([59.0, 49.0], 0.3), ([144.0, 134.0], 1.0)],
    ] {
        let together = measure(creatures);
        let alone: Vec<_> = creatures.iter().map(|&creature| measure(&[creature])).collect();
        let compute_mean = |get_value: &dyn Fn(&Measures) -> f64| {
            alone.iter().map(|one| one.mass * get_value(one)).sum::<f64>() / together.mass
        };
        assert!((together.speed() - 0.61).abs() < 0.04, "{together:?}");
        assert!((together.speed() - compute_mean(&Measures::speed)).abs() < 1e-3, "{together:?}");
        for axis in 0..3 {
            let expected = compute_mean(&|one| one.velocity[axis]);
            assert!((together.velocity[axis] - expected).abs() < 1e-3, "{together:?}");
        }
    }
}

#[test]
fn a_flooded_world_has_no_speed_and_an_empty_one_has_speed_0() {
    let rules = Rules { kernels: vec![Kernel::gaussian(0.15, 0.03)], ..Rules::default() };
    let mut world = World::new(&SIZE, rules).unwrap();
    assert_eq!((world.measure().speed(), world.measure().velocity), (0.0, [0.0; 3]));
    world.scatter([32.0, 32.0, 0.0], 14.0, 0.7, 3).unwrap();
    world.run(200);
    let flooded = world.measure();
    assert!(flooded.speed().is_nan() && flooded.velocity[0].is_nan(), "{flooded:?}");
}

#[test]
fn slow_growth_is_not_still_under_a_dt_that_rounds_it_away() {
    // The target of every cell is 0.55 and its value 0.5, so a step adds 5e-8.
    let kernels = vec![Kernel::gaussian(0.5 + 0.1 * (-2.0 * 0.55_f64.ln()).sqrt(), 0.1)];
    let rules = Rules { update: Update::Asymptotic, dt: 1e-6, kernels, ..Rules::default() };
    let mut world = World::new(&SIZE, rules).unwrap();
    world.set_cells(&[0.5; 64 * 64]).unwrap();
    assert_eq!(world.measure().verdict, Verdict::Flooded);
}

#[test]
fn verdicts() {
    let life = |cells: &str| {
        let pattern = rotifer_lenia::Pattern::decode(&[cells]).unwrap();
        Creature { rules: Rules::life(), pattern }.world(&SIZE).unwrap().measure().verdict
    };
    assert_eq!(["2o$2o!", "3o!", "b!"].map(life), [Verdict::Still, Verdict::Alive, Verdict::Empty]);

    let after = |kernel, update, steps| {
        let rules = Rules { update, kernels: vec![kernel], ..Rules::default() };
        let mut world = World::new(&SIZE, rules).unwrap();
        world.scatter([32.0, 32.0, 0.0], 14.0, 0.7, 3).unwrap();
        world.run(steps);
        world.measure().verdict
    };
    assert_eq!(after(Kernel::gaussian(0.15, 0.03), Update::Classic, 120), Verdict::Flooded);
    // Asymptotic matter fades by a tenth each step, and never stands still on the way.
    assert_eq!(after(Kernel::gaussian(0.9, 0.01), Update::Asymptotic, 120), Verdict::Alive);
    assert_eq!(after(Kernel::gaussian(0.9, 0.01), Update::Asymptotic, 240), Verdict::Empty);
    assert_eq!(after(Kernel::gaussian(0.6, 0.5), Update::Classic, 1200), Verdict::Still);

    for preset in Preset::ALL {
        let creature = preset.creature();
        let mut world = creature.world(&creature.default_size()).unwrap();
        world.run(20);
        assert_eq!(world.measure().verdict, Verdict::Alive, "{}", preset.name());
    }
    let mut slow = world_of(Preset::Orbium);
    slow.set_rules(Rules { dt: 1e-4, ..Preset::Orbium.rules() }).unwrap();
    assert_eq!(slow.measure().verdict, Verdict::Alive);
}

#[test]
fn colliding_orbia_are_aimed_at_the_middle() {
    let arena = Arena::new(Preset::Orbium.creature()).unwrap();
    let mut world = arena.start(Trial { angle: 90.0, offset: 0.0 }).unwrap();
    // They start 30 cells out at right angles, so their centroid is 30 / √2 cells out.
    for expected in [21.2, 12.7] {
        let [x, y, _] = world.displacement(world.centroid().unwrap(), [64.0, 64.0, 0.0]);
        assert!((x.hypot(y) - expected).abs() < 2.5, "{x} {y}");
        assert!((y.atan2(x).to_degrees() - 55.0).abs() < 6.0, "{x} {y}");
        world.run(20);
    }
}
