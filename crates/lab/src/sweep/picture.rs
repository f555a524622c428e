//! The plot of a sweep: a curve with its spread for one key, and a heat map for more.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use rotifer_sim::Metric;

use super::{Settings, Vary};
use crate::markup::replace_invalid_characters;
use crate::plot::{FONT, widest};
use crate::{Axis, Plot, Series};

/// From the least value to the greatest, each lighter than the last.
const SHADES: [[f64; 3]; 4] =
    [[20.0, 24.0, 82.0], [24.0, 112.0, 150.0], [96.0, 190.0, 130.0], [250.0, 236.0, 130.0]];
const MOST_LABEL_CHARACTERS: usize = 24;
/// The size of the heat map itself, in pixels.
const MAP: [i32; 2] = [600, 420];

fn labels(vary: &Vary) -> Vec<String> {
    let label = |place| match vary.label(place) {
        long if long.chars().count() > MOST_LABEL_CHARACTERS => format!("value {}", place + 1),
        short => short,
    };
    (0..vary.count()).map(label).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The SVG for the plotted metric's `values`, one for each row. What is not finite is left out.
pub(super) fn draw(settings: &Settings, values: &[f64]) -> String {
    let shown = &settings.vary[..settings.vary.len().min(2)];
    let groups = values.chunks(values.len() / shown.iter().map(Vary::count).product::<usize>());
    let groups: Vec<Vec<f64>> =
        groups.map(|all| all.iter().copied().filter(|v| v.is_finite()).collect()).collect();
    let others: String =
        settings.vary[shown.len()..].iter().map(|v| format!(" and {}", v.key())).collect();
    let seeds = format!("{} seed{}", settings.seeds, if settings.seeds == 1 { "" } else { "s" });
    let title = format!("{} after {} steps, over {seeds}{others}", settings.plot, settings.steps);
    let [across, up] = shown else { return curve(settings, title, &groups) };
    let (means, mut text) =
        (groups.iter().map(|group| mean(group)).collect::<Vec<_>>(), String::new());
    heat_map(&title, [across, up], &means, &mut text).expect("drawing into a string does not fail");
    replace_invalid_characters(&text)
}

fn curve(settings: &Settings, title: String, groups: &[Vec<f64>]) -> String {
    let vary = &settings.vary[0];
    let (x, places, title) = match vary.numbers() {
        Some(numbers) => (Axis::Linear(vary.key()), numbers, title),
        None => {
            let places = (0..groups.len()).map(|place| place as f64).collect();
            (Axis::Labels(labels(vary)), places, format!("{title}, by {}", vary.key()))
        }
    };
    let mut groups: Vec<_> =
        places.into_iter().zip(groups).filter(|(_, all)| !all.is_empty()).collect();
    groups.sort_by(|a, b| a.0.total_cmp(&b.0));
    let points = groups.iter().map(|(x, all)| (*x, mean(all))).collect();
    let spread = groups.iter().map(|(x, all)| {
        let [low, high] = [f64::min, f64::max].map(|pick| all.iter().copied().fold(f64::NAN, pick));
        [*x, low, high]
    });
    let series = vec![Series { name: "mean, and range".into(), points }];
    let plot = Plot { title, x, y: Axis::Linear(settings.plot.to_string()), series };
    plot.to_svg_with_spread(&spread.collect::<Vec<_>>())
}

fn shade(share: f64) -> RGBColor {
    let place = share.clamp(0.0, 1.0) * (SHADES.len() - 1) as f64;
    let below = (place as usize).min(SHADES.len() - 2);
    let (low, high, part) = (SHADES[below], SHADES[below + 1], place - below as f64);
    let [red, green, blue] = [0, 1, 2].map(|i| (low[i] + part * (high[i] - low[i])) as u8);
    RGBColor(red, green, blue)
}

fn heat_map(
    title: &str,
    [across, up]: [&Vary; 2],
    means: &[f64],
    text: &mut String,
) -> Result<(), Box<dyn std::error::Error>> {
    let (columns, rows, [width, height]) = (labels(across), labels(up), MAP);
    let (left, top) = (50 + widest(&rows) as i32, 56);
    let size = ((left + width + 130) as u32).max(40 + 12 * title.len() as u32);
    let page =
        SVGBackend::with_string(text, (size, (top + height + 64) as u32)).into_drawing_area();
    page.fill(&WHITE)?;
    let style =
        |size: i32, side: HPos| TextStyle::from((FONT, size)).pos(Pos::new(side, VPos::Center));
    page.draw_text(title, &style(22, HPos::Left), (20, 24))?;
    page.draw_text(&across.key(), &style(17, HPos::Center), (left + width / 2, top + height + 44))?;
    let turned = style(17, HPos::Center).transform(FontTransform::Rotate270);
    page.draw_text(&up.key(), &turned, (18, top + height / 2))?;

    let [least, most] = [f64::min, f64::max].map(|pick| means.iter().copied().fold(f64::NAN, pick));
    let x = |column: usize| left + (column as i64 * i64::from(width) / columns.len() as i64) as i32;
    let y = |row: usize| top + height - (row as i64 * i64::from(height) / rows.len() as i64) as i32;
    let figure = |value: f64| format!("{:.3}", Metric::from(value));
    for (index, &value) in means.iter().enumerate() {
        let (column, row) = (index / rows.len(), index % rows.len());
        let share = if most > least { (value - least) / (most - least) } else { 0.5 };
        let fill = if value.is_nan() { RGBColor(228, 228, 228) } else { shade(share) };
        let ([x0, x1], [y0, y1]) = ([column, column + 1].map(x), [row + 1, row].map(y));
        if x0 == x1 || y0 == y1 {
            continue;
        }
        page.draw(&Rectangle::new([(x0, y0), (x1, y1)], fill.filled()))?;
        if x1 - x0 >= 56 && y1 - y0 >= 20 {
            let ink = style(15, HPos::Center).color(if share < 0.5 { &WHITE } else { &BLACK });
            let label = if value.is_nan() { "no value".into() } else { figure(value) };
            page.draw_text(&label, &ink, ((x0 + x1) / 2, (y0 + y1) / 2))?;
        }
    }
    let room = (columns.len() * (widest(&columns) as usize + 8)).div_ceil(width as usize);
    for (column, label) in columns.iter().enumerate().step_by(room) {
        let place = ((x(column) + x(column + 1)) / 2, top + height + 16);
        page.draw_text(label, &style(15, HPos::Center), place)?;
    }
    for (row, label) in rows.iter().enumerate().step_by((18 * rows.len()).div_ceil(height as usize))
    {
        page.draw_text(label, &style(15, HPos::Right), (left - 8, (y(row) + y(row + 1)) / 2))?;
    }
    let bar = left + width + 20;
    for from in (0..height).step_by(6) {
        let fill = shade(1.0 - f64::from(from) / f64::from(height)).filled();
        page.draw(&Rectangle::new([(bar, top + from), (bar + 18, top + from + 6)], fill))?;
    }
    for (value, at) in [(most, 0), ((least + most) / 2.0, height / 2), (least, height)] {
        page.draw_text(&figure(value), &style(15, HPos::Left), (bar + 26, top + at))?;
    }
    Ok(page.present()?)
}
