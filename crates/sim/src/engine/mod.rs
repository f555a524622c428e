//! What a [`Simulation`](crate::Simulation) needs from each kind of world.

pub(crate) mod field;
pub(crate) mod lenia;
pub(crate) mod particles;
mod settling;

use std::any::Any;
use std::borrow::Cow;

use rotifer_math::sin_cos;
use rotifer_render::{Camera, Image, Style};
use rotifer_scene::{Edit, Error, Registry, Scene, Stamp, System};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Metrics;

/// A world as its own crate knows it.
#[derive(Clone, Copy, Debug)]
pub enum View<'a> {
    /// Particle Life.
    Particles(&'a rotifer_core::World),
    /// Lenia.
    Lenia(&'a rotifer_lenia::World),
    /// The energy-conserving field.
    Field(&'a rotifer_field::World),
}

impl View<'_> {
    /// The radius, in the world's units, of a dot that suits its particles. Lenia has none.
    pub fn dot_radius(self) -> Option<f32> {
        match self {
            Self::Particles(world) => Some(particles::dot_radius(world)),
            Self::Lenia(_) => None,
            Self::Field(world) => Some(field::dot_radius(world)),
        }
    }

    /// About how many bytes its state takes, in a clone or a snapshot.
    pub fn state_bytes(self) -> usize {
        match self {
            Self::Particles(world) => {
                (8 * world.arena().dimensions() + 5) * world.particles().len()
            }
            Self::Lenia(world) => size_of_val(world.cells()),
            Self::Field(world) => 128 * world.len(),
        }
    }

    /// Whether it is a grid whose cells are on or off, and should show as squares.
    pub fn is_crisp(self) -> bool {
        matches!(self, Self::Lenia(world) if lenia::is_crisp(world.rules()))
    }
}

/// Measurements of Particle Life that are more than one number.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Distributions {
    /// The particles in each cluster, the largest first.
    pub cluster_sizes: Vec<usize>,
    /// The pair correlation as points `[r, g(r)]`, out to the largest radius.
    pub pair_correlation: Vec<[f64; 2]>,
}

/// A state as numbers, for other programs.
pub(crate) struct Table<'a> {
    /// As NumPy would have it. The last axis changes fastest.
    pub(crate) shape: Vec<usize>,
    pub(crate) numbers: Numbers<'a>,
    pub(crate) layout: Layout,
}

pub(crate) enum Numbers<'a> {
    Single(Cow<'a, [f32]>),
    Double(Vec<f64>),
}

pub(crate) enum Layout {
    /// One row for each particle.
    Rows { header: &'static str, ids: Vec<u32> },
    /// One block of these sides for each channel.
    Cells { size: Vec<usize> },
}

/// Why the steps ended early, and how many were taken.
pub(crate) struct Halt {
    pub(crate) taken: u64,
    pub(crate) reason: String,
}

/// One kind of world. Whatever fails leaves it as it was.
pub(crate) trait Engine: Any + Send + Sync {
    /// A copy of the state, with no scratch space.
    fn duplicate(&self) -> Box<dyn Engine>;

    fn view(&self) -> View<'_>;

    fn advance(&mut self, steps: u64) -> Result<(), Halt>;

    /// How many steps apart [`observe`](Self::observe) is due, for measurements that span time.
    fn observation_interval(&self) -> Option<u64> {
        None
    }

    fn observe(&mut self) {}

    /// Takes the rules of a system of its own kind.
    fn retune(&mut self, system: &System, registry: &Registry) -> Result<(), Error>;

    /// Makes an edit that has been checked, other than a `Set`.
    fn brush(&mut self, edit: &Edit, seed: u64) -> Result<(), Error>;

    /// What lies within `radius` of `at`.
    fn cut(&self, at: [f64; 3], radius: f64) -> Result<Stamp, Error>;

    fn metrics(&self) -> Metrics;

    fn distributions(&self) -> Option<Distributions> {
        None
    }

    /// Whether nothing more will happen by itself.
    fn is_settled(&self) -> bool;

    fn state_hash(&self) -> u64;

    fn draw(&self, camera: &Camera, style: &Style) -> Image;

    fn table(&self) -> Table<'_>;

    /// The state in postcard, as [`restore`] reads it.
    fn save(&self) -> Vec<u8>;

    /// Brings the present state to the CPU. If it is lost, what only looks gets an earlier one.
    fn check_present(&self) -> std::io::Result<()> {
        Ok(())
    }

    fn release_scratch(&mut self) {
        // Most engines' scratch space is small beside their state.
    }
}

/// The world that a scene starts with.
pub(crate) fn start(scene: &Scene) -> Result<Box<dyn Engine>, Error> {
    let (seed, Registry { laws, growths }) = (scene.seed, scene.registry());
    Ok(match &scene.system {
        System::Particles(scene) => Box::new(particles::Life::new(scene.build(seed, laws)?, scene)),
        System::Lenia(scene) => Box::new(scene.build(seed, growths)?),
        System::Field(scene) => Box::new(field::Field::new(scene.build(seed)?)),
    })
}

/// The world under `system` that has the saved `state` after `step_count` steps.
pub(crate) fn restore(
    system: &System,
    registry: &Registry,
    step_count: u64,
    state: &[u8],
) -> Result<Box<dyn Engine>, Error> {
    Ok(match system {
        System::Particles(scene) => {
            Box::new(particles::Life::restore(scene, &registry.laws, step_count, state)?)
        }
        System::Lenia(scene) => Box::new(lenia::restore(scene, &registry.growths, state)?),
        System::Field(scene) => Box::new(field::Field::restore(scene, state)?),
    })
}

fn encode(state: &impl Serialize, view: View<'_>) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(view.state_bytes() + 1024);
    postcard::to_extend(state, &mut bytes).expect("a vector takes any bytes");
    bytes
}

fn decode<T: DeserializeOwned>(state: &[u8]) -> Result<T, Error> {
    match postcard::take_from_bytes(state) {
        Ok((state, [])) => Ok(state),
        Err(postcard::DeserializerError::Decode(postcard::DecodeError::Pop(_))) => {
            Err(Error::new("the state is shorter than it declares"))
        }
        _ => Err(Error::new("the state holds values that no run can reach")),
    }
}

/// Two or three coordinates as three.
pub(crate) fn point(coordinates: &[f64]) -> [f64; 3] {
    [0, 1, 2].map(|axis| coordinates.get(axis).copied().unwrap_or(0.0))
}

/// The rows of a stamp's particles: turned, scaled and moved to their place.
fn placed_rows(stamp: &Stamp) -> impl Iterator<Item = Vec<f64>> {
    let ((sin, cos), dimensions) = (sin_cos(stamp.angle), stamp.at.len());
    stamp.particles.iter().cloned().map(move |mut row| {
        for x in [0, dimensions] {
            (row[x], row[x + 1]) =
                (cos * row[x] - sin * row[x + 1], sin * row[x] + cos * row[x + 1]);
        }
        row.iter_mut().zip(&stamp.at).for_each(|(x, at)| *x = at + stamp.scale * *x);
        row
    })
}

/// [`Edit::check`] lets only edits through that suit the system.
fn unsuitable(edit: &Edit) -> Error {
    Error::at(edit.name(), "is not for this kind of world")
}
