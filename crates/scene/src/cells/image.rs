//! Cells from an image, one for each pixel.

use std::io::BufReader;
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};
use rotifer_lenia::{MAX_CELLS, MAX_SIDE};

use super::Shape;
use crate::{Error, file};

/// The maximum size of the decoded pixels: 16,384² in 8-bit RGBA.
const MAX_DECODED_BYTES: u64 = 1 << 30;
/// Rules with this many channels take red, green and blue. Others take the luma.
const RGB_CHANNEL_COUNT: usize = 3;
/// Rec. 709's weights of red, green and blue. As integers they leave a grey level exact.
const LUMA_WEIGHTS: [u64; 3] = [2126, 7152, 722];

/// Whether `path` has the extension of an image that can start a Lenia world.
pub(crate) fn is_image_file(path: &Path) -> bool {
    ImageFormat::from_path(path).is_ok_and(|format| format.reading_enabled())
}

fn create_decoding_error(path: &Path, cause: impl Into<ImageError>) -> Error {
    Error::in_file(path, format_args!("cannot be decoded as an image: {}", cause.into()))
}

/// Reads the header. Returns the decoder, the Exif orientation, and the shape after that is applied.
fn open_image(
    path: &Path,
    rule_channel_count: usize,
) -> Result<(impl ImageDecoder, Orientation, Shape), Error> {
    let mut limits = Limits::default();
    limits.max_image_width = Some(MAX_SIDE as u32);
    limits.max_image_height = Some(MAX_SIDE as u32);
    limits.max_alloc = Some(MAX_DECODED_BYTES);
    let mut reader = ImageReader::new(BufReader::new(file::open(path)?.0));
    reader.limits(limits);
    let reader = reader.with_guessed_format().map_err(|e| create_decoding_error(path, e))?;
    let mut decoder = reader.into_decoder().map_err(|e| create_decoding_error(path, e))?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_CELLS as u64
        || decoder.total_bytes() > MAX_DECODED_BYTES
    {
        let problem = format_args!(
            "has {width} × {height} pixels, but the limit is {MAX_CELLS} pixels and {MAX_DECODED_BYTES} decoded bytes"
        );
        return Err(Error::in_file(path, problem));
    }
    let orientation = decoder.orientation().map_err(|e| create_decoding_error(path, e))?;
    let mut size = vec![width as usize, height as usize];
    if matches!(
        orientation,
        Orientation::Rotate90
            | Orientation::Rotate270
            | Orientation::Rotate90FlipH
            | Orientation::Rotate270FlipH
    ) {
        size.reverse();
    }
    let channel_count = if rule_channel_count == RGB_CHANNEL_COUNT { RGB_CHANNEL_COUNT } else { 1 };
    Ok((decoder, orientation, Shape { channel_count, size }))
}

pub(super) fn read_shape(path: &Path, rule_channel_count: usize) -> Result<Shape, Error> {
    Ok(open_image(path, rule_channel_count)?.2)
}

/// A cell is its pixel's luma, or one of its components, times its alpha.
pub(super) fn read_cells(path: &Path, shape: &Shape) -> Result<Vec<f32>, Error> {
    let (decoder, orientation, actual_shape) = open_image(path, shape.channel_count)?;
    shape.check_match(&actual_shape, path)?;
    let mut image =
        DynamicImage::from_decoder(decoder).map_err(|e| create_decoding_error(path, e))?;
    image.apply_orientation(orientation);
    let image = image.into_rgba16();
    let channel_weights: &[[u64; 3]] = match shape.channel_count {
        RGB_CHANNEL_COUNT => &[[1, 0, 0], [0, 1, 0], [0, 0, 1]],
        _ => &[LUMA_WEIGHTS],
    };
    let mut cells = Vec::with_capacity(image.pixels().len() * shape.channel_count);
    for weights in channel_weights {
        let max_level = weights.iter().sum::<u64>() * u64::from(u16::MAX).pow(2);
        cells.extend(image.pixels().map(|pixel| {
            let [red, green, blue, alpha] = pixel.0.map(u64::from);
            let level = (weights[0] * red + weights[1] * green + weights[2] * blue) * alpha;
            (level as f64 / max_level as f64) as f32
        }));
    }
    Ok(cells)
}
