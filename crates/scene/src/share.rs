//! Share codes: `rot1-`, then in base64url the scene's deflated TOML and a CRC-32 of that.

use std::io::{Read, Write};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use flate2::{Compress, Compression, Decompress, read::ZlibDecoder, write::ZlibEncoder};

use crate::{Draft, Error, Scene};

const VERSION: u32 = 1;
/// The longest scene in a code, in bytes of TOML.
const MAX_SCENE: usize = 8 << 20;

/// What deflate may refer back to: typical scenes, then every matrix entry with two decimals. Codes
/// of version 1 need these very bytes for good.
fn dictionary() -> Vec<u8> {
    let entries = (-100..=100).map(|hundredths| format!(", {:?}", f64::from(hundredths) / 100.0));
    (include_str!("share-v1.txt").replace('\r', "") + &entries.collect::<String>()).into_bytes()
}

/// The version and the rest of what looks like a code, without the whitespace.
fn split(text: &str) -> Option<(u32, String)> {
    let is_padding = |c: &char| c.is_whitespace() || "\u{200b}\u{feff}\u{ad}`".contains(*c);
    let mut text = text.chars().filter(|c| !is_padding(c));
    let prefix: String = text.by_ref().take(16).take_while(|&c| c != '-').collect();
    Some((prefix.to_lowercase().strip_prefix("rot")?.parse().ok()?, text.collect()))
}

/// Whether `text` begins as a share code does.
pub fn is_share_code(text: &str) -> bool {
    split(text).is_some()
}

impl Scene {
    /// A short URL-safe string that holds the whole scene.
    ///
    /// # Errors
    ///
    /// If the scene starts from a file, which a code never names, or is longer than 8 MiB.
    pub fn share_code(&self) -> Result<String, Error> {
        if self.system.start_file().is_some() {
            let problem = "a share code cannot hold a file; share a .rotifer snapshot or a picture";
            return Err(Error::at("start.file", problem));
        }
        let text = self.to_toml();
        crate::file::check_length(text.len() as u64, MAX_SCENE as u64)?;
        let mut deflate = Compress::new(Compression::best(), false);
        deflate.set_dictionary(&dictionary()).map_err(Error::new)?;
        let mut encoder = ZlibEncoder::new_with_compress(Vec::new(), deflate);
        encoder.write_all(text.as_bytes()).map_err(Error::new)?;
        let mut bytes = encoder.finish().map_err(Error::new)?;
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(format!("rot{VERSION}-{}", BASE64_URL_SAFE_NO_PAD.encode(bytes)))
    }
}

/// The [name](Scene::name) of a scene that was opened from a code.
pub const SHARE_CODE_NAME: &str = "the share code";

impl Draft {
    /// Reads a share code. Whitespace anywhere in it does no harm.
    ///
    /// # Errors
    ///
    /// If it is damaged, or comes from a newer version.
    pub fn from_code(code: &str) -> Result<Self, Error> {
        let refuse = |problem: &dyn std::fmt::Display| Error::new(problem).placed(SHARE_CODE_NAME);
        let (version, body) = split(code).ok_or_else(|| refuse(&"must begin with rot1-"))?;
        if version != VERSION {
            return Err(refuse(&format_args!(
                "has version {version}, and this Rotifer reads version {VERSION}; it needs a newer one"
            )));
        }
        let damaged = || refuse(&"is damaged or cut short; copy the whole of it again");
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(body).map_err(|_| damaged())?;
        let (packed, sum) = bytes.split_last_chunk().ok_or_else(damaged)?;
        if crc32fast::hash(packed) != u32::from_le_bytes(*sum) {
            return Err(damaged());
        }
        let (mut inflate, mut text) = (Decompress::new(false), String::new());
        inflate.set_dictionary(&dictionary()).map_err(Error::new)?;
        let decoder = ZlibDecoder::new_with_decompress(packed, inflate);
        decoder.take(MAX_SCENE as u64 + 1).read_to_string(&mut text).map_err(|_| damaged())?;
        if text.len() > MAX_SCENE {
            return Err(refuse(&format_args!("holds more than the limit of {MAX_SCENE} bytes")));
        }
        let draft = Self::stored(&text, SHARE_CODE_NAME)?;
        match draft.root.get("start").and_then(|start| start.get("file")) {
            Some(_) => Err(refuse(&"names a file, which no code may")),
            None => Ok(draft),
        }
    }
}
