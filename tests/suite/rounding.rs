//! Slow motion in scenes at the limits of `f32`, through the runner.

use rotifer_core::Rounding;
use rotifer_scene::{Preset, System};

use crate::support::{Folder, rows, scene};

const DISTANT_PARTICLES: &str = r#"system = "particles"
world.size = [409600, 1000]
start.particles = [[100,100,0.9,0,0], [400000,100,0.9,0,0], [400000,500,1,0,0], [400000,800,5,0,0]]
rules.friction = 1"#;

#[test]
fn distant_particles_travel_the_expected_distance_and_resume_to_the_same_bits() {
    let directory = Folder::new();
    directory.write("distant.toml", DISTANT_PARTICLES);
    let expected_hash = directory.hash("distant.toml --steps 600 --out end.csv");
    let starts_and_distances =
        [(100.0, 9.0), (400_000.0, 9.0), (400_000.0, 10.0), (400_000.0, 50.0)];
    for (row, (start, distance)) in
        rows(&directory.text("end.csv")).iter().zip(starts_and_distances)
    {
        assert!((row[0] - start - distance).abs() < 0.01 * distance, "{row:?}");
    }
    for step_count in [1, 7, 250] {
        directory.ok(&format!("run distant.toml --steps {step_count} --out part.rotifer"));
        assert_eq!(directory.hash("part.rotifer --until-step 600"), expected_hash);
    }
}

#[test]
fn no_preset_is_dithered() {
    for preset in Preset::all() {
        if let System::Particles(particles) = scene(preset.name).system {
            let expected = Rounding { steady_range: None, velocity_loss: None };
            assert_eq!(Rounding::new(&particles.world, &particles.rules), expected, "{preset:?}");
        }
    }
}
