//! The rules of Particle Life.

use eframe::egui::Ui;
use rotifer_core::{Boundary, Generator, Layout, PerPair};
use rotifer_scene::{ParticleScene, Start};
use rotifer_sim::live::rounded;

use super::form::{Form, assignment};
use super::matrix::MatrixEditor;
use super::{law, rules::fresh_seed};
use crate::widgets::{self, Scale, list, row, section, segments};

const GENERATORS: [(Generator, &str); 11] = [
    (Generator::Random, "Every entry by chance."),
    (Generator::Symmetric, "Equal and opposite forces, so the world comes to rest."),
    (Generator::Antisymmetric, "One pursues as hard as the other flees."),
    (Generator::Sparse, "Each species holds together, and most ignore each other."),
    (Generator::Islands, "Each species holds together and repels the rest."),
    (Generator::Chase, "Each species pursues the next and flees the one before."),
    (Generator::Snakes, "Each species follows the next, which ignores it."),
    (Generator::Chains, "Each species bonds with the two beside it."),
    (Generator::Layers, "Species sort into layers."),
    (Generator::Wheel, "Attraction is a wave round the colour wheel."),
    (Generator::Zero, "All zero: only the cores act."),
];

#[derive(Default)]
pub(super) struct State {
    matrix: MatrixEditor,
    pub(super) generator: Generator,
}

impl State {
    /// `first` is the scene as it began, which sets the sliders' scales, and `other` the other side of a fork.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        form: &mut Form<'_>,
        scene: &ParticleScene,
        first: &ParticleScene,
        other: Option<&ParticleScene>,
    ) {
        section(ui, "Who attracts whom");
        self.matrix.show(
            ui,
            form,
            &scene.rules,
            first.rules.radius.largest(),
            other.map(|other| &other.rules),
        );
        let (tip, options) = (
            "Fills the matrix by a recipe. New rules uses it too.",
            GENERATORS.map(|(generator, tip)| (format!("{generator:?}"), tip)),
        );
        if let Some(index) = row(ui, "Generator", tip, |ui| {
            list(ui, "Generator", tip, &format!("{:?}", self.generator), &options)
        }) {
            self.generator = GENERATORS[index].0;
            if let Ok(matrix) = self.generator.matrix(scene.rules.species(), fresh_seed()) {
                form.set("rules.matrix", matrix);
            }
        }
        section(ui, "Force by distance");
        law::show(ui, form, scene, self.matrix.cell);
        physics(ui, form, scene, first);
        section(ui, "World");
        world(ui, form, scene);
    }
}

fn physics(ui: &mut Ui, form: &mut Form<'_>, scene: &ParticleScene, first: &ParticleScene) {
    let (rules, reach) = (&scene.rules, f64::from(first.rules.radius.largest()));
    let tips = [
        "How far a particle feels others.",
        "The share of the radius in which all particles repel.",
    ];
    for (key, label, tip, values, scale) in [
        ("rules.radius", "Radius", tips[0], &rules.radius, Scale::Log(reach / 5.0..=reach * 4.0)),
        ("rules.beta", "Core", tips[1], &rules.beta, Scale::Even(0.0..=0.9)),
    ] {
        let largest = f64::from(values.largest());
        match (widgets::number(ui, label, tip, largest, &scale), values) {
            (Some(new), PerPair::Each(matrix)) if largest > 0.0 => {
                let scaled = |row: &[f32]| {
                    row.iter()
                        .map(|&value| rounded(f64::from(value) * new / largest))
                        .collect::<Vec<_>>()
                };
                form.set(key, matrix.rows().map(scaled).collect::<Vec<_>>());
            }
            (Some(new), _) => form.set(key, new),
            (None, _) => {}
        }
    }
    let force =
        Some(f64::from(first.rules.force.abs())).filter(|&force| force > 0.0).unwrap_or(reach);
    form.slider(
        ui,
        "rules.force",
        "How hard every force acts.",
        rules.force,
        Scale::Log(force / 10.0..=force * 10.0),
    );
    let tip = "The share of its speed that a particle keeps in 1/60 s. At 1 nothing slows down.";
    form.slider(ui, "rules.friction", tip, rules.friction, Scale::Even(0.0..=1.0));
    form.slider(
        ui,
        "rules.max_speed",
        "No particle goes faster. Type inf for no limit.",
        rules.max_speed,
        Scale::Log(reach / 10.0..=reach * 30.0),
    );
    let dt = f64::from(first.rules.dt);
    form.slider(
        ui,
        "rules.dt",
        "The seconds in one step. Shorter steps are truer, and cost more.",
        rules.dt,
        Scale::Log(dt / 4.0..=dt * 4.0),
    );
}

fn world(ui: &mut Ui, form: &mut Form<'_>, scene: &ParticleScene) {
    let boundaries = [
        (Boundary::Wrap, "Wrap", "Particles and forces pass through an edge to the other side."),
        (Boundary::Bounce, "Bounce", "Particles bounce off the walls."),
        (Boundary::Clamp, "Clamp", "Particles stop at the walls."),
    ];
    if let Some(boundary) = row(ui, "Boundary", "What happens at the edge.", |ui| {
        segments(ui, scene.world.boundary, &boundaries)
    }) {
        form.set("world.boundary", boundary);
    }
    let Start::Recipe(start) = &scene.start else { return };
    let tip = "Starts again with this many particles. The world grows with them, so that they stay as dense.";
    if let Some(count) =
        form.on_release(ui, "Count", tip, start.count as f64, &Scale::Whole(100.0..=1e6))
    {
        form.set("start.count", count as i64);
        if start.count > 0 && count > 0.0 {
            let growth = (count / start.count as f64).powf(1.0 / scene.world.size.len() as f64);
            form.set(
                "world.size",
                scene
                    .world
                    .size
                    .iter()
                    .map(|&side| rounded(f64::from(side) * growth))
                    .collect::<Vec<_>>(),
            );
        }
    }
    let (tip, area) = (
        "Starts again with the same particles in a world of this width.",
        f64::from(scene.world.size[0]),
    );
    let reach = f64::from(scene.rules.radius.largest());
    if let Some(width) =
        form.on_release(ui, "Width", tip, area, &Scale::Log(2.0 * reach..=500.0 * reach))
    {
        form.set(
            "world.size",
            scene
                .world
                .size
                .iter()
                .map(|&side| rounded(f64::from(side) * width / area))
                .collect::<Vec<_>>(),
        );
    }
    let tip = "Starts again with this many species. New ones get random attractions.";
    if let Some(species) =
        form.on_release(ui, "Species", tip, scene.rules.species() as f64, &Scale::Whole(1.0..=16.0))
    {
        form.restart.push(assignment("rules.species", species as i64));
    }
    form.variant(
        ui,
        "start.layout",
        "Starts again with the particles in this shape.",
        &start.layout,
        &Layout::ALL.map(|layout| (layout, "")),
    );
}
