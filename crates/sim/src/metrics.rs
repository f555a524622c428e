use std::fmt;

use serde::{Serialize, Serializer};

/// One measurement.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Metric {
    /// How many there are of something.
    Count(u64),
    /// A quantity. It is NaN where it has no meaning, as the centroid of nothing has none.
    Number(f64),
    /// A judgement.
    Word(&'static str),
}

impl Metric {
    /// Its value, unless it is a word.
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Count(count) => Some(count as f64),
            Self::Number(number) => Some(number),
            Self::Word(_) => None,
        }
    }
}

impl From<usize> for Metric {
    fn from(count: usize) -> Self {
        Self::Count(count as u64)
    }
}

impl From<f64> for Metric {
    fn from(number: f64) -> Self {
        // Adding zero turns −0 into 0.
        Self::Number(number + 0.0)
    }
}

/// Shows every digit, or with a precision that many significant ones. NaN shows as nothing.
impl fmt::Display for Metric {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (*self, formatter.precision()) {
            (Self::Count(count), _) => write!(formatter, "{count}"),
            (Self::Word(word), _) => formatter.write_str(word),
            (Self::Number(number), _) if number.is_nan() => Ok(()),
            (Self::Number(number), None) => write!(formatter, "{number:?}"),
            (Self::Number(number), Some(digits)) => {
                let rounded = format!("{number:.*e}", digits.saturating_sub(1));
                write!(formatter, "{:?}", rounded.parse().unwrap_or(number))
            }
        }
    }
}

/// The measurements of one state, by name. A world always gives the same names in the same order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metrics(Vec<(&'static str, Metric)>);

impl Metrics {
    pub(crate) fn push(&mut self, name: &'static str, metric: impl Into<Metric>) {
        self.0.push((name, metric.into()));
    }

    pub(crate) fn extend(&mut self, all: impl IntoIterator<Item = (&'static str, f64)>) {
        all.into_iter().for_each(|(name, number)| self.push(name, number));
    }

    /// Each with its name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&'static str, Metric)> {
        self.0.iter().copied()
    }

    /// The one of this name.
    pub fn get(&self, name: &str) -> Option<Metric> {
        self.iter().find(|(own, _)| *own == name).map(|(_, metric)| metric)
    }

    /// The value of the one of this name.
    pub fn number(&self, name: &str) -> Option<f64> {
        self.get(name)?.number()
    }
}

impl Serialize for Metrics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}
