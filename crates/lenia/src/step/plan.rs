//! What is worked out once for a set of rules and a world's size, and shared by a world's clones.

use alloc::sync::Arc;
use alloc::vec::Vec;

use rotifer_math::simd::Level;

use super::pass::Pass;
use super::scheme::{Method, Scheme};
use super::wide::WIDTH;
use crate::grid::Grid;
use crate::growth::Response;
use crate::{Error, Growths, Rules, Update};

/// The kernels that grow one channel: each one's index and source.
pub(super) type Senses = Vec<(usize, usize)>;

pub(crate) struct Plan {
    pub(crate) grid: Grid,
    pub(crate) rules: Rules,
    pub(crate) growths: Growths,
    pub(super) level: Level,
    /// The method that was asked for, if any.
    pub(crate) forced: Option<Method>,
    pub(crate) scheme: Arc<Scheme>,
    pub(crate) responses: Vec<Response>,
    pub(super) senses: Vec<Senses>,
    /// How many kernels read each channel.
    pub(super) readers: Vec<usize>,
    /// Whether a cell with no matter in reach stays empty, so that it can be skipped.
    pub(super) void_is_stable: bool,
}

impl Plan {
    /// What still holds of an `earlier` plan is kept.
    pub(crate) fn new(
        size: &[usize],
        rules: Rules,
        growths: &Growths,
        forced: Option<Method>,
        earlier: Option<&Self>,
    ) -> Result<Self, Error> {
        rules.validate(growths)?;
        let grid = Grid::new("world.size", size, rules.channels)?;
        let level = earlier.map_or_else(rotifer_math::default_level, |plan| plan.level);
        let scheme = match earlier {
            Some(plan)
                if (plan.grid, plan.forced) == (grid, forced) && plan.rules.senses_like(&rules) =>
            {
                plan.scheme.clone()
            }
            _ => Arc::new(Scheme::new(&grid, &rules, level, forced)?),
        };
        let kernels = || rules.kernels.iter().enumerate();
        let responses = kernels().map(|(index, _)| growths.response(&rules, index));
        let responses = responses.collect::<Result<Vec<_>, _>>()?;
        let senses = |channel| {
            let kernels = kernels().filter(|(_, k)| k.target == channel && k.weight > 0.0);
            kernels.map(|(index, kernel)| (index, kernel.source)).collect()
        };
        let senses: Vec<Senses> = (0..rules.channels).map(senses).collect();
        let readers = |channel| senses.iter().flatten().filter(|sense| sense.1 == channel).count();
        let readers = (0..rules.channels).map(readers).collect();

        let growth_in_void = |senses: &Senses| {
            let mut total = [0.0];
            for &(kernel, _) in senses {
                let (potentials, rows) = (&[0.0; WIDTH], &mut [&mut total[..]]);
                let pass = Pass { potentials, pitch: 0, rows, adds: true, advance: None };
                responses[kernel].apply(level, pass);
            }
            total[0]
        };
        let void_is_stable = rules.update != Update::Flow
            && senses.iter().all(|senses| growth_in_void(senses) <= 0.0);
        let growths = growths.clone();
        Ok(Self {
            grid,
            rules,
            growths,
            level,
            forced,
            scheme,
            responses,
            senses,
            readers,
            void_is_stable,
        })
    }

    /// The same rules in a dish of this `size`.
    pub(super) fn resized(&self, size: &[usize]) -> Self {
        let plan = Self::new(size, self.rules.clone(), &self.growths, self.forced, Some(self));
        plan.expect("the rules are valid, and a dish is small")
    }
}
