//! Finds the *islands* of a sparse world: clusters of matter so far apart that no cell senses two.
//! They follow from the cells alone, so a restored world goes on with the same bits.

use alloc::vec::Vec;
use core::ops::Range;

use super::direct::RUN;
use super::matter::Bounds;
use super::scheme::Method;
use super::tiling::{Cut, Tiling};
use crate::grid::{Grid, Region, places};

/// The sides that a dish can have. All are quick to transform.
pub(super) const DISH_SIDES: [usize; 16] =
    [16, 32, 48, 64, 80, 96, 128, 160, 192, 256, 320, 384, 512, 640, 768, 1024];
const MOST_DISH_CELLS: usize = 1 << 20;
/// Finding and copying an island costs as much as transforming this many cells, and a fifth of its
/// dish. Direct sums are twice as quick.
const ISLAND_COST: usize = 1024;
const LEAST_BLOCK: usize = 16;

/// How a world of one size and reach is searched for islands.
pub(super) struct Chart {
    grid: Grid,
    reach: [usize; 3],
    method: Method,
    /// With more of its cells filled than this, the world is not worth searching.
    fullest: f64,
    /// Fixed blocks, each of whose matter gets one box.
    blocks: Tiling,
    /// The same blocks, whose windows hold all that can share a cell's senses with them.
    near: Tiling,
}

/// One box of an island.
pub(super) struct Member {
    pub(super) region: Region,
    /// The turns round the torus that bring it beside the others, in cells.
    pub(super) shift: [isize; 3],
}

pub(super) struct Island {
    /// Its boxes, among those of all islands.
    pub(super) members: Range<usize>,
    /// Which of the [`DISH_SIDES`] holds it with a reach to spare all round.
    pub(super) dish: usize,
    /// Where that dish's corner lies in the world.
    pub(super) origin: [isize; 3],
}

#[derive(Default)]
pub(super) struct Islands {
    pub(super) all: Vec<Island>,
    pub(super) members: Vec<Member>,
    /// The blocks that hold matter, in storage order.
    blocks: Vec<[usize; 3]>,
    is_taken: Vec<bool>,
}

impl Chart {
    /// `None` if not even a lone creature would be stepped much faster than the whole world.
    pub(super) fn new(grid: Grid, reach: [usize; 3], method: Method) -> Option<Self> {
        let [blocks, near] = [0, 2].map(|reaches| {
            Tiling([0, 1, 2].map(|axis| {
                let (side, margin) = (grid.sides[axis], reaches * reach[axis]);
                let tile = (2 * reach[axis]).max(LEAST_BLOCK).min(side);
                Cut { side, tile, margin, window: tile + 2 * margin, home: 0 }
            }))
        });
        let chart = Self { grid, reach, method, fullest: 0.0, blocks, near };
        // A typical creature is nearly as wide as its kernel, and fills a third of the kernel's box.
        let cost = chart.cost(chart.dish_for(reach.map(|reach| 3 * reach / 2))?);
        let matter = 4 + reach.iter().map(|reach| (2 * reach).max(1)).product::<usize>() / 3;
        (2 * cost <= grid.cells()).then(|| Self { fullest: matter as f64 / cost as f64, ..chart })
    }

    /// Whether few enough cells hold matter, judged by every eighth row. All matter is in
    /// the disjoint `boxes`.
    pub(super) fn is_scarce(&self, cells: &[f32], boxes: &[Bounds]) -> bool {
        const EVERY: usize = 8;
        let grid = &self.grid;
        let sampled = grid.values() / grid.sides[1] * grid.sides[1].div_ceil(EVERY);
        let limit = (self.fullest * sampled as f64) as usize;
        let mut filled = 0;
        for [xs, ys, zs] in boxes.iter().flat_map(|bounds| &bounds.0) {
            for [z, channel, _] in places([zs.clone(), 0..grid.channels, 0..1]) {
                for y in (ys.start.next_multiple_of(EVERY)..ys.end).step_by(EVERY) {
                    let row = &cells[grid.index(channel, [xs.start, y, z])..][..xs.len()];
                    filled += row.iter().map(|&cell| u32::from(cell != 0.0)).sum::<u32>() as usize;
                    if filled > limit {
                        return false;
                    }
                }
            }
        }
        true
    }

    /// Along an axis where the world is shorter, a dish is the world's whole side, and wraps as it does.
    pub(super) fn dish_sides(&self, dish: usize) -> [usize; 3] {
        self.grid.sides.map(|side| side.min(DISH_SIDES[dish]))
    }

    fn dish_for(&self, extent: [usize; 3]) -> Option<usize> {
        let need = |axis: usize| (extent[axis] + 2 * self.reach[axis]).min(self.grid.sides[axis]);
        let dish = DISH_SIDES.iter().position(|&side| (0..3).all(|axis| side >= need(axis)))?;
        (self.dish_sides(dish).iter().product::<usize>() <= MOST_DISH_CELLS).then_some(dish)
    }

    /// In cells of a window.
    fn cost(&self, dish: usize) -> usize {
        let [width, height, depth] = self.dish_sides(dish);
        match self.method {
            Method::Direct => {
                width.next_multiple_of(RUN) * height * depth * 6 / 5 + 2 * ISLAND_COST
            }
            Method::Fourier => width * height * depth * 6 / 5 + ISLAND_COST,
        }
    }

    /// The shift that brings `other` so near to `member` that a cell can sense both, if any does.
    fn link(&self, member: &Member, other: &Region) -> Option<[isize; 3]> {
        let mut shift = member.shift;
        for axis in 0..3 {
            let (side, range) = (self.grid.sides[axis] as isize, 2 * self.reach[axis] as isize);
            let (own, other) = (&member.region[axis], &other[axis]);
            let gaps =
                [other.start as isize - own.end as isize, own.start as isize - other.end as isize];
            let is_near = |turn: &isize| gaps[0] + turn < range && gaps[1] - turn < range;
            shift[axis] += [0, -side, side].into_iter().find(is_near)?;
        }
        Some(shift)
    }

    /// The island of these `members`, if a dish can hold it.
    fn island(&self, members: Range<usize>, all: &mut [Member]) -> Option<Island> {
        let (own, mut origin, mut extent) = (&mut all[members.clone()], [0; 3], [0; 3]);
        for axis in 0..3 {
            let edges = own.iter().map(|Member { region, shift }| {
                [region[axis].start, region[axis].end].map(|edge| edge as isize + shift[axis])
            });
            let [low, high] = edges.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
            (origin[axis], extent[axis]) = (low - self.reach[axis] as isize, (high - low) as usize);
        }
        let dish = self.dish_for(extent)?;
        for axis in (0..3).filter(|&axis| self.grid.sides[axis] <= DISH_SIDES[dish]) {
            origin[axis] = 0;
            own.iter_mut().for_each(|member| member.shift[axis] = 0);
        }
        Some(Island { members, dish, origin })
    }
}

impl Islands {
    /// Replaces any boxes that hold all the `matter` with the box of each block that has some.
    pub(super) fn survey(&mut self, chart: &Chart, cells: &[f32], matter: &mut Vec<Bounds>) {
        chart.blocks.list_touching(&*matter, &mut self.blocks);
        matter.clear();
        self.blocks.retain(|&block| {
            let bounds = Bounds::survey(&chart.grid, cells, chart.blocks.region(block));
            let has_matter = bounds.0.is_some();
            matter.extend(has_matter.then_some(bounds));
            has_matter
        });
    }

    /// Joins the surveyed `matter` into islands, and says whether their dishes are within `budget`.
    pub(super) fn join(&mut self, chart: &Chart, matter: &[Bounds], mut budget: usize) -> bool {
        self.all.clear();
        self.members.clear();
        self.is_taken.clear();
        self.is_taken.resize(matter.len(), false);
        for (index, Bounds(region)) in matter.iter().enumerate() {
            let Some(region) = region.clone().filter(|_| !self.is_taken[index]) else { continue };
            let first = self.members.len();
            self.is_taken[index] = true;
            self.members.push(Member { region, shift: [0; 3] });
            let mut next = first;
            while next < self.members.len() {
                self.add_neighbours(chart, matter, next);
                next += 1;
            }
            match chart.island(first..next, &mut self.members) {
                Some(island) if chart.cost(island.dish) < budget => {
                    budget -= chart.cost(island.dish);
                    self.all.push(island);
                }
                _ => return false,
            }
        }
        true
    }

    fn add_neighbours(&mut self, chart: &Chart, matter: &[Bounds], member: usize) {
        chart.near.for_each_touching(&self.members[member].region.clone(), |[x, y, z]| {
            let found = self.blocks.binary_search_by_key(&[z, y, x], |&[x, y, z]| [z, y, x]);
            if let Ok(index) = found
                && !self.is_taken[index]
                && let Some(region) = matter[index].0.clone()
                && let Some(shift) = chart.link(&self.members[member], &region)
            {
                self.is_taken[index] = true;
                self.members.push(Member { region, shift });
            }
        });
    }
}
