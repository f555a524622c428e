use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::{Table, Value};

use crate::error::find_close_name;
use crate::file::{MAX_TEXT, check_length, decode};
use crate::import::Import;
use crate::key::{Key, canonical};
use crate::outline::Outline;
use crate::reader::read;
use crate::system::Kind;
use crate::text::{Document, normalise_newlines, strip_code_fence};
use crate::{
    Assignment, Error, ParticleRows, Preset, Registry, Scene, System, extension, import,
    is_share_code, read_bytes, start, text,
};

/// A scene as it was written: not yet checked, and without its defaults.
#[derive(Clone, Debug)]
pub struct Draft {
    pub(crate) root: Value,
    /// The rows of `start.particles`, if `root` holds an empty array instead of them.
    pub(crate) start_particles: Option<ParticleRows>,
    pub(crate) origin: Origin,
    /// The file that `root` was converted from, unless that was a scene.
    pub(crate) import: Option<Import>,
}

/// Where a scene came from, so that errors can point there.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    pub(crate) name: String,
    /// The file that it was read from.
    pub(crate) path: Option<PathBuf>,
    /// What a relative `start.file` is relative to.
    pub(crate) folder: PathBuf,
    /// The CRC-32 of `start.file` when the world was started.
    pub(crate) start_checksum: Option<u32>,
    /// The TOML, if the user can look at it.
    outline: Option<Arc<Outline>>,
    assigned: HashSet<Key>,
}

impl Origin {
    pub(crate) fn locate(&self, error: Error) -> Error {
        let Ok(key) = Key::parse(&error.key) else { return error.placed(&self.name) };
        if self.assigned.iter().any(|set| set.overlaps(&key)) {
            // The key is the place, and the file is not to blame.
            return error.placed("");
        }
        match self.outline.as_ref().and_then(|outline| text::find_key_line(outline, &key)) {
            Some(line) => error.placed(format_args!("{}:{line}", self.name)),
            None => error.placed(&self.name),
        }
    }
}

impl Draft {
    /// Opens a preset by its name, a share code, a scene file or another tool's file. `pick` chooses
    /// from a catalogue of creatures.
    ///
    /// # Errors
    ///
    /// If it is none of those, or cannot be read.
    pub fn open(source: impl AsRef<Path>, pick: Option<&str>) -> Result<Self, Error> {
        let path = source.as_ref();
        let (name, kind) = (path.to_string_lossy(), extension(path));
        if pick.is_some() && kind != "json" {
            return Err(Error::in_file(path, "is no catalogue, so there is nothing to pick from"));
        }
        let draft = match kind.as_str() {
            "" if is_share_code(&name) => return Self::from_code(&name),
            "" if !path.is_file() || Preset::named(&name).is_some() => return Self::preset(&name),
            "toml" => Self::parse(&decode(&read_bytes(path, MAX_TEXT)?), &name)?,
            _ => import::open(path, pick, None)?,
        };
        Ok(draft.read_from(path))
    }

    /// The preset of this name, in any letter case.
    ///
    /// # Errors
    ///
    /// If there is none.
    pub fn preset(name: &str) -> Result<Self, Error> {
        let Some(preset) = Preset::named(name) else {
            let names: Vec<_> = Preset::all().map(|preset| preset.name).collect();
            let hint = match find_close_name(&canonical(name), &names) {
                Some(close_name) => format!("the nearest preset is `{close_name}`"),
                None => format!("the presets are {}", names.join(", ")),
            };
            return Err(Error::new(format_args!("there is no preset or file `{name}`; {hint}")));
        };
        Self::stored(preset.text, preset.name)
    }

    /// Parses TOML. Errors point to lines of `name`.
    ///
    /// # Errors
    ///
    /// If it is not TOML.
    pub fn parse(text: &str, name: &str) -> Result<Self, Error> {
        check_length(text.len() as u64, MAX_TEXT).map_err(|error| error.placed(name))?;
        let Document { root, start_particles, outline } =
            text::parse(&normalise_newlines(strip_code_fence(text)), name)?;
        let mut draft = Self { start_particles, ..Self::of(root, name) };
        draft.origin.outline = Some(outline.into());
        Ok(draft)
    }

    /// Parses TOML that lies inside something else, where line numbers would help nobody.
    ///
    /// # Errors
    ///
    /// If it is not TOML.
    pub fn stored(text: &str, name: &str) -> Result<Self, Error> {
        let Document { root, start_particles, .. } = text::parse(text, name)?;
        Ok(Self { start_particles, ..Self::of(root, name) })
    }

    pub(crate) fn of(root: Value, name: &str) -> Self {
        let origin = Origin { name: name.into(), ..Origin::default() };
        Self { root, start_particles: None, origin, import: None }
    }

    /// Notes that the draft came from the file at `path`, so that its `start.file` is looked for
    /// beside that.
    #[must_use]
    pub fn read_from(mut self, path: &Path) -> Self {
        self.origin.name = path.display().to_string();
        self.origin.folder = path.parent().unwrap_or(path).into();
        self.origin.path = Some(path.into());
        self
    }

    /// Makes the `changes`, fills in the defaults and checks the result.
    ///
    /// # Errors
    ///
    /// If a key is unknown, or a value is out of range.
    pub fn scene(mut self, changes: &[Assignment], registry: &Registry) -> Result<Scene, Error> {
        let scene = self.assign(changes, registry).and_then(|()| {
            let import_error = self.import.take().and_then(|import| import.deferred_error);
            import_error.map_or_else(|| Scene::read(&self, registry), Err)
        });
        scene.map_err(|error| self.origin.locate(error))
    }

    pub(crate) fn assign(
        &mut self,
        changes: &[Assignment],
        registry: &Registry,
    ) -> Result<(), Error> {
        let flat = Assignment::simplify(changes)?;
        if flat.is_empty() {
            return Ok(());
        }
        self.origin.assigned.extend(flat.iter().map(|change| change.key.clone()));
        let find = |key: &str| {
            let names: Vec<_> = key.split('.').collect();
            flat.iter().find(|change| change.key.is(&names))
        };
        let is_assigned = |key: &str| find(key).is_some();
        if is_assigned("start.file") {
            self.origin.folder.clear();
        }
        let system = |value: &Value| value.as_str().map(canonical);
        if let Some(new) = find("system")
            && system(&new.value) != self.root.get("system").and_then(system)
        {
            self.import.take_if(|_| is_assigned("start.file"));
            self.change_system(&new.value)?;
        }
        if flat.iter().any(|change| change.key.starts_with(&["start", "particles"]))
            && let Some(rows) = self.start_particles.take()
            && !is_assigned("start.particles")
        {
            let rows = rows.to_values().collect::<Vec<_>>();
            Key::parse("start.particles")?.put(&mut self.root, rows.into())?;
        }

        // Items of arrays go last, because the other keys decide which arrays there are.
        let (whole, items): (Vec<_>, Vec<_>) =
            flat.iter().partition(|change| change.key.arrays().next().is_none());
        let before = self.root.clone();
        for Assignment { key, value } in whole {
            key.put(&mut self.root, value.clone())?;
        }
        start::drop_replaced(&before, &mut self.root, &is_assigned);
        System::reconcile(&before, &mut self.root, &is_assigned, registry)?;
        for Assignment { key, value } in items {
            for array in key.arrays() {
                if array.get(&self.root).and_then(Value::as_array).is_none_or(Vec::is_empty) {
                    let system = System::read(&self.root, &self.origin.folder, registry)?;
                    let default = system.as_array(&array)?;
                    default.map(|default| array.put(&mut self.root, default)).transpose()?;
                }
            }
            key.put(&mut self.root, value.clone())?;
        }
        Ok(())
    }

    /// Converts an imported file again for `system`. A scene retains only its `start.file`.
    fn change_system(&mut self, system: &Value) -> Result<(), Error> {
        if let Some(Import { path, pick, .. }) = self.import.take() {
            let kind: Kind = read(system).map_err(|error| error.within("system"))?;
            let draft = import::open(&path, pick.as_deref(), Some(kind))?;
            (self.root, self.import) = (draft.root, draft.import);
            return Ok(());
        }
        let file = Key::parse("start.file")?;
        let old_root = std::mem::replace(&mut self.root, Table::new().into());
        file.get(&old_root).map_or(Ok(()), |path| file.put(&mut self.root, path.clone()))
    }
}
