//! Saves of Tom Mohr's Particle Life app.

use std::path::Path;

use serde::Deserialize;
use serde_json::json;

use super::matrix::MAX_MATRIX_BYTES;
use super::{draft, parse_matrix, without_speed_limit};
use crate::archive::Archive;
use crate::error::check_range;
use crate::file::decode;
use crate::reader::{insert, read};
use crate::rows::{self, Columns, Real};
use crate::start::TableBounds;
use crate::text::normalise_newlines;
use crate::writer::to_value;
use crate::{Draft, Error, text};

const PARTICLES: &str = "particles.tsv";
/// The longest list of particles in bytes: about 8 million of them.
const MAX_PARTICLES: u64 = 256 << 20;
/// The maximum size of `physics.toml`, which has four keys.
const MAX_PHYSICS_BYTES: u64 = 64 << 10;
const DEFAULT_SPECIES_COUNT: i64 = 6;
const DT: f64 = 0.02;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Physics {
    boundaries: Boundaries,
    radius: f64,
    friction: f64,
    force: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Boundaries {
    Periodic,
    Clamped,
}

impl Default for Physics {
    fn default() -> Self {
        Self { boundaries: Boundaries::Periodic, radius: 0.02, friction: 0.85, force: 1.0 }
    }
}

pub(super) fn open(path: &Path, file: &str) -> Result<Draft, Error> {
    let mut save = Archive::open(path)?;
    save.check_directory()?;
    let physics = save.read_entry("physics.toml", MAX_PHYSICS_BYTES)?;
    let matrix = save.read_entry("matrix.tsv", MAX_MATRIX_BYTES)?;
    let has_particles = save.find_entry(PARTICLES)?.is_some();
    if physics.is_none() && matrix.is_none() && !has_particles {
        return Err(Error::new("holds no particles.tsv, matrix.tsv or physics.toml"));
    }
    let location = save.format_location("physics.toml");
    let physics = read::<Physics>(
        &text::parse(&normalise_newlines(&decode(&physics.unwrap_or_default())), &location)?.root,
    );
    let Physics { boundaries, radius, friction, force } =
        physics.map_err(|e| e.placed(&location))?;
    check_range("friction", friction, 0.0, 1.0).map_err(|error| error.placed(&location))?;
    // His engine damps before it accelerates. A friction of 0 is then the limit of small ones.
    let friction = friction.max(1e-6);
    let force = radius * force / friction.powf(60.0 * DT);
    let boundary = if let Boundaries::Periodic = boundaries { "wrap" } else { "clamp" };
    let mut draft = draft(json!({
        "system": "particles",
        "world": {"size": [1, 1], "boundary": boundary},
        "start": if has_particles { json!({"file": file}) } else { json!({"count": 10_000}) },
        "rules": {"law": "two-zone", "beta": 0.3, "friction": friction, "dt": DT},
    }))?;
    let rules = &mut draft.root["rules"];
    insert(rules, "radius", radius);
    insert(rules, "force", force);
    if let Some(matrix) = matrix {
        let matrix = parse_matrix(&decode(&matrix))
            .map_err(|error| error.placed(save.format_location("matrix.tsv")))?;
        insert(rules, "matrix", to_value(matrix)?);
    } else {
        let columns = Columns { dimensions: 2, last: "species" };
        let bounds = has_particles.then(|| TableBounds::measure(path, columns)).transpose()?;
        let species_count = bounds.map_or(0, |bounds| i64::from(bounds.max_species) + 1);
        insert(rules, "species", species_count.max(DEFAULT_SPECIES_COUNT));
    }
    Ok(without_speed_limit(draft))
}

pub(crate) fn for_each_row<T: Real>(
    path: &Path,
    columns: Columns,
    visit: impl FnMut(&[T]) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut save = Archive::open(path)?;
    let bytes = save.read_entry(PARTICLES, MAX_PARTICLES)?;
    let bytes = bytes.ok_or_else(|| Error::in_file(path, format_args!("holds no {PARTICLES}")))?;
    rows::for_each(&decode(&bytes), &save.format_location(PARTICLES), columns, visit)
}
