//! The viewer as a whole, with no window: what it holds, and where each panel goes.

mod files;
mod perform;

use std::path::PathBuf;
use std::sync::mpsc::Receiver;
use std::thread::JoinHandle;

use eframe::egui::util::History;
use eframe::egui::{self, CentralPanel, Color32, Frame, Margin, Panel, ScrollArea, Ui};
use eframe::egui_wgpu::RenderState;
use rotifer_render::{Palette, Style};
use rotifer_scene::{Registry, System};
use rotifer_sim::live::{Backend, Command, Options, Pace, Probe, Uploader, kinds};
use rotifer_sim::{Gpu, Simulation};

use crate::action::Actions;
use crate::mail::{Letter, Mail};
use crate::opening::Opening;
use crate::panels::bars::{self, Tab};
use crate::panels::dialog::Dialog;
use crate::panels::discover::Discover;
use crate::panels::gallery::Gallery;
use crate::panels::rules::Rules;
use crate::panels::{look, readouts, transport};
use crate::settings::Settings;
use crate::stage::{Canvas, Lens, Stage, Tools, species_colours};
use crate::theme;
use crate::thumbnails::Thumbnails;
use crate::toasts::{Offer, Toasts};
use crate::world::Starting;
use crate::worlds::Worlds;

/// What a [`Viewer`] starts with.
#[derive(Clone, Debug)]
pub struct Setup {
    /// The laws that scenes can name, and that the panels offer.
    pub registry: Registry,
    /// The folder of its settings, and of the edited worlds that it keeps.
    pub home: PathBuf,
    /// Whether to reduce motion, whatever the settings say.
    pub reduced_motion: bool,
    /// The back end, in place of the one in the settings.
    pub backend: Option<Backend>,
}

/// The whole user interface.
pub struct Viewer {
    setup: Setup,
    settings: Settings,
    /// The settings as their file has them.
    stored: Settings,
    gpu: Option<Gpu>,
    worlds: Worlds,
    stage: Stage,
    tab: Tab,
    rules: Rules,
    gallery: Gallery,
    discover: Discover,
    thumbnails: Thumbnails,
    toasts: Toasts,
    dialog: Option<Dialog>,
    is_helping: bool,
    is_bare: bool,
    is_quitting: bool,
    /// While this is set it takes no frames, so the world soon stands still.
    pub(crate) is_held: bool,
    speed: f64,
    /// When the last second's frames were taken.
    frames: History<()>,
    /// The colour of each species, and what it was worked out from.
    colours: (Option<(&'static str, usize, Style)>, Vec<Color32>),
    actions: Actions,
    mail: Mail,
    inbox: Receiver<Letter>,
    /// The number of the source that was asked for last, and whether it is still being read.
    request: (u64, bool),
    writers: Vec<JoinHandle<()>>,
}

impl Viewer {
    /// A viewer that opens on `first`. With no `graphics` everything works, but the world is not drawn.
    pub fn new(
        context: &egui::Context,
        graphics: Option<RenderState>,
        gpu: Option<Gpu>,
        setup: Setup,
        first: Opening,
    ) -> Self {
        let (settings, (mail, inbox)) = (Settings::load(&setup.home), Mail::new(context));
        theme::install(context, setup.reduced_motion || settings.reduced_motion);
        // Typing must end before a press turns its field to another cell, kernel or side.
        context.options_mut(|options| {
            options.input_options.surrender_focus_on = egui::SurrenderFocusOn::Presses;
        });
        let mut viewer = Self {
            thumbnails: Thumbnails::new(setup.home.join("thumbnails"), &setup.registry, &mail),
            setup,
            stored: settings.clone(),
            settings,
            gpu,
            worlds: Worlds::default(),
            stage: Stage {
                canvas: graphics.map(Canvas::new),
                tools: Tools::default(),
                lenses: Vec::new(),
            },
            tab: Tab::default(),
            rules: Rules::default(),
            gallery: Gallery::default(),
            discover: Discover::default(),
            toasts: Toasts::default(),
            dialog: None,
            is_helping: false,
            is_bare: false,
            is_quitting: false,
            is_held: false,
            speed: 1.0,
            frames: History::new(2..300, 1.0),
            colours: (None, Vec::new()),
            actions: Actions::default(),
            mail,
            inbox,
            request: (0, false),
            writers: Vec::new(),
        };
        viewer.open(first);
        viewer
    }

    /// Starts a world. The present one stays on show until then, and is kept if it was edited.
    pub fn open(&mut self, opening: Opening) {
        if let Some(path) = &opening.path {
            self.settings.remember(path);
        }
        if let Some(catalogue) = opening.path.clone().zip(opening.catalogue.clone()) {
            (self.gallery.catalogue, self.tab) = (Some(catalogue), Tab::Worlds);
        }
        if let Some(notice) = opening.source.create_notice() {
            self.toasts.say(notice, None);
        }
        let is_still = self.setup.reduced_motion || self.settings.reduced_motion;
        let options = Options {
            is_playing: !is_still,
            is_grown: is_still,
            speed: self.speed,
            keep_in: Some(self.kept_folder()),
            gpu: self.gpu.clone().filter(|gpu| gpu.loss().is_none()),
            backend: self.setup.backend.unwrap_or(self.settings.backend),
            ..Options::default()
        };
        self.worlds.starting = Some(Starting::new(opening, options, self.uploader(), &self.mail));
    }

    fn kept_folder(&self) -> PathBuf {
        self.setup.home.join("kept")
    }

    fn uploader(&self) -> Option<Uploader> {
        self.stage
            .canvas
            .as_ref()
            .map(|canvas| Uploader::new(&canvas.graphics.device, &canvas.graphics.queue))
    }

    /// Shows a frame. Worlds play only while this is called.
    pub fn ui(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        if context.input(|input| input.viewport().visible()) == Some(false) {
            return;
        }
        self.take_frames(&context);
        self.listen(&context);
        if !self.is_bare {
            self.bars(ui);
            self.side_panels(ui);
        }
        // A software adapter is slow to fill what the picture would only cover.
        let is_covered = self
            .worlds
            .current
            .as_ref()
            .is_some_and(|world| !world.is_forked() && world.shown().sight.drawing.is_some());
        let ground = if is_covered { Frame::NONE } else { Frame::new().fill(theme::VOID) };
        let stage = CentralPanel::no_frame().frame(ground).show(ui, |ui| {
            if let Some(world) = &mut self.worlds.current {
                self.stage.show(
                    ui,
                    world,
                    self.is_bare,
                    &self.colours.1,
                    &mut self.actions,
                    &self.mail,
                );
            }
            ui.max_rect()
        });
        self.overlays(&context, stage.inner);
        for action in std::mem::take(&mut self.actions.0) {
            self.perform(action, &context);
            context.request_repaint();
        }
    }

    fn take_frames(&mut self, context: &egui::Context) {
        self.thumbnails.collect(context);
        let before = self.worlds.current.as_ref().map(|world| world.frame.step);
        let is_new = !self.is_held && self.worlds.refresh();
        let Some(world) = &mut self.worlds.current else { return };
        let system = world.system();
        if is_new {
            self.toasts.withdraw(&Offer::Discard);
            self.stage.canvas.iter_mut().for_each(Canvas::forget);
            self.stage.tools.choose_for(&system);
            if self.settings.safe_colours {
                world.set_style(Style {
                    palette: Palette::Safe,
                    colours: Vec::new(),
                    ..world.style.clone()
                });
            }
        }
        if before != Some(world.frame.step) {
            self.frames.add(context.input(|input| input.time), ());
        }
        let recipe = Some((system.name(), kinds(&system), world.style.clone()));
        if self.colours.0 != recipe {
            self.colours = (recipe, species_colours(&system, &world.style));
        }
    }

    fn bars(&mut self, ui: &mut Ui) {
        let bar = |panel: Panel, height| {
            panel.resizable(false).exact_size(height).frame(theme::panel(Margin::symmetric(12, 0)))
        };
        let opening = self.worlds.starting.as_ref().map(|starting| starting.title.as_str());
        let top = |ui: &mut Ui| {
            bars::top(ui, self.worlds.current.as_ref(), opening, &self.settings, &mut self.actions)
        };
        if let Some(path) = bar(Panel::top("top"), 44.0).show(ui, top).inner {
            self.read(path, None);
        }
        bar(Panel::bottom("transport"), 48.0).show(ui, |ui| {
            let Some(world) = &mut self.worlds.current else { return };
            let before = (self.speed, self.setup.backend.unwrap_or(self.settings.backend));
            let (mut backend, gpu) =
                (before.1, self.gpu.as_ref().filter(|gpu| gpu.loss().is_none()));
            transport::show(ui, world, &mut self.speed, &mut backend, gpu, &mut self.actions);
            if self.speed != before.0 {
                world.send(Command::Speed(self.speed));
            }
            if backend != before.1 {
                (self.setup.backend, self.settings.backend) = (None, backend);
            }
        });
    }

    fn side_panels(&mut self, ui: &mut Ui) {
        let side = |panel: Panel, width| {
            panel.resizable(false).exact_size(width).frame(theme::panel(Margin::ZERO))
        };
        let is_wide = ui.available_width() > 1600.0;
        side(Panel::left("controls"), if is_wide { 344.0 } else { 304.0 }).show(ui, |ui| {
            Frame::new()
                .inner_margin(Margin { bottom: 0, ..Margin::same(12) })
                .show(ui, |ui| bars::tabs(ui, &mut self.tab));
            scrolled(ui, self.tab as usize, 2, |ui| self.tab(ui));
        });
        if let Some(world) = self.worlds.current.as_mut().filter(|_| self.settings.readouts) {
            let fps = self.frames.rate().filter(|_| world.is_moving()).map(f64::from);
            side(Panel::right("readouts"), if is_wide { 268.0 } else { 224.0 }).show(ui, |ui| {
                scrolled(ui, usize::MAX, 12, |ui| {
                    readouts::show(ui, world, fps, &self.colours.1, &mut self.actions);
                });
            });
        }
    }

    fn tab(&mut self, ui: &mut Ui) {
        match (self.tab, &mut self.worlds.current) {
            (Tab::Rules, Some(world)) => {
                if let Err(problem) = self.rules.show(ui, world, &self.colours.1, &mut self.actions)
                {
                    self.toasts.warn(problem, None);
                }
            }
            (Tab::Look, Some(world)) => look::show(ui, world, &mut self.settings),
            (Tab::Discover, Some(world)) => {
                if let Some(find) = self.discover.show(ui, world, &self.mail) {
                    self.open(find);
                }
            }
            (_, None) if self.worlds.starting.is_some() => {}
            (_, world) => {
                let title = world.as_ref().map_or("", |world| &world.title);
                if let Some((source, pick)) = self.gallery.show(ui, title, &mut self.thumbnails) {
                    self.read(source, pick);
                }
            }
        }
    }

    /// Tells the user of a problem.
    pub fn warn(&mut self, problem: impl std::fmt::Display) {
        self.toasts.warn(problem, None);
    }

    /// Whether everything that was asked for has been done and shown. A world may still be playing.
    pub fn has_caught_up(&self) -> bool {
        let is_there = |world: &crate::world::World| {
            let is_seeking = matches!(world.frame.pace, Pace::Seeking(_));
            world.driver.has_obeyed()
                && !is_seeking
                && (world.is_moving() || world.frame.is_measured)
        };
        let is_busy = self.request.1 || self.worlds.is_changing() || !self.writers.is_empty();
        !is_busy && self.worlds.current.as_ref().is_none_or(is_there)
    }

    /// A copy of the world on one side. It waits for the step that is being taken.
    pub fn world(&mut self, side: usize) -> Option<Simulation> {
        let (world, (copies, copy)) = (self.worlds.current.as_mut()?, std::sync::mpsc::channel());
        world.send(Command::Visit(side, Box::new(move |world, _| _ = copies.send(world.clone()))));
        copy.recv().ok()
    }

    /// Sends a command to the world on show, as the controls do.
    pub fn send(&mut self, command: Command) {
        if let Some(world) = &mut self.worlds.current {
            world.send(command);
        }
    }

    /// How each side appears.
    pub fn lenses(&self) -> &[Lens] {
        &self.stage.lenses
    }

    /// What is being inspected.
    pub fn probe(&self) -> Option<&Probe> {
        self.worlds.current.as_ref()?.shown().sight.probe.as_ref()
    }

    fn system(&self) -> Option<std::sync::Arc<System>> {
        Some(self.worlds.current.as_ref()?.system())
    }
}

impl std::fmt::Debug for Viewer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Viewer").field("setup", &self.setup).finish_non_exhaustive()
    }
}

fn scrolled(ui: &mut Ui, name: usize, top: i8, contents: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().id_salt(name).auto_shrink(false).show(ui, |ui| {
        Frame::new().inner_margin(Margin { top, ..Margin::same(12) }).show(ui, contents);
    });
}
