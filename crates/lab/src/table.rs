use std::{fmt, io};

use crate::Series;

/// One entry of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// A label.
    Text(String),
    /// A setting or a measurement.
    Number(f64),
}

/// Rows under named columns. Asking for a column that is not there is a mistake, and panics.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// The header.
    pub columns: Vec<String>,
    /// One cell for each column.
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    /// A table of rows that name their cells, all in the same way.
    ///
    /// # Panics
    ///
    /// If two rows differ in their names.
    pub fn new<'a>(rows: impl IntoIterator<Item = Vec<(&'a str, Cell)>>) -> Self {
        let mut table = Self::default();
        for row in rows {
            let (names, cells): (Vec<_>, Vec<_>) = row.into_iter().unzip();
            if table.rows.is_empty() {
                table.columns = names.iter().map(|&name| name.to_owned()).collect();
            }
            assert_eq!(table.columns, names, "the rows of a table name the same columns");
            table.rows.push(cells);
        }
        table
    }

    fn cells(&self, column: &str) -> impl Iterator<Item = &Cell> {
        let place = self.columns.iter().position(|name| name == column);
        let place = place.unwrap_or_else(|| panic!("no column {column} among {:?}", self.columns));
        self.rows.iter().map(move |row| &row[place])
    }

    /// The rows that have `value` in `column`.
    pub fn only(&self, column: &str, value: impl Into<Cell>) -> Self {
        let value = value.into();
        let rows = self.rows.iter().zip(self.cells(column)).filter(|(_, cell)| **cell == value);
        Self { columns: self.columns.clone(), rows: rows.map(|(row, _)| row.clone()).collect() }
    }

    /// Each value in `column`, in the order of first appearance, with its rows.
    pub fn groups(&self, column: &str) -> Vec<(Cell, Self)> {
        let mut groups: Vec<(Cell, Self)> = Vec::new();
        for cell in self.cells(column) {
            if groups.iter().all(|(known, _)| known != cell) {
                groups.push((cell.clone(), self.only(column, cell.clone())));
            }
        }
        groups
    }

    /// The numbers in a column.
    pub fn numbers(&self, column: &str) -> impl Iterator<Item = f64> {
        self.cells(column).filter_map(Cell::number)
    }

    /// The mean of a column, or NaN if it has no numbers.
    pub fn mean(&self, column: &str) -> f64 {
        self.numbers(column).sum::<f64>() / self.numbers(column).count() as f64
    }

    /// The least and the greatest number in a column, or NaNs if it has none.
    pub fn span(&self, column: &str) -> [f64; 2] {
        [f64::min, f64::max].map(|pick| self.numbers(column).fold(f64::NAN, pick))
    }

    /// The mean of column `y` for each value in column `x`. Labels count as 0, 1, 2 and so on.
    pub fn series(&self, name: impl fmt::Display, x: &str, y: &str) -> Series {
        let point = |(place, (value, rows)): (u32, (Cell, Self))| {
            (value.number().unwrap_or(place.into()), rows.mean(y))
        };
        Series { name: name.to_string(), points: (0..).zip(self.groups(x)).map(point).collect() }
    }

    /// One [`series`](Self::series) for each value in the column `by`.
    pub fn series_by(&self, by: &str, x: &str, y: &str) -> Vec<Series> {
        self.groups(by).iter().map(|(name, rows)| rows.series(name, x, y)).collect()
    }

    /// Writes the table as CSV. Text that a spreadsheet would take for a formula gets a `'` in front.
    ///
    /// # Errors
    ///
    /// Those of `output`.
    pub fn write_csv(&self, output: impl io::Write) -> io::Result<()> {
        let rows = self.rows.iter().map(|row| row.iter().map(Cell::to_string).collect());
        write_csv(output, self.columns.clone(), rows)
    }
}

/// As [`Table::write_csv`], for rows that need not all be in memory.
pub(crate) fn write_csv(
    output: impl io::Write,
    header: Vec<String>,
    rows: impl Iterator<Item = Vec<String>>,
) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(output);
    for row in [header].into_iter().chain(rows) {
        writer.write_record(row.into_iter().map(inert))?;
    }
    writer.flush()
}

fn inert(text: String) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula && text.parse::<f64>().is_err() { format!("'{text}") } else { text }
}

impl Cell {
    fn number(&self) -> Option<f64> {
        match *self {
            Self::Number(number) => Some(number),
            Self::Text(_) => None,
        }
    }
}

impl From<f64> for Cell {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => text.fmt(formatter),
            Self::Number(number) => number.fmt(formatter),
        }
    }
}
