//! The header and trailer of each appendable format.

use std::fs::File;
use std::io::{self, Read, Seek};

use crate::output::table::Array;

const GIF_TRAILER: &[u8] = b";";
/// The size of every trajectory's `.npy` header: the format pads it to a multiple of 64 bytes, and
/// its text has 65 to 128 bytes at any frame count.
const NPY_HEADER_BYTES: u64 = 128;

/// The bytes around a series file's entries. Entries can be appended only under an equal layout.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::output) enum SeriesLayout {
    Csv { header: String },
    Npy { frame: Array },
    Gif { header: Vec<u8> },
}

impl SeriesLayout {
    /// Returns the header of a file with `entry_count` entries. Its length is constant.
    pub(super) fn encode_header(&self, entry_count: u64) -> Vec<u8> {
        match self {
            Self::Csv { header } => format!("{header}\n").into_bytes(),
            Self::Gif { header } => header.clone(),
            Self::Npy { frame } => {
                let mut header = Vec::new();
                frame
                    .write_header(Some(entry_count), &mut header)
                    .expect("a Vec accepts any bytes");
                debug_assert_eq!(header.len() as u64, NPY_HEADER_BYTES);
                header
            }
        }
    }

    pub(super) fn get_trailer(&self) -> &'static [u8] {
        if let Self::Gif { .. } = self { GIF_TRAILER } else { &[] }
    }

    /// Returns the checksum of an empty file's header, which identifies the layout in a snapshot.
    pub(super) fn compute_key(&self) -> u32 {
        crc32fast::hash(&self.encode_header(0))
    }

    /// Returns whether entries are identified only by their index, and counted in the header.
    pub(super) fn is_array(&self) -> bool {
        matches!(self, Self::Npy { .. })
    }

    /// Returns the entry count in the header of `file` (0 if the format has none), or `None` if the
    /// file has another layout.
    pub(super) fn read_entry_count(&self, mut file: &File) -> io::Result<Option<u64>> {
        let mut header = Vec::new();
        file.rewind()?;
        file.take(self.encode_header(0).len() as u64).read_to_end(&mut header)?;
        // The parser allocates the declared length, so only format version 1 (16 bits) may reach it.
        let entry_count = match self.is_array() && header.starts_with(b"\x93NUMPY\x01") {
            true => npyz::NpyHeader::from_reader(&header[..])
                .ok()
                .and_then(|parsed| parsed.shape().first().copied())
                .unwrap_or(0),
            false => 0,
        };
        Ok((header == self.encode_header(entry_count)).then_some(entry_count))
    }
}
