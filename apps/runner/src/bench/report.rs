//! The figures as a table, as JSON and as a plot.

use std::io::{self, Write};

use rotifer_lab::{Axis, Plot, Series};
use serde_json::{Map, Value, json};

use super::{SCALING, Suite};

const NAME_WIDTH: usize = 20;
const LEAST_COLUMN_WIDTH: usize = 8;

/// The figures of one workload, by name.
pub(super) struct Row {
    pub(super) suite: Suite,
    pub(super) name: String,
    pub(super) figures: Map<String, Value>,
}

impl Row {
    /// Prints a line of a table, under a heading of its own unless `above` has the same columns.
    pub(super) fn print(&self, above: Option<&Self>, out: &mut impl Write) -> io::Result<()> {
        let line = |first: &str, cell: fn(&String, &Value) -> String| {
            let cells = self.figures.iter().map(|(name, figure)| {
                format!("  {:>1$}", cell(name, figure), name.len().max(LEAST_COLUMN_WIDTH))
            });
            format!("{first:NAME_WIDTH$}{}", cells.collect::<String>())
        };
        let alike =
            |row: &Self| row.suite == self.suite && row.figures.keys().eq(self.figures.keys());
        if !above.is_some_and(alike) {
            writeln!(out, "\n{}", line(&self.suite.name(), |name, _| name.clone()))?;
        }
        let figure = |_: &String, figure: &Value| match figure {
            Value::Null => "-".into(),
            Value::String(text) => text.clone(),
            Value::Number(number) => number.as_f64().unwrap_or_default().to_string(),
            Value::Object(parts) => {
                let parts = parts.iter().map(|(name, value)| format!("{name} {value}"));
                parts.collect::<Vec<_>>().join(", ")
            }
            _ => figure.to_string(),
        };
        writeln!(out, "{}", line(&format!("  {}", self.name), figure))
    }

    pub(super) fn to_json(&self, threads: usize) -> Value {
        let mut row = json!({"suite": self.suite.name(), "name": self.name, "threads": threads});
        self.figures.iter().for_each(|(name, figure)| row[name] = figure.clone());
        row
    }
}

/// The time for each item against the number of items, with a panel for each suite.
pub(super) fn scaling_plot(rows: &[Row], threads: usize) -> String {
    let rows: Vec<&Row> = rows.iter().filter(|row| row.name.starts_with(SCALING)).collect();
    let panel = |rows: &[&Row]| {
        // As `compare` has ordered them.
        let columns: Vec<&String> = rows[0].figures.keys().collect();
        let (items, time) = (columns[0], columns[1]);
        let series = |name: &str, column: &str| {
            let point = |row: &&Row| row.figures[items].as_f64().zip(row.figures[column].as_f64());
            Series { name: name.into(), points: rows.iter().filter_map(point).collect() }
        };
        let mut all = vec![series("one thread", "one_thread"), series("baseline", "baseline")];
        all.extend((threads > 1).then(|| series(&format!("{threads} threads"), time)));
        Plot {
            title: rows[0].suite.name(),
            x: Axis::Logarithmic(items.clone()),
            y: Axis::Logarithmic(time.replace('_', " ")),
            series: all,
        }
    };
    let panels: Vec<Plot> = rows.chunk_by(|a, b| a.suite == b.suite).map(panel).collect();
    Plot::sheet(&panels, 2)
}
