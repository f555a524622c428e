//! Running one candidate, and confirming one find.

use std::f32::consts::TAU;

use rotifer_lenia::{Pattern, World};
use rotifer_math::{Digest, Random};
use rotifer_sim::scene::{self, Assignment, Scene, Start, System};
use rotifer_sim::{Image, Simulation, Size, View};

use super::breed::Candidate;
use super::gates::{EXPLOSION, Gate, HOPELESS, STASIS};
use super::kind::Kind;
use super::space::Space;
use super::{Check, Record, Settings, nursery};
use crate::watch::{Halt, Meter, RECOVERY};
use crate::{Error, Readings, keys};

const FRESH_SEEDS: u64 = 2;
/// On another run, a find may lie this share of an axis from where it was found, or one bin.
const DRIFT: f64 = 0.35;

/// Why a candidate is no find.
pub(super) enum Stop {
    Cancelled,
    Rejected(&'static str),
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Cancelled => Self::Cancelled,
            Halt::Failed(error) if error.is_bad_input() => Self::Rejected("invalid"),
            Halt::Failed(_) => Self::Rejected(EXPLOSION),
        }
    }
}

impl From<scene::Error> for Stop {
    fn from(error: scene::Error) -> Self {
        Halt::from(error).into()
    }
}

impl From<rotifer_lenia::Error> for Stop {
    fn from(error: rotifer_lenia::Error) -> Self {
        scene::Error::from(error).into()
    }
}

/// All of a search that never changes.
#[derive(Clone, Debug)]
pub(super) struct Bench {
    /// With no edits, and a start that follows from its seed.
    pub(super) scene: Scene,
    pub(super) settings: Settings,
    pub(super) space: Space,
}

impl Bench {
    pub(super) fn new(scene: &Scene, settings: Settings) -> Result<Self, Error> {
        settings.check(&scene.system)?;
        let scene = plain(scene)?;
        let names = Readings::names(&scene)?;
        settings.formulas().try_for_each(|formula| formula.check_names(&names))?;
        let space = Space::new(&scene, &settings.ranges, settings.spread)?;
        Ok(Self { scene, settings, space })
    }

    /// The world that a candidate stands for.
    pub(super) fn scene_of(
        &self,
        genes: &[f64],
        creature: Option<&[String]>,
    ) -> Result<Scene, scene::Error> {
        Ok(house(self.scene.with(&self.space.changes(genes)?)?, creature))
    }

    pub(super) fn try_out(
        &self,
        candidate: &Candidate,
        meter: &mut Meter<'_>,
    ) -> Result<(Record, Simulation), Stop> {
        let scene = self.scene_of(&candidate.genes, None)?;
        let creature = self.grow(&scene, candidate, meter)?;
        let (readings, simulation) = self.judge(house(scene, creature.as_deref()), 1, meter)?;
        let score = Some(self.settings.score.value(&readings)).filter(|score| score.is_finite());
        let cell: Option<_> = self.settings.axes.iter().map(|axis| axis.bin(&readings)).collect();
        let (score, cell) = score.zip(cell).ok_or(Stop::Rejected("unmeasurable"))?;
        let (number, genes) = (candidate.number, candidate.genes.clone());
        Ok((
            Record { number, cell, visits: 1, score, readings, genes, creature, checks: None },
            simulation,
        ))
    }

    /// In Lenia, the creature that grows under the candidate's rules.
    fn grow(
        &self,
        scene: &Scene,
        candidate: &Candidate,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Vec<String>>, Stop> {
        let System::Lenia(lenia) = &scene.system else { return Ok(None) };
        let (size, growths) = (lenia.world.size.len(), &scene.registry().growths);
        let size = vec![nursery::side(&lenia.rules); size];
        let inherited = match &candidate.creature {
            Some(cells) => Some(Pattern::decode(cells)?),
            None if self.settings.inherit => Some(lenia.build(scene.seed, growths)?.pattern()),
            None => None,
        };
        let dish = World::with_growths(&size, lenia.rules.clone(), growths)?;
        let (steps, may_rest) = (self.settings.steps / 3, self.settings.allow.contains(STASIS));
        nursery::grow(dish, inherited, steps, candidate.seed, may_rest, meter).map(Some)
    }

    /// Runs a world for `stretch` times the usual steps, unless it is rejected sooner.
    fn judge(
        &self,
        scene: Scene,
        stretch: u64,
        meter: &mut Meter<'_>,
    ) -> Result<(Readings, Simulation), Stop> {
        let mut simulation = Simulation::new(scene).map_err(Halt::from)?;
        let steps = stretch * self.settings.steps;
        for stage in [steps / 4, steps / 2 - steps / 4] {
            meter.run(&mut simulation, stage)?;
            self.pass(&Readings::glance(&simulation), HOPELESS)?;
        }
        let mut readings = meter.watch(&mut simulation, steps - steps / 2)?;
        self.pass(&readings, 1.0)?;
        if self.settings.formulas().any(|formula| formula.names().any(|name| name == RECOVERY)) {
            meter.add_recovery(&mut readings, &simulation, steps)?;
        }
        Ok((readings, simulation))
    }

    /// The rejection rules in force.
    pub(super) fn gates(&self) -> impl Iterator<Item = &'static Gate> {
        let all = Kind::of(&self.scene.system).gates.iter();
        all.filter(|gate| !self.settings.allow.contains(gate.name))
    }

    fn pass(&self, readings: &Readings, limit: f64) -> Result<(), Stop> {
        let failed = self.gates().find(|gate| (gate.severity)(readings) >= limit);
        failed.map_or(Ok(()), |gate| Err(Stop::Rejected(gate.name)))
    }

    /// How many other runs confirm a find.
    pub(super) fn checks_per_find(&self) -> u64 {
        FRESH_SEEDS + u64::from(!matches!(self.scene.system, System::Lenia(_)))
    }

    /// Runs a find in the way of this number, and says what became of it. `None` if cancelled.
    pub(super) fn check(
        &self,
        find: &Record,
        scene: &Scene,
        way: u64,
        meter: &mut Meter<'_>,
    ) -> Option<Check> {
        let mut digest = Digest::new();
        digest.extend([self.settings.seed, find.number, way]);
        // Short enough to type.
        let seed = digest.finish() % 1_000_000;
        let (change, stretch) = match scene.system {
            // A creature's cells do not follow from a seed, but how it lies on the grid does.
            System::Lenia(_) => {
                (format!("start.angle={:.2}", TAU * Random::new(seed, "angle").unit()), 2)
            }
            _ if way < FRESH_SEEDS => (format!("seed={}", seed + u64::from(seed == scene.seed)), 1),
            System::Particles(ref world) => (format!("rules.dt={}", world.rules.dt / 2.0), 2),
            System::Field(ref world) => (format!("rules.dt={}", world.rules.dt / 2.0), 2),
        };
        let changed = change.parse().and_then(|change| scene.with(&[change]));
        let fault = match changed.map_err(Stop::from).and_then(|s| self.judge(s, stretch, meter)) {
            Ok((readings, _)) => self.shortfall(find, &readings),
            Err(Stop::Rejected(reason)) => Some(reason.into()),
            Err(Stop::Cancelled) => return None,
        };
        Some(Check { change, steps: stretch * self.settings.steps, fault })
    }

    fn shortfall(&self, find: &Record, again: &Readings) -> Option<String> {
        let score = self.settings.score.value(again);
        if score.is_nan() || score < find.score - 0.5 * find.score.abs() {
            return Some(format!("the score fell to {score:.2}"));
        }
        let moved = self.settings.axes.iter().find(|axis| {
            let drift = (axis.place(again) - axis.place(&find.readings)).abs();
            drift.is_nan() || drift > DRIFT.max(1.0 / axis.bins as f64)
        })?;
        Some(format!("{} moved to {:.2}", moved.formula, moved.formula.value(again)))
    }
}

/// The scene with the rules that its edits end at, and without them. Given particles become as many
/// seeded ones, or fresh seeds would change nothing.
fn plain(scene: &Scene) -> Result<Scene, Error> {
    let mut plain = keys::with_rules_at(scene, u64::MAX)?;
    plain.edits.clear();
    let change = match (&plain.system, Simulation::new(plain.clone())?.view()) {
        (System::Particles(own), View::Particles(world))
            if !matches!(own.start, Start::Recipe(_)) =>
        {
            Assignment::new("start.count", world.particles().len())?
        }
        (System::Field(own), View::Field(world)) if !matches!(own.start, Start::Recipe(_)) => {
            Assignment::new("start.count", world.len())?
        }
        (System::Lenia(own), View::Lenia(world)) if matches!(own.start, Start::File { .. }) => {
            let cells = world.pattern().encode();
            cells.map_or_else(
                |_| Assignment::new("start.noise", 1),
                |c| Assignment::new("start.cells", c),
            )?
        }
        _ => return Ok(plain),
    };
    Ok(plain.with(&[change])?)
}

/// Puts a creature alone into a world wider than its dish, where it shows whether it is bounded.
fn house(mut scene: Scene, creature: Option<&[String]>) -> Scene {
    let room = Kind::of(&scene.system).room;
    if let (System::Lenia(lenia), Some(cells)) = (&mut scene.system, creature) {
        let side = room * nursery::side(&lenia.rules) as f64;
        lenia.world.size.fill((side as usize).next_multiple_of(16));
        let (cells, radius) = (Some(cells.into()), Some(lenia.rules.radius));
        lenia.start = Start::Recipe(scene::Seeding { cells, radius, ..Default::default() });
    }
    scene
}

/// A picture `side` pixels long: of the whole world, or of a creature from close by.
pub(super) fn portrait(simulation: &Simulation, side: usize) -> Image {
    let close_up = || {
        let (View::Lenia(world), mut scene) = (simulation.view(), simulation.scene().clone())
        else {
            return None;
        };
        let pattern = world.pattern();
        scene = house(scene, Some(&pattern.encode().ok()?));
        if let System::Lenia(lenia) = &mut scene.system {
            // A box is seen from a corner, which leaves its middle small.
            let snug = pattern.size().iter().max().filter(|_| world.size().len() == 3);
            lenia.world.size.fill(snug.map_or(nursery::side(&lenia.rules), |side| side + 4));
        }
        Simulation::new(scene).ok()
    };
    let close_up = close_up();
    let shown = close_up.as_ref().unwrap_or(simulation);
    shown.picture(Some(Size::suiting(shown.corner(), side)))
}
