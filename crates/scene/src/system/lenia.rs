use std::path::Path;

use rotifer_lenia::{Creature, Growths, MAX_CHANNELS, Pattern, Pose, Preset, Rules, World};
use serde::{Deserialize, Serialize};
use toml::Value;

use super::torus_table;
use crate::error::check_range;
use crate::key::canonical;
use crate::reader::{check_keys, entry, section};
use crate::{Error, Start, cells};

const START_KEYS: [&str; 7] =
    ["creature", "cells", "densities", "noise", "radius", "angle", "file"];
const NOISE_WORLD: [usize; 2] = [256, 256];

/// A Lenia world.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LeniaScene {
    /// Its size.
    pub world: Dish,
    /// Its first cells.
    pub start: Start<Seeding>,
    /// Its rules.
    pub rules: Rules,
}

/// Lenia's `[world]`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Dish {
    /// Width, height and, in 3D, depth.
    pub size: Vec<usize>,
}

/// What lies in the middle of a Lenia world at first: a creature, given by name or by its cells, or
/// a disc of noise.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Seeding {
    /// The name of a built-in creature.
    pub creature: Option<String>,
    /// One of Bert Chan's cell strings for each channel.
    pub cells: Option<Vec<String>>,
    /// The exact cells of a 2D creature, indexed by channel, row and column.
    pub densities: Option<Vec<Vec<Vec<f32>>>>,
    /// The highest density of the noise. 0 leaves the world empty.
    pub noise: Option<f64>,
    /// For a creature, the `rules.radius` that it has its size at: under another it is rescaled. For
    /// noise, the radius of the disc.
    pub radius: Option<f64>,
    /// The creature's turn from +x towards +y, in radians.
    pub angle: f64,
}

pub(crate) fn built_in_creature(name: &str) -> Result<Creature, Error> {
    let preset = Preset::ALL.into_iter().find(|preset| canonical(preset.name()) == canonical(name));
    preset.map(Preset::creature).ok_or_else(|| {
        let known = Preset::ALL.map(Preset::name).join(", ");
        Error::at("creature", format_args!("there is no `{name}`; choose from {known}"))
    })
}

impl Seeding {
    fn complete(&mut self, rules: &Rules, dimensions: usize) -> Result<(), Error> {
        let has_cells = self.cells.is_some() || self.densities.is_some();
        if self.creature.is_none() && !has_cells && self.noise.is_none() {
            match dimensions {
                3 => self.noise = Some(1.0),
                _ => self.creature = Some(Preset::Orbium.name().into()),
            }
        }
        self.creature = self.creature.as_deref().map(str::to_lowercase);
        let radius = match &self.creature {
            Some(name) => built_in_creature(name)?.rules.radius,
            None => rules.radius * if self.noise.is_some() { 2.0 } else { 1.0 },
        };
        self.radius.get_or_insert(radius);
        Ok(())
    }

    /// The creature's cells at the size for `rules`, or `None` for noise.
    fn pattern(&self, rules: &Rules) -> Result<Option<Pattern>, Error> {
        let pattern = match (&self.creature, &self.cells, &self.densities) {
            (Some(name), ..) => built_in_creature(name).map_err(|e| e.within("start"))?.pattern,
            (_, Some(cells), _) => {
                Pattern::decode(cells).map_err(|e| Error::at("start.cells", e))?
            }
            (.., Some(rows)) => {
                Pattern::from_rows(rows).map_err(|e| Error::at("start.densities", e))?
            }
            _ => return Ok(None),
        };
        let scaled = pattern.scaled(rules.radius / self.radius.unwrap_or(rules.radius));
        scaled.map(Some).map_err(|error| Error::at("start.radius", error))
    }
}

impl LeniaScene {
    pub(super) fn read(root: &Value, folder: &Path, growths: &Growths) -> Result<Self, Error> {
        let world = torus_table(root)?;
        let size = check_keys(&world, &["size"]).and_then(|()| entry::<Vec<usize>>(&world, "size"));
        let size = size.map_err(|error| error.within("world"))?;
        let mut start = Start::<Seeding>::read(section(root, "start")?, &START_KEYS, folder)?;
        let mut rules: Rules = entry(root, "rules")?.unwrap_or_default();
        respell(&mut rules, growths);
        if section(root, "rules")?.get("channels").is_none() {
            let highest = rules.kernels.iter().map(|kernel| kernel.source.max(kernel.target)).max();
            rules.channels = highest.unwrap_or(0).saturating_add(1).min(MAX_CHANNELS);
        }
        // The header of a file is read only if the scene leaves its shape open.
        let shape = match (&size, start.file()) {
            (None, Some((file, _))) => Some(cells::read_shape(file, rules.channels)?),
            _ => None,
        };
        if let (Some(shape), None) = (&shape, section(root, "rules")?.get("channels")) {
            rules.channels = rules.channels.max(shape.channel_count).min(MAX_CHANNELS);
        }
        rules.validate(growths)?;
        if let Start::Recipe(seeding) = &mut start {
            let dimensions = size.as_ref().map_or(2, Vec::len);
            seeding.complete(&rules, dimensions).map_err(|error| error.within("start"))?;
        }
        let size = size
            .or(shape.map(|shape| shape.size))
            .map_or_else(|| fitting_size(&start, &rules), Ok)?;
        Ok(Self { world: Dish { size }, start, rules })
    }

    pub(super) fn check_start(&self) -> Result<(), Error> {
        World::check_size(&self.world.size, self.rules.channels)?;
        let Start::Recipe(Seeding { noise, radius, angle, .. }) = self.start else { return Ok(()) };
        check_range("start.noise", noise.unwrap_or(0.0), 0.0, 1000.0)?;
        check_range("start.radius", radius.unwrap_or(0.0), 0.0, 1e9)?;
        check_range("start.angle", angle, -1e6, 1e6)
    }

    /// The world with no matter.
    ///
    /// # Errors
    ///
    /// If a value is out of range, or `growths` lacks a curve.
    pub fn empty_world(&self, growths: &Growths) -> Result<World, Error> {
        Ok(World::with_growths(&self.world.size, self.rules.clone(), growths)?)
    }

    /// The world at its start.
    ///
    /// # Errors
    ///
    /// As [`empty_world`](Self::empty_world), and if the start cannot be read or does not fit.
    pub fn build(&self, seed: u64, growths: &Growths) -> Result<World, Error> {
        let seeding = match &self.start {
            Start::Recipe(seeding) => seeding,
            Start::File { file, .. } => return self.read_cells(file, growths),
            Start::Listed { .. } => return Err(Error::at("start.particles", "is not for lenia")),
        };
        let (pattern, mut world) = (seeding.pattern(&self.rules)?, self.empty_world(growths)?);
        let middle = |axis| world.size().get(axis).map_or(0.0, |&side| (side - 1) as f64 / 2.0);
        let (centre, angle) = ([0, 1, 2].map(middle), seeding.angle);
        match pattern {
            Some(pattern) if angle == 0.0 => world.place(&pattern),
            Some(pattern) => world.stamp(&pattern, &Pose { centre, angle, ..Pose::default() }),
            None => {
                let [radius, noise] =
                    [seeding.radius, seeding.noise].map(Option::unwrap_or_default);
                world.scatter(centre, radius, noise, seed)
            }
        }?;
        Ok(world)
    }

    fn read_cells(&self, file: &Path, growths: &Growths) -> Result<World, Error> {
        let shape =
            cells::Shape { channel_count: self.rules.channels, size: self.world.size.clone() };
        let cells = cells::read_cells(file, &shape, self.rules.ceiling())?;
        let mut world = self.empty_world(growths)?;
        world.set_cells(&cells).map_err(|error| Error::in_file(file, error))?;
        Ok(world)
    }
}

/// Gives curves and their parameters the spelling that they were registered with.
fn respell(rules: &mut Rules, growths: &Growths) {
    for kernel in &mut rules.kernels {
        if let Some(name) =
            growths.names().find(|name| canonical(name) == canonical(&kernel.growth))
        {
            kernel.growth = name.into();
        }
        for parameter in growths.parameters(&kernel.growth).unwrap_or_default() {
            if let Some(value) = kernel.parameters.remove(&canonical(parameter.name)) {
                kernel.parameters.insert(parameter.name.into(), value);
            }
        }
    }
}

fn fitting_size(start: &Start<Seeding>, rules: &Rules) -> Result<Vec<usize>, Error> {
    let pattern = if let Start::Recipe(seeding) = start { seeding.pattern(rules)? } else { None };
    let fitting = |pattern| Creature { rules: rules.clone(), pattern }.default_size();
    Ok(pattern.map_or_else(|| NOISE_WORLD.into(), fitting))
}
