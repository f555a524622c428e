//! What a brush puts in which cell. Everything wraps round the torus.

use alloc::vec::Vec;
use core::ops::Range;

use libm::{ceil, exp, floor};
use rotifer_math::Random;

use crate::error::check;
use crate::grid::{places, shortest, wrap};
use crate::{Error, MAX_SIDE, Pattern, Pose, World};

/// Beyond this many widths a smudge is too faint to matter.
const SMUDGE_REACH: f64 = 6.0;

/// A change by hand, as a value: the arguments of the [`World`] method of the same name.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the methods explain their arguments")]
pub enum Brush<'a> {
    /// [`World::stamp`].
    Stamp { pattern: &'a Pattern, pose: &'a Pose },
    /// [`World::smear`].
    Smear { centre: [f64; 3], width: f64, amount: f64, channel: Option<usize> },
    /// [`World::wound`].
    Wound { centre: [f64; 3], radius: f64 },
    /// [`World::scatter`].
    Scatter { centre: [f64; 3], radius: f64, amount: f64, seed: u64 },
}

/// How a brush's value meets a cell's. The result is limited to [`Rules::ceiling`](crate::Rules::ceiling).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blend {
    /// It takes the cell's place.
    Replace,
    /// They add up.
    Add,
    /// The greater stays. Only such a brush can reach a cell twice.
    Greater,
}

impl Brush<'_> {
    /// How its values meet the cells'.
    pub fn blend(&self) -> Blend {
        match self {
            Self::Stamp { .. } => Blend::Greater,
            Self::Smear { .. } => Blend::Add,
            Self::Wound { .. } | Self::Scatter { .. } => Blend::Replace,
        }
    }
}

impl World {
    /// Calls `dab` with the index of each cell that `brush` reaches, and the value that it brings.
    /// No cell is read, so this serves a world whose cells are on another back end.
    pub fn dabs(&self, brush: Brush<'_>, mut dab: impl FnMut(usize, f32)) -> Result<(), Error> {
        let grid = self.grid();
        self.placed_dabs(brush, |channel, place, value| dab(grid.index(channel, place), value))
    }

    /// The same, with each cell's channel and place.
    pub(crate) fn placed_dabs(
        &self,
        brush: Brush<'_>,
        dab: impl FnMut(usize, [usize; 3], f32),
    ) -> Result<(), Error> {
        match brush {
            Brush::Stamp { pattern, pose } => self.stamp_dabs(pattern, pose, dab),
            Brush::Smear { centre, width, amount, channel } => {
                check("width", width, 0.01..=MAX_SIDE as f64)?;
                check("amount", amount, 0.0..=1000.0)?;
                let value = |square: f64| (amount * exp(-square / (2.0 * width * width))) as f32;
                self.ball_dabs(centre, SMUDGE_REACH * width, channel, value, dab)
            }
            Brush::Wound { centre, radius } => self.ball_dabs(centre, radius, None, |_| 0.0, dab),
            Brush::Scatter { centre, radius, amount, seed } => {
                check("amount", amount, 0.0..=1000.0)?;
                let mut random = Random::new(seed, "lenia noise");
                self.ball_dabs(centre, radius, None, |_| random.between(0.0, amount as f32), dab)
            }
        }
    }

    fn stamp_dabs(
        &self,
        pattern: &Pattern,
        pose: &Pose,
        mut dab: impl FnMut(usize, [usize; 3], f32),
    ) -> Result<(), Error> {
        check("scale", pose.scale, 1e-4..=1e4)?;
        for (key, angle) in [("angle", pose.angle), ("tilt", pose.tilt), ("roll", pose.roll)] {
            check(key, angle, -1e6..=1e6)?;
        }
        self.check_fit(pattern, pose.scale)?;
        let grid = self.grid();
        let (centre, axes) = (self.checked_centre(pose.centre)?, pose.axes(grid.dimensions));
        let block = [0, 1, 2].map(|axis| {
            let halves = axes[axis].iter().zip(pattern.size());
            let reach: f64 = halves.map(|(part, &side)| part.abs() * (side + 1) as f64 / 2.0).sum();
            span(centre[axis], reach * pose.scale)
        });
        for place in places(block) {
            let away = [0, 1, 2].map(|axis| (place[axis] as f64 - centre[axis]) / pose.scale);
            let offset = [0, 1, 2].map(|to| (0..3).map(|from| away[from] * axes[from][to]).sum());
            let place = [0, 1, 2].map(|axis| wrap(place[axis], grid.sides[axis]));
            for channel in 0..pattern.channels() {
                dab(channel, place, pattern.sample(channel, offset, pose.smooth));
            }
        }
        Ok(())
    }

    /// Each cell within `radius` gets `value(distance²)`.
    fn ball_dabs(
        &self,
        centre: [f64; 3],
        radius: f64,
        channel: Option<usize>,
        mut value: impl FnMut(f64) -> f32,
        mut dab: impl FnMut(usize, [usize; 3], f32),
    ) -> Result<(), Error> {
        let grid = self.grid();
        let centre = self.checked_centre(centre)?;
        check("radius", radius, 0.0..=1e9)?;
        check("channel", channel.unwrap_or(0), 0..=grid.channels - 1)?;
        // Along each axis, the cells in reach and the squares of their distances.
        let [xs, ys, zs]: [Vec<_>; 3] = [0, 1, 2].map(|axis| {
            let (side, span) = (grid.sides[axis], span(centre[axis], radius));
            let away = |at: isize| shortest(at as f64 - centre[axis], side);
            let span = if span.len() < side { span } else { 0..side as isize };
            span.map(|at| (wrap(at, side), away(at) * away(at))).collect()
        });
        for (&(z, deep), &(y, down)) in zs.iter().flat_map(|z| ys.iter().map(move |y| (z, y))) {
            for &(x, across) in &xs {
                let square = across + down + deep;
                if square <= radius * radius {
                    for channel in channel.map_or(0..grid.channels, |channel| channel..channel + 1)
                    {
                        dab(channel, [x, y, z], value(square));
                    }
                }
            }
        }
        Ok(())
    }

    /// `centre`, with z at 0 in a 2D world.
    fn checked_centre(&self, mut centre: [f64; 3]) -> Result<[f64; 3], Error> {
        centre[self.size().len()..].fill(0.0);
        for (axis, &coordinate) in centre.iter().enumerate() {
            check(format_args!("centre[{axis}]"), coordinate, -1e9..=1e9)?;
        }
        Ok(centre)
    }
}

/// The whole numbers within `reach` of `centre`.
fn span(centre: f64, reach: f64) -> Range<isize> {
    ceil(centre - reach) as isize..floor(centre + reach) as isize + 1
}
