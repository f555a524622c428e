//! Values from separate implementations of the model.

use rotifer_field::{Forces, Law, Profile, Rules, World};

use crate::{assert_close, particle};

fn bodies(count: usize, rules: Rules) -> World {
    let all = [
        particle([1.0, 1.0], [0.3, -0.1], 0.2),
        particle([1.45, 1.35], [0.1, 0.2], 1.3),
        particle([1.2, 0.62], [-0.2, 0.25], 5.5),
    ];
    World::from_particles([8.0; 2], &all[..count], 1, rules).unwrap()
}

#[track_caller]
fn assert_statics<const N: usize>(
    world: &World,
    potential: f64,
    row: fn(&Forces) -> [f64; N],
    rows: &[[f64; N]],
) {
    assert_close(&[world.ledger().energy.potential], &[potential], 1e-8);
    let actual: Vec<_> = world.forces().iter().flat_map(row).collect();
    assert_close(&actual, rows.as_flattened(), 1e-8);
}

fn all_columns(forces: &Forces) -> [f64; 9] {
    let Forces { conservative: [fx, fy], chase: [cx, cy], friction: [dx, dy], .. } = *forces;
    [fx, fy, cx, cy, dx, dy, forces.power, forces.hue_gradient, forces.hue_rate]
}

#[test]
#[rustfmt::skip]
fn forces_on_two_and_three_bodies() {
    assert_statics(&bodies(2, Rules::two_body()), -0.35890945, all_columns, &[
        [1.45349857, 1.13049889, 0.21100267, 0.16411318, 0.00889940, 0.00692176, 0.04674116, -0.36068839, 0.12958875],
        [-1.45349857, -1.13049889, 0.21100267, 0.16411318, -0.00889940, -0.00692176, 0.05377458, 0.36068839, -0.14908875],
    ]);
    assert_statics(&bodies(3, Rules::two_body()), -0.72087974, all_columns, &[
        [-1.74059989, 7.19928596, 0.04140480, 0.48634912, -0.14905615, 0.30703730, -0.12837090, 0.18203249, 0.70520872],
        [-1.56985735, -1.47026652, 0.22386949, 0.20168432, -0.00995166, -0.00999437, 0.06249447, 0.36179720, -0.17273342],
        [3.31045724, -5.72901944, -0.15673103, 0.35980708, 0.15900781, -0.29704294, 0.02920784, -0.54382970, 0.05370770],
    ]);
}

#[test]
fn forces_with_the_triangle_and_the_soft_store() {
    let world =
        bodies(3, Rules { profile: Profile::Triangle, softening: 0.1, ..Rules::two_body() });
    let columns = |forces: &Forces| [0, 1, 2, 3, 6, 7].map(|column| all_columns(forces)[column]);
    let rows = [
        [-1.84937905, 7.15506140, 0.17945897, 0.59372459, -0.09778924, 0.19121525],
        [-1.50178996, -1.47223371, 0.54249702, 0.83633398, 0.22005301, 0.52404956],
        [3.35116901, -5.68282769, 0.02384232, 0.88708128, 0.12377463, -0.71526481],
    ];
    assert_statics(&world, -0.94356483, columns, &rows);
}

#[track_caller]
fn assert_after_100_steps(rows: &[[f64; 6]], books: [f64; 3], residual: f64) {
    let mut world = bodies(rows.len(), Rules::two_body());
    world.advance(100).unwrap();
    for ((particle, status), row) in world.particles().zip(world.statuses()).zip(rows) {
        let actual = [particle.position, particle.velocity, [particle.hue, status.purse]];
        assert_close(actual.as_flattened(), row, 1e-7);
    }
    let ledger = world.ledger();
    assert_close(&[ledger.initial_energy, ledger.totals.drag, ledger.totals.spill], &books, 1e-7);
    assert_close(&[ledger.residual()], &[residual], 0.02 * residual);
}

#[test]
fn two_bodies_after_100_steps() {
    let rows = [
        [1.43572696, 1.08946250, 0.40269395, 0.07435058, 0.34141226, -0.00002937],
        [1.53606432, 1.57404828, 0.17155685, 0.47162336, 1.21306114, -0.00000369],
    ];
    assert_after_100_steps(&rows, [-0.28390945, 0.09482704, 0.0], 6.1e-8);
}

#[test]
fn three_bodies_after_100_steps() {
    let rows = [
        [1.16029987, 1.34373397, 0.04402872, 0.26870645, 6.01750777, -0.00000989],
        [1.67015464, 1.49681719, 0.52354605, 0.20829991, 1.15690589, -0.00000072],
        [1.17787228, 0.85456712, 0.00770005, 0.53563576, 5.52777590, 0.00000229],
    ];
    assert_after_100_steps(&rows, [-0.59462974, 0.14455404, 0.00126179], 3.3e-7);
}

#[test]
fn a_full_battery_can_be_spent_again() {
    // The pair's motion charges it to the top of the store, where the hue gradient vanishes.
    let mut world =
        bodies(2, Rules { bond_amplitude: 0.0, drag: 0.0, dt: 0.002, ..Rules::two_body() });
    let mut below_top_after = |steps| {
        world.advance(steps).unwrap();
        let hues: Vec<_> = world.particles().map(|particle| particle.hue).collect();
        (hues[1] - hues[0]).cos().abs()
    };
    assert_close(&[below_top_after(2500)], &[0.0], 1e-9);
    assert!(below_top_after(1000) > 0.5);
}

#[test]
fn the_first_random_numbers_place_the_first_particle() {
    let world = World::new([4.0; 2], 1, 3, Rules::default()).unwrap();
    let drawn = world.particles().next().unwrap().position.map(|x| (x - 1.0) / 2.0);
    assert_close(&drawn, &[0.11345034, 0.70029351], 1e-8);
}

#[test]
fn the_tables() {
    for (modes, expected) in [(1, [0.46595544, 0.50640311]), (2, [0.15458576, -0.12338884])] {
        let rules = Rules {
            modes,
            bond_mean: 0.0,
            bond_amplitude: 1.0,
            battery: 0.0,
            chase: 1.0,
            ..Rules::default()
        };
        let pair = [particle([1.0, 1.0], [0.0; 2], 0.2), particle([1.5, 1.0], [0.0; 2], 1.3)];
        let world = World::from_particles([8.0; 2], &pair, 1, rules).unwrap();
        // At the core's edge, only the taper is left of the envelope.
        let seen = [-world.ledger().energy.potential, world.forces()[0].chase[0]];
        assert_close(&seen.map(|value| value / (0.75 * 0.75)), &expected, 1e-8);
    }
}

#[test]
fn the_first_energy_of_the_ecosystem() {
    let world = World::new([28.0; 2], 600, 1, Rules::default()).unwrap();
    assert_close(&[world.ledger().initial_energy], &[-12.09960150], 1e-8);
}

#[test]
fn frozen_hues_and_the_bare_triangle_are_classic_particle_life() {
    let rules = Rules { law: Law::Cosine, ..Rules::classic() };
    for (distance, triangle) in [(0.37, 0.2), (0.65, 1.0), (0.86, 0.4)] {
        let pair =
            [particle([1.0, 1.0], [0.0; 2], 0.2), particle([1.0 + distance, 1.0], [0.0; 2], 1.3)];
        let mut world = World::from_particles([8.0; 2], &pair, 1, rules.clone()).unwrap();
        let (forces, pull) = (world.forces()[0], 0.2 + 1.1_f64.cos() + 1.1_f64.sin());
        assert_close(&[forces.conservative[0] + forces.chase[0]], &[pull * triangle], 1e-12);
        world.advance(50).unwrap();
        assert!(world.particles().map(|particle| particle.hue).eq([0.2, 1.3]));
    }
}
