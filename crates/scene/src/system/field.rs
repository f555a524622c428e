use std::path::Path;

use rotifer_field::{Rules, World};
use serde::{Deserialize, Serialize};
use toml::Value;

use super::torus_table;
use crate::reader::{entry, read, section};
use crate::rows::Columns;
use crate::{Error, Start, field_particle};

/// A world of the energy-conserving field.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FieldScene {
    /// Its size.
    pub world: Torus,
    /// Its first particles.
    pub start: Start<Crowd>,
    /// Its rules.
    pub rules: Rules,
}

/// The field's `[world]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Torus {
    /// Its two sides.
    pub size: [f64; 2],
}

impl Default for Torus {
    fn default() -> Self {
        Self { size: [28.0; 2] }
    }
}

/// Particles at rest on a jittered lattice, with random hues.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Crowd {
    /// How many.
    pub count: usize,
}

impl Default for Crowd {
    fn default() -> Self {
        Self { count: 600 }
    }
}

impl FieldScene {
    pub(super) fn read(root: &Value, folder: &Path) -> Result<Self, Error> {
        Ok(Self {
            world: read(&torus_table(root)?).map_err(|error| error.within("world"))?,
            start: Start::read(section(root, "start")?, &["count", "file", "particles"], folder)?,
            rules: entry(root, "rules")?.unwrap_or_default(),
        })
    }

    pub(super) fn check_start(&self) -> Result<(), Error> {
        let count = if let Start::Recipe(Crowd { count }) = self.start { count } else { 1 };
        Ok(World::validate(self.world.size, count, &self.rules)?)
    }

    /// The world at its start.
    ///
    /// # Errors
    ///
    /// If a value is out of range, or the start cannot be read.
    pub fn build(&self, seed: u64) -> Result<World, Error> {
        let (size, rules, mut particles) = (self.world.size, self.rules.clone(), Vec::new());
        if let Start::Recipe(Crowd { count }) = self.start {
            return Ok(World::new(size, count, seed, rules)?);
        }
        self.start
            .for_each_row(Columns::FIELD, |row| field_particle(row).map(|p| particles.push(p)))?;
        World::from_particles(size, &particles, seed, rules).map_err(|error| {
            match self.start.file() {
                Some((file, _)) => Error::in_file(file, error),
                None => Error::at("start.particles", error),
            }
        })
    }
}
