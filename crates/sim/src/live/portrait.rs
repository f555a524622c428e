//! The age and the distance at which a world is worth a picture.

use std::time::{Duration, Instant};

use rotifer_render::{Camera, Image, Size, Viewpoint};
use rotifer_scene::{Scene, Start, System};

use crate::{Error, Simulation};

/// A small picture of how `scene` turns out, close enough to tell one creature from another.
/// It takes up to 2,500 steps, and does not depend on how busy the machine is.
///
/// # Errors
///
/// If the world cannot start.
pub fn portrait(mut scene: Scene, size: Size) -> Result<Image, Error> {
    scene.picture.dot = (1.3 * scene.picture.dot).min(10.0);
    let mut world = Simulation::new(scene)?;
    // A world that stops early is shown as it stopped.
    _ = grow(&mut world, Duration::MAX);
    let (corner, sides) = (world.corner(), [size.width(), size.height()].map(|side| side as f32));
    let shape = corner[0] / corner[1] * sides[1] / sides[0];
    let mut viewpoint = Viewpoint { zoom: shape.max(1.0 / shape), ..Viewpoint::whole(corner) };
    match world.system() {
        System::Lenia(scene) if corner[2] > 0.0 && world.step() < 100 => {
            viewpoint.zoom = (corner[1] / (2.0 * scene.rules.radius as f32)).max(1.35);
        }
        _ if corner[2] > 0.0 => viewpoint.zoom = 1.35,
        System::Particles(scene) => {
            viewpoint.zoom *= (corner[0] / (7.0 * scene.rules.radius.largest())).clamp(1.0, 4.0);
        }
        System::Lenia(scene) if world.step() < 100 => {
            viewpoint.zoom = viewpoint.zoom.max(corner[1] / (3.6 * scene.rules.radius as f32));
            let scale = Camera::looking(corner, size, &viewpoint).pixels_per_unit();
            let metrics = world.metrics();
            for (axis, name) in ["centroid_x", "centroid_y"].into_iter().enumerate() {
                if let Some(at) = metrics.number(name).filter(|at| at.is_finite()) {
                    let half = 0.5 * sides[axis] / scale;
                    viewpoint.focus[axis] = (at as f32).max(half).min(corner[axis] - half);
                }
            }
        }
        _ => {}
    }
    Ok(world.draw(&Camera::looking(corner, size, &viewpoint)))
}

/// Runs a new world until it shows its character, or for about `limit`.
pub(super) fn grow(world: &mut Simulation, limit: Duration) -> Result<(), Error> {
    let steps = match world.system() {
        System::Particles(_) => 900,
        // A creature is grown already, and would only wander off.
        System::Lenia(scene) => match &scene.start {
            Start::Recipe(seeding) if seeding.noise.is_some() || world.view().is_crisp() => 300,
            _ if scene.rules.update == rotifer_lenia::Update::Flow => 300,
            _ => 0,
        },
        System::Field(_) => 2500,
    };
    let start = Instant::now();
    while world.step() < steps && start.elapsed() < limit {
        world.run(1)?;
    }
    Ok(())
}
