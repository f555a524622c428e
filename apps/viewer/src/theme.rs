//! Colours, fonts and spacing.

use std::sync::Arc;

use eframe::egui::epaint::text::VariationCoords;
use eframe::egui::style::{HandleShape, ScrollStyle, WidgetVisuals};
use eframe::egui::{
    self, Color32, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, FontTweak, Frame,
    Margin, Rgba, RichText, Shadow, Stroke, TextStyle, vec2,
};
use lucide_icons::Icon;
use rotifer_render::{Colour, Palette};

pub(crate) const VOID: Color32 = Color32::from_rgb(3, 4, 9);
pub(crate) const PANEL: Color32 = Color32::from_rgb(14, 16, 25);
pub(crate) const WELL: Color32 = Color32::from_rgb(9, 10, 17);
pub(crate) const RAISED: Color32 = Color32::from_rgb(26, 30, 44);
pub(crate) const HOVERED: Color32 = Color32::from_rgb(38, 44, 63);
pub(crate) const LINE: Color32 = Color32::from_rgb(31, 35, 51);
pub(crate) const TEXT: Color32 = Color32::from_rgb(226, 230, 240);
pub(crate) const MUTED: Color32 = Color32::from_rgb(146, 155, 178);
pub(crate) const ACCENT: Color32 = Color32::from_rgb(116, 192, 255);
pub(crate) const SELECTED: Color32 = Color32::from_rgb(30, 58, 92);
pub(crate) const WARM: Color32 = Color32::from_rgb(255, 184, 92);
pub(crate) const ALARM: Color32 = Color32::from_rgb(255, 104, 110);
pub(crate) const GOOD: Color32 = Color32::from_rgb(72, 214, 140);
/// The two sides of a fork.
pub(crate) const SIDES: [(&str, Color32); 2] = [("A", ACCENT), ("B", WARM)];

pub(crate) fn colour([red, green, blue]: Colour) -> Color32 {
    Rgba::from_rgb(red, green, blue).into()
}

/// The colours of repulsion and of attraction.
pub(crate) fn poles(palette: Palette) -> [Color32; 2] {
    match palette {
        Palette::Safe => [Color32::from_rgb(230, 130, 0), Color32::from_rgb(40, 140, 240)],
        _ => [Color32::from_rgb(226, 56, 76), Color32::from_rgb(26, 176, 104)],
    }
}

/// The colour of a strength from −1 to 1.
pub(crate) fn signed(palette: Palette, strength: f32) -> Color32 {
    let pole = poles(palette)[usize::from(strength > 0.0)];
    RAISED.lerp_to_gamma(pole, strength.abs().min(1.0).powf(0.75))
}

pub(crate) fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("bold".into()))
}

pub(crate) fn icon_font(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("icons".into()))
}

/// An icon that sits on the line of the text beside it.
pub(crate) fn icon(icon: Icon) -> RichText {
    RichText::new(icon.unicode()).font(FontId::new(15.0, FontFamily::Name("inline".into())))
}

pub(crate) fn panel(margin: Margin) -> Frame {
    Frame::new().fill(PANEL).inner_margin(margin)
}

/// For what floats over the world.
pub(crate) fn floating() -> Frame {
    let frame = Frame::new().fill(PANEL.gamma_multiply(0.94)).stroke(Stroke::new(1.0, HOVERED));
    frame.corner_radius(10).inner_margin(4)
}

pub(crate) fn card() -> Frame {
    Frame::new().fill(WELL).stroke(Stroke::new(1.0, LINE)).corner_radius(8).inner_margin(8)
}

pub(crate) fn install(context: &egui::Context, is_motion_reduced: bool) {
    context.set_fonts(fonts());
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.text_styles.extend([
            (TextStyle::Small, FontId::proportional(11.0)),
            (TextStyle::Body, FontId::proportional(12.5)),
            (TextStyle::Button, FontId::proportional(12.5)),
            (TextStyle::Heading, bold(17.0)),
        ]);
        style.animation_time = if is_motion_reduced { 0.0 } else { 0.1 };
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.35;
        let spacing = &mut style.spacing;
        (spacing.item_spacing, spacing.button_padding) = (vec2(6.0, 6.0), vec2(8.0, 4.0));
        (spacing.interact_size, spacing.slider_rail_height) = (vec2(24.0, 24.0), 4.0);
        (spacing.tooltip_width, spacing.combo_height) = (300.0, 400.0);
        (spacing.menu_margin, spacing.window_margin) = (Margin::same(8), Margin::same(20));
        spacing.scroll = ScrollStyle { dormant_handle_opacity: 0.25, ..ScrollStyle::floating() };

        let visuals = &mut style.visuals;
        let look = |fill, text| WidgetVisuals {
            bg_fill: fill,
            weak_bg_fill: fill,
            bg_stroke: Stroke::NONE,
            corner_radius: CornerRadius::same(6),
            fg_stroke: Stroke::new(1.0, text),
            expansion: 0.0,
        };
        let widgets = &mut visuals.widgets;
        widgets.noninteractive =
            WidgetVisuals { bg_stroke: Stroke::new(1.0, LINE), ..look(PANEL, TEXT) };
        (widgets.inactive, widgets.open) = (look(RAISED, TEXT), look(HOVERED, TEXT));
        (widgets.hovered, widgets.active) =
            (look(HOVERED, Color32::WHITE), look(SELECTED, Color32::WHITE));
        (visuals.selection.bg_fill, visuals.selection.stroke) =
            (SELECTED, Stroke::new(1.0, ACCENT));
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        (visuals.weak_text_color, visuals.text_edit_bg_color) = (Some(MUTED), Some(RAISED));
        visuals.window_stroke = Stroke::new(1.0, HOVERED);
        (visuals.window_corner_radius, visuals.menu_corner_radius) = (12.into(), 8.into());
        let shadow =
            Shadow { offset: [0, 6], blur: 24, spread: 0, color: Color32::from_black_alpha(140) };
        (visuals.window_shadow, visuals.popup_shadow) = (shadow, shadow);
        (visuals.slider_trailing_fill, visuals.handle_shape) = (true, HandleShape::Circle);
        visuals.text_cursor.blink = false;
    });
}

fn fonts() -> FontDefinitions {
    let inter = |weight: f32| {
        let tweak =
            FontTweak { coords: VariationCoords::new([(b"wght", weight)]), ..FontTweak::default() };
        FontData::from_static(damascene_fonts_inter::INTER_VARIABLE).tweak(tweak)
    };
    let icons = |y_offset_factor| {
        FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES)
            .tweak(FontTweak { y_offset_factor, ..FontTweak::default() })
    };
    let mut fonts = FontDefinitions::default();
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    for (name, family, data) in [
        ("regular", FontFamily::Proportional, inter(420.0)),
        ("bold", bold(1.0).family, inter(600.0)),
        ("icons", icon_font(1.0).family, icons(0.0)),
        ("inline", FontFamily::Name("inline".into()), icons(0.07)),
    ] {
        fonts.font_data.insert(name.into(), Arc::new(data));
        fonts.families.insert(family, [&[name.to_owned()], &fallbacks[..]].concat());
    }
    fonts
}
