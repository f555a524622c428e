//! Lenia on the GPU.

mod butterfly;
mod direct;
mod fourier;
mod plan;

use std::sync::Arc;

use rotifer_lenia::{Blend, Brush, Method, Rules, World};

use self::plan::{Plan, size_of};
use crate::program::{Program, groups, record};
use crate::schedule::{IN_FLIGHT, Schedule, profile_step, through_cpu};
use crate::settings::Settings;
use crate::{Error, Gpu, PassTime, Readback, Stepper, View};

/// A Lenia world on a GPU. Its edits are those of [`World`], and no brush reads the cells back.
#[derive(Debug)]
pub struct LeniaStepper {
    schedule: Schedule,
    /// The size and the rules. Its cells are out of date.
    shell: Arc<World>,
    forced: Option<Method>,
    buffers: [wgpu::Buffer; 2],
    plan: Plan,
    /// The buffer that holds the cells.
    turn: usize,
}

impl Stepper for LeniaStepper {
    type World = World;

    fn new(gpu: &Gpu, world: &World) -> Result<Self, Error> {
        Self::with_method(gpu, world, None)
    }

    fn advance(&mut self, mut steps: u64) -> Result<(), Error> {
        while steps > 0 {
            let (batch, turns) = (steps.min(self.schedule.pace), &self.plan.turns);
            let passes = turns.iter().cycle().skip(self.turn).take(batch as usize).flatten();
            self.schedule.submit(batch, passes, None)?;
            self.turn = (self.turn + batch as usize) % turns.len();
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
        let (shell, values) = (self.shell.clone(), self.shell.cells().len() as u32);
        self.schedule.read(&[], self.cells(), values, move |cells: &[f32], _| {
            let mut world = Arc::unwrap_or_clone(shell);
            world.set_cells(cells)?;
            Ok(world)
        })
    }

    fn view(&self) -> View {
        let (size, channels) = (size_of(&self.shell), self.shell.rules().channels as u32);
        View::Cells { buffer: self.cells().clone(), size, channels }
    }
}

impl LeniaStepper {
    /// As [`new`](Stepper::new), but with the given method instead of the one that the sizes suggest.
    ///
    /// # Errors
    ///
    /// As `new`, and if a kernel is too wide for [`Method::Direct`].
    pub fn with_method(gpu: &Gpu, world: &World, method: Option<Method>) -> Result<Self, Error> {
        let cells = gpu.table("cells", world.cells())?;
        let buffers = [cells, gpu.storage("cells", size_of_val(world.cells()) as u64)?];
        let plan = Plan::new(gpu, world, &buffers, method)?;
        let (schedule, shell) = (Schedule::new(gpu)?, Arc::new(world.clone()));
        gpu.flush()?;
        Ok(Self { schedule, shell, forced: method, buffers, plan, turn: 0 })
    }

    /// The rules in force.
    pub fn rules(&self) -> &Rules {
        self.shell.rules()
    }

    /// How potentials are worked out.
    pub fn method(&self) -> Method {
        self.plan.method
    }

    /// As [`World::set_rules`]. Only another number of channels, or leaving Flow Lenia, takes the
    /// cells to the CPU and back.
    ///
    /// # Errors
    ///
    /// As there, and as [`new`](Stepper::new).
    pub fn set_rules(&mut self, rules: Rules) -> Result<(), Error> {
        self.finish()?;
        let (gpu, old) = (&self.schedule.gpu, self.shell.rules());
        if rules.channels != old.channels || rules.ceiling() < old.ceiling() {
            let method = self.forced;
            let rebuild = |gpu: &Gpu, mut world: World| {
                world.set_rules(rules)?;
                Self::with_method(gpu, &world, method)
            };
            return through_cpu(self, |stepper| &mut stepper.schedule, rebuild);
        }
        let shell = World::with_growths(self.shell.size(), rules, self.shell.growths())?;
        let buffers = [self.turn, 1 - self.turn].map(|turn| self.buffers[turn].clone());
        self.plan = Plan::new(gpu, &shell, &buffers, self.forced)?;
        (self.shell, self.buffers, self.turn) = (Arc::new(shell), buffers, 0);
        self.schedule.pace = 1;
        Ok(())
    }

    /// As [`World::brush`].
    ///
    /// # Errors
    ///
    /// As there, and if the device is lost.
    pub fn brush(&mut self, brush: Brush<'_>) -> Result<(), Error> {
        let (gpu, mut dabs) = (&self.schedule.gpu, Vec::new());
        self.shell.dabs(brush, |index, value| dabs.push([index as u32, value.to_bits()]))?;
        let blend: u32 = match brush.blend() {
            Blend::Replace => 0,
            Blend::Add => 1,
            Blend::Greater => 2,
        };
        // A dab is twice a cell's size, so a brush over the whole world may need several buffers.
        for dabs in dabs.chunks(gpu.buffer_limit() as usize / 16) {
            let settings = Settings::default()
                .whole("count", dabs.len() as u32)
                .whole("blend", blend)
                .float("ceiling", self.shell.rules().ceiling());
            let program = Program::new(gpu, &settings, &[include_str!("brush.wgsl")])?;
            let buffers = [("dabs", &gpu.table("brush", dabs)?), ("cells", self.cells())];
            let pass = program.pass("brush", groups(dabs.len() as u32), &buffers)?;
            gpu.submit(|encoder| record(encoder, [&pass]))?;
        }
        Ok(())
    }

    fn cells(&self) -> &wgpu::Buffer {
        &self.buffers[self.turn]
    }

    /// No step of Lenia can fail, so its reports only tell that it is done.
    fn settle(&mut self, allowed: usize) -> Result<(), Error> {
        while self.schedule.next_report(allowed)?.is_some() {}
        Ok(())
    }
}
