//! Particle life with an energy budget.
//!
//! Particles bond with and chase one another according to their hues. A chase does work, and the
//! particle pays for it by sliding its hue downhill in the pair potential: hue is a battery. Kicks
//! recharge it, drag turns motion into heat, and a [`Ledger`] checks the books.
//!
//! ```
//! use rotifer_field::{Rules, World};
//!
//! let mut world = World::new([16.0, 16.0], 200, 1, Rules::default())?;
//! world.advance(300)?;
//!
//! let ledger = world.ledger();
//! assert!(ledger.totals.heat() > 100.0);
//! assert!(ledger.residual().abs() < 1e-4 * ledger.totals.heat());
//! assert_eq!(ledger.totals.unpaid, 0.0);
//! # Ok::<(), rotifer_field::Error>(())
//! ```
//!
//! Space is a periodic rectangle. Mass and the range of the forces are 1, and a positive pull
//! attracts. A world reaches the same bits at any thread count and SIMD level, on any machine.
//!
//! Unoptimised SIMD code is over a hundred times slower. Build with `--release`, or set
//! `opt-level = 1` under `[profile.dev.package."*"]`.
//!
//! # Features
//!
//! - `std` (default): picks the SIMD level at run time. Without it the crate is `no_std` with `alloc`.
//! - `parallel`: steps large worlds on rayon's current pool.
//! - `serde`: [`Rules`], [`Edit`], [`World`] and the measurements can be saved and read.

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

pub mod backend;
mod chasers;
mod edit;
mod energy;
mod error;
mod first_order;
mod law;
mod ledger;
mod limits;
mod metrics;
mod model;
mod particle;
mod plain;
mod radial;
mod rules;
#[cfg(feature = "serde")]
mod saved;
mod search;
mod state;
mod step;
mod stiffness;
mod strips;
mod sum;
mod survey;
pub mod workloads;
mod world;

pub use chasers::{ChaserTracker, Lifetimes};
pub use edit::{Disc, Edit};
pub use error::Error;
pub use ledger::{Energy, Flows, Ledger, Rates};
pub use limits::{MAX_CROWD, MAX_PARTICLES, MAX_SIDE};
pub use metrics::{LEAST_IN_CLUMP, LINK_DISTANCE, Metrics};
pub use particle::{Particle, Status};
pub use plain::PlainStepper;
pub use radial::{Radial, Shapes};
pub use rules::{Law, Profile, Range, Rules, Scheme};
pub use survey::Forces;
pub use world::World;
