//! Adding, removing and pushing particles within a disc or ball.

use alloc::vec::Vec;

use rotifer_math::Random;

use crate::error::check_range;
use crate::layout::{in_ball, length};
use crate::world::{MAX_MAGNITUDE, check_species};
use crate::{Error, Particle, World};

/// The particles that an edit is for: those in a disc or ball, which reaches across the seam.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Brush {
    /// Its middle. In 2D the third coordinate is ignored.
    pub at: [f32; 3],
    /// Its radius.
    pub radius: f32,
    /// One species, or all.
    pub species: Option<u8>,
}

impl World {
    /// Adds `count` particles at rest, at random within the brush. If it names no species, each
    /// gets a random one.
    ///
    /// # Errors
    ///
    /// If the brush is out of range, or there would be too many particles.
    pub fn paint(&mut self, brush: Brush, count: usize, random: &mut Random) -> Result<(), Error> {
        let centre = self.brush_centre(brush)?;
        self.particles.reserve("count", count)?;
        for _ in 0..count {
            let offset = in_ball(self.arena().dimensions(), random);
            let position: [f32; 3] = core::array::from_fn(|a| centre[a] + brush.radius * offset[a]);
            let species =
                brush.species.unwrap_or_else(|| random.below(self.rules().species()) as u8);
            self.admit(Particle::at(position, species));
        }
        Ok(())
    }

    /// Removes the particles within the brush, and returns their number.
    ///
    /// # Errors
    ///
    /// If the brush is out of range.
    pub fn erase(&mut self, brush: Brush) -> Result<usize, Error> {
        let touched = self.touched(brush, self.brush_centre(brush)?);
        touched.iter().rev().for_each(|&slot| self.particles.swap_remove(slot as usize));
        Ok(touched.len())
    }

    /// Adds to the velocity of each particle within the brush: `velocity` itself, and `outward`
    /// away from the middle (negative attracts).
    ///
    /// # Errors
    ///
    /// If the brush or a speed is out of range.
    pub fn push(&mut self, brush: Brush, velocity: [f32; 3], outward: f32) -> Result<(), Error> {
        let centre = self.brush_centre(brush)?;
        check_range("outward", outward, -MAX_MAGNITUDE..=MAX_MAGNITUDE)?;
        for (axis, speed) in velocity.into_iter().enumerate() {
            check_range(format_args!("velocity[{axis}]"), speed, -MAX_MAGNITUDE..=MAX_MAGNITUDE)?;
        }
        for slot in self.touched(brush, centre).into_iter().map(|slot| slot as usize) {
            let offset = self.arena().offset(centre, self.particles.get(slot).position);
            let distance = length(offset);
            for axis in 0..self.arena().dimensions() {
                let away = if distance > 0.0 { offset[axis] / distance } else { 0.0 };
                self.particles.velocities[axis][slot] += velocity[axis] + outward * away;
            }
        }
        Ok(())
    }

    fn brush_centre(&self, brush: Brush) -> Result<[f32; 3], Error> {
        check_range("radius", brush.radius, 0.0..=MAX_MAGNITUDE)?;
        check_species("species", brush.species.unwrap_or(0), self.rules().species())?;
        let mut centre = [0.0; 3];
        for (axis, centre) in centre.iter_mut().enumerate().take(self.arena().dimensions()) {
            check_range(
                format_args!("at[{axis}]"),
                brush.at[axis],
                -MAX_MAGNITUDE..=MAX_MAGNITUDE,
            )?;
            *centre = self.arena().space::<3>().wrap(brush.at)[axis];
        }
        Ok(centre)
    }

    /// The slots of the particles within the brush, in order.
    fn touched(&self, brush: Brush, centre: [f32; 3]) -> Vec<u32> {
        let space = self.arena().space::<3>();
        let [_, period, _] = space.periods();
        // Slots run along y, so this quick test seldom changes its answer. It leaves room for rounding.
        let may_touch = |y: f32| {
            let apart = (y - centre[1]).abs();
            apart.min(period - apart) <= 2.0 * brush.radius
        };
        let touches = |&slot: &u32| {
            let Particle { position, species, .. } = self.particles.get(slot as usize);
            brush.species.is_none_or(|wanted| wanted == species)
                && length(space.offset(centre, position)) <= brush.radius
        };
        let slots = (0..).zip(&self.particles.positions[1]);
        slots.filter(|&(_, &y)| may_touch(y)).map(|(slot, _)| slot).filter(touches).collect()
    }
}
