//! A creature on its way from one world to another.

use std::f64::consts::{FRAC_PI_2, TAU};

use rotifer_core::Random;
use rotifer_lenia::{Core, Pattern, Preset};
use rotifer_scene::{Edit, Stamp, Start, System};

use super::{reach, rounded};
use crate::{Error, Simulation};

/// What has been cut out of a world, to be dropped into any of the same system and dimensions.
#[derive(Clone, Debug)]
pub struct Clip {
    stamp: Stamp,
    /// The name and the dimensions of the system that it came from.
    home: (&'static str, usize),
    /// How far things felt each other there.
    reach: f64,
}

impl Clip {
    /// A copy of what lies within `radius` of `at`.
    ///
    /// # Errors
    ///
    /// If nothing does, or a number is out of range.
    pub fn cut(world: &Simulation, at: &[f64], radius: f64) -> Result<Self, Error> {
        let stamp = world.cut(at, radius)?;
        let has_matter =
            |(pattern, _): (Pattern, f64)| pattern.cells().iter().any(|&cell| cell > 0.0);
        if stamp.particles.is_empty() && !stamp.pattern(1.0).is_ok_and(has_matter) {
            return Err(Error::input("There is nothing inside the circle."));
        }
        Ok(Self::new(stamp, world.system()))
    }

    /// The creature that a Lenia world starts with, or else in 2D an Orbium, with a heading from `seed`.
    pub fn native(system: &System, seed: u64) -> Option<Self> {
        let System::Lenia(scene) = system else { return None };
        let mut clip = Self::new(Stamp::default(), system);
        if let Start::Recipe(seeding) = &scene.start {
            (clip.stamp.creature, clip.stamp.cells) =
                (seeding.creature.clone(), seeding.cells.clone().unwrap_or_default());
            clip.reach = seeding.radius.filter(|_| seeding.cells.is_some()).unwrap_or(clip.reach);
        }
        let turn = f64::from(Random::new(seed, "heading").unit());
        // The Game of Life knows only quarter turns.
        let is_life = scene.rules.kernels.iter().all(|kernel| kernel.core == Core::Life);
        clip.stamp.angle =
            if is_life { (4.0 * turn).floor() * FRAC_PI_2 } else { rounded(TAU * turn) };
        if clip.stamp.cells.is_empty() {
            clip.stamp.creature.get_or_insert(Preset::Orbium.name().into());
        }
        (clip.stamp.creature.is_none() || system.dimensions() == 2).then_some(clip)
    }

    fn new(stamp: Stamp, system: &System) -> Self {
        Self { stamp, home: (system.name(), system.dimensions()), reach: reach(system) }
    }

    /// The edit that drops it into `system`: scaled to that world's reach, and with its species.
    ///
    /// # Errors
    ///
    /// If it comes from another system, or has other dimensions.
    pub fn drop_at(&self, system: &System, at: Vec<f64>) -> Result<Edit, Error> {
        if self.home != (system.name(), system.dimensions()) {
            let ((name, dimensions), own) = (self.home, system.name());
            return Err(Error::input(format_args!(
                "What was cut out comes from a {dimensions}D {name} world, and cannot live in a {}D {own} world.",
                system.dimensions()
            )));
        }
        let mut stamp = Stamp { at, scale: reach(system) / self.reach, ..self.stamp.clone() };
        if let System::Particles(scene) = system {
            let kinds = stamp.particles.iter_mut().filter_map(|row| row.last_mut());
            kinds.for_each(|species| *species %= scene.rules.species() as f64);
        }
        Ok(Edit::Stamp(stamp))
    }
}
