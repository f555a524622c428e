use rotifer_scene::{Draft, Registry};
use rotifer_sim::{Source, View};

use crate::support::{Folder, after, rows, zip};

const PARTICLES: &str = "x\ty\tvx\tvy\ttype\r\n0.5\t0.5\t1.0E-2\t0\t0\r\n0.565\t0.5\t0\t0\t1\r\n";
const PHYSICS: &str = "boundaries = \"clamped\"\nradius = 0.1\nfriction = 0.7\nforce = 2.0\n";

fn save() -> Vec<u8> {
    zip(&[
        ("particles.tsv", PARTICLES),
        ("physics.toml", PHYSICS),
        ("matrix.tsv", "0\t0.5\n-1\t0\n"),
    ])
}

#[test]
fn a_save_of_tom_mohrs_steps_as_his_engine_does() {
    let folder = Folder::new();
    folder.write("save.zip", save());
    folder.ok("run save.zip --steps 1 --out end.csv");
    // He damps, then accelerates by radius × force × the law, which peaks at this distance.
    let (kept, gain) = (0.7_f64.powf(60.0 * 0.02), 0.1 * 2.0 * 0.02);
    let end = rows(&folder.text("end.csv"));
    assert!(
        (end[0][2] - (0.01 * kept + 0.5 * gain)).abs() < 1e-7 && (end[1][2] - gain).abs() < 1e-7,
        "{end:?}"
    );
}

#[test]
fn each_entry_of_a_save_is_optional_and_may_lie_in_a_folder() {
    let folder = Folder::new();
    folder.write("a.zip", zip(&[("world/Particles.tsv", PARTICLES), ("img.png", "")]));
    assert_eq!(folder.json("run a.zip --steps 1")["metrics"]["particles"], 2);
    folder.write("b.zip", zip(&[("matrix.tsv", "1\t0\n0\t1")]));
    assert_eq!(folder.json("run b.zip --steps 0")["metrics"]["particles"], 10_000);
    folder.write("c.zip", zip(&[("img.png", "")]));
    folder.refuses("run c.zip", &["c.zip", "particles.tsv"]);
    folder.write("d.zip", zip(&[("particles.tsv", PARTICLES), ("matrix.tsv", "1")]));
    folder.refuses("run d.zip", &["d.zip/particles.tsv:3", "species"]);
    folder.write("e.zip", zip(&[("physics.toml", "radius = -1")]));
    folder.refuses("run e.zip", &["e.zip", "radius"]);
}

#[test]
fn a_damaged_save_is_refused_or_gives_the_same_world() {
    let (folder, whole) = (Folder::new(), save());
    let open = |bytes: &[u8]| {
        folder.write("save.zip", bytes);
        let simulation =
            Source::open(folder.path("save.zip"), None, &[], &Registry::default())?.start()?;
        Ok::<_, rotifer_sim::Error>((simulation.state_hash(), simulation.system().clone()))
    };
    let world = open(&whole).unwrap();
    for index in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[index] ^= 1 << (index % 8);
        for damaged in [&flipped[..], &whole[..index]] {
            assert!(
                open(damaged).map_or_else(|error| error.is_bad_input(), |found| found == world),
                "byte {index}"
            );
        }
    }
}

#[test]
fn a_save_that_declares_gigabytes_is_refused() {
    let (folder, mut bytes) = (Folder::new(), save());
    let directory = bytes.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    bytes[directory + 24..][..4].copy_from_slice(&4_000_000_000_u32.to_le_bytes());
    folder.write("save.zip", bytes);
    folder.refuses("run save.zip", &["particles.tsv", "limit"]);
}

#[test]
fn a_sandbox_preset_keeps_its_radii_forces_and_colours() {
    let text = r##"{"v": 1, "meta": {"name": "Two", "description": null}, "types": ["forces"],
        "settings": {"species": 2, "numParticles": 50, "frictionFactor": 0.25, "forceFactor": 0.5},
        "matrices": {"forces": [[1, -0.5], [0.25, 0]], "minRadius": [[10, 20], [12, 12]], "maxRadius": [[40, 50], [60, 48]]},
        "colors": ["#FF0000", "#0f0"]}"##;
    let scene = Draft::from_text(text).unwrap().scene(&[], &Registry::default()).unwrap();
    assert_eq!(
        (&*scene.description, scene.get("picture.colours[1]")),
        ("Two", Some("#00ff00".into()))
    );
    let simulation = after(scene, 1);
    let View::Particles(world) = simulation.view() else { panic!() };
    let rules = world.rules();
    assert_eq!((rules.force, rules.friction, rules.max_speed), (30.0, 0.75, f32::INFINITY));
    assert_eq!(
        (rules.matrix[(0, 1)], rules.radius.get(0, 1), rules.beta.get(0, 1)),
        (-0.5, 50.0, 0.4)
    );
    assert_eq!(world.particles().len(), 50);
}

#[test]
fn a_sandbox_preset_may_hold_only_forces_and_they_must_be_square() {
    let folder = Folder::new();
    folder.write("a.json", r#"{"matrices": {"forces": [[1, 0], [0, 1]]}}"#);
    let scene =
        Draft::open(folder.path("a.json"), None).unwrap().scene(&[], &Registry::default()).unwrap();
    assert!((32.0..=64.0).contains(&scene.get("rules.radius[1][0]").unwrap().as_float().unwrap()));
    folder.write("b.json", r#"{"matrices": {"forces": [[1, 0], [0]]}}"#);
    folder.refuses("run b.json", &["b.json", "matrices.forces", "square"]);
}

#[test]
fn a_file_with_a_matrix_or_a_code_is_a_source() {
    let folder = Folder::new();
    folder.write("m.txt", "0,5;1\n-1;0");
    assert_eq!(
        folder.hash("m.txt --steps 2"),
        folder.hash("custom --set rules.matrix=[[0.5,1],[-1,0]] --steps 2")
    );
    folder.write("code.txt", folder.ok("share orbium"));
    assert_eq!(folder.hash("code.txt --steps 2"), folder.hash("orbium --steps 2"));
}

#[test]
fn a_matrix_may_be_pasted_from_c_matlab_or_a_printed_data_frame() {
    let expected = rotifer_core::Matrix::from_rows(&[[0.5, -0.25], [0.3, 0.8]]).unwrap();
    for text in [
        "/* forces,\n 2 by 2 */\nfloat m[2][2] = {\n {0.5f, -0.25f}, /* red */\n {0.3f, 0.8f} /* green */\n};",
        "#my matrix\n0.5 -0.25\n#second row\n0.3 0.8\n",
        "A = [0.5 -0.25; 0.3 0.8]",
        "A = [0.5, -0.25;\n 0.3, 0.8];",
        "     0     1\n0  0.5 -0.25\n1  0.3  0.80",
    ] {
        assert_eq!(rotifer_scene::parse_matrix(text).unwrap(), expected, "{text}");
    }
}

#[test]
fn a_markdown_code_fence_is_skipped() {
    let directory = Folder::new();
    directory.ok("run scutium --steps 0 --out a.toml --out a.json");
    for (name, language) in [("a.toml", "toml"), ("a.json", "json")] {
        let expected_hash = directory.hash(&format!("{name} --steps 1"));
        directory.write(name, format!("```{language}\n{}```\n", directory.text(name)));
        assert_eq!(directory.hash(&format!("{name} --steps 1")), expected_hash);
    }
}

#[test]
fn a_setting_without_an_equivalent_is_rejected() {
    let directory = Folder::new();
    directory.write("a.zip", zip(&[("physics.toml", "dt = 0.01")]));
    directory.refuses("run a.zip", &["a.zip/physics.toml", "dt"]);
    for (settings, key) in
        [(r#"{"repel": 2}"#, "settings.repel"), (r#"{"species": 2}"#, "settings.species")]
    {
        directory.write(
            "a.json",
            format!(r#"{{"settings": {settings}, "matrices": {{"forces": [[1]]}}}}"#),
        );
        directory.refuses("run a.json", &["a.json", key]);
    }
}

#[test]
fn assigning_another_system_never_discards_an_imported_file() {
    let directory = Folder::new();
    directory.write("save.zip", save());
    directory.write("matrix.csv", "1,0\n0,1");
    directory.write("table.csv", "x,y,species\n0,1,0\n1,1,0");
    directory.ok("run orbium --steps 0 --out creature.json");
    for (file, system) in [
        ("save.zip", "lenia"),
        ("matrix.csv", "field"),
        ("table.csv", "lenia"),
        ("table.csv", "field"),
        ("creature.json", "particles"),
    ] {
        directory.refuses(&format!("run {file} --set system={system}"), &[file]);
    }
}

#[test]
fn a_known_but_unsupported_format_is_named() {
    let directory = Folder::new();
    let model = ["20 -4.5 31.25 0 96.5 183 50.75 60 ".repeat(4), "1000 1000 1000 1000 0.5 ".into()]
        .concat();
    for name in ["worm", "worm.txt"] {
        directory.write(name, &model);
        directory.refuses(&format!("run {name}"), &[name, "Hunar Ahmad", "not supported"]);
    }
    let list =
        r#"var animalArr = [["A", "name", "", "R=9;k=bump4;d=gaus(0.2,0.02)*0.1;cells=(zip)1"]];"#;
    for name in ["list.js", "list.json", "list.txt"] {
        directory.write(name, list);
        for command in ["run", "list"] {
            directory.refuses(&format!("{command} {name}"), &[name, "JavaScript", "not supported"]);
        }
    }
}
