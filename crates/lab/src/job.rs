//! The folder of a search or a sweep, and the record of what it belongs to.

use std::fmt;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use rotifer_sim::Target;
use rotifer_sim::scene::{Draft, LinkDistance, Registry, Scene, System, read_text};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Error;
use crate::error::check;
use crate::outputs::CHECKSUMS;

/// Of a whole folder. It rises only when a stored file's layout changes, or the same job would give other
/// results. `tests/fixtures` keeps folders of each.
const FORMAT: u64 = 1;
const RECORD: &str = "job.json";
const LOCK: &str = ".lock";
/// The default `metrics.link` of version 0.1.0, and its line in a scene.
const LEGACY_LINK: LinkDistance = LinkDistance::Radii(0.4);
const LEGACY_LINK_LINE: &str = "link = 0.4";
const MOST_SHARDS: u64 = 100_000;
/// The longest file that a search or a sweep reads back, in bytes.
pub(crate) const MAX_FILE: u64 = 8 << 30;

/// One of several parts of a job. It parses from `I/N`, counting from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Shard {
    pub(crate) index: u64,
    pub(crate) count: u64,
}

impl Shard {
    /// All of a job.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// How many of `total` items are this shard's.
    pub(crate) fn share_of(self, total: u64) -> u64 {
        total.saturating_sub(self.index).div_ceil(self.count)
    }

    /// The number, in the whole job, of this shard's item at `place`.
    pub(crate) fn item(self, place: u64) -> u64 {
        place * self.count + self.index
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let number = |text: &str| text.trim().parse::<u64>().ok();
        let parts =
            text.split_once('/').and_then(|(index, count)| number(index).zip(number(count)));
        let (index, count) = parts.ok_or_else(|| Error::input("must be I/N, such as 0/4"))?;
        check("the number of shards", count, 1..=MOST_SHARDS)?;
        check("shards count from 0, so I", index, 0..=count - 1)?;
        Ok(Self { index, count })
    }
}

impl TryFrom<String> for Shard {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

/// All that decides a folder's results, as `command`, `format`, `scene`, `shard` and the settings.
#[derive(Clone, Debug)]
pub(crate) struct Job(Map<String, Value>);

impl Job {
    pub(crate) fn new(command: &str, scene: &Scene, settings: impl Serialize) -> Self {
        let mut job = Self(Map::new()).with("command", command).with("format", FORMAT);
        if let Ok(Value::Object(settings)) = serde_json::to_value(settings) {
            job.0.extend(settings);
        }
        job.with("scene", scene.to_portable_toml())
    }

    pub(crate) fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.insert(key.into(), value.into());
        self
    }

    pub(crate) fn is_in(folder: &Path) -> bool {
        folder.join(RECORD).exists()
    }

    pub(crate) fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(RECORD);
        if !Self::is_in(folder) {
            return Err(Error::in_file(
                folder,
                format_args!("holds no sweep or search: it has no {RECORD}"),
            ));
        }
        let record = serde_json::from_str(&read_text(&path, MAX_FILE)?);
        let refuse = |problem: String| Err(Error::in_file(&path, problem));
        let job = record.map(Self).or_else(|cause| refuse(format!("is damaged: {cause}")))?;
        match job.0.get("format").and_then(Value::as_u64) {
            Some(FORMAT) => Ok(job),
            Some(later) if later > FORMAT => refuse(format!(
                "has format {later}, and this Rotifer reads format {FORMAT}; it needs a newer one"
            )),
            _ => refuse("is damaged: it names no known format".into()),
        }
    }

    pub(crate) fn scene(&self, registry: &Registry) -> Result<Scene, Error> {
        Ok(Draft::stored(self.text("scene"), "the job's scene")?.scene(&[], registry)?)
    }

    /// With its scene as this release writes it, which may have keys that an earlier one lacked.
    fn restated(&self, registry: &Registry) -> Self {
        match self.scene(registry) {
            Ok(scene) => self.clone().with("scene", scene.to_portable_toml()),
            Err(_) => self.clone(),
        }
    }

    pub(crate) fn text(&self, key: &str) -> &str {
        self.0.get(key).and_then(Value::as_str).unwrap_or_default()
    }

    pub(crate) fn settings<T: DeserializeOwned>(&self) -> Result<T, Error> {
        parse_value(Value::Object(self.0.clone()))
    }

    pub(crate) fn get_value<T: DeserializeOwned>(&self, key: &str) -> Result<T, Error> {
        parse_value(self.0.get(key).cloned().unwrap_or_default())
    }

    /// The first entry in which `other` differs, in words.
    pub(crate) fn difference(&self, other: &Self, registry: &Registry) -> Option<String> {
        self.literal_difference(other)?;
        self.restated(registry).literal_difference(&other.restated(registry))
    }

    fn literal_difference(&self, other: &Self) -> Option<String> {
        let mut keys = self.0.keys().chain(other.0.keys());
        let key = keys.find(|key| self.0.get(*key) != other.0.get(*key))?;
        let [ours, theirs] = [self, other].map(|job| job.0.get(key).unwrap_or(&Value::Null));
        let mut lines = self.text(key).lines().zip(other.text(key).lines());
        Some(match lines.find(|(ours, theirs)| ours != theirs) {
            Some((ours, theirs))
                if key == "scene" && [ours, theirs].contains(&LEGACY_LINK_LINE) =>
            {
                format!(
                    "its scene has `{theirs:.80}`, not `{ours:.80}`; to match a job that was started by \
                     Rotifer 0.1.0, run with --set metrics.link=0.4"
                )
            }
            Some((ours, theirs)) if key == "scene" => {
                format!("its scene has `{:.80}`, not `{:.80}`", theirs.trim(), ours.trim())
            }
            _ if key == "scene" => "its scene is another".into(),
            _ => format!("its {key} is {theirs}, not {ours}"),
        })
    }
}

fn parse_value<T: DeserializeOwned>(value: Value) -> Result<T, Error> {
    let parsed = serde_json::from_value(value);
    parsed.map_err(|cause| Error::input(format_args!("{RECORD} is damaged: {cause}")))
}

/// Replaces an automatic `metrics.link` in `scene` by `LEGACY_LINK` if the job in `directory` has
/// that, so that the command which began the job continues it with comparable numbers.
pub(crate) fn inherit_legacy_link(scene: &mut Scene, directory: &Path) {
    if let System::Particles(particles) = &mut scene.system
        && particles.metrics.link == LinkDistance::Auto
        && Job::read(directory)
            .is_ok_and(|job| job.text("scene").lines().any(|line| line == LEGACY_LINK_LINE))
    {
        particles.metrics.link = LEGACY_LINK;
    }
}

/// A folder that holds one job's results, and that no other process is writing to.
#[derive(Debug)]
pub(crate) struct Folder {
    pub(crate) path: PathBuf,
    _lock: File,
}

impl Folder {
    /// Takes a folder that is new, or already belongs to this job. A new one may have none of the
    /// `outputs`, which would be somebody's own files. A name may end in `*`.
    pub(crate) fn claim(
        path: &Path,
        job: &Job,
        outputs: &[&str],
        registry: &Registry,
    ) -> Result<Self, Error> {
        let refuse = |problem: &dyn fmt::Display| {
            Error::in_file(path, format_args!("{problem}; choose another folder"))
        };
        let lock = fs::create_dir_all(path).and_then(|()| File::create(path.join(LOCK)));
        let lock = lock.map_err(|cause| refuse(&format_args!("cannot be written: {cause}")))?;
        // Some cluster file systems have no locks, which is no reason not to run.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(refuse(&"is in use by another run"));
        }
        let folder = Self { path: path.into(), _lock: lock };
        let text = format!("{:#}\n", Value::Object(job.0.clone()));
        if Job::is_in(path) {
            // Both go through text, which can change a number's last bit.
            let ours = Job(serde_json::from_str(&text).expect("it was written as JSON"));
            return ours.difference(&Job::read(path)?, registry).map_or(Ok(folder), |difference| {
                Err(refuse(&format_args!("holds other work: {difference}")))
            });
        }
        let entries = fs::read_dir(path).into_iter().flatten().flatten();
        let mut names = entries.map(|entry| entry.file_name().to_string_lossy().to_lowercase());
        let fits = |name: &str, output: &str| {
            output.strip_suffix('*').map_or(name == output, |stem| name.starts_with(stem))
        };
        if let Some(taken) =
            names.find(|name| outputs.iter().chain([&CHECKSUMS]).any(|output| fits(name, output)))
        {
            return Err(refuse(&format_args!("already has a `{taken}` of its own")));
        }
        folder.target(RECORD)?.write_text(&text)?;
        Ok(folder)
    }

    /// A file in the folder, or in one below it.
    pub(crate) fn target(&self, name: &str) -> Result<Target, Error> {
        Ok(Target::new(self.create_parent(name)?)?)
    }

    /// Creates the directory that the file `name` belongs in, and returns the file's path.
    pub(crate) fn create_parent(&self, name: &str) -> Result<PathBuf, Error> {
        let path = self.path.join(name);
        match fs::create_dir_all(path.parent().unwrap_or(&self.path)) {
            Ok(()) => Ok(path),
            Err(cause) => Err(Error::Write { path, cause }),
        }
    }
}
