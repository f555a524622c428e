//! The fast step. A world is cut into tiles, which threads work out side by side. In a sparse one,
//! each island of matter is stepped as a small world of its own.

mod buffer;
mod cost;
mod direct;
mod dishes;
mod fft;
mod flow;
mod islands;
mod matter;
mod pass;
mod plan;
mod scheme;
mod spectral;
mod strip;
mod tile;
mod tiler;
mod tiling;
mod wide;

use alloc::vec;
use alloc::vec::Vec;
use core::mem::swap;

use rotifer_math::threads;

use self::dishes::Dishes;
use self::flow::Transport;
use self::islands::{Chart, Islands};
pub(crate) use self::matter::Bounds;
pub(crate) use self::pass::Pass;
pub(crate) use self::plan::Plan;
pub use self::scheme::Method;
use self::tiler::{LEAST_SHARE, Tiler};
use crate::Update;
use crate::grid::{Grid, Region};

/// Less matter than this counts as none. Without it, what fades would never leave space empty, and
/// would end in subnormal numbers, which are slow.
pub const TRACE: f32 = 1e-18;

/// Receives part of a row: its first x; its y, z and channel; and its cells before and after a step.
pub(crate) type Visit<'a> = dyn FnMut(usize, [usize; 3], &[f32], &[f32]) + 'a;

/// A world's scratch space. Nothing in it affects the result.
#[derive(Default)]
pub(crate) struct Stepper {
    /// The cells of the step before, about to become those of the step after.
    next: Vec<f32>,
    /// Boxes that hold all the matter of the current cells.
    matter: Vec<Bounds>,
    is_disjoint: bool,
    /// Boxes that hold all the matter of `next`.
    stale: Vec<Bounds>,
    tiler: Tiler,
    islands: Islands,
    dishes: Dishes,
    transport: Transport,
}

impl Stepper {
    /// To be called when something other than a step may have put matter within `bounds`.
    pub(crate) fn note_matter(&mut self, bounds: Bounds) {
        self.matter.push(bounds);
        self.is_disjoint = false;
    }

    /// To be called when all cells have changed.
    pub(crate) fn forget_cells(&mut self, grid: &Grid) {
        self.matter.clear();
        self.note_matter(Bounds(Some(grid.region())));
    }

    /// To be called when the plan changes.
    pub(crate) fn replan(&mut self, old: &Plan, new: &Plan) {
        self.dishes.forget_plans();
        if (old.grid, old.void_is_stable) != (new.grid, new.void_is_stable) {
            *self = Self::default();
            self.forget_cells(&new.grid);
        }
    }

    /// A stepper for a copy of the cells.
    pub(crate) fn for_copy(&self) -> Self {
        let (matter, dishes) = (self.matter.clone(), self.dishes.for_copy());
        Self { matter, is_disjoint: self.is_disjoint, dishes, ..Self::default() }
    }

    /// Boxes that hold all the matter. They depend on the world's past, and may overlap.
    pub(crate) fn boxes(&self) -> impl Iterator<Item = &Region> {
        self.matter.iter().flat_map(|bounds| &bounds.0)
    }

    /// How many threads a step of a full world can use.
    pub(crate) fn threads(plan: &Plan) -> usize {
        let work = plan.grid.cells().saturating_mul(plan.responses.len());
        threads::count_for(work, LEAST_SHARE)
    }

    pub(crate) fn step(&mut self, plan: &Plan, cells: &mut Vec<f32>) {
        if self.next.is_empty() {
            self.next = vec![0.0; cells.len()];
        }
        if let Some(chart) = self.find_islands(plan, cells) {
            for region in self.stale.drain(..).flat_map(|bounds| bounds.0) {
                plan.grid.rows(&region).for_each(|(_, row)| self.next[row].fill(0.0));
            }
            self.dishes.step((plan, chart), &self.islands, cells, &mut self.next, &mut self.stale);
            self.is_disjoint = false;
        } else {
            self.step_tiles(plan, cells);
            self.is_disjoint = true;
        }
        swap(&mut self.matter, &mut self.stale);
        swap(cells, &mut self.next);
        if !plan.void_is_stable {
            self.forget_cells(&plan.grid);
        }
    }

    fn step_tiles(&mut self, plan: &Plan, cells: &[f32]) {
        self.tiler.choose(plan, self.matter.iter().chain(&self.stale));
        self.tiler.fill(plan, cells, &mut self.next, &mut self.stale);
        if plan.rules.update == Update::Flow {
            self.transport.step(plan, cells, &mut self.next);
        }
    }

    /// Finds the islands, if they are the quicker way. That rests on the cells alone.
    fn find_islands<'a>(&mut self, plan: &'a Plan, cells: &[f32]) -> Option<&'a Chart> {
        let chart = plan.scheme.chart.as_ref().filter(|_| plan.void_is_stable)?;
        if self.is_disjoint && !chart.is_scarce(cells, &self.matter) {
            return None;
        }
        self.islands.survey(chart, cells, &mut self.matter);
        if !self.is_disjoint && !chart.is_scarce(cells, &self.matter) {
            return None;
        }
        self.tiler.choose(plan, &self.matter);
        let by_tiles = self.tiler.regions(plan).len() * plan.scheme.tiling.window_cells();
        self.islands.join(chart, &self.matter, by_tiles).then_some(chart)
    }

    /// Disjoint regions that hold all the matter. The world's past can only add empty ones, so sums
    /// over them depend on the cells alone.
    pub(crate) fn regions(&self, plan: &Plan, cells: &[f32]) -> Vec<Region> {
        let mut copy = self.for_copy();
        if copy.find_islands(plan, cells).is_some() {
            return copy.boxes().cloned().collect();
        }
        copy.tiler.choose(plan, &copy.matter);
        copy.tiler.regions(plan).collect()
    }

    /// Works out a step aside, and shows `visit` every row that holds matter before or after it.
    pub(crate) fn preview(&self, plan: &Plan, cells: &[f32], visit: &mut Visit) {
        let mut copy = self.for_copy();
        if let Some(chart) = copy.find_islands(plan, cells) {
            return copy.dishes.preview((plan, chart), &copy.islands, cells, visit);
        }
        copy.next = vec![0.0; cells.len()];
        copy.step_tiles(plan, cells);
        for tile in copy.tiler.regions(plan) {
            for (place, row) in plan.grid.rows(&tile) {
                visit(tile[0].start, place, &cells[row.clone()], &copy.next[row]);
            }
        }
    }
}
