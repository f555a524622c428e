//! One world with its past and its future: rewinding, and undoing edits.

use std::sync::Arc;

use rotifer_gpu::Gpu;
use rotifer_scene::{Assignment, Edit, Scene, Scheduled, System, Value};

use super::history::History;
use crate::{Error, Simulation};

const MOST_DEEDS: usize = 1000;

/// One thing that the user did, however many edits it took.
#[derive(Clone)]
struct Deed {
    gesture: Option<u64>,
    step: u64,
    /// How many edits came before it.
    applied: usize,
    /// The rules before it, if it changed them.
    before: Option<Arc<System>>,
}

#[derive(Clone)]
enum Undone {
    Rules(Arc<System>),
    /// The log, the step and the deeds as they were before going back in time.
    Log(Arc<Scene>, u64, Vec<Deed>),
}

#[derive(Clone)]
pub(super) struct Timeline {
    pub(super) now: Simulation,
    pub(super) history: History,
    /// The scene without the user's edits.
    pub(super) opened: Arc<Scene>,
    /// The step at which the file that it came from was saved.
    pub(super) saved_step: u64,
    /// The furthest step reached.
    pub(super) end: u64,
    /// Counts the times that the future has changed. A state from an earlier branch is void.
    pub(super) branch: u64,
    pub(super) is_unsaved: bool,
    done: Vec<Deed>,
    undone: Vec<Undone>,
}

impl Timeline {
    pub(super) fn new(now: Simulation, budget: usize) -> Self {
        let (history, opened, end) = (History::new(&now, budget), now.shared_scene(), now.step());
        Self {
            now,
            history,
            opened,
            saved_step: 0,
            end,
            branch: 0,
            is_unsaved: false,
            done: Vec::new(),
            undone: Vec::new(),
        }
    }

    /// The scene that begins with the rules now in force, without the user's strokes. Changes of the
    /// rules that its script has still to make stay in it.
    pub(super) fn fresh_scene(&self) -> Scene {
        let mut scene = Scene::clone(&self.opened);
        scene.picture = self.now.scene().picture.clone();
        if self.saved_step > 0 || self.done.iter().any(|deed| deed.before.is_some()) {
            scene.system = self.now.system().clone();
            // What led up to a saved state is its past, but strokes at step 0 belong to its start.
            let past = 1..=self.saved_step;
            scene.edits.retain(|one| match one.edit {
                Edit::Set(_) => one.step > self.now.step(),
                _ => !past.contains(&one.step),
            });
        }
        scene
    }

    /// The timeline of `start`, in which the edits of the rules can still be undone.
    pub(super) fn restarted(&self, start: Simulation) -> Self {
        let is_alike = start.system() == self.now.system();
        let rules = self.done.iter().filter(|deed| is_alike && deed.before.is_some());
        Self {
            done: rules.map(|deed| Deed { step: 0, applied: 0, ..deed.clone() }).collect(),
            branch: self.branch + 1,
            is_unsaved: self.is_unsaved || !is_alike || start.scene().seed != self.opened.seed,
            ..Self::new(start, self.history.budget)
        }
    }

    pub(super) fn has_strokes(&self) -> bool {
        let strokes = |edits: &[Scheduled]| {
            edits.iter().filter(|one| !matches!(one.edit, Edit::Set(_))).count()
        };
        strokes(&self.now.scene().edits) > strokes(&self.opened.edits)
    }

    /// Whether edits of the user's lie ahead.
    pub(super) fn has_later_edits(&self) -> bool {
        self.now.pending_edits().len() > self.script_after(self.now.step()).count()
    }

    /// The step of each deed.
    pub(super) fn marks(&self) -> Vec<u64> {
        self.done.iter().map(|deed| deed.step).collect()
    }

    pub(super) fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    pub(super) fn run_to(&mut self, step: u64) -> Result<(), Error> {
        let outcome = self.now.run(step.saturating_sub(self.now.step()));
        self.end = self.end.max(self.now.step());
        outcome
    }

    /// Goes to the stored state from which `step` is the shortest run, unless that is the present one.
    pub(super) fn approach(&mut self, step: u64) {
        let known = Some(self.now.step()).filter(|&now| now <= step);
        if let Some(state) = self.history.recall(step, known, self.now.shared_scene()) {
            self.now = state;
        }
    }

    /// Makes an edit. It is undone together with the edits just before it of the same `gesture`.
    pub(super) fn edit(&mut self, edit: Edit, gesture: u64) -> Result<(), Error> {
        let deed = self.make(edit, Some(gesture))?;
        let is_alike = |last: &Deed| {
            last.gesture == deed.gesture && last.before.is_some() == deed.before.is_some()
        };
        if !self.done.last().is_some_and(is_alike) {
            self.done.push(deed);
            self.done.drain(..self.done.len().saturating_sub(MOST_DEEDS));
        }
        self.undone.clear();
        Ok(())
    }

    /// Undoes the last deed: a change of rules by changing them back, and a stroke by going back to
    /// just before it. Gives the step to run to.
    pub(super) fn undo(&mut self) -> Result<u64, Error> {
        let now = self.now.step();
        match self.done.last().cloned() {
            None => Ok(now),
            Some(Deed { before: Some(before), step, .. }) if step <= now => {
                let after = self.now.shared_system();
                self.make(Edit::Set(changes(&after, &before)?), None)?;
                self.done.pop();
                self.undone.push(Undone::Rules(after));
                Ok(now)
            }
            Some(Deed { step, applied, .. }) => {
                let mut log = self.now.scene().edits[..applied].to_vec();
                log.extend(self.script_after(step));
                self.undone.push(Undone::Log(self.now.shared_scene(), now, self.done.clone()));
                self.done.pop();
                Ok(self.rewrite(log, step.min(now)))
            }
        }
    }

    /// Takes back the last [`undo`](Self::undo), and gives the step to run to.
    pub(super) fn redo(&mut self) -> Result<u64, Error> {
        match self.undone.pop() {
            None => {}
            Some(Undone::Rules(after)) => {
                let deed = self.make(Edit::Set(changes(self.now.system(), &after)?), None)?;
                self.done.push(deed);
            }
            Some(Undone::Log(scene, step, done)) => {
                self.done = done;
                return Ok(self.rewrite(scene.edits.clone(), step));
            }
        }
        Ok(self.now.step())
    }

    /// Moves to `gpu`, or to the CPU, unless the world is there.
    pub(super) fn move_to(&mut self, gpu: Option<&Gpu>) -> Result<(), Error> {
        match (gpu, self.now.gpu()) {
            (Some(gpu), None) => self.now.use_gpu(gpu)?,
            (None, Some(_)) => self.now.use_cpu()?,
            _ => return Ok(()),
        }
        self.pin();
        Ok(())
    }

    /// Notes that the states from here on have other bits than a replay from earlier would give.
    pub(super) fn pin(&mut self) {
        self.cut_future(self.now.step(), usize::MAX);
        self.history.keep(self.now.clone(), true);
    }

    fn make(&mut self, edit: Edit, gesture: Option<u64>) -> Result<Deed, Error> {
        let (step, applied) = (self.now.step(), self.now.past_edits().len());
        let before = matches!(edit, Edit::Set(_)).then(|| self.now.shared_system());
        // A refused edit must leave the future as it is.
        edit.check(self.now.system(), &self.opened)?;
        if step < self.end {
            let future = self.now.shared_scene();
            self.now.set_pending_edits(self.script_after(step).collect())?;
            self.now.edit(edit).inspect_err(|_| self.now.share_scene(future))?;
            self.cut_future(step, applied);
            self.done.retain(|deed| deed.step <= step);
        } else {
            self.now.edit(edit)?;
        }
        self.is_unsaved = true;
        Ok(Deed { gesture, step, applied, before })
    }

    fn script_after(&self, step: u64) -> impl Iterator<Item = Scheduled> {
        self.opened.edits.iter().filter(move |scheduled| scheduled.step > step).cloned()
    }

    /// Replaces the log, and goes to a state from which a run reaches `step`, which it gives back.
    fn rewrite(&mut self, log: Vec<Scheduled>, step: u64) -> u64 {
        let mut scene = self.now.scene().clone();
        let same = scene.edits.iter().zip(&log).take_while(|(old, new)| old == new).count();
        let parting = [&scene.edits, &log].into_iter().filter_map(|log| Some(log.get(same)?.step));
        self.cut_future(parting.fold(step, u64::min), same);
        scene.edits = log;
        self.now = self.history.recall(step, None, scene.into()).expect("any state beats none");
        (self.end, self.is_unsaved) = (step, true);
        step
    }

    fn cut_future(&mut self, step: u64, applied: usize) {
        self.history.truncate(step, applied);
        (self.end, self.branch) = (step, self.branch + 1);
    }
}

/// The assignments that turn one system's rules and boundary into another's.
fn changes(from: &System, to: &System) -> Result<Vec<Assignment>, Error> {
    let [from, to] = [from, to].map(|system| Assignment::new("scene", system));
    let (from, to, mut changes) = (from?, to?, Vec::new());
    for section in ["world", "rules"] {
        let table = to.value().get(section).and_then(Value::as_table);
        for (key, value) in table.into_iter().flatten() {
            if from.value()[section].get(key) != Some(value) {
                changes.push(Assignment::new(&format!("{section}.{key}"), value)?);
            }
        }
    }
    Ok(changes)
}
