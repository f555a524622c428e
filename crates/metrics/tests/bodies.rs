//! Enclosure, tracking and recovery, on constructed cases that they must tell apart.

use std::f32::consts::TAU;

use rotifer_math::Random;
use rotifer_metrics::{Error, Lives, Points, Space, Structure, Tracker, recovery};

const SIDE: f32 = 600.0;
const LINK: f32 = 40.0;
const REACH: f32 = 100.0;

/// Places and species.
type Cloud<const D: usize> = Vec<([f32; D], u8)>;

fn with_points<const D: usize, R>(cloud: &Cloud<D>, work: impl FnOnce(Points<'_, D>) -> R) -> R {
    let columns: [Vec<f32>; D] = std::array::from_fn(|a| cloud.iter().map(|p| p.0[a]).collect());
    let (positions, space) = (columns.each_ref().map(|c| &c[..]), Space::Periodic([SIDE; D]));
    let kinds: Vec<u8> = cloud.iter().map(|point| point.1).collect();
    work(Points { space, positions, kinds: &kinds, masses: None })
}

/// `count` points of one species, uniform between two distances from the origin.
fn shell<const D: usize>(kind: u8, [inner, outer]: [f32; 2], count: usize, seed: u64) -> Cloud<D> {
    let mut random = Random::new(seed, &kind.to_string());
    let any = std::iter::repeat_with(|| std::array::from_fn(|_| random.between(-outer, outer)));
    let inside =
        |p: &[f32; D]| (inner..outer).contains(&p.map(|x| x * x).iter().sum::<f32>().sqrt());
    any.filter(inside).take(count).map(|place| (place, kind)).collect()
}

fn moved<const D: usize>(cloud: &Cloud<D>, by: [f32; D]) -> Cloud<D> {
    cloud.iter().map(|(p, kind)| (std::array::from_fn(|a| p[a] + by[a]), *kind)).collect()
}

fn cell<const D: usize>(seed: u64) -> Cloud<D> {
    [shell(0, [0.0, 20.0], 60, seed), shell(1, [40.0, 48.0], 200, seed)].concat()
}

fn mixed<const D: usize>(seed: u64) -> Cloud<D> {
    [shell(0, [0.0, 48.0], 60, seed), shell(1, [0.0, 48.0], 200, seed)].concat()
}

fn enclosure<const D: usize>(cloud: &Cloud<D>) -> f64 {
    with_points(cloud, |points| points.enclosure(LINK, 15, REACH).unwrap())
}

fn tell_cells_from_blobs<const D: usize>() {
    for seed in 0..20 {
        // The origin is the corner of the torus, so these lie across every seam.
        let mut random = Random::new(seed, "place");
        let cell = cell::<D>(seed);
        let anywhere = moved(&cell, std::array::from_fn(|_| random.between(0.0, SIDE)));
        assert_eq!([enclosure(&cell), enclosure(&anywhere)], [1.0; 2]);

        let blob = shell::<D>(0, [0.0, 48.0], 260, seed);
        let two_faced = blob.iter().map(|&(p, _)| (p, u8::from(p[0] > 0.0))).collect();
        let hollow = shell(1, [40.0, 48.0], 200, seed);
        assert_eq!([&blob, &two_faced, &hollow].map(enclosure), [0.0; 3], "seed {seed}");
        assert!(enclosure(&mixed::<D>(seed)) < 0.15, "seed {seed}");
        assert_eq!(enclosure(&[cell, moved(&blob, [300.0; D])].concat()), 0.5);
    }
}

#[test]
fn a_membrane_round_a_nucleus_is_no_blob() {
    tell_cells_from_blobs::<2>();
    tell_cells_from_blobs::<3>();
}

#[test]
fn an_open_membrane_counts_in_part() {
    let mut open = cell::<2>(1);
    open.retain(|&([x, y], kind)| kind == 0 || !(-0.1 * TAU..0.23 * TAU).contains(&y.atan2(x)));
    assert_eq!(enclosure(&open), 0.5, "6 of 8 directions are covered");
    assert_eq!(enclosure::<2>(&Vec::new()), 0.0);
}

#[test]
fn a_body_across_the_seam_has_its_true_centre() {
    let (positions, masses) = ([&[595.0, 15.0, 300.0][..], &[10.0; 3]], Some(&[1.0, 3.0, 9.0][..]));
    let points = Points { space: Space::Periodic([SIDE; 2]), positions, kinds: &[0, 1, 0], masses };
    let [body] = &points.bodies(LINK, 2).unwrap()[..] else { panic!("one body") };
    assert_eq!((body.centre, body.mass, body.extent), ([10.0, 10.0], 4.0, 15.0));
    assert_eq!(Points { kinds: &[0], ..points }.bodies(LINK, 2), Err(Error::Lengths));
}

/// What 21 looks, half a unit of time apart, show: by identity, and by place.
fn follow(frame: impl Fn(u8) -> Cloud<2>) -> [Lives; 2] {
    let [mut particles, mut matter] = [Tracker::default(), Tracker::default()];
    for look in 0..=20 {
        // An engine may sort its particles in any way.
        let (mut cloud, time) = (frame(look), 0.5 * f64::from(look));
        let mut ids: Vec<u32> = (0..cloud.len() as u32).collect();
        cloud.rotate_left(look.into());
        ids.rotate_left(look.into());
        with_points(&cloud, |points| {
            let bodies = points.bodies(LINK, 15).unwrap();
            particles.follow_particles(time, &points, &ids, bodies.clone()).unwrap();
            matter.follow_matter(time, &points, REACH, bodies).unwrap();
        });
    }
    [particles.lives(), matter.lives()]
}

#[test]
fn a_glider_travels_round_the_torus_and_jitter_goes_nowhere() {
    let cell = cell(1);
    for lives in follow(|look| moved(&cell, [40.0, -30.0].map(|step| step * f32::from(look)))) {
        assert!((lives.travel - 100.0).abs() < 1e-3 && (lives.pace - 100.0).abs() < 1e-3);
        assert_eq!((lives.persistence, lives.mean_life, lives.longest_life), (1.0, 10.0, 10.0));
    }
    for lives in follow(|look| moved(&cell, [50.0 * f32::from(look % 2), 0.0])) {
        assert!(lives.travel < 1e-3 && (lives.pace - 100.0).abs() < 1e-3, "{lives:?}");
    }
}

#[test]
fn lives_end_when_a_body_splits() {
    let [a, b] = [0, 1].map(|kind| shell(kind, [0.0, 20.0], 50, 1));
    let apart = |look| if look < 8 { 0.0 } else { 90.0 };
    for lives in follow(|look| [a.clone(), moved(&b, [apart(look), 0.0])].concat()) {
        assert_eq!((lives.longest_life, lives.persistence), (6.0, 0.6));
        assert_eq!(lives.mean_life, (3.5 + 6.0 + 6.0) / 3.0);
    }
}

#[test]
fn clumps_that_keep_swapping_members_do_not_persist() {
    let blob = shell::<2>(0, [0.0, 20.0], 200, 1);
    let [particles, matter] = follow(|look| {
        let mut random = Random::new(look.into(), "homes");
        blob.iter().map(|&([x, y], k)| ([x + 150.0 * random.below(4) as f32, y], k)).collect()
    });
    assert_eq!((particles.persistence, particles.longest_life), (0.0, 0.0));
    assert!(matter.longest_life > 1.0);
}

#[test]
fn a_cell_that_forms_again_has_recovered_and_a_blob_has_not() {
    let structure =
        |cloud: Cloud<2>| with_points(&cloud, |points| points.structure(REACH).unwrap());
    let [whole, hurt, nothing] = [cell(1), mixed(1), Vec::new()].map(structure);
    let after = |later: &Structure| recovery([&whole, &hurt], [&whole, later]).unwrap();
    assert!(after(&structure(moved(&cell(2), [200.0, 70.0]))) > 0.85);
    assert!(after(&structure(mixed(2))) < 0.15);
    assert_eq!([after(&whole), after(&hurt), after(&nothing)], [1.0, 0.0, 0.0]);
    assert_eq!(recovery([&whole, &whole], [&whole, &whole]), None);
    assert_eq!(recovery([&whole, &hurt], [&nothing, &nothing]), None);
}
