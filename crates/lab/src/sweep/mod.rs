//! Runs of one scene with every combination of some values and seeds, to one table and one plot.
//!
//! ```
//! use std::sync::atomic::AtomicBool;
//!
//! use rotifer_lab::sweep::{Settings, Sweep};
//! use rotifer_sim::scene::{Draft, Registry};
//!
//! let scene = Draft::preset("orbium")?.scene(&[], &Registry::default())?;
//! let vary = vec!["rules.kernels[0].sigma=0.01,0.015,-1".parse()?];
//! let settings = Settings { vary, seeds: 1, steps: 100, ..Settings::for_scene(&scene) };
//!
//! # let folder = tempfile::tempdir().unwrap();
//! let sweep = Sweep::open(&scene, settings, folder.path())?;
//! let summary = sweep.run(&AtomicBool::new(false), || {})?.expect("nothing cancels it");
//! assert_eq!((summary.rows, summary.failures.len()), (3, 1));
//! # Ok::<(), rotifer_lab::Error>(())
//! ```

mod initial_edits;
mod journal;
mod picture;
mod results;
mod start_files;
mod vary;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use rotifer_sim::scene::{self, MAX_STEP, Scene, System, read_text};
use rotifer_sim::{Simulation, Source};
use serde::{Deserialize, Serialize};

use initial_edits::resolve_initial_edits;
use journal::{JOURNAL, Journal, Row, Rows};
pub use results::Summary;
pub(crate) use results::merge;
use start_files::{StartFiles, set_missing_checksum};
pub use vary::Vary;

use crate::error::check;
use crate::job::{Folder, Job, MAX_FILE, inherit_legacy_link};
use crate::outputs::{OutputWriter, compute_file_checksum};
use crate::watch::{Halt, Meter, RECOVERY};
use crate::workers::run_each;
use crate::{Error, Formula, Readings, Shard, keys};

pub(crate) const COMMAND: &str = "sweep";
const OUTPUTS: [&str; 5] = [JOURNAL, results::TABLE, results::PLOT, results::PLOTTED, SCENES];
/// The folder for the scenes that have no short share code.
const SCENES: &str = "scenes";
const MOST_ROWS: u64 = 1_000_000;
/// A longer share code would be cut short by a spreadsheet or a shell.
const LONGEST_CODE: usize = 4000;
/// How many combinations are looked at to find one that is valid.
const SAMPLES: u64 = 500;
/// A prime above any count of values, so that the samples never keep to one value of a key.
const SAMPLE_STRIDE: u64 = 2_654_435_761;

/// With a scene, these decide all of a sweep's table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    /// The keys and their values. The first changes slowest from row to row.
    pub vary: Vec<Vary>,
    /// How many seeds each combination gets, counting up from the scene's.
    pub seeds: u64,
    /// How long each row runs.
    pub steps: u64,
    /// Whether to measure `recovery` too, which takes further steps.
    pub recovery: bool,
    /// What the plot shows. It can change after the rows have been run.
    #[serde(skip_serializing)]
    pub plot: Formula,
    /// Which rows to run: every Nth.
    pub shard: Shard,
}

impl Settings {
    /// The usual ones for a scene of this kind, with nothing to vary yet.
    pub fn for_scene(scene: &Scene) -> Self {
        let plot = match scene.system {
            System::Particles(_) => "clusters",
            System::Lenia(_) => "mass",
            System::Field(_) => "chaser_share",
        };
        let plot = plot.parse().expect("a name is a formula");
        Self { vary: Vec::new(), seeds: 3, steps: 900, recovery: false, plot, shard: Shard::WHOLE }
    }

    /// The rows of all shards together.
    fn rows(&self) -> u64 {
        self.vary.iter().fold(self.seeds, |rows, vary| rows.saturating_mul(vary.count() as u64))
    }

    fn own_rows(&self) -> impl Iterator<Item = u64> {
        (0..self.shard.share_of(self.rows())).map(|place| self.shard.item(place))
    }

    /// Which of its values each key has in a row.
    fn places(&self, row: u64) -> Vec<usize> {
        let mut rest = (row / self.seeds) as usize;
        let place = |vary: &Vary| {
            let place = rest % vary.count();
            rest /= vary.count();
            place
        };
        let mut places: Vec<_> = self.vary.iter().rev().map(place).collect();
        places.reverse();
        places
    }

    fn seed(&self, scene: &Scene, row: u64) -> u64 {
        scene.seed.wrapping_add(row % self.seeds)
    }

    fn scene(&self, scene: &Scene, row: u64) -> Result<Scene, scene::Error> {
        let values: Vec<_> =
            self.vary.iter().zip(self.places(row)).map(|(vary, place)| vary.at(place)).collect();
        // The seed comes afterwards, so that no rules are drawn from it.
        let mut varied = scene.with(&values)?;
        varied.seed = self.seed(scene, row);
        Ok(varied)
    }

    fn check_size(&self) -> Result<(), Error> {
        check("the number of keys to vary", self.vary.len(), 1..=64)?;
        check("the number of seeds", self.seeds, 1..=MOST_ROWS)?;
        if self.rows() > MOST_ROWS {
            let counts: Vec<_> = self.vary.iter().map(|vary| vary.count().to_string()).collect();
            return Err(Error::input(format_args!(
                "the number of rows must be at most {MOST_ROWS}, but is {} values × {} seeds",
                counts.join(" × "),
                self.seeds
            )));
        }
        check("the steps", self.steps, 0..=MAX_STEP)
    }

    fn check(&self, scene: &Scene) -> Result<(), Error> {
        let varied: Vec<_> = self.vary.iter().map(Vary::key).collect();
        if varied.iter().any(|key| key == "seed") {
            return Err(scene::Error::at("seed", "is varied by the number of seeds").into());
        }
        keys::check_order(&varied)?;
        varied.iter().try_for_each(|key| keys::check_edits(key, scene, self.steps))?;
        // One bad value fails its own rows, but if no row can start, the input is at fault.
        let (combinations, mut first_fault) = (self.rows() / self.seeds, None);
        for sample in 0..combinations.min(SAMPLES) {
            let combination = sample * SAMPLE_STRIDE % combinations;
            let scene = self.scene(scene, combination * self.seeds).map_err(Into::into);
            match scene.and_then(|scene| Readings::names(&scene)) {
                Ok(names) => return self.plot.check_names(&names),
                Err(fault) => first_fault.get_or_insert(fault),
            };
        }
        first_fault.map_or(Ok(()), |fault| Err(fault.into()))
    }
}

/// The scene to sweep for a source. A saved world goes back to its start, but keeps its rules.
///
/// # Errors
///
/// If its edits do not suit its rules.
pub fn scene_of(source: &Source) -> Result<Scene, Error> {
    match source.step() {
        0 => Ok(source.scene().clone()),
        saved_step => keys::with_rules_at(source.scene(), saved_step),
    }
}

/// A sweep in its folder, with the rows that earlier runs finished.
#[derive(Debug)]
pub struct Sweep {
    scene: Scene,
    settings: Settings,
    start_files: StartFiles,
    folder: Folder,
    rows: Rows,
}

impl Sweep {
    /// Checks the settings, and takes `folder`. If that holds part of the same sweep, only the rest
    /// will be run.
    ///
    /// # Errors
    ///
    /// If no row could start, or the folder cannot be written or holds other work.
    pub fn open(scene: &Scene, mut settings: Settings, folder: &Path) -> Result<Self, Error> {
        settings.check_size()?;
        let mut scene = resolve_initial_edits(scene, &settings, folder)?;
        inherit_legacy_link(&mut scene, folder);
        settings.check(&scene)?;
        settings.recovery |= settings.plot.names().any(|name| name == RECOVERY);
        let start_files = StartFiles::from_files(&settings, &scene);
        let job = Job::new(COMMAND, &scene, &settings)
            .with(start_files::JOB_KEY, start_files.checksums.clone());
        let claimed = Folder::claim(folder, &job, &OUTPUTS, scene.registry())?;
        claimed.target(results::PLOTTED)?.write_text(&format!("{}\n", settings.plot))?;
        Ok(Self { scene, settings, start_files, folder: claimed, rows: journal::read(folder)? })
    }

    /// How many of this shard's rows are finished, and how many it has.
    pub fn progress(&self) -> [u64; 2] {
        [self.rows.len() as u64, self.settings.shard.share_of(self.settings.rows())]
    }

    /// Runs the remaining rows on as many threads as rayon's current pool has, and calls `on_row` as
    /// each is saved. Then writes the table and the plot. If `cancel` was set on the way, they hold the
    /// finished rows, and the result is `None`.
    ///
    /// # Errors
    ///
    /// If writing fails, or a start file changes. A row that fails is recorded, and is no error.
    pub fn run(
        mut self,
        cancel: &AtomicBool,
        on_row: impl Fn() + Sync,
    ) -> Result<Option<Summary>, Error> {
        self.add_missing_checksums()?;
        let writer = OutputWriter::new(&self.folder);
        let due: Vec<u64> =
            self.settings.own_rows().filter(|row| !self.rows.contains_key(row)).collect();
        let (journal, is_broken) =
            (Mutex::new(Journal::open(&self.folder.path)?), AtomicBool::new(false));
        let finish = |number: u64| -> Result<Option<Row>, Error> {
            if is_broken.load(Ordering::Relaxed) || cancel.load(Ordering::Relaxed) {
                return Ok(None);
            }
            let Some(row) = self.run_row(number, &writer, cancel)? else { return Ok(None) };
            journal.lock().expect("adding a row does not panic").add(&row)?;
            on_row();
            Ok(Some(row))
        };
        let on_failure = |_: &Error| is_broken.store(true, Ordering::Relaxed);
        for row in run_each(&due, |&number| finish(number).inspect_err(on_failure)) {
            self.rows.extend(row?.map(|row| (row.row, row)));
        }
        let (summary, [done, all]) =
            (results::write(&self.settings, &self.rows, writer)?, self.progress());
        Ok((done >= all).then_some(summary))
    }

    /// Adds `start.checksum` to the unedited scene files that version 0.1.0 wrote without it.
    fn add_missing_checksums(&self) -> Result<(), Error> {
        for row in self.rows.values().filter(|row| row.source.starts_with(SCENES)) {
            let (name, text) = (results::get_scene_name(row.row), |scene: &Scene| {
                results::format_scene(scene, &self.folder)
            });
            let stored = read_text(&self.folder.path.join(&name), MAX_FILE).unwrap_or_default();
            if !stored.contains("\nchecksum = ")
                && let Ok(mut scene) = self.settings.scene(&self.scene, row.row)
                && let checksum @ Some(_) = self.start_files.get_checksum(&scene)
                && stored.lines().eq(text(&scene).lines())
            {
                set_missing_checksum(&mut scene, checksum);
                self.folder.target(&name)?.write_text(&text(&scene))?;
            }
        }
        Ok(())
    }

    /// `None` if it was cancelled.
    fn run_row(
        &self,
        number: u64,
        writer: &OutputWriter<'_>,
        cancel: &AtomicBool,
    ) -> Result<Option<Row>, Error> {
        let mut row = Row::new(number, self.settings.seed(&self.scene, number));
        let mut scene = match self.settings.scene(&self.scene, number) {
            Ok(scene) => scene,
            Err(error) => {
                row.error = error.to_string();
                return Ok(Some(row));
            }
        };
        let checksum = self.start_files.get_checksum(&scene);
        set_missing_checksum(&mut scene, checksum);
        let start_file = scene.system.start_file().map(Path::to_path_buf);
        row.source = match scene.share_code() {
            Ok(code) if code.len() <= LONGEST_CODE => code,
            _ => results::write_scene(&scene, number, writer)?,
        };
        let measure = || {
            let mut simulation = Simulation::new(scene)?;
            let Settings { steps, recovery, .. } = self.settings;
            let readings = Meter::new(cancel).measure(&mut simulation, steps, recovery);
            row.steps = simulation.step();
            let (readings, own) = (readings?, simulation.metrics());
            let more = readings.iter().filter(|(name, _)| own.get(name).is_none());
            let own = own.iter().map(|(name, metric)| -> (&str, _) { (name, metric) });
            row.set_metrics(own.chain(more.map(|(name, number)| (name, number.into()))));
            Ok(())
        };
        // A user's own law can panic.
        row.error = match catch_unwind(AssertUnwindSafe(measure)) {
            Ok(Ok(())) => String::new(),
            Ok(Err(Halt::Cancelled)) => return Ok(None),
            Ok(Err(Halt::Failed(error))) => error.to_string(),
            Err(_) => "the run panicked".into(),
        };
        // Such a row is not journalled, so that it runs once the file has been restored.
        if let Some(path) = start_file.filter(|_| !row.error.is_empty() && checksum.is_some())
            && compute_file_checksum(&path) != checksum
        {
            return Err(Error::in_file(&path, "has changed since the sweep began"));
        }
        Ok(Some(row))
    }
}
