//! The energy-conserving field on the GPU.

mod edit;
mod packed;
mod plan;

use rotifer_field::backend::Symptom;
use rotifer_field::{Rules, World};

use self::packed::{Packed, Part, Survey, flows};
use self::plan::{Plan, Store};
use crate::program::{groups, record};
use crate::schedule::{Fault, IN_FLIGHT, Report, Schedule, profile_step};
use crate::{Error, Gpu, PassTime, Readback, Stepper, View};

/// A field on a GPU, in `f32` and with its ledger in `f64`. No edit reads the particles back.
///
/// It audits the books when the CPU would, and waits for the verdict: once in 100 steps, and more
/// often while a small world's rules are new.
#[derive(Debug)]
pub struct FieldStepper {
    schedule: Schedule,
    /// The rules, and the books of the steps that have been reported. It has no particles.
    shell: World,
    plan: Plan,
}

impl Stepper for FieldStepper {
    type World = World;

    fn new(gpu: &Gpu, world: &World) -> Result<Self, Error> {
        let (schedule, count) = (Schedule::new(gpu)?, world.len() as u32);
        let store = Store::new(gpu, world, count)?;
        gpu.upload(&store.bodies, 0, &pack(world))?;
        let plan = Plan::new(&schedule, world, store, count)?;
        gpu.submit(|encoder| record(encoder, &plan.undo_and_draw))?;
        gpu.flush()?;
        Ok(Self { schedule, shell: world.with_bodies(Vec::new()), plan })
    }

    fn advance(&mut self, mut steps: u64) -> Result<(), Error> {
        while steps > 0 {
            let Plan { sort, step, audit, undo_and_draw, store, slots, .. } = &self.plan;
            let first = self.shell.steps() + self.schedule.steps() - self.schedule.taken;
            let most = steps.min(self.schedule.pace).min(store.max_batch);
            let due =
                (1..=most).find(|ahead| self.shell.is_audit_due(first + ahead, *slots as usize));
            let batch = due.unwrap_or(most);
            let passes = (0..batch).flat_map(|_| sort.iter().chain(step));
            let passes = passes.chain(audit.iter().filter(|_| due.is_some())).chain(undo_and_draw);
            let parts = (&store.parts, (1 + batch) * self.row_bytes());
            self.schedule.set_first_step(self.shell.steps())?;
            self.schedule.submit(batch, passes, Some(parts))?;
            self.settle(if due.is_some() { 0 } else { IN_FLIGHT })?;
            steps -= batch;
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<(), Error> {
        self.settle(0)
    }

    fn profile_step(&mut self) -> Result<Vec<PassTime>, Error> {
        profile_step(self, |stepper| &mut stepper.schedule)
    }

    fn steps(&self) -> u64 {
        self.schedule.steps()
    }

    fn read(&self) -> Result<Readback<World>, Error> {
        let (mut shell, Plan { store, slots, .. }) = (self.shell.clone(), &self.plan);
        let count = *slots;
        self.schedule.read(&[], &store.bodies, count, move |packed: &[Packed], reports| {
            // An audit is always awaited, so none of these batches has one that could fail.
            reports.iter().for_each(|report| _ = book(&mut shell, report, count));
            let bodies = packed.iter().filter_map(|packed| packed.body(shell.size()));
            Ok(shell.with_bodies(bodies.collect()))
        })
    }

    fn view(&self) -> View {
        View::Dots { buffer: self.plan.store.dots.clone(), count: self.plan.slots }
    }
}

impl FieldStepper {
    /// The rules in force.
    pub fn rules(&self) -> &Rules {
        self.shell.rules()
    }

    /// The size of one step's parts.
    fn row_bytes(&self) -> u64 {
        u64::from(groups(self.plan.slots)) * size_of::<Part>() as u64
    }

    /// Books the reports that have arrived, and waits until at most `allowed` are missing.
    fn settle(&mut self, allowed: usize) -> Result<(), Error> {
        while let Some(report) = self.schedule.next_report(allowed)? {
            let symptom =
                match (book(&mut self.shell, &report, self.plan.slots), report.status.fault()) {
                    (Ok(()), None) => continue,
                    (Err(symptom), _) => {
                        self.schedule.reject_last_step()?;
                        Some(symptom)
                    }
                    (_, Some(Fault::LoopsCut | Fault::Crowded)) => None,
                    (_, Some(Fault::Runaway)) => Some(Symptom::Runaway),
                    (_, Some(Fault::Unconverged | Fault::Diverged)) => Some(Symptom::Unconverged),
                };
            self.schedule.recover(&self.plan.undo_and_draw)?;
            return Err(match symptom {
                Some(symptom) => self.world()?.diagnose(symptom).into(),
                None => self.schedule.loops_cut(),
            });
        }
        Ok(())
    }
}

/// Enters a batch of steps of `count` particles in the books, up to one that fails its audit.
fn book(shell: &mut World, report: &Report, count: u32) -> Result<(), Symptom> {
    let mut rows = report.extra::<Part>().chunks(groups(count) as usize);
    let audit = rows.next().unwrap_or_default();
    for parts in rows.take(report.steps as usize) {
        shell.book_step(&flows(parts), count as usize, || match Survey::new(audit) {
            Survey { is_crowded: true, .. } => Err(Symptom::Collapsed),
            Survey { energy, .. } => Ok(energy),
        })?;
    }
    Ok(())
}

fn pack(world: &World) -> Vec<Packed> {
    world.bodies().iter().map(|body| Packed::new(body, world.size())).collect()
}
