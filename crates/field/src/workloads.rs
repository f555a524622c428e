//! The worlds on which the step is timed, shared by every benchmark.
//!
//! The baseline to time them against is [`PlainStepper`](crate::PlainStepper). A clone has no scratch
//! space yet, so take one step before starting the clock.

use alloc::sync::Arc;

use crate::model::Model;
use crate::particle::{Body, add_scaled, wrap};
use crate::state::State;
use crate::{Error, Rules, World};

/// The particles in the large ecosystem.
pub const LARGE_COUNT: usize = 4000;

/// The side that gives it the density of 600 particles in a square of side 28.
pub const LARGE_SIDE: f64 = 72.3;

/// The large ecosystem at time 60, when its clumps have formed and its powers balance. Getting
/// there takes a few seconds.
///
/// # Errors
///
/// None, unless the step is broken.
pub fn evolved_ecosystem() -> Result<World, Error> {
    let mut world = World::new([LARGE_SIDE; 2], LARGE_COUNT, 1, Rules::default())?;
    world.advance(6000)?;
    Ok(world)
}

/// `across` × `across` copies of `world` side by side, with new books. Ten across make 400,000
/// particles of the large ecosystem. Each copy gets its own kicks, so they soon differ.
///
/// # Errors
///
/// If that is more than a world holds.
pub fn tiled(world: &World, across: u8) -> Result<World, Error> {
    let (side, tiles) = (world.size(), usize::from(across).pow(2));
    let size = side.map(|side| side * f64::from(across));
    World::validate(size, world.len().saturating_mul(tiles), world.rules())?;
    let corners = (0..across).flat_map(|row| {
        (0..across).map(move |column| [side[0] * f64::from(column), side[1] * f64::from(row)])
    });
    let copies = corners.flat_map(|corner| world.in_order().map(move |body| (corner, body)));
    let bodies = (0..).zip(copies).map(|(id, (corner, body))| {
        let [x, y] = add_scaled(body.position, 1.0, corner);
        Body { position: [wrap(x, size[0]), wrap(y, size[1])], id, ..*body }
    });
    let model = Model::new(size, world.model.seed, world.rules().clone())?;
    let state = State { step: world.steps(), ..State::opening(&model, bodies.collect()) };
    Ok(World::assemble(Arc::new(model), state))
}
