use alloc::vec::Vec;
use alloc::{format, vec};

use libm::{ceil, floor};
use rotifer_math::sin_cos;

use crate::error::check;
use crate::grid::{Grid, places};
use crate::rules::MAX_DENSITY;
use crate::{Error, Rules, World};

/// A block of cells with nothing round it.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    pub(crate) grid: Grid,
    pub(crate) cells: Vec<f32>,
}

/// Where and how to [stamp](World::stamp) a pattern.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Pose {
    /// Where the pattern's middle goes. Cells sit at whole numbers, and 2D worlds ignore z.
    pub centre: [f64; 3],
    /// The turn from +x towards +y, in radians.
    pub angle: f64,
    /// In 3D, an earlier turn from +x towards +z.
    pub tilt: f64,
    /// In 3D, a still earlier turn from +y towards +z.
    pub roll: f64,
    /// How many times larger to make it.
    pub scale: f64,
    /// Whether to blend neighbouring cells or to take the nearest, as the Game of Life needs.
    pub smooth: bool,
}

impl Default for Pose {
    fn default() -> Self {
        Self { centre: [0.0; 3], angle: 0.0, tilt: 0.0, roll: 0.0, scale: 1.0, smooth: true }
    }
}

impl Pose {
    /// At a place in a 2D world, turned by `angle`.
    pub fn at(x: f64, y: f64, angle: f64) -> Self {
        Self { centre: [x, y, 0.0], angle, ..Self::default() }
    }

    /// The world's x, y and z axes as the pattern sees them.
    pub(crate) fn axes(&self, dimensions: usize) -> [[f64; 3]; 3] {
        let turns = [(0, 1, self.angle), (0, 2, self.tilt), (1, 2, self.roll)];
        [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|mut axis: [f64; 3]| {
            for (from, to, angle) in turns.into_iter().filter(|turn| turn.1 < dimensions) {
                let (sin, cos) = sin_cos(angle);
                (axis[from], axis[to]) =
                    (cos * axis[from] + sin * axis[to], cos * axis[to] - sin * axis[from]);
            }
            axis
        })
    }
}

impl Pattern {
    /// A pattern of this size, from `cells` in the order `[channel][z][y][x]`.
    pub fn new(size: &[usize], channels: usize, cells: Vec<f32>) -> Result<Self, Error> {
        let grid = Grid::new("the pattern's size", size, channels)?;
        grid.check_cells(&cells, MAX_DENSITY)?;
        Ok(Self { grid, cells })
    }

    /// A 2D pattern from densities that are indexed by channel, row and column.
    pub fn from_rows(channels: &[Vec<Vec<f32>>]) -> Result<Self, Error> {
        let height = channels.first().map_or(0, Vec::len);
        let width = channels.iter().flatten().next().map_or(0, Vec::len);
        for (channel, rows) in channels.iter().enumerate() {
            if rows.len() != height {
                let key = format_args!("the row count of channel {channel}");
                return Err(Error::invalid(key, rows.len(), height));
            }
            if let Some(index) = rows.iter().position(|row| row.len() != width) {
                let key = format_args!("the length of row {index} of channel {channel}");
                return Err(Error::invalid(key, rows[index].len(), width));
            }
        }
        let cells = channels.iter().flatten().flatten().copied().collect();
        Self::new(&[width, height], channels.len(), cells)
    }

    /// Width, height and, in 3D, depth.
    pub fn size(&self) -> &[usize] {
        self.grid.size()
    }

    /// How many channels it has.
    pub fn channels(&self) -> usize {
        self.grid.channels
    }

    /// All cells, as `[channel][z][y][x]`.
    pub fn cells(&self) -> &[f32] {
        &self.cells
    }

    /// The value at `offset` from the pattern's middle.
    pub(crate) fn sample(&self, channel: usize, offset: [f64; 3], smooth: bool) -> f32 {
        let sides = self.grid.sides;
        let point = [0, 1, 2].map(|axis| offset[axis] + (sides[axis] - 1) as f64 / 2.0);
        let point = point.map(|at| if smooth { at } else { floor(at + 0.5) });
        let around = |axis: usize| {
            floor(point[axis]) as usize..((ceil(point[axis]) + 1.0) as usize).min(sides[axis])
        };
        let part = |place: [usize; 3]| {
            let nearness = [0, 1, 2].map(|axis| 1.0 - (place[axis] as f64 - point[axis]).abs());
            f64::from(self.cells[self.grid.index(channel, place)])
                * nearness.iter().product::<f64>()
        };
        places([0, 1, 2].map(around)).map(part).fold(0.0, |sum, part| sum + part) as f32
    }

    /// The same pattern `factor` times larger.
    pub fn scaled(&self, factor: f64) -> Result<Self, Error> {
        check("scale", factor, 1e-4..=1e4)?;
        if factor == 1.0 {
            return Ok(self.clone());
        }
        let size = self.size().iter().map(|&side| ceil((side + 1) as f64 * factor) as usize);
        let grid =
            Grid::new("the scaled pattern's size", &size.collect::<Vec<_>>(), self.channels())?;
        let mut cells = Vec::with_capacity(grid.values());
        for channel in 0..grid.channels {
            cells.extend(grid.places().map(|place| {
                let offset = |axis: usize| place[axis] as f64 - (grid.sides[axis] - 1) as f64 / 2.0;
                self.sample(channel, [0, 1, 2].map(|axis| offset(axis) / factor), true)
            }));
        }
        Ok(Self { grid, cells })
    }
}

/// A pattern with the rules under which it lives.
#[derive(Clone, Debug, PartialEq)]
pub struct Creature {
    /// Its rules.
    pub rules: Rules,
    /// Its cells.
    pub pattern: Pattern,
}

impl Creature {
    /// A world's rules, and its matter cut out.
    pub fn of(world: &World) -> Self {
        Self { rules: world.rules().clone(), pattern: world.pattern() }
    }

    /// A world size that fits: a power of two, at least 64, that leaves two radii on every side.
    pub fn default_size(&self) -> Vec<usize> {
        let extent = self.pattern.grid.sides.into_iter().fold(0, usize::max);
        let room = ceil(4.0 * self.rules.radius.min(crate::MAX_RADIUS)) as usize;
        vec![(extent + room).next_power_of_two().max(64); self.pattern.size().len()]
    }

    /// A world of this `size` with the creature in the middle.
    pub fn world(&self, size: &[usize]) -> Result<World, Error> {
        let mut world = World::new(size, self.rules.clone())?;
        world.place(&self.pattern)?;
        Ok(world)
    }

    /// The same creature, with its cells resampled for another radius.
    pub fn rescaled(&self, radius: f64) -> Result<Self, Error> {
        check("rules.radius", radius, 1.0..=crate::MAX_RADIUS)?;
        let pattern = self.pattern.scaled(radius / self.rules.radius)?;
        Ok(Self { rules: Rules { radius, ..self.rules.clone() }, pattern })
    }
}

impl World {
    /// The smallest block that holds all the matter, in one piece even if it lies across an edge.
    pub fn pattern(&self) -> Pattern {
        let world = self.grid();
        let spans = self.profiles().slices.map(|profile| {
            // The block is what the longest run of empty slices leaves, round the ring.
            let (mut gap, mut longest, mut start) = (0, 0, 0);
            for (at, &mass) in profile.iter().chain(&profile).enumerate() {
                gap = if mass > 0.0 { 0 } else { gap + 1 };
                if gap > longest && gap < profile.len() {
                    (longest, start) = (gap, at + 1);
                }
            }
            start as isize..(start + profile.len() - longest) as isize
        });
        let grid = Grid { sides: spans.clone().map(|span| span.len()), ..world };
        let cells = (0..world.channels).flat_map(|channel| {
            places(spans.clone())
                .map(move |place| self.cells()[world.wrapped_index(channel, place)])
        });
        Pattern { grid, cells: cells.collect() }
    }

    /// Refuses a pattern that, at this `scale`, does not fit or has other channels.
    pub(crate) fn check_fit(&self, pattern: &Pattern, scale: f64) -> Result<(), Error> {
        let needed: Vec<_> =
            pattern.size().iter().map(|&n| ceil(n as f64 * scale) as usize).collect();
        let size = self.size();
        if needed.len() != size.len() || needed.iter().zip(size).any(|(needed, side)| needed > side)
        {
            let allowed = format!("at least {needed:?}, with as many sides, to hold the pattern");
            return Err(Error::invalid("world.size", format!("{size:?}"), allowed));
        }
        if pattern.channels() > self.rules().channels {
            let allowed = format!("at least {} to hold the pattern", pattern.channels());
            return Err(Error::invalid("rules.channels", self.rules().channels, allowed));
        }
        Ok(())
    }
}
