//! Other tools' files, as drafts.

mod matrix;
mod particle_file;
mod sandbox;
pub(crate) mod tom_mohr;
mod unsupported;

use std::path::{Path, PathBuf};

use rotifer_lenia::{Catalogue, Creature, Pattern};
use serde_json::json;

pub use matrix::parse_matrix;

use self::unsupported::detect_unsupported_format;
use crate::cells::is_image_file;
use crate::file::{MAX_TEXT, check_length, read_text_prefix};
use crate::number_rows::find_bracketed_rows;
use crate::reader::insert;
use crate::rows::Header;
use crate::system::Kind;
use crate::text::strip_code_fence;
use crate::writer::to_value;
use crate::{Draft, Error, extension, is_share_code, read_text};

/// The maximum number of values and keys in a JSON file. A creature of Chan's has up to about 1,500.
const MAX_JSON_ITEMS: usize = 2_000_000;
/// How much of a file with an unknown extension is searched for a known format.
const FORMAT_PROBE_BYTES: usize = 64 << 10;

/// The file that a draft was converted from. Assigning `system` converts it again.
#[derive(Clone, Debug)]
pub(crate) struct Import {
    pub(crate) path: PathBuf,
    pub(crate) pick: Option<String>,
    /// Why the file is no matrix. It may still be a grid of cells, so this waits for the assignments.
    pub(crate) deferred_error: Option<Error>,
}

#[derive(Clone, Copy, PartialEq)]
enum TextFormat {
    ShareCode,
    Scene,
    Json,
    NumberRows,
}

impl TextFormat {
    fn detect(text: &str) -> Self {
        let assigns_system = |line: &str| {
            line.split_once('=').is_some_and(|(key, _)| key.trim().eq_ignore_ascii_case("system"))
        };
        let has_rows_in_braces = || matches!(find_bracketed_rows(text), Some((_, ['{', _])));
        if is_share_code(text) {
            Self::ShareCode
        } else if text.contains('=') && text.split(['\n', '\r']).any(assigns_system) {
            Self::Scene
        } else if text.contains('{') && (text.contains("\":") || !has_rows_in_braces()) {
            Self::Json
        } else {
            Self::NumberRows
        }
    }
}

/// Converts the file at `path`. `system` overrides the one that its content implies.
pub(crate) fn open(path: &Path, pick: Option<&str>, system: Option<Kind>) -> Result<Draft, Error> {
    let mut import = Import { path: path.into(), pick: pick.map(Into::into), deferred_error: None };
    let convert_file = || {
        let file_name =
            path.file_name().unwrap_or_default().to_str().ok_or_else(|| {
                Error::new("has a name that is not UTF-8, which a scene cannot hold")
            })?;
        let draft = match extension(path).as_str() {
            "zip" => tom_mohr::open(path, file_name)?,
            "npy" | "npz" => particle_file::import_array(path, file_name, system)?,
            "json" => import_json_file(&read_text(path, MAX_TEXT)?, pick)?,
            "csv" | "tsv" | "txt" => match Header::read(path)? {
                Some(header) => particle_file::import_table(path, file_name, &header, system)?,
                None if system == Some(Kind::Lenia) => import_cells(file_name)?,
                None => {
                    let text = read_text(path, MAX_TEXT)?;
                    match (TextFormat::detect(&text), Draft::from_text(&text)) {
                        (TextFormat::ShareCode | TextFormat::Scene, result) => return result,
                        (TextFormat::NumberRows, Err(mut error)) => {
                            if error.key == "rules.matrix" {
                                error.problem += "; for a grid of cells, set system=lenia";
                            }
                            import.deferred_error = Some(error.placed(path.display()));
                            draft(json!({"system": "particles"}))?
                        }
                        (_, result) => result?,
                    }
                }
            },
            _ if is_image_file(path) => import_cells(file_name)?,
            _ => return Err(create_unknown_format_error(path)),
        };
        if system.is_some_and(|system| Kind::of(&draft.root) != Ok(system)) {
            let own_system = &draft.root["system"];
            let problem =
                format_args!("has system = {own_system}; another system cannot use its content");
            return Err(Error::new(problem));
        }
        Ok(Draft { import: Some(import), ..draft })
    };
    convert_file().map_err(|error| error.placed(path.display()))
}

fn create_unknown_format_error(path: &Path) -> Error {
    let prefix = read_text_prefix(path, FORMAT_PROBE_BYTES).unwrap_or_default();
    detect_unsupported_format(&prefix).unwrap_or_else(|| {
        Error::new(
            "has an unknown format; a source is an image, or ends in .toml, .rotifer, .json, .zip, .csv, .tsv, .txt, .npy or .npz",
        )
    })
}

/// Reads one of Bert Chan's files of creatures.
///
/// # Errors
///
/// If it cannot be read, or holds no creature.
pub fn read_catalogue(path: &Path) -> Result<Catalogue, Error> {
    let text = read_text(path, MAX_TEXT)?;
    let catalogue =
        check_json_size(&text).and_then(|()| Ok(Catalogue::parse(strip_code_fence(&text))?));
    catalogue
        .map_err(|error| detect_unsupported_format(&text).unwrap_or(error).placed(path.display()))
}

fn draft(scene: impl serde::Serialize) -> Result<Draft, Error> {
    Ok(Draft::of(to_value(scene)?, ""))
}

/// JSON has no way to write a limit of infinity.
fn without_speed_limit(mut draft: Draft) -> Draft {
    insert(&mut draft.root["rules"], "max_speed", f64::INFINITY);
    draft
}

fn import_cells(file_name: &str) -> Result<Draft, Error> {
    draft(json!({"system": "lenia", "start": {"file": file_name}}))
}

fn import_matrix(text: &str) -> Result<Draft, Error> {
    let mut draft = draft(json!({"system": "particles", "rules": {}}))?;
    insert(&mut draft.root["rules"], "matrix", to_value(parse_matrix(text)?)?);
    Ok(draft)
}

/// Bounds the size of the parsed tree: each value and key follows one of these bytes.
fn check_json_size(text: &str) -> Result<(), Error> {
    let mut delimiters = text.bytes().filter(|byte| matches!(byte, b',' | b':' | b'[' | b'{'));
    match delimiters.nth(MAX_JSON_ITEMS) {
        Some(_) => Err(Error::new(format_args!(
            "exceeds the limit of {MAX_JSON_ITEMS} JSON values and keys"
        ))),
        None => Ok(()),
    }
}

fn import_json_file(text: &str, pick: Option<&str>) -> Result<Draft, Error> {
    let is_matrix = !text.contains('{') && text.contains('[') && pick.is_none();
    let result = if is_matrix { import_matrix(text) } else { import_json(text, pick) };
    result.map_err(|error| detect_unsupported_format(text).unwrap_or(error))
}

fn import_json(text: &str, pick: Option<&str>) -> Result<Draft, Error> {
    check_json_size(text)?;
    let text = strip_code_fence(text);
    if pick.is_none() && sandbox::is_preset(text) {
        return sandbox::parse(text);
    }
    Draft::from_creature(&Catalogue::parse(text)?.pick(pick)?.creature()?)
}

impl Draft {
    /// Reads pasted text: a share code, a scene, SandboxScience's or Bert Chan's JSON, or a matrix.
    ///
    /// # Errors
    ///
    /// If it is none of those.
    pub fn from_text(text: &str) -> Result<Self, Error> {
        check_length(text.len() as u64, MAX_TEXT)?;
        let result = match TextFormat::detect(text) {
            TextFormat::ShareCode => return Self::from_code(text),
            TextFormat::Scene => return Self::parse(text, "the text"),
            TextFormat::Json => import_json(text, None),
            TextFormat::NumberRows => import_matrix(text),
        };
        result.map_err(|error| detect_unsupported_format(text).unwrap_or(error))
    }

    /// A Lenia world that fits `creature`. The cells of a 3D creature are rounded to 256 levels, as in
    /// Chan's files.
    ///
    /// # Errors
    ///
    /// If a cell holds more than 1.
    pub fn from_creature(Creature { rules, pattern }: &Creature) -> Result<Self, Error> {
        let cells = pattern.encode()?;
        let mut draft =
            draft(json!({"system": "lenia", "start": {"radius": rules.radius}, "rules": rules}))?;
        match *pattern.size() {
            [width, height] if Pattern::decode(&cells)? != *pattern => {
                let rows: Vec<_> = pattern.cells().chunks(width).collect();
                let channels: Vec<_> = rows.chunks(height).collect();
                insert(&mut draft.root["start"], "densities", to_value(channels)?);
            }
            _ => insert(&mut draft.root["start"], "cells", cells),
        }
        Ok(draft)
    }
}
