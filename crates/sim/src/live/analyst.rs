//! Measures copies of the worlds on a thread of its own, so that stepping never waits for that.

use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::Sample;
use super::worker::Message;
use crate::{LaterClone, Simulation};

/// While a world plays or replays, measuring rests this many times as long as it works, and at least `LEAST_REST`.
const REST: u32 = 5;
const LEAST_REST: Duration = Duration::from_millis(100);

pub(super) struct Finding {
    pub(super) state: Simulation,
    pub(super) sample: Sample,
    pub(super) is_settled: bool,
}

/// One finding for each side, or none if the GPU was lost on the way.
pub(super) struct Report {
    pub(super) findings: Vec<Finding>,
    /// What the worker said about the states when it asked.
    pub(super) stamp: Stamp,
    took: Duration,
}

/// Says which states were measured.
#[derive(Clone, PartialEq)]
pub(super) struct Stamp {
    pub(super) step: u64,
    /// Counts all changes but steps.
    pub(super) changes: u64,
    pub(super) branches: Vec<u64>,
}

pub(super) struct Analyst {
    jobs: Sender<(Vec<LaterClone>, Stamp)>,
    /// When it will have rested, or `None` while it works.
    pub(super) rested: Option<Instant>,
}

impl Analyst {
    pub(super) fn new(reports: Sender<Message>) -> Self {
        let (jobs, queue) = mpsc::channel::<(Vec<LaterClone>, Stamp)>();
        thread::spawn(move || {
            for (states, stamp) in queue {
                let start = Instant::now();
                let findings = states.into_iter().map(|state| state.wait().ok().map(measure));
                let findings = findings.collect::<Option<_>>().unwrap_or_default();
                _ = reports.send(Message::Report(Report {
                    findings,
                    stamp,
                    took: start.elapsed(),
                }));
            }
        });
        Self { jobs, rested: Some(Instant::now()) }
    }

    pub(super) fn ask(&mut self, states: Vec<LaterClone>, stamp: Stamp) {
        self.rested = None;
        _ = self.jobs.send((states, stamp));
    }

    pub(super) fn hear(&mut self, report: &Report) {
        self.rested = Some(Instant::now() + LEAST_REST.max(REST * report.took));
    }
}

fn measure(state: Simulation) -> Finding {
    let sample = Sample { step: state.step(), time: state.time(), metrics: state.metrics() };
    Finding { is_settled: state.is_settled(), sample, state }
}
