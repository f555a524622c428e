use std::path::Path;

use rotifer_scene::{
    Assignment, Draft, Edit, MAX_STEP, Registry, Scene, Scheduled, extension, read_bytes,
};

use crate::course::Course;
use crate::output::SeriesState;
use crate::{Error, Simulation, png_chunks, snapshot};

/// The longest snapshot or picture, in bytes. It is above what the largest world needs.
const MAX_FILE: u64 = 8 << 30;

const NO_WORLD: &str =
    "carries no world: Rotifer did not write it, or an editor has saved it since";
/// The maximum number of ignored columns that a notice lists.
const MAX_LISTED_COLUMNS: usize = 10;

/// Anything that a user can open, read and checked but not yet running.
#[derive(Clone, Debug)]
pub struct Source {
    scene: Scene,
    saved: Option<Saved>,
}

#[derive(Clone, Debug)]
struct Saved {
    step: u64,
    applied: usize,
    /// The snapshot, whose last `state` bytes are the state.
    bytes: Vec<u8>,
    state: usize,
    is_changed: bool,
    series_state: SeriesState,
}

impl Source {
    /// Opens a snapshot, a picture that Rotifer wrote, or whatever [`Draft::open`] does.
    ///
    /// `changes` alter a scene from its start. To a saved world they are an edit at its step, and
    /// `edits` replaces those that are still to come.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or is not valid with the changes.
    pub fn open(
        source: impl AsRef<Path>,
        pick: Option<&str>,
        changes: &[Assignment],
        registry: &Registry,
    ) -> Result<Self, Error> {
        let path = source.as_ref();
        if pick.is_none()
            && matches!(extension(path).as_str(), "rotifer" | "png")
            && let Some(bytes) = extract_snapshot(read_bytes(path, MAX_FILE)?, path)?
        {
            return Self::from_snapshot(bytes, path, changes, registry);
        }
        Ok(Draft::open(path, pick)?.scene(changes, registry)?.into())
    }

    /// As [`open`](Self::open), for the content of a snapshot or a picture that came from `path`.
    ///
    /// # Errors
    ///
    /// If it is damaged or comes from a newer version, or the changes do not suit it.
    pub fn from_saved(
        bytes: Vec<u8>,
        path: &Path,
        changes: &[Assignment],
        registry: &Registry,
    ) -> Result<Self, Error> {
        let bytes = extract_snapshot(bytes, path)?.ok_or_else(|| Error::in_file(path, NO_WORLD))?;
        Self::from_snapshot(bytes, path, changes, registry)
    }

    fn from_snapshot(
        bytes: Vec<u8>,
        path: &Path,
        changes: &[Assignment],
        registry: &Registry,
    ) -> Result<Self, Error> {
        let is_picture = extension(path) == "png";
        let (head, series_state, state) =
            snapshot::decode(&bytes).map_err(|e| e.placed(path.display()))?;
        let (step, applied, state) = (head.step, head.applied, state.len());

        let is_cosmetic = |change: &Assignment| {
            ["picture", "metrics", "description"].iter().any(|key| change.is_in(key))
        };
        let (cosmetic, rest): (Vec<_>, Vec<_>) =
            Assignment::simplify(changes)?.into_iter().partition(is_cosmetic);
        let (schedule, live): (Vec<_>, Vec<_>) =
            rest.into_iter().partition(|change| change.key() == "edits");
        let draft = Draft::stored(head.scene, &path.to_string_lossy())?.read_from(path);
        let mut scene = draft.scene(&cosmetic, registry)?;
        let fits = scene.edits.split_at_checked(applied).is_some_and(|(past, pending)| {
            past.iter().all(|edit| edit.step <= step)
                && pending.iter().all(|edit| edit.step >= step)
        });
        if !fits || step > MAX_STEP || (state == 0 && !is_picture) {
            let problem = "is damaged: its step, its edits and its state do not belong together";
            return Err(Error::in_file(path, problem));
        }
        let is_changed = !live.is_empty() || !schedule.is_empty();
        if !schedule.is_empty() {
            let pending = scene.with(&schedule)?.edits;
            if pending.first().is_some_and(|first| first.step < step) {
                let problem = format_args!("cannot come before step {step}, where the world is");
                return Err(rotifer_scene::Error::at("edits", problem).into());
            }
            scene.edits.splice(applied.., pending);
        }
        if !live.is_empty() {
            scene.edits.insert(applied, Scheduled { step, edit: Edit::Set(live) });
        }
        if is_changed {
            // Each edit must still suit the rules that it will meet.
            Course::at(&scene, scene.edits.len())?;
        }
        let saved = Saved { step, applied, bytes, state, is_changed, series_state };
        Ok(Self { scene, saved: Some(saved) })
    }

    /// Its scene.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The step at which it was saved, or 0.
    pub fn step(&self) -> u64 {
        self.saved.as_ref().map_or(0, |saved| saved.step)
    }

    /// What to tell the user if it is a picture of a world too large to carry. It then starts at step
    /// 0, and must be run to [`step`](Self::step).
    pub fn replay_notice(&self) -> Option<String> {
        let Saved { step, .. } = self.saved.as_ref().filter(|saved| saved.state == 0)?;
        let name = self.scene.name();
        Some(format!("{name} carries its scene but not its state, so {step} steps are replayed"))
    }

    /// Returns what to tell the user about how the source was read: the
    /// [`replay_notice`](Self::replay_notice), that a PNG carries no world, or that a table has
    /// columns that are ignored.
    pub fn create_notice(&self) -> Option<String> {
        if self.saved.is_some() {
            return self.replay_notice();
        }
        let start_file = self.scene.system.start_file()?;
        let name = start_file.display();
        if extension(start_file) == "png" && start_file == Path::new(self.scene.name()) {
            return Some(format!("{name} {NO_WORLD}. Its pixels start a new Lenia world"));
        }
        let columns = self.scene.system.find_ignored_columns();
        let listed =
            columns.iter().take(MAX_LISTED_COLUMNS).map(|column| format!("`{column:.40}`"));
        let (column_count, listed) = (columns.len(), listed.collect::<Vec<_>>().join(", "));
        (column_count > 0).then(|| format!("{name}: ignoring {column_count} column(s): {listed}"))
    }

    /// The world, at its saved step if it has a state and else at its start.
    ///
    /// # Errors
    ///
    /// If the start cannot be read, or the state is not one that a run can reach.
    pub fn start(self) -> Result<Simulation, Error> {
        let Some(saved) = self.saved else { return Simulation::new(self.scene) };
        let mut simulation = match &saved.bytes[saved.bytes.len() - saved.state..] {
            [] => Simulation::new(self.scene)?,
            state => Simulation::restore(self.scene, saved.step, saved.applied, state)?,
        };
        simulation.series_state = saved.series_state.into();
        if saved.is_changed {
            simulation.apply_due()?;
        }
        Ok(simulation)
    }
}

/// Returns the snapshot that a PNG carries, if any, or else the `bytes` of a snapshot file unchanged.
fn extract_snapshot(bytes: Vec<u8>, path: &Path) -> Result<Option<Vec<u8>>, Error> {
    match extension(path).as_str() {
        "png" => Ok(png_chunks::read(&bytes).map_err(|error| error.placed(path.display()))?),
        _ => Ok(Some(bytes)),
    }
}

impl From<Scene> for Source {
    fn from(scene: Scene) -> Self {
        Self { scene, saved: None }
    }
}
