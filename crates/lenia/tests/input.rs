//! Patterns, edits and curves that come from outside, good and bad.

use std::f64::consts::FRAC_PI_2;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rotifer_lenia::{
    Core, Error, Growth, Growths, Parameter, Pattern, Pose, Preset, Rules, World, reference,
};
use rotifer_math::Number;

fn levels(pattern: &Pattern) -> Vec<u8> {
    pattern.cells().iter().map(|cell| (cell * 255.0).round() as u8).collect()
}

fn assert_says<T: std::fmt::Debug>(result: Result<T, Error>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn cell_strings_decode() {
    let cases: [(&str, &[usize], &[u8]); 4] = [
        ("bo$2bo$3o!", &[3, 3], &[0, 255, 0, 0, 0, 255, 255, 255, 255]),
        ("2.A$pAyO2$X!", &[3, 4], &[0, 0, 1, 25, 255, 0, 0, 0, 0, 24, 0, 0]),
        ("A$!", &[1, 2], &[1, 0]),
        ("A2%B!", &[1, 1, 3], &[1, 0, 2]),
    ];
    for (text, size, cells) in cases {
        let pattern = Pattern::decode(&[text]).unwrap();
        assert_eq!((pattern.size(), &levels(&pattern)[..]), (size, cells));
    }
}

#[test]
fn broken_cell_strings_name_the_place() {
    for (text, words) in [
        ("AB C!", "character 3 of the cell string: ' '"),
        ("AyX!", "character 2 of the cell string: two-letter"),
        ("Ap", "two-letter"),
        ("A1000000000000B!", "character 2 of the cell string: a run length"),
        ("999999999999999999999999999$!", "a run length"),
        ("0A!", "a run length"),
        ("A3!", "nothing to repeat"),
        ("AB", "`!` is missing"),
        ("A!B", "more after"),
        ("A#B!", "only 2D and 3D"),
        ("1000000A1000000$!", "within the limit of 268435456 cells"),
    ] {
        assert_says(Pattern::decode(&[text]), words);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn encoding_then_decoding_gives_the_same(
        size in prop::collection::vec(1..6_usize, 2..=3),
        channels in 1..4_usize,
        values in prop::collection::vec(prop_oneof![Just(0), Just(255), any::<u8>()], 400),
    ) {
        prop_assume!(size.get(2) != Some(&1));
        let cells = values.iter().take(size.iter().product::<usize>() * channels);
        let cells = cells.map(|&level| f32::from(level) / 255.0).collect();
        let pattern = Pattern::new(&size, channels, cells).unwrap();
        prop_assert_eq!(Pattern::decode(&pattern.encode().unwrap()).unwrap(), pattern);
    }

    #[test]
    fn any_text_decodes_or_is_refused(text in "([0-9]{0,2}[.boA-Cpy$%# é]){0,8}!?") {
        if let Ok(pattern) = Pattern::decode(&[text]) {
            prop_assert!(pattern.cells().iter().all(|cell| (0.0..=1.0).contains(cell)));
        }
    }

    #[test]
    fn what_is_stamped_anywhere_is_cut_out_whole(x in -99..99_i32, y in -99..99_i32) {
        let pattern = Pattern::decode(&["A.B$3.$C.D!"]).unwrap();
        let mut world = World::new(&[9, 8], Rules::life()).unwrap();
        world.stamp(&pattern, &Pose::at(x.into(), y.into(), 0.0)).unwrap();
        prop_assert_eq!(world.pattern(), pattern);
    }
}

#[test]
fn poses_turn_the_way_that_they_say() {
    let arrow = Pattern::decode(&["3.$3.$3.%3.$.oo$3.%3.$3.$3.!"]).unwrap();
    let upright = Pose { centre: [4.0; 3], ..Pose::default() };
    for (pose, tip) in [
        (upright, [4.5, 4.0, 4.0]),
        (Pose { angle: FRAC_PI_2, ..upright }, [4.0, 4.5, 4.0]),
        (Pose { tilt: FRAC_PI_2, ..upright }, [4.0, 4.0, 4.5]),
        (Pose { roll: 1.0, angle: FRAC_PI_2, smooth: false, ..upright }, [4.0, 4.5, 4.0]),
    ] {
        let mut world = World::new(&[9, 9, 9], Rules::life()).unwrap();
        world.stamp(&arrow, &pose).unwrap();
        let miss = world.displacement(world.centroid().unwrap(), tip);
        assert!(miss.iter().all(|miss| miss.abs() < 1e-6), "{pose:?}: {miss:?}");
    }
}

#[test]
fn bad_rules_name_their_key() {
    type Spoil = fn(&mut Rules);
    let cases: [(Spoil, &str); 13] = [
        (|rules| rules.kernels[0].sigma = 0.0, "rules.kernels[0].sigma"),
        (|rules| rules.kernels[0].mu = f64::NAN, "rules.kernels[0].mu"),
        (|rules| rules.kernels[0].rings = vec![1.0, -1.0], "rules.kernels[0].rings[1]"),
        (|rules| rules.kernels[0].rings = vec![0.0], "rules.kernels[0].rings"),
        (|rules| rules.kernels[0].growth = "bell".into(), "rules.kernels[0].growth"),
        (|rules| rules.kernels[0].target = 1, "rules.kernels[0].target"),
        (|rules| rules.kernels[0].core = Core::Bumps, "rules.kernels[0].centres"),
        (|rules| rules.kernels.clear(), "rules.kernels"),
        (|rules| rules.radius = 1.0, "rules.radius"),
        (|rules| rules.radius = 2000.0, "rules.radius"),
        (|rules| rules.dt = f64::INFINITY, "rules.dt"),
        (|rules| rules.channels = 0, "rules.channels"),
        (|rules| rules.flow.spread = 0.0, "rules.flow.spread"),
    ];
    for (spoil, expected) in cases {
        let mut rules = Rules::default();
        spoil(&mut rules);
        match World::new(&[16, 16, 16], rules) {
            Err(Error::Invalid { key, .. }) => assert_eq!(key, expected),
            other => panic!("{expected}: {other:?}"),
        }
    }
}

#[test]
fn bad_sizes_cells_and_edits_are_refused() {
    let new = |size: &[usize]| World::new(size, Rules::default());
    assert_says(
        new(&[16_385, 16_384]),
        "world.size is [16385, 16384], but must be within the limit",
    );
    assert_says(new(&[usize::MAX, usize::MAX]), "within the limit");
    assert_says(new(&[64, 0]), "world.size[1] is 0, but must be from 1 to");
    assert_says(new(&[64]), "[width, height]");

    let mut world = new(&[3, 2]).unwrap();
    assert_says(world.set_cells(&[0.0; 5]), "is 5, but must be 6");
    assert_says(
        world.set_cells(&[0.0, 0.0, 0.0, 0.0, f32::NAN, 0.0]),
        "[1, 1] of channel 0 is NaN",
    );
    assert_says(world.set_cells(&[1.5; 6]), "from 0.0 to 1.0");
    assert_says(world.place(&Preset::Orbium.creature().pattern), "to hold the pattern");
    assert_says(world.place(&Pattern::decode(&["A!", "B!"]).unwrap()), "rules.channels");
    assert_says(world.wound([f64::NAN, 0.0, 0.0], 1.0), "centre[0]");
    assert_says(world.smear([0.0; 3], 1.0, 1.0, Some(1)), "channel is 1");
    assert_eq!(world.mass(), 0.0);
}

#[test]
#[ignore = "steps 2 GiB of cells"]
fn the_largest_world_steps() {
    let mut world = Preset::Orbium.creature().world(&[16_384, 16_384]).unwrap();
    world.run(50);
    assert!((world.mass() - 72.93).abs() < 1.0);
}

struct Tent;

impl Growth for Tent {
    fn name(&self) -> &str {
        "tent"
    }

    fn parameters(&self) -> &[Parameter] {
        &[Parameter { name: "peak", default: 1.0, min: 0.0, max: 1.0 }]
    }

    #[inline(always)]
    fn growth<N: Number>(&self, potential: N, mu: N, sigma: N, parameters: &[N]) -> N {
        (parameters[0] - (potential.sqrt() - mu).abs() / sigma).clamp_to(-1.0, 1.0)
    }
}

#[test]
fn a_curve_from_outside_steps_plots_and_prints() {
    let mut growths = Growths::default();
    growths.register(Tent).unwrap();
    assert_says(growths.register(Tent), "unused");

    let mut rules = Rules::default();
    let kernel = &mut rules.kernels[0];
    (kernel.growth, kernel.mu, kernel.sigma) = ("tent".into(), 0.5, 0.25);
    kernel.parameters.insert("peak".into(), 0.75);
    assert_eq!([0.25, 0.0625, 0.0].map(growths.curve(&rules, 0).unwrap()), [0.75, -0.25, -1.0]);

    let mut world = World::with_growths(&[45, 20], rules.clone(), &growths).unwrap();
    world.scatter([0.0; 3], 99.0, 0.5, 1).unwrap();
    let cells: Vec<f64> = world.cells().iter().copied().map(f64::from).collect();
    let expected = reference::step(&world, &cells);
    world.step();
    assert!(world.cells().iter().zip(expected).all(|(&a, b)| (f64::from(a) - b).abs() < 1e-6));

    for name in growths.names() {
        let module = naga::front::wgsl::parse_str(&growths.wgsl(name, "growth").unwrap()).unwrap();
        let mut validator = naga::valid::Validator::new(Default::default(), Default::default());
        validator.validate(&module).unwrap();
    }

    rules.kernels[0].parameters.insert("peak".into(), 2.0);
    assert_says(world.set_rules(rules.clone()), "rules.kernels[0].parameters.peak is 2.0");
    rules.kernels[0].parameters.insert("pique".into(), 1.0);
    assert_says(world.set_rules(rules), "rules.kernels[0].parameters.pique is unknown");
}

#[cfg(feature = "serde")]
#[test]
fn every_key_has_a_default_and_unknown_keys_are_errors() {
    let read = serde_json::from_str::<Rules>;
    assert_eq!(read("{}").unwrap(), Rules::default());
    let text = r#"{"kernels": [{"core": "gaussian", "growth": "gaussian"}]}"#;
    assert_eq!(read(text).unwrap(), Preset::Orbium.rules());
    assert!(read(r#"{"kernels": [{"sigm": 1}]}"#).unwrap_err().to_string().contains("`sigm`"));
    for rules in Preset::ALL.map(Preset::rules) {
        assert_eq!(serde_json::from_value::<Rules>(serde_json::json!(rules)).unwrap(), rules);
    }
}
