//! Metrics as CSV, one row for each entry.

use std::io::{self, BufRead, Seek, Write};

use super::file::ContentMatch;
use super::{EntryKind, Resume, SeriesFile, SeriesLayout, check_unlocked};
use crate::{Error, Format, Metric, Metrics, Simulation, Target};

/// A comma and the longest `f64`.
const MAX_CELL_BYTES: usize = 25;
/// Metrics that depend only on the state, so that no edit of the rules changes them.
const STATE_METRICS: [&str; 4] = ["mean_speed", "kinetic_energy", "mass", "coverage"];
/// Relative. It covers the rounding differences between SIMD levels.
const STATE_METRIC_TOLERANCE: f64 = 1e-6;

pub(in crate::output) struct Log {
    target: Target,
    /// The steps between entries.
    interval: u64,
    /// Opened at the first entry, which provides the column names.
    pub(in crate::output) file: Option<SeriesFile>,
}

impl Log {
    pub(in crate::output) fn new(target: Target, interval: u64) -> Result<Self, Error> {
        Format::among(target.path(), |format| format == Format::Csv)?;
        check_unlocked(&target)?;
        Ok(Self { target, interval, file: None })
    }

    pub(in crate::output) fn add_entry(
        &mut self,
        state: &Simulation,
        metrics: &Metrics,
        kind: EntryKind,
        resume: Option<&Resume>,
    ) -> Result<(), Error> {
        let file = match &mut self.file {
            Some(file) => file,
            None => {
                let names: String = metrics.iter().map(|(name, _)| format!(",{name}")).collect();
                let layout = SeriesLayout::Csv { header: format!("step,time{names}") };
                self.file.insert(SeriesFile::open(self.target.clone(), layout, resume, |reader| {
                    match_rows(reader, state, self.interval)
                })?)
            }
        };
        if !kind.is_required(state.step(), file.last_step()) {
            return Ok(());
        }
        let row = format_row(state, metrics);
        file.append(state.step(), kind, |writer| writer.write_all(row.as_bytes()))
    }
}

fn format_row(state: &Simulation, metrics: &Metrics) -> String {
    let (mut row, mut digits) = (state.step().to_string(), zmij::Buffer::new());
    row.reserve(MAX_CELL_BYTES * (metrics.iter().len() + 1));
    for metric in [state.time().into()].into_iter().chain(metrics.iter().map(|(_, m)| m)) {
        row.push(',');
        match metric {
            // In a tiny world, `Display` would take longer than measuring.
            Metric::Number(number) if number.is_finite() => row += digits.format(number),
            other => row += &other.to_string(),
        }
    }
    row + "\n"
}

/// Finds the rows up to `state` in a log that its snapshot has no cursor for. They match if the
/// first row at or after the state's step, at most `max_lookahead` steps later, describes this world.
fn match_rows(
    reader: &mut (impl BufRead + Seek),
    state: &Simulation,
    max_lookahead: u64,
) -> io::Result<Option<ContentMatch>> {
    let mut end = ContentMatch { offset: reader.stream_position()?, last_step: None };
    let mut line = Vec::new();
    loop {
        line.clear();
        reader.read_until(b'\n', &mut line)?;
        let row = String::from_utf8_lossy(&line);
        let step = row.split_once(',').and_then(|(step, _)| step.parse::<u64>().ok());
        let Some(step) = step.filter(|_| row.ends_with('\n')) else { return Ok(None) };
        if step <= state.step() {
            end = ContentMatch { offset: end.offset + line.len() as u64, last_step: Some(step) };
        }
        let is_match = match step.checked_sub(state.step()) {
            None => continue,
            Some(0) => describes_state(&row, state),
            Some(lookahead) => {
                let mut future = state.clone();
                lookahead <= max_lookahead
                    && future.run(lookahead).is_ok()
                    && describes_state(&row, &future)
            }
        };
        return Ok(is_match.then_some(end));
    }
}

fn describes_state(row: &str, state: &Simulation) -> bool {
    let metrics = state.metrics();
    let pairs: Vec<(f64, f64)> = (metrics.iter().zip(row.trim_end().split(',').skip(2)))
        .filter(|((name, _), _)| STATE_METRICS.contains(name))
        .filter_map(|((_, metric), cell)| {
            Some((metric.number()?, cell.parse().unwrap_or(f64::NAN)))
        })
        .collect();
    let is_close = |&(actual, logged): &(f64, f64)| {
        (actual - logged).abs() <= STATE_METRIC_TOLERANCE * actual.abs()
    };
    // All worlds at rest agree on zero, so they must agree on every other metric too.
    let is_distinctive = pairs.iter().any(|&(actual, _)| actual != 0.0);
    (is_distinctive && pairs.iter().all(is_close)) || row == format_row(state, &metrics)
}
