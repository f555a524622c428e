//! Chan's creatures against the results of his own program, in the folder `ROTIFER_REFERENCE`.

#![cfg(feature = "catalogue")]

use std::collections::HashMap;
use std::path::PathBuf;

use rayon::prelude::*;
use rotifer_lenia::{Catalogue, Entry, VERDICT_INTERVAL, Verdict};

type Row = HashMap<String, String>;

fn path(file: &str) -> PathBuf {
    let folder = std::env::var_os("ROTIFER_REFERENCE").expect("ROTIFER_REFERENCE names a folder");
    PathBuf::from(folder).join("lenia").join(file)
}

fn catalogue(file: &str) -> Catalogue {
    Catalogue::parse(&std::fs::read_to_string(path(file)).unwrap()).unwrap()
}

/// How one creature's run differs from the truth.
fn faults(entry: &Entry, row: &Row) -> Vec<String> {
    let number = |key: &str| row.get(key).map(|text| text.parse::<f64>().unwrap());
    let creature = entry.creature().unwrap();
    let size = creature.default_size();
    assert_eq!(Some(size[0] as f64), number("side"));
    let mut world = creature.world(&size).unwrap();
    let mut faults = Vec::new();
    let mut compare = |key: &str, found: f64, expected: f64, tolerance: f64| {
        if (found - expected).abs() > tolerance || found.is_nan() {
            faults.push(format!(
                "{} {}: {key} is {found}, not {expected}",
                entry.position, entry.name
            ));
        }
    };

    // Where Chan's own program drifts in single precision, step 200 says nothing.
    let last = if number("f32_relerr_200").is_some_and(|error| error < 1e-5) { 200 } else { 50 };
    let (mut centroid, mut travel) = (world.centroid(), [0.0; 3]);
    for step in 0..=last {
        let (key, share) = (format!("mass_{step}"), if step <= 10 { 1e-4 } else { 1e-3 });
        if let Some(mass) = number(&key) {
            compare(&key, world.mass(), mass, (share * mass).max(1e-6));
        }
        let channels =
            row.get(&format!("channel_{key}")).into_iter().flat_map(|all| all.split(';'));
        for (expected, found) in channels.map(|m| m.parse().unwrap()).zip(world.channel_masses()) {
            compare(&format!("channel_{key}"), found, expected, (share * expected).max(1e-6));
        }
        world.step();
        if step < 50 {
            let before = std::mem::replace(&mut centroid, world.centroid());
            if let Some(shift) = before.zip(centroid).map(|(from, to)| world.displacement(from, to))
            {
                travel = [0, 1, 2].map(|axis| travel[axis] + shift[axis]);
            }
        }
    }
    if number("centroid_conc_50").is_some_and(|concentration| concentration >= 0.2) {
        for (key, found) in ["dx_50", "dy_50", "dz_50"].into_iter().zip(travel) {
            compare(key, found, number(key).unwrap_or(0.0), 0.05);
        }
    }
    faults
}

fn conform(file: &str, truth: &str, count: usize) {
    let catalogue = catalogue(file);
    let mut truth = csv::Reader::from_path(path(truth)).unwrap();
    let rows: Vec<Row> = truth.deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), count);
    let check = |row: &Row| faults(catalogue.pick(Some(&row["index"])).unwrap(), row);
    let faults: Vec<String> = rows.par_iter().flat_map(check).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));

    for entry in catalogue.entries() {
        let creature = entry.creature().unwrap();
        let copy = Catalogue::parse(&creature.to_chan(&entry.name).unwrap()).unwrap();
        assert_eq!(copy.pick(None).unwrap().creature().unwrap(), creature);
    }
}

#[test]
#[ignore = "needs Chan's files in ROTIFER_REFERENCE"]
fn the_whole_catalogue_conforms() {
    conform("animals.json", "catalogue-truth.csv", 548);
    let animals = catalogue("animals.json");
    assert_eq!(animals.entries().len(), 548);
    assert_eq!(animals.pick(Some("O2u")).unwrap().position, 4);
    assert_eq!(animals.pick(Some("Hydrogeminium natans")).unwrap().name, "Hydrogeminium natans");
}

#[test]
#[ignore = "needs Chan's files in ROTIFER_REFERENCE"]
fn several_kernels_and_channels_conform() {
    conform("multichannel.json", "multichannel-truth.csv", 6);
}

#[test]
#[ignore = "needs Chan's files in ROTIFER_REFERENCE"]
fn three_dimensions_conform() {
    conform("animals3d-sample.json", "3d-truth.csv", 3);
}

#[test]
#[ignore = "needs Chan's files in ROTIFER_REFERENCE"]
fn verdicts_on_the_catalogue_conform() {
    let animals = catalogue("animals.json");
    for (which, verdict) in [
        ("Orbium unicaudatus", Verdict::Alive),
        ("Hydrogeminium natans", Verdict::Alive),
        ("Circium lithos opertus", Verdict::Still),
        ("333", Verdict::Empty),
        ("157", Verdict::Flooded),
    ] {
        let creature = animals.pick(Some(which)).unwrap().creature().unwrap();
        let mut world = creature.world(&creature.default_size()).unwrap();
        world.run(2 * VERDICT_INTERVAL);
        assert_eq!(world.measure().verdict, verdict, "{which}");
    }
}
