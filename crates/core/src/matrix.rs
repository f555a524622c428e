use alloc::vec::Vec;
use core::ops::{Index, IndexMut, RangeInclusive};

use crate::Error;
use crate::error::check_range;

/// The most species in a world.
pub const MAX_SPECIES: usize = 256;

/// One number for each ordered pair of species, indexed by `(feeler, cause)`: the row is the species
/// that feels a force, and the column the one that causes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    species: usize,
    entries: Vec<f32>,
}

impl Matrix {
    /// The matrix whose entries `entry(feeler, cause)` gives, row by row.
    ///
    /// # Errors
    ///
    /// If the number of species is not from 1 to [`MAX_SPECIES`].
    pub fn from_fn(
        species: usize,
        mut entry: impl FnMut(usize, usize) -> f32,
    ) -> Result<Self, Error> {
        if !(1..=MAX_SPECIES).contains(&species) {
            let problem = format_args!("must be from 1 to {MAX_SPECIES}, but is {species}");
            return Err(Error::invalid("rules.species", problem));
        }
        let entries = (0..species * species).map(|i| entry(i / species, i % species)).collect();
        Ok(Self { species, entries })
    }

    /// The matrix with these rows.
    ///
    /// # Errors
    ///
    /// If they are not square, or not from 1 to [`MAX_SPECIES`].
    pub fn from_rows(rows: &[impl AsRef<[f32]>]) -> Result<Self, Error> {
        Self::try_from_rows(rows).map_err(|problem| Error::invalid("rules.matrix", problem))
    }

    fn try_from_rows(rows: &[impl AsRef<[f32]>]) -> Result<Self, Shape> {
        let species = rows.len();
        if let Some(row) = rows.iter().position(|row| row.as_ref().len() != species) {
            return Err(Shape::Ragged { row, length: rows[row].as_ref().len(), species });
        }
        Self::from_fn(species, |row, column| rows[row].as_ref()[column])
            .or(Err(Shape::Rows(species)))
    }

    /// The number of rows, and of columns.
    pub fn species(&self) -> usize {
        self.species
    }

    /// The rows in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.entries.chunks(self.species)
    }

    pub(crate) fn check(&self, key: &str, range: RangeInclusive<f32>) -> Result<(), Error> {
        self.entries.iter().enumerate().try_for_each(|(index, &value)| {
            let (row, column) = (index / self.species, index % self.species);
            check_range(format_args!("{key}[{row}][{column}]"), value, range.clone())
        })
    }
}

#[derive(Debug, thiserror::Error)]
enum Shape {
    #[error("must be square, but has {species} rows, and row [{row}] has length {length}")]
    Ragged { row: usize, length: usize, species: usize },
    #[error("must have from 1 to {MAX_SPECIES} rows, one for each species, but has {0}")]
    Rows(usize),
}

impl Index<(usize, usize)> for Matrix {
    type Output = f32;

    fn index(&self, (feeler, cause): (usize, usize)) -> &f32 {
        &self.entries[feeler * self.species..][..self.species][cause]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    fn index_mut(&mut self, (feeler, cause): (usize, usize)) -> &mut f32 {
        &mut self.entries[feeler * self.species..][..self.species][cause]
    }
}

/// A value that all pairs of species share, or one for each pair.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(untagged))]
pub enum PerPair {
    /// The same for all.
    Shared(f32),
    /// One for each `(feeler, cause)`.
    Each(Matrix),
}

impl PerPair {
    /// The value for one pair.
    pub fn get(&self, feeler: usize, cause: usize) -> f32 {
        match self {
            Self::Shared(value) => *value,
            Self::Each(matrix) => matrix[(feeler, cause)],
        }
    }

    /// The greatest value.
    pub fn largest(&self) -> f32 {
        self.values().iter().copied().fold(f32::NEG_INFINITY, f32::max)
    }

    pub(crate) fn varies(&self) -> bool {
        self.values().windows(2).any(|two| two[0] != two[1])
    }

    fn values(&self) -> &[f32] {
        match self {
            Self::Shared(value) => core::slice::from_ref(value),
            Self::Each(matrix) => &matrix.entries,
        }
    }

    pub(crate) fn check(
        &self,
        key: &str,
        species: usize,
        range: RangeInclusive<f32>,
    ) -> Result<(), Error> {
        match self {
            Self::Shared(value) => check_range(key, *value, range),
            Self::Each(matrix) if matrix.species == species => matrix.check(key, range),
            Self::Each(Matrix { species: rows, .. }) => Err(Error::invalid(
                key,
                format_args!("has {rows} rows, but there are {species} species"),
            )),
        }
    }
}

impl From<f32> for PerPair {
    fn from(value: f32) -> Self {
        Self::Shared(value)
    }
}

impl From<Matrix> for PerPair {
    fn from(matrix: Matrix) -> Self {
        Self::Each(matrix)
    }
}

#[cfg(feature = "serde")]
mod as_rows {
    use alloc::vec::Vec;

    use serde::de::{self, SeqAccess, Visitor, value::SeqAccessDeserializer};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Matrix, PerPair};

    impl Serialize for Matrix {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_seq(self.rows())
        }
    }

    impl<'de> Deserialize<'de> for Matrix {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            let rows = Vec::<Vec<f32>>::deserialize(deserializer)?;
            Self::try_from_rows(&rows).map_err(de::Error::custom)
        }
    }

    // Written out because a derived untagged enum would hide what is wrong with a matrix.
    impl<'de> Deserialize<'de> for PerPair {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_any(NumberOrRows)
        }
    }

    struct NumberOrRows;

    impl<'de> Visitor<'de> for NumberOrRows {
        type Value = PerPair;

        fn expecting(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
            formatter.write_str("a number, or a matrix with one for each pair of species")
        }

        fn visit_f64<E>(self, value: f64) -> Result<PerPair, E> {
            Ok(PerPair::Shared(value as f32))
        }

        fn visit_i64<E>(self, value: i64) -> Result<PerPair, E> {
            Ok(PerPair::Shared(value as f32))
        }

        fn visit_u64<E>(self, value: u64) -> Result<PerPair, E> {
            Ok(PerPair::Shared(value as f32))
        }

        fn visit_seq<A: SeqAccess<'de>>(self, rows: A) -> Result<PerPair, A::Error> {
            Matrix::deserialize(SeqAccessDeserializer::new(rows)).map(PerPair::Each)
        }
    }
}
