//! How large and how crowded a world may be.

use alloc::vec::Vec;

use crate::particle::Body;
use crate::{Error, Range};

/// The most particles in a world.
pub const MAX_PARTICLES: usize = 10_000_000;

/// The longest side of a world.
pub const MAX_SIDE: f64 = 4096.0;

/// The most particles in one unit square, which bounds the work for each. The ecosystem has about 6.
pub const MAX_CROWD: usize = 256;

/// The largest magnitude of a number in a particle or an edit.
pub(crate) const SANE: Range = Range::Closed(-1e6, 1e6);

/// How many particles a world of this size has room for, when they are spread evenly.
pub(crate) fn capacity(size: [f64; 2]) -> f64 {
    libm::floor(size[0] * size[1] * (MAX_CROWD / 2) as f64).min(MAX_PARTICLES as f64)
}

pub(crate) fn check_crowding(bodies: &[Body], squares: &mut Vec<u32>) -> Result<(), Error> {
    squares.clear();
    squares.extend(bodies.iter().map(|b| (b.position[1] as u32) << 16 | b.position[0] as u32));
    squares.sort_unstable();
    match squares.windows(MAX_CROWD + 1).find(|run| run[0] == run[MAX_CROWD]) {
        Some(run) => Err(Error::Crowded { x: run[0] & 0xffff, y: run[0] >> 16 }),
        None => Ok(()),
    }
}
