use rotifer_math::Number;

/// What a [`Law`](crate::Law) knows about the two species, and the shapes that laws are made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair<N> {
    /// The matrix entry. Positive attracts.
    pub attraction: N,
    /// How far the force reaches.
    pub radius: N,
    /// The share of the radius that is core.
    pub beta: N,
    inverse_radius: N,
    inverse_core: N,
    band_slope: N,
    band_offset: N,
}

impl<N: Number> Pair<N> {
    /// Works out what can be known before the distance is.
    pub fn new(attraction: N, radius: N, beta: N) -> Self {
        let (one, two) = (beta.constant(1.0), beta.constant(2.0));
        Self {
            attraction,
            radius,
            beta,
            inverse_radius: one / radius,
            // Finite even with no core, as WGSL requires.
            inverse_core: one / (beta * radius).max(beta.constant(1e-25)),
            band_slope: two / ((one - beta) * radius),
            band_offset: (one + beta) / (beta - one),
        }
    }

    /// The distance as a share of the radius.
    #[inline(always)]
    pub fn fraction(&self, distance: N) -> N {
        distance * self.inverse_radius
    }

    /// Rises from minus `strength`, which must not be negative, at distance 0 to 0 at the edge of the
    /// core, and stays there.
    #[inline(always)]
    pub fn core(&self, distance: N, strength: N) -> N {
        distance.mul_add(strength * self.inverse_core, -strength).min(distance.constant(0.0))
    }

    /// The place in the band outside the core: −1 at its inner edge, 1 at the radius.
    #[inline(always)]
    pub fn band(&self, distance: N) -> N {
        distance.mul_add(self.band_slope, self.band_offset)
    }

    /// 1 in the middle of the band, falling straight to 0 at both its edges and beyond.
    #[inline(always)]
    pub fn tent(&self, distance: N) -> N {
        (distance.constant(1.0) - self.band(distance).abs()).max(distance.constant(0.0))
    }
}

/// The numbers that a pair is stored as.
pub(crate) const FIELDS: usize = 6;

impl<N: Number> Pair<N> {
    pub(crate) fn to_array(self) -> [N; FIELDS] {
        let Self { attraction, radius, beta, inverse_core, band_slope, band_offset, .. } = self;
        [attraction, radius, beta, inverse_core, band_slope, band_offset]
    }

    #[inline(always)]
    pub(crate) fn from_fn(field: impl Fn(usize) -> N) -> Self {
        Self {
            attraction: field(0),
            radius: field(1),
            beta: field(2),
            // Few laws use it, and for the others this is never computed.
            inverse_radius: field(1).constant(1.0) / field(1),
            inverse_core: field(3),
            band_slope: field(4),
            band_offset: field(5),
        }
    }
}
