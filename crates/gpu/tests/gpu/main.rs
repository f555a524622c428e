//! The GPU against the CPU's references. One binary, so that the tests share compiled shaders.

#[path = "../common/adapter.rs"]
mod adapter;
mod device;
mod field;
mod lenia;
mod particles;
mod rounding;

use adapter::gpu;
use rotifer_gpu::Gpu;

/// The first `count` elements of a buffer, as a renderer would find them.
fn contents<T: bytemuck::Pod>(gpu: &Gpu, buffer: &wgpu::Buffer, count: u32) -> Vec<T> {
    let size = u64::from(count) * size_of::<T>() as u64;
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let wanted = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
    let staging = gpu.device().create_buffer(&wanted);
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, size);
    let (sender, mapped) = std::sync::mpsc::channel();
    encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |result| {
        sender.send(result).unwrap();
    });
    gpu.queue().submit([encoder.finish()]);
    gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    mapped.recv().unwrap().unwrap();
    bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..).unwrap())
}
