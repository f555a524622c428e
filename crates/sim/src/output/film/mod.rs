//! Recordings. Frames are drawn and encoded on a thread of their own, while the world steps on.

mod ffmpeg;
mod gif;
mod mp4;
mod palette;

use std::io;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

use rayon::prelude::*;
use rotifer_render::{Image, Size};

use super::memory::check_memory;
use super::series::{Cursor, EntryKind, Resume};
use crate::{Error, Format, Simulation, Target};

const GIF_SIDE: usize = 640;
const MP4_SIDE: usize = 1280;
/// The longest side that H.264 encoders take.
const MAX_SIDE: usize = 16_384;
/// Frames are drawn several at a time only while they take less than this.
const BYTES_IN_FLIGHT: usize = 256 << 20;

/// The result of a commit or of the recording, and the file's key and cursor if it can be continued.
pub(super) type Outcome = (Result<(), Error>, Option<(u32, Cursor)>);

/// A GIF or an MP4 that is being recorded. Dropping it is the same as [`finish`](Self::finish).
#[derive(Debug)]
pub struct Film {
    target: Target,
    format: Format,
    /// The step of the last frame that an earlier run recorded.
    resumed_step: Option<u64>,
    /// `None` once the recording has finished.
    worker: Option<(SyncSender<Message>, JoinHandle<Outcome>)>,
}

enum Message {
    Frame(Simulation),
    /// A frame that a continued recording omits.
    OmittedFrame,
    /// The reply follows a successful commit of all earlier frames.
    Commit(SyncSender<Option<(u32, Cursor)>>),
}

/// Writes one format.
trait Encoder: Send + 'static {
    type Frame: Send;

    /// Does the work for one frame that can run in parallel.
    fn prepare_frame(image: Image) -> Self::Frame;

    fn write_frame(&mut self, step: u64, frame: Self::Frame) -> Result<(), Error>;

    /// Makes the frames so far survive a kill.
    fn commit(&mut self) -> Result<(), Error>;

    fn finish(&mut self) -> Result<(), Error>;

    /// Returns the step of the file's last frame, if the format can be continued.
    fn get_last_step(&self) -> Option<u64> {
        None
    }

    fn get_cursor(&self) -> Option<(u32, Cursor)> {
        None
    }
}

impl Film {
    /// Starts a recording of `simulation`: of this size, or else in the world's shape.
    ///
    /// # Errors
    ///
    /// If the target is no `.gif` or `.mp4`, the size is too large, or an MP4 lacks an ffmpeg with
    /// an H.264 encoder.
    pub fn start(
        target: Target,
        size: Option<Size>,
        simulation: &Simulation,
    ) -> Result<Self, Error> {
        Self::open(target, size, simulation, None, false)
    }

    /// As [`start`](Self::start), for a run. Only a recording that `has_checkpoints` may be committed.
    pub(super) fn open(
        target: Target,
        size: Option<Size>,
        simulation: &Simulation,
        resume: Option<&Resume>,
        has_checkpoints: bool,
    ) -> Result<Self, Error> {
        let format = Format::among(target.path(), Format::is_recording)?;
        let side = if format == Format::Gif { GIF_SIDE } else { MP4_SIDE };
        let is_default_size = size.is_none();
        let size = size.unwrap_or_else(|| Size::suiting(simulation.corner(), side));
        if size.width().max(size.height()) > MAX_SIDE {
            let problem = format_args!("a recording is at most {MAX_SIDE} pixels a side");
            return Err(Error::in_file(target.path(), problem));
        }
        if !is_default_size {
            check_memory(target.path(), size, &[format])?;
        }
        // Its own pool, so that drawing never waits for the threads that step.
        let bytes = simulation.view().state_bytes() + 3 * size.width() * size.height();
        let threads = rayon::current_num_threads().min(BYTES_IN_FLIGHT / bytes).max(1);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
        let pool = pool.build().map_err(|cause| target.failure(io::Error::other(cause)))?;
        let (sender, queue) = sync_channel(threads);
        let renderer = FrameRenderer { queue, pool, size, target: target.clone() };
        let (resumed_step, thread) = match format {
            Format::Gif => {
                renderer.spawn_worker(gif::GifEncoder::new(target.clone(), size, resume)?)
            }
            _ => {
                let on_backup = resume.map(|resume| resume.on_backup);
                let encoder =
                    mp4::Mp4Encoder::new(target.clone(), size, has_checkpoints, on_backup);
                renderer.spawn_worker(encoder?)
            }
        };
        Ok(Self { target, format, resumed_step, worker: Some((sender, thread)) })
    }

    /// Adds the present state as a frame. It waits only if the encoder has fallen behind. `false`
    /// means that encoding has failed, and [`finish`](Self::finish) says why.
    #[must_use]
    pub fn add(&self, simulation: &Simulation) -> bool {
        self.send_message(Message::Frame(simulation.clone()))
    }

    /// Encodes what is left, and writes the file.
    ///
    /// # Errors
    ///
    /// If there was no frame, or encoding or writing failed. An earlier file then stays whole.
    pub fn finish(mut self) -> Result<(), Error> {
        self.join_worker().0
    }

    pub(super) fn format(&self) -> Format {
        self.format
    }

    /// Adds a frame of `simulation`, unless a continued recording omits it.
    pub(super) fn add_entry(&mut self, simulation: &Simulation, kind: EntryKind) -> Outcome {
        let is_sent = match kind.is_required(simulation.step(), self.resumed_step) {
            true => self.add(simulation),
            false => self.send_message(Message::OmittedFrame),
        };
        if is_sent { (Ok(()), None) } else { self.join_worker() }
    }

    /// Waits until the frames so far would survive a kill.
    pub(super) fn commit(&mut self) -> Outcome {
        let (sender, reply) = sync_channel(1);
        self.send_message(Message::Commit(sender));
        reply.recv().map_or_else(|_| self.join_worker(), |cursor| (Ok(()), cursor))
    }

    /// Finishes the recording. Further calls do nothing.
    pub(super) fn join_worker(&mut self) -> Outcome {
        let Some((sender, thread)) = self.worker.take() else { return (Ok(()), None) };
        drop(sender);
        // Propagating a panic would lose the run's other outputs.
        thread.join().unwrap_or_else(|_| {
            (Err(self.target.failure(io::Error::other("the encoder thread panicked"))), None)
        })
    }

    fn send_message(&self, message: Message) -> bool {
        self.worker.as_ref().is_some_and(|(sender, _)| sender.send(message).is_ok())
    }
}

impl Drop for Film {
    fn drop(&mut self) {
        // The process must not exit before the worker has removed its temporary file.
        _ = self.join_worker();
    }
}

/// Turns queued states into frames.
struct FrameRenderer {
    queue: Receiver<Message>,
    pool: rayon::ThreadPool,
    size: Size,
    target: Target,
}

impl FrameRenderer {
    /// Returns the step of the file's last frame, and the thread that feeds `encoder`.
    fn spawn_worker(self, mut encoder: impl Encoder) -> (Option<u64>, JoinHandle<Outcome>) {
        let last_step = encoder.get_last_step();
        (last_step, thread::spawn(move || (self.encode_frames(&mut encoder), encoder.get_cursor())))
    }

    /// Renders batches of frames in parallel and writes them in order, until the queue is closed.
    fn encode_frames<E: Encoder>(&self, encoder: &mut E) -> Result<(), Error> {
        let (mut messages, size) = (self.queue.iter().peekable(), Some(self.size));
        // A recording that is abandoned before its first frame changes no file.
        if messages.peek().is_none() {
            return Err(self.target.failure(io::Error::other("the recording has no frames")));
        }
        while messages.peek().is_some() {
            let (mut states, mut reply) = (Vec::new(), None);
            for message in messages.by_ref().take(self.pool.current_num_threads()) {
                match message {
                    Message::Frame(state) => states.push(state),
                    Message::OmittedFrame => {}
                    Message::Commit(sender) => {
                        reply = Some(sender);
                        break;
                    }
                }
            }
            let frames = states
                .into_par_iter()
                .map(|state| (state.step(), E::prepare_frame(state.picture(size))));
            for (step, frame) in self.pool.install(|| frames.collect::<Vec<_>>()) {
                encoder.write_frame(step, frame)?;
            }
            if let Some(reply) = reply {
                encoder.commit()?;
                _ = reply.send(encoder.get_cursor());
            }
        }
        encoder.finish()
    }
}
