use alloc::vec;
use alloc::vec::Vec;

use rotifer_hash::Space;

use crate::Error;
use crate::error::check_range;

/// The longest side of a world in radii. There `f32` still resolves 1/2,000 of a radius.
pub const MAX_RADII: f32 = 4096.0;

/// What happens at the edge of the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum Boundary {
    /// A torus: particles and forces pass to the other side.
    #[default]
    Wrap,
    /// Walls that mirror position and velocity.
    Bounce,
    /// Walls that stop the position and leave the velocity alone.
    Clamp,
}

impl Boundary {
    /// Brings one coordinate of a particle inside, however far out it is.
    #[inline]
    pub(crate) fn confine(self, side: f32, position: &mut f32, velocity: &mut f32) {
        if (0.0..side).contains(position) {
            return;
        }
        match self {
            Self::Wrap => [*position] = Space::Periodic([side]).wrap([*position]),
            Self::Clamp => *position = position.clamp(0.0, side),
            Self::Bounce => {
                let unfolded = position.abs() % (2.0 * side);
                let returning = unfolded > side;
                if returning != (*position < 0.0) {
                    *velocity = -*velocity;
                }
                *position = if returning { 2.0 * side - unfolded } else { unfolded };
            }
        }
    }
}

/// The box that particles live in, from the origin to its size.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Arena {
    /// Two sides, or three.
    pub size: Vec<f32>,
    /// What happens at the edge.
    pub boundary: Boundary,
}

impl Default for Arena {
    fn default() -> Self {
        Self { size: vec![1600.0, 1000.0], boundary: Boundary::Wrap }
    }
}

impl Arena {
    /// 2 or 3.
    pub fn dimensions(&self) -> usize {
        self.size.len()
    }

    /// The sides as a point: in 2D the third is 0.
    pub fn corner(&self) -> [f32; 3] {
        core::array::from_fn(|axis| self.size.get(axis).copied().unwrap_or(0.0))
    }

    /// The space of the first `D` axes, for a neighbour search.
    pub fn space<const D: usize>(&self) -> Space<D> {
        let corner = self.corner();
        match self.boundary {
            Boundary::Wrap => Space::Periodic(core::array::from_fn(|axis| corner[axis])),
            Boundary::Bounce | Boundary::Clamp => Space::Bounded,
        }
    }

    /// The vector from one point inside to the nearest image of another.
    pub fn offset(&self, from: [f32; 3], to: [f32; 3]) -> [f32; 3] {
        self.space().offset(from, to)
    }

    pub(crate) fn check(&self, radius: f32) -> Result<(), Error> {
        let sides = self.dimensions();
        if !(2..=3).contains(&sides) {
            let problem = format_args!("needs 2 or 3 numbers, but has {sides}");
            return Err(Error::invalid("world.size", problem));
        }
        for (axis, &side) in self.size.iter().enumerate() {
            let key = format_args!("world.size[{axis}]");
            check_range(key, side, 1e-6..=1e12)?;
            if side > MAX_RADII * radius {
                let problem = format_args!(
                    "is {side}, but a side can be at most {MAX_RADII} times rules.radius, which is {radius}"
                );
                return Err(Error::invalid(key, problem));
            }
        }
        Ok(())
    }
}
