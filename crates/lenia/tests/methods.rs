//! Every fast method against the plain `f64` reference, and the bits that are promised.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rotifer_lenia::{
    Core, Creature, Flow, Kernel, Method, Pattern, Pose, Preset, Rules, Update, World, reference,
};
use rotifer_math::Random;

fn noisy(size: &[usize], rules: Rules) -> World {
    let mut world = World::new(size, rules).unwrap();
    world.scatter([0.0; 3], 1e6, 0.7, 1).unwrap();
    world
}

/// Rules under which matter spreads, and empty space stays empty.
fn spreading(radius: f64) -> Rules {
    Rules { radius, kernels: vec![Kernel::gaussian(0.25, 0.07)], ..Rules::default() }
}

fn assert_step_is_right(world: &World, tolerance: f64) {
    let cells: Vec<f64> = world.cells().iter().copied().map(f64::from).collect();
    let expected = reference::step(world, &cells);
    for method in [Method::Direct, Method::Fourier] {
        let mut fast = world.clone();
        fast.set_method(method).unwrap();
        fast.step();
        for (index, (&found, expected)) in fast.cells().iter().zip(&expected).enumerate() {
            let close = (f64::from(found) - expected).abs() < tolerance;
            assert!(close, "{method:?}, cell {index}: {found} for {expected} in {world:?}");
        }
    }
}

fn random_rules(seed: u64, radius: f64) -> Rules {
    use Core::*;
    let mut random = Random::new(seed, "rules");
    let channels = 1 + random.below(3);
    let update = [Update::Classic, Update::Asymptotic, Update::Flow][random.below(3)];
    let spread = f64::from(random.between(0.3, 1.6));
    let flow = Flow { spread, reach: 2, crowding: 0.5, exponent: 1 + random.below(3) as u32 };
    let kernel = |_| {
        let core = [Polynomial, Exponential, Gaussian, Step, Life, Bumps][random.below(6)];
        let growth = ["polynomial", "gaussian"][random.below(2)].into();
        let (source, target) = (random.below(channels), random.below(channels));
        let count = 1 + random.below(3);
        let mut between = |low, high| f64::from(random.between(low, high));
        Kernel {
            rings: (0..count).map(|_| between(0.1, 1.0)).collect(),
            centres: (0..count).map(|_| between(0.0, 0.6)).collect(),
            widths: (0..count).map(|_| between(0.01, 0.03)).collect(),
            scale: between(0.8, 1.0),
            weight: between(-0.2, 1.0).max(0.0),
            mu: between(0.25, 0.4),
            sigma: between(0.05, 0.1),
            ..Kernel { core, growth, source, target, ..Kernel::default() }
        }
    };
    Rules {
        radius,
        dt: 0.2,
        channels,
        update,
        flow,
        kernels: (0..1 + seed % 4).map(kernel).collect(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_rules_in_2d(seed: u64, radius in 4.0..9.0, size in [1..50_usize, 1..50_usize]) {
        assert_step_is_right(&noisy(&size, random_rules(seed, radius)), 2e-5);
    }

    #[test]
    fn any_rules_in_3d(seed: u64, size in [1..18_usize, 1..9_usize, 1..9_usize]) {
        assert_step_is_right(&noisy(&size, random_rules(seed, 3.5)), 2e-5);
    }

    /// Drops that are near enough to sense each other or not, also across edges and in thin worlds.
    #[test]
    fn any_rules_on_islands(
        seed: u64,
        size in prop_oneof![[170..200_usize, 130..150_usize], [1100..1300_usize, 9..30_usize]],
        drops in prop::collection::vec([-20.0..20.0, -20.0..20.0], 2..5),
    ) {
        let mut world = World::new(&size, random_rules(seed, 4.0)).unwrap();
        for [x, y] in drops {
            world.scatter([x, y, 0.0], 2.5, 0.9, seed).unwrap();
        }
        assert_step_is_right(&world, 2e-5);
    }

    /// A rebuilt world knows nothing of earlier steps, so it shows any matter that skipping lost.
    #[test]
    fn skipping_and_history_change_no_bit(
        size in [40..400_usize, 40..400_usize],
        smudges in prop::collection::vec([-20.0..400.0, -20.0..400.0], 1..4),
        radius in 2.0..8.0,
    ) {
        let mut world = World::new(&size, spreading(radius)).unwrap();
        for [x, y] in smudges {
            world.smear([x, y, 0.0], radius / 2.0, 0.8, None).unwrap();
            world.run(5);
            world.wound([y, x, 0.0], 60.0).unwrap();
        }
        world.run(12);
        for _ in 0..3 {
            let mut rebuilt = World::new(&size, world.rules().clone()).unwrap();
            rebuilt.set_cells(world.cells()).unwrap();
            prop_assert_eq!(world.measure(), rebuilt.measure());
            let mut copy = world.clone();
            for world in [&mut world, &mut copy, &mut rebuilt] {
                world.step();
            }
            prop_assert!(world.cells() == rebuilt.cells() && world.cells() == copy.cells());
        }
    }
}

#[test]
fn whole_tiled_prime_and_tiny_worlds() {
    let sizes: [&[usize]; 13] = [
        &[64, 64],
        &[48, 45],
        &[80, 50],
        &[96, 54],
        &[77, 38],
        &[1, 1],
        &[2, 2],
        &[7, 12],
        &[1201, 5],
        &[3, 1103],
        &[16, 3, 6],
        &[11, 2, 7],
        &[5, 6, 13],
    ];
    for size in sizes {
        assert_step_is_right(&noisy(size, spreading(13.0)), 2e-6);
    }
    assert_step_is_right(&noisy(&[331, 307], spreading(4.0)), 2e-6);
    let mut orbium = World::new(&[101, 67], Preset::Orbium.rules()).unwrap();
    orbium.stamp(&Preset::Orbium.creature().pattern, &Pose::at(0.0, 0.0, 1.0)).unwrap();
    assert_step_is_right(&orbium, 5e-6);
    assert_step_is_right(&noisy(&[67, 53, 47], spreading(2.0)), 2e-6);
}

#[test]
fn sparse_worlds_with_matter_across_every_edge() {
    for (size, radius) in [(&[401, 300][..], 5.0), (&[90, 71, 64], 2.0)] {
        let mut world = World::new(size, spreading(radius)).unwrap();
        world.scatter([1.0, -1.0, 0.0], radius * 1.5, 0.7, 1).unwrap();
        world.scatter([50.0, 33.0, 20.0], radius, 0.7, 2).unwrap();
        assert_step_is_right(&world, 2e-6);
    }
}

/// In Life a step is exact, so islands that meet, part and cross edges must match to the cell.
#[test]
fn islands_of_life_are_conways() {
    for (size, method) in [([400, 330], Method::Direct), ([6000, 14], Method::Fourier)] {
        let mut world = World::new(&size, Rules::life()).unwrap();
        world.set_method(method).unwrap();
        let pentomino = Preset::Life.creature().pattern;
        for (x, y) in [(0.0, 0.0), (40.0, 9.0), (-25.0, 100.0)] {
            world.stamp(&pentomino, &Pose::at(x, y, 0.0)).unwrap();
        }
        let mut cells = world.cells().to_vec();
        for _ in 0..50 {
            cells = conway(&cells, size);
            world.step();
        }
        assert!(cells.contains(&1.0) && world.cells() == cells);
    }
}

#[test]
fn matter_appears_in_empty_space_where_growth_says_so() {
    let rules = Rules { kernels: vec![Kernel::gaussian(0.0, 0.1)], ..Rules::default() };
    let mut world = World::new(&[300, 300], rules).unwrap();
    world.step();
    assert!(world.cells().iter().all(|&cell| cell == 0.1));
}

#[test]
fn kernels_have_the_published_sums() {
    for (core, sum) in [(Core::Polynomial, 215.742_450_913), (Core::Exponential, 203.779_414_817)] {
        let kernel = Kernel { core, ..Kernel::default() };
        let height = kernel.height(6.0 / 13.0);
        let world =
            World::new(&[64, 64], Rules { kernels: vec![kernel], ..Rules::default() }).unwrap();
        let taps: Vec<_> = world.stencils()[0].taps().collect();
        let (_, weight) = taps.iter().find(|tap| tap.0 == [6, 0, 0]).unwrap();
        assert_eq!((taps.len(), world.stencils()[0].reach()), (516, [12, 12, 0]));
        assert!((height / weight - sum).abs() < 1e-8);
    }
}

fn conway(cells: &[f32], [width, height]: [usize; 2]) -> Vec<f32> {
    let next = |index: usize| {
        let x = |at: usize| (index + width - 1 + at % 3) % width;
        let y = |at: usize| (index / width + height - 1 + at / 3) % height;
        let around: f32 = (0..9).map(|at| cells[y(at) * width + x(at)]).sum();
        f32::from(around == 3.0 || around - cells[index] == 3.0)
    };
    (0..width * height).map(next).collect()
}

#[test]
fn life_is_conways() {
    let (width, height) = (37, 29);
    for method in [Method::Direct, Method::Fourier] {
        let mut random = Random::new(5, "soup");
        let mut cells: Vec<f32> = (0..width * height).map(|_| random.unit().round()).collect();
        let mut world = World::new(&[width, height], Rules::life()).unwrap();
        world.set_method(method).unwrap();
        world.set_cells(&cells).unwrap();
        for _ in 0..60 {
            cells = conway(&cells, [width, height]);
        }
        world.run(60);
        assert!(cells.contains(&1.0));
        assert_eq!(world.cells(), cells);
    }
}

#[test]
fn the_method_follows_from_the_sizes() {
    assert_eq!(World::new(&[256, 256], Rules::life()).unwrap().method(), Method::Direct);
    assert_eq!(World::new(&[256, 256], Rules::default()).unwrap().method(), Method::Fourier);
}

#[cfg(feature = "parallel")]
#[test]
fn thread_count_changes_no_bit() {
    // The wide kernels make one window of a world, which threads share.
    let tiled = [(&[523, 301][..], 5.0), (&[67, 41, 37], 5.0)];
    let whole = [(&[300, 290][..], 140.0), (&[263, 243], 40.0), (&[200, 180, 2], 30.0)];
    for (index, (size, radius)) in tiled.into_iter().chain(whole).enumerate() {
        for update in [Update::Classic, Update::Asymptotic, Update::Flow] {
            let mut rules = Rules { update, ..spreading(radius) };
            rules.kernels.extend((index % 2 == 1).then(|| Kernel::gaussian(0.3, 0.1)));
            let start = noisy(size, rules);
            let ends = [1, 2, 5].map(|threads| {
                let mut world = start.clone();
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                pool.install(|| {
                    world.run(3);
                    (world.state_hash(), world.measure())
                })
            });
            assert_eq!(ends, [ends[0]; 3], "{update:?} {size:?}");
        }
    }
}

#[cfg(feature = "parallel")]
#[test]
fn thread_count_changes_no_bit_of_islands() {
    let mut start = World::new(&[700, 600], Preset::Orbium.rules()).unwrap();
    for at in (0..20).map(f64::from) {
        start
            .stamp(&Preset::Orbium.creature().pattern, &Pose::at(61.0 * at, 97.0 * at, at))
            .unwrap();
    }
    let ends = [1, 3].map(|threads| {
        let (mut world, pool) =
            (start.clone(), rayon::ThreadPoolBuilder::new().num_threads(threads));
        pool.build().unwrap().install(|| world.run(30));
        (world.state_hash(), world.measure())
    });
    assert!(ends[0] == ends[1] && ends[0].1.mass > 1400.0, "{ends:?}");
}

#[test]
fn measures_are_those_of_the_cells_and_of_the_next_step() {
    let mut sparse = World::new(&[701, 533], spreading(6.0)).unwrap();
    sparse.scatter([2.0, -3.0, 0.0], 9.0, 0.7, 1).unwrap();
    sparse.scatter([90.0, 40.0, 0.0], 5.0, 0.7, 2).unwrap();
    let mut solid = World::new(&[61, 50, 43], Rules { channels: 2, ..spreading(3.0) }).unwrap();
    solid.scatter([0.0, 9.0, 40.0], 6.0, 0.7, 3).unwrap();
    let mut flow = World::new(&[90, 70], Rules { update: Update::Flow, ..spreading(6.0) }).unwrap();
    flow.scatter([5.0, 9.0, 0.0], 12.0, 0.7, 4).unwrap();
    for mut world in [sparse, solid, flow] {
        world.run(2);
        let (found, cells, size) = (world.measure(), world.cells(), world.size());
        let mass: f64 = cells.iter().copied().map(f64::from).sum();
        assert!((found.mass - mass).abs() < 1e-9 && found.mass == world.mass());

        let block = (world.rules().radius / 2.0).ceil() as usize;
        let count: usize = size.iter().product();
        let block_of = |index: usize| {
            [index % size[0], index / size[0] % size[1], index % count / size[0] / size[1]]
                .map(|at| at / block)
        };
        let wet: BTreeSet<_> =
            (0..cells.len()).filter(|&at| cells[at] > 0.05).map(block_of).collect();
        let covered = (0..count).filter(|&at| wet.contains(&block_of(at))).count();
        assert_eq!(found.coverage, covered as f64 / count as f64);

        world.step();
        let moved = world.displacement(found.centroid.unwrap(), world.centroid().unwrap());
        assert!(found.speed() > 1e-4);
        assert!(moved.iter().zip(found.velocity).all(|(a, b)| (a - b).abs() < 1e-9), "{found:?}");
    }
}

#[test]
fn measuring_and_editing_a_sparse_world_takes_little_memory() {
    let mut world = Preset::Orbium.creature().world(&[2048, 2048]).unwrap();
    world.run(3);
    let used = allocation_counter::measure(|| {
        world.measure();
        world.set_rules(Rules { dt: 0.05, ..Preset::Orbium.rules() }).unwrap();
        world.smear([9.0, 9.0, 0.0], 1.0, 0.5, None).unwrap();
        world.step();
    });
    assert!(used.bytes_total < size_of_val(world.cells()) as u64 / 32, "{used:?}");
}

#[test]
fn a_steady_step_allocates_nothing() {
    let full = |update| noisy(&[150, 101], Rules { update, ..spreading(6.0) });
    let glider =
        Creature { rules: Rules::life(), pattern: Pattern::decode(&["bo$2bo$3o!"]).unwrap() };
    for mut world in [full(Update::Classic), full(Update::Flow), glider.world(&[150, 101]).unwrap()]
    {
        world.run(70);
        assert_eq!(allocation_counter::measure(|| world.run(3)).count_total, 0);
    }
}

#[test]
fn rules_can_be_replaced_mid_run() {
    let mut world = noisy(&[40, 30], Rules { update: Update::Flow, ..spreading(6.0) });
    world.smear([5.0, 5.0, 0.0], 2.0, 3.0, None).unwrap();
    let before = world.state_hash();
    assert!(world.set_rules(Rules { dt: 0.0, ..Rules::default() }).is_err());
    assert_eq!((world.state_hash(), world.rules().update), (before, Update::Flow));

    world.set_rules(Rules { channels: 2, ..spreading(4.0) }).unwrap();
    assert_eq!(world.cells().iter().copied().fold(0.0, f32::max), 1.0);
    assert_eq!(world.channel_masses().nth(1), Some(0.0));
    assert_step_is_right(&world, 2e-6);
}

/// An edit keeps what it can of the old plan and of the map of the matter.
#[test]
fn after_any_edit_of_the_rules_a_world_steps_as_a_new_one() {
    let edits: [fn(&mut Rules); 10] = [
        |rules| rules.kernels[0].sigma = 0.06,
        |rules| rules.radius = 7.0,
        |rules| rules.kernels[0].scale = 0.9,
        |rules| rules.kernels[0].rings = vec![0.5, 1.0],
        |rules| rules.kernels[0].core = Core::Step,
        |rules| rules.channels = 2,
        |rules| rules.kernels[0].target = 1,
        |rules| rules.update = Update::Flow,
        |rules| rules.update = Update::Classic,
        |rules| rules.kernels[0].mu = 0.0,
    ];
    let (size, mut rules) = ([310, 270], spreading(5.0));
    let mut world = World::new(&size, rules.clone()).unwrap();
    world.scatter([3.0, 100.0, 0.0], 15.0, 0.6, 1).unwrap();
    for (index, edit) in edits.into_iter().enumerate() {
        edit(&mut rules);
        world.set_rules(rules.clone()).unwrap();
        let mut new = World::new(&size, rules.clone()).unwrap();
        new.set_cells(world.cells()).unwrap();
        world.run(3);
        new.run(3);
        assert!(world.mass() > 10.0 && world.cells() == new.cells(), "edit {index}");
    }
}
