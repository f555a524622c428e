//! Whether an edit suits the world that it will meet.

use toml::Value;

use super::{Add, Edit, Push, Remove, Scheduled, Smear, Stamp};
use crate::error::check_range;
use crate::reader::{check_keys, entry, items, read, remove};
use crate::{Error, LeniaScene, MAX_STEP, Scene, System, field_particle, life_particle};

/// The largest magnitude of a number in an edit.
const LARGEST: f64 = 1e12;

impl Edit {
    /// Checks that it suits a world of `scene` that is now under `system`. For [`Set`](Self::Set), gives
    /// the new system.
    ///
    /// # Errors
    ///
    /// If it is for another kind of world, or a value is out of range.
    pub fn check(&self, system: &System, scene: &Scene) -> Result<Option<System>, Error> {
        match self {
            Self::Set(changes) => system.with(changes, scene).map(Some),
            _ => self.check_brush(system).map(|()| None).map_err(|e| e.within(self.name())),
        }
    }

    fn check_brush(&self, system: &System) -> Result<(), Error> {
        let (dimensions, name) = (system.dimensions(), system.name());
        let only = |key: &str, is_given: bool, systems: &[&str]| match is_given {
            true if !systems.contains(&name) => {
                Err(Error::at(key, format_args!("is not for {name}")))
            }
            _ => Ok(()),
        };
        let check_species = |species: Option<u8>| match (system, species) {
            (System::Particles(scene), Some(species)) => {
                check_range("species", species.into(), 0.0, (scene.rules.species() - 1) as f64)
            }
            _ => only("species", species.is_some(), &[]),
        };
        let (at, radius, species) = match self {
            Self::Set(_) => return Ok(()),
            Self::Add(Add { at, radius, count, species, hue }) => {
                only("", true, &["particles", "field"])?;
                only("hue", hue.is_some(), &["field"])?;
                check_range("hue", hue.unwrap_or(0.0), -1e6, 1e6)?;
                check_range("count", *count as f64, 0.0, rotifer_core::MAX_PARTICLES as f64)?;
                (at, *radius, *species)
            }
            Self::Remove(Remove { at, radius, species }) => (at, *radius, *species),
            Self::Push(Push { at, radius, velocity, outward, species }) => {
                only("", true, &["particles", "field"])?;
                check_vector(
                    "velocity",
                    velocity,
                    if velocity.is_empty() { 0 } else { dimensions },
                )?;
                check_range("outward", *outward, -LARGEST, LARGEST)?;
                (at, *radius, *species)
            }
            Self::Smear(Smear { at, radius, amount, channel }) => {
                let System::Lenia(scene) = system else { return only("", true, &[]) };
                check_range("radius", *radius, 0.01, rotifer_lenia::MAX_SIDE as f64)?;
                check_range("amount", *amount, 0.0, 1000.0)?;
                let last = (scene.rules.channels - 1) as f64;
                check_range("channel", channel.unwrap_or(0) as f64, 0.0, last)?;
                (at, *radius, None)
            }
            Self::Stamp(stamp) => {
                only("particles", !stamp.particles.is_empty(), &["particles", "field"])?;
                only("creature", stamp.creature.is_some(), &["lenia"])?;
                only("cells", !stamp.cells.is_empty(), &["lenia"])?;
                check_range("angle", stamp.angle, -1e6, 1e6)?;
                check_range("scale", stamp.scale, 1e-4, 1e4)?;
                for (index, row) in stamp.particles.iter().enumerate() {
                    let checked = if let System::Field(_) = system {
                        field_particle(row).map(drop)
                    } else {
                        let row: Vec<f32> = row.iter().map(|&number| number as f32).collect();
                        life_particle(&row, dimensions).and_then(|p| check_species(Some(p.species)))
                    };
                    let checked = checked.and_then(|()| check_vector("", row, row.len()));
                    checked
                        .map_err(|error| Error::at(format_args!("particles[{index}]"), error))?;
                }
                if let System::Lenia(scene) = system {
                    check_fit(stamp, scene)?;
                }
                (&stamp.at, 1.0, None)
            }
        };
        check_vector("at", at, dimensions)?;
        check_range("radius", radius, 0.0, LARGEST)?;
        check_species(species)
    }
}

fn check_fit(stamp: &Stamp, scene: &LeniaScene) -> Result<(), Error> {
    let (pattern, scale) = stamp.pattern(scene.rules.radius)?;
    let sides: Vec<_> =
        pattern.size().iter().map(|&n| (n as f64 * scale).ceil() as usize).collect();
    let (size, channels) = (&scene.world.size, pattern.channels());
    let fits = sides.len() == size.len() && sides.iter().zip(size).all(|(own, side)| own <= side);
    if fits && channels <= scene.rules.channels {
        return Ok(());
    }
    Err(Error::new(format_args!(
        "has the size {sides:?} and {channels} channel(s), and does not fit the world"
    )))
}

fn check_vector(key: &str, vector: &[f64], length: usize) -> Result<(), Error> {
    if vector.len() != length {
        return Err(Error::at(
            key,
            format_args!("needs {length} numbers, but has {}", vector.len()),
        ));
    }
    vector.iter().try_for_each(|&number| check_range(key, number, -LARGEST, LARGEST))
}

/// Reads a scene's edits, checks each against the rules that it will meet, and sorts them by step.
pub(crate) fn read_schedule(root: &Value, scene: &Scene) -> Result<Vec<Scheduled>, Error> {
    let read_one = |mut table: Value| {
        check_keys(&table, &["step", "set", "add", "remove", "wound", "push", "smear", "stamp"])?;
        let step = entry(&table, "step")?.ok_or_else(|| Error::at("step", "is missing"))?;
        check_range("step", step as f64, 0.0, MAX_STEP as f64)?;
        remove(&mut table, "step");
        if table.as_table().is_some_and(|rest| rest.len() != 1) {
            return Err(Error::new(
                "needs `step` and one of set, add, remove, push, smear and stamp",
            ));
        }
        Ok(Scheduled { step, edit: read(&table)? })
    };
    let within = |index: usize| move |error: Error| error.within(format_args!("edits[{index}]"));
    let mut schedule = Vec::new();
    for (index, table) in items(root, "edits")?.iter().enumerate() {
        schedule.push((index, read_one(table.clone()).map_err(within(index))?));
    }
    schedule.sort_by_key(|(_, scheduled)| scheduled.step);
    let mut changed = None;
    for (index, Scheduled { edit, .. }) in &schedule {
        // The error of a `set` names the scene's key, which here lies inside the edit.
        let in_set =
            |error: Error| if let Edit::Set(_) = edit { error.within("set") } else { error };
        let next = edit.check(changed.as_ref().unwrap_or(&scene.system), scene);
        let next = next.map_err(in_set).map_err(within(*index))?;
        changed = next.or(changed);
    }
    Ok(schedule.into_iter().map(|(_, scheduled)| scheduled).collect())
}
