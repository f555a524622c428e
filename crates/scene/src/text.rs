//! Between TOML text and a tree of values whose keys are in their canonical spelling.

use std::borrow::Cow;
use std::fmt::{Display, Write};

use toml::de::{DeString, DeTable, DeValue};
use toml::{Spanned, Table, Value};

use crate::key::{Key, Part, canonical};
use crate::outline::Outline;
use crate::reader::insert;
use crate::writer::{add_entry, whole_number};
use crate::{Error, ParticleRows};

/// The number of the line that holds byte `offset`, however lines end.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    let before = &text.as_bytes()[..offset.min(text.len())];
    let count = |end: u8| before.iter().filter(|&&byte| byte == end).count();
    1 + Some(count(b'\n')).filter(|&lines| lines > 0).unwrap_or_else(|| count(b'\r'))
}

/// Replaces CRLF and CR with LF.
pub(crate) fn normalise_newlines(text: &str) -> Cow<'_, str> {
    match text.contains('\r') {
        true => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        false => text.into(),
    }
}

/// Removes a Markdown code fence that encloses `text`, without changing the line numbers of the code.
pub(crate) fn strip_code_fence(text: &str) -> &str {
    let code = text.strip_prefix("```").and_then(|rest| rest.trim_end().strip_suffix("```"));
    code.map_or(text, |code| code.trim_start_matches(char::is_alphanumeric))
}

/// A parsed TOML document.
pub(crate) struct Document {
    /// All values. `start.particles` is empty here if `start_particles` holds its rows.
    pub(crate) root: Value,
    pub(crate) start_particles: Option<ParticleRows>,
    pub(crate) outline: Outline,
}

/// Parses the text of the file `name`.
pub(crate) fn parse(text: &str, name: &str) -> Result<Document, Error> {
    let (outline, arrays) = Outline::scan(text).map_err(|(offset, error)| {
        error.placed(format_args!("{name}:{}", line_at(text, offset)))
    })?;
    let mut root = Value::from(Table::new());
    for (section_offset, section) in outline.split_sections() {
        let table = DeTable::parse(section).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line = line_at(&outline.text, section_offset + offset);
            let excerpt: String =
                text.lines().nth(line - 1).unwrap_or_default().chars().take(60).collect();
            Error::new(format_args!("{} in `{}`", error.message(), excerpt.trim()))
                .placed(format_args!("{name}:{line}"))
        })?;
        let edit_count = root.get("edits").and_then(Value::as_array).map_or(0, Vec::len);
        tidy(DeValue::Table(table.into_inner()))
            .map_err(|error| offset_edit_index(error, edit_count))
            .and_then(|section| merge_values(&mut root, section))
            .map_err(|error| error.placed(name))?;
    }
    let start = root.get_mut("start").filter(|_| arrays.start.is_some());
    start.into_iter().for_each(|start| insert(start, "particles", Value::Array(Vec::new())));
    let edits = root.get_mut("edits").and_then(Value::as_array_mut).into_iter().flatten();
    let placeholders = edits.filter_map(|edit| edit.get_mut("stamp")?.get_mut("particles"));
    for (placeholder, rows) in placeholders.filter(|value| value.is_str()).zip(arrays.stamps) {
        *placeholder = rows.to_values().collect::<Vec<_>>().into();
    }
    Ok(Document { root, start_particles: arrays.start, outline })
}

/// Converts an index into one section's `edits` to an index into the whole document's.
fn offset_edit_index(mut error: Error, preceding_edit_count: usize) -> Error {
    if let Ok(mut key) = Key::parse(&error.key)
        && let Some(index) = key.get_edit_index_mut()
    {
        *index += preceding_edit_count;
        error.key = key.to_string();
    }
    error
}

/// Adds the tables of a later section to those of the earlier ones.
fn merge_values(target: &mut Value, source: Value) -> Result<(), Error> {
    match (target, source) {
        (Value::Table(target), Value::Table(source)) => {
            for (name, value) in source {
                match target.get_mut(&name) {
                    Some(existing) => merge_values(existing, value).map_err(|e| e.within(&name))?,
                    None => _ = target.insert(name, value),
                }
            }
        }
        (Value::Array(target), Value::Array(source)) if source.iter().all(Value::is_table) => {
            target.extend(source);
        }
        _ => return Err(Error::new("is given twice")),
    }
    Ok(())
}

pub(crate) fn parse_value(text: &str) -> Result<Value, Error> {
    tidy(DeValue::parse(text).map_err(|error| Error::new(error.message()))?.into_inner())
}

fn tidy(value: DeValue<'_>) -> Result<Value, Error> {
    Ok(match value {
        DeValue::String(text) => text.into_owned().into(),
        DeValue::Boolean(value) => value.into(),
        DeValue::Datetime(date) => date.to_string().into(),
        DeValue::Float(digits) => Value::Float(digits.as_str().parse().map_err(Error::new)?),
        DeValue::Integer(digits) => {
            let whole = i128::from_str_radix(digits.as_str(), digits.radix());
            whole_number(whole.map_err(|_| Error::new("is too large"))?)
        }
        DeValue::Array(items) => {
            let mut values = Vec::with_capacity(items.len());
            for (index, item) in items.into_iter().enumerate() {
                let value = tidy(item.into_inner());
                values.push(value.map_err(|error| error.within(format_args!("[{index}]")))?);
            }
            Value::Array(values)
        }
        DeValue::Table(entries) => {
            let mut table = Table::with_capacity(entries.len());
            for (name, value) in entries {
                let name = name.get_ref();
                let value = tidy(value.into_inner()).map_err(|e| e.within(canonical(name)))?;
                add_entry(&mut table, name, value)?;
            }
            table.into()
        }
    })
}

/// Returns the line of `key`, or of the innermost enclosing table or array that the document has.
pub(crate) fn find_key_line(outline: &Outline, key: &Key) -> Option<usize> {
    let mut section_key = key.clone();
    for (section_offset, section) in outline.split_sections() {
        let table = DeTable::parse(section).ok()?.into_inner();
        let edits = table.iter().find(|(name, _)| canonical(name.get_ref()) == "edits");
        let edits = edits.and_then(|(_, edits)| edits.get_ref().as_array());
        let edit_count = edits.map_or(0, |edits| edits.len());
        if let Some(index) = section_key.get_edit_index_mut().filter(|index| **index >= edit_count)
        {
            *index -= edit_count;
        } else if let Some(offset) = find_key_offset(&DeValue::Table(table), &section_key) {
            let line = line_at(&outline.text, section_offset + offset);
            return Some(line + outline.get_row_line_offset(key));
        }
    }
    None
}

fn find_key_offset(root: &DeValue<'_>, key: &Key) -> Option<usize> {
    let (mut value, mut rest, mut offset) = (root, &key.0[..], None);
    loop {
        let next = match (value, rest) {
            (DeValue::Array(items), [Part::Index(index), ..]) => items.get(*index).map(|v| (1, v)),
            // In a `set`, one name may hold several parts of a key.
            (DeValue::Table(table), [_, ..]) => {
                let leads_there = |(name, value): (&Spanned<DeString<'_>>, _)| {
                    let parts = Key::parse(name.get_ref()).ok()?.0;
                    let length = parts.len().min(rest.len());
                    (parts[..length] == rest[..length]).then_some((length, value))
                };
                table.iter().filter_map(leads_there).max_by_key(|(length, _)| *length)
            }
            _ => None,
        };
        let Some((length, next)) = next else { break };
        (value, rest, offset) = (next.get_ref(), &rest[length..], Some(next.span().start));
    }
    offset
}

/// Prints a scene as one would write it: a section for each table, and a matrix row by row.
/// `start_particles` replaces the value of `start.particles` in `root`.
pub(crate) fn print(root: &Value, start_particles: Option<&ParticleRows>) -> String {
    let mut text = String::new();
    print_table(&mut text, "", root, start_particles);
    text
}

fn print_table(
    text: &mut String,
    path: &str,
    table: &Value,
    start_particles: Option<&ParticleRows>,
) {
    let is_section = |value: &Value| match value {
        Value::Array(items) => items.first().is_some_and(Value::is_table),
        other => other.is_table() && path != "edits.",
    };
    let entries = || table.as_table().into_iter().flatten();
    for (name, value) in entries().filter(|(_, value)| !is_section(value)) {
        let name = quoted(name);
        _ = write!(text, "{name} = ");
        match (start_particles.filter(|_| path == "start." && name == "particles"), value) {
            (Some(rows), _) => print_rows(text, rows.to_values()),
            (_, Value::Array(rows)) if rows.first().is_some_and(Value::is_array) => {
                print_rows(text, rows.iter());
            }
            _ => _ = writeln!(text, "{value}"),
        }
    }
    for (name, value) in entries().filter(|(_, value)| is_section(value)) {
        let (header, tables) = match value {
            Value::Array(tables) => (format!("\n[[{path}{name}]]\n"), tables.as_slice()),
            table => (format!("\n[{path}{name}]\n"), std::slice::from_ref(table)),
        };
        for table in tables.iter().filter(|table| table.as_table().is_some_and(|t| !t.is_empty())) {
            *text += &header;
            print_table(text, &format!("{path}{name}."), table, start_particles);
        }
    }
}

/// Prints an array of arrays, with a line for each row if there are several.
fn print_rows(text: &mut String, rows: impl ExactSizeIterator<Item = impl Display>) {
    let is_multiline = rows.len() > 1;
    *text += if is_multiline { "[\n" } else { "[" };
    for row in rows {
        _ = if is_multiline { writeln!(text, "  {row},") } else { write!(text, "{row}") };
    }
    *text += "]\n";
}

/// A name as TOML wants it: bare if it can be.
fn quoted(name: &str) -> Cow<'_, str> {
    match name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        true => name.into(),
        false => Value::from(name).to_string().into(),
    }
}
