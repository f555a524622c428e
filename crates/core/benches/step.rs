//! The step on each workload.
#![allow(missing_docs, reason = "criterion's macros make public items")]

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use rotifer_core::{Laws, workloads};

/// Few enough that a uniform world stays uniform.
const STEPS: u64 = 10;

fn step(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("step");
    for (name, workload) in workloads::ALL {
        let start = std::cell::LazyCell::new(|| workload.world(&Laws::default()).unwrap());
        group.throughput(Throughput::Elements(STEPS * workload.count as u64)).sample_size(20);
        group.bench_function(name, |bencher| {
            let warmed = || {
                let mut world = start.clone();
                world.step().unwrap();
                world
            };
            let run = |world: &mut rotifer_core::World| (0..STEPS).try_for_each(|_| world.step());
            bencher.iter_batched_ref(warmed, run, BatchSize::PerIteration);
        });
    }
}

criterion_group!(benches, step);
criterion_main!(benches);
