//! The Rules tab, for any system.

use eframe::egui::{Align, Color32, Layout, TextEdit, Ui};
use rotifer_core::Generator;
use rotifer_scene::{Assignment, Error, System};
use rotifer_sim::live::Command;

use super::form::Form;
use super::{field, lenia, particles};
use crate::action::{Action, Actions};
use crate::theme::SIDES;
use crate::widgets::{note, row, segments};
use crate::world::World;

/// What the tab remembers from frame to frame.
#[derive(Default)]
pub(crate) struct Rules {
    particles: particles::State,
    kernel: usize,
    hues: field::Maps,
    /// The seed as far as it has been typed.
    seed: Option<String>,
}

impl Rules {
    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        world: &mut World,
        colours: &[Color32],
        actions: &mut Actions,
    ) -> Result<(), Error> {
        if world.is_forked() {
            let tip = "The panel and the tools change this side of the fork.";
            world.side = segments(ui, world.side, &[(0, "Edit A", tip), (1, "Edit B", tip)])
                .unwrap_or(world.side);
            note(
                ui,
                format!(
                    "Changes go to {} alone, but any that starts the world again (reset, seed, count, size, species, layout) goes to both.",
                    SIDES[world.side].0
                ),
            );
        }
        let (scene, system) = (world.shown().scene.clone(), world.system());
        let other = world.is_forked().then(|| world.system_of(1 - world.side));
        let mut form = Form {
            registry: scene.registry(),
            palette: world.style.palette,
            colours,
            is_waiting: !world.driver.has_obeyed(),
            live: Vec::new(),
            restart: Vec::new(),
        };
        ui.horizontal(|ui| {
            actions.button(ui, Action::NewRules, false);
            actions.button(ui, Action::Reset, false);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                ui.add_enabled_ui(world.shown().can_redo, |ui| {
                    actions.icon(ui, Action::Redo, false);
                });
                ui.add_enabled_ui(!world.shown().marks.is_empty(), |ui| {
                    actions.icon(ui, Action::Undo, false);
                });
            });
        });
        match (&*system, &scene.system) {
            (System::Particles(now), System::Particles(first)) => {
                let other = other.as_deref().and_then(|other| {
                    if let System::Particles(other) = other { Some(other) } else { None }
                });
                self.particles.show(ui, &mut form, now, first, other);
            }
            (System::Lenia(now), System::Lenia(first)) => {
                lenia::show(ui, &mut form, now, first, &mut self.kernel);
            }
            (System::Field(now), _) => field::show(ui, &mut form, now, &mut self.hues),
            _ => {}
        }
        let seed = self.seed(ui, scene.seed, actions)?;
        form.restart.extend(seed);
        let Form { live, restart, .. } = form;
        if !restart.is_empty() {
            world.send(Command::Restart(restart));
        }
        if live.is_empty() { Ok(()) } else { world.set(live) }
    }

    fn seed(
        &mut self,
        ui: &mut Ui,
        seed: u64,
        actions: &mut Actions,
    ) -> Result<Option<Assignment>, Error> {
        const TIP: &str =
            "What all chance follows from. Type another, and the world starts again from it.";
        let mut text = self.seed.take().unwrap_or_else(|| seed.to_string());
        let field = row(ui, "Seed", TIP, |ui| {
            let field = TextEdit::singleline(&mut text)
                .desired_width(ui.available_width() - 36.0)
                .margin([8, 4]);
            let field = ui.add(field).accessible_name("Seed text").on_hover_text(TIP);
            actions.icon(ui, Action::NewSeed, false);
            field
        });
        if field.lost_focus() && !ui.input(|input| input.key_pressed(eframe::egui::Key::Escape)) {
            let typed: u64 = text.trim().parse().map_err(|_| {
                Error::at("seed", format_args!("must be a whole number from 0, but is `{text}`"))
            })?;
            return (typed != seed).then(|| Assignment::new("seed", typed)).transpose();
        }
        self.seed = field.has_focus().then_some(text);
        Ok(None)
    }

    /// What makes the matrix of new rules.
    pub(crate) fn generator(&self) -> Generator {
        Some(self.particles.generator)
            .filter(|&chosen| chosen != Generator::Zero)
            .unwrap_or_default()
    }
}

/// A seed by chance, short enough to read out.
pub(crate) fn fresh_seed() -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ()) % 1_000_000
}
