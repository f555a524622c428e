use alloc::vec;
use alloc::vec::Vec;

use rotifer_hash::Index;
use rotifer_math::Number;

use crate::{Error, Points};

const SHELLS: usize = 4;

/// What lies near what: the pairs of points, by their two species and their distance. Moving or
/// turning a body does not change it.
#[derive(Clone, Debug, PartialEq)]
pub struct Structure(Vec<f64>);

impl<const D: usize> Points<'_, D> {
    /// The structure within distances of `range`.
    ///
    /// # Errors
    ///
    /// As [`bodies`](Self::bodies).
    pub fn structure(&self, range: f32) -> Result<Structure, Error> {
        self.check()?;
        let mut index = Index::new(self.space, range)?;
        index.build_from_columns(self.positions)?;
        // In a triangle, so that a pair of species has one place however many there are.
        let place = |high: usize, low: usize| SHELLS * (high * (high + 1) / 2 + low);
        let kinds = self.kinds.iter().max().map_or(0, |&last| usize::from(last) + 1);
        let mut pairs = vec![0.0; place(kinds, 0)];
        index.for_each_pair(|a, b, squared| {
            let shell = ((Number::sqrt(squared) / range * SHELLS as f32) as usize).min(SHELLS - 1);
            let [i, j] = [a, b].map(|point| usize::from(self.kinds[point]));
            pairs[place(i.max(j), i.min(j)) + shell] += self.mass(a) * self.mass(b);
        });
        Ok(Structure(pairs))
    }
}

impl Structure {
    /// From 0 for the same structure to 1 for nothing in common. `None` if neither has a pair.
    pub fn difference(&self, other: &Self) -> Option<f64> {
        let pairs = |all: &Self, place: usize| all.0.get(place).copied().unwrap_or(0.0);
        let (mut apart, mut both) = (0.0, 0.0);
        for place in 0..self.0.len().max(other.0.len()) {
            apart += (pairs(self, place) - pairs(other, place)).abs();
            both += pairs(self, place) + pairs(other, place);
        }
        (both > 0.0).then(|| apart / both)
    }
}

/// The share of a wound's damage that has gone again, from 0 to 1.
///
/// Each argument is the structure of an unhurt world and of its wounded twin: just after the wound,
/// and some time later. Comparing twins keeps a world's own changes out of the result. `None` if the
/// wound did no damage, or both twins have vanished.
pub fn recovery(at_once: [&Structure; 2], later: [&Structure; 2]) -> Option<f64> {
    let damage = at_once[0].difference(at_once[1]).filter(|&damage| damage > 0.0)?;
    Some((1.0 - later[0].difference(later[1])? / damage).max(0.0))
}
