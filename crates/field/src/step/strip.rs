//! One strip's whole step.

use alloc::vec::Vec;
use core::ops::Range;

use rotifer_math::simd::{Simd, dispatch};

use super::Context;
use super::columns::GROUP;
use super::group::Group;
use super::pairs::{BATCH, Members};
use super::sums::Sums;
use super::turn::Turn;
use crate::law::Quad;
use crate::ledger::Tally;
use crate::particle::{Body, add_scaled, dot};
use crate::stiffness::MAX_CORRECTION;
use crate::strips::Band;

/// One thread's scratch space.
#[derive(Debug, Default)]
#[repr(align(128))]
pub(super) struct Strip {
    band: Band,
    turns: Vec<Turn>,
    members: Members,
    groups: Vec<Group>,
    pub(super) tally: Tally,
    pub(super) unconverged: bool,
}

impl Strip {
    /// Fills `next` with the bodies that are now in `rows`, one step later.
    pub(super) fn step(&mut self, context: &Context<'_>, rows: Range<u32>, next: &mut [Body]) {
        self.band.find(context.strips, context.bodies, rows, context.reach);
        dispatch!(context.level, simd => self.plan(simd, context));

        // The last group is filled up with the two spare members, which are out of range.
        let spare = self.band.sources.len() as u32;
        let pairs = &mut self.band.search.pairs;
        pairs.resize(pairs.len().next_multiple_of(GROUP), [spare, spare + 1]);
        let count = pairs.len() / GROUP;
        if self.groups.len() < count {
            self.groups.resize(count, Group::default());
        }

        let sweeps = context.model.rules.sweeps as u8;
        for left in (0..sweeps).rev() {
            let pairs = self.band.search.pairs.as_chunks().0;
            for (groups, pairs) in self.groups[..count].chunks_mut(BATCH).zip(pairs.chunks(BATCH)) {
                if left == sweeps - 1 {
                    self.members.prepare(context, pairs, groups);
                }
                self.members.sweep(context, groups, left);
            }
            dispatch!(context.level, simd => self.respond(simd, context, left));
        }
        dispatch!(context.level, _ => self.settle(context, next));
    }

    #[inline(always)]
    fn plan<S: Simd>(&mut self, simd: S, context: &Context<'_>) {
        let (model, members) = (context.model, &mut self.members);
        members.resize(&self.band.depths, model.law.tint_length());
        self.turns.resize(members.sums.len(), Turn::default());
        self.turns[self.band.sources.len()..].fill(Turn::default());
        for (member, (&source, turn)) in self.band.sources.iter().zip(&mut self.turns).enumerate() {
            let body = &context.bodies[source as usize];
            *turn = Turn::plan(model, body, context.step);
            let [x, y] = body.position;
            members.places[member] = Quad([x, y, body.battery, turn.battery]);
            members.means[member] = body.predicted_velocity(model.rules.dt);
            members.ids[member] = body.id;
            members.hues[member] = [body.hue, turn.hue];
        }
        // A known length unrolls the loops of the usual law.
        match model.law.tint_length() {
            5 => members.tint(simd, &model.law, 5),
            length => members.tint(simd, &model.law, length),
        }
    }

    /// Ends a sweep, after which `left` more follow.
    #[inline(always)]
    fn respond<S: Simd>(&mut self, simd: S, context: &Context<'_>, left: u8) {
        let Members { sums, means, depths, .. } = &mut self.members;
        let limit = MAX_CORRECTION / context.model.rules.dt;
        let mut converged = true;
        let given = self.turns.as_chunks_mut().0.iter_mut().zip(sums.as_chunks_mut().0);
        let members =
            means.as_chunks_mut::<GROUP>().0.iter_mut().zip(depths.as_chunks::<GROUP>().0);
        for ((turns, sums), (means, depths)) in given.zip(members) {
            let [x, y] = Turn::respond(simd, context.model, turns, sums);
            for lane in 0..GROUP {
                let refined = [x.0[lane], y.0[lane]];
                if left > 0 {
                    sums[lane] = Sums::default();
                } else {
                    let correction = add_scaled(refined, -1.0, means[lane]);
                    converged &=
                        (depths[lane] > 0) | (dot(correction, correction) <= limit * limit);
                }
                means[lane] = refined;
            }
        }
        self.unconverged |= !converged;
    }

    /// Writes the strip's own bodies in the order of the search, which keeps neighbours together.
    #[inline(always)]
    fn settle(&mut self, context: &Context<'_>, next: &mut [Body]) {
        let Members { sums, means, depths, .. } = &self.members;
        let own = self
            .band
            .search
            .order()
            .iter()
            .map(|&member| member as usize)
            .filter(|&m| depths[m] == 0);
        let mut tally = self.tally;
        for (next, member) in next.iter_mut().zip(own) {
            let body = &context.bodies[self.band.sources[member] as usize];
            *next = self.turns[member].settle(
                context.model,
                body,
                &sums[member],
                means[member],
                &mut tally,
            );
        }
        self.tally = tally;
    }
}
