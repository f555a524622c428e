//! What a search looks for, and where.

use std::collections::BTreeSet;
use std::str::FromStr;

use rotifer_sim::scene::{Scene, System};
use serde::{Deserialize, Serialize};

use super::Range;
use super::kind::Kind;
use crate::error::check;
use crate::formula::parse_span;
use crate::{Error, Formula, Readings, Shard};

const MOST_AXES: usize = 4;
const MOST_BINS: usize = 100;
const USUAL_BINS: usize = 8;

/// One dimension of the archive. It parses from `FORMULA=LOW..HIGH:BINS`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Axis {
    /// What it measures.
    pub formula: Formula,
    /// Where its first bin starts and its last one ends. Values beyond go into those.
    pub ends: [f64; 2],
    /// How many bins of equal width it has.
    pub bins: usize,
}

impl Axis {
    /// How far along it a run lies, from 0 to 1, or NaN.
    pub(super) fn place(&self, readings: &Readings) -> f64 {
        let [low, high] = self.ends;
        ((self.formula.value(readings) - low) / (high - low)).clamp(0.0, 1.0)
    }

    pub(super) fn bin(&self, readings: &Readings) -> Option<usize> {
        let place = self.place(readings);
        (!place.is_nan()).then(|| ((place * self.bins as f64) as usize).min(self.bins - 1))
    }

    fn check(&self) -> Result<(), Error> {
        if self.ends[0] >= self.ends[1] {
            return Err(Error::input(format_args!("the axis `{}` must rise", self.formula)));
        }
        check("the bins of an axis", self.bins, 1..=MOST_BINS)
    }
}

impl FromStr for Axis {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parts = text.split_once('=').and_then(|(name, span)| Some((name, parse_span(span)?)));
        let malformed = || Error::input("must be METRIC=LOW..HIGH:BINS, such as travel=0..0.5:8");
        let (formula, (ends, bins)) = parts.ok_or_else(malformed)?;
        Ok(Self { formula: formula.parse()?, ends, bins: bins.unwrap_or(USUAL_BINS) })
    }
}

/// With a scene, these decide everything that a search finds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    /// What the choice of candidates follows from.
    pub seed: u64,
    /// How many candidates to try, on all islands together. A finished search can go on to more.
    #[serde(skip)]
    pub budget: u64,
    /// Which island this is.
    #[serde(skip_deserializing, default = "whole")]
    pub shard: Shard,
    /// How many candidates are bred from one state of the archive, and run at once.
    pub batch: u64,
    /// How long each runs.
    pub steps: u64,
    /// What makes one find better than another in the same cell.
    pub score: Formula,
    /// What the archive is laid out by.
    pub axes: Vec<Axis>,
    /// The keys to vary. If there are none, the system's usual ones are.
    pub ranges: Vec<Range>,
    /// How much of each range is used, round the scene's own value. At 0 the rules stay as they are.
    pub spread: f64,
    /// Whether a Lenia search may breed from the scene's own creature, and not only from noise.
    pub inherit: bool,
    /// Whether to sample the ranges uniformly, and never breed.
    pub random: bool,
    /// The rejection rules to switch off, by name.
    pub allow: BTreeSet<String>,
}

fn whole() -> Shard {
    Shard::WHOLE
}

impl Settings {
    /// The usual ones for a scene of this kind.
    pub fn for_scene(scene: &Scene) -> Self {
        let Kind { time, score, axes, allow, .. } = Kind::of(&scene.system);
        Self {
            seed: 1,
            budget: 500,
            shard: Shard::WHOLE,
            batch: 24,
            steps: ((time / scene.system.dt()).round() as u64).clamp(300, 10_000),
            score: score.parse().expect("the tests search every system"),
            axes: axes.map(|axis| axis.parse().expect("the tests search every system")).into(),
            ranges: Vec::new(),
            spread: 1.0,
            inherit: false,
            random: false,
            allow: allow.iter().map(|&name| name.into()).collect(),
        }
    }

    /// The same, but close round the scene: "more like this".
    pub fn more_like(scene: &Scene) -> Self {
        Self { spread: 0.2, inherit: true, ..Self::for_scene(scene) }
    }

    /// How many cells the archive has.
    pub fn cells(&self) -> usize {
        self.axes.iter().map(|axis| axis.bins).product()
    }

    pub(super) fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.axes.iter().map(|axis| &axis.formula).chain([&self.score])
    }

    pub(super) fn check(&self, system: &System) -> Result<(), Error> {
        check("the budget", self.budget, 1..=1_000_000_000)?;
        check("the batch", self.batch, 1..=10_000)?;
        check("the steps", self.steps, 12..=100_000_000)?;
        check("the spread", self.spread, 0.0..=1.0)?;
        check("the number of axes", self.axes.len(), 1..=MOST_AXES)?;
        self.axes.iter().try_for_each(Axis::check)?;
        let known: Vec<_> = Kind::of(system).gates.iter().map(|gate| gate.name).collect();
        self.allow.iter().find(|name| !known.contains(&name.as_str())).map_or(Ok(()), |name| {
            let known = known.join(", ");
            Err(Error::input(format_args!(
                "there is no rule `{name}` to allow; choose from {known}"
            )))
        })
    }
}
