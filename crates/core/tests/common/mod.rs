#![allow(dead_code, unreachable_pub, reason = "each test file uses a part")]

use rotifer_core::*;

pub const LAWS: [&str; 5] = ["two-zone", "linear", "constant", "soft-core", "curve"];
pub const BOUNDARIES: [Boundary; 3] = [Boundary::Wrap, Boundary::Bounce, Boundary::Clamp];

pub fn arena(size: &[f32], boundary: Boundary) -> Arena {
    Arena { size: size.to_vec(), boundary }
}

pub fn rules<const N: usize>(rows: [[f32; N]; N]) -> Rules {
    Rules { matrix: Matrix::from_rows(&rows).unwrap(), ..Rules::default() }
}

pub fn world_of(arena: Arena, rules: Rules, particles: &[Particle]) -> World {
    let mut world = World::new(arena, rules, &Laws::default()).unwrap();
    for &particle in particles {
        world.add(particle).unwrap();
    }
    world
}

pub fn populated(arena: Arena, rules: Rules, count: usize, seed: u64) -> World {
    let mut world = world_of(arena, rules, &[]);
    world.populate(&Start { count, ..Start::default() }, seed).unwrap();
    world
}

pub fn run(world: &mut World, steps: usize) {
    for _ in 0..steps {
        world.step().unwrap();
    }
}

pub fn particles(world: &World) -> Vec<Particle> {
    world.particles().iter().map(|(_, particle)| particle).collect()
}

pub fn length(vector: [f32; 3]) -> f64 {
    vector.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>().sqrt()
}

pub fn is_inside(world: &World, particle: &Particle) -> bool {
    let walls = world.arena().boundary != Boundary::Wrap;
    let inside = |(&side, x): (&f32, f32)| (0.0..side).contains(&x) || walls && x == side;
    world.arena().size.iter().zip(particle.position).all(inside)
}
