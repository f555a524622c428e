//! What the three steppers have in common.

use std::fmt;

use bytemuck::{Pod, Zeroable};

use crate::download::Download;
use crate::{Error, Gpu, PassTime};

/// A world that lives on a GPU.
///
/// Steps are queued, not awaited, so a step's error may come from a later call. The world is then
/// as it was before the step that failed, and [`steps`](Self::steps) says which that was. An edit
/// first waits for the queued steps, and so may return their error instead of being made.
pub trait Stepper: Sized + Send {
    /// The same world on the CPU.
    type World;

    /// Copies `world` to the GPU.
    ///
    /// # Errors
    ///
    /// If it is too large for the device, or the device is lost.
    fn new(gpu: &Gpu, world: &Self::World) -> Result<Self, Error>;

    /// Queues `steps` more steps. It waits only so as not to run far ahead of the GPU.
    ///
    /// # Errors
    ///
    /// If a step has failed, or the device is lost.
    fn advance(&mut self, steps: u64) -> Result<(), Error>;

    /// Waits until the GPU has taken every queued step.
    ///
    /// # Errors
    ///
    /// As [`advance`](Self::advance).
    fn finish(&mut self) -> Result<(), Error>;

    /// Takes one step, waits for it, and returns the GPU time of each of its shader entry points. The
    /// list is empty on a device without timestamp queries.
    ///
    /// # Errors
    ///
    /// As [`advance`](Self::advance).
    fn profile_step(&mut self) -> Result<Vec<PassTime>, Error>;

    /// The steps since [`new`](Self::new), those that are still queued included.
    fn steps(&self) -> u64;

    /// Queues a copy of the world, as it will be after the steps queued so far. It does not wait.
    ///
    /// # Errors
    ///
    /// If the device is lost or full.
    fn read(&self) -> Result<Readback<Self::World>, Error>;

    /// The state, for a renderer on the same device. Ask again after each step or edit, which may
    /// have moved it to another buffer.
    fn view(&self) -> View;

    /// The world after the steps queued so far, on the CPU.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    fn world(&self) -> Result<Self::World, Error> {
        Ok(self.read()?.wait()?.world)
    }
}

/// A storage buffer to draw from. Commands submitted later see the result of every queued step.
#[derive(Clone, Debug)]
pub enum View {
    /// Particle Life or the field: `count` [`Dot`]s in no lasting order.
    Dots {
        /// The buffer, which may be longer.
        buffer: wgpu::Buffer,
        /// How many to draw. Those whose kind is [`Dot::ERASED`] are to be skipped.
        count: u32,
    },
    /// Lenia: an `f32` for each cell, as `[channel][z][y][x]`.
    Cells {
        /// The buffer, which may be longer.
        buffer: wgpu::Buffer,
        /// Width, height and depth, which is 1 in 2D.
        size: [u32; 3],
        /// The number of channels.
        channels: u32,
    },
}

/// A particle in a [`View`]. In WGSL it is
/// `struct Dot { position: vec3f, kind: u32, velocity: vec3f, tag: u32 }`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Dot {
    /// Where it is. In 2D the third coordinate is 0.
    pub position: [f32; 3],
    /// Its species or, in the field, the bits of its hue as an `f32` in radians.
    pub kind: u32,
    /// How it moves.
    pub velocity: [f32; 3],
    /// Its id or, in the field, 1 if it is stalled and otherwise 0.
    pub tag: u32,
}

impl Dot {
    /// The kind of a place that holds no particle.
    pub const ERASED: u32 = u32::MAX;
}

/// A world on its way from the GPU. It may be sent to another thread, and may outlive its stepper.
pub struct Readback<W> {
    download: Download,
    build: Box<Build<W>>,
}

type Build<W> = dyn FnOnce(&[u8]) -> Result<Reading<W>, Error> + Send;

/// A world that has arrived.
#[derive(Clone, Debug)]
pub struct Reading<W> {
    /// The world.
    pub world: W,
    /// The steps that its stepper had taken: fewer than were queued, if one failed.
    pub steps: u64,
}

impl<W> Readback<W> {
    pub(crate) fn new(
        download: Download,
        build: impl FnOnce(&[u8]) -> Result<Reading<W>, Error> + Send + 'static,
    ) -> Self {
        Self { download, build: Box::new(build) }
    }

    /// Whether the GPU has done its part, so that [`wait`](Self::wait) would not wait for it.
    pub fn is_ready(&self) -> bool {
        self.download.is_ready()
    }

    /// The same readback, whose world `convert` will turn into something else.
    pub fn map<T>(self, convert: impl FnOnce(W) -> T + Send + 'static) -> Readback<T>
    where
        W: 'static,
    {
        Readback::new(self.download, move |bytes| {
            let Reading { world, steps } = (self.build)(bytes)?;
            Ok(Reading { world: convert(world), steps })
        })
    }

    /// The world.
    ///
    /// # Errors
    ///
    /// If the device is lost.
    pub fn wait(self) -> Result<Reading<W>, Error> {
        (self.build)(&self.download.wait()?)
    }
}

impl<W> fmt::Debug for Readback<W> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Readback").finish_non_exhaustive()
    }
}
