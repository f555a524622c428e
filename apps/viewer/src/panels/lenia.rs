//! The rules of Lenia.

use eframe::egui::Ui;
use rotifer_lenia::{Core, Kernel, MAX_RINGS, Rules, Update};
use rotifer_scene::LeniaScene;

use super::form::Form;
use crate::chart;
use crate::theme::{self, GOOD, WARM};
use crate::widgets::{self, Scale, list, row, section};

const CORES: [(Core, &str); 5] = [
    (Core::Polynomial, "A smooth ring."),
    (Core::Exponential, "A smooth ring with softer edges."),
    (Core::Gaussian, "A bell round half the radius."),
    (Core::Step, "A flat ring with sharp edges."),
    (Core::Life, "The neighbourhood of the Game of Life."),
];
const UPDATES: [(Update, &str); 3] = [
    (Update::Classic, "Growth is added to each cell."),
    (Update::Asymptotic, "Each cell moves towards a target."),
    (Update::Flow, "Matter flows towards growth, and its mass never changes."),
];

pub(super) fn show(
    ui: &mut Ui,
    form: &mut Form<'_>,
    scene: &LeniaScene,
    first: &LeniaScene,
    chosen: &mut usize,
) {
    let rules = &scene.rules;
    *chosen = (*chosen).min(rules.kernels.len() - 1);
    section(ui, "Kernel: what a cell senses");
    if rules.kernels.len() > 1 {
        let name = |index: usize| {
            format!(
                "{index}: channel {} → {}",
                rules.kernels[index].source, rules.kernels[index].target
            )
        };
        let (tip, options) = (
            "The kernel that the controls below change.",
            (0..rules.kernels.len()).map(|index| (name(index), "")),
        );
        *chosen = row(ui, "Kernel", tip, |ui| {
            list(ui, "Kernel", tip, &name(*chosen), &options.collect::<Vec<_>>())
        })
        .unwrap_or(*chosen);
    }
    kernel(ui, form, rules, *chosen, first.rules.radius);
    section(ui, "Growth: how it responds");
    growth(ui, form, rules, *chosen);
    section(ui, "World");
    form.variant(ui, "rules.update", "What growth does to the cells.", &rules.update, &UPDATES);
    form.slider(
        ui,
        "rules.dt",
        "How much of the growth one step applies.",
        rules.dt,
        Scale::Log(0.01..=1.0),
    );
    if rules.update == Update::Flow {
        form.slider(
            ui,
            "rules.flow.spread",
            "How widely a cell's matter lands, in cells.",
            rules.flow.spread,
            Scale::Even(0.1..=2.0),
        );
        form.slider(
            ui,
            "rules.flow.crowding",
            "The density at which matter only flees the crowd.",
            rules.flow.crowding,
            Scale::Log(0.25..=8.0),
        );
    }
    let (size, tip) = (&scene.world.size, "Starts again in a dish of this many cells across.");
    let scale = Scale::Whole(32.0..=if size.len() == 3 { 256.0 } else { 2048.0 });
    if let Some(width) = form.on_release(ui, "Width", tip, size[0] as f64, &scale) {
        form.set(
            "world.size",
            size.iter()
                .map(|&side| (side as f64 * width / size[0] as f64).round() as i64)
                .collect::<Vec<_>>(),
        );
    }
}

fn kernel(ui: &mut Ui, form: &mut Form<'_>, rules: &Rules, index: usize, first_radius: f64) {
    let (kernel, key) =
        (&rules.kernels[index], |name: &str| format!("rules.kernels[{index}].{name}"));
    let points = chart::sample(1.04 * rules.radius * kernel.extent().max(1.0), |cells| {
        kernel.height(cells / rules.radius)
    });
    theme::card().show(ui, |ui| {
        chart::show(
            ui,
            "the kernel",
            chart::plot("kernel", 68.0, "cells"),
            vec![chart::area("Weight", points, WARM)],
        )
    });
    let tip = "How far a cell senses, in cells. Creatures grow and shrink with it.";
    form.slider(
        ui,
        "rules.radius",
        tip,
        rules.radius,
        Scale::Log((first_radius / 3.0).max(1.0)..=first_radius * 3.0),
    );
    if kernel.core != Core::Bumps {
        form.variant(ui, &key("core"), "The shape of each ring.", &kernel.core, &CORES);
        let tip = "How many rings the kernel has.";
        if let Some(count) =
            widgets::number(ui, "Rings", tip, kernel.rings.len() as f64, &Scale::Whole(1.0..=5.0))
        {
            let mut rings = kernel.rings.clone();
            rings.resize((count as usize).min(MAX_RINGS + 1), 0.5);
            form.set(&key("rings"), rings);
        }
    }
    for (ring, &height) in kernel.rings.iter().enumerate().take_while(|_| kernel.rings.len() > 1) {
        let tip = "How much this ring counts, from the innermost outwards.";
        if let Some(height) =
            widgets::number(ui, &format!("Ring {ring}"), tip, height, &Scale::Even(0.0..=1.0))
        {
            form.set(&key(&format!("rings[{ring}]")), height);
        }
    }
    if rules.kernels.len() > 1 {
        form.slider(
            ui,
            &key("scale"),
            "This kernel's radius, as a share of the whole.",
            kernel.scale,
            Scale::Even(0.1..=1.0),
        );
        form.slider(
            ui,
            &key("weight"),
            "This kernel's say in its channel's growth.",
            kernel.weight,
            Scale::Even(0.0..=1.0),
        );
    }
}

fn growth(ui: &mut Ui, form: &mut Form<'_>, rules: &Rules, index: usize) {
    let (Kernel { growth, mu, sigma, parameters, .. }, growths) =
        (&rules.kernels[index], &form.registry.growths);
    let key = |name: &str| format!("rules.kernels[{index}].{name}");
    if let Ok(curve) = growths.curve(rules, index) {
        let plot = chart::plot("growth", 76.0, "potential").include_y(1.0).include_y(-1.0);
        let points = chart::sample(if mu + 3.0 * sigma < 0.5 { 0.5 } else { 1.0 }, curve);
        theme::card().show(ui, |ui| {
            chart::show(ui, "the growth", plot, vec![chart::area("Growth", points, GOOD)])
        });
    }
    form.name(
        ui,
        &key("growth"),
        "The shape of the growth curve.",
        growth,
        &growths.names().collect::<Vec<_>>(),
    );
    form.slider(
        ui,
        &key("mu"),
        "The fullness of its neighbourhood at which a cell grows fastest.",
        *mu,
        Scale::Even(0.0..=0.6),
    );
    form.slider(
        ui,
        &key("sigma"),
        "How far from that fullness a cell still grows.",
        *sigma,
        Scale::Log(0.002..=0.2),
    );
    for parameter in growths.parameters(growth).unwrap_or_default() {
        let (name, range) = (parameter.name, parameter.min..=parameter.max);
        let tip = format!("The curve's own `{name}`. The plot above shows what it does.");
        let value = parameters.get(name).copied().unwrap_or(parameter.default);
        form.slider(ui, &key(&format!("parameters.{name}")), &tip, value, Scale::Even(range));
    }
}
