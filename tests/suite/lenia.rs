use npyz::WriterBuilder;
use rotifer_lenia::Preset;

use crate::support::Folder;

pub(crate) fn array<T: npyz::AutoSerialize + Copy>(
    shape: &[u64],
    order: npyz::Order,
    numbers: &[T],
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let options = npyz::WriteOptions::new().default_dtype().shape(shape).order(order);
    let mut writer = options.writer(&mut bytes).begin_nd().unwrap();
    writer.extend(numbers.iter().copied()).unwrap();
    writer.finish().unwrap();
    bytes
}

#[test]
fn an_array_gives_the_world_its_shape_in_either_order_and_any_precision() {
    let (folder, cells) = (Folder::new(), [0.0, 0.25, 0.5, 0.75, 1.0, 0.125]);
    folder.write("c.npy", array(&[2, 3], npyz::Order::C, &cells));
    folder.write(
        "f.npy",
        array(&[2, 3], npyz::Order::Fortran, &[0, 3, 1, 4, 2, 5].map(|i| f64::from(cells[i]))),
    );
    for name in ["c.npy", "f.npy"] {
        folder.ok(&format!(
            "run orbium --set start.file={name} --steps 0 --out out.npy --out out.csv"
        ));
        assert_eq!(folder.array::<f32>("out.npy"), (vec![2, 3], cells.to_vec()));
    }
    assert!(
        folder.text("out.csv").starts_with("x,y,channel_0\n0,0,0\n1,0,0.25\n2,0,0.5\n0,1,0.75\n")
    );
}

#[test]
fn channels_and_three_dimensions_continue_exactly_from_an_array() {
    let folder = Folder::new();
    let solid = "orbium --set start.noise=1 --set world.size=[20,18,16] --set rules.radius=4";
    for (world, shape) in
        [("flow --set world.size=[70,60]", vec![2, 60, 70]), (solid, vec![16, 18, 20])]
    {
        folder.ok(&format!("run {world} --steps 2 --out a.npy --out a.toml"));
        assert_eq!(folder.array::<f32>("a.npy").0, shape);
        folder.ok("run a.npy --set rules.update=flow --steps 0 --out b.npy");
        assert!(folder.read("a.npy") == folder.read("b.npy"));
        assert_eq!(
            folder.hash("a.toml --set start.file=a.npy --steps 2"),
            folder.hash("a.toml --steps 4")
        );
    }
}

/// An array as the format's description lays it out.
fn laid_out(version: u8, kind: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'shape': (1, 2), 'fortran_order': False, 'descr': '{kind}'}}");
    let length = &125_u32.to_le_bytes()[..if version == 1 { 2 } else { 4 }];
    [b"\x93NUMPY", &[version, 0][..], length, format!("{header:124}\n").as_bytes(), data].concat()
}

#[test]
fn an_array_may_have_any_version_byte_order_and_kind_of_whole_number() {
    let folder = Folder::new();
    for (version, kind, one) in [
        (1, ">f4", &1_f32.to_be_bytes()[..]),
        (2, ">f8", &1_f64.to_be_bytes()),
        (3, "<f4", &1_f32.to_le_bytes()),
        (1, "|b1", &[1]),
        (1, ">i2", &[0, 1]),
        (1, "<u2", &[1, 0]),
        (1, "<u4", &[1, 0, 0, 0]),
        (1, ">u8", &1_u64.to_be_bytes()),
    ] {
        folder.write("a.npy", laid_out(version, kind, &[&vec![0; one.len()], one].concat()));
        folder.ok("run orbium --set start.file=a.npy --steps 0 --out b.npy");
        let written = folder.read("b.npy");
        let (header, data) = written.split_at(written.len() - 8);
        assert_eq!(data, [0_f32, 1.0].map(f32::to_le_bytes).as_flattened(), "{kind}");
        assert!(header.starts_with(b"\x93NUMPY\x01\x00") && header.ends_with(b"\n"));
        assert_eq!(header.len() % 64, 0);
    }
    folder.write("a.npy", laid_out(1, "<c8", &[0; 16]));
    folder.refuses("run a.npy", &["a.npy", "<c8", "float32"]);
    folder.write("a.npy", laid_out(1, "}', 'x': [[[[[[[[", &[]));
    folder.refuses("run a.npy", &["a.npy", "plain array"]);
}

#[test]
fn a_wrong_array_is_refused() {
    let folder = Folder::new();
    let whole = array(&[2, 2], npyz::Order::C, &[0.5_f32; 4]);
    let huge =
        String::from_utf8_lossy(&whole[10..]).replace("(2, 2, ), }        ", "(16000, 16000, ), }");
    for (bytes, set, words) in [
        (whole.clone(), "--set world.size=[3,2]", &["[2, 2]", "[2, 3]"][..]),
        (array(&[2, 2], npyz::Order::C, &[0.0, f32::NAN, 0.0, 0.0]), "", &["[1, 0]", "NaN"]),
        (array(&[2, 2], npyz::Order::C, &[255_i32; 4]), "", &["255"]),
        (array(&[4], npyz::Order::C, &[0.5_f32; 4]), "", &["shape"]),
        ([&whole[..10], huge.as_bytes()].concat(), "", &["too short"]),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec(), "", &["header"]),
        (b"cells".to_vec(), "", &["no .npy"]),
    ] {
        folder.write("a.npy", bytes);
        folder.refuses(&format!("run a.npy {set}"), &[&["a.npy"], words].concat());
    }
}

#[test]
fn a_run_until_settled_stops_on_an_empty_world_and_never_on_a_glider_or_an_oscillator() {
    let folder = Folder::new();
    for (world, steps, verdict) in [
        ("orbium --set rules.kernels[0].mu=0.5", 120, "empty"),
        ("life --set start.cells=['2o$2o!']", 120, "still"),
        ("life --set start.cells=['3o!']", 500, "alive"),
        ("orbium", 500, "alive"),
    ] {
        let summary = folder.json(&format!("run {world} --until-settled --steps 500"));
        assert_eq!(
            (&summary["steps"], &summary["metrics"]["verdict"]),
            (&steps.into(), &verdict.into()),
            "{world}"
        );
    }
}

#[test]
fn a_creature_is_rescaled_for_another_radius() {
    let metrics = &Folder::new().json("run orbium --set rules.radius=26 --steps 200")["metrics"];
    assert!((metrics["mass"].as_f64().unwrap() / 4.0 - 73.0).abs() < 2.0, "{metrics}");
}

#[test]
fn a_catalogue_is_listed_and_picked_from_and_a_creature_goes_back_into_one() {
    let folder = Folder::new();
    let entries = [
        (Preset::Orbium, "Orbium one"),
        (Preset::Gyrorbium, "Orbium\u{1b}[2J two"),
        (Preset::Scutium, "Shield"),
    ];
    let entries = entries.map(|(preset, name)| preset.creature().to_chan(name).unwrap());
    folder.write("zoo.json", format!("\u{feff}[{}]", entries.join(",")));
    let listing = folder.ok("list zoo.json");
    assert!(
        listing.lines().count() == 3 && listing.contains("Shield") && !listing.contains('\u{1b}')
    );
    folder.refuses("run zoo.json --pick orbium", &["2 creatures", "Orbium one"]);
    folder.refuses("run zoo.json", &["3 creatures"]);
    let hash = folder.hash("scutium --steps 9");
    assert_eq!(folder.hash("zoo.json --pick shield --steps 9"), hash);
    folder.ok("run zoo.json --pick 2 --steps 0 --out find.json");
    assert_eq!(folder.hash("find.json --steps 9"), hash);
    folder.refuses("run flow --steps 1000000000 --out flow.json", &["flow.json", "classic"]);
}
