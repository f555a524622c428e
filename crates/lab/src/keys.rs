//! What else can set a key that a sweep or a search varies.

use rotifer_sim::scene::{self, Assignment, Edit, Scene};

use crate::Error;

/// Refuses a key whose values a later key would replace.
pub(crate) fn check_order(keys: &[String]) -> Result<(), Error> {
    for (place, key) in keys.iter().enumerate() {
        let own = Assignment::new(key, 0)?;
        let problem = match keys[place + 1..].iter().find(|later| own.is_in(later)) {
            Some(later) if later == key => "is varied twice".into(),
            Some(later) => format!("would be replaced by {later}; vary that first"),
            None => continue,
        };
        return Err(scene::Error::at(key, problem).into());
    }
    Ok(())
}

/// Refuses a key that one of the scene's edits sets within `steps`.
pub(crate) fn check_edits(key: &str, scene: &Scene, steps: u64) -> Result<(), Error> {
    let own = Assignment::new(key, 0)?;
    for scheduled in scene.edits.iter().filter(|scheduled| scheduled.step < steps) {
        let Edit::Set(changes) = &scheduled.edit else { continue };
        if Assignment::simplify(changes)?.iter().any(|change| own.is_in(&change.key())) {
            let problem = format_args!(
                "is varied, but the scene's edit at step {} sets it again; remove that edit, or \
                 all of them with `edits=[]`",
                scheduled.step
            );
            return Err(scene::Error::at(key, problem).into());
        }
    }
    Ok(())
}

/// The scene with the rules that it has at `step` from its start, and without the edits that led there.
pub(crate) fn with_rules_at(scene: &Scene, step: u64) -> Result<Scene, Error> {
    let mut settled = scene.clone();
    for scheduled in std::mem::take(&mut settled.edits) {
        match &scheduled.edit {
            Edit::Set(changes) if scheduled.step <= step => {
                settled.system = settled.system.with(changes, scene)?;
            }
            _ => settled.edits.push(scheduled),
        }
    }
    Ok(settled)
}
