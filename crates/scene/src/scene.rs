use std::borrow::Cow;
use std::path::{self, Path};

use rotifer_core::Laws;
use rotifer_lenia::Growths;
use rotifer_render::Style;
use serde::Serialize;
use toml::Value;

use crate::draft::Origin;
use crate::key::Key;
use crate::reader::{check_keys, entry, insert};
use crate::writer::to_value;
use crate::{Assignment, Draft, Error, Scheduled, System, edit, file, text};

/// The highest step that a world can reach.
pub const MAX_STEP: u64 = 1 << 53;

/// The force laws and growth curves that scenes can name. The default holds the built-in ones.
#[derive(Clone, Debug, Default)]
pub struct Registry {
    /// For `rules.law` in Particle Life.
    pub laws: Laws,
    /// For a Lenia kernel's `growth`.
    pub growths: Growths,
}

/// A world's whole description. With a number of steps, it names one state.
#[derive(Clone, Debug, Serialize)]
pub struct Scene {
    /// The user's own words about it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// The kind of world, with its size, start and first rules.
    #[serde(flatten)]
    pub system: System,
    /// What all randomness follows from.
    pub seed: u64,
    /// How it is drawn.
    pub picture: Style,
    /// What happens to it on the way, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Scheduled>,
    #[serde(skip)]
    registry: Registry,
    #[serde(skip)]
    origin: Origin,
}

impl Scene {
    pub(crate) const KEYS: [&str; 9] =
        ["system", "description", "seed", "world", "start", "rules", "metrics", "picture", "edits"];

    pub(crate) fn read(draft: &Draft, registry: &Registry) -> Result<Self, Error> {
        let Draft { root, origin, start_particles, .. } = draft;
        check_keys(root, &Self::KEYS)?;
        let mut system = System::read(root, &origin.folder, registry)?;
        if let (Some(listed), Some(rows)) = (system.listed_mut(), start_particles) {
            listed.clone_from(rows);
        }
        system.check_rules(registry)?;
        system.check_start()?;
        let picture: Style = entry(root, "picture")?.unwrap_or_default();
        picture.check()?;
        let scene = Self {
            description: entry(root, "description")?.unwrap_or_default(),
            seed: System::seed(root)?,
            edits: Vec::new(),
            system,
            picture,
            registry: registry.clone(),
            origin: origin.clone(),
        };
        Ok(Self { edits: edit::read_schedule(root, &scene)?, ..scene })
    }

    /// What it was opened as: a preset's name or a file's path, say.
    pub fn name(&self) -> &str {
        &self.origin.name
    }

    /// The laws and growth curves that it was checked against.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// The files that it was read from, and that it starts from.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.origin.path.as_deref().into_iter().chain(self.system.start_file())
    }

    /// Gives an error the place of its key in this scene's source.
    pub fn locate(&self, error: impl Into<Error>) -> Error {
        self.origin.locate(error.into())
    }

    /// The value of any key, such as `rules.matrix[0][1]`.
    pub fn get(&self, key: &str) -> Option<Value> {
        let key = Key::parse(key).ok()?;
        let needs_particles = key.overlaps(&Key::parse("start.particles").ok()?);
        key.get(&if needs_particles { to_value(self).ok()? } else { self.to_value() }).cloned()
    }

    /// The same scene with some keys changed.
    ///
    /// # Errors
    ///
    /// As [`Draft::scene`].
    pub fn with(&self, changes: &[Assignment]) -> Result<Self, Error> {
        let mut origin = self.origin.clone();
        // The path of a start file already holds its folder.
        origin.folder.clear();
        let start_particles = self.system.get_start_particles().cloned();
        Draft { root: self.to_value(), start_particles, origin, import: None }
            .scene(changes, &self.registry)
    }

    /// The scene as TOML, with every default written out so that no later default can alter it.
    pub fn to_toml(&self) -> String {
        self.print_toml(&self.to_value())
    }

    /// As [`to_toml`](Self::to_toml), for a file in `folder`: `start.file` is relative to that.
    pub fn to_toml_in(&self, folder: &Path) -> String {
        self.print_toml(&self.with_start_file(|file| {
            let real = |path: &Path| path.canonicalize().or_else(|_| path::absolute(path)).ok();
            pathdiff::diff_paths(real(file)?, real(&Path::new(".").join(folder))?)
        }))
    }

    /// As [`to_toml`](Self::to_toml), for handing on: `start.file` names no folder, and has the
    /// checksum that tells it from another file of its name.
    pub fn to_portable_toml(&self) -> String {
        let mut root = self.with_start_file(|file| Some(file.file_name()?.into()));
        if let Some(checksum) =
            self.origin.start_checksum.filter(|_| self.system.start_file().is_some())
        {
            insert(&mut root["start"], "checksum", checksum);
        }
        self.print_toml(&root)
    }

    /// Notes the checksum of `start.file` as it is now.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or the scene asks for another checksum.
    pub fn identify_start_file(&mut self) -> Result<(), Error> {
        let Some((path, expected)) = self.system.file_with_checksum() else { return Ok(()) };
        let found = file::checksum(path)?;
        if expected.is_some_and(|expected| expected != found) {
            let problem = "is not the file that this world started from: start.checksum differs";
            return Err(Error::in_file(path, problem));
        }
        self.origin.start_checksum = Some(found);
        Ok(())
    }

    fn with_start_file(&self, rename: impl Fn(&Path) -> Option<path::PathBuf>) -> Value {
        let mut root = self.to_value();
        if let Some(file) = self.system.start_file().and_then(rename) {
            // Every system reads forward slashes.
            let separator = if file.is_relative() { "/" } else { path::MAIN_SEPARATOR_STR };
            root["start"]["file"] =
                file.to_string_lossy().replace(path::MAIN_SEPARATOR, separator).into();
        }
        root
    }

    fn print_toml(&self, root: &Value) -> String {
        text::print(root, self.system.get_start_particles())
    }

    /// Converts the scene to a tree with an empty `start.particles`: its rows would take ten times
    /// their size there.
    fn to_value(&self) -> Value {
        let mut scene = Cow::Borrowed(self);
        if self.system.get_start_particles().is_some() {
            scene.to_mut().system.listed_mut().map(std::mem::take);
        }
        to_value(&*scene).expect("TOML can hold every scene")
    }
}
