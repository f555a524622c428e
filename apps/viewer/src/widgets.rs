//! The controls that panels are made of. Each takes a tooltip.

use std::ops::RangeInclusive;

use eframe::egui::text::CCursorRange;
use eframe::egui::{
    Align, Align2, Button, Color32, ComboBox, DragValue, FontId, Label, Layout, Painter, Rect,
    Response, RichText, Role, Sense, Slider, SliderClamping, Stroke, TextEdit, TextureId, Ui, Vec2,
    WidgetInfo, vec2,
};
use lucide_icons::Icon;

use crate::theme::{self, ACCENT, HOVERED, MUTED, RAISED, SELECTED, TEXT, WELL};

pub(crate) const LABEL_WIDTH: f32 = 100.0;
const VALUE_WIDTH: f32 = 56.0;
pub(crate) const ROW: f32 = 24.0;

pub(crate) fn section(ui: &mut Ui, title: &str) {
    ui.add_space(8.0);
    let text = RichText::new(title.to_uppercase()).font(theme::bold(10.5));
    ui.label(text.color(MUTED).extra_letter_spacing(0.9));
}

pub(crate) fn note(ui: &mut Ui, text: impl Into<String>) {
    ui.add(Label::new(RichText::new(text).small().color(MUTED)).wrap());
}

/// Paints the whole of a texture over `rect`.
pub(crate) fn picture(painter: &Painter, texture: TextureId, rect: Rect) {
    painter.image(texture, rect, Rect::from_x_y_ranges(0.0..=1.0, 0.0..=1.0), Color32::WHITE);
}

/// A button that shows only its icon.
pub(crate) fn icon_button(ui: &mut Ui, icon: Icon, name: &str, is_on: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(30.0), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, ui.is_enabled(), is_on, name));
    let (fill, ink) = match (is_on, response.hovered() || response.has_focus()) {
        (true, _) => (SELECTED, ACCENT),
        (_, true) => (HOVERED, Color32::WHITE),
        _ => (Color32::TRANSPARENT, TEXT.gamma_multiply(0.85)),
    };
    ui.painter().rect_filled(rect, 7, fill);
    ui.painter().text(
        rect.center(),
        Align2::CENTER_CENTER,
        icon.unicode(),
        theme::icon_font(16.0),
        ink,
    );
    response
}

pub(crate) fn text_button(ui: &mut Ui, icon: Icon, name: &str, is_on: bool) -> Response {
    let button = Button::new((theme::icon(icon), name)).gap(6.0).selected(is_on);
    ui.add(button.min_size(vec2(0.0, 26.0))).accessible_name(name)
}

/// A round sample of a colour, to choose it by.
pub(crate) fn swatch(ui: &mut Ui, colours: &[Color32], name: &str, is_on: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(20.0, ROW), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_on, name));
    for (index, &colour) in colours.iter().enumerate() {
        let turn = Vec2::angled(std::f32::consts::TAU * index as f32 / colours.len() as f32);
        let (offset, radius) = if colours.len() > 1 { (3.8, 2.4) } else { (0.0, 6.0) };
        ui.painter().circle_filled(rect.center() + offset * turn, radius, colour);
    }
    if is_on || response.hovered() {
        ui.painter().circle_stroke(
            rect.center(),
            9.0,
            Stroke::new(1.3, if is_on { TEXT } else { MUTED }),
        );
    }
    response
}

/// A line that begins with a label of a fixed width.
pub(crate) fn row<R>(ui: &mut Ui, label: &str, tip: &str, rest: impl FnOnce(&mut Ui) -> R) -> R {
    let line = |ui: &mut Ui| {
        ui.allocate_ui_with_layout(
            vec2(LABEL_WIDTH, ROW),
            Layout::left_to_right(Align::Center),
            |ui| {
                ui.set_min_width(LABEL_WIDTH);
                ui.add(Label::new(RichText::new(label).color(MUTED)).truncate()).on_hover_text(tip);
            },
        );
        rest(ui)
    };
    ui.push_id(label, |ui| ui.horizontal(line).inner).inner
}

/// What a slider runs over. A number outside it can still be typed.
#[derive(Clone)]
pub(crate) enum Scale {
    Even(RangeInclusive<f64>),
    Log(RangeInclusive<f64>),
    /// Whole numbers, spaced by their logarithm if there are many.
    Whole(RangeInclusive<f64>),
}

/// A slider of this width, with no number.
pub(crate) fn rail(ui: &mut Ui, value: &mut f64, scale: &Scale, width: f32) -> Response {
    let slider = match scale.clone() {
        Scale::Even(range) => Slider::new(value, range),
        Scale::Log(range) => Slider::new(value, range).logarithmic(true).smallest_positive(1e-2),
        Scale::Whole(range) => {
            Slider::new(value, range.clone()).integer().logarithmic(*range.end() > 20.0)
        }
    };
    ui.scope(|ui| {
        (ui.spacing_mut().slider_width, ui.spacing_mut().interact_size.y) = (width, 14.0);
        let visuals = ui.visuals_mut();
        visuals.selection.bg_fill = ACCENT.gamma_multiply(0.75);
        visuals.widgets.inactive.bg_fill = HOVERED;
        visuals.widgets.inactive.fg_stroke.width = 2.0;
        (visuals.widgets.hovered.bg_fill, visuals.widgets.active.bg_fill) = (TEXT, ACCENT);
        ui.add(slider.show_value(false).clamping(SliderClamping::Never))
    })
    .inner
}

/// A slider over the rest of the line, and a number to type into. Gives the two responses.
pub(crate) fn slider(
    ui: &mut Ui,
    name: &str,
    tip: &str,
    value: &mut f64,
    scale: &Scale,
) -> [Response; 2] {
    let width = ui.available_width() - VALUE_WIDTH - ui.spacing().item_spacing.x;
    let rail = rail(ui, value, scale, width).accessible_name(format!("{name} slider"));
    let speed = match scale {
        Scale::Even(range) => (range.end() - range.start()) / 400.0,
        _ if value.is_finite() => value.abs().max(0.01) / 100.0,
        _ => 0.0,
    };
    let before = *value;
    let number = DragValue::new(value).speed(speed).update_while_editing(false);
    let number = number.custom_formatter(|value, _| field_text(value)).custom_parser(|text| {
        // What is shown is rounded, so reading it back would change the value.
        let text = Some(text.trim()).filter(|&text| text != field_text(before))?.replace('−', "-");
        if matches!(scale, Scale::Whole(_)) { parse_whole(&text) } else { parse_decimal(&text) }
    });
    ui.spacing_mut().button_padding.x = 2.0;
    let number = ui.add_sized([VALUE_WIDTH, 22.0], number).accessible_name(format!("{name} value"));
    if matches!(scale, Scale::Whole(_)) && *value != before {
        *value = value.round();
    }
    [rail.on_hover_text(tip), number.on_hover_text(tip)]
}

fn field_text(value: f64) -> String {
    short(value).replace(',', "")
}

fn parse_decimal(text: &str) -> Option<f64> {
    text.replace(',', ".").replace('∞', "inf").parse().ok().filter(|number: &f64| !number.is_nan())
}

/// Takes `1,000`, `1 000`, `1_000` and `1e3`, but nothing that may be a fraction, as `2,5` or `1.000`.
fn parse_whole(text: &str) -> Option<f64> {
    let is_gap = |letter: char| letter.is_whitespace() || ",_".contains(letter);
    let is_grouped = text.rsplit_once(is_gap).is_none_or(|(_, last)| last.len() == 3);
    let is_decimal = text.contains('.') && !text.contains(['e', 'E']);
    let number: f64 = text.replace(is_gap, "").parse().ok()?;
    (is_grouped && !is_decimal && number.fract() == 0.0).then_some(number)
}

/// Gives a [`slider`]'s number the keyboard, so that typing replaces its `value`.
pub(crate) fn begin_typing(number: &Response, value: f64) {
    number.request_focus();
    let mut state = TextEdit::load_state(&number.ctx, number.id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::select_all_str(&field_text(value))));
    state.store(&number.ctx, number.id);
}

/// A labelled slider. Gives its new value, if it has one.
pub(crate) fn number(
    ui: &mut Ui,
    label: &str,
    tip: &str,
    value: f64,
    scale: &Scale,
) -> Option<f64> {
    let mut edited = value;
    row(ui, label, tip, |ui| slider(ui, label, tip, &mut edited, scale));
    (edited != value).then_some(edited)
}

/// A list that drops down over the rest of the line. Gives the position that was clicked.
pub(crate) fn list(
    ui: &mut Ui,
    name: &str,
    tip: &str,
    shown: &str,
    options: &[(String, &str)],
) -> Option<usize> {
    let mut chosen = None;
    let list =
        ComboBox::from_id_salt(name).selected_text(shown).width(ui.available_width()).truncate();
    let list = list.icon(|ui, rect, visuals, _| {
        let (icon, font) = (Icon::ChevronDown.unicode(), theme::icon_font(13.0));
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, icon, font, visuals.text_color());
    });
    let list = list.show_ui(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, (option, own_tip)) in options.iter().enumerate() {
            let tip = if own_tip.is_empty() { tip } else { own_tip };
            if ui.selectable_label(option == shown, option).on_hover_text(tip).clicked() {
                chosen = Some(index);
            }
        }
    });
    list.response.accessible_name(format!("{name} list")).on_hover_text(tip);
    chosen
}

/// A few choices side by side, each with its name and its tooltip. Gives the one that was clicked.
pub(crate) fn segments<T: Copy + PartialEq>(
    ui: &mut Ui,
    current: T,
    options: &[(T, &str, &str)],
) -> Option<T> {
    let (whole, _) = ui.allocate_exact_size(vec2(ui.available_width(), 26.0), Sense::hover());
    ui.painter().rect_filled(whole, 7, WELL);
    let (inner, mut chosen) = (whole.shrink(2.0), None);
    let size = vec2(inner.width() / options.len() as f32, inner.height());
    for (index, &(option, name, tip)) in options.iter().enumerate() {
        let rect = Rect::from_min_size(inner.min + vec2(index as f32 * size.x, 0.0), size);
        let (response, is_on) =
            (ui.interact(rect, ui.next_auto_id().with(name), Sense::click()), option == current);
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_on, name));
        if is_on || response.hovered() || response.has_focus() {
            ui.painter().rect_filled(rect, 5, if is_on { HOVERED } else { RAISED });
        }
        let (font, ink) = (FontId::proportional(12.0), if is_on { Color32::WHITE } else { MUTED });
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, name, font, ink);
        chosen = chosen.or(response.on_hover_text(tip).clicked().then_some(option));
    }
    chosen.filter(|&chosen| chosen != current)
}

/// A labelled switch. Gives whether it was flipped.
pub(crate) fn switch(ui: &mut Ui, label: &str, tip: &str, is_on: bool) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::CheckBox, true, is_on, label));
    let ink = if response.hovered() || response.has_focus() { TEXT } else { MUTED };
    ui.painter().text(
        rect.left_center(),
        Align2::LEFT_CENTER,
        label,
        FontId::proportional(12.5),
        ink,
    );
    let track = Align2::RIGHT_CENTER.align_size_within_rect(vec2(30.0, 16.0), rect);
    ui.painter().rect_filled(track, 8, if is_on { ACCENT.gamma_multiply(0.75) } else { HOVERED });
    ui.painter().circle_filled(
        track.center() + vec2(if is_on { 7.0 } else { -7.0 }, 0.0),
        6.0,
        TEXT,
    );
    response.on_hover_text(tip).clicked()
}

/// `number` with about four significant digits, and commas between its thousands.
pub(crate) fn short(number: f64) -> String {
    match number.abs() {
        0.0 => "0".into(),
        size if size.is_nan() => "–".into(),
        f64::INFINITY => "∞".into(),
        size if !(1e-4..1e15).contains(&size) => format!("{number:.1e}"),
        size if size >= 999.5 => {
            let digits = format!("{size:.0}");
            let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
            format!(
                "{}{}",
                if number < 0.0 { "-" } else { "" },
                groups.collect::<Vec<_>>().join(",")
            )
        }
        size => {
            let decimals = (2.0 - size.log10().floor()).clamp(1.0, 6.0) as usize;
            format!("{number:.decimals$}").trim_end_matches('0').trim_end_matches('.').into()
        }
    }
}

/// A key or a preset's name as a label: `two-zone` and `max_speed` as `Two zone` and `Max speed`.
pub(crate) fn label_of(name: &str) -> String {
    let mut letters = name.chars().map(|letter| if "-_".contains(letter) { ' ' } else { letter });
    let label: String =
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    label.replace(" 3d", " 3D")
}
