//! Opening, writing and closing, and the news of them from other threads.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use eframe::egui::{Context, ViewportCommand};
use rotifer_render::Painter;
use rotifer_scene::{Assignment, Registry, System, is_share_code, parse_matrix};
use rotifer_sim::live::{Command, Event, unused_path};
use rotifer_sim::{Error, Format, Source, Target};

use super::Viewer;
use crate::action::Action;
use crate::mail::Letter;
use crate::opening::Opening;
use crate::panels::dialog::{Answer, Dialog, Purpose};
use crate::settings::is_valid_window_size;
use crate::stage::{FORMAT, Tool};
use crate::toasts::Offer;

impl Viewer {
    /// Hears from other threads, and sees to closing. Call it before [`ui`](Self::ui), and also while
    /// the window is hidden.
    pub fn logic(&mut self, context: &Context) {
        self.discover.hunt.iter_mut().for_each(|hunt| hunt.collect(context));
        self.writers.retain(|writer| !writer.is_finished());
        while let Ok(letter) = self.inbox.try_recv() {
            self.receive(letter, context);
        }
        if context.input(|input| input.viewport().close_requested()) {
            self.is_quitting = true;
            self.worlds.close_all();
            if self.worlds.is_keeping() {
                context.send_viewport_cmd(ViewportCommand::CancelClose);
            }
        }
        self.hear_worlds();
        if self.is_quitting && !self.worlds.is_keeping() {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
        // Wayland gives no `inner_rect`, since a window cannot know its position there.
        let size = (context.content_rect().size() * context.zoom_factor()).into();
        let is_maximized = context.input(|input| input.viewport().maximized == Some(true));
        if is_valid_window_size(size) && !is_maximized && !self.is_bare {
            (self.settings.window, self.stored.window) = (size, size);
        }
        if self.settings != self.stored {
            self.store_settings();
        }
    }

    /// Closes every world, and waits until each that was edited is in a file. Gives the problems.
    pub fn finish(&mut self) -> Vec<String> {
        self.worlds.close_all();
        let mut problems = Vec::new();
        while self.worlds.is_keeping() {
            std::thread::sleep(std::time::Duration::from_millis(5));
            problems.extend(self.hear_worlds());
        }
        self.writers.drain(..).for_each(|writer| _ = writer.join());
        self.store_settings();
        problems
    }

    /// The world in hand as something to open, for a new viewer to go on with.
    pub(crate) fn rescue(&mut self) -> Option<Opening> {
        let current = self.worlds.current.as_ref()?;
        let (title, mut bytes) = (current.title.clone(), Vec::new());
        let mut world = self.world(current.side)?;
        // If the GPU has gone, this goes back to the last state that the CPU had.
        _ = world.use_cpu();
        world.write_snapshot(&mut bytes).ok()?;
        let source =
            Source::from_saved(bytes, Path::new(&title), &[], &self.setup.registry).ok()?;
        Some(Opening { title, ..source.into() })
    }

    fn store_settings(&mut self) {
        self.stored = self.settings.clone();
        if let Err(problem) = self.settings.store(&self.setup.home) {
            self.warn(format_args!("The settings cannot be stored: {problem}"));
        }
    }

    /// Gives what went wrong.
    fn hear_worlds(&mut self) -> Vec<String> {
        let mut problems = Vec::new();
        for event in self.worlds.events() {
            match event {
                Event::Failed(error) => {
                    self.warn(&error);
                    problems.push(error.to_string());
                }
                Event::Written(path) => self.written(&path),
                Event::Kept(path) => {
                    self.settings.remember(&path);
                    let name = path.file_name().unwrap_or_default().display();
                    self.toasts.say(
                        format_args!("Your edited world is kept as {name}."),
                        Some(Offer::Reopen(path.clone())),
                    );
                }
                Event::NotClosed(error) => {
                    self.is_quitting = false;
                    self.stage.canvas.iter_mut().for_each(crate::stage::Canvas::forget);
                    let problem = format!(
                        "This edited world cannot be kept, so it stays open. Save it elsewhere. {error}"
                    );
                    self.toasts.warn(problem, Some(Offer::Discard));
                    problems.push(format!("an edited world could not be kept: {error}"));
                }
                Event::Closed => {}
            }
        }
        problems
    }

    fn receive(&mut self, letter: Letter, context: &Context) {
        match letter {
            Letter::Read(request, _) if request != self.request.0 || self.is_quitting => {}
            Letter::Read(_, outcome) => {
                self.request.1 = false;
                match outcome {
                    Ok(opening) => self.open(*opening),
                    Err(problem) => self.warn(problem),
                }
            }
            Letter::Copy(text, said) => {
                context.copy_text(text);
                self.toasts.say(said, None);
            }
            Letter::Clip(clip) => {
                (self.stage.tools.clip, self.stage.tools.tool) = (Some(*clip), Tool::Drop);
                self.toasts
                    .say("Cut out. Click to drop it here, or open another world first.", None);
            }
            Letter::Browsed(path) => {
                if let Some(answer) = self.dialog.as_mut().and_then(|dialog| dialog.browsed(&path))
                {
                    self.answer(answer);
                }
            }
            Letter::Written(path) => self.written(&path),
            Letter::Problem(problem) => self.warn(problem),
        }
    }

    fn written(&mut self, path: &Path) {
        if Format::of(path).is_ok_and(|format| !format.is_recording()) {
            self.settings.remember(path);
        }
        let folder =
            std::path::absolute(path).ok().and_then(|path| Some(path.parent()?.to_str()?.into()));
        self.settings.folder = folder;
        self.toasts.say(format_args!("Saved {}", path.display()), None);
    }

    pub(super) fn read(&mut self, source: PathBuf, pick: Option<String>) {
        self.read_with(move |registry| Opening::open(&source, pick.as_deref(), &[], registry));
    }

    fn read_with(
        &mut self,
        read: impl FnOnce(&Registry) -> Result<Opening, Error> + Send + 'static,
    ) {
        self.request = (self.request.0 + 1, true);
        let (request, registry) = (self.request.0, self.setup.registry.clone());
        self.mail.spawn(move |mail| {
            mail.post(Letter::Read(
                request,
                read(&registry).map(Box::new).map_err(|error| error.to_string()),
            ));
        });
    }

    /// A matrix goes into the world on show, if that has one. Anything else opens as a world.
    pub(super) fn paste(&mut self, text: String) {
        let is_table = !is_share_code(&text) && !text.contains(['{', '=']);
        if let Some(world) = &mut self.worlds.current
            && let System::Particles(scene) = &*world.system()
            && let Some(matrix) = is_table.then(|| parse_matrix(&text).ok()).flatten()
        {
            let is_live = matrix.species() == scene.rules.species();
            let outcome = Assignment::new("rules.matrix", matrix).and_then(|change| {
                if is_live {
                    return world.set(vec![change]);
                }
                world.send(Command::Restart(vec![change]));
                Ok(())
            });
            return outcome.unwrap_or_else(|problem| self.warn(problem));
        }
        self.read_with(move |registry| Opening::from_text(&text, registry));
    }

    pub(super) fn ask_where(&mut self, action: Action) {
        let Some(world) = &mut self.worlds.current else { return };
        let (purpose, extension) = match action {
            Action::Record if world.frame.recorded.is_some() => {
                return world.send(Command::StopRecording);
            }
            Action::Record => {
                let every = if matches!(*world.system(), System::Field(_)) { 4.0 } else { 2.0 };
                (Purpose::Record { corner: world.shown().sight.corner, side: 640.0, every }, "gif")
            }
            _ => (Purpose::Save, "rotifer"),
        };
        self.dialog = Some(Dialog::new(
            purpose,
            &unused_path(&self.settings.folder(), &world.title.to_lowercase(), extension),
        ));
    }

    pub(super) fn answer(&mut self, answer: Answer) {
        self.dialog = None;
        let side = self.worlds.current.as_ref().map_or(0, |world| world.side);
        match answer {
            Answer::Cancel => {}
            Answer::Open(text) => {
                self.read_with(move |registry| Opening::from_text(&text, registry));
            }
            Answer::Save(target) => self.send(Command::Save(side, target)),
            Answer::Record { target, size, every } => {
                self.send(Command::Record { side, target, size: Some(size), every });
                self.send(Command::Play(true));
            }
        }
    }

    /// Writes what the side in hand shows, without what is drawn over it.
    pub(super) fn screenshot(&mut self) {
        let uploader = self.uploader();
        let Some(world) = &mut self.worlds.current else { return };
        let Some(camera) = self.stage.lenses.get(world.side).map(|lens| lens.camera.clone()) else {
            return;
        };
        let graphics = self.stage.canvas.as_ref().map(|canvas| canvas.graphics.clone());
        let (folder, name, (copies, copy)) =
            (self.settings.folder(), world.title.to_lowercase(), mpsc::channel());
        world.visit(move |world, _| _ = copies.send(world.clone()));
        let earlier = std::mem::take(&mut self.writers);
        self.writers.push(self.mail.spawn(move |mail| {
            let Ok(world) = copy.recv() else { return };
            let image = graphics.zip(uploader).and_then(|(graphics, mut uploader)| {
                let drawing = uploader.draw(&world)?;
                let mut painter = Painter::new(&graphics.device, &graphics.queue, FORMAT);
                painter.picture(&drawing.subject, &camera, &world.scene().picture).ok()
            });
            let image = image.unwrap_or_else(|| world.draw(&camera));
            // One at a time, so that two never choose the same name.
            earlier.into_iter().for_each(|writer| _ = writer.join());
            let path = unused_path(&folder, &name, "png");
            let written = Target::new(&path)
                .and_then(|target| target.write(|file| world.write_picture(&image, file)));
            mail.post_outcome(written.map(|()| Letter::Written(path)));
        }));
    }
}
