//! One step of each workload.

#![allow(missing_docs)]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use rotifer_lenia::workloads;

fn step(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("lenia");
    group.sample_size(20);
    for workload in workloads::ALL {
        let mut world = workload.world().unwrap();
        group.throughput(Throughput::Elements(workload.cells() as u64));
        group.bench_function(workload.name, |bencher| bencher.iter(|| world.step()));
    }
}

criterion_group!(benches, step);
criterion_main!(benches);
