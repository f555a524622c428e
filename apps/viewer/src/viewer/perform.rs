//! What keys and actions do.

use eframe::egui::{Context, Event, Key, Modifiers, Rect, ViewportCommand};
use rotifer_render::Viewpoint;
use rotifer_scene::{Assignment, System};
use rotifer_sim::live::{Command, random_rules};

use super::Viewer;
use crate::action::Action;
use crate::mail::Letter;
use crate::panels::bars::Tab;
use crate::panels::dialog::{Dialog, Purpose};
use crate::panels::rules::fresh_seed;
use crate::panels::{help, transport::SPEEDS};
use crate::stage::{Tool, tool_keys};
use crate::toasts::Offer;

impl Viewer {
    pub(super) fn listen(&mut self, context: &Context) {
        let (is_new_gesture, dropped) = context.input(|input| {
            let is_key = |event: &Event| {
                matches!(event, Event::Key { pressed: true, repeat: false, .. } | Event::Paste(_))
            };
            (
                input.pointer.any_pressed() || input.events.iter().any(is_key),
                input.raw.dropped_files.last().cloned(),
            )
        });
        if let Some(world) = &mut self.worlds.current {
            world.gesture += u64::from(is_new_gesture);
        }
        if let Some(file) = dropped {
            self.read(file.path().into(), None);
        }
        if self.dialog.is_some() || context.egui_wants_keyboard_input() {
            return;
        }
        self.actions.0.extend(Action::pressed(context));
        if let Some(system) = self.system() {
            tool_keys(context, &mut self.stage.tools, &system);
        }
        let pasted =
            |event: &Event| if let Event::Paste(text) = event { Some(text.clone()) } else { None };
        if let Some(text) = context.input(|input| input.events.iter().find_map(pasted)) {
            self.paste(text);
        }
        let is_free = !self.is_helping && !eframe::egui::Popup::is_any_open(context);
        if is_free && context.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape)) {
            match &mut self.worlds.current {
                _ if self.is_bare => self.actions.0.push(Action::FullScreen),
                Some(world) if world.shown().sight.probe.is_some() => world.unpick(),
                _ => self.stage.tools.tool = Tool::Look,
            }
        }
    }

    pub(super) fn overlays(&mut self, context: &Context, stage: Rect) {
        match self.toasts.show(context, stage) {
            Some(Offer::Reopen(path)) => self.read(path, None),
            Some(Offer::Discard) => self.send(Command::Discard),
            None => {}
        }
        self.is_helping = self.is_helping && help::show(context);
        if let Some(answer) =
            self.dialog.as_mut().and_then(|dialog| dialog.show(context, &self.mail))
        {
            self.answer(answer);
        }
    }

    pub(super) fn perform(&mut self, action: Action, context: &Context) {
        match action {
            Action::Help => self.is_helping ^= true,
            Action::Readouts => self.settings.readouts ^= true,
            Action::Gallery => {
                self.tab = if self.tab == Tab::Worlds { Tab::Rules } else { Tab::Worlds }
            }
            Action::Open => self.dialog = Some(Dialog::new(Purpose::Open, "".as_ref())),
            Action::OpenKept => {
                self.dialog = Some(Dialog::new(Purpose::Open, &self.kept_folder().join("")));
            }
            Action::Paste => context.send_viewport_cmd(ViewportCommand::RequestPaste),
            Action::FullScreen => {
                self.is_bare ^= true;
                context.send_viewport_cmd(ViewportCommand::Fullscreen(self.is_bare));
                if self.is_bare {
                    self.toasts.say("Escape brings the panels back.", None);
                }
            }
            Action::Slower | Action::Faster => {
                self.speed = (self.speed * if action == Action::Faster { 2.0 } else { 0.5 })
                    .clamp(SPEEDS[0], SPEEDS[1]);
                self.send(Command::Speed(self.speed));
            }
            Action::Save | Action::Record => self.ask_where(action),
            Action::Screenshot => self.screenshot(),
            _ => {
                if let Err(problem) = self.act_on_world(action) {
                    self.warn(problem);
                }
            }
        }
    }

    fn act_on_world(&mut self, action: Action) -> Result<(), rotifer_scene::Error> {
        let Some(world) = &mut self.worlds.current else { return Ok(()) };
        match action {
            Action::Play => world.send(Command::Play(!world.is_moving())),
            Action::Step => world.send(Command::Step(1)),
            Action::StepBack => world.send(Command::Step(-1)),
            Action::Rewind => world.send(Command::Seek(0)),
            Action::Reset => world.send(Command::Restart(Vec::new())),
            Action::NewSeed => {
                world.send(Command::Restart(vec![Assignment::new("seed", fresh_seed())?]));
            }
            Action::NewRules => {
                world.set(random_rules(&world.system(), self.rules.generator(), fresh_seed())?)?;
            }
            Action::Undo => world.send(Command::Undo(world.side)),
            Action::Redo => world.send(Command::Redo(world.side)),
            Action::Fork if world.is_forked() => world.send(Command::Choose(world.side)),
            Action::Fork => {
                world.send(Command::Fork);
                self.tab = Tab::Rules;
            }
            Action::Fit => {
                (world.viewpoint, world.is_following) =
                    (Viewpoint::whole(world.shown().sight.corner), false);
            }
            Action::Follow => {
                world.is_following ^= true;
                let lens = self.stage.lenses.get(world.side).cloned();
                if let Some(lens) =
                    lens.filter(|_| world.is_following && world.shown().sight.probe.is_none())
                {
                    world.pick_by(move |world| lens.pick_any(world.view()));
                }
            }
            Action::CopyCode | Action::CopyReplay => {
                let mail = self.mail.clone();
                world.visit(move |world, fresh| {
                    let (scene, what) = match action {
                        Action::CopyCode => (&fresh, "this world's start and its present rules"),
                        _ => (world.scene(), "this world with every edit"),
                    };
                    let said = |code: String| {
                        format!("Copied a code of {} characters for {what}.", code.len())
                    };
                    mail.post_outcome(
                        scene.share_code().map(|code| Letter::Copy(code.clone(), said(code))),
                    );
                });
            }
            Action::CopyMatrix => {
                let System::Particles(scene) = &*world.system() else { return Ok(()) };
                let line = |row: &[f32]| {
                    row.iter().map(f32::to_string).collect::<Vec<_>>().join("\t") + "\n"
                };
                self.mail.post(Letter::Copy(
                    scene.rules.matrix.rows().map(line).collect(),
                    "Copied the matrix.".into(),
                ));
            }
            _ => {}
        }
        Ok(())
    }
}
