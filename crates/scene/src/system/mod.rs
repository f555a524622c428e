//! The part of a scene that depends on the kind of world.

mod field;
mod lenia;
mod link;
mod matrices;
mod particles;

use std::path::Path;

use serde::{Deserialize, Serialize};
use toml::Value;

pub use field::{Crowd, FieldScene, Torus};
pub(crate) use lenia::built_in_creature;
pub use lenia::{Dish, LeniaScene, Seeding};
pub use link::LinkDistance;
pub use particles::{MetricSettings, ParticleScene};

use self::matrices::Matrices;
use crate::key::Key;
use crate::reader::{check_keys, entry, insert, remove, section};
use crate::rows::{Columns, Header};
use crate::writer::{to_value, widen};
use crate::{Assignment, Draft, Error, ParticleRows, Registry, Scene, Start};

/// A kind of world, with its size, start and rules.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "system", rename_all = "lowercase")]
pub enum System {
    /// Particle Life.
    Particles(ParticleScene),
    /// Lenia.
    Lenia(LeniaScene),
    /// The energy-conserving field.
    Field(FieldScene),
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Particles,
    Lenia,
    Field,
}

impl Kind {
    pub(crate) fn of(root: &Value) -> Result<Self, Error> {
        let missing =
            || Error::at("system", r#"is missing; it is "particles", "lenia" or "field""#);
        entry(root, "system")?.ok_or_else(missing)
    }
}

/// A scene's `[world]`, where one number stands for a square.
fn world_table(root: &Value) -> Result<Value, Error> {
    let mut world = section(root, "world")?.clone();
    if let Some(side) =
        world.get("size").filter(|size| size.is_integer() || size.is_float()).cloned()
    {
        insert(&mut world, "size", vec![side; 2]);
    }
    Ok(world)
}

/// The same for a kind of world that is always a torus.
fn torus_table(root: &Value) -> Result<Value, Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Boundary {
        Wrap,
    }
    let mut world = world_table(root)?;
    entry::<Boundary>(&world, "boundary").map_err(|error| error.within("world"))?;
    remove(&mut world, "boundary");
    Ok(world)
}

impl System {
    pub(crate) fn read(root: &Value, folder: &Path, registry: &Registry) -> Result<Self, Error> {
        let kind = Kind::of(root)?;
        if kind != Kind::Particles && root.get("metrics").is_some() {
            return Err(Error::at("metrics", "has settings only for particles"));
        }
        Ok(match kind {
            Kind::Particles => Self::Particles(ParticleScene::read(root, folder, &registry.laws)?),
            Kind::Lenia => Self::Lenia(LeniaScene::read(root, folder, &registry.growths)?),
            Kind::Field => Self::Field(FieldScene::read(root, folder)?),
        })
    }

    pub(crate) fn seed(root: &Value) -> Result<u64, Error> {
        let default = if Kind::of(root)? == Kind::Particles { 42 } else { 1 };
        Ok(entry(root, "seed")?.unwrap_or(default))
    }

    /// Brings keys that depend on the assigned ones into line with them.
    pub(crate) fn reconcile(
        before: &Value,
        root: &mut Value,
        is_assigned: &dyn Fn(&str) -> bool,
        registry: &Registry,
    ) -> Result<(), Error> {
        match Kind::of(root)? {
            Kind::Particles => particles::reconcile(before, root, is_assigned, &registry.laws),
            Kind::Lenia | Kind::Field => Ok(()),
        }
    }

    /// The array that `key` stands for, also where the scene gives it as a number, a name or not at all.
    pub(crate) fn as_array(&self, key: &Key) -> Result<Option<Value>, Error> {
        let value = key.get(&to_value(self)?).cloned();
        Ok(match (self, value, key.to_string().as_str()) {
            (
                Self::Particles(scene),
                Some(shared @ Value::Float(_)),
                "rules.radius" | "rules.beta",
            ) => {
                let species = scene.rules.species();
                Some(vec![vec![shared; species]; species].into())
            }
            (Self::Particles(scene), Some(_), "start.shares") => {
                Some(vec![1.0; scene.rules.species()].into())
            }
            (_, value, _) => value,
        })
    }

    pub(crate) fn check_rules(&self, registry: &Registry) -> Result<(), Error> {
        match self {
            Self::Particles(scene) => scene.empty_world(&registry.laws).map(drop),
            Self::Lenia(scene) => Ok(scene.rules.validate(&registry.growths)?),
            Self::Field(scene) => Ok(scene.rules.validate(scene.world.size)?),
        }
    }

    pub(crate) fn check_start(&self) -> Result<(), Error> {
        match self {
            Self::Particles(scene) => scene.check_start(),
            Self::Lenia(scene) => scene.check_start(),
            Self::Field(scene) => scene.check_start(),
        }
    }

    /// The system after `changes` to its rules or boundary, with the laws and the seed of `scene`.
    ///
    /// # Errors
    ///
    /// If a key is unknown or cannot change while a world runs, or a value is out of range.
    pub fn with(&self, changes: &[Assignment], scene: &Scene) -> Result<Self, Error> {
        let (mut changes, registry) = (Assignment::simplify(changes)?, scene.registry());
        if let Some(fixed) = changes.iter().find(|change| !change.is_live()) {
            let problem = "cannot change in a running world; only the rules and world.boundary can";
            check_keys(&fixed.key.root(), &Scene::KEYS)?;
            return Err(Error::at(&fixed.key, problem));
        }
        // What is large stays out of the way through TOML.
        let mut changed = self.clone();
        let listed = changed.listed_mut().map(std::mem::take);
        let matrices = match &mut changed {
            Self::Particles(scene) => Matrices::take(&mut scene.rules, &mut changes),
            Self::Lenia(_) | Self::Field(_) => None,
        };
        if !changes.is_empty() {
            let mut draft = Draft::of(to_value(&changed)?, "");
            insert(&mut draft.root, "seed", to_value(scene.seed)?);
            draft.assign(&changes, registry)?;
            changed = Self::read(&draft.root, Path::new(""), registry)?;
        }
        if let (Some(particles), Some(listed)) = (changed.listed_mut(), listed) {
            *particles = listed;
        }
        if let (Self::Particles(scene), Some(matrices)) = (&mut changed, matrices) {
            matrices.put_back(&mut scene.rules);
        }
        changed.check_rules(registry)?;
        Ok(changed)
    }

    pub(crate) fn get_start_particles(&self) -> Option<&ParticleRows> {
        match self {
            Self::Particles(ParticleScene { start: Start::Listed { particles }, .. })
            | Self::Field(FieldScene { start: Start::Listed { particles }, .. }) => Some(particles),
            _ => None,
        }
    }

    pub(crate) fn listed_mut(&mut self) -> Option<&mut ParticleRows> {
        match self {
            Self::Particles(ParticleScene { start: Start::Listed { particles }, .. })
            | Self::Field(FieldScene { start: Start::Listed { particles }, .. }) => Some(particles),
            _ => None,
        }
    }

    /// What `system` calls it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Particles(_) => "particles",
            Self::Lenia(_) => "lenia",
            Self::Field(_) => "field",
        }
    }

    /// The sides of the world.
    pub fn size(&self) -> Vec<f64> {
        match self {
            Self::Particles(scene) => scene.world.size.iter().map(|&side| side.into()).collect(),
            Self::Lenia(scene) => scene.world.size.iter().map(|&side| side as f64).collect(),
            Self::Field(scene) => scene.world.size.into(),
        }
    }

    /// 2 or 3.
    pub fn dimensions(&self) -> usize {
        self.size().len()
    }

    /// The simulated time that one step takes.
    pub fn dt(&self) -> f64 {
        match self {
            // Through its digits, so that fifty steps of 0.02 make 1.
            Self::Particles(scene) => widen(scene.rules.dt),
            Self::Lenia(scene) => scene.rules.dt,
            Self::Field(scene) => scene.rules.dt,
        }
    }

    /// The file that the world starts from, if any.
    pub fn start_file(&self) -> Option<&Path> {
        Some(self.file_with_checksum()?.0)
    }

    /// Returns the columns of a text table in `start.file` that the world does not read, except
    /// row indices. Errors in the file are left for the start of the world to report.
    pub fn find_ignored_columns(&self) -> Vec<String> {
        let columns = match self {
            Self::Particles(_) => Columns { dimensions: self.dimensions(), last: "species" },
            Self::Field(_) => Columns::FIELD,
            Self::Lenia(_) => return Vec::new(),
        };
        let header = self.start_file().and_then(|file| Header::read(file).ok()?);
        header.map(|header| header.find_ignored_columns(columns)).unwrap_or_default()
    }

    pub(crate) fn file_with_checksum(&self) -> Option<(&Path, Option<u32>)> {
        match self {
            Self::Particles(scene) => scene.start.file(),
            Self::Lenia(scene) => scene.start.file(),
            Self::Field(scene) => scene.start.file(),
        }
    }
}
