//! NumPy's `.npy` files, and `.npz` archives of one array.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use npyz::{DType, NpyFile, NpyHeader, Order, TypeChar};

use crate::archive::Archive;
use crate::rows::{Columns, Real};
use crate::{Error, extension, file};

/// The maximum uncompressed size of the array in an `.npz`: 16,384² `float32` cells and a header.
const MAX_ARCHIVED_BYTES: u64 = (1 << 30) + (1 << 16);

type Reader<'a> = BufReader<Box<dyn Read + 'a>>;

/// An array whose header has been read and checked against the file's length.
pub(crate) struct Array<'a> {
    pub(crate) shape: Vec<usize>,
    path: &'a Path,
    header: NpyHeader,
    reader: Reader<'a>,
}

/// Opens the array at `path` and passes it to `read`.
pub(crate) fn read_array<T>(
    path: &Path,
    read: impl FnOnce(Array<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    if extension(path) != "npz" {
        let (file, byte_count) = file::open(path)?;
        return read(Array::new(path, Box::new(file), byte_count)?);
    }
    let mut archive = Archive::open(path)?;
    let entry_count = archive.entry_count();
    if entry_count != 1 {
        let names: Vec<_> = (0..entry_count.min(8)).map(|index| archive.get_name(index)).collect();
        let problem = format_args!("must hold one array, but holds {entry_count}: {names:?}");
        return Err(Error::in_file(path, problem));
    }
    let (entry, byte_count) = archive.open_entry(0, MAX_ARCHIVED_BYTES)?;
    read(Array::new(path, Box::new(entry), byte_count)?)
}

impl<'a> Array<'a> {
    fn new(path: &'a Path, source: Box<dyn Read + 'a>, byte_count: u64) -> Result<Self, Error> {
        let mut reader = BufReader::with_capacity(1 << 16, source);
        let header = read_header(&mut reader)
            .map_err(|cause| Error::in_file(path, format_args!("is no .npy array: {cause}")))?;
        let (shape, item_size) = (header.shape(), header.dtype().num_bytes().unwrap_or(1) as u64);
        if header.len().saturating_mul(item_size) > byte_count {
            return Err(Error::in_file(path, format_args!("is too short for its shape {shape:?}")));
        }
        Ok(Self { shape: shape.iter().map(|&side| side as usize).collect(), path, header, reader })
    }

    /// Returns the kind of the elements and their size in bytes, unless they are records.
    pub(crate) fn get_element_type(&self) -> Option<(TypeChar, u64)> {
        let DType::Plain(element_type) = self.header.dtype() else { return None };
        Some((element_type.type_char(), element_type.size_field()))
    }

    /// All numbers, with the last axis changing fastest.
    pub(crate) fn numbers<T: Real>(self) -> Result<Vec<T>, Error> {
        fn all<S: npyz::Deserialize, T: Real>(
            file: NpyFile<&mut Reader<'_>>,
            widen: impl Fn(S) -> f64,
        ) -> io::Result<Vec<T>> {
            let mut numbers = Vec::new();
            numbers.try_reserve_exact(file.len() as usize)?;
            for number in file.data().map_err(io::Error::other)? {
                numbers.push(T::from_f64(widen(number?)));
            }
            Ok(numbers)
        }
        let element_type = self.get_element_type();
        let Self { shape, path, header, mut reader } = self;
        let (order, strides, dtype) = (header.order(), header.strides().to_vec(), header.dtype());
        let file = NpyFile::with_header(header, &mut reader);
        let numbers = match element_type {
            Some((TypeChar::Float, 4)) => all(file, |x: f32| x.into()),
            Some((TypeChar::Float, 8)) => all(file, |x: f64| x),
            Some((TypeChar::Bool, 1)) => all(file, |x: bool| x.into()),
            Some((TypeChar::Uint, 1)) => all(file, |x: u8| x.into()),
            Some((TypeChar::Uint, 2)) => all(file, |x: u16| x.into()),
            Some((TypeChar::Uint, 4)) => all(file, |x: u32| x.into()),
            Some((TypeChar::Uint, 8)) => all(file, |x: u64| x as f64),
            Some((TypeChar::Int, 1)) => all(file, |x: i8| x.into()),
            Some((TypeChar::Int, 2)) => all(file, |x: i16| x.into()),
            Some((TypeChar::Int, 4)) => all(file, |x: i32| x.into()),
            Some((TypeChar::Int, 8)) => all(file, |x: i64| x as f64),
            _ => Err(io::Error::other(format!("holds {}; save it as float32", dtype.descr()))),
        };
        // The checksum of an archive's entry is verified by the read that reaches its end.
        let numbers = numbers.and_then(|numbers| reader.fill_buf().map(|_| numbers));
        let numbers: Vec<T> = numbers.map_err(|cause| Error::in_file(path, cause))?;
        if order == Order::C {
            return Ok(numbers);
        }
        let stored_at = |mut index: usize| {
            shape.iter().zip(&strides).rev().fold(0, |at, (side, &stride)| {
                let along = index % side;
                index /= side;
                at + along * stride as usize
            })
        };
        Ok((0..numbers.len()).map(|index| numbers[stored_at(index)]).collect())
    }
}

fn read_header(reader: &mut Reader<'_>) -> io::Result<NpyHeader> {
    // The library trusts a header's length, nesting and shape. An array of numbers has a plain one.
    let mut start = Vec::new();
    reader.take(12).read_to_end(&mut start)?;
    // The magic number, the version, and the header's length in two bytes or, from version 2 on, in four.
    let is_first = start.get(6) == Some(&1);
    let is_long = !is_first && start.get(10..12) != Some(&[0, 0]);
    let length: usize =
        start.get(8..10).map_or(0, |two| u16::from_le_bytes([two[0], two[1]]).into());
    let header_offset = if is_first { 10 } else { 12 };
    reader.take((header_offset + length as u64).saturating_sub(12)).read_to_end(&mut start)?;
    let header = start.get(header_offset as usize..).unwrap_or_default().trim_ascii_end();
    let brackets = header.iter().filter(|byte| b"([{".contains(byte)).count();
    let digits = header.iter().filter(|byte| byte.is_ascii_digit()).count();
    if start.starts_with(b"\x93NUMPY")
        && (is_long || header.len() > 256 || brackets > 2 || digits > 19)
    {
        return Err(io::Error::other("its header is not that of a plain array of a usable size"));
    }
    NpyHeader::from_reader(&start[..])
}

/// Visits the rows of an array of particles.
pub(crate) fn for_each_row<T: Real>(
    path: &Path,
    columns: Columns,
    mut visit: impl FnMut(&[T]) -> Result<(), Error>,
) -> Result<(), Error> {
    let width = columns.names().count();
    let numbers = read_array(path, |array| match array.shape[..] {
        [_, column_count] if column_count == width => array.numbers(),
        _ => {
            let (shape, header) = (&array.shape, columns.header());
            let problem = format!("has the shape {shape:?}, but needs rows of {width}: {header}");
            Err(Error::in_file(path, problem))
        }
    })?;
    numbers.chunks(width).enumerate().try_for_each(|(index, row)| {
        visit(row).map_err(|error| error.placed(format_args!("{}, row {index}", path.display())))
    })
}
