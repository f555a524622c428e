use std::io::{self, Write};
use std::str::FromStr;

use crate::Error;

/// The width and height of a picture in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    width: usize,
    height: usize,
}

impl Size {
    /// The longest side.
    pub const MAX_SIDE: usize = 32_768;

    /// A size.
    ///
    /// # Errors
    ///
    /// If a side is 0 or longer than [`MAX_SIDE`](Self::MAX_SIDE).
    pub fn new(width: usize, height: usize) -> Result<Self, Error> {
        if [width, height].iter().any(|side| !(1..=Self::MAX_SIDE).contains(side)) {
            return Err(Error::Size(format!("{width}x{height}")));
        }
        Ok(Self { width, height })
    }

    /// A size of the shape of a world with these sides (the third is 0 in 2D), `longest` pixels long.
    pub fn suiting(world: [f32; 3], longest: usize) -> Self {
        let [width, height] = if world[2] > 0.0 { [5.0, 4.0] } else { [world[0], world[1]] };
        let pixels = |side: f32| (side / width.max(height) * longest as f32).round() as usize;
        let [width, height] =
            [width, height].map(|side| pixels(side).max(longest / 50).clamp(1, Self::MAX_SIDE));
        Self { width, height }
    }

    /// The pixels in a row.
    pub fn width(self) -> usize {
        self.width
    }

    /// The rows.
    pub fn height(self) -> usize {
        self.height
    }
}

impl FromStr for Size {
    type Err = Error;

    /// Reads `1920x1080`.
    fn from_str(text: &str) -> Result<Self, Error> {
        let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| {
            Self::new(width.trim().parse().ok()?, height.trim().parse().ok()?).ok()
        });
        size.ok_or_else(|| Error::Size(text.into()))
    }
}

/// A finished picture, in 8-bit sRGB.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    size: Size,
    pixels: Vec<[u8; 3]>,
}

impl Image {
    pub(crate) fn from_pixels(size: Size, pixels: Vec<[u8; 3]>) -> Self {
        Self { size, pixels }
    }

    /// The width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Red, green and blue, row by row from the top.
    pub fn pixels(&self) -> &[[u8; 3]] {
        &self.pixels
    }

    /// Encodes the picture as a PNG, followed by further `chunks`, each given by its type and its data.
    ///
    /// # Errors
    ///
    /// If the writer fails.
    pub fn write_png(&self, writer: impl Write, chunks: &[([u8; 4], &[u8])]) -> io::Result<()> {
        let mut encoder =
            png::Encoder::new(writer, self.size.width as u32, self.size.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        for &(kind, data) in chunks {
            writer.write_chunk(png::chunk::ChunkType(kind), data)?;
        }
        Ok(writer.finish()?)
    }
}
