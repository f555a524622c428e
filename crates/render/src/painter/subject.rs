//! What a painter can draw.

use bytemuck::{Pod, Zeroable};

/// One particle in a buffer. The GPU back end's steppers keep theirs in this form.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct PackedDot {
    /// Where it is. In 2D the third coordinate is 0.
    pub position: [f32; 3],
    /// Its species, or the bits of its hue as an `f32` from 0 to 2π. `u32::MAX` is not drawn.
    pub kind: u32,
    /// How it moves, for its trail.
    pub velocity: [f32; 3],
    /// Among hues, 1 draws it as a ring and 0 as a disc. Among species it is ignored.
    pub tag: u32,
}

/// What the kind of a [`PackedDot`] means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colouring {
    /// One of so many species.
    Species(usize),
    /// A hue.
    Hues,
}

/// A world's state in a storage buffer, of at most the device's `max_storage_buffer_binding_size`.
#[derive(Clone, Debug)]
pub enum Subject {
    /// Particles.
    Dots {
        /// Holds [`PackedDot`]s.
        buffer: wgpu::Buffer,
        /// How many of them to draw.
        count: u32,
        /// Their radius in the world's units, before the style scales it.
        radius: f32,
        /// Whether the world wraps. It is then shown round the camera's focus, with no seam.
        periodic: bool,
        /// How to colour them.
        colouring: Colouring,
    },
    /// Densities on a torus, which is shown round the camera's focus.
    Cells {
        /// Holds an `f32` for each cell, as `[channel][z][y][x]`.
        buffer: wgpu::Buffer,
        /// Width, height and depth, which is 1 in 2D. The cells are stretched over the camera's world.
        size: [u32; 3],
        /// How many channels there are.
        channels: u32,
        /// Whether cells show as squares.
        crisp: bool,
    },
}
