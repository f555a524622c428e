//! What a search keeps.

use std::cmp::Ordering;
use std::sync::Arc;

use rotifer_sim::Image;
use rotifer_sim::scene::Scene;
use serde::{Deserialize, Serialize};

use crate::Readings;

/// The best world in one cell of the archive.
#[derive(Clone, Debug)]
pub struct Find {
    pub(super) record: Record,
    pub(super) scene: Scene,
    pub(super) thumbnail: Option<Arc<Image>>,
}

/// The part of a find that is saved. Its scene follows from that.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) number: u64,
    pub(super) cell: Vec<usize>,
    /// How many candidates have landed in its cell.
    pub(super) visits: usize,
    pub(super) score: f64,
    pub(super) readings: Readings,
    pub(super) genes: Vec<f64>,
    pub(super) creature: Option<Vec<String>>,
    pub(super) checks: Option<Vec<Check>>,
}

impl Record {
    /// The higher score comes first, and of equal ones the earlier.
    pub(super) fn rank(&self, other: &Self) -> Ordering {
        other.score.total_cmp(&self.score).then(self.number.cmp(&other.number))
    }
}

/// Another run of a find, to see whether it was luck.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    /// What was changed, as `KEY=VALUE`.
    pub change: String,
    /// How long it was run.
    pub steps: u64,
    /// Why it did not hold, if it did not.
    pub fault: Option<String>,
}

impl Find {
    /// Which candidate it was. No other find has this number, on any island.
    pub fn number(&self) -> u64 {
        self.record.number
    }

    /// The stem of its files.
    pub fn name(&self) -> String {
        format!("find-{:04}", self.number())
    }

    /// Its bin along each axis.
    pub fn cell(&self) -> &[usize] {
        &self.record.cell
    }

    /// Its score.
    pub fn score(&self) -> f64 {
        self.record.score
    }

    /// What was measured at the end of its run.
    pub fn readings(&self) -> &Readings {
        &self.record.readings
    }

    /// Its world, at the start of that run.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// A picture of the run's end, if the search was [asked for them](super::Search::with_thumbnails).
    pub fn thumbnail(&self) -> Option<&Image> {
        self.thumbnail.as_deref()
    }

    /// The runs that confirm it, once they are done.
    pub fn checks(&self) -> Option<&[Check]> {
        self.record.checks.as_deref()
    }

    /// Whether it held in all of those.
    pub fn held(&self) -> Option<bool> {
        Some(self.checks()?.iter().all(|check| check.fault.is_none()))
    }

    /// The runs in which it did not hold, in words.
    pub fn faults(&self) -> String {
        let fault = |check: &Check| Some(format!("{}: {}", check.change, check.fault.as_ref()?));
        self.checks().into_iter().flatten().filter_map(fault).collect::<Vec<_>>().join("; ")
    }
}
