//! The Discover tab.

use std::sync::mpsc;

use eframe::egui::load::SizedTexture;
use eframe::egui::{Align2, ProgressBar, Rect, Ui, UiBuilder, Vec2, vec2};
use lucide_icons::Icon;
use rotifer_lab::search::{Find, Progress, Search};
use rotifer_scene::Scene;
use rotifer_sim::Source;

use super::gallery::{card, grid};
use crate::hunt::Hunt;
use crate::mail::Mail;
use crate::opening::Opening;
use crate::theme::{self, ACCENT, PANEL, WARM};
use crate::widgets::{Scale, icon_button, label_of, note, number, section, short, text_button};
use crate::world::World;

const ABOUT: &str = "Tries many rules in the background, and keeps the liveliest world of each kind of behaviour. Click a find to open it.";

pub(crate) struct Discover {
    pub(crate) hunt: Option<Hunt>,
    budget: f64,
}

impl Default for Discover {
    fn default() -> Self {
        Self { hunt: None, budget: 200.0 }
    }
}

enum Choice {
    Open(Box<Opening>),
    MoreLike(Box<Scene>),
}

impl Discover {
    /// Gives the find to open.
    pub(crate) fn show(&mut self, ui: &mut Ui, world: &mut World, mail: &Mail) -> Option<Opening> {
        note(ui, ABOUT);
        ui.horizontal(|ui| {
            for (icon, name, tip, is_close) in [
                (
                    Icon::Telescope,
                    "Search widely",
                    "Searches all the rules that this kind of world can have.",
                    false,
                ),
                (
                    Icon::Sparkles,
                    "More like this",
                    "Searches close to the rules of the world on show.",
                    true,
                ),
            ] {
                if text_button(ui, icon, name, false).on_hover_text(tip).clicked() {
                    let (scenes, origin) = mpsc::channel();
                    world.visit(move |_, scene| _ = scenes.send(scene));
                    self.hunt = Some(Hunt::start(origin, is_close, self.budget as u64, mail));
                }
            }
        });
        let budget = number(
            ui,
            "Tries",
            "How many rules the next search tries.",
            self.budget,
            &Scale::Whole(10.0..=5000.0),
        );
        self.budget = budget.unwrap_or(self.budget).max(1.0);

        let hunt = self.hunt.as_ref()?;
        let search = hunt.search.as_ref()?;
        progress(ui, hunt, search);
        let mut choice = None;
        grid(ui, &search.finds(), |ui, rect, find| {
            choice = tile(ui, rect, hunt, find, &world.title).or(choice.take());
        });
        match choice? {
            Choice::Open(opening) => Some(*opening),
            Choice::MoreLike(scene) => {
                let (scenes, origin) = mpsc::channel();
                _ = scenes.send(*scene);
                self.hunt = Some(Hunt::start(origin, true, self.budget as u64, mail));
                None
            }
        }
    }
}

fn progress(ui: &mut Ui, hunt: &Hunt, search: &Search) {
    let Progress { tried, budget, finds, checked } = search.progress();
    section(ui, &format!("{finds} found"));
    let state = match (hunt.is_running, search.progress().is_finished()) {
        (true, _) if tried < budget => format!("Tried {tried} of {budget}"),
        (true, _) => format!("Confirming on fresh seeds: {checked} of {finds}"),
        (false, true) if finds == 0 => {
            format!("None of {tried} lived. Try more, or another world.")
        }
        (false, true) => format!("Finished after {tried} tries"),
        (false, false) => format!("Cancelled after {tried} tries"),
    };
    if hunt.is_running {
        ui.horizontal(|ui| {
            let done = if tried < budget {
                tried as f32 / budget as f32
            } else {
                checked as f32 / finds.max(1) as f32
            };
            let bar = ProgressBar::new(done)
                .desired_height(5.0)
                .fill(ACCENT)
                .desired_width(ui.available_width() - 86.0);
            ui.visuals_mut().extreme_bg_color = theme::HOVERED;
            ui.add(bar)
                .accessible_name("Progress")
                .on_hover_text(format!("Rejected so far: {}.", search.tally()));
            if text_button(ui, Icon::X, "Cancel", false)
                .on_hover_text("Stops the search. Its finds stay.")
                .clicked()
            {
                hunt.cancel();
            }
        });
    }
    note(ui, state);
}

fn tile(ui: &mut Ui, rect: Rect, hunt: &Hunt, find: &Find, title: &str) -> Option<Choice> {
    if !ui.is_rect_visible(rect) {
        return None;
    }
    let (name, picture) = (format!("Find {}", find.number()), hunt.pictures.get(&find.number()));
    let card = card(ui, rect, &name, picture.map(SizedTexture::from_handle), name == title)
        .on_hover_ui(|ui| {
            ui.label(format!("Score {}", short(find.score())));
            let formulas = hunt
                .search
                .iter()
                .flat_map(|search| &search.settings().axes)
                .map(|axis| &axis.formula);
            for metric in formulas.flat_map(|formula| formula.names()) {
                ui.weak(format!("{} {}", label_of(metric), short(find.readings().get(metric))));
            }
            match find.held() {
                None => ui.weak("Not yet confirmed."),
                Some(true) => ui.weak("It held on fresh seeds."),
                Some(false) => {
                    ui.colored_label(WARM, format!("It did not hold: {}", find.faults()))
                }
            };
        });
    if let Some(held) = find.held() {
        let (icon, colour) =
            if held { (Icon::Check, theme::GOOD) } else { (Icon::TriangleAlert, WARM) };
        ui.painter().text(
            rect.right_bottom() - vec2(2.0, 3.0),
            Align2::RIGHT_BOTTOM,
            icon.unicode(),
            theme::icon_font(12.0),
            colour,
        );
    }
    if ui.rect_contains_pointer(rect) {
        let corner = Align2::RIGHT_TOP.align_size_within_rect(Vec2::splat(30.0), rect.shrink(4.0));
        ui.painter().rect_filled(corner, 7, PANEL.gamma_multiply(0.9));
        let mut corner = ui.new_child(UiBuilder::new().id_salt(find.number()).max_rect(corner));
        let more = icon_button(&mut corner, Icon::Sparkles, &format!("More like {name}"), false);
        if more.on_hover_text("More like this: searches close to this find.").clicked() {
            return Some(Choice::MoreLike(find.scene().clone().into()));
        }
    }
    card.clicked().then(|| {
        Choice::Open(Opening { title: name, ..Source::from(find.scene().clone()).into() }.into())
    })
}
