//! The driver beneath the viewer: real time, rewind, undo, forks and the GPU.

use std::sync::Arc;
use std::time::Duration;

use rotifer_core::Random;
use rotifer_scene::{Add, Edit, Push, Remove, Scene};
use rotifer_sim::live::{Backend, Command, Driver, Event, Frame, Options, Pace};
use rotifer_sim::{Error, Simulation};

use crate::user::{DISH, FIELD, SWARM, adapter, replayed, scene, skip, wait_for};

struct Live(Driver<Simulation>);

impl Live {
    fn new(scene: Scene, options: Options) -> Self {
        Self(Driver::start(scene.into(), options, |_, world| world.clone(), || {}))
    }

    fn until(&mut self, mut is_done: impl FnMut(&Frame<Simulation>) -> bool) -> Frame<Simulation> {
        let mut found = None;
        wait_for("a frame", || {
            found = self.0.take_frame().filter(|frame| self.0.has_obeyed() && is_done(frame));
            found.is_some()
        });
        found.unwrap()
    }

    fn after(&mut self, command: Command) -> Frame<Simulation> {
        self.0.send(command);
        self.until(|frame| frame.pace == Pace::Paused && frame.is_measured)
    }

    fn hash_at(&mut self, step: u64) -> u64 {
        let frame = self.after(Command::Seek(step));
        assert_eq!(frame.step, step);
        frame.sides[0].sight.state_hash()
    }

    fn edit(&mut self, edit: Edit, gesture: u64) -> Frame<Simulation> {
        self.after(Command::Edit { side: 0, edit, gesture })
    }
}

fn set(text: &str) -> Edit {
    Edit::Set(vec![text.parse().unwrap()])
}

fn erase(x: f64) -> Edit {
    Edit::Remove(Remove { at: vec![x, 250.0], radius: 80.0, species: None })
}

#[test]
fn any_frame_intervals_give_the_state_of_a_plain_run() {
    for text in [SWARM, DISH, FIELD] {
        let (scene, mut random) = (scene(text), Random::new(1, "frames"));
        let mut live = Live::new(scene.clone(), Options { is_playing: true, ..Options::default() });
        let mut plain = Simulation::new(scene).unwrap();
        while plain.step() < 200 {
            live.0.send(Command::Speed(random.between(0.5, 12.0).into()));
            std::thread::sleep(Duration::from_millis(random.below(30) as u64));
            let frame = live.until(|_| true);
            plain.run(frame.step - plain.step()).unwrap();
            assert_eq!(
                frame.sides[0].sight.state_hash(),
                plain.state_hash(),
                "at step {}",
                frame.step
            );
        }
    }
}

#[test]
fn a_reset_keeps_the_changes_that_the_script_has_still_to_make() {
    let script = "edits=[{step=5,set={'rules.force'=50}},{step=20,set={'rules.beta'=0.2}}]";
    let scripted = scene(SWARM).with(&[script.parse().unwrap()]).unwrap();
    let mut live = Live::new(scripted, Options::default());
    live.hash_at(10);
    live.edit(set("rules.friction=0.7"), 1);
    live.after(Command::Restart(Vec::new()));

    let changes =
        ["rules.force=50", "rules.friction=0.7", "edits=[{step=20,set={'rules.beta'=0.2}}]"];
    let expected = scene(SWARM).with(&changes.map(|change| change.parse().unwrap())).unwrap();
    let mut plain = Simulation::new(expected).unwrap();
    plain.run(30).unwrap();
    assert_eq!(live.hash_at(30), plain.state_hash());
}

#[test]
fn a_world_that_nobody_watches_takes_no_steps() {
    let mut live = Live::new(scene(SWARM), Options { is_playing: true, ..Options::default() });
    let before = live.until(|frame| frame.step > 0).step;
    std::thread::sleep(Duration::from_millis(600));
    // 36 steps were due meanwhile. One frame was waiting, and it holds one tick.
    assert!(live.until(|_| true).step <= before + 4);
}

#[test]
fn a_speed_out_of_reach_is_reported() {
    let mut live = Live::new(
        scene(SWARM),
        Options { is_playing: true, speed: 10_000.0, ..Options::default() },
    );
    let frame = live.until(|frame| frame.pace != Pace::Playing);
    assert!(matches!(frame.pace, Pace::Behind(reached) if reached > 0.0 && reached < 9000.0));
}

#[test]
fn rewinding_finds_every_state_again_in_bounded_memory() {
    let (scene, budget) = (scene(SWARM), 30_000);
    let mut live = Live::new(scene, Options { history_bytes: budget, ..Options::default() });
    let mut hashes = Vec::new();
    for step in (0..600).step_by(37) {
        live.hash_at(step);
        let frame = live.edit(
            if step % 2 == 0 {
                set(&format!("rules.force={}", 50 + step))
            } else {
                erase(step as f64)
            },
            step,
        );
        hashes.push((step, frame.sides[0].sight.state_hash()));
        assert!(frame.sides[0].history_bytes <= budget);
        assert!(step < 200 || frame.sides[0].history_bytes > budget / 2, "no states are stored");
    }
    for index in [3, 16, 0, 9, 8, 15, 1, 16] {
        assert_eq!(live.hash_at(hashes[index].0), hashes[index].1);
    }
}

#[test]
fn whatever_is_done_the_log_replays_to_the_present() {
    let script = "[[edits]]\nstep = 70\nset = { \"rules.friction\" = 0.7 }";
    for seed in 0..6 {
        let (mut live, mut random) = (
            Live::new(scene(&format!("{SWARM}{script}")), Options::default()),
            Random::new(seed, "user"),
        );
        for gesture in 0..40 {
            let (side, at) = (random.below(2), vec![random.below(800) as f64, 250.0]);
            let edit = |edit| Command::Edit { side, edit, gesture };
            let frame = live.after(match random.below(14) {
                0..=3 => Command::Seek(random.below(150) as u64),
                4 => edit(set(&format!("rules.matrix[0][1]={}", random.between(-1.0, 1.0)))),
                5 => edit(Edit::Add(Add { at, radius: 50.0, count: 5, species: None, hue: None })),
                6 => edit(Edit::Push(Push {
                    at,
                    radius: 90.0,
                    velocity: vec![],
                    outward: 40.0,
                    species: None,
                })),
                7..=9 => Command::Undo(side),
                10 | 11 => Command::Redo(side),
                12 => Command::Fork,
                _ => Command::Choose(side),
            });
            for world in frame.sides.iter().map(|side| &side.sight) {
                assert_eq!(world.step(), frame.step);
                assert_eq!(
                    world.state_hash(),
                    replayed(world.scene(), frame.step).state_hash(),
                    "seed {seed}, gesture {gesture}"
                );
                assert!(
                    world.scene().edits.iter().any(|edit| edit.edit == set("rules.friction=0.7")),
                    "the script is lost"
                );
            }
        }
    }
}

#[test]
fn an_edit_in_the_past_starts_a_new_future_and_a_refused_one_does_not() {
    let mut live = Live::new(scene(SWARM), Options::default());
    live.hash_at(50);
    live.edit(erase(400.0), 1);
    let end = live.hash_at(100);
    live.hash_at(20);
    assert_eq!(live.edit(set("rules.friction=7"), 2).span, 0..=100);
    assert!(matches!(live.0.take_event(), Some(Event::Failed(Error::Input(_)))));
    assert_eq!(live.hash_at(100), end);
    live.hash_at(20);
    let frame = live.edit(set("rules.force=20"), 3);
    assert_eq!((frame.span, frame.sides[0].sight.scene().edits.len()), (0..=20, 1));
}

#[test]
fn an_edit_or_a_visit_stops_an_endless_replay() {
    let edit = Command::Edit { side: 0, edit: erase(400.0), gesture: 1 };
    for command in [edit, Command::Visit(0, Box::new(|_, _| {}))] {
        let mut live = Live::new(scene(SWARM), Options::default());
        live.0.send(Command::Seek(1 << 30));
        let frame = live.after(command);
        let world = &frame.sides[0].sight;
        assert_eq!(world.state_hash(), replayed(world.scene(), frame.step).state_hash());
    }
}

#[test]
fn undoing_a_change_of_law_brings_back_its_parameters() {
    let first = scene(&format!("{SWARM}rules.repulsion = 2.5"));
    let mut live = Live::new(first.clone(), Options::default());
    live.edit(set("rules.law=constant"), 1);
    live.edit(set("rules.radius[0][1]=55"), 2);
    live.after(Command::Undo(0));
    assert_eq!(*live.after(Command::Undo(0)).sides[0].system, first.system);
}

#[test]
fn a_world_that_is_closed_while_it_starts_leaves_nothing() {
    let (scene, token) = (scene(&SWARM.replace("300", "20000")), Arc::new(()));
    for _ in 0..20 {
        let (seen, woken) = (token.clone(), token.clone());
        drop(Driver::start(
            scene.clone().into(),
            Options::default(),
            move |_, _| seen.clone(),
            move || _ = &woken,
        ));
    }
    wait_for("the drivers to end", || Arc::strong_count(&token) == 1);
}

#[test]
fn rewinding_across_a_change_of_back_end_is_exact() {
    let Some(gpu) = adapter() else { return };
    let mut live = Live::new(scene(SWARM), Options { gpu: Some(gpu), ..Options::default() });
    assert_eq!(
        live.after(Command::Seek(10)).gpu,
        None,
        "a small world, or a software adapter, was chosen"
    );
    let mut hashes = vec![(10, live.hash_at(10))];
    live.hash_at(15);
    assert!(live.after(Command::Backend(Backend::Gpu)).gpu.is_some());
    live.hash_at(20);
    live.edit(erase(300.0), 1);
    hashes.extend([25, 60].map(|step| (step, live.hash_at(step))));
    for (step, hash) in hashes {
        assert_eq!(live.hash_at(step), hash, "at step {step}");
    }
}

#[test]
fn after_a_lost_gpu_the_world_carries_on_on_the_cpu() {
    let Some(gpu) = adapter() else { return };
    let mut live = Live::new(
        scene(SWARM),
        Options { gpu: Some(gpu.clone()), backend: Backend::Gpu, ..Options::default() },
    );
    let last = live.after(Command::Seek(40));
    assert!(last.gpu.is_some());
    gpu.device().destroy();
    live.0.send(Command::Play(true));
    let frame = live.until(|frame| frame.step > 50);
    assert_eq!(frame.gpu, None);
    assert!(matches!(live.0.take_event(), Some(Event::Failed(Error::GpuLost { step: 40, .. }))));
    assert_eq!(live.hash_at(40), last.sides[0].sight.state_hash());
    live.hash_at(5);
}

#[test]
fn a_world_on_the_gpu_is_recorded() {
    let Some(gpu) = adapter() else { return };
    let folder = tempfile::tempdir().unwrap();
    let has_ffmpeg = std::process::Command::new("ffmpeg")
        .arg("-version")
        .output()
        .ok()
        .or_else(|| skip("ffmpeg"));
    let mut live = Live::new(
        scene(SWARM),
        Options { gpu: Some(gpu), backend: Backend::Gpu, ..Options::default() },
    );
    for (name, mark) in
        [("film.gif", b"GIF8"), ("film.mp4", b"ftyp")].into_iter().take(1 + has_ffmpeg.iter().len())
    {
        let target = rotifer_sim::Target::new(folder.path().join(name)).unwrap();
        live.0.send(Command::Record { side: 0, target, size: "64x40".parse().ok(), every: 2 });
        live.0.send(Command::Play(true));
        assert!(live.until(|frame| frame.recorded > Some(3)).gpu.is_some());
        live.0.send(Command::Play(false));
        live.after(Command::StopRecording);
        let Some(Event::Written(path)) = live.0.take_event() else {
            panic!("{name} is not written")
        };
        assert!(std::fs::read(path).unwrap()[..8].windows(4).any(|bytes| bytes == mark));
    }
}
