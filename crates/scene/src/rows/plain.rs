//! The quick way through a table as programs write it: one row a line, and nothing but its cells.

use rotifer_math::threads;

use super::Real;

/// About how many bytes one thread takes at a time.
const PIECE: usize = 1 << 18;

/// The rows of `text`, piece by piece, or `None` if any line needs more care. `places` has an item for
/// each cell of a line: its place in a row of `width` numbers, if it has one.
pub(super) fn read<T: Real>(
    text: &str,
    separator: u8,
    places: &[Option<usize>],
    width: usize,
) -> Option<Vec<Vec<T>>> {
    let (mut rest, mut pieces) = (text.as_bytes(), Vec::new());
    while !rest.is_empty() {
        let line_end = rest.iter().skip(PIECE).position(|&byte| byte == b'\n');
        let piece = rest.split_off(..line_end.map_or(rest.len(), |end| PIECE + end + 1))?;
        pieces.push((piece, None));
    }
    threads::share(threads::count_for(text.len(), PIECE), pieces.iter_mut(), |(piece, rows)| {
        *rows = read_piece(piece, separator, places, width);
    });
    pieces.into_iter().map(|(_, rows)| rows).collect()
}

fn read_piece<T: Real>(
    mut rest: &[u8],
    separator: u8,
    places: &[Option<usize>],
    width: usize,
) -> Option<Vec<T>> {
    let (mut numbers, mut row) = (Vec::new(), vec![T::default(); width]);
    while !rest.is_empty() {
        for (column, place) in places.iter().enumerate() {
            if column > 0 {
                rest = rest.strip_prefix(&[separator])?;
            }
            let length;
            if let Some(place) = *place {
                (row[place], length) = fast_float2::parse_partial(rest).ok()?;
            } else {
                // Quotes and the marks of remarks end a cell too soon, and so this reading.
                let is_plain = |byte: &&u8| **byte != separator && !b"\r\n\"#`".contains(byte);
                length = rest.iter().take_while(is_plain).count();
            }
            rest = rest.get(length..).filter(|_| length > 0 || separator != b' ')?;
        }
        rest = match rest {
            [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] | rest @ [] => rest,
            _ => return None,
        };
        numbers.extend_from_slice(&row);
    }
    Some(numbers)
}
