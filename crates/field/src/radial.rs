//! How a pair's forces and energy vary with distance.

use rotifer_math::Number;

use crate::{Profile, Rules};

/// The radial profile of some [`Rules`], as a formula over any [`Number`].
#[derive(Clone, Copy, Debug)]
pub struct Radial {
    profile: Profile,
    core_radius: f64,
    core_stiffness: f64,
    well_depth: f64,
    /// The reciprocal of the well's variance.
    sharpness: f64,
    half_width: f64,
    steepness: f64,
}

/// The radial shapes at one distance. All are zero from distance 1 on.
#[derive(Clone, Copy, Debug)]
pub struct Shapes<N> {
    /// The energy of the repulsive core.
    pub core: N,
    /// Its derivative.
    pub core_slope: N,
    /// The envelope of the energy that depends on hue.
    pub store: N,
    /// Its derivative.
    pub store_slope: N,
    /// The envelope of the chase and of bond friction.
    pub grip: N,
}

impl<N> Shapes<N> {
    #[inline(always)]
    pub(crate) fn map<M>(&self, each: impl Fn(&N) -> M) -> Shapes<M> {
        Shapes {
            core: each(&self.core),
            core_slope: each(&self.core_slope),
            store: each(&self.store),
            store_slope: each(&self.store_slope),
            grip: each(&self.grip),
        }
    }
}

impl Radial {
    /// The profile that `rules` describe.
    pub fn new(rules: &Rules) -> Self {
        let half_width = (1.0 - rules.core_radius) / 2.0;
        Self {
            profile: rules.profile,
            core_radius: rules.core_radius,
            core_stiffness: rules.core_stiffness,
            well_depth: rules.well_depth,
            sharpness: 1.0 / (rules.well_width * rules.well_width),
            half_width,
            steepness: 1.0 / half_width,
        }
    }

    /// The shapes at distance `r`.
    #[inline(always)]
    pub fn at<N: Number>(&self, r: N) -> Shapes<N> {
        self.with_bell(r, if self.has_well() { self.exponent(r).exp() } else { r })
    }

    #[inline(always)]
    pub(crate) fn has_well(&self) -> bool {
        self.well_depth > 0.0
    }

    /// The exponent of the well's bell at distance `r`.
    #[inline(always)]
    pub(crate) fn exponent<N: Number>(&self, r: N) -> N {
        let beyond = r - r.constant(self.core_radius);
        beyond * r.constant(-self.sharpness) * beyond * r.constant(0.5)
    }

    /// The shapes at distance `r`, where the well, if there is one, has this `bell`.
    #[inline(always)]
    pub(crate) fn with_bell<N: Number>(&self, r: N, bell: N) -> Shapes<N> {
        let (zero, one) = (r.constant(0.0), r.constant(1.0));
        let beyond = r - r.constant(self.core_radius);
        let overlap = beyond.min(zero);
        let mut shapes = Shapes {
            core: overlap * overlap * r.constant(0.5 * self.core_stiffness),
            core_slope: overlap * r.constant(self.core_stiffness),
            store: zero,
            store_slope: zero,
            grip: zero,
        };
        if self.has_well() {
            let decay = beyond * r.constant(-self.sharpness);
            let taper = (one - r * r).max(zero);
            let tapered = bell * (taper * r.constant(self.well_depth));
            shapes.store = tapered * taper;
            shapes.store_slope = tapered * (decay * taper - r * r.constant(4.0));
            shapes.grip = shapes.store;
        }
        if self.profile == Profile::Triangle {
            let half_width = r.constant(self.half_width);
            let height = beyond.min(one - r).max(zero) * r.constant(self.steepness);
            let corner = height * height * r.constant(0.5 * self.half_width);
            shapes.store = shapes.store + beyond.if_below(half_width, half_width - corner, corner);
            shapes.store_slope = shapes.store_slope - height;
            shapes.grip = shapes.grip + height;
        }
        shapes
    }

    /// Bounds on the magnitudes of the shapes at any distance.
    pub(crate) fn bounds(&self) -> Shapes<f64> {
        let triangle = if self.profile == Profile::Triangle { 1.0 } else { 0.0 };
        Shapes {
            store: self.well_depth + triangle * self.half_width,
            store_slope: self.well_depth * (Number::sqrt(self.sharpness) + 2.0) + triangle,
            grip: self.well_depth + triangle,
            core_slope: self.core_stiffness * self.core_radius,
            ..self.at(0.0)
        }
    }
}
