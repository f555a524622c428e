//! Small plots.

use eframe::egui::{Color32, Role, Stroke, Ui, WidgetInfo};
use egui_plot::{HLine, HoverPosition, Line, Plot, PlotResponse, PlotUi};

use crate::theme::HOVERED;
use crate::widgets::short;

const SAMPLES: usize = 160;

/// A plot with no axes, which stays as it is and tells the value under the pointer.
pub(crate) fn plot(name: &str, height: f32, across: &'static str) -> Plot<'static> {
    let plot = Plot::new(name).height(height).min_size([10.0; 2].into()).include_y(0.0);
    // With a top, however low, a line of zeros lies at the bottom.
    let plot = plot.include_y(1e-9);
    let plot = plot.show_axes(false).show_grid(false).show_background(false).show_crosshair(false);
    let plot = plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false);
    plot.set_margin_fraction([0.0, 0.08].into()).label_formatter(move |hover| match hover {
        HoverPosition::NearDataPoint { plot_name, position, .. } if !plot_name.is_empty() => {
            Some(format!("{plot_name} {} at {across} {}", short(position.y), short(position.x)))
        }
        _ => None,
    })
}

/// Shows `lines` over the zero line. A screen reader tells their `subject`.
pub(crate) fn show(
    ui: &mut Ui,
    subject: &str,
    plot: Plot<'static>,
    lines: Vec<Line<'static>>,
) -> PlotResponse<()> {
    let shown = plot.show(ui, |plot: &mut PlotUi<'_>| {
        plot.hline(HLine::new("", 0.0).stroke(Stroke::new(1.0, HOVERED)).allow_hover(false));
        lines.into_iter().for_each(|line| plot.line(line));
    });
    shown
        .response
        .widget_info(|| WidgetInfo::labeled(Role::Figure, true, format!("Plot of {subject}")));
    shown
}

pub(crate) fn line(name: &str, points: Vec<[f64; 2]>, colour: Color32) -> Line<'static> {
    Line::new(name, points).color(colour).width(1.6)
}

pub(crate) fn area(name: &str, points: Vec<[f64; 2]>, colour: Color32) -> Line<'static> {
    line(name, points, colour).fill(0.0).fill_alpha(0.05)
}

/// `function` from just above 0 to `end`.
pub(crate) fn sample(end: f64, function: impl Fn(f64) -> f64) -> Vec<[f64; 2]> {
    let places = (0..=SAMPLES).map(|index| end * (index as f64).max(1e-3) / SAMPLES as f64);
    places.map(|x| [x, function(x)]).filter(|[_, y]| y.is_finite()).collect()
}
