//! Whether a world's structure returns after a seeded wound.

use rotifer_math::Random;
use rotifer_metrics::recovery;
use rotifer_sim::scene::{Add, Edit, Remove, System};
use rotifer_sim::{Error, Simulation};

use super::matter::{Matter, SOUND};
use super::{Halt, Meter, RECOVERY, Readings};

/// A creature heals or dies by where it is hit, so one wound says little.
const WOUNDS_OF_A_CREATURE: usize = 4;
/// The radius of a hole in a creature, as a share of the rules' radius.
const HOLE: f64 = 0.2;
/// The radius of the disc whose particles are scattered, as a share of the world's shortest side. The
/// damage must stand out from what chaos alone makes of two copies.
const SCATTERED: f64 = 0.45;

impl Meter<'_> {
    /// Measures copies of a world that has run for `steps`.
    pub(crate) fn add_recovery(
        &mut self,
        readings: &mut Readings,
        simulation: &Simulation,
        steps: u64,
    ) -> Result<(), Halt> {
        if readings.iter().any(|(name, _)| name == RECOVERY) {
            return Ok(());
        }
        let result = match simulation.system().dimensions() {
            2 => self.recovery::<2>(simulation, steps / 3),
            _ => self.recovery::<3>(simulation, steps / 3),
        };
        // The run itself was sound, whatever becomes of its copies.
        let recovery = result.or_else(|_| self.may_go_on().map(|()| f64::NAN))?;
        readings.add(RECOVERY, || recovery);
        Ok(())
    }

    fn recovery<const D: usize>(
        &mut self,
        simulation: &Simulation,
        steps: u64,
    ) -> Result<f64, Halt> {
        let structure = |simulation: &Simulation| {
            let matter = Matter::<D>::of(simulation);
            matter.points().structure(matter.radius).expect(SOUND)
        };
        let (matter, mut unhurt) = (Matter::<D>::of(simulation), simulation.clone());
        if matter.kinds.is_empty() {
            return Ok(f64::NAN);
        }
        self.run(&mut unhurt, steps)?;
        let (before, after) = (structure(simulation), structure(&unhurt));
        let (mut random, mut results) = (Random::new(simulation.scene().seed, "wound"), Vec::new());
        for _ in 0..if matter.ids.is_none() { WOUNDS_OF_A_CREATURE } else { 1 } {
            let (point, mut hurt) = (random.below(matter.kinds.len()), simulation.clone());
            let at = matter.positions.iter().map(|column| column[point].into()).collect();
            wound(&mut hurt, &matter, at)?;
            let at_once = structure(&hurt);
            self.run(&mut hurt, steps)?;
            results.extend(recovery([&before, &at_once], [&after, &structure(&hurt)]));
        }
        Ok(results.iter().sum::<f64>() / results.len() as f64)
    }
}

/// Cuts a hole in a creature. Particles cannot grow again, so they are scattered over the hole.
fn wound<const D: usize>(
    world: &mut Simulation,
    before: &Matter<D>,
    at: Vec<f64>,
) -> Result<(), Error> {
    let hole = |radius| Edit::Remove(Remove { at: at.clone(), radius, species: None });
    if before.ids.is_none() {
        return world.edit(hole(HOLE * f64::from(before.radius)));
    }
    let radius = SCATTERED * world.system().size().into_iter().fold(f64::INFINITY, f64::min);
    world.edit(hole(radius))?;
    let has_species = matches!(world.system(), System::Particles(_));
    let mut lost = [0_usize; 256];
    let group = |&kind: &u8| if has_species { usize::from(kind) } else { 0 };
    before.kinds.iter().for_each(|kind| lost[group(kind)] += 1);
    Matter::<D>::of(world).kinds.iter().for_each(|kind| lost[group(kind)] -= 1);
    (0..=u8::MAX).zip(lost).filter(|&(_, count)| count > 0).try_for_each(|(kind, count)| {
        let species = has_species.then_some(kind);
        world.edit(Edit::Add(Add { at: at.clone(), radius, count, species, hue: None }))
    })
}
