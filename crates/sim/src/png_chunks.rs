//! How a PNG carries a snapshot: deflated, in private chunks after the image.

use std::io::{self, Read, Write};

use flate2::{Compression, read::DeflateDecoder, write::DeflateEncoder};
use rotifer_math::threads;
use rotifer_render::Image;
use rotifer_scene::Error;

/// In PNG's terms: optional, private, and safe for an editor to copy.
const CHUNK: [u8; 4] = *b"roTf";
/// The bytes of the snapshot in one chunk. libpng refuses a chunk of over 8 MB, and keeps only 1,000.
const PIECE: usize = 1 << 18;
/// The most that the chunks may unpack to: the state, and a scene with a long log.
const MAX_UNPACKED: u64 = 128 << 20;

pub(crate) fn write(image: &Image, snapshot: &[u8], writer: impl Write) -> io::Result<()> {
    let mut packed: Vec<_> = snapshot.chunks(PIECE).map(|_| Ok(Vec::new())).collect();
    let pieces = snapshot.chunks(PIECE).zip(&mut packed);
    threads::share(threads::count_for(snapshot.len(), PIECE), pieces, |(piece, packed)| {
        *packed = level_for(piece).and_then(|level| deflate(piece, level));
    });
    let mut packed = packed.into_iter().collect::<io::Result<Vec<_>>>()?;
    let end = DeflateEncoder::new(Vec::new(), Compression::none()).finish()?;
    packed.last_mut().into_iter().for_each(|last| last.extend(&end));
    image.write_png(writer, &packed.iter().map(|data| (CHUNK, &data[..])).collect::<Vec<_>>())
}

/// A part of a deflate stream, which any other may follow.
fn deflate(piece: &[u8], level: Compression) -> io::Result<Vec<u8>> {
    let mut packer = DeflateEncoder::new(Vec::new(), level);
    packer.write_all(piece).and_then(|()| packer.flush())?;
    Ok(std::mem::take(packer.get_mut()))
}

/// Empty cells shrink to nothing. Positions and velocities do not shrink, and trying takes longer than
/// drawing them, so a sample decides.
fn level_for(piece: &[u8]) -> io::Result<Compression> {
    let sample: Vec<u8> = piece.chunks(512).step_by(32).flatten().copied().collect();
    let shrinks =
        piece.len() < PIECE || 10 * deflate(&sample, Compression::fast())?.len() < 9 * sample.len();
    Ok(if shrinks { Compression::fast() } else { Compression::none() })
}

/// The snapshot inside a PNG, or `None` if `png` carries none or has another format.
pub(crate) fn read(png: &[u8]) -> Result<Option<Vec<u8>>, Error> {
    let Some(mut rest) = png.strip_prefix(b"\x89PNG\r\n\x1a\n") else { return Ok(None) };
    // The png crate does not hand out private chunks. Each is a length, a type, the data and a CRC.
    let (mut packed, cut) = (Vec::new(), || Error::new("is damaged or cut short"));
    loop {
        let (length, tail) = rest.split_first_chunk().ok_or_else(cut)?;
        let length = u32::from_be_bytes(*length) as usize;
        let chunk;
        (chunk, rest) = tail.split_at_checked(length.saturating_add(8)).ok_or_else(cut)?;
        if let Some(data) = chunk.strip_prefix(&CHUNK) {
            packed.extend(&data[..length]);
        } else if chunk.starts_with(b"IEND") {
            break;
        }
    }
    if packed.is_empty() {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    let unpacked = DeflateDecoder::new(&packed[..]).take(MAX_UNPACKED).read_to_end(&mut bytes);
    unpacked.map_err(|_| Error::new("is damaged: the world in it cannot be unpacked"))?;
    Ok(Some(bytes))
}
