//! States as the rows of one CSV or the frames of one `.npy` array.

use std::io::{self, Read, Seek, SeekFrom, Write};

use rotifer_scene::Edit;

use super::file::ContentMatch;
use super::{EntryKind, Resume, SeriesFile, SeriesLayout, check_unlocked};
use crate::engine::Table;
use crate::{Error, Format, Simulation, Target};

pub(in crate::output) struct Trajectory {
    target: Target,
    format: Format,
    /// Opened at the first entry, which provides the layout.
    pub(in crate::output) file: Option<SeriesFile>,
}

impl Trajectory {
    pub(in crate::output) fn new(target: Target, simulation: &Simulation) -> Result<Self, Error> {
        let format =
            Format::among(target.path(), |format| matches!(format, Format::Csv | Format::Npy))?;
        let is_array_of_particles =
            format == Format::Npy && simulation.view().dot_radius().is_some();
        let conflict =
            simulation.pending_edits().iter().find_map(|scheduled| match &scheduled.edit {
                Edit::Add(_) | Edit::Remove(_) | Edit::Stamp(_) if is_array_of_particles => {
                    Some("an array cannot follow edits that add or remove particles; use .csv")
                }
                Edit::Set(changes)
                    if changes.iter().any(|change| change.is_in("rules.channels")) =>
                {
                    Some("a trajectory cannot follow an edit of rules.channels")
                }
                _ => None,
            });
        if let Some(problem) = conflict {
            return Err(Error::in_file(target.path(), problem));
        }
        check_unlocked(&target)?;
        Ok(Self { target, format, file: None })
    }

    pub(in crate::output) fn add_entry(
        &mut self,
        state: &Simulation,
        kind: EntryKind,
        resume: Option<&Resume>,
    ) -> Result<(), Error> {
        let (table, step, format) = (state.engine.table(), state.step(), self.format);
        let layout = match format {
            Format::Npy => SeriesLayout::Npy { frame: table.array() },
            _ => SeriesLayout::Csv { header: table.header(true) },
        };
        let file = match &mut self.file {
            Some(file) if *file.layout() == layout => file,
            Some(_) => {
                let problem = format!("an edit has changed the shape of the state by step {step}");
                return Err(self.target.failure(io::Error::other(problem)));
            }
            None => {
                self.file.insert(SeriesFile::open(self.target.clone(), layout, resume, |reader| {
                    let mut frame = Vec::new();
                    write_frame(&table, step, format, &mut frame)?;
                    match_last_frame(reader, &frame, step)
                })?)
            }
        };
        if !kind.is_required(step, file.last_step()) {
            return Ok(());
        }
        file.append(step, kind, |writer| write_frame(&table, step, format, writer))
    }
}

fn write_frame(
    table: &Table<'_>,
    step: u64,
    format: Format,
    writer: &mut impl Write,
) -> io::Result<()> {
    match format {
        Format::Npy => table.write_numbers(writer),
        _ => table.write_rows(Some(step), writer),
    }
}

/// Matches a trajectory that the snapshot has no cursor for, if it ends with `frame`, the encoded
/// state at `step`.
fn match_last_frame(
    reader: &mut (impl Read + Seek),
    frame: &[u8],
    step: u64,
) -> io::Result<Option<ContentMatch>> {
    let (start, end) = (reader.stream_position()?, reader.seek(SeekFrom::End(0))?);
    if frame.is_empty() || end < start + frame.len() as u64 {
        return Ok(None);
    }
    let mut stored = vec![0; frame.len()];
    reader.seek(SeekFrom::Start(end - frame.len() as u64))?;
    reader.read_exact(&mut stored)?;
    Ok((stored == frame).then_some(ContentMatch { offset: end, last_step: Some(step) }))
}
