//! Edits of the field. Each is booked as the difference of two surveys round it.

use rotifer_field::backend::{Body, is_debt_reset_due};
use rotifer_field::{Disc, Edit, World};

use super::packed::{Packed, Survey};
use super::plan::{Action, EVERYWHERE, Plan, Store, largest_bytes};
use super::{FieldStepper, pack};
use crate::program::record;
use crate::schedule::through_cpu;
use crate::sort::roomy;
use crate::{Error, Gpu, Stepper};

impl FieldStepper {
    /// As [`World::edit`]. It waits for the change of energy, which is all that it reads back.
    ///
    /// # Errors
    ///
    /// As there, as [`finish`](Stepper::finish), and if the world would outgrow the device.
    pub fn edit(&mut self, edit: &Edit) -> Result<(), Error> {
        self.finish()?;
        // With no particles of its own, the shell checks the edit and makes any newcomers.
        let mut edited = self.shell.clone();
        edited.edit(edit)?;
        match *edit {
            Edit::Rules(_) => self.replace_rules(edited),
            Edit::Add { disc, .. } => self.add(disc, &edited, edit),
            Edit::Place(ref particles) => {
                self.add(Disc::holding(particles).unwrap_or(EVERYWHERE), &edited, edit)
            }
            Edit::Remove(disc) => self.brush(disc, Action::Erase { first_id: 0 }),
            Edit::Push { disc, velocity, outward } => {
                self.brush(disc, Action::Push { velocity, outward })
            }
        }
    }

    fn replace_rules(&mut self, edited: World) -> Result<(), Error> {
        if edited.rules() == self.shell.rules() {
            return Ok(());
        }
        let store = self.plan.store.for_rules(&self.schedule.gpu, &edited)?;
        let plan = Plan::new(&self.schedule, &edited, store, self.plan.slots)?;
        let before = self.survey(EVERYWHERE, false)?.energy;
        let refills = edited.rules().fuel != self.shell.rules().fuel
            || is_debt_reset_due(&before, self.plan.slots as usize);
        (self.shell, self.plan) = (edited, plan);
        self.schedule.pace = 1;
        if refills {
            self.apply(
                EVERYWHERE,
                Action::Refill { purse: Body::first_purse(self.shell.rules()) },
            )?;
        }
        let after = self.survey(EVERYWHERE, true)?.energy;
        self.shell.open_window(before);
        self.shell.book_edit(after.total() - before.total());
        Ok(())
    }

    fn brush(&mut self, disc: Disc, action: Action) -> Result<(), Error> {
        let before = self.survey(disc, false)?.energy;
        self.apply(disc, action)?;
        let after = self.survey(disc, true)?.energy;
        self.shell.book_edit(after.total() - before.total());
        Ok(())
    }

    /// Takes in the particles of `born`, which is the shell after `edit`.
    fn add(&mut self, disc: Disc, born: &World, edit: &Edit) -> Result<(), Error> {
        let Some(first_id) = born.bodies().iter().map(|body| body.id).min() else { return Ok(()) };
        let (gpu, first) = (self.schedule.gpu.clone(), self.plan.slots);
        let total = first + born.len() as u32;
        if World::validate(born.size(), total as usize, born.rules()).is_err() {
            return self.edit_on_cpu(edit);
        }
        let mut store = self.plan.store.clone();
        if total > store.capacity {
            store = Store::new(&gpu, born, roomy(&gpu, total, largest_bytes(born)))?;
        }
        let before = self.survey(disc, false)?.energy;
        if store.capacity != self.plan.store.capacity {
            let (old, bytes) =
                (&self.plan.store.bodies, u64::from(first) * size_of::<Packed>() as u64);
            gpu.submit(|encoder| encoder.copy_buffer_to_buffer(old, 0, &store.bodies, 0, bytes))?;
        }
        gpu.upload(&store.bodies, first, &pack(born))?;
        self.plan = Plan::new(&self.schedule, &self.shell, store, total)?;
        self.schedule.pace = 1;
        if self.survey(disc, false)?.is_crowded {
            self.apply(EVERYWHERE, Action::Erase { first_id })?;
            self.survey(disc, false)?;
            return self.edit_on_cpu(edit);
        }
        let after = self.survey(disc, true)?.energy;
        self.shell.pass_ids(born);
        self.shell.book_edit(after.total() - before.total());
        Ok(())
    }

    /// For an edit that seems to be past a limit: the CPU has the last word, and the words for it.
    fn edit_on_cpu(&mut self, edit: &Edit) -> Result<(), Error> {
        let rebuild = |gpu: &Gpu, mut world: World| {
            world.edit(edit)?;
            Self::new(gpu, &world)
        };
        through_cpu(self, |stepper| &mut stepper.schedule, rebuild)
    }

    fn apply(&self, disc: Disc, action: Action) -> Result<(), Error> {
        let gpu = &self.schedule.gpu;
        let program = self.plan.program(gpu, &self.shell, disc, Some(action), false)?;
        let passes = self.plan.passes(&program, &["brush"])?;
        gpu.submit(|encoder| record(encoder, &passes))?;
        Ok(())
    }

    /// Surveys the particles within a range of `disc` and, if it `restarts`, starts their histories
    /// from the present forces. It leaves no erased slot in use.
    fn survey(&mut self, disc: Disc, restarts: bool) -> Result<Survey, Error> {
        let program = self.plan.program(&self.schedule.gpu, &self.shell, disc, None, restarts)?;
        let passes = self.plan.passes(&program, &["rest", "survey", "draw"])?;
        let parts = (&self.plan.store.parts, self.row_bytes());
        self.schedule.submit(0, self.plan.sort.iter().chain(&passes), Some(parts))?;
        let report = self.schedule.next_report(0)?.expect("a batch was just submitted");
        if report.status.fault().is_some() {
            self.schedule.recover(&self.plan.undo_and_draw)?;
            return Err(self.schedule.loops_cut());
        }
        if report.status.live < self.plan.slots {
            let store = self.plan.store.clone();
            self.plan = Plan::new(&self.schedule, &self.shell, store, report.status.live)?;
        }
        Ok(Survey::new(report.extra()))
    }
}
