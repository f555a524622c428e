//! Where each cell's matter goes.

use alloc::vec::Vec;

use rotifer_math::Number;

use crate::TRACE;
use crate::grid::wrap;
use crate::step::Plan;

/// Sobel's filter is this along the slope's axis and smooths along the others. It gives eight times
/// the slope, in 2D as in 3D.
const SLOPE: [f32; 3] = [-1.0, 0.0, 1.0];
const SMOOTH: [f32; 3] = [1.0, 2.0, 1.0];

/// One thread's scratch space.
#[derive(Default)]
pub(super) struct Helm {
    /// In 3D, the affinity and the density round one plane: smoothed along z, and their slopes.
    planes: [[Vec<f32>; 2]; 2],
    rows: Vec<f32>,
}

impl Helm {
    /// Works out the `moves` of the layers from `first` on, from the affinity and the density.
    #[inline(always)]
    pub(super) fn steer(
        &mut self,
        plan: &Plan,
        cells: &[f32],
        fields: [&[f32]; 2],
        first: usize,
        moves: &mut [f32],
    ) {
        let ([width, height, depth], axes) = (plan.grid.sides, plan.grid.dimensions);
        let (flow, dt) = (&plan.rules.flow, plan.rules.dt as f32);
        let per_threshold = (1.0 / (flow.crowding * plan.grid.channels as f64)) as f32;
        let most = flow.reach as f64 - flow.spread;
        self.rows.resize(3 * width + 2, 0.0);
        let (crowded, rest) = self.rows.split_at_mut(width);
        let (downhill, line) = rest.split_at_mut(width);

        let first = if axes == 3 { first * height } else { first };
        for (row, moves) in (first..).zip(moves.chunks_mut(width * axes)) {
            let (y, z) = (row % height, row / height);
            if axes == 3 && y == 0 {
                for (field, [smooth, slope]) in fields.into_iter().zip(&mut self.planes) {
                    for (plane, taps) in [(smooth, SMOOTH), (slope, SLOPE)] {
                        plane.resize(width * height, 0.0);
                        blend(
                            around(field, z, depth, width * height),
                            taps.map(|tap| tap / 4.0),
                            plane,
                        );
                    }
                }
            }
            crowded.fill(1.0);
            for _ in 0..flow.exponent {
                for (crowded, cell) in crowded.iter_mut().zip(&cells[row * width..]) {
                    // The floors keep subnormal numbers out.
                    let share = Number::clamp_to(cell * per_threshold, TRACE.into(), 1.0);
                    *crowded = Number::max(*crowded * share, TRACE);
                }
            }
            for (axis, moves) in moves.chunks_mut(width).enumerate() {
                let [across, down] = [0, 1].map(|along| if along == axis { SLOPE } else { SMOOTH });
                for (field, out) in [&mut *moves, &mut *downhill].into_iter().enumerate() {
                    let plane =
                        if axes == 3 { &self.planes[field][axis / 2] } else { fields[field] };
                    blend(around(plane, y, height, width), down, &mut line[1..=width]);
                    (line[0], line[width + 1]) = (line[width], line[1]);
                    blend([line, &line[1..], &line[2..]], across, out);
                }
                for ((shift, crowded), downhill) in moves.iter_mut().zip(&*crowded).zip(&*downhill)
                {
                    let wanted = dt * ((1.0 - crowded) * *shift - crowded * downhill);
                    *shift =
                        if wanted.is_nan() { 0.0 } else { Number::clamp_to(wanted, -most, most) };
                }
            }
        }
    }
}

/// `values` from the part before number `at`, from that one and from the next, round a ring of
/// `count` parts of this `length`.
#[inline(always)]
fn around(values: &[f32], at: usize, count: usize, length: usize) -> [&[f32]; 3] {
    let from = |step| &values[wrap(at as isize + step, count) * length..];
    [from(-1), from(0), from(1)]
}

#[inline(always)]
fn blend([a, b, c]: [&[f32]; 3], taps: [f32; 3], out: &mut [f32]) {
    for (out, ((a, b), c)) in out.iter_mut().zip(a.iter().zip(b).zip(c)) {
        *out = taps[0] * a + taps[1] * b + taps[2] * c;
    }
}
