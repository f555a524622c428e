//! Particle Life: species that attract and repel each other by a matrix, in 2D and 3D.
//!
//! ```
//! use rotifer_core::{Arena, Generator, Laws, Rules, Start, World};
//!
//! let rules = Rules { matrix: Generator::Chase.matrix(5, 42)?, ..Rules::default() };
//! let mut world = World::new(Arena::default(), rules, &Laws::default())?;
//! world.populate(&Start::default(), 42)?;
//! for _ in 0..60 {
//!     world.step()?;
//! }
//! assert_eq!(world.particles().len(), 2000);
//! # Ok::<(), rotifer_core::Error>(())
//! ```
//!
//! A row of the matrix is the species that feels a force, a column the one that causes it, and
//! positive attracts. A step gives the same bits on every machine, at any thread count and SIMD
//! level. A clone of a [`World`] is a snapshot. To add a force law, implement [`Law`].
//!
//! # Features
//!
//! - `std` (default): picks the SIMD level at run time. Without it the crate is `no_std` with `alloc`,
//!   and has the level that it is compiled for: on x86, pass `-C target-cpu` for AVX2 and FMA.
//! - `parallel`: steps large worlds on rayon's current pool.
//! - `serde`: serialises the rules, the arena, the start and the particles.

#![no_std]

extern crate alloc;

mod arena;
mod brush;
mod clock;
mod error;
mod generator;
mod law;
mod layout;
mod matrix;
mod particles;
pub mod reference;
mod rounding;
mod rules;
mod start;
mod step;

pub mod workloads;
mod world;

pub use arena::{Arena, Boundary, MAX_RADII};
pub use brush::Brush;
pub use clock::Clock;
pub use error::Error;
pub use generator::Generator;
pub use law::{AnyLaw, Law, Laws, Pair, Parameter, ParameterKind, Setting, curves};
pub use layout::Layout;
pub use matrix::{MAX_SPECIES, Matrix, PerPair};
pub use particles::{MAX_PARTICLES, Particle, Particles};
pub use rotifer_math::{Number, Random};
pub use rounding::Rounding;
pub use rules::Rules;
pub use start::Start;
pub use step::STILL;
pub use world::World;
