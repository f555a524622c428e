//! What each command does.

use std::num::NonZeroU64;
use std::ops::ControlFlow;
use std::time::Duration;

use rotifer_scene::Assignment;

use super::keep::keep;
use super::pacer::Pacer;
use super::timeline::Timeline;
use super::worker::{Recording, Worker};
use super::{Command, Event};
use crate::{Error, Film, Format, Simulation};

const SPEEDS: [f64; 2] = [1e-3, 1e4];
/// A seek that a command interrupts has this long to arrive.
const GRACE: Duration = Duration::from_millis(200);

impl<T: Send> Worker<'_, T> {
    pub(super) fn obey(&mut self, command: Command) -> ControlFlow<()> {
        match command {
            Command::Discard => {
                self.stop_recording();
                return ControlFlow::Break(());
            }
            Command::Close => {
                self.stop_recording();
                let Err(error) = self.keep(|_, _| true) else {
                    self.recovery.update(&[]);
                    return ControlFlow::Break(());
                };
                self.options.is_playing = false;
                self.outbox.tell(Event::NotClosed(error));
            }
            command => match self.carry_out(command) {
                Ok(()) => {}
                Err(error @ Error::GpuLost { .. }) => self.halt(error),
                Err(error) => self.outbox.tell(Event::Failed(error)),
            },
        }
        ControlFlow::Continue(())
    }

    fn carry_out(&mut self, command: Command) -> Result<(), Error> {
        if matches!(
            command,
            Command::Edit { .. }
                | Command::Undo(_)
                | Command::Redo(_)
                | Command::Restart(_)
                | Command::Choose(_)
                | Command::Save(..)
        ) {
            self.recovery.schedule();
        }
        match command {
            Command::Play(is_playing) => {
                self.options.is_playing = is_playing;
                self.pacer = Pacer::new(self.pacer.speed);
                if !is_playing {
                    self.cut_seek_short();
                }
                self.touch();
            }
            Command::Speed(speed) if speed.is_nan() => {}
            Command::Speed(speed) => self.pacer = Pacer::new(speed.clamp(SPEEDS[0], SPEEDS[1])),
            Command::Step(steps) => {
                self.options.is_playing = false;
                self.seek(self.goal.unwrap_or(self.step()).saturating_add_signed(steps));
            }
            Command::Seek(step) => {
                self.options.is_playing = false;
                self.seek(step);
            }
            Command::Edit { side, edit, gesture } => {
                self.touch();
                self.keep_future(side)?;
                self.side(side).edit(edit, gesture)?;
            }
            Command::Undo(side) => self.travel(side, Timeline::undo)?,
            Command::Redo(side) => {
                self.pursue_goal(Duration::MAX);
                if self.side(side).can_redo() {
                    self.keep_future(side)?;
                }
                self.travel(side, Timeline::redo)?;
            }
            Command::Restart(changes) => self.restart(&changes)?,
            Command::Style(style) => {
                self.sides.iter_mut().try_for_each(|side| side.now.set_style(style.clone()))?;
            }
            Command::Fork if self.sides.len() > 1 => {}
            Command::Fork => {
                self.side(0).branch += 1;
                self.sides.push(self.sides[0].clone());
                self.touch();
            }
            Command::Choose(chosen) => {
                let chosen = chosen.min(self.sides.len() - 1);
                self.side(chosen).branch += 1;
                self.keep(|index, _| index != chosen)?;
                match &mut self.recording {
                    Some(recording) if recording.side == chosen => recording.side = 0,
                    _ => self.stop_recording(),
                }
                self.sides = vec![self.sides.swap_remove(chosen)];
                self.touch();
            }
            Command::Backend(backend) => {
                self.options.backend = backend;
                self.end_seek();
                self.choose_backend();
            }
            Command::Save(side, target) => {
                self.pursue_goal(Duration::MAX);
                let side = self.side(side);
                side.now.save(&target, None)?;
                side.is_unsaved &= !matches!(
                    Format::of(target.path())?,
                    Format::Snapshot | Format::Scene | Format::Png
                );
                self.outbox.tell(Event::Written(target.path().into()));
            }
            Command::Record { side, target, size, every } => {
                self.stop_recording();
                let (path, side) = (target.path().into(), side.min(self.sides.len() - 1));
                let film = Film::start(target, size, &self.side(side).now)?;
                let every = NonZeroU64::new(every.min(u32::MAX.into())).unwrap_or(NonZeroU64::MIN);
                self.recording = Some(Recording { film, path, side, every, frames: 0 });
                self.add_to_film();
            }
            Command::StopRecording => self.stop_recording(),
            Command::Visit(side, visitor) => {
                let side = self.side(side);
                visitor(&side.now, side.fresh_scene());
            }
            Command::Close | Command::Discard => unreachable!("`obey` takes these"),
        }
        Ok(())
    }

    /// Makes a seek end as soon as the sides are level.
    fn cut_seek_short(&mut self) {
        self.goal = self.goal.and(self.sides.iter().map(|side| side.now.step()).max());
    }

    /// Finishes a short seek, and stops a long one where it is.
    fn end_seek(&mut self) {
        self.pursue_goal(GRACE);
        self.cut_seek_short();
        self.pursue_goal(Duration::MAX);
    }

    /// A side, once any seek has ended. After a fork has ended, both are the one left.
    fn side(&mut self, index: usize) -> &mut Timeline {
        self.end_seek();
        let last = self.sides.len() - 1;
        &mut self.sides[index.min(last)]
    }

    fn touch(&mut self) {
        if std::mem::take(&mut self.is_settled) {
            self.pacer = Pacer::new(self.pacer.speed);
        }
        self.changes += 1;
    }

    fn travel(
        &mut self,
        side: usize,
        how: fn(&mut Timeline) -> Result<u64, Error>,
    ) -> Result<(), Error> {
        self.touch();
        self.pursue_goal(Duration::MAX);
        let step = how(self.side(side))?;
        self.seek(step);
        Ok(())
    }

    fn restart(&mut self, changes: &[Assignment]) -> Result<(), Error> {
        let start = |side: &Timeline| {
            Ok(side.restarted(Simulation::new(side.fresh_scene().with(changes)?)?))
        };
        let sides = self.sides.iter().map(start).collect::<Result<_, Error>>()?;
        self.keep(|_, side| !changes.is_empty() || side.has_strokes() || side.has_later_edits())?;
        (self.sides, self.goal, self.pacer) = (sides, None, Pacer::new(self.pacer.speed));
        self.touch();
        self.choose_backend();
        Ok(())
    }

    /// Keeps a side if an edit now would do away with later ones.
    fn keep_future(&mut self, side: usize) -> Result<(), Error> {
        self.end_seek();
        let edited = side.min(self.sides.len() - 1);
        self.keep(|index, side| {
            index == edited && side.now.step() < side.end && side.has_later_edits()
        })
    }

    /// Writes each side that is about to be lost to a file, unless it is in one.
    fn keep(&mut self, is_lost: impl Fn(usize, &Timeline) -> bool) -> Result<(), Error> {
        let Some(folder) = &self.options.keep_in else { return Ok(()) };
        for (index, side) in self.sides.iter_mut().enumerate() {
            if side.is_unsaved && is_lost(index, side) {
                // If the GPU has gone, this goes back to the last state that the CPU had.
                _ = side.now.fetch();
                self.outbox.tell(Event::Kept(keep(&side.now, folder)?));
                side.is_unsaved = false;
            }
        }
        Ok(())
    }

    pub(super) fn add_to_film(&mut self) {
        let Some(recording) = &mut self.recording else { return };
        recording.frames += 1;
        if !recording.film.add(&self.sides[recording.side].now) {
            self.stop_recording();
        }
    }

    fn stop_recording(&mut self) {
        if let Some(Recording { film, path, .. }) = self.recording.take() {
            self.outbox.tell(film.finish().map_or_else(Event::Failed, |()| Event::Written(path)));
        }
    }
}
