//! The rules of the energy-conserving field.

use std::f64::consts::TAU;

use eframe::egui::{
    Align2, CollapsingHeader, Color32, ColorImage, FontId, Rect, Sense, TextureHandle,
    TextureOptions, Ui, vec2,
};
use rotifer_field::{Law, Profile, Range, Rules};
use rotifer_render::Palette;
use rotifer_scene::{FieldScene, Start};
use rotifer_sim::live::rounded;

use super::form::Form;
use crate::theme::{self, MUTED};
use crate::widgets::{Scale, picture, section, short};

const SIDE: usize = 48;
const WHEEL: f32 = 4.0;
const PARTS: [(&str, &str); 3] = [
    (
        "Pull",
        "How the hue of a row is drawn to the hue of a column. It is the sum of the other two.",
    ),
    (
        "Even: bond",
        "The part that both particles feel alike. It draws them together, and has a potential.",
    ),
    ("Odd: chase", "The part that makes one pursue and the other flee. Hue pays for it."),
];

/// The keys that have sliders, with their tooltips, in groups.
const GROUPS: [(&str, &[(&str, &str)]); 4] = [
    (
        "",
        &[
            ("bond_mean", "The bond that all hues share."),
            ("bond_amplitude", "How much hue varies the bond."),
            ("chase_amplitude", "The size of the odd part, which both chases and stores energy."),
            ("modes", "How finely the table varies with hue."),
        ],
    ),
    (
        "Energy",
        &[
            ("chase", "How hard particles chase."),
            ("battery", "How much energy hue can store."),
            ("kick_rate", "How often a particle's hue is kicked, which recharges it."),
            ("drag", "Friction against the background, which turns motion into heat."),
            ("bond_friction", "Friction against the stretching of bonds."),
            ("conserve", "The share of the chase that hue must pay for. The rest is free."),
        ],
    ),
    (
        "Shape of the forces",
        &[
            ("well_depth", "How firmly neighbours stick."),
            ("well_width", "How far that stickiness reaches."),
            ("core_radius", "The distance under which all particles repel."),
            ("core_stiffness", "How hard they repel there."),
        ],
    ),
    (
        "Sun, fuel and steps",
        &[
            ("kick", "The largest jump of hue in a kick."),
            ("sun_radius", "If above 0, only a central disc of this radius is kicked."),
            ("sun_boost", "How much more a battery holds inside the sun."),
            ("feed", "With fuel, the power that flows into each tank."),
            ("fuel_capacity", "With fuel, the most that a tank holds."),
            ("slew", "The fastest that hue slides."),
            ("softening", "Above 0, a battery stores less at large chases."),
            ("dt", "The time in one step. Shorter steps keep truer books, and cost more."),
            ("sweeps", "How often a step refines its velocities."),
        ],
    ),
];

/// The pictures of the hue law.
#[derive(Default)]
pub(super) struct Maps(Option<Drawn>);

struct Drawn {
    rules: Rules,
    palette: Palette,
    /// One for each part, then the hues across and down.
    textures: Vec<TextureHandle>,
    values: Vec<[f64; 3]>,
}

pub(super) fn show(ui: &mut Ui, form: &mut Form<'_>, scene: &FieldScene, maps: &mut Maps) {
    let rules = &scene.rules;
    let sliders = |ui: &mut Ui, form: &mut Form<'_>, group: usize| {
        for (name, tip) in GROUPS[group].1 {
            let found = rules
                .ranges(scene.world.size)
                .find(|(key, ..)| key.strip_prefix("rules.") == Some(name));
            let Some((key, value, range)) = found else { continue };
            let scale = match range {
                Range::Closed(low, high) if ["modes", "sweeps"].contains(name) => {
                    Scale::Whole(low..=high)
                }
                Range::Closed(low, high) if high > 1e3 => Scale::Even(low..=2.0),
                Range::Closed(0.0, high) if high >= 10.0 && *name == "kick_rate" => {
                    Scale::Log(0.0..=high)
                }
                Range::Closed(low, high) => Scale::Even(low..=high),
                Range::ZeroOr(_, high) => Scale::Log(0.0..=high),
                Range::Positive(high) => Scale::Log(high.min(20.0) / 100.0..=high.min(20.0)),
            };
            form.slider(ui, key, tip, value, scale);
        }
    };
    section(ui, "How hues treat each other");
    maps.show(ui, rules, form.palette);
    let laws = [
        (Law::Table, "A smooth random table. New rules draws another."),
        (Law::Cosine, "Like hues bond, and each chases those a quarter turn on."),
    ];
    form.variant(ui, "rules.law", "How two hues set a pair's bond and chase.", &rules.law, &laws);
    sliders(ui, form, 0);
    section(ui, GROUPS[1].0);
    sliders(ui, form, 1);
    form.switch(ui, "rules.throttle", "The chase pulls only as hard as it is funded. A particle that cannot pay stalls, and shows as a ring.", rules.throttle);
    let shapes = CollapsingHeader::new(GROUPS[2].0).show_unindented(ui, |ui| {
        let profiles = [
            (Profile::Gaussian, "A well alone."),
            (Profile::Triangle, "Classic particle life's triangle, with the well."),
        ];
        form.variant(
            ui,
            "rules.profile",
            "How forces vary with distance.",
            &rules.profile,
            &profiles,
        );
        sliders(ui, form, 2);
    });
    shapes.header_response.on_hover_text("How forces vary with distance.");
    let rest = CollapsingHeader::new(GROUPS[3].0).show_unindented(ui, |ui| {
        form.switch(
            ui,
            "rules.fuel",
            "A tank pays for the chase, and hue stays as it is.",
            rules.fuel,
        );
        form.switch(
            ui,
            "rules.reentry",
            "A particle that crosses the edge gets a random hue.",
            rules.reentry,
        );
        sliders(ui, form, 3);
    });
    rest.header_response.on_hover_text("Other sources of energy, and how time is stepped.");
    section(ui, "World");
    let tip = "Starts again with this many particles. The world grows with them, so that they stay as dense.";
    if let Start::Recipe(crowd) = &scene.start
        && let Some(count) =
            form.on_release(ui, "Count", tip, crowd.count as f64, &Scale::Whole(20.0..=1e5))
    {
        form.set("start.count", count as i64);
        form.set(
            "world.size",
            scene
                .world
                .size
                .map(|side| rounded(side * (count / crowd.count.max(1) as f64).sqrt()).max(3.0)),
        );
    }
}

impl Maps {
    fn show(&mut self, ui: &mut Ui, rules: &Rules, palette: Palette) {
        self.0.take_if(|drawn| drawn.rules != *rules || drawn.palette != palette);
        let Drawn { textures, values, .. } = self.0.get_or_insert_with(|| {
            let (law, hue) =
                (rules.hue_law(), |index: usize| TAU * (index as f64 + 0.5) / SIDE as f64);
            let pairs = (0..SIDE * SIDE).map(|index| law(hue(index / SIDE), hue(index % SIDE)));
            let values: Vec<[f64; 3]> =
                pairs.map(|(bond, chase)| [bond + chase, bond, chase]).collect();
            let map = |part: usize| {
                let peak = values.iter().map(|value| value[part].abs()).fold(1e-9, f64::max);
                let shade = |value: f64| {
                    theme::signed(
                        palette,
                        (value * value.abs().sqrt() / (peak * peak.sqrt())) as f32,
                    )
                };
                ColorImage::new([SIDE; 2], values.iter().map(|value| shade(value[part])).collect())
            };
            let wheel: Vec<Color32> = (0..SIDE)
                .map(|index| hue(index) as f32)
                .map(palette.wheel())
                .map(theme::colour)
                .collect();
            let images = (0..3)
                .map(map)
                .chain([[SIDE, 1], [1, SIDE]].map(|size| ColorImage::new(size, wheel.clone())));
            let textures = images
                .map(|image| ui.ctx().load_texture("hues", image, TextureOptions::LINEAR))
                .collect();
            Drawn { rules: rules.clone(), palette, textures, values }
        });
        let side = (ui.available_width() - WHEEL - 14.0) / 3.0;
        let (whole, _) =
            ui.allocate_exact_size(vec2(ui.available_width(), side + WHEEL + 20.0), Sense::hover());
        let image = |index: usize, rect: Rect| picture(ui.painter(), textures[index].id(), rect);
        image(4, Rect::from_min_size(whole.min + vec2(0.0, WHEEL + 2.0), vec2(WHEEL, side)));
        for (part, (name, tip)) in PARTS.into_iter().enumerate() {
            let map = Rect::from_min_size(
                whole.min + vec2(WHEEL + 2.0 + part as f32 * (side + 6.0), WHEEL + 2.0),
                vec2(side, side),
            );
            image(part, map);
            image(3, Rect::from_min_size(map.min - vec2(0.0, WHEEL + 2.0), vec2(side, WHEEL)));
            ui.painter().text(
                map.center_bottom() + vec2(0.0, 4.0),
                Align2::CENTER_TOP,
                name,
                FontId::proportional(11.0),
                MUTED,
            );
            let response = ui.interact(map, ui.make_persistent_id(name), Sense::hover());
            if let Some(pointer) = response.hover_pos() {
                let [column, row] = <[f32; 2]>::from((pointer - map.min) / side)
                    .map(|share| ((share * SIDE as f32) as usize).min(SIDE - 1));
                response.on_hover_text(format!(
                    "{tip}\nHere it is {}.",
                    short(values[row * SIDE + column][part])
                ));
            }
        }
    }
}
