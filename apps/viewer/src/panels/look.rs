//! The Look tab. Nothing in it changes a world's course.

use eframe::egui::{Align2, FontId, Role, Sense, Ui, WidgetInfo, vec2};
use rotifer_render::{Palette, Style};
use rotifer_scene::System;

use crate::settings::Settings;
use crate::stage::species_colours;
use crate::theme::{self, HOVERED, RAISED, SELECTED, TEXT};
use crate::widgets::{Scale, note, number, section, switch};
use crate::world::World;

const PALETTES: [(Palette, &str, &str); 4] = [
    (Palette::Spectrum, "Spectrum", "Vivid hues, evenly round the wheel."),
    (Palette::Ember, "Ember", "From violet through red to pale gold."),
    (Palette::Lagoon, "Lagoon", "From deep blue through green to pale yellow."),
    (
        Palette::Safe,
        "Colour-blind safe",
        "Colours that stay apart with colour blindness, and a matrix in blue and orange. It stays on for every world.",
    ),
];

pub(crate) fn show(ui: &mut Ui, world: &mut World, settings: &mut Settings) {
    let (mut style, system) = (world.style.clone(), world.system());
    section(ui, "Palette");
    if matches!(&*system, System::Lenia(scene) if scene.rules.channels == 1) {
        note(
            ui,
            "One kind of matter always runs from bone to ember. Palettes colour species, hues and channels.",
        );
    }
    for (palette, name, tip) in PALETTES {
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), 32.0), Sense::click());
        let is_on = style.palette == palette && style.colours.is_empty();
        response.widget_info(|| WidgetInfo::selected(Role::RadioButton, true, is_on, name));
        ui.painter().rect_filled(
            rect,
            7,
            if is_on {
                SELECTED
            } else if response.hovered() {
                HOVERED
            } else {
                RAISED
            },
        );
        ui.painter().text(
            rect.left_center() + vec2(10.0, 0.0),
            Align2::LEFT_CENTER,
            name,
            FontId::proportional(12.5),
            TEXT,
        );
        let colours = match *system {
            System::Field(_) => species_colours(&system, &Style { palette, ..Style::default() }),
            _ => palette.colours(6).into_iter().map(theme::colour).collect(),
        };
        for (place, colour) in colours.into_iter().rev().enumerate() {
            ui.painter().circle_filled(
                rect.right_center() - vec2(16.0 + 16.0 * place as f32, 0.0),
                6.0,
                colour,
            );
        }
        if response.on_hover_text(tip).clicked() {
            (style.palette, style.colours, settings.safe_colours) =
                (palette, Vec::new(), palette == Palette::Safe);
        }
    }
    section(ui, "Light");
    let mut slide = |label, tip, value: &mut f32, scale| {
        *value = number(ui, label, tip, f64::from(*value), &scale).map_or(*value, |new| new as f32);
    };
    slide("Glow", "How much light matter sheds round it.", &mut style.glow, Scale::Even(0.0..=4.0));
    if !matches!(*system, System::Lenia(_)) {
        slide("Dot size", "How large particles look.", &mut style.dot, Scale::Log(0.25..=4.0));
        slide(
            "Trails",
            "The seconds of motion that trail behind each particle. 0 shows none.",
            &mut style.trail,
            Scale::Even(0.0..=3.0),
        );
    }
    world.set_style(style);
    section(ui, "Comfort");
    if switch(
        ui,
        "Reduce motion",
        "Each world opens paused, on a still of how it has grown, and nothing glides.",
        settings.reduced_motion,
    ) {
        settings.reduced_motion ^= true;
        theme::install(ui.ctx(), settings.reduced_motion);
    }
}
