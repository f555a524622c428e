//! Where the next candidates come from.

use std::collections::BTreeSet;

use rotifer_math::{Digest, Random};
use serde::{Deserialize, Serialize};

use super::Record;
use super::kind::FEW_SPECIES;
use super::trial::Bench;

/// The least share of candidates that are drawn afresh, and have no parent.
const STRANGERS: f32 = 0.05;
/// A parent is the one with the most empty cells round it for each visit to its own, of this many.
const CONTESTANTS: usize = 5;

/// Rules that are yet to be tried.
pub(super) struct Candidate {
    pub(super) number: u64,
    pub(super) genes: Vec<f64>,
    /// In Lenia, a parent's cells to start from before trying noise.
    pub(super) creature: Option<Vec<String>>,
    /// What its noise follows from.
    pub(super) seed: u64,
}

/// What breeding needs of a find.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Parent {
    cell: Vec<usize>,
    visits: usize,
    genes: Vec<f64>,
    creature: Option<Vec<String>>,
}

impl From<Record> for Parent {
    fn from(Record { cell, visits, genes, creature, .. }: Record) -> Self {
        Self { cell, visits, genes, creature }
    }
}

impl Bench {
    /// The candidates at these `places` of this island's sequence.
    pub(super) fn breed(&self, places: std::ops::Range<u64>, parents: &[Parent]) -> Vec<Candidate> {
        let filled: BTreeSet<_> = parents.iter().map(|parent| &parent.cell[..]).collect();
        let promise: Vec<_> = parents
            .iter()
            .map(|parent| 1000 * (1 + self.room(&parent.cell, &filled)) / (1 + parent.visits))
            .collect();
        // Chance can cover a space of few genes.
        let strangers = STRANGERS.max(0.7 / self.space.home.len().max(1) as f32);
        let candidate = |place| {
            let (number, mut digest) = (self.settings.shard.item(place), Digest::new());
            digest.extend([self.settings.seed, number]);
            let (seed, home) = (digest.finish(), &self.space.home);
            let mut random = Random::new(seed, "candidate");
            let is_stranger = self.settings.random || random.unit() < strangers;
            let (genes, creature) = if number == 0 && !self.settings.random {
                (home.clone(), None)
            } else if is_stranger || (parents.is_empty() && random.unit() < 0.5) {
                (self.stranger(&mut random), None)
            } else if parents.is_empty() {
                (self.mutate(home, home, &mut random), None)
            } else {
                let contestants = (0..CONTESTANTS).map(|_| random.below(parents.len()));
                let parent = &parents[contestants.max_by_key(|&one| promise[one]).unwrap_or(0)];
                let mate = &parents[random.below(parents.len())];
                (self.mutate(&parent.genes, &mate.genes, &mut random), parent.creature.clone())
            };
            Candidate { number, genes, creature, seed }
        };
        places.map(candidate).collect()
    }

    fn stranger(&self, random: &mut Random) -> Vec<f64> {
        let mut genes: Vec<f64> = self.space.home.iter().map(|_| random.unit().into()).collect();
        for &(first, side) in &self.space.matrices {
            if side > FEW_SPECIES && !self.settings.random {
                genes[first..][..side * side].copy_from_slice(&coarse_matrix(side, random));
            }
        }
        genes
    }

    /// How many of the cells next to `cell` are empty.
    fn room(&self, cell: &[usize], filled: &BTreeSet<&[usize]>) -> usize {
        let is_free = |(axis, step): (usize, isize)| {
            let mut next = cell.to_vec();
            next[axis] = next[axis].wrapping_add_signed(step);
            next[axis] < self.settings.axes[axis].bins && !filled.contains(&next[..])
        };
        (0..cell.len()).flat_map(|axis| [(axis, -1), (axis, 1)]).filter(|&way| is_free(way)).count()
    }

    /// Noise on every gene and a step along the line to a mate (Vassiliades and Mouret, 2018). Now
    /// and then the genes that affect the whole world move together, or one of them leaps.
    fn mutate(&self, parent: &[f64], mate: &[f64], random: &mut Random) -> Vec<f64> {
        // Most steps are short, and a few are ten times as long.
        let width = 0.011 * libm::expf(random.between(0.0, 2.3));
        let along = f64::from(0.2 * random.normal());
        let moved = |(own, other): (&f64, &f64)| {
            own + along * (other - own) + f64::from(width * random.normal())
        };
        let mut genes: Vec<f64> = parent.iter().zip(mate).map(moved).collect();
        let singles = &self.space.singles;
        let together = if random.unit() < 0.3 { f64::from(0.12 * random.normal()) } else { 0.0 };
        for &gene in singles {
            genes[gene] += together;
            if random.unit() * (singles.len() as f32) < 0.5 {
                genes[gene] += f64::from(0.3 * random.normal());
            }
        }
        for &(first, side) in &self.space.matrices {
            let matrix = &mut genes[first..][..side * side];
            if random.unit() < 0.6 {
                reshape(matrix, side, random);
            }
            if side > FEW_SPECIES {
                let steps = coarse_matrix(side, random);
                matrix.iter_mut().zip(steps).for_each(|(gene, step)| *gene += 0.2 * (step - 0.5));
            }
        }
        genes.into_iter().map(|gene| gene.clamp(0.0, 1.0)).collect()
    }
}

/// The genes of a large matrix with only a few different entries, which cannot average out. Either the
/// species fall into families, or an entry depends on how far apart two lie round a ring.
fn coarse_matrix(side: usize, random: &mut Random) -> Vec<f64> {
    let (kinds, is_ring) = (3 + random.below(6), random.unit() < 0.5);
    let entries: Vec<f64> = (0..kinds * kinds).map(|_| random.unit().into()).collect();
    let family = |species: usize| species % side * kinds / side;
    let entry = |(row, column): (usize, usize)| match is_ring {
        true => entries[family(side + side / (2 * kinds) + column - row)],
        false => entries[family(row) * kinds + family(column)],
    };
    (0..side * side).map(|index| entry((index / side, index % side))).collect()
}

/// Changes a matrix as a whole: how much species like their own kind, how much they like others, or how
/// unequal the two sides of each pair are, which is what drives a chase. Noise on single entries
/// averages out in all three.
fn reshape(matrix: &mut [f64], side: usize, random: &mut Random) {
    let (way, amount) = (random.below(3), f64::from(random.normal()));
    let before = matrix.to_vec();
    for (index, entry) in matrix.iter_mut().enumerate() {
        let (row, column) = (index / side, index % side);
        *entry += match way {
            0 if row == column => 0.15 * amount,
            1 if row != column => 0.08 * amount,
            2 => libm::expm1(0.5 * amount) * (*entry - before[column * side + row]) / 2.0,
            _ => 0.0,
        };
    }
}
