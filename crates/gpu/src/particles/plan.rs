//! Lays out the bins for a world's rules, and makes the passes of its step.

use rotifer_core::{Boundary, Rounding, STILL, World};

use crate::program::{Pass, Program, ROUNDING, groups};
use crate::schedule::Schedule;
use crate::settings::Settings;
use crate::sort::{self, Sorter};
use crate::{Dot, Error, Gpu};

pub(super) const SPACE: &str = include_str!("space.wgsl");

/// Up to this many species with one radius and beta, the matrix lies in workgroup memory.
const FEW_SPECIES: usize = 32;
/// Narrower bins would spare few candidates.
const BINS_PER_RADIUS: f64 = 16.0;
/// In 3D, the most rows along y and along z. Each needs a bin, however empty the world.
const MAX_SOLID_ROWS: f32 = 1024.0;

/// The particles, and their sorted copy.
#[derive(Clone, Debug)]
pub(super) struct Store {
    pub(super) capacity: u32,
    pub(super) dots: wgpu::Buffer,
    places: wgpu::Buffer,
    motions: wgpu::Buffer,
}

impl Store {
    pub(super) fn new(gpu: &Gpu, capacity: u32) -> Result<Self, Error> {
        let bytes = u64::from(capacity) * size_of::<Dot>() as u64;
        Ok(Self {
            capacity,
            dots: gpu.storage("particles", bytes)?,
            places: gpu.storage("particles", bytes / 2)?,
            motions: gpu.storage("particles", bytes / 2)?,
        })
    }
}

/// How space is cut into rows. It depends on the arena and the radius alone, because it sets the
/// order of the sums.
struct Rows {
    /// The sides, with a depth of 1 in 2D.
    size: [f32; 3],
    reach: f32,
    /// More than the rounding of any coordinate.
    slack: f32,
    /// The period of each axis that wraps and is wide enough to cut; otherwise 0.
    seams: [f32; 3],
    /// The period of each axis so short that two images of a particle could be in reach.
    folds: [f32; 3],
    /// Along y and z.
    counts: [u32; 2],
}

impl Rows {
    fn new(world: &World) -> Self {
        let (arena, reach) = (world.arena(), world.rules().radius.largest());
        let (corner, periods) = (arena.corner(), periods(world));
        let slack = 4.0 * f32::EPSILON * corner.into_iter().fold(reach, f32::max);
        let folds = periods.map(|period| if period < 2.1 * reach { period } else { 0.0 });
        // In 2D, five rows of half a radius fit a circle better than three of a whole one.
        let (height, most) = match arena.dimensions() {
            2 => (0.5 * reach + slack, f32::MAX),
            _ => (reach + slack, MAX_SOLID_ROWS),
        };
        let count = |axis: usize| {
            if folds[axis] > 0.0 { 1 } else { (corner[axis] / height).clamp(1.0, most) as u32 }
        };
        Self {
            size: corner.map(|side| if side > 0.0 { side } else { 1.0 }),
            reach,
            slack,
            seams: [0, 1, 2].map(|axis| periods[axis] - folds[axis]),
            folds,
            counts: [1, 2].map(count),
        }
    }

    fn columns(&self, capacity: u32) -> u32 {
        let useful = BINS_PER_RADIUS * f64::from(self.size[0] / self.reach);
        let useful = if self.folds[0] > 0.0 { 1.0 } else { useful };
        Sorter::columns(capacity, self.counts[0] * self.counts[1], useful)
    }

    fn settings(&self, sorter: &Sorter) -> Settings {
        let cells = [sorter.columns, self.counts[0], self.counts[1]];
        let cells_per_unit = [0, 1, 2].map(|axis| cells[axis] as f32 / self.size[axis]);
        let margin = ((self.reach + 2.0 * self.slack) * cells_per_unit[0]) as u32;
        Settings::default()
            .floats("size", self.size)
            .wholes("cells", cells)
            .floats("cells_per_unit", cells_per_unit)
            .floats("row_size", [1, 2].map(|axis| self.size[axis] / cells[axis] as f32))
            .floats("seams", self.seams)
            .floats("folds", self.folds)
            .float("reach", self.reach)
            .float("slack", self.slack)
            .whole("margin", margin.min(sorter.columns) + 1)
            .whole("bins", sorter.bins)
    }
}

/// The period of each axis, or 0 where it does not wrap.
pub(super) fn periods(world: &World) -> [f32; 3] {
    if world.arena().boundary == Boundary::Wrap { world.arena().corner() } else { [0.0; 3] }
}

#[derive(Debug)]
pub(super) struct Plan {
    pub(super) store: Store,
    /// The slots in use, erased ones included.
    pub(super) slots: u32,
    pub(super) step: Vec<Pass>,
    /// Takes a failed step back, and otherwise does nothing.
    pub(super) undo: [Pass; 1],
    /// The settings that `space.wgsl` reads.
    pub(super) space: Settings,
    sorter: Sorter,
}

impl Plan {
    /// The step of `world`'s rules. It reuses the bins of an `earlier` plan if they fit.
    pub(super) fn new(
        schedule: &Schedule,
        world: &World,
        store: Store,
        slots: u32,
        earlier: Option<&Self>,
    ) -> Result<Self, Error> {
        let (gpu, rows) = (&schedule.gpu, Rows::new(world));
        let (row_count, columns) = (rows.counts[0] * rows.counts[1], rows.columns(store.capacity));
        let sorter = match earlier.filter(|plan| plan.store.capacity == store.capacity) {
            Some(Self { sorter, .. }) if sorter.fits(row_count, columns) => sorter.clone(),
            _ => Sorter::new(gpu, store.capacity, row_count, columns)?,
        };
        let buffers = [
            ("status", &schedule.status),
            ("dots", &store.dots),
            ("places", &store.places),
            ("motions", &store.motions),
            ("starts", &sorter.starts),
        ];
        let space = rows.settings(&sorter).whole("slots", slots);
        let order = Program::new(gpu, &space, &[SPACE, include_str!("order.wgsl"), sort::SOURCE])?;
        let mut step = sorter.passes(&order, slots, &buffers)?;
        let undo = [order.pass("undo", groups(slots), &buffers)?];

        let (forces, pairs) = forces(gpu, world, &rows, space.clone())?;
        let buffers = [&buffers[..], &[("pairs", &pairs)]].concat();
        step.push(forces.pass("advance", groups(slots), &buffers)?);
        Ok(Self { store, slots, step, undo, space, sorter })
    }
}

/// The shader of the force pass, and its table of pairs.
fn forces<'a>(
    gpu: &'a Gpu,
    world: &World,
    rows: &Rows,
    space: Settings,
) -> Result<(Program<'a>, wgpu::Buffer), Error> {
    let (rules, species) = (world.rules(), world.rules().species());
    let pair = |index| rules.pair::<f32>(index / species, index % species);
    let pairs = (0..species * species).map(pair);
    let pairs: Vec<_> = pairs.map(|pair| [pair.attraction, pair.radius, pair.beta, 0.0]).collect();
    let is_small = species <= FEW_SPECIES && pairs.iter().all(|pair| pair[1..] == pairs[0][1..]);
    let rounding = Rounding::new(world.arena(), rules);
    let constants = format!(
        "const SOLID = {};\nconst FOLDED = {};\nconst SMALL_TABLE = {is_small};\n\
         const SMALL_TABLE_LENGTH = {};\n\
         const DITHERS_POSITION = {};\nconst DITHERS_VELOCITY = {};",
        world.arena().dimensions() == 3,
        rows.folds != [0.0; 3],
        FEW_SPECIES * FEW_SPECIES,
        rounding.steady_range.is_some(),
        rounding.velocity_loss.is_some(),
    );
    let boundary: u32 = match world.arena().boundary {
        Boundary::Wrap => 0,
        Boundary::Bounce => 1,
        Boundary::Clamp => 2,
    };
    // Just under the limit, so that rounding never carries a speed over it, and with a finite square.
    let max_speed = rules.max_speed.min(f32::MAX.sqrt()) * (1.0 - 8.0 * f32::EPSILON);
    let settings = space
        .whole("species", species as u32)
        .whole("boundary", boundary)
        .float("beta", pairs[0][2])
        .float("impulse", rules.force * rules.dt)
        .float("kept", rules.kept_per_step())
        .float("max_speed", max_speed)
        .float("still", STILL)
        .float("dt", rules.dt)
        .floats("steady_range", rounding.steady_range.unwrap_or_default())
        .float("velocity_loss", rounding.velocity_loss.unwrap_or_default())
        .list("parameters", &world.law().values(&rules.parameters)?);
    let law = world.law().wgsl(&rules.parameters)?;
    let parts = [&constants, &law, SPACE, ROUNDING, include_str!("forces.wgsl")];
    Ok((Program::new(gpu, &settings, &parts)?, gpu.table("matrix", &pairs)?))
}
