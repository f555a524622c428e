//! The link distance of the cluster metrics.

use std::path::Path;

use proptest::prelude::*;
use rotifer_scene::{Preset, System};
use rotifer_sim::{Simulation, View};

use crate::support::{Folder, after, scene, seeded};

fn measure_clustered_share(words: &str) -> f64 {
    after(scene(words), 0).metrics().number("clustered_share").unwrap()
}

fn compute_link_distance(simulation: &Simulation) -> f32 {
    let (System::Particles(scene), View::Particles(world)) =
        (simulation.system(), simulation.view())
    else {
        panic!("{simulation:?} is not Particle Life")
    };
    scene.metrics.link.compute_distance(world)
}

#[test]
fn a_uniform_start_of_any_preset_is_not_clustered() {
    for preset in Preset::all().filter(|preset| preset.system() == "particles") {
        for seed in [42, 1337, 1, 2, 3] {
            let words = format!("{} start.layout=uniform seed={seed}", preset.name);
            assert!(measure_clustered_share(&words) < 0.15, "{words}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_uniform_gas_is_not_clustered_at_any_density(
        size in prop::collection::vec(100..2000_u32, 2..=3),
        shares in prop::collection::vec(1..20_u32, 1..=6),
        count in 1000..6000_u32,
        radius in 20..1000_u32,
    ) {
        let [size, shares_text] = [&size, &shares].map(|all| format!("{all:?}").replace(' ', ""));
        let words = format!(
            "custom world.size={size} start.count={count} rules.radius={radius} \
             rules.species={} start.shares={shares_text}",
            shares.len()
        );
        prop_assert!(measure_clustered_share(&words) < 0.15);
    }
}

#[test]
fn the_link_distance_is_40_under_the_defaults_and_follows_edits() {
    assert_eq!(compute_link_distance(&after(scene("custom"), 0)), 40.0);
    // Four times the density halves the spacing.
    let add = "{step=1,add={at=[800,500],radius=400,count=1200,species=0}}";
    let denser = after(scene(&format!("custom edits=[{add}]")), 1);
    assert!((compute_link_distance(&denser) - 20.0).abs() < 0.1);
    let emptied = after(scene("custom edits=[{step=0,remove={at=[0,0],radius=1e4}}]"), 0);
    assert_eq!(emptied.metrics().number("clusters"), Some(0.0));
}

#[test]
fn a_number_as_link_is_used_at_any_density() {
    assert_eq!(measure_clustered_share("galaxy metrics.link=0.4"), 0.955);
    assert_eq!(compute_link_distance(&after(scene("galaxy metrics.link=1"), 0)), 200.0);
    assert_eq!(scene("galaxy metrics.link=AUTO").to_toml(), scene("galaxy").to_toml());
    Folder::new().refuses("run --set metrics.link=near", &["metrics.link", "\"auto\"", "near"]);
}

#[test]
fn files_of_format_version_1_keep_their_link_and_cluster_metrics() {
    let (directory, fixtures) =
        (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/v1"));
    for extension in ["rotifer", "png", "toml", "txt"] {
        let name = format!("particles.{extension}");
        directory.write(&name, std::fs::read(fixtures.join(&name)).unwrap());
        let summary = directory.json(&format!("run {name} --until-step 40 --out copy.toml"));
        assert!(directory.text("copy.toml").contains("link = 0.4\n"), "{name}");
        // As version 0.1.0 prints it.
        assert_eq!(summary["metrics"]["clustered_share"], 0.0, "{name}");
    }
}
