//! The `cells` of a creature: cell strings, or nested lists of numbers.

use std::prelude::rust_2024::*;
use std::{format, vec};

use serde_json::Value;

use super::read;
use crate::{Error, MAX_CHANNELS, Pattern};

/// The maximum number of cells that are given as numbers: 512² in two channels.
const MAX_NUMERIC_CELLS: usize = 1 << 19;

pub(super) fn read_pattern(cells: &Value) -> Result<Pattern, Error> {
    let channels: Vec<Vec<Vec<f32>>> = match &cells[0][0] {
        first_cell if first_cell.is_number() => vec![read("cells", cells)?],
        first_row if first_row[0].is_number() => read("cells", cells)?,
        _ => {
            // Chan's programs split the strings into lines when they save. Each channel ends with `!`.
            let mut text = String::new();
            concatenate_strings(cells, &mut text)?;
            let channels: Vec<_> = text.split_inclusive('!').take(MAX_CHANNELS + 1).collect();
            if !(1..=MAX_CHANNELS).contains(&channels.len()) {
                let allowed = format!("from 1 to {MAX_CHANNELS}");
                let channel_count = text.split_inclusive('!').count();
                return Err(Error::invalid(
                    "the number of channels in cells",
                    channel_count,
                    allowed,
                ));
            }
            return Pattern::decode(&channels);
        }
    };
    let cell_count: usize = channels.iter().flatten().map(Vec::len).sum();
    if cell_count > MAX_NUMERIC_CELLS {
        let allowed = format!("at most {MAX_NUMERIC_CELLS}; save more as .npy");
        return Err(Error::invalid("the number of cells", cell_count, allowed));
    }
    Pattern::from_rows(&channels)
}

/// Appends the strings in `value` to `text`. The JSON parser limits the depth of the recursion.
fn concatenate_strings(value: &Value, text: &mut String) -> Result<(), Error> {
    match value {
        Value::Array(items) => items.iter().try_for_each(|item| concatenate_strings(item, text)),
        _ => read("cells", value).map(|piece| text.push_str(piece)),
    }
}
