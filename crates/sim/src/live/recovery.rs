//! Copies of unsaved worlds, for when the program ends with no chance to keep them.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::timeline::Timeline;
use super::{title, unused_path};
use crate::Target;

const DELAY: Duration = Duration::from_secs(3);
/// Writing a larger state would hold up the world.
const MOST_BYTES: usize = 16 << 20;

pub(super) struct Recovery {
    folder: Option<PathBuf>,
    due: Option<Instant>,
    /// One for each side. The names were unused, so that what an earlier crash has left stays.
    files: [Option<PathBuf>; 2],
}

impl Recovery {
    pub(super) fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, due: None, files: [None, None] }
    }

    /// Notes that the files will soon be out of date.
    pub(super) fn schedule(&mut self) {
        self.due.get_or_insert(Instant::now() + DELAY);
    }

    /// How long it is until an [`update`](Self::update) is due, if one is.
    pub(super) fn time_left(&self) -> Option<Duration> {
        self.due.map(|due| due.saturating_duration_since(Instant::now()))
    }

    /// Writes each side that is unsaved, and removes the file of each other.
    ///
    /// Nobody asked for these files, so a failure is left to be reported when the world is kept.
    pub(super) fn update(&mut self, sides: &[Timeline]) {
        self.due = None;
        let Some(folder) = &self.folder else { return };
        for (index, file) in self.files.iter_mut().enumerate() {
            match sides.get(index).filter(|side| side.is_unsaved) {
                None => _ = file.take().map(fs::remove_file),
                Some(side) if side.history.state_bytes() > MOST_BYTES => {}
                Some(side) => {
                    _ = fs::create_dir_all(folder);
                    let name = format!("{}-recovery", title(side.now.scene()));
                    let path =
                        file.clone().unwrap_or_else(|| unused_path(folder, &name, "rotifer"));
                    if Target::new(&path).and_then(|target| side.now.save(&target, None)).is_ok() {
                        *file = Some(path);
                    }
                }
            }
        }
    }
}
