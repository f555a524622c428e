use rotifer_math::{Random, sin_cos};

use crate::{Error, Matrix};

/// A recipe for an interaction matrix of any size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum Generator {
    /// Every entry uniform from −1 to 1.
    #[default]
    Random,
    /// Random, with equal and opposite forces, so the world comes to rest.
    Symmetric,
    /// Each species holds together; between two, one pursues as hard as the other flees.
    Antisymmetric,
    /// Each species holds together, and about a quarter of the other entries are random.
    Sparse,
    /// Each species holds together and repels the rest.
    Islands,
    /// A loop in which each species pursues the next and flees the one before.
    Chase,
    /// Each species holds together and follows the next, which ignores it.
    Snakes,
    /// Each species bonds with the two beside it and repels the rest.
    Chains,
    /// The first species holds together most, and each later one less, so they sort into layers.
    Layers,
    /// Attraction is a wave in the distance round the colour wheel.
    Wheel,
    /// All zero: only the cores act.
    Zero,
}

impl Generator {
    /// Every generator.
    pub const ALL: [Self; 11] = [
        Self::Random,
        Self::Symmetric,
        Self::Antisymmetric,
        Self::Sparse,
        Self::Islands,
        Self::Chase,
        Self::Snakes,
        Self::Chains,
        Self::Layers,
        Self::Wheel,
        Self::Zero,
    ];

    /// The matrix for this many `species`. The `seed` varies the strengths. Entries are from −1 to 1
    /// with two decimals, so that they can be read and typed.
    ///
    /// # Errors
    ///
    /// If the number of species is not from 1 to [`MAX_SPECIES`](crate::MAX_SPECIES).
    pub fn matrix(self, species: usize, seed: u64) -> Result<Matrix, Error> {
        let mut random = Random::new(seed, "matrix");
        let noise = Matrix::from_fn(species, |_, _| random.between(-1.0, 1.0))?;
        let phase = f64::from(random.between(-1.0, 1.0));
        Matrix::from_fn(species, |feeler, cause| {
            let ahead = (cause + species - feeler) % species;
            let (own, next, previous) = (ahead == 0, ahead == 1, ahead == species - 1);
            let mutual = noise[(feeler.min(cause), feeler.max(cause))];
            let near = |typical: f32| typical * (1.0 + 0.25 * noise[(feeler, cause)]);
            let entry = match self {
                Self::Random => noise[(feeler, cause)],
                Self::Symmetric => mutual,
                Self::Zero => 0.0,
                Self::Layers => {
                    let cohesion = |layer: usize| 1.0 - layer as f32 / species as f32;
                    near(0.8 * cohesion(feeler) * cohesion(cause))
                }
                Self::Wheel => {
                    let turn = core::f64::consts::TAU * ahead as f64 / species as f64;
                    0.8 * sin_cos(turn - phase).1 as f32
                }
                Self::Islands | Self::Snakes | Self::Chains if own => near(0.8),
                _ if own => near(0.5),
                Self::Antisymmetric if feeler < cause => mutual,
                Self::Antisymmetric => -mutual,
                Self::Sparse if random.unit() < 0.25 => noise[(feeler, cause)],
                Self::Chase if next => near(0.45),
                Self::Chase if previous => near(-0.25),
                Self::Snakes if next => near(0.25),
                Self::Chains if next || previous => 0.3 + 0.1 * mutual,
                Self::Islands | Self::Chains => near(-0.3),
                Self::Sparse | Self::Chase | Self::Snakes => 0.0,
            };
            // Adding zero turns −0 into 0.
            libm::roundf(entry * 100.0) / 100.0 + 0.0
        })
    }
}
