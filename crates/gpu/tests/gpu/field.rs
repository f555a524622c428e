use std::f64::consts::TAU;

use rotifer_field::*;
use rotifer_gpu::{Dot, Error, FieldStepper, Gpu, Stepper, View};

use crate::{contents, gpu};

/// 203 particles that have had time to meet, on a rectangle.
fn evolved(rules: Rules) -> World {
    let mut world = World::new([13.0, 11.5], 203, 5, rules).unwrap();
    world.advance(150).unwrap();
    world
}

fn after(gpu: &Gpu, world: &World, steps: u64) -> World {
    let mut stepper = FieldStepper::new(gpu, world).unwrap();
    stepper.advance(steps).and_then(|()| stepper.finish()).unwrap();
    stepper.world().unwrap()
}

fn apart(a: f64, b: f64, period: f64) -> f64 {
    ((a - b + period / 2.0).rem_euclid(period) - period / 2.0).abs()
}

/// Everything that a world shows, and the next hue's move, which shows its histories.
fn assert_close(found: &World, expected: &World, case: &str) {
    assert_eq!((found.len(), found.steps()), (expected.len(), expected.steps()), "{case}");
    let [mut found, mut expected] = [found.clone(), expected.clone()];
    for tolerance in [1e-4, 1e-3] {
        let statuses = found.statuses().zip(expected.statuses());
        for ((a, b), (c, d)) in found.particles().zip(expected.particles()).zip(statuses) {
            let errors = [
                100.0 * apart(a.position[0], b.position[0], found.size()[0]),
                100.0 * apart(a.position[1], b.position[1], found.size()[1]),
                (a.velocity[0] - b.velocity[0]).hypot(a.velocity[1] - b.velocity[1]),
                apart(a.hue, b.hue, TAU),
                10.0 * (c.purse - d.purse).abs(),
            ];
            assert!(errors.iter().all(|&e| e < tolerance), "{case}: {errors:?} at {b:?} {d:?}");
            assert_eq!((c.id, c.stalled), (d.id, d.stalled), "{case}");
        }
        let [a, b] = [&found, &expected].map(|world| world.ledger().totals.columns());
        for ((name, a), (_, b)) in a.zip(b) {
            assert!((a - b).abs() < 2.0 * tolerance, "{case}: {name} is {a}, not {b}");
        }
        found.step().and_then(|()| expected.step()).unwrap();
    }
}

#[test]
fn a_step_agrees_with_the_cpu_under_every_kind_of_rule() {
    let Some(gpu) = gpu() else { return };
    let usual = Rules { kick_rate: 3.0, ..Rules::default() };
    let cases = [
        ("ecosystem", usual.clone()),
        ("classic", Rules::classic()),
        ("well", Rules::well()),
        ("cosine", Rules { law: Law::Cosine, softening: 0.1, sweeps: 3, ..usual.clone() }),
        ("modes", Rules { modes: 8, conserve: 0.5, dt: 0.002, sweeps: 1, ..usual.clone() }),
        ("unthrottled", Rules { throttle: false, ..usual.clone() }),
        ("sun", Rules { sun_radius: 4.0, sun_boost: 1.0, reentry: true, ..usual.clone() }),
        ("fuel", Rules { fuel: true, ..usual.clone() }),
    ];
    for (case, rules) in cases {
        let mut world = evolved(rules);
        for _ in 0..3 {
            let found = after(gpu, &world, 1);
            world.step().unwrap();
            assert_close(&found, &world, case);
        }
    }
}

#[test]
fn pairs_across_the_corner_agree_in_the_smallest_and_the_largest_world() {
    let Some(gpu) = gpu() else { return };
    let at = |x, y, hue| Particle { position: [x, y], velocity: [-1.0, 0.5], hue };
    let particles = [at(0.004, 0.2, 0.2), at(-0.45, -0.15, 1.3), at(0.3, -0.3, 5.5)];
    for side in [3.0, MAX_SIDE] {
        let rules = Rules { reentry: true, ..Rules::default() };
        let mut world = World::from_particles([side; 2], &particles, 1, rules).unwrap();
        let found = after(gpu, &world, 3);
        world.advance(3).unwrap();
        assert!(world.ledger().totals.kick.abs() > 0.01, "the first has re-entered");
        for (a, b) in found.particles().zip(world.particles()) {
            assert!(apart(a.position[0], b.position[0], side) < 1e-5, "{a:?} {b:?}");
            assert!(apart(a.hue, b.hue, TAU) < 1e-4, "{a:?} {b:?}");
        }
    }
}

#[test]
fn runs_give_the_same_bits_and_books_however_they_are_batched_read_or_rebuilt() {
    let Some(gpu) = gpu() else { return };
    let start = evolved(Rules { kick_rate: 1.0, ..Rules::default() });
    let expected = after(gpu, &start, 70).state_hash();
    let mut pieces = FieldStepper::new(gpu, &start).unwrap();
    (0..3).for_each(|_| pieces.advance(7).unwrap());
    let early = pieces.read().unwrap();
    pieces.advance(49).unwrap();
    let early = early.wait().unwrap();
    assert_eq!((early.steps, early.world.steps()), (21, 171));
    assert_eq!(pieces.world().unwrap().state_hash(), expected);
    assert_eq!(after(gpu, &early.world, 49).state_hash(), expected);
}

fn ecosystem() -> World {
    World::new([28.0; 2], 600, 1, Rules::default()).unwrap()
}

#[test]
fn the_ecosystem_closes_its_books() {
    let Some(gpu) = gpu() else { return };
    let ledger = after(gpu, &ecosystem(), 400).ledger();
    assert!(ledger.residual_ppm().unwrap() < 100.0 && ledger.totals.unpaid == 0.0, "{ledger:?}");
}

#[test]
#[ignore = "five thousand steps"]
fn the_ecosystem_lives_and_closes_its_books_in_the_long_run() {
    let Some(gpu) = gpu() else { return };
    let early = after(gpu, &ecosystem(), 2500);
    let late = after(gpu, &early, 2500).ledger();
    let rates = late.rates_since(&early.ledger());
    assert!(late.residual_ppm().unwrap() < 100.0, "{late:?}");
    assert!((70.0..110.0).contains(&rates.flows.injected()), "{rates:?}");
    assert!((0.15..0.28).contains(&(late.energy.kinetic / 600.0)), "{late:?}");
}

#[test]
fn edits_and_their_books_agree_with_the_cpu() {
    let Some(gpu) = gpu() else { return };
    let mut stepper = FieldStepper::new(gpu, &evolved(Rules::default())).unwrap();
    let disc = Disc { centre: [-0.5, 1.0], radius: 3.0 };
    let edits = [
        Edit::Push { disc, velocity: [0.3, -0.2], outward: 0.5 },
        Edit::Remove(disc),
        Edit::Add { disc: Disc { radius: 2.0, ..disc }, count: 9, hue: None },
        Edit::Place(vec![Particle { position: [12.9, 0.3], velocity: [1.0, 0.0], hue: 2.0 }]),
        Edit::Rules(Rules { modes: 3, bond_mean: 1.5, ..Rules::default() }),
        Edit::Rules(Rules { fuel: true, ..Rules::default() }),
        Edit::Add { disc: Disc { radius: 1.5, ..disc }, count: 1, hue: Some(1.0) },
    ];
    for edit in edits {
        let mut world = stepper.world().unwrap();
        let booked = world.ledger().totals.edits;
        world.edit(&edit).unwrap();
        stepper.edit(&edit).unwrap();
        assert_ne!(world.ledger().totals.edits, booked);
        assert_close(&stepper.world().unwrap(), &world, &format!("{edit:?}"));
        stepper.advance(2).unwrap();
    }

    let refused = [
        Edit::Add { disc: Disc { centre: [5.5; 2], radius: 0.2 }, count: 256, hue: None },
        Edit::Add { disc: Disc { radius: 50.0, ..disc }, count: 19_100, hue: None },
        Edit::Rules(Rules { dt: 1.0, ..Rules::default() }),
    ];
    stepper
        .edit(&Edit::Add { disc: Disc { centre: [5.5; 2], radius: 0.1 }, count: 1, hue: None })
        .unwrap();
    let mut world = stepper.world().unwrap();
    for edit in refused {
        assert_eq!(stepper.edit(&edit), Err(world.edit(&edit).unwrap_err().into()));
    }
    let baseline = Edit::Rules(Rules { scheme: Scheme::Baseline, ..Rules::default() });
    assert!(matches!(stepper.edit(&baseline), Err(Error::Unsupported(_))));
    assert_eq!(stepper.world().unwrap().state_hash(), world.state_hash());

    stepper.edit(&Edit::Remove(Disc { radius: 100.0, ..disc })).unwrap();
    let totals = stepper.world().unwrap().ledger().totals;
    stepper.advance(3).unwrap();
    let empty = stepper.world().unwrap();
    assert_eq!((empty.len(), empty.ledger().totals), (0, totals));
}

#[test]
fn a_step_that_cannot_be_trusted_is_taken_back_as_on_the_cpu() {
    let Some(gpu) = gpu() else { return };
    let disc = Disc { centre: [0.0; 2], radius: 3.0 };
    let stiff =
        Rules { well_depth: 5.0, bond_friction: 10.0, dt: 0.02, sweeps: 1, ..Rules::default() };
    let changed = |change: &dyn Fn(&mut World)| {
        let mut world = evolved(Rules::default());
        change(&mut world);
        world
    };
    let push = Edit::Push { disc, velocity: [30.0, 0.0], outward: 0.0 };
    let starts = [
        ("more than a quarter", changed(&|world| world.edit(&push).unwrap())),
        ("do not converge", changed(&|world| world.edit(&Edit::Rules(stiff.clone())).unwrap())),
        ("no longer close", changed(&|world| world.book_edit(50.0))),
    ];
    for (symptom, start) in starts {
        let mut stepper = FieldStepper::new(gpu, &start).unwrap();
        let error = stepper.advance(300).and_then(|()| stepper.finish()).unwrap_err();
        assert_eq!(error, start.clone().advance(300).unwrap_err().into());
        assert_eq!(error, stepper.world().unwrap().step().unwrap_err().into());
        assert!(error.to_string().contains(symptom), "{error}");
        let expected = after(gpu, &start, stepper.steps());
        assert_eq!(stepper.world().unwrap().state_hash(), expected.state_hash());

        stepper.edit(&Edit::Rules(Rules { dt: 0.001, ..Rules::default() })).unwrap();
        stepper.advance(2).and_then(|()| stepper.finish()).unwrap();
    }
}

#[test]
fn growing_debt_stops_the_run_until_the_rules_change() {
    let Some(gpu) = gpu() else { return };
    let mut stepper = FieldStepper::new(gpu, &evolved(Rules::default())).unwrap();
    stepper.edit(&Edit::Rules(Rules { slew: 1000.0, ..Rules::default() })).unwrap();
    let error = stepper.advance(2000).and_then(|()| stepper.finish()).unwrap_err();
    assert!(error.to_string().contains("lower rules.slew (now 1000)"), "{error}");
    stepper.edit(&Edit::Rules(Rules::default())).unwrap();
    assert_eq!(stepper.world().unwrap().ledger().energy.debt, 0.0);
    stepper.advance(110).and_then(|()| stepper.finish()).unwrap();
}

#[test]
fn the_view_shows_hues_and_stalls() {
    let Some(gpu) = gpu() else { return };
    let mut stepper = FieldStepper::new(gpu, &evolved(Rules::default())).unwrap();
    stepper.edit(&Edit::Remove(Disc { centre: [0.0; 2], radius: 2.0 })).unwrap();
    stepper.advance(2).unwrap();
    let View::Dots { buffer, count } = stepper.view() else { panic!("no dots") };
    let (dots, world) = (contents::<Dot>(gpu, &buffer, count), stepper.world().unwrap());
    assert_eq!(dots.len(), world.len());
    assert!(dots.iter().any(|dot| dot.tag == 1));
    for (particle, status) in world.particles().zip(world.statuses()) {
        let is_near = |a: f32, b: f64| (f64::from(a) - b).abs() < 1e-5;
        let shows = |dot: &Dot| {
            (0..2).all(|axis| is_near(dot.position[axis], particle.position[axis]))
                && (0..2).all(|axis| is_near(dot.velocity[axis], particle.velocity[axis]))
                && is_near(f32::from_bits(dot.kind), particle.hue)
                && dot.tag == u32::from(status.stalled)
        };
        assert!(dots.iter().any(shows), "{particle:?}");
    }
}
