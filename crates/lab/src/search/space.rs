//! The rules round a scene, as points of a unit cube.

use std::str::FromStr;

use rotifer_field::Law;
use rotifer_sim::scene::{self, Assignment, Scene, System, Value};
use serde::{Deserialize, Serialize};

use crate::formula::parse_span;
use crate::{Error, keys};

/// A key to vary: a number, or every number in an array. It parses from `KEY=LOW..HIGH`.
///
/// A range above 0 is searched on a logarithmic scale.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Range {
    /// As in `rules.kernels[0].mu`.
    pub key: String,
    /// Its least and greatest value.
    pub ends: [f64; 2],
}

impl FromStr for Range {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.split_once('=').map(|(key, span)| (key, parse_span(span))) {
            Some((key, Some((ends, None)))) => {
                Ok(Self { key: Assignment::new(key, 0)?.key(), ends })
            }
            _ => Err(Error::input("must be KEY=LOW..HIGH, such as rules.beta=0.1..0.5")),
        }
    }
}

impl Range {
    fn is_logarithmic(&self) -> bool {
        self.ends[0] > 0.0
    }

    fn scaled(&self, value: f64) -> f64 {
        if self.is_logarithmic() { libm::log(value.max(f64::MIN_POSITIVE)) } else { value }
    }

    /// The value that `gene` stands for, with no more digits than the range's width calls for.
    fn value(&self, gene: f64, own: f64, spread: f64) -> f64 {
        let [low, high] = self.ends.map(|end| self.scaled(end));
        let own = self.scaled(own).clamp(low, high);
        let place = own + spread * (low + gene * (high - low) - own);
        let value = if self.is_logarithmic() { libm::exp(place) } else { place };
        let width = spread * (high - low) * if self.is_logarithmic() { value } else { 1.0 };
        let decimals = (2.0 - libm::log10(width).floor()).clamp(0.0, 20.0) as usize;
        format!("{value:.decimals$}").parse().unwrap_or(value).clamp(self.ends[0], self.ends[1])
            + 0.0
    }

    fn gene(&self, own: f64) -> f64 {
        let [low, high] = self.ends.map(|end| self.scaled(end));
        ((self.scaled(own) - low) / (high - low)).clamp(0.0, 1.0)
    }
}

/// Replaces each number in `value` by what `change` makes of it.
fn visit(value: &mut Value, change: &mut impl FnMut(f64) -> f64) {
    match value {
        Value::Float(number) => *number = change(*number),
        Value::Integer(number) => *number = change(*number as f64).round() as i64,
        Value::Array(items) => items.iter_mut().for_each(|item| visit(item, change)),
        _ => {}
    }
}

fn numbers(mut value: Value) -> Vec<f64> {
    let mut all = Vec::new();
    visit(&mut value, &mut |number| *all.push_mut(number));
    all
}

#[derive(Clone, Debug)]
pub(super) struct Space {
    /// Each with the scene's own value.
    ranges: Vec<(Range, Value)>,
    spread: f64,
    /// The genes of the scene itself.
    pub(super) home: Vec<f64>,
    /// Whether the scene lies outside a range that the user gave. `home` is then the nearest point.
    is_outside: bool,
    /// The genes that are alone in their range, and so mostly change the whole world.
    pub(super) singles: Vec<usize>,
    /// The first gene and the side of each square matrix.
    pub(super) matrices: Vec<(usize, usize)>,
}

impl Space {
    pub(super) fn new(scene: &Scene, ranges: &[Range], spread: f64) -> Result<Self, Error> {
        keys::check_order(&ranges.iter().map(|range| range.key.clone()).collect::<Vec<_>>())?;
        let (home, is_outside, singles, matrices) = Default::default();
        let mut space = Self { ranges: Vec::new(), spread, home, is_outside, singles, matrices };
        for range in if ranges.is_empty() { usual(scene, spread) } else { ranges.into() } {
            let refuse = |problem| Err(scene::Error::at(&range.key, problem).into());
            let Some(value) = scene.get(&range.key) else {
                // If the key is unknown, this names the nearest.
                scene.with(&[Assignment::new(&range.key, range.ends[0])?])?;
                return refuse("has no value in the scene to vary");
            };
            let own = numbers(value.clone());
            if own.is_empty() {
                return refuse("holds no number to vary");
            } else if range.ends[0] >= range.ends[1] {
                return refuse("its range must rise");
            }
            let [low, high] = range.ends;
            space.is_outside |=
                !ranges.is_empty() && own.iter().any(|own| !(low..=high).contains(own));
            space.singles.extend((own.len() == 1).then_some(space.home.len()));
            let side = value.as_array().map(Vec::len).filter(|side| side * side == own.len());
            space.matrices.extend(side.map(|side| (space.home.len(), side)));
            space.home.extend(own.into_iter().map(|own| range.gene(own)));
            space.ranges.push((range, value));
        }
        // Otherwise a mistyped range would only show as a search that finds nothing.
        for end in [0.0, 1.0].into_iter().filter(|_| !ranges.is_empty()) {
            let near = space.home.iter().map(|home| end + 0.01 * (home - end));
            scene.with(&space.changes(&near.collect::<Vec<_>>())?)?;
        }
        Ok(space)
    }

    pub(super) fn ranges(&self) -> impl Iterator<Item = &Range> {
        self.ranges.iter().map(|(range, _)| range)
    }

    /// What makes the scene into the point with these `genes`.
    pub(super) fn changes(&self, genes: &[f64]) -> Result<Vec<Assignment>, scene::Error> {
        if self.spread == 0.0 || (genes == self.home && !self.is_outside) {
            return Ok(Vec::new());
        }
        let mut genes = genes.iter();
        let change = |(range, own): &(Range, Value)| {
            let mut value = own.clone();
            let mut next = |own| genes.next().map_or(own, |&g| range.value(g, own, self.spread));
            visit(&mut value, &mut next);
            Assignment::new(&range.key, value)
        };
        self.ranges.iter().map(change).collect()
    }
}

/// The ranges that suit a scene. Most are relative to it, so that what it has switched off stays off.
fn usual(scene: &Scene, spread: f64) -> Vec<Range> {
    let range = |key: &str, ends: [f64; 2]| Range { key: format!("rules.{key}"), ends };
    let span = |key: &str| {
        let own = scene.get(&format!("rules.{key}")).map(numbers).unwrap_or_default();
        [f64::min, f64::max].map(|pick| own.iter().copied().fold(f64::NAN, pick))
    };
    let times = |key: &str, [less, more]: [f64; 2], limit: f64| {
        let [low, high] = span(key);
        range(key, [less * low, (more * high).min(limit)])
    };
    let mut ranges = Vec::new();
    match &scene.system {
        System::Particles(_) => {
            let strongest = span("matrix").into_iter().fold(1.0, |most, one| one.abs().max(most));
            let [friction, _] = span("friction");
            ranges.extend([
                range("matrix", [-strongest, strongest]),
                times("radius", [0.5, 1.0], f64::INFINITY),
                times("beta", [0.5, 1.6], 0.95),
                times("force", [0.4, 2.5], f64::INFINITY),
                range("friction", [friction * friction, friction.sqrt()]),
            ]);
        }
        System::Lenia(lenia) => {
            for (index, kernel) in lenia.rules.kernels.iter().enumerate() {
                let key = |name: &str| format!("kernels[{index}].{name}");
                ranges.push(times(&key("mu"), [0.6, 2.4], 10.0));
                ranges.push(times(&key("sigma"), [0.6, 4.0], 10.0));
                if kernel.rings.len() > 1 {
                    ranges.push(range(&key("rings"), [0.0, span(&key("rings"))[1]]));
                }
                if lenia.rules.kernels.len() > 1 {
                    ranges.push(times(&key("scale"), [0.6, 1.0], 10.0));
                    ranges.push(times(&key("weight"), [0.3, 2.0], 1000.0));
                }
            }
        }
        System::Field(field) => {
            // Tables with neighbouring keys are not alike, so a close search keeps its own.
            if field.rules.law == Law::Table && spread == 1.0 {
                ranges.push(range("table_key", [0.0, 1000.0]));
            }
            let limits = [
                ("bond_mean", 5.0),
                ("bond_amplitude", 5.0),
                ("battery", 10.0),
                ("chase", 10.0),
                ("bond_friction", 10.0),
                ("drag", 20.0),
            ];
            ranges.extend(limits.map(|(key, limit)| times(key, [0.4, 2.0], limit)));
            ranges.push(times("kick_rate", [0.3, 6.0], 10.0));
        }
    }
    ranges.retain(|range| range.ends[0] < range.ends[1]);
    ranges
}
