//! How other threads reach the UI's.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use eframe::egui;
use rotifer_sim::live::Clip;

use crate::opening::Opening;

pub(crate) enum Letter {
    /// A source has been read. Only the one asked for last counts.
    Read(u64, Result<Box<Opening>, String>),
    /// Text for the clipboard, and what to say about it.
    Copy(String, String),
    Clip(Box<Clip>),
    /// The system's file dialog has given a path.
    Browsed(PathBuf),
    Written(PathBuf),
    Problem(String),
}

#[derive(Clone)]
pub(crate) struct Mail {
    letters: Sender<Letter>,
    context: egui::Context,
}

impl Mail {
    pub(crate) fn new(context: &egui::Context) -> (Self, Receiver<Letter>) {
        let (letters, inbox) = mpsc::channel();
        (Self { letters, context: context.clone() }, inbox)
    }

    pub(crate) fn post(&self, letter: Letter) {
        _ = self.letters.send(letter);
        self.wake();
    }

    pub(crate) fn post_outcome(&self, outcome: Result<Letter, impl Display>) {
        self.post(outcome.unwrap_or_else(|problem| Letter::Problem(problem.to_string())));
    }

    pub(crate) fn wake(&self) {
        // With no delay at all, egui would draw two frames.
        self.context.request_repaint_after(std::time::Duration::from_nanos(1));
    }

    /// Does `job` on a thread of its own.
    pub(crate) fn spawn(&self, job: impl FnOnce(&Self) + Send + 'static) -> JoinHandle<()> {
        let mail = self.clone();
        thread::spawn(move || job(&mail))
    }
}
