//! The arguments that name a world.

use std::path::PathBuf;

use rotifer_scene::{Assignment, Registry};
use rotifer_sim::Source;

use crate::{Failure, tell};

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Arguments {
    /// A preset, a scene (.toml), a snapshot (.rotifer), a picture that Rotifer wrote, a share code,
    /// a table, an array, an image, or another tool's file
    #[arg(default_value = "galaxy")]
    source: PathBuf,
    /// Give a key of the scene a TOML value, or a bare word
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Assignment>,
    /// Choose from a catalogue by name, code or position
    #[arg(long, value_name = "WHICH")]
    pick: Option<String>,
}

impl Arguments {
    pub(crate) fn open(&self, registry: &Registry) -> Result<Source, Failure> {
        let source = Source::open(&self.source, self.pick.as_deref(), &self.set, registry)?;
        // Only `run` replays a picture, and reports that itself.
        if let (None, Some(notice)) = (source.replay_notice(), source.create_notice()) {
            tell(format_args!("note: {notice}"));
        }
        Ok(source)
    }
}
