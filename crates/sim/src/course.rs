use std::sync::Arc;

use rotifer_scene::{Error, Scene, Scheduled, System};

/// What the edits so far have made of the scene.
#[derive(Clone)]
pub(crate) struct Course {
    /// How many of the scene's edits have been made.
    pub(crate) applied: usize,
    pub(crate) system: Arc<System>,
    /// The step and the time at which these rules began.
    since: (u64, f64),
}

impl Course {
    pub(crate) fn new(scene: &Scene) -> Self {
        Self { applied: 0, system: Arc::new(scene.system.clone()), since: (0, 0.0) }
    }

    /// The course after the scene's first `applied` edits.
    pub(crate) fn at(scene: &Scene, applied: usize) -> Result<Self, Error> {
        Self::new(scene).after_all(&scene.edits[..applied], scene)
    }

    pub(crate) fn after_all(self, edits: &[Scheduled], scene: &Scene) -> Result<Self, Error> {
        edits.iter().try_fold(self, |course, edit| {
            course
                .after(edit, scene)
                .map_err(|error| error.placed(format_args!("the edit at step {}", edit.step)))
        })
    }

    pub(crate) fn time(&self, step: u64) -> f64 {
        self.since.1 + (step - self.since.0) as f64 * self.system.dt()
    }

    /// The course after one more edit.
    pub(crate) fn after(
        &self,
        Scheduled { step, edit }: &Scheduled,
        scene: &Scene,
    ) -> Result<Self, Error> {
        let applied = self.applied + 1;
        Ok(match edit.check(&self.system, scene)? {
            Some(system) => {
                Self { applied, system: system.into(), since: (*step, self.time(*step)) }
            }
            None => Self { applied, ..self.clone() },
        })
    }
}
