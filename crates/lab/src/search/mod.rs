//! A quality-diversity search (MAP-Elites) over the rules round a scene.
//!
//! The archive is a grid laid out by behaviour, and each cell keeps the best world that has landed in
//! it. A [`Search`] takes one batch at a time: first of candidates, then of the runs that confirm its
//! finds. The archive depends on the scene and the [`Settings`] alone.
//!
//! ```
//! use std::sync::atomic::AtomicBool;
//!
//! use rotifer_lab::search::{Search, Settings};
//! use rotifer_sim::scene::{Draft, Registry};
//!
//! let scene = Draft::preset("orbium")?.scene(&[], &Registry::default())?;
//! let settings = Settings { budget: 2, steps: 120, ..Settings::more_like(&scene) };
//! let mut search = Search::new(&scene, settings)?.with_thumbnails(160);
//!
//! // Another thread can set this, which abandons the batch.
//! let cancel = AtomicBool::new(false);
//! while search.advance(&cancel) {}
//!
//! assert!(search.progress().is_finished());
//! let best = search.finds()[0];
//! assert!(best.readings().get("pace") > 0.3 && best.thumbnail().is_some());
//! assert!(best.scene().share_code()?.starts_with("rot1-"));
//! # Ok::<(), rotifer_lab::Error>(())
//! ```

mod breed;
mod exhibit;
mod experiment;
mod find;
mod gallery;
mod gates;
mod kind;
mod nursery;
mod settings;
mod space;
mod store;
mod trial;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use rotifer_sim::scene::Scene;
use serde::{Deserialize, Serialize};

use breed::Parent;
pub use exhibit::Summary;
pub(crate) use experiment::EXPERIMENTS;
use find::Record;
pub use find::{Check, Find};
use gates::{EXTINCTION, FLOOD};
pub use settings::{Axis, Settings};
pub use space::Range;
pub use store::Stored;
pub(crate) use store::merge;
use trial::{Bench, Stop};

use crate::Error;
use crate::watch::Meter;
use crate::workers::run_each;

/// A search at any point on its way. A clone goes on in the same way.
#[derive(Clone, Debug)]
pub struct Search {
    bench: Bench,
    tally: Tally,
    archive: BTreeMap<Vec<usize>, Find>,
    /// The archive as it was when the present batch began. A budget that ends within a batch can then
    /// be raised without changing what is found.
    parents: Vec<Parent>,
    thumbnail_side: Option<usize>,
    stepping: Duration,
}

/// What has become of the candidates so far.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// How many have been tried.
    pub tried: u64,
    /// The steps that they took together.
    pub steps: u64,
    /// How many were rejected, by the reason.
    pub rejected: BTreeMap<String, u64>,
}

/// Lists the rejections.
impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all: Vec<_> =
            self.rejected.iter().map(|(why, count)| format!("{why} {count}")).collect();
        formatter.write_str(&if all.is_empty() { "none".into() } else { all.join(", ") })
    }
}

/// How far a search has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The candidates that have been tried.
    pub tried: u64,
    /// The candidates that this island is to try.
    pub budget: u64,
    /// The filled cells.
    pub finds: usize,
    /// The finds whose confirming runs are done, whether they held or not.
    pub checked: usize,
}

impl Progress {
    /// Whether nothing is left to do.
    pub fn is_finished(self) -> bool {
        self.tried >= self.budget && self.checked == self.finds
    }
}

impl Search {
    /// A search that has tried nothing yet. It starts from the rules that the scene's edits end at.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, or names a key or a metric that the scene lacks.
    pub fn new(scene: &Scene, settings: Settings) -> Result<Self, Error> {
        let (tally, archive, parents, stepping) = Default::default();
        let bench = Bench::new(scene, settings)?;
        Ok(Self { bench, tally, archive, parents, thumbnail_side: None, stepping })
    }

    /// Gives each new find a thumbnail whose longer side has this many pixels.
    #[must_use]
    pub fn with_thumbnails(self, side: usize) -> Self {
        Self { thumbnail_side: Some(side), ..self }
    }

    /// Does one batch, on as many threads as rayon's current pool has. Returns false, and has changed
    /// nothing, if the search was finished or `cancel` was set on the way.
    pub fn advance(&mut self, cancel: &AtomicBool) -> bool {
        match self.progress() {
            progress if progress.is_finished() => None,
            Progress { tried, budget, .. } if tried < budget => self.explore(budget, cancel),
            _ => self.confirm(cancel),
        }
        .is_some()
    }

    fn explore(&mut self, budget: u64, cancel: &AtomicBool) -> Option<()> {
        let (first, batch) = (self.tally.tried, self.bench.settings.batch);
        let last = (first + 1).next_multiple_of(batch).min(budget);
        let candidates = self.bench.breed(first..last, &self.parents);
        let (results, steps) = self.share(&candidates, cancel, |search, candidate, meter| {
            match search.bench.try_out(candidate, meter) {
                Ok((record, simulation)) => {
                    let side = search.thumbnail_side.filter(|_| search.has_place_for(&record));
                    let thumbnail = side.map(|side| trial::portrait(&simulation, side).into());
                    Some(Ok(Find { record, scene: simulation.scene().clone(), thumbnail }))
                }
                Err(Stop::Rejected(reason)) => Some(Err(reason)),
                Err(Stop::Cancelled) => None,
            }
        })?;
        for result in results {
            match result {
                Ok(find) => self.offer(find),
                Err(reason) => *self.tally.rejected.entry(reason.into()).or_default() += 1,
            }
        }
        (self.tally.tried, self.tally.steps) = (last, self.tally.steps + steps);
        if last.is_multiple_of(batch) {
            self.parents = self.archive.values().map(|find| find.record.clone().into()).collect();
        }
        Some(())
    }

    fn confirm(&mut self, cancel: &AtomicBool) -> Option<()> {
        let ways = self.bench.checks_per_find();
        let unchecked = self.finds().into_iter().filter(|find| find.checks().is_none());
        let chosen = unchecked.take(self.bench.settings.batch.div_ceil(ways) as usize);
        let cells: Vec<_> = chosen.map(|find| find.cell().to_vec()).collect();
        // The longest runs go first, so that no thread is left alone with one.
        let jobs: Vec<_> =
            (0..ways).rev().flat_map(|way| cells.iter().map(move |c| (c, way))).collect();
        let (checks, _) = self.share(&jobs, cancel, |search, &(cell, way), meter| {
            let Find { record, scene, .. } = &search.archive[cell];
            search.bench.check(record, scene, way, meter)
        })?;
        for ((cell, _), check) in jobs.into_iter().zip(checks).rev() {
            self.archive.get_mut(cell)?.record.checks.get_or_insert_default().push(check);
        }
        Some(())
    }

    /// The results of all the jobs and the steps that they took, unless one was cancelled.
    fn share<J: Sync, R: Send>(
        &mut self,
        jobs: &[J],
        cancel: &AtomicBool,
        run: impl Fn(&Self, &J, &mut Meter<'_>) -> Option<R> + Sync,
    ) -> Option<(Vec<R>, u64)> {
        let done = run_each(jobs, |job| {
            let mut meter = Meter::new(cancel);
            meter.may_go_on().ok()?;
            Some((run(self, job, &mut meter)?, meter))
        });
        let (mut results, mut steps) = (Vec::new(), 0);
        for (result, meter) in done.into_iter().collect::<Option<Vec<_>>>()? {
            results.push(result);
            steps += meter.steps;
            self.stepping += meter.stepping;
        }
        Some((results, steps))
    }

    fn has_place_for(&self, record: &Record) -> bool {
        self.archive.get(&record.cell).is_none_or(|holder| record.rank(&holder.record).is_lt())
    }

    fn offer(&mut self, mut find: Find) {
        if let Some(holder) = self.archive.get_mut(&find.record.cell) {
            holder.record.visits += find.record.visits;
            find.record.visits = holder.record.visits;
        }
        if self.has_place_for(&find.record) {
            self.archive.insert(find.record.cell.clone(), find);
        }
    }

    /// The holder of each filled cell, the highest score first.
    pub fn finds(&self) -> Vec<&Find> {
        let mut finds: Vec<_> = self.archive.values().collect();
        finds.sort_by(|a, b| a.record.rank(&b.record));
        finds
    }

    /// How far it has come.
    pub fn progress(&self) -> Progress {
        Progress {
            tried: self.tally.tried,
            budget: self.bench.settings.shard.share_of(self.bench.settings.budget),
            finds: self.archive.len(),
            checked: self.archive.values().filter(|find| find.checks().is_some()).count(),
        }
    }

    /// What has become of the candidates.
    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    /// The rule that has rejected the most candidates, of those that it would help to allow. Lenia's
    /// dish always discards what dies or fills it.
    pub fn strictest_rule(&self) -> Option<&'static str> {
        let rules = self.bench.gates().filter(|gate| ![EXTINCTION, FLOOD].contains(&gate.name));
        let counted =
            rules.filter_map(|gate| Some((self.tally.rejected.get(gate.name)?, gate.name)));
        counted.max().map(|(_, name)| name)
    }

    /// What it was started with.
    pub fn settings(&self) -> &Settings {
        &self.bench.settings
    }

    /// The time that stepping has taken since it was opened, added up over the threads.
    pub fn stepping_time(&self) -> Duration {
        self.stepping
    }
}
