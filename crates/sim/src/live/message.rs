//! What a [`Driver`](super::Driver) is told, and what it tells.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use rotifer_render::{Size, Style};
use rotifer_scene::{Assignment, Edit, Scene, System};
use serde::{Deserialize, Serialize};

use super::Sample;
use crate::{Error, Simulation, Target};

/// Where a world is to be stepped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    /// On the GPU if it is a real card and the world is large when it starts.
    #[default]
    Auto,
    /// On the CPU.
    Cpu,
    /// On the GPU.
    Gpu,
}

/// Looks at a world, and at the scene that would start it afresh with its present rules.
pub type Visitor = Box<dyn FnOnce(&Simulation, Scene) + Send>;

/// An order to a driver. A `side` is 0, or 1 for the second world of a fork.
///
/// One that needs a world stops a long seek where it is. Only saving, undoing and redoing wait for it.
pub enum Command {
    /// Plays or pauses. Playing also wakes a world that has settled.
    Play(bool),
    /// Sets the speed: at 1 a second takes a second, or in Lenia 60 steps.
    Speed(f64),
    /// Pauses, and goes so many steps on or back.
    Step(i64),
    /// Pauses, and goes to this step, or to the start if that is later. Playing on from the past
    /// repeats what happened, edits included, until a new edit is made.
    Seek(u64),
    /// Makes an edit. Those of one `gesture` are undone together. If it does away with later edits,
    /// the world is first kept in a file.
    Edit {
        /// The world to edit.
        side: usize,
        /// The edit.
        edit: Edit,
        /// Any number that the edits of one drag share.
        gesture: u64,
    },
    /// Undoes a side's last gesture: a change of rules at once, and a stroke by rewinding to it.
    Undo(usize),
    /// Takes back a side's last undo.
    Redo(usize),
    /// Starts again at step 0 with the rules now in force, and these changes to the scene.
    Restart(Vec<Assignment>),
    /// Changes how the world is drawn.
    Style(Style),
    /// Adds a copy of the world, which stays in step with it.
    Fork,
    /// Ends the fork, and goes on with this side.
    Choose(usize),
    /// Moves to a back end.
    Backend(Backend),
    /// Writes a side in the format that the target's name asks for.
    Save(usize, Target),
    /// Records a side as it plays.
    Record {
        /// The world to record.
        side: usize,
        /// A `.gif` or an `.mp4`.
        target: Target,
        /// The size of its frames, if not the usual one.
        size: Option<Size>,
        /// The steps from one frame to the next.
        every: u64,
    },
    /// Ends the recording, and writes it.
    StopRecording,
    /// Shows a side to a visitor, on the driver's thread.
    Visit(usize, Visitor),
    /// Finishes any recording, keeps each edited world in a file, and ends the driver. If one cannot be
    /// kept, the driver pauses instead.
    Close,
    /// Ends the driver, and keeps no world.
    Discard,
}

impl Command {
    /// Whether obeying `next` straight after this makes this pointless.
    pub(super) fn is_replaced_by(&self, next: &Self) -> bool {
        match (self, next) {
            (Self::Seek(_), Self::Seek(_)) => true,
            (
                Self::Edit { side, edit: Edit::Set(old), gesture },
                Self::Edit { side: next_side, edit: Edit::Set(new), gesture: next_gesture },
            ) => {
                (side, gesture) == (next_side, next_gesture)
                    && old.iter().map(Assignment::key).eq(new.iter().map(Assignment::key))
            }
            _ => false,
        }
    }
}

impl fmt::Debug for Command {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Command").field(&std::mem::discriminant(self)).finish()
    }
}

/// Something that the user should hear of.
#[derive(Debug)]
pub enum Event {
    /// A command or a step failed. After a failed step the driver pauses, unless the CPU took over.
    Failed(Error),
    /// A file that was asked for has been written.
    Written(PathBuf),
    /// An edited world was about to be lost, and is now in this file.
    Kept(PathBuf),
    /// The driver stays open, because an edited world could not be kept.
    NotClosed(Error),
    /// The driver has ended. That is its last event.
    Closed,
}

/// Whether time passes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    /// It is paused.
    Paused,
    /// It is on its way to this step.
    Seeking(u64),
    /// It plays at the speed that was asked for.
    Playing,
    /// It plays, but reaches only this speed.
    Behind(f64),
    /// It would play, but nothing moves any more.
    Settled,
}

/// The state of a driver at one moment.
#[derive(Debug)]
pub struct Frame<T> {
    /// One world, or the two of a fork.
    pub sides: Vec<Side<T>>,
    /// Their step.
    pub step: u64,
    /// The steps that can be gone back or on to.
    pub span: RangeInclusive<u64>,
    /// Whether time passes.
    pub pace: Pace,
    /// How many frames the recording has, if there is one.
    pub recorded: Option<u64>,
    /// The name of the GPU that steps the worlds, if one does.
    pub gpu: Option<String>,
    /// Whether the newest samples are of these very states.
    pub is_measured: bool,
    pub(super) obeyed: u64,
}

/// One world of a [`Frame`].
#[derive(Debug)]
pub struct Side<T> {
    /// What the driver's observer made of it.
    pub sight: T,
    /// Its scene as it was opened or restarted.
    pub scene: Arc<Scene>,
    /// The system with the rules now in force.
    pub system: Arc<System>,
    /// Its simulated time.
    pub time: f64,
    /// Its measurements, in order of step. After a rewind some lie ahead.
    pub samples: Arc<Vec<Arc<Sample>>>,
    /// The step of each gesture that can be undone.
    pub marks: Vec<u64>,
    /// Whether there is an undo to take back.
    pub can_redo: bool,
    /// Whether it has edits that are in no file.
    pub is_unsaved: bool,
    /// The bytes of its stored states.
    pub history_bytes: usize,
}
