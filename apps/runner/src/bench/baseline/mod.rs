//! Each job as one would first write it well: the usual algorithm, in plain Rust, on one thread.
//! The field's is `rotifer_field::PlainStepper`.

mod cell_list;
mod lenia;
mod particles;

pub(super) use cell_list::CellList;
pub(super) use lenia::PlainLenia;
pub(super) use particles::PlainParticles;

use crate::Failure;

/// Whether a baseline takes no more than a few seconds for these points.
pub(super) fn is_quick(count: usize, neighbours: f64) -> bool {
    const NEIGHBOURS_WORTH_A_SORT: f64 = 20.0;
    count as f64 * (neighbours + NEIGHBOURS_WORTH_A_SORT) <= 1e8
}

/// A baseline counts only if it does the same job.
pub(super) fn agrees(ours: &[f32], plain: &[f32], tolerance: f32) -> Result<(), Failure> {
    let close = |(ours, plain): (&f32, &f32)| (ours - plain).abs() <= tolerance;
    if ours.len() == plain.len() && ours.iter().zip(plain).all(close) {
        Ok(())
    } else {
        Err(Failure::other("the baseline gives another result"))
    }
}
