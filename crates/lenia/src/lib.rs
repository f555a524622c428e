//! Lenia, Bert Chan's continuous cellular automaton, with its asymptotic and Flow relatives, in 2D
//! and 3D on a torus of any size.
//!
//! ```
//! use rotifer_lenia::{Pose, Preset, Verdict, World};
//!
//! let orbium = Preset::Orbium.creature();
//! let mut world = World::new(&[100, 75], orbium.rules)?;
//! world.stamp(&orbium.pattern, &Pose::at(30.0, 40.0, 1.0))?;
//! world.run(240);
//!
//! let found = world.measure();
//! assert_eq!(found.verdict, Verdict::Alive);
//! assert!((found.mass - 73.0).abs() < 1.0 && found.speed() > 0.5);
//! # Ok::<(), rotifer_lenia::Error>(())
//! ```
//!
//! A [`World`] holds cells and [`Rules`]. A [`Creature`] is a [`Pattern`] with the rules that it
//! lives under. Implement [`Growth`] for a growth curve of your own.
//!
//! On one machine, a world's size, rules and cells decide every bit of its future, at any thread
//! count. Across machines a step agrees within rounding.
//!
//! Unoptimised SIMD code is over a hundred times slower. Build with `--release`, or set
//! `opt-level = 1` under `[profile.dev.package."*"]`.
//!
//! # Features
//!
//! - `std` (default): picks the SIMD level at run time. Without it the crate is `no_std` with `alloc`.
//! - `parallel`: shares a step over rayon's current pool.
//! - `serde`: [`Rules`], [`Pose`] and [`Verdict`] serialise.
//! - `catalogue`: reads and writes Chan's creature files.

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod brush;
#[cfg(feature = "catalogue")]
mod catalogue;
mod cell_string;
#[cfg(feature = "catalogue")]
mod chan;
pub mod collisions;
mod edit;
mod error;
mod grid;
mod growth;
mod kernel;
mod measure;
mod pattern;
mod preset;
pub mod reference;
mod rules;
mod step;
pub mod workloads;
mod world;

pub use brush::{Blend, Brush};
#[cfg(feature = "catalogue")]
pub use catalogue::{Catalogue, Entry};
pub use error::Error;
pub use grid::{MAX_CELLS, MAX_CHANNELS, MAX_SIDE, MAX_VALUES};
pub use growth::{Growth, Growths, MAX_PARAMETERS, Parameter};
pub use kernel::Stencil;
pub use measure::{Measures, VERDICT_INTERVAL, Verdict};
pub use pattern::{Creature, Pattern, Pose};
pub use preset::Preset;
pub use rotifer_math::Number;
pub use rules::{Core, Flow, Kernel, MAX_KERNELS, MAX_RADIUS, MAX_RINGS, Rules, Update};
pub use step::{Method, TRACE};
pub use world::World;
