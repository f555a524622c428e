//! The pairs' part of a step, eight at a time. Each pair is evaluated once, for both of its ends.

use alloc::borrow::ToOwned;
use alloc::vec::Vec;

use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{dispatch, f64x2, f64x4};
use rotifer_math::{Lanes, Number};

use super::Context;
use super::columns::{GROUP, Wide, load, to_columns, to_rows, unpack};
use super::group::{Ends, Group, Travel};
use super::sums::Sums;
use crate::law::{HueLaw, HuePair, Quad};

/// This many groups go through each stage at once, while they are in the first cache. The processor
/// overlaps the turns of a short loop, and waits in a long one.
pub(super) const BATCH: usize = 16;

/// What the pairs read and write of a strip's members.
#[derive(Debug, Default)]
pub(super) struct Members {
    pub(super) depths: Vec<u8>,
    pub(super) ids: Vec<u32>,
    /// The position, and the battery at the step's start and end.
    pub(super) places: Vec<Quad>,
    /// At the step's start and end.
    pub(super) hues: Vec<[f64; 2]>,
    tints: Vec<Quad>,
    /// The present estimate of the step's mean velocity.
    pub(super) means: Vec<[f64; 2]>,
    pub(super) sums: Vec<Sums>,
    travels: [Travel; BATCH],
}

impl Members {
    /// Makes room for members of these `depths`, and for spare ones that fill up the last group. The
    /// first two of those are out of each other's range.
    pub(super) fn resize(&mut self, depths: &[u8], tint_length: usize) {
        let (count, room) = (depths.len(), (depths.len() + 2).next_multiple_of(GROUP));
        depths.clone_into(&mut self.depths);
        self.depths.resize(room, u8::MAX);
        self.ids.resize(room, 0);
        self.places.resize(count, Quad::default());
        self.places.extend([Quad::default(), Quad([1.5, 1.5, 0.0, 0.0])]);
        self.hues.resize(count, [0.0; 2]);
        self.tints.resize(room * tint_length, Quad::default());
        self.means.resize(room, [0.0; 2]);
        self.means[count..].fill([0.0; 2]);
        self.sums.clear();
        self.sums.resize(room, Sums::default());
    }

    #[inline(always)]
    pub(super) fn tint<S: Simd>(&mut self, simd: S, law: &HueLaw, length: usize) {
        for (tint, &hues) in self.tints.chunks_exact_mut(length).zip(&self.hues) {
            law.tint(simd, hues, tint);
        }
    }

    /// Fills in the group of each eight pairs.
    pub(super) fn prepare(&self, context: &Context<'_>, pairs: &[Ends], groups: &mut [Group]) {
        let model = context.model;
        dispatch!(context.level, simd => {
            for (group, pairs) in groups.iter_mut().zip(pairs) {
                let mut depth = u8::MAX;
                for (ends, &[a, b]) in group.ends.iter_mut().zip(pairs) {
                    // Rounding differs by which end is first, so the search must not choose.
                    let in_order = self.ids[a as usize] < self.ids[b as usize];
                    *ends = core::hint::select_unpredictable(in_order, [a, b], [b, a]);
                    depth = depth.min(self.depths[a as usize]).min(self.depths[b as usize]);
                }
                group.depth = depth;
            }
            let matters = |group: &&mut Group| u32::from(group.depth) < model.rules.sweeps;
            for group in groups.iter_mut().filter(matters) {
                let [x, y, old, new] = self.gather_places(simd, &group.ends);
                group.measure(model, [x, y], self.relative_velocities(simd, &group.ends));
                let hues = match model.law.tint_length() {
                    5 => self.gather_hues(simd, &group.ends, 5),
                    length => self.gather_hues(simd, &group.ends, length),
                };
                group.couple(model, [old * x.constant(0.5), new * x.constant(0.5)], &hues);
            }
            for group in groups.iter_mut().filter(matters) {
                group.shape(simd, model);
            }
        });
    }

    /// The offset from the first to the second ends, and the sums of their old and new batteries.
    #[inline(always)]
    fn gather_places<S: Simd>(&self, simd: S, ends: &Ends) -> [Wide<S>; 4] {
        let signs = f64x4::load_array(simd, [-1.0, -1.0, 1.0, 1.0]);
        let mut rows = [signs; GROUP];
        for (row, &[i, j]) in rows.iter_mut().zip(ends) {
            *row = self.places[j as usize].load(simd) + self.places[i as usize].load(simd) * signs;
        }
        to_columns(rows)
    }

    /// The old, the new and the slopes of [`HuePair`], as columns.
    #[inline(always)]
    fn gather_hues<S: Simd>(&self, simd: S, ends: &Ends, length: usize) -> [[Wide<S>; 4]; 3] {
        let [mut old, mut new, mut slopes] = [[f64x4::splat(simd, 0.0); GROUP]; 3];
        for (lane, &[i, j]) in ends.iter().enumerate() {
            let (i, j) = (i as usize * length, j as usize * length);
            let pair = HuePair::new(simd, &self.tints[i..i + length], &self.tints[j..j + length]);
            let [first, second] = pair.slopes;
            (old[lane], new[lane]) = (pair.old, pair.new);
            slopes[lane] = f64x4::load_array(simd, [first[1], second[1], first[3], second[3]]);
        }
        [to_columns(old), to_columns(new), to_columns(slopes)]
    }

    #[inline(always)]
    fn relative_velocities<S: Simd>(&self, simd: S, ends: &Ends) -> [Wide<S>; 2] {
        let mut rows = [f64x2::splat(simd, 0.0); GROUP];
        for (row, &[i, j]) in rows.iter_mut().zip(ends) {
            *row = f64x2::load_array_ref(simd, &self.means[j as usize])
                - f64x2::load_array_ref(simd, &self.means[i as usize]);
        }
        let [a, b, c, d, e, f, g, h] = rows;
        let (low, high) = (unpack(a.combine(c), b.combine(d)), unpack(e.combine(g), f.combine(h)));
        [Lanes(low.0.combine(high.0)), Lanes(low.1.combine(high.1))]
    }

    /// Adds the terms of a batch to their ends' sums, if they matter when `left` more sweeps follow.
    pub(super) fn sweep(&mut self, context: &Context<'_>, groups: &[Group], left: u8) {
        let (groups, model) = (groups.iter().filter(|group| group.depth <= left), context.model);
        dispatch!(context.level, simd => {
            let mut count = 0;
            for group in groups.clone() {
                let velocities = self.relative_velocities(simd, &group.ends);
                self.travels[count] = group.travel(simd, model, velocities);
                count += 1;
            }
            for Travel { bells, .. } in self.travels[..count].iter_mut().filter(|_| model.radial.has_well()) {
                *bells = [*load(simd, &bells[0]).exp().0, *load(simd, &bells[1]).exp().0];
            }
            for (group, travel) in groups.zip(&self.travels) {
                let [forces, first, second] = group.terms(simd, context, travel);
                let (forces, first, second) = (to_rows(forces), to_rows(first), to_rows(second));
                // The chase is the one force that is the same on both ends.
                let signs = f64x4::load_array(simd, [-1.0, -1.0, 1.0, 1.0]);
                let sums = &mut self.sums[..];
                for (lane, &[i, j]) in group.ends.iter().enumerate() {
                    sums[i as usize].add(forces[lane], first[lane]);
                    sums[j as usize].add(forces[lane] * signs, second[lane]);
                }
            }
        });
    }
}
