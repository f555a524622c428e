//! The stored form of a world, in a `.rotifer` file and inside a PNG.
//!
//! It is a magic number, the format version and a CRC-32 of all that follows, then in postcard a
//! [`Head`], a [`SeriesState`] (only in version 2) and the engine's state.

use std::io::{self, Write};

use rotifer_render::Image;
use rotifer_scene::Error;
use serde::{Deserialize, Serialize};

use crate::output::SeriesState;
use crate::{Simulation, png_chunks};

/// The newest snapshot version that this release reads and writes.
pub const FORMAT_VERSION: u32 = 2;
/// The version of a snapshot whose run has written no log, trajectory, GIF or plot.
const VERSION_WITHOUT_SERIES: u32 = 1;

/// The largest state that a picture carries, in bytes: about 1.6 million particles, or 2,896² cells.
pub const MAX_STATE_IN_PICTURE: usize = 32 << 20;

const MAGIC: [u8; 8] = *b"\x89Rotifer";

#[derive(Serialize, Deserialize)]
pub(crate) struct Head<'a> {
    /// TOML with every default written out.
    pub(crate) scene: &'a str,
    pub(crate) step: u64,
    /// How many of the scene's edits the state has seen.
    pub(crate) applied: usize,
}

/// Splits a snapshot into its head, its series state and the engine's state, which is empty if omitted.
pub(crate) fn decode(bytes: &[u8]) -> Result<(Head<'_>, SeriesState, &[u8]), Error> {
    let damaged = || Error::new("is damaged or cut short: its checksum does not match");
    let rest = bytes.strip_prefix(&MAGIC).ok_or_else(|| Error::new("is not a Rotifer snapshot"))?;
    let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
    let version = u32::from_le_bytes(*version);
    if !(VERSION_WITHOUT_SERIES..=FORMAT_VERSION).contains(&version) {
        return Err(Error::new(format_args!(
            "has format version {version}, and this Rotifer reads versions 1 to {FORMAT_VERSION}; it needs a newer one"
        )));
    }
    let (sum, body) = rest.split_first_chunk().ok_or_else(damaged)?;
    if crc32fast::hash(body) != u32::from_le_bytes(*sum) {
        return Err(damaged());
    }
    let (head, rest) =
        postcard::take_from_bytes(body).map_err(|_| Error::new("is damaged: it holds no scene"))?;
    let (series_state, state) = match version {
        VERSION_WITHOUT_SERIES => (SeriesState::default(), rest),
        _ => postcard::take_from_bytes(rest)
            .map_err(|_| Error::new("is damaged: its series section is invalid"))?,
    };
    Ok((head, series_state, state))
}

impl Simulation {
    /// Writes the whole world as a `.rotifer` snapshot.
    ///
    /// # Errors
    ///
    /// If the writer fails.
    pub fn write_snapshot(&self, writer: impl Write) -> io::Result<()> {
        self.write_with_state(&self.engine.save(), writer)
    }

    /// Writes `image` as a PNG that carries this world: its scene and step, and its state unless that
    /// is larger than [`MAX_STATE_IN_PICTURE`].
    ///
    /// # Errors
    ///
    /// If the writer fails.
    pub fn write_picture(&self, image: &Image, writer: impl Write) -> io::Result<()> {
        let fits = self.view().state_bytes() <= MAX_STATE_IN_PICTURE;
        let mut snapshot = Vec::new();
        self.write_with_state(&if fits { self.engine.save() } else { Vec::new() }, &mut snapshot)?;
        png_chunks::write(image, &snapshot, writer)
    }

    fn write_with_state(&self, state: &[u8], mut writer: impl Write) -> io::Result<()> {
        self.engine.check_present()?;
        let scene = self.scene().to_portable_toml();
        let head = Head { scene: &scene, step: self.step(), applied: self.past_edits().len() };
        let (version, head) = match self.series_state.is_empty() {
            true => (VERSION_WITHOUT_SERIES, postcard::to_vec(&head)),
            false => (FORMAT_VERSION, postcard::to_vec(&(head, &*self.series_state))),
        };
        let head = head.map_err(io::Error::other)?;
        let mut sum = crc32fast::Hasher::new();
        sum.update(&head);
        sum.update(state);
        let (version, sum) = (version.to_le_bytes(), sum.finalize().to_le_bytes());
        [&MAGIC[..], &version, &sum, &head, state]
            .into_iter()
            .try_for_each(|part| writer.write_all(part))
    }
}
