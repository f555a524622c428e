//! A world of any kind as points.

use std::array::from_fn;
use std::f64::consts::TAU;

use rotifer_metrics::{Body, Points, Space};
use rotifer_sim::scene::{MetricSettings, System};
use rotifer_sim::{Simulation, View};

/// Hues count as this many species.
const HUES: f64 = 6.0;
/// A Lenia world is gathered into blocks, this many to a radius.
const BLOCKS_PER_RADIUS: f64 = 6.0;
/// A block with less than this in its mean cell is empty.
const FAINT: f32 = 0.03;

pub(super) const SOUND: &str = "a world's positions and radii suit a search";

pub(crate) struct Matter<const D: usize> {
    space: Space<D>,
    pub(super) positions: [Vec<f32>; D],
    pub(super) kinds: Vec<u8>,
    /// Only for a grid.
    masses: Option<Vec<f32>>,
    /// Only for particles.
    pub(super) ids: Option<Vec<u32>>,
    /// How far the rules reach.
    pub(super) radius: f32,
    /// What links a cluster of one species.
    pub(super) link: f32,
    /// The range within which `crowding` counts pairs.
    pub(super) crowding_range: f32,
    /// What links a body.
    body_link: f32,
    pub(super) least: usize,
}

impl<const D: usize> Matter<D> {
    pub(super) fn of(simulation: &Simulation) -> Self {
        match simulation.view() {
            View::Particles(world) => {
                let MetricSettings { link, least, .. } = match simulation.system() {
                    System::Particles(scene) => scene.metrics,
                    _ => MetricSettings::default(),
                };
                let (particles, radius) = (world.particles(), world.rules().radius.largest());
                let max_link = link.compute_max_distance(world);
                Self {
                    space: world.arena().space(),
                    positions: particles.positions().map(Vec::from),
                    kinds: particles.species().into(),
                    masses: None,
                    ids: Some(particles.ids().into()),
                    radius,
                    link: link.compute_distance(world),
                    crowding_range: max_link,
                    body_link: max_link.min(gas_link(&world.arena().size, particles.len())),
                    least,
                }
            }
            View::Field(world) => {
                let particles: Vec<_> = world.particles().collect();
                let kind = |hue: f64| (hue / TAU * HUES).round().rem_euclid(HUES) as u8;
                Self {
                    space: Space::Periodic(from_fn(|axis| world.size()[axis] as f32)),
                    positions: from_fn(|a| {
                        particles.iter().map(|p| p.position[a] as f32).collect()
                    }),
                    kinds: particles.iter().map(|particle| kind(particle.hue)).collect(),
                    masses: None,
                    ids: Some(world.statuses().map(|status| status.id).collect()),
                    radius: 1.0,
                    link: rotifer_field::LINK_DISTANCE,
                    crowding_range: rotifer_field::LINK_DISTANCE,
                    body_link: rotifer_field::LINK_DISTANCE,
                    least: rotifer_field::LEAST_IN_CLUMP,
                }
            }
            View::Lenia(world) => Self::of_cells(world),
        }
    }

    /// One point for each block and channel that holds matter.
    fn of_cells(world: &rotifer_lenia::World) -> Self {
        let (size, radius) = (world.size(), world.rules().radius);
        let block = ((radius / BLOCKS_PER_RADIUS).round() as usize).max(1);
        let (width, height, depth) = (size[0], size[1], size.get(2).copied().unwrap_or(1));
        let (mut positions, mut kinds, mut masses) = (from_fn(|_| Vec::new()), vec![], vec![]);
        let (mut sums, least) = (vec![0.0; width], FAINT * block.pow(D as u32) as f32);
        let starts = |side: usize| (0..side).step_by(block);
        for (channel, cells) in world.channels().enumerate() {
            for (z, y) in starts(depth).flat_map(|z| starts(height).map(move |y| (z, y))) {
                sums.fill(0.0);
                for plane in z..depth.min(z + block) {
                    let rows = cells[(plane * height + y) * width..].chunks(width);
                    for row in rows.take(block.min(height - y)) {
                        sums.iter_mut().zip(row).for_each(|(sum, cell)| *sum += cell);
                    }
                }
                if sums.iter().fold(true, |empty, &sum| empty & (sum == 0.0)) {
                    continue;
                }
                let blocks = starts(width).zip(sums.chunks(block).map(|run| run.iter().sum()));
                for (x, mass) in blocks.filter(|&(_, mass): &(usize, f32)| mass > least) {
                    let middle = [x, y, z].map(|at| at as f32 + (block - 1) as f32 / 2.0);
                    positions
                        .iter_mut()
                        .zip(middle)
                        .for_each(|(all, at): (&mut Vec<_>, _)| all.push(at));
                    kinds.push(channel as u8);
                    masses.push(mass);
                }
            }
        }
        Self {
            space: Space::Periodic(from_fn(|axis| size[axis] as f32)),
            positions,
            kinds,
            masses: Some(masses),
            ids: None,
            radius: radius as f32,
            link: 2.5 * block as f32,
            crowding_range: 0.0,
            body_link: 2.5 * block as f32,
            least: 3,
        }
    }

    pub(super) fn points(&self) -> Points<'_, D> {
        let positions = self.positions.each_ref().map(Vec::as_slice);
        Points { space: self.space, positions, kinds: &self.kinds, masses: self.masses.as_deref() }
    }

    pub(super) fn bodies(&self) -> Vec<Body<D>> {
        self.points().bodies(self.body_link, self.least).expect(SOUND)
    }
}

/// A little under the distance at which uniform points would link up into one body across the world.
fn gas_link(size: &[f32], count: usize) -> f32 {
    let room = size.iter().map(|&side| f64::from(side)).product::<f64>() / count.max(1) as f64;
    (if size.len() == 2 { 1.1 * room.sqrt() } else { 0.8 * libm::cbrt(room) }) as f32
}
