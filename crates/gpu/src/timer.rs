//! Measures the GPU time of each pass with timestamp queries.

use std::time::Duration;

use crate::program::Pass;
use crate::{Error, Gpu};

/// The GPU time of one shader entry point in a step.
#[derive(Clone, Debug, PartialEq)]
pub struct PassTime {
    /// The entry point's name.
    pub name: &'static str,
    /// How often the step dispatches it.
    pub dispatch_count: u32,
    /// The total time of those dispatches.
    pub duration: Duration,
}

/// The timestamps before and after each pass of one submission.
#[derive(Debug)]
pub(crate) struct PassTimer {
    passes: Vec<Pass>,
    queries: wgpu::QuerySet,
    pub(crate) timestamps: wgpu::Buffer,
    nanoseconds_per_tick: f64,
}

impl PassTimer {
    pub(crate) fn new(gpu: &Gpu, passes: Vec<Pass>) -> Result<Self, Error> {
        let count = 2 * passes.len() as u32;
        let descriptor =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count };
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        Ok(Self {
            passes,
            queries: gpu.guard(|| gpu.device().create_query_set(&descriptor))?,
            timestamps: gpu.buffer("timestamps", u64::from(count * wgpu::QUERY_SIZE), usage)?,
            nanoseconds_per_tick: gpu.queue().get_timestamp_period().into(),
        })
    }

    /// Records each pass as a compute pass of its own: WebGPU has no timestamps inside one.
    pub(crate) fn record_passes(&self, encoder: &mut wgpu::CommandEncoder) {
        for (pass, index) in self.passes.iter().zip(0..) {
            let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
                query_set: &self.queries,
                beginning_of_pass_write_index: Some(2 * index),
                end_of_pass_write_index: Some(2 * index + 1),
            });
            let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
            pass.dispatch(&mut encoder.begin_compute_pass(&descriptor));
        }
        let query_count = 2 * self.passes.len() as u32;
        encoder.resolve_query_set(&self.queries, 0..query_count, &self.timestamps, 0);
    }

    /// Sums the intervals in `bytes`, a copy of `self.timestamps`, by entry point.
    pub(crate) fn sum_pass_times(&self, bytes: &[u8]) -> Vec<PassTime> {
        let mut times: Vec<PassTime> = Vec::new();
        for (pass, interval) in self.passes.iter().zip(bytes.as_chunks::<16>().0) {
            let [start, end]: [u64; 2] = bytemuck::cast(*interval);
            let nanoseconds = end.saturating_sub(start) as f64 * self.nanoseconds_per_tick;
            let duration = Duration::from_nanos(nanoseconds as u64);
            match times.iter_mut().find(|time| time.name == pass.name) {
                Some(time) => {
                    time.dispatch_count += 1;
                    time.duration += duration;
                }
                None => times.push(PassTime { name: pass.name, dispatch_count: 1, duration }),
            }
        }
        times
    }
}
