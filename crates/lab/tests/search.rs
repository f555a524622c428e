//! The search as a library, and the measurements that it rests on.

use std::sync::atomic::AtomicBool;

use rotifer_lab::search::{Search, Settings};
use rotifer_lab::{Experiment, Formula, Readings, Verdict};
use rotifer_sim::Simulation;
use rotifer_sim::scene::{Assignment, Draft, Edit, Registry, Scene};

const SMALL: &str = "galaxy world.size=[500,400] start.count=250";

/// A preset's name, and changes to it.
fn scene(words: &str) -> Scene {
    let mut words = words.split(' ');
    let draft = Draft::preset(words.next().unwrap()).unwrap();
    let changes: Vec<Assignment> = words.map(|word| word.parse().unwrap()).collect();
    draft.scene(&changes, &Registry::default()).unwrap()
}

fn finish(scene: &Scene, settings: Settings) -> Search {
    let mut search = Search::new(scene, settings).unwrap();
    while search.advance(&AtomicBool::new(false)) {}
    assert!(search.progress().is_finished());
    search
}

fn watch(words: &str, steps: u64) -> Readings {
    Readings::of_run(&mut Simulation::new(scene(words)).unwrap(), steps, true).unwrap()
}

#[test]
fn formulas_follow_the_rules_of_arithmetic() {
    let readings = watch("orbium", 0);
    let value = |text: &str| text.parse::<Formula>().unwrap().value(&readings);
    for (text, expected) in [
        ("1 + 2 * 3 - 8 / 4 / 2", 6.0),
        ("-2^2 + 2^3^2 * 2^-1", 252.0),
        ("(Radius - 3) * 1e-1 + .5", 1.5),
        ("min(bodies, 4) + max(-1, abs(-3)) + sqrt(16) + log(1)", 8.0),
    ] {
        assert_eq!(value(text), expected, "{text}");
    }
    assert!(value("min(nothing, 1)").is_nan() && value("max(1, nothing)").is_nan());
    for text in ["", "1 2", "(1", "min(1)", "tan(1)", "a +* b", "1é", &"(".repeat(499)] {
        assert!(text.parse::<Formula>().is_err(), "{text}");
    }
}

#[test]
fn a_glider_travels_and_a_circler_only_keeps_pace() {
    let [glider, circler] = ["orbium", "gyrorbium"].map(|name| watch(name, 800));
    // Orbium swims 0.602 cells in a step of 0.1, at a radius of 13.
    assert!((glider.get("travel") - 0.602 / 0.1 / 13.0).abs() < 0.01, "{glider:?}");
    assert_eq!(
        [glider.get("persistence"), glider.get("longest_life")].map(|x| x as f32),
        [1.0, 40.0]
    );
    assert!(glider.get("straightness") > 0.99 && circler.get("straightness") < 0.2, "{circler:?}");
    assert!(circler.get("pace") > 0.2, "{circler:?}");
}

#[test]
fn the_creatures_that_the_search_found_swim_in_one_piece() {
    for name in ["catamaran", "pearl", "wanderer", "crab"] {
        let found =
            Readings::of_run(&mut Simulation::new(scene(name)).unwrap(), 1000, false).unwrap();
        assert!(found.get("bodies") == 1.0 && found.get("extent") < 2.0, "{name}: {found:?}");
        assert!(found.get("pace") > 0.1 && found.get("rarest_channel") > 0.2, "{name}: {found:?}");
    }
}

#[test]
fn cells_heal_and_frozen_cells_do_not() {
    let mut cells = Simulation::new(scene("cells world.size=[600,500] start.count=400")).unwrap();
    cells.run(600).unwrap();
    let mut frozen = cells.clone();
    frozen.edit(Edit::Set(vec!["rules.force=0".parse().unwrap()])).unwrap();
    let [live, dead] =
        [cells, frozen].map(|mut world| Readings::of_run(&mut world, 900, true).unwrap());
    assert!(live.get("recovery") > 0.6 && dead.get("recovery") < 0.05, "{live:?} {dead:?}");
    assert!(live.get("enclosure") > 0.3, "{live:?}");
}

#[test]
fn dull_worlds_are_rejected_by_name_and_hopeless_ones_early() {
    for (changes, reason, steps) in [
        ("rules.force=0", "stasis", 225),
        ("rules.force=9000", "explosion", 225),
        ("rules.force=0 rules.friction=1 start.speed=30", "dust", 225),
        ("rules.matrix=[[1,0.5],[0.9,1]] rules.radius=250 rules.force=30", "collapse", 900),
    ] {
        let scene = scene(&format!("{SMALL} {changes}"));
        // A lump comes to rest, too.
        let allow = (reason == "collapse").then(|| "stasis".into()).into_iter().collect();
        let search = finish(&scene, Settings { budget: 1, allow, ..Settings::for_scene(&scene) });
        assert_eq!(
            (search.tally().to_string(), search.tally().steps),
            (format!("{reason} 1"), steps)
        );
    }
}

#[test]
fn a_cancelled_batch_changes_nothing_and_finds_are_checked_in_every_way() {
    let scene = scene("ecosystem world.size=[9,9] start.count=50");
    let allow = ["dust".into()].into();
    let settings =
        Settings { budget: 4, batch: 2, steps: 400, allow, ..Settings::more_like(&scene) };
    let mut search = Search::new(&scene, settings.clone()).unwrap().with_thumbnails(64);
    while !search.progress().is_finished() {
        let before = search.progress();
        assert!(!search.advance(&AtomicBool::new(true)) && search.progress() == before);
        assert!(search.advance(&AtomicBool::new(false)));
    }
    let scenes =
        |search: &Search| search.finds().iter().map(|f| f.scene().to_toml()).collect::<Vec<_>>();
    assert_eq!(scenes(&search), scenes(&finish(&scene, settings)));

    let best = search.finds()[0];
    assert_eq!(best.thumbnail().unwrap().size().width(), 64);
    let [first, second, halved] = best.checks().unwrap() else { panic!("{best:?}") };
    assert!(first.change.starts_with("seed=") && first.change != second.change);
    assert_eq!((halved.change.as_str(), halved.steps), ("rules.dt=0.005", 800));
}

#[test]
fn an_orbium_grows_from_noise_alone() {
    let scene = scene("orbium start.noise=0");
    let search =
        finish(&scene, Settings { budget: 12, spread: 0.0, ..Settings::for_scene(&scene) });
    let best = search.finds()[0];
    assert_eq!((best.held(), best.scene().get("rules")), (Some(true), scene.get("rules")));
    let [mass, pace] = ["mass", "pace"].map(|name| best.readings().get(name));
    assert!((72.3..73.4).contains(&mass) && (pace * 1.3 - 0.602).abs() < 0.01, "{mass}, {pace}");
}

#[test]
fn many_species_give_bodies_where_chance_gives_dust() {
    let scene = scene(
        "galaxy world.size=[600,450] start.count=320 rules.radius=120 rules.species=64 rules.matrix=random",
    );
    let usual = Settings { budget: 12, steps: 300, ..Settings::for_scene(&scene) };
    let [bred, drawn] =
        [false, true].map(|random| finish(&scene, Settings { random, ..usual.clone() }));
    assert_eq!((drawn.progress().finds, drawn.strictest_rule()), (0, Some("dust")));
    assert!(bred.finds()[0].score() > 0.1, "{}", bred.tally());
}

#[test]
fn creatures_that_rest_are_kept_in_flow_lenia_and_in_3d() {
    for words in [
        "flow rules.radius=6",
        "orbium world.size=[32,32,32] start.noise=0.5 rules.radius=5 rules.kernels[0].sigma=0.02",
    ] {
        let scene = scene(words);
        let settings = Settings { budget: 4, steps: 150, ..Settings::for_scene(&scene) };
        let mut search = Search::new(&scene, settings).unwrap().with_thumbnails(32);
        search.advance(&AtomicBool::new(false));
        let finds = search.finds();
        assert!(
            finds.iter().any(|find| find.readings().get("pace") < 0.02),
            "{words}: {}",
            search.tally()
        );
        assert!(finds.iter().all(|find| find.readings().get("largest_body") > 0.9));
    }
}

#[test]
#[ignore = "thousands of runs"]
fn the_search_fills_half_as_many_cells_again_as_chance() {
    let report = Experiment::named("search-coverage").unwrap().run().unwrap();
    assert_eq!(report.findings.verdict, Verdict::True, "{report}");
}

#[test]
fn finds_keep_to_a_range_that_the_scene_lies_outside() {
    let scene = scene("galaxy world.size=[400,300] start.count=60");
    let settings = |ranges: &[&str]| Settings {
        budget: 1,
        steps: 12,
        axes: vec!["mean_speed=0..100:2".parse().unwrap()],
        ranges: ranges.iter().map(|range| range.parse().unwrap()).collect(),
        allow: ["explosion", "stasis", "dust", "collapse"].map(String::from).into(),
        ..Settings::for_scene(&scene)
    };
    let search = finish(&scene, settings(&["rules.beta=0.5..0.6"]));
    assert_eq!(search.finds()[0].scene().get("rules.beta"), Some(0.5.into()));
    let twice = Search::new(&scene, settings(&["rules.beta=0.1..0.2", "rules.beta=0.5..0.6"]));
    assert!(twice.unwrap_err().to_string().contains("twice"));
}
