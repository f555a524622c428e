//! The law that the manual adds to the viewer.

use eframe::egui::vec2;
use rotifer_core::reference::force_curve;
use rotifer_scene::Draft;

use crate::user::{Desk, SWARM, User, adapter, life, replayed};

include!("guide.rs");

fn with_drawn_law(desk: Desk) -> User {
    let mut registry = Registry::default();
    registry.laws.register(Drawn).unwrap();
    let mut user = desk.paused(Draft::parse(SWARM, "own").unwrap().scene(&[], &registry).unwrap());
    user.choose("Law list", "Drawn");
    user.enter("Stiffness value", "2");
    user.drag(user.rect("Shape point 1").center(), vec2(0.0, 20.0));
    user
}

#[test]
fn it_is_the_manuals_program() {
    let _: fn() -> std::process::ExitCode = main;
    assert!(include_str!("../../../../docs/adding-a-law.md").contains(include_str!("guide.rs")));
}

#[test]
fn it_gets_its_plot_and_controls_and_its_scene_reopens() {
    let mut user = with_drawn_law(Desk::default());
    let height = user.number("rules.shape[1][1]");
    assert!((0.1..0.7).contains(&height) && user.sees("Plot of the force"));
    user.go_to(20);
    let world = user.world();
    let force = force_curve(life(&world), 0, 1);
    assert!((force(50.0) - 0.4 * height).abs() < 1e-6 && (force(15.0) + 1.0).abs() < 1e-6);

    user.save("own.toml");
    user.drop_file(&user.path("own.toml"));
    user.go_to(20);
    assert_eq!(user.world().state_hash(), world.state_hash());
}

#[test]
fn it_runs_on_the_gpu() {
    let Some(gpu) = adapter() else { return };
    let mut user = with_drawn_law(Desk { gpu: Some(gpu), ..Desk::default() });
    user.choose("Back end: CPU", "Always the GPU");
    user.go_to(1);
    let on_gpu = user.world();
    assert!(on_gpu.gpu().is_some());
    let on_cpu = replayed(on_gpu.scene(), 1);
    for ((_, own), (_, exact)) in
        life(&on_gpu).particles().iter().zip(life(&on_cpu).particles().iter())
    {
        assert!((0..2).all(|axis| (own.velocity[axis] - exact.velocity[axis]).abs() < 1e-3));
    }
}
