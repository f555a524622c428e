use std::io::Write;
use std::path::PathBuf;

use rotifer_lab::Experiment;

use crate::Failure;

/// Test a prediction: print it with the measurement and the verdict, and write a CSV and a plot
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rotifer experiment\n  rotifer experiment dt-halving --out results"
)]
pub(crate) struct Arguments {
    /// The experiment; without one, they are listed
    name: Option<String>,
    /// The folder for NAME.csv and NAME.svg
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
}

impl Arguments {
    pub(crate) fn execute(&self, out: &mut impl Write) -> Result<(), Failure> {
        let Some(name) = &self.name else {
            for Experiment { name, description, .. } in Experiment::all() {
                writeln!(out, "{name:20} {description}")?;
            }
            return Ok(());
        };
        let (report, [table, plot]) = Experiment::named(name)?.run_into(&self.out)?;
        Ok(writeln!(out, "{report}\nWrote {} and {}", table.display(), plot.display())?)
    }
}
