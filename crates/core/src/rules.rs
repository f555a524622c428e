use alloc::collections::BTreeMap;
use alloc::string::String;

use crate::error::check_range;
use crate::{Error, Generator, Matrix, Pair, PerPair, Setting};

/// How particles move each other.
///
/// With F the law, d the distance to a neighbour and u the direction to it, a step is
///
/// ```text
/// a = force · Σ F(d) u      over neighbours with 0 < d < radius
/// v ← (v + a dt) · friction^(60 dt), then limited to max_speed
/// x ← x + v dt, then the boundary
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Rules {
    /// The name of a registered [`Law`](crate::Law).
    pub law: String,
    /// How far a particle feels another.
    pub radius: PerPair,
    /// The share of the radius that is the repelling core, from 0 to under 1.
    pub beta: PerPair,
    /// The acceleration that a law's value of 1 stands for.
    pub force: f32,
    /// The share of its velocity that a particle keeps per 1/60 s: 1 is no friction at all.
    pub friction: f32,
    /// The seconds in one step.
    pub dt: f32,
    /// The speed limit. It may be infinite.
    pub max_speed: f32,
    /// The attraction of each species to each. Its size is the number of species.
    pub matrix: Matrix,
    /// Values for the law's own [parameters](crate::Law::PARAMETERS). The rest keep their defaults.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub parameters: BTreeMap<String, Setting>,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            law: "two-zone".into(),
            radius: 100.0.into(),
            beta: 0.3.into(),
            force: 80.0,
            friction: 0.85,
            dt: 1.0 / 60.0,
            max_speed: 300.0,
            matrix: Generator::Zero.matrix(5, 0).expect("five species are allowed"),
            parameters: BTreeMap::new(),
        }
    }
}

impl Rules {
    /// The keys of a scene's `[rules]` that every law has, and so no parameter may be called.
    pub const KEYS: [&str; 9] =
        ["law", "radius", "beta", "force", "friction", "dt", "max_speed", "matrix", "species"];

    /// The number of species.
    pub fn species(&self) -> usize {
        self.matrix.species()
    }

    /// What a law is told about the force of `cause` on `feeler`.
    ///
    /// # Panics
    ///
    /// If either species is past the matrix.
    pub fn pair<N: rotifer_math::Number + From<f32>>(
        &self,
        feeler: usize,
        cause: usize,
    ) -> Pair<N> {
        let (radius, beta) = (self.radius.get(feeler, cause), self.beta.get(feeler, cause));
        Pair::new(self.matrix[(feeler, cause)].into(), radius.into(), beta.into())
    }

    /// The share of its velocity that a particle keeps in one step.
    pub fn kept_per_step(&self) -> f64 {
        libm::pow(self.friction.into(), 60.0 * f64::from(self.dt))
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.matrix.check("rules.matrix", -1e6..=1e6)?;
        self.radius.check("rules.radius", self.species(), 1e-6..=1e12)?;
        self.beta.check("rules.beta", self.species(), 0.0..=0.999)?;
        check_range("rules.force", self.force, -1e12..=1e12)?;
        check_range("rules.friction", self.friction, 0.0..=1.0)?;
        check_range("rules.dt", self.dt, 1e-9..=1e6)?;
        check_range("rules.max_speed", self.max_speed, 0.0..=f32::INFINITY)
    }
}
