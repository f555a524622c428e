//! Writes the outputs of a search or a sweep without destroying a user's edits to earlier ones.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use flate2::CrcWriter;
use rotifer_sim::scene::read_text;

use crate::Error;
use crate::job::{Folder, MAX_FILE};

/// The CRC-32 of each table, plot and gallery as it was last written, by file name.
pub(crate) const CHECKSUMS: &str = "checksums.json";

/// A file that differs from what Rotifer writes there, and was therefore not overwritten.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PreservedFile {
    /// The path at which it was found.
    pub path: PathBuf,
    /// The path that it was renamed to, or `None` if it is still at `path`.
    pub backup_path: Option<PathBuf>,
}

impl fmt::Display for PreservedFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.display();
        match &self.backup_path {
            Some(backup) => write!(formatter, "Saved the previous {path} as {}", backup.display()),
            None => write!(formatter, "Did not overwrite {path}, which has been edited"),
        }
    }
}

/// Writes files into a job's directory, and lists those that it preserved.
pub(crate) struct OutputWriter<'a> {
    pub(crate) directory: &'a Folder,
    preserved_files: Mutex<Vec<PreservedFile>>,
}

impl<'a> OutputWriter<'a> {
    pub(crate) fn new(directory: &'a Folder) -> Self {
        Self { directory, preserved_files: Mutex::default() }
    }

    /// Writes a scene unless the file `name` exists. A job always gives a name the same scene, so
    /// other content is a user's edit.
    pub(crate) fn create_scene(&self, name: &str, text: &str) -> Result<(), Error> {
        let path = self.directory.path.join(name);
        if !path.exists() {
            self.directory.target(name)?.write_text(text)?;
        } else if !read_text(&path, MAX_FILE).is_ok_and(|found| found.lines().eq(text.lines())) {
            self.add_preserved_file(PreservedFile { path, backup_path: None });
        }
        Ok(())
    }

    /// Replaces the file `name` by `bytes`, after backing up any other content.
    pub(crate) fn replace_picture(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let path = self.directory.path.join(name);
        if compute_file_checksum(&path) == Some(crc32fast::hash(bytes)) {
            return Ok(());
        }
        self.back_up_file(&path)?;
        Ok(self.directory.target(name)?.write(|file| file.write_all(bytes))?)
    }

    /// Replaces the file `name` by what `fill` writes, and returns its path. The existing file is
    /// backed up unless it has the checksum in `CHECKSUMS`, or the new content.
    pub(crate) fn replace_report(
        &self,
        name: &str,
        fill: impl Fn(&mut dyn Write) -> io::Result<()>,
    ) -> Result<PathBuf, Error> {
        let target = self.directory.target(name)?;
        // Without a readable record, any existing file counts as edited.
        let record = read_text(&self.directory.path.join(CHECKSUMS), MAX_FILE).unwrap_or_default();
        let mut checksums: BTreeMap<String, u32> =
            serde_json::from_str(&record).unwrap_or_default();
        if let Some(found) = compute_file_checksum(target.path())
            && checksums.get(name) != Some(&found)
            && write_with_checksum(&mut io::sink(), &fill).ok() != Some(found)
        {
            self.back_up_file(target.path())?;
        }
        target.write(|file| {
            checksums.insert(name.into(), write_with_checksum(file, &fill)?);
            Ok(())
        })?;
        let write_record = |file: &mut dyn Write| Ok(serde_json::to_writer(file, &checksums)?);
        self.directory.target(CHECKSUMS)?.write(write_record)?;
        Ok(target.path().into())
    }

    /// Renames the file at `path`, if there is one, to the first free `STEM.backup-N.EXTENSION`.
    fn back_up_file(&self, path: &Path) -> Result<(), Error> {
        if !path.is_file() {
            return Ok(());
        }
        let extension = path.extension().unwrap_or_default().display();
        let mut candidates =
            (1_u64..).map(|number| path.with_extension(format!("backup-{number}.{extension}")));
        let backup_path =
            candidates.find(|candidate| !candidate.exists()).expect("it is unbounded");
        fs::rename(path, &backup_path)
            .map_err(|cause| Error::Write { path: backup_path.clone(), cause })?;
        self.add_preserved_file(PreservedFile {
            path: path.into(),
            backup_path: Some(backup_path),
        });
        Ok(())
    }

    fn add_preserved_file(&self, file: PreservedFile) {
        self.preserved_files.lock().expect("pushing does not panic").push(file);
    }

    /// Returns the preserved files, sorted by path.
    pub(crate) fn into_preserved_files(self) -> Vec<PreservedFile> {
        let mut files = self.preserved_files.into_inner().expect("pushing does not panic");
        files.sort();
        files
    }
}

/// Returns the CRC-32 of the file at `path`, or `None` if it is not a readable file.
pub(crate) fn compute_file_checksum(path: &Path) -> Option<u32> {
    let copy_file = |sink: &mut dyn Write| io::copy(&mut File::open(path)?, sink).map(drop);
    path.is_file().then(|| write_with_checksum(&mut io::sink(), copy_file).ok())?
}

/// Calls `fill` on `writer`, and returns the CRC-32 of what it wrote.
fn write_with_checksum(
    writer: &mut dyn Write,
    fill: impl Fn(&mut dyn Write) -> io::Result<()>,
) -> io::Result<u32> {
    let mut writer = CrcWriter::new(writer);
    fill(&mut writer)?;
    Ok(writer.crc().sum())
}
