//! Finds a particle or a creature, and what acts on it.

use rotifer_core::reference::force_curve;
use rotifer_render::PackedDot;

use super::length;
use super::upload::{field, flat, life};
use crate::View;

/// A thinner cell is hardly seen, so a line of sight passes through it.
const SOLID: f32 = 0.1;
const MOST_LINKS: usize = 250;
/// A creature is the matter within this many of the rules' radii.
const CREATURE_RADII: f64 = 1.7;

/// Something to keep an eye on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pick {
    /// The particle with this id.
    Particle(u32),
    /// The matter round this place.
    Creature([f32; 3]),
}

/// Where a force comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// The particles of one species.
    Species(u8),
    /// One term of the field's law.
    Term(&'static str),
}

/// The present state of a [`Pick`].
#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    /// What it is.
    pub pick: Pick,
    /// Where it is.
    pub position: [f32; 3],
    /// Its species, or the bits of its hue.
    pub kind: u32,
    /// How far it feels others or, for a creature, extends.
    pub reach: f32,
    /// The accelerations that it gets.
    pub forces: Vec<(Cause, [f32; 3])>,
    /// The way to some of its neighbours, and how each attracts it.
    pub links: Vec<([f32; 3], f32)>,
    /// Other measurements, by name.
    pub facts: Vec<(&'static str, f64)>,
}

impl Pick {
    /// The particle to whose position `rank` gives the lowest number, if it gives one to any.
    pub fn particle(view: View<'_>, rank: impl Fn([f32; 3]) -> Option<f32>) -> Option<Self> {
        let ranked = |(id, dot): (u32, PackedDot)| Some((id, rank(dot.position)?));
        let order = |(_, a): &(u32, f32), (_, b): &(u32, f32)| a.total_cmp(b);
        let (id, _) = match view {
            View::Particles(world) => life(world).filter_map(ranked).min_by(order),
            View::Field(world) => field(world).filter_map(ranked).min_by(order),
            View::Lenia(_) => None,
        }?;
        Some(Self::Particle(id))
    }

    /// The creature round the fullest cell.
    pub fn fullest(world: &rotifer_lenia::World) -> Option<Self> {
        let (mut index, _) =
            world.cells().iter().enumerate().max_by(|(_, a), (_, b)| a.total_cmp(b))?;
        let mut place = [0.0; 3];
        for (at, side) in place.iter_mut().zip(world.size()) {
            (*at, index) = ((index % side) as f32, index / side);
        }
        Self::creature(world, place)
    }

    /// The creature round `place`.
    pub fn creature(world: &rotifer_lenia::World, place: [f32; 3]) -> Option<Self> {
        Some(creature(world, place)?.pick)
    }

    /// The creature that a line of sight meets first. Its `places` are a cell apart.
    pub fn first_creature(
        world: &rotifer_lenia::World,
        mut places: impl Iterator<Item = [f32; 3]>,
    ) -> Option<Self> {
        let is_solid = |place: &[f32; 3]| {
            let axes = place.iter().zip(world.size()).rev();
            let index = axes.fold(0, |index, (at, &side)| {
                index * side + (at.floor() as i64).rem_euclid(side as i64) as usize
            });
            world.channels().any(|cells| cells[index] > SOLID)
        };
        Self::creature(world, places.find(is_solid)?)
    }
}

impl Probe {
    /// The present state of `pick`, unless it has gone.
    pub fn of(pick: Pick, view: View<'_>) -> Option<Self> {
        match (pick, view) {
            (Pick::Particle(id), View::Particles(world)) => life_particle(world, id),
            (Pick::Particle(id), View::Field(world)) => field_particle(world, id),
            (Pick::Creature(place), View::Lenia(world)) => creature(world, place),
            _ => None,
        }
    }

    /// The sum of its forces.
    pub fn total(&self) -> [f32; 3] {
        [0, 1, 2].map(|axis| self.forces.iter().map(|(_, force)| force[axis]).sum())
    }
}

fn life_particle(world: &rotifer_core::World, id: u32) -> Option<Probe> {
    let (rules, (_, own)) = (world.rules(), life(world).find(|&(other, _)| other == id)?);
    let feeler = own.kind as usize;
    let curves: Vec<_> =
        (0..rules.species()).map(|cause| force_curve(world, feeler as u8, cause as u8)).collect();
    let reach = (0..curves.len()).map(|cause| rules.radius.get(feeler, cause)).fold(0.0, f32::max);
    let (mut sums, mut links) = (vec![None; curves.len()], Vec::new());
    // One axis rules out nearly all of a large world.
    let width = world.arena().size[0];
    let is_near = |apart: f32| apart.min(width - apart) <= 1.01 * reach;
    for (_, other) in
        life(world).filter(|(_, dot)| is_near((dot.position[0] - own.position[0]).abs()))
    {
        let (offset, cause) =
            (world.arena().offset(own.position, other.position), other.kind as usize);
        let distance = length(offset);
        if distance > 0.0 && distance < rules.radius.get(feeler, cause) {
            let (pull, sum) =
                (curves[cause](distance.into()) as f32, sums[cause].get_or_insert([0.0; 3]));
            (0..3).for_each(|axis| sum[axis] += rules.force * pull * offset[axis] / distance);
            links.push((offset, pull));
        }
    }
    Some(Probe {
        pick: Pick::Particle(id),
        position: own.position,
        kind: own.kind,
        reach,
        forces: (0..=u8::MAX)
            .zip(sums)
            .filter_map(|(species, sum)| Some((Cause::Species(species), sum?)))
            .collect(),
        links: links.iter().copied().step_by(links.len().div_ceil(MOST_LINKS).max(1)).collect(),
        facts: vec![("Speed", length(own.velocity).into()), ("Neighbours", links.len() as f64)],
    })
}

fn field_particle(world: &rotifer_field::World, id: u32) -> Option<Probe> {
    let (index, status) = world.statuses().enumerate().find(|(_, status)| status.id == id)?;
    let (particle, forces) = (world.particles().nth(index)?, world.forces().swap_remove(index));
    let drag = particle.velocity.map(|part| -world.rules().drag * part);
    let terms = [
        ("Bonds", forces.conservative),
        ("Chase", forces.chase),
        ("Friction", forces.friction),
        ("Drag", drag),
    ];
    Some(Probe {
        pick: Pick::Particle(id),
        position: flat(particle.position),
        kind: (particle.hue as f32).to_bits(),
        reach: 1.0,
        forces: terms.map(|(name, force)| (Cause::Term(name), flat(force))).into(),
        links: Vec::new(),
        facts: vec![
            ("Speed", length(flat(particle.velocity)).into()),
            ("Hue", particle.hue),
            ("Purse", (status.purse * 1e9).round() / 1e9),
        ],
    })
}

/// Moves from `place` to the middle of the matter round it.
fn creature(world: &rotifer_lenia::World, mut place: [f32; 3]) -> Option<Probe> {
    let sides = [0, 1, 2].map(|axis| world.size().get(axis).map_or(1, |&side| side as i64));
    let reach = (CREATURE_RADII * world.rules().radius).max(6.0) as f32;
    let mut mass = 0.0;
    for _ in 0..3 {
        let span = |axis: usize| {
            let (middle, half) =
                (place[axis].floor() as i64, (reach as i64).min((sides[axis] - 1) / 2));
            let cell = move |at: i64| {
                (
                    at.rem_euclid(sides[axis]),
                    if sides[axis] > 1 { at as f32 + 0.5 - place[axis] } else { 0.0 },
                )
            };
            (middle - half..=middle + half).map(cell)
        };
        let mut moment = [0.0; 3];
        mass = 0.0;
        for ((z, deep), (y, down)) in span(2).flat_map(|z| span(1).map(move |y| (z, y))) {
            for (x, across) in span(0).filter(|&(_, across)| length([across, down, deep]) <= reach)
            {
                let index = ((z * sides[1] + y) * sides[0] + x) as usize;
                let matter: f32 = world.channels().map(|cells| cells[index]).sum();
                mass += matter;
                moment
                    .iter_mut()
                    .zip([across, down, deep])
                    .for_each(|(sum, arm)| *sum += matter * arm);
            }
        }
        if mass < 0.5 {
            return None;
        }
        place = [0, 1, 2]
            .map(|axis| (place[axis] + moment[axis] / mass).rem_euclid(sides[axis] as f32));
    }
    let facts = vec![("Its mass", mass.into())];
    Some(Probe {
        pick: Pick::Creature(place),
        position: place,
        kind: 0,
        reach,
        forces: Vec::new(),
        links: Vec::new(),
        facts,
    })
}
