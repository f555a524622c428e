//! Puts a world's state where a [`Painter`](rotifer_render::Painter) can draw it.

use std::sync::Arc;

use rotifer_render::{Colouring, PackedDot, Subject};
use rotifer_scene::System;
use wgpu::{BufferSize, BufferUsages, ErrorFilter};

use super::is_periodic;
use crate::{Simulation, View};

/// The most that goes from the CPU for one picture. It holds more dots or cells than a screen has
/// pixels, and several pictures are under way at once.
const MOST_BYTES: u64 = 256 << 20;
/// A device that has no room for this has none at all.
const LEAST_BYTES: u64 = 1 << 20;
const DOT_BYTES: usize = size_of::<PackedDot>();

/// One state, ready to be drawn.
#[derive(Debug)]
pub struct Drawing {
    /// What to give to a painter.
    pub subject: Subject,
    /// Whether it is a sample, because the whole would not fit.
    pub is_thinned: bool,
    /// Keeps the buffer from being used for a later state.
    _lease: Arc<wgpu::Buffer>,
}

/// Puts states into storage buffers, which it uses again once no [`Drawing`] holds them.
#[derive(Debug)]
pub struct Uploader {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pool: Vec<Arc<wgpu::Buffer>>,
    /// The largest buffer that a shader can read.
    largest: u64,
    /// The most bytes that it uploads.
    budget: u64,
    has_failed: bool,
}

struct Filled {
    buffer: Arc<wgpu::Buffer>,
    /// The count of dots, or the sides of the grid.
    shape: [u32; 3],
    is_thinned: bool,
}

impl Uploader {
    /// An uploader to this device.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let limits = device.limits();
        let largest = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        let (device, queue, budget) = (device.clone(), queue.clone(), largest.min(MOST_BYTES));
        Self { device, queue, pool: Vec::new(), largest, budget, has_failed: false }
    }

    /// The present state of `world`. One that is stepped on this device never leaves it. A full device
    /// gets a smaller sample, and one that is lost gives `None`.
    pub fn draw(&mut self, world: &Simulation) -> Option<Drawing> {
        loop {
            // An error outside a scope is a panic, which would take the world with it.
            let filters =
                [ErrorFilter::Internal, ErrorFilter::Validation, ErrorFilter::OutOfMemory];
            let scopes = filters.map(|filter| self.device.push_error_scope(filter));
            let filled = self.fill(world);
            let errors =
                scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop()));
            if let (0, Some(filled)) = (errors.count(), filled) {
                return Some(drawing(filled, world));
            }
            self.pool.clear();
            if self.budget < 4 * LEAST_BYTES {
                return None;
            }
            (self.budget, self.has_failed) = (self.budget / 4, true);
        }
    }

    fn fill(&mut self, world: &Simulation) -> Option<Filled> {
        let is_here = world.gpu().is_some_and(|gpu| *gpu.device() == self.device);
        match world.gpu_view().filter(|_| is_here && !self.has_failed) {
            Some(rotifer_gpu::View::Dots { buffer, count }) => {
                Some(self.copy(&buffer, [count, 1, 1], DOT_BYTES as u64))
            }
            Some(rotifer_gpu::View::Cells { buffer, size, channels }) => {
                Some(self.copy(&buffer, size, 4 * u64::from(channels)))
            }
            None => match world.view() {
                View::Particles(world) => self.upload_dots(world.particles().len(), life(world)),
                View::Field(world) => self.upload_dots(world.len(), field(world)),
                View::Lenia(world) => Some(self.upload_cells(world)),
            },
        }
    }

    fn lease(&mut self, bytes: u64) -> Arc<wgpu::Buffer> {
        let is_free = |buffer: &Arc<wgpu::Buffer>| Arc::strong_count(buffer) == 1;
        self.pool.retain(|buffer| buffer.size() >= bytes || !is_free(buffer));
        if let Some(buffer) =
            self.pool.iter().find(|buffer| is_free(buffer) && buffer.size() >= bytes)
        {
            return buffer.clone();
        }
        // Room to grow, so that a brush does not need a new one for each frame.
        let size = (bytes + bytes / 8 + 256).min(self.largest) & !3;
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST;
        let wanted =
            wgpu::BufferDescriptor { label: Some("frame"), size, usage, mapped_at_creation: false };
        self.pool.push_mut(self.device.create_buffer(&wanted).into()).clone()
    }

    /// The stepper moves on while a state is drawn, so the painter gets a copy.
    fn copy(&mut self, state: &wgpu::Buffer, shape: [u32; 3], item_bytes: u64) -> Filled {
        let bytes = item_bytes * shape.map(u64::from).iter().product::<u64>();
        let buffer = self.lease(bytes);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(state, 0, &buffer, 0, bytes);
        self.queue.submit([encoder.finish()]);
        Filled { buffer, shape, is_thinned: false }
    }

    /// Each dot comes with its id, so that a sample has the same ones in every frame.
    fn upload_dots(
        &mut self,
        all: usize,
        dots: impl Iterator<Item = (u32, PackedDot)>,
    ) -> Option<Filled> {
        let stride = all.div_ceil(self.budget as usize / DOT_BYTES).max(1);
        let bytes = (all.div_ceil(stride) * DOT_BYTES) as u64;
        let (buffer, mut count) = (self.lease(bytes), 0);
        if let Some(size) = BufferSize::new(bytes) {
            let mut staging = self.queue.write_buffer_with(&buffer, 0, size)?;
            let (slots, _) = staging.slice(..).into_chunks::<DOT_BYTES>();
            let sample = dots.filter(|(id, _)| stride == 1 || id.is_multiple_of(stride as u32));
            for (slot, (_, dot)) in slots.into_iter().zip(sample) {
                slot.write(bytemuck::cast(dot));
                count += 1;
            }
        }
        Some(Filled { buffer, shape: [count, 1, 1], is_thinned: stride > 1 })
    }

    fn upload_cells(&mut self, world: &rotifer_lenia::World) -> Filled {
        let sides = [0, 1, 2].map(|axis| world.size().get(axis).copied().unwrap_or(1));
        let shape = |stride: usize| sides.map(|side| side.div_ceil(stride));
        let bytes = |stride| 4 * world.rules().channels * shape(stride).iter().product::<usize>();
        let stride = (1..).find(|&stride| bytes(stride) as u64 <= self.budget).unwrap_or(1);
        let buffer = self.lease(bytes(stride) as u64);
        if stride == 1 {
            self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(world.cells()));
        } else {
            let sheets = world
                .channels()
                .flat_map(|cells| cells.chunks(sides[0] * sides[1]).step_by(stride));
            let rows = sheets.flat_map(|sheet| sheet.chunks(sides[0]).step_by(stride));
            let cells: Vec<f32> =
                rows.flat_map(|row| row.iter().step_by(stride).copied()).collect();
            self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&cells));
        }
        Filled { buffer, shape: shape(stride).map(|side| side as u32), is_thinned: stride > 1 }
    }
}

fn drawing(Filled { buffer, shape, is_thinned }: Filled, world: &Simulation) -> Drawing {
    let (view, periodic) = (world.recent_view(), is_periodic(world.system()));
    let dots = |colouring| Subject::Dots {
        buffer: wgpu::Buffer::clone(&buffer),
        count: shape[0],
        radius: view.dot_radius().unwrap_or(0.0),
        periodic,
        colouring,
    };
    let subject = match world.system() {
        System::Particles(scene) => dots(Colouring::Species(scene.rules.species())),
        System::Field(_) => dots(Colouring::Hues),
        System::Lenia(scene) => Subject::Cells {
            buffer: wgpu::Buffer::clone(&buffer),
            size: shape,
            channels: scene.rules.channels as u32,
            crisp: view.is_crisp(),
        },
    };
    Drawing { subject, is_thinned, _lease: buffer }
}

/// The dots of Particle Life, each with its id.
pub(super) fn life(world: &rotifer_core::World) -> impl Iterator<Item = (u32, PackedDot)> {
    let particles = world.particles();
    let (positions, velocities) = (particles.positions::<3>(), particles.velocities::<3>());
    let vector = |[x, y, z]: [&[f32]; 3], slot: usize| {
        [x[slot], y[slot], z.get(slot).copied().unwrap_or(0.0)]
    };
    particles.ids().iter().zip(particles.species()).enumerate().map(move |(slot, (&id, &kind))| {
        let (position, velocity) = (vector(positions, slot), vector(velocities, slot));
        (id, PackedDot { position, kind: kind.into(), velocity, tag: id })
    })
}

/// The dots of the field, each with its id.
pub(super) fn field(world: &rotifer_field::World) -> impl Iterator<Item = (u32, PackedDot)> {
    world.particles().zip(world.statuses()).map(|(particle, status)| {
        let (position, velocity) = (flat(particle.position), flat(particle.velocity));
        let (kind, tag) = ((particle.hue as f32).to_bits(), status.stalled.into());
        (status.id, PackedDot { position, kind, velocity, tag })
    })
}

pub(super) fn flat([x, y]: [f64; 2]) -> [f32; 3] {
    [x as f32, y as f32, 0.0]
}
