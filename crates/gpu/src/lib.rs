//! Steps Rotifer's three kinds of world in wgpu compute shaders, on any vendor's card.
//!
//! ```no_run
//! use rotifer_core::{Arena, Generator, Laws, Rules, Start, World};
//! use rotifer_gpu::{Gpu, ParticleStepper, Stepper};
//!
//! let rules = Rules { matrix: Generator::Chase.matrix(5, 42)?, ..Rules::default() };
//! let mut world = World::new(Arena::default(), rules, &Laws::default())?;
//! world.populate(&Start::default(), 42)?;
//!
//! let mut stepper = ParticleStepper::new(&Gpu::new()?, &world)?;
//! stepper.advance(600)?;
//! stepper.finish()?;
//! world = stepper.world()?;
//! world.step()?; // and on, on the CPU
//! # Ok::<(), rotifer_gpu::Error>(())
//! ```
//!
//! [`ParticleStepper`], [`LeniaStepper`] and [`FieldStepper`] each implement [`Stepper`], and have
//! the edits of their engine's `World`. Force laws, growth curves and the field's radial profiles
//! are printed from their Rust definitions, so a law of your own runs here too.
//!
//! On one adapter a world reaches the same bits from run to run, however its steps are batched and
//! whenever it is read back or rebuilt. One step agrees with the CPU's within rounding.

// The unit tests get their adapter as all others do.
#[cfg(test)]
extern crate self as rotifer_gpu;
#[cfg(test)]
#[path = "../tests/common/adapter.rs"]
mod adapter;

mod device;
mod download;
mod error;
mod field;
mod lenia;
mod particles;
mod program;
mod schedule;
mod settings;
mod sort;
mod stepper;
mod timer;
#[cfg(all(test, any(windows, target_os = "linux")))]
mod translation;

pub use device::Gpu;
pub use error::Error;
pub use field::FieldStepper;
pub use lenia::LeniaStepper;
pub use particles::ParticleStepper;
pub use stepper::{Dot, Readback, Reading, Stepper, View};
pub use timer::PassTime;
pub use wgpu;
