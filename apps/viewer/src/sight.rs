//! Turns a world into what the UI draws. All of it runs on the driver's thread.

use std::sync::{Arc, Mutex, PoisonError};

use rotifer_sim::Simulation;
use rotifer_sim::live::{Drawing, Pick, Probe, Uploader, is_periodic};

/// What the UI gets of one world for one frame.
pub(crate) struct Sight {
    pub(crate) corner: [f32; 3],
    pub(crate) is_periodic: bool,
    /// The radius of a dot in the world's units, before the style scales it.
    pub(crate) dot_radius: f32,
    pub(crate) probe: Option<Probe>,
    pub(crate) drawing: Option<Drawing>,
}

/// What is picked on each side. The UI sets it, and an observer follows it.
pub(crate) type Picks = Arc<Mutex<[Option<Pick>; 2]>>;

pub(crate) fn observer(
    mut uploader: Option<Uploader>,
    picks: Picks,
) -> impl FnMut(usize, &Simulation) -> Sight {
    move |side, world| {
        let lock = || picks.lock().unwrap_or_else(PoisonError::into_inner);
        let pick = lock()[side];
        let probe = pick.and_then(|pick| Probe::of(pick, world.view()));
        if let Some(probe) = &probe {
            lock()[side] = Some(probe.pick);
        }
        Sight {
            corner: world.corner(),
            is_periodic: is_periodic(world.system()),
            dot_radius: world.recent_view().dot_radius().unwrap_or(0.0),
            probe,
            drawing: uploader.as_mut().and_then(|uploader| uploader.draw(world)),
        }
    }
}
