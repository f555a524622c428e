use rotifer_core::{Boundary, Brush, Laws, Particle, Random, World};
use rotifer_math::threads;
use rotifer_metrics::{Motion, cluster_sizes, pair_correlation};
use rotifer_render::{Camera, Dot, Dots, Image, Style};
use rotifer_scene::{
    Add, Edit, Error, MetricSettings, ParticleScene, Push, Registry, Remove, Stamp, System,
    life_particle,
};

use super::{
    Distributions, Engine, Halt, Layout, Numbers, Table, View, decode, encode, placed_rows, point,
    settling, unsuitable,
};
use crate::Metrics;

const SHELLS: u16 = 50;
/// A world has settled when its fastest particle is this many times slower than a stable one.
const SETTLED: f32 = 100.0;
const LEAST_PARTICLES_PER_THREAD: usize = 500;
const SOUND: &str = "a world's positions and radii suit a search";

#[derive(Clone)]
pub(crate) struct Life {
    world: World,
    settings: MetricSettings,
}

impl Life {
    pub(super) fn new(world: World, scene: &ParticleScene) -> Self {
        Self { world, settings: scene.metrics }
    }

    pub(super) fn restore(
        scene: &ParticleScene,
        laws: &Laws,
        step_count: u64,
        state: &[u8],
    ) -> Result<Self, Error> {
        let mut world = scene.empty_world(laws)?;
        world.set_particles(decode(state)?)?;
        world.set_step_count(step_count);
        Ok(Self::new(world, scene))
    }

    #[cfg(feature = "gpu")]
    pub(crate) fn with_world(&self, world: World) -> Self {
        Self { world, settings: self.settings }
    }

    fn dimensions(&self) -> usize {
        self.world.arena().dimensions()
    }

    fn radius(&self) -> f32 {
        self.world.rules().radius.largest()
    }

    fn clusters<const D: usize>(&self) -> Vec<usize> {
        let (particles, MetricSettings { link, least, .. }) =
            (self.world.particles(), self.settings);
        let (space, link) = (self.world.arena().space::<D>(), link.compute_distance(&self.world));
        cluster_sizes(space, particles.positions(), particles.species(), link, least).expect(SOUND)
    }

    fn measure<const D: usize>(&self) -> Metrics {
        let (particles, clusters) = (self.world.particles(), self.clusters::<D>());
        let slow = self.settings.slow * self.radius();
        let motion = Motion::measure(particles.velocities::<D>(), slow).expect(SOUND);
        let mut metrics = Metrics::default();
        metrics.push("particles", particles.len());
        metrics.push("clusters", clusters.len());
        metrics.push("largest_cluster", clusters.iter().copied().max().unwrap_or(0));
        metrics.extend([
            (
                "clustered_share",
                clusters.iter().sum::<usize>() as f64 / particles.len().max(1) as f64,
            ),
            ("mean_speed", motion.mean_speed),
            ("speed_diversity", motion.speed_diversity),
            ("stability", motion.stability),
            ("kinetic_energy", motion.kinetic_energy),
        ]);
        metrics.extend(["momentum_x", "momentum_y", "momentum_z"].into_iter().zip(motion.momentum));
        metrics
    }

    fn distribute<const D: usize>(&self) -> Distributions {
        let (arena, positions) = (self.world.arena(), self.world.particles().positions::<D>());
        let size: [f32; D] = std::array::from_fn(|axis| arena.size[axis]);
        let range = size.iter().fold(self.radius(), |range, side| range.min(0.5 * side));
        let shells =
            pair_correlation(size, arena.boundary == Boundary::Wrap, positions, range, SHELLS);
        let points =
            shells.expect(SOUND).into_iter().map(|shell| [shell.distance, shell.correlation]);
        Distributions { cluster_sizes: self.clusters::<D>(), pair_correlation: points.collect() }
    }
}

/// An edit in the engine's terms, which both back ends take.
pub(crate) enum Stroke {
    Paint(Brush, usize, Random),
    Erase(Brush),
    Push(Brush, [f32; 3], f32),
    Add(Vec<Particle>),
}

impl Stroke {
    pub(crate) fn of(edit: &Edit, seed: u64) -> Result<Self, Error> {
        Ok(match *edit {
            Edit::Add(Add { ref at, radius, count, species, .. }) => {
                Self::Paint(brush(at, radius, species), count, Random::new(seed, "add"))
            }
            Edit::Remove(Remove { ref at, radius, species }) => {
                Self::Erase(brush(at, radius, species))
            }
            Edit::Push(Push { ref at, radius, ref velocity, outward, species }) => {
                Self::Push(brush(at, radius, species), single(velocity), outward as f32)
            }
            Edit::Stamp(ref stamp) => {
                let particle = |row: Vec<f64>| {
                    let row: Vec<f32> = row.into_iter().map(|number| number as f32).collect();
                    life_particle(&row, stamp.at.len())
                };
                Self::Add(placed_rows(stamp).map(particle).collect::<Result<_, _>>()?)
            }
            _ => return Err(unsuitable(edit)),
        })
    }
}

fn brush(at: &[f64], radius: f64, species: Option<u8>) -> Brush {
    Brush { at: single(at), radius: radius as f32, species }
}

fn single(coordinates: &[f64]) -> [f32; 3] {
    point(coordinates).map(|x| x as f32)
}

/// The radius that suits a dot for each particle: small beside their spacing and their reach.
pub(super) fn dot_radius(world: &World) -> f32 {
    let (size, count) = (&world.arena().size, world.particles().len().max(1));
    let room = size.iter().map(|&side| f64::from(side)).product::<f64>() / count as f64;
    let spacing = room.powf(1.0 / size.len() as f64) as f32;
    (0.11 * spacing).min(0.04 * world.rules().radius.largest())
}

impl Engine for Life {
    fn duplicate(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }

    fn view(&self) -> View<'_> {
        View::Particles(&self.world)
    }

    fn advance(&mut self, steps: u64) -> Result<(), Halt> {
        let world = &mut self.world;
        threads::enter(
            threads::count_for(world.particles().len(), LEAST_PARTICLES_PER_THREAD),
            || {
                (0..steps).try_for_each(|taken| {
                    world.step().map_err(|error| Halt { taken, reason: error.to_string() })
                })
            },
        )
    }

    fn retune(&mut self, system: &System, registry: &Registry) -> Result<(), Error> {
        let System::Particles(scene) = system else { unreachable!("no edit changes the system") };
        Ok(self.world.set_rules(scene.rules.clone(), scene.world.boundary, &registry.laws)?)
    }

    fn brush(&mut self, edit: &Edit, seed: u64) -> Result<(), Error> {
        match Stroke::of(edit, seed)? {
            Stroke::Paint(brush, count, mut random) => {
                self.world.paint(brush, count, &mut random)?;
            }
            Stroke::Erase(brush) => _ = self.world.erase(brush)?,
            Stroke::Push(brush, velocity, outward) => self.world.push(brush, velocity, outward)?,
            Stroke::Add(particles) => {
                let mut world = self.world.clone();
                particles.into_iter().try_for_each(|particle| world.add(particle).map(drop))?;
                self.world = world;
            }
        }
        Ok(())
    }

    fn cut(&self, at: [f64; 3], radius: f64) -> Result<Stamp, Error> {
        let (arena, dimensions) = (self.world.arena(), self.dimensions());
        let mut centre = arena.space::<3>().wrap(single(&at));
        // Wrapping round a flat world's third side, which is 0, gives NaN.
        centre[dimensions..].fill(0.0);
        let rows = self.world.particles().iter().filter_map(|(_, particle)| {
            let offset = arena.offset(centre, particle.position);
            let vectors = offset[..dimensions].iter().chain(&particle.velocity[..dimensions]);
            let row = vectors.map(|&x| f64::from(x)).chain([particle.species.into()]);
            let square: f64 = offset.iter().map(|&x| f64::from(x * x)).sum();
            (square <= radius * radius).then(|| row.collect())
        });
        Ok(Stamp { particles: rows.collect(), ..Stamp::default() })
    }

    fn metrics(&self) -> Metrics {
        if self.dimensions() == 2 { self.measure::<2>() } else { self.measure::<3>() }
    }

    fn distributions(&self) -> Option<Distributions> {
        Some(if self.dimensions() == 2 { self.distribute::<2>() } else { self.distribute::<3>() })
    }

    fn is_settled(&self) -> bool {
        let speed_limit = self.settings.slow * self.radius() / SETTLED;
        settling::are_particles_settled(&self.world, speed_limit)
    }

    fn state_hash(&self) -> u64 {
        self.world.particles().state_hash()
    }

    fn draw(&self, camera: &Camera, style: &Style) -> Image {
        let (particles, colours) =
            (self.world.particles(), style.species_colours(self.world.rules().species()));
        let vector = |columns: [&[f32]; 3], slot: usize| {
            columns.map(|column| column.get(slot).copied().unwrap_or(0.0))
        };
        let dot = |slot: usize| Dot {
            position: vector(particles.positions(), slot),
            velocity: vector(particles.velocities(), slot),
            colour: colours[usize::from(particles.species()[slot])],
        };
        let periodic = self.world.arena().boundary == Boundary::Wrap;
        Dots { count: particles.len(), dot, radius: dot_radius(&self.world), periodic }
            .draw(camera, style)
    }

    fn table(&self) -> Table<'_> {
        let (dimensions, particles) = (self.dimensions(), self.world.particles());
        let (count, width) = (particles.len(), 2 * dimensions + 1);
        // Each particle goes to its row, which misses the cache once and not for each column.
        let is_complete = particles.ids().iter().all(|&id| (id as usize) < count);
        let mut ids =
            if is_complete { (0..count as u32).collect() } else { particles.ids().to_vec() };
        ids.sort_unstable();
        let (shape, mut numbers) = (vec![count, width], vec![0.0; count * width]);
        let vectors = [particles.positions::<3>(), particles.velocities()];
        let columns: Vec<_> = vectors.iter().flat_map(|vector| &vector[..dimensions]).collect();
        for (slot, (&id, &species)) in particles.ids().iter().zip(particles.species()).enumerate() {
            let rank =
                if is_complete { id as usize } else { ids.partition_point(|&other| other < id) };
            let row = &mut numbers[rank * width..][..width];
            row.iter_mut().zip(&columns).for_each(|(number, column)| *number = column[slot]);
            row[width - 1] = species.into();
        }
        let header = if dimensions == 2 { "x,y,vx,vy,species" } else { "x,y,z,vx,vy,vz,species" };
        Table {
            shape,
            numbers: Numbers::Single(numbers.into()),
            layout: Layout::Rows { header, ids },
        }
    }

    fn save(&self) -> Vec<u8> {
        encode(self.world.particles(), self.view())
    }

    fn release_scratch(&mut self) {
        self.world.release_scratch();
    }
}
