//! Logs, trajectories, recordings and plots across a resume.

use std::fs;
use std::path::Path;

use crate::support::{Folder, SMALL_WORLDS, as_arguments};

/// Every series that can be continued, except the `.csv` trajectory.
const SERIES: &str = "--log l.csv --trajectory t.npy --plot p.svg --out g.gif --size 24x16";
pub(crate) const SNAPSHOT: &str = "--out w.rotifer --overwrite";

fn get_particle_world() -> String {
    as_arguments(SMALL_WORLDS[0])
}

/// Returns the distinct values in the `step` column of the CSV `name`.
pub(crate) fn read_steps(directory: &Folder, name: &str) -> Vec<u64> {
    let text = directory.text(name);
    let cells = text.lines().skip(1).map(|row| row.split(',').next().unwrap());
    let mut steps: Vec<_> = cells.map(|cell| cell.parse().unwrap()).collect();
    steps.dedup();
    steps
}

#[track_caller]
pub(crate) fn assert_same_files(actual: &Folder, expected: &Folder, context: &str) {
    assert_eq!(actual.names(), expected.names(), "{context}");
    for name in expected.names() {
        assert!(actual.read(&name) == expected.read(&name), "{name} differs: {context}");
    }
}

fn copy_fixtures(subdirectory: &str) -> Folder {
    let directory = Folder::new();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(subdirectory);
    for entry in fs::read_dir(fixtures).unwrap().map(Result::unwrap) {
        directory.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    directory
}

#[test]
fn a_run_in_three_parts_writes_the_same_files_as_one_run() {
    for (index, world) in SMALL_WORLDS.map(as_arguments).iter().enumerate() {
        for trajectory in ["t.npy", "t.csv"] {
            let options = format!("{SERIES} {SNAPSHOT} --every 5").replace("t.npy", trajectory);
            let (expected, actual) = (Folder::new(), Folder::new());
            expected.ok(&format!("run {world} --steps 32 {options}"));
            actual.ok(&format!("run {world} --steps {} {options}", 5 * index));
            actual.ok(&format!("run w.rotifer --until-step 20 {options}"));
            // The second of these takes no step.
            for _ in 0..2 {
                actual.ok(&format!("run w.rotifer --until-step 32 {options}"));
                assert_same_files(&actual, &expected, world);
            }
        }
    }
}

#[test]
fn a_log_continues_after_a_rule_change_from_a_snapshot_or_a_picture() {
    for source in ["w.rotifer", "w.png"] {
        let directory = Folder::new();
        directory.ok(&format!("run galaxy --steps 35 --every 10 --log l.csv --out {source}"));
        let first_part = directory.text("l.csv");
        fs::rename(directory.path("l.csv"), directory.path("renamed.csv")).unwrap();
        directory.ok(&format!(
            "run {source} --steps 15 --every 10 --log renamed.csv --set rules.radius=90"
        ));
        assert!(directory.text("renamed.csv").starts_with(&first_part));
        assert_eq!(read_steps(&directory, "renamed.csv"), [0, 10, 20, 30, 35, 40, 50]);
        assert_eq!(directory.names(), ["renamed.csv", source]);
    }
}

#[test]
fn a_lenia_log_continues_at_another_simd_level() {
    let directory = Folder::new();
    directory.ok("run orbium --steps 20 --every 10 --log l.csv --out w.rotifer");
    let mut resume = directory.command("run w.rotifer --steps 10 --every 10 --log l.csv");
    assert!(resume.env("ROTIFER_SIMD", "scalar").output().unwrap().status.success());
    assert_eq!(read_steps(&directory, "l.csv"), [0, 10, 20, 30]);
}

#[test]
fn series_of_another_world_are_backed_up_and_not_continued() {
    let (directory, world) = (Folder::new(), get_particle_world());
    directory.ok(&format!("run {world} --steps 15 --every 10 {SERIES} {SNAPSHOT}"));
    directory.ok(&format!("run {world} --set seed=1 --steps 15 --every 10 {SERIES}"));
    // A run from step 0 replaces earlier outputs.
    assert_eq!(directory.names(), ["g.gif", "l.csv", "p.svg", "t.npy", "w.rotifer"]);
    let names = ["g.gif", "l.csv", "p.svg", "t.npy"];
    let other_world = names.map(|name| directory.read(name));

    let resume = format!("run w.rotifer --until-step 20 --every 10 {SERIES}");
    let stderr = String::from_utf8(directory.command(&resume).output().unwrap().stderr).unwrap();
    for (name, expected) in names.iter().zip(other_world) {
        let backup = name.replace('.', ".backup-1.");
        assert!(directory.read(&backup) == expected, "{backup}");
        assert!(stderr.contains(&backup), "{stderr}");
    }
    assert_eq!(read_steps(&directory, "l.csv"), [15, 20]);
    assert_eq!(directory.array::<f32>("t.npy").0, [2, 300, 5]);
}

#[test]
fn entries_after_the_snapshot_are_backed_up_unless_the_run_repeats_them() {
    let directory = Folder::new();
    let series = "--every 10 --log l.csv --trajectory t.npy --out g.gif --size 24x16";
    directory.ok(&format!("run {} --steps 20 {series} {SNAPSHOT}", get_particle_world()));
    for last_step in [40, 40, 50] {
        directory.ok(&format!("run w.rotifer --until-step {last_step} {series}"));
    }
    assert_eq!(directory.names(), ["g.gif", "l.csv", "t.npy", "w.rotifer"]);

    // The first run is shorter than the files, and the second diverges from them.
    for (number, change, expected_steps) in [
        (1, "--until-step 30", &[0, 10, 20, 30][..]),
        (2, "--until-step 40 --set rules.force=5", &[0, 10, 20, 30, 40]),
    ] {
        let names = ["g.gif", "l.csv", "t.npy"];
        let before = names.map(|name| directory.read(name));
        directory.ok(&format!("run w.rotifer {change} {series}"));
        for (name, expected) in names.iter().zip(before) {
            assert!(directory.read(&name.replace('.', &format!(".backup-{number}."))) == expected);
        }
        assert_eq!(read_steps(&directory, "l.csv"), expected_steps);
        assert_eq!(directory.array::<f32>("t.npy").0[0], expected_steps.len() as u64);
        let frames = gif::Decoder::new(fs::File::open(directory.path("g.gif")).unwrap()).unwrap();
        assert_eq!(frames.into_iter().map(Result::unwrap).count(), expected_steps.len());
    }
}

#[test]
fn a_series_is_backed_up_if_its_layout_changes_or_an_array_would_lack_frames() {
    let directory = Folder::new();
    directory
        .ok(&format!("run {} --steps 10 --every 10 {SERIES} {SNAPSHOT}", get_particle_world()));
    let before = ["g.gif", "t.npy"].map(|name| directory.read(name));
    directory.ok(&format!("run w.rotifer --until-step 30 {SNAPSHOT}"));
    directory
        .ok(&format!("run w.rotifer --steps 10 --every 10 {SERIES}").replace("24x16", "30x20"));
    assert!(["g.backup-1.gif", "t.backup-1.npy"].map(|name| directory.read(name)) == before);
    assert_eq!(directory.array::<f32>("t.npy").0, [2, 300, 5]);
    assert_eq!(read_steps(&directory, "l.csv"), [0, 10, 30, 40]);
}

/// Release 0.1.0 wrote these files with `--steps 25 --every 10`. `ahead.csv` is the log of the same
/// world at step 40, as a kill between that release's log and its snapshot left it.
#[test]
fn logs_and_trajectories_of_release_0_1_continue() {
    let directory = copy_fixtures("v1-series");
    for (system, change) in
        [("particles", "rules.radius=40"), ("lenia", "rules.dt=0.05"), ("field", "rules.chase=5")]
    {
        let name = format!("{system}.csv");
        let before = directory.text(&name);
        directory
            .ok(&format!("run {system}.rotifer --steps 10 --every 10 --log {name} --set {change}"));
        assert!(directory.text(&name).starts_with(&before), "{name}");
        assert_eq!(read_steps(&directory, &name), [0, 10, 20, 25, 30, 35]);
    }
    let resume = "run particles.rotifer --until-step 50 --every 10";
    directory.ok(&format!("{resume} --log ahead.csv --trajectory trajectory.csv"));
    directory.ok(&format!("{resume} --trajectory trajectory.npy"));
    assert_eq!(read_steps(&directory, "ahead.csv"), [0, 10, 20, 30, 40, 50]);
    assert_eq!(read_steps(&directory, "trajectory.csv"), [0, 10, 20, 25, 30, 40, 50]);
    assert_eq!(directory.array::<f32>("trajectory.npy").0, [7, 20, 5]);

    directory.ok(&format!("{resume} --log other-seed.csv"));
    assert_eq!(read_steps(&directory, "other-seed.csv"), [25, 30, 40, 50]);
    assert_eq!(read_steps(&directory, "other-seed.backup-1.csv"), [0, 10, 20, 25]);
}

/// These files are those of `--steps 20 --every 10`.
#[test]
fn a_snapshot_of_format_version_2_continues_its_series() {
    let directory = copy_fixtures("v2");
    let names = directory.names();
    directory.ok(&format!("run w.rotifer --steps 10 --every 10 {SERIES} {SNAPSHOT}"));
    assert_eq!(directory.names(), names);
    assert_eq!(read_steps(&directory, "l.csv"), [0, 10, 20, 30]);
    assert_eq!(directory.array::<f32>("t.npy").0, [4, 20, 5]);
}

#[test]
fn any_series_section_under_a_valid_checksum_is_rejected_or_resumes() {
    let original = copy_fixtures("v2");
    let snapshot = original.read("w.rotifer");
    let (_, rest) = postcard::take_from_bytes::<(String, u64, u64)>(&snapshot[16..]).unwrap();
    // The cursors are at the start of the section.
    for index in (snapshot.len() - rest.len()..).take(60) {
        let (directory, mut bytes) = (copy_fixtures("v2"), snapshot.clone());
        bytes[index] ^= 1 << (index % 8);
        let checksum = crc32fast::hash(&bytes[16..]);
        bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
        directory.write("w.rotifer", bytes);
        let resume = "run w.rotifer --steps 10 --every 10 --log l.csv --trajectory t.npy";
        let status = directory.command(resume).output().unwrap().status;
        assert!(matches!(status.code(), Some(0 | 2)), "byte {index}: {status}");
        let has_original_rows =
            |name: &String| directory.read(name).starts_with(&original.read("l.csv"));
        assert!(directory.names().iter().any(has_original_rows), "byte {index}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_resumed_run_backs_up_the_earlier_mp4() {
    let (directory, options) = (Folder::new(), format!("--out a.mp4 --size 64x40 {SNAPSHOT}"));
    directory.ok(&format!("run {} --steps 20 {options}", get_particle_world()));
    let first_part = directory.read("a.mp4");
    directory.ok(&format!("run w.rotifer --steps 40 --checkpoint-every 12 {options}"));
    assert_eq!(directory.names(), ["a.backup-1.mp4", "a.mp4", "w.rotifer"]);
    assert!(directory.read("a.backup-1.mp4") == first_part);
    // Only an MP4 with an index, not a fragmented one, declares `nb_frames`.
    assert_eq!(directory.probe_video("a.mp4", "codec_name,nb_frames,nb_read_frames"), "h264,11,11");
}
