//! Moves a [`Simulation`] between the CPU and a GPU.

#[cfg(test)]
#[path = "../../../gpu/tests/common/adapter.rs"]
mod adapter;
mod engine;
mod steppers;

use std::any::Any;
use std::sync::Arc;

use rotifer_gpu::{Gpu, Readback};

use self::engine::{OnGpu, Remains};
use crate::engine::Engine;
use crate::{Error, Simulation, View};

/// From about these sizes a CPU no longer keeps up with a display, or with a card's cost per step.
const LARGE_COUNT: usize = 20_000;
const LARGE_GRID: usize = 512 * 512;

impl Simulation {
    /// Steps and edits the world on `gpu` from now on.
    ///
    /// Whatever looks at the state, such as [`view`](Self::view), [`metrics`](Self::metrics) or a
    /// clone, then waits for one copy of it. [`gpu_view`](Self::gpu_view) and
    /// [`clone_later`](Self::clone_later) do not. A clone goes on on the same GPU with the same bits,
    /// and takes none of its memory before that.
    ///
    /// If the device is lost, the next [`run`](Self::run) or [`edit`](Self::edit) returns
    /// [`Error::GpuLost`]. The world is then on the CPU, back at the last state that was copied
    /// there, with later edits pending again. Such a copy is made about every ten seconds.
    ///
    /// # Errors
    ///
    /// If the world does not suit the device. It then stays where it was.
    pub fn use_gpu(&mut self, gpu: &Gpu) -> Result<(), Error> {
        self.fetch()?;
        let host = self.on_gpu().map(|engine| engine.present().clone());
        let mut engine =
            OnGpu::new(gpu.clone(), host.unwrap_or_else(|| self.engine.duplicate().into()));
        engine.stepper()?;
        self.engine = Box::new(engine);
        Ok(())
    }

    /// Steps and edits the world on the CPU from now on.
    ///
    /// # Errors
    ///
    /// [`Error::GpuLost`] if the present state is gone. The world is on the CPU all the same.
    pub fn use_cpu(&mut self) -> Result<(), Error> {
        self.fetch_or_go_back()?;
        if let Some(engine) = self.on_gpu() {
            self.engine = engine.present().duplicate();
        }
        Ok(())
    }

    /// The GPU in use, if any.
    pub fn gpu(&self) -> Option<&Gpu> {
        Some(&self.on_gpu()?.gpu)
    }

    /// Whether to choose `gpu` unasked: it is a real card, and the world is large.
    pub fn suits(&self, gpu: &Gpu) -> bool {
        gpu.is_hardware() && self.is_large()
    }

    /// Whether the world is large enough to gain from a card.
    pub fn is_large(&self) -> bool {
        match self.recent_view() {
            View::Particles(world) => world.particles().len() >= LARGE_COUNT,
            View::Lenia(world) => world.cells().len() >= LARGE_GRID,
            View::Field(world) => world.len() >= LARGE_COUNT,
        }
    }

    /// The buffer that holds the present state, to be drawn on the same device. It is `None` while
    /// the state is on the CPU alone, as in a clone that has not yet changed. [`view`](Self::view)
    /// then costs nothing.
    pub fn gpu_view(&self) -> Option<rotifer_gpu::View> {
        self.on_gpu()?.buffer()
    }

    /// The world without waiting for a copy: as [`view`](Self::view) if the CPU has the present state,
    /// and otherwise with an earlier state and its rules.
    pub fn recent_view(&self) -> View<'_> {
        self.on_gpu().map_or_else(|| self.view(), |engine| engine.recent().view())
    }

    /// Starts a clone of the present state, and does not wait for the GPU. Send it to another thread
    /// to measure it there, or to keep it for a rewind.
    ///
    /// # Errors
    ///
    /// If the device is lost or full.
    pub fn clone_later(&self) -> Result<LaterClone, Error> {
        let readback = self.on_gpu().map(OnGpu::request).transpose()?.flatten();
        let frame = match self.on_gpu().filter(|_| readback.is_some()) {
            Some(OnGpu { gpu, earlier, .. }) => {
                self.with_engine(Box::new(OnGpu::new(gpu.clone(), earlier.clone())))
            }
            None => self
                .engine
                .check_present()
                .map(|()| self.clone())
                .map_err(|error| Error::Stopped(error.to_string()))?,
        };
        Ok(LaterClone { frame, readback })
    }

    fn on_gpu(&self) -> Option<&OnGpu> {
        (&*self.engine as &dyn Any).downcast_ref()
    }

    /// Goes back to the CPU's last state if the GPU has failed, and says so.
    pub(crate) fn leave_failed_gpu(&mut self) -> Result<(), Error> {
        let Some(remains) = self.on_gpu().and_then(OnGpu::remains) else { return Ok(()) };
        let Remains { cause, engine, lost_steps, lost_edits } = remains;
        self.go_back(engine, lost_steps, lost_edits)?;
        Err(Error::GpuLost { cause, step: self.step() })
    }
}

/// A clone of a [`Simulation`] whose state may still be on its way from the GPU.
#[derive(Debug)]
pub struct LaterClone {
    /// The clone, but for its state if there is a readback.
    frame: Simulation,
    readback: Option<Readback<Arc<dyn Engine>>>,
}

impl LaterClone {
    /// Whether the GPU has done its part.
    pub fn is_ready(&self) -> bool {
        self.readback.as_ref().is_none_or(Readback::is_ready)
    }

    /// The clone.
    ///
    /// # Errors
    ///
    /// If the device was lost meanwhile.
    pub fn wait(self) -> Result<Simulation, Error> {
        let Self { mut frame, readback } = self;
        if let Some((readback, gpu)) = readback.zip(frame.gpu().cloned()) {
            frame.engine = Box::new(OnGpu::new(gpu, readback.wait()?.world));
        }
        Ok(frame)
    }
}
