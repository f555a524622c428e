//! Turns the summed forces into new velocities and positions, in the sorted order.

use core::hint::select_unpredictable;
use core::mem;
use core::sync::atomic::{AtomicU32, Ordering};

use rotifer_hash::Index;
use rotifer_math::simd::{Level, dispatch};
use rotifer_math::{Number, threads};

use super::Physics;
use super::share::Shares;
use crate::rounding::{compute_threshold, dither_increment};
use crate::{Error, Particles};

/// The particles that a thread takes at a time in the light passes.
pub(super) const CHUNK: usize = 2048;

/// Slower than this along an axis is at rest. Friction alone would end in subnormal numbers, which are slow.
pub const STILL: f32 = 1e-18;

/// The inputs of one step's integration.
pub(super) struct Integrator<'a, const D: usize> {
    pub(super) physics: &'a Physics,
    pub(super) level: Level,
    pub(super) index: &'a Index<D>,
    pub(super) shares: &'a Shares<D>,
    /// The particles' ids, by sorted slot.
    pub(super) ids: &'a [u32],
    /// The low bits of the number of earlier steps.
    pub(super) step_count: u32,
}

impl<const D: usize> Integrator<'_, D> {
    /// The index holds a copy of the positions, so their arrays are free to take the new velocities.
    /// Only if those are all finite do the old velocities' arrays take the new positions.
    pub(super) fn advance_particles(
        &self,
        particles: &mut Particles,
        threads: usize,
    ) -> Result<(), Error> {
        let Self { physics, level, index, .. } = *self;
        let Particles { positions, velocities, .. } = particles;
        let first_diverged = AtomicU32::new(u32::MAX);
        threads::share(threads, chunks::<D>(positions), |(first, mut new)| {
            dispatch!(level, _ => {
                for axis in 0..D {
                    self.compute_velocities(axis, first, new[axis], &velocities[axis]);
                }
                if let Err(slot) = limit_speeds(physics.rules.max_speed, &mut new) {
                    first_diverged.fetch_min(self.ids[first + slot], Ordering::Relaxed);
                }
            });
        });

        let id = first_diverged.into_inner();
        if id != u32::MAX {
            for (column, sorted) in positions.iter_mut().zip(index.columns()) {
                index.order().iter().zip(sorted).for_each(|(&from, &x)| column[from as usize] = x);
            }
            return Err(Error::Diverged { law: physics.law.name(), id });
        }

        mem::swap(positions, velocities);
        let both = chunks::<D>(positions).zip(chunks::<D>(velocities));
        threads::share(threads, both, |((first, positions), (_, velocities))| {
            for (axis, (new, velocities)) in positions.into_iter().zip(velocities).enumerate() {
                dispatch!(level, _ => self.compute_positions(axis, first, new, velocities));
            }
        });
        Ok(())
    }

    /// Writes the new velocities of the sorted slots from `first` on. `unsorted` holds the old ones.
    #[inline(always)]
    fn compute_velocities(&self, axis: usize, first: usize, new: &mut [f32], unsorted: &[f32]) {
        let Physics { ref rules, kept_per_step, rounding, .. } = *self.physics;
        new.fill(0.0);
        self.shares.add_up(axis, first, new);
        let mut old = [0.0; CHUNK];
        for (old, &from) in old.iter_mut().zip(&self.index.order()[first..]) {
            *old = unsorted[from as usize];
        }
        let impulse = rules.force * rules.dt;
        let flush_to_zero = |velocity: f32| if velocity.abs() < STILL { 0.0 } else { velocity };
        if let Some(loss) = rounding.velocity_loss {
            for ((sum, &old), &id) in new.iter_mut().zip(&old).zip(&self.ids[first..]) {
                let change = *sum * impulse * kept_per_step - old * loss;
                let threshold = compute_threshold(self.step_count, id, 3 + axis);
                *sum = flush_to_zero(old + dither_increment(change, old, threshold));
            }
        } else {
            for (sum, old) in new.iter_mut().zip(&old) {
                *sum = flush_to_zero((old + *sum * impulse) * kept_per_step);
            }
        }
    }

    /// Writes the new positions of the sorted slots from `first` on, and applies the boundary.
    #[inline(always)]
    fn compute_positions(
        &self,
        axis: usize,
        first: usize,
        new: &mut [f32],
        velocities: &mut [f32],
    ) {
        let Physics { arena, rules, rounding, .. } = self.physics;
        let (dt, side, old) = (rules.dt, arena.size[axis], &self.index.columns()[axis][first..]);
        let is_inside = |position: f32| (position >= 0.0) & (position < side);
        let mut all_inside = true;
        if let Some([low, high]) = rounding.steady_range {
            new.fill(0.0);
            self.shares.add_up(axis, first, new);
            let (impulse, step_count) = (rules.force * dt, self.step_count);
            let inputs = old.iter().zip(velocities.iter()).zip(&self.ids[first..]);
            for (new, ((&old, &velocity), &id)) in new.iter_mut().zip(inputs) {
                let (ratio, increment) = (*new * impulse / velocity, velocity * dt);
                // A coordinate below 0 wraps to the far side, where the ulp is largest.
                let magnitude = if old + increment < 0.0 { side } else { old };
                let threshold = compute_threshold(step_count, id, axis);
                let dithered = dither_increment(increment, magnitude, threshold);
                let is_steady = (ratio >= low) & (ratio <= high);
                *new = old + select_unpredictable(is_steady, dithered, increment);
            }
            // In the loop above, a branch or this reduction would prevent vectorisation.
            all_inside = new.iter().fold(true, |all, &position| all & is_inside(position));
        } else {
            for ((new, old), velocity) in new.iter_mut().zip(old).zip(velocities.iter()) {
                *new = old + velocity * dt;
                all_inside &= is_inside(*new);
            }
        }
        if !all_inside {
            for (position, velocity) in new.iter_mut().zip(velocities) {
                arena.boundary.confine(side, position, velocity);
            }
        }
    }
}

/// The first `D` columns in chunks, each with its first slot.
fn chunks<const D: usize>(
    columns: &mut [alloc::vec::Vec<f32>; 3],
) -> impl Iterator<Item = (usize, [&mut [f32]; D])> {
    let firsts = (0..columns[0].len()).step_by(CHUNK);
    let mut columns = columns.each_mut().map(|column| column.chunks_mut(CHUNK));
    firsts.map(move |first| {
        (first, core::array::from_fn(|axis| columns[axis].next().unwrap_or_default()))
    })
}

/// Fails with the place of the first speed that is not finite.
#[inline(always)]
fn limit_speeds<const D: usize>(limit: f32, velocities: &mut [&mut [f32]; D]) -> Result<(), usize> {
    let mut squares = [0.0_f32; CHUNK];
    let squares = &mut squares[..velocities[0].len()];
    for column in velocities.iter() {
        squares.iter_mut().zip(column.iter()).for_each(|(square, v)| *square += v * v);
    }
    // Just under the limit, so that rounding never carries a speed over it.
    let limit = limit * (1.0 - 4.0 * f32::EPSILON);
    let most = (limit * limit).min(f32::MAX);
    if squares.iter().fold(true, |all, &square| all & (square <= most)) {
        return Ok(());
    }
    if let Some(slot) = squares.iter().position(|square| !square.is_finite()) {
        return Err(slot);
    }
    for square in squares.iter_mut() {
        *square = if *square > most { limit / Number::sqrt(*square) } else { 1.0 };
    }
    for column in velocities {
        // Adding zero turns −0 into 0.
        column.iter_mut().zip(squares.iter()).for_each(|(v, scale)| *v = *v * scale + 0.0);
    }
    Ok(())
}
