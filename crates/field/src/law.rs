//! The hue laws, as bilinear forms.
//!
//! The table is a sum of plane waves and its B-spline is a tensor product, so the spline of the table
//! is a small matrix between the splines of the *waves* 1, cos h, sin h, cos 2h, … of each hue. The
//! cosine law is such a matrix too. A particle's waves are worked out once, and a pair then costs a few
//! multiplications and no look-up.

use alloc::vec;
use alloc::vec::Vec;
use core::f64::consts::TAU;

use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{dispatch, f64x2, f64x4};
use rotifer_math::sin_cos;

use crate::model::draw;
use crate::{Law, Rules};

const NODES: usize = 128;
const NODES_PER_RADIAN: f64 = NODES as f64 / TAU;

/// Four numbers that fill a vector, aligned so that they lie in one cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(crate) struct Quad(pub(crate) [f64; 4]);

impl Quad {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> f64x4<S> {
        f64x4::load_array_ref(simd, &self.0)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct HueLaw {
    modes: usize,
    /// For each pair of waves: chase, chase, bond, bond.
    pub(crate) matrix: Vec<Quad>,
    /// For each harmonic and cell, the cubics of its cosine and sine. Empty under the cosine law.
    cubics: Vec<[[[f64; 2]; 4]; NODES]>,
}

/// The law between two particles whose hues move from old to new. Each vector holds the chase towards
/// the other's old and new hue, then the bond with its old and new hue.
pub(crate) struct HuePair<S: Simd> {
    /// From the first particle's old hue.
    pub(crate) old: f64x4<S>,
    /// From the first particle's new hue.
    pub(crate) new: f64x4<S>,
    /// For each particle, the derivative by its own new hue, as it sees the other.
    pub(crate) slopes: [f64x4<S>; 2],
}

impl HueLaw {
    pub(crate) fn new(rules: &Rules) -> Self {
        let (modes, [bond, chase], cubics) = match rules.law {
            Law::Cosine => {
                let cosine = vec![0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];
                let sine = vec![0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, -1.0, 0.0];
                (1, [cosine, sine], Vec::new())
            }
            Law::Table => {
                let modes = rules.modes as usize;
                let table = random_table(rules.table_key, modes);
                let parts = [1.0, -1.0].map(|sign| normalised_part(&table, modes, sign));
                (modes, parts, (1..=modes).map(cubics).collect())
            }
        };
        let entries = bond.iter().zip(chase).enumerate().map(|(index, (bond, chase))| {
            let mean = if index == 0 { rules.bond_mean } else { 0.0 };
            let (bond, chase) = (mean + rules.bond_amplitude * bond, rules.chase_amplitude * chase);
            Quad([chase, chase, bond, bond])
        });
        Self { modes, matrix: entries.collect(), cubics }
    }

    /// The length of a particle's *tint*: the matrix times its waves, then its waves but the first.
    #[inline(always)]
    pub(crate) fn tint_length(&self) -> usize {
        4 * self.modes + 1
    }

    /// Fills in the tint of a particle whose hue moves from `old` to `new`.
    #[inline(always)]
    pub(crate) fn tint<S: Simd>(&self, simd: S, [old, new]: [f64; 2], tint: &mut [Quad]) {
        let modes = tint.len() / 4;
        let (rows, waves) = tint.split_at_mut(2 * modes + 1);
        for mode in 0..modes {
            let ((old, _), (new, slope)) = (self.wave(simd, mode, old), self.wave(simd, mode, new));
            let (cosines, sines) = old.interleave(new);
            cosines.combine(slope).store_array(&mut waves[2 * mode].0);
            sines.combine(slope.reverse()).store_array(&mut waves[2 * mode + 1].0);
        }
        let width = rows.len();
        let matrix = &self.matrix[..width * width];
        for (index, row) in rows.iter_mut().enumerate() {
            let mut sum = matrix[index * width].load(simd);
            for (column, wave) in waves.iter().enumerate() {
                let values = f64x2::from_slice(simd, &wave.0[..2]);
                sum += matrix[index * width + column + 1].load(simd) * values.combine(values);
            }
            sum.store_array(&mut row.0);
        }
    }

    /// The value and the slope of each wave but the first.
    pub(crate) fn waves(&self, hue: f64) -> Vec<[f64; 2]> {
        let harmonic = |mode| {
            dispatch!(rotifer_math::default_level(), simd => {
                let (values, slopes) = self.wave(simd, mode, hue);
                [0, 1].map(|wave| [values[wave], slopes[wave]])
            })
        };
        (0..self.modes).flat_map(harmonic).collect()
    }

    /// The cosine and sine of one harmonic, and their derivatives.
    #[inline(always)]
    fn wave<S: Simd>(&self, simd: S, mode: usize, hue: f64) -> (f64x2<S>, f64x2<S>) {
        let Some(cubics) = self.cubics.get(mode) else {
            let (sin, cos) = sin_cos(hue);
            return (f64x2::load_array(simd, [cos, sin]), f64x2::load_array(simd, [-sin, cos]));
        };
        let place = hue * NODES_PER_RADIAN;
        let cell = place as u32;
        let t = f64x2::splat(simd, place - f64::from(cell));
        let [constant, linear, square, cube] = cubics[cell as usize % NODES];
        let cube = f64x2::load_array(simd, cube) * t;
        let square = cube + f64x2::load_array(simd, square);
        let linear = square * t + f64x2::load_array(simd, linear);
        let value = linear * t + f64x2::load_array(simd, constant);
        (value, ((cube + square) * t + linear) * NODES_PER_RADIAN)
    }
}

impl<S: Simd> HuePair<S> {
    #[inline(always)]
    pub(crate) fn new(simd: S, first: &[Quad], second: &[Quad]) -> Self {
        let (count, zero) = (first.len() / 2, f64x4::splat(simd, 0.0));
        let level = second[0].load(simd);
        let mut pair = Self { old: level, new: level, slopes: [zero; 2] };
        for wave in 1..=count {
            let (row, [old, new, slope, _]) = (second[wave].load(simd), first[count + wave].0);
            pair.old += row * old;
            pair.new += row * new;
            let slopes = [row * slope, first[wave].load(simd) * second[count + wave].0[2]];
            pair.slopes = match wave {
                1 => slopes,
                _ => [pair.slopes[0] + slopes[0], pair.slopes[1] + slopes[1]],
            };
        }
        pair
    }
}

/// The value of a wave at a node.
fn node(wave: usize, node: usize) -> f64 {
    let (sin, cos) = sin_cos((wave.div_ceil(2) * node % NODES) as f64 / NODES_PER_RADIAN);
    if wave == 0 || wave % 2 == 1 { cos } else { sin }
}

/// The uniform cubic B-spline of one harmonic, in powers of the place within each cell.
fn cubics(harmonic: usize) -> [[[f64; 2]; 4]; NODES] {
    core::array::from_fn(|cell| {
        let [cos, sin] = [2 * harmonic - 1, 2 * harmonic].map(|wave| {
            let [a, b, c, d] = [NODES - 1, 0, 1, 2].map(|shift| node(wave, cell + shift));
            [a + 4.0 * b + c, 3.0 * (c - a), 3.0 * (a - 2.0 * b + c), d - a + 3.0 * (b - c)]
        });
        core::array::from_fn(|power| [cos[power] / 6.0, sin[power] / 6.0])
    })
}

/// A sum of plane waves of random height and phase, as a matrix between the waves of two hues.
fn random_table(key: u64, modes: usize) -> Vec<f64> {
    let (width, modes) = (2 * modes + 1, modes as isize);
    let mut table = vec![0.0; width * width];
    let visits = (0..=modes).flat_map(|p| (-modes..=modes).map(move |q| (p, q)));
    for (visit, (p, q)) in (0..).zip(visits.filter(|&(p, q)| p > 0 || q > 0)) {
        let height = draw(key, 2 * visit);
        let (sin, cos) = sin_cos(TAU * draw(key, 2 * visit + 1));
        // The sine of harmonic 0 has the sign 0, so it adds nothing to wave 0.
        let [(cos_p, sin_p, sign_p), (cos_q, sin_q, sign_q)] = [p, q].map(|harmonic| {
            let sine = 2 * harmonic.unsigned_abs();
            (sine.saturating_sub(1), sine, harmonic.signum() as f64)
        });
        table[cos_p * width + cos_q] += height * cos;
        table[sin_p * width + sin_q] -= height * cos * sign_p * sign_q;
        table[sin_p * width + cos_q] -= height * sin * sign_p;
        table[cos_p * width + sin_q] -= height * sin * sign_q;
    }
    table
}

/// The table plus `sign` times its transpose, scaled so that its largest node has magnitude 1.
fn normalised_part(table: &[f64], modes: usize, sign: f64) -> Vec<f64> {
    let width = 2 * modes + 1;
    let entry = |index: usize| table[index] + sign * table[index % width * width + index / width];
    let part: Vec<f64> = (0..table.len()).map(entry).collect();
    let nodes: Vec<f64> = (0..NODES * width).map(|at| node(at % width, at / width)).collect();
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let mut largest = f64::MIN_POSITIVE;
    for second in nodes.chunks(width) {
        let column: Vec<f64> = part.chunks(width).map(|row| dot(row, second)).collect();
        largest =
            nodes.chunks(width).fold(largest, |most, first| most.max(dot(first, &column).abs()));
    }
    part.into_iter().map(|entry| entry / largest).collect()
}
