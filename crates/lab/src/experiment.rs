use std::path::{Path, PathBuf};
use std::{fmt, fs};

use rotifer_sim::Target;

use crate::{Error, Plot, Table, field, lenia, search};

/// A prediction, and the runs that test it.
#[derive(Clone, Copy, Debug)]
pub struct Experiment {
    /// What it is called on the command line, and the stem of its files.
    pub name: &'static str,
    /// What it does, in one line.
    pub description: &'static str,
    /// The claim under test.
    pub prediction: &'static str,
    /// Does the runs, and judges the claim by them.
    pub measure: fn() -> Result<Findings, Error>,
}

/// What an experiment's runs showed.
#[derive(Clone, Debug)]
pub struct Findings {
    /// The decisive figures, in a sentence or two.
    pub measurement: String,
    /// Whether they bear the prediction out.
    pub verdict: Verdict,
    /// All the figures.
    pub table: Table,
    /// A picture of them.
    pub plot: Plot,
}

/// Whether a measurement bears a prediction out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It does.
    True,
    /// The effect has the predicted direction, but not the size.
    WeaklyTrue,
    /// It does not.
    False,
}

/// An experiment that has been run. It displays as its prediction, measurement and verdict.
#[derive(Clone, Debug)]
pub struct Report {
    /// What was run.
    pub experiment: Experiment,
    /// What it showed.
    pub findings: Findings,
}

impl Experiment {
    /// The built-in experiments.
    pub fn all() -> impl Iterator<Item = Self> {
        field::EXPERIMENTS.into_iter().chain(lenia::EXPERIMENTS).chain(search::EXPERIMENTS)
    }

    /// The built-in experiment of this name.
    ///
    /// # Errors
    ///
    /// If there is none. The error lists the names.
    pub fn named(name: &str) -> Result<Self, Error> {
        let found = Self::all().find(|experiment| experiment.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::UnknownExperiment(name.to_owned()))
    }

    /// Does the runs, which takes up to a minute.
    ///
    /// # Errors
    ///
    /// If a run stops.
    pub fn run(self) -> Result<Report, Error> {
        Ok(Report { experiment: self, findings: (self.measure)()? })
    }

    /// As [`run`](Self::run), and writes the table as `NAME.csv` and the plot as `NAME.svg` into
    /// `folder`, which is made if need be. Gives their paths too.
    ///
    /// # Errors
    ///
    /// If a run stops, or the files cannot be written, which is checked before the runs.
    pub fn run_into(self, folder: &Path) -> Result<(Report, [PathBuf; 2]), Error> {
        let refuse = |cause| Error::in_file(folder, format_args!("cannot be made: {cause}"));
        fs::create_dir_all(folder).map_err(refuse)?;
        let target = |kind| Target::new(folder.join(self.name).with_extension(kind));
        let (table, plot, report) = (target("csv")?, target("svg")?, self.run()?);
        table.write(|file| report.findings.table.write_csv(file))?;
        plot.write_text(&report.findings.plot.to_svg())?;
        Ok((report, [table, plot].map(|target| target.path().into())))
    }
}

impl From<bool> for Verdict {
    fn from(holds: bool) -> Self {
        if holds { Self::True } else { Self::False }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::True => "true",
            Self::WeaklyTrue => "weakly true",
            Self::False => "false",
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "Prediction:  {}", self.experiment.prediction)?;
        writeln!(formatter, "Measurement: {}", self.findings.measurement)?;
        write!(formatter, "Verdict:     {}", self.findings.verdict)
    }
}
