use core::f64::consts::TAU;

use rotifer_math::{Number, Random, sin_cos};

/// Where particles start. Shapes sit in the middle of the world and scale with its shortest side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum Layout {
    /// Anywhere.
    #[default]
    Uniform,
    /// On a square or cubic lattice.
    Lattice,
    /// In a disc or ball.
    Disc,
    /// In a Gaussian cloud.
    Cloud,
    /// In a thin ring or shell.
    Ring,
    /// In one ring or shell for each species, the first innermost.
    Rings,
    /// In a disc or ball cut into one slice for each species.
    Sectors,
    /// In one spiral arm for each species.
    Spiral,
    /// In one small disc or ball for each species, round a circle.
    Islands,
    /// In one upright stripe for each species.
    Stripes,
    /// Along a thin level line.
    Line,
}

/// What a layout knows of the particle that it places.
pub(crate) struct Seat {
    pub(crate) index: usize,
    pub(crate) species: usize,
}

/// A layout at one size.
pub(crate) struct Placer {
    layout: Layout,
    size: [f32; 3],
    dimensions: usize,
    species: f32,
    /// The radius of round shapes.
    reach: f32,
    lattice: [usize; 3],
}

impl Layout {
    /// Every layout.
    pub const ALL: [Self; 11] = [
        Self::Uniform,
        Self::Lattice,
        Self::Disc,
        Self::Cloud,
        Self::Ring,
        Self::Rings,
        Self::Sectors,
        Self::Spiral,
        Self::Islands,
        Self::Stripes,
        Self::Line,
    ];

    pub(crate) fn placer(self, sides: &[f32], count: usize, species: usize) -> Placer {
        Placer {
            layout: self,
            size: core::array::from_fn(|axis| sides.get(axis).copied().unwrap_or(0.0)),
            dimensions: sides.len(),
            species: species as f32,
            reach: 0.45 * sides.iter().copied().fold(f32::INFINITY, f32::min),
            lattice: lattice(sides, count),
        }
    }
}

impl Placer {
    /// The offset from the middle of the world.
    pub(crate) fn place(&self, seat: Seat, random: &mut Random) -> [f32; 3] {
        let Self { size, dimensions, reach, .. } = *self;
        let scaled = |vector: [f32; 3], length: f32| vector.map(|x| x * length);
        let share = |within: f32| (seat.species as f32 + within) / self.species;
        let mut anywhere = || size.map(|side| side * (random.unit() - 0.5));
        match self.layout {
            Layout::Uniform => anywhere(),
            Layout::Stripes => {
                let [_, y, z] = anywhere();
                [size[0] * (share(random.unit()) - 0.5), y, z]
            }
            Layout::Line => {
                let [x, y, z] = anywhere();
                [x, 0.1 * y, 0.1 * z]
            }
            Layout::Lattice => {
                let [columns, rows, _] = self.lattice;
                let site = [
                    seat.index % columns,
                    seat.index / columns % rows,
                    seat.index / columns / rows,
                ];
                let along = |axis: usize| (site[axis] as f32 + 0.5) / self.lattice[axis] as f32;
                core::array::from_fn(|axis| size[axis] * (along(axis) - 0.5))
            }
            Layout::Disc => scaled(in_ball(dimensions, random), reach),
            Layout::Cloud => loop {
                let point =
                    size.map(|side| if side > 0.0 { random.normal() * reach / 3.0 } else { 0.0 });
                if (0..3).all(|axis| point[axis].abs() <= 0.5 * size[axis]) {
                    break point;
                }
            },
            Layout::Ring => {
                scaled(direction(dimensions, random), reach * random.between(0.85, 1.0))
            }
            Layout::Rings => {
                scaled(direction(dimensions, random), reach * share(random.between(0.5, 1.0)))
            }
            Layout::Sectors => {
                let [x, y, z] = scaled(in_ball(dimensions, random), reach);
                polar(length([x, y, 0.0]), share(random.unit()), z)
            }
            Layout::Spiral => {
                let out = Number::sqrt(random.unit());
                let [_, _, z] = scaled(in_ball(dimensions, random), 0.15 * reach);
                polar(reach * out, share(0.6 * random.unit()) + 0.5 * out, z)
            }
            Layout::Islands => {
                let centre = polar(0.7 * reach, share(0.0), 0.0);
                let offset =
                    scaled(in_ball(dimensions, random), reach * (1.6 / self.species).min(0.3));
                core::array::from_fn(|axis| centre[axis] + offset[axis])
            }
        }
    }
}

/// Sites along each axis: at least `count` in all, as evenly spaced as can be.
fn lattice(sides: &[f32], count: usize) -> [usize; 3] {
    let mut sites = [1; 3];
    while sites.iter().product::<usize>() < count {
        let gap = |axis: usize| sides[axis] / sites[axis] as f32;
        let widest = (0..sides.len()).max_by(|&a, &b| gap(a).total_cmp(&gap(b))).unwrap_or(0);
        sites[widest] += 1;
    }
    sites
}

fn polar(radius: f32, turns: f32, z: f32) -> [f32; 3] {
    let (sin, cos) = sin_cos(TAU * f64::from(turns));
    [radius * cos as f32, radius * sin as f32, z]
}

pub(crate) fn length([x, y, z]: [f32; 3]) -> f32 {
    Number::sqrt(x * x + y * y + z * z)
}

/// Uniform in the unit disc or ball.
pub(crate) fn in_ball(dimensions: usize, random: &mut Random) -> [f32; 3] {
    loop {
        let point =
            [0, 1, 2].map(|axis| if axis < dimensions { random.between(-1.0, 1.0) } else { 0.0 });
        if length(point) < 1.0 && point != [0.0; 3] {
            return point;
        }
    }
}

pub(crate) fn direction(dimensions: usize, random: &mut Random) -> [f32; 3] {
    let point = in_ball(dimensions, random);
    point.map(|x| x / length(point))
}
