use std::path::Path;

use proptest::prelude::*;
use rotifer_scene::Registry;
use rotifer_sim::{Error, Simulation, Source};

use crate::edits::played;
use crate::support::{Folder, SMALL_WORLDS, after, as_arguments, scene, seeded};

fn snapshot(simulation: &Simulation) -> Vec<u8> {
    let mut bytes = Vec::new();
    simulation.write_snapshot(&mut bytes).unwrap();
    bytes
}

fn open(bytes: &[u8], name: &str) -> Result<Simulation, Error> {
    Source::from_saved(bytes.to_vec(), Path::new(name), &[], &Registry::default())?.start()
}

/// A snapshot with a valid checksum, after `change` to its scene and its state.
fn forge(whole: &[u8], change: impl FnOnce(&mut String, &mut Vec<u8>)) -> Vec<u8> {
    let ((mut scene, step, applied), state) =
        postcard::take_from_bytes::<(String, u64, u64)>(&whole[16..]).unwrap();
    let mut state = state.to_vec();
    change(&mut scene, &mut state);
    let body = [postcard::to_vec(&(scene, step, applied)).unwrap(), state].concat();
    [&whole[..12], &crc32fast::hash(&body).to_le_bytes(), &body].concat()
}

#[test]
fn a_hundred_steps_saved_and_a_hundred_more_are_two_hundred() {
    let folder = Folder::new();
    for world in SMALL_WORLDS.map(as_arguments) {
        let straight = folder.json(&format!("run {world} --steps 200"));
        folder
            .ok(&format!("run {world} --steps 100 --out half.rotifer --out half.png --size 32x32"));
        for rest in ["half.rotifer --steps 100", "half.png --until-step 200"] {
            let resumed = folder.json(&format!("run {rest}"));
            for key in ["state_hash", "metrics", "step", "time"] {
                assert_eq!(resumed[key], straight[key], "{world}, {rest}");
            }
            assert_eq!(resumed["steps"], 100);
        }
    }
    folder.refuses("run half.rotifer --until-step 99", &["100", "99"]);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn an_edited_world_continues_from_a_snapshot_and_from_a_picture(mut simulation in played()) {
        let mut png = Vec::new();
        simulation.write_picture(&simulation.picture("8x8".parse().ok()), &mut png).unwrap();
        let copies = [open(&snapshot(&simulation), "a.rotifer"), open(&png, "a.png")];
        simulation.run(4).unwrap();
        for mut copy in copies.map(Result::unwrap) {
            copy.run(4).unwrap();
            prop_assert!(snapshot(&copy) == snapshot(&simulation));
        }
    }

    #[test]
    fn any_state_under_a_valid_checksum_is_refused_or_runs(
        world in 0..SMALL_WORLDS.len(),
        changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
    ) {
        let forged = forge(&snapshot(&after(scene(SMALL_WORLDS[world]), 2)), |_, state| {
            changes.iter().for_each(|(index, byte)| *index.get_mut(state) = *byte);
        });
        match open(&forged, "a.rotifer") {
            Ok(mut simulation) => {
                let ran = simulation.run(2);
                prop_assert!(ran.is_ok() || matches!(ran, Err(Error::Stopped(_))));
                prop_assert!(simulation.metrics().iter().len() > 0);
            }
            Err(error) => prop_assert!(error.is_bad_input()),
        }
    }
}

#[test]
fn a_snapshot_is_the_same_file_at_any_thread_count() {
    let folder = Folder::new();
    let wide = "soup --set start.count=20000 --set world.size=5000";
    for world in [wide, "ecosystem-large", "orbium --set world.size=1024"] {
        let [alone, shared] = [1, 3].map(|threads| {
            folder.ok(&format!("run {world} --steps 5 --threads {threads} --out saved.rotifer"));
            folder.read("saved.rotifer")
        });
        assert!(alone == shared, "{world}");
    }
}

#[test]
fn any_cut_or_flipped_bit_is_noticed() {
    let whole = snapshot(&after(scene("soup start.count=5"), 1));
    for index in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[index] ^= 1 << (index % 8);
        for damaged in [&flipped[..], &whole[..index]] {
            assert!(open(damaged, "a.rotifer").unwrap_err().is_bad_input(), "byte {index}");
        }
    }
}

#[test]
fn a_snapshot_that_no_run_wrote_is_refused_quickly() {
    let folder = Folder::new();
    let [life, _, lenia, field] = SMALL_WORLDS.map(|world| snapshot(&after(scene(world), 1)));
    let reworded = |whole: &[u8], old: &str, new: &str| {
        forge(whole, |scene, _| *scene = scene.replace(old, new))
    };
    let billion = postcard::to_vec(&1_000_000_000_u64).unwrap();
    for (bytes, words) in [
        ([&life[..8], &3_u32.to_le_bytes(), &life[12..]].concat(), &["version 3", "newer"][..]),
        (life[..life.len() / 2].to_vec(), &["cut short"]),
        (b"system = 'lenia'".to_vec(), &["not a Rotifer snapshot"]),
        (reworded(&life, "friction = 0.85", "friction = 8.5"), &["rules.friction"]),
        (reworded(&life, "count = 300", "count = 1000000000"), &["start.count"]),
        (forge(&life, |_, state| drop(state.splice(..2, billion))), &["shorter than it declares"]),
        (
            forge(&life, |_, state| state[2..6].copy_from_slice(&f32::NAN.to_le_bytes())),
            &["outside"],
        ),
        (forge(&life, |_, state| state.clear()), &["damaged"]),
        (reworded(&lenia, "[48, 40]", "[16384, 16384]"), &["1920 cells"]),
        (reworded(&field, "chase = 6.0", "chase = 5.0"), &["other rules"]),
    ] {
        folder.write("a.rotifer", bytes);
        folder.refuses("run a.rotifer", &[&["a.rotifer"], words].concat());
    }
}

#[test]
fn changes_to_a_saved_world_are_an_edit_at_its_step() {
    let folder = Folder::new();
    folder.ok(&format!("run {} --steps 10 --out a.rotifer", as_arguments(SMALL_WORLDS[0])));
    let hash =
        folder.hash("a.rotifer --set rules.force=20 --set picture.glow=2 --steps 10 --out b.toml");
    assert_ne!(folder.hash("a.rotifer --steps 10"), hash);
    assert_eq!(folder.hash("b.toml --steps 20"), hash);
    folder.refuses("run a.rotifer --set seed=1", &["seed", "running"]);
}

#[test]
fn a_saved_world_needs_no_start_file_and_does_not_tell_where_that_was() {
    let folder = Folder::new();
    folder.write("private/p.csv", "x,y,species\n1,1,0\n20,1,0");
    let hash = folder.hash("private/p.csv --steps 5 --out a.rotifer --out a.png --size 8x8");
    std::fs::remove_file(folder.path("private/p.csv")).unwrap();
    assert_eq!(
        [folder.hash("a.rotifer --steps 0"), folder.hash("a.png --steps 0")],
        [hash.as_str(); 2]
    );
    assert!(!String::from_utf8_lossy(&folder.read("a.rotifer")).contains("private"));
}

#[test]
fn the_picture_of_a_very_large_world_carries_its_scene_and_says_so() {
    let folder = Folder::new();
    let hash = folder.hash("orbium --set world.size=[3000,3000] --steps 3 --out a.png --size 8x8");
    let output = folder.command("run a.png --steps 0").output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("not its state"));
    assert!(String::from_utf8(output.stdout).unwrap().contains(&hash));
}

/// The files under `fixtures` stay as they are for good: every later release must open them whole.
#[test]
fn files_of_format_version_1_open_whole() {
    let (folder, fixtures) =
        (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/v1"));
    for (system, at_step_20, at_step_40) in [
        ("particles", "5b2c32c7739b51d8", Some("a46a05d8b1f30f29")),
        ("field", "d968fb4c8f7f6e6a", Some("475df8f666018450")),
        // Lenia's steps agree only within rounding across machines.
        ("lenia", "7bf03bebdcf46533", None),
    ] {
        for kind in ["rotifer", "png", "toml", "txt"] {
            let name = format!("{system}.{kind}");
            folder.write(&name, std::fs::read(fixtures.join(&name)).unwrap());
            if ["rotifer", "png"].contains(&kind) {
                assert_eq!(folder.hash(&format!("{name} --steps 0")), at_step_20, "{name}");
            }
            let summary = folder.json(&format!("run {name} --until-step 40"));
            match at_step_40 {
                Some(hash) => assert_eq!(summary["state_hash"], hash, "{name}"),
                None => assert!(
                    (summary["metrics"]["mass"].as_f64().unwrap() - 74.6537).abs() < 0.01,
                    "{name}"
                ),
            }
        }
    }
}

#[test]
fn a_saved_worlds_scene_is_not_started_from_another_file_of_the_same_name() {
    let folder = Folder::new();
    folder.write("a/p.csv", "x,y,species\n1,1,0\n20,1,0");
    folder.write("b/p.csv", "x,y,species\n1,1,0");
    let hash = folder.hash("a/p.csv --steps 5 --out b/w.rotifer");
    folder.ok("run b/w.rotifer --steps 0 --out b/w.toml");
    folder.refuses("run b/w.toml", &["p.csv", "not the file"]);
    folder.write("b/p.csv", folder.read("a/p.csv"));
    assert_eq!(folder.hash("b/w.toml --steps 5"), hash);
}

#[test]
fn a_world_that_an_edit_has_stopped_can_go_on_without_it() {
    let folder = Folder::new();
    let run =
        "run --set start.count=50 --set edits=[{step=5,set={rules.species=3}}] --out a.rotifer";
    folder.refuses(run, &["step 5", "holds species 4"]);
    assert_eq!(
        folder.hash("a.rotifer --set edits=[] --steps 5"),
        folder.hash("--set start.count=50 --steps 10")
    );
}

/// libpng fails on a chunk of over 8 MB, or in later versions warns, and it keeps at most 1,000.
#[test]
fn a_large_world_lies_in_small_chunks_that_pngs_rules_allow() {
    let noise = "orbium world.size=1500 start.noise=1 start.radius=900";
    let (simulation, mut png) = (after(scene(noise), 0), Vec::new());
    simulation.write_picture(&simulation.picture("8x8".parse().ok()), &mut png).unwrap();
    let (mut rest, mut names) = (&png[8..], Vec::new());
    while let Some((length, tail)) = rest.split_first_chunk() {
        let length = u32::from_be_bytes(*length) as usize;
        assert!(length < 1 << 20);
        assert_eq!(tail[4 + length..][..4], crc32fast::hash(&tail[..4 + length]).to_be_bytes());
        names.push(str::from_utf8(&tail[..4]).unwrap());
        rest = &tail[length + 8..];
    }
    assert!(png.len() > 7_000_000 && names.len() < 1000);
    names.dedup();
    assert_eq!(names[names.len() - 3..], ["IDAT", "roTf", "IEND"]);
    assert_eq!(open(&png, "a.png").unwrap().state_hash(), simulation.state_hash());
}
