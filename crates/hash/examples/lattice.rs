//! The neighbours of a square lattice on a torus: `cargo run -p rotifer-hash --example lattice`.
#![allow(clippy::print_stdout, reason = "an example shows its result")]

use rotifer_hash::{Error, Index, Space};

fn main() -> Result<(), Error> {
    let points: Vec<[f32; 2]> = (0..10_000).map(|i| [i % 100, i / 100].map(|x| x as f32)).collect();
    let mut index = Index::new(Space::Periodic([100.0, 100.0]), 1.2)?;
    index.build(&points)?;
    println!("{} points make {} pairs", index.len(), index.count_pairs());

    // Two of the corner's four neighbours lie across a seam.
    index.for_each_neighbour([0.0, 0.0], |neighbour| {
        println!("{:?} lies at an offset of {:?}", points[neighbour.index], neighbour.offset);
    });
    Ok(())
}
