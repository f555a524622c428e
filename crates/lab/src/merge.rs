//! Joining the shards of a sweep or a search.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use rotifer_sim::scene::Registry;

use crate::job::Job;
use crate::{Error, Shard, search, sweep};

/// The most missing shards that an error lists.
const LISTED: usize = 20;

/// What [`merge`] made. It displays as a short report.
#[derive(Debug)]
pub enum Merged {
    /// A sweep, equal to one that was never sharded.
    Sweep(sweep::Summary),
    /// A search with the best find of any island in each cell.
    Search(search::Summary),
}

impl fmt::Display for Merged {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sweep(summary) => summary.fmt(formatter),
            Self::Search(summary) => summary.fmt(formatter),
        }
    }
}

/// Joins the `folders` of all the shards of one job, and writes its outputs into `out`. A folder of
/// shards stands for them all.
///
/// # Errors
///
/// If shards are missing, unfinished, given twice or of another job, which the error lists, or if
/// writing fails.
pub fn merge(folders: &[PathBuf], out: &Path, registry: &Registry) -> Result<Merged, Error> {
    let folders: Vec<_> = folders.iter().flat_map(|folder| shards_in(folder, out)).collect();
    let mut first: Option<(Job, u64, &Path)> = None;
    let (mut shards, mut problems) = (BTreeMap::<u64, &Path>::new(), Vec::new());
    for folder in &folders {
        let mut admit = || {
            let job = Job::read(folder)?;
            let refuse = |problem: String| Err(Error::in_file(folder, problem));
            let Ok(shard) = job.text("shard").parse::<Shard>() else {
                return refuse("is no shard, but the result of a merge".into());
            };
            let whole = job.with("shard", Shard::WHOLE.to_string());
            let (model, count, place) = first.get_or_insert((whole.clone(), shard.count, folder));
            let split =
                (shard.count != *count).then(|| format!("it is shard {shard}, not one of {count}"));
            if let Some(difference) = model.difference(&whole, registry).or(split) {
                return refuse(format!("does not match {}: {difference}", place.display()));
            }
            match shards.insert(shard.index, folder) {
                Some(twin) => refuse(format!("is shard {shard}, and so is {}", twin.display())),
                None => Ok(()),
            }
        };
        problems.extend(admit().err().map(|problem| problem.to_string()));
    }
    let count = first.as_ref().map_or(0, |(_, count, _)| *count);
    let missing: Vec<_> = (0..count).filter(|index| !shards.contains_key(index)).collect();
    if !missing.is_empty() {
        let mut names: Vec<_> =
            missing.iter().take(LISTED).map(|i| format!("{i}/{count}")).collect();
        names.extend(
            (missing.len() > LISTED).then(|| format!("and {} more", missing.len() - LISTED)),
        );
        problems.push(format!("missing: {}", names.join(", ")));
    }
    let shards: Vec<_> =
        shards.into_iter().map(|(index, path)| (Shard { index, count }, path)).collect();
    match first {
        Some((job, ..)) if problems.is_empty() && job.text("command") == sweep::COMMAND => {
            sweep::merge(&job, &shards, out, registry).map(Merged::Sweep)
        }
        Some((job, ..)) if problems.is_empty() => {
            search::merge(&job, &shards, out, registry).map(Merged::Search)
        }
        _ => Err(refusal(&problems)),
    }
}

/// The folder itself or, if only folders within it hold jobs, all of those but earlier merges.
fn shards_in(folder: &Path, out: &Path) -> Vec<PathBuf> {
    let (entries, out) =
        (fs::read_dir(folder).into_iter().flatten().flatten(), out.canonicalize().ok());
    let is_input = |path: &PathBuf| Job::is_in(path) && path.canonicalize().ok() != out;
    let is_part = |job: Job| job.text("shard").parse().is_ok_and(|shard: Shard| shard.count > 1);
    let is_whole = |path: &PathBuf| Job::read(path).is_ok_and(|job| !is_part(job));
    let (whole, parts): (Vec<_>, Vec<_>) =
        entries.map(|entry| entry.path()).filter(is_input).partition(is_whole);
    let mut within = if parts.is_empty() { whole } else { parts };
    within.sort();
    if within.is_empty() || Job::is_in(folder) { vec![folder.into()] } else { within }
}

/// What `load` makes of every shard, or else all that is wrong with them.
pub(crate) fn load_all<T>(
    shards: &[(Shard, &Path)],
    mut load: impl FnMut(Shard, &Path) -> Result<T, Error>,
) -> Result<Vec<T>, Error> {
    let (mut all, mut problems) = (Vec::new(), Vec::new());
    for &(shard, folder) in shards {
        match load(shard, folder) {
            Ok(one) => all.push(one),
            Err(problem) => problems.push(problem.to_string()),
        }
    }
    if problems.is_empty() { Ok(all) } else { Err(refusal(&problems)) }
}

pub(crate) fn unfinished(folder: &Path, progress: impl fmt::Display) -> Error {
    Error::in_file(folder, format_args!("is unfinished, with {progress}; run it again to resume"))
}

fn refusal(problems: &[String]) -> Error {
    Error::input(format_args!("the shards cannot be merged:\n  {}", problems.join("\n  ")))
}
