//! The files that a world can be written to.

mod film;
mod memory;
mod recorder;
mod series;
mod table;
mod target;
mod temporary;

use std::io::{self, Write};
use std::path::Path;

use rotifer_lenia::Creature;
use rotifer_render::Size;
use rotifer_scene::extension;

pub use film::Film;
pub(crate) use recorder::Recorder;
pub(crate) use series::{EntryKind, SeriesState};
pub use series::{MetricSamples, PlotOutput};
pub use target::{BackupHandler, Target};
pub use temporary::TemporaryDirectory;

use crate::{Error, Simulation, View};

/// What an output holds, by its extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `.rotifer`: the whole state.
    Snapshot,
    /// `.toml`: the scene, with its edits.
    Scene,
    /// `.png`: a picture that carries its world.
    Png,
    /// `.csv`: the particles or cells.
    Csv,
    /// `.npy`: the same for NumPy.
    Npy,
    /// `.json`: a Lenia creature in Bert Chan's format.
    Creature,
    /// `.gif`: a recording.
    Gif,
    /// `.mp4`: a recording, through ffmpeg.
    Mp4,
}

impl Format {
    /// Every format, with its extension.
    pub const ALL: [(Self, &str); 8] = [
        (Self::Png, "png"),
        (Self::Gif, "gif"),
        (Self::Mp4, "mp4"),
        (Self::Csv, "csv"),
        (Self::Npy, "npy"),
        (Self::Scene, "toml"),
        (Self::Snapshot, "rotifer"),
        (Self::Creature, "json"),
    ];

    /// The format of a file of this name.
    ///
    /// # Errors
    ///
    /// If its extension is unknown.
    pub fn of(path: &Path) -> Result<Self, Error> {
        Self::among(path, |_| true)
    }

    pub(crate) fn among(path: &Path, is_allowed: impl Fn(Self) -> bool) -> Result<Self, Error> {
        let allowed = || Self::ALL.into_iter().filter(|(format, _)| is_allowed(*format));
        allowed().find(|(_, own)| *own == extension(path)).map(|(format, _)| format).ok_or_else(
            || {
                let known: Vec<_> = allowed().map(|(_, extension)| extension).collect();
                let problem =
                    format_args!("is of no known format; it must end in .{}", known.join(", ."));
                Error::in_file(path, problem)
            },
        )
    }

    /// Whether it holds a run, and not one state.
    pub fn is_recording(self) -> bool {
        matches!(self, Self::Gif | Self::Mp4)
    }
}

impl Simulation {
    /// Writes the present state in the format that the target's name asks for. `size` is for pictures.
    ///
    /// # Errors
    ///
    /// If the format is unknown or cannot hold this world, `size` exceeds the available memory, or
    /// writing fails. An existing file is then unchanged.
    pub fn save(&self, target: &Target, size: Option<Size>) -> Result<(), Error> {
        let path = target.path();
        match Format::among(path, |format| !format.is_recording())? {
            Format::Snapshot => target.write(|file| self.write_snapshot(file)),
            Format::Png => {
                size.map(|size| memory::check_memory(path, size, &[Format::Png])).transpose()?;
                target.write(|file| self.write_picture(&self.picture(size), file))
            }
            Format::Scene => target.write_text(&self.scene().to_toml_in(target.folder())),
            Format::Creature => target.write_text(&self.creature_text(path, Creature::of)?),
            Format::Csv => target.write(|file| self.write_csv(file)),
            _ => target.write(|file| self.write_npy(file)),
        }
    }

    /// Writes the particles, in the order in which they were added, or the cells.
    ///
    /// # Errors
    ///
    /// If the writer fails.
    pub fn write_csv(&self, mut writer: impl Write) -> io::Result<()> {
        self.engine.check_present()?;
        let table = self.engine.table();
        writeln!(writer, "{}", table.header(false))?;
        table.write_rows(None, &mut writer)
    }

    /// Writes the same as an array for NumPy.
    ///
    /// # Errors
    ///
    /// If the writer fails.
    pub fn write_npy(&self, mut writer: impl Write) -> io::Result<()> {
        self.engine.check_present()?;
        let table = self.engine.table();
        table.array().write_header(None, &mut writer)?;
        table.write_numbers(&mut writer)
    }

    /// Checks ahead of a run that Chan's format can hold these rules.
    pub(crate) fn check_creature(&self, path: &Path) -> Result<(), Error> {
        let without_cells = |world: &rotifer_lenia::World| {
            let (rules, size) = (world.rules().clone(), vec![1; world.size().len()]);
            let pattern =
                rotifer_lenia::Pattern::new(&size, rules.channels, vec![0.0; rules.channels]);
            Creature { rules, pattern: pattern.expect("one empty cell is a pattern") }
        };
        self.creature_text(path, without_cells).map(drop)
    }

    fn creature_text(
        &self,
        path: &Path,
        cut: fn(&rotifer_lenia::World) -> Creature,
    ) -> Result<String, Error> {
        let View::Lenia(world) = self.view() else {
            let problem = "only a Lenia world can be written as a creature in .json";
            return Err(Error::in_file(path, problem));
        };
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        cut(world).to_chan(&name).map_err(|cause| Error::in_file(path, cause))
    }
}
