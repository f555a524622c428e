use std::io;
use std::process::ExitCode;

/// Why a command did not succeed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("{0}")]
    Input(String),
    #[error("{0}")]
    Other(String),
    #[error("cannot print the result: {0}")]
    Print(#[from] io::Error),
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

impl Failure {
    pub(crate) fn exit_code(&self) -> ExitCode {
        ExitCode::from(if let Self::Input(_) = self { 2 } else { 1 })
    }

    pub(crate) fn other(cause: impl ToString) -> Self {
        Self::Other(cause.to_string())
    }
}

impl From<rotifer_scene::Error> for Failure {
    fn from(error: rotifer_scene::Error) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<rotifer_sim::Error> for Failure {
    fn from(error: rotifer_sim::Error) -> Self {
        if error.is_bad_input() { Self::Input(error.to_string()) } else { Self::other(error) }
    }
}

impl From<rotifer_lab::Error> for Failure {
    fn from(error: rotifer_lab::Error) -> Self {
        if error.is_bad_input() { Self::Input(error.to_string()) } else { Self::other(error) }
    }
}
