//! Keeps track of where the matter is, so that empty space costs nothing.

use crate::grid::{Grid, Region, places};

/// The box round some matter, if there is any.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bounds(pub(super) Option<Region>);

fn is_blank(cells: &[f32]) -> bool {
    cells.iter().fold(0, |bits, cell| bits | cell.to_bits()) == 0
}

impl Bounds {
    /// Takes in `height` rows of cells that start at this corner. Of a full layer it reads only a few.
    pub(super) fn add_layer<'a>(
        &mut self,
        [x, y, z]: [usize; 3],
        height: usize,
        row: impl Fn(usize) -> &'a [f32],
    ) {
        let is_filled = |&at: &usize| !is_blank(row(at));
        let Some(top) = (0..height).find(is_filled) else { return };
        let bottom = (top + 1..height).rfind(is_filled).unwrap_or(top);
        let width = row(top).len();
        let (mut left, mut right) = (width, 0);
        for row in (top..bottom + 1).map(row) {
            if !is_blank(&row[..left]) {
                left = row.iter().take_while(|&&cell| cell == 0.0).count();
            }
            if !is_blank(&row[right..]) {
                right = width - row.iter().rev().take_while(|&&cell| cell == 0.0).count();
            }
            if (left, right) == (0, width) {
                break;
            }
        }
        self.add([x + left..x + right, y + top..y + bottom + 1, z..z + 1]);
    }

    /// Takes in a whole `region`.
    #[inline]
    pub(crate) fn add(&mut self, region: Region) {
        for (span, more) in self.0.get_or_insert(region.clone()).iter_mut().zip(region) {
            *span = span.start.min(more.start)..span.end.max(more.end);
        }
    }

    /// The box round the matter in one region of `cells`.
    pub(super) fn survey(grid: &Grid, cells: &[f32], [xs, ys, zs]: Region) -> Self {
        let mut bounds = Self::default();
        for [z, channel, _] in places([zs, 0..grid.channels, 0..1]) {
            let corner = [xs.start, ys.start, z];
            let layer = &cells[grid.index(channel, corner)..];
            bounds.add_layer(corner, ys.len(), |y| &layer[y * grid.sides[0]..][..xs.len()]);
        }
        bounds
    }
}
