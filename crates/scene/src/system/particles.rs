use std::path::Path;

use rotifer_core::{Arena, Boundary, Generator, Laws, MAX_SPECIES, Rules, World};
use serde::{Deserialize, Serialize};
use toml::Value;

use super::{LinkDistance, world_table};
use crate::error::check_range;
use crate::key::canonical;
use crate::reader::{check_keys, entry, insert, read, remove, section};
use crate::rows::Columns;
use crate::start::TableBounds;
use crate::writer::to_value;
use crate::{Error, Start, System, life_particle};

const START_KEYS: [&str; 6] = ["count", "layout", "speed", "shares", "file", "particles"];

/// A world of Particle Life.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ParticleScene {
    /// Its size and boundary.
    pub world: Arena,
    /// Its first particles.
    pub start: Start<rotifer_core::Start>,
    /// Its rules, with a value for each of the law's parameters.
    pub rules: Rules,
    /// How it is measured.
    pub metrics: MetricSettings,
}

/// A scene's `[metrics]`. Lengths are in units of the largest radius, so that they mean the same at
/// any scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MetricSettings {
    /// Particles of one species that are closer than this belong to one cluster.
    pub link: LinkDistance,
    /// The fewest particles that count as a cluster.
    pub least: usize,
    /// A particle that moves less than this in a second is stable.
    pub slow: f32,
}

impl Default for MetricSettings {
    fn default() -> Self {
        Self { link: LinkDistance::Auto, least: 15, slow: 0.05 }
    }
}

impl ParticleScene {
    pub(super) fn read(root: &Value, folder: &Path, laws: &Laws) -> Result<Self, Error> {
        let metrics: MetricSettings = entry(root, "metrics")?.unwrap_or_default();
        if let LinkDistance::Radii(radii) = metrics.link {
            check_range("metrics.link", radii.into(), 0.001, 4.0)?;
        }
        check_range("metrics.slow", metrics.slow.into(), 0.0, 1e6)?;
        Ok(Self {
            world: read(&world_table(root)?).map_err(|error| error.within("world"))?,
            start: Start::read(section(root, "start")?, &START_KEYS, folder)?,
            rules: read_rules(section(root, "rules")?, System::seed(root)?, laws)?,
            metrics,
        })
    }

    pub(super) fn check_start(&self) -> Result<(), Error> {
        match &self.start {
            Start::Recipe(recipe) => Ok(recipe.check(self.rules.species())?),
            Start::File { .. } | Start::Listed { .. } => Ok(()),
        }
    }

    /// The world with no particles.
    ///
    /// # Errors
    ///
    /// If a value is out of range, or `laws` lacks the law.
    pub fn empty_world(&self, laws: &Laws) -> Result<World, Error> {
        Ok(World::new(self.world.clone(), self.rules.clone(), laws)?)
    }

    /// The world at its start.
    ///
    /// # Errors
    ///
    /// As [`empty_world`](Self::empty_world), and if the start cannot be read or does not suit it.
    pub fn build(&self, seed: u64, laws: &Laws) -> Result<World, Error> {
        let (mut world, dimensions) = (self.empty_world(laws)?, self.world.dimensions());
        if let Start::Recipe(recipe) = &self.start {
            world.populate(recipe, seed)?;
        }
        let (columns, mut min_coordinate) = (Columns { dimensions, last: "species" }, 0.0_f32);
        self.start.for_each_row(columns, |row| {
            let particle = life_particle(row, dimensions)?;
            min_coordinate = particle.position.into_iter().fold(min_coordinate, f32::min);
            Ok(world.add(particle).map(drop)?)
        })?;
        // Wrapping preserves the distances on a torus. A wall would collapse or mirror the particles.
        if min_coordinate < 0.0
            && self.world.boundary != Boundary::Wrap
            && let Start::File { file, checksum, offset: None } = &self.start
        {
            drop(world);
            let offset = TableBounds::measure(file, columns)?.min.iter().map(|x| -x).collect();
            let start =
                Start::File { file: file.clone(), checksum: *checksum, offset: Some(offset) };
            return Self { start, ..self.clone() }.build(seed, laws);
        }
        Ok(world)
    }
}

fn read_rules(table: &Value, seed: u64, laws: &Laws) -> Result<Rules, Error> {
    let mut table = table.clone();
    let within = |error: Error| error.within("rules");
    let defaults = Rules::default();
    let law = entry::<String>(&table, "law").map_err(within)?.unwrap_or(defaults.law.clone());
    let spelt = laws.iter().find(|known| canonical(known.name()) == canonical(&law));
    let law = spelt.map_or_else(|| laws.find(&law), Ok)?;
    let keys = law.parameters().iter().map(|parameter| parameter.name).chain(Rules::KEYS);
    check_keys(&table, &keys.collect::<Vec<_>>()).map_err(within)?;

    let mut parameters = std::collections::BTreeMap::new();
    for parameter in law.parameters() {
        let key = canonical(parameter.name);
        let setting = entry(&table, &key).map_err(within)?;
        parameters.insert(parameter.name.into(), setting.unwrap_or(parameter.default_setting()));
        remove(&mut table, &key);
    }
    let species: Option<usize> = entry(&table, "species").map_err(within)?;
    check_range("rules.species", species.unwrap_or(1) as f64, 1.0, MAX_SPECIES as f64)?;
    remove(&mut table, "species");
    let mut generated = None;
    if table.get("matrix").is_none_or(Value::is_str) {
        let generator: Generator = entry(&table, "matrix").map_err(within)?.unwrap_or_default();
        generated = Some(generator.matrix(species.unwrap_or(defaults.species()), seed)?);
        remove(&mut table, "matrix");
    }
    let rules: Rules = read(&table).map_err(within)?;
    let matrix = generated.unwrap_or(rules.matrix);
    if let Some(species) = species.filter(|&species| species != matrix.species()) {
        let rows = matrix.species();
        return Err(Error::at(
            "rules.species",
            format_args!("is {species}, but the matrix has {rows} rows"),
        ));
    }
    Ok(Rules { law: law.name().into(), matrix, parameters, ..rules })
}

/// Drops the parameters of a replaced law, and fits what has one item for each species to their
/// new number.
pub(super) fn reconcile(
    before: &Value,
    root: &mut Value,
    is_assigned: &dyn Fn(&str) -> bool,
    laws: &Laws,
) -> Result<(), Error> {
    let (old, mut rules) = (section(before, "rules")?, section(root, "rules")?.clone());
    let is_kept = |name: &str| !is_assigned(&format!("rules.{name}"));
    let parameters = |rules: &Value| -> Vec<String> {
        let name =
            rules.get("law").and_then(Value::as_str).map_or(Rules::default().law, Into::into);
        let law = laws.iter().filter(|law| canonical(law.name()) == canonical(&name));
        law.flat_map(|law| law.parameters()).map(|parameter| canonical(parameter.name)).collect()
    };
    let still_declared = parameters(&rules);
    for name in
        parameters(old).iter().filter(|name| is_kept(name) && !still_declared.contains(name))
    {
        remove(&mut rules, name);
    }

    let rows = |rules: &Value| rules.get("matrix").and_then(Value::as_array).map(Vec::len);
    let species = match (is_kept("species"), is_kept("matrix")) {
        (false, _) => entry(&rules, "species").map_err(|error| error.within("rules"))?,
        (true, false) => rows(&rules).or(rows(old)),
        (true, true) => None,
    };
    if let Some(species) = species.filter(|species| (1..=MAX_SPECIES).contains(species)) {
        insert(&mut rules, "species", species as i64);
        let fresh = to_value(Generator::Random.matrix(species, System::seed(root)?)?)?;
        for name in ["matrix", "radius", "beta"].into_iter().filter(|name| is_kept(name)) {
            if let Some(resized) = rules
                .get(name)
                .and_then(|old| resize(old, species, (name == "matrix").then_some(&fresh)))
            {
                insert(&mut rules, name, resized);
            }
        }
        let is_stale = |shares: &Value| shares.as_array().is_some_and(|all| all.len() != species);
        if let Some(start) = root.get_mut("start").filter(|_| !is_assigned("start.shares"))
            && start.get("shares").is_some_and(is_stale)
        {
            remove(start, "shares");
        }
    }
    insert(root, "rules", rules);
    Ok(())
}

/// A square matrix cut or grown to `species`. New entries are `fresh` ones, or else repeat the old.
fn resize(old: &Value, species: usize, fresh: Option<&Value>) -> Option<Value> {
    let rows = old.as_array()?.len();
    let entry = |row: usize, column: usize| match fresh {
        Some(fresh) if row.max(column) >= rows => Some(fresh[row][column].clone()),
        _ => old.get(row.checked_rem(rows)?)?.get(column % rows).cloned(),
    };
    let row = |row| (0..species).map(|column| entry(row, column)).collect::<Option<Vec<_>>>();
    Some((0..species).map(row).collect::<Option<Vec<_>>>()?.into())
}
