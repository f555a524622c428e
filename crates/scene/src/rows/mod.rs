//! Tables of particles, as people and programs save them.

mod header;
mod plain;
mod species;

use std::fmt::Display;
use std::io::Read;
use std::str::FromStr;

use csv::StringRecord;
use fast_float2::FastFloat;

pub(crate) use self::header::Header;
use self::species::SpeciesNames;
use crate::Error;
use crate::text::line_at;

/// The maximum size of a row together with the blank rows before it. It bounds the memory for one
/// record, and exceeds the million empty rows that a spreadsheet can append.
const MAX_ROW_BYTES: u64 = 10 << 20;

/// `f32` or `f64`. Text is parsed straight to the world's precision, so that no digit is rounded twice.
pub(crate) trait Real:
    Copy + Default + Display + FastFloat + FromStr + Into<f64> + Send
{
    fn from_f64(number: f64) -> Self;
}

impl Real for f32 {
    fn from_f64(number: f64) -> Self {
        number as f32
    }
}

impl Real for f64 {
    fn from_f64(number: f64) -> Self {
        number
    }
}

/// The columns of a row: position, velocity, and one more.
#[derive(Clone, Copy)]
pub(crate) struct Columns {
    pub(crate) dimensions: usize,
    pub(crate) last: &'static str,
}

impl Columns {
    pub(crate) const FIELD: Self = Self { dimensions: 2, last: "hue" };

    pub(crate) fn names(self) -> impl Iterator<Item = &'static str> {
        let vectors = [["x", "y", "z"], ["vx", "vy", "vz"]].into_iter();
        vectors.flat_map(move |names| names.into_iter().take(self.dimensions)).chain([self.last])
    }

    pub(crate) fn header(self) -> String {
        self.names().collect::<Vec<_>>().join(",")
    }

    /// Checks a row's length and that its numbers are finite, and gives the last.
    #[inline]
    pub(crate) fn last_of<T: Real>(self, row: &[T]) -> Result<T, Error> {
        if row.len() != 2 * self.dimensions + 1 {
            let (count, header) = (row.len(), self.header());
            return Err(Error::new(format_args!(
                "has {count} numbers, but a particle is {header}"
            )));
        }
        match row.iter().position(|&number| !number.into().is_finite()) {
            Some(column) => Err(Error::at(
                self.names().nth(column).unwrap_or_default(),
                format_args!("must be finite, but is {}", row[column]),
            )),
            None => Ok(row[2 * self.dimensions]),
        }
    }
}

/// Parses a number with a decimal point or a decimal comma.
pub(crate) fn number<T: FromStr>(cell: &str) -> Option<T> {
    cell.parse().ok().or_else(|| cell.trim().replace(',', ".").replace('−', "-").parse().ok())
}

fn create_csv_reader<R: Read>(source: R, separator: u8) -> csv::Reader<R> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder.delimiter(separator).flexible(true).from_reader(source);
    // Without headers of its own, the reader would store copies of the first record.
    reader.set_headers(StringRecord::new());
    reader
}

/// Counts the CR and LF bytes that `bytes` starts with, up to [`MAX_ROW_BYTES`].
fn count_leading_newlines(bytes: impl Iterator<Item = u8>) -> usize {
    bytes.take(MAX_ROW_BYTES as usize).take_while(|byte| matches!(byte, b'\r' | b'\n')).count()
}

/// Between spaces, an empty cell is only alignment.
fn cells(record: &StringRecord, separator: u8) -> impl Iterator<Item = &str> {
    record.iter().filter(move |cell| separator != b' ' || !cell.is_empty())
}

/// Visits each row of the table in `text`, which is the file `name`, in the order of `columns`.
pub(crate) fn for_each<T: Real>(
    text: &str,
    name: &str,
    columns: Columns,
    mut visit: impl FnMut(&[T]) -> Result<(), Error>,
) -> Result<(), Error> {
    let place = |error: Error, offset: usize, lines_below: usize| {
        let blank = count_leading_newlines(text[offset..].bytes());
        error.placed(format_args!("{name}:{}", line_at(text, offset + blank) + lines_below))
    };
    let header = Header::find(text).ok_or_else(|| {
        Error::new(format_args!("has no header such as {}", columns.header())).placed(name)
    })?;
    let positions =
        header.find_columns(columns).map_err(|error| place(error, header.span[0], 0))?;
    let Some(pieces) = header.read_plain_rows(text, &positions) else {
        return for_each_record(text, &header, &positions, columns, visit, |error, at| {
            place(error, at, 0)
        });
    };
    let mut rows = pieces.iter().flat_map(|piece| piece.chunks(positions.len())).enumerate();
    rows.try_for_each(|(index, row)| visit(row).map_err(|e| place(e, header.span[1], index)))
}

/// The same for any table: with quotes, decimal commas, remarks and blank rows. `place` gives an error
/// the line of an offset.
fn for_each_record<T: Real>(
    text: &str,
    header: &Header,
    positions: &[Option<usize>],
    columns: Columns,
    mut visit: impl FnMut(&[T]) -> Result<(), Error>,
    place: impl Fn(Error, usize) -> Error,
) -> Result<(), Error> {
    let source = text.as_bytes()[header.span[1]..].take(MAX_ROW_BYTES);
    let mut reader = create_csv_reader(source, header.separator);
    let (mut record, mut row) = (StringRecord::new(), vec![T::default(); positions.len()]);
    let mut parser = RowParser {
        header,
        column_indices: positions,
        species_names: (columns.last == "species").then(SpeciesNames::default),
        seen_decimal_marks: [false; 2],
    };
    let (step_column, mut first_step) = (header.find_column("step").ok().flatten(), None);
    loop {
        let offset = header.span[1] + reader.position().byte() as usize;
        let has_record = reader.read_record(&mut record);
        if reader.get_ref().limit() == 0 {
            let problem = format_args!(
                "a row, an unclosed quote or a run of blank rows exceeds the limit of {MAX_ROW_BYTES} bytes"
            );
            return Err(place(Error::new(problem), offset));
        }
        if !has_record.map_err(|error| place(Error::new(error), offset))? {
            return Ok(());
        }
        let line = &text[offset..header.span[1] + reader.position().byte() as usize];
        if offset + line.len() == text.len()
            && record.as_slice().trim().contains(['\n', '\r'])
            && line.matches('"').count() % 2 == 1
        {
            return Err(place(Error::new("a quote is never closed"), offset));
        }
        // A comment has a space after its mark, which a spreadsheet's #N/A has not.
        let is_remark = ["# ", "```"].iter().any(|mark| line.trim_start().starts_with(mark));
        if !record.as_slice().trim().is_empty() && !is_remark {
            reader.get_mut().set_limit(MAX_ROW_BYTES);
            if let Some(column) = step_column
                && let Some(step) = cells(&record, header.separator).nth(column)
                && first_step.get_or_insert_with(|| step.to_owned()) != step
            {
                let problem = "changes, so this is a trajectory; keep the rows of one step";
                return Err(place(Error::at(&header.names[column], problem), offset));
            }
            let read = parser.parse_row(&record, &mut row);
            read.and_then(|()| visit(&row)).map_err(|error| place(error, offset))?;
        }
    }
}

/// Converts records to numbers, and checks each against those before it.
struct RowParser<'a> {
    header: &'a Header,
    column_indices: &'a [Option<usize>],
    /// For the last column, if that holds species.
    species_names: Option<SpeciesNames>,
    /// Whether a decimal point, and whether a decimal comma, has occurred.
    seen_decimal_marks: [bool; 2],
}

impl RowParser<'_> {
    fn parse_row<T: Real>(&mut self, record: &StringRecord, row: &mut [T]) -> Result<(), Error> {
        let Header { separator, names, .. } = self.header;
        let cells = || cells(record, *separator);
        if cells().skip(names.len()).any(|cell| !cell.trim().is_empty()) {
            let (cell_count, column_count) = (cells().count(), names.len());
            let problem = format_args!("has {cell_count} cells, but the header has {column_count}");
            return Err(Error::new(problem));
        }
        let last_index = row.len() - 1;
        for (index, value) in row.iter_mut().enumerate() {
            let Some(column) = self.column_indices[index] else { continue };
            let cell = cells().nth(column).unwrap_or_default();
            let create_error = |problem| {
                Error::at(&names[column], format_args!("{problem}: {:.40?}", cell.trim()))
            };
            let parsed = number(cell);
            if let Some(species_names) = self.species_names.as_mut().filter(|_| index == last_index)
                && let Some(species) =
                    species_names.resolve_name(cell, parsed.is_some()).map_err(create_error)?
            {
                *value = T::from_f64(species.into());
                continue;
            }
            *value = parsed.ok_or_else(|| create_error("is not a number"))?;
            self.seen_decimal_marks[0] |= cell.contains('.');
            self.seen_decimal_marks[1] |= cell.contains(',');
            if self.seen_decimal_marks == [true; 2] {
                let problem = "both points and commas mark decimals, so this could be thousands";
                return Err(create_error(problem));
            }
        }
        Ok(())
    }
}
