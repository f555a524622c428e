//! What a hand does to any kind of world, as edits.

use std::f64::consts::TAU;

use rotifer_core::{Generator, Random};
use rotifer_scene::{Add, Assignment, Edit, Error, Push, Remove, Smear, System};

use super::{kinds, reach, rounded};

/// A held brush adds this many particles in a second for each square of the rules' reach.
const ADDED_PER_SECOND: f64 = 90.0;

/// A brush whose strength suits whatever world it is held over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Brush {
    /// Sprays particles, or smears matter.
    Add,
    /// Removes particles, or wounds.
    Erase,
    /// Pulls particles in.
    Attract,
    /// Pushes particles away.
    Repel,
}

impl Brush {
    /// What it does in so many `seconds`, to one of the world's [`kinds`] or to all.
    pub fn dab(
        self,
        system: &System,
        kind: Option<u8>,
        at: Vec<f64>,
        radius: f64,
        seconds: f64,
    ) -> Edit {
        let kind = kind.filter(|&kind| usize::from(kind) < kinds(system));
        let species = kind.filter(|_| matches!(system, System::Particles(_)));
        let radius = rounded(radius);
        let count = |density: f64| {
            let count = density * ADDED_PER_SECOND * seconds * (radius / reach(system)).powi(2);
            count.ceil().min(1e5) as usize
        };
        match (self, system) {
            (Self::Add, System::Particles(_)) => {
                Edit::Add(Add { at, radius, count: count(1.0), species, hue: None })
            }
            (Self::Add, System::Field(_)) => {
                let hue = kind.map(|kind| rounded(TAU * f64::from(kind) / kinds(system) as f64));
                // Its cores are hard, and new particles must not be heaped on each other.
                Edit::Add(Add { at, radius, count: count(0.04), species, hue })
            }
            (Self::Add, System::Lenia(_)) => {
                let (radius, amount) = (rounded(0.4 * radius), rounded((12.0 * seconds).max(0.2)));
                Edit::Smear(Smear { at, radius, amount, channel: kind.map(usize::from) })
            }
            (Self::Erase, _) => Edit::Remove(Remove { at, radius, species }),
            (Self::Attract | Self::Repel, _) => {
                let strength = match system {
                    System::Particles(scene) => {
                        reach(system) * (6.0 + 60.0 * f64::from(1.0 - scene.rules.friction))
                    }
                    _ => 3.0,
                };
                let sign = if self == Self::Repel { 1.0 } else { -1.0 };
                let outward = rounded(sign * strength * seconds);
                Edit::Push(Push { at, radius, velocity: Vec::new(), outward, species })
            }
        }
    }
}

/// The changes that give `system` random rules. A matrix comes from `generator`.
///
/// # Errors
///
/// If `system` has more species than a matrix can.
pub fn random_rules(
    system: &System,
    generator: Generator,
    seed: u64,
) -> Result<Vec<Assignment>, Error> {
    match system {
        System::Particles(scene) => {
            let matrix = generator.matrix(scene.rules.species(), seed)?;
            Ok(vec![Assignment::new("rules.matrix", matrix)?])
        }
        System::Lenia(scene) => {
            let mut random = Random::new(seed, "growth");
            let kernel = |index: usize| {
                let mu = random.between(0.12, 0.34);
                [("mu", mu), ("sigma", mu * random.between(0.095, 0.16))].map(|(key, value)| {
                    let value = (f64::from(value) * 1e4).round() / 1e4;
                    Assignment::new(&format!("rules.kernels[{index}].{key}"), value)
                })
            };
            (0..scene.rules.kernels.len()).flat_map(kernel).collect()
        }
        System::Field(_) => Ok(vec![
            Assignment::new("rules.law", "table")?,
            Assignment::new("rules.table_key", seed)?,
        ]),
    }
}
