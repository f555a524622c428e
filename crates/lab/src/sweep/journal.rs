//! The finished rows of a sweep, one line each, in the order in which they finished.

use std::collections::BTreeMap;
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rotifer_sim::Metric;
use rotifer_sim::scene::read_bytes;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::job::MAX_FILE;

pub(super) const JOURNAL: &str = "rows.jsonl";

/// What became of one run.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Row {
    pub(super) row: u64,
    pub(super) seed: u64,
    /// The step that it reached.
    pub(super) steps: u64,
    /// As `name=value,name=value`, which holds every digit and NaN too, and takes little memory.
    metrics: Box<str>,
    pub(super) error: String,
    /// A share code, or a scene file in the folder.
    pub(super) source: String,
}

impl Row {
    pub(super) fn new(row: u64, seed: u64) -> Self {
        Self { row, seed, ..Self::default() }
    }

    pub(super) fn set_metrics<'a>(&mut self, all: impl Iterator<Item = (&'a str, Metric)>) {
        let all: Vec<_> = all.map(|(name, metric)| format!("{name}={metric}")).collect();
        self.metrics = all.join(",").into();
    }

    /// Each one's name and text.
    pub(super) fn metrics(&self) -> impl Iterator<Item = (&str, &str)> {
        self.metrics.split(',').filter_map(|one| one.split_once('='))
    }

    pub(super) fn write(&self, file: &mut dyn Write) -> io::Result<()> {
        // The line break comes first, so that it also ends a line that was cut short.
        file.write_all(format!("\n{}", serde_json::to_string(self)?).as_bytes())
    }
}

pub(super) type Rows = BTreeMap<u64, Row>;

/// The rows in a folder's journal. A line that a kill cut short is no row, and will be run again.
pub(super) fn read(folder: &Path) -> Result<Rows, Error> {
    let path = folder.join(JOURNAL);
    let bytes = if path.exists() { read_bytes(&path, MAX_FILE)? } else { Vec::new() };
    let rows =
        bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
    Ok(rows.map(|row: Row| (row.row, row)).collect())
}

#[derive(Debug)]
pub(super) struct Journal {
    file: File,
    path: PathBuf,
}

impl Journal {
    pub(super) fn open(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(JOURNAL);
        match OpenOptions::new().create(true).append(true).open(&path) {
            Ok(file) => Ok(Self { file, path }),
            Err(cause) => Err(Error::Write { path, cause }),
        }
    }

    pub(super) fn add(&mut self, row: &Row) -> Result<(), Error> {
        let written = row.write(&mut self.file);
        written.map_err(|cause| Error::Write { path: self.path.clone(), cause })
    }
}
