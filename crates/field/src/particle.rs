use core::f64::consts::TAU;

use rotifer_math::Number;

use crate::limits::SANE;
use crate::{Error, Rules};

/// A particle, as it is given to a world and read from one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct Particle {
    /// Where it is. A world wraps this into its rectangle.
    pub position: [f64; 2],
    /// How it moves.
    pub velocity: [f64; 2],
    /// An angle in radians. A world wraps this into [0, 2π).
    pub hue: f64,
}

/// What else a world knows of a particle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Status {
    /// Its place in the order of creation, which lasts when others are removed.
    pub id: u32,
    /// Energy that its hue has released and its chase has not spent; with fuel, its tank.
    pub purse: f64,
    /// Whether the throttle cut its chase to less than half in the last step.
    pub stalled: bool,
}

/// All the state of one particle. Histories hold the newer value first.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Body {
    /// Within the world's rectangle.
    pub position: [f64; 2],
    /// How it moves.
    pub velocity: [f64; 2],
    /// In the last two steps.
    pub accelerations: [[f64; 2]; 2],
    /// From 0 to under 2π.
    pub hue: f64,
    /// As [`Status::purse`].
    pub purse: f64,
    /// Its own `battery`, which the sun may have boosted.
    pub battery: f64,
    /// What was asked of the battery in the last two steps.
    pub powers: [f64; 2],
    /// The potential's derivative by its hue, after the last two steps.
    pub gradients: [f64; 2],
    /// As [`Status::id`].
    pub id: u32,
    /// Whether it crossed the world's edge in the last step.
    pub crossed_edge: bool,
    /// As [`Status::stalled`].
    pub stalled: bool,
}

impl Particle {
    pub(crate) fn check(&self, index: usize) -> Result<(), Error> {
        let Self { position: [x, y], velocity: [vx, vy], hue } = *self;
        let columns = [("x", x), ("y", y), ("vx", vx), ("vy", vy), ("hue", hue)];
        match columns.into_iter().find(|&(_, value)| !SANE.contains(value)) {
            Some((column, value)) => Err(Error::Particle { index, column, value }),
            None => Ok(()),
        }
    }
}

impl Body {
    /// A body without a history yet.
    pub(crate) fn new(particle: Particle, id: u32, size: [f64; 2], rules: &Rules) -> Self {
        Self {
            position: [0, 1].map(|axis| wrap(particle.position[axis], size[axis])),
            velocity: particle.velocity,
            hue: wrap(particle.hue, TAU),
            purse: Self::first_purse(rules),
            battery: rules.battery,
            id,
            ..Self::default()
        }
    }

    /// The purse that a particle starts with.
    pub fn first_purse(rules: &Rules) -> f64 {
        if rules.fuel { rules.fuel_start } else { 0.0 }
    }

    pub(crate) fn particle(&self) -> Particle {
        Particle { position: self.position, velocity: self.velocity, hue: self.hue }
    }

    pub(crate) fn status(&self) -> Status {
        Status { id: self.id, purse: self.purse, stalled: self.stalled }
    }

    /// The mean velocity that the history predicts for the coming step.
    #[inline(always)]
    pub(crate) fn predicted_velocity(&self, dt: f64) -> [f64; 2] {
        let [newer, older] = self.accelerations;
        add_scaled(self.velocity, 0.5 * dt, add_scaled(scaled(2.0, newer), -1.0, older))
    }

    /// Moves by `offset`, and notes whether that crossed the world's edge.
    #[inline(always)]
    pub(crate) fn travel(&mut self, offset: [f64; 2], size: [f64; 2]) {
        let free = add_scaled(self.position, 1.0, offset);
        self.position = [wrap(free[0], size[0]), wrap(free[1], size[1])];
        self.crossed_edge = self.position != free;
    }

    pub(crate) fn numbers(&self) -> impl Iterator<Item = f64> + use<> {
        let [newer, older] = self.accelerations;
        let pairs = [self.position, self.velocity, newer, older, self.powers, self.gradients];
        pairs.into_iter().flatten().chain([self.hue, self.purse, self.battery])
    }
}

/// The image of `value` from 0 up to, but not including, `period`.
#[inline(always)]
pub(crate) fn wrap(value: f64, period: f64) -> f64 {
    if (0.0..period).contains(&value) {
        return value;
    }
    let rest = value % period;
    let wrapped = if rest < 0.0 { rest + period } else { rest };
    if wrapped == period { 0.0 } else { wrapped }
}

/// The vector from one wrapped point to the nearest image of another.
#[inline(always)]
pub(crate) fn offset(from: [f64; 2], to: [f64; 2], size: [f64; 2]) -> [f64; 2] {
    let [x, y] = add_scaled(to, -1.0, from);
    [x - rotifer_hash::seam_shift(x, size[0]), y - rotifer_hash::seam_shift(y, size[1])]
}

#[inline(always)]
pub(crate) fn dot<N: Number>(a: [N; 2], b: [N; 2]) -> N {
    a[0] * b[0] + a[1] * b[1]
}

#[inline(always)]
pub(crate) fn scaled<N: Number>(factor: N, a: [N; 2]) -> [N; 2] {
    [factor * a[0], factor * a[1]]
}

#[inline(always)]
pub(crate) fn add_scaled<N: Number>(a: [N; 2], factor: N, b: [N; 2]) -> [N; 2] {
    [a[0] + factor * b[0], a[1] + factor * b[1]]
}
