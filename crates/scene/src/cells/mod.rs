//! Files that hold the cells of a Lenia world: arrays, images and text grids.

mod array;
mod grid;
mod image;

use std::path::Path;

pub(crate) use self::image::is_image_file;
use crate::{Error, extension};

/// How far a cell may lie outside its range and still be clamped. It covers the rounding errors of a
/// `float32` FFT or interpolation.
const ROUNDING_TOLERANCE: f32 = 1e-6;

/// The shape of a world's cells.
#[derive(PartialEq)]
pub(crate) struct Shape {
    pub(crate) channel_count: usize,
    /// Width, height and, in 3D, depth.
    pub(crate) size: Vec<usize>,
}

impl Shape {
    /// Checks that the `actual` shape of the file at `path` is this one.
    fn check_match(&self, actual: &Self, path: &Path) -> Result<(), Error> {
        if self == actual {
            return Ok(());
        }
        let problem = format_args!(
            "has the size {:?} and {} channel(s), but world.size is {:?} and rules.channels is {}",
            actual.size, actual.channel_count, self.size, self.channel_count
        );
        Err(Error::in_file(path, problem))
    }
}

fn is_text_file(path: &Path) -> bool {
    matches!(extension(path).as_str(), "csv" | "tsv" | "txt")
}

/// Returns the shape of the world in the file at `path`. `rule_channel_count`, the number of channels
/// in the rules, decides where the file allows several readings.
pub(crate) fn read_shape(path: &Path, rule_channel_count: usize) -> Result<Shape, Error> {
    if is_image_file(path) {
        image::read_shape(path, rule_channel_count)
    } else if is_text_file(path) {
        Ok(grid::read_grid(path)?.0)
    } else {
        array::read_shape(path, rule_channel_count)
    }
}

/// Reads cells in the order `[channel][z][y][x]`, and clamps rounding errors to `0..=max_density`.
pub(crate) fn read_cells(path: &Path, shape: &Shape, max_density: f32) -> Result<Vec<f32>, Error> {
    let mut cells = if is_image_file(path) {
        image::read_cells(path, shape)?
    } else if is_text_file(path) {
        let (actual_shape, cells) = grid::read_grid(path)?;
        shape.check_match(&actual_shape, path)?;
        cells
    } else {
        array::read_cells(path, shape)?
    };
    for cell in &mut cells {
        let clamped = cell.clamp(0.0, max_density);
        *cell = if (clamped - *cell).abs() <= ROUNDING_TOLERANCE { clamped } else { *cell };
    }
    Ok(cells)
}
