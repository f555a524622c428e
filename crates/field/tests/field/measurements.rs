//! Clumps and chasers, on worlds that are built to have known ones.

use rotifer_field::{ChaserTracker, Disc, Edit, Particle, Rules, World};

use crate::{assert_close, bench, particle};

fn chain(count: u8, start: [f64; 2], speed: f64) -> impl Iterator<Item = Particle> {
    (0..count).map(move |n| particle([start[0] + 0.7 * f64::from(n), start[1]], [speed, 0.0], 0.0))
}

/// With no forces but drag.
fn inert(particles: impl Iterator<Item = Particle>, drag: f64) -> World {
    let rules = Rules { well_depth: 0.0, drag, ..Rules::default() };
    World::from_particles([20.0; 2], &particles.collect::<Vec<_>>(), 1, rules).unwrap()
}

#[test]
fn clumps_and_chasers_are_counted_across_the_seam() {
    let groups = [
        chain(5, [18.5, 1.0], 0.4),
        chain(3, [5.0, 4.0], 0.6),
        chain(2, [5.0, 7.0], -3.0),
        chain(6, [5.0, 10.0], 1.0),
    ];
    let world = inert(groups.into_iter().flatten(), 0.0);
    let metrics = world.metrics();
    assert_eq!((metrics.clumps, metrics.chasers), (2, 2));
    let measured = [
        metrics.clump_share,
        metrics.chaser_share,
        metrics.momentum_drift,
        metrics.kinetic_per_particle,
    ];
    assert_close(&measured.map(|mean| 16.0 * mean), &[11.0, 9.0, 3.8, 12.94], 1e-12);
    assert_eq!(world.links()[..5], [[0, 1], [1, 2], [2, 3], [3, 4], [5, 6]]);
    assert_eq!(world.links().len(), 12);
}

#[test]
fn only_the_throttle_stalls() {
    let world = bench(Rules::default(), 400);
    let stalled = world.statuses().filter(|status| status.stalled).count();
    assert!(stalled > 5);
    assert_eq!(world.metrics().stalled_share, stalled as f64 / 100.0);
    assert_eq!(
        bench(Rules { throttle: false, ..Rules::default() }, 400).metrics().stalled_share,
        0.0
    );
}

#[test]
fn a_chaser_lasts_until_drag_has_slowed_it() {
    // Their speeds fall to 0.5 at times 1.39 and 2.77.
    let start = inert(chain(3, [1.0, 1.0], 1.0).chain(chain(4, [1.0, 5.0], 2.0)), 0.5);
    let (mut world, mut tracker) = (start.clone(), ChaserTracker::new());
    for _ in 0..10 {
        tracker.observe(&world);
        world.advance(50).unwrap();
    }
    let lifetimes = tracker.lifetimes();
    assert_close(
        &[lifetimes.ended as f64, lifetimes.mean, lifetimes.longest],
        &[2.0, 2.25, 3.0],
        1e-9,
    );
    tracker.observe(&start);
    assert_eq!(tracker.lifetimes().ended, 0);
}

#[test]
fn a_chaser_ends_when_it_has_lost_half_of_its_members() {
    for (radius, ended) in [(1.5, 0), (2.2, 1)] {
        let (mut world, mut tracker) =
            (inert(chain(8, [1.0, 1.0], 1.0), 0.0), ChaserTracker::new());
        tracker.observe(&world);
        world.edit(&Edit::Remove(Disc { centre: [1.0, 1.0], radius })).unwrap();
        world.step().unwrap();
        tracker.observe(&world);
        assert_eq!((world.metrics().chasers, tracker.lifetimes().ended), (1, ended));
    }
}
