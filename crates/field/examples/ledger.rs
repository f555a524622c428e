//! A small ecosystem and its books: `cargo run --release -p rotifer-field --example ledger`.
#![allow(clippy::print_stdout, reason = "an example shows its result")]

use rotifer_field::{Error, Rules, World};

fn main() -> Result<(), Error> {
    let mut world = World::new([16.0, 16.0], 200, 1, Rules::default())?;
    println!("time  clumps  chasers  injected     heat    energy  residual");
    for _ in 0..6 {
        world.advance(500)?;
        let (found, ledger) = (world.metrics(), world.ledger());
        println!(
            "{:4.0} {:7} {:8} {:9.1} {:8.1} {:9.1} {:9.4}",
            ledger.time,
            found.clumps,
            found.chasers,
            ledger.totals.injected(),
            ledger.totals.heat(),
            ledger.energy.total(),
            ledger.residual(),
        );
    }
    Ok(())
}
