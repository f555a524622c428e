//! Orbium swims, and is drawn as text: `cargo run -p rotifer-lenia --example glider`.
#![allow(clippy::print_stdout, reason = "an example shows its result")]

use rotifer_lenia::{Error, Preset};

const SIZE: [usize; 2] = [72, 48];
const SHADES: [char; 5] = [' ', '.', ':', 'o', '#'];

fn main() -> Result<(), Error> {
    let mut world = Preset::Orbium.creature().world(&SIZE)?;
    world.run(20);

    // Letters are twice as high as they are wide.
    for row in world.cells().chunks(SIZE[0]).step_by(2) {
        let shade = |cell: &f32| SHADES[(cell * 4.0).ceil() as usize];
        println!("|{}|", row.iter().map(shade).collect::<String>());
    }
    let found = world.measure();
    println!(
        "{}, with a mass of {:.1}, at {:.2} cells a step",
        found.verdict,
        found.mass,
        found.speed()
    );
    Ok(())
}
