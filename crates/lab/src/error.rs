use std::fmt::Display;
use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use rotifer_sim::scene;

use crate::Experiment;

/// Why an experiment, a search or a sweep could not be run or saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No experiment has this name.
    #[error("there is no experiment {0:?}; choose from {names}", names = names())]
    UnknownExperiment(String),
    /// Something that the user gave cannot be used, or a world could not be run or written.
    #[error(transparent)]
    World(#[from] rotifer_sim::Error),
    /// A run of the field stopped.
    #[error(transparent)]
    Field(#[from] rotifer_field::Error),
    /// A Lenia world could not be set up.
    #[error(transparent)]
    Lenia(#[from] rotifer_lenia::Error),
    /// A folder or a file could not be written.
    #[error("cannot write {path}: {cause}")]
    Write {
        /// The folder or the file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

impl Error {
    /// Whether the user's input is at fault, and not the run.
    pub fn is_bad_input(&self) -> bool {
        matches!(self, Self::UnknownExperiment(_) | Self::World(rotifer_sim::Error::Input(_)))
    }

    pub(crate) fn input(problem: impl Display) -> Self {
        scene::Error::new(problem).into()
    }

    pub(crate) fn in_file(path: &Path, problem: impl Display) -> Self {
        scene::Error::in_file(path, problem).into()
    }
}

impl From<scene::Error> for Error {
    fn from(error: scene::Error) -> Self {
        Self::World(error.into())
    }
}

/// Refuses a setting that is out of range.
pub(crate) fn check<T: PartialOrd + Display>(
    name: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Error> {
    if range.contains(&value) {
        return Ok(());
    }
    let (low, high) = range.into_inner();
    Err(Error::input(format_args!("{name} must be from {low} to {high}, but is {value}")))
}

fn names() -> String {
    Experiment::all().map(|experiment| experiment.name).collect::<Vec<_>>().join(", ")
}
