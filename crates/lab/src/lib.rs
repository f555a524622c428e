//! Many runs of Rotifer's worlds: a [`search`] of rule space, a [`sweep`] over chosen values, and
//! experiments. Searches and sweeps can be split into [`Shard`]s, which [`merge()`] joins.
//!
//! An [`Experiment`] states a prediction. Running it gives a [`Report`]: what was measured, the verdict
//! that follows from it, and the table and plot behind both. Runs are shared over rayon's current pool,
//! and the report does not depend on how.
//!
//! ```
//! use rotifer_lab::{Experiment, Verdict};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! let (report, [table, plot]) = Experiment::named("midpoint-order")?.run_into(folder.path())?;
//! assert_eq!(report.findings.verdict, Verdict::False);
//! assert!(report.to_string().starts_with("Prediction:"));
//! assert!(table.ends_with("midpoint-order.csv") && plot.ends_with("midpoint-order.svg"));
//! # Ok::<(), rotifer_lab::Error>(())
//! ```

mod curves;
mod error;
mod experiment;
mod field;
mod formula;
mod job;
mod keys;
mod lenia;
mod markup;
mod merge;
mod outputs;
mod plot;
pub mod search;
pub mod sweep;
mod table;
mod watch;
mod workers;

pub use curves::Curves;
pub use error::Error;
pub use experiment::{Experiment, Findings, Report, Verdict};
pub use formula::Formula;
pub use job::Shard;
pub use merge::{Merged, merge};
pub use outputs::PreservedFile;
pub use plot::{Axis, Plot, Series};
pub use table::{Cell, Table};
pub use watch::Readings;
