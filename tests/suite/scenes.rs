use rotifer_core::{Generator, PerPair, Rules};
use rotifer_scene::{Assignment, Start, System};

use crate::support::{Folder, SMALL_WORLDS, as_arguments, assignments, parse, scene};

fn rules(words: &str) -> Rules {
    let System::Particles(scene) = scene(words).system else { panic!("{words}") };
    scene.rules
}

#[test]
fn only_the_system_is_needed() {
    for (system, size) in
        [("particles", [1600.0, 1000.0]), ("lenia", [128.0; 2]), ("field", [28.0; 2])]
    {
        assert_eq!(parse(&format!("system = '{system}'")).system.size(), size);
    }
    let System::Particles(default) = parse("system = 'particles'").system else { panic!() };
    assert_eq!(default.rules.matrix, Generator::Random.matrix(5, 42).unwrap());
    assert_eq!(default.start, Start::Recipe(rotifer_core::Start::default()));
}

#[test]
fn spelling_and_the_form_of_numbers_do_not_matter() {
    let clean = "system = 'particles'\nseed = 7\n[world]\nsize = [100, 100]\nboundary = 'bounce'\n\
                 [start]\ncount = 100\n[rules]\nlaw = 'soft-core'\nradius = 10\nmax_speed = 3\nmatrix = [[1]]";
    let loose = "SYSTEM = 'Particles'\r\nSeed = 7.0\r\n\r\n[World]\r\nsize = 100.0\r\nboundary = 'Bounce'\r\n\
                 [Start]\rcount = 1e2\r[rules]\r\nLaw = 'Soft_Core'\r\nradius = 10.0\r\nmax-speed = '3'\r\nmatrix = [[1.0]]";
    assert_eq!(parse(loose).to_toml(), parse(clean).to_toml());
    let lenia = |kernel| parse(&format!("system = 'lenia'\n[[rules.kernels]]\n{kernel}")).to_toml();
    assert_eq!(
        lenia("core = 'Gaussian'\ngrowth = 'STEP'\nsource = 0.0"),
        lenia("core = 'gaussian'\ngrowth = 'step'")
    );
}

#[test]
fn seeds_have_64_bits() {
    let written =
        scene("ecosystem seed=18446744073709551615 rules.table_key=9223372036854775808").to_toml();
    let read = parse(&written);
    let System::Field(field) = &read.system else { panic!() };
    assert_eq!((read.seed, field.rules.table_key), (u64::MAX, 1 << 63));
}

#[test]
fn a_key_reaches_into_an_array_however_the_scene_gives_it() {
    let mut expected = Generator::Random.matrix(6, 3).unwrap();
    expected[(5, 1)] = 0.125;
    assert_eq!(rules("foundation rules.matrix[5][1]=0.125 seed=3").matrix, expected);

    let PerPair::Each(radii) = rules("custom rules.radius[0][1]=50").radius else { panic!() };
    assert_eq!((radii[(0, 1)], radii[(1, 0)]), (50.0, 100.0));
    assert_eq!(scene("galaxy world.size[1]=800").system.size(), [1600.0, 800.0]);

    let lenia =
        parse("system = 'lenia'").with(&assignments("rules.kernels[0].sigma=0.017")).unwrap();
    assert_eq!(lenia.get("rules.kernels[0].sigma"), Some(0.017.into()));
}

#[test]
fn keys_that_depend_on_an_assigned_one_follow_it() {
    let (five, seven) = (rules("galaxy").matrix, rules("galaxy rules.species=7").matrix);
    assert_eq!((seven.species(), seven[(4, 0)]), (7, five[(4, 0)]));
    assert_eq!(rules("snakes rules.matrix=chase").matrix, Generator::Chase.matrix(8, 42).unwrap());
    assert_eq!(rules("foundation rules.matrix=[[1,0],[0,1]]").species(), 2);
    assert!(rules("foundation rules.law=constant").parameters.is_empty());
    assert_eq!(rules("foundation rules.law=two-zone").parameters, rules("foundation").parameters);
    assert_eq!(scene("field-chase start.count=5").get("start.particles"), None);
    assert_eq!(scene("galaxy system=field").system, scene("ecosystem").system);
}

#[test]
fn a_start_file_is_relative_to_its_scene_wherever_that_is_written() {
    let folder = Folder::new();
    folder.write("a/start.csv", "x,y,species\n1,2,0\n30,40,1\n");
    folder.write("a/scene.toml", "system = 'particles'\n[start]\nfile = 'start.csv'");
    folder.write("b/keep", "");
    let hash = folder.hash("a/scene.toml --steps 5 --out b/copy.toml");
    assert!(folder.text("b/copy.toml").contains(r#""../a/start.csv""#));
    assert_eq!(folder.hash("b/copy.toml --steps 5"), hash);
    assert_eq!(folder.hash("b/copy.toml --set start.file=a/start.csv --steps 5"), hash);
}

#[test]
fn threads_and_vector_instructions_do_not_change_a_result() {
    let folder = Folder::new();
    for world in ["galaxy", "ecosystem-large"].into_iter().chain(SMALL_WORLDS) {
        let run = format!("{} --steps 10", as_arguments(world));
        let hash = folder.hash(&format!("{run} --threads 1"));
        assert_eq!(folder.hash(&format!("{run} --threads 7")), hash, "{world}");
        if !world.starts_with("orbium") {
            let scalar =
                folder.command(&format!("run {run}")).env("ROTIFER_SIMD", "scalar").output();
            assert!(String::from_utf8(scalar.unwrap().stdout).unwrap().contains(&hash), "{world}");
        }
    }
}

#[test]
fn a_registered_law_works_in_scenes_with_its_parameters() {
    let folder = Folder::new();
    let run = "soup --set start.count=300 --steps 10 --set rules.law=arch";
    let hash = folder.hash(&format!("{run} --set rules.stiffness=2 --out arch.toml"));
    assert_ne!(folder.hash(run), hash);
    assert_eq!(folder.hash("arch.toml --steps 10"), hash);
    folder.refuses("run arch.toml --set rules.stiffness=11", &["rules.stiffness", "0 to 10"]);
    folder.refuses("run --set rules.law=arc", &["rules.law", "two-zone", "arch"]);
}

#[test]
fn the_summary_has_what_scripts_rely_on() {
    let summary = Folder::new().json("run --steps 3 --distributions");
    assert_eq!([&summary["system"], &summary["backend"]], ["particles", "cpu"]);
    assert_eq!(summary["steps"], 3);
    assert!(summary["step_seconds"].as_f64().unwrap() > 0.0);
    for name in
        ["clusters", "mean_speed", "speed_diversity", "stability", "kinetic_energy", "momentum_y"]
    {
        assert!(summary["metrics"][name].is_number(), "{name}");
    }
    // Three steps leave the particles nearly uniform.
    let outermost = &summary["distributions"]["pair_correlation"][49];
    assert_eq!(outermost[0], 198.0);
    assert!((outermost[1].as_f64().unwrap() - 1.0).abs() < 0.1);
}

#[test]
fn an_assignment_never_drops_a_start_file_by_the_way() {
    let folder = Folder::new();
    folder.ok("run --set start.count=10 --steps 0 --out p.csv --out p.npy");
    folder.refuses("run p.csv --set start.speed=30", &["start.speed", "start.file"]);
    assert_eq!(
        folder.json("run p.npy --set system=particles --steps 0")["metrics"]["particles"],
        10
    );
}

#[test]
fn a_key_reaches_into_arrays_that_only_defaults_hold() {
    assert_eq!(
        scene("orbium rules.kernels[0].rings[0]=0.5").get("rules.kernels[0].rings[0]"),
        Some(0.5.into())
    );
    assert_eq!(scene("shoals start.shares[1]=3").get("start.shares"), Some(vec![1.0, 3.0].into()));
    assert_eq!(scene("orbium start.creature=life").get("start.radius"), Some(2.0.into()));
}

#[test]
fn numbers_are_written_with_the_digits_of_their_own_precision() {
    let written = |change: Result<Assignment, _>| change.unwrap().value().to_string();
    assert_eq!(
        written(Assignment::new("a", [0.3_f32, 1e-7, f32::INFINITY])),
        "[0.3, 0.0000001, inf]"
    );
    assert_eq!(written(Assignment::new("a", f64::from(0.3_f32))), "0.30000001192092896");
    // TOML's integers have 64 bits with a sign.
    assert_eq!(
        written(Assignment::new("a", [(1_u64 << 63) - 1, 1 << 63])),
        r#"[9223372036854775807, "9223372036854775808"]"#
    );
}
