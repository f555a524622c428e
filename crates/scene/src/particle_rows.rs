//! Particles that a scene lists inline.

use std::sync::Arc;

use serde::{Serialize, Serializer};
use toml::Value;

use crate::Error;

/// The rows of `start.particles`, stored contiguously. Clones share the storage.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParticleRows {
    column_count: usize,
    values: Arc<Vec<f64>>,
}

impl ParticleRows {
    /// The length of a row in 2D and in 3D.
    pub(crate) const COLUMN_COUNTS: [usize; 2] = [5, 7];

    /// Copies `rows`, each of which is a row of a particle CSV.
    ///
    /// # Errors
    ///
    /// Unless all rows have 5 numbers, or all have 7.
    pub fn from_rows(rows: &[impl AsRef<[f64]>]) -> Result<Self, Error> {
        let mut particles = Self::default();
        for (index, row) in rows.iter().enumerate() {
            particles.push_row(row.as_ref()).map_err(|e| e.within(format_args!("[{index}]")))?;
        }
        Ok(particles)
    }

    /// The rows in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.values.chunks_exact(self.column_count.max(1))
    }

    pub(crate) fn push_row(&mut self, row: &[f64]) -> Result<(), Error> {
        let (length, column_count) = (row.len(), self.column_count);
        if !Self::COLUMN_COUNTS.contains(&length) {
            return Err(Error::new(format_args!(
                "has {length} numbers, but a particle has 5 (x, y, vx, vy, and species or hue), or 7 in 3D"
            )));
        }
        if ![0, length].contains(&column_count) {
            return Err(Error::new(format_args!(
                "has {length} numbers, but row 0 has {column_count}"
            )));
        }
        self.column_count = length;
        Arc::make_mut(&mut self.values).extend_from_slice(row);
        Ok(())
    }

    /// Converts each row to a TOML array.
    pub(crate) fn to_values(&self) -> impl ExactSizeIterator<Item = Value> {
        self.rows().map(|row| row.to_vec().into())
    }
}

impl Serialize for ParticleRows {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows())
    }
}
