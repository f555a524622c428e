//! Keys such as `rules.kernels[0].sigma`, and values given to them.

use std::collections::HashSet;
use std::fmt::{self, Display};
use std::str::FromStr;

use serde::Serialize;
use toml::{Table, Value};

use crate::writer::to_value;
use crate::{Error, text};

const MAX_DEPTH: usize = 16;

/// A name as scenes are matched against it.
pub(crate) fn canonical(name: &str) -> String {
    name.trim().to_lowercase().replace(['-', ' '], "_")
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Name(String),
    Index(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key(pub(crate) Vec<Part>);

impl Key {
    pub(crate) fn parse(text: &str) -> Result<Self, Error> {
        let malformed = || Error::new(format_args!("`{text}` is no key like rules.matrix[0][1]"));
        let index = |digits: &str| digits.trim().parse().map(Part::Index);
        let mut parts = Vec::new();
        for piece in text.split('.') {
            let mut pieces = piece.split('[');
            let name = pieces.next().map(canonical).filter(|name| !name.is_empty());
            let name = name.ok_or_else(malformed)?;
            parts.push(index(&name).unwrap_or(Part::Name(name)));
            for bracket in pieces {
                let digits = bracket.trim().strip_suffix(']').ok_or_else(malformed)?;
                parts.push(index(digits).map_err(|_| malformed())?);
            }
        }
        match parts[0] {
            Part::Name(_) if parts.len() <= MAX_DEPTH => Ok(Self(parts)),
            _ => Err(malformed()),
        }
    }

    /// The keys of the arrays that this one reaches into, outermost first.
    pub(crate) fn arrays(&self) -> impl Iterator<Item = Self> {
        let ends = (0..self.0.len()).filter(|&end| matches!(self.0[end], Part::Index(_)));
        ends.map(|end| Self(self.0[..end].to_vec()))
    }

    /// Returns `index` if the key starts with `edits[index]`.
    pub(crate) fn get_edit_index_mut(&mut self) -> Option<&mut usize> {
        match &mut self.0[..] {
            [Part::Name(name), Part::Index(index), ..] if name == "edits" => Some(index),
            _ => None,
        }
    }

    /// Whether either key lies in the other.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.lies_in(other) || other.lies_in(self)
    }

    /// A table that has the first name of this key.
    pub(crate) fn root(&self) -> Value {
        Table::from_iter([(Self(self.0[..1].to_vec()).to_string(), 0.into())]).into()
    }

    /// Whether it has just these names.
    pub(crate) fn is(&self, names: &[&str]) -> bool {
        self.0.len() == names.len() && self.starts_with(names)
    }

    pub(crate) fn starts_with(&self, names: &[&str]) -> bool {
        let is_named =
            |(part, name): (&Part, &&str)| matches!(part, Part::Name(own) if own == name);
        self.0.len() >= names.len() && self.0.iter().zip(names).all(is_named)
    }

    pub(crate) fn lies_in(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0)
    }

    pub(crate) fn get<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(root, |value, part| match part {
            Part::Name(name) => value.get(name),
            Part::Index(index) => value.get(index),
        })
    }

    /// Stores `value`, making tables on the way but never lengthening an array.
    pub(crate) fn put(&self, root: &mut Value, value: Value) -> Result<(), Error> {
        let mut slot = root;
        for (depth, part) in self.0.iter().enumerate() {
            let refuse = |problem: &dyn Display| {
                Error::at(self, format_args!("{} {problem}", Self(self.0[..depth].to_vec())))
            };
            slot = match (slot, part) {
                (Value::Table(table), Part::Name(name)) => {
                    table.entry(name).or_insert_with(|| Table::new().into())
                }
                (Value::Array(items), Part::Index(index)) => {
                    let count = items.len();
                    let item = items.get_mut(*index);
                    item.ok_or_else(|| refuse(&format_args!("has {count} items, counted from 0")))?
                }
                (_, Part::Name(_)) => return Err(refuse(&"is not a table")),
                (_, Part::Index(_)) => return Err(refuse(&"is not an array")),
            };
        }
        *slot = value;
        Ok(())
    }
}

impl Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(depth, part)| match part {
            Part::Name(name) => write!(formatter, "{}{name}", if depth > 0 { "." } else { "" }),
            Part::Index(index) => write!(formatter, "[{index}]"),
        })
    }
}

/// A value for one key of a scene. It parses from `KEY=VALUE`, where the value is TOML or a bare word.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub(crate) key: Key,
    pub(crate) value: Value,
}

impl Assignment {
    /// Gives `key` any value that TOML can hold.
    ///
    /// # Errors
    ///
    /// If the key is malformed, or TOML cannot hold the value.
    pub fn new(key: &str, value: impl Serialize) -> Result<Self, Error> {
        Ok(Self { key: Key::parse(key)?, value: to_value(value)? })
    }

    /// The key, in its usual spelling.
    pub fn key(&self) -> String {
        self.key.to_string()
    }

    /// The value.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// Whether the key lies in the table or array `section`, or is it.
    pub fn is_in(&self, section: &str) -> bool {
        Key::parse(section).is_ok_and(|section| self.key.lies_in(&section))
    }

    /// Whether a running world can take it: the rules and the boundary can change.
    pub fn is_live(&self) -> bool {
        self.key.starts_with(&["rules"]) || self.key.starts_with(&["world", "boundary"])
    }

    /// The same `changes` with tables taken apart, so that they add to what is there, and without
    /// those that a later one undoes.
    ///
    /// # Errors
    ///
    /// If a table holds a malformed key.
    pub fn simplify(changes: &[Self]) -> Result<Vec<Self>, Error> {
        let (mut simple, mut later) = (Vec::new(), HashSet::new());
        for change in changes.iter().rev() {
            for change in change.clone().flattened()?.into_iter().rev() {
                let parts = &change.key.0;
                if !(1..=parts.len()).any(|end| later.contains(&parts[..end])) {
                    later.insert(parts.clone());
                    simple.push(change);
                }
            }
        }
        simple.reverse();
        Ok(simple)
    }

    pub(crate) fn flattened(self) -> Result<Vec<Self>, Error> {
        let Value::Table(table) = self.value else { return Ok(vec![self]) };
        let mut all = Vec::new();
        for (name, value) in table {
            let key = Key::parse(&format!("{}.{name}", self.key))?;
            all.extend(Self { key, value }.flattened()?);
        }
        Ok(all)
    }
}

impl FromStr for Assignment {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (key, value) = text.split_once('=').ok_or_else(|| Error::new("must be KEY=VALUE"))?;
        let value = value.trim();
        let value = match text::parse_value(value) {
            Err(error) if value.starts_with(['[', '{', '"', '\'']) => return Err(error),
            Err(_) => value.parse().map_or_else(|_| value.into(), Value::Float),
            Ok(value) => value,
        };
        Ok(Self { key: Key::parse(key)?, value })
    }
}

impl Display for Assignment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}={}", self.key, self.value)
    }
}
