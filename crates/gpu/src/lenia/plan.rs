//! The passes of a Lenia step.

use rotifer_lenia::{MAX_PARAMETERS, Method, Stencil, TRACE, Update, World};

use super::direct::Direct;
use super::fourier::{Fourier, Window};
use crate::program::{Named, Pass, Program, groups};
use crate::settings::Settings;
use crate::{Error, Gpu};

#[derive(Debug)]
pub(super) struct Plan {
    pub(super) method: Method,
    /// A step's passes, for each turn. Turn n reads buffer n and fills the other one. Flow Lenia
    /// ends where it began, and so has only one turn.
    pub(super) turns: Vec<Vec<Pass>>,
}

/// What all passes of a step share.
pub(super) struct Context<'a> {
    pub(super) gpu: &'a Gpu,
    pub(super) size: [u32; 3],
    world: &'a World,
    buffers: &'a [wgpu::Buffer; 2],
}

/// One kernel's way from a potential to the next cells: `grow.wgsl`, with what it needs.
pub(super) struct Sense {
    pub(super) source: String,
    pub(super) settings: Settings,
}

impl Plan {
    pub(super) fn new(
        gpu: &Gpu,
        world: &World,
        buffers: &[wgpu::Buffer; 2],
        forced: Option<Method>,
    ) -> Result<Self, Error> {
        let context = Context { gpu, size: size_of(world), world, buffers };
        let (kernels, stencils) = (&world.rules().kernels, world.stencils());
        // Kernels that read one channel run together, so that they share its transform.
        let mut order: Vec<_> = (0..kernels.len()).filter(|&k| kernels[k].weight > 0.0).collect();
        order.sort_by_key(|&kernel| kernels[kernel].source);
        let readers = || order.chunk_by(|&a, &b| kernels[a].source == kernels[b].source);

        let window = Window::new(world);
        let directs: Option<Vec<_>> = order.iter().map(|&k| Direct::new(&stencils[k])).collect();
        let is_quicker = |directs: &Vec<Direct>| {
            let cost: f64 = directs.iter().map(|direct| direct.cost(context.size)).sum();
            cost <= window.cost(readers().count() + order.len())
        };
        let directs = match forced {
            None => directs.filter(is_quicker),
            Some(Method::Fourier) => None,
            Some(Method::Direct) => Some(directs.ok_or(Error::Unsupported(
                "rules.radius is too large for direct convolution on a GPU; let it use transforms",
            ))?),
        };

        let mut passes = Vec::new();
        if let Some(directs) = &directs {
            for (direct, &kernel) in directs.iter().zip(&order) {
                passes.push(direct.passes(&context, &context.sense(kernel, &order))?);
            }
        } else {
            let fourier = Fourier::new(&context, window)?;
            for (rank, &kernel) in readers().flat_map(|kernels| kernels.iter().enumerate()) {
                let sense = context.sense(kernel, &order);
                passes.extend(fourier.passes(&sense, &stencils[kernel], rank == 0)?);
            }
        }
        for channel in 0..world.rules().channels {
            if order.iter().all(|&kernel| kernels[kernel].target != channel) {
                passes.push(context.idle(channel)?);
            }
        }
        if context.is_flow() {
            passes.extend(context.transport()?);
        }
        // A pass that touches no cell is the same in every turn.
        let turn =
            |turn: usize| passes.iter().map(|each| each[turn % each.len()].clone()).collect();
        let method = if directs.is_some() { Method::Direct } else { Method::Fourier };
        Ok(Self { method, turns: (0..context.turns()).map(turn).collect() })
    }
}

impl Context<'_> {
    fn is_flow(&self) -> bool {
        self.world.rules().update == Update::Flow
    }

    fn turns(&self) -> usize {
        if self.is_flow() { 1 } else { 2 }
    }

    fn cell_count(&self) -> u32 {
        self.size.iter().product()
    }

    /// A pass for each turn, with `cells` and `next` bound besides `buffers`.
    pub(super) fn each_turn(
        &self,
        program: &Program<'_>,
        entry: &'static str,
        groups: u32,
        buffers: &Named<'_>,
    ) -> Result<Vec<Pass>, Error> {
        let pass = |turn: usize| {
            let own = [("cells", &self.buffers[turn]), ("next", &self.buffers[1 - turn])];
            program.pass(entry, groups, &[&own, buffers].concat())
        };
        (0..self.turns()).map(pass).collect()
    }

    /// The sense of kernel `index`, when the kernels run in this `order`.
    fn sense(&self, index: usize, order: &[usize]) -> Sense {
        let (rules, growths) = (self.world.rules(), self.world.growths());
        let kernel = &rules.kernels[index];
        let rivals = || order.iter().filter(|&&other| rules.kernels[other].target == kernel.target);
        let mut parameters = [0.0; MAX_PARAMETERS];
        let declared = growths.parameters(&kernel.growth).unwrap_or_default();
        for (value, parameter) in parameters.iter_mut().zip(declared) {
            *value = *kernel.parameters.get(parameter.name).unwrap_or(&parameter.default) as f32;
        }
        let (gain, bias) = rules.gain_and_bias(index);
        let settings = Settings::default()
            .wholes("size", self.size)
            .whole("source_start", kernel.source as u32 * self.cell_count())
            .whole("target_start", kernel.target as u32 * self.cell_count())
            .whole("is_first", rivals().next() == Some(&index))
            .whole("advances", rivals().next_back() == Some(&index) && !self.is_flow())
            .float("mu", kernel.mu)
            .float("sigma", kernel.sigma)
            .float("gain", gain)
            .float("bias", bias)
            .float("keep", rules.kept_per_step())
            .float("trace", TRACE)
            .float("dt", rules.dt)
            .list("parameters", &parameters);
        let curve = growths.wgsl(&kernel.growth, "growth").expect("the world knows its curves");
        Sense { source: curve + include_str!("grow.wgsl"), settings }
    }

    fn idle(&self, channel: usize) -> Result<Vec<Pass>, Error> {
        let settings = Settings::default()
            .whole("cell_count", self.cell_count())
            .whole("target_start", channel as u32 * self.cell_count())
            .float("keep", if self.is_flow() { 0.0 } else { 1.0 });
        let program = Program::new(self.gpu, &settings, &[include_str!("idle.wgsl")])?;
        self.each_turn(&program, "idle", groups(self.cell_count()), &[])
    }

    fn transport(&self) -> Result<[Vec<Pass>; 2], Error> {
        let (rules, cells) = (self.world.rules(), self.cell_count());
        let (flow, values) = (rules.flow, cells * rules.channels as u32);
        let settings = Settings::default()
            .wholes("size", self.size)
            .whole("cell_count", cells)
            .whole("channels", rules.channels as u32)
            .whole("exponent", flow.exponent)
            .whole("span", (2.0 * flow.spread).ceil() as u32 + 1)
            .float("crowding", flow.crowding * rules.channels as f64)
            .float("spread", flow.spread)
            .float("most", flow.reach as f64 - flow.spread)
            .float("dt", rules.dt);
        let solid = format!("const SOLID = {};", self.world.size().len() == 3);
        let program = Program::new(self.gpu, &settings, &[&solid, include_str!("flow.wgsl")])?;
        let sums = || self.gpu.storage("cells", 4 * u64::from(values));
        let buffers = [("wholes", &sums()?), ("fractions", &sums()?)];
        Ok([
            self.each_turn(&program, "spread", groups(cells), &buffers)?,
            self.each_turn(&program, "collect", groups(values), &buffers)?,
        ])
    }
}

/// Width, height and depth, which is 1 in 2D.
pub(super) fn size_of(world: &World) -> [u32; 3] {
    [0, 1, 2].map(|axis| world.size().get(axis).map_or(1, |&side| side as u32))
}

/// The taps whose offsets have no negative part. The rest are their mirror images.
pub(super) fn quadrant(stencil: &Stencil) -> impl Iterator<Item = ([usize; 3], f32)> {
    let taps = stencil.taps().filter(|(offset, _)| offset.iter().all(|&part| part >= 0));
    taps.map(|(offset, weight)| (offset.map(isize::unsigned_abs), weight as f32))
}
