//! Rows of numbers without named columns, as people save or paste a matrix or a grid of cells.

use std::collections::HashMap;
use std::ops::Range;

use crate::Error;
use crate::rows::number;
use crate::text::{line_at, normalise_newlines};

/// The maximum number of rows, and of numbers in a row.
const MAX_SIDE: usize = 16_384;

pub(crate) type NumberRows = Vec<Vec<f32>>;

/// The result of splitting the text at one separator.
struct Reading {
    rows: Result<NumberRows, Error>,
    /// How many cells were numbers, also if others were not.
    number_count: usize,
}

/// Reads rows that are separated by newlines or enclosed in brackets, with tabs, semicolons, commas,
/// bars or spaces between the numbers. Titles, comments, and names of rows and columns are skipped.
///
/// `convert` checks the shape that each separator gives. Returns `None` if `text` has no numbers.
pub(crate) fn parse_number_rows<T>(
    text: &str,
    convert: impl Fn(NumberRows) -> Result<T, Error>,
) -> Result<Option<T>, Error> {
    let text = strip_comments(&normalise_newlines(text.trim_start_matches('\u{feff}')));
    // Between brackets a row may wrap, as NumPy prints it, and what lies outside them is code.
    let bracketed = find_bracketed_rows(&text).map(|(range, [open, close])| {
        let (offset, body) = (range.start, &text[range]);
        // MATLAB and Julia use one pair of brackets, and end each row with a semicolon or a newline.
        let is_single_pair = body.matches([open, close]).count() == 2;
        let body = if is_single_pair { body.replace(';', "\n") } else { body.replace('\n', " ") };
        (offset, body.replace(open, "[").replace(close, "]"))
    });
    let (body_offset, body) =
        bracketed.as_ref().map_or((0, text.as_str()), |(offset, body)| (*offset, body.as_str()));
    let find_line =
        |cell: &str| line_at(&text, body_offset + (cell.as_ptr().addr() - body.as_ptr().addr()));
    let separators = ['\t', ';', ',', '|', ' '].into_iter();
    let separators = separators.filter(|&separator| separator == ' ' || body.contains(separator));
    let mut readings: Vec<_> =
        separators.map(|separator| read_rows(body, separator, find_line)).collect();
    readings.sort_by_key(|reading| std::cmp::Reverse(reading.number_count));
    let max_count = readings[0].number_count;
    // The reading with the most numbers supplies the error. One with half as many may still be right,
    // because a decimal comma also splits into two numbers.
    let mut first_error = None;
    for Reading { rows, number_count } in readings {
        match rows.and_then(&convert) {
            _ if max_count == 0 || 2 * number_count < max_count => break,
            Ok(value) => return Ok(Some(value)),
            Err(error) => _ = first_error.get_or_insert(error),
        }
    }
    first_error.map_or(Ok(None), Err)
}

/// Whether `cells` are 0, 1, 2 and so on, as pandas labels columns.
pub(crate) fn is_index_row(cells: &[f32]) -> bool {
    cells.iter().enumerate().all(|(index, &cell)| cell == index as f32)
}

/// Removes `/* */`, `//` and `#` comments, code fences and Markdown's table rules, and retains the newlines.
fn strip_comments(text: &str) -> String {
    let (mut uncommented, mut rest) = (String::new(), text);
    while let Some((code, tail)) = rest.split_once("/*")
        && let Some((comment, tail)) = tail.split_once("*/")
    {
        uncommented.extend([code, " "].into_iter().chain(comment.matches('\n')));
        rest = tail;
    }
    let mut stripped = String::with_capacity(text.len());
    for line in (uncommented + rest).split('\n') {
        let line = line.split_once("//").map_or(line, |(code, _)| code);
        // A spreadsheet's `#N/A` and a label such as `#ff0000` are no comments.
        let is_comment = |text: &str| {
            let word = text.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
            let is_prose = word.contains(char::is_lowercase) && word.len() > 1;
            text.starts_with(' ') || (is_prose && !word.chars().all(|c| c.is_ascii_hexdigit()))
        };
        let line = match line.split_once('#') {
            Some((code, comment)) if is_comment(comment) || code.contains([']', '}']) => code,
            _ => line,
        };
        let is_rule = line.contains("--") && line.chars().all(|c| "|:- ".contains(c));
        let is_markup = is_rule || line.starts_with("```");
        stripped.extend([if is_markup { "" } else { line }, "\n"]);
    }
    stripped
}

/// Returns the range from the first bracket that opens a row of numbers to the last closing bracket
/// of that kind, and the pair of brackets.
pub(crate) fn find_bracketed_rows(text: &str) -> Option<(Range<usize>, [char; 2])> {
    // Braces go first, because of declarations such as `float matrix[2][2] = {{…`.
    [['{', '}'], ['[', ']'], ['(', ')']].into_iter().find_map(|[open, close]| {
        let opens_row = |&offset: &usize| {
            // A parenthesis by itself may be part of a title.
            let is_nested = || text[..offset].trim_end().ends_with(['(', '[']);
            text[offset + 1..].trim_start().starts_with(is_number_start)
                && (open != '(' || is_nested())
        };
        let start = text.match_indices(open).map(|(offset, _)| offset).find(opens_row)?;
        let end = start + text[start..].rfind(close)? + 1;
        Some((start..end, [open, close]))
    })
}

fn is_number_start(first: char) -> bool {
    first.is_ascii_digit() || "+-−.,".contains(first)
}

fn is_name(cell: &str) -> bool {
    !cell.starts_with(is_number_start) && cell.parse::<f32>().is_err()
}

/// Parses a finite number, with or without C's suffix `f`.
fn parse_cell(cell: &str) -> Option<f32> {
    number::<f32>(cell.strip_suffix('f').unwrap_or(cell)).filter(|number| number.is_finite())
}

/// Returns the cells of `row` without trailing empty ones, or `None` if they are too many.
fn split_cells(row: &str, separator: char) -> Option<Vec<&str>> {
    let row = if separator == '|' { row.trim().strip_prefix('|').unwrap_or(row) } else { row };
    let cells = row.split(separator).map(|cell| cell.trim().trim_matches('"'));
    let mut cells = cells.filter(|cell| separator != ' ' || !cell.is_empty());
    // One more cell may hold the row's name.
    let mut row_cells: Vec<_> = cells.by_ref().take(MAX_SIDE + 1).collect();
    while row_cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells.all(str::is_empty).then_some(row_cells)
}

/// `find_line` returns the line number of a slice of `text`.
fn read_rows(text: &str, separator: char, find_line: impl Fn(&str) -> usize) -> Reading {
    let (mut rows, mut number_count) = (NumberRows::new(), 0);
    let (mut first_row_name, mut has_index_column, mut invalid_cell) = (None, false, None);
    let (mut column_names, mut row_names) = (Vec::new(), Vec::new());
    for row in text.split(['\n', ']']).filter(|row| !row.is_empty()) {
        let row = row.rsplit('[').next().unwrap_or(row);
        let Some(cells) = split_cells(row, separator).filter(|_| rows.len() <= MAX_SIDE) else {
            let line = find_line(row);
            let problem =
                format_args!("line {line}: exceeds the limit of {MAX_SIDE} rows or columns");
            return Reading {
                rows: Err(Error::new(problem)),
                number_count: number_count + MAX_SIDE,
            };
        };
        // pandas labels the columns above the numbers, and the rows beside them.
        if let ["", labels @ ..] = &cells[..]
            && rows.is_empty()
            && labels.iter().zip(0..).all(|(label, index)| label.parse() == Ok(index))
        {
            has_index_column = true;
            continue;
        }
        let has_name =
            separator != ' ' && cells.len() > 1 && (has_index_column || is_name(cells[0]));
        let is_title = rows.is_empty() && cells.first().is_some_and(|cell| is_name(cell));
        let number_cells = &cells[has_name.into()..];
        let numbers: Vec<f32> = number_cells.iter().filter_map(|cell| parse_cell(cell)).collect();
        if numbers.len() < number_cells.len() {
            if is_title {
                column_names = cells;
            } else if !row.trim_matches([',', ';', ' ']).is_empty() {
                let find_invalid =
                    || number_cells.iter().copied().find(|c| parse_cell(c).is_none());
                invalid_cell = invalid_cell.or_else(find_invalid);
                number_count += numbers.len();
            }
        } else if !numbers.is_empty() {
            // Either every row has a name, or what looks like one is an invalid number.
            let name = has_name.then_some(cells[0]);
            invalid_cell = invalid_cell.or(first_row_name.get_or_insert(name).xor(name));
            number_count += numbers.len();
            rows.push(numbers);
            row_names.extend(name);
        }
    }
    sort_columns(&mut rows, &column_names, &row_names);
    let rows = invalid_cell.map_or(Ok(rows), |cell| {
        Err(Error::new(format_args!("line {}: {cell:.40?} is not a number", find_line(cell))))
    });
    Reading { rows, number_count }
}

/// Puts the columns in the order of the rows, if both have the same distinct names.
fn sort_columns(rows: &mut NumberRows, column_names: &[&str], row_names: &[&str]) {
    // The cell above the row names may be absent, or hold a title.
    let column_names = &column_names[column_names.len().saturating_sub(row_names.len())..];
    let mut indices: HashMap<_, _> = column_names.iter().zip(0_usize..).collect();
    let order: Option<Vec<_>> = row_names.iter().map(|name| indices.remove(name)).collect();
    if let Some(order) = order
        && rows.iter().all(|row| row.len() == order.len())
    {
        for row in rows {
            *row = order.iter().map(|&index| row[index]).collect();
        }
    }
}
