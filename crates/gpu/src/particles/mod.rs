//! Particle Life on the GPU.

mod plan;
#[cfg(test)]
mod tests;

use rotifer_core::{Boundary, Brush, Laws, Particle, Random, Rules, Start, World};

use self::plan::{Plan, SPACE, Store, periods};
use crate::program::{Program, groups, record};
use crate::schedule::{Fault, IN_FLIGHT, Schedule, profile_step, through_cpu};
use crate::sort::roomy;
use crate::{Dot, Error, Gpu, PassTime, Readback, Stepper, View};

const DOT_BYTES: u64 = size_of::<Dot>() as u64;

/// A Particle Life world on a GPU. Its edits are those of [`World`], and none of the brushes reads
/// the particles back.
#[derive(Debug)]
pub struct ParticleStepper {
    schedule: Schedule,
    /// The world without its particles. It checks edits, and gives out ids.
    shell: World,
    plan: Plan,
    /// No particle has a later species.
    last_species: u8,
}

impl Stepper for ParticleStepper {
    type World = World;

    fn new(gpu: &Gpu, world: &World) -> Result<Self, Error> {
        let (schedule, count) = (Schedule::new(gpu)?, world.particles().len() as u32);
        let store = Store::new(gpu, count)?;
        gpu.upload(&store.dots, 0, &dots(world))?;
        let plan = Plan::new(&schedule, world, store, count, None)?;
        gpu.flush()?;
        let last_species = last_species(world);
        Ok(Self { schedule, shell: world.without_particles(), plan, last_species })
    }

    fn advance(&mut self, mut steps: u64) -> Result<(), Error> {
        while steps > 0 {
            let batch = steps.min(self.schedule.pace);
            self.schedule.set_first_step(self.shell.step_count())?;
            self.schedule.submit(batch, (0..batch).flat_map(|_| &self.plan.step), None)?;
            self.settle(IN_FLIGHT)?;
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
        let (mut shell, Plan { undo, store, slots, .. }) = (self.shell.clone(), &self.plan);
        self.schedule.read(undo, &store.dots, *slots, move |dots: &[Dot], reports| {
            let pending_step_count: u64 = reports.iter().map(|report| report.steps).sum();
            shell.set_step_count(shell.step_count() + pending_step_count);
            let particle = |&Dot { position, kind, velocity, tag }| {
                (tag, Particle { position, velocity, species: kind as u8 })
            };
            let live = dots.iter().filter(|dot| dot.kind != Dot::ERASED);
            Ok(shell.with_particles(live.map(particle))?)
        })
    }

    fn view(&self) -> View {
        View::Dots { buffer: self.plan.store.dots.clone(), count: self.plan.slots }
    }
}

impl ParticleStepper {
    /// The rules in force.
    pub fn rules(&self) -> &Rules {
        self.shell.rules()
    }

    /// As [`World::set_rules`]. Only a new boundary or fewer species take the particles to the CPU
    /// and back.
    ///
    /// # Errors
    ///
    /// As there, and as [`finish`](Stepper::finish).
    pub fn set_rules(
        &mut self,
        rules: Rules,
        boundary: Boundary,
        laws: &Laws,
    ) -> Result<(), Error> {
        self.finish()?;
        let keeps_species = usize::from(self.last_species) < rules.species();
        if boundary != self.shell.arena().boundary || !keeps_species {
            let rebuild = |gpu: &Gpu, mut world: World| {
                world.set_rules(rules, boundary, laws)?;
                Self::new(gpu, &world)
            };
            return through_cpu(self, |stepper| &mut stepper.schedule, rebuild);
        }
        let mut shell = self.shell.clone();
        shell.set_rules(rules, boundary, laws)?;
        self.plan = self.replan(&shell, self.plan.store.clone(), self.plan.slots)?;
        self.shell = shell;
        self.schedule.pace = 1;
        Ok(())
    }

    /// As [`World::paint`].
    ///
    /// # Errors
    ///
    /// As there, as [`finish`](Stepper::finish), and if the world would outgrow the device.
    pub fn paint(&mut self, brush: Brush, count: usize, random: &mut Random) -> Result<(), Error> {
        self.append(count, |shell| shell.paint(brush, count, random))
    }

    /// As [`World::add`] for each of `particles`, or for none.
    ///
    /// # Errors
    ///
    /// As [`paint`](Self::paint).
    pub fn add(&mut self, particles: &[Particle]) -> Result<(), Error> {
        let add =
            |shell: &mut World| particles.iter().try_for_each(|&one| shell.add(one).map(drop));
        self.append(particles.len(), add)
    }

    /// Takes in the `count` particles that `make` adds to an empty copy of the world.
    fn append(
        &mut self,
        count: usize,
        make: impl FnOnce(&mut World) -> Result<(), rotifer_core::Error>,
    ) -> Result<(), Error> {
        self.finish()?;
        let (gpu, first) = (&self.schedule.gpu, self.plan.slots);
        let total = count.saturating_add(first as usize);
        Start { count: total, ..Start::default() }.check(1)?;
        gpu.check_size("particles", total as u64 * DOT_BYTES)?;
        let mut painted = self.shell.clone();
        make(&mut painted)?;

        let mut store = self.plan.store.clone();
        if total as u32 > store.capacity {
            store = Store::new(gpu, roomy(gpu, total as u32, DOT_BYTES))?;
            let (old, bytes) = (&self.plan.store.dots, u64::from(first) * DOT_BYTES);
            gpu.submit(|encoder| encoder.copy_buffer_to_buffer(old, 0, &store.dots, 0, bytes))?;
        }
        gpu.upload(&store.dots, first, &dots(&painted))?;
        self.plan = self.replan(&self.shell, store, total as u32)?;
        self.last_species = self.last_species.max(last_species(&painted));
        self.shell = painted.without_particles();
        self.schedule.pace = 1;
        Ok(())
    }

    /// As [`World::erase`], but without counting.
    ///
    /// # Errors
    ///
    /// As there, and as [`finish`](Stepper::finish).
    pub fn erase(&mut self, brush: Brush) -> Result<(), Error> {
        self.shell.erase(brush)?;
        self.brush(brush, None)
    }

    /// As [`World::push`].
    ///
    /// # Errors
    ///
    /// As there, and as [`finish`](Stepper::finish).
    pub fn push(&mut self, brush: Brush, velocity: [f32; 3], outward: f32) -> Result<(), Error> {
        self.shell.push(brush, velocity, outward)?;
        self.brush(brush, Some((velocity, outward)))
    }

    fn brush(&mut self, brush: Brush, push: Option<([f32; 3], f32)>) -> Result<(), Error> {
        self.finish()?;
        let (gpu, arena) = (&self.schedule.gpu, self.shell.arena());
        let flatten = |mut vector: [f32; 3]| {
            vector[arena.dimensions()..].fill(0.0);
            vector
        };
        let (velocity, outward) = push.unwrap_or_default();
        let settings = (self.plan.space.clone())
            .floats("periods", periods(&self.shell))
            .floats("centre", flatten(arena.space::<3>().wrap(brush.at)))
            .float("radius", brush.radius)
            .whole("wanted", brush.species.map_or(Dot::ERASED, u32::from))
            .whole("erases", push.is_none())
            .floats("velocity", flatten(velocity))
            .float("outward", outward);
        let program = Program::new(gpu, &settings, &[SPACE, include_str!("brush.wgsl")])?;
        let buffers = [("dots", &self.plan.store.dots)];
        let pass = program.pass("brush", groups(self.plan.slots), &buffers)?;
        gpu.submit(|encoder| record(encoder, [&pass]))?;
        Ok(())
    }

    fn replan(&self, shell: &World, store: Store, slots: u32) -> Result<Plan, Error> {
        Plan::new(&self.schedule, shell, store, slots, Some(&self.plan))
    }

    /// Takes the reports that have arrived, and waits until at most `allowed` are missing.
    fn settle(&mut self, allowed: usize) -> Result<(), Error> {
        while let Some(report) = self.schedule.next_report(allowed)? {
            self.shell.set_step_count(self.shell.step_count() + report.steps);
            if let Some(fault) = report.status.fault() {
                self.schedule.recover(&self.plan.undo)?;
                let (law, id) = (self.shell.law().name(), report.status.culprit);
                return Err(match fault {
                    Fault::LoopsCut => self.schedule.loops_cut(),
                    Fault::Crowded => Error::Crowded,
                    _ => rotifer_core::Error::Diverged { law, id }.into(),
                });
            }
            // A sort has closed the gaps that erasing left.
            if report.status.live < self.plan.slots {
                self.plan =
                    self.replan(&self.shell, self.plan.store.clone(), report.status.live)?;
            }
        }
        Ok(())
    }
}

fn dots(world: &World) -> Vec<Dot> {
    let dot = |(slot, &tag)| {
        let Particle { position, velocity, species } = world.particles().get(slot);
        Dot { position, kind: species.into(), velocity, tag }
    };
    world.particles().ids().iter().enumerate().map(dot).collect()
}

fn last_species(world: &World) -> u8 {
    world.particles().species().iter().copied().max().unwrap_or(0)
}
