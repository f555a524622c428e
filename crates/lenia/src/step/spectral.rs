//! Convolution of one window by Fourier transform, in three passes that threads can share.
//!
//! 1. Each *panel*, some strips of one layer, is transformed along y.
//! 2. Each *group* of eight y frequencies is transformed along x and z, multiplied by the kernel's
//!    spectrum, and transformed back.
//! 3. Each panel is transformed back along y.
//!
//! Every number goes through the same operations however wide the panels are.

use alloc::vec;
use alloc::vec::Vec;
use core::mem::take;
use core::ops::Range;

use rotifer_math::simd::prelude::*;
use rotifer_math::simd::{Level, dispatch, f32x8};
use rotifer_math::threads;

use super::buffer::{Buffer, batches, batches_mut, recycle};
use super::fft::{Batch, Complex, Fft};
use super::strip::{Group, STRIP, merge, separate};
use super::tiling::pitch;
use crate::Stencil;
use crate::grid::{Grid, places};

pub(super) struct Spectral {
    level: Level,
    ffts: [Fft; 3],
    sides: [usize; 3],
    /// Batches from one z to the next in a group: odd, so that they spread over the cache.
    line: usize,
    /// Spare lanes name the row after the last, which is empty.
    groups: Vec<Group>,
    /// In a window of even height, the lowest and the highest y frequency are both real, and share
    /// the first lane. Then these are the places in a group of each frequency and of its negative.
    mirrors: Vec<[usize; 2]>,
    kernels: Vec<Factors>,
}

/// A kernel's spectrum, which is real because kernels are symmetric.
struct Factors {
    lanes: Vec<[f32; 8]>,
    /// For each of the mirrors, half the sum and half the difference of the shared lane's factors.
    shared: Vec<[f32; 2]>,
}

/// The threads that share one window, and their scratch space.
#[derive(Default)]
pub(super) struct Crew {
    /// Each thread's panel.
    pub(super) hands: Vec<Buffer>,
    /// The most columns in a panel: a multiple of a strip.
    pub(super) panel_width: usize,
    /// Always empty between passes, and kept for its allocation.
    pieces: Vec<&'static mut [f32]>,
}

impl Spectral {
    pub(super) fn new(level: Level, sides: [usize; 3], stencils: &[Stencil]) -> Self {
        let ([width, height, depth], ffts) = (sides, sides.map(Fft::new));
        let line = width.next_multiple_of(STRIP) + 1;
        let rows = |frequency| match frequency {
            0 if height.is_multiple_of(2) => [0, ffts[1].slots(height / 2)[0]],
            _ if 2 * frequency < height => ffts[1].slots(frequency),
            _ => [height; 2],
        };
        let group = |group| core::array::from_fn(|lane| rows(group * 8 + lane));
        let groups = (0..height.div_ceil(16)).map(group).collect();
        let xs: Vec<_> = (0..width).map(|x| ffts[0].slots(x)).collect();
        let mirrors = (0..depth).filter(|_| height.is_multiple_of(2)).flat_map(|z| {
            let z = ffts[2].slots(z);
            xs.iter().map(move |x| [0, 1].map(|sign| z[sign] * line + x[sign]))
        });
        let mut mirrors: Vec<_> = mirrors.filter(|[plus, minus]| plus <= minus).collect();
        mirrors.sort_unstable();

        let mut plan = Self { level, ffts, sides, line, groups, mirrors, kernels: Vec::new() };
        let mut crew =
            Crew { hands: vec![Buffer::default()], panel_width: line - 1, pieces: vec![] };
        let mut spectrum = Buffer::default();
        for stencil in stencils {
            let factors = plan.factors(stencil, &mut crew, spectrum.get(plan.length()));
            plan.kernels.push(factors);
        }
        plan
    }

    fn factors(&self, stencil: &Stencil, crew: &mut Crew, spectrum: &mut [f32]) -> Factors {
        let grid = Grid { sides: self.sides, dimensions: 3, channels: 1 };
        let mut window = vec![0.0; grid.cells()];
        for (offset, weight) in stencil.taps() {
            window[grid.wrapped_index(0, offset)] += weight as f32;
        }
        self.read(crew, spectrum, &|(z, xs), (panel, pitch)| {
            for (y, row) in panel.chunks_mut(pitch).enumerate() {
                let cells = &window[grid.index(0, [xs.start, y, z])..][..xs.len()];
                row[..xs.len()].copy_from_slice(cells);
            }
        });
        self.complete(crew, spectrum);

        // Telling columns apart doubles the spectra of both the kernel and the cells.
        let scale = |value: f32| (f64::from(value) * 0.25 / grid.cells() as f64) as f32;
        let spectrum = batches(spectrum);
        let mut lanes: Vec<_> = spectrum.iter().map(|batch| batch[0].map(scale)).collect();
        let shared = self.mirrors.iter().map(|&[plus, minus]| {
            // The multiplication leaves this lane as it is, but for the doubling that sharing brings.
            (lanes[plus][0], lanes[minus][0]) = (0.5, 0.5);
            let [lowest, highest] = spectrum[plus].map(|part| scale(part[0]));
            [0.5 * (lowest + highest), 0.5 * (lowest - highest)]
        });
        let shared = shared.collect();
        Factors { lanes, shared }
    }

    fn group_length(&self) -> usize {
        self.line * self.sides[2] * 16
    }

    /// Numbers in a spectrum.
    pub(super) fn length(&self) -> usize {
        self.groups.len() * self.group_length()
    }

    /// The first pass. `gather` fills a panel with the layer `z` of some columns, at a pitch.
    pub(super) fn read(&self, crew: &mut Crew, spectrum: &mut [f32], gather: &Gather) {
        let ([width, height, depth], groups) = (self.sides, self.groups.len());
        let (panel_width, panels) = (crew.panel_width, width.div_ceil(crew.panel_width));
        let mut pieces = recycle(take(&mut crew.pieces));
        pieces.resize_with(depth * panels * groups, Default::default);
        for (group, lines) in spectrum.chunks_mut(self.group_length()).enumerate() {
            let lines = lines.chunks_mut(16 * self.line);
            let own =
                lines.flat_map(|line| line[..16 * (self.line - 1)].chunks_mut(16 * panel_width));
            own.enumerate().for_each(|(panel, piece)| pieces[panel * groups + group] = piece);
        }
        let jobs = places([0..panels, 0..depth, 0..1]).zip(pieces.chunks_mut(groups));
        threads::share_with(&mut crew.hands, jobs, |hand, ([panel, z, _], pieces)| {
            let xs = panel * panel_width..width.min((panel + 1) * panel_width);
            let pitch = pitch(xs.len());
            let panel = hand.get((height + 1) * pitch);
            // Columns share their rounding errors, so the ones that fill up a strip must be empty.
            if !xs.len().is_multiple_of(STRIP) {
                let last = xs.len() / STRIP * STRIP;
                panel.chunks_mut(pitch).for_each(|row| row[last..][..STRIP].fill(0.0));
            }
            let (rows, spare) = panel.split_at_mut(height * pitch);
            spare.fill(0.0);
            gather((z, xs), (rows, pitch));
            self.read_panel(batches_mut(panel), pitch / STRIP, pieces);
        });
        crew.pieces = recycle(pieces);
    }

    fn read_panel(&self, panel: &mut [Batch], pitch: usize, pieces: &mut [&mut [f32]]) {
        for index in 0..pieces[0].len() / (16 * STRIP) {
            let strip = &mut panel[index..];
            self.ffts[1].forward(self.level, strip, pitch);
            dispatch!(self.level, simd => {
                if !self.mirrors.is_empty() {
                    share_lane(simd, strip, self.groups[0][0][1] * pitch);
                }
                for (rows, piece) in self.groups.iter().zip(pieces.iter_mut()) {
                    let columns = &mut batches_mut(piece).as_chunks_mut().0[index];
                    separate(simd, strip, pitch, rows, columns);
                }
            });
        }
    }

    /// The forward half of the second pass, for a spectrum that several kernels need.
    pub(super) fn complete(&self, crew: &Crew, spectrum: &mut [f32]) {
        threads::share(crew.hands.len(), spectrum.chunks_mut(self.group_length()), |group| {
            self.forward(batches_mut(group));
        });
    }

    /// The second pass, for the first `layers` only. It starts from a `complete` spectrum, or with
    /// none from the first pass's result in `products`.
    pub(super) fn convolve(
        &self,
        crew: &Crew,
        kernel: usize,
        complete: Option<&[f32]>,
        products: &mut [f32],
        layers: usize,
    ) {
        let (Factors { lanes, shared }, length) = (&self.kernels[kernel], self.group_length());
        let jobs = products.chunks_mut(length).enumerate();
        threads::share(crew.hands.len(), jobs, |(index, group)| {
            let (group, factors) = (batches_mut(group), &lanes[index * length / 16..]);
            let source = complete.map(|spectrum| batches(&spectrum[index * length..]));
            if source.is_none() {
                self.forward(group);
            }
            dispatch!(self.level, simd => multiply(simd, source, factors, group));
            if index == 0 {
                multiply_shared_lane(group, &self.mirrors, shared);
            }
            self.along_z(group, Fft::inverse);
            for line in group.chunks_mut(self.line).take(layers) {
                self.ffts[0].inverse(self.level, line, 1);
            }
        });
    }

    /// The third pass: the potentials of some columns of the layer `z`, and their pitch.
    pub(super) fn potentials<'a>(
        &self,
        products: &[f32],
        (z, xs): (usize, Range<usize>),
        hand: &'a mut Buffer,
    ) -> (&'a [f32], usize) {
        let panel = hand.get((self.sides[1] + 1) * pitch(xs.len()));
        let (products, pitch) = (batches(products), pitch(xs.len()) / STRIP);
        for (index, x) in xs.step_by(STRIP).enumerate() {
            let strip = &mut batches_mut(panel)[index..];
            dispatch!(self.level, simd => {
                for (group, rows) in self.groups.iter().enumerate() {
                    let columns = &products[(group * self.sides[2] + z) * self.line + x..];
                    merge(simd, &columns.as_chunks().0[0], strip, pitch, rows);
                }
                if !self.mirrors.is_empty() {
                    part_lane(simd, strip, self.groups[0][0][1] * pitch);
                }
            });
            self.ffts[1].inverse(self.level, strip, pitch);
        }
        (panel, pitch * STRIP)
    }

    fn forward(&self, group: &mut [Batch]) {
        for line in group.chunks_mut(self.line) {
            self.ffts[0].forward(self.level, line, 1);
        }
        self.along_z(group, Fft::forward);
    }

    fn along_z(&self, group: &mut [Batch], transform: fn(&Fft, Level, &mut [Batch], usize)) {
        if self.sides[2] > 1 {
            for x in 0..self.sides[0] {
                transform(&self.ffts[2], self.level, &mut group[x..], self.line);
            }
        }
    }
}

type Gather<'a> = dyn Fn((usize, Range<usize>), (&mut [f32], usize)) + Sync + 'a;

/// Multiplies `source` into `products`, or without one `products` in place.
#[inline(always)]
fn multiply<S: Simd>(
    simd: S,
    source: Option<&[Batch]>,
    factors: &[[f32; 8]],
    products: &mut [Batch],
) {
    for (index, (factor, product)) in factors.iter().zip(products).enumerate() {
        let factor = f32x8::load_array_ref(simd, factor);
        let batch = source.map_or(*product, |source| source[index]);
        for part in 0..2 {
            (f32x8::load_array(simd, batch[part]) * factor).store_array(&mut product[part]);
        }
    }
}

/// Replaces the lowest frequency L and the `highest` H by L ± iH, which then separate as the
/// spectra of a frequency and its negative do.
#[inline(always)]
fn share_lane<S: Simd>(simd: S, strip: &mut [Batch], highest: usize) {
    let [minus, plus] =
        Complex::load(simd, &strip[0], false).fork(Complex::load(simd, &strip[highest], false));
    plus.store(&mut strip[0], false);
    minus.store(&mut strip[highest], false);
}

/// Undoes [`share_lane`], but for a factor of 2.
#[inline(always)]
fn part_lane<S: Simd>(simd: S, strip: &mut [Batch], highest: usize) {
    let plus = Complex::load(simd, &strip[0], false);
    let minus = Complex::load(simd, &strip[highest], false);
    (plus + minus).store(&mut strip[0], false);
    Complex(plus.1 - minus.1, minus.0 - plus.0).store(&mut strip[highest], false);
}

/// The lane holds P = L + iH, and P̄(−k) is L − iH, so each part can get its own factor.
fn multiply_shared_lane(group: &mut [Batch], mirrors: &[[usize; 2]], factors: &[[f32; 2]]) {
    for (&[plus, minus], [mean, gap]) in mirrors.iter().zip(factors) {
        for (part, gap) in [(0, *gap), (1, -gap)] {
            let (here, there) = (group[plus][part][0], group[minus][part][0]);
            group[plus][part][0] = mean * here + gap * there;
            group[minus][part][0] = mean * there + gap * here;
        }
    }
}
