use alloc::vec;
use alloc::vec::Vec;
use core::f64::consts::PI;

use rotifer_hash::{Index, Space};
use rotifer_math::Number;

use crate::Error;

/// The pair correlation in one range of distances.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shell {
    /// The middle of the range.
    pub distance: f64,
    /// How many pairs lie that far apart, over how many would if the points were uniform.
    pub correlation: f64,
}

/// The pair correlation g(r) of points in a box of `size`, in `shells` equal steps up to `range`.
///
/// Uniform points give 1 at every distance, also between walls: the pairs that walls cut off are
/// allowed for. Fewer than two points give 0.
///
/// # Errors
///
/// If the range is not above 0 and at most half the shortest side, or a coordinate is not finite.
pub fn pair_correlation<const D: usize>(
    size: [f32; D],
    periodic: bool,
    positions: [&[f32]; D],
    range: f32,
    shells: u16,
) -> Result<Vec<Shell>, Error> {
    let mut index =
        Index::new(if periodic { Space::Periodic(size) } else { Space::Bounded }, range)?;
    let limit = 0.5 * size.into_iter().fold(f32::INFINITY, f32::min);
    if range > limit {
        return Err(Error::Range { range, limit });
    }
    index.build_from_columns(positions)?;

    // One more count takes the distances that round up to the range.
    let mut counts = vec![0_u64; usize::from(shells) + 1];
    let per_unit = f32::from(shells) / range;
    index.for_each_pair(|_, _, squared| counts[(Number::sqrt(squared) * per_unit) as usize] += 1);

    let points = index.len() as f64;
    let pairs = (0.5 * points * (points - 1.0)).max(1.0);
    let edge = |shell: f64| shell * f64::from(range) / f64::from(shells);
    let within = |shell| chance_within(edge(shell), &size.map(f64::from), periodic);
    let shell = |(shell, count): (u16, u64)| {
        let shell = f64::from(shell);
        let expected = pairs * (within(shell + 1.0) - within(shell));
        Shell { distance: edge(shell + 0.5), correlation: count as f64 / expected }
    };
    Ok((0..shells).zip(counts).map(shell).collect())
}

/// The chance that two uniform points of a box lie within `r`: the integral, over offsets up to `r`,
/// of the share of the box that overlaps its shifted self.
fn chance_within(r: f64, size: &[f64], periodic: bool) -> f64 {
    let walls = if periodic { 0.0 } else { 1.0 };
    let relative = |axis: usize| r / size[axis];
    let (x, y) = (relative(0), relative(1));
    if size.len() == 2 {
        return x * y * (PI + walls * (x * y / 2.0 - 4.0 / 3.0 * (x + y)));
    }
    let z = relative(2);
    let cut = PI / 2.0 * (x + y + z) - 8.0 / 15.0 * (x * y + y * z + z * x) + x * y * z / 6.0;
    x * y * z * (4.0 / 3.0 * PI - walls * cut)
}
