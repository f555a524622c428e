use rotifer_lenia::{Brush, Core, Growths, Pattern, Pose, Rules, Verdict, World};
use rotifer_render::{Camera, Cells, Image, Style};
use rotifer_scene::{Edit, Error, LeniaScene, Registry, Remove, Smear, Stamp, System};

use super::{Engine, Halt, Layout, Numbers, Table, View, decode, encode, point, unsuitable};
use crate::{Metric, Metrics};

pub(super) fn restore(scene: &LeniaScene, growths: &Growths, state: &[u8]) -> Result<World, Error> {
    let cells: Vec<f32> = decode(state)?;
    // Checked first, so that a short file cannot make a large world.
    let values = scene.rules.channels * scene.world.size.iter().product::<usize>();
    if cells.len() != values {
        return Err(Error::new(format_args!("the state has {} cells, not {values}", cells.len())));
    }
    let mut world = scene.empty_world(growths)?;
    world.set_cells(&cells)?;
    Ok(world)
}

/// Whether the cells are those of the Game of Life, which are on or off.
pub(super) fn is_crisp(rules: &Rules) -> bool {
    rules.kernels.iter().all(|kernel| kernel.core == Core::Life)
}

/// Gives `apply` an edit in the engine's terms, which both back ends take.
pub(crate) fn with_brush<T>(
    edit: &Edit,
    rules: &Rules,
    apply: impl FnOnce(Brush<'_>) -> T,
) -> Result<T, Error> {
    Ok(match *edit {
        Edit::Remove(Remove { ref at, radius, .. }) => {
            apply(Brush::Wound { centre: point(at), radius })
        }
        Edit::Smear(Smear { ref at, radius, amount, channel }) => {
            apply(Brush::Smear { centre: point(at), width: radius, amount, channel })
        }
        Edit::Stamp(ref stamp) => {
            let (pattern, scale) = stamp.pattern(rules.radius)?;
            let (centre, angle, smooth) = (point(&stamp.at), stamp.angle, !is_crisp(rules));
            let pose = Pose { centre, angle, scale, smooth, ..Pose::default() };
            apply(Brush::Stamp { pattern: &pattern, pose: &pose })
        }
        _ => return Err(unsuitable(edit)),
    })
}

impl Engine for World {
    fn duplicate(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }

    fn view(&self) -> View<'_> {
        View::Lenia(self)
    }

    fn advance(&mut self, steps: u64) -> Result<(), Halt> {
        self.run(steps);
        Ok(())
    }

    fn retune(&mut self, system: &System, _: &Registry) -> Result<(), Error> {
        let System::Lenia(scene) = system else { unreachable!("no edit changes the system") };
        Ok(self.set_rules(scene.rules.clone())?)
    }

    fn brush(&mut self, edit: &Edit, _: u64) -> Result<(), Error> {
        Ok(with_brush(edit, &self.rules().clone(), |brush| World::brush(self, brush))??)
    }

    fn cut(&self, at: [f64; 3], radius: f64) -> Result<Stamp, Error> {
        let mut rest = self.clone();
        rest.wound(at, radius)?;
        let inside = self.cells().iter().zip(rest.cells()).map(|(all, outside)| all - outside);
        rest.set_cells(&inside.collect::<Vec<_>>())?;
        let pattern = rest.pattern();
        let peak = pattern.cells().iter().copied().fold(1.0, f32::max);
        let levelled = pattern.cells().iter().map(|cell| cell / peak).collect();
        let cells = Pattern::new(pattern.size(), pattern.channels(), levelled)?.encode()?;
        Ok(Stamp { cells, peak: (peak > 1.0).then_some(peak), ..Stamp::default() })
    }

    fn metrics(&self) -> Metrics {
        let (found, dimensions, mut metrics) =
            (self.measure(), self.size().len(), Metrics::default());
        let verdict = match found.verdict {
            Verdict::Empty => "empty",
            Verdict::Still => "still",
            Verdict::Alive => "alive",
            Verdict::Flooded => "flooded",
        };
        metrics.push("mass", found.mass);
        metrics.push("verdict", Metric::Word(verdict));
        metrics.extend([("speed", found.speed()), ("coverage", found.coverage)]);
        for (names, vector) in [
            (["centroid_x", "centroid_y", "centroid_z"], found.centroid.unwrap_or([f64::NAN; 3])),
            (["velocity_x", "velocity_y", "velocity_z"], found.velocity),
        ] {
            metrics.extend(names.into_iter().zip(vector).take(dimensions));
        }
        metrics
    }

    fn is_settled(&self) -> bool {
        self.measure().verdict.is_settled()
    }

    fn state_hash(&self) -> u64 {
        World::state_hash(self)
    }

    fn draw(&self, camera: &Camera, style: &Style) -> Image {
        Cells { size: self.size(), values: self.cells(), crisp: is_crisp(self.rules()) }
            .draw(camera, style)
    }

    fn table(&self) -> Table<'_> {
        let channels = Some(self.rules().channels).filter(|&channels| channels > 1);
        Table {
            shape: channels.into_iter().chain(self.size().iter().rev().copied()).collect(),
            numbers: Numbers::Single(self.cells().into()),
            layout: Layout::Cells { size: self.size().into() },
        }
    }

    fn save(&self) -> Vec<u8> {
        encode(&self.cells(), self.view())
    }
}
