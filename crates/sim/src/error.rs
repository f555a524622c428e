use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

/// Why a world could not be opened, edited, stepped or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Something that the user gave cannot be used.
    #[error(transparent)]
    Input(#[from] rotifer_scene::Error),
    /// The next step could not be trusted, so the world stays at the one before.
    #[error("{0}")]
    Stopped(String),
    /// The world does not suit the GPU, and stays where it was.
    #[cfg(feature = "gpu")]
    #[error(transparent)]
    Gpu(#[from] rotifer_gpu::Error),
    /// The state on the GPU is gone. The world is now on the CPU, and can go on from an earlier step.
    #[cfg(feature = "gpu")]
    #[error("{cause}; the world is back on the CPU, at step {step}")]
    GpuLost {
        /// What happened.
        cause: rotifer_gpu::Error,
        /// The step of the last state that the CPU had.
        step: u64,
    },
    /// Writing failed. An earlier file of that name is still whole.
    #[error("{path}: cannot be written: {cause}")]
    Write {
        /// The output.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// An error, followed by the failures of other outputs of the same run.
    #[error("{}", .0.iter().map(Self::to_string).collect::<Vec<_>>().join("\n"))]
    Multiple(Vec<Error>),
}

impl Error {
    /// Whether the user's input is at fault, and not the run.
    pub fn is_bad_input(&self) -> bool {
        matches!(self, Self::Input(_))
    }

    /// Returns the first error in `results`, with the write errors that follow it.
    pub(crate) fn combine(results: impl IntoIterator<Item = Result<(), Self>>) -> Result<(), Self> {
        let mut results = results.into_iter();
        results.find_map(Result::err).map_or(Ok(()), |first| Err(first.with_write_errors(results)))
    }

    /// Adds the write errors in `results`, at most one for each path.
    pub(crate) fn with_write_errors(
        self,
        results: impl IntoIterator<Item = Result<(), Self>>,
    ) -> Self {
        let mut errors: Vec<Self> = Vec::new();
        for error in [self].into_iter().chain(results.into_iter().filter_map(Result::err)) {
            for error in if let Self::Multiple(nested) = error { nested } else { vec![error] } {
                let is_new =
                    |path| errors.iter().all(|known| known.get_output_path() != Some(path));
                if errors.is_empty() || error.get_output_path().is_some_and(is_new) {
                    errors.push(error);
                }
            }
        }
        <[_; 1]>::try_from(errors).map_or_else(Self::Multiple, |[error]| error)
    }

    fn get_output_path(&self) -> Option<&Path> {
        if let Self::Write { path, .. } = self { Some(path) } else { None }
    }

    pub(crate) fn input(problem: impl Display) -> Self {
        rotifer_scene::Error::new(problem).into()
    }

    pub(crate) fn in_file(path: &Path, problem: impl Display) -> Self {
        rotifer_scene::Error::in_file(path, problem).into()
    }
}
