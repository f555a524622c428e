//! Each metric on cases whose answer is known.

use rotifer_math::Random;
use rotifer_metrics::{Error, Groups, Motion, Space, cluster_sizes, pair_correlation};

fn uniform<const D: usize>(seed: u64, count: usize, size: [f32; D]) -> [Vec<f32>; D] {
    let mut random = Random::new(seed, "points");
    size.map(|side| (0..count).map(|_| side * random.unit()).collect())
}

#[test]
fn groups_equal_a_flood_fill() {
    for seed in 0..40 {
        let [x, y] = uniform(seed, 150, [12.0, 7.0]);
        let space = if seed % 2 == 0 { Space::Periodic([12.0, 7.0]) } else { Space::Bounded };
        let may_link = |a: usize, b: usize| a % 2 == b % 2;
        let groups = Groups::find(space, [&x, &y], 1.1, may_link).unwrap();

        let (mut labels, mut sizes) = ([None; 150], Vec::new());
        for first in 0..150 {
            let (mut open, mut size) = (vec![first], 0);
            while let Some(a) = open.pop() {
                if labels[a].is_none() {
                    (labels[a], size) = (Some(sizes.len() as u32), size + 1);
                    let near = |b: usize| space.distance_squared([x[a], y[a]], [x[b], y[b]]) < 1.21;
                    open.extend((0..150).filter(|&b| may_link(a, b) && near(b)));
                }
            }
            sizes.extend((size > 0).then_some(size));
        }
        assert_eq!(groups.labels(), labels.map(Option::unwrap));
        assert_eq!(groups.sizes(), sizes);
    }
}

#[test]
fn a_cluster_is_one_species_large_enough_and_may_span_the_seam() {
    let x: Vec<f32> = (0..16).map(|i| (1400.0 + 30.0 * i as f32) % 1600.0).collect();
    let (y, torus) = ([500.0; 16], Space::Periodic([1600.0, 1000.0]));
    let sizes = |space, species: &[u8], link| cluster_sizes(space, [&x, &y], species, link, 15);
    assert_eq!(sizes(torus, &[2; 16], 40.0).unwrap(), [16]);
    assert_eq!(sizes(torus, &[2; 16], 30.0).unwrap(), [0; 0]);
    assert_eq!(sizes(Space::Bounded, &[2; 16], 40.0).unwrap(), [0; 0]);
    let mut species = [2; 16];
    species[0] = 1;
    assert_eq!(sizes(torus, &species, 40.0).unwrap(), [15]);
    species[1] = 1;
    assert_eq!(sizes(torus, &species, 40.0).unwrap(), [0; 0]);
    assert_eq!(sizes(torus, &[2; 3], 40.0), Err(Error::Lengths));
}

#[test]
fn motion_of_three_particles() {
    let motion = Motion::measure([&[3.0, 0.0, -6.0], &[4.0, 0.0, 8.0]], 5.0).unwrap();
    assert_eq!(motion.mean_speed, 5.0);
    assert!((motion.speed_diversity - (50.0_f64 / 3.0).sqrt()).abs() < 1e-12);
    assert_eq!(motion.stability, 1.0 / 3.0);
    assert_eq!((motion.kinetic_energy, motion.momentum), (62.5, [-3.0, 12.0]));
}

#[test]
fn motion_of_equal_speeds_and_of_nothing() {
    assert_eq!(Motion::measure([&[0.1; 999], &[0.7; 999]], 5.0).unwrap().speed_diversity, 0.0);
    let nothing = Motion::measure([&[], &[]], 5.0).unwrap();
    assert_eq!([nothing.mean_speed, nothing.speed_diversity, nothing.stability], [0.0; 3]);
}

#[test]
fn uniform_points_have_a_correlation_of_one_with_and_without_walls() {
    fn check<const D: usize>(size: [f32; D], periodic: bool) {
        let columns = uniform(7, 4000, size);
        let positions = columns.each_ref().map(Vec::as_slice);
        for shell in pair_correlation(size, periodic, positions, 4.0, 4).unwrap() {
            assert!((shell.correlation - 1.0).abs() < 0.025, "{size:?} {periodic} {shell:?}");
        }
    }
    for periodic in [true, false] {
        check([8.0, 13.0], periodic);
        check([8.0, 9.0, 11.0], periodic);
    }
}

#[test]
fn a_lattice_has_its_neighbours_in_the_right_shells() {
    let (x, y): (Vec<_>, Vec<_>) = (0..400).map(|i| ((i % 20) as f32, (i / 20) as f32)).unzip();
    let shells = pair_correlation([20.0; 2], true, [&x, &y], 1.8, 6).unwrap();
    let filled: Vec<_> = shells.iter().map(|shell| shell.correlation > 0.0).collect();
    assert_eq!(filled, [false, false, false, true, true, false]);
    let expected = 4.0 / (399.0 / 400.0 * std::f64::consts::PI * (1.2 * 1.2 - 0.9 * 0.9));
    assert!((shells[3].correlation - expected).abs() < 1e-5);
    assert!(matches!(pair_correlation([3.0; 2], true, [&x, &y], 1.8, 6), Err(Error::Range { .. })));
}
