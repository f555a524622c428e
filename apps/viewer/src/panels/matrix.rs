//! The interaction matrix as a grid of colours.

use eframe::egui::{
    Align2, Color32, ColorImage, CursorIcon, FontId, Rect, Response, Role, Sense, StrokeKind,
    TextureHandle, TextureOptions, Ui, Vec2, WidgetInfo, pos2, vec2,
};
use lucide_icons::Icon;
use rotifer_core::Rules;
use rotifer_render::Palette;
use rotifer_sim::live::rounded;

use super::form::Form;
use crate::theme::{self, ACCENT, MUTED, RAISED, WARM};
use crate::widgets::{LABEL_WIDTH, ROW, Scale, begin_typing, picture, segments, short, slider};

const HEADER: f32 = 18.0;
const TALLEST_CELL: f32 = 30.0;
/// With more species than this the grid is one texture, and not a rectangle for each cell.
const MOST_DRAWN: usize = 20;
/// The points of dragging that cross a layer's whole range.
const SWEEP: f64 = 200.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Layer {
    #[default]
    Attraction,
    Radius,
    Core,
}

impl Layer {
    fn value(self, rules: &Rules, (row, column): (usize, usize)) -> f32 {
        match self {
            Self::Attraction => rules.matrix[(row, column)],
            Self::Radius => rules.radius.get(row, column),
            Self::Core => rules.beta.get(row, column),
        }
    }

    fn tip(self) -> &'static str {
        match self {
            Self::Attraction => {
                "Each row is how one species feels about the others. Drag a cell up to attract and down to repel, or double-click it and type a number. A right click sets it to 0."
            }
            Self::Radius => {
                "Each row is how far one species feels the others. Drag a cell, or double-click it and type a number."
            }
            Self::Core => {
                "Each row is the share of the radius in which one species is repelled by the others. Drag a cell, or double-click it and type a number."
            }
        }
    }

    /// Its key, and its least and greatest value for dragging.
    fn bounds(self, reach: f32) -> (&'static str, [f64; 2]) {
        match self {
            Self::Attraction => ("matrix", [-1.0, 1.0]),
            Self::Radius => ("radius", [0.02, 2.0].map(|share| share * f64::from(reach))),
            Self::Core => ("beta", [0.0, 0.99]),
        }
    }
}

#[derive(Default)]
pub(super) struct MatrixEditor {
    /// The chosen row and column.
    pub(super) cell: (usize, usize),
    layer: Layer,
    /// The cell's value when the drag began.
    grabbed: f64,
    texture: Option<(Vec<f32>, Palette, TextureHandle)>,
}

impl MatrixEditor {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        form: &mut Form<'_>,
        rules: &Rules,
        reach: f32,
        other: Option<&Rules>,
    ) {
        let species = rules.species();
        self.cell = if self.cell.0.max(self.cell.1) < species { self.cell } else { (0, 0) };
        let width = ui.available_width() - HEADER;
        let size = vec2(width, width.min(TALLEST_CELL * species as f32));
        let (whole, _) = ui.allocate_exact_size(size + Vec2::splat(HEADER), Sense::hover());
        let grid = Rect::from_min_size(whole.min + Vec2::splat(HEADER), size);
        let response =
            ui.interact(grid, ui.make_persistent_id("matrix"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Grid, true, "Matrix"));
        let (key, [low, high]) = self.layer.bounds(reach);
        // The press that chooses another cell also ends the typing, which was meant for this one.
        let shown = self.cell;
        let dragged = self.operate(&response, rules, [low, high]);
        self.paint(ui, form, grid, rules, high as f32, other);

        let mut value = f64::from(self.layer.value(rules, shown));
        ui.horizontal(|ui| {
            let (pair, _) = ui.allocate_exact_size(vec2(LABEL_WIDTH, ROW), Sense::hover());
            let colour = |kind: usize| form.colours.get(kind).copied().unwrap_or(MUTED);
            ui.painter().circle_filled(
                pair.left_center() + vec2(7.0, 0.0),
                6.0,
                colour(self.cell.0),
            );
            ui.painter().text(
                pair.left_center() + vec2(26.0, 0.0),
                Align2::CENTER_CENTER,
                Icon::ArrowRight.unicode(),
                theme::icon_font(14.0),
                MUTED,
            );
            ui.painter().circle_filled(
                pair.left_center() + vec2(45.0, 0.0),
                6.0,
                colour(self.cell.1),
            );
            let tip = format!("What species {} feels of species {}.", self.cell.0, self.cell.1);
            let [_, number] = slider(ui, "Cell", &tip, &mut value, &Scale::Even(low..=high));
            if response.double_clicked() {
                begin_typing(&number, value);
            }
        });
        for (cell, value) in [(shown, Some(value)), (self.cell, dragged)] {
            if let Some(value) = value.filter(|&new| new as f32 != self.layer.value(rules, cell)) {
                form.set(&format!("rules.{key}[{}][{}]", cell.0, cell.1), value);
            }
        }
        let layers = [
            (
                Layer::Attraction,
                "Attraction",
                "The grid shows how strongly each species is drawn to each.",
            ),
            (Layer::Radius, "Radii", "The grid shows how far each species feels each."),
            (Layer::Core, "Cores", "The grid shows how close each species lets each come."),
        ];
        self.layer = segments(ui, self.layer, &layers).unwrap_or(self.layer);
        response.on_hover_cursor(CursorIcon::ResizeVertical).on_hover_text(self.layer.tip());
    }

    /// Chooses a cell, and gives its new value if it is dragged.
    fn operate(
        &mut self,
        response: &Response,
        rules: &Rules,
        [low, high]: [f64; 2],
    ) -> Option<f64> {
        let (pressed, origin) =
            response.ctx.input(|input| (input.pointer.any_pressed(), input.pointer.press_origin()));
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| pressed) {
            let at = (origin.unwrap_or(pointer) - response.rect.min) / response.rect.size()
                * rules.species() as f32;
            let index = |at: f32| (at as usize).min(rules.species() - 1);
            self.cell = (index(at.y), index(at.x));
            self.grabbed = self.layer.value(rules, self.cell).into();
        }
        if response.secondary_clicked() && self.layer == Layer::Attraction {
            return Some(0.0);
        }
        let (drag, step) = (response.total_drag_delta()?, (high - low) / SWEEP);
        let value = self.grabbed + f64::from(drag.x - drag.y) * step;
        let unit = 10_f64.powf((step * 1.001).log10().floor());
        Some(
            rounded(
                (value.clamp(low.min(self.grabbed), high.max(self.grabbed)) / unit).round() * unit,
            ) + 0.0,
        )
    }

    fn paint(
        &mut self,
        ui: &Ui,
        form: &Form<'_>,
        grid: Rect,
        rules: &Rules,
        high: f32,
        other: Option<&Rules>,
    ) {
        let (painter, species, layer) = (ui.painter(), rules.species(), self.layer);
        let size = grid.size() / species as f32;
        let rect = |(row, column): (usize, usize)| {
            Rect::from_min_size(grid.min + size * vec2(column as f32, row as f32), size)
        };
        let colour = |value: f32| match layer {
            Layer::Attraction => theme::signed(form.palette, value),
            _ => RAISED.lerp_to_gamma(ACCENT, 0.6 * (value / high).min(1.0)),
        };
        let cells = || (0..species).flat_map(|row| (0..species).map(move |column| (row, column)));
        for (kind, &tint) in form.colours.iter().enumerate().take(species) {
            let (middle, radius) = (rect((kind, kind)).center(), (0.42 * size.y).clamp(0.8, 6.0));
            painter.circle_filled(pos2(middle.x, grid.top() - 10.0), radius, tint);
            painter.circle_filled(pos2(grid.left() - 11.0, middle.y), radius, tint);
        }
        if species > MOST_DRAWN {
            let values: Vec<f32> = cells().map(|cell| layer.value(rules, cell)).collect();
            self.texture
                .take_if(|(known, palette, _)| *known != values || *palette != form.palette);
            let (_, _, texture) = self.texture.get_or_insert_with(|| {
                let image = ColorImage::new(
                    [species; 2],
                    values.iter().map(|&value| colour(value)).collect(),
                );
                (
                    values,
                    form.palette,
                    ui.ctx().load_texture("matrix", image, TextureOptions::NEAREST),
                )
            });
            picture(painter, texture.id(), grid);
        }
        for cell in cells().take_while(|_| species <= MOST_DRAWN) {
            let (value, tile) = (
                layer.value(rules, cell),
                rect(cell).shrink(if size.x > 20.0 { 1.5 } else { 0.5 }),
            );
            painter.rect_filled(tile, (size.y / 6.0).min(5.0), colour(value));
            if size.x >= 31.0 {
                let text = if value.abs() < 10.0 && value != 0.0 {
                    format!("{value:.2}")
                } else {
                    short(value.into())
                };
                let (font, ink) = (
                    FontId::proportional(if size.x > 40.0 { 11.5 } else { 10.0 }),
                    if value == 0.0 { MUTED } else { Color32::WHITE },
                );
                painter.text(
                    tile.center(),
                    Align2::CENTER_CENTER,
                    text.replace('-', "−"),
                    font,
                    ink,
                );
            }
            if other.is_some_and(|other| {
                other.species() == species && layer.value(other, cell) != value
            }) {
                painter.circle_filled(tile.right_top() + vec2(-5.0, 5.0), 2.5, WARM);
            }
        }
        painter.rect_stroke(
            rect(self.cell).shrink(0.5_f32.min(size.x / 4.0)),
            (size.y / 5.0).min(6.0),
            (1.5, Color32::WHITE),
            StrokeKind::Middle,
        );
    }
}
