use alloc::format;
use core::fmt::Display;
use core::ops::Range;

use crate::Error;
use crate::error::check;

/// The most cells in one channel: 16,384², or about 645³.
pub const MAX_CELLS: usize = 1 << 28;
/// The most cells in all channels together.
pub const MAX_VALUES: usize = 1 << 30;
/// The most cells along one side.
pub const MAX_SIDE: usize = 1 << 20;
/// The most channels.
pub const MAX_CHANNELS: usize = 16;

/// A box of cells: a range of x, of y and of z.
pub(crate) type Region = [Range<usize>; 3];

/// The checked shape of a block of cells, stored as `[channel][z][y][x]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Grid {
    /// Width, height and depth, which is 1 in 2D.
    pub(crate) sides: [usize; 3],
    pub(crate) dimensions: usize,
    pub(crate) channels: usize,
}

impl Grid {
    pub(crate) fn new(key: &str, size: &[usize], channels: usize) -> Result<Self, Error> {
        let refuse = |allowed: &dyn Display| Error::invalid(key, format!("{size:?}"), allowed);
        if !matches!(size.len(), 2 | 3) {
            return Err(refuse(&"[width, height] or [width, height, depth]"));
        }
        check("rules.channels", channels, 1..=MAX_CHANNELS)?;
        let limit = MAX_CELLS.min(MAX_VALUES / channels);
        if size.iter().fold(1_usize, |cells, &side| cells.saturating_mul(side)) > limit {
            return Err(refuse(&format_args!("within the limit of {limit} cells")));
        }
        let mut sides = [1; 3];
        for (axis, &side) in size.iter().enumerate() {
            check(format_args!("{key}[{axis}]"), side, 1..=MAX_SIDE)?;
            sides[axis] = side;
        }
        Ok(Self { sides, dimensions: size.len(), channels })
    }

    pub(crate) fn size(&self) -> &[usize] {
        &self.sides[..self.dimensions]
    }

    /// Cells in one channel.
    pub(crate) fn cells(&self) -> usize {
        self.sides.iter().product()
    }

    /// Cells in all channels.
    pub(crate) fn values(&self) -> usize {
        self.cells() * self.channels
    }

    pub(crate) fn index(&self, channel: usize, [x, y, z]: [usize; 3]) -> usize {
        ((channel * self.sides[2] + z) * self.sides[1] + y) * self.sides[0] + x
    }

    /// The index of a place that may lie any number of turns round the torus.
    pub(crate) fn wrapped_index(&self, channel: usize, place: [isize; 3]) -> usize {
        self.index(channel, [0, 1, 2].map(|axis| wrap(place[axis], self.sides[axis])))
    }

    pub(crate) fn region(&self) -> Region {
        self.sides.map(|side| 0..side)
    }

    /// Every place of one channel, in storage order.
    pub(crate) fn places(&self) -> impl Iterator<Item = [usize; 3]> + use<> {
        places(self.region())
    }

    /// The rows of a region, in storage order: each one's y, z and channel, and where it is stored.
    pub(crate) fn rows(
        &self,
        [xs, ys, zs]: &Region,
    ) -> impl Iterator<Item = ([usize; 3], Range<usize>)> + use<> {
        let (grid, xs) = (*self, xs.clone());
        places([ys.clone(), zs.clone(), 0..self.channels]).map(move |row @ [y, z, channel]| {
            let start = grid.index(channel, [xs.start, y, z]);
            (row, start..start + xs.len())
        })
    }

    /// Refuses cells of the wrong number, or outside 0 to `most`.
    pub(crate) fn check_cells(&self, cells: &[f32], most: f32) -> Result<(), Error> {
        if cells.len() != self.values() {
            let (values, channels, size) = (self.values(), self.channels, self.size());
            let allowed = format!("{values}, for {channels} channel(s) of size {size:?}");
            return Err(Error::invalid("the number of cells", cells.len(), allowed));
        }
        let Some(index) = cells.iter().position(|cell| !(0.0..=most).contains(cell)) else {
            return Ok(());
        };
        let [width, height, depth] = self.sides;
        let place = [index % width, index / width % height, index / width / height % depth];
        let (place, channel) = (&place[..self.dimensions], index / self.cells());
        check(format_args!("the cell at {place:?} of channel {channel}"), cells[index], 0.0..=most)
    }
}

/// Every place in a box, with x changing fastest.
pub(crate) fn places<T: Copy>([xs, ys, zs]: [Range<T>; 3]) -> impl Iterator<Item = [T; 3]>
where
    Range<T>: Iterator<Item = T>,
{
    zs.flat_map(move |z| {
        let xs = xs.clone();
        ys.clone().flat_map(move |y| xs.clone().map(move |x| [x, y, z]))
    })
}

/// Where `coordinate` falls on a ring of `side` cells.
#[inline(always)]
pub(crate) fn wrap(coordinate: isize, side: usize) -> usize {
    // Dividing is slow, and seldom needed.
    if (coordinate as usize) < side {
        coordinate as usize
    } else {
        coordinate.rem_euclid(side as isize) as usize
    }
}

/// The shortest way round a ring of `side` cells that comes to `difference`.
pub(crate) fn shortest(difference: f64, side: usize) -> f64 {
    difference - side as f64 * libm::floor(difference / side as f64 + 0.5)
}

/// Eight sums side by side, because each addition of a single sum waits for the last.
#[inline(always)]
pub(crate) fn sum(cells: &[f32]) -> f64 {
    let (mut sums, (runs, rest)) = ([0.0; 8], cells.as_chunks::<8>());
    for run in runs {
        sums.iter_mut().zip(run).for_each(|(sum, &cell)| *sum += f64::from(cell));
    }
    sums.into_iter().chain(rest.iter().map(|&cell| cell.into())).sum()
}

/// The greatest of some values that are not negative, or 0. Their bits have the same order.
#[inline(always)]
pub(crate) fn peak(values: impl IntoIterator<Item = f32>) -> f32 {
    f32::from_bits(values.into_iter().fold(0, |most, value| most.max(value.to_bits() as i32)) as u32)
}
