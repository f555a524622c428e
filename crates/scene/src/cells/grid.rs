//! Cells from a text table with a number for each cell.

use std::path::Path;

use super::Shape;
use crate::file::MAX_TEXT;
use crate::number_rows::{NumberRows, is_index_row, parse_number_rows};
use crate::rows::Header;
use crate::{Error, read_text};

/// Returns the shape and the cells of the grid at `path`, which has one channel.
pub(super) fn read_grid(path: &Path) -> Result<(Shape, Vec<f32>), Error> {
    let text = read_text(path, MAX_TEXT)?;
    if Header::find(&text).is_some() {
        let problem =
            "has the columns `x` and `y`, but Lenia needs a grid with a number for each cell";
        return Err(Error::in_file(path, problem));
    }
    let grid = parse_number_rows(&text, flatten_rows).map_err(|e| e.placed(path.display()))?;
    grid.ok_or_else(|| Error::in_file(path, "holds no grid of numbers"))
}

fn flatten_rows(rows: NumberRows) -> Result<(Shape, Vec<f32>), Error> {
    let width = rows.first().map_or(0, Vec::len);
    if width < 2 {
        return Err(Error::new(format_args!("has {width} column(s), but a grid needs at least 2")));
    }
    // From the label 2 on, pandas' header cannot be a row of cells.
    let has_header = width > 2 && is_index_row(&rows[0]);
    let rows = &rows[has_header.into()..];
    if let Some(index) = rows.iter().position(|row| row.len() != width) {
        let length = rows[index].len();
        let problem =
            format_args!("row {index} of the grid has {length} cells, but the first has {width}");
        return Err(Error::new(problem));
    }
    Ok((Shape { channel_count: 1, size: vec![width, rows.len()] }, rows.concat()))
}
