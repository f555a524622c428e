//! Reading whole files, within a limit.

use std::borrow::Cow;
use std::fs;
use std::io::{self, BufReader, Read};
use std::path::Path;

use crate::Error;

/// The maximum size of a scene, a catalogue or a text grid of cells, in bytes.
pub(crate) const MAX_TEXT: u64 = 64 << 20;

/// The extension of `path` in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The content of a file.
///
/// # Errors
///
/// If it cannot be read, is no ordinary file, or is longer than `limit` bytes.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    check_file(path, limit)?;
    fs::read(path).map_err(|cause| unreadable(path, cause))
}

/// The content of a text file, in UTF-8 or, with a byte-order mark, UTF-16.
///
/// # Errors
///
/// As [`read_bytes`].
pub fn read_text(path: &Path, limit: u64) -> Result<String, Error> {
    Ok(decode(&read_bytes(path, limit)?).into_owned())
}

/// Reads the first `byte_count` bytes of a text file.
pub(crate) fn read_text_prefix(path: &Path, byte_count: usize) -> Result<String, Error> {
    let (mut prefix, mut bytes) = (open(path)?.0.take(byte_count as u64), Vec::new());
    prefix.read_to_end(&mut bytes).map_err(|cause| unreadable(path, cause))?;
    Ok(decode(&bytes).into_owned())
}

pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Opens a file, and gives its length.
pub(crate) fn open(path: &Path) -> Result<(fs::File, u64), Error> {
    let length = check_file(path, u64::MAX)?;
    Ok((fs::File::open(path).map_err(|cause| unreadable(path, cause))?, length))
}

/// The CRC-32 of a file.
pub(crate) fn checksum(path: &Path) -> Result<u32, Error> {
    let mut sum = flate2::CrcWriter::new(io::sink());
    let mut file = BufReader::with_capacity(1 << 16, open(path)?.0);
    io::copy(&mut file, &mut sum).map_err(|cause| unreadable(path, cause))?;
    Ok(sum.crc().sum())
}

fn check_file(path: &Path, limit: u64) -> Result<u64, Error> {
    let metadata = fs::metadata(path).map_err(|cause| unreadable(path, cause))?;
    if !metadata.is_file() {
        return Err(Error::in_file(path, "is not a file"));
    }
    check_length(metadata.len(), limit).map_err(|error| error.placed(path.display()))
}

pub(crate) fn check_length(length: u64, limit: u64) -> Result<u64, Error> {
    if length > limit {
        return Err(Error::new(format_args!("has {length} bytes, but the limit is {limit}")));
    }
    Ok(length)
}

fn unreadable(path: &Path, cause: io::Error) -> Error {
    Error::in_file(path, format_args!("cannot be read: {cause}"))
}
