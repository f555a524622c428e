//! One HTML page that holds all of a search's finds, and needs no other file.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use jpeg_encoder::{ColorType, Encoder, SamplingFactor};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use rotifer_sim::{Image, Metric};

use super::{Axis, Find, Search};
use crate::Readings;
use crate::markup::replace_invalid_characters;

const JPEG_QUALITY: u8 = 82;
/// More keys than this would push the finds off the screen.
const MOST_KEYS: usize = 12;
/// Windows starts no program with a much longer command.
const LONGEST_CODE: usize = 30_000;
/// Every card shows these, after the metrics that the score and the axes name.
const SHOWN: [&str; 3] = ["persistence", "travel", "recovery"];

pub(super) struct Card<'a> {
    pub(super) find: Cow<'a, Find>,
    /// With `recovery`, whether the search needed it or not.
    pub(super) readings: Readings,
    /// As a `data:` URL.
    picture: String,
}

impl<'a> Card<'a> {
    pub(super) fn new(find: Cow<'a, Find>, readings: Readings, image: &Image) -> Self {
        let (size, mut jpeg) = (image.size(), Vec::new());
        let mut encoder = Encoder::new(&mut jpeg, JPEG_QUALITY);
        // A particle is a few pixels wide, and would lose its colour.
        encoder.set_sampling_factor(SamplingFactor::F_1_1);
        let [width, height] = [size.width(), size.height()].map(|side| side as u16);
        let encoded = encoder.encode(image.pixels().as_flattened(), width, height, ColorType::Rgb);
        encoded.expect("a card's picture is small");
        Self {
            find,
            readings,
            picture: format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg)),
        }
    }

    fn markup(&self, shown: &[&str]) -> Markup {
        let (find, name) = (&self.find, self.find.name());
        let score = [("score", find.score())].into_iter();
        let code = find.scene().share_code().ok().filter(|code| code.len() <= LONGEST_CODE);
        let source = code.unwrap_or_else(|| format!("{name}.toml"));
        html! {
            article #(name) .unconfirmed[find.held() != Some(true)] {
                img src=(self.picture) alt={ "The world of " (name) };
                h3 { (name) }
                @match find.held() {
                    Some(true) => p.held { "Held when run again" },
                    Some(false) => p.fault { "Did not hold. " (find.faults()) },
                    None => p.fault { "Not confirmed" },
                }
                dl {
                    @for (name, number) in score.chain(shown.iter().map(|&n| (n, self.readings.get(n)))) {
                        div { dt { (name) } dd data-name=(name) data-value=(number) { (short(number)) } }
                    }
                }
                label { "Open it with " input readonly value={ "rotifer-viewer " (source) }; }
                button type="button" { "Copy" }
            }
        }
    }
}

fn short(number: f64) -> String {
    let text = format!("{:.3}", Metric::from(number));
    if text.is_empty() { "–".into() } else { text.trim_end_matches(".0").into() }
}

/// The archive seen along its first two axes. Each square shows the first card in it.
fn map(axes: &[Axis], cards: &[Card<'_>]) -> Markup {
    let (across, down) = (&axes[0], axes.get(1));
    let edge = |Axis { ends: [low, high], bins, .. }: &Axis, bin: usize| {
        short(low + (high - low) * bin as f64 / *bins as f64)
    };
    let within = |x: usize, y: usize| {
        cards.iter().filter(move |card| card.find.cell().iter().zip([x, y]).all(|(&a, b)| a == b))
    };
    html! {
        table {
            caption {
                "Across: " code { (across.formula) }
                @if let Some(down) = down { ". Up: " code { (down.formula) } }
                ". Labels are where each bin starts."
            }
            @for y in (0..down.map_or(1, |axis| axis.bins)).rev() {
                tr {
                    th scope="row" { @if let Some(down) = down { (edge(down, y)) } }
                    @for x in 0..across.bins {
                        td {
                            @if let Some(card) = within(x, y).next() {
                                a href={ "#" (card.find.name()) } title=(card.find.name()) {
                                    span { (within(x, y).count()) }
                                }
                            }
                        }
                    }
                }
            }
            tr { th {} @for x in 0..across.bins { th scope="col" { (edge(across, x)) } } }
        }
    }
}

/// The keys that were varied. Many are named without their indices, and so each only once.
fn varied(search: &Search) -> Vec<String> {
    let mut keys: Vec<_> = search.bench.space.ranges().map(|range| range.key.clone()).collect();
    if keys.len() > MOST_KEYS {
        keys = keys.iter().map(|key| key.split(['[', ']']).step_by(2).collect()).collect();
        keys.sort();
        keys.dedup();
    }
    keys
}

pub(super) fn page(search: &Search, cards: &[Card<'_>]) -> String {
    let (settings, tally, scene) = (search.settings(), search.tally(), &search.bench.scene);
    let mut shown = Vec::new();
    for name in settings.formulas().flat_map(|formula| formula.names()).chain(SHOWN) {
        if !shown.contains(&name) {
            shown.push(name);
        }
    }
    let held = cards.iter().filter(|card| card.find.held() == Some(true)).count();
    let title = format!("Rotifer finds: {}, seed {}", scene.system.name(), settings.seed);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("gallery.css"))) }
            }
            body {
                header {
                    section {
                        h1 { (title) }
                        @if !scene.description.is_empty() { p { (scene.description) } }
                        p {
                            (tally.tried) " candidates of " (settings.steps) " steps filled "
                            (cards.len()) " of " (settings.cells()) " cells. " (held)
                            " of those finds held when they were run again."
                        }
                        dl {
                            dt { "Score" } dd { code { (settings.score) } }
                            dt { "Axes" }
                            dd { @for axis in &settings.axes { code { (axis.formula) } " " } }
                            dt { "Varied" }
                            dd { @for key in varied(search) { code { (key) } " " } }
                            dt { "Rejected" } dd { (tally) }
                        }
                    }
                    (map(&settings.axes, cards))
                }
                nav {
                    label {
                        "Sort by "
                        select { option value="" { "held, then score" } @for name in &shown { option { (name) } } }
                    }
                    label { input #only-held type="checkbox"; " Only those that held" }
                }
                main { @for card in cards { (card.markup(&shown)) } }
                script { (PreEscaped(include_str!("gallery.js"))) }
            }
        }
    };
    replace_invalid_characters(&page.into_string())
}
