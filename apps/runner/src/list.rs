use std::io::Write;
use std::path::PathBuf;

use rotifer_scene::{Preset, read_catalogue};

use crate::{Failure, printable};

/// List the presets, or the creatures in one of Bert Chan's catalogues
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  rotifer list\n  rotifer list animals.json")]
pub(crate) struct Arguments {
    /// A catalogue, such as animals.json
    file: Option<PathBuf>,
}

impl Arguments {
    pub(crate) fn execute(&self, out: &mut impl Write) -> Result<(), Failure> {
        let Some(file) = &self.file else {
            for preset in Preset::all() {
                writeln!(
                    out,
                    "{:16} {:10} {}",
                    preset.name,
                    preset.system(),
                    preset.description()
                )?;
            }
            return Ok(());
        };
        for entry in read_catalogue(file)?.entries() {
            let line = format!(
                "{:>4}  {:12} {}  {}",
                entry.position, entry.code, entry.name, entry.chinese_name
            );
            writeln!(out, "{}", printable(line.trim_end(), &[]))?;
        }
        Ok(())
    }
}
