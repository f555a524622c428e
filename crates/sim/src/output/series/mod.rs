//! Outputs that grow during a run, and continue when it is resumed.
//!
//! A snapshot stores the length and checksum that each series file had when the snapshot was
//! written. Files are synced before the snapshot, so a file is never shorter than its [`Cursor`].

mod file;
mod layout;
mod log;
mod plot;
mod trajectory;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(super) use file::{SeriesFile, check_unlocked};
pub(super) use layout::SeriesLayout;
pub(super) use log::Log;
pub(super) use plot::Plot;
pub use plot::{MetricSamples, PlotOutput};
pub(super) use trajectory::Trajectory;

use crate::BackupHandler;

/// What a snapshot stores about the series that its run has written. Postcard stores the field order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SeriesState {
    pub(super) cursors: Cursors,
    pub(super) plot: Option<plot::PlotState>,
}

impl SeriesState {
    pub(crate) fn is_empty(&self) -> bool {
        self.cursors.is_empty() && self.plot.is_none()
    }
}

/// Keyed by [`SeriesLayout::compute_key`], so that a file may be renamed between runs.
pub(super) type Cursors = BTreeMap<u32, Cursor>;

/// Where a resumed run continues a series file.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Cursor {
    position: Position,
    /// The end of an [`EntryKind::Provisional`] entry that follows `position`.
    provisional_end: Option<Position>,
}

/// The end of an entry in a series file.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Position {
    /// In bytes from the start of the file.
    offset: u64,
    /// The CRC-32 of the bytes between the header and `offset`.
    checksum: u32,
    entry_count: u64,
    last_step: Option<u64>,
}

/// Why a step gets an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EntryKind {
    /// The run's first step, between two multiples of the interval. A continued series omits it.
    Initial,
    /// A multiple of the interval, or the last step of a completed run.
    Regular,
    /// The last step of an interrupted or failed run. A resumed run removes it.
    Provisional,
}

impl EntryKind {
    /// Returns whether a series whose last entry is at `last_step` takes this entry at `step`.
    pub(super) fn is_required(self, step: u64, last_step: Option<u64>) -> bool {
        last_step.is_none_or(|last_step| last_step < step && self != Self::Initial)
    }
}

/// The parameters of a run that starts from a saved world. Such a run discards no existing series:
/// it either continues the file or backs it up.
#[derive(Clone, Debug)]
pub(super) struct Resume {
    pub(super) cursors: Cursors,
    /// The last multiple of the entry interval before the run's first step.
    pub(super) previous_entry_step: u64,
    pub(super) on_backup: BackupHandler,
}
