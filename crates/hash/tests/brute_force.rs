//! The index against a search of all pairs that shares no code with it.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rotifer_hash::{Error, Index, Space};
use rotifer_math::{Random, available_levels};

fn distance_squared<const D: usize>(space: Space<D>, a: [f32; D], b: [f32; D]) -> f32 {
    let apart = |axis: usize| match (space, (a[axis] - b[axis]).abs()) {
        (Space::Periodic(sides), direct) if direct > sides[axis] / 2.0 => sides[axis] - direct,
        (_, direct) => direct,
    };
    (0..D).map(|axis| apart(axis) * apart(axis)).sum()
}

fn sorted_pairs(pairs: impl IntoIterator<Item = [usize; 2]>) -> Vec<[usize; 2]> {
    let mut pairs: Vec<_> = pairs.into_iter().map(|[a, b]| [a.min(b), a.max(b)]).collect();
    pairs.sort_unstable();
    pairs
}

/// Checks every way of asking, at every SIMD level, and returns the number of pairs.
fn check<const D: usize>(space: Space<D>, radius: f32, input: &[[f32; D]]) -> usize {
    let points: Vec<_> = input.iter().map(|&point| space.wrap(point)).collect();
    let near = |a, b| distance_squared(space, a, b) < radius * radius;
    let all = (0..points.len()).flat_map(|a| (a + 1..points.len()).map(move |b| [a, b]));
    let expected: Vec<_> = all.filter(|&[a, b]| near(points[a], points[b])).collect();

    for level in available_levels() {
        let mut index = Index::new(space, radius).unwrap();
        index.set_level(level);
        index.build(input).unwrap();

        let mut listed = vec![[7, 7]];
        index.list_pairs(&mut listed);
        assert_eq!(sorted_pairs(listed.iter().map(|pair| pair.map(|i| i as usize))), expected);
        assert_eq!(index.count_pairs(), expected.len() as u64);

        let mut visited = Vec::new();
        index.for_each_pair(|a, b, squared| {
            assert_eq!(squared, distance_squared(space, points[a], points[b]));
            visited.push([a, b]);
        });
        assert_eq!(sorted_pairs(visited), expected);
        assert_eq!(pairs_from_runs(&index, near), expected);

        let beside = input.iter().take(20).map(|point| point.map(|x| x - 0.7 * radius));
        for query in input.iter().copied().take(20).chain(beside) {
            let (centre, mut found) = (space.wrap(query), Vec::new());
            index.for_each_neighbour(query, |neighbour| {
                let squared = distance_squared(space, centre, points[neighbour.index]);
                assert_eq!(neighbour.distance_squared, squared);
                assert_eq!(neighbour.offset.iter().map(|x| x * x).sum::<f32>(), squared);
                found.push(neighbour.index);
            });
            let slots = index.runs_near(query).flatten().map(|slot| index.order()[slot] as usize);
            assert_eq!(slots.filter(|&i| near(centre, points[i])).collect::<Vec<_>>(), found);
            found.sort_unstable();
            let wanted: Vec<_> = (0..points.len()).filter(|&i| near(centre, points[i])).collect();
            assert_eq!(found, wanted);
        }
    }
    expected.len()
}

/// What a kernel of the user's would find, with the slots divided as for threads.
fn pairs_from_runs<const D: usize>(
    index: &Index<D>,
    near: impl Fn([f32; D], [f32; D]) -> bool,
) -> Vec<[usize; 2]> {
    let point = |slot: usize| index.columns().map(|column| column[slot]);
    let mut pairs = Vec::new();
    for start in (0..index.len()).step_by(37) {
        let reach = index.reach(start..start + 37);
        let mut blocks = index.blocks(start..start + 37);
        while let Some(block) = blocks.advance() {
            for a in block.slots() {
                for b in (a + 1..block.slots().end).chain(block.runs().iter().cloned().flatten()) {
                    assert!(reach.iter().any(|range| range.contains(&b)));
                    if near(point(a), point(b)) {
                        pairs.push([a, b].map(|slot| index.order()[slot] as usize));
                    }
                }
            }
        }
    }
    sorted_pairs(pairs)
}

/// Points in clumps, some of them on a seam. On a lattice, many are exactly one radius apart.
fn scatter<const D: usize>(seed: u64, count: usize, sides: [f32; D]) -> Vec<[f32; D]> {
    let mut random = Random::new(seed, "scatter");
    let spread = [0.0, 2.0, 6.0, 1e9][random.below(4)];
    let lattice = random.below(3) == 0;
    let centres = [(); 4].map(|()| sides.map(|side| side * random.unit() * random.below(2) as f32));
    let mut point = || {
        let centre = centres[random.below(4)];
        std::array::from_fn(|axis| {
            let x = centre[axis] + sides[axis].min(spread) * random.between(-0.5, 0.5);
            if lattice { (x * 4.0).round() / 4.0 } else { x }
        })
    };
    (0..count).map(|_| point()).collect()
}

fn side() -> impl Strategy<Value = f32> {
    let whole = (1..7).prop_map(|cells| cells as f32);
    prop_oneof![3 => 0.3_f32..4.5, 3 => whole, 3 => 4.0_f32..40.0, 1 => 1e3_f32..1e7, 1 => Just(1e12)]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn equals_brute_force_in_2d(seed: u64, count in 0..200_usize, sides in [side(), side()]) {
        let points = scatter(seed, count, sides);
        check(Space::Periodic(sides), 1.0, &points);
        check(Space::Bounded, 1.0, &points);
    }

    #[test]
    fn equals_brute_force_in_3d(seed: u64, count in 0..200_usize, sides in [side(), side(), side()]) {
        let points = scatter(seed, count, sides);
        check(Space::Periodic(sides), 1.0, &points);
        check(Space::Bounded, 1.0, &points);
    }
}

#[test]
fn a_pair_counts_once_with_one_two_or_three_cells_a_side() {
    for side in [0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5] {
        assert_eq!(check(Space::Periodic([side; 2]), 1.0, &[[0.1; 2], [side - 0.1; 2]]), 1);
        assert_eq!(check(Space::Periodic([side; 3]), 1.0, &[[0.1; 3], [side - 0.1; 3]]), 1);
    }
}

#[test]
fn all_points_in_one_place_or_none() {
    assert_eq!(check(Space::Periodic([700.0; 2]), 100.0, &[[3.0, 4.0]; 300]), 300 * 299 / 2);
    assert_eq!(check::<3>(Space::Bounded, 100.0, &[]), 0);
    let unbuilt = Index::new(Space::Periodic([9.0; 2]), 1.0).unwrap();
    assert_eq!((unbuilt.count_pairs(), unbuilt.runs_near([1.0; 2]).count()), (0, 0));
}

#[test]
fn scattered_couples_are_found_with_and_without_a_crowd_among_them() {
    let mut random = Random::new(8, "points");
    for sides in [[900.0, 700.0, 500.0], [1.5, 4e4, 2.5], [3e4, 2.5, 1.0]] {
        let singles: Vec<_> = (0..300).map(|_| sides.map(|side| side * random.unit())).collect();
        let partners = singles.iter().map(|point| point.map(|x| x + random.between(-0.7, 0.7)));
        let mut points: Vec<_> = partners.chain(singles.iter().copied()).collect();
        // Along each seam, too.
        points.extend(singles.iter().take(60).flat_map(|&[x, y, z]| {
            [[0.1, y, z], [-0.1, y, z], [x, 0.1, z], [x, -0.1, z], [x, y, 0.1], [x, y, -0.1]]
        }));
        assert!(check(Space::Periodic(sides), 1.0, &points) > 400);
        points.extend((0..300).map(|_| [(); 3].map(|()| random.between(-2.0, 2.0))));
        assert!(check(Space::Periodic(sides), 1.0, &points) > 1000);
    }
}

#[test]
fn a_tiny_negative_coordinate_wraps_inside() {
    let space = Space::Periodic([700.0; 2]);
    assert_eq!(space.wrap([-1e-6, 700.0]), [0.0; 2]);
    assert_eq!(check(space, 100.0, &[[-1e-6; 2], [699.0; 2]]), 1);
}

#[test]
fn far_outliers_do_not_hide_neighbours() {
    let mut points = scatter(5, 150, [9.0; 2]);
    points.extend([[-1e30, 1e30], [1e30, -1e30], [1e30, -1e30]]);
    assert!(check(Space::Bounded, 1.0, &points) > 1);
}

#[test]
fn takes_glam_vectors_and_columns() {
    let mut index = Index::new(Space::Periodic([10.0; 3]), 2.0).unwrap();
    index.build(&[glam::vec3(0.5, 1.0, 1.0), glam::vec3(9.5, 1.0, 1.0)]).unwrap();
    let mut offsets = Vec::new();
    index.for_each_neighbour(glam::vec3(0.0, 1.0, 1.0), |neighbour| offsets.push(neighbour.offset));
    assert_eq!(offsets, [[0.5, 0.0, 0.0], [-0.5, 0.0, 0.0]]);
    index.build_from_columns([&[0.5, -0.5, 5.0], &[1.0; 3], &[1.0; 3]]).unwrap();
    assert_eq!(index.count_pairs(), 1);
}

#[test]
fn the_order_is_the_same_at_any_thread_count() {
    let mut random = Random::new(4, "points");
    let points: Vec<_> = (0..70_000).map(|_| [random.normal(), random.normal()]).collect();
    let build = |threads, side| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut index = Index::new(Space::Periodic([side; 2]), 0.002).unwrap();
        pool.install(|| index.build(&points)).unwrap();
        let first = index.order().to_vec();
        let sorted = index.columns().map(<[f32]>::to_vec);
        pool.install(|| index.build_from_columns([&sorted[0], &sorted[1]])).unwrap();
        assert!(index.order().is_sorted(), "sorted input must stay as it is");
        // A list that was longer, and one that was shorter.
        let mut lists = [vec![[7, 7]; 200_000], vec![[7, 7]]];
        pool.install(|| lists.iter_mut().for_each(|pairs| index.list_pairs(pairs)));
        let count = pool.install(|| index.count_pairs());
        assert!(lists[0] == lists[1] && lists[0].len() as u64 == count && count > 100);
        (first, lists)
    };
    // Cells of one radius, widened cells, and sorted keys.
    for side in [0.9, 3.0, 300.0] {
        let alone = build(1, side);
        assert!(alone == build(2, side) && alone == build(7, side));
    }
}

#[test]
fn ranks_make_the_slots_independent_of_the_order_of_the_input() {
    for side in [4.0, 1e4] {
        let mut random = Random::new(6, "points");
        let mut points: Vec<_> =
            (0..500).map(|rank| (rank, random.unit(), random.unit())).collect();
        let mut index = Index::new(Space::Periodic([side; 2]), 1.0).unwrap();
        let mut ranks_by_slot = |points: &[(u32, f32, f32)]| {
            let (ranks, x, y): (Vec<_>, Vec<_>, Vec<_>) = points.iter().copied().collect();
            index.build_ranked([&x, &y], &ranks).unwrap();
            index.order().iter().map(|&place| ranks[place as usize]).collect::<Vec<_>>()
        };
        let first = ranks_by_slot(&points);
        points.sort_by(|a, b| a.2.total_cmp(&b.2));
        assert_eq!(ranks_by_slot(&points), first);
    }
}

#[test]
fn bad_input_is_refused_and_the_old_points_stay() {
    assert_eq!(Index::<2>::new(Space::Bounded, -1.0).unwrap_err(), Error::Radius(-1.0));
    assert_eq!(Index::new(Space::Periodic([1.0, 0.0]), 1.0).unwrap_err(), Error::Side(0.0));
    let mut index = Index::new(Space::Periodic([5.0; 2]), 1.0).unwrap();
    index.build(&[[1.0; 2]; 2]).unwrap();
    for (place, value) in [(3, f32::NAN), (17, f32::INFINITY), (39, -2e30)] {
        let mut points = [[1.0; 2]; 40];
        points[place][1] = value;
        assert!(
            matches!(index.build(&points), Err(Error::Coordinate { index, .. }) if index == place)
        );
    }
    assert_eq!(index.build_from_columns([&[1.0], &[]]), Err(Error::RaggedColumns));
    assert_eq!(index.count_pairs(), 1);
    index.for_each_neighbour([f32::NAN, f32::INFINITY], |_| panic!("nothing is near a NaN"));
}
