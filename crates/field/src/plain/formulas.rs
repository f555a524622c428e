//! The model's formulas as they read, sharing no code with the engine's.

use alloc::vec;
use alloc::vec::Vec;
use core::f64::consts::TAU;

use crate::model::draw;
use crate::particle::wrap;
use crate::{Law, Profile, Rules};

const NODES: usize = 128;

impl Rules {
    /// The bond and the chase of one hue towards another, in radians, for plotting.
    pub fn hue_law(&self) -> impl Fn(f64, f64) -> (f64, f64) + use<> {
        let formulas = Formulas::new(self);
        move |a, b| formulas.law(&Hue::new(wrap(a, TAU)), &Hue::new(wrap(b, TAU)))
    }
}

/// A hue, with the nodes round it, their weights and those weights' derivatives.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hue {
    angle: f64,
    nodes: [usize; 4],
    weights: [f64; 4],
    slopes: [f64; 4],
}

impl Hue {
    pub(super) fn new(angle: f64) -> Self {
        let place = angle * NODES as f64 / TAU;
        let cell = place as usize;
        let t = place - cell as f64;
        let m = 1.0 - t;
        let inner = |t: f64| (3.0 * t * t * t - 6.0 * t * t + 4.0) / 6.0;
        let slopes = [-m * m / 2.0, 1.5 * t * t - 2.0 * t, 2.0 * m - 1.5 * m * m, t * t / 2.0];
        Self {
            angle,
            nodes: [NODES - 1, 0, 1, 2].map(|shift| (cell + shift) % NODES),
            weights: [m * m * m / 6.0, inner(t), inner(m), t * t * t / 6.0],
            slopes: slopes.map(|slope| slope * NODES as f64 / TAU),
        }
    }
}

#[derive(Debug)]
pub(super) struct Formulas {
    pub(super) rules: Rules,
    /// The nodes of the bond and of the chase.
    table: Vec<[[f64; 2]; NODES]>,
}

impl Formulas {
    pub(super) fn new(rules: &Rules) -> Self {
        let (modes, mut visit) = (rules.modes as i32, 0);
        let mut raw = vec![[0.0; NODES]; NODES];
        for (p, q) in (0..=modes).flat_map(|p| (-modes..=modes).map(move |q| (p, q))) {
            if p == 0 && q <= 0 {
                continue;
            }
            let (height, phase) =
                (draw(rules.table_key, 2 * visit), draw(rules.table_key, 2 * visit + 1));
            for (k, row) in (0..).zip(&mut raw) {
                for (l, node) in (0..).zip(row) {
                    *node +=
                        height * libm::cos(TAU * (f64::from(p * k + q * l) / NODES as f64 + phase));
                }
            }
            visit += 1;
        }
        let row =
            |k: usize| core::array::from_fn(|l| [raw[k][l] + raw[l][k], raw[k][l] - raw[l][k]]);
        let mut table: Vec<[[f64; 2]; NODES]> = (0..NODES).map(row).collect();
        for part in 0..2 {
            let largest = table.iter().flatten().map(|node| node[part].abs()).fold(0.0, f64::max);
            table.iter_mut().flatten().for_each(|node| node[part] /= largest);
        }
        Self { rules: rules.clone(), table }
    }

    #[inline]
    fn spline(&self, a: &Hue, row_weights: &[f64; 4], b: &Hue) -> [f64; 2] {
        let mut sum = [0.0; 2];
        for (&k, row_weight) in a.nodes.iter().zip(row_weights) {
            let mut row = [0.0; 2];
            for (&l, weight) in b.nodes.iter().zip(b.weights) {
                let node = self.table[k][l % NODES];
                row = [row[0] + weight * node[0], row[1] + weight * node[1]];
            }
            sum = [sum[0] + row_weight * row[0], sum[1] + row_weight * row[1]];
        }
        sum
    }

    /// The bond and the chase of hue `a` towards hue `b`.
    #[inline]
    pub(super) fn law(&self, a: &Hue, b: &Hue) -> (f64, f64) {
        let [bond, chase] = match self.rules.law {
            Law::Cosine => [libm::cos(b.angle - a.angle), libm::sin(b.angle - a.angle)],
            Law::Table => self.spline(a, &a.weights, b),
        };
        (
            self.rules.bond_mean + self.rules.bond_amplitude * bond,
            self.rules.chase_amplitude * chase,
        )
    }

    /// Their derivatives by `a`.
    #[inline]
    pub(super) fn law_slopes(&self, a: &Hue, b: &Hue) -> (f64, f64) {
        let [bond, chase] = match self.rules.law {
            Law::Cosine => [libm::sin(b.angle - a.angle), -libm::cos(b.angle - a.angle)],
            Law::Table => self.spline(a, &a.slopes, b),
        };
        (self.rules.bond_amplitude * bond, self.rules.chase_amplitude * chase)
    }

    pub(super) fn store(&self, chase: f64) -> f64 {
        match self.rules.softening {
            0.0 => chase * chase,
            softening => libm::hypot(chase, softening) - softening,
        }
    }

    pub(super) fn store_slope(&self, chase: f64) -> f64 {
        match self.rules.softening {
            0.0 => 2.0 * chase,
            softening => chase / libm::hypot(chase, softening),
        }
    }

    /// The core's energy and its derivative.
    #[inline]
    pub(super) fn core(&self, r: f64) -> (f64, f64) {
        let (overlap, stiffness) = (self.rules.core_radius - r, self.rules.core_stiffness);
        if overlap > 0.0 {
            (0.5 * stiffness * overlap * overlap, -stiffness * overlap)
        } else {
            (0.0, 0.0)
        }
    }

    /// The store's envelope, its derivative and the envelope of chase and friction.
    #[inline]
    pub(super) fn envelopes(&self, r: f64) -> (f64, f64, f64) {
        let Rules { core_radius, well_depth, well_width, profile, .. } = self.rules;
        if r >= 1.0 {
            return (0.0, 0.0, 0.0);
        }
        let (beyond, variance, taper) = (r - core_radius, well_width * well_width, 1.0 - r * r);
        let exponent = -beyond * beyond / (2.0 * variance);
        let bell = well_depth
            * cfg_select! { feature = "std" => exponent.exp(), _ => libm::exp(exponent) };
        let well = bell * taper * taper;
        let well_slope = -well * beyond / variance - 4.0 * r * bell * taper;
        let a = (1.0 - core_radius) / 2.0;
        let (height, area) = match profile {
            Profile::Gaussian => (0.0, 0.0),
            Profile::Triangle if beyond <= 0.0 => (0.0, a),
            Profile::Triangle if beyond < a => (beyond / a, a - beyond * beyond / (2.0 * a)),
            Profile::Triangle => ((1.0 - r) / a, (1.0 - r) * (1.0 - r) / (2.0 * a)),
        };
        (area + well, well_slope - height, height + well)
    }
}
