use std::array;

use rotifer_core::{Rules, World};

use super::CellList;

/// Particle Life under the law `two-zone`, on a square torus.
pub(crate) struct PlainParticles<const D: usize> {
    rules: Rules,
    side: f32,
    cells: CellList<D>,
    positions: Vec<[f32; D]>,
    pub(crate) velocities: Vec<[f32; D]>,
    species: Vec<usize>,
    /// The attraction, the inverse of the radius, and beta, row by row.
    pairs: Vec<[f32; 3]>,
}

impl<const D: usize> PlainParticles<D> {
    /// A copy of `world`, with its particles in the order of its slices.
    pub(crate) fn new(world: &World) -> Self {
        let (rules, side, particles) = (world.rules(), world.arena().size[0], world.particles());
        let rows = |columns: [&[f32]; D]| {
            (0..particles.len()).map(|slot| columns.map(|column| column[slot])).collect()
        };
        let pair = |index: usize| {
            let pair = rules.pair::<f32>(index / rules.species(), index % rules.species());
            [pair.attraction, pair.radius.recip(), pair.beta]
        };
        Self {
            rules: rules.clone(),
            pairs: (0..rules.species().pow(2)).map(pair).collect(),
            side,
            cells: CellList::new(side, rules.radius.largest(), particles.len()),
            positions: rows(particles.positions()),
            velocities: rows(particles.velocities()),
            species: particles.species().iter().map(|&species| species.into()).collect(),
        }
    }

    pub(crate) fn step(&mut self) {
        let Self { rules, side, cells, positions, velocities, species, pairs } = self;
        let (impulse, kinds) = (rules.force * rules.dt, rules.species());
        cells.build(positions);
        cells.for_each_pair(|pair, offset| {
            let [a, b] = pair.map(|place| place as usize);
            let distance = length(offset);
            let scale = if distance > 0.0 { impulse / distance } else { 0.0 };
            let felt = scale * two_zone(pairs[species[a] * kinds + species[b]], distance);
            let caused = scale * two_zone(pairs[species[b] * kinds + species[a]], distance);
            velocities[a] = array::from_fn(|axis| velocities[a][axis] + felt * offset[axis]);
            velocities[b] = array::from_fn(|axis| velocities[b][axis] - caused * offset[axis]);
        });
        let kept = rules.kept_per_step() as f32;
        for (position, velocity) in positions.iter_mut().zip(velocities) {
            let scale = kept.min(rules.max_speed / length(*velocity));
            for (x, v) in position.iter_mut().zip(velocity) {
                *v *= scale;
                *x = (*x + *v * rules.dt).rem_euclid(*side);
            }
        }
    }
}

fn two_zone([attraction, inverse_radius, beta]: [f32; 3], distance: f32) -> f32 {
    let t = distance * inverse_radius;
    let tent = 1.0 - (2.0 * t - 1.0 - beta).abs() / (1.0 - beta);
    (t / beta - 1.0).min(0.0) + attraction * tent.max(0.0)
}

fn length<const D: usize>(vector: [f32; D]) -> f32 {
    vector.iter().map(|x| x * x).sum::<f32>().sqrt()
}
