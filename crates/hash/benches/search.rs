//! Building, listing pairs and querying, on 100,000 uniform points.
#![allow(missing_docs, reason = "criterion's macros make public items")]

use std::f32::consts::PI;
use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use rotifer_hash::{Index, Space};
use rotifer_math::Random;

const COUNT: usize = 100_000;

fn search<const D: usize>(criterion: &mut Criterion, neighbours: f32) {
    let ball = if D == 2 { PI } else { 4.0 / 3.0 * PI };
    let side = (COUNT as f32 * ball / neighbours).powf(1.0 / D as f32);
    let mut random = Random::new(1, "points");
    let points: Vec<_> = (0..COUNT).map(|_| [(); D].map(|()| side * random.unit())).collect();
    let mut index = Index::new(Space::Periodic([side; D]), 1.0).unwrap();
    index.build(&points).unwrap();

    let mut group = criterion.benchmark_group(format!("{D}d, {neighbours} neighbours"));
    group.throughput(Throughput::Elements(COUNT as u64));
    group.bench_function("build", |bencher| bencher.iter(|| index.build(black_box(&points))));
    let mut pairs = Vec::new();
    group.bench_function("list pairs", |bencher| bencher.iter(|| index.list_pairs(&mut pairs)));
    group.bench_function("query", |bencher| {
        bencher.iter(|| {
            let mut sum = 0;
            for &point in &points {
                index.for_each_neighbour(point, |neighbour| sum += neighbour.index);
            }
            sum
        });
    });
}

fn all(criterion: &mut Criterion) {
    search::<2>(criterion, 64.0);
    search::<2>(criterion, 16.0);
    search::<2>(criterion, 0.1);
    search::<3>(criterion, 64.0);
    search::<3>(criterion, 0.1);
}

criterion_group!(benches, all);
criterion_main!(benches);
