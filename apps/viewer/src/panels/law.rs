//! A force law's curve, and the controls for whatever parameters it declares.

use eframe::egui::{Color32, Rect, Role, Sense, Ui, Vec2, WidgetInfo};
use rotifer_core::reference::force_curve;
use rotifer_core::{Parameter, ParameterKind, Setting};
use rotifer_scene::ParticleScene;

use super::form::Form;
use crate::chart;
use crate::theme::{self, ACCENT, MUTED, TEXT};
use crate::widgets::{Scale, label_of, note};

const MOST_POINTS: usize = 32;
/// A row with more species than this shows only the chosen cell's curve.
const MOST_CURVES: usize = 8;

pub(super) fn show(
    ui: &mut Ui,
    form: &mut Form<'_>,
    scene: &ParticleScene,
    (feeler, cause): (usize, usize),
) {
    let (rules, laws) = (&scene.rules, &form.registry.laws);
    let Ok(world) = scene.empty_world(laws) else { return };
    let causes = (0..rules.species())
        .filter(|&other| other != cause && rules.species() <= MOST_CURVES)
        .chain([cause]);
    let curve = |other: usize| {
        let points = chart::sample(
            1.04 * f64::from(rules.radius.largest()),
            force_curve(&world, feeler as u8, other as u8),
        );
        let colour = form.colours.get(other).copied().unwrap_or(MUTED);
        match other == cause {
            true => chart::area("Force", points, colour).width(2.0),
            false => {
                chart::line("", points, colour.gamma_multiply(0.3)).width(1.0).allow_hover(false)
            }
        }
    };
    let plot = chart::plot("law", 76.0, "distance").include_y(0.5).include_y(-0.5);
    let shown = theme::card()
        .show(ui, |ui| {
            chart::show(ui, "the force", plot, causes.map(curve).collect()).response.rect
        })
        .inner;
    let font = eframe::egui::FontId::proportional(10.0);
    ui.painter().text(
        shown.right_top(),
        eframe::egui::Align2::RIGHT_TOP,
        "attracts",
        font.clone(),
        MUTED,
    );
    ui.painter().text(
        shown.right_bottom(),
        eframe::egui::Align2::RIGHT_BOTTOM,
        "repels",
        font,
        MUTED,
    );

    let names: Vec<&str> = laws.iter().map(|law| law.name()).collect();
    form.name(
        ui,
        "rules.law",
        "How the force between two particles depends on their distance.",
        &rules.law,
        &names,
    );
    for parameter @ Parameter { name, kind } in world.law().parameters() {
        let (key, setting) = (format!("rules.{name}"), rules.parameters.get(*name).cloned());
        match (setting.unwrap_or_else(|| parameter.default_setting()), kind) {
            (Setting::Number(value), &ParameterKind::Number { default, min, max }) => {
                let tip = format!(
                    "The law's own `{name}`, from {min} to {max}. The curve above shows what it does."
                );
                // A range that only keeps out nonsense is too wide to drag over.
                let span = 5.0 * default.abs().max(1.0);
                form.slider(
                    ui,
                    &key,
                    &tip,
                    value,
                    Scale::Even(min.max(-span).into()..=max.min(span).into()),
                );
            }
            (Setting::Curve(points), _) => {
                note(
                    ui,
                    format!(
                        "{}: drag a point, double-click to add one, right-click to remove one.",
                        label_of(name)
                    ),
                );
                if let Some(points) =
                    theme::card().show(ui, |ui| edit_curve(ui, name, &points)).inner
                {
                    form.set(&key, points);
                }
            }
            _ => {}
        }
    }
}

fn edit_curve(ui: &mut Ui, name: &str, points: &[[f32; 2]]) -> Option<Vec<[f32; 2]>> {
    let height = f64::from(points.iter().map(|[_, y]| y.abs()).fold(1.0, f32::max));
    let plot = chart::plot(name, 72.0, "share")
        .default_x_bounds(-0.03, 1.03)
        .default_y_bounds(-1.15 * height, 1.15 * height);
    let line = chart::area("", points.iter().map(|point| point.map(f64::from)).collect(), ACCENT);
    let (shown, mut edited) = (chart::show(ui, name, plot, vec![line]), points.to_vec());
    let value_at = |pointer| {
        let point = shown.transform.value_from_position(pointer);
        [point.x.clamp(0.0, 1.0), point.y.clamp(-height, height)]
            .map(|part| (part as f32 * 100.0).round() / 100.0)
    };
    for (index, &[x, y]) in points.iter().enumerate() {
        let middle = shown.transform.position_from_point(&[f64::from(x), f64::from(y)].into());
        let handle = ui.interact(
            Rect::from_center_size(middle, Vec2::splat(14.0)),
            ui.make_persistent_id((name, index)),
            Sense::CLICK | Sense::DRAG,
        );
        let handle =
            handle.on_hover_text("Drag it to reshape the force. A right click removes it.");
        handle.widget_info(|| {
            WidgetInfo::labeled(Role::Button, true, format!("{} point {index}", label_of(name)))
        });
        ui.painter().circle_filled(
            middle,
            if handle.hovered() { 5.0 } else { 3.5 },
            if handle.dragged() { Color32::WHITE } else { TEXT },
        );
        if handle.secondary_clicked() && points.len() > 1 {
            edited.remove(index);
            return Some(edited);
        }
        if let Some([new_x, new_y]) =
            handle.interact_pointer_pos().filter(|_| handle.dragged()).map(value_at)
        {
            let is_in_order = points[..index].iter().all(|[x, _]| *x < new_x)
                && points[index + 1..].iter().all(|[x, _]| *x > new_x);
            edited[index] = [if is_in_order { new_x } else { x }, new_y];
        }
    }
    let added = shown
        .response
        .interact_pointer_pos()
        .filter(|_| shown.response.double_clicked())
        .map(value_at);
    if let Some(point) = added
        .filter(|[x, _]| points.len() < MOST_POINTS && points.iter().all(|[other, _]| other != x))
    {
        edited.insert(points.partition_point(|[x, _]| *x < point[0]), point);
    }
    (edited != points).then_some(edited)
}
