//! Measurements, with their histories. In a fork both sides share each plot.

use eframe::egui::{
    Align, Align2, Color32, FontId, Layout, RichText, Role, Sense, Ui, WidgetInfo, vec2,
};
use egui_plot::{Line, LineStyle};
use lucide_icons::Icon;
use rotifer_scene::System;
use rotifer_sim::Metric;
use rotifer_sim::live::{Cause, Pick, Probe, Sample, Side, length};

use crate::action::{Action, Actions};
use crate::chart;
use crate::sight::Sight;
use crate::stage::cause_colour;
use crate::theme::{self, ACCENT, ALARM, GOOD, MUTED, SIDES, TEXT, WARM};
use crate::widgets::{icon_button, label_of, section, short};
use crate::world::World;

/// The mean speed is shown as a mean over this many steps.
const SMOOTHING: u64 = 60;
const MOST_FORCES: usize = 6;

/// A metric's name, its label and its tooltip.
type Gauge = (&'static str, &'static str, &'static str);

const PARTICLES: &[Gauge] = &[
    ("clusters", "Clusters", "Groups of particles of one species that lie close together."),
    ("mean_speed", "Mean speed", "The mean of all speeds, smoothed over 60 steps."),
    ("stability", "Stability", "The share of particles that hardly move."),
    ("speed_diversity", "Speed diversity", "How much speeds differ: their standard deviation."),
    ("clustered_share", "In clusters", "The share of particles that are in a cluster."),
];
const LENIA: &[Gauge] = &[
    ("mass", "Mass", "The sum of all cells, measured afresh."),
    ("speed", "Speed", "How many cells a creature moves in a step, as a mean over all of them."),
    ("coverage", "Coverage", "The share of the dish that holds matter."),
];
const FIELD: &[Gauge] = &[
    ("clumps", "Clumps", "Groups of particles that are bonded together."),
    ("chasers", "Chasers", "Small groups that travel."),
    (
        "stalled_share",
        "Stalled",
        "The share of particles that cannot pay for their chase. They show as rings.",
    ),
];
const POWERS: [(Gauge, Color32); 4] = [
    (("power_injected", "Injected", "The power that kicks, fuel and edits put in."), GOOD),
    (("power_stored", "Stored", "The rate at which the world's energy grows."), ACCENT),
    (("power_heat", "Dissipated", "The power that drag and friction turn into heat."), WARM),
    (("power_unpaid", "Unpaid", "Chase that nothing paid for. The throttle keeps it at 0."), ALARM),
];
const RESIDUALS: [Gauge; 2] = [
    ("residual", "Residual", "The energy that the books cannot account for."),
    (
        "residual_ppm",
        "in ppm of heat",
        "The residual, in parts per million of all the heat so far.",
    ),
];

fn past(side: &Side<Sight>, step: u64) -> impl DoubleEndedIterator<Item = &Sample> {
    side.samples[..side.samples.partition_point(|sample| sample.step <= step)]
        .iter()
        .map(|sample| &**sample)
}

fn reading(side: &Side<Sight>, step: u64, name: &str) -> String {
    let Some(newest) = past(side, step).next_back() else { return short(f64::NAN) };
    let span = if name == "mean_speed" { SMOOTHING } else { 1 };
    let recent = past(side, step).rev().take_while(|sample| sample.step + span > newest.step);
    let values: Vec<f64> = recent.filter_map(|sample| sample.metrics.number(name)).collect();
    let value = values.iter().sum::<f64>() / values.len() as f64;
    match (newest.metrics.get(name), name) {
        (Some(Metric::Word(word)), _) => label_of(word),
        (_, "stability" | "coverage" | "clustered_share" | "stalled_share") => {
            format!("{:.0}%", 100.0 * value)
        }
        _ => short(value),
    }
}

/// A label on the left, and values on the right.
fn line(
    ui: &mut Ui,
    label: &str,
    tip: &str,
    dot: Option<Color32>,
    values: &[(String, Color32)],
    font: FontId,
) {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), font.size + 4.0), Sense::hover());
    let texts = || values.iter().map(|(text, _)| text.as_str()).collect::<Vec<_>>().join(" and ");
    response
        .widget_info(|| WidgetInfo::labeled(Role::Status, true, format!("{label}: {}", texts())));
    if let Some(colour) = dot {
        ui.painter().circle_filled(rect.left_center() + vec2(4.0, 0.0), 3.5, colour);
    }
    let indent = vec2(if dot.is_some() { 14.0 } else { 0.0 }, 0.0);
    ui.painter().text(
        rect.left_center() + indent,
        Align2::LEFT_CENTER,
        label,
        FontId::proportional(12.0),
        MUTED,
    );
    let mut right = rect.right_center();
    for (text, colour) in values.iter().rev() {
        right.x =
            ui.painter().text(right, Align2::RIGHT_CENTER, text, font.clone(), *colour).left()
                - 9.0;
    }
    response.on_hover_text(tip);
}

fn fact(ui: &mut Ui, label: &str, tip: &str, dot: Option<Color32>, value: String) {
    line(ui, label, tip, dot, &[(value, TEXT)], FontId::proportional(12.5));
}

fn gauge(
    ui: &mut Ui,
    world: &World,
    (name, label, tip): Gauge,
    dot: Option<Color32>,
    font: FontId,
) {
    let value = |(side, (_, colour))| {
        (reading(side, world.frame.step, name), if world.is_forked() { colour } else { TEXT })
    };
    line(
        ui,
        label,
        tip,
        dot,
        &world.frame.sides.iter().zip(SIDES).map(value).collect::<Vec<_>>(),
        font,
    );
}

fn history(side: &Side<Sight>, step: u64, name: &str) -> Vec<[f64; 2]> {
    let points =
        past(side, step).filter_map(|sample| Some([sample.time, sample.metrics.number(name)?]));
    points.filter(|[_, value]| value.is_finite()).collect()
}

pub(crate) fn show(
    ui: &mut Ui,
    world: &mut World,
    fps: Option<f64>,
    colours: &[Color32],
    actions: &mut Actions,
) {
    if let Some(probe) = world.shown().sight.probe.clone() {
        theme::card().show(ui, |ui| inspector(ui, world, &probe, colours, actions));
    }
    let (system, step, plain) = (world.system(), world.frame.step, || FontId::proportional(12.5));
    ui.add_space(2.0);
    let unit = if matches!(*system, System::Particles(_)) { " s" } else { "" };
    fact(
        ui,
        "Time",
        "Simulated time. It counts steps, whatever the frame rate.",
        None,
        format!("{:.1}{unit}", world.shown().time),
    );
    fact(
        ui,
        "Frames a second",
        "How often the picture changes. Nothing is drawn while nothing moves.",
        None,
        fps.map_or("idle".into(), |fps| format!("{fps:.0}")),
    );
    let (count, gauges) = match *system {
        System::Particles(_) => (("particles", "Particles", "How many there are."), PARTICLES),
        System::Lenia(_) => {
            (("verdict", "Dish", "An empty or still dish stops until you touch it."), LENIA)
        }
        System::Field(_) => (("particles", "Particles", "How many there are."), FIELD),
    };
    gauge(ui, world, count, None, plain());
    ui.add_space(2.0);
    if let System::Field(_) = *system {
        ledger(ui, world);
    }
    // The plots share the height that is left.
    let room = (ui.clip_rect().height() - ui.min_rect().height() - 26.0) / gauges.len() as f32;
    let height = (room - 49.0).clamp(30.0, 140.0).floor();
    for &one @ (name, label, _) in gauges {
        theme::card().show(ui, |ui| {
            gauge(ui, world, one, None, theme::bold(if world.is_forked() { 13.0 } else { 15.0 }));
            let curve = if world.is_forked() { chart::line } else { chart::area };
            let area = |(side, (_, colour))| curve(label, history(side, step, name), colour);

            chart::show(
                ui,
                label,
                chart::plot(name, height, "time"),
                world.frame.sides.iter().zip(SIDES).map(area).collect(),
            );
        });
    }
}

fn ledger(ui: &mut Ui, world: &World) {
    section(ui, "Ledger: power");
    theme::card().show(ui, |ui| {
        let lines = world.frame.sides.iter().enumerate().flat_map(|(index, side)| {
            let style = if index == 0 { LineStyle::Solid } else { LineStyle::dashed_dense() };
            POWERS.map(|((name, label, _), colour)| {
                chart::line(label, history(side, world.frame.step, name), colour).style(style)
            })
        });
        chart::show(
            ui,
            "the powers",
            chart::plot("ledger", 72.0, "time"),
            lines.collect::<Vec<Line<'_>>>(),
        );
        ui.spacing_mut().item_spacing.y = 3.0;
        let font = FontId::proportional(if world.is_forked() { 11.0 } else { 12.5 });
        POWERS
            .into_iter()
            .for_each(|(power, colour)| gauge(ui, world, power, Some(colour), font.clone()));
        ui.separator();
        RESIDUALS.into_iter().for_each(|residual| gauge(ui, world, residual, None, font.clone()));
    });
}

fn inspector(
    ui: &mut Ui,
    world: &mut World,
    probe: &Probe,
    colours: &[Color32],
    actions: &mut Actions,
) {
    ui.spacing_mut().item_spacing = vec2(0.0, 3.0);
    let (title, colour) = match (probe.pick, &*world.system()) {
        (Pick::Particle(id), System::Field(_)) => (
            format!("Particle {id}"),
            theme::colour(world.style.palette.wheel()(f32::from_bits(probe.kind))),
        ),
        (Pick::Particle(id), _) => {
            (format!("Particle {id}"), cause_colour(Cause::Species(probe.kind as u8), colours))
        }
        (Pick::Creature(_), _) => ("Creature".into(), WARM),
    };
    ui.horizontal(|ui| {
        ui.set_height(30.0);
        ui.label(RichText::new(title).font(theme::bold(13.0)).color(colour));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if icon_button(ui, Icon::X, "Let go", false)
                .on_hover_text("Stops inspecting it.")
                .clicked()
            {
                world.unpick();
            }
            actions.attach(
                icon_button(ui, Icon::LocateFixed, "Follow it", world.is_following),
                Action::Follow,
            );
        });
    });
    for &(name, value) in &probe.facts {
        fact(ui, name, "Of what is picked, now.", None, short(value));
    }
    let mut forces = probe.forces.clone();
    if forces.len() > MOST_FORCES {
        forces.sort_by(|(_, a), (_, b)| length(*b).total_cmp(&length(*a)));
    }
    for &(cause, force) in forces.iter().take(MOST_FORCES) {
        let name = match cause {
            Cause::Species(species) => format!("From species {species}"),
            Cause::Term(name) => name.into(),
        };
        fact(
            ui,
            &name,
            "The acceleration from this cause. Its arrow has this colour.",
            Some(cause_colour(cause, colours)),
            short(length(force).into()),
        );
    }
    if !forces.is_empty() {
        fact(
            ui,
            "Net force",
            "The sum of them all: the white arrow.",
            Some(Color32::WHITE),
            short(length(probe.total()).into()),
        );
    }
}
