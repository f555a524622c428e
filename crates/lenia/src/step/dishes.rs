//! Steps each island alone in a *dish*: a small world that is otherwise empty.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;

use rotifer_math::threads;

use super::Visit;
use super::islands::{Chart, DISH_SIDES, Island, Islands};
use super::matter::Bounds;
use super::plan::Plan;
use super::tiler::{LEAST_SHARE, Tiler};
use crate::grid::{Grid, Region, places, wrap};

#[derive(Default)]
pub(super) struct Dishes {
    /// The plan for each of the sides, once an island has needed it.
    plans: [Option<Arc<Plan>>; DISH_SIDES.len()],
    benches: Vec<Bench>,
}

/// One thread's scratch space.
#[derive(Default)]
#[repr(align(128))]
struct Bench {
    tiler: Tiler,
    cells: Vec<f32>,
    next: Vec<f32>,
    /// Boxes round the matter of `next`.
    found: Vec<Bounds>,
    /// The boxes that the step's islands came to, in the world, and all their cells in order.
    crops: Vec<Region>,
    harvest: Vec<f32>,
}

impl Dishes {
    /// The same plans, with no scratch space.
    pub(super) fn for_copy(&self) -> Self {
        Self { plans: self.plans.clone(), benches: Vec::new() }
    }

    pub(super) fn forget_plans(&mut self) {
        self.plans.fill(None);
    }

    /// Makes the plans that `islands` need, and returns the cells of all their dishes.
    fn prepare(&mut self, plan: &Plan, chart: &Chart, islands: &Islands) -> usize {
        let cells = |&Island { dish, .. }: &Island| {
            let new = || Arc::new(plan.resized(&chart.dish_sides(dish)[..plan.grid.dimensions]));
            self.plans[dish].get_or_insert_with(new).grid.cells()
        };
        islands.all.iter().map(cells).sum()
    }

    /// Puts the next cells into `next`, which is empty, and adds the boxes round them to `found`.
    pub(super) fn step(
        &mut self,
        (plan, chart): (&Plan, &Chart),
        islands: &Islands,
        cells: &[f32],
        next: &mut [f32],
        found: &mut Vec<Bounds>,
    ) {
        let (grid, work) = (&plan.grid, self.prepare(plan, chart, islands) * plan.responses.len());
        let threads = threads::count_for(work, LEAST_SHARE).min(islands.all.len()).max(1);
        self.benches.resize_with(threads.max(self.benches.len()), Bench::default);
        threads::share_with(&mut self.benches[..threads], islands.all.iter(), |bench, island| {
            let dish = self.plans[island.dish].as_deref().expect(PREPARED);
            bench.step(grid, cells, dish, islands, island);
            for region in bench.found.iter().flat_map(|bounds| &bounds.0) {
                for (in_dish, in_world) in pieces(grid, island.origin, region) {
                    dish.grid
                        .rows(&in_dish)
                        .for_each(|(_, row)| bench.harvest.extend(&bench.next[row]));
                    bench.crops.push(in_world);
                }
            }
        });
        for Bench { crops, harvest, .. } in &mut self.benches {
            let mut rest = &harvest[..];
            for (_, row) in crops.iter().flat_map(|crop| grid.rows(crop)) {
                // Boxes can overlap, but the matter in them cannot.
                let (row, new) = (&mut next[row], rest);
                row.iter_mut().zip(new).for_each(|(cell, new)| *cell += new);
                rest = &rest[row.len()..];
            }
            found.extend(crops.drain(..).map(|crop| Bounds(Some(crop))));
            harvest.clear();
        }
    }

    /// Shows `visit` the rows of each dish in turn.
    pub(super) fn preview(
        &mut self,
        (plan, chart): (&Plan, &Chart),
        islands: &Islands,
        cells: &[f32],
        visit: &mut Visit,
    ) {
        self.prepare(plan, chart, islands);
        let mut bench = Bench::default();
        for island in &islands.all {
            let dish = self.plans[island.dish].as_deref().expect(PREPARED);
            bench.step(&plan.grid, cells, dish, islands, island);
            for (in_dish, in_world) in pieces(&plan.grid, island.origin, &dish.grid.region()) {
                for ((_, row), (place, _)) in
                    dish.grid.rows(&in_dish).zip(plan.grid.rows(&in_world))
                {
                    visit(in_world[0].start, place, &bench.cells[row.clone()], &bench.next[row]);
                }
            }
        }
    }
}

const PREPARED: &str = "every island's dish has been planned";

impl Bench {
    /// Copies an `island` from the `cells` of the world into its `dish`, and steps that.
    fn step(
        &mut self,
        world: &Grid,
        cells: &[f32],
        dish: &Plan,
        islands: &Islands,
        island: &Island,
    ) {
        self.cells.clear();
        self.cells.resize(dish.grid.values(), 0.0);
        self.next.resize(dish.grid.values(), 0.0);
        for member in &islands.members[island.members.clone()] {
            let in_dish = [0, 1, 2].map(|axis| {
                let (span, shift) =
                    (&member.region[axis], member.shift[axis] - island.origin[axis]);
                span.start.wrapping_add_signed(shift)..span.end.wrapping_add_signed(shift)
            });
            for ((_, to), (_, from)) in dish.grid.rows(&in_dish).zip(world.rows(&member.region)) {
                self.cells[to].copy_from_slice(&cells[from]);
            }
        }
        self.tiler.choose_all(dish);
        self.tiler.fill(dish, &self.cells, &mut self.next, &mut self.found);
    }
}

/// Cuts a `region` of a dish where the world's edges cross it. Each piece comes as the dish and as
/// the world has it.
fn pieces(
    world: &Grid,
    origin: [isize; 3],
    region: &Region,
) -> impl Iterator<Item = (Region, Region)> {
    let halves: [[[Range<usize>; 2]; 2]; 3] = [0, 1, 2].map(|axis| {
        let (Range { start, end }, side) = (region[axis].clone(), world.sides[axis]);
        let first = wrap(origin[axis] + start as isize, side);
        let cut = end.min(start + side - first);
        [[start..cut, first..first + cut - start], [cut..end, 0..end - cut]]
    });
    let counts = halves.each_ref().map(|[_, [rest, _]]| 0..if rest.is_empty() { 1 } else { 2 });
    places(counts).map(move |half: [usize; 3]| {
        [0, 1].map(|view| [0, 1, 2].map(|axis| halves[axis][half[axis]][view].clone())).into()
    })
}
