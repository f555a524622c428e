//! `neighbour-peers COUNT NEIGHBOURS` prints each peer's nanoseconds per point as JSON.
//!
//! The peers have the easier job: there is no seam, pairs are counted and not listed, and the
//! points come sorted by cell.

use std::hint::black_box;
use std::time::Instant;

use hoomd_spatial::{PointUpdate, PointsNearBall, VecCell};
use hoomd_vector::Cartesian;
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use rand_pcg::{Pcg32, rand_core::Rng};

const ROUNDS: usize = 5;

fn best(count: usize, mut pairs: impl FnMut() -> usize) -> (f64, usize) {
    let round = |_| {
        let start = Instant::now();
        let found = black_box(pairs());
        (start.elapsed().as_secs_f64() * 1e9 / count as f64, found)
    };
    (0..ROUNDS).map(round).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
}

fn main() {
    let numbers: Vec<f64> = std::env::args().skip(1).map(|word| word.parse().unwrap()).collect();
    let (count, neighbours) = (numbers[0] as usize, numbers[1]);
    let side = (count as f64 * std::f64::consts::PI / neighbours).sqrt();
    let mut random = Pcg32::new(1, 1);
    let mut coordinate = || (side * (f64::from(random.next_u32()) / 2_f64.powi(32) - 0.5)) as f32;
    let mut points: Vec<[f32; 2]> = (0..count).map(|_| [coordinate(), coordinate()]).collect();
    points.sort_by_key(|point| point.map(|x| x.floor() as i32));

    let wide: Vec<Cartesian<2>> = points.iter().map(|point| point.map(f64::from).into()).collect();
    let mut cells = VecCell::<u32, 2>::builder().build();
    let (hoomd, pairs) = best(count, || {
        cells.clear();
        (0..).zip(&wide).for_each(|(key, &point)| cells.insert(key, point));
        let later_neighbours = |(own, point): (u32, &Cartesian<2>)| {
            let is_pair = |&other: &u32| {
                let [x, y] = (wide[other as usize] - *point).coordinates;
                (other > own) & (x * x + y * y < 1.0)
            };
            cells.points_near_ball(point, 1.0).filter(is_pair).count()
        };
        (0..).zip(&wide).map(later_neighbours).sum()
    });
    let (kiddo, kiddo_pairs) = best(count, || {
        let tree = ImmutableKdTree::<f32, 2>::new_from_slice(&points).unwrap();
        let found = |point| {
            tree.query(point).within::<SquaredEuclidean<f32>>(1.0).unsorted().execute().len()
        };
        (points.iter().map(found).sum::<usize>() - count) / 2
    });
    assert!(pairs.abs_diff(kiddo_pairs) <= pairs / 10_000, "{pairs} and {kiddo_pairs} pairs");
    println!(r#"{{"hoomd": {hoomd}, "kiddo": {kiddo}}}"#);
}
