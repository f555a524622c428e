//! Arithmetic over metrics.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::check;
use crate::{Error, Readings};

/// In bytes. It also bounds the depth of the parser's recursion.
const LONGEST: usize = 500;

type Operation = fn(f64, f64) -> f64;

/// With the number of their arguments. `libm` gives the same bits on every machine.
const FUNCTIONS: [(&str, usize, Operation); 5] = [
    ("abs", 1, |x, _| x.abs()),
    ("log", 1, |x, _| libm::log(x)),
    ("sqrt", 1, |x, _| x.sqrt()),
    ("min", 2, |a, b| if a < b || a.is_nan() { a } else { b }),
    ("max", 2, |a, b| if a > b || a.is_nan() { a } else { b }),
];
/// From the loosest binding to the tightest.
const OPERATORS: [[(char, Operation); 2]; 2] =
    [[('+', |a, b| a + b), ('-', |a, b| a - b)], [('*', |a, b| a * b), ('/', |a, b| a / b)]];

/// A number worked out from metrics, such as `log(1 + clusters) * persistence^2`.
///
/// It has `+ - * / ^`, brackets, and `abs`, `log`, `sqrt`, `min` and `max`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Formula {
    text: String,
    root: Term,
    names: Vec<String>,
}

#[derive(Clone, Debug)]
enum Term {
    Number(f64),
    Metric(String),
    Call(Operation, Vec<Term>),
}

impl Term {
    fn value(&self, readings: &Readings) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Metric(name) => readings.get(name),
            Self::Call(operation, terms) => {
                let argument = |index| terms.get(index).map_or(0.0, |t: &Self| t.value(readings));
                operation(argument(0), argument(1))
            }
        }
    }
}

impl Formula {
    /// Its value, which is NaN if a metric is missing or has no meaning.
    pub fn value(&self, readings: &Readings) -> f64 {
        self.root.value(readings)
    }

    /// The metrics that it names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    pub(crate) fn check_names(&self, known: &[String]) -> Result<(), Error> {
        self.names.iter().find(|name| !known.contains(name)).map_or(Ok(()), |name| {
            let known = known.join(", ");
            Err(Error::input(format_args!("there is no metric `{name}`; choose from {known}")))
        })
    }
}

/// On an error, its methods say what they expected at the start of `rest`.
struct Parser<'a> {
    rest: &'a str,
    names: Vec<String>,
}

impl Parser<'_> {
    fn take(&mut self, symbol: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(symbol).inspect(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, symbol: char) -> Result<(), String> {
        self.take(symbol).then_some(()).ok_or_else(|| format!("`{symbol}`"))
    }

    fn chain(&mut self, level: usize) -> Result<Term, String> {
        let Some(operators) = OPERATORS.get(level) else { return self.power() };
        let mut left = self.chain(level + 1)?;
        while let Some((_, operation)) = operators.iter().find(|(symbol, _)| self.take(*symbol)) {
            left = Term::Call(*operation, vec![left, self.chain(level + 1)?]);
        }
        Ok(left)
    }

    fn power(&mut self) -> Result<Term, String> {
        if self.take('-') {
            return Ok(Term::Call(|x, _| -x, vec![self.power()?]));
        }
        let base = self.atom()?;
        Ok(if self.take('^') { Term::Call(libm::pow, vec![base, self.power()?]) } else { base })
    }

    fn atom(&mut self) -> Result<Term, String> {
        if self.take('(') {
            let inner = self.chain(0)?;
            return self.expect(')').map(|()| inner);
        }
        let text = self.rest;
        if text.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            let number = |end| Some((text.get(..end)?.parse().ok()?, &text[end..]));
            let (number, rest) = (1..=text.len()).rev().find_map(number).ok_or("a number")?;
            self.rest = rest;
            return Ok(Term::Number(number));
        }
        self.rest = text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        let name = text[..text.len() - self.rest.len()].to_lowercase();
        if name.is_empty() {
            return Err("a metric or a number".into());
        } else if !self.take('(') {
            self.names.push(name.clone());
            return Ok(Term::Metric(name));
        }
        let Some(&(_, count, operation)) = FUNCTIONS.iter().find(|known| known.0 == name) else {
            self.rest = text;
            return Err(format!("one of {}", FUNCTIONS.map(|known| known.0).join(", ")));
        };
        let mut terms = Vec::new();
        for left in (0..count).rev() {
            terms.push(self.chain(0)?);
            self.expect(if left > 0 { ',' } else { ')' })?;
        }
        Ok(Term::Call(operation, terms))
    }
}

impl FromStr for Formula {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        check("the length of a formula", text.len(), 1..=LONGEST)?;
        let text = text.trim();
        let mut parser = Parser { rest: text, names: Vec::new() };
        let expected = match parser.chain(0) {
            Ok(root) if parser.rest.is_empty() => {
                return Ok(Self { text: text.into(), root, names: parser.names });
            }
            Ok(_) => "one of + - * / ^".into(),
            Err(expected) => expected,
        };
        Err(Error::input(match parser.rest {
            "" => format!("`{text}` needs {expected} at its end"),
            rest => format!("`{text}` needs {expected} at `{rest}`"),
        }))
    }
}

impl TryFrom<String> for Formula {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Formula> for String {
    fn from(formula: Formula) -> Self {
        formula.text
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(formatter)
    }
}

/// The ends of `LOW..HIGH`, and the count of `LOW..HIGH:COUNT`.
pub(crate) fn parse_span(text: &str) -> Option<([f64; 2], Option<usize>)> {
    let (ends, count) = match text.split_once(':') {
        Some((ends, count)) => (ends, Some(count.trim().parse().ok()?)),
        None => (text, None),
    };
    let number = |text: &str| text.trim().parse().ok().filter(|end: &f64| end.is_finite());
    let (low, high) = ends.split_once("..")?;
    Some(([number(low)?, number(high)?], count))
}
