//! The bar along the top, and the tabs of the side panel.

use std::path::PathBuf;

use eframe::egui::{Align, Button, Label, Layout, Popup, RichText, Sense, Ui, Vec2, vec2};
use lucide_icons::Icon;
use rotifer_render::Palette;
use rotifer_scene::{Preset, System};

use crate::action::{Action, Actions};
use crate::settings::Settings;
use crate::theme::{self, ALARM, MUTED, WARM};
use crate::widgets::{segments, text_button};
use crate::world::World;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Tab {
    Worlds,
    #[default]
    Rules,
    Look,
    Discover,
}

pub(crate) fn tabs(ui: &mut Ui, tab: &mut Tab) {
    let tabs = [
        (Tab::Worlds, "Worlds", "Worlds to open."),
        (Tab::Rules, "Rules", "What makes this world move. Changes apply at once."),
        (Tab::Look, "Look", "Colours, glow and trails."),
        (Tab::Discover, "Discover", "Searches for rules that make living worlds."),
    ];
    *tab = segments(ui, *tab, &tabs).unwrap_or(*tab);
}

/// Gives the recent file that was chosen.
pub(crate) fn top(
    ui: &mut Ui,
    world: Option<&World>,
    opening: Option<&str>,
    settings: &Settings,
    actions: &mut Actions,
) -> Option<PathBuf> {
    let mut recent = None;
    ui.horizontal_centered(|ui| {
        logo(ui);
        ui.add_space(10.0);
        ui.style_mut().visuals.widgets.inactive.weak_bg_fill = theme::PANEL;
        let file =
            text_button(ui, Icon::FolderOpen, "File", false).on_hover_text("Open and save worlds.");
        Popup::menu(&file).width(250.0).show(|ui| recent = file_menu(ui, settings, actions));
        let share = text_button(ui, Icon::Share2, "Share", false)
            .on_hover_text("Copy and paste worlds and matrices.");
        Popup::menu(&share).width(220.0).show(|ui| {
            let has_matrix =
                world.is_some_and(|world| matches!(*world.system(), System::Particles(_)));
            let items = [Action::CopyCode, Action::CopyReplay, Action::CopyMatrix, Action::Paste];
            items
                .into_iter()
                .filter(|&item| item != Action::CopyMatrix || has_matrix)
                .for_each(|item| actions.menu_item(ui, item));
        });
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            actions.icon(ui, Action::Help, false);
            actions.icon(ui, Action::Readouts, settings.readouts);
            ui.add_space(10.0);
            match world.and_then(|world| world.frame.recorded) {
                Some(frames) => {
                    let stop = Button::new((
                        theme::icon(Icon::CircleStop).color(ALARM),
                        format!("{frames} frames"),
                    ));
                    actions.attach(ui.add(stop).accessible_name("Stop recording"), Action::Record);
                }
                None => actions.icon(ui, Action::Record, false),
            }
            actions.icon(ui, Action::Screenshot, false);
            ui.add_space(10.0);
            ui.style_mut().visuals.widgets.inactive.weak_bg_fill = theme::RAISED;
            actions.button(ui, Action::Fork, world.is_some_and(World::is_forked));
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                title(ui, world, opening, actions);
            });
        });
    });
    recent
}

/// A rotifer's crown of cilia.
fn logo(ui: &mut Ui) {
    let (rect, _) = ui.allocate_exact_size(Vec2::splat(24.0), Sense::hover());
    for (index, colour) in Palette::Spectrum.colours(9).into_iter().enumerate() {
        let along = index as f32 / 9.0;
        let place = rect.center() + 8.5 * Vec2::angled(std::f32::consts::TAU * along);
        ui.painter().circle_filled(place, 2.7 - 1.6 * along, theme::colour(colour));
    }
    ui.label(RichText::new("Rotifer").font(theme::bold(15.0)));
}

fn title(ui: &mut Ui, world: Option<&World>, opening: Option<&str>, actions: &mut Actions) {
    ui.add_space((310.0 - ui.cursor().left()).max(10.0));
    ui.spacing_mut().item_spacing.x = 6.0;
    if let Some(name) = opening {
        ui.add(Label::new(RichText::new(format!("Opening {name}…")).color(MUTED)).truncate());
    } else if let Some(world) = world {
        let name: String = world.title.chars().take(36).collect();
        let chevron = theme::icon(Icon::ChevronDown).color(MUTED);
        let button = Button::new((RichText::new(name).font(theme::bold(14.0)), chevron))
            .frame_when_inactive(false);
        actions.attach(
            ui.add(button.min_size(vec2(0.0, 28.0))).accessible_name("Gallery"),
            Action::Gallery,
        );
        if world.frame.sides.iter().any(|side| side.is_unsaved) {
            ui.label(RichText::new("Edited").small().color(WARM))
                .on_hover_text("If you leave this world it is kept, and listed under File.");
        }
        let scene = &world.shown().scene;
        let is_thinned =
            world.shown().sight.drawing.as_ref().is_some_and(|drawing| drawing.is_thinned);
        let about = match (is_thinned, Preset::named(scene.name())) {
            (true, _) => "Too large to draw in full, so the picture shows a sample",
            (_, Some(preset)) => preset.description(),
            _ => scene.description.lines().next().unwrap_or_default(),
        };
        ui.add(Label::new(RichText::new(about).color(MUTED)).truncate());
    }
}

fn file_menu(ui: &mut Ui, settings: &Settings, actions: &mut Actions) -> Option<PathBuf> {
    [Action::Open, Action::OpenKept, Action::Save]
        .into_iter()
        .for_each(|item| actions.menu_item(ui, item));
    if !settings.recent.is_empty() {
        crate::widgets::section(ui, "Recent");
    }
    let mut chosen = None;
    for path in &settings.recent {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if ui.add(Button::new(name).truncate()).on_hover_text(path.display().to_string()).clicked()
        {
            chosen = Some(path.clone());
        }
    }
    chosen
}
