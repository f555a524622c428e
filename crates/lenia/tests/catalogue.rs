//! Chan's file formats, on small files written for these tests.

#![cfg(feature = "catalogue")]

use rotifer_lenia::{Catalogue, Core, Creature, Kernel, Preset, Rules, Update};

const PARAMS: &str = r#""params": {"R": 10, "T": 5, "b": "1,5/12", "m": 0.2, "s": 0.02}"#;

fn creature(text: &str) -> Result<Creature, String> {
    Catalogue::parse(text).and_then(|file| file.pick(None)?.creature()).map_err(|e| e.to_string())
}

#[test]
fn picking() {
    let entry =
        |code, name| format!(r#"{{"code": "{code}", "name": "{name}", {PARAMS}, "cells": "A!"}}"#);
    let entries = [("O2", "Rota minor"), ("O2", "Rota major"), ("o2", "Rota"), ("X", "Vela")];
    let entries = entries.map(|(code, name)| entry(code, name)).join(",");
    let file =
        Catalogue::parse(&format!(r#"[{{"code": ">1", "name": "class"}}, {entries}]"#)).unwrap();
    let pick = |which| file.pick(which).map(|entry| entry.position).map_err(|e| e.to_string());
    for (which, position) in
        [("2", 2), ("Rota", 3), ("o2", 3), ("O2:2", 2), (" VELA ", 4), ("min", 1)]
    {
        assert_eq!(pick(Some(which)), Ok(position), "{which}");
    }
    let candidates =
        "2 creatures match \"O2\"; pick one by its position:\n     1  O2  Rota minor\n";
    assert!(pick(Some("O2")).unwrap_err().starts_with(candidates));
    assert!(pick(None).unwrap_err().starts_with("there are 4 creatures"));
    for which in ["0", "5", "O2:3", "Orbium"] {
        assert!(pick(Some(which)).unwrap_err().starts_with("no creature"), "{which}");
    }
}

#[test]
fn lists_single_creatures_and_found_files_read_alike() {
    let object = format!(r#"{{{PARAMS}, "cells": "AB$C!"}}"#);
    let kernel = Kernel { rings: vec![1.0, 5.0 / 12.0], mu: 0.2, sigma: 0.02, ..Kernel::default() };
    let rules = Rules { radius: 10.0, dt: 0.2, kernels: vec![kernel], ..Rules::default() };
    for text in [
        format!("[{object}]"),
        object.replace(r#""m""#, r#""kn": 1.0, "c": [0.0, 0.0], "m""#),
        format!("\u{feff}{object}\r\n"),
        format!("\"a comment\",\n{object},\n\n"),
    ] {
        let creature = creature(&text).unwrap();
        assert_eq!((&creature.rules, creature.pattern.size()), (&rules, &[2, 2][..]));
    }
}

#[test]
fn only_the_first_kernel_sets_radius_and_growth_and_links_have_an_order() {
    let kernel = |n| {
        format!(r#"{{"R": {n}0, "T": {n}, "b": "1", "m": 0.1, "s": 0.1, "kn": {n}, "gn": {n}}}"#)
    };
    let params = [2, 1, 3, 4].map(kernel).join(",");
    let rules =
        creature(&format!(r#"{{"params": [{params}], "cells": ["A!", "2B!"]}}"#)).unwrap().rules;
    assert_eq!((rules.radius, rules.dt, rules.channels), (20.0, 0.5, 2));
    assert!(rules.kernels.iter().all(|kernel| kernel.growth == "gaussian"));
    let found: Vec<_> = rules.kernels.iter().map(|k| (k.core, k.source, k.target)).collect();
    use Core::*;
    assert_eq!(found, [(Exponential, 0, 0), (Polynomial, 1, 1), (Step, 0, 1), (Life, 1, 0)]);
}

#[test]
fn a_model_sums_its_growth() {
    let text = r#"{"model": {"R": 9, "T": 10, "P": 0, "kn": 4, "gn": 2}, "cells": ["A!"],
        "params": [{"b": "1", "m": 0.1, "s": 0.1, "h": 1.5, "c0": 0, "c1": 0}, {"b": "1", "m": 0.2, "s": 0.1}]}"#;
    let rules = creature(text).unwrap().rules;
    assert_eq!((rules.dt, rules.share(0), rules.kernels[1].core), (0.25, 0.6, Core::Gaussian));
}

/// A record of `LeniaF.py` with two channels, whose kernels have these weights.
fn create_model_record(settings: &str, [first_weight, second_weight]: [f64; 2]) -> String {
    format!(
        r#"{{"settings": {settings}, "model": {{"R": 9, "T": 10}}, "cells": [["A$", "B!"], ["C!"]],
        "params": [{{"b": "1", "m": 0.1, "s": 0.1, "h": {first_weight}, "c0": 0, "c1": 0}},
                   {{"b": "1", "m": 0.1, "s": 0.1, "h": {second_weight}, "c0": 0, "c1": 1}}]}}"#
    )
}

#[test]
fn settings_select_the_update_or_are_rejected() {
    let read_update =
        |settings| creature(&create_model_record(settings, [1.0; 2])).map(|c| c.rules.update);
    assert_eq!(read_update(r#"{"arita": [1, 0], "clip": "Off"}"#), Ok(Update::Asymptotic));
    assert_eq!(read_update(r#"{"arita": []}"#), Ok(Update::Classic));
    assert_eq!(read_update("null"), Ok(Update::Classic));
    for (settings, key) in [
        (r#"{"arita": [1]}"#, "settings.arita"),
        (r#"{"clip": "exp 9"}"#, "settings.clip"),
        (r#"{"noise": 2}"#, "settings.noise"),
    ] {
        assert!(read_update(settings).unwrap_err().contains(key), "{settings}");
    }
}

#[test]
fn total_weights_may_differ_only_by_rounding() {
    let read_dt = |weights| creature(&create_model_record("{}", weights)).map(|c| c.rules.dt);
    assert_eq!(read_dt([0.999, 1.0]), Ok(0.1));
    for weights in [[0.99, 1.0], [0.001, 0.002]] {
        assert!(read_dt(weights).unwrap_err().contains("the sum of h"), "{weights:?}");
    }
}

#[test]
fn free_rings_are_read_if_they_are_adjacent_and_equally_wide() {
    let rings = r#""rings": [{"r": 0.2, "w": 0.2, "b": 1}, {"r": 0.6, "w": 0.2, "b": 0.5}]"#;
    let text = create_model_record("{}", [1.0; 2]).replace(r#""b": "1""#, rings);
    let kernel = &creature(&text).unwrap().rules.kernels[0];
    assert_eq!((&kernel.rings[..], kernel.scale), (&[1.0, 0.5][..], 0.8));
    assert!(creature(&text.replace("0.6", "0.7")).unwrap_err().contains("params[0].rings[1]"));
}

#[test]
fn a_tutorial_record_has_gaussian_kernels_and_exact_cells() {
    let text = r#"{"R": 9, "T": 2, "cells": [[[0.1, 0.2]], [[0.3, 0.4]]], "kernels": [
        {"b": [1], "m": 0.2, "s": 0.1, "h": 0.5, "c0": 0, "c1": 1},
        {"b": [1], "m": 0.2, "s": 0.1, "h": 0.5, "c0": 1, "c1": 0}]}"#;
    let Creature { rules, pattern } = creature(text).unwrap();
    assert_eq!((pattern.size(), pattern.cells()), (&[2, 1][..], &[0.1, 0.2, 0.3, 0.4][..]));
    let expected_kernel = Kernel { weight: 0.5, target: 1, ..Kernel::gaussian(0.2, 0.1) };
    assert_eq!((rules.dt, &rules.kernels[0]), (0.25, &expected_kernel));
    let message = creature(&text.replace("0.3, ", "")).unwrap_err();
    assert!(message.contains("row 0 of channel 1 is 1, but must be 2"), "{message}");
}

#[test]
fn broken_files_name_the_cause() {
    let good = format!(r#"{{"name": "Rota", {PARAMS}, "cells": "AB!"}}"#);
    for (from, to, words) in [
        ("0.02", "0", "creature 0 (\"Rota\"): rules.kernels[0].sigma is 0.0"),
        ("0.02", "null", "params[0].s: invalid type: null"),
        ("10", "\"10\"", "params[0].R: invalid type: string"),
        ("\"m\"", "\"kn\": 1.5, \"m\"", "params[0].kn: 1.5 is not"),
        ("AB!", "A?!", "character 2 of the cell string"),
        ("5/12", "five", "b is \"1,five\""),
        ("5/12", "1/0", "rings[1] is inf"),
        ("\"m\"", "\"kn\": 5, \"m\"", "kn is 5, but must be from 1 to 4"),
        ("\"m\"", "\"c0\": 0, \"m\"", "params[0].c1 is missing"),
        ("\"R\"", "\"Q\"", "missing field `R`"),
        ("\"cells\"", "\"cell\"", "missing field `cells`"),
        ("\"AB!\"", "[\"A!\", \"B!\"]", "params[0].c is missing"),
        ("\"AB!\"}", "\n\"AB!", "line 2"),
        (&good, "", "no creatures"),
    ] {
        let message = creature(&good.replace(from, to)).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn exports_come_back_the_same_or_are_refused() {
    let name = "a \"find\"\n";
    for preset in [Preset::Orbium, Preset::Life] {
        assert_eq!(creature(&preset.creature().to_chan(name).unwrap()), Ok(preset.creature()));
    }
    let mut orbium = Creature { rules: Rules::default(), ..Preset::Orbium.creature() };
    orbium.rules.kernels[0].rings = vec![1.0, 5.0 / 12.0, 0.5, 0.123];
    let text = orbium.to_chan(name).unwrap();
    assert!(
        text.contains(
            r#""params":{"R":13,"T":10,"b":"1,5/12,1/2,0.123","m":0.15,"s":0.015,"kn":1"#
        )
    );
    assert_eq!(creature(&text), Ok(orbium.clone()));

    orbium.rules.update = Update::Asymptotic;
    assert!(orbium.to_chan(name).unwrap_err().to_string().starts_with("rules.update"));
}
