//! A search in a folder, with a checkpoint to resume or merge it from.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use rotifer_sim::scene::{Registry, read_bytes};
use serde::{Deserialize, Serialize};

use super::exhibit::{self, GALLERY, TABLE};
use super::{Find, Parent, Progress, Record, Search, Settings, Summary, Tally};
use crate::job::{Folder, Job, MAX_FILE, inherit_legacy_link};
use crate::merge::{load_all, unfinished};
use crate::{Error, Shard};

const CHECKPOINT: &str = "archive.bin";
const OUTPUTS: [&str; 4] = [CHECKPOINT, TABLE, GALLERY, "find-*"];

/// Stored as postcard, and then the CRC-32 of that. A change to its fields is one of the job's format.
#[derive(Serialize, Deserialize)]
struct Checkpoint {
    budget: u64,
    tally: Tally,
    archive: Vec<Record>,
    parents: Vec<Parent>,
}

impl Checkpoint {
    fn read(folder: &Path) -> Result<Option<Self>, Error> {
        let path = folder.join(CHECKPOINT);
        if !path.exists() {
            return Ok(None);
        }
        let bytes = read_bytes(&path, MAX_FILE)?;
        let is_whole =
            |(body, sum): &(&[u8], &[u8; 4])| crc32fast::hash(body).to_le_bytes() == **sum;
        let read = bytes
            .split_last_chunk()
            .filter(is_whole)
            .and_then(|(body, _)| postcard::from_bytes(body).ok());
        read.map(Some).ok_or_else(|| Error::in_file(&path, "is damaged; remove it to start again"))
    }
}

/// A search that saves itself after every batch.
#[derive(Debug)]
pub struct Stored {
    search: Search,
    folder: Folder,
}

impl Search {
    /// Moves a new search into `folder`. If that holds a checkpoint of the same search, it goes on from
    /// there.
    ///
    /// # Errors
    ///
    /// If the folder cannot be written, holds other work, or has got further than the budget.
    pub fn stored_in(mut self, folder: &Path) -> Result<Stored, Error> {
        inherit_legacy_link(&mut self.bench.scene, folder);
        let job = Job::new("discover", &self.bench.scene, self.settings());
        let claimed = Folder::claim(folder, &job, &OUTPUTS, self.bench.scene.registry())?;
        if let Some(mut saved) = Checkpoint::read(folder)? {
            if saved.tally.tried > self.progress().budget {
                let problem = format_args!("holds a search with a larger budget, {}", saved.budget);
                return Err(Error::in_file(folder, problem));
            }
            self.parents = std::mem::take(&mut saved.parents);
            self.absorb(saved)?;
        }
        self.save(&claimed)?;
        Ok(Stored { search: self, folder: claimed })
    }

    fn save(&self, folder: &Folder) -> Result<(), Error> {
        let checkpoint = Checkpoint {
            budget: self.settings().budget,
            tally: self.tally.clone(),
            archive: self.archive.values().map(|find| find.record.clone()).collect(),
            parents: self.parents.clone(),
        };
        let mut bytes = postcard::to_vec(&checkpoint).expect("a vector takes any bytes");
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(folder.target(CHECKPOINT)?.write(|file| file.write_all(&bytes))?)
    }

    fn absorb(&mut self, Checkpoint { tally, archive, .. }: Checkpoint) -> Result<(), Error> {
        self.tally.tried += tally.tried;
        self.tally.steps += tally.steps;
        for (reason, count) in tally.rejected {
            *self.tally.rejected.entry(reason).or_default() += count;
        }
        for record in archive {
            let scene = self.bench.scene_of(&record.genes, record.creature.as_deref())?;
            self.offer(Find { record, scene, thumbnail: None });
        }
        Ok(())
    }
}

impl Stored {
    /// The search as it stands.
    pub fn search(&self) -> &Search {
        &self.search
    }

    /// Finishes the search, and calls `on_batch` after each checkpoint. Then writes each find's scene
    /// and picture, the table and the gallery. `None` if `cancel` was set on the way.
    ///
    /// # Errors
    ///
    /// If writing fails. The checkpoint before is then still whole.
    pub fn run(
        self,
        cancel: &AtomicBool,
        mut on_batch: impl FnMut(Progress),
    ) -> Result<Option<Summary>, Error> {
        let Self { mut search, folder } = self;
        while search.advance(cancel) {
            search.save(&folder)?;
            on_batch(search.progress());
        }
        if !search.progress().is_finished() {
            return Ok(None);
        }
        let summary = exhibit::write(search, &folder, &[&folder.path], cancel)?;
        summary.map(|summary| summary.search.save(&folder).map(|()| summary)).transpose()
    }
}

/// Keeps the best find of any island in each cell.
pub(crate) fn merge(
    job: &Job,
    shards: &[(Shard, &Path)],
    out: &Path,
    registry: &Registry,
) -> Result<Summary, Error> {
    let mut budget = None;
    let islands = load_all(shards, |shard, folder| {
        let saved = Checkpoint::read(folder)?.ok_or_else(|| unfinished(folder, "nothing tried"))?;
        let (tried, due) = (saved.tally.tried, shard.share_of(saved.budget));
        match *budget.get_or_insert(saved.budget) {
            usual if usual != saved.budget => Err(Error::in_file(
                folder,
                format_args!("its budget is {}, not {usual}", saved.budget),
            )),
            _ if tried < due => {
                Err(unfinished(folder, format_args!("{tried} of {due} candidates")))
            }
            _ if saved.archive.iter().any(|record| record.checks.is_none()) => {
                Err(unfinished(folder, "finds still to confirm"))
            }
            _ => Ok(saved),
        }
    })?;
    let settings = Settings { budget: budget.unwrap_or_default(), ..job.settings()? };
    let mut search = Search::new(&job.scene(registry)?, settings)?;
    islands.into_iter().try_for_each(|island| search.absorb(island))?;
    let job = job.clone().with("shard", format!("all {}", shards.len()));
    let folder = Folder::claim(out, &job, &OUTPUTS, registry)?;
    let islands: Vec<_> = shards.iter().map(|&(_, path)| path).collect();
    let summary = exhibit::write(search, &folder, &islands, &AtomicBool::new(false))?;
    Ok(summary.expect("nothing cancels it"))
}
