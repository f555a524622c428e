use alloc::format;
use alloc::string::String;
use core::fmt::Display;
use core::ops::RangeInclusive;

/// Why rules, cells or a file were refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value is outside what is allowed.
    #[error("{key} is {found}, but must be {allowed}")]
    Invalid {
        /// The scene key at fault, such as `rules.kernels[0].sigma`, or an argument's name.
        key: String,
        /// What it is.
        found: String,
        /// What it may be.
        allowed: String,
    },
    /// A cell string is broken.
    #[error("character {position} of the cell string: {problem}")]
    CellString {
        /// Where, counting from 1.
        position: usize,
        /// What is wrong there.
        problem: String,
    },
    /// A catalogue cannot be read, or a creature cannot be written to one.
    #[error("{0}")]
    Catalogue(String),
    /// No creature, or more than one, answers to a name.
    #[error("{0}")]
    Pick(String),
}

impl Error {
    pub(crate) fn invalid(key: impl Display, found: impl Display, allowed: impl Display) -> Self {
        Self::Invalid {
            key: format!("{key}"),
            found: format!("{found}"),
            allowed: format!("{allowed}"),
        }
    }
}

/// Refuses a `value` outside `range`, and NaN.
pub(crate) fn check<T: PartialOrd + core::fmt::Debug>(
    key: impl Display,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Error> {
    if range.contains(&value) {
        return Ok(());
    }
    let allowed = format!("from {:?} to {:?}", range.start(), range.end());
    Err(Error::invalid(key, format!("{value:?}"), allowed))
}
