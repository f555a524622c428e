//! A table or an array of particles, opened by itself.

use std::path::Path;

use npyz::TypeChar;
use rotifer_core::{Arena, Rules};
use serde_json::json;

use super::draft;
use crate::npy::{Array, read_array};
use crate::rows::{Columns, Header};
use crate::start::TableBounds;
use crate::system::Kind;
use crate::{Draft, Error, ParticleRows, Torus};

/// The field's interaction radius.
const FIELD_RADIUS: f64 = 1.0;
/// A grid of 5 or 7 columns and more rows than this is too narrow to be meant as a Lenia world.
const MAX_NARROW_GRID_ROWS: usize = 64;

/// Imports the text table with this `header`. `system` overrides the one that its columns imply.
pub(super) fn import_table(
    path: &Path,
    file_name: &str,
    header: &Header,
    system: Option<Kind>,
) -> Result<Draft, Error> {
    let has_only_hue = header.has_column("hue") && !header.has_column("species");
    let is_field = system.map_or(has_only_hue, |system| system == Kind::Field);
    import_particles(path, file_name, is_field, header.has_column("z"))
}

/// Imports an array as particles or as Lenia cells. `system` overrides what its content implies.
pub(super) fn import_array(
    path: &Path,
    file_name: &str,
    system: Option<Kind>,
) -> Result<Draft, Error> {
    let (is_3d, system) = read_array(path, |array| {
        let is_3d = array.shape.last() == Some(&ParticleRows::COLUMN_COUNTS[1]);
        Ok((is_3d, system.map_or_else(|| infer_system(array), Ok)?))
    })?;
    match system {
        Kind::Lenia => super::import_cells(file_name),
        _ => import_particles(path, file_name, system == Kind::Field, is_3d),
    }
}

/// An array holds particles if it has their shape and is not a plausible grid of cells.
fn infer_system(array: Array<'_>) -> Result<Kind, Error> {
    let [row_count, column_count] = array.shape[..] else { return Ok(Kind::Lenia) };
    let is_image = matches!(array.get_element_type(), Some((TypeChar::Uint, 1 | 2)));
    if is_image || !ParticleRows::COLUMN_COUNTS.contains(&column_count) {
        return Ok(Kind::Lenia);
    }
    let values = array.numbers::<f32>()?;
    let has_species = values.chunks(column_count).all(|row| row[column_count - 1].fract() == 0.0);
    // The margin leaves rounding errors, and their messages, to the reader of cells.
    let has_cell_range = values.iter().all(|value| (-0.001..=1.001).contains(value));
    let is_narrow = row_count == 0 || (row_count > MAX_NARROW_GRID_ROWS && has_species);
    Ok(match (has_cell_range && !is_narrow, has_species) {
        (false, true) => Kind::Particles,
        (false, false) if column_count == ParticleRows::COLUMN_COUNTS[0] => Kind::Field,
        _ => Kind::Lenia,
    })
}

/// Default rules for the particles of a file, in the default world or one that holds them all.
fn import_particles(
    path: &Path,
    file_name: &str,
    is_field: bool,
    is_3d: bool,
) -> Result<Draft, Error> {
    let mut size = match (is_field, is_3d) {
        (true, _) => Torus::default().size.to_vec(),
        (false, true) => vec![1000.0; 3],
        (false, false) => Arena::default().size.into_iter().map(f64::from).collect(),
    };
    let (system, last, radius) = match is_field {
        true => ("field", "hue", FIELD_RADIUS),
        false => ("particles", "species", Rules::default().radius.largest().into()),
    };
    let bounds = TableBounds::measure(path, Columns { dimensions: size.len(), last })?;
    let offset: Vec<f64> = bounds.min.iter().map(|min| min.abs().ceil()).collect();
    for ((side, max), &shift) in size.iter_mut().zip(bounds.max).zip(&offset) {
        // A shifted table's outermost particles must not interact across the periodic boundary.
        let margin = if shift > 0.0 { radius } else { 0.0 };
        *side = side.max((max + shift).floor() + 1.0 + margin);
    }
    let offset = offset.iter().any(|&shift| shift > 0.0).then_some(offset);
    let species_count = (!is_field).then_some(usize::from(bounds.max_species) + 1);
    draft(json!({
        "system": system,
        "world": {"size": size},
        "start": {"file": file_name, "offset": offset},
        "rules": {"species": species_count},
    }))
}
