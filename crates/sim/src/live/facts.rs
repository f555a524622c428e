//! What controls need to know of any kind of world.

use rotifer_core::Boundary;
use rotifer_scene::System;

/// How many hues stand for the field's whole wheel.
const HUES: usize = 6;

/// How many species, channels or hues there are to choose from.
pub fn kinds(system: &System) -> usize {
    match system {
        System::Particles(scene) => scene.rules.species(),
        System::Lenia(scene) => scene.rules.channels,
        System::Field(_) => HUES,
    }
}

/// Whether the world wraps round.
pub fn is_periodic(system: &System) -> bool {
    !matches!(system, System::Particles(scene) if scene.world.boundary != Boundary::Wrap)
}

/// How far things feel each other.
pub(super) fn reach(system: &System) -> f64 {
    match system {
        System::Particles(scene) => scene.rules.radius.largest().into(),
        System::Lenia(scene) => scene.rules.radius,
        System::Field(_) => 1.0,
    }
}

/// The length of a force, an offset or a world's diagonal.
pub fn length(vector: [f32; 3]) -> f32 {
    vector.iter().map(|part| part * part).sum::<f32>().sqrt()
}

/// `number` to six significant digits, which keeps a log of edits short.
pub fn rounded(number: f64) -> f64 {
    format!("{number:.5e}").parse().unwrap_or(number)
}
