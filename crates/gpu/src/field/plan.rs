//! The buffers and passes of the field's step, surveys and brushes.

use std::f64::consts::TAU;

use rotifer_core::Rounding;
use rotifer_field::backend::{MAX_CORRECTION, MAX_MOVE, STALL};
use rotifer_field::{Disc, MAX_CROWD, Radial, Scheme, Shapes, World};
use rotifer_math::wgsl::Function;

use super::packed::{Packed, Part, UNITS_PER_TURN, units};
use crate::program::{Pass, Program, ROUNDING, groups};
use crate::schedule::{MAX_PACE, Schedule};
use crate::settings::Settings;
use crate::sort::{self, Sorter};
use crate::{Dot, Error, Gpu};

const SOURCES: [&str; 7] = [
    ROUNDING,
    sort::SOURCE,
    include_str!("space.wgsl"),
    include_str!("hues.wgsl"),
    include_str!("kicks.wgsl"),
    include_str!("step.wgsl"),
    include_str!("survey.wgsl"),
];

/// The size of `Turn` in `step.wgsl`.
const TURN_BYTES: u64 = 40;
/// The most workgroups' parts that one batch sends to the CPU.
const MAX_PARTS: u32 = 1 << 18;
/// The cells of hue in which `hues.wgsl` takes each wave as a cubic. They are the table law's own.
const HUE_CELLS: u32 = 128;

/// Below this `dt`, a weak force changes an `f32` velocity by only a few ulps per step.
const MIN_UNDITHERED_DT: f64 = 1e-4;

/// A disc that holds every particle.
pub(super) const EVERYWHERE: Disc = Disc { centre: [0.0; 2], radius: 1e6 };

/// What a brush does to the particles in its disc.
#[derive(Clone, Copy, Debug)]
pub(super) enum Action {
    Erase { first_id: u32 },
    Push { velocity: [f64; 2], outward: f64 },
    Refill { purse: f64 },
}

/// The buffers whose size follows the number of particles.
#[derive(Clone, Debug)]
pub(super) struct Store {
    pub(super) capacity: u32,
    pub(super) bodies: wgpu::Buffer,
    pub(super) dots: wgpu::Buffer,
    pub(super) parts: wgpu::Buffer,
    /// The most steps whose parts fit.
    pub(super) max_batch: u64,
    sorted: wgpu::Buffer,
    turns: wgpu::Buffer,
    tints: wgpu::Buffer,
    means: [wgpu::Buffer; 2],
    sorter: Sorter,
}

impl Store {
    pub(super) fn new(gpu: &Gpu, world: &World, capacity: u32) -> Result<Self, Error> {
        let each = |bytes: u64| gpu.storage("particles", u64::from(capacity) * bytes);
        let [width, height] = world.size();
        let (rows, groups) = (height as u32, groups(capacity));
        let max_batch = u64::from(MAX_PARTS / groups).clamp(1, MAX_PACE);
        let parts = (1 + max_batch) * u64::from(groups) * size_of::<Part>() as u64;
        Ok(Self {
            capacity,
            bodies: each(size_of::<Packed>() as u64)?,
            dots: each(size_of::<Dot>() as u64)?,
            parts: gpu.storage("ledger", parts)?,
            max_batch,
            sorted: each(size_of::<Packed>() as u64)?,
            turns: each(TURN_BYTES)?,
            tints: each(tint_bytes(world))?,
            means: [each(8)?, each(8)?],
            sorter: Sorter::new(gpu, capacity, rows, Sorter::columns(capacity, rows, 8.0 * width))?,
        })
    }

    /// The same particles, with room for the tints of `world`'s law.
    pub(super) fn for_rules(&self, gpu: &Gpu, world: &World) -> Result<Self, Error> {
        let (mut store, bytes) = (self.clone(), u64::from(self.capacity) * tint_bytes(world));
        if bytes > self.tints.size() {
            store.tints = gpu.storage("particles", bytes)?;
        }
        Ok(store)
    }
}

/// The bytes of a particle in its largest buffer.
pub(super) fn largest_bytes(world: &World) -> u64 {
    tint_bytes(world).max(size_of::<Packed>() as u64)
}

fn tint_bytes(world: &World) -> u64 {
    16 * (2 * world.waves(0.0).len() as u64 + 1)
}

#[derive(Debug)]
pub(super) struct Plan {
    pub(super) store: Store,
    /// The slots in use, erased ones included.
    pub(super) slots: u32,
    /// The passes that sort, and then the rest of a step.
    pub(super) sort: Vec<Pass>,
    pub(super) step: Vec<Pass>,
    /// Surveys the state after a step.
    pub(super) audit: Vec<Pass>,
    /// Takes a failed step back, and then brings the view up to date.
    pub(super) undo_and_draw: Vec<Pass>,
    status: wgpu::Buffer,
    settings: Settings,
    formulas: String,
    hue_matrix: wgpu::Buffer,
    cubics: wgpu::Buffer,
}

impl Plan {
    pub(super) fn new(
        schedule: &Schedule,
        world: &World,
        store: Store,
        slots: u32,
    ) -> Result<Self, Error> {
        if world.rules().scheme != Scheme::Reference {
            return Err(Error::Unsupported(
                "rules.scheme must be \"reference\" on a GPU; the other schemes run on the CPU",
            ));
        }
        let (gpu, (formulas, constants)) = (&schedule.gpu, formulas(world));
        let matrix: Vec<_> = world.hue_matrix().map(|entry| entry.map(|x| x as f32)).collect();
        let mut plan = Self {
            settings: settings(world, &store.sorter, slots).list("constants", &constants),
            formulas,
            hue_matrix: gpu.table("hue law", &matrix)?,
            cubics: gpu.table("hue law", &cubics(world))?,
            status: schedule.status.clone(),
            store,
            slots,
            sort: Vec::new(),
            step: Vec::new(),
            audit: Vec::new(),
            undo_and_draw: Vec::new(),
        };
        let program = plan.program(gpu, world, EVERYWHERE, None, false)?;
        let sweeps = (1..world.rules().sweeps).map(|_| "sweep");
        let step: Vec<_> = ["plan"].into_iter().chain(sweeps).chain(["settle"]).collect();
        plan.sort = plan.store.sorter.passes(&program, slots, &plan.buffers(0))?;
        plan.step = plan.passes(&program, &step)?;
        plan.audit = plan.passes(&program, &["survey"])?;
        plan.undo_and_draw = plan.passes(&program, &["undo", "draw"])?;
        Ok(plan)
    }

    /// The shader, set to survey or brush one disc.
    pub(super) fn program<'a>(
        &self,
        gpu: &'a Gpu,
        world: &World,
        disc: Disc,
        action: Option<Action>,
        restarts: bool,
    ) -> Result<Program<'a>, Error> {
        let (number, first_id, velocity, amount) = match action {
            Some(Action::Erase { first_id }) => (0_u32, first_id, [0.0; 2], 0.0),
            Some(Action::Push { velocity, outward }) => (1, 0, velocity, outward),
            Some(Action::Refill { purse }) => (2, 0, [0.0; 2], purse),
            None => (0, 0, [0.0; 2], 0.0),
        };
        let settings = (self.settings.clone())
            .wholes("centre", [0, 1].map(|axis| units(disc.centre[axis], world.size()[axis])))
            .float("radius", disc.radius)
            .whole("restarts", restarts)
            .whole("action", number)
            .whole("first_id", first_id)
            .floats("velocity", velocity.map(|x| x as f32))
            .float("outward", amount)
            .float("purse", amount);
        Program::new(gpu, &settings, &[&[self.formulas.as_str()][..], &SOURCES].concat())
    }

    /// One pass over all slots for each of `entries`. Each reads the means that the last one wrote.
    pub(super) fn passes(
        &self,
        program: &Program<'_>,
        entries: &[&'static str],
    ) -> Result<Vec<Pass>, Error> {
        let pass = |(turn, entry): (usize, &&'static str)| {
            program.pass(entry, groups(self.slots), &self.buffers(turn))
        };
        entries.iter().enumerate().map(pass).collect()
    }

    fn buffers(&self, turn: usize) -> [(&'static str, &wgpu::Buffer); 12] {
        let Store { bodies, dots, parts, sorted, turns, tints, means, sorter, .. } = &self.store;
        [
            ("status", &self.status),
            ("bodies", bodies),
            ("dots", dots),
            ("parts", parts),
            ("sorted", sorted),
            ("turns", turns),
            ("tints", tints),
            ("means", &means[turn % 2]),
            ("next_means", &means[1 - turn % 2]),
            ("starts", &sorter.starts),
            ("hue_matrix", &self.hue_matrix),
            ("cubics", &self.cubics),
        ]
    }
}

fn settings(world: &World, sorter: &Sorter, slots: u32) -> Settings {
    let rules = world.rules();
    let wide = |number: u64| [number as u32, (number >> 32) as u32];
    // The CPU compares the top 53 bits of a draw with the chance.
    let kick_chance = ((world.kick_chance() * (1_u64 << 53) as f64).ceil() as u64) << 11;
    let mut settings = Settings::default()
        .whole("slots", slots)
        .whole("groups", groups(slots))
        .whole("bins", sorter.bins)
        .wholes("cells", [sorter.columns, sorter.bins / sorter.columns])
        .floats("unit", world.size().map(|side| (side / UNITS_PER_TURN) as f32))
        .whole("waves", world.waves(0.0).len() as u32)
        .wholes("seed", wide(world.seed()))
        .wholes("kick_chance", wide(kick_chance))
        .whole("throttle", rules.throttle)
        .whole("reentry", rules.reentry)
        .whole("fuel", rules.fuel)
        .whole("dithers_position", needs_position_dithering(world))
        .whole("dithers_velocity", rules.dt < MIN_UNDITHERED_DT)
        .whole("max_crowd", MAX_CROWD as u32)
        .float("mobility", 0.5 * rules.dt / (1.0 + 0.5 * rules.dt * rules.drag))
        .float("max_move", MAX_MOVE)
        .float("max_correction", MAX_CORRECTION)
        .float("stall", STALL);
    for (key, value, _) in rules.ranges(world.size()) {
        settings = settings.float(key.trim_start_matches("rules."), value);
    }
    settings
}

/// Whether rounding to nearest would bias the motion: if a slow particle moves only a few position
/// units per step, or if no drag ends slower motion.
fn needs_position_dithering(world: &World) -> bool {
    const SLOW_SPEED: f64 = 0.01;
    let (rules, [width, height]) = (world.rules(), world.size());
    let units_per_step = SLOW_SPEED * rules.dt * UNITS_PER_TURN / width.max(height);
    units_per_step < Rounding::MAX_DITHERED_ULPS.into() || rules.drag == 0.0
}

/// The WGSL of the radial profile and of the store, and the values of their constants.
fn formulas(world: &World) -> (String, Vec<f32>) {
    let profile = Function::with_constants(Vec::new());
    let Shapes { core, core_slope, store, store_slope, grip } =
        Radial::new(world.rules()).at(profile.input("r"));
    let shapes =
        profile.input(format!("Shapes({core}, {core_slope}, {store}, {store_slope}, {grip})"));
    let first = profile.finish("fn shapes(r: f32) -> Shapes", shapes);

    let store = Function::with_constants(profile.constants());
    let (energy, slope) = world.store(store.input("chase"));
    let both = store.input(format!("vec2f({energy}, {slope})"));
    (first + &store.finish("fn store(chase: f32) -> vec2f", both), store.constants())
}

/// Each wave's Hermite cubic in each cell. It is exact for the table's spline, and within 2e-8 of a
/// cosine, which is closer than a GPU's own `cos` need be.
fn cubics(world: &World) -> Vec<[f32; 4]> {
    let width = TAU / f64::from(HUE_CELLS);
    let nodes: Vec<_> =
        (0..=HUE_CELLS).map(|k| world.waves(f64::from(k % HUE_CELLS) * width)).collect();
    let cubic = |[start, first]: [f64; 2], [end, last]: [f64; 2]| {
        let (rise, first, last) = (end - start, first * width, last * width);
        [start, first, 3.0 * rise - 2.0 * first - last, first + last - 2.0 * rise].map(|c| c as f32)
    };
    let wave = |wave: usize| nodes.windows(2).map(move |ends| cubic(ends[0][wave], ends[1][wave]));
    (0..nodes[0].len()).flat_map(wave).collect()
}
