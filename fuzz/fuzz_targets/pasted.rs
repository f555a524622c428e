//! Pasted text: a matrix, a share code, or SandboxScience's or Chan's JSON with its cell strings.
#![no_main]

use rotifer_scene::{Draft, Registry};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(scene) =
        Draft::from_text(text).and_then(|draft| draft.scene(&[], &Registry::default()))
    {
        rotifer_fuzz::exercise(scene.into());
    }
});
