//! An append-only series file that a resumed run continues.
//!
//! A killed run leaves entries after its last checkpoint, and the resumed run computes them again.
//! It compares them with the stored bytes instead of truncating the file. If they differ, or the run
//! ends first, the existing file becomes a backup, so no stored entry is discarded.

use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::time::{Duration, Instant};

use tempfile::TempPath;

use super::{Cursor, EntryKind, Position, Resume, SeriesLayout};
use crate::{BackupHandler, Error, Target};

const BUFFER_BYTES: usize = 1 << 16;
/// An entry is flushed at once if the previous flush is older than this.
const FLUSH_INTERVAL: Duration = Duration::from_secs(1);

/// The end of the entries that a resumed run continues, as found from a file's content.
pub(in crate::output) struct ContentMatch {
    pub(super) offset: u64,
    pub(super) last_step: Option<u64>,
}

pub(in crate::output) struct SeriesFile {
    target: Target,
    layout: SeriesLayout,
    file: File,
    /// Set until `file` is renamed to the target.
    temporary_path: Option<TempPath>,
    /// Whether a new run's file must not replace an existing one before the first commit.
    defers_publication: bool,
    on_backup: Option<BackupHandler>,
    /// The bytes before this offset are an earlier run's, and are compared instead of written.
    stored_length: u64,
    buffer: Vec<u8>,
    /// `offset` and `checksum` exclude `buffer`; `entry_count` and `last_step` include it.
    position: Position,
    flushed_position: Position,
    /// The position before a provisional entry.
    resume_position: Option<Position>,
    flush_time: Option<Instant>,
    /// After an error the file ends at `flushed_position`, and further calls do nothing.
    has_failed: bool,
}

/// Checks that no other run is appending to `target`.
pub(in crate::output) fn check_unlocked(target: &Target) -> Result<(), Error> {
    match File::open(target.path()).map(|file| file.try_lock_shared()) {
        Ok(Err(TryLockError::WouldBlock)) => {
            Err(Error::in_file(target.path(), "is being written by another run"))
        }
        _ => Ok(()),
    }
}

impl SeriesFile {
    /// Opens the series at `target`. Without `resume` it replaces an existing file at the first commit.
    ///
    /// If no cursor of `resume` matches the file, `match_content` gets a reader that is positioned
    /// after the header. This continues files that the snapshot has no record of.
    pub(in crate::output) fn open(
        target: Target,
        layout: SeriesLayout,
        resume: Option<&Resume>,
        match_content: impl FnOnce(&mut BufReader<&File>) -> io::Result<Option<ContentMatch>>,
    ) -> Result<Self, Error> {
        let open = || {
            let exists = target.path().try_exists()?;
            if let Some(resume) = resume.filter(|_| exists) {
                let file = File::options().read(true).write(true).open(target.path())?;
                #[cfg(unix)]
                if let Err(TryLockError::WouldBlock) = file.try_lock() {
                    return Err(io::Error::other("another run is writing it"));
                }
                if let Some(entry_count) = layout.read_entry_count(&file)? {
                    let mut series = Self::new(target.clone(), layout, file, Some(resume));
                    series.seek_resume_position(resume, entry_count, match_content)?;
                    return Ok(series);
                }
            }
            let (mut file, temporary_path) = target.create_temporary()?;
            file.write_all(&layout.encode_header(0))?;
            Ok(Self {
                temporary_path: Some(temporary_path),
                defers_publication: exists && resume.is_none(),
                ..Self::new(target.clone(), layout, file, resume)
            })
        };
        open().map_err(|cause| target.failure(cause))
    }

    fn new(target: Target, layout: SeriesLayout, file: File, resume: Option<&Resume>) -> Self {
        let position =
            Position { offset: layout.encode_header(0).len() as u64, ..Position::default() };
        Self {
            target,
            layout,
            file,
            temporary_path: None,
            defers_publication: false,
            on_backup: resume.map(|resume| resume.on_backup),
            stored_length: 0,
            buffer: Vec::new(),
            position,
            flushed_position: position,
            resume_position: None,
            flush_time: None,
            has_failed: false,
        }
    }

    /// Moves from the header to the end of the entries that belong to the resumed world, if any do.
    fn seek_resume_position(
        &mut self,
        resume: &Resume,
        entry_count: u64,
        match_content: impl FnOnce(&mut BufReader<&File>) -> io::Result<Option<ContentMatch>>,
    ) -> io::Result<()> {
        let (start, length) = (self.position.offset, self.file.metadata()?.len());
        let is_stored = |position: &Position| -> io::Result<bool> {
            Ok((start..=length).contains(&position.offset)
                && compute_checksum(&self.file, start..position.offset)? == position.checksum)
        };
        // An array has no step column, so missing frames would shift all later ones.
        let cursor = resume.cursors.get(&self.layout.compute_key()).filter(|cursor| {
            !self.layout.is_array() || cursor.position.last_step >= Some(resume.previous_entry_step)
        });
        let mut has_provisional_entry = false;
        if let Some(cursor) = cursor
            && is_stored(&cursor.position)?
        {
            let provisional_end = cursor.provisional_end.filter(|end| end.offset == length);
            has_provisional_entry = provisional_end.as_ref().map_or(Ok(false), is_stored)?;
            self.position = cursor.position;
        } else {
            let mut reader = BufReader::new(&self.file);
            reader.seek(SeekFrom::Start(start))?;
            if let Some(ContentMatch { offset, last_step }) = match_content(&mut reader)? {
                let checksum = compute_checksum(&self.file, start..offset)?;
                self.position = Position { offset, checksum, entry_count, last_step };
            }
        }
        self.flushed_position = self.position;
        if has_provisional_entry {
            return self.truncate_to_flushed_position();
        }
        self.stored_length = length.saturating_sub(self.layout.get_trailer().len() as u64);
        Ok(())
    }

    pub(in crate::output) fn layout(&self) -> &SeriesLayout {
        &self.layout
    }

    pub(in crate::output) fn last_step(&self) -> Option<u64> {
        self.position.last_step
    }

    /// Returns the layout's key and the cursor after the last flushed entry.
    pub(in crate::output) fn get_cursor(&self) -> (u32, Cursor) {
        let cursor = Cursor {
            position: self.resume_position.unwrap_or(self.flushed_position),
            provisional_end: self.resume_position.and(Some(self.flushed_position)),
        };
        (self.layout.compute_key(), cursor)
    }

    /// Appends the bytes that `write_entry` writes as the entry for `step`.
    pub(in crate::output) fn append(
        &mut self,
        step: u64,
        kind: EntryKind,
        write_entry: impl FnOnce(&mut EntryWriter<'_>) -> io::Result<()>,
    ) -> Result<(), Error> {
        self.run_with_rollback(|series| {
            if kind == EntryKind::Provisional {
                series.flush_entries()?;
                series.resume_position = Some(series.position);
            }
            write_entry(&mut EntryWriter(series))?;
            series.position.entry_count = series.position.entry_count.saturating_add(1);
            series.position.last_step = Some(step);
            // The file must not end within an entry for longer than necessary.
            let is_partly_written = series.position.offset > series.flushed_position.offset;
            let is_due = series.flush_time.is_none_or(|time| time.elapsed() > FLUSH_INTERVAL);
            if is_partly_written || is_due { series.flush_entries() } else { Ok(()) }
        })
    }

    /// Makes all entries durable under the target's name.
    pub(in crate::output) fn commit(&mut self) -> Result<(), Error> {
        self.run_with_rollback(|series| {
            series.defers_publication = false;
            series.flush_entries()?;
            series.file.sync_data()
        })
    }

    /// Commits the file so that it ends with this run's last entry.
    pub(in crate::output) fn finish(&mut self) -> Result<(), Error> {
        self.run_with_rollback(|series| {
            series.write_buffer()?;
            if series.is_comparing() { series.fork_file() } else { Ok(()) }
        })?;
        self.commit()
    }

    fn run_with_rollback(
        &mut self,
        operation: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> Result<(), Error> {
        if self.has_failed {
            return Ok(());
        }
        operation(self).map_err(|cause| {
            self.has_failed = true;
            // The first error is the one to report.
            _ = self.truncate_to_flushed_position();
            self.target.failure(cause)
        })
    }

    fn is_comparing(&self) -> bool {
        self.position.offset < self.stored_length
    }

    fn flush_entries(&mut self) -> io::Result<()> {
        self.write_buffer()?;
        if !self.is_comparing() {
            self.write_header_and_trailer(self.position)?;
        }
        if let Some(path) = self.temporary_path.take_if(|_| !self.defers_publication) {
            self.target.publish(&self.file, path, self.on_backup)?;
        }
        (self.flushed_position, self.flush_time) = (self.position, Some(Instant::now()));
        Ok(())
    }

    /// Removes what this run has written after `flushed_position`.
    fn truncate_to_flushed_position(&mut self) -> io::Result<()> {
        let position = self.flushed_position;
        if position.offset < self.stored_length {
            return Ok(());
        }
        // The header goes first, so that it never counts more entries than the file has.
        self.write_header_and_trailer(position)?;
        self.file.set_len(position.offset + self.layout.get_trailer().len() as u64)
    }

    fn write_header_and_trailer(&mut self, end: Position) -> io::Result<()> {
        if self.layout.is_array() {
            write_at(&self.file, 0, &self.layout.encode_header(end.entry_count))?;
        }
        write_at(&self.file, end.offset, self.layout.get_trailer())
    }

    fn write_buffer(&mut self) -> io::Result<()> {
        let mut buffer = std::mem::take(&mut self.buffer);
        self.write_unbuffered(&buffer)?;
        buffer.clear();
        self.buffer = buffer;
        Ok(())
    }

    fn write_unbuffered(&mut self, bytes: &[u8]) -> io::Result<()> {
        let offset = self.position.offset;
        let mut matching_length = 0;
        if self.is_comparing() {
            let mut stored =
                vec![0; (self.stored_length - offset).min(bytes.len() as u64) as usize];
            self.file.seek(SeekFrom::Start(offset))?;
            self.file.read_exact(&mut stored)?;
            match bytes.starts_with(&stored) {
                true => matching_length = stored.len(),
                false => self.fork_file()?,
            }
        }
        write_at(&self.file, offset + matching_length as u64, &bytes[matching_length..])?;
        let mut hasher = crc32fast::Hasher::new_with_initial(self.position.checksum);
        hasher.update(bytes);
        self.position.checksum = hasher.finalize();
        self.position.offset += bytes.len() as u64;
        Ok(())
    }

    /// Continues in a copy of the file up to `position`. The next flush backs up the original.
    fn fork_file(&mut self) -> io::Result<()> {
        let (mut copy, temporary_path) = self.target.create_temporary()?;
        self.file.rewind()?;
        io::copy(&mut (&self.file).take(self.position.offset), &mut copy)?;
        (self.file, self.temporary_path, self.stored_length) = (copy, Some(temporary_path), 0);
        Ok(())
    }
}

/// Buffers the bytes of one entry.
pub(in crate::output) struct EntryWriter<'a>(&'a mut SeriesFile);

impl Write for EntryWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.buffer.len() + bytes.len() > BUFFER_BYTES {
            self.0.write_buffer()?;
        }
        match bytes.len() >= BUFFER_BYTES {
            true => self.0.write_unbuffered(bytes)?,
            false => self.0.buffer.extend_from_slice(bytes),
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.write_buffer()
    }
}

fn write_at(mut file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    if !bytes.is_empty() {
        file.seek(SeekFrom::Start(offset))?;
    }
    file.write_all(bytes)
}

fn compute_checksum(mut file: &File, range: Range<u64>) -> io::Result<u32> {
    file.seek(SeekFrom::Start(range.start))?;
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, file.take(range.end - range.start));
    let mut hasher = crc32fast::Hasher::new();
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(hasher.finalize())
}
