//! Changing a world by hand. Everything wraps round the torus.

use core::mem::take;

use crate::step::Bounds;
use crate::{Blend, Brush, Error, Pattern, Pose, World};

impl World {
    /// Stamps `pattern` in the middle, cell for cell.
    pub fn place(&mut self, pattern: &Pattern) -> Result<(), Error> {
        let centre = [0, 1, 2].map(|axis| {
            let (side, extent) = (self.grid().sides[axis], pattern.grid.sides[axis]);
            (side.saturating_sub(extent) / 2) as f64 + (extent - 1) as f64 / 2.0
        });
        self.stamp(pattern, &Pose { centre, smooth: false, ..Pose::default() })
    }

    /// Stamps `pattern`. Each cell keeps the greater of what it had and what the pattern brings.
    pub fn stamp(&mut self, pattern: &Pattern, pose: &Pose) -> Result<(), Error> {
        self.brush(Brush::Stamp { pattern, pose })
    }

    /// Adds a smudge of `amount` × exp(−distance² / (2 `width`²)) to one channel, or to all.
    pub fn smear(
        &mut self,
        centre: [f64; 3],
        width: f64,
        amount: f64,
        channel: Option<usize>,
    ) -> Result<(), Error> {
        self.brush(Brush::Smear { centre, width, amount, channel })
    }

    /// Empties every cell within `radius` of `centre`.
    pub fn wound(&mut self, centre: [f64; 3], radius: f64) -> Result<(), Error> {
        self.brush(Brush::Wound { centre, radius })
    }

    /// Fills every cell within `radius` of `centre` with uniform noise from 0 to `amount`.
    pub fn scatter(
        &mut self,
        centre: [f64; 3],
        radius: f64,
        amount: f64,
        seed: u64,
    ) -> Result<(), Error> {
        self.brush(Brush::Scatter { centre, radius, amount, seed })
    }

    /// Applies any of the brushes above.
    pub fn brush(&mut self, brush: Brush<'_>) -> Result<(), Error> {
        let (blend, ceiling) = (brush.blend(), self.rules().ceiling());
        let (grid, mut cells, mut reached) =
            (self.grid(), take(&mut self.cells), Bounds::default());
        let outcome = self.placed_dabs(brush, |channel, place @ [x, y, z], value| {
            let cell = &mut cells[grid.index(channel, place)];
            let blended = match blend {
                Blend::Replace => value,
                Blend::Add => *cell + value,
                Blend::Greater => cell.max(value),
            };
            *cell = blended.min(ceiling);
            reached.add([x..x + 1, y..y + 1, z..z + 1]);
        });
        self.cells = cells;
        self.stepper.note_matter(reached);
        outcome
    }
}
