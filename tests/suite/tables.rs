//! Particle CSVs and pasted matrices.

use proptest::prelude::*;
use rotifer_core::Matrix;
use rotifer_scene::{Assignment, parse_matrix};
use rotifer_sim::Simulation;

use crate::support::{Folder, SMALL_WORLDS, as_arguments, rows, scene, seeded};

const CLEAN: &str = "x,y,vx,vy,species\n10.5,20,0,0,1\n1000.25,3,0,0,0\n";
const RUN: &str = "custom --set start.file=p.csv --steps 0";

#[test]
fn a_particle_file_as_people_save_it_gives_the_same_world() {
    let folder = Folder::new();
    folder.write("p.csv", CLEAN);
    let hash = folder.hash(RUN);
    let utf16 =
        ['\u{feff}'].into_iter().chain(CLEAN.chars()).flat_map(|c| (c as u16).to_le_bytes());
    let texts = [
        "x;y;vx;vy;species\n10,5;20;0;0;1\n1000,25;3;0;0;0",
        "\u{feff}x\ty\tvx\tvy\tcolor\r\n10.5\t2.0E1\t0\t0\t1.0\r\n1000.25\t3\t0\t0\t0\r\n",
        "Species, Y, X\r1, 20, 10.5\r0, 3, 1000.25\r",
        "My world, saved as x, y\n\n,x,note,y,species\n0,10.5,\"a, b\",20,1\n,,,,\n\n1,1000.25,,3,0,\n",
        "```csv\nx,y,species\n10.5,20,1\n# the second\n1000.25,3,0\n```",
        "sep=;\n\"x\";\"y\";\"type\"\n\"10.5\";\"20\";\"1\"\n\"1000.25\";\"3\";\"0\"\n",
        "Pos X (m),y_position,Vel.X [m/s],v_y,Species ID\n10.5,20,0,0,1\n1000.25,3,0,0,0\n",
        "# x y vx vy species\n  1.05e+01   20 0 0 1\n1000.25    3 0 0 0\n",
    ];
    for variant in texts.map(|text| text.as_bytes().to_vec()).into_iter().chain([utf16.collect()]) {
        folder.write("p.csv", &variant);
        assert_eq!(folder.hash(RUN), hash, "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn a_particle_file_that_is_wrong_or_ambiguous_is_refused_at_its_line() {
    let folder = Folder::new();
    for (text, words) in [
        ("x,y,species\r\n1,2,0\r\n\r\n1,2,5\r\n", &["p.csv:4", "species", "0 to 4"][..]),
        ("x,y,species\n1,2,0.5\n", &["p.csv:2", "whole"]),
        ("x,y,species\n1,nan,0\n", &["p.csv:2", "y", "finite"]),
        ("x,y,species\n#N/A,2,0\n", &["p.csv:2", "#N/A"]),
        ("x,y,species,note\n1,2,0,\"open\n3,4,0,\n", &["p.csv:2", "quote"]),
        ("x,y,species\n1,,0\n", &["p.csv:2", "y", "not a number"]),
        ("x,y,species\n1,5,2,5,0\n", &["p.csv:2", "5 cells"]),
        ("x;y;species\n1.5;1,200;0\n", &["p.csv:2", "thousands"]),
        ("title\nx,y,vx,species\n", &["p.csv:2", "`vy`"]),
        ("x,y,z,species\n", &["`z`", "world.size"]),
        ("x,y,vx,vy,vz,species\n", &["`vz`", "world.size"]),
        ("x,y,speed,angle,species\n", &["p.csv:1", "`speed`", "`vx`"]),
        ("x,y,dx,dy,species\n", &["`dx`", "`vx`"]),
        ("x,y,v_x,species\n", &["`vy`"]),
        ("frame,x,y,species\n0,1,1,0\n1,2,1,0\n", &["p.csv:3", "frame", "trajectory"]),
        ("x,y,species\n1,2,red\n1,2,1\n", &["p.csv:3", "by name"]),
        ("x,y,species\n1,2,0\n1,2,red\n", &["p.csv:3", "not a number"]),
        ("x,y,species\n1,2,red\n1,2,#N/A\n", &["p.csv:3", "#N/A"]),
        ("x,y,X,species\n", &["two columns"]),
        ("1,2,0,0,1\n", &["p.csv", "header"]),
    ] {
        folder.write("p.csv", text);
        folder.refuses(&format!("run {RUN}"), words);
    }
}

#[test]
fn rows_keep_their_order_through_a_run() {
    let folder = Folder::new();
    let far_apart = (0..40).map(|index| {
        format!("{},{},0,0,{}\n", (index * 7 % 10) * 150, (3 - index / 10) * 150, index % 5)
    });
    folder.write("p.csv", far_apart.fold("x,y,vx,vy,species\n".to_owned(), |all, row| all + &row));
    folder.ok("run custom --set start.file=p.csv --steps 3 --out q.csv");
    assert_eq!(folder.text("q.csv"), folder.text("p.csv"));
}

#[test]
fn an_exported_state_reads_back_exactly() {
    let folder = Folder::new();
    for world in [SMALL_WORLDS[0], SMALL_WORLDS[1], SMALL_WORLDS[3]] {
        folder.ok(&format!(
            "run {} --steps 20 --out a.csv --out a.npy --out a.toml",
            as_arguments(world)
        ));
        for file in ["a.csv", "a.npy"] {
            folder.ok(&format!("run a.toml --set start.file={file} --steps 0 --out b.csv"));
            assert_eq!(folder.text("b.csv"), folder.text("a.csv"), "{world} from {file}");
        }
    }
    assert_eq!(folder.array::<f64>("a.npy"), (vec![60, 5], rows(&folder.text("a.csv")).concat()));
    assert_eq!(folder.json("run a.csv --steps 0")["system"], "field");
}

#[test]
fn a_matrix_as_people_paste_it_is_the_same_matrix() {
    let clean = Matrix::from_rows(&[[0.5, -0.25], [1.0, 0.0]]).unwrap();
    for text in [
        "0.5\t-0.25\n1\t0\n",
        "\u{feff}0,5;-0,25\r\n\r\n1;0;\r\n",
        "0,5 −0,25\n1 0",
        "0.5, -0.25,\n1, 0",
        "My 2 species\n  .5   -2.5E-1\n  +1   0.0\n",
        "matrix = [\n  [0.5, -0.25],\n  [1, 0],\n]",
        "[[0.5,-0.25],[1,0]]",
        "array([[ 0.5 ,\n -0.25],\n [1., 0.]], dtype=float32)",
        ",0,1\n0,0.5,-0.25\n1,1,0",
        "```\n0.5 -0.25\n1 0\n```",
        "[[ 0.5  -0.25]\n [ 1.    0.  ]]",
        "float matrix[2][2] = {\n  {0.5f, -0.25f}, // red\n  {1.f, 0.f}\n};",
        "matrix = [  # rows [0] and [1]\n  [0.5, -0.25],  #red\n  [1, 0],  #blue\n]",
        "np.array([(0.5, -0.25), (1, 0)])",
        "| 0 | 1 |\n|:--|--:|\n| 0.5 | -0.25 |\n| 1 | 0 |",
        "|   | 0 | 1 |\n|---|---|---|\n| 0 | 0.5 | -0.25 |\n| 1 | 1 | 0 |",
        "from,blue,red\nred,-0.25,0.5\nblue,0,1",
        ",red,blue\nred,0.5,-0.25\nblue,1,0",
    ] {
        assert_eq!(parse_matrix(text).as_ref(), Ok(&clean), "{text}");
    }
}

#[test]
fn a_matrix_that_is_not_square_is_refused_and_never_shrunk() {
    for text in [
        "1,2,3\n4,5,6",
        "1 2\n3 4\n5 6",
        "1\t2\n3",
        "1;2;3",
        "1,2,3\n4",
        "1,2\n3,x",
        "1,x\n3,4",
        "1 nan\n3 4",
        "nan 1\n3 4\n5 6",
        "1,,2\n3,4,5\n6,7,8",
        "",
    ] {
        assert!(parse_matrix(text).is_err(), "{text}");
    }
    for (text, cell) in [("n/a\t1\n2\t3", "n/a"), ("NaN,1\n2,3", "NaN"), ("1;(2)\n3;4", "(2)")] {
        let problem = parse_matrix(text).unwrap_err().problem;
        assert_eq!(problem, format!("line 1: {cell:?} is not a number"));
    }
}

#[test]
fn an_invalid_cell_between_brackets_is_reported_at_its_own_line() {
    let problem = parse_matrix("m = [\n [1, 2], // a\n [3,\n x]\n]").unwrap_err().problem;
    assert_eq!(problem, "line 4: \"x\" is not a number");
}

#[test]
fn species_names_are_numbered_in_order_of_first_appearance() {
    let directory = Folder::new();
    directory.write(
        "p.csv",
        "x,y,type\n1,1,Pr\u{e9}y\n2,1,hunter\n3,1, pre\u{301}y.\n4,1,#00ff00\n5,1,Na\n",
    );
    directory.ok("run p.csv --steps 0 --out out.csv");
    let species: Vec<_> = rows(&directory.text("out.csv")).iter().map(|row| row[4]).collect();
    assert_eq!(species, [0.0, 1.0, 0.0, 2.0, 3.0]);
    let lines: String = (0..257).map(|index| format!("1,1,s{index}\n")).collect();
    directory.write("p.csv", format!("x,y,type\n{lines}"));
    directory.refuses("run p.csv", &["p.csv:258", "256"]);
}

#[test]
fn ignored_columns_are_reported() {
    let directory = Folder::new();
    let read_notice = |text: &str| {
        directory.write("p.csv", text);
        String::from_utf8(directory.command(&format!("run {RUN}")).output().unwrap().stderr)
            .unwrap()
    };
    let notice = read_notice(",id,x,y,mass,species,color\n0,7,1,1,2.5,0,red\n");
    assert_eq!(notice.trim(), "note: p.csv: ignoring 2 column(s): `mass`, `color`");
    let sweep = "sweep p.csv --vary rules.friction=0.5 --seeds 1 --steps 1 --out s";
    let stderr = directory.command(sweep).output().unwrap().stderr;
    assert!(String::from_utf8(stderr).unwrap().contains(notice.trim()));
    assert_eq!(read_notice(CLEAN), "");
}

#[test]
fn negative_coordinates_are_shifted_unless_the_scene_has_its_own_periodic_world() {
    let directory = Folder::new();
    directory.write("p.csv", "x,y,vx,vy,species\n-20.5,10,-1,0,0\n30,-0.25,0,2,0\n");
    directory.write("f.csv", "x,y,vx,vy,hue\n-20.5,10,-1,0,0\n30,-0.25,0,2,0\n");
    let [shifted, touching_walls, wrapped] = [
        [[0.5, 11.0], [51.0, 0.75]],
        [[0.0, 10.25], [50.5, 0.0]],
        [[1579.5, 10.0], [30.0, 999.75]],
    ];
    for (source, [[x0, y0], [x1, y1]]) in [
        ("p.csv --out p.toml", shifted),
        ("p.toml", shifted),
        ("f.csv", shifted),
        ("custom --set start.file=p.csv --set start.offset=[21,1]", shifted),
        ("custom --set start.file=p.csv --set world.boundary=bounce", touching_walls),
        ("custom --set start.file=p.csv --set world.boundary=clamp", touching_walls),
        ("custom --set start.file=p.csv", wrapped),
    ] {
        directory.ok(&format!("run {source} --steps 0 --out out.csv"));
        let expected = [[x0, y0, -1.0, 0.0, 0.0], [x1, y1, 0.0, 2.0, 0.0]];
        assert_eq!(rows(&directory.text("out.csv")), expected, "{source}");
    }
    directory.refuses("run p.csv --set start.offset=[1]", &["start.offset", "2 finite numbers"]);
}

#[test]
fn an_exported_array_of_particles_is_a_source() {
    let directory = Folder::new();
    for (world, system) in [(0, "particles"), (1, "particles"), (3, "field")] {
        let world = as_arguments(SMALL_WORLDS[world]);
        directory.ok(&format!("run {world} --steps 5 --out a.csv --out a.npy"));
        assert_eq!(directory.json("run a.npy --steps 0 --out b.csv")["system"], system);
        assert_eq!(directory.text("b.csv"), directory.text("a.csv"), "{world}");
    }
}

fn cell() -> impl Strategy<Value = String> {
    let odd = [
        "", " 1", "1 ", "+.5", "2.", "1e", "1,5", "\"7\"", "# ", "nan", "-inf", "1e99", "0x1",
        "1_0",
    ];
    prop_oneof![
        6 => (0.0..1000.0).prop_map(|x: f64| x.to_string()),
        2 => (0.0..1000.0_f32).prop_map(|x: f32| format!("{x:E}")),
        1 => prop::sample::select(odd.to_vec()).prop_map(String::from),
    ]
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn only_a_square_of_numbers_is_a_matrix(
        (rows, columns) in (1..5_usize, 1..5_usize),
        entries in prop::collection::vec(-1.0..1.0_f32, 16),
        separator in prop::sample::select(&["\t", ";", ", ", " "][..]),
    ) {
        let numbers: Vec<&[f32]> = entries.chunks(columns).take(rows).collect();
        let line = |row: &&[f32]| row.iter().map(|x| format!("{x:?}")).collect::<Vec<_>>().join(separator);
        let text = numbers.iter().map(line).collect::<Vec<_>>().join("\n");
        prop_assert_eq!(parse_matrix(&text).ok(), Matrix::from_rows(&numbers).ok());
    }

    #[test]
    fn one_bad_cell_is_named_and_never_read_past(
        side in 2..5_usize,
        place in 0..16_usize,
        bad in prop::sample::select(&["NaN", "inf", "n/a", "(2)", "2x"][..]),
        separator in prop::sample::select(&["\t", ";", ",", ", "][..]),
    ) {
        let mut cells: Vec<_> = (0..side * side).map(|number| number.to_string()).collect();
        let place = place % cells.len();
        cells[place] = bad.into();
        let lines: Vec<_> = cells.chunks(side).map(|row| row.join(separator)).collect();
        let problem = parse_matrix(&lines.join("\n")).map_err(|error| error.problem);
        prop_assert_eq!(problem, Err(format!("line {}: {bad:?} is not a number", place / side + 1)));
    }

    /// A remark at the end sends a table the careful way, through the `csv` crate.
    #[test]
    fn the_quick_way_through_a_table_agrees_with_the_careful_one(
        cells in prop::collection::vec([cell(), cell(), cell()], 0..4),
        separator in prop::sample::select(&[",", ";", "\t", " "][..]),
        end in prop::sample::select(&["\n", "\r\n", "\r"][..]),
    ) {
        let lines = cells.iter().map(|[note, y, x]| [note, y, x, "1"].join(separator));
        let header = ["note", "y", "x", "species"].join(separator);
        let text: String = [header].into_iter().chain(lines).map(|line| line + end).collect();
        let folder = Folder::new();
        let change = Assignment::new("start.file", folder.path("p.csv")).unwrap();
        let scene = scene("custom").with(&[change]).unwrap();
        let [quick, careful] = [text.clone(), text + "# remark"].map(|text| {
            folder.write("p.csv", text);
            Simulation::new(scene.clone()).map(|world| world.state_hash()).map_err(|e| e.to_string())
        });
        prop_assert_eq!(quick, careful);
    }
}

#[test]
fn a_table_by_itself_gets_a_world_that_holds_it_and_a_trajectory_is_no_table() {
    let folder = Folder::new();
    for world in ["soup --set world.size=[5000,3200]", "ecosystem-large"] {
        folder.ok(&format!("run {world} --steps 1 --out a.csv --trajectory t.csv"));
        folder.ok("run a.csv --steps 0 --out b.csv");
        assert!(folder.text("a.csv") == folder.text("b.csv"), "{world}");
        folder.refuses("run t.csv", &["t.csv:", "trajectory"]);
    }
}

#[test]
fn a_long_table_keeps_its_rows_on_any_threads_and_a_fault_keeps_its_line() {
    let folder = Folder::new();
    let lines =
        (0..70_000).map(|row| format!("{}.25,{},0,-0.5,{}\n", row % 1000, row / 70, row % 5));
    let text = lines.fold("x,y,vx,vy,species\n".to_owned(), |all, line| all + &line);
    folder.write("p.csv", &text);
    folder.ok(&format!("run {RUN} --threads 2 --out q.csv"));
    assert!(folder.text("q.csv") == text);
    folder.write("p.csv", (text + "1,1,0,0,9\n").replace('\n', "\r\n"));
    folder.refuses(&format!("run {RUN}"), &["p.csv:70002", "species"]);
}

#[test]
fn rows_keep_their_ids_and_their_order_when_some_are_gone() {
    let folder = Folder::new();
    folder.write("p.csv", "x,y,species\n900,800,0\n500,500,1\n100,200,2\n700,10,3\n");
    let gone = "--set edits=[{step=0,remove={at=[500,500],radius=9}}]";
    folder.ok(&format!("run custom --set start.file=p.csv {gone} --steps 1 --trajectory t.csv"));
    assert!(
        folder.text("t.csv").ends_with("1,0,900,800,0,0,0\n1,2,100,200,0,0,2\n1,3,700,10,0,0,3\n")
    );
}

#[test]
fn the_export_of_an_emptied_world_opens_again() {
    let folder = Folder::new();
    for world in ["soup", "ecosystem"] {
        let emptied = "--set edits=[{step=0,remove={at=[1,1],radius=1e4}}]";
        folder.ok(&format!("run {world} {emptied} --steps 0 --out a.csv --out a.npy"));
        for source in ["a.csv".into(), format!("{world} --set start.file=a.npy")] {
            let summary = folder.json(&format!("run {source} --steps 60 --out a.png --size 8x8"));
            assert_eq!(summary["metrics"]["particles"], 0, "{source}");
        }
    }
}
