//! What a world starts with: a recipe, a file, or particles listed in the scene.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use toml::Value;

use crate::file::{decode, read_bytes};
use crate::reader::{check_keys, entry, read};
use crate::rows::{self, Columns, Real};
use crate::{Error, ParticleRows, extension, import, npy};

/// The longest particle file, in bytes.
pub(crate) const MAX_FILE: u64 = 16 << 30;

/// The keys of each kind of start that no other kind has. Assigning the first chooses that kind.
const KINDS: [&[&str]; 7] = [
    &["file"],
    &["particles"],
    &["count", "layout", "speed", "shares"],
    &["creature"],
    &["cells"],
    &["densities"],
    &["noise"],
];

/// A scene's `[start]`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Start<R> {
    /// Made from the seed.
    Recipe(R),
    /// Read from a file.
    File {
        /// Its path.
        #[serde(serialize_with = "lossy")]
        file: PathBuf,
        /// The CRC-32 that it must have, in a scene that came out of a snapshot.
        checksum: Option<u32>,
        /// A vector that is added to the position of each particle in it.
        offset: Option<Vec<f64>>,
    },
    /// Particles given one by one.
    Listed {
        /// Each as a row of a particle CSV.
        particles: ParticleRows,
    },
}

fn lossy<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

impl<R: DeserializeOwned> Start<R> {
    /// Reads a `[start]` that may have the `known` keys.
    pub(crate) fn read(table: &Value, known: &[&str], folder: &Path) -> Result<Self, Error> {
        let read = || {
            let file_keys: &[&str] = match table.get("file") {
                Some(_) if known.contains(&"particles") => &["checksum", "offset"],
                Some(_) => &["checksum"],
                None => &[],
            };
            check_keys(table, &[known, file_keys].concat())?;
            let has = |key: &&str| table.get(key).is_some();
            let kind = KINDS.iter().find_map(|keys| keys.iter().copied().find(has));
            let is_rival = |key: &&str| match kind {
                Some("file" | "particles") => true,
                _ => KINDS[3..].contains(&&[*key][..]),
            };
            let mut others = known.iter().copied().filter(has).filter(|&key| Some(key) != kind);
            if let Some((kind, rival)) = kind.zip(others.find(is_rival)) {
                return Err(Error::at(rival, format_args!("cannot go with start.{kind}")));
            }
            Ok(
                match (entry::<String>(table, "file")?, entry::<Vec<Vec<f64>>>(table, "particles")?)
                {
                    (Some(file), _) => Self::File {
                        file: folder.join(file),
                        checksum: entry(table, "checksum")?,
                        offset: entry(table, "offset")?,
                    },
                    (_, Some(particles)) => Self::Listed {
                        particles: ParticleRows::from_rows(&particles)
                            .map_err(|error| error.within("particles"))?,
                    },
                    _ => Self::Recipe(read(table)?),
                },
            )
        };
        read().map_err(|error| error.within("start"))
    }
}

impl<R> Start<R> {
    pub(crate) fn file(&self) -> Option<(&Path, Option<u32>)> {
        if let Self::File { file, checksum, .. } = self { Some((file, *checksum)) } else { None }
    }

    /// Visits each particle of a file or a list. A recipe has none.
    pub(crate) fn for_each_row<T: Real>(
        &self,
        columns: Columns,
        mut visit: impl FnMut(&[T]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        match self {
            Self::Recipe(_) => Ok(()),
            Self::Listed { particles } => {
                particles.rows().enumerate().try_for_each(|(index, row)| {
                    let row: Vec<T> = row.iter().map(|&number| T::from_f64(number)).collect();
                    visit(&row)
                        .map_err(|error| Error::at(format_args!("start.particles[{index}]"), error))
                })
            }
            Self::File { file, offset: None, .. } => for_each_file_row(file, columns, visit),
            Self::File { file, offset: Some(offset), .. } => {
                if offset.len() != columns.dimensions || !offset.iter().all(|x| x.is_finite()) {
                    let dimensions = columns.dimensions;
                    let problem = format!("must be {dimensions} finite numbers, but is {offset:?}");
                    return Err(Error::at("start.offset", problem));
                }
                // Adding in `f64` preserves the precision of coordinates far from the origin.
                let mut shifted_row = Vec::new();
                for_each_file_row::<f64>(file, columns, |row| {
                    shifted_row.clear();
                    shifted_row.extend(row.iter().enumerate().map(|(index, &value)| {
                        T::from_f64(offset.get(index).map_or(value, |shift| value + shift))
                    }));
                    visit(&shifted_row)
                })
            }
        }
    }
}

/// Visits each row of the particle table, array or zip archive at `path`.
fn for_each_file_row<T: Real>(
    path: &Path,
    columns: Columns,
    visit: impl FnMut(&[T]) -> Result<(), Error>,
) -> Result<(), Error> {
    match extension(path).as_str() {
        "zip" => import::tom_mohr::for_each_row(path, columns, visit),
        "npy" | "npz" => npy::for_each_row(path, columns, visit),
        _ => {
            let bytes = read_bytes(path, MAX_FILE)?;
            rows::for_each(&decode(&bytes), &path.display().to_string(), columns, visit)
        }
    }
}

/// The bounding box of the origin and the particles in a file, and their highest species index.
pub(crate) struct TableBounds {
    pub(crate) min: Vec<f64>,
    pub(crate) max: Vec<f64>,
    pub(crate) max_species: u8,
}

impl TableBounds {
    pub(crate) fn measure(path: &Path, columns: Columns) -> Result<Self, Error> {
        let origin = vec![0.0_f64; columns.dimensions];
        let mut bounds = Self { min: origin.clone(), max: origin, max_species: 0 };
        for_each_file_row::<f64>(path, columns, |row| {
            bounds.max_species = bounds.max_species.max(columns.last_of(row)? as u8);
            for ((min, max), &coordinate) in bounds.min.iter_mut().zip(&mut bounds.max).zip(row) {
                (*min, *max) = (min.min(coordinate), max.max(coordinate));
            }
            Ok(())
        })?;
        Ok(bounds)
    }
}

/// Where an assignment chose another kind of start, removes the keys of the old kind.
pub(crate) fn drop_replaced(before: &Value, root: &mut Value, is_assigned: &dyn Fn(&str) -> bool) {
    let is_assigned = |name: &str| is_assigned(&format!("start.{name}"));
    let had = |name: &&str| before.get("start").is_some_and(|start| start.get(name).is_some());
    let is_new = |keys: &&[&str]| is_assigned(keys[0]) && !keys.iter().any(had);
    let describes_the_old = |name: &str| match name {
        "checksum" | "offset" => is_assigned("file"),
        "radius" => is_assigned("creature"),
        _ => false,
    } || KINDS.iter().any(is_new);
    if let Some(start) = root.get_mut("start").and_then(Value::as_table_mut) {
        start.retain(|name, _| is_assigned(name) || !describes_the_old(name));
    }
}

/// A particle of Particle Life from a row such as `x, y, vx, vy, species`.
///
/// # Errors
///
/// If the row does not suit `dimensions`, or its species is no whole number under 256.
#[inline]
pub fn life_particle(row: &[f32], dimensions: usize) -> Result<rotifer_core::Particle, Error> {
    let species = Columns { dimensions, last: "species" }.last_of(row)?;
    if f32::from(species as u8) != species {
        return Err(Error::at(
            "species",
            format_args!("must be a whole number from 0 to 255, but is {species}"),
        ));
    }
    let vector =
        |first: usize| [0, 1, 2].map(|a| if a < dimensions { row[first + a] } else { 0.0 });
    let (position, velocity) = (vector(0), vector(dimensions));
    Ok(rotifer_core::Particle { position, velocity, species: species as u8 })
}

/// A particle of the field from a row `x, y, vx, vy, hue`.
///
/// # Errors
///
/// If the row has another length, or a number that is not finite.
pub fn field_particle(row: &[f64]) -> Result<rotifer_field::Particle, Error> {
    let hue = Columns::FIELD.last_of(row)?;
    Ok(rotifer_field::Particle { position: [row[0], row[1]], velocity: [row[2], row[3]], hue })
}
