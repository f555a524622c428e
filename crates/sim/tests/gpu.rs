//! Simulations on a GPU: edits, clones, snapshots, outputs, and the way back to the CPU.

#[path = "../../gpu/tests/common/adapter.rs"]
mod adapter;

use std::ops::ControlFlow;

use adapter::gpu;
use rotifer_sim::scene::{Add, Draft, Edit, Preset, Push, Registry, Remove, Smear, Stamp};
use rotifer_sim::{Error, Gpu, Plan, Progress, Simulation, Source};

fn open(preset: &str, sets: &[&str]) -> Simulation {
    let sets: Vec<_> = sets.iter().map(|set| set.parse().unwrap()).collect();
    Simulation::new(Draft::preset(preset).unwrap().scene(&sets, &Registry::default()).unwrap())
        .unwrap()
}

fn set(assignment: &str) -> Edit {
    Edit::Set(vec![assignment.parse().unwrap()])
}

/// A small world of each kind, with every edit that it takes and a metric that they all move.
fn cases() -> [(Simulation, Vec<Edit>, &'static str); 3] {
    let strokes = |radius: f64, count| {
        let at = vec![1.0, 2.0];
        let particles = vec![vec![0.0, 0.0, 1.0, 0.0, 1.0]];
        vec![
            Edit::Remove(Remove { at: at.clone(), radius, species: None }),
            Edit::Add(Add { at: at.clone(), radius, count, species: None, hue: None }),
            Edit::Stamp(Stamp { at: at.clone(), particles, ..Stamp::default() }),
            Edit::Push(Push { at, radius, velocity: vec![], outward: radius / 4.0, species: None }),
            set("rules.dt=0.005"),
        ]
    };
    let cells = vec![
        Edit::Remove(Remove { at: vec![32.0, 32.0], radius: 2.0, species: None }),
        Edit::Smear(Smear { at: vec![1.0, 2.0], radius: 5.0, amount: 0.4, channel: None }),
        Edit::Stamp(Stamp {
            at: vec![5.0, 50.0],
            creature: Some("orbium".into()),
            ..Stamp::default()
        }),
        set("rules.dt=0.05"),
    ];
    [
        (
            open("galaxy", &["start.count=300", "world.size=[700,500]"]),
            strokes(200.0, 40),
            "mean_speed",
        ),
        (open("orbium", &["world.size=[64,64]"]), cells, "mass"),
        (open("ecosystem", &["start.count=100", "world.size=[11,11]"]), strokes(2.0, 3), "energy"),
    ]
}

fn play(simulation: &mut Simulation, edits: &[Edit]) {
    for edit in edits {
        simulation.run(2).unwrap();
        simulation.edit(edit.clone()).unwrap();
    }
}

fn snapshot(simulation: &Simulation) -> Vec<u8> {
    let mut bytes = Vec::new();
    simulation.write_snapshot(&mut bytes).unwrap();
    bytes
}

fn reopen(path: &std::path::Path) -> Simulation {
    Source::open(path, None, &[], &Registry::default()).unwrap().start().unwrap()
}

#[test]
fn a_played_world_follows_the_cpu_and_replays_with_the_same_bits() {
    let Some(gpu) = gpu() else { return };
    for (mut on_cpu, edits, metric) in cases() {
        let mut played = on_cpu.clone();
        played.use_gpu(gpu).unwrap();
        play(&mut played, &edits);
        play(&mut on_cpu, &edits);
        assert!(played.gpu_view().is_some() && on_cpu.gpu_view().is_none());
        let [found, expected] = [&played, &on_cpu].map(|one| one.metrics().number(metric).unwrap());
        assert!((found / expected - 1.0).abs() < 1e-4, "{metric} is {found}, not {expected}");

        let mut replayed = Simulation::new(played.scene().clone()).unwrap();
        replayed.use_gpu(gpu).unwrap();
        replayed.run(played.step()).unwrap();
        assert_eq!(replayed.state_hash(), played.state_hash(), "{metric}");
    }
}

#[test]
fn clones_snapshots_and_a_visit_to_the_cpu_go_on_with_the_same_bits() {
    let Some(gpu) = gpu() else { return };
    let folder = tempfile::tempdir().unwrap();
    for (mut original, edits, metric) in cases() {
        original.use_gpu(gpu).unwrap();
        play(&mut original, &edits);
        // Past the field's first look at its chasers, which a copy must carry.
        original.run(95).unwrap();
        let later = original.clone_later().unwrap();
        let (clone, mut visitor) = (original.clone(), original.clone());
        let path = folder.path().join("saved.rotifer");
        std::fs::write(&path, snapshot(&original)).unwrap();
        original.run(7).unwrap();

        let mut restored = reopen(&path);
        restored.use_gpu(gpu).unwrap();
        visitor.use_cpu().unwrap();
        assert!(visitor.gpu().is_none());
        visitor.use_gpu(gpu).unwrap();
        let later = std::thread::spawn(|| later.wait()).join().unwrap().unwrap();
        for mut copy in [clone, later, restored, visitor] {
            copy.run(7).unwrap();
            assert!(copy.gpu().is_some());
            assert!(snapshot(&copy) == snapshot(&original), "{metric}");
        }
    }
}

#[test]
fn after_a_lost_device_the_world_goes_on_from_its_last_copy_on_the_cpu() {
    let Some(_) = gpu() else { return };
    let gpu = Gpu::new().unwrap();
    let mut worlds = cases().map(|(mut simulation, edits, _)| {
        simulation.use_gpu(&gpu).unwrap();
        simulation.run(3).unwrap();
        let copied = simulation.clone_later().unwrap().wait().unwrap();
        (simulation, copied, edits)
    });
    worlds.iter_mut().for_each(|(simulation, _, edits)| play(simulation, &edits[..2]));
    gpu.device().destroy();
    for (way, (mut simulation, copied, edits)) in worlds.into_iter().enumerate() {
        let error = match way {
            0 => simulation.run(1),
            1 => simulation.edit(edits[0].clone()),
            _ => {
                assert!(
                    simulation.write_snapshot(Vec::new()).is_err(),
                    "its state is not step 7's"
                );
                simulation.use_cpu()
            }
        };
        assert!(matches!(error, Err(Error::GpuLost { step: 3, .. })), "{error:?}");
        assert!(simulation.gpu().is_none());
        assert_eq!(
            (simulation.state_hash(), simulation.pending_edits().len()),
            (copied.state_hash(), 2)
        );
        simulation.run(10).unwrap();
        assert_eq!((simulation.step(), simulation.past_edits().len()), (13, 2));
    }
}

#[test]
fn a_run_that_loses_its_device_saves_its_last_state_under_the_right_step() {
    let Some(_) = gpu() else { return };
    let (gpu, folder) = (Gpu::new().unwrap(), tempfile::tempdir().unwrap());
    let [(mut simulation, ..), ..] = cases();
    simulation.use_gpu(&gpu).unwrap();
    let mut expected = simulation.clone();
    expected.run(10).unwrap();
    let expected = expected.state_hash();

    let (path, every) = (folder.path().join("saved.rotifer"), 10.try_into().unwrap());
    let plan = Plan {
        last_step: 50,
        outputs: vec![path.clone()],
        measure: true,
        every,
        ..Plan::default()
    };
    let ending = plan.run(&mut simulation, |progress| {
        if progress.step == 10 {
            gpu.device().destroy();
        }
        ControlFlow::Continue(())
    });
    assert!(matches!(ending, Err(Error::GpuLost { step: 10, .. })), "{ending:?}");
    let saved = reopen(&path);
    assert_eq!((saved.step(), saved.state_hash()), (10, expected));
}

#[test]
fn entries_that_are_measured_while_the_gpu_goes_on_are_those_of_their_own_steps() {
    let Some(gpu) = gpu() else { return };
    let folder = tempfile::tempdir().unwrap();
    let [log, trajectory, saved] =
        ["log.csv", "states.csv", "saved.rotifer"].map(|name| folder.path().join(name));
    for (mut start, _, metric) in cases() {
        start.use_gpu(gpu).unwrap();
        // With a checkpoint at each entry, all are made on the spot.
        let run = |checkpoint_every: u64, last_step, interrupt_at| {
            let plan = Plan {
                last_step,
                outputs: vec![saved.clone()],
                log: Some(log.clone()),
                trajectory: Some(trajectory.clone()),
                every: 4.try_into().unwrap(),
                checkpoint_every: checkpoint_every.try_into().ok(),
                ..Plan::default()
            };
            let (mut simulation, mut steps) = (start.clone(), Vec::new());
            let report = |progress: Progress<'_>| {
                steps.push(progress.step);
                match progress.step == interrupt_at {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                }
            };
            plan.run(&mut simulation, report).unwrap();
            assert!(steps.is_sorted(), "{steps:?}");
            let tables = [&log, &trajectory].map(|path| std::fs::read(path).unwrap());
            (simulation.step(), tables, reopen(&saved).state_hash())
        };
        assert!(run(10, 23, u64::MAX) == run(4, 23, u64::MAX), "{metric}");
        let interrupted = run(0, 23, 8);
        assert!((9..=12).contains(&interrupted.0), "it went on, but only to {}", interrupted.0);
        assert!(interrupted == run(4, interrupted.0, u64::MAX), "{metric}");
    }
}

#[test]
fn only_a_large_world_suits_a_gpu_and_only_a_real_one() {
    let Some(gpu) = gpu() else { return };
    let sizes = [
        ("galaxy", "world.size=[9000,9000]", ["start.count=19999", "start.count=20000"]),
        ("orbium", "seed=1", ["world.size=[512,511]", "world.size=[512,512]"]),
        ("ecosystem", "world.size=[200,200]", ["start.count=19999", "start.count=20000"]),
    ];
    for (preset, common, sizes) in sizes {
        let [small, large] = sizes.map(|size| open(preset, &[common, size]));
        assert_eq!([small.is_large(), large.is_large()], [false, true], "{preset}");
        assert_eq!([small.suits(gpu), large.suits(gpu)], [false, gpu.is_hardware()], "{preset}");
    }
}

#[test]
fn a_world_that_the_gpu_refuses_stays_on_the_cpu() {
    let Some(gpu) = gpu() else { return };
    let mut simulation = open("ecosystem", &["rules.scheme=baseline"]);
    assert!(simulation.use_gpu(gpu).unwrap_err().to_string().contains("rules.scheme"));
    simulation.run(1).unwrap();
    assert!(simulation.gpu().is_none());
}

/// Each run takes lavapipe about 25 s of processor time. So a software adapter gets the four classic
/// presets with one seed, unless `ROTIFER_FULL_GATE` is set.
#[test]
#[ignore = "900 steps of each preset"]
fn the_presets_pass_their_gate() {
    let Some(gpu) = gpu() else { return };
    let mut presets = vec!["galaxy", "cells", "soup", "chaos"];
    let mut seeds = vec!["seed=42"];
    if gpu.is_hardware() || std::env::var_os("ROTIFER_FULL_GATE").is_some() {
        let all = Preset::all().filter(|preset| preset.system() == "particles");
        presets = all.map(|preset| preset.name).collect();
        presets.retain(|name| !["custom", "foundation"].contains(name));
        seeds.push("seed=1337");
    }
    for (preset, seed) in
        presets.iter().flat_map(|&preset| seeds.iter().map(move |&seed| (preset, seed)))
    {
        let mut simulation = open(preset, &[seed]);
        simulation.use_gpu(gpu).unwrap();
        simulation.run((15.0 / simulation.system().dt()).round() as u64).unwrap();
        let metrics = simulation.metrics();
        let [clusters, speed] =
            ["clusters", "mean_speed"].map(|name| metrics.number(name).unwrap());
        let case = format!("{preset}, {seed}: {clusters} clusters at a mean speed of {speed}");
        let is_clustered = clusters >= 3.0 && metrics.number("clustered_share").unwrap() >= 0.15;
        assert!(is_clustered || preset == "chaos", "{case}");
        assert!((speed >= 5.0 || preset == "cells") && speed <= 60.0, "{case}");
    }
}
