//! The `set` edits at step 0 of a swept scene.
//!
//! Merging them into the rules lets their keys be varied, and is the form in which `job.json` stores
//! them. It is not always equivalent: a generator must draw from each row's seed, some rules also
//! shape the start, and an `add` is seeded by its index among the edits.

use std::path::Path;

use rotifer_sim::Simulation;
use rotifer_sim::scene::{Assignment, Edit, Scene, System};

use super::{SAMPLE_STRIDE, Settings, Vary};
use crate::job::Job;
use crate::{Error, keys};

/// The number of rows whose initial states are compared.
const MAX_COMPARED_ROWS: u64 = 16;

/// Returns the scene to sweep into `directory`: `scene` with its `set` edits at step 0 merged into
/// the rules if that changes no row. Either way, a varied key overrides those edits.
///
/// # Errors
///
/// If `directory` holds rows of the merged scene although it is not equivalent.
pub(super) fn resolve_initial_edits(
    scene: &Scene,
    settings: &Settings,
    directory: &Path,
) -> Result<Scene, Error> {
    let merged = keys::with_rules_at(scene, 0)?;
    if merged.edits.len() == scene.edits.len() {
        return Ok(merged);
    }
    let unmerged = remove_varied_keys(scene, settings)?;
    let stored = Job::read(directory).and_then(|job| job.scene(scene.registry()));
    let is_stored = |candidate: &Scene| {
        stored.as_ref().is_ok_and(|stored| {
            stored.edits == candidate.edits && stored.get("rules") == candidate.get("rules")
        })
    };
    // An entry of a matrix that an edit sets can be varied only in the merged scene.
    let varies_edited_matrix =
        settings.vary.iter().any(|vary| keys::check_edits(&vary.key(), &unmerged, 1).is_err());
    if is_stored(&unmerged) {
        Ok(unmerged)
    } else if (varies_edited_matrix && !are_rules_drawn_from_seed(scene, &merged)?)
        || are_rows_equal([&merged, &unmerged], settings)
    {
        Ok(merged)
    } else if is_stored(&merged) {
        let problem = "its rows had the edits at step 0 applied once to the scene, as Rotifer 0.1.0 \
                       did, so they differ from runs of their seeds; choose another directory";
        Err(Error::in_file(directory, problem))
    } else {
        Ok(unmerged)
    }
}

/// Returns `scene` without the assignments at step 0 that would replace a varied value.
fn remove_varied_keys(scene: &Scene, settings: &Settings) -> Result<Scene, Error> {
    let (mut scene, varied_keys) = (scene.clone(), settings.vary.iter().map(Vary::key));
    let is_varied = |change: &Assignment| varied_keys.clone().any(|key| change.is_in(&key));
    for scheduled in scene.edits.iter_mut().filter(|scheduled| scheduled.step == 0) {
        if let Edit::Set(changes) = &mut scheduled.edit {
            *changes = Assignment::simplify(changes)?;
            changes.retain(|change| !is_varied(change));
        }
    }
    Ok(scene)
}

/// Returns whether another seed would give `scene` other rules at step 0 than those of `merged`.
fn are_rules_drawn_from_seed(scene: &Scene, merged: &Scene) -> Result<bool, Error> {
    let mut reseeded = scene.clone();
    reseeded.seed = scene.seed.wrapping_add(1);
    Ok(keys::with_rules_at(&reseeded, 0)?.system != merged.system)
}

/// Returns whether a sample of rows starts with the same rules and state under both `scenes`.
fn are_rows_equal(scenes: [&Scene; 2], settings: &Settings) -> bool {
    let [merged, _] = scenes;
    let has_add = merged.edits.iter().any(|scheduled| matches!(scheduled.edit, Edit::Add(_)));
    if has_add && matches!(merged.system, System::Particles(_)) {
        return false;
    }
    let row_count = settings.rows();
    (0..row_count.min(MAX_COMPARED_ROWS)).all(|sample| {
        let [first, second] = scenes.map(|scene| {
            let row_scene = settings.scene(scene, sample * SAMPLE_STRIDE % row_count).ok()?;
            let simulation = Simulation::new(row_scene).ok()?;
            Some((simulation.system().clone(), simulation.state_hash()))
        });
        first == second
    })
}
