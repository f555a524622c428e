//! A running world of any kind, with its edits, measurements, snapshots and outputs.
//!
//! ```
//! use rotifer_sim::scene::{Draft, Edit, Registry};
//! use rotifer_sim::Simulation;
//!
//! let scene = Draft::preset("galaxy")?.scene(&[], &Registry::default())?;
//! let mut played = Simulation::new(scene)?;
//! played.run(20)?;
//! played.edit(Edit::Set(vec!["rules.matrix[0][1]=0".parse()?]))?;
//! played.run(20)?;
//!
//! // The edit is now part of the scene, so the scene alone replays the run.
//! let mut replayed = Simulation::new(played.scene().clone())?;
//! replayed.run(40)?;
//! assert_eq!(replayed.state_hash(), played.state_hash());
//! assert!(played.metrics().number("mean_speed").unwrap() > 0.0);
//! # Ok::<(), rotifer_sim::Error>(())
//! ```
//!
//! A clone of a [`Simulation`] is a snapshot in memory. [`Source`] opens anything that a user can
//! name, and a [`Plan`] runs a world while writing its outputs. Work is shared over rayon's current
//! pool, and no result depends on how.
//!
//! With the `gpu` feature, `Simulation::use_gpu` moves a world to a graphics card.

mod course;
mod engine;
mod error;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "live")]
pub mod live;
mod metrics;
mod output;
mod png_chunks;
mod run;
mod signals;
mod simulation;
mod snapshot;
mod source;

pub use engine::{Distributions, View};
pub use error::Error;
#[cfg(feature = "gpu")]
pub use gpu::LaterClone;
pub use metrics::{Metric, Metrics};
pub use output::{
    BackupHandler, Film, Format, MetricSamples, PlotOutput, Target, TemporaryDirectory,
};
#[cfg(feature = "gpu")]
pub use rotifer_gpu::Gpu;
pub use rotifer_render::{Image, Size};
pub use rotifer_scene as scene;
pub use run::{Ending, Plan, Progress};
pub use signals::is_hangup_ignored;
pub use simulation::Simulation;
pub use snapshot::{FORMAT_VERSION, MAX_STATE_IN_PICTURE};
pub use source::Source;

/// Obeys the environment variable `ROTIFER_SIMD`: with `scalar`, new worlds use no wider vector
/// instructions than the target's baseline.
///
/// # Errors
///
/// If it has another value.
pub fn configure_simd() -> Result<(), Error> {
    match std::env::var("ROTIFER_SIMD").unwrap_or_default().to_lowercase().as_str() {
        "" | "auto" => {}
        "scalar" => rotifer_math::limit_to_baseline(),
        other => {
            return Err(Error::input(format_args!(
                "ROTIFER_SIMD is `{other}`, but must be scalar or auto"
            )));
        }
    }
    Ok(())
}
