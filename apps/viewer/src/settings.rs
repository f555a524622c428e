//! What the viewer remembers between runs.

use std::fs;
use std::path::{Path, PathBuf};

use rotifer_sim::Target;
use rotifer_sim::live::Backend;
use serde::{Deserialize, Serialize};

const FILE: &str = "viewer.toml";
const LONGEST: u64 = 1 << 20;
const MOST_RECENT: usize = 12;
pub(crate) const LEAST_WINDOW: [f32; 2] = [900.0, 560.0];
/// Twice this, for a dense screen, is still a texture that every adapter can make.
const MOST_WINDOW: f32 = 4000.0;

/// Returns whether a window can be opened with `size`, in logical pixels.
pub(crate) fn is_valid_window_size(size: [f32; 2]) -> bool {
    size.iter().zip(LEAST_WINDOW).all(|(side, min_side)| (min_side..=MOST_WINDOW).contains(side))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    pub(crate) reduced_motion: bool,
    /// Whether every world gets the palette that is safe for colour blindness.
    pub(crate) safe_colours: bool,
    pub(crate) readouts: bool,
    pub(crate) backend: Backend,
    pub(crate) window: [f32; 2],
    /// Where files were last written.
    pub(crate) folder: Option<PathBuf>,
    pub(crate) recent: Vec<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            reduced_motion: false,
            safe_colours: false,
            readouts: true,
            backend: Backend::Auto,
            window: [1366.0, 800.0],
            folder: None,
            recent: Vec::new(),
        }
    }
}

impl Settings {
    /// The settings in `home`. Whatever is wrong with them, the defaults take their place.
    pub(crate) fn load(home: &Path) -> Self {
        let text = rotifer_scene::read_text(&home.join(FILE), LONGEST).unwrap_or_default();
        let mut settings: Self = toml::from_str(&text).unwrap_or_default();
        if !is_valid_window_size(settings.window) {
            settings.window = Self::default().window;
        }
        settings.recent.truncate(MOST_RECENT);
        settings
    }

    pub(crate) fn store(&self, home: &Path) -> Result<(), Box<dyn std::error::Error>> {
        fs::create_dir_all(home)?;
        Ok(Target::new(home.join(FILE))?.write_text(&toml::to_string(self)?)?)
    }

    pub(crate) fn remember(&mut self, path: &Path) {
        // TOML holds only Unicode.
        let Some(path) = std::path::absolute(path).ok().filter(|path| path.to_str().is_some())
        else {
            return;
        };
        self.recent.retain(|known| *known != path);
        self.recent.insert(0, path);
        self.recent.truncate(MOST_RECENT);
    }

    /// Where to offer to write a file.
    pub(crate) fn folder(&self) -> PathBuf {
        let last = self.folder.clone().filter(|folder| folder.is_dir());
        last.or_else(|| std::env::current_dir().ok()).unwrap_or_default()
    }
}
