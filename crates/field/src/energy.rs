//! The energy of a state, evaluated afresh and apart from the step.

use alloc::vec::Vec;

use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{dispatch, f64x8};
use rotifer_math::{Lanes, Number, default_level, threads};

use crate::Energy;
use crate::law::{HuePair, Quad};
use crate::model::Model;
use crate::particle::{Body, dot, offset};
use crate::strips::{Band, Strips, thread_count};
use crate::sum::Total;

/// Measures energy strip by strip. Reuse one to reuse its memory.
#[derive(Debug, Default)]
pub(crate) struct Meter {
    strips: Strips,
    workers: Vec<Worker>,
}

#[derive(Debug, Default)]
#[repr(align(128))]
struct Worker {
    band: Band,
    members: Vec<Body>,
    potential: Potential,
    /// The fields of an [`Energy`], in order.
    totals: [Total; 4],
}

impl Meter {
    pub(crate) fn energy(&mut self, model: &Model, bodies: &[Body]) -> Energy {
        self.strips.cut(model, bodies, 1);
        self.workers.resize_with(thread_count(bodies.len()), Worker::default);
        threads::share_with(&mut self.workers, self.strips.cuts.iter(), |worker, (rows, _)| {
            worker.band.find(&self.strips, bodies, rows.clone(), 1.0);
            worker.add_strip(model, bodies);
        });
        let [kinetic, potential, purses, debt] = core::array::from_fn(|field| {
            let mut total = Total::default();
            self.workers
                .iter_mut()
                .for_each(|one| total.merge(core::mem::take(&mut one.totals[field])));
            total.value()
        });
        Energy { kinetic, potential, purses, debt }
    }
}

impl Worker {
    fn add_strip(&mut self, model: &Model, bodies: &[Body]) {
        let Band { sources, depths, search, .. } = &mut self.band;
        let [kinetic, potential, purses, debt] = &mut self.totals;
        self.members.clear();
        self.members.extend(sources.iter().map(|&source| bodies[source as usize]));
        for (body, _) in self.members.iter().zip(&*depths).filter(|&(_, &depth)| depth == 0) {
            kinetic.add(0.5 * dot(body.velocity, body.velocity));
            purses.add(body.purse);
            debt.add(Number::max(-body.purse, 0.0));
        }
        // A pair counts in the strip of its first body.
        search.orient(&self.members);
        search.pairs.retain(|&[first, _]| depths[first as usize] == 0);
        potential.merge(self.potential.of(model, &self.members, &search.pairs));
    }
}

/// Adds up the potential energy of pairs.
#[derive(Debug, Default)]
pub(crate) struct Potential {
    tints: Vec<Quad>,
}

impl Potential {
    pub(crate) fn of(&mut self, model: &Model, bodies: &[Body], pairs: &[[u32; 2]]) -> Total {
        let (length, mut total) = (model.law.tint_length(), Total::default());
        self.tints.resize(bodies.len() * length, Quad::default());
        dispatch!(default_level(), simd => {
            for (tint, body) in self.tints.chunks_exact_mut(length).zip(bodies) {
                model.law.tint(simd, [body.hue; 2], tint);
            }
            for pairs in pairs.chunks(8) {
                // Spare lanes are out of range.
                let [mut squares, mut batteries, mut chases, mut bonds] = [[1.0; 8]; 4];
                for (lane, pair) in pairs.iter().enumerate() {
                    let (i, j) = (pair[0] as usize, pair[1] as usize);
                    let apart = offset(bodies[i].position, bodies[j].position, model.size);
                    let (first, second) = (&self.tints[i * length..], &self.tints[j * length..]);
                    let hues = HuePair::new(simd, &first[..length], &second[..length]).old;
                    (squares[lane], chases[lane], bonds[lane]) = (dot(apart, apart), hues[0], hues[2]);
                    batteries[lane] = 0.5 * (bodies[i].battery + bodies[j].battery);
                }
                let wide = |column| Lanes(f64x8::load_array(simd, column));
                let coupling = wide(batteries) * model.store(wide(chases)).0 - wide(bonds);
                let shapes = model.radial.at(wide(squares).sqrt());
                for energy in *(shapes.core + coupling * shapes.store).0 {
                    total.add(energy);
                }
            }
        });
        total
    }
}
