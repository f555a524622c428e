//! Presets exported from SandboxScience's Particle Life.

use rotifer_core::{Matrix, Random};
use serde::Deserialize;
use serde_json::json;

use super::{draft, without_speed_limit};
use crate::reader::{insert, read};
use crate::writer::to_value;
use crate::{Draft, Error};

/// The ranges that the program draws radii from, for a preset that has none.
const MIN_RADII: [f32; 2] = [12.0, 24.0];
const MAX_RADII: [f32; 2] = [32.0, 64.0];

// Names are in lower case, as the keys are once they have been read.
#[derive(Deserialize)]
struct Export {
    #[serde(default)]
    meta: Meta,
    #[serde(default)]
    settings: Settings,
    matrices: Matrices,
    #[serde(default)]
    colors: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Meta {
    name: String,
    description: String,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    species: Option<usize>,
    numparticles: Option<usize>,
    frictionfactor: Option<f64>,
    forcefactor: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Matrices {
    forces: Matrix,
    minradius: Option<Matrix>,
    maxradius: Option<Matrix>,
}

/// Whether the JSON `text` has a key that only these presets have.
pub(super) fn is_preset(text: &str) -> bool {
    let text = text.to_lowercase();
    text.contains("\"matrices\"") || (text.contains("\"types\"") && !text.contains("\"cells\""))
}

pub(super) fn parse(text: &str) -> Result<Draft, Error> {
    let json: serde_json::Value = serde_json::from_str(text).map_err(Error::new)?;
    let root = to_value(json)?;
    if root.get("matrices").and_then(|matrices| matrices.get("forces")).is_none() {
        return Err(Error::new(
            "this SandboxScience preset has no forces (`matrices.forces`); export it with its forces",
        ));
    }
    let Export { meta, settings, matrices, colors } = read(&root)?;
    let (species, mut random) = (matrices.forces.species(), Random::new(0, "radii"));
    if let Some(count) = settings.species.filter(|&count| count != species) {
        let problem = format_args!("is {count}, but matrices.forces has {species} rows");
        return Err(Error::at("settings.species", problem));
    }
    let mut radii = |given: Option<Matrix>, key: &str, [low, high]: [f32; 2]| match given {
        None => Ok(Matrix::from_fn(species, |_, _| random.between(low, high).round())?),
        Some(radii) if radii.species() == species => Ok(radii),
        Some(_) => Err(Error::at(key, format_args!("must have {species} rows, as forces has"))),
    };
    let least = radii(matrices.minradius, "matrices.minRadius", MIN_RADII)?;
    let most = radii(matrices.maxradius, "matrices.maxRadius", MAX_RADII)?;
    // A core as wide as the radius leaves no room for attraction, and neither does the widest beta.
    let beta = Matrix::from_fn(species, |a, b| (least[(a, b)] / most[(a, b)]).min(0.999))?;

    let words = [meta.name, meta.description].into_iter().filter(|words| !words.is_empty());
    let mut draft = draft(json!({
        "system": "particles",
        "description": words.collect::<Vec<_>>().join(": "),
        "start": {"count": settings.numparticles.unwrap_or(rotifer_core::Start::default().count)},
        "rules": {
            "law": "two-zone",
            "force": 60.0 * settings.forcefactor.unwrap_or(1.0),
            "friction": 1.0 - settings.frictionfactor.unwrap_or(0.3),
        },
        "picture": {"colours": colors},
    }))?;
    for (key, matrix) in [("matrix", matrices.forces), ("radius", most), ("beta", beta)] {
        insert(&mut draft.root["rules"], key, to_value(matrix)?);
    }
    Ok(without_speed_limit(draft))
}
