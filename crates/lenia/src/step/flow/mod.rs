//! Flow Lenia's transport: matter moves up the slope of affinity and away from crowds.

mod land;
mod steer;

use alloc::vec::Vec;

use rotifer_math::simd::dispatch;
use rotifer_math::threads;

use self::land::{Landings, Slab};
use self::steer::Helm;
use super::Stepper;
use super::plan::Plan;
use crate::grid::{peak, sum};

/// The most of itself by which a cell makes up for rounding.
const MOST_REPAID: f64 = 1e-5;

#[derive(Default)]
pub(super) struct Transport {
    /// All channels added up, if there are several.
    density: Vec<f32>,
    /// For each row of one channel, its cells' moves along x, then along y, then along z.
    moves: Vec<f32>,
    helms: Vec<Helm>,
    landings: Vec<Landings>,
    accounts: Vec<Account>,
}

/// One row's mass before and after a step, and the place of its fullest cell after it.
#[derive(Clone, Copy, Default)]
struct Account {
    before: f64,
    after: f64,
    fullest: usize,
}

impl Transport {
    /// Moves `cells` by the affinities in `next`, and leaves the result there.
    pub(super) fn step(&mut self, plan: &Plan, cells: &[f32], next: &mut [f32]) {
        let (grid, threads) = (&plan.grid, Stepper::threads(plan));
        let (width, axes) = (grid.sides[0], grid.dimensions);
        let mut density = &cells[..grid.cells()];
        if grid.channels > 1 {
            self.density.clear();
            self.density.extend(density);
            for channel in cells.chunks(grid.cells()).skip(1) {
                self.density.iter_mut().zip(channel).for_each(|(sum, cell)| *sum += cell);
            }
            density = &self.density;
        }
        self.moves.resize(grid.cells() * axes, 0.0);
        self.accounts.resize(grid.cells() / width, Account::default());
        self.helms.resize_with(threads, Helm::default);
        self.landings.resize_with(threads, Landings::default);

        // Threads fill slabs of layers: rows in 2D, planes in 3D. A cell's arrivals are added in the
        // same order wherever the slabs are cut.
        let layers = grid.sides[axes - 1].div_ceil(threads);
        let slab = layers * (grid.cells() / grid.sides[axes - 1]);
        for (cells, next) in cells.chunks(grid.cells()).zip(next.chunks_mut(grid.cells())) {
            let jobs = self.moves.chunks_mut(slab * axes).enumerate();
            threads::share_with(&mut self.helms, jobs, |helm, (index, moves)| {
                dispatch!(plan.level, _ => {
                    helm.steer(plan, cells, [next, density], index * layers, moves);
                });
            });
            let jobs = next.chunks_mut(slab).zip(self.accounts.chunks_mut(slab / width));
            threads::share_with(&mut self.landings, jobs.enumerate(), |landings, (index, job)| {
                let (next, accounts) = job;
                Slab { plan, cells, moves: &self.moves, first: index * layers }
                    .receive(landings, next);
                let rows = cells[index * slab..].chunks(width).zip(next.chunks(width));
                dispatch!(plan.level, _ => for (account, (old, new)) in accounts.iter_mut().zip(rows) {
                    let most = peak(new.iter().copied());
                    let fullest = new.iter().take_while(|&&cell| cell < most).count();
                    *account = Account { before: sum(old), after: sum(new), fullest };
                });
            });
            repay(&self.accounts, next.chunks_mut(width));
        }
    }
}

/// A faint arrival in a full cell is rounded away, so every step loses a little, and a million steps
/// would lose a part in 3,000. The rows get it back by their mass, each in its fullest cell.
fn repay<'a>(accounts: &[Account], rows: impl Iterator<Item = &'a mut [f32]>) {
    let total = |of: fn(&Account) -> f64| accounts.iter().map(of).sum::<f64>();
    let (before, after) = (total(|row| row.before), total(|row| row.after));
    let (rate, mut owed) = (if after > 0.0 { (before - after) / after } else { 0.0 }, 0.0);
    for (account, row) in accounts.iter().zip(rows) {
        owed += rate * account.after;
        let had = f64::from(row[account.fullest]);
        row[account.fullest] = (had + owed.clamp(-MOST_REPAID * had, MOST_REPAID * had)) as f32;
        owed -= f64::from(row[account.fullest]) - had;
    }
}
