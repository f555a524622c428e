/// The largest magnitude of a coordinate, which leaves room for differences.
pub(crate) const MAX_COORDINATE: f32 = 1e30;

/// The most points in one index, which leaves room for padding within 31 bits.
pub(crate) const MAX_POINTS: usize = 2_000_000_000;

/// Why an index could not be made or built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The radius is not positive, or its square does not fit an `f32`.
    #[error("the radius must be from 1e-15 to 1e15, but is {0}")]
    Radius(f32),
    /// A side of the torus is not positive, or too long.
    #[error("each side of a periodic space must be above 0 and at most 1e30, but one is {0}")]
    Side(f32),
    /// A point is not finite, or too far out.
    #[error("point {index} has the coordinate {value}, which is not within ±1e30")]
    Coordinate {
        /// The point's place in the input.
        index: usize,
        /// The coordinate at fault.
        value: f32,
    },
    /// The columns of coordinates differ in length.
    #[error("the columns of coordinates differ in length")]
    RaggedColumns,
    /// There are more than two thousand million points.
    #[error("an index holds at most {MAX_POINTS} points, but {0} were given")]
    TooManyPoints(usize),
}
