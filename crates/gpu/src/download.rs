//! Bytes on their way from the GPU.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::program::{Pass, Program, record};
use crate::settings::Settings;
use crate::{Error, Gpu};

/// The bytes that end every download.
pub(crate) const SEAL_BYTES: usize = size_of::<u32>();

/// Counts the downloads on the GPU and on the CPU. When Metal aborts a command buffer, wgpu reports
/// it as completed, and only a count that has fallen behind shows that its passes or copies never ran.
#[derive(Debug)]
pub(crate) struct Seal {
    buffer: wgpu::Buffer,
    pub(crate) stamp: Pass,
    /// Locked during a submission, so that it counts in the queue's order.
    count: Mutex<u32>,
}

impl Seal {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self, Error> {
        let source = "@bind var<storage, read_write> seal: u32;
            @compute @workgroup_size(1) fn stamp() { seal += settings.one; }";
        let program = Program::new(gpu, &Settings::default(), &[source])?;
        let buffer = gpu.storage("status", SEAL_BYTES as u64)?;
        let stamp = program.pass("stamp", 1, &[("seal", &buffer)])?;
        Ok(Self { buffer, stamp, count: Mutex::new(0) })
    }
}

/// A copy that was queued behind some work, and can be read once that is done.
#[derive(Clone, Debug)]
pub(crate) struct Download {
    gpu: Gpu,
    staging: wgpu::Buffer,
    submission: wgpu::SubmissionIndex,
    mapped: Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>,
    seal: u32,
}

impl Download {
    /// Submits what `prepare` records, then `passes`, and then a copy of the first bytes of each of
    /// `parts` and of the seal.
    pub(crate) fn after<'a>(
        gpu: &Gpu,
        seal: &Seal,
        prepare: impl FnOnce(&mut wgpu::CommandEncoder),
        passes: impl IntoIterator<Item = &'a Pass>,
        parts: &[(&wgpu::Buffer, u64)],
    ) -> Result<Self, Error> {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let parts = [parts, &[(&seal.buffer, SEAL_BYTES as u64)]].concat();
        let size = parts.iter().map(|(_, bytes)| bytes).sum();
        let staging = gpu.buffer("copy for the CPU", size, usage)?;
        let mapped = Arc::new(OnceLock::new());
        let noted = mapped.clone();
        let mut count = seal.count.lock().unwrap_or_else(PoisonError::into_inner);
        let submission = gpu.submit(|encoder| {
            prepare(encoder);
            record(encoder, passes.into_iter().map(|pass| -> &Pass { pass }).chain([&seal.stamp]));
            let mut offset = 0;
            for (buffer, bytes) in parts {
                encoder.copy_buffer_to_buffer(buffer, 0, &staging, offset, bytes);
                offset += bytes;
            }
            encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |result| {
                noted.get_or_init(|| result);
            });
        })?;
        *count = count.wrapping_add(1);
        Ok(Self { gpu: gpu.clone(), staging, submission, mapped, seal: *count })
    }

    /// Whether [`wait`](Self::wait) would return at once.
    pub(crate) fn is_ready(&self) -> bool {
        let has_arrived = || self.mapped.get().is_some();
        has_arrived() || self.gpu.poll(wgpu::PollType::Poll).is_err() || has_arrived()
    }

    /// The parts, and then [`SEAL_BYTES`] more.
    pub(crate) fn wait(&self) -> Result<wgpu::BufferView, Error> {
        // Another thread's poll may have taken the callback and not yet run it.
        while self.mapped.get().is_none() {
            let submission_index = Some(self.submission.clone());
            self.gpu.poll(wgpu::PollType::Wait { submission_index, timeout: None })?;
            std::thread::yield_now();
        }
        self.mapped.wait().clone().map_err(|error| self.gpu.lost(error))?;
        let bytes = self.staging.get_mapped_range(..).map_err(|error| self.gpu.lost(error))?;
        if !bytes.ends_with(&self.seal.to_ne_bytes()) {
            return Err(self.gpu.lost("the driver dropped some of its work"));
        }
        Ok(bytes)
    }
}
