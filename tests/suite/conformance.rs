//! Against other programs' results, in the folder that `ROTIFER_REFERENCE` names.

use std::path::PathBuf;

use crate::support::{Folder, rows};

fn reference(name: &str) -> Vec<u8> {
    let folder =
        PathBuf::from(std::env::var_os("ROTIFER_REFERENCE").expect("ROTIFER_REFERENCE is set"));
    std::fs::read(folder.join(name)).unwrap()
}

#[test]
#[ignore = "needs Tom Mohr's saves in ROTIFER_REFERENCE"]
fn tom_mohrs_saves_reach_the_positions_that_his_engine_does() {
    let folder = Folder::new();
    for name in ["periodic-6", "clamped-3"] {
        folder.write("save.zip", reference(&format!("tom-mohr/{name}.zip")));
        folder.ok("run save.zip --steps 20 --out end.csv");
        let theirs = rows(
            &String::from_utf8(reference(&format!("tom-mohr/{name}-after-20-steps.csv"))).unwrap(),
        );
        let ours = rows(&folder.text("end.csv"));
        assert!(ours.len() == theirs.len() && ours.len() > 100);
        for (ours, theirs) in ours.iter().zip(&theirs) {
            assert!(
                (ours[0] - theirs[0]).abs() < 1e-5 && (ours[1] - theirs[1]).abs() < 1e-5,
                "{ours:?} {theirs:?}"
            );
            assert_eq!(ours[4], theirs[4]);
        }
    }
}

#[test]
#[ignore = "needs Chan's files in ROTIFER_REFERENCE"]
fn every_creature_of_chans_catalogues_opens_as_a_scene_with_its_own_cells() {
    use rotifer_scene::{Draft, Registry};
    for (name, count) in [("animals", 548), ("multichannel", 12), ("animals3d-sample", 6)] {
        let text = String::from_utf8(reference(&format!("lenia/{name}.json"))).unwrap();
        let catalogue = rotifer_lenia::Catalogue::parse(&text).unwrap();
        assert_eq!(catalogue.entries().len(), count);
        for entry in catalogue.entries() {
            let creature = entry.creature().unwrap();
            let scene =
                Draft::from_creature(&creature).unwrap().scene(&[], &Registry::default()).unwrap();
            let simulation = rotifer_sim::Simulation::new(scene).unwrap();
            let rotifer_sim::View::Lenia(world) = simulation.view() else { panic!() };
            let direct = creature.world(&creature.default_size()).unwrap();
            assert!(
                world.rules() == direct.rules() && world.state_hash() == direct.state_hash(),
                "{}",
                entry.name
            );
        }
    }
}
