//! A matrix as people paste it.

use rotifer_core::Matrix;

use crate::Error;
use crate::file::check_length;
use crate::number_rows::{is_index_row, parse_number_rows};

/// The maximum size of a matrix as text: 64 bytes for each entry at 256 species.
pub(super) const MAX_MATRIX_BYTES: u64 = 4 << 20;

/// Reads a matrix with one row a line, in brackets or braces, or as a Markdown table. Tabs, semicolons,
/// commas or spaces may separate the numbers. Titles, comments, and names of rows and columns are skipped.
///
/// # Errors
///
/// If a cell is not a number, the matrix is not square, or `text` is longer than 4 MiB.
pub fn parse_matrix(text: &str) -> Result<Matrix, Error> {
    check_length(text.len() as u64, MAX_MATRIX_BYTES)?;
    let matrix = parse_number_rows(text, |rows| {
        let has_header =
            rows.first().is_some_and(|row| row.len() + 1 == rows.len() && is_index_row(row));
        let body = &rows[has_header.into()..];
        // A printed DataFrame also has an index before each row.
        let has_index = has_header
            && (body.iter().enumerate())
                .all(|(index, row)| row.len() == rows.len() && row[0] == index as f32);
        let body: Vec<&[f32]> = body.iter().map(|row| &row[has_index.into()..]).collect();
        Ok(Matrix::from_rows(&body)?)
    })?;
    matrix.ok_or_else(|| {
        Error::new("holds neither a matrix nor particles under a header such as x,y,species")
    })
}
