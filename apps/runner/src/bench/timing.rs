//! How a workload is timed, and set beside its baseline.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::Failure;

/// Each workload is repeated for about this long, and the best time counts.
const MEASURING_TIME: Duration = Duration::from_millis(400);
const LEAST_ROUNDS: usize = 2;

/// The least of the times in seconds that `round` gives, over many rounds.
pub(super) fn best_of(
    mut round: impl FnMut() -> Result<Duration, Failure>,
) -> Result<f64, Failure> {
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < LEAST_ROUNDS || start.elapsed() < MEASURING_TIME {
        times.push(round()?);
    }
    Ok(times.into_iter().min().unwrap_or_default().as_secs_f64())
}

pub(super) fn time<E: ToString>(work: impl FnOnce() -> Result<(), E>) -> Result<Duration, Failure> {
    let start = Instant::now();
    work().map_err(Failure::other)?;
    Ok(start.elapsed())
}

/// [`time`] for work that cannot fail.
pub(super) fn time_of(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// [`best_of`] for such work, where it needs no fresh start.
pub(super) fn best_time(mut work: impl FnMut()) -> Result<f64, Failure> {
    best_of(|| Ok(time_of(&mut work)))
}

/// The figures of one pass over so many `items`. `ours` gives its seconds on the current pool, and is
/// asked again on one thread. `baseline` is the seconds of the plain way, if there is one.
pub(super) fn compare(
    unit: &str,
    items: usize,
    mut ours: impl FnMut() -> Result<f64, Failure> + Send,
    baseline: Option<f64>,
) -> Result<Value, Failure> {
    let shared = ours()?;
    let alone = match rayon::current_num_threads() {
        1 => shared,
        _ => rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(ours)?,
    };
    Ok(json!({
        format!("{unit}s"): items,
        format!("ns_per_{unit}"): nanoseconds(shared, items),
        "one_thread": nanoseconds(alone, items),
        "baseline": baseline.map(|seconds| nanoseconds(seconds, items)),
        "times_faster": baseline.map(|seconds| rounded(seconds / alone)),
    }))
}

/// Nanoseconds for each of `items`, to four digits.
pub(super) fn nanoseconds(seconds: f64, items: usize) -> f64 {
    rounded(1e9 * seconds / items as f64)
}

pub(super) fn rounded(figure: f64) -> f64 {
    format!("{figure:.3e}").parse().unwrap_or(figure)
}
