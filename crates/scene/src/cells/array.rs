//! Cells from a NumPy array, with the channels on its first axis or its last.

use std::path::Path;

use npyz::TypeChar;
use rotifer_lenia::MAX_CHANNELS;

use super::Shape;
use crate::Error;
use crate::npy::read_array;

/// A last axis up to this long counts as channels, as in an RGBA image, if it is the shortest axis.
const MAX_IMAGE_CHANNELS: usize = 4;

pub(super) fn read_shape(path: &Path, rule_channel_count: usize) -> Result<Shape, Error> {
    let axes = read_array(path, |array| Ok(array.shape))?;
    let create_shape = |channel_count, axes: &[usize]| {
        Ok(Shape { channel_count, size: axes.iter().rev().copied().collect() })
    };
    if !(2..=4).contains(&axes.len()) || axes.contains(&0) {
        let problem = format_args!("has the shape {axes:?}, but needs a height and a width");
        return Err(Error::in_file(path, problem));
    }
    let (leading_axes, first, last) = (&axes[..axes.len() - 1], axes[0], axes[axes.len() - 1]);
    let matches_rules = |length| length == rule_channel_count && length > 1;
    let is_last_shortest = leading_axes.iter().all(|&length| last < length);
    let is_image_like = last <= MAX_IMAGE_CHANNELS && is_last_shortest;
    let is_channel_last = is_image_like || matches_rules(last);
    match axes.len() {
        2 => create_shape(1, &axes),
        _ if is_channel_last && !matches_rules(first) => create_shape(last, leading_axes),
        _ if first <= MAX_CHANNELS => create_shape(first, &axes[1..]),
        4 if last <= MAX_CHANNELS => create_shape(last, leading_axes),
        4 => create_shape(first, &axes[1..]),
        _ if last <= MAX_CHANNELS && leading_axes.iter().all(|&length| 2 * last < length) => {
            let problem = format_args!(
                "has the shape {axes:?}, whose axis order is ambiguous; set rules.channels={last} for (height, width, channels), or world.size={:?} for (depth, height, width)",
                [last, axes[1], first]
            );
            Err(Error::in_file(path, problem))
        }
        _ => create_shape(1, &axes),
    }
}

pub(super) fn read_cells(path: &Path, shape: &Shape) -> Result<Vec<f32>, Error> {
    let Shape { channel_count, ref size } = *shape;
    let spatial_axes: Vec<_> = size.iter().rev().copied().collect();
    let first_axes = [&[channel_count], &spatial_axes[..]].concat();
    let last_axes = [&spatial_axes[..], &[channel_count]].concat();
    let usual_axes = if channel_count == 1 { &spatial_axes } else { &first_axes };
    read_array(path, |array| {
        let is_channel_first = [usual_axes, &first_axes].contains(&&array.shape);
        if !is_channel_first && array.shape != last_axes {
            let problem = format_args!(
                "has the shape {:?}, but world.size {size:?} and rules.channels {channel_count} need {usual_axes:?}",
                array.shape
            );
            return Err(Error::in_file(path, problem));
        }
        let element_type = array.get_element_type();
        let mut cells = array.numbers::<f32>()?;
        normalise_levels(&mut cells, element_type);
        if is_channel_first {
            return Ok(cells);
        }
        let select_channel = |channel| cells[channel..].iter().step_by(channel_count).copied();
        Ok((0..channel_count).flat_map(select_channel).collect())
    })
}

/// Scales the levels of a `uint8` or `uint16` image to 0..=1. Values that a narrower type could hold
/// are left unscaled, so that a `uint8` pattern of 0 and 1 retains them.
fn normalise_levels(cells: &mut [f32], element_type: Option<(TypeChar, u64)>) {
    let (narrower_max, max_level) = match element_type {
        Some((TypeChar::Uint, 1)) => (1.0, 255.0),
        Some((TypeChar::Uint, 2)) => (255.0, 65_535.0),
        _ => return,
    };
    if cells.iter().any(|&cell| cell > narrower_max) {
        cells.iter_mut().for_each(|cell| *cell /= max_level);
    }
}
