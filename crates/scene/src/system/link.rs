//! The scene key `metrics.link`.

use std::f64::consts::PI;
use std::fmt;

use rotifer_core::{MAX_SPECIES, World};
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::key::canonical;

const AUTO: &str = "auto";
/// The mean number of same-species neighbours within the automatic link distance in a uniform gas,
/// in 2D and in 3D. A gas percolates at 4.51 and 2.74.
const GAS_NEIGHBOUR_COUNTS: [f64; 2] = [1.26, 0.9];

/// The distance under which two particles of one species belong to one cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum LinkDistance {
    /// [`MAX_AUTO_RADII`](Self::MAX_AUTO_RADII), or less where that would connect a uniform gas.
    #[default]
    Auto,
    /// A multiple of the largest radius.
    Radii(f32),
}

impl LinkDistance {
    /// The upper bound of [`Auto`](Self::Auto), as a multiple of the largest radius.
    pub const MAX_AUTO_RADII: f32 = 0.4;

    /// Returns the distance in the units of `world`, without the limit that its density sets.
    pub fn compute_max_distance(self, world: &World) -> f32 {
        let radii = match self {
            Self::Auto => Self::MAX_AUTO_RADII,
            Self::Radii(radii) => radii,
        };
        radii * world.rules().radius.largest()
    }

    /// Returns the distance in the units of `world`.
    pub fn compute_distance(self, world: &World) -> f32 {
        match self {
            Self::Auto => self.compute_max_distance(world).min(compute_gas_distance(world)),
            Self::Radii(_) => self.compute_max_distance(world),
        }
    }
}

/// Returns the distance within which the most numerous species of `world`, if spread uniformly, has
/// `GAS_NEIGHBOUR_COUNTS` neighbours. It is infinite for an empty world.
fn compute_gas_distance(world: &World) -> f32 {
    let mut counts = [0_u32; MAX_SPECIES];
    for &species in world.particles().species() {
        counts[usize::from(species)] += 1;
    }
    let size = &world.arena().size;
    let volume: f64 = size.iter().map(|&side| f64::from(side)).product();
    let volume_per_particle = volume / f64::from(counts.into_iter().fold(0, u32::max));
    let distance = match size.len() {
        2 => (GAS_NEIGHBOUR_COUNTS[0] * volume_per_particle / PI).sqrt(),
        _ => libm::cbrt(GAS_NEIGHBOUR_COUNTS[1] * volume_per_particle * 0.75 / PI),
    };
    distance as f32
}

impl Serialize for LinkDistance {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Auto => serializer.serialize_str(AUTO),
            Self::Radii(radii) => serializer.serialize_f32(radii),
        }
    }
}

impl<'de> Deserialize<'de> for LinkDistance {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LinkVisitor)
    }
}

struct LinkVisitor;

impl Visitor<'_> for LinkVisitor {
    type Value = LinkDistance;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a number or \"{AUTO}\"")
    }

    fn visit_f64<E>(self, radii: f64) -> Result<LinkDistance, E> {
        Ok(LinkDistance::Radii(radii as f32))
    }

    fn visit_i64<E>(self, radii: i64) -> Result<LinkDistance, E> {
        Ok(LinkDistance::Radii(radii as f32))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<LinkDistance, E> {
        match text.trim().parse() {
            Ok(radii) => Ok(LinkDistance::Radii(radii)),
            Err(_) if canonical(text) == AUTO => Ok(LinkDistance::Auto),
            Err(_) => Err(E::invalid_value(de::Unexpected::Str(text), &self)),
        }
    }
}
