//! The header line of a particle table, and the names that its columns may have.

use std::path::Path;

use super::{Columns, Real, cells, count_leading_newlines, create_csv_reader, plain};
use crate::Error;
use crate::file::read_text_prefix;

const SEPARATORS: [u8; 5] = *b",;\t| ";
/// The header must be among this many non-blank lines, and end within this many bytes.
const MAX_PREAMBLE_LINES: usize = 100;
const MAX_PREAMBLE_BYTES: usize = 256 << 10;

/// Words that may precede or follow an axis letter, as in `pos_x` and `x_velocity`.
const POSITION_WORDS: [&str; 5] = ["", "pos", "position", "coord", "coordinate"];
const VELOCITY_WORDS: [&str; 4] = ["v", "vel", "velocity", "speed"];
/// In order of precedence.
const SPECIES_NAMES: [&str; 6] = ["species", "color", "colour", "type", "speciesid", "typeid"];
const STEP_NAMES: [&str; 3] = ["step", "timestep", "frame"];
const ROW_INDEX_NAMES: [&str; 4] = ["", "id", "index", "unnamed0"];
/// Columns that suggest motion but do not define a velocity: whole names, and prefixes.
const MOTION_NAMES: [&str; 9] = ["u", "v", "v0", "v1", "ux", "px", "dx", "dxdt", "xdot"];
const MOTION_PREFIXES: [&str; 3] = ["vel", "speed", "momentum"];

/// A table's separator, and the names in its header.
pub(crate) struct Header {
    pub(super) separator: u8,
    /// In lower case.
    pub(super) names: Vec<String>,
    /// The same without punctuation and units.
    bare_names: Vec<String>,
    /// The offsets of its line, and of the next.
    pub(super) span: [usize; 2],
}

/// Reduces `velocity_x (m/s)` to `velocityx`.
fn strip_name(name: &str) -> String {
    let name = name.split(['(', '[']).next().unwrap_or_default();
    name.chars().filter(|character| character.is_alphanumeric()).collect()
}

/// Returns the bare names that stand for `column`, in order of precedence.
fn list_aliases(column: &str) -> Vec<String> {
    let combine_words = |words: &[&str], axis: &str| {
        words.iter().flat_map(|word| [format!("{word}{axis}"), format!("{axis}{word}")]).collect()
    };
    match column {
        "x" | "y" | "z" => combine_words(&POSITION_WORDS, column),
        "vx" | "vy" | "vz" => combine_words(&VELOCITY_WORDS, &column[1..]),
        "species" => SPECIES_NAMES.map(String::from).into(),
        "step" => STEP_NAMES.map(String::from).into(),
        _ => vec![column.into()],
    }
}

impl Header {
    /// Reads only the start of the file at `path`, and finds its header.
    pub(crate) fn read(path: &Path) -> Result<Option<Self>, Error> {
        // UTF-16 takes two bytes for each ASCII character.
        Ok(Self::find(&read_text_prefix(path, 4 * MAX_PREAMBLE_BYTES)?))
    }

    /// The first line that has the columns `x` and `y`, preferring one that names the kind too.
    pub(crate) fn find(text: &str) -> Option<Self> {
        let mut offset = 0;
        let prefix = &text[..text.ceil_char_boundary(MAX_PREAMBLE_BYTES + 1)];
        let lines = prefix.split_inclusive(['\n', '\r']).map(|line| {
            offset += line.len();
            (line.trim_start_matches(['#', ' ']), [offset - line.len(), offset])
        });
        let lines =
            lines.filter(|(line, [_, end])| *end <= MAX_PREAMBLE_BYTES && !line.trim().is_empty());
        let lines = lines.take(MAX_PREAMBLE_LINES).filter(|(line, _)| line.contains(['x', 'X']));
        let candidates = lines.flat_map(|(line, span)| {
            SEPARATORS.into_iter().filter_map(move |separator| Self::parse(line, separator, span))
        });
        let headers = candidates.filter(|header| header.has_column("x") && header.has_column("y"));
        headers.min_by_key(|header| !header.has_column("species") && !header.has_column("hue"))
    }

    fn parse(line: &str, separator: u8, span: [usize; 2]) -> Option<Self> {
        let record = create_csv_reader(line.as_bytes(), separator).into_records().next()?.ok()?;
        let names: Vec<_> = cells(&record, separator)
            .map(|cell| cell.trim().trim_matches('"').to_lowercase())
            .collect();
        let bare_names = names.iter().map(|name| strip_name(name)).collect();
        Some(Self { separator, names, bare_names, span })
    }

    pub(crate) fn has_column(&self, column: &str) -> bool {
        !matches!(self.find_column(column), Ok(None))
    }

    /// Returns the index of `column`. An exact spelling takes precedence over other spellings.
    pub(super) fn find_column(&self, column: &str) -> Result<Option<usize>, Error> {
        let aliases = list_aliases(column);
        for names in [&self.names, &self.bare_names] {
            for alias in &aliases {
                let mut indices = (0..names.len()).filter(|&index| names[index] == *alias);
                match (indices.next(), indices.next()) {
                    (None, _) => {}
                    (index, None) => return Ok(index),
                    _ => return Err(Error::new(format_args!("has two columns `{column}`"))),
                }
            }
        }
        Ok(None)
    }

    /// Returns the index of each of the `columns`. Velocities may be absent, but only all together.
    pub(super) fn find_columns(&self, columns: Columns) -> Result<Vec<Option<usize>>, Error> {
        if columns.dimensions == 2
            && let Some(column) = ["z", "vz"].into_iter().find(|column| self.has_column(column))
        {
            let problem =
                format_args!("has a column `{column}`, but world.size has only two sides");
            return Err(Error::new(problem));
        }
        let is_at_rest = !["vx", "vy", "vz"].iter().any(|column| self.has_column(column));
        let suggests_motion = |name: &String| {
            MOTION_NAMES.contains(&name.as_str())
                || MOTION_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        };
        if is_at_rest && let Some(index) = self.bare_names.iter().position(suggests_motion) {
            return Err(Error::new(format_args!(
                "has a column `{:.40}` but no `vx` and `vy`; rename the velocity columns, or remove them to start at rest",
                self.names[index]
            )));
        }
        let find_required = |column: &str| match self.find_column(column)? {
            None if !(is_at_rest && column.starts_with('v')) => Err(Error::new(format_args!(
                "has no column `{column}`; the header is {}",
                columns.header()
            ))),
            index => Ok(index),
        };
        columns.names().map(find_required).collect()
    }

    /// Returns the names of the columns that are neither among `columns` nor a row or step index.
    pub(crate) fn find_ignored_columns(&self, columns: Columns) -> Vec<String> {
        let Ok(mut used_indices) = self.find_columns(columns) else { return Vec::new() };
        used_indices.extend(self.find_column("step"));
        let is_ignored = |&index: &usize| {
            !used_indices.contains(&Some(index))
                && !ROW_INDEX_NAMES.contains(&self.bare_names[index].as_str())
        };
        (0..self.names.len()).filter(is_ignored).map(|index| self.names[index].clone()).collect()
    }

    /// Reads the rows below the header by the fast path, if they allow it. Those of a trajectory
    /// need their steps compared.
    pub(super) fn read_plain_rows<T: Real>(
        &self,
        text: &str,
        column_indices: &[Option<usize>],
    ) -> Option<Vec<Vec<T>>> {
        if self.has_column("step") {
            return None;
        }
        let find_row_index =
            |column| column_indices.iter().position(|&index| index == Some(column));
        let row_indices: Vec<_> = (0..self.names.len()).map(find_row_index).collect();
        let lines = &text[self.span[1]..];
        let lines = &lines[count_leading_newlines(lines.bytes())..];
        let lines = &lines[..lines.len() - count_leading_newlines(lines.bytes().rev())];
        plain::read(lines, self.separator, &row_indices, column_indices.len())
    }
}
