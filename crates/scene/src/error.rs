use std::fmt::{self, Display};
use std::path::Path;

/// What is wrong with some input, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    /// The file and line, or the argument, if that is known.
    pub place: Option<String>,
    /// The scene key at fault, such as `rules.matrix[0][1]`. Empty if none is.
    pub key: String,
    /// What is wrong.
    pub problem: String,
}

impl Error {
    /// A problem that no one key causes.
    pub fn new(problem: impl Display) -> Self {
        Self::at("", problem)
    }

    /// A problem with `key`.
    pub fn at(key: impl Display, problem: impl Display) -> Self {
        Self { place: None, key: key.to_string(), problem: problem.to_string() }
    }

    /// A problem with a file as a whole.
    pub fn in_file(path: &Path, problem: impl Display) -> Self {
        Self::new(problem).placed(path.display())
    }

    /// The same error with a place, unless it has one.
    #[must_use]
    pub fn placed(mut self, place: impl Display) -> Self {
        self.place.get_or_insert_with(|| place.to_string());
        self
    }

    /// The same error, with its key seen from outside `parent`.
    #[must_use]
    pub fn within(self, parent: impl Display) -> Self {
        let dot = if self.key.is_empty() || self.key.starts_with('[') { "" } else { "." };
        Self { key: format!("{parent}{dot}{}", self.key), ..self }
    }

    pub(crate) fn unknown_key(name: &str, known: &[&str]) -> Self {
        let hint = match find_close_name(name, known) {
            Some(close_name) => format!("the nearest is `{close_name}`"),
            // A name that resembles none of them probably belongs in another table.
            None => format!("the keys here are {}", known.join(", ")),
        };
        Self::at(name, format_args!("there is no such key; {hint}"))
    }
}

/// NaN is in no range.
pub(crate) fn check_range(key: &str, value: f64, low: f64, high: f64) -> Result<(), Error> {
    if (low..=high).contains(&value) {
        return Ok(());
    }
    Err(Error::at(key, format_args!("must be from {low} to {high}, but is {value}")))
}

/// Returns the most similar of the `known` names, if `name` could be a typo or an abbreviation of it.
pub(crate) fn find_close_name<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let name: String = name.chars().take(64).collect();
    let is_close = |known: &&str| {
        3 * strsim::damerau_levenshtein(&name, known) <= name.len().max(known.len())
            || strsim::jaro_winkler(&name, known) >= 0.85
            || (name.len() >= 3 && known.starts_with(&name))
    };
    let compute_similarity = |known: &str| {
        strsim::normalized_damerau_levenshtein(&name, known) + strsim::jaro_winkler(&name, known)
    };
    let candidates = known.iter().copied().filter(is_close);
    candidates.max_by(|a, b| compute_similarity(a).total_cmp(&compute_similarity(b)))
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for part in [self.place.as_deref().unwrap_or_default(), &self.key] {
            if !part.is_empty() {
                write!(formatter, "{part}: ")?;
            }
        }
        formatter.write_str(&self.problem)
    }
}

impl serde::de::Error for Error {
    fn custom<T: Display>(problem: T) -> Self {
        Self::new(problem)
    }

    fn unknown_field(name: &str, known: &'static [&'static str]) -> Self {
        // The reader adds the name, as it does for any error in an entry.
        Self::new(Self::unknown_key(name, known).problem)
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        Self::new(format_args!("there is no `{name}`; choose from {}", known.join(", ")))
    }

    fn missing_field(name: &'static str) -> Self {
        Self::at(name, "is missing")
    }
}

impl serde::ser::Error for Error {
    fn custom<T: Display>(problem: T) -> Self {
        Self::new(problem)
    }
}

impl From<rotifer_core::Error> for Error {
    fn from(error: rotifer_core::Error) -> Self {
        match error {
            rotifer_core::Error::Invalid { key, problem } => Self::at(key, problem),
            other => Self::new(other),
        }
    }
}

impl From<rotifer_lenia::Error> for Error {
    fn from(error: rotifer_lenia::Error) -> Self {
        match error {
            rotifer_lenia::Error::Invalid { key, found, allowed } => {
                Self::at(key, format_args!("must be {allowed}, but is {found}"))
            }
            other => Self::new(other),
        }
    }
}

impl From<rotifer_field::Error> for Error {
    fn from(error: rotifer_field::Error) -> Self {
        let (key, message) = (error.key().unwrap_or_default(), error.to_string());
        Self::at(key, message.strip_prefix(key).unwrap_or(&message).trim_start())
    }
}

impl From<rotifer_render::Error> for Error {
    fn from(error: rotifer_render::Error) -> Self {
        match error {
            rotifer_render::Error::Style { key, .. } => Self::at(key, error).within("picture"),
            other => Self::new(other),
        }
    }
}
