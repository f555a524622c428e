//! Chan's run-length encoding of cells, which extends Golly's to 256 levels and more dimensions.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use crate::grid::Grid;
use crate::{Error, MAX_SIDE, Pattern};

/// Calls `visit(place, count, level)` for each run, and returns the extent along each axis.
fn walk(text: &str, mut visit: impl FnMut([usize; 3], usize, u8)) -> Result<[usize; 3], Error> {
    let (mut place, mut extent) = ([0; 3], [1; 3]);
    let mut characters = text.chars().zip(1..).peekable();
    let broken = |position, problem: &str| Error::CellString { position, problem: problem.into() };
    while let Some(&(_, start)) = characters.peek() {
        let mut count = None;
        while let Some(digit) = characters.next_if_map(|next| next.0.to_digit(10).ok_or(next)) {
            count = Some((count.unwrap_or(0) * 10 + digit as usize).min(MAX_SIDE + 1));
        }
        let Some((token, position)) = characters.next() else { break };
        let (axis, level) = match token {
            '!' if count.is_some() => return Err(broken(start, "a count has nothing to repeat")),
            '!' if characters.peek().is_none() => return Ok(extent),
            '!' => return Err(broken(position + 1, "there is more after the closing `!`")),
            '$' => (1, 0),
            '%' => (2, 0),
            '#' | '@' => return Err(broken(position, "only 2D and 3D creatures are supported")),
            '.' | 'b' => (0, 0),
            'o' => (0, 255),
            'A'..='X' => (0, token as u8 - b'A' + 1),
            'p'..='y' => match characters.next() {
                Some((low @ 'A'..='X', _)) if (token, low) <= ('y', 'O') => {
                    (0, (token as u8 - b'p' + 1) * 24 + (low as u8 - b'A' + 1))
                }
                _ => return Err(broken(position, "two-letter levels run from `pA` to `yO`")),
            },
            _ => return Err(broken(position, &format!("{token:?} is not part of the encoding"))),
        };
        let count = count.unwrap_or(1);
        if count == 0 || place[axis] + count > MAX_SIDE {
            let problem = format!("a run length must be at least 1, and a side at most {MAX_SIDE}");
            return Err(broken(start, &problem));
        }
        if level > 0 {
            visit(place, count, level);
        }
        place[..axis].fill(0);
        place[axis] += count;
        extent[axis] = extent[axis].max(place[axis] + usize::from(axis > 0));
    }
    Err(broken(text.chars().count() + 1, "the closing `!` is missing"))
}

impl Pattern {
    /// Decodes one cell string for each channel. The pattern is 3D if any has a second plane.
    pub fn decode(channels: &[impl AsRef<str>]) -> Result<Self, Error> {
        let mut size = [1; 3];
        for text in channels {
            let extent = walk(text.as_ref(), |_, _, _| {})?;
            size = [0, 1, 2].map(|axis| size[axis].max(extent[axis]));
        }
        let size = &size[..if size[2] > 1 { 3 } else { 2 }];
        let grid = Grid::new("the pattern's size", size, channels.len())?;
        let mut cells = vec![0.0; grid.values()];
        for (channel, text) in channels.iter().enumerate() {
            walk(text.as_ref(), |place, count, level| {
                cells[grid.index(channel, place)..][..count].fill(f32::from(level) / 255.0);
            })?;
        }
        Ok(Self { grid, cells })
    }

    /// One cell string for each channel, rounded to 256 levels. Cells above 1 are an error.
    pub fn encode(&self) -> Result<Vec<String>, Error> {
        self.grid.check_cells(&self.cells, 1.0)?;
        let [width, height, depth] = self.grid.sides;
        let plane =
            |cells: &[f32]| cells.chunks(width).map(encode_row).collect::<Vec<_>>().join("$");
        // Only a second plane tells a reader that the pattern is 3D.
        let end = if self.grid.dimensions == 3 && depth == 1 { "%!" } else { "!" };
        let channel = |cells: &[f32]| {
            cells.chunks(width * height).map(plane).collect::<Vec<_>>().join("%") + end
        };
        Ok(self.cells.chunks(self.grid.cells()).map(channel).collect())
    }
}

fn encode_row(cells: &[f32]) -> String {
    let level = |cell: &f32| (cell * 255.0 + 0.5) as u8;
    let mut text = String::new();
    for run in cells.chunk_by(|a, b| level(a) == level(b)) {
        if run.len() > 1 {
            text += &format!("{}", run.len());
        }
        match level(&run[0]).checked_sub(1) {
            None => text.push('.'),
            Some(rank) => {
                text.extend((rank >= 24).then(|| char::from(b'p' + rank / 24 - 1)));
                text.push(char::from(b'A' + rank % 24));
            }
        }
    }
    text
}
