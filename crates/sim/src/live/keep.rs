//! Names for worlds, and the files in which edited ones are kept.

use std::fs;
use std::path::{Path, PathBuf};

use rotifer_scene::{SHARE_CODE_NAME, Scene};

use crate::{Error, Simulation, Target};

/// A short name for a scene: its preset's, or its file's without the folder and the extension.
pub fn title(scene: &Scene) -> String {
    if scene.name() == SHARE_CODE_NAME {
        return format!("shared-{}", scene.system.name());
    }
    let stem = Path::new(scene.name()).file_stem().unwrap_or_default().to_string_lossy();
    if stem.is_empty() { scene.system.name().into() } else { stem.into_owned() }
}

/// The first of `NAME-1.EXTENSION`, `NAME-2.EXTENSION` and so on that `folder` lacks.
pub fn unused_path(folder: &Path, name: &str, extension: &str) -> PathBuf {
    let name = name
        .rsplit_once('-')
        .filter(|(_, last)| last.parse::<u32>().is_ok())
        .map_or(name, |(stem, _)| stem);
    let name: String =
        name.chars().take(48).map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
    let mut paths = (1_u64..).map(|number| folder.join(format!("{name}-{number}.{extension}")));
    paths.find(|path| path.symlink_metadata().is_err()).expect("no folder holds every number")
}

/// Writes a snapshot under a new name in `folder`.
pub(super) fn keep(world: &Simulation, folder: &Path) -> Result<PathBuf, Error> {
    fs::create_dir_all(folder).map_err(|cause| Error::Write { path: folder.into(), cause })?;
    let path = unused_path(folder, &title(world.scene()), "rotifer");
    world.save(&Target::new(&path)?, None).map(|()| path)
}
