use alloc::vec::Vec;

use super::fft::Batch;

/// Scratch numbers that start on a cache line.
#[derive(Default)]
pub(super) struct Buffer(Vec<f32>);

impl Buffer {
    /// The first `length` numbers, with whatever they held before.
    pub(super) fn get(&mut self, length: usize) -> &mut [f32] {
        if self.0.len() < length + 16 {
            self.0.resize(length + 16, 0.0);
        }
        let start = self.0.as_ptr().addr().wrapping_neg() % 64 / 4;
        &mut self.0[start..][..length]
    }
}

pub(super) fn batches_mut(values: &mut [f32]) -> &mut [Batch] {
    values.as_chunks_mut().0.as_chunks_mut().0
}

pub(super) fn batches(values: &[f32]) -> &[Batch] {
    values.as_chunks().0.as_chunks().0
}

/// An empty vector for slices of another lifetime, which collecting leaves in the same allocation.
pub(super) fn recycle<'a>(mut slices: Vec<&mut [f32]>) -> Vec<&'a mut [f32]> {
    slices.clear();
    slices.into_iter().map(|_| Default::default()).collect()
}
