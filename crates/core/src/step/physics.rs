use alloc::vec::Vec;

use crate::{AnyLaw, Arena, Error, Laws, Rounding, Rules};

/// Four numbers of the table of pairs: what one 128-bit load takes.
pub(super) type Quad = [f32; 4];

/// Checked rules, with what can be worked out once for all steps.
#[derive(Debug)]
pub(crate) struct Physics {
    pub(crate) arena: Arena,
    pub(crate) rules: Rules,
    pub(crate) law: AnyLaw,
    /// The law's parameters.
    pub(crate) values: Vec<f32>,
    /// The largest radius.
    pub(super) reach: f32,
    pub(super) kept_per_step: f32,
    pub(super) rounding: Rounding,
    /// Whether the radius or beta differs between pairs.
    pub(super) per_pair: bool,
    /// A row for each species. For each other species it holds what this one feels and then what it
    /// causes: two attractions or, if `per_pair`, two whole pairs.
    table: Vec<Quad>,
    pub(super) quads_per_row: usize,
}

impl Physics {
    pub(crate) fn new(arena: Arena, rules: Rules, laws: &Laws) -> Result<Self, Error> {
        rules.check()?;
        let reach = rules.radius.largest();
        arena.check(reach)?;
        let law = laws.find(&rules.law)?.clone();
        let values = law.values(&rules.parameters)?;

        let per_pair = rules.radius.varies() || rules.beta.varies();
        let mut table = Vec::new();
        for own in 0..rules.species() {
            for (feeler, cause) in
                (0..rules.species()).flat_map(|other| [(own, other), (other, own)])
            {
                if !per_pair {
                    table.push(rules.matrix[(feeler, cause)]);
                } else {
                    table.extend(rules.pair::<f32>(feeler, cause).to_array());
                }
            }
            table.resize(table.len().next_multiple_of(4), 0.0);
        }
        let table = table.as_chunks().0.to_vec();
        let quads_per_row = table.len() / rules.species();
        let kept_per_step = rules.kept_per_step() as f32;
        let rounding = Rounding::new(&arena, &rules);
        Ok(Self {
            arena,
            rules,
            law,
            values,
            reach,
            kept_per_step,
            rounding,
            per_pair,
            table,
            quads_per_row,
        })
    }

    #[inline(always)]
    pub(super) fn row(&self, species: u8) -> &[Quad] {
        &self.table[usize::from(species) * self.quads_per_row..][..self.quads_per_row]
    }
}
