//! Measurements. They take the world by shared reference, so they cannot change its course.

mod blocks;
mod motion;

use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use rotifer_math::default_level;
use rotifer_math::simd::dispatch;

use self::blocks::BlockMap;
use self::motion::{BodyAccumulator, Moments, compute_mean_motion};
use crate::grid::{Grid, peak, shortest, sum};
use crate::{Rules, World};

/// How many steps apart a run asks for a [`Verdict`].
pub const VERDICT_INTERVAL: u64 = 120;

/// A world whose every cell holds less than this is empty.
const EMPTY: f32 = 1e-6;
/// Rounding moves a potential by about 1e-7, and steep growth curves multiply that by hundreds.
const ROUNDING_IN_GROWTH: f64 = 1e-4;
/// With a smaller `dt`, an `f32` cell can hide growth above `ROUNDING_IN_GROWTH`.
const MIN_VERDICT_DT: f64 = 0.002;
/// A world with a higher coverage is flooded.
const FLOOD_COVERAGE: f64 = 0.5;

/// What has become of a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Verdict {
    /// No matter is left.
    Empty,
    /// A step changes no cell by more than rounding, however much of the world is filled.
    Still,
    /// Something moves or pulses, in less than half of the world.
    Alive,
    /// Matter has spread over most of the world, and still changes.
    Flooded,
}

impl Verdict {
    /// Whether nothing more will happen.
    pub fn is_settled(self) -> bool {
        matches!(self, Self::Empty | Self::Still)
    }

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Empty => "empty",
            Self::Still => "still",
            Self::Alive => "alive",
            Self::Flooded => "flooded",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// Everything that [`World::measure`] finds.
#[derive(Clone, Copy, Debug)]
pub struct Measures {
    /// See [`World::mass`].
    pub mass: f64,
    /// See [`World::centroid`].
    pub centroid: Option<[f64; 3]>,
    /// How far the next step moves the centroid, in cells. For bodies that lie far apart it is the
    /// mean of theirs, weighted by mass. It is 0 in an empty world, and NaN along an axis that most of
    /// the mass is spread around.
    pub velocity: [f64; 3],
    speed: f64,
    /// See [`World::coverage`].
    pub coverage: f64,
    /// What has become of the world.
    pub verdict: Verdict,
}

/// An undefined velocity or speed equals another.
impl PartialEq for Measures {
    fn eq(&self, other: &Self) -> bool {
        let get_fields = |measures: &Self| {
            let Self { mass, centroid, velocity: [x, y, z], speed, coverage, verdict } = *measures;
            let motion = [x, y, z, speed].map(|value| (!value.is_nan()).then_some(value));
            (mass, centroid, motion, coverage, verdict)
        };
        get_fields(self) == get_fields(other)
    }
}

impl Measures {
    /// The mean of the bodies' speeds, weighted by mass. It is NaN if most of the mass is spread
    /// around every axis.
    pub fn speed(&self) -> f64 {
        self.speed
    }
}

/// The mass in each slice across x, across y and across z, and in each channel.
pub(crate) struct Profiles {
    pub(crate) slices: [Vec<f64>; 3],
    channels: Vec<f64>,
    peak: f32,
}

impl Profiles {
    fn new(grid: &Grid) -> Self {
        let slices = grid.sides.map(|side| vec![0.0; side]);
        Self { slices, channels: vec![0.0; grid.channels], peak: 0.0 }
    }

    /// Takes in the `cells` of a row from `x` on.
    fn add(&mut self, x: usize, [y, z, channel]: [usize; 3], cells: &[f32]) {
        dispatch!(default_level(), _ => {
            let most = peak(cells.iter().copied());
            if most > 0.0 {
                let ([xs, ys, zs], mass) = (&mut self.slices, sum(cells));
                xs[x..].iter_mut().zip(cells).for_each(|(mass, &cell)| *mass += f64::from(cell));
                ys[y] += mass;
                zs[z] += mass;
                self.channels[channel] += mass;
                self.peak = self.peak.max(most);
            }
        });
    }

    fn centroid(&self) -> Option<[f64; 3]> {
        let moments = Moments::from_profiles(&self.slices);
        let compute_mean = |axis: usize| moments.compute_mean(axis, self.slices[axis].len());
        (self.peak > 0.0).then(|| [0, 1, 2].map(compute_mean))
    }
}

impl World {
    /// The sum of all cells of all channels.
    pub fn mass(&self) -> f64 {
        self.channel_masses().sum()
    }

    /// The sum of each channel's cells.
    pub fn channel_masses(&self) -> impl Iterator<Item = f64> {
        self.profiles().channels.into_iter()
    }

    /// The circular mean of the matter along x, y and z, or `None` if there is no matter.
    pub fn centroid(&self) -> Option<[f64; 3]> {
        self.profiles().centroid()
    }

    pub(crate) fn profiles(&self) -> Profiles {
        let (grid, mut profiles) = (self.grid(), Profiles::new(&self.grid()));
        for tile in self.stepper.regions(&self.plan, self.cells()) {
            for (row, cells) in grid.rows(&tile) {
                profiles.add(tile[0].start, row, &self.cells()[cells]);
            }
        }
        profiles
    }

    /// The shortest way round the torus from one place to another.
    pub fn displacement(&self, from: [f64; 3], to: [f64; 3]) -> [f64; 3] {
        [0, 1, 2].map(|axis| shortest(to[axis] - from[axis], self.grid().sides[axis]))
    }

    /// The share of the world that holds matter, counted in blocks half a radius wide, so that the
    /// gaps within a colony count as covered.
    pub fn coverage(&self) -> f64 {
        BlockMap::from_world(self).compute_coverage()
    }

    /// Measures everything. This works out the next step aside, to see what moves.
    pub fn measure(&self) -> Measures {
        let (grid, blocks) = (self.grid(), BlockMap::from_world(self));
        let coverage = blocks.compute_coverage();
        let is_flooded = coverage > FLOOD_COVERAGE;
        let mut accumulator =
            if is_flooded { None } else { BodyAccumulator::from_blocks(blocks, &grid) };
        let (now, mut ahead, mut change) = (self.profiles(), Profiles::new(&grid), 0.0);
        self.stepper.preview(&self.plan, self.cells(), &mut |x, row @ [y, z, _], old, new| {
            ahead.add(x, row, new);
            change = peak(old.iter().zip(new).map(|(old, new)| (new - old).abs())).max(change);
            if let Some(accumulator) = &mut accumulator {
                accumulator.add_row([x, y, z], [old, new]);
            }
        });
        let total = [&now, &ahead].map(|profiles| Moments::from_profiles(&profiles.slices));
        let bodies = accumulator.map_or_else(|| vec![total], |accumulator| accumulator.bodies);
        let (mut velocity, speed) = compute_mean_motion(&bodies, &grid);
        if total.iter().all(Moments::is_compact) {
            (velocity, _) = compute_mean_motion(&[total], &grid);
        }

        // In proportion to the peak, so that matter on its way to nothing is never called still.
        let rounding = now.peak * ((ROUNDING_IN_GROWTH * self.rules().dt) as f32).max(f32::EPSILON);
        let verdict = if now.peak < EMPTY && ahead.peak <= now.peak {
            Verdict::Empty
        } else if change <= rounding && !self.has_unresolved_growth() {
            Verdict::Still
        } else if is_flooded {
            Verdict::Flooded
        } else {
            Verdict::Alive
        };
        let (mass, centroid) = (now.channels.iter().sum(), now.centroid());
        Measures { mass, centroid, velocity, speed, coverage, verdict }
    }

    /// Returns whether `rules.dt` is below `MIN_VERDICT_DT` and a step of that length would change
    /// the world.
    fn has_unresolved_growth(&self) -> bool {
        self.rules().dt < MIN_VERDICT_DT && {
            let mut probe = self.clone();
            probe.set_rules(Rules { dt: MIN_VERDICT_DT, ..self.rules().clone() }).is_ok()
                && !probe.measure().verdict.is_settled()
        }
    }
}
