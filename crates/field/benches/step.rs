//! The step on an evolved ecosystem of 4,000 particles, and on a hundred copies of it side by side.

use std::time::Instant;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use rotifer_field::{PlainStepper, workloads};

fn step(criterion: &mut Criterion) {
    let evolved = workloads::evolved_ecosystem().unwrap();
    for start in [evolved.clone(), workloads::tiled(&evolved, 10).unwrap()] {
        let mut group = criterion.benchmark_group(format!("step/{}", start.len()));
        group.throughput(Throughput::Elements(start.len() as u64));
        group.sampling_mode(SamplingMode::Flat).sample_size(10);
        let (mut world, mut plain) = (start.clone(), PlainStepper::new(&start));
        group.bench_function("plain", |bencher| bencher.iter(|| plain.step(&mut world)));
        for threads in [1, 2] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let mut world = start.clone();
            group.bench_function(format!("threads/{threads}"), |bencher| {
                bencher.iter_custom(|steps| {
                    let start = Instant::now();
                    pool.install(|| world.advance(steps)).unwrap();
                    start.elapsed()
                });
            });
        }
    }
}

criterion_group!(benches, step);
criterion_main!(benches);
