use alloc::vec;
use alloc::vec::Vec;

use rotifer_hash::Space;
use rotifer_math::Number;

use crate::{Error, Groups};

/// Matter as points: particles, or the filled cells of a grid.
#[derive(Clone, Copy, Debug)]
pub struct Points<'a, const D: usize> {
    /// Where they lie.
    pub space: Space<D>,
    /// One slice for each axis.
    pub positions: [&'a [f32]; D],
    /// The species of each.
    pub kinds: &'a [u8],
    /// The mass of each, if not 1.
    pub masses: Option<&'a [f32]>,
}

/// Points that chains of short links hold together.
#[derive(Clone, Debug, PartialEq)]
pub struct Body<const D: usize> {
    /// Its centre of mass, which is right across the seam for a body under half the world wide.
    pub centre: [f32; D],
    /// The sum of its points' masses.
    pub mass: f64,
    /// The distance from the centre to its farthest point.
    pub extent: f32,
    /// Its points' places in the input, in order.
    pub members: Vec<usize>,
}

impl<const D: usize> Points<'_, D> {
    /// The groups of at least `least_size` points of any species, linked by distances under `link`.
    ///
    /// # Errors
    ///
    /// As [`Groups::find`], and if the slices differ in length.
    pub fn bodies(&self, link: f32, least_size: usize) -> Result<Vec<Body<D>>, Error> {
        self.linked(link, least_size, |_, _| true)
    }

    pub(crate) fn linked(
        &self,
        link: f32,
        least_size: usize,
        may_link: impl Fn(usize, usize) -> bool,
    ) -> Result<Vec<Body<D>>, Error> {
        self.check()?;
        let groups = Groups::find(self.space, self.positions, link, may_link)?;
        let mut members = vec![Vec::new(); groups.sizes().len()];
        for (point, &group) in groups.labels().iter().enumerate() {
            if groups.sizes()[group as usize] >= least_size {
                members[group as usize].push(point);
            }
        }
        Ok(members.into_iter().filter(|all| !all.is_empty()).map(|all| self.body(all)).collect())
    }

    fn body(&self, members: Vec<usize>) -> Body<D> {
        let mass: f64 = members.iter().map(|&point| self.mass(point)).sum();
        let mut centre = self.at(members[0]);
        // Seen from a point on its rim, a wide body's far side can lie nearer the other way round.
        for _ in 0..2 {
            let mut moment = [0.0; D];
            for &point in &members {
                add_scaled(
                    &mut moment,
                    self.mass(point),
                    self.space.offset(centre, self.at(point)),
                );
            }
            let shift = moment.map(|part| (part / mass.max(f64::MIN_POSITIVE)) as f32);
            centre = self.space.wrap(core::array::from_fn(|axis| centre[axis] + shift[axis]));
        }
        let squares = members.iter().map(|&p| self.space.distance_squared(centre, self.at(p)));
        Body { centre, mass, extent: Number::sqrt(squares.fold(0.0, f32::max)), members }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let others = self.positions.into_iter().chain(self.masses);
        others.map(<[f32]>::len).all(|n| n == self.kinds.len()).then_some(()).ok_or(Error::Lengths)
    }

    pub(crate) fn at(&self, point: usize) -> [f32; D] {
        self.space.wrap(self.positions.map(|column| column[point]))
    }

    pub(crate) fn mass(&self, point: usize) -> f64 {
        self.masses.map_or(1.0, |masses| masses[point].into())
    }

    /// The mass of all the points.
    pub fn total_mass(&self) -> f64 {
        (0..self.kinds.len()).map(|point| self.mass(point)).sum()
    }
}

pub(crate) fn add_scaled<const D: usize>(sum: &mut [f64; D], weight: f64, vector: [f32; D]) {
    sum.iter_mut().zip(vector).for_each(|(sum, part)| *sum += weight * f64::from(part));
}

/// A share of `whole`, or 0 of nothing.
pub(crate) fn share(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
