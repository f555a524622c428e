use alloc::vec::Vec;
use alloc::{format, vec};

use libm::{exp, floor, sqrt};

use crate::grid::{Grid, places};
use crate::{Core, Error, Kernel, Rules};

/// The most weights to work out for all kernels together, not counting mirror images.
const MAX_WEIGHTS: f64 = (1 << 25) as f64;

impl Core {
    fn height(self, u: f64) -> f64 {
        let arch = u * (1.0 - u);
        match self {
            Self::Polynomial => 256.0 * (arch * arch) * (arch * arch),
            Self::Exponential if u > 0.0 => exp(4.0 - 1.0 / arch),
            Self::Gaussian => exp(-(u - 0.5) * (u - 0.5) / (2.0 * 0.15 * 0.15)),
            Self::Step | Self::Life if (0.25..=0.75).contains(&u) => 1.0,
            Self::Life if u < 0.25 => 0.5,
            _ => 0.0,
        }
    }
}

impl Kernel {
    /// The kernel's height, before normalising, at `distance` times [`Rules::radius`] from its
    /// centre.
    pub fn height(&self, distance: f64) -> f64 {
        if distance >= self.extent() {
            return 0.0;
        }
        if self.core == Core::Bumps {
            let d = distance / self.scale;
            let bumps = self.rings.iter().zip(&self.centres).zip(&self.widths);
            let sum: f64 = bumps.map(|((b, a), w)| b * exp(-(d - a) * (d - a) / w)).sum();
            return sum / (1.0 + exp(10.0 * (d - 1.0)));
        }
        let rings = self.rings.len() as f64 * distance / self.scale;
        let ring = self.rings.get(rings as usize).or(self.rings.last());
        ring.map_or(0.0, |ring| ring * self.core.height(rings - floor(rings)))
    }

    /// The distance, in units of [`Rules::radius`], from which the height is 0.
    pub fn extent(&self) -> f64 {
        if self.core != Core::Bumps {
            return self.scale;
        }
        // Bumps have no edge: stop where each is below e⁻¹⁸ of its peak, too little for an f32.
        let ends = self.centres.iter().zip(&self.widths).map(|(a, w)| a + sqrt(18.0 * w));
        self.scale * ends.fold(0.0, f64::max).min(2.6)
    }
}

/// A kernel's weights on one world, which add up to 1. Where the kernel is wider than the world,
/// its weights wrap round and add up.
#[derive(Clone, Debug)]
pub struct Stencil {
    reach: [usize; 3],
    /// For offsets from 0 to `reach`. The rest are their mirror images.
    weights: Vec<f64>,
}

impl Stencil {
    /// The stencil of each kernel of valid `rules`.
    pub(crate) fn all(rules: &Rules, grid: &Grid) -> Result<Vec<Self>, Error> {
        let side = |kernel: &Kernel| libm::ceil(kernel.extent() * rules.radius);
        let count = |kernel| libm::pow(side(kernel), grid.dimensions as f64);
        let excess = rules.kernels.iter().map(count).sum::<f64>() / MAX_WEIGHTS;
        if excess > 1.0 {
            let most = floor(rules.radius / libm::pow(excess, 1.0 / grid.dimensions as f64));
            let allowed = format!("under {most} for these kernels in {}D", grid.dimensions);
            return Err(Error::invalid("rules.radius", rules.radius, allowed));
        }
        let stencil = |(index, kernel)| {
            Self::new(kernel, rules.radius, side(kernel) as usize, grid).ok_or_else(|| {
                let allowed = format!("large enough for rules.kernels[{index}] to cover a cell");
                Error::invalid("rules.radius", rules.radius, allowed)
            })
        };
        rules.kernels.iter().enumerate().map(stencil).collect()
    }

    fn new(kernel: &Kernel, radius: f64, side: usize, grid: &Grid) -> Option<Self> {
        let ends = [0, 1, 2].map(|axis| if axis < grid.dimensions { side } else { 1 });
        let reach = [0, 1, 2].map(|axis| (ends[axis] - 1).min(grid.sides[axis] / 2));
        let mut stencil = Self { reach, weights: vec![0.0; reach.iter().map(|r| r + 1).product()] };
        let images = |offset: [usize; 3]| f64::from(1 << offset.iter().filter(|&&d| d > 0).count());
        let mut total = 0.0;
        for offset in places(ends.map(|end| 0..end)) {
            let distance = sqrt(offset.iter().map(|d| (d * d) as f64).sum());
            let weight = kernel.height(distance / radius) * images(offset);
            let folded = [0, 1, 2].map(|axis| {
                let turned = offset[axis] % grid.sides[axis];
                turned.min(grid.sides[axis] - turned)
            });
            let index = stencil.index(folded);
            stencil.weights[index] += weight / images(folded);
            total += weight;
        }
        stencil.weights.iter_mut().for_each(|weight| *weight /= total);
        (total > 0.0).then_some(stencil)
    }

    fn index(&self, [x, y, z]: [usize; 3]) -> usize {
        (z * (self.reach[1] + 1) + y) * (self.reach[0] + 1) + x
    }

    /// The farthest offset along x, y and z.
    pub fn reach(&self) -> [usize; 3] {
        self.reach
    }

    /// Each offset whose weight is not 0, with that weight.
    pub fn taps(&self) -> impl Iterator<Item = ([isize; 3], f64)> {
        places(self.reach.map(|reach| -(reach as isize)..reach as isize + 1))
            .map(|offset| (offset, self.weights[self.index(offset.map(isize::unsigned_abs))]))
            .filter(|&(_, weight)| weight != 0.0)
    }
}
