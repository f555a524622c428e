//! A picture, or a snapshot whose checksum is made right first.
#![no_main]

use rotifer_scene::Registry;
use rotifer_sim::Source;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut bytes, is_picture) = (bytes.to_vec(), bytes.starts_with(b"\x89PNG"));
    if !is_picture && bytes.len() > 16 {
        let sum = crc32fast::hash(&bytes[16..]);
        bytes[12..16].copy_from_slice(&sum.to_le_bytes());
    }
    let name = if is_picture { "a.png" } else { "a.rotifer" };
    if let Ok(source) = Source::from_saved(bytes, name.as_ref(), &[], &Registry::default()) {
        rotifer_fuzz::exercise(source);
    }
});
