use alloc::vec::Vec;

use crate::particle::Body;

/// A textbook cell list on a torus.
#[derive(Debug, Default)]
pub(super) struct Cells {
    shape: [usize; 2],
    size: [f64; 2],
    /// Where each cell's members begin, and then their number.
    starts: Vec<usize>,
    members: Vec<usize>,
}

impl Cells {
    /// Sorts the bodies into cells at least `reach` wide, and not many more cells than bodies.
    pub(super) fn fill(&mut self, bodies: &[Body], size: [f64; 2], reach: f64) {
        let width = reach.max(libm::sqrt(size[0] * size[1] / (4 * bodies.len() + 1) as f64));
        (self.size, self.shape) = (size, size.map(|side| ((side / width) as usize).max(1)));
        self.starts.clear();
        self.starts.resize(self.shape[0] * self.shape[1] + 1, 0);
        for body in bodies {
            let cell = self.number(self.cell(body.position));
            self.starts[cell] += 1;
        }
        for cell in 1..self.starts.len() {
            self.starts[cell] += self.starts[cell - 1];
        }
        self.members.resize(bodies.len(), 0);
        for (index, body) in bodies.iter().enumerate().rev() {
            let cell = self.number(self.cell(body.position));
            self.starts[cell] -= 1;
            self.members[self.starts[cell]] = index;
        }
    }

    fn cell(&self, position: [f64; 2]) -> [usize; 2] {
        [0, 1].map(|a| {
            ((position[a] / self.size[a] * self.shape[a] as f64) as usize).min(self.shape[a] - 1)
        })
    }

    fn number(&self, [column, row]: [usize; 2]) -> usize {
        row * self.shape[0] + column
    }

    /// Visits the bodies in the nine cells round `position`, each once.
    #[inline]
    pub(super) fn visit(&self, position: [f64; 2], mut visit: impl FnMut(usize)) {
        let cell = self.cell(position);
        let [columns, rows] = [0, 1].map(|axis| {
            let (at, last) = (cell[axis], self.shape[axis] - 1);
            [at, if at == last { 0 } else { at + 1 }, if at == 0 { last } else { at - 1 }]
        });
        for &row in &rows[..self.shape[1].min(3)] {
            for &column in &columns[..self.shape[0].min(3)] {
                let cell = self.number([column, row]);
                self.members[self.starts[cell]..self.starts[cell + 1]]
                    .iter()
                    .for_each(|&j| visit(j));
            }
        }
    }
}
