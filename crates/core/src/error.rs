use alloc::format;
use alloc::string::{String, ToString};
use core::fmt::Display;
use core::ops::RangeInclusive;

/// Why a world could not be made, changed or stepped. The world is always left as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value cannot be used.
    #[error("{key}: {problem}")]
    Invalid {
        /// The value's name, as a scene spells it: `rules.matrix[0][1]`, say.
        key: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A step would have given a particle a speed that `f32` cannot hold.
    #[error(
        "the law `{law}` gave particle {id} an infinite or undefined speed; lower rules.force or \
         rules.dt, or check that the law is finite at every distance up to the radius"
    )]
    Diverged {
        /// The name of the law in use.
        law: &'static str,
        /// The particle's lasting number.
        id: u32,
    },
}

impl Error {
    pub(crate) fn invalid(key: impl Display, problem: impl Display) -> Self {
        Self::Invalid { key: key.to_string(), problem: problem.to_string() }
    }
}

/// NaN is in no range.
#[inline]
pub(crate) fn check_range(
    key: impl Display,
    value: f32,
    range: RangeInclusive<f32>,
) -> Result<(), Error> {
    if range.contains(&value) { Ok(()) } else { Err(out_of_range(&key, value, range)) }
}

#[cold]
fn out_of_range(key: &dyn Display, value: f32, range: RangeInclusive<f32>) -> Error {
    let [low, high, value] = [*range.start(), *range.end(), value].map(brief);
    Error::invalid(key, format_args!("must be from {low} to {high}, but is {value}"))
}

fn brief(value: f32) -> String {
    let plain = value == 0.0 || (1e-4..1e6).contains(&value.abs());
    if plain { format!("{value}") } else { format!("{value:e}") }
}
