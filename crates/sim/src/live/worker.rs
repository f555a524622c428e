//! The driver's thread: it obeys, steps, has the worlds measured, and shows them.

use std::num::NonZeroU64;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use super::analyst::{Analyst, Finding, Report, Stamp};
use super::pacer::Pacer;
use super::portrait::grow;
use super::recovery::Recovery;
use super::timeline::Timeline;
use super::{Backend, Command, Event, Frame, Options, Pace, Side};
use crate::{Error, Film, Simulation, Source};

/// How long it steps before it shows the world and listens again.
const TURN: Duration = Duration::from_millis(25);
/// A world counts as watched while its last frame has been waiting for less than this.
const PATIENCE: Duration = Duration::from_millis(100);
const GROWING_TIME: Duration = Duration::from_secs(3);

pub(super) enum Message {
    Command(Command),
    Taken,
    Report(Report),
}

pub(super) struct Outbox<T> {
    pub(super) frames: Sender<Frame<T>>,
    pub(super) events: Sender<Event>,
    pub(super) wake: Box<dyn Fn() + Send + Sync>,
}

impl<T> Outbox<T> {
    pub(super) fn tell(&self, event: Event) {
        _ = self.events.send(event);
        (self.wake)();
    }
}

impl<T> Drop for Outbox<T> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.tell(Event::Failed(Error::Stopped("the world has ended in a panic".into())));
        }
        self.tell(Event::Closed);
    }
}

pub(super) struct Recording {
    pub(super) film: Film,
    pub(super) path: PathBuf,
    pub(super) side: usize,
    pub(super) every: NonZeroU64,
    pub(super) frames: u64,
}

type Observer<T> = Box<dyn FnMut(usize, &Simulation) -> T + Send>;

pub(super) struct Worker<'a, T> {
    pub(super) sides: Vec<Timeline>,
    pub(super) options: Options,
    pub(super) outbox: &'a Outbox<T>,
    pub(super) pacer: Pacer,
    pub(super) goal: Option<u64>,
    pub(super) recording: Option<Recording>,
    pub(super) recovery: Recovery,
    pub(super) is_on_gpu: bool,
    pub(super) is_settled: bool,
    /// Counts all changes to the worlds but steps.
    pub(super) changes: u64,
    observe: Observer<T>,
    analyst: Analyst,
    measured: Option<Stamp>,
    obeyed: u64,
    /// When the frame that is still waiting was shown.
    waiting_since: Option<Instant>,
    has_news: bool,
}

impl<'a, T: Send> Worker<'a, T> {
    /// The whole life of the thread.
    pub(super) fn live(
        source: Source,
        options: Options,
        observe: Observer<T>,
        outbox: &'a Outbox<T>,
        inbox: Sender<Message>,
        messages: Receiver<Message>,
    ) {
        // A pool of its own, so that a slow step of a world that is being closed holds up no other.
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
        let outcome = pool.map_err(|cause| Error::Stopped(cause.to_string())).and_then(|pool| {
            pool.install(move || {
                let mut worker = Self::new(source, options, observe, outbox, Analyst::new(inbox))?;
                while worker.take_turn(&messages).is_continue() {}
                Ok(())
            })
        });
        outcome.unwrap_or_else(|error| outbox.tell(Event::Failed(error)));
    }

    fn new(
        source: Source,
        options: Options,
        observe: Observer<T>,
        outbox: &'a Outbox<T>,
        analyst: Analyst,
    ) -> Result<Self, Error> {
        let saved_step = source.step();
        let mut worker = Self {
            sides: vec![Timeline::new(source.start()?, options.history_bytes)],
            pacer: Pacer::new(options.speed),
            recovery: Recovery::new(options.keep_in.clone()),
            options,
            outbox,
            goal: None,
            recording: None,
            is_on_gpu: false,
            is_settled: false,
            changes: 0,
            observe,
            analyst,
            measured: None,
            obeyed: 0,
            waiting_since: None,
            has_news: true,
        };
        worker.sides[0].saved_step = saved_step;
        worker.choose_backend();
        if saved_step > worker.step() {
            worker.goal = Some(saved_step);
        } else if worker.options.is_grown && saved_step == 0 {
            let side = &mut worker.sides[0];
            let outcome = grow(&mut side.now, GROWING_TIME);
            side.end = side.now.step();
            outcome.unwrap_or_else(|error| worker.halt(error));
        }
        Ok(worker)
    }

    fn take_turn(&mut self, messages: &Receiver<Message>) -> ControlFlow<()> {
        self.measure();
        self.show();
        let first = match (self.may_seek(), self.may_play()) {
            (true, _) => None,
            (_, true) => messages.recv_timeout(self.pacer.nap(self.sides[0].now.system())).ok(),
            _ => match self.recovery.time_left() {
                Some(time) => messages.recv_timeout(time).ok(),
                None => messages.recv().ok(),
            },
        };
        let mut commands = Vec::new();
        for message in first.into_iter().chain(messages.try_iter()) {
            match message {
                Message::Command(command) => {
                    commands.pop_if(|last: &mut Command| last.is_replaced_by(&command));
                    commands.push(command);
                    (self.obeyed, self.has_news) = (self.obeyed + 1, true);
                }
                Message::Taken => self.waiting_since = None,
                Message::Report(report) => self.hear(report),
            }
        }
        commands.into_iter().try_for_each(|command| self.obey(command))?;
        if self.recovery.time_left() == Some(Duration::ZERO) {
            self.recovery.update(&self.sides);
        }
        if self.may_seek() {
            self.pursue_goal(TURN);
        } else if self.may_play() {
            self.play();
        }
        ControlFlow::Continue(())
    }

    pub(super) fn step(&self) -> u64 {
        self.sides.iter().map(|side| side.now.step()).min().unwrap_or(0)
    }

    fn is_running(&self) -> bool {
        self.options.is_playing && !self.is_settled
    }

    fn is_watched(&self) -> bool {
        self.waiting_since.is_none_or(|since| since.elapsed() < PATIENCE)
    }

    /// A window that takes no frames gets its GPU back, which it needs to change its size.
    fn may_seek(&self) -> bool {
        self.goal.is_some() && (self.is_watched() || self.sides[0].now.gpu().is_none())
    }

    fn may_play(&self) -> bool {
        let is_wanted =
            self.waiting_since.is_none() || (self.pacer.is_pressed && self.is_watched());
        self.is_running() && self.goal.is_none() && is_wanted
    }

    fn play(&mut self) {
        self.move_to_backend();
        let (before, due) = (self.step(), self.pacer.tick(self.sides[0].now.system()));
        self.advance(before + due, TURN);
        self.pacer.count(self.step().saturating_sub(before), self.sides[0].now.system());
    }

    pub(super) fn pursue_goal(&mut self, limit: Duration) {
        let Some(goal) = self.goal else { return };
        self.advance(goal, limit);
        self.goal = self.goal.filter(|&goal| self.step() < goal);
        self.has_news = true;
    }

    /// Runs every side towards `goal` for about `limit`, in slices that grow while they are quick.
    fn advance(&mut self, goal: u64, limit: Duration) {
        let (start, mut slice) = (Instant::now(), 1);
        loop {
            let (step, began) = (self.step(), Instant::now());
            let filmed =
                self.recording.as_ref().map(|film| (step + 1).next_multiple_of(film.every.get()));
            let next = (step + slice).min(goal).min(filmed.unwrap_or(goal));
            // Even no step at all makes the edits that are due.
            if let Err(error) = self.run_sides_to(next) {
                return self.halt(error);
            }
            self.has_news |= next > step;
            if filmed == Some(next) && self.goal.is_none() {
                self.add_to_film();
            }
            if next >= goal || start.elapsed() >= limit {
                return;
            }
            slice *= if began.elapsed() < TURN / 8 { 2 } else { 1 };
        }
    }

    /// Two worlds that are too small to share out still get a core each. A GPU takes them in turn.
    fn run_sides_to(&mut self, step: u64) -> Result<(), Error> {
        match &mut self.sides[..] {
            [first, second] if first.now.gpu().is_none() => {
                let (first, second) = rayon::join(|| first.run_to(step), || second.run_to(step));
                first.and(second)
            }
            sides => sides.iter_mut().try_for_each(|side| side.run_to(step)),
        }
    }

    /// After a failed step: pauses, or goes on without a GPU that is lost.
    pub(super) fn halt(&mut self, error: Error) {
        self.has_news = true;
        if let Error::GpuLost { .. } = error {
            (self.is_on_gpu, self.changes) = (false, self.changes + 1);
            for side in &mut self.sides {
                // A side that was still there loses the same device, which has been said once.
                _ = side.now.use_cpu();
                side.pin();
            }
            if self.options.gpu.take().is_some() {
                self.outbox.tell(Event::Failed(error));
            }
        } else {
            (self.options.is_playing, self.goal) = (false, None);
            self.outbox.tell(Event::Failed(error));
        }
        let step = self.step();
        if self.sides.iter().any(|side| side.now.step() > step) {
            self.seek(step);
        }
    }

    pub(super) fn seek(&mut self, step: u64) {
        let step = step.max(self.sides[0].history.start());
        self.sides.iter_mut().for_each(|side| side.approach(step));
        (self.goal, self.is_settled) = (Some(step), false);
    }

    pub(super) fn choose_backend(&mut self) {
        self.is_on_gpu = match (self.options.backend, &self.options.gpu) {
            (Backend::Auto, Some(gpu)) => self.sides[0].now.suits(gpu),
            (Backend::Gpu, Some(_)) => true,
            _ => false,
        };
        self.move_to_backend();
    }

    /// A stored state is on the back end that it came from, so this is due before playing on too.
    pub(super) fn move_to_backend(&mut self) {
        let gpu = self.options.gpu.clone().filter(|_| self.is_on_gpu);
        match self.sides.iter_mut().try_for_each(|side| side.move_to(gpu.as_ref())) {
            Ok(()) => {}
            Err(error @ Error::GpuLost { .. }) => self.halt(error),
            Err(error) => {
                let error = Error::Stopped(format!("{error}; the world stays on the CPU"));
                self.outbox.tell(Event::Failed(error));
                if std::mem::take(&mut self.is_on_gpu) {
                    self.move_to_backend();
                }
            }
        }
    }

    fn stamp(&self) -> Stamp {
        let branches = self.sides.iter().map(|side| side.branch).collect();
        Stamp { step: self.step(), changes: self.changes, branches }
    }

    fn measure(&mut self) {
        let is_still = !self.is_running() && self.goal.is_none();
        let is_due = |rested: Instant| is_still || Instant::now() >= rested;
        let is_level = self.sides.iter().all(|side| side.now.step() == self.step());
        if !is_level
            || !self.analyst.rested.is_some_and(is_due)
            || self.measured == Some(self.stamp())
        {
            return;
        }
        // A GPU that cannot be read is reported by the next step.
        let states = self.sides.iter().map(|side| side.now.clone_later().ok());
        self.analyst.ask(states.collect::<Option<_>>().unwrap_or_default(), self.stamp());
    }

    fn hear(&mut self, report: Report) {
        self.analyst.hear(&report);
        let (Report { findings, stamp, .. }, now) = (report, self.stamp());
        if stamp.branches == now.branches && !findings.is_empty() {
            let is_recent = stamp.changes == now.changes && stamp.step <= now.step;
            self.is_settled |= is_recent
                && self.options.is_playing
                && findings.iter().all(|found| found.is_settled);
            for (side, Finding { state, sample, .. }) in self.sides.iter_mut().zip(findings) {
                side.history.note(sample);
                side.history.keep(state, false);
            }
        }
        self.has_news |= !self.is_running();
        self.measured = Some(stamp);
    }

    fn show(&mut self) {
        if !self.has_news || self.waiting_since.is_some() {
            return;
        }
        let side = |(index, side): (usize, &Timeline)| Side {
            sight: (self.observe)(index, &side.now),
            scene: side.opened.clone(),
            system: side.now.shared_system(),
            time: side.now.time(),
            samples: side.history.samples.clone(),
            marks: side.marks(),
            can_redo: side.can_redo(),
            is_unsaved: side.is_unsaved,
            history_bytes: side.history.bytes(),
        };
        let frame = Frame {
            sides: self.sides.iter().enumerate().map(side).collect(),
            step: self.step(),
            span: self.sides[0].history.start()
                ..=self.sides.iter().map(|side| side.end).max().unwrap_or(0),
            pace: match (self.goal, self.options.is_playing, self.is_settled) {
                (Some(goal), ..) => Pace::Seeking(goal),
                (_, false, _) => Pace::Paused,
                (_, _, true) => Pace::Settled,
                _ => self.pacer.shortfall.map_or(Pace::Playing, Pace::Behind),
            },
            recorded: self.recording.as_ref().map(|recording| recording.frames),
            gpu: self.sides[0].now.gpu().map(|gpu| gpu.name().into()),
            is_measured: self.measured == Some(self.stamp()),
            obeyed: self.obeyed,
        };
        _ = self.outbox.frames.send(frame);
        (self.waiting_since, self.has_news) = (Some(Instant::now()), false);
        (self.outbox.wake)();
    }
}
