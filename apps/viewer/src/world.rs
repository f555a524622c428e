//! The UI's end of one live world.

use std::sync::{Arc, PoisonError};

use rotifer_render::{Style, Viewpoint};
use rotifer_scene::{Assignment, Edit, Error, Scene, System};
use rotifer_sim::Simulation;
use rotifer_sim::live::{Command, Driver, Frame, Options, Pace, Pick, Side, Uploader};

use crate::mail::Mail;
use crate::opening::Opening;
use crate::sight::{Picks, Sight, observer};

/// A world that has not yet shown a frame.
pub(crate) struct Starting {
    pub(crate) driver: Driver<Sight>,
    pub(crate) title: String,
    picks: Picks,
    is_playing: bool,
}

impl Starting {
    pub(crate) fn new(
        opening: Opening,
        options: Options,
        uploader: Option<Uploader>,
        mail: &Mail,
    ) -> Self {
        let (picks, mail, is_playing) = (Picks::default(), mail.clone(), options.is_playing);
        let driver =
            Driver::start(opening.source, options, observer(uploader, picks.clone()), move || {
                mail.wake();
            });
        Self { driver, title: opening.title, picks, is_playing }
    }

    pub(crate) fn started(self, frame: Frame<Sight>) -> World {
        let Self { driver, title, picks, is_playing } = self;
        World {
            style: frame.sides[0].scene.picture.clone(),
            viewpoint: Viewpoint::whole(frame.sides[0].sight.corner),
            driver,
            title,
            picks,
            is_playing,
            frame,
            frames: 0,
            side: 0,
            gesture: 0,
            is_following: false,
            has_something_to_lose: false,
            expected: [None, None],
        }
    }
}

pub(crate) struct World {
    pub(crate) driver: Driver<Sight>,
    pub(crate) title: String,
    pub(crate) frame: Frame<Sight>,
    /// Counts the frames taken.
    pub(crate) frames: u64,
    /// The side that panels show and edit.
    pub(crate) side: usize,
    /// Edits are undone together while this stays the same.
    pub(crate) gesture: u64,
    pub(crate) style: Style,
    pub(crate) viewpoint: Viewpoint,
    pub(crate) is_following: bool,
    pub(crate) is_playing: bool,
    /// Whether it has ever been told to do something that closing it must wait for.
    pub(crate) has_something_to_lose: bool,
    picks: Picks,
    /// The rules as they will be once the driver has caught up, so that controls never wait for a step.
    expected: [Option<Arc<System>>; 2],
}

impl World {
    /// Takes the next frame, if there is one.
    pub(crate) fn refresh(&mut self) -> bool {
        let Some(frame) = self.driver.take_frame() else { return false };
        if frame.sides[0].sight.corner != self.frame.sides[0].sight.corner {
            self.viewpoint = Viewpoint::whole(frame.sides[0].sight.corner);
        }
        if frame.sides.len() != self.frame.sides.len() {
            self.side = frame.sides.len() - 1;
        }
        (self.frame, self.frames) = (frame, self.frames + 1);
        if self.driver.has_obeyed() {
            self.expected = [None, None];
            match self.frame.pace {
                Pace::Seeking(_) => {}
                pace => self.is_playing = pace != Pace::Paused,
            }
        }
        true
    }

    pub(crate) fn shown(&self) -> &Side<Sight> {
        &self.frame.sides[self.side]
    }

    pub(crate) fn is_forked(&self) -> bool {
        self.frame.sides.len() > 1
    }

    /// Whether time passes, or soon will.
    pub(crate) fn is_moving(&self) -> bool {
        self.is_playing && (self.frame.pace != Pace::Settled || !self.driver.has_obeyed())
    }

    pub(crate) fn system_of(&self, side: usize) -> Arc<System> {
        self.expected[side].as_ref().unwrap_or(&self.frame.sides[side].system).clone()
    }

    pub(crate) fn system(&self) -> Arc<System> {
        self.system_of(self.side)
    }

    pub(crate) fn send(&mut self, command: Command) {
        self.has_something_to_lose |= matches!(
            command,
            Command::Edit { .. } | Command::Restart(_) | Command::Save(..) | Command::Record { .. }
        );
        match command {
            Command::Play(is_playing) => self.is_playing = is_playing,
            Command::Step(_) | Command::Seek(_) => self.is_playing = false,
            Command::Restart(_) => self.unpick(),
            Command::Fork | Command::Choose(_) => {
                let side = if let Command::Choose(side) = command { side.min(1) } else { 0 };
                let (picks, expected) = (self.picks.clone(), self.expected[side].take());
                self.expected = [expected.clone(), expected];
                self.visit(move |_, _| {
                    let mut picks = picks.lock().unwrap_or_else(PoisonError::into_inner);
                    *picks = [picks[side]; 2];
                });
            }
            _ => {}
        }
        self.driver.send(command);
    }

    pub(crate) fn edit(&mut self, edit: Edit) {
        self.send(Command::Edit { side: self.side, edit, gesture: self.gesture });
    }

    /// Changes the rules of the running world.
    pub(crate) fn set(&mut self, changes: Vec<Assignment>) -> Result<(), Error> {
        let system = self.system().with(&changes, &self.shown().scene)?;
        // A slider that is held still gives its value again in every frame.
        if system != *self.system() {
            self.expected[self.side] = Some(system.into());
            self.edit(Edit::Set(changes));
        }
        Ok(())
    }

    pub(crate) fn set_style(&mut self, style: Style) {
        if style != self.style && style.check().is_ok() {
            self.style = style.clone();
            self.send(Command::Style(style));
        }
    }

    /// Shows the side in hand, and the scene that would restart it, to `visitor` on the driver's thread.
    pub(crate) fn visit(&mut self, visitor: impl FnOnce(&Simulation, Scene) + Send + 'static) {
        self.driver.send(Command::Visit(self.side, Box::new(visitor)));
    }

    pub(crate) fn unpick(&mut self) {
        self.is_following = false;
        self.pick_by(|_| None);
    }

    /// Picks what `find` finds, on both sides.
    pub(crate) fn pick_by(
        &mut self,
        find: impl FnOnce(&Simulation) -> Option<Pick> + Send + 'static,
    ) {
        let picks = self.picks.clone();
        self.visit(move |world, _| {
            let found = find(world);
            *picks.lock().unwrap_or_else(PoisonError::into_inner) = [found; 2];
        });
    }
}
