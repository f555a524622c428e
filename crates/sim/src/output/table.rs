//! A state's numbers as CSV and as `.npy`.

use std::io::{self, Write};
use std::ops::Range;

use npyz::{DType, WriteOptions, WriterBuilder};
use rotifer_math::threads;

use crate::engine::{Layout, Numbers, Table};

/// One thread prints this many rows at a time.
const PIECE: usize = 4096;
const PIECES_PER_THREAD: usize = 8;

/// What a `.npy` header says.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Array {
    kind: &'static str,
    shape: Vec<usize>,
}

impl Array {
    /// For one such array, or for a number of `frames` of them.
    pub(super) fn write_header(
        &self,
        frames: Option<u64>,
        writer: &mut impl Write,
    ) -> io::Result<()> {
        let sides = self.shape.iter().map(|&side| side as u64);
        let shape: Vec<u64> = frames.into_iter().chain(sides).collect();
        let dtype = DType::Plain(self.kind.parse().map_err(io::Error::other)?);
        WriteOptions::new_header_only()
            .dtype(dtype)
            .shape(&shape)
            .writer(writer)
            .write_header_only()
            .map(drop)
    }
}

impl Table<'_> {
    pub(super) fn array(&self) -> Array {
        let kind = if let Numbers::Single(_) = self.numbers { "<f4" } else { "<f8" };
        Array { kind, shape: self.shape.clone() }
    }

    pub(super) fn write_numbers(&self, writer: &mut impl Write) -> io::Result<()> {
        fn all<T: Copy, const N: usize>(
            numbers: &[T],
            bytes: fn(T) -> [u8; N],
            writer: &mut impl Write,
        ) -> io::Result<()> {
            numbers.chunks(1 << 14).try_for_each(|chunk| {
                writer
                    .write_all(chunk.iter().copied().map(bytes).collect::<Vec<_>>().as_flattened())
            })
        }
        match &self.numbers {
            Numbers::Single(numbers) => all(numbers, f32::to_le_bytes, writer),
            Numbers::Double(numbers) => all(numbers, f64::to_le_bytes, writer),
        }
    }

    /// In a trajectory a row also has its step and, for a particle, its id.
    pub(super) fn header(&self, in_trajectory: bool) -> String {
        match &self.layout {
            Layout::Rows { header, .. } => {
                format!("{}{header}", if in_trajectory { "step,id," } else { "" })
            }
            Layout::Cells { size } => {
                let channels =
                    self.shape.iter().product::<usize>() / size.iter().product::<usize>();
                let values: String =
                    (0..channels).map(|channel| format!(",channel_{channel}")).collect();
                let step = if in_trajectory { "step," } else { "" };
                format!("{step}{}{values}", ["x", "y", "z"][..size.len()].join(","))
            }
        }
    }

    /// In a trajectory, each row begins with the `step`.
    pub(super) fn write_rows(&self, step: Option<u64>, writer: &mut impl Write) -> io::Result<()> {
        let rows = match &self.layout {
            Layout::Rows { ids, .. } => ids.len(),
            Layout::Cells { size } => size.iter().product(),
        };
        let threads = threads::count_for(rows, PIECE);
        let mut pieces = (0..rows).step_by(PIECE).map(|first| first..rows.min(first + PIECE));
        let mut texts = vec![Vec::new(); threads * PIECES_PER_THREAD];
        while pieces.len() > 0 {
            threads::share(threads, texts.iter_mut().zip(&mut pieces), |(text, rows)| match &self
                .numbers
            {
                Numbers::Single(numbers) => self.print(numbers, rows, step, text),
                Numbers::Double(numbers) => self.print(numbers, rows, step, text),
            });
            for text in &mut texts {
                writer.write_all(text)?;
                text.clear();
            }
        }
        Ok(())
    }

    fn print<T: zmij::Float>(
        &self,
        numbers: &[T],
        rows: Range<usize>,
        step: Option<u64>,
        text: &mut Vec<u8>,
    ) {
        for row in rows {
            step.inspect(|step| print_integer(*step, text));
            match &self.layout {
                Layout::Rows { ids, .. } => {
                    step.inspect(|_| print_integer(ids[row].into(), text));
                    let columns = &numbers[row * self.shape[1]..][..self.shape[1]];
                    columns.iter().for_each(|&number| print_number(number, text));
                }
                Layout::Cells { size } => {
                    let mut rest = row;
                    for side in size {
                        print_integer((rest % side) as u64, text);
                        rest /= side;
                    }
                    let channels = numbers[row..].iter().step_by(size.iter().product());
                    channels.for_each(|&number| print_number(number, text));
                }
            }
            text.pop();
            text.push(b'\n');
        }
    }
}

fn print_integer(integer: u64, text: &mut Vec<u8>) {
    text.extend_from_slice(integer.format_into(&mut core::fmt::NumBuffer::new()).as_bytes());
    text.push(b',');
}

/// With the fewest digits that read back exactly.
fn print_number(number: impl zmij::Float, text: &mut Vec<u8>) {
    let mut buffer = zmij::Buffer::new();
    let digits = buffer.format(number);
    text.extend_from_slice(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
    text.push(b',');
}
