//! What is drawn over a world: its box, and the forces on what is picked.

use eframe::egui::{Color32, Painter, Pos2, Shape, Stroke, Vec2};
use rotifer_render::Style;
use rotifer_scene::System;
use rotifer_sim::live::{Cause, Probe, kinds, length};

use super::Lens;
use crate::theme::{self, ACCENT, ALARM, GOOD, MUTED, WARM};

/// The length of the longest arrow, in points.
const ARROW: f32 = 64.0;

/// The colour of each species, or channel.
pub(crate) fn species_colours(system: &System, style: &Style) -> Vec<Color32> {
    let count = kinds(system);
    let colours = match system {
        System::Field(_) => (0..count)
            .map(|kind| std::f32::consts::TAU * kind as f32 / count as f32)
            .map(style.palette.wheel())
            .collect(),
        _ => style.species_colours(count),
    };
    colours.into_iter().map(theme::colour).collect()
}

pub(crate) fn cause_colour(cause: Cause, species: &[Color32]) -> Color32 {
    match cause {
        Cause::Species(kind) => species.get(usize::from(kind)).copied().unwrap_or(MUTED),
        Cause::Term("Bonds") => ACCENT,
        Cause::Term("Chase") => WARM,
        Cause::Term("Friction") => ALARM,
        Cause::Term(_) => GOOD,
    }
}

pub(super) fn box_edges(painter: &Painter, lens: &Lens) {
    for (from, axis) in (0..8).flat_map(|from| [1, 2, 4].map(|axis| (from, axis))) {
        if from & axis == 0 {
            painter.line_segment(
                [from, from | axis].map(|bits| lens.box_corner(bits)),
                (1.0, MUTED.gamma_multiply(0.22)),
            );
        }
    }
}

pub(super) fn probe(
    painter: &Painter,
    lens: &Lens,
    probe: &Probe,
    dot_radius: f32,
    style: &Style,
    species: &[Color32],
) {
    let (middle, scale) = (lens.to_screen(probe.position), lens.scale_at(probe.position));
    painter.circle_stroke(middle, probe.reach * scale, (1.0, Color32::from_white_alpha(70)));
    let strongest =
        probe.links.iter().map(|(_, pull)| pull.abs()).fold(f32::MIN_POSITIVE, f32::max);
    for &(offset, pull) in &probe.links {
        let colour = theme::poles(style.palette)[usize::from(pull > 0.0)]
            .gamma_multiply(0.08 + 0.5 * pull.abs() / strongest);
        painter
            .line_segment([middle, middle + lens.stretch(probe.position, offset)], (1.0, colour));
    }
    let forces = probe.forces.iter().map(|&(cause, force)| (force, cause_colour(cause, species)));
    let forces: Vec<_> = forces.chain([(probe.total(), Color32::WHITE)]).collect();
    let strongest = forces.iter().map(|(force, _)| length(*force)).fold(1e-12, f32::max);
    for (force, colour) in forces {
        let vector = force.map(|part| part / strongest * ARROW / scale);
        arrow(painter, middle, lens.stretch(probe.position, vector), colour);
    }
    let dot = dot_radius * style.dot * scale;
    if dot > 0.0 {
        painter.circle_stroke(middle, dot + 3.5, (3.5, Color32::from_black_alpha(150)));
        painter.circle_stroke(middle, dot + 4.5, (1.5, Color32::WHITE));
    }
}

fn arrow(painter: &Painter, from: Pos2, vector: Vec2, colour: Color32) {
    if vector.length() < 3.0 {
        return;
    }
    let (tip, head) = (from + vector, vector.normalized() * vector.length().min(9.0));
    let (neck, shadow) = (tip - head, Color32::from_black_alpha(170));
    painter.line_segment([from, neck], (4.5, shadow));
    let corners = vec![tip, neck + 0.5 * head.rot90(), neck - 0.5 * head.rot90()];
    painter.add(Shape::convex_polygon(corners, colour, Stroke::new(1.0, shadow)));
    painter.line_segment([from, neck + 0.2 * head], (2.0, colour));
}
