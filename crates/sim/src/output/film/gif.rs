//! Appends the frames to a GIF.

use std::io::{self, Write};

use rotifer_render::{Image, Size};

use super::Encoder;
use super::palette::quantise;
use crate::output::series::{Cursor, EntryKind, Resume, SeriesFile, SeriesLayout, check_unlocked};
use crate::{Error, Target};

/// GIF counts time in hundredths of a second, which this divides.
const FRAMES_PER_SECOND: u16 = 25;

pub(super) struct GifEncoder {
    file: SeriesFile,
    /// Its buffer is emptied into `file` after each frame.
    encoder: gif::Encoder<Vec<u8>>,
}

impl GifEncoder {
    pub(super) fn new(target: Target, size: Size, resume: Option<&Resume>) -> Result<Self, Error> {
        check_unlocked(&target)?;
        let [width, height] = get_sides(size);
        let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[])
            .and_then(|mut encoder| encoder.set_repeat(gif::Repeat::Infinite).map(|()| encoder))
            .map_err(|cause| target.failure(io::Error::other(cause)))?;
        let layout = SeriesLayout::Gif { header: std::mem::take(encoder.get_mut()) };
        Ok(Self { file: SeriesFile::open(target, layout, resume, |_| Ok(None))?, encoder })
    }
}

impl Encoder for GifEncoder {
    type Frame = gif::Frame<'static>;

    fn prepare_frame(image: Image) -> Self::Frame {
        let ([width, height], (palette, indices)) =
            (get_sides(image.size()), quantise(image.pixels()));
        let mut frame = gif::Frame::from_palette_pixels(width, height, indices, palette, None);
        frame.delay = 100 / FRAMES_PER_SECOND;
        frame.make_lzw_pre_encoded();
        frame
    }

    fn write_frame(&mut self, step: u64, frame: Self::Frame) -> Result<(), Error> {
        self.file.append(step, EntryKind::Regular, |writer| {
            self.encoder.get_mut().clear();
            self.encoder.write_lzw_pre_encoded_frame(&frame).map_err(io::Error::other)?;
            writer.write_all(self.encoder.get_ref())
        })
    }

    fn commit(&mut self) -> Result<(), Error> {
        self.file.commit()
    }

    fn finish(&mut self) -> Result<(), Error> {
        self.file.finish()
    }

    fn get_last_step(&self) -> Option<u64> {
        self.file.last_step()
    }

    fn get_cursor(&self) -> Option<(u32, Cursor)> {
        Some(self.file.get_cursor())
    }
}

fn get_sides(size: Size) -> [u16; 2] {
    [size.width(), size.height()].map(|side| side as u16)
}
