use std::io::Write;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use proptest::prelude::*;
use rotifer_scene::{Assignment, Draft, Registry, Scene};

use crate::edits::played;
use crate::support::{Folder, after, scene, seeded};

fn decode(code: &str) -> Result<Scene, rotifer_scene::Error> {
    Draft::from_code(code)?.scene(&[], &Registry::default())
}

/// A code with a valid checksum for any text.
fn forge(text: &[u8]) -> String {
    let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(text).unwrap();
    let mut bytes = encoder.finish().unwrap();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    format!("rot1-{}", BASE64_URL_SAFE_NO_PAD.encode(bytes))
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn five_species_with_two_decimals_take_under_200_characters(
        preset in prop::sample::select(&["galaxy", "cells", "gliders", "whirlpool", "custom"][..]),
        hundredths in prop::array::uniform5(prop::array::uniform5(-100..=100)),
        seed: u32,
    ) {
        let matrix = Assignment::new("rules.matrix", hundredths.map(|row| row.map(|x| f64::from(x) / 100.0)));
        let scene = scene(&format!("{preset} seed={seed}")).with(&[matrix.unwrap()]).unwrap();
        let code = scene.share_code().unwrap();
        prop_assert!(code.len() < 200, "{} characters", code.len());
        prop_assert!(code.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)));
        prop_assert_eq!(decode(&code).unwrap().to_toml(), scene.to_toml());
    }

    #[test]
    fn a_code_holds_every_edit(simulation in played()) {
        let decoded = decode(&simulation.scene().share_code().unwrap()).unwrap();
        prop_assert_eq!(after(decoded, simulation.step()).state_hash(), simulation.state_hash());
    }
}

#[test]
fn a_code_runs_as_its_scene_also_after_a_chat_program_has_wrapped_it() {
    let (folder, source) =
        (Folder::new(), "soup --set rules.matrix[1][2]=0.123456 --set start.count=200");
    let (code, hash) =
        (folder.ok(&format!("share {source}")), folder.hash(&format!("{source} --steps 5")));
    let wrapped = format!(" {}\r\n  {} {}", &code[..2], &code[2..60], &code[60..]);
    let output = folder.command("run --steps 5").arg(wrapped).output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains(&hash));
}

#[test]
fn any_cut_or_changed_character_is_noticed() {
    let code = scene("galaxy").share_code().unwrap();
    for index in 0..code.len() {
        let other = if &code[index..=index] == "A" { "B" } else { "A" };
        assert!(decode(&code[..index]).is_err());
        assert!(decode(&[&code[..index], other, &code[index + 1..]].concat()).is_err());
    }
}

#[test]
fn a_valid_checksum_does_not_excuse_the_content() {
    let folder = Folder::new();
    assert_eq!(
        folder.hash(&format!("{} --steps 1", forge(b"system = 'field'"))),
        folder.hash("ecosystem --steps 1")
    );
    for (code, words) in [
        (forge(b"system = 'particles'\nstart.count = 1000000000"), &["start.count", "limit"][..]),
        (forge(b"system = 'particles'\nrules.friction = 7"), &["rules.friction"]),
        (forge(b"system = 'particles'\nSTART.File = 'private.csv'"), &["names a file"]),
        (forge(&vec![b'\n'; 20 << 20]), &["limit"]),
        (forge(b"system = 'field'").replace("rot1", "rot2"), &["version 2", "newer"]),
    ] {
        folder.refuses(&format!("run {code}"), &[&["share code"], words].concat());
    }
}

#[test]
fn a_scene_that_starts_from_a_file_has_no_code() {
    let folder = Folder::new();
    folder.write("p.csv", "x,y,species\n1,1,0");
    folder.refuses("share p.csv", &["start.file", ".rotifer"]);
}
