use rotifer_math::Number;

use crate::{Law, Pair, Parameter, curves};

const REPULSION: Parameter = Parameter::number("repulsion", 1.0, 0.0, 1000.0);

/// Tom Mohr's law: a straight core, then a tent.
pub(super) struct TwoZone;

impl Law for TwoZone {
    const NAME: &str = "two-zone";
    const PARAMETERS: &[Parameter] = &[REPULSION];

    #[inline(always)]
    fn force<N: Number>(&self, distance: N, pair: Pair<N>, parameters: &[N]) -> N {
        pair.attraction.mul_add(pair.tent(distance), pair.core(distance, parameters[0]))
    }
}

/// A straight core, then the full attraction, which fades to the radius.
pub(super) struct Linear;

impl Law for Linear {
    const NAME: &str = "linear";
    const PARAMETERS: &[Parameter] = &[REPULSION];

    #[inline(always)]
    fn force<N: Number>(&self, distance: N, pair: Pair<N>, parameters: &[N]) -> N {
        let (band, half) = (pair.band(distance), distance.constant(0.5));
        let fade = distance.if_below(
            pair.beta * pair.radius,
            half.constant(0.0),
            band.mul_add(-half, half),
        );
        pair.attraction.mul_add(fade, pair.core(distance, parameters[0]))
    }
}

/// Hunar Ahmad's law: the same force at every distance, and no core.
pub(super) struct Constant;

impl Law for Constant {
    const NAME: &str = "constant";

    #[inline(always)]
    fn force<N: Number>(&self, _: N, pair: Pair<N>, _: &[N]) -> N {
        pair.attraction
    }
}

/// CodeParade's law: a core that stiffens steeply towards the middle, then a tent.
pub(super) struct SoftCore;

impl Law for SoftCore {
    const NAME: &str = "soft-core";

    #[inline(always)]
    fn force<N: Number>(&self, distance: N, pair: Pair<N>, _: &[N]) -> N {
        // 2r (1/(r + 2) − 1/(d + 2)) over one denominator, for a core of radius r.
        let (r, two) = (pair.beta * pair.radius, distance.constant(2.0));
        let depth = (distance - r).min(distance.constant(0.0));
        let core = two * r * depth / ((r + two) * (distance + two));
        pair.attraction.mul_add(pair.tent(distance), core)
    }
}

/// The user's control points: a core curve, plus the attraction times an outer curve.
pub(super) struct Curve;

impl Law for Curve {
    const NAME: &str = "curve";
    const PARAMETERS: &[Parameter] = &[
        Parameter::curve("core", &[[0.0, -1.0], [0.3, 0.0]]),
        Parameter::curve("outer", &[[0.3, 0.0], [0.65, 1.0], [1.0, 0.0]]),
    ];

    #[inline(always)]
    fn force<N: Number>(&self, distance: N, pair: Pair<N>, parameters: &[N]) -> N {
        self.both_ways(distance, pair, [pair.attraction; 2], parameters)[0]
    }

    #[inline(always)]
    fn both_ways<N: Number>(
        &self,
        distance: N,
        pair: Pair<N>,
        [felt, caused]: [N; 2],
        parameters: &[N],
    ) -> [N; 2] {
        let [core, outer] = curves(parameters, pair.fraction(distance));
        [felt.mul_add(outer, core), caused.mul_add(outer, core)]
    }
}
