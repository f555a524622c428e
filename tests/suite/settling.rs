//! When a world counts as settled.

use crate::support::{Folder, after, scene};

const PAIR: &str = "custom start.particles=[[100,100,0,0,0],[150,100,0,0,0]] rules.matrix=[[1]]";
const UNFED_FIELD: &str = "ecosystem start.count=60 world.size=[9,8] rules.kick_rate=0";

#[test]
fn a_small_dt_does_not_make_an_accelerating_world_settled() {
    let arguments = "run galaxy --set rules.dt=1e-6 --until-settled --steps 250";
    assert_eq!(Folder::new().json(arguments)["ending"], "finished");
    for words in [
        &format!("{PAIR} rules.dt=1e-9"),
        &format!("{PAIR} rules.dt=1e-6 world.boundary=bounce"),
        &format!("{PAIR} rules.dt=1e-6 rules.friction=1 rules.force=0.01"),
        &format!("{UNFED_FIELD} rules.dt=1e-9"),
        &format!("{UNFED_FIELD} rules.dt=1e-9 rules.scheme=baseline"),
        "orbium rules.dt=1e-6",
    ] {
        assert!(!after(scene(words), 120).is_settled(), "{words}");
    }
}

#[test]
fn a_world_without_forces_is_settled_at_any_dt() {
    for words in [
        "galaxy rules.force=0",
        "galaxy rules.max_speed=0",
        "ecosystem start.count=4 rules.kick_rate=0",
        "life start.cells=['2o$2o!']",
    ] {
        for dt in [1e-6, 0.01] {
            assert!(
                after(scene(&format!("{words} rules.dt={dt}")), 2).is_settled(),
                "{words} {dt}"
            );
        }
    }
}

#[test]
fn a_pair_settles_at_its_equilibrium_distance_whatever_the_dt() {
    for dt in [0.02, 0.001] {
        let mut simulation = after(scene(&format!("{PAIR} rules.dt={dt}")), 1);
        while !simulation.is_settled() {
            assert!(simulation.time() < 120.0, "dt = {dt}");
            simulation.run(120).unwrap();
        }
        let mut table = Vec::new();
        simulation.write_csv(&mut table).unwrap();
        let rows = crate::support::rows(&String::from_utf8(table).unwrap());
        assert!((rows[1][0] - rows[0][0] - 30.0).abs() < 0.5, "dt = {dt}: {rows:?}");
    }
}

#[test]
fn particles_that_are_pressed_against_the_walls_settle() {
    let words = "custom start.particles=[[0,20,0,0,0],[60,20,0,0,0]] rules.matrix=[[-1]] \
                 world.size=[60,40] world.boundary=bounce rules.dt=1e-4";
    assert!(after(scene(words), 120).is_settled());
}

#[test]
fn a_bonded_pair_in_the_field_settles() {
    let words =
        "ecosystem start.particles=[[1,1,0,0,1],[1.6,1,0,0,1]] rules.kick_rate=0 rules.drag=3";
    assert!(!after(scene(words), 10).is_settled());
    assert!(after(scene(words), 3000).is_settled());
}
