//! A scene, then after a zero byte one assignment a line.
#![no_main]

use rotifer_scene::{Draft, Registry};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (scene, changes) = text.split_once('\0').unwrap_or((text, ""));
    let changes: Vec<_> = changes.lines().filter_map(|line| line.parse().ok()).collect();
    if let Ok(scene) =
        Draft::parse(scene, "").and_then(|draft| draft.scene(&changes, &Registry::default()))
    {
        rotifer_fuzz::exercise(scene.into());
    }
});
