//! Zip archives, with a limit on what each entry may inflate to.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use zip::ZipArchive;

use crate::Error;
use crate::file::{self, check_length};

/// The bytes before an entry's name.
const LOCAL_HEADER: u64 = 30;

pub(crate) struct Archive<'a> {
    path: &'a Path,
    archive: ZipArchive<BufReader<File>>,
}

fn create_damage_error(cause: impl Display) -> Error {
    Error::new(format_args!("is damaged: {cause}"))
}

impl<'a> Archive<'a> {
    pub(crate) fn open(path: &'a Path) -> Result<Self, Error> {
        let archive = ZipArchive::new(BufReader::new(file::open(path)?.0)).map_err(|cause| {
            Error::in_file(path, format_args!("is not a complete zip file: {cause}"))
        })?;
        Ok(Self { path, archive })
    }

    pub(crate) fn entry_count(&self) -> usize {
        self.archive.len()
    }

    /// Returns the path of entry `index` inside the archive.
    pub(crate) fn get_name(&self, index: usize) -> String {
        self.archive.name_for_index(index).and_then(Result::ok).unwrap_or_default().into()
    }

    /// Returns the location of the entry `name`, for an error.
    pub(crate) fn format_location(&self, name: &str) -> String {
        format!("{}/{name}", self.path.display())
    }

    /// Returns the index of the entry whose file name is `name`, in any directory.
    pub(crate) fn find_entry(&self, name: &str) -> Result<Option<usize>, Error> {
        let has_name = |&index: &usize| {
            let path = self.get_name(index);
            path.rsplit(['/', '\\']).next().is_some_and(|last| last.eq_ignore_ascii_case(name))
        };
        let mut indices = (0..self.entry_count()).filter(has_name);
        match (indices.next(), indices.next()) {
            (_, Some(_)) => {
                Err(Error::in_file(self.path, format_args!("holds more than one {name}")))
            }
            (index, None) => Ok(index),
        }
    }

    /// Returns a reader of entry `index` and its declared size, which is at most `max_bytes`. The
    /// reader stops one byte past that size.
    pub(crate) fn open_entry(
        &mut self,
        index: usize,
        max_bytes: u64,
    ) -> Result<(impl Read, u64), Error> {
        let location = self.format_location(&self.get_name(index));
        let entry = self.archive.by_index(index);
        let entry = entry.map_err(|cause| create_damage_error(cause).placed(&location))?;
        let byte_count = check_length(entry.size(), max_bytes).map_err(|e| e.placed(&location))?;
        Ok((entry.take(byte_count + 1), byte_count))
    }

    /// Reads the entry whose file name is `name`, if there is one.
    pub(crate) fn read_entry(
        &mut self,
        name: &str,
        max_bytes: u64,
    ) -> Result<Option<Vec<u8>>, Error> {
        let Some(index) = self.find_entry(name)? else { return Ok(None) };
        let location = self.format_location(name);
        let (mut entry, byte_count) = self.open_entry(index, max_bytes)?;
        let mut bytes = Vec::with_capacity(byte_count as usize);
        let error = match entry.read_to_end(&mut bytes) {
            Ok(length) if length as u64 == byte_count => return Ok(Some(bytes)),
            Ok(_) => create_damage_error(format_args!("its size is not the declared {byte_count}")),
            Err(cause) => create_damage_error(cause),
        };
        Err(error.placed(location))
    }

    /// No checksum guards a zip's directory, and a flipped bit there could make an entry look absent.
    /// So its entries must fill the file, under the names that they carry themselves.
    pub(crate) fn check_directory(&mut self) -> Result<(), Error> {
        let damaged =
            || Error::in_file(self.path, "is damaged: its directory and its entries differ");
        let mut file = BufReader::new(file::open(self.path)?.0);
        let mut spans = vec![[0; 2], [self.archive.central_directory_start(); 2]];
        for index in 0..self.archive.len() {
            let entry = self.archive.by_index_raw(index).map_err(|_| damaged())?;
            // A header ends with the lengths of the name and of what follows that.
            let name = entry.name_raw();
            let mut local = vec![0; 4 + name.len()];
            let found = file.seek(SeekFrom::Start(entry.header_start() + LOCAL_HEADER - 4));
            found.and_then(|_| file.read_exact(&mut local)).map_err(|_| damaged())?;
            if local[..2] != (name.len() as u16).to_le_bytes() || local[4..] != *name {
                return Err(damaged());
            }
            let end =
                entry.data_start().unwrap_or_default().saturating_add(entry.compressed_size());
            spans.push([entry.header_start(), end]);
        }
        spans.sort_unstable();
        let is_filled = spans
            .array_windows()
            .all(|[[_, end], [next, _]]| next.saturating_sub(*end) < LOCAL_HEADER);
        if is_filled { Ok(()) } else { Err(damaged()) }
    }
}
