use std::sync::atomic::AtomicBool;
use std::time::Instant;

use rotifer_lab::search::{Search, Settings};
use rotifer_scene::{Assignment, Draft, Registry};
use serde_json::{Value, json};

use super::{Workload, rounded};
use crate::Failure;

/// A name, a preset, what makes it small enough to time, and a budget.
const SEARCHES: [(&str, &str, &[&str], u64); 7] = [
    ("galaxy", "galaxy", &["world.size=[800,500]", "start.count=500"], 48),
    (
        "species-256",
        "galaxy",
        &["world.size=[800,500]", "start.count=500", "rules.species=256"],
        24,
    ),
    ("snakes-3d", "snakes-3d", &["start.count=500"], 12),
    ("orbium", "orbium", &[], 96),
    ("lenia-3d", "orbium", &["world.size=[32,32,32]", "start.noise=1", "rules.radius=6"], 12),
    ("flow", "flow", &["rules.radius=12"], 6),
    ("ecosystem", "ecosystem", &["world.size=[12,12]", "start.count=110"], 24),
];

pub(super) fn workloads() -> Vec<Workload<'static>> {
    let workload = |(name, preset, changes, budget)| {
        Workload::new(format!("search-{name}"), move || measure(preset, changes, budget))
    };
    SEARCHES.map(workload).into()
}

/// One whole search, with the runs that confirm its finds.
fn measure(preset: &str, changes: &[&str], budget: u64) -> Result<Value, Failure> {
    let changes: Result<Vec<Assignment>, _> = changes.iter().map(|change| change.parse()).collect();
    let scene = Draft::preset(preset)?.scene(&changes?, &Registry::default())?;
    let start = Instant::now();
    let mut search = Search::new(&scene, Settings { budget, ..Settings::for_scene(&scene) })?;
    while search.advance(&AtomicBool::new(false)) {}
    let (seconds, stepping) = (start.elapsed().as_secs_f64(), search.stepping_time());
    // Of all the threads' time, so that waiting counts against it.
    let share = stepping.as_secs_f64() / seconds / rayon::current_num_threads() as f64;
    Ok(json!({
        "seconds": rounded(seconds),
        "stepping_share": rounded(share),
        "finds": search.progress().finds,
    }))
}
