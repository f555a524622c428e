//! The parameters of the model, and their ranges.

use alloc::string::ToString;
use core::f64::consts::PI;
use core::fmt;

use crate::Error;

/// How two hues set a pair's bond and chase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum Law {
    /// The cosine of the hues' difference bonds, and its sine chases.
    Cosine,
    /// The even and odd parts of a smooth random table.
    Table,
}

/// How forces vary with distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum Profile {
    /// Classic particle life's triangle, plus the well.
    Triangle,
    /// The well alone.
    Gaussian,
}

/// How time is stepped. All but the first are there for comparison: their books do not close, and
/// only a runaway stops them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum Scheme {
    /// The second-order discrete-gradient step.
    Reference,
    /// Semi-implicit Euler, paying for the chase at the old velocity.
    Baseline,
    /// The baseline, paying at the mean of the old and new velocity.
    Midpoint,
    /// As `Midpoint`, with the hue's move corrected by one Newton iteration.
    Newton,
}

/// The parameters of a world. The default is the ecosystem.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Rules {
    /// How two hues set a pair's bond and chase.
    pub law: Law,
    /// The seed of the table law.
    pub table_key: u64,
    /// The table's highest harmonic.
    pub modes: u32,
    /// How many evenly spaced hues new particles choose from, or 0 for any hue.
    pub species: u32,
    /// The part of the bond that hue does not affect.
    pub bond_mean: f64,
    /// How much hue varies the bond.
    pub bond_amplitude: f64,
    /// The size of the law's odd part, which both chases and stores energy.
    pub chase_amplitude: f64,
    /// How forces vary with distance.
    pub profile: Profile,
    /// The depth of the Gaussian well at the core's edge.
    pub well_depth: f64,
    /// The well's standard deviation.
    pub well_width: f64,
    /// The distance under which all particles repel.
    pub core_radius: f64,
    /// The spring constant of that repulsion.
    pub core_stiffness: f64,
    /// How much energy the odd part stores.
    pub battery: f64,
    /// 0 stores the square of the odd part; more stores its pseudo-Huber function of this scale.
    pub softening: f64,
    /// The strength of the chase.
    pub chase: f64,
    /// Friction against the stretching of bonds.
    pub bond_friction: f64,
    /// Friction against the background.
    pub drag: f64,
    /// The share of chase and bond friction that goes through the battery.
    pub conserve: f64,
    /// The fastest that hue slides, in radians per unit of time.
    pub slew: f64,
    /// The hue gradient under which the slide slows down.
    pub guard: f64,
    /// Whether the chase pulls only as hard as it is funded.
    pub throttle: bool,
    /// Kicks per particle and unit of time.
    pub kick_rate: f64,
    /// The largest jump of hue in a kick.
    pub kick: f64,
    /// If positive, the radius of a central disc outside which nothing is kicked.
    pub sun_radius: f64,
    /// Inside the sun, `battery` is larger by this share.
    pub sun_boost: f64,
    /// Whether a particle that crosses the world's edge gets a random hue.
    pub reentry: bool,
    /// Whether a tank pays for the chase instead of hue.
    pub fuel: bool,
    /// What a tank starts with. Below it the chase weakens.
    pub fuel_start: f64,
    /// The most that a tank holds.
    pub fuel_capacity: f64,
    /// The power that flows into each tank.
    pub feed: f64,
    /// How time is stepped.
    pub scheme: Scheme,
    /// The time step.
    pub dt: f64,
    /// How many times the reference step refines the mean velocities.
    pub sweeps: u32,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            law: Law::Table,
            table_key: 3,
            modes: 1,
            species: 0,
            bond_mean: 2.0,
            bond_amplitude: 1.5,
            chase_amplitude: 1.0,
            profile: Profile::Gaussian,
            well_depth: 1.0,
            well_width: 0.2,
            core_radius: 0.5,
            core_stiffness: 100.0,
            battery: 3.0,
            softening: 0.0,
            chase: 6.0,
            bond_friction: 4.0,
            drag: 0.3,
            conserve: 1.0,
            slew: 3.0,
            guard: 0.05,
            throttle: true,
            kick_rate: 0.05,
            kick: PI,
            sun_radius: 0.0,
            sun_boost: 0.0,
            reentry: false,
            fuel: false,
            fuel_start: 0.2,
            fuel_capacity: 1.0,
            feed: 0.15,
            scheme: Scheme::Reference,
            dt: 0.01,
            sweeps: 2,
        }
    }
}

/// The bound of parameters that have no natural one, which keeps every sum finite.
const LARGE: f64 = 1e6;

impl Rules {
    /// Classic particle life: six frozen hues, the bare triangle and heavy drag.
    pub fn classic() -> Self {
        Self {
            modes: 2,
            species: 6,
            bond_mean: 0.2,
            bond_amplitude: 1.0,
            profile: Profile::Triangle,
            well_depth: 0.0,
            well_width: 0.1,
            core_radius: 0.3,
            core_stiffness: 20.0,
            battery: 0.0,
            chase: 1.0,
            bond_friction: 0.0,
            drag: 3.0,
            conserve: 0.0,
            kick_rate: 0.0,
            ..Self::default()
        }
    }

    /// [`classic`](Self::classic) with a well and a harder core, which make solid bodies.
    pub fn well() -> Self {
        Self { well_depth: 1.0, core_radius: 0.4, core_stiffness: 100.0, ..Self::classic() }
    }

    /// The cosine law with mild forces and no kicks, under which two bodies chase smoothly.
    pub fn two_body() -> Self {
        Self {
            law: Law::Cosine,
            bond_mean: 1.0,
            bond_amplitude: 0.5,
            chase_amplitude: 0.7,
            battery: 1.0,
            chase: 1.0,
            bond_friction: 1.0,
            kick_rate: 0.0,
            ..Self::default()
        }
    }

    /// Each number's scene key, value and range, in a world of this size.
    pub fn ranges(
        &self,
        size: [f64; 2],
    ) -> impl Iterator<Item = (&'static str, f64, Range)> + use<> {
        macro_rules! table {
            ($($field:ident: $range:expr,)*) => {
                [$((concat!("rules.", stringify!($field)), f64::from(self.$field), $range)),*]
            };
        }
        use Range::{Closed, Positive, ZeroOr};
        table! {
            modes: Closed(1.0, 8.0),
            species: Closed(0.0, 128.0),
            bond_mean: Closed(-5.0, 5.0),
            bond_amplitude: Closed(0.0, 5.0),
            chase_amplitude: Closed(0.0, 5.0),
            well_depth: Closed(0.0, 5.0),
            well_width: Closed(0.05, 0.5),
            core_radius: Closed(0.1, 0.8),
            core_stiffness: Closed(0.0, 1000.0),
            battery: Closed(0.0, 10.0),
            softening: ZeroOr(0.01, 1.0),
            chase: Closed(0.0, 10.0),
            bond_friction: Closed(0.0, 10.0),
            drag: Closed(0.0, 20.0),
            conserve: Closed(0.0, 1.0),
            slew: Positive(LARGE),
            guard: Positive(LARGE),
            kick_rate: Closed(0.0, 10.0),
            kick: Closed(0.0, PI),
            sun_radius: Closed(0.0, size[0].min(size[1]) / 2.0),
            sun_boost: Closed(0.0, 10.0),
            fuel_capacity: Positive(LARGE),
            fuel_start: Positive(self.fuel_capacity),
            feed: Closed(0.0, LARGE),
            dt: Positive(0.02),
            sweeps: Closed(1.0, 8.0),
        }
        .into_iter()
    }

    /// Checks the size of a world, and these rules in it.
    ///
    /// # Errors
    ///
    /// [`Error::Range`] for the first value that is out of range.
    pub fn validate(&self, size: [f64; 2]) -> Result<(), Error> {
        for side in size {
            Range::Closed(3.0, crate::MAX_SIDE).check("world.size", side)?;
        }
        self.ranges(size).try_for_each(|(key, value, range)| range.check(key, value))?;
        if self.fuel && self.scheme != Scheme::Reference {
            return Err(Error::FuelNeedsReference);
        }
        Ok(())
    }
}

/// The values that a number may take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Range {
    /// From the first to the second.
    Closed(f64, f64),
    /// Above 0, and at most this.
    Positive(f64),
    /// 0, or from the first to the second.
    ZeroOr(f64, f64),
}

impl Range {
    /// Whether `value` is allowed.
    pub fn contains(self, value: f64) -> bool {
        match self {
            Self::Closed(low, high) => (low..=high).contains(&value),
            Self::Positive(high) => value > 0.0 && value <= high,
            Self::ZeroOr(low, high) => value == 0.0 || (low..=high).contains(&value),
        }
    }

    pub(crate) fn check(self, key: &'static str, value: f64) -> Result<(), Error> {
        if self.contains(value) {
            Ok(())
        } else {
            Err(Error::Range { key, range: self.to_string(), value })
        }
    }
}

impl fmt::Display for Range {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Closed(low, high) => write!(formatter, "from {low} to {high}"),
            Self::Positive(high) => write!(formatter, "above 0 and at most {high}"),
            Self::ZeroOr(low, high) => write!(formatter, "0, or from {low} to {high}"),
        }
    }
}
