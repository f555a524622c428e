//! The Worlds tab: the presets, and the creatures of a catalogue.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::load::SizedTexture;
use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{
    Color32, FontId, Image, Rect, Response, Role, Sense, StrokeKind, TextEdit, Ui, WidgetInfo, vec2,
};
use rotifer_lenia::{Catalogue, Entry};
use rotifer_scene::Preset;

use crate::theme::{ACCENT, HOVERED, LINE, MUTED, TEXT, WELL};
use crate::thumbnails::{SIZE, Thumbnails};
use crate::widgets::{label_of, note, section};

const SYSTEMS: [(&str, &str); 3] =
    [("particles", "Particle Life"), ("lenia", "Lenia"), ("field", "Energy field")];
const GAP: f32 = 8.0;
const CAPTION: f32 = 20.0;

/// A source to open, and what to pick from it.
pub(crate) type Choice = (PathBuf, Option<String>);

#[derive(Default)]
pub(crate) struct Gallery {
    pub(crate) catalogue: Option<(PathBuf, Arc<Catalogue>)>,
    search: String,
}

impl Gallery {
    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        title: &str,
        thumbnails: &mut Thumbnails,
    ) -> Option<Choice> {
        let mut choice = self.creatures(ui, title, thumbnails);
        for (system, heading) in SYSTEMS {
            section(ui, heading);
            let presets: Vec<Preset> =
                Preset::all().filter(|preset| preset.system() == system).collect();
            grid(ui, &presets, |ui, rect, &preset| {
                let name = label_of(preset.name);
                let picture = ui.is_rect_visible(rect).then(|| thumbnails.preset(preset)).flatten();
                if card(ui, rect, &name, picture, name == title)
                    .on_hover_text(preset.description())
                    .clicked()
                {
                    choice = Some((preset.name.into(), None));
                }
            });
        }
        choice
    }

    fn creatures(
        &mut self,
        ui: &mut Ui,
        title: &str,
        thumbnails: &mut Thumbnails,
    ) -> Option<Choice> {
        let ((path, catalogue), mut choice) = (self.catalogue.clone()?, None);
        section(ui, &path.file_name().unwrap_or_default().to_string_lossy());
        ui.horizontal(|ui| {
            let search = TextEdit::singleline(&mut self.search)
                .hint_text("Search by name or code")
                .desired_width(ui.available_width() - 36.0);
            ui.add(search.margin([8, 5]))
                .accessible_name("Search")
                .on_hover_text("Lists only the creatures whose name or code has this in it.");
            let close = crate::widgets::icon_button(
                ui,
                lucide_icons::Icon::X,
                "Close the catalogue",
                false,
            );
            self.catalogue.take_if(|_| {
                close.on_hover_text("Closes the catalogue. The world stays.").clicked()
            });
        });
        let search = self.search.trim().to_lowercase();
        let is_found = |entry: &&Entry| {
            [&entry.name, &entry.code].iter().any(|text| text.to_lowercase().contains(&search))
        };
        let found: Vec<&Entry> = catalogue.entries().iter().filter(is_found).collect();
        note(ui, format!("{} of {} creatures", found.len(), catalogue.entries().len()));
        grid(ui, &found, |ui, rect, &entry| {
            if !ui.is_rect_visible(rect) {
                return;
            }
            let picture = thumbnails.creature(&path, entry);
            let card = card(ui, rect, &entry.name, picture, entry.name == title);
            if card
                .on_hover_text(format!(
                    "{}\nCode {}, position {}",
                    entry.name, entry.code, entry.position
                ))
                .clicked()
            {
                choice = Some((path.clone(), Some(entry.position.to_string())));
            }
        });
        choice
    }
}

/// Gives each item a place for a [`card`], two to a row.
pub(super) fn grid<T>(ui: &mut Ui, items: &[T], mut show: impl FnMut(&mut Ui, Rect, &T)) {
    let width = ((ui.available_width() - GAP) / 2.0).floor();
    let size = vec2(width, (width * SIZE[1] as f32 / SIZE[0] as f32).round() + CAPTION);
    let pitch = size + vec2(GAP, GAP / 2.0);
    let (whole, _) = ui.allocate_exact_size(
        vec2(ui.available_width(), pitch.y * items.len().div_ceil(2) as f32),
        Sense::hover(),
    );
    for (index, item) in items.iter().enumerate() {
        show(
            ui,
            Rect::from_min_size(
                whole.min + pitch * vec2((index % 2) as f32, (index / 2) as f32),
                size,
            ),
            item,
        );
    }
}

/// A picture over its name.
pub(super) fn card(
    ui: &mut Ui,
    rect: Rect,
    name: &str,
    picture: Option<SizedTexture>,
    is_on: bool,
) -> Response {
    let response = ui.interact(
        rect,
        ui.next_auto_id().with((rect.min.x as i32, (rect.min.y - ui.min_rect().top()) as i32)),
        Sense::click(),
    );
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_on, name));
    let frame = rect.with_max_y(rect.bottom() - CAPTION);
    ui.painter().rect_filled(frame, 8, WELL);
    if let Some(picture) = picture {
        // A picture of another shape is cropped.
        let scale = frame.size() / picture.size;
        let part = Rect::from_center_size([0.5, 0.5].into(), scale / scale.max_elem());
        Image::new(picture).uv(part).corner_radius(8).paint_at(ui, frame);
    }
    let (edge, ink) = match (is_on, response.hovered() || response.has_focus()) {
        (true, _) => ((1.5, ACCENT), ACCENT),
        (_, true) => ((1.0, MUTED), Color32::WHITE),
        _ => ((1.0, LINE.lerp_to_gamma(HOVERED, 0.5)), TEXT),
    };
    ui.painter().rect_stroke(frame, 8, edge, StrokeKind::Inside);
    let mut caption = LayoutJob::simple_singleline(name.into(), FontId::proportional(11.5), ink);
    caption.wrap = TextWrapping::truncate_at_width(rect.width() - 4.0);
    ui.painter().galley(
        frame.left_bottom() + vec2(2.0, 4.0),
        ui.painter().layout_job(caption),
        ink,
    );
    response
}
