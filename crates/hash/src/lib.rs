//! Fixed-radius neighbour search in 2D and 3D, on a torus or in bounded space.
//!
//! ```
//! use rotifer_hash::{Index, Space};
//!
//! // Points are `[f32; 2]` or `[f32; 3]`, or anything that converts to one, such as glam's vectors.
//! let points = [[5.0, 50.0], [95.0, 50.0], [50.0, 50.0]];
//! let mut index = Index::new(Space::Periodic([100.0, 100.0]), 20.0)?;
//! index.build(&points)?;
//!
//! // The first two are 10 apart, across the seam.
//! let mut pairs = Vec::new();
//! index.list_pairs(&mut pairs);
//! assert_eq!(pairs, [[0, 1]]);
//!
//! let mut near = Vec::new();
//! index.for_each_neighbour([45.0, 45.0], |neighbour| near.push(neighbour.index));
//! assert_eq!(near, [2]);
//! # Ok::<(), rotifer_hash::Error>(())
//! ```
//!
//! Two points are neighbours when [`Space::distance_squared`] is less than the squared radius. The
//! results equal a brute-force search with that test, and come in an order that depends on the
//! points alone. Memory follows the number of points, not the size of the world, and rebuilding an
//! index reuses it.
//!
//! # Writing your own kernel
//!
//! The index sorts the points into rows at least one radius high, each nearly in order of x. A point's place
//! in that order is its *slot*. [`Index::blocks`] walks the slots [`LANES`] at a time and gives the
//! contiguous [runs](Block::runs) of later slots that can be near them, which covers each pair once.
//! [`Candidates`] packs the part of those runs that is really close.
//!
//! # Features
//!
//! - `std` (default): picks the SIMD level at run time. Without it the crate is `no_std` with `alloc`.
//! - `parallel`: builds large indexes, and lists and counts their pairs, on rayon's current pool. The
//!   results are the same, and in the same order.

#![no_std]

extern crate alloc;

mod block;
mod candidates;
mod error;
mod grid;
mod index;
mod pairs;
mod query;
mod sort;
mod space;

pub use block::{Block, Blocks, LANES};
pub use candidates::Candidates;
pub use error::Error;
pub use index::Index;
pub use query::Neighbour;
pub use space::{Space, seam_shift};
