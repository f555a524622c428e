use proptest::prelude::*;
use rotifer_scene::{Add, Edit, Push, Remove, Smear, Stamp};
use rotifer_sim::{Simulation, View};

use crate::support::{SMALL_WORLDS, after, assignments, parse, scene, seeded};

/// An edit of kind `kind` that suits the world, at a place given as a share of its sides.
pub(crate) fn suitable(simulation: &Simulation, kind: u8, share: f64) -> Edit {
    let size = simulation.system().size();
    let (at, radius): (Vec<f64>, _) =
        (size.iter().map(|side| side * share).collect(), 0.2 * size[0]);
    let set = |text: String| Edit::Set(assignments(&text));
    match (simulation.system().name(), kind % 5) {
        (_, 0) => Edit::Remove(Remove { at, radius, species: None }),
        (_, 1) => {
            let elsewhere = at.iter().map(|x| 0.3 * x).collect();
            let piece = simulation.cut(&at, 0.5 * radius).unwrap();
            Edit::Stamp(Stamp { at: elsewhere, angle: share, ..piece })
        }
        ("lenia", 2) => Edit::Smear(Smear { at, radius: 3.0, amount: share, channel: None }),
        ("lenia", 3) => {
            Edit::Stamp(Stamp { at, creature: Some("scutium".into()), ..Stamp::default() })
        }
        ("lenia", _) => set(format!("rules.kernels[0].mu={} rules.dt=0.2", 0.1 + 0.1 * share)),
        (_, 2) => Edit::Add(Add { at, radius, count: 3, species: None, hue: None }),
        (_, 3) => Edit::Push(Push { at, radius, velocity: vec![], outward: share, species: None }),
        ("field", _) => set(format!("rules.chase={share} rules.dt=0.005")),
        _ => set(format!("rules.matrix[0][1]={share} rules.law=soft-core world.boundary=clamp")),
    }
}

/// A small world that has been stepped and edited by hand.
pub(crate) fn played() -> impl Strategy<Value = Simulation> {
    let moves = prop::collection::vec((0..8_u64, 0..5_u8, 0.0..1.0), 0..5);
    (0..SMALL_WORLDS.len(), moves).prop_map(|(world, moves)| {
        let mut simulation = after(scene(SMALL_WORLDS[world]), 0);
        for (steps, kind, share) in moves {
            simulation.run(steps).unwrap();
            simulation.edit(suitable(&simulation, kind, share)).unwrap();
        }
        simulation
    })
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn the_written_scene_replays_a_world_played_by_hand(mut simulation in played()) {
        simulation.run(3).unwrap();
        let replayed = after(parse(&simulation.scene().to_toml()), simulation.step());
        prop_assert_eq!((replayed.state_hash(), replayed.time()), (simulation.state_hash(), simulation.time()));
    }

    /// A scene's change takes every matrix through TOML, and a running world's only where it must.
    #[test]
    fn a_running_world_changes_its_rules_as_its_scene_would(
        world in prop::sample::select(&["custom", "custom rules.radius[1][0]=70 rules.beta[0][0]=0.1"][..]),
        changes in prop::collection::vec(prop::sample::select(&[
            "rules.matrix[0][1]=0.1", "rules.matrix[4][4]=-1", "rules.radius[2][1]=50", "rules.beta[1][1]=0.2",
            "rules.radius=80", "rules.beta=0.4", "rules.friction=0.5", "rules.law=curve", "world.boundary=clamp",
            "rules.species=6", "rules.matrix=chase", "rules.matrix[1]=[1,2,3,4,5]", "rules.matrix[5][0]=1",
            "rules.beta[0][1]=1", "rules.matrix[2][2]=x", "rules.radius=[[1]]",
        ][..]), 1..4),
    ) {
        let (scene, changes) = (scene(world), assignments(&changes.join(" ")));
        let running = scene.system.with(&changes, &scene);
        let written = scene.with(&changes).map(|scene| scene.system);
        prop_assert_eq!(running.map_err(|error| error.key), written.map_err(|error| error.key));
    }

    #[test]
    fn a_clone_continues_as_the_original_and_looking_changes_nothing(mut simulation in played()) {
        let mut clone = simulation.clone();
        for _ in 0..5 {
            clone.run(1).unwrap();
            _ = (clone.metrics(), clone.is_settled(), clone.picture("16x16".parse().ok()));
            clone.release_scratch();
        }
        simulation.run(5).unwrap();
        prop_assert_eq!(clone.state_hash(), simulation.state_hash());
    }
}

#[test]
fn scheduled_edits_happen_on_arrival_at_their_step_in_whatever_order_they_are_written() {
    let mut simulation = after(
        parse(
            "system = 'particles'
            start.particles = [[100, 100, 0, 0, 0]]
            rules.friction = 1
            rules.dt = 1
            [[edits]]
            step = 5
            set = { rules.dt = 0.5 }
            [[edits]]
            step = 2
            push = { at = [100, 100], radius = 1, velocity = [10, 0] }
            [[edits]]
            step = 7
            add = { at = [900, 900], radius = 5, count = 20, species = 3 }",
        ),
        6,
    );
    assert_eq!(simulation.metrics().number("particles"), Some(1.0));
    simulation.run(1).unwrap();
    let View::Particles(world) = simulation.view() else { panic!() };
    assert_eq!(world.particles().iter().next().unwrap().1.position, [140.0, 100.0, 0.0]);
    assert_eq!((world.particles().len(), simulation.time()), (21, 6.0));
}

#[test]
fn a_refused_edit_leaves_no_trace() {
    let mut simulation =
        after(parse("system = 'particles'\n[[edits]]\nstep = 9\nset.rules.repulsion = 2"), 1);
    let before = (simulation.state_hash(), simulation.scene().to_toml());
    for change in ["rules.beta=2", "rules.species=2", "rules.law=constant", "world.size=[9,9]"] {
        assert!(
            simulation.edit(Edit::Set(assignments(change))).unwrap_err().is_bad_input(),
            "{change}"
        );
    }
    assert_eq!((simulation.state_hash(), simulation.scene().to_toml()), before);
}

#[test]
fn an_earlier_state_replays_the_edits_that_a_later_one_logged() {
    let mut later = after(scene(SMALL_WORLDS[0]), 3);
    let mut earlier = later.clone();
    for kind in 0..5 {
        later.edit(suitable(&later, kind, 0.4)).unwrap();
        later.run(2).unwrap();
    }
    earlier.set_pending_edits(later.past_edits().to_vec()).unwrap();
    earlier.run(10).unwrap();
    assert_eq!(earlier.state_hash(), later.state_hash());
}

#[test]
fn a_creature_cut_from_one_world_lives_on_in_another() {
    let donor = after(scene("orbium"), 100);
    let at = ["centroid_x", "centroid_y"].map(|name| donor.metrics().number(name).unwrap());
    let mut host = after(scene("orbium start.noise=0 world.size=[70,50]"), 0);
    host.edit(Edit::Stamp(Stamp { at: vec![0.0, 49.0], ..donor.cut(&at, 20.0).unwrap() })).unwrap();
    host.run(200).unwrap();
    assert!((host.metrics().number("mass").unwrap() - 73.0).abs() < 2.0);
}

#[test]
fn the_fields_books_close_over_every_kind_of_edit() {
    let mut simulation = after(scene("ecosystem start.count=100 world.size=[12,12]"), 100);
    for kind in 0..5 {
        simulation.edit(suitable(&simulation, kind, 0.55)).unwrap();
        simulation.run(100).unwrap();
    }
    assert!(simulation.metrics().number("residual_ppm").unwrap() < 100.0);
}

#[test]
fn a_matrix_that_an_edit_generates_follows_from_the_seed() {
    let mut simulation = after(scene("soup seed=9 start.count=10"), 0);
    simulation.edit(Edit::Set(assignments("rules.matrix=chase"))).unwrap();
    assert_eq!(simulation.system(), &scene("soup seed=9 start.count=10 rules.matrix=chase").system);
}

#[test]
fn overlapping_assignments_replay_as_they_were_made() {
    for (world, changes) in [
        ("soup", "rules={radius=50} rules.radius=60 world={boundary='bounce'}"),
        ("orbium", "rules.kernels[0].sigma=1 rules.kernels=[{mu=0.2}] rules.kernels[0].mu=0.3"),
    ] {
        let mut simulation = after(scene(world), 0);
        simulation.edit(Edit::Set(assignments(changes))).unwrap();
        assert_eq!(after(parse(&simulation.scene().to_toml()), 0).system(), simulation.system());
    }
}
