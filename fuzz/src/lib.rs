//! What the targets do with whatever a parser accepts.

use rotifer_scene::{Draft, Edit, Registry, Scene, Start, System};
use rotifer_sim::Source;

/// Checks that the scene survives being written and, if it is small, takes two steps and measures it.
pub fn exercise(source: Source) {
    let scene = source.scene();
    let text = scene.to_toml();
    let copy = Draft::parse(&text, "copy").and_then(|draft| draft.scene(&[], &Registry::default()));
    assert_eq!(copy.expect(&text).to_toml(), text);
    if is_small(scene)
        && let Ok(mut simulation) = source.start()
    {
        _ = simulation.run(2);
        _ = (simulation.metrics(), simulation.picture("8x8".parse().ok()));
    }
}

/// Large worlds are allowed, and would only slow the search.
fn is_small(scene: &Scene) -> bool {
    let is_light = |edit: &Edit| match edit {
        Edit::Add(add) => add.count <= 100,
        Edit::Set(changes) => scene.system.name() != "lenia" || changes.is_empty(),
        _ => true,
    };
    let fits = match &scene.system {
        System::Particles(scene) => {
            !matches!(&scene.start, Start::Recipe(start) if start.count > 200)
        }
        System::Field(scene) => !matches!(&scene.start, Start::Recipe(start) if start.count > 100),
        System::Lenia(scene) => {
            let reach = scene.rules.kernels.iter().map(|kernel| kernel.extent()).sum::<f64>();
            scene.world.size.iter().product::<usize>() <= 4096 && reach * scene.rules.radius <= 30.0
        }
    };
    fits && scene.edits.iter().all(|scheduled| is_light(&scheduled.edit))
}
