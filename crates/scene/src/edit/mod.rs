//! Changes to a running world.

mod check;

use rotifer_lenia::Pattern;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use toml::Table;

pub(crate) use check::read_schedule;

use crate::key::Key;
use crate::system::built_in_creature;
use crate::{Assignment, Error};

/// An edit, and when it happens.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scheduled {
    /// The edit is made as soon as the world has taken this many steps.
    pub step: u64,
    /// What happens.
    #[serde(flatten)]
    pub edit: Edit,
}

/// One change to a running world, made between steps. Places have two coordinates, or three in 3D.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Edit {
    /// Changes keys under `rules`, or `world.boundary`.
    #[serde(serialize_with = "write_assignments", deserialize_with = "read_assignments")]
    Set(Vec<Assignment>),
    /// Scatters particles.
    Add(Add),
    /// Removes particles, or wounds a Lenia world.
    #[serde(alias = "wound")]
    Remove(Remove),
    /// Changes the velocity of particles.
    Push(Push),
    /// Adds raw matter to a Lenia world.
    Smear(Smear),
    /// Drops a creature.
    Stamp(Stamp),
}

/// New particles, at rest and at random in a disc or ball.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Add {
    /// The middle.
    pub at: Vec<f64>,
    /// The radius.
    pub radius: f64,
    /// How many.
    pub count: usize,
    /// Their species in Particle Life, if not random ones.
    pub species: Option<u8>,
    /// Their hue in the field, if not random ones.
    pub hue: Option<f64>,
}

/// Empties a disc or ball.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Remove {
    /// The middle.
    pub at: Vec<f64>,
    /// The radius.
    pub radius: f64,
    /// In Particle Life, the only species to remove.
    pub species: Option<u8>,
}

/// Adds to the velocity of the particles in a disc or ball.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Push {
    /// The middle.
    pub at: Vec<f64>,
    /// The radius.
    pub radius: f64,
    /// What each gains. Empty for nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub velocity: Vec<f64>,
    /// The speed that each also gains away from the middle. A negative one attracts.
    #[serde(default)]
    pub outward: f64,
    /// In Particle Life, the only species to push.
    pub species: Option<u8>,
}

/// A Gaussian smudge of matter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Smear {
    /// The middle.
    pub at: Vec<f64>,
    /// Its standard deviation.
    pub radius: f64,
    /// What the middle gains.
    pub amount: f64,
    /// The only channel to gain it.
    pub channel: Option<usize>,
}

/// A creature to drop into a world: `creature` or `cells` for Lenia, and `particles` otherwise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Stamp {
    /// Where its middle goes.
    pub at: Vec<f64>,
    /// Its turn from +x towards +y, in radians.
    pub angle: f64,
    /// How many times larger to make it.
    pub scale: f64,
    /// The name of a built-in creature. It is scaled to `rules.radius` as well.
    pub creature: Option<String>,
    /// One of Bert Chan's cell strings for each channel.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cells: Vec<String>,
    /// The density of a full cell in `cells`, if not 1. Flow Lenia piles matter higher.
    pub peak: Option<f32>,
    /// Rows as in a particle CSV, with positions measured from `at`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub particles: Vec<Vec<f64>>,
}

impl Default for Stamp {
    fn default() -> Self {
        let (at, cells, particles) = Default::default();
        Self { at, angle: 0.0, scale: 1.0, creature: None, cells, peak: None, particles }
    }
}

impl Stamp {
    /// Its cells, and how much larger they become under a Lenia rule of this `radius`.
    ///
    /// # Errors
    ///
    /// If the creature is unknown, or a cell string is broken.
    pub fn pattern(&self, radius: f64) -> Result<(Pattern, f64), Error> {
        if let Some(name) = &self.creature {
            let creature = built_in_creature(name)?;
            return Ok((creature.pattern, self.scale * radius / creature.rules.radius));
        }
        let shape = Pattern::decode(&self.cells).map_err(|error| Error::at("cells", error))?;
        let cells = shape.cells().iter().map(|cell| cell * self.peak.unwrap_or(1.0)).collect();
        let pattern = Pattern::new(shape.size(), shape.channels(), cells);
        Ok((pattern.map_err(|error| Error::at("peak", error))?, self.scale))
    }
}

fn write_assignments<S: Serializer>(all: &[Assignment], serializer: S) -> Result<S::Ok, S::Error> {
    let mut all = Assignment::simplify(all).map_err(ser::Error::custom)?;
    all.sort_by_key(|one| one.key.0.len());
    serializer.collect_map(all.iter().map(|one| (one.key(), &one.value)))
}

fn read_assignments<'de, D: Deserializer<'de>>(table: D) -> Result<Vec<Assignment>, D::Error> {
    let mut all = Vec::new();
    for (key, value) in Table::deserialize(table)? {
        let flat = Key::parse(&key).and_then(|key| Assignment { key, value }.flattened());
        all.extend(flat.map_err(de::Error::custom)?);
    }
    // A table has no order to rely on, so an array comes before its items.
    all.sort_by_key(|one| one.key.0.len());
    Ok(all)
}

impl Edit {
    /// Its key in a scene.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Set(_) => "set",
            Self::Add(_) => "add",
            Self::Remove(_) => "remove",
            Self::Push(_) => "push",
            Self::Smear(_) => "smear",
            Self::Stamp(_) => "stamp",
        }
    }
}
