use rotifer_math::Number;

/// Where the points lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Space<const D: usize> {
    /// Ordinary space. The index fits its bounds to the points, wherever they are.
    Bounded,
    /// A torus with these sides, from the origin. Points outside it are wrapped in, and a pair
    /// counts once, at its nearest image, however small the torus is.
    Periodic([f32; D]),
}

impl<const D: usize> Space<D> {
    /// The length after which each axis repeats: infinite in bounded space.
    #[inline]
    pub fn periods(&self) -> [f32; D] {
        match self {
            Self::Bounded => [f32::INFINITY; D],
            Self::Periodic(sides) => *sides,
        }
    }

    /// The image of `point` whose coordinates are at least 0 and less than the sides. In bounded
    /// space, the point itself.
    #[inline]
    pub fn wrap(&self, point: impl Into<[f32; D]>) -> [f32; D] {
        let point = point.into();
        match self {
            Self::Bounded => point,
            Self::Periodic(sides) => core::array::from_fn(|axis| wrap(point[axis], sides[axis])),
        }
    }

    /// The vector from one [wrapped](Self::wrap) point to the nearest image of another.
    #[inline]
    pub fn offset(&self, from: impl Into<[f32; D]>, to: impl Into<[f32; D]>) -> [f32; D] {
        let (from, to, periods) = (from.into(), to.into(), self.periods());
        core::array::from_fn(|axis| {
            let difference = to[axis] - from[axis];
            difference - seam_shift(difference, periods[axis])
        })
    }

    /// The squared length of [`offset`](Self::offset), rounded as the index rounds it.
    #[inline]
    pub fn distance_squared(&self, from: impl Into<[f32; D]>, to: impl Into<[f32; D]>) -> f32 {
        length_squared(self.offset(from, to))
    }
}

#[inline]
fn wrap(coordinate: f32, side: f32) -> f32 {
    if (0.0..side).contains(&coordinate) {
        return coordinate;
    }
    let rest = coordinate % side;
    let wrapped = if rest < 0.0 { rest + side } else { rest };
    // A tiny negative number plus the side rounds to the side.
    if wrapped == side { 0.0 } else { wrapped }
}

/// What to subtract from the `difference` of two wrapped coordinates to reach the nearest image:
/// 0, or plus or minus the `period`.
#[inline(always)]
pub fn seam_shift<N: Number>(difference: N, period: N) -> N {
    let half = period * period.constant(0.5);
    half.if_below(difference, period, difference.if_below(-half, -period, period.constant(0.0)))
}

/// The magnitude of a `difference` of wrapped coordinates, by the shorter way round.
#[inline(always)]
pub(crate) fn shorter_way<N: Number>(difference: N, period: N) -> N {
    let direct = difference.abs();
    direct.min(period - direct)
}

/// Never fused, so that it is cheap on processors without a fused multiply-add too.
#[inline(always)]
pub(crate) fn length_squared<N: Number, const D: usize>(vector: [N; D]) -> N {
    let mut sum = vector[0] * vector[0];
    for &component in &vector[1..] {
        sum = sum + component * component;
    }
    sum
}
