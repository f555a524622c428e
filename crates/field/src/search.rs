use alloc::vec::Vec;

use rotifer_hash::{Index, Space};

use crate::particle::Body;

/// A neighbour search in `f32` that finds at least every pair within a distance in `f64`.
#[derive(Debug, Default)]
pub(crate) struct Search {
    index: Option<Index<2>>,
    pub(crate) points: [Vec<f32>; 2],
    pub(crate) pairs: Vec<[u32; 2]>,
}

impl Search {
    /// How much further than asked a search may look, before its index is made anew.
    const SLACK: f32 = 0.04;

    /// Lists the pairs of `points` within `reach`.
    pub(crate) fn run(&mut self, size: [f64; 2], reach: f64) {
        let space = Space::Periodic(size.map(|side| side as f32));
        let radius = reach as f32 + 4.0 * f32::EPSILON * (size[0] + size[1]) as f32;
        self.index.take_if(|index| {
            index.space() != space || !(radius..radius + Self::SLACK).contains(&index.radius())
        });
        let index = self.index.get_or_insert_with(|| {
            Index::new(space, radius + Self::SLACK / 4.0).expect("size and speeds are bounded")
        });
        index
            .build_from_columns([&self.points[0], &self.points[1]])
            .expect("positions are wrapped");
        index.list_pairs(&mut self.pairs);
    }

    /// Puts the body with the lower id first in each pair. Rounding differs by which is.
    pub(crate) fn orient(&mut self, bodies: &[Body]) {
        for pair in &mut self.pairs {
            let swap = usize::from(bodies[pair[0] as usize].id > bodies[pair[1] as usize].id);
            *pair = [pair[swap], pair[1 - swap]];
        }
    }

    /// The points' order in space.
    pub(crate) fn order(&self) -> &[u32] {
        self.index.as_ref().map_or(&[], Index::order)
    }
}
