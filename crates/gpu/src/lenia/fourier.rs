//! Convolution by Fourier transforms of one window, which holds the world's two halves.

use rotifer_lenia::{Stencil, World};

use super::butterfly::{self, radices, twiddle};
use super::plan::{Context, Sense, quadrant, size_of};
use crate::Error;
use crate::program::{Pass, Program, groups, record};

/// The instructions that a card could run while a pass reads and writes one point.
const POINT_COST: f64 = 160.0;

/// Along each axis, the window is the world's ring itself if that has a quick transform. Otherwise,
/// and along the axis that is halved, it has a halo on both sides.
#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    lengths: [u32; 3],
    halo: [u32; 3],
    /// The offset of the second half.
    half: [u32; 3],
}

impl Window {
    pub(super) fn new(world: &World) -> Self {
        let (size, halved) = (size_of(world), world.size().len() - 1);
        let mut window = Self { lengths: size, halo: [0; 3], half: [0; 3] };
        window.half[halved] = size[halved].div_ceil(2);
        for axis in (0..3).filter(|&axis| axis == halved || radices(size[axis]).is_none()) {
            let reach = world.stencils().iter().map(|stencil| stencil.reach()[axis] as u32);
            window.halo[axis] = reach.max().unwrap_or(0);
            let cells = if axis == halved { window.half[axis] } else { size[axis] };
            let least = (cells + 2 * window.halo[axis]).max(2);
            let cost = |length| Some((length as usize * (radices(length)?.len() + 4), length));
            let best = (least..2 * least).filter_map(cost).min();
            window.lengths[axis] = best.expect("a power of two is in the range").1;
        }
        window
    }

    fn points(&self) -> u64 {
        self.lengths.map(u64::from).iter().product()
    }

    /// Each pass of a transform: its axis, its radix, and the length that is done before it.
    fn stages(&self) -> Vec<(usize, u32, u32)> {
        let along = |axis: usize| {
            let radices = radices(self.lengths[axis]).expect("only such lengths are chosen");
            radices.into_iter().scan(1, move |done, radix| {
                Some((axis, radix, std::mem::replace(done, *done * radix)))
            })
        };
        (0..3).flat_map(along).collect()
    }

    /// In instructions, for comparison with [`Direct::cost`](super::direct::Direct::cost).
    pub(super) fn cost(&self, transforms: usize) -> f64 {
        POINT_COST * self.points() as f64 * ((self.stages().len() + 1) * transforms) as f64
    }
}

pub(super) struct Fourier<'a> {
    context: &'a Context<'a>,
    window: Window,
    /// The transform of the channel being read, and two buffers to work in.
    buffers: [wgpu::Buffer; 3],
    twiddles: Vec<wgpu::Buffer>,
}

impl<'a> Fourier<'a> {
    pub(super) fn new(context: &'a Context<'a>, window: Window) -> Result<Self, Error> {
        let buffer = || context.gpu.storage("Fourier transform", 8 * window.points());
        let table = |length: u32| {
            let twiddles = (0..length as usize).map(|part| twiddle(part, length as usize));
            context.gpu.table("twiddles", &twiddles.collect::<Vec<_>>())
        };
        let buffers = [buffer()?, buffer()?, buffer()?];
        let twiddles = window.lengths.into_iter().map(table).collect::<Result<_, _>>()?;
        Ok(Self { context, window, buffers, twiddles })
    }

    /// The passes of one kernel, each for every turn. The kernel before it has left the transform of
    /// its own source, so a new one is needed only if this one `is_first_reader`.
    pub(super) fn passes(
        &self,
        sense: &Sense,
        stencil: &Stencil,
        is_first_reader: bool,
    ) -> Result<Vec<Vec<Pass>>, Error> {
        let (context, Window { lengths, halo, half }) = (self.context, self.window);
        let (gpu, count) = (context.gpu, self.window.points() as u32);
        let settings = (sense.settings.clone())
            .whole("count", count)
            .wholes("lengths", lengths)
            .wholes("halo", halo)
            .wholes("half", half)
            .wholes("reach", stencil.reach().map(|reach| reach as u32));
        let program = Program::new(gpu, &settings, &[&sense.source, include_str!("window.wgsl")])?;
        let spectrum = gpu.storage("kernel's spectrum", 4 * u64::from(count))?;

        // The way there alternates between two buffers, and ends in the first.
        let stages = self.window.stages().len();
        let there = |stage: usize| &self.buffers[(stages - stage) % 2];
        let back = |stage: usize| &self.buffers[if stage == 0 { 0 } else { 1 + stage % 2 }];
        let forward = self.transform(there, &spectrum, false)?;
        let weights = gpu.table("kernel", &dense_quadrant(stencil))?;
        let buffers = [
            ("results", there(0)),
            ("weights", &weights),
            ("points", there(stages)),
            ("spectrum", &spectrum),
        ];
        let load = program.pass("load_kernel", groups(count), &buffers)?;
        let keep = program.pass("keep_spectrum", groups(count), &buffers)?;
        gpu.submit(|encoder| record(encoder, [&load].into_iter().chain(&forward).chain([&keep])))?;

        let mut passes = Vec::new();
        if is_first_reader {
            passes.push(context.each_turn(&program, "load_cells", groups(count), &buffers)?);
            passes.extend(forward.into_iter().map(|pass| vec![pass]));
        }
        passes.extend(self.transform(back, &spectrum, true)?.into_iter().map(|pass| vec![pass]));
        let buffers = [("points", back(stages))];
        passes.push(context.each_turn(&program, "grow_cells", groups(count), &buffers)?);
        Ok(passes)
    }

    /// Stage n reads `buffer(n)` and writes `buffer(n + 1)`.
    fn transform<'b>(
        &self,
        buffer: impl Fn(usize) -> &'b wgpu::Buffer,
        spectrum: &wgpu::Buffer,
        filters: bool,
    ) -> Result<Vec<Pass>, Error> {
        let (lengths, count) = (self.window.lengths, self.window.points() as u32);
        let pass = |(stage, (axis, radix, done)): (usize, (usize, u32, u32))| {
            let settings = crate::settings::Settings::default()
                .whole("count", count)
                .whole("stride", lengths[..axis].iter().product::<u32>())
                .whole("butterflies", lengths[axis] / radix)
                .whole("done", done)
                .whole("filters", filters && stage == 0);
            let buffers = [
                ("points", buffer(stage)),
                ("results", buffer(stage + 1)),
                ("twiddles", &self.twiddles[axis]),
                ("spectrum", spectrum),
            ];
            let parts = [&butterfly::source(radix), include_str!("stockham.wgsl")];
            let program = Program::new(self.context.gpu, &settings, &parts)?;
            program.pass("transform", groups(count / radix), &buffers)
        };
        self.window.stages().into_iter().enumerate().map(pass).collect()
    }
}

/// The weights from the centre to the reach, as `[z][y][x]`.
fn dense_quadrant(stencil: &Stencil) -> Vec<f32> {
    let [width, height, depth] = stencil.reach().map(|reach| reach + 1);
    let mut weights = vec![0.0; width * height * depth];
    for ([x, y, z], weight) in quadrant(stencil) {
        weights[(z * height + y) * width + x] = weight;
    }
    weights
}
