//! Sweeps as a library.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use rotifer_lab::sweep::{Settings, Sweep, scene_of};
use rotifer_lab::{Error, merge};
use rotifer_sim::scene::{Assignment, Draft, Registry, Scene};
use rotifer_sim::{Simulation, Source, Target};
use tempfile::tempdir;

type Row = BTreeMap<String, String>;

fn changes(texts: &[&str]) -> Vec<Assignment> {
    texts.iter().map(|text| text.parse().unwrap()).collect()
}

fn small() -> Scene {
    let changes = changes(&["world.size=[400,300]", "start.count=30"]);
    Draft::preset("galaxy").unwrap().scene(&changes, &Registry::default()).unwrap()
}

fn settings(vary: &[&str]) -> Settings {
    let vary = vary.iter().map(|text| text.parse().unwrap()).collect();
    Settings { vary, seeds: 1, steps: 10, ..Settings::for_scene(&small()) }
}

fn run(scene: &Scene, settings: Settings, folder: &Path) -> Result<Vec<Row>, Error> {
    let sweep = Sweep::open(scene, settings, folder)?;
    let summary = sweep.run(&AtomicBool::new(false), || {})?.unwrap();
    Ok(csv::Reader::from_path(summary.table).unwrap().deserialize().map(Result::unwrap).collect())
}

fn rows(scene: &Scene, settings: Settings) -> Result<Vec<Row>, Error> {
    run(scene, settings, tempdir().unwrap().path())
}

fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

#[test]
fn ranges_are_counted_before_they_are_spelled_out() {
    let error = rows(&small(), settings(&["rules.beta=0.1..0.5:1000000"; 60])).unwrap_err();
    assert!(error.is_bad_input() && error.to_string().contains("is 1000000 × 1000000"), "{error}");
    let found = rows(&small(), settings(&["Rules.Matrix[0][0]=-0.1..0.3:5"])).unwrap();
    assert_eq!(column(&found, "rules.matrix[0][0]"), ["-0.1", "0", "0.1", "0.2", "0.3"]);
}

#[test]
fn words_keep_their_apostrophes_and_the_plot_stays_xml() {
    let folder = tempdir().unwrap();
    let found =
        run(&small(), settings(&["description=it's,'a,b',c\u{1}d"]), folder.path()).unwrap();
    assert_eq!(column(&found, "description"), ["it's", "a,b", "c\u{1}d"]);
    assert!(fs::read_to_string(folder.path().join("sweep.svg")).unwrap().contains("c d"));
}

#[test]
fn one_bad_value_does_not_refuse_a_large_sweep() {
    let settings = settings(&["rules.beta=0.1..0.5:500", "rules.friction=2,0.8"]);
    let folder = tempdir().unwrap();
    assert_eq!(Sweep::open(&small(), settings, folder.path()).unwrap().progress(), [0, 1000]);
}

#[test]
fn a_seed_never_changes_the_rules() {
    let found =
        rows(&small(), Settings { seeds: 2, ..settings(&["rules.matrix=random"]) }).unwrap();
    let [first, second] = [0, 1].map(|row: usize| {
        let draft = Draft::open(&found[row]["source"], None).unwrap();
        draft.scene(&[], &Registry::default()).unwrap()
    });
    assert_eq!([first.seed, second.seed], [42, 43]);
    assert_eq!(first.get("rules"), second.get("rules"));
}

#[test]
fn a_row_is_its_source_when_an_edit_draws_a_matrix() {
    let edited = small().with(&changes(&["edits=[{step=2,set={'rules.matrix'='random'}}]"]));
    let settings = Settings { seeds: 3, ..settings(&["rules.beta=0.3"]) };
    for row in rows(&edited.unwrap(), settings).unwrap() {
        let draft = Draft::open(&row["source"], None).unwrap();
        let mut world = Simulation::new(draft.scene(&[], &Registry::default()).unwrap()).unwrap();
        world.run(10).unwrap();
        assert_eq!(world.metrics().get("mean_speed").unwrap().to_string(), row["mean_speed"]);
    }
}

#[test]
fn with_edits_at_step_0_a_row_equals_a_run_of_its_seed() {
    for edits in [
        "{step=0,set={'rules.matrix'='random','rules.force'=90}}",
        "{step=0,set={'rules.species'=7}}",
        "{step=0,set={'rules.force'=90}},{step=2,add={at=[50,50],radius=40,count=9}}",
        "{step=0,set={'rules.force'=90}}",
    ] {
        let scene = small().with(&changes(&[&format!("edits=[{edits}]")])).unwrap();
        for row in rows(&scene, Settings { seeds: 3, ..settings(&["rules.beta=0.2"]) }).unwrap() {
            let row_changes = changes(&["rules.beta=0.2", &format!("seed={}", row["seed"])]);
            let mut world = Simulation::new(scene.with(&row_changes).unwrap()).unwrap();
            world.run(10).unwrap();
            let expected = world.metrics().get("mean_speed").unwrap().to_string();
            assert_eq!(row["mean_speed"], expected, "{edits}");
        }
    }
}

#[test]
fn edits_at_step_0_that_equal_initial_rules_give_the_same_job() {
    let (directory, settings) = (tempdir().unwrap(), settings(&["rules.beta=0.2,0.3"]));
    let plain = small().with(&changes(&["rules.force=90"])).unwrap();
    run(&plain, settings.clone(), directory.path()).unwrap();
    let edited = small().with(&changes(&["edits=[{step=0,set={'rules.force'=90}}]"])).unwrap();
    assert_eq!(Sweep::open(&edited, settings, directory.path()).unwrap().progress(), [2, 2]);
}

#[test]
fn a_varied_key_overrides_an_edit_at_step_0() {
    let sweep = |assignments: &str, vary: &str| {
        let edits = format!("edits=[{{step=0,set={{{assignments}}}}}]");
        let scene = small().with(&changes(&["rules.species=1", &edits])).unwrap();
        rows(&scene, Settings { seeds: 2, ..settings(&[vary]) })
    };
    let [overridden, expected] =
        ["'rules.matrix'='random','rules.force'=5", "'rules.matrix'='random'"]
            .map(|assignments| sweep(assignments, "rules.force=0,90").unwrap());
    assert_eq!(column(&overridden, "mean_speed"), column(&expected, "mean_speed"));
    let found = sweep("'rules.matrix'=[[0.5]]", "rules.matrix[0][0]=-1,1").unwrap();
    assert_ne!(found[0]["mean_speed"], found[2]["mean_speed"]);
    let error = sweep("'rules.matrix'='random'", "rules.matrix[0][0]=-1,1").unwrap_err();
    assert!(error.to_string().contains("edit at step 0"), "{error}");
}

#[test]
fn a_start_file_that_changes_during_a_sweep_stops_it_without_recording_rows() {
    let directory = tempdir().unwrap();
    let (start, out) = (directory.path().join("start.csv"), directory.path().join("out"));
    let write_start = |x: u32| fs::write(&start, format!("x,y,species\n{x},2,0\n")).unwrap();
    let settings = settings(&[&format!("start.file='{}'", start.display())]);
    write_start(1);
    let sweep = Sweep::open(&small(), settings.clone(), &out).unwrap();
    write_start(2);
    let error = sweep.run(&AtomicBool::new(false), || {}).unwrap_err();
    assert!(error.to_string().contains("start.csv: has changed"), "{error}");
    write_start(1);
    assert_eq!(column(&run(&small(), settings, &out).unwrap(), "error"), [""]);
}

#[test]
fn a_saved_world_is_swept_under_its_last_rules_from_the_start() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("saved.rotifer");
    let edited = small().with(&changes(&["edits=[{step=2,set={'rules.force'=10}}]"])).unwrap();
    let mut world = Simulation::new(edited).unwrap();
    world.run(20).unwrap();
    world.save(&Target::new(&path).unwrap(), None).unwrap();
    let beta = changes(&["rules.beta=0.2"]);
    let source = Source::open(&path, None, &beta, &Registry::default()).unwrap();
    let [saved, fresh] = [scene_of(&source).unwrap(), small().with(&beta).unwrap()]
        .map(|scene| rows(&scene, settings(&["rules.force=0,200"])).unwrap());
    assert_eq!(column(&saved, "mean_speed"), column(&fresh, "mean_speed"));
    assert_eq!(scene_of(&source).unwrap().get("rules.force"), Some(10.0.into()));
}

#[test]
fn values_that_something_else_would_replace_are_refused() {
    let edited = small().with(&changes(&["edits=[{step=5,set={'rules.force'=10}}]"])).unwrap();
    let [entry, matrix] = ["rules.matrix[0][0]=-1,1", "rules.matrix=[[0.5]],[[0.2]]"];
    for (vary, reason) in [
        (&["rules.force=0,50"][..], "edit at step 5"),
        (&[entry, matrix][..], "replaced by rules.matrix"),
        (&[entry, entry][..], "twice"),
    ] {
        let error = rows(&edited, settings(vary)).unwrap_err();
        assert!(error.is_bad_input() && error.to_string().contains(reason), "{error}");
    }
    assert_eq!(rows(&edited, settings(&[matrix, entry])).unwrap().len(), 4);
    assert!(rows(&edited, Settings { steps: 4, ..settings(&["rules.force=0,50"]) }).is_ok());
}

#[test]
fn rows_are_not_reused_after_a_varied_start_file_has_changed() {
    let folder = tempdir().unwrap();
    let (start, out) = (folder.path().join("start.csv"), folder.path().join("out"));
    let sweep = |speed: u32| {
        fs::write(&start, format!("x,y,vx,vy,species\n1,2,{speed},0,0\n")).unwrap();
        run(&small(), settings(&[&format!("start.file='{}'", start.display())]), &out)
    };
    assert_eq!(sweep(1).unwrap(), sweep(1).unwrap());
    assert!(sweep(2).unwrap_err().to_string().contains("start file's checksum"));
}

#[test]
fn a_folder_of_shards_may_hold_an_earlier_merge() {
    let (folder, settings) = (tempdir().unwrap(), settings(&["rules.beta=0.1..0.3:3"]));
    for name in ["0", "1"] {
        let shard = format!("{name}/2").parse().unwrap();
        run(&small(), Settings { shard, ..settings.clone() }, &folder.path().join(name)).unwrap();
    }
    let [first, second] = ["first", "second"].map(|name| {
        let out = folder.path().join(name);
        merge(&[folder.path().into()], &out, &Registry::default()).unwrap();
        fs::read(out.join("sweep.csv")).unwrap()
    });
    assert_eq!(first, second);
}

#[test]
fn shards_merge_after_being_copied_without_hidden_files() {
    let (folder, settings) = (tempdir().unwrap(), settings(&["rules.beta=0.1..0.3:3"]));
    let shards = ["0", "1"].map(|name| {
        let (path, shard) = (folder.path().join(name), format!("{name}/2").parse().unwrap());
        run(&small(), Settings { shard, ..settings.clone() }, &path).unwrap();
        for file in fs::read_dir(&path).unwrap().map(Result::unwrap) {
            if file.file_name().to_string_lossy().starts_with('.') {
                fs::remove_file(file.path()).unwrap();
            }
        }
        path
    });
    let [merged, whole] = ["merged", "whole"].map(|name| folder.path().join(name));
    merge(&shards, &merged, &Registry::default()).unwrap();
    run(&small(), settings, &whole).unwrap();
    for name in ["sweep.csv", "sweep.svg"] {
        assert_eq!(fs::read(merged.join(name)).unwrap(), fs::read(whole.join(name)).unwrap());
    }
}
