//! Each kind of engine's counterpart on a GPU.

use std::any::Any;
use std::sync::Arc;

use rotifer_gpu::{Error, FieldStepper, Gpu, LeniaStepper, ParticleStepper, Readback, Stepper};
use rotifer_scene::{Edit, Registry, System};

use crate::View;
use crate::engine::particles::{Life, Stroke};
use crate::engine::{Engine, field, lenia};

/// Why an edit was not made.
pub(super) enum Refusal {
    Edit(rotifer_scene::Error),
    Gpu(Error),
}

impl From<rotifer_scene::Error> for Refusal {
    fn from(error: rotifer_scene::Error) -> Self {
        Self::Edit(error)
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error {
            Error::Particles(error) => Self::Edit(error.into()),
            Error::Lenia(error) => Self::Edit(error.into()),
            Error::Field(error) => Self::Edit(error.into()),
            _ => Self::Gpu(error),
        }
    }
}

/// What every [`Stepper`] does in the same way.
pub(super) trait Stepping {
    /// Takes steps and waits for them. Also says how many were taken.
    fn run(&mut self, steps: u64) -> (u64, Result<(), Error>);

    fn buffer(&self) -> rotifer_gpu::View;
}

impl<S: Stepper> Stepping for S {
    fn run(&mut self, steps: u64) -> (u64, Result<(), Error>) {
        let before = self.steps();
        let outcome = self.advance(steps).and_then(|()| self.finish());
        (self.steps() - before, outcome)
    }

    fn buffer(&self) -> rotifer_gpu::View {
        self.view()
    }
}

/// What a simulation needs of a [`Stepper`], whatever its world.
pub(super) trait AnyStepper: Stepping + Send + Sync {
    /// Queues a copy of the world, which arrives as `like` with that world in it.
    fn read_as(&self, like: Arc<dyn Engine>) -> Result<Readback<Arc<dyn Engine>>, Error>;

    fn retune(&mut self, system: &System, registry: &Registry) -> Result<(), Error>;

    fn stroke(&mut self, edit: &Edit, seed: u64) -> Result<(), Refusal>;

    fn observation_interval(&self) -> Option<u64> {
        None
    }
}

pub(super) fn upload(gpu: &Gpu, view: View<'_>) -> Result<Box<dyn AnyStepper>, Error> {
    Ok(match view {
        View::Particles(world) => Box::new(ParticleStepper::new(gpu, world)?),
        View::Lenia(world) => Box::new(LeniaStepper::new(gpu, world)?),
        View::Field(world) => Box::new(FieldStepper::new(gpu, world)?),
    })
}

fn concrete<E: Engine>(engine: &dyn Engine) -> &E {
    (engine as &dyn Any).downcast_ref().expect("a stepper is made from an engine of its kind")
}

const SAME_SYSTEM: &str = "no edit changes the system";

impl AnyStepper for ParticleStepper {
    fn read_as(&self, like: Arc<dyn Engine>) -> Result<Readback<Arc<dyn Engine>>, Error> {
        Ok(self.read()?.map(move |world| Arc::new(concrete::<Life>(&*like).with_world(world)) as _))
    }

    fn retune(&mut self, system: &System, registry: &Registry) -> Result<(), Error> {
        let System::Particles(scene) = system else { unreachable!("{SAME_SYSTEM}") };
        self.set_rules(scene.rules.clone(), scene.world.boundary, &registry.laws)
    }

    fn stroke(&mut self, edit: &Edit, seed: u64) -> Result<(), Refusal> {
        Ok(match Stroke::of(edit, seed)? {
            Stroke::Paint(brush, count, mut random) => self.paint(brush, count, &mut random),
            Stroke::Erase(brush) => self.erase(brush),
            Stroke::Push(brush, velocity, outward) => self.push(brush, velocity, outward),
            Stroke::Add(particles) => self.add(&particles),
        }?)
    }
}

impl AnyStepper for LeniaStepper {
    fn read_as(&self, _: Arc<dyn Engine>) -> Result<Readback<Arc<dyn Engine>>, Error> {
        Ok(self.read()?.map(|world| Arc::new(world) as _))
    }

    fn retune(&mut self, system: &System, _: &Registry) -> Result<(), Error> {
        let System::Lenia(scene) = system else { unreachable!("{SAME_SYSTEM}") };
        self.set_rules(scene.rules.clone())
    }

    fn stroke(&mut self, edit: &Edit, _: u64) -> Result<(), Refusal> {
        Ok(lenia::with_brush(edit, &self.rules().clone(), |brush| self.brush(brush))??)
    }
}

impl AnyStepper for FieldStepper {
    fn read_as(&self, like: Arc<dyn Engine>) -> Result<Readback<Arc<dyn Engine>>, Error> {
        let like = move |world| concrete::<field::Field>(&*like).with_world(world);
        Ok(self.read()?.map(move |world| Arc::new(like(world)) as _))
    }

    fn retune(&mut self, system: &System, _: &Registry) -> Result<(), Error> {
        let System::Field(scene) = system else { unreachable!("{SAME_SYSTEM}") };
        self.edit(&rotifer_field::Edit::Rules(scene.rules.clone()))
    }

    fn stroke(&mut self, edit: &Edit, _: u64) -> Result<(), Refusal> {
        Ok(self.edit(&field::booked(edit)?)?)
    }

    fn observation_interval(&self) -> Option<u64> {
        Some(field::look_interval(self.rules()))
    }
}
