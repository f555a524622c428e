//! The controls that float over the stage.

use eframe::egui::{
    Align2, Area, Color32, Context, FontId, Id, Key, Modifiers, Pos2, Rect, RichText, Ui, vec2,
};
use lucide_icons::Icon;
use rotifer_scene::System;
use rotifer_sim::live::Command;

use super::tools::{SIZES, Tool, Tools};
use crate::action::{Action, Actions, explain};
use crate::theme::{self, MUTED, SIDES};
use crate::widgets::{Scale, icon_button, rail, swatch};
use crate::world::World;

const DIGITS: [Key; 7] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7];
const MOST_SWATCHES: usize = 8;
/// A stage narrower than this has no room for the whole tool bar.
const WIDE_STAGE: f32 = 540.0;

fn float(
    context: &Context,
    name: impl std::hash::Hash + std::fmt::Debug,
    pivot: Align2,
    at: Pos2,
    contents: impl FnOnce(&mut Ui),
) -> Rect {
    let area = Area::new(Id::unique(name)).pivot(pivot).fixed_pos(at).fade_in(false);
    let line = |ui: &mut Ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().interact_size.y) = (2.0, 30.0);
        ui.horizontal(contents);
    };
    area.show(context, |ui| theme::floating().show(ui, line)).response.rect
}

pub(crate) fn keys(context: &Context, tools: &mut Tools, system: &System) {
    let pressed = |key| context.input_mut(|input| input.consume_key(Modifiers::NONE, key));
    for (&tool, key) in Tool::all(system).iter().zip(DIGITS) {
        tools.tool = if pressed(key) { tool } else { tools.tool };
    }
    for (key, factor) in [(Key::OpenBracket, 0.8), (Key::CloseBracket, 1.25)] {
        tools.size =
            (tools.size * if pressed(key) { factor } else { 1.0 }).clamp(SIZES[0], SIZES[1]);
    }
}

pub(super) fn tools(ui: &Ui, stage: Rect, tools: &mut Tools, system: &System, colours: &[Color32]) {
    let (rail_width, most_swatches) =
        if stage.width() < WIDE_STAGE { (48.0, 0) } else { (72.0, MOST_SWATCHES) };
    let bar = float(
        ui.ctx(),
        "tools",
        Align2::CENTER_BOTTOM,
        stage.center_bottom() - vec2(0.0, 26.0),
        |ui| {
            for (number, &tool) in (1..).zip(Tool::all(system)) {
                let (name, icon, tip) = tool.about(system);
                let button = icon_button(ui, icon, name, tools.tool == tool);
                if button
                    .on_hover_ui(|ui| explain(ui, name, &format!("{number}"), &format!("{tip}.")))
                    .clicked()
                {
                    tools.tool = tool;
                }
            }
            if !matches!(tools.tool, Tool::Look | Tool::Drop) {
                ui.add_space(10.0);
                let size = rail(ui, &mut tools.size, &Scale::Log(SIZES[0]..=SIZES[1]), rail_width);
                size.accessible_name("Brush size").on_hover_ui(|ui| {
                    explain(ui, "Brush size", "[ ]", "How far the brush reaches.");
                });
                ui.add_space(8.0);
            }
            let is_choosy = match system {
                System::Particles(_) => !matches!(tools.tool, Tool::Look | Tool::Cut | Tool::Drop),
                _ => matches!(tools.tool, Tool::Add | Tool::Paint),
            };
            if is_choosy && colours.len() > 1 {
                kinds(ui, &mut tools.kind, colours, most_swatches);
            }
        },
    );
    let (_, _, hint) = tools.tool.about(system);
    let text = ui.painter().layout_no_wrap(hint.into(), FontId::proportional(11.0), MUTED);
    let rect = Align2::CENTER_TOP.anchor_size(bar.center_bottom() + vec2(0.0, 6.0), text.size());
    ui.painter().rect_filled(rect.expand2(vec2(7.0, 2.0)), 8, theme::VOID.gamma_multiply(0.8));
    ui.painter().galley(rect.min, text, MUTED);
}

fn kinds(ui: &mut Ui, chosen: &mut Option<u8>, colours: &[Color32], most_swatches: usize) {
    let all = swatch(ui, &colours[..colours.len().min(5)], "Every kind", chosen.is_none());
    if all.on_hover_text("The brush works on every kind.").clicked() {
        *chosen = None;
    }
    let mut swatches = |ui: &mut Ui| {
        for (kind, &colour) in (0..=u8::MAX).zip(colours) {
            let one = swatch(ui, &[colour], &format!("Kind {kind}"), *chosen == Some(kind));
            if one.on_hover_text(format!("The brush works on kind {kind} alone.")).clicked() {
                *chosen = Some(kind);
            }
        }
    };
    if colours.len() <= most_swatches {
        swatches(ui);
    } else {
        let more = icon_button(ui, Icon::Palette, "One kind", false)
            .on_hover_text("Chooses the one kind that the brush works on.");
        eframe::egui::Popup::menu(&more).width(380.0).show(|ui| ui.horizontal_wrapped(swatches));
    }
    ui.add_space(4.0);
}

pub(super) fn view(ui: &Ui, stage: Rect, is_following: bool, actions: &mut Actions) {
    float(ui.ctx(), "view", Align2::RIGHT_TOP, stage.right_top() + vec2(-10.0, 10.0), |ui| {
        actions.icon(ui, Action::Fit, false);
        actions.icon(ui, Action::Follow, is_following);
        actions.icon(ui, Action::FullScreen, false);
    });
}

/// The name of one side of a fork, and the button that keeps it.
pub(super) fn side(ui: &Ui, pane: Rect, side: usize, world: &mut World) {
    let (name, colour) = SIDES[side];
    float(ui.ctx(), ("side", side), Align2::LEFT_TOP, pane.min + vec2(10.0, 10.0), |ui| {
        let title =
            eframe::egui::Button::new(RichText::new(name).font(theme::bold(14.0)).color(colour));
        let title = ui.add(title.frame_when_inactive(false).min_size(vec2(30.0, 30.0)));
        if title
            .accessible_name(format!("Side {name}"))
            .on_hover_text("The panel and the tools change this side.")
            .clicked()
        {
            world.side = side;
        }
        if world.side == side {
            ui.weak("editing ");
        }
        let keep = icon_button(ui, Icon::Check, &format!("Keep {name}"), false);
        if keep.on_hover_text(format!("Ends the fork, and goes on with {name}.")).clicked() {
            world.send(Command::Choose(side));
        }
    });
}
