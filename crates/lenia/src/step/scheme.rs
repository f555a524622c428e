//! The part of a plan that rests on the kernels' shapes alone, and so outlasts most edits.

use alloc::vec::Vec;

use rotifer_math::simd::Level;

use super::cost::Estimate;
use super::direct::Direct;
use super::islands::Chart;
use super::spectral::Spectral;
use super::tiling::Tiling;
use crate::grid::Grid;
use crate::{Error, Rules, Stencil};

/// The most numbers in the spectra or taps of all kernels, and in the windows of all channels.
const MAX_PLANNED: usize = 1 << 30;

/// How potentials are worked out. Both ways are exact but for rounding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// A weighted sum over the neighbourhood: quickest for radii of a few cells.
    Direct,
    /// Fourier transforms of overlapping tiles, or of the whole world.
    Fourier,
}

pub(super) enum Convolver {
    Direct(Direct),
    Spectral(Spectral),
}

/// How the potentials of a world are worked out.
pub(crate) struct Scheme {
    pub(crate) stencils: Vec<Stencil>,
    pub(super) tiling: Tiling,
    pub(super) convolver: Convolver,
    /// For a world that is large enough to have islands.
    pub(super) chart: Option<Chart>,
}

impl Scheme {
    pub(super) fn new(
        grid: &Grid,
        rules: &Rules,
        level: Level,
        forced: Option<Method>,
    ) -> Result<Self, Error> {
        let stencils = Stencil::all(rules, grid)?;
        let reach = [0, 1, 2].map(|axis| stencils.iter().fold(0, |r, s| s.reach()[axis].max(r)));
        let taps: usize = stencils.iter().map(|stencil| stencil.taps().count()).sum();
        let direct = Estimate::direct(grid, reach, taps as f64 / stencils.len() as f64);
        let fourier = Estimate::spectral(grid, reach);
        let cheaper = if direct.cost <= fourier.cost { Method::Direct } else { Method::Fourier };
        let method = forced.unwrap_or(cheaper);
        let tiling = if method == Method::Direct { direct.tiling } else { fourier.tiling };
        if tiling.length().saturating_mul(stencils.len() / 2 + grid.channels + 2) > MAX_PLANNED {
            let allowed = "smaller: with these kernels in this world it needs over 4 GiB of tables";
            return Err(Error::invalid("rules.radius", rules.radius, allowed));
        }
        let convolver = match method {
            Method::Direct => Convolver::Direct(Direct::new(&tiling, &stencils)),
            Method::Fourier => {
                Convolver::Spectral(Spectral::new(level, tiling.window(), &stencils))
            }
        };
        Ok(Self { stencils, tiling, convolver, chart: Chart::new(*grid, reach, method) })
    }

    pub(crate) fn method(&self) -> Method {
        match self.convolver {
            Convolver::Direct(_) => Method::Direct,
            Convolver::Spectral(_) => Method::Fourier,
        }
    }
}
