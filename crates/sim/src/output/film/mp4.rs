//! Pipes the frames to ffmpeg.
//!
//! An ordinary MP4 is unreadable until its index is written at the end. A run with checkpoints
//! therefore writes a fragmented MP4, which survives a kill, and converts it when it finishes.

use std::fs::File;
use std::io::{self, Seek};

use rotifer_render::{Image, Size};
use tempfile::TempPath;

use super::Encoder;
use super::ffmpeg::Ffmpeg;
use crate::{BackupHandler, Error, Target};

const FILTERS: [&str; 4] = [
    // Players want 4:2:0 colour, which needs even sides.
    "pad=ceil(iw/2)*2:ceil(ih/2)*2",
    // By itself ffmpeg converts by BT.601 and does not say so, and players guess BT.709 at this size.
    "scale=out_color_matrix=bt709:out_range=tv",
    "format=yuv420p",
    "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1",
];
const FRAMES_PER_SECOND: usize = 30;
/// The bit rate of libopenh264, which has no constant-quality mode.
const OPENH264_BITS_PER_PIXEL: f64 = 0.5;
/// Followed by the output's path.
const INDEXED_OUTPUT: &str = "-movflags +faststart -f mp4 -y";
const FRAGMENTED_OUTPUT: &str =
    "-movflags empty_moov+frag_every_frame+default_base_moof -flush_packets 1 -f mp4 pipe:1";

pub(super) struct Mp4Encoder {
    target: Target,
    /// Declared before `temporary_path`, so that it is dropped first.
    ffmpeg: Ffmpeg,
    file: File,
    /// Set until `file` is renamed to the target.
    temporary_path: Option<TempPath>,
    is_fragmented: bool,
    /// Set until the file that a resumed run found is backed up.
    on_backup: Option<BackupHandler>,
}

impl Mp4Encoder {
    pub(super) fn new(
        target: Target,
        size: Size,
        is_fragmented: bool,
        on_backup: Option<BackupHandler>,
    ) -> Result<Self, Error> {
        let arguments = select_encoder(size, is_fragmented)
            .map_err(|problem| Error::in_file(target.path(), problem))?;
        let start = || {
            let (file, temporary_path) = target.create_temporary()?;
            let stdout = file.try_clone()?;
            let ffmpeg = Ffmpeg::spawn(|command| {
                command.args(arguments.split(' '));
                match is_fragmented {
                    true => command.args(FRAGMENTED_OUTPUT.split(' ')).stdout(stdout),
                    false => command.args(INDEXED_OUTPUT.split(' ')).arg(&temporary_path),
                }
            })?;
            Ok((ffmpeg, file, Some(temporary_path)))
        };
        let (ffmpeg, file, temporary_path) = start().map_err(|cause| target.failure(cause))?;
        Ok(Self { target, ffmpeg, file, temporary_path, is_fragmented, on_backup })
    }

    fn publish_file(&mut self) -> io::Result<()> {
        match self.temporary_path.take() {
            Some(path) => self.target.publish(&self.file, path, self.on_backup.take()),
            None => self.file.sync_data(),
        }
    }

    /// Replaces the fragmented file by an ordinary MP4, without encoding the frames again.
    fn convert_fragments(&mut self) -> io::Result<()> {
        let (file, temporary_path) = self.target.create_temporary()?;
        let mut fragments = std::mem::replace(&mut self.file, file);
        fragments.rewind()?;
        Ffmpeg::spawn(|command| {
            command.stdin(fragments).args(["-f", "mp4", "-i", "pipe:0", "-c", "copy"]);
            command.args(INDEXED_OUTPUT.split(' ')).arg(&temporary_path)
        })?
        .wait()?;
        self.target.publish(&self.file, temporary_path, None)
    }
}

impl Encoder for Mp4Encoder {
    type Frame = Image;

    fn prepare_frame(image: Image) -> Image {
        image
    }

    fn write_frame(&mut self, _: u64, image: Image) -> Result<(), Error> {
        let written = self.ffmpeg.write_input(image.pixels().as_flattened());
        written.map_err(|cause| self.target.failure(cause))
    }

    fn commit(&mut self) -> Result<(), Error> {
        self.publish_file().map_err(|cause| self.target.failure(cause))
    }

    fn finish(&mut self) -> Result<(), Error> {
        let mut finish = || {
            self.ffmpeg.wait()?;
            self.publish_file()?;
            if self.is_fragmented { self.convert_fragments() } else { Ok(()) }
        };
        finish().map_err(|cause| self.target.failure(cause))
    }
}

/// Returns ffmpeg's arguments, up to the output, for the first H.264 encoder that can encode a frame
/// of `size`. ffmpeg's own fallback is MPEG-4 Part 2 at 200 kbit/s.
fn select_encoder(size: Size, is_fragmented: bool) -> Result<String, String> {
    let (width, height) = (size.width(), size.height());
    let input = format!(
        "-f rawvideo -pixel_format rgb24 -framerate {FRAMES_PER_SECOND} -video_size {width}x{height} -i pipe:0 -vf {}",
        FILTERS.join(",")
    );
    // Frames that wait in the encoder's lookahead would be lost in a kill.
    let tuning = if is_fragmented { " -tune zerolatency" } else { "" };
    let bit_rate = (OPENH264_BITS_PER_PIXEL * (width * height * FRAMES_PER_SECOND) as f64).ceil();
    let mut failures = String::new();
    for (encoder, options) in [
        ("libx264", format!("-preset veryfast -crf 20{tuning}")),
        ("libopenh264", format!("-b:v {bit_rate}")),
    ] {
        let arguments = format!("{input} -c:v {encoder} {options}");
        let mut ffmpeg =
            Ffmpeg::spawn(|command| command.args(arguments.split(' ')).args(["-f", "null", "-"]))
                .map_err(|cause| {
                format!("an MP4 needs ffmpeg on the PATH ({cause}); install it, or write a .gif")
            })?;
        let row = vec![0; 3 * width];
        match (0..height).try_for_each(|_| ffmpeg.write_input(&row)).and_then(|()| ffmpeg.wait()) {
            Ok(()) => return Ok(arguments),
            Err(cause) => failures += &format!("\n{encoder}: {cause}"),
        }
    }
    Err(format!(
        "an MP4 needs an ffmpeg whose libx264 or libopenh264 can encode {width}x{height}; install one, or write a .gif{failures}"
    ))
}
