//! An experiment: what is left after two gliders meet?
//!
//! ```
//! use rotifer_lenia::Preset;
//! use rotifer_lenia::collisions::{Arena, Outcome, trials};
//!
//! let orbium = Preset::Orbium.creature();
//! let arena = Arena::new(orbium)?;
//! let trial = trials().next().unwrap();
//! assert_ne!(arena.run(trial)?.outcome, Outcome::Flood);
//! # Ok::<(), rotifer_lenia::Error>(())
//! ```

use core::fmt;

use rotifer_math::sin_cos;

use crate::{Creature, Error, Pose, World};

/// The side of the world in which they meet.
pub const SIDE: usize = 128;
/// How long a trial lasts. Survivors have time to meet again round the torus.
pub const STEPS: u64 = 800;
/// The growth widths to compare: Orbium's own, and the one that many accounts give it.
pub const SIGMAS: [f64; 2] = [0.015, 0.017];

/// How far from the middle each starts, in cells.
const RUN_UP: f64 = 30.0;
/// The first one's heading, in degrees: off the grid's axes, which are special.
const HEADING: f64 = 10.0;
/// A mass above this is a flood.
const FLOOD: f64 = 1000.0;

/// One way to meet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trial {
    /// The angle between the two headings, in degrees. 180 is head on.
    pub angle: f64,
    /// How far the second one is shifted sideways, in cells.
    pub offset: f64,
}

/// The 30 trials: five angles by six offsets.
pub fn trials() -> impl Iterator<Item = Trial> {
    let offsets = [-10.0, -6.0, -2.0, 2.0, 6.0, 10.0];
    let angles = [60.0, 90.0, 120.0, 150.0, 180.0].into_iter();
    angles.flat_map(move |angle| offsets.map(|offset| Trial { angle, offset }))
}

/// How a trial ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// Matter grew without bound.
    Flood,
    /// Less than half a creature is left.
    NoneLeft,
    /// About one creature's mass is left.
    OneLeft,
    /// Two creatures' mass is left, or more.
    TwoLeft,
}

impl Outcome {
    /// Every outcome, in the order of a table's columns.
    pub const ALL: [Self; 4] = [Self::Flood, Self::NoneLeft, Self::OneLeft, Self::TwoLeft];
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(["flood", "none left", "one left", "two left"][*self as usize])
    }
}

/// The end of a trial.
#[derive(Clone, Debug)]
pub struct Ending {
    /// What became of the two.
    pub outcome: Outcome,
    /// The world after [`STEPS`].
    pub world: World,
}

/// A glider that is ready to be aimed.
#[derive(Clone, Debug)]
pub struct Arena {
    creature: Creature,
    empty: World,
    /// The way that it swims unturned, in radians.
    heading: f64,
    /// Its mass when swimming.
    mass: f64,
}

impl Arena {
    /// Lets `creature` swim alone under its rules, to see which way it goes.
    pub fn new(creature: Creature) -> Result<Self, Error> {
        let empty = World::new(&[SIDE, SIDE], creature.rules.clone())?;
        let mut world = empty.clone();
        world.place(&creature.pattern)?;
        let start = world.centroid();
        world.run(50);
        let [x, y, _] = match start.zip(world.centroid()) {
            Some((from, to)) => world.displacement(from, to),
            None => return Err(Error::invalid("the creature", "dead within 50 steps", "a glider")),
        };
        Ok(Self { creature, empty, heading: libm::atan2(y, x), mass: world.mass() })
    }

    /// The world at the start of a trial.
    pub fn start(&self, trial: Trial) -> Result<World, Error> {
        let (mut world, middle) = (self.empty.clone(), SIDE as f64 / 2.0);
        for (heading, offset) in [(HEADING, 0.0), (HEADING + trial.angle, trial.offset)] {
            let (sin, cos) = sin_cos(heading.to_radians());
            let (x, y) =
                (middle - RUN_UP * cos - offset * sin, middle - RUN_UP * sin + offset * cos);
            world.stamp(
                &self.creature.pattern,
                &Pose::at(x, y, heading.to_radians() - self.heading),
            )?;
        }
        Ok(world)
    }

    /// Runs a trial to its end.
    pub fn run(&self, trial: Trial) -> Result<Ending, Error> {
        let mut world = self.start(trial)?;
        world.run(STEPS);
        let outcome = match world.mass() {
            mass if mass > FLOOD => Outcome::Flood,
            mass if mass < 0.5 * self.mass => Outcome::NoneLeft,
            mass if mass < 1.5 * self.mass => Outcome::OneLeft,
            _ => Outcome::TwoLeft,
        };
        Ok(Ending { outcome, world })
    }
}
