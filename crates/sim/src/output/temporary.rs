//! Temporary files, and the removal of those that a killed process has left.
//!
//! A temporary file is locked while its process has it open, and the operating system releases the
//! lock however the process ends. An unlocked temporary file is therefore stale.

use std::collections::BTreeSet;
use std::fs::{self, DirEntry, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::Duration;

use tempfile::TempPath;

const PREFIX: &str = ".rotifer-";
const RANDOM_LENGTH: usize = 8;
const SUFFIX: &str = ".tmp";
/// The file whose lock marks a temporary directory as in use.
const DIRECTORY_LOCK: &str = ".lock";
/// Some cluster file systems keep locks local to a node, so another host's temporary file is stale
/// only if it is also unmodified for this long.
const MIN_FOREIGN_AGE: Duration = Duration::from_hours(7 * 24);

/// `PREFIX` followed by a hash of the host name.
static HOST_PREFIX: LazyLock<String> = LazyLock::new(|| {
    let host_name = sysinfo::System::host_name().unwrap_or_default();
    format!("{PREFIX}{:08x}-", crc32fast::hash(host_name.as_bytes()))
});

/// A directory under the system's temporary directory. It is removed when this is dropped or, after
/// a kill, by the next process that creates one.
#[derive(Debug)]
pub struct TemporaryDirectory {
    path: PathBuf,
    _lock: File,
}

impl TemporaryDirectory {
    /// Creates the directory.
    ///
    /// # Errors
    ///
    /// If the system's temporary directory is not writable.
    pub fn new() -> io::Result<Self> {
        let (lock, path) = create_unique(&std::env::temp_dir(), |path| {
            fs::create_dir(path)?;
            create_locked(&path.join(DIRECTORY_LOCK))
        })?;
        Ok(Self { path: path.keep()?, _lock: lock })
    }

    /// Returns its path.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for TemporaryDirectory {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.path);
    }
}

/// Creates a locked temporary file in `directory`. Dropping the path removes the file.
pub(super) fn create_temporary_file(directory: &Path) -> io::Result<(File, TempPath)> {
    create_unique(directory, create_locked)
}

/// Calls `create` with an unused temporary name in `directory`. A process's first call for each
/// directory also removes its stale entries.
fn create_unique(
    directory: &Path,
    create: fn(&Path) -> io::Result<File>,
) -> io::Result<(File, TempPath)> {
    static SCANNED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if SCANNED.lock().unwrap_or_else(PoisonError::into_inner).insert(directory.into()) {
        for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
            // A stale file that cannot be removed, such as another user's, must not fail the write.
            _ = remove_if_stale(&entry);
        }
    }
    let mut builder = tempfile::Builder::new();
    builder.prefix(&*HOST_PREFIX).rand_bytes(RANDOM_LENGTH).suffix(SUFFIX);
    Ok(builder.make_in(directory, create)?.into_parts())
}

fn create_locked(path: &Path) -> io::Result<File> {
    let file = File::options().read(true).write(true).create_new(true).open(path)?;
    // Without lock support this fails, and so does the lock in `remove_if_stale`.
    #[cfg(unix)]
    let _ = file.lock();
    // Another process may have removed the file before it was locked. `make_in` then retries.
    if path.try_exists()? { Ok(file) } else { Err(io::ErrorKind::AlreadyExists.into()) }
}

fn remove_if_stale(entry: &DirEntry) -> io::Result<()> {
    let name = entry.file_name();
    let name = name.to_string_lossy();
    let expected_length = HOST_PREFIX.len() + RANDOM_LENGTH + SUFFIX.len();
    if !name.starts_with(PREFIX) || !name.ends_with(SUFFIX) || name.len() != expected_length {
        return Ok(());
    }
    let (path, is_directory) = (entry.path(), entry.file_type()?.is_dir());
    let lock_path = if is_directory { path.join(DIRECTORY_LOCK) } else { path.clone() };
    let metadata = lock_path.symlink_metadata()?;
    let is_expired = metadata.modified()?.elapsed().is_ok_and(|age| age > MIN_FOREIGN_AGE);
    if !metadata.is_file() || !(name.starts_with(&*HOST_PREFIX) || is_expired) {
        return Ok(());
    }
    let _lock = lock_if_unused(&lock_path)?;
    if is_directory { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

#[cfg(not(windows))]
fn lock_if_unused(path: &Path) -> io::Result<File> {
    let file = File::open(path)?;
    file.try_lock_shared()?;
    Ok(file)
}

/// Windows locks would block ffmpeg and readers. Opening without shared reading and writing fails
/// while another handle is open, which serves the same purpose.
#[cfg(windows)]
fn lock_if_unused(path: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_SHARE_DELETE: u32 = 4;
    File::options().read(true).share_mode(FILE_SHARE_DELETE).open(path)
}
