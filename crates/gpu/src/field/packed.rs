//! The field's particles and books, as the shaders hold them.

use std::f64::consts::TAU;

use bytemuck::{Pod, Zeroable};
use rotifer_field::backend::Body;
use rotifer_field::{Energy, Flows};

pub(super) const UNITS_PER_TURN: f64 = (1_u64 << 32) as f64;

/// As `Body` in `space.wgsl`. Unpacking loses nothing, so a world that has been to the CPU and back
/// goes on with the same bits.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Packed {
    position: [u32; 2],
    velocity: [f32; 2],
    accelerations: [[f32; 2]; 2],
    powers: [f32; 2],
    gradients: [f32; 2],
    hue: u32,
    purse: f32,
    battery: f32,
    id: u32,
    crossed_edge: u32,
    stalled: u32,
    is_erased: u32,
    padding: u32,
}

/// The nearest fraction of a turn, wrapped.
pub(super) fn units(value: f64, period: f64) -> u32 {
    (value / period * UNITS_PER_TURN).round() as i64 as u32
}

impl Packed {
    pub(super) fn new(body: &Body, size: [f64; 2]) -> Self {
        let narrow = |pair: [f64; 2]| pair.map(|value| value as f32);
        Self {
            position: [0, 1].map(|axis| units(body.position[axis], size[axis])),
            velocity: narrow(body.velocity),
            accelerations: body.accelerations.map(narrow),
            powers: narrow(body.powers),
            gradients: narrow(body.gradients),
            hue: units(body.hue, TAU),
            purse: body.purse as f32,
            battery: body.battery as f32,
            id: body.id,
            crossed_edge: body.crossed_edge.into(),
            stalled: body.stalled.into(),
            ..Self::zeroed()
        }
    }

    /// `None` for an erased slot.
    pub(super) fn body(&self, size: [f64; 2]) -> Option<Body> {
        let widen = |pair: [f32; 2]| pair.map(f64::from);
        let value = |units: u32, period: f64| f64::from(units) / UNITS_PER_TURN * period;
        (self.is_erased == 0).then(|| Body {
            position: [0, 1].map(|axis| value(self.position[axis], size[axis])),
            velocity: widen(self.velocity),
            accelerations: self.accelerations.map(widen),
            powers: widen(self.powers),
            gradients: widen(self.gradients),
            hue: value(self.hue, TAU),
            purse: self.purse.into(),
            battery: self.battery.into(),
            id: self.id,
            crossed_edge: self.crossed_edge != 0,
            stalled: self.stalled != 0,
        })
    }
}

/// One workgroup's sums.
pub(super) type Part = [f32; 12];

fn add_up(parts: &[Part]) -> [f64; 12] {
    let add =
        |sums: [f64; 12], part: &Part| std::array::from_fn(|at| sums[at] + f64::from(part[at]));
    parts.iter().fold([0.0; 12], add)
}

/// What a step's parts book.
pub(super) fn flows(parts: &[Part]) -> Flows {
    let [kick, sun, drive, feed, drag, friction, spill, unpaid, chase_work, ..] = add_up(parts);
    Flows { kick, sun, drive, feed, edits: 0.0, drag, friction, spill, unpaid, chase_work }
}

/// What a survey's parts say.
#[derive(Clone, Copy, Debug)]
pub(super) struct Survey {
    pub(super) energy: Energy,
    pub(super) is_crowded: bool,
}

impl Survey {
    pub(super) fn new(parts: &[Part]) -> Self {
        let [kinetic, potential, purses, debt, crowded, ..] = add_up(parts);
        Self { energy: Energy { kinetic, potential, purses, debt }, is_crowded: crowded > 0.0 }
    }
}
