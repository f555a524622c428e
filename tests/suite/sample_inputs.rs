//! The files in `tests/inputs`, as other programs and people write them, and their expected values.

use std::fs;
use std::path::Path;

use crate::support::{Folder, rows};

/// Creates a directory with a copy of every sample.
fn copy_samples() -> Folder {
    let directory = Folder::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("inputs")).unwrap() {
        let entry = entry.unwrap();
        fs::copy(entry.path(), directory.path(entry.file_name().to_str().unwrap())).unwrap();
    }
    directory
}

#[test]
fn lenia_samples_have_their_mass_and_shape() {
    let directory = copy_samples();
    for (arguments, expected_mass, expected_shape) in [
        ("save_ndkc_2d.json", 73.149, &[128, 128][..]),
        ("save_leniaf.json", 73.149, &[128, 128]),
        ("save_2018.json", 73.149, &[128, 128]),
        ("save_nd_3d.json", 27.0, &[64, 64, 64]),
        ("save_ndk_3d.json", 8.0, &[64, 64, 64]),
        ("leniaf_rounded_weights.json", 8.0, &[2, 64, 64]),
        ("tutorial.json --out tutorial.toml", 2.0, &[64, 64]),
        ("tutorial.toml", 2.0, &[64, 64]),
        ("channel_last.npy", 300.0, &[3, 20, 20]),
        ("grid.csv --set system=lenia", 32.0, &[8, 8]),
        ("orbium --set start.file=grid.csv", 32.0, &[8, 8]),
        ("uint8.npy", 32.1255, &[8, 8]),
        ("grey.png", 32.1255, &[8, 8]),
        ("orbium --set start.file=grey.png", 32.1255, &[8, 8]),
        ("rounding.npy", 1.0, &[2, 2]),
        ("archive.npz", 32.0, &[8, 8]),
    ] {
        let summary = directory.json(&format!("run {arguments} --steps 0 --out out.npy"));
        let mass = summary["metrics"]["mass"].as_f64().unwrap();
        assert!((mass - expected_mass).abs() < 5e-4, "{arguments}: {mass}");
        assert_eq!(directory.array::<f32>("out.npy").0, expected_shape, "{arguments}");
    }
}

#[test]
fn the_arita_setting_selects_the_asymptotic_update() {
    let summary = copy_samples().json("run leniaf_arita.json --steps 20");
    assert!((summary["metrics"]["mass"].as_f64().unwrap() - 140.01).abs() < 0.01, "{summary}");
}

#[test]
fn unsupported_samples_are_rejected_with_their_cause() {
    let directory = copy_samples();
    directory.refuses("run leniaf_soft_clip.json", &["settings.clip", "tanh"]);
    directory.refuses("run sandbox_colors.json", &["SandboxScience", "no forces"]);
}

#[test]
fn matrix_samples_give_the_same_matrix() {
    let directory = copy_samples();
    let expected = directory.ok("share custom --set rules.matrix=[[0.5,-0.25],[0.3,0.8]]");
    for name in ["pandas.csv", "commented.txt", "braces.txt", "markdown.txt"] {
        assert_eq!(directory.ok(&format!("share matrix_{name}")), expected, "{name}");
    }
}

#[test]
fn particle_samples_have_their_rows() {
    let directory = copy_samples();
    for (name, expected_rows) in [
        ("particles.npy", &[[100.0, 200.0, 0.0, 0.0, 0.0], [150.0, 200.0, 0.0, 0.0, 1.0]][..]),
        ("named_species.csv", &[[100.0, 100.0, 0.0, 0.0, 0.0], [150.0, 100.0, 0.0, 0.0, 1.0]]),
        ("velocity_x.csv", &[[100.0, 100.0, 3.0, 4.0, 0.0]]),
    ] {
        directory.ok(&format!("run {name} --steps 0 --out out.csv"));
        assert_eq!(rows(&directory.text("out.csv")), expected_rows, "{name}");
    }
}

#[test]
fn the_particles_of_a_centred_table_stay_apart() {
    let directory = copy_samples();
    directory.ok("run centred.csv --steps 100 --out out.csv");
    let particles = rows(&directory.text("out.csv"));
    assert_eq!(particles[1][0] - particles[0][0], 1610.0);
}
