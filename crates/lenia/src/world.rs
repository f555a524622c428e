use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use rotifer_math::{Digest, threads};

use crate::grid::Grid;
use crate::step::{Plan, Stepper};
use crate::{Error, Growths, Method, Rules, Stencil};

/// Cells on a torus, and the rules that step them.
///
/// The size, rules and cells are the whole state: a world rebuilt from them goes on with the same
/// bits, at any thread count. A clone copies only the cells.
pub struct World {
    pub(crate) plan: Arc<Plan>,
    pub(crate) cells: Vec<f32>,
    pub(crate) stepper: Stepper,
}

impl World {
    /// An empty world with the built-in growth curves. `size` is width, height and, in 3D, depth.
    pub fn new(size: &[usize], rules: Rules) -> Result<Self, Error> {
        Self::with_growths(size, rules, &Growths::default())
    }

    /// An empty world whose rules may name any of `growths`.
    pub fn with_growths(size: &[usize], rules: Rules, growths: &Growths) -> Result<Self, Error> {
        let plan = Arc::new(Plan::new(size, rules, growths, None, None)?);
        Ok(Self { cells: vec![0.0; plan.grid.values()], plan, stepper: Stepper::default() })
    }

    /// Checks the size of a world without making it.
    pub fn check_size(size: &[usize], channels: usize) -> Result<(), Error> {
        Grid::new("world.size", size, channels).map(drop)
    }

    /// Takes one step.
    pub fn step(&mut self) {
        self.run(1);
    }

    /// Takes this many steps.
    pub fn run(&mut self, steps: u64) {
        threads::enter(Stepper::threads(&self.plan), || {
            (0..steps).for_each(|_| self.stepper.step(&self.plan, &mut self.cells));
        });
    }

    /// Width, height and, in 3D, depth.
    pub fn size(&self) -> &[usize] {
        self.plan.grid.size()
    }

    /// The rules in force.
    pub fn rules(&self) -> &Rules {
        &self.plan.rules
    }

    /// The growth curves that its rules may name.
    pub fn growths(&self) -> &Growths {
        &self.plan.growths
    }

    /// Replaces the rules and keeps the cells. Added channels are empty, removed ones are dropped,
    /// and leaving Flow Lenia clips cells to 1. After an error nothing has changed.
    pub fn set_rules(&mut self, rules: Rules) -> Result<(), Error> {
        let old_ceiling = self.rules().ceiling();
        self.replan(rules, self.plan.forced)?;
        self.cells.resize(self.plan.grid.values(), 0.0);
        let ceiling = self.rules().ceiling();
        if ceiling < old_ceiling {
            self.cells.iter_mut().for_each(|cell| *cell = cell.min(ceiling));
        }
        Ok(())
    }

    /// How potentials are worked out.
    pub fn method(&self) -> Method {
        self.plan.scheme.method()
    }

    /// Overrides the method that was chosen from the sizes.
    pub fn set_method(&mut self, method: Method) -> Result<(), Error> {
        self.replan(self.rules().clone(), Some(method))
    }

    fn replan(&mut self, rules: Rules, method: Option<Method>) -> Result<(), Error> {
        let plan = Plan::new(self.size(), rules, self.growths(), method, Some(&self.plan))?;
        self.stepper.replan(&self.plan, &plan);
        self.plan = Arc::new(plan);
        Ok(())
    }

    /// Each kernel's weights in this world.
    pub fn stencils(&self) -> &[Stencil] {
        &self.plan.scheme.stencils
    }

    /// All cells, as `[channel][z][y][x]` with y pointing down.
    pub fn cells(&self) -> &[f32] {
        &self.cells
    }

    /// The cells of each channel.
    pub fn channels(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.cells.chunks_exact(self.plan.grid.cells())
    }

    /// Replaces all cells. They must be from 0 to 1, or in Flow Lenia from 0 up.
    pub fn set_cells(&mut self, cells: &[f32]) -> Result<(), Error> {
        self.plan.grid.check_cells(cells, self.rules().ceiling())?;
        // Adding 0 turns −0 into 0, so that equal worlds have equal hashes.
        self.cells.iter_mut().zip(cells).for_each(|(cell, value)| *cell = value + 0.0);
        self.stepper.forget_cells(&self.plan.grid);
        Ok(())
    }

    /// A fingerprint of the size and the cells.
    pub fn state_hash(&self) -> u64 {
        let mut digest = Digest::new();
        digest.extend(self.size().iter().map(|&side| side as u64));
        digest.extend(self.cells.iter().map(|cell| u64::from(cell.to_bits())));
        digest.finish()
    }

    pub(crate) fn grid(&self) -> Grid {
        self.plan.grid
    }
}

impl Clone for World {
    fn clone(&self) -> Self {
        // Fresh zeros cost nothing until they are touched.
        let (mut cells, grid) = (vec![0.0; self.cells.len()], self.grid());
        for (_, row) in self.stepper.boxes().flat_map(|region| grid.rows(region)) {
            cells[row.clone()].copy_from_slice(&self.cells[row]);
        }
        Self { plan: self.plan.clone(), cells, stepper: self.stepper.for_copy() }
    }
}

impl fmt::Debug for World {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("World");
        fields.field("size", &self.size()).field("rules", self.rules()).finish_non_exhaustive()
    }
}
