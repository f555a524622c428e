//! Deals jobs to threads in one stretch each. Pass after pass, a thread then gets the same part of the
//! data. Where cores share no cache, dealing them one by one can cost all that a second thread gains.

use core::iter::Fuse;
use core::ops::Range;

/// The jobs that are dealt at a time. Beyond that many, the data outgrows the caches anyway.
const WINDOW: usize = 256;
const MOST_STRETCHES: usize = 64;

pub(crate) struct Queues<I: Iterator> {
    rest: Fuse<I>,
    window: [Option<I::Item>; WINDOW],
    stretches: [Range<usize>; MOST_STRETCHES],
    count: usize,
}

impl<I: Iterator> Queues<I> {
    pub(crate) fn new(jobs: I, threads: usize) -> Self {
        Self {
            rest: jobs.fuse(),
            window: [const { None }; _],
            stretches: [const { 0..0 }; _],
            count: threads.min(MOST_STRETCHES),
        }
    }

    /// The next job of the thread's own stretch, or else the last of the longest.
    pub(crate) fn take(&mut self, thread: usize) -> Option<I::Item> {
        let (count, stretches) = (self.count, &mut self.stretches[..self.count]);
        if stretches.iter().all(Range::is_empty) {
            let slots = self.window.iter_mut().zip(&mut self.rest);
            let dealt = slots.fold(0, |dealt, (slot, job)| {
                *slot = Some(job);
                dealt + 1
            });
            for (index, stretch) in stretches.iter_mut().enumerate() {
                *stretch = index * dealt / count..(index + 1) * dealt / count;
            }
        }
        let own = stretches[thread % count].next();
        let index = own.or_else(|| stretches.iter_mut().max_by_key(|rest| rest.len())?.next_back());
        self.window[index?].take()
    }
}
