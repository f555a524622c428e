use alloc::string::String;

/// Why a world could not be made, edited or stepped. The world is always left as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is outside its range.
    #[error("{key} must be {range}, but is {value}")]
    Range {
        /// The scene key at fault, such as `rules.well_width`.
        key: &'static str,
        /// The values that it may take, in words.
        range: String,
        /// The value that it has.
        value: f64,
    },
    /// The first-order schemes have no purse to serve as a tank.
    #[error("rules.scheme must be \"reference\" while rules.fuel is on")]
    FuelNeedsReference,
    /// A given particle has a number that is not finite, or absurdly large.
    #[error("particle {index} has {column} = {value}, which must be from -1e6 to 1e6")]
    Particle {
        /// The particle's place in the input, from 0.
        index: usize,
        /// `x`, `y`, `vx`, `vy` or `hue`.
        column: &'static str,
        /// The number at fault.
        value: f64,
    },
    /// One unit square holds more than [`MAX_CROWD`](crate::MAX_CROWD) particles.
    #[error(
        "the unit square at ({x}, {y}) would hold more than {} particles: use fewer, or spread them out",
        crate::MAX_CROWD
    )]
    Crowded {
        /// The square's left edge.
        x: u32,
        /// The square's lower edge.
        y: u32,
    },
    /// The settings are too stiff for the time step, so the next state would be wrong.
    #[error("stopped at step {step}, because {symptom}: {remedy}")]
    Stiff {
        /// The step that the world is still at.
        step: u64,
        /// The scene key to change.
        key: &'static str,
        /// What was noticed.
        symptom: &'static str,
        /// What to do, naming `key` and its value.
        remedy: String,
    },
    /// A saved world holds a state that no run can reach.
    #[error("the saved world is damaged: {0}")]
    Damaged(&'static str),
}

impl Error {
    /// The scene key to change, if one is at fault.
    pub fn key(&self) -> Option<&'static str> {
        match self {
            Self::Range { key, .. } | Self::Stiff { key, .. } => Some(key),
            Self::FuelNeedsReference => Some("rules.scheme"),
            Self::Particle { .. } | Self::Crowded { .. } | Self::Damaged(_) => None,
        }
    }
}
