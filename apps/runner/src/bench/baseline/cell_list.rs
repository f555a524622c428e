use rotifer_hash::Space;

/// Points on a torus, sorted into cells at least one radius wide.
pub(crate) struct CellList<const D: usize> {
    side: f32,
    radius: f32,
    cells_a_side: usize,
    /// Each point with its place in the input, cell by cell.
    sorted: Vec<([f32; D], u32)>,
    starts: Vec<usize>,
}

impl<const D: usize> CellList<D> {
    pub(crate) fn new(side: f32, radius: f32, count: usize) -> Self {
        let fitting = (0.999 * side / radius).min((count as f32).powf(1.0 / D as f32)) as usize;
        // With two cells a side, the one to the left would also be the one to the right.
        let cells_a_side = if fitting < 3 { 1 } else { fitting };
        Self { side, radius, cells_a_side, sorted: Vec::new(), starts: Vec::new() }
    }

    fn cell(&self, point: [f32; D]) -> usize {
        let across = self.cells_a_side;
        let along = |x: f32| ((x / self.side * across as f32) as usize).min(across - 1);
        point.into_iter().rev().fold(0, |cell, x| cell * across + along(x))
    }

    pub(crate) fn build(&mut self, points: &[[f32; D]]) {
        self.starts.clear();
        self.starts.resize(self.cells_a_side.pow(D as u32) + 2, 0);
        for &point in points {
            let cell = self.cell(point);
            self.starts[cell + 2] += 1;
        }
        for cell in 1..self.starts.len() {
            self.starts[cell] += self.starts[cell - 1];
        }
        self.sorted.resize(points.len(), ([0.0; D], 0));
        for (&point, place) in points.iter().zip(0..) {
            let next = self.cell(point) + 1;
            self.sorted[self.starts[next]] = (point, place);
            self.starts[next] += 1;
        }
    }

    /// Visits each pair once, with its places in the input and the vector between them.
    pub(crate) fn for_each_pair(&self, mut visit: impl FnMut([u32; 2], [f32; D])) {
        let (across, space) = (self.cells_a_side, Space::Periodic([self.side; D]));
        let points = |cell: usize| &self.sorted[self.starts[cell]..self.starts[cell + 1]];
        let mut meet = |&(from, first): &([f32; D], u32), others: &[([f32; D], u32)]| {
            for &(to, second) in others {
                let offset = space.offset(from, to);
                if offset.iter().map(|x| x * x).sum::<f32>() < self.radius * self.radius {
                    visit([first, second], offset);
                }
            }
        };
        // Of the cells round one, numbered in base 3, half come after it.
        let round = if across == 1 { 0 } else { 3_usize.pow(D as u32) };
        for cell in 0..across.pow(D as u32) {
            let own = points(cell);
            own.iter().zip(1..).for_each(|(point, later)| meet(point, &own[later..]));
            for way in round / 2 + 1..round {
                let part = |axis: u32| {
                    let (stride, step) = (across.pow(axis), way / 3_usize.pow(axis) % 3);
                    (cell / stride + across + step - 1) % across * stride
                };
                let others = points((0..D as u32).map(part).sum());
                own.iter().for_each(|point| meet(point, others));
            }
        }
    }
}
