//! The occupied blocks of a world, and the bodies that they form.

use alloc::vec;
use alloc::vec::Vec;

use crate::World;
use crate::grid::{places, wrap};

/// A block is occupied if one of its cells exceeds this value.
const OCCUPIED_THRESHOLD: f32 = 0.05;

#[derive(Clone, Copy, PartialEq)]
enum Block {
    Empty,
    /// Occupied, and not yet labelled.
    Occupied,
    /// Part of the body with this index, or adjacent to it.
    Body(u32),
}

/// A world divided into blocks half a radius wide.
pub(super) struct BlockMap {
    /// The side of a block, in cells.
    pub(super) block_side: usize,
    world_sides: [usize; 3],
    /// The number of blocks along each axis.
    block_counts: [usize; 3],
    /// The rows of blocks. Most rows of a sparse world stay unallocated.
    rows: Vec<Vec<Block>>,
}

impl BlockMap {
    pub(super) fn from_world(world: &World) -> Self {
        let grid = world.grid();
        let block_side = (libm::ceil(world.rules().radius / 2.0) as usize).max(2);
        let block_counts = grid.sides.map(|side| side.div_ceil(block_side));
        // For each row of blocks, the columns of cells that exceed the threshold.
        let mut columns = vec![Vec::new(); block_counts[1] * block_counts[2]];
        for region @ [xs, ..] in world.stepper.boxes() {
            for ([y, z, _], cells) in grid.rows(region) {
                let row = &mut columns[z / block_side * block_counts[1] + y / block_side];
                row.resize(grid.sides[0], false);
                for (is_occupied, &cell) in row[xs.clone()].iter_mut().zip(&world.cells()[cells]) {
                    *is_occupied |= cell > OCCUPIED_THRESHOLD;
                }
            }
        }
        let classify =
            |columns: &[bool]| if columns.contains(&true) { Block::Occupied } else { Block::Empty };
        let rows = columns.into_iter().map(|row| row.chunks(block_side).map(classify).collect());
        Self { block_side, world_sides: grid.sides, block_counts, rows: rows.collect() }
    }

    /// Returns the fraction of the world's cells that lie in occupied blocks.
    pub(super) fn compute_coverage(&self) -> f64 {
        let get_extent = |axis: usize, index: usize| {
            self.block_side.min(self.world_sides[axis] - index * self.block_side)
        };
        let mut cell_count = 0;
        for (row_index, row) in self.rows.iter().enumerate() {
            let (y, z) = (row_index % self.block_counts[1], row_index / self.block_counts[1]);
            let occupied = row.iter().enumerate().filter(|&(_, &block)| block == Block::Occupied);
            let width: usize = occupied.map(|(x, _)| get_extent(0, x)).sum();
            cell_count += width * get_extent(1, y) * get_extent(2, z);
        }
        cell_count as f64 / self.world_sides.iter().product::<usize>() as f64
    }

    /// Labels each connected component of occupied blocks, and returns the number of components.
    /// Adjacent empty blocks take the label too, since they hold a body's faint edge and its growth.
    pub(super) fn label_bodies(&mut self) -> usize {
        let [width, height, depth] = self.block_counts;
        let z_offsets = if depth > 1 { -1..2 } else { 0..1 };
        let (mut body_count, mut stack) = (0, Vec::new());
        for row_index in 0..self.rows.len() {
            for x in 0..self.rows[row_index].len() {
                if self.rows[row_index][x] != Block::Occupied {
                    continue;
                }
                stack.push([x, row_index % height, row_index / height]);
                while let Some(position) = stack.pop() {
                    for offset in places([-1..2, -1..2, z_offsets.clone()]) {
                        let neighbour @ [x, y, z] = [0, 1, 2].map(|axis| {
                            wrap(position[axis] as isize + offset[axis], self.block_counts[axis])
                        });
                        let row = &mut self.rows[z * height + y];
                        row.resize(width, Block::Empty);
                        match row[x] {
                            Block::Body(_) => continue,
                            Block::Occupied => stack.push(neighbour),
                            Block::Empty => {}
                        }
                        row[x] = Block::Body(body_count);
                    }
                }
                body_count += 1;
            }
        }
        body_count as usize
    }

    /// Returns the index of the body that the cell at `position` belongs to, after `label_bodies`.
    pub(super) fn get_body_index(&self, position: [usize; 3]) -> Option<usize> {
        let [x, y, z] = position.map(|coordinate| coordinate / self.block_side);
        match self.rows[z * self.block_counts[1] + y].get(x)? {
            Block::Body(index) => Some(*index as usize),
            Block::Empty | Block::Occupied => None,
        }
    }
}
