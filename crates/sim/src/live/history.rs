//! A world's past in bounded memory: some of its states, and some of its measurements.

use std::sync::Arc;

use rotifer_scene::Scene;

use crate::{Metrics, Simulation};

const MOST_KEYFRAMES: usize = 512;
const MOST_SAMPLES: usize = 400;
/// Fewer steps than this are quicker to replay than to store.
const KEYFRAME_GAP: u64 = 30;

/// The measurements of one state.
#[derive(Clone, Debug)]
pub struct Sample {
    /// Its step.
    pub step: u64,
    /// Its simulated time.
    pub time: f64,
    /// What was measured.
    pub metrics: Metrics,
}

/// A state whose scene has been swapped for a shared one, so that it holds no copy of the log.
struct Keyframe {
    state: Simulation,
    applied: usize,
    bytes: usize,
    /// Whether no replay from an earlier one leads here, as when the back end has changed.
    is_pinned: bool,
}

#[derive(Clone)]
pub(super) struct History {
    /// In order of step. The first is the start, and stays.
    keyframes: Vec<Arc<Keyframe>>,
    pub(super) samples: Arc<Vec<Arc<Sample>>>,
    stand_in: Arc<Scene>,
    pub(super) budget: usize,
}

impl History {
    pub(super) fn new(start: &Simulation, budget: usize) -> Self {
        let stand_in = start.shared_scene();
        let mut history = Self { keyframes: Vec::new(), samples: Arc::default(), stand_in, budget };
        history.keep(start.clone(), true);
        history
    }

    pub(super) fn start(&self) -> u64 {
        self.keyframes[0].state.step()
    }

    pub(super) fn bytes(&self) -> usize {
        self.keyframes.iter().map(|keyframe| keyframe.bytes).sum()
    }

    /// The size of the last stored state.
    pub(super) fn state_bytes(&self) -> usize {
        self.keyframes.last().map_or(0, |keyframe| keyframe.bytes)
    }

    /// Stores a state unless there is one near it, and forgets others until all fit.
    pub(super) fn keep(&mut self, mut state: Simulation, is_pinned: bool) {
        let (step, applied) = (state.step(), state.past_edits().len());
        let is_near = |other: &Arc<Keyframe>| other.state.step().abs_diff(step) < KEYFRAME_GAP;
        if !is_pinned && self.keyframes.iter().any(is_near) {
            return;
        }
        let (bytes, place) = (state.view().state_bytes(), self.count_until(step));
        state.share_scene(self.stand_in.clone());
        self.keyframes.insert(place, Arc::new(Keyframe { state, applied, bytes, is_pinned }));
        while self.keyframes.len() > if self.bytes() > self.budget { 1 } else { MOST_KEYFRAMES } {
            let steps: Vec<u64> =
                self.keyframes.iter().map(|keyframe| keyframe.state.step()).collect();
            let index = least_missed(&steps, |index| self.keyframes[index].is_pinned);
            self.keyframes.remove(index);
        }
    }

    pub(super) fn note(&mut self, sample: Sample) {
        let samples = Arc::make_mut(&mut self.samples);
        match samples.binary_search_by_key(&sample.step, |sample| sample.step) {
            Ok(place) => samples[place] = sample.into(),
            Err(place) => samples.insert(place, sample.into()),
        }
        if samples.len() > MOST_SAMPLES {
            let steps: Vec<u64> = samples.iter().map(|sample| sample.step).collect();
            samples.remove(least_missed(&steps, |_| false));
        }
    }

    /// The last stored state at or before `step`, as part of `scene`, if it is later than `known`.
    pub(super) fn recall(
        &self,
        step: u64,
        known: Option<u64>,
        scene: Arc<Scene>,
    ) -> Option<Simulation> {
        let state = &self.keyframes[self.count_until(step).max(1) - 1].state;
        (Some(state.step()) > known).then(|| {
            let mut state = state.clone();
            state.share_scene(scene);
            state
        })
    }

    /// Forgets what came after `step`, or after so many edits.
    pub(super) fn truncate(&mut self, step: u64, applied: usize) {
        self.keyframes
            .retain(|keyframe| keyframe.state.step() <= step && keyframe.applied <= applied);
        Arc::make_mut(&mut self.samples).retain(|sample| sample.step <= step);
    }

    fn count_until(&self, step: u64) -> usize {
        self.keyframes.partition_point(|keyframe| keyframe.state.step() <= step)
    }
}

/// Which of two or more steps to forget: never the first, and the last only if there is no other.
/// What is left lies closer together the more recent it is.
fn least_missed(steps: &[u64], is_pinned: impl Fn(usize) -> bool) -> usize {
    let last = steps.len() - 1;
    let loss = |index: usize| {
        let (gap, age) = (steps[index + 1] - steps[index - 1], steps[last] - steps[index]);
        (is_pinned(index), (gap as f64 / (age as f64 + 1.0).sqrt()).to_bits())
    };
    (1..last).min_by_key(|&index| loss(index)).unwrap_or(last)
}
