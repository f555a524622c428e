use std::io::Write;
use std::path::PathBuf;

use rotifer_lab::merge;
use rotifer_scene::Registry;

use crate::{Failure, printable};

/// Join the shards of a sweep or a search
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rotifer merge shards --out whole")]
pub(crate) struct Arguments {
    /// The folder of every shard, or one that holds them all
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    /// The folder for the outputs
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Arguments {
    pub(crate) fn execute(&self, registry: &Registry, out: &mut impl Write) -> Result<(), Failure> {
        let merged = merge(&self.shards, &self.out, registry)?;
        Ok(writeln!(out, "{}", printable(&merged.to_string(), &['\n']))?)
    }
}
