//! A key and its values.

use std::str::FromStr;

use rotifer_sim::scene::{Assignment, Value};
use serde::{Deserialize, Serialize};

use super::MOST_ROWS;
use crate::Error;
use crate::error::check;
use crate::formula::parse_span;

/// A scene key and the values to give it. It parses from `KEY=A,B,C`, where commas inside brackets or
/// quotes do not split, or from `KEY=LOW..HIGH:COUNT` for evenly spaced numbers.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Vary {
    key: String,
    values: Values,
}

#[derive(Clone, Debug)]
enum Values {
    List(Vec<Assignment>),
    /// Its ends and its count. It is never spelled out, so a sweep that is too large costs nothing.
    Range([f64; 2], usize),
}

impl Vary {
    /// The key, in its usual spelling.
    pub fn key(&self) -> String {
        self.key.clone()
    }

    /// How many values it has.
    pub(super) fn count(&self) -> usize {
        match &self.values {
            Values::List(all) => all.len(),
            Values::Range(_, count) => *count,
        }
    }

    /// The key with one of its values.
    pub(super) fn at(&self, place: usize) -> Assignment {
        let ([low, high], count) = match &self.values {
            Values::List(all) => return all[place].clone(),
            Values::Range(ends, count) => (*ends, *count),
        };
        let exact = low + (high - low) * place as f64 / (count - 1) as f64;
        // Twelve digits of the range's size leave 0.3, and not 0.30000000000000004.
        let size = libm::log10(low.abs().max(high.abs())).floor();
        let rounded = format!("{exact:.*}", (11.0 - size).clamp(0.0, 300.0) as usize);
        let value = rounded.parse().unwrap_or(exact) + 0.0;
        format!("{}={value}", self.key).parse().expect("the key has been parsed before")
    }

    /// A value as the table shows it: a string has no quotes.
    pub(super) fn label(&self, place: usize) -> String {
        let one = self.at(place);
        one.value().as_str().map_or_else(|| one.value().to_string(), Into::into)
    }

    /// The values, if all are finite numbers.
    pub(super) fn numbers(&self) -> Option<Vec<f64>> {
        let number = |one: Assignment| match *one.value() {
            Value::Integer(number) => Some(number as f64),
            Value::Float(number) if number.is_finite() => Some(number),
            _ => None,
        };
        (0..self.count()).map(|place| number(self.at(place))).collect()
    }
}

fn split(list: &str) -> Vec<String> {
    let (mut depth, mut quote, mut is_escaped) = (0, None, false);
    let mut previous = ' ';
    let is_separator = |c: char| {
        // An apostrophe in a bare word opens no quote.
        let is_in_word = std::mem::replace(&mut previous, c).is_alphanumeric();
        match (quote, c) {
            (Some(_), _) if is_escaped => is_escaped = false,
            (Some('"'), '\\') => is_escaped = true,
            (Some(open), _) => quote = (c != open).then_some(open),
            (None, '"' | '\'') if !is_in_word => quote = Some(c),
            (None, '[' | '{') => depth += 1,
            (None, ']' | '}') => depth -= 1,
            (None, _) => return c == ',' && depth == 0,
        }
        false
    };
    list.split(is_separator).map(|value| value.trim().into()).collect()
}

impl FromStr for Vary {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let malformed = || Error::input("must be KEY=A,B,C or KEY=LOW..HIGH:COUNT");
        let (key, list) = text.split_once('=').ok_or_else(malformed)?;
        let key = Assignment::new(key, 0)?.key();
        let values = match parse_span(list) {
            Some((ends, Some(count))) => {
                check("the count of a range", count as u64, 2..=MOST_ROWS)?;
                Values::Range(ends, count)
            }
            Some(_) => return Err(malformed()),
            None => {
                let values = split(list);
                if values.iter().any(String::is_empty) {
                    return Err(Error::input("has an empty value"));
                }
                let assignments = values.iter().map(|value| format!("{key}={value}").parse());
                Values::List(assignments.collect::<Result<_, _>>()?)
            }
        };
        Ok(Self { key, values })
    }
}

impl TryFrom<String> for Vary {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Vary> for String {
    fn from(Vary { key, values }: Vary) -> Self {
        match values {
            Values::List(all) => {
                let values: Vec<_> = all.iter().map(|one| one.value().to_string()).collect();
                format!("{key}={}", values.join(","))
            }
            Values::Range([low, high], count) => format!("{key}={low}..{high}:{count}"),
        }
    }
}
