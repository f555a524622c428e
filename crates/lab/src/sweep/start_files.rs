//! Ties each row's scene to the content that its `start.file` had when the sweep began.

use std::path::{Path, PathBuf};

use rotifer_sim::scene::{Scene, Start, System};

use super::Settings;
use crate::Error;
use crate::job::Job;
use crate::outputs::compute_file_checksum;

/// The key of [`StartFiles::checksums`] in `job.json`.
pub(super) const JOB_KEY: &str = "start file's checksum";

/// The start file of each varied value, followed by that of the scene.
#[derive(Debug)]
pub(super) struct StartFiles {
    paths: Vec<PathBuf>,
    /// The CRC-32 for each of `paths`, or `None` for an unreadable file.
    pub(super) checksums: Vec<Option<u32>>,
}

impl StartFiles {
    /// Computes the checksums from the files.
    pub(super) fn from_files(settings: &Settings, scene: &Scene) -> Self {
        let paths = list_paths(settings, scene);
        Self { checksums: paths.iter().map(|path| compute_file_checksum(path)).collect(), paths }
    }

    /// Reads the checksums that `job` recorded. `scene` is the job's.
    pub(super) fn from_job(job: &Job, settings: &Settings, scene: &Scene) -> Result<Self, Error> {
        Ok(Self { paths: list_paths(settings, scene), checksums: job.get_value(JOB_KEY)? })
    }

    /// Returns the checksum for the start file of `scene`, which is a row's.
    pub(super) fn get_checksum(&self, scene: &Scene) -> Option<u32> {
        let start_file = scene.system.start_file()?;
        let mut entries = self.paths.iter().zip(&self.checksums);
        *entries.find(|(path, _)| *path == start_file)?.1
    }
}

fn list_paths(settings: &Settings, scene: &Scene) -> Vec<PathBuf> {
    let starts = settings.vary.iter().filter(|vary| matches!(&*vary.key(), "start" | "start.file"));
    let values = starts.flat_map(|vary| (0..vary.count()).map(|index| vary.at(index)));
    let scenes = values.filter_map(|value| scene.with(&[value]).ok()).chain([scene.clone()]);
    scenes.filter_map(|scene| scene.system.start_file().map(Path::to_path_buf)).collect()
}

/// Sets `start.checksum` in `scene` to `checksum`, if it has a `start.file` without one.
pub(super) fn set_missing_checksum(scene: &mut Scene, checksum: Option<u32>) {
    fn set<Recipe>(start: &mut Start<Recipe>, new_checksum: Option<u32>) {
        if let Start::File { checksum, .. } = start {
            *checksum = checksum.or(new_checksum);
        }
    }
    match &mut scene.system {
        System::Particles(particles) => set(&mut particles.start, checksum),
        System::Lenia(lenia) => set(&mut lenia.start, checksum),
        System::Field(field) => set(&mut field.start, checksum),
    }
}
