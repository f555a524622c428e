//! A world as `serde` saves it. What is read back is checked.

use alloc::sync::Arc;
use alloc::vec::Vec;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::limits::check_crowding;
use crate::model::Model;
use crate::particle::Body;
use crate::state::State;
use crate::{Error, Rules, World};

#[derive(Serialize, Deserialize)]
struct Saved<R> {
    size: [f64; 2],
    seed: u64,
    rules: R,
    state: State,
}

impl Serialize for World {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Model { size, seed, ref rules, .. } = *self.model;
        // The order in memory depends on the threads, and a file must not.
        let state = State { bodies: self.in_order().copied().collect(), ..self.state };
        Saved { size, seed, rules, state }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for World {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        restore(Saved::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

fn restore(Saved { size, seed, rules, state }: Saved<Rules>) -> Result<World, Error> {
    World::validate(size, state.bodies.len().max(1), &rules)?;
    let is_sound = |body: &Body| {
        let [x, y] = body.position;
        let wrapped = [(x, size[0]), (y, size[1]), (body.hue, core::f64::consts::TAU)];
        wrapped.iter().all(|(value, period)| (0.0..*period).contains(value))
            && body.numbers().all(f64::is_finite)
    };
    if !state.bodies.iter().all(is_sound) {
        return Err(Error::Damaged("a particle is outside the world, or not finite"));
    }
    let books = [state.time, state.initial_energy, state.audit.residual, state.audit.heat];
    let mut books = state.totals.columns().map(|(_, total)| total).chain(books);
    if !books.all(f64::is_finite) || state.step > i64::MAX as u64 {
        return Err(Error::Damaged("the ledger or the step number is out of range"));
    }
    check_crowding(&state.bodies, &mut Vec::new())?;
    let world = World::assemble(Arc::new(Model::new(size, seed, rules)?), state);
    let ids = world.in_order().map(|body| body.id).chain([world.state.next_id]);
    if !ids.is_sorted_by(|earlier, later| earlier < later) {
        return Err(Error::Damaged("two particles share an identity"));
    }
    Ok(world)
}
