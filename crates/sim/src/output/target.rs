use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::temporary::create_temporary_file;
use crate::Error;

/// Called with an output's path and the backup's path when the existing file is backed up.
pub type BackupHandler = fn(output: &Path, backup: &Path);

/// A place that was found to be writable. Whatever is written there arrives whole or not at all.
#[derive(Clone, Debug)]
pub struct Target {
    path: PathBuf,
    /// With links followed, so that a link stays a link and two names for one file are equal.
    real: PathBuf,
}

impl Target {
    /// Checks that a file can be made or replaced at `path`, and leaves nothing there yet.
    ///
    /// # Errors
    ///
    /// If its folder is missing or closed to us, or it is a folder, a device or a read-only file.
    pub fn new(path: impl Into<PathBuf>) -> Result<Self, Error> {
        let path = path.into();
        match probe(&path) {
            Ok(real) => Ok(Self { path, real }),
            Err(cause) => {
                let problem = format_args!("cannot be written: {cause}");
                Err(Error::in_file(&path, problem))
            }
        }
    }

    /// The path as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether `path` names the same file.
    pub fn is(&self, path: &Path) -> bool {
        real_path(path).is_ok_and(|real| real == self.real)
    }

    /// Replaces the file by what `fill` writes.
    ///
    /// # Errors
    ///
    /// If writing fails. An earlier file then stays whole.
    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
        self.write_with_backup(None, fill)
    }

    /// As [`write`](Self::write). With `on_backup`, an existing file is backed up.
    pub(super) fn write_with_backup(
        &self,
        on_backup: Option<BackupHandler>,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        let write = || {
            let (file, temporary_path) = self.create_temporary()?;
            let mut writer = BufWriter::with_capacity(1 << 16, &file);
            fill(&mut writer)?;
            writer.flush()?;
            self.publish(&file, temporary_path, on_backup)
        };
        write().map_err(|cause| self.failure(cause))
    }

    /// Replaces the file by `text`.
    ///
    /// # Errors
    ///
    /// As [`write`](Self::write).
    pub fn write_text(&self, text: &str) -> Result<(), Error> {
        self.write(|file| file.write_all(text.as_bytes()))
    }

    /// The folder that a reader who is given the path will look in.
    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// Creates a temporary file beside the target, with the permissions of the file that it replaces.
    pub(super) fn create_temporary(&self) -> io::Result<(File, TempPath)> {
        let (file, temporary_path) = create_temporary_file(get_directory(&self.real))?;
        #[cfg(unix)]
        if let Ok(existing) = fs::metadata(&self.real) {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may change the owner.
            _ = fchown(&file, Some(existing.uid()), Some(existing.gid()));
            file.set_permissions(existing.permissions())?;
        }
        Ok((file, temporary_path))
    }

    /// Syncs the temporary `file` and renames it to the target. With `on_backup`, an existing file is
    /// backed up first.
    pub(super) fn publish(
        &self,
        file: &File,
        temporary_path: TempPath,
        on_backup: Option<BackupHandler>,
    ) -> io::Result<()> {
        file.sync_all()?;
        if let Some(on_backup) = on_backup
            && fs::metadata(&self.real).is_ok_and(|existing| existing.len() > 0)
        {
            on_backup(&self.path, &create_backup(&self.real)?);
        }
        temporary_path.persist(&self.real)?;
        #[cfg(unix)]
        File::open(get_directory(&self.real))?.sync_all()?;
        Ok(())
    }

    pub(crate) fn failure(&self, cause: io::Error) -> Error {
        Error::Write { path: self.path.clone(), cause }
    }
}

fn real_path(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|missing| {
        let name = path.file_name().ok_or(missing)?;
        Ok(Path::new(".").join(path.parent().unwrap_or(path)).canonicalize()?.join(name))
    })
}

fn get_directory(real_path: &Path) -> &Path {
    real_path.parent().unwrap_or(real_path)
}

/// Gives the file at `path` the first unused name `STEM.backup-N.EXTENSION`, and returns that path.
fn create_backup(path: &Path) -> io::Result<PathBuf> {
    let extension = path.extension().unwrap_or_default().display();
    let backup_path = (1_u64..)
        .map(|number| path.with_extension(format!("backup-{number}.{extension}")))
        .find(|candidate| candidate.symlink_metadata().is_err())
        .expect("a directory has finitely many entries");
    // With a hard link, `path` is never missing. FAT and some network file systems have none.
    fs::hard_link(path, &backup_path).or_else(|_| fs::rename(path, &backup_path))?;
    Ok(backup_path)
}

fn probe(path: &Path) -> io::Result<PathBuf> {
    let real = real_path(path)?;
    match fs::metadata(&real) {
        Ok(found) if !found.is_file() => Err(io::Error::other("it is not an ordinary file")),
        Ok(found) if found.permissions().readonly() => Err(io::Error::other("it is read-only")),
        Err(_) if real.is_symlink() => Err(io::Error::other("it is a link to nothing")),
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause),
        _ => create_temporary_file(get_directory(&real)).map(|_| real),
    }
}
