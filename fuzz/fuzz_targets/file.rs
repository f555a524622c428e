//! A particle CSV, an array, an image or one of Tom Mohr's saves, by the first bytes.
#![no_main]

use rotifer_scene::Registry;
use rotifer_sim::Source;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let suffix = match bytes {
        [b'P', b'K', ..] => ".zip",
        [0x93, ..] => ".npy",
        [0x89, ..] | [0xff, 0xd8, ..] | [b'B', b'M', ..] => ".png",
        _ => ".csv",
    };
    let file = tempfile::NamedTempFile::with_suffix(suffix).unwrap();
    std::fs::write(&file, bytes).unwrap();
    if let Ok(source) = Source::open(&file, None, &[], &Registry::default()) {
        rotifer_fuzz::exercise(source);
    }
});
