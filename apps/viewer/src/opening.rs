//! Reads whatever a user names, drops or pastes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rotifer_lenia::Catalogue;
use rotifer_scene::{Assignment, Draft, Registry, extension, read_catalogue};
use rotifer_sim::{Error, Source};

/// A world that is ready to start.
#[derive(Clone, Debug)]
pub struct Opening {
    pub(crate) source: Source,
    pub(crate) title: String,
    /// The file that it came from.
    pub(crate) path: Option<PathBuf>,
    /// The creatures of that file, if it has several.
    pub(crate) catalogue: Option<Arc<Catalogue>>,
}

impl Opening {
    /// As [`Source::open`]. A catalogue needs no `pick`: its first creature opens, and the rest are listed.
    ///
    /// # Errors
    ///
    /// If the source cannot be read, or is not valid with the changes.
    pub fn open(
        source: &Path,
        pick: Option<&str>,
        changes: &[Assignment],
        registry: &Registry,
    ) -> Result<Self, Error> {
        let catalogue = Some(source)
            .filter(|path| extension(path) == "json")
            .and_then(|path| read_catalogue(path).ok());
        let catalogue = catalogue.filter(|catalogue| catalogue.entries().len() > 1).map(Arc::new);
        let first = catalogue.as_ref().map(|catalogue| catalogue.entries()[0].position.to_string());
        let pick = pick.or(first.as_deref());
        let mut opening = Self::from(Source::open(source, pick, changes, registry)?);
        if let Some(entry) = catalogue.as_ref().and_then(|catalogue| catalogue.pick(pick).ok()) {
            opening.title.clone_from(&entry.name);
        }
        opening.path =
            opening.source.scene().inputs().any(|input| input == source).then(|| source.into());
        Ok(Self { catalogue, ..opening })
    }

    /// Pasted or typed text: the path of a file, a preset's name, or whatever [`Draft::from_text`] reads.
    pub(crate) fn from_text(text: &str, registry: &Registry) -> Result<Self, Error> {
        let path = typed_path(text);
        let is_word = !text.trim().contains(['\n', '\r', '{', '[', '=', '\t', ';', ','])
            && !text.split_whitespace().all(|word| word.parse::<f64>().is_ok());
        if path.is_file() || is_word || text.trim().is_empty() {
            return Self::open(&path, None, &[], registry);
        }
        Ok(Source::from(Draft::from_text(text)?.scene(&[], registry)?).into())
    }
}

impl From<Source> for Opening {
    fn from(source: Source) -> Self {
        let title = crate::widgets::label_of(&rotifer_sim::live::title(source.scene()));
        Self { source, title, path: None, catalogue: None }
    }
}

/// A path as people type or paste it: perhaps in quotes, or from `~`.
pub(crate) fn typed_path(text: &str) -> PathBuf {
    let path = Path::new(text.trim().trim_matches(['"', '\'']));
    match (path.strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}
