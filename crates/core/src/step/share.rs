//! Cuts the slots into shares, and adds the shares' sums up again.

use alloc::vec::Vec;
use core::ops::Range;

use rotifer_hash::{Index, LANES};

/// A share is this part of the slots still left, so the last ones are small and threads end together.
const PARTS_OF_THE_REST: usize = 8;
const LEAST_SLOTS: usize = 256;
/// A share has at most this many slots, or a 64th of all if that is more.
const MOST_SLOTS: usize = 4096;
/// A share reaches at most this many slots for each of its own, which bounds the memory for sums.
const MOST_REACH: usize = 8;

/// The slots whose pairs with later slots one thread takes at a time.
#[derive(Clone, Debug)]
pub(super) struct Share {
    pub(super) slots: Range<usize>,
    /// The slots that it has sums for, side by side.
    reach: [Range<usize>; 2],
    first_sum: usize,
}

impl Share {
    /// The number of its sums, in whole vectors.
    pub(super) fn room(&self) -> usize {
        (self.reach[0].len() + self.reach[1].len()).next_multiple_of(LANES)
    }

    /// The function from a slot within reach to the place of its sum.
    #[inline(always)]
    pub(super) fn places(&self) -> impl Fn(u32) -> u32 + Copy + use<> {
        let [Range { start, end }, Range { start: far, .. }] = self.reach;
        let [start, end, far_start] = [start, end, start + (far - end)].map(|slot| slot as u32);
        #[inline(always)]
        move |slot| {
            slot.wrapping_sub(core::hint::select_unpredictable(slot < end, start, far_start))
        }
    }
}

pub(super) struct Shares<const D: usize> {
    shares: Vec<Share>,
    sums: [Vec<f32>; D],
}

impl<const D: usize> Default for Shares<D> {
    fn default() -> Self {
        Self { shares: Vec::new(), sums: core::array::from_fn(|_| Vec::new()) }
    }
}

impl<const D: usize> Shares<D> {
    /// Cuts the index's slots anew, and gives each share with the room for its sums.
    pub(super) fn divide(
        &mut self,
        index: &Index<D>,
    ) -> impl Iterator<Item = (&Share, [&mut [f32]; D])> {
        self.shares.clear();
        let (count, mut start, mut first_sum) = (index.len(), 0, 0);
        while start < count {
            let reach: usize = index.reach(start..start + 1).iter().map(Range::len).sum();
            let wanted = ((count - start) / PARTS_OF_THE_REST).min(MOST_SLOTS.max(count / 64));
            let size = wanted.max(LEAST_SLOTS).max(reach / MOST_REACH).next_multiple_of(LANES);
            let slots = start..count.min(start + size);
            let share = Share { reach: index.reach(slots.clone()), slots, first_sum };
            (start, first_sum) = (share.slots.end, first_sum + share.room());
            self.shares.push(share);
        }
        for sums in self.sums.iter_mut().filter(|sums| sums.len() < first_sum) {
            // With some to spare, as the next step's need will differ a little.
            *sums = Vec::new();
            *sums = alloc::vec![0.0; first_sum + first_sum / 4];
        }
        let mut rest = self.sums.each_mut().map(Vec::as_mut_slice);
        self.shares.iter().map(move |share| {
            let sums = rest.each_mut().map(|rest| rest.split_off_mut(..share.room()));
            (share, sums.map(Option::unwrap_or_default))
        })
    }

    /// Adds to `totals` what all shares found along one axis for the slots from `first` on.
    #[inline(always)]
    pub(super) fn add_up(&self, axis: usize, first: usize, totals: &mut [f32]) {
        let last = first + totals.len();
        for share in self.shares.iter().take_while(|share| share.slots.start < last) {
            for reach in &share.reach {
                let (start, end) = (reach.start.max(first), reach.end.min(last));
                if start < end {
                    let sums =
                        &self.sums[axis][share.first_sum + share.places()(start as u32) as usize..];
                    for (total, sum) in totals[start - first..end - first].iter_mut().zip(sums) {
                        *total += sum;
                    }
                }
            }
        }
    }
}
