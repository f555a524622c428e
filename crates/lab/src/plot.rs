//! Line and bar plots, as SVG.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::markup::replace_invalid_characters;

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];
pub(crate) const FONT: &str = "sans-serif";
const LEAST_PLOT_WIDTH: u32 = 680;
const HEIGHT: u32 = 440;
/// Room for one character of a label.
const CHARACTER_WIDTH: u32 = 8;
/// Lines with at most this many points get a dot and a tick at each.
const FEW_POINTS: usize = 8;

/// What an axis shows, and how.
#[derive(Clone, Debug, PartialEq)]
pub enum Axis {
    /// A quantity of this name. As the vertical axis it includes zero.
    Linear(String),
    /// A positive quantity of this name. Other points are left out.
    Logarithmic(String),
    /// Labels at 0, 1, 2 and so on. As the horizontal axis it makes the plot one of bars.
    Labels(Vec<String>),
}

/// One line, or one set of bars.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// Its entry in the legend. Without a name it has none.
    pub name: String,
    /// Its x and y values.
    pub points: Vec<(f64, f64)>,
}

/// A picture of some series.
#[derive(Clone, Debug, PartialEq)]
pub struct Plot {
    /// The heading.
    pub title: String,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// What is drawn.
    pub series: Vec<Series>,
}

impl Axis {
    fn name(&self) -> &str {
        match self {
            Self::Linear(name) | Self::Logarithmic(name) => name,
            Self::Labels(_) => "",
        }
    }

    fn place(&self, value: f64) -> f64 {
        if matches!(self, Self::Logarithmic(_)) { value.log10() } else { value }
    }

    fn value(&self, place: f64) -> f64 {
        if matches!(self, Self::Logarithmic(_)) { 10_f64.powf(place) } else { place }
    }

    fn label(&self, place: f64) -> String {
        // Rounding to single precision hides the error of going through the logarithm.
        match self {
            Self::Linear(_) | Self::Logarithmic(_) => (self.value(place) as f32).to_string(),
            Self::Labels(labels) => labels.get(place as usize).cloned().unwrap_or_default(),
        }
    }

    fn fit(&self, mut places: Vec<f64>, is_vertical: bool) -> Scale {
        if is_vertical && matches!(self, Self::Linear(_)) || places.is_empty() {
            places.push(0.0);
        }
        places.sort_by(f64::total_cmp);
        places.dedup();
        let (low, high) = (places[0], places[places.len() - 1]);
        let margin = if high > low { 0.04 * (high - low) } else { 1.0 };
        let padded = if is_vertical && low == 0.0 { low } else { low - margin }..high + margin;
        let whole = |low: f64, high: f64| (low as i32..=high as i32).map(f64::from).collect();
        let (range, ticks) = match self {
            Self::Labels(labels) => {
                (-0.5..labels.len() as f64 - 0.5, whole(0.0, labels.len() as f64 - 1.0))
            }
            _ if !is_vertical && places.len() <= FEW_POINTS => (padded, places),
            Self::Linear(_) => (padded.clone(), RangedCoordf64::from(padded).key_points(10)),
            Self::Logarithmic(_) => {
                (low.floor()..high.floor() + 1.0, whole(low.floor(), high.floor() + 1.0))
            }
        };
        Scale { range: range.into(), ticks }
    }
}

/// An axis fitted to its data, so that every kind of plot is one type of chart.
struct Scale {
    range: RangedCoordf64,
    ticks: Vec<f64>,
}

impl Ranged for Scale {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, limit: (i32, i32)) -> i32 {
        self.range.map(value, limit)
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks.clone()
    }

    fn range(&self) -> Range<f64> {
        self.range.range()
    }
}

pub(crate) fn widest<'a>(texts: impl IntoIterator<Item = &'a String>) -> u32 {
    CHARACTER_WIDTH * texts.into_iter().map(|text| text.chars().count()).max().unwrap_or(0) as u32
}

/// With two significant digits, or all of those before the point.
fn two_digits(value: f64) -> String {
    let decimals = if value == 0.0 { 0 } else { (1.0 - value.abs().log10().floor()) as usize };
    format!("{value:.decimals$}")
}

type Page<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), Box<dyn std::error::Error>>;

fn svg(width: u32, height: u32, draw: impl FnOnce(&Page<'_>) -> Drawn) -> String {
    let mut text = String::new();
    let whole = |page: Page<'_>| -> Drawn {
        page.fill(&WHITE)?;
        draw(&page)?;
        Ok(page.present()?)
    };
    whole(SVGBackend::with_string(&mut text, (width, height)).into_drawing_area())
        .expect("drawing into a string does not fail");
    replace_invalid_characters(&text)
}

impl Plot {
    /// The text of an SVG file.
    pub fn to_svg(&self) -> String {
        self.to_svg_with_spread(&[])
    }

    /// The same, with a band behind the first series, or whiskers on its bars. Each entry is an x,
    /// and the lowest and highest y there.
    pub(crate) fn to_svg_with_spread(&self, spread: &[[f64; 3]]) -> String {
        svg(self.width(), HEIGHT, |page| self.draw(spread, page))
    }

    /// The text of an SVG file that shows several plots, in rows of up to `columns`.
    pub fn sheet(plots: &[Self], columns: usize) -> String {
        let columns = columns.min(plots.len()).max(1);
        let rows = plots.len().div_ceil(columns).max(1);
        let width = plots.iter().map(Self::width).max().unwrap_or(LEAST_PLOT_WIDTH);
        svg(width * columns as u32, HEIGHT * rows as u32, |page| {
            let panels = page.split_evenly((rows, columns));
            plots.iter().zip(&panels).try_for_each(|(plot, panel)| plot.draw(&[], panel))
        })
    }

    /// The width without the legend.
    fn chart_width(&self) -> u32 {
        match &self.x {
            Axis::Labels(labels) => 112 + labels.len() as u32 * (6 + widest(labels)),
            _ => 0,
        }
        .max(LEAST_PLOT_WIDTH)
    }

    fn width(&self) -> u32 {
        self.chart_width() + 40 + widest(self.series.iter().map(|series| &series.name))
    }

    fn placed(&self, series: &Series) -> Vec<(f64, f64)> {
        let points = series.points.iter().map(|&(x, y)| (self.x.place(x), self.y.place(y)));
        // An axis whose length overflows would get ticks without end.
        points.filter(|&(x, y)| (x as f32).is_finite() && (y as f32).is_finite()).collect()
    }

    fn draw(&self, spread: &[[f64; 3]], page: &Page<'_>) -> Drawn {
        let page = page.titled(&self.title, (FONT, 22))?;
        let (area, legend) = page.split_horizontally(self.chart_width());

        let lows = spread.iter().map(|&[x, low, _]| (x, low));
        let points = lows.chain(spread.iter().rev().map(|&[x, _, high]| (x, high))).collect();
        let outline = self.placed(&Series { name: String::new(), points });
        let all = self.series.iter().flat_map(|series| self.placed(series));
        let (xs, ys) = all.chain(outline.iter().copied()).unzip();
        let (x_scale, y_scale) = (self.x.fit(xs, false), self.y.fit(ys, true));
        let floor = if matches!(self.y, Axis::Linear(_)) { 0.0 } else { y_scale.range().start };
        let mut chart = ChartBuilder::on(&area)
            .margin(14)
            .x_label_area_size(44)
            .y_label_area_size(84)
            .build_cartesian_2d(x_scale, y_scale)?;
        chart
            .configure_mesh()
            .light_line_style(TRANSPARENT)
            .bold_line_style(RGBColor(228, 228, 228))
            .label_style((FONT, 15))
            .axis_desc_style((FONT, 17))
            .x_desc(self.x.name())
            .y_desc(self.y.name())
            .x_label_formatter(&|&place| self.x.label(place))
            .y_label_formatter(&|&place| self.y.label(place))
            .draw()?;

        let has_bars = matches!(self.x, Axis::Labels(_));
        if !outline.is_empty() && !has_bars {
            chart.draw_series([Polygon::new(outline, COLOURS[0].mix(0.2))])?;
        }
        let mut top = 20;
        for ((row, series), colour) in (0_u32..).zip(&self.series).zip(COLOURS.iter().cycle()) {
            let points = self.placed(series);
            if has_bars {
                let width = 0.8 / self.series.len() as f64;
                let left = f64::from(row) * width - 0.4;
                let bar = |(x, y): (f64, f64)| {
                    Rectangle::new([(x + left, floor), (x + left + width, y)], colour.filled())
                };
                chart.draw_series(points.iter().copied().map(bar))?;
                // Without its value, a bar of next to nothing would look like a missing one.
                let above = TextStyle::from((FONT, 14)).pos(Pos::new(HPos::Center, VPos::Bottom));
                chart.draw_series(points.into_iter().map(|(x, y)| {
                    let value = Text::new(two_digits(self.y.value(y)), (0, -3), above.clone());
                    EmptyElement::at((x + left + width / 2.0, y)) + value
                }))?;
            } else {
                let dot = if points.len() <= FEW_POINTS { 4 } else { 0 };
                chart.draw_series(
                    LineSeries::new(points, colour.filled().stroke_width(2)).point_size(dot),
                )?;
            }
            if !series.name.is_empty() {
                legend.draw(&Rectangle::new([(0, top), (14, top + 12)], colour.filled()))?;
                legend.draw(&Text::new(series.name.as_str(), (20, top), (FONT, 16)))?;
                top += 24;
            }
        }
        let whisker = |&[x, low, high]: &[f64; 3]| {
            PathElement::new([(x + 0.2, low), (x + 0.2, high)], BLACK.stroke_width(2))
        };
        chart.draw_series(spread.iter().filter(|_| has_bars).map(whisker))?;
        Ok(())
    }
}
