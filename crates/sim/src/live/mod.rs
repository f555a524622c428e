//! A world that plays in real time on threads of its own, and can be edited, rewound and forked.
//!
//! ```
//! use rotifer_sim::live::{Command, Driver, Options};
//! use rotifer_sim::scene::{Draft, Registry};
//!
//! let scene = Draft::preset("galaxy")?.scene(&[], &Registry::default())?;
//! let hash = |_side: usize, world: &rotifer_sim::Simulation| world.state_hash();
//! let mut driver = Driver::start(scene.into(), Options::default(), hash, || {});
//! let mut hash_at = |step| {
//!     driver.send(Command::Seek(step));
//!     loop {
//!         match driver.take_frame() {
//!             Some(frame) if frame.step == step => break frame.sides[0].sight,
//!             _ => std::thread::yield_now(),
//!         }
//!     }
//! };
//! let [first, _, again] = [20, 50, 20].map(&mut hash_at);
//! assert_eq!(first, again);
//! # Ok::<(), rotifer_sim::Error>(())
//! ```
//!
//! The rest is what any window on a world needs, with no widgets. An [`Uploader`] readies a state to be
//! drawn, a [`Probe`] tells what acts on a particle, and a [`Brush`] or a [`Clip`] makes edits.

mod analyst;
mod brush;
mod clip;
mod facts;
mod history;
mod keep;
mod message;
mod obey;
mod pacer;
mod portrait;
mod probe;
mod recovery;
mod timeline;
mod upload;
mod worker;

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

pub use brush::{Brush, random_rules};
pub use clip::Clip;
pub use facts::{is_periodic, kinds, length, rounded};
pub use history::Sample;
pub use keep::{title, unused_path};
pub use message::{Backend, Command, Event, Frame, Pace, Side, Visitor};
pub use portrait::portrait;
pub use probe::{Cause, Pick, Probe};
pub use upload::{Drawing, Uploader};

use self::facts::reach;
use self::worker::{Message, Outbox, Worker};
use crate::{Gpu, Simulation, Source};

/// How a [`Driver`] begins.
#[derive(Clone, Debug)]
pub struct Options {
    /// Whether it plays at once.
    pub is_playing: bool,
    /// Its speed.
    pub speed: f64,
    /// Whether a world at step 0 is run until it shows its character before it is first shown.
    pub is_grown: bool,
    /// The most memory, in bytes, for one world's stored states. Its start is stored whatever its size.
    pub history_bytes: usize,
    /// The folder in which edited worlds are kept before they would be lost. It also holds a copy of
    /// each unsaved world, in case of a crash.
    pub keep_in: Option<PathBuf>,
    /// The GPU that it may use.
    pub gpu: Option<Gpu>,
    /// Whether it does.
    pub backend: Backend,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            is_playing: false,
            speed: 1.0,
            is_grown: false,
            history_bytes: 256 << 20,
            keep_in: None,
            gpu: None,
            backend: Backend::Auto,
        }
    }
}

/// The handle of a live world. No method of it waits.
///
/// The world plays only while its frames are taken, so one that nobody looks at uses no CPU. Dropping
/// the handle closes the world in the background.
#[derive(Debug)]
pub struct Driver<T> {
    inbox: Sender<Message>,
    frames: Receiver<Frame<T>>,
    events: Receiver<Event>,
    sent: u64,
    obeyed: u64,
}

impl<T: Send + 'static> Driver<T> {
    /// Starts the world of `source`. For each frame, `observe` looks at each side on the driver's
    /// thread. `wake` is called when there is a frame or an event to take.
    pub fn start(
        source: Source,
        options: Options,
        observe: impl FnMut(usize, &Simulation) -> T + Send + 'static,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        let ((inbox, messages), (frames_in, frames), (events_in, events)) =
            (mpsc::channel(), mpsc::channel(), mpsc::channel());
        let outbox = Outbox { frames: frames_in, events: events_in, wake: Box::new(wake) };
        let own_inbox = inbox.clone();
        thread::spawn(move || {
            Worker::live(source, options, Box::new(observe), &outbox, own_inbox, messages);
        });
        Self { inbox, frames, events, sent: 0, obeyed: 0 }
    }
}

impl<T> Driver<T> {
    /// Queues a command.
    pub fn send(&mut self, command: Command) {
        self.sent += 1;
        // A driver that has ended has said so in an event.
        _ = self.inbox.send(Message::Command(command));
    }

    /// The frame that is waiting, if any. Taking it lets the world step on to the next.
    pub fn take_frame(&mut self) -> Option<Frame<T>> {
        let frame = self.frames.try_recv().ok()?;
        self.obeyed = frame.obeyed;
        _ = self.inbox.send(Message::Taken);
        Some(frame)
    }

    /// The next event, if any.
    pub fn take_event(&mut self) -> Option<Event> {
        self.events.try_recv().ok()
    }

    /// Whether the last frame taken shows the outcome of every command.
    pub fn has_obeyed(&self) -> bool {
        self.obeyed == self.sent
    }
}

impl<T> Drop for Driver<T> {
    fn drop(&mut self) {
        self.send(Command::Close);
        self.send(Command::Discard);
    }
}
