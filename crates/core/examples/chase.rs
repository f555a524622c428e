//! Three species that chase each other, drawn in letters: `cargo run -p rotifer-core --example chase`.
#![allow(clippy::print_stdout, reason = "an example shows its result")]

use rotifer_core::{Arena, Error, Generator, Laws, Rules, Start, World};

fn main() -> Result<(), Error> {
    let rules = Rules { matrix: Generator::Chase.matrix(3, 42)?, ..Rules::default() };
    let mut world = World::new(Arena::default(), rules, &Laws::default())?;
    world.populate(&Start { count: 600, ..Start::default() }, 42)?;
    for _ in 0..600 {
        world.step()?;
    }

    // The default arena is 1,600 by 1,000.
    let mut screen = [[' '; 80]; 25];
    for (_, particle) in world.particles().iter() {
        let [x, y, _] = particle.position;
        screen[y as usize / 40][x as usize / 20] = ['o', '+', '#'][usize::from(particle.species)];
    }
    screen.iter().for_each(|row| println!("{}", String::from_iter(row)));
    println!("state {:016x}, the same on every machine", world.particles().state_hash());
    Ok(())
}
