//! The buffers and passes of `sort.wgsl`, which Particle Life and the field share.

use crate::program::{GROUP, Named, Pass, Program, groups};
use crate::{Error, Gpu};

pub(crate) const SOURCE: &str = include_str!("sort.wgsl");

/// The bins that a workgroup scans.
const BLOCK: u32 = 16 * GROUP;

/// Each block adds up the totals of those before it, which would grow dear with more bins than this.
const MAX_BINS: u32 = 1 << 26;

#[derive(Clone, Debug)]
pub(crate) struct Sorter {
    /// The bins in a row.
    pub(crate) columns: u32,
    pub(crate) bins: u32,
    pub(crate) starts: wgpu::Buffer,
    counts: wgpu::Buffer,
    block_totals: wgpu::Buffer,
    tickets: wgpu::Buffer,
    entries: wgpu::Buffer,
}

impl Sorter {
    /// The bins in each of `rows`: about one for each particle, so that an empty world costs
    /// little, and no more than are `useful`.
    pub(crate) fn columns(capacity: u32, rows: u32, useful: f64) -> u32 {
        (capacity.clamp(1 << 14, MAX_BINS) / rows).min(useful as u32).max(1)
    }

    pub(crate) fn new(gpu: &Gpu, capacity: u32, rows: u32, columns: u32) -> Result<Self, Error> {
        let bins = rows * columns;
        let words = |what, count: u32| gpu.storage(what, 4 * u64::from(count));
        Ok(Self {
            columns,
            bins,
            starts: words("bins", blocks(bins) * BLOCK)?,
            counts: words("bins", blocks(bins) * BLOCK)?,
            block_totals: words("bins", blocks(bins))?,
            tickets: words("particles", capacity)?,
            entries: words("particles", 4 * capacity)?,
        })
    }

    pub(crate) fn fits(&self, rows: u32, columns: u32) -> bool {
        (self.columns, self.bins) == (columns, rows * columns)
    }

    /// The passes that sort the first `slots` slots. `program` includes [`SOURCE`].
    pub(crate) fn passes(
        &self,
        program: &Program<'_>,
        slots: u32,
        buffers: &Named<'_>,
    ) -> Result<Vec<Pass>, Error> {
        let own = [
            ("counters", &self.counts),
            ("counts", &self.counts),
            ("new_starts", &self.starts),
            ("starts", &self.starts),
            ("block_totals", &self.block_totals),
            ("tickets", &self.tickets),
            ("entries", &self.entries),
        ];
        let (buffers, particles, blocks) =
            ([&own, buffers].concat(), groups(slots), blocks(self.bins));
        let passes = [
            ("count", particles),
            ("total_blocks", blocks),
            ("scan", blocks),
            ("scatter", particles),
            ("rank", particles),
        ];
        passes.into_iter().map(|(entry, groups)| program.pass(entry, groups, &buffers)).collect()
    }
}

/// One more start than bins marks the end of the last.
fn blocks(bins: u32) -> u32 {
    (bins + 1).div_ceil(BLOCK)
}

/// The slots to make for `needed` particles of `bytes` each, when a brush has outgrown the buffers.
pub(crate) fn roomy(gpu: &Gpu, needed: u32, bytes: u64) -> u32 {
    let most = (gpu.buffer_limit() / bytes) as u32;
    (needed + needed / 4 + 1024).min(most).max(needed)
}
