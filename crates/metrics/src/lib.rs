//! Measurements of particles, over plain slices: one slice for each axis.
//!
//! ```
//! use rotifer_metrics::{Motion, Space, cluster_sizes};
//!
//! let (x, y) = ([1.0, 99.0, 97.0, 50.0], [10.0; 4]);
//! let species = [0, 0, 0, 0];
//! let torus = Space::Periodic([100.0, 100.0]);
//! assert_eq!(cluster_sizes(torus, [&x, &y], &species, 5.0, 2)?, [3]);
//!
//! let motion = Motion::measure([&[3.0, 0.0], &[4.0, 0.0]], 1.0)?;
//! assert_eq!((motion.mean_speed, motion.stability), (2.5, 0.5));
//! # Ok::<(), rotifer_metrics::Error>(())
//! ```
//!
//! What cluster counts cannot see starts from [`Points`]: their [enclosure](Points::enclosure), their
//! bodies followed by a [`Tracker`], and the [`recovery`] of their structure from a wound.
//!
//! # Features
//!
//! - `std` (default): picks the SIMD level at run time. Without it the crate is `no_std` with `alloc`.
//! - `parallel`: sorts large inputs on rayon's current pool.

#![no_std]

extern crate alloc;

mod bodies;
mod correlation;
mod enclosure;
mod groups;
mod motion;
mod structure;
mod tracker;

pub use bodies::{Body, Points};
pub use correlation::{Shell, pair_correlation};
pub use groups::{Groups, cluster_sizes};
pub use motion::Motion;
pub use rotifer_hash::Space;
pub use structure::{Structure, recovery};
pub use tracker::{Lives, Tracker};

/// Why something could not be measured.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The points or a distance do not suit a neighbour search.
    #[error(transparent)]
    Search(#[from] rotifer_hash::Error),
    /// Slices that describe the same particles differ in length.
    #[error("slices that describe the same particles differ in length")]
    Lengths,
    /// The pair correlation was asked for further out than the world can tell.
    #[error("the range must be at most half the shortest side, {limit}, but is {range}")]
    Range {
        /// What was asked for.
        range: f32,
        /// The most that can be.
        limit: f32,
    },
}
