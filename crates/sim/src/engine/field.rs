use rotifer_field::{ChaserTracker, Disc, Ledger, Particle, Rules, World};
use rotifer_render::{Camera, Dot, Dots, Image, Style};
use rotifer_scene::{
    Add, Edit, Error, FieldScene, Push, Registry, Remove, Stamp, System, field_particle,
};
use serde::{Deserialize, Serialize};

use super::{
    Engine, Halt, Layout, Numbers, Table, View, decode, encode, placed_rows, point, settling,
    unsuitable,
};
use crate::Metrics;

/// The time between two looks at the chasers.
const LOOK_TIME: f64 = 0.5;
/// Powers are means over the last one to two of these.
const RATE_WINDOW: f64 = 20.0;
const STALLED_BRIGHTNESS: f32 = 0.35;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Field {
    world: World,
    chasers: ChaserTracker,
    /// The books at the start of the window before this one, and of this one.
    windows: [Ledger; 2],
}

impl Field {
    pub(super) fn new(world: World) -> Self {
        Self { chasers: ChaserTracker::new(), windows: [world.ledger(); 2], world }
    }

    #[cfg(feature = "gpu")]
    pub(crate) fn with_world(&self, world: World) -> Self {
        Self { world, chasers: self.chasers.clone(), windows: self.windows }
    }

    pub(super) fn restore(scene: &FieldScene, state: &[u8]) -> Result<Self, Error> {
        let field: Self = decode(state)?;
        if (field.world.size(), field.world.rules()) != (scene.world.size, &scene.rules) {
            return Err(Error::new("the state has another size or other rules than the scene"));
        }
        Ok(field)
    }
}

pub(crate) fn look_interval(rules: &Rules) -> u64 {
    (LOOK_TIME / rules.dt).round() as u64
}

/// An edit in the engine's terms, which both back ends take.
pub(crate) fn booked(edit: &Edit) -> Result<rotifer_field::Edit, Error> {
    use rotifer_field::Edit as Booked;
    let disc = |at: &[f64], radius| Disc { centre: pair(at), radius };
    Ok(match *edit {
        Edit::Add(Add { ref at, radius, count, hue, .. }) => {
            Booked::Add { disc: disc(at, radius), count, hue }
        }
        Edit::Remove(Remove { ref at, radius, .. }) => Booked::Remove(disc(at, radius)),
        Edit::Push(Push { ref at, radius, ref velocity, outward, .. }) => {
            Booked::Push { disc: disc(at, radius), velocity: pair(velocity), outward }
        }
        Edit::Stamp(ref stamp) => Booked::Place(
            placed_rows(stamp).map(|row| field_particle(&row)).collect::<Result<_, _>>()?,
        ),
        _ => return Err(unsuitable(edit)),
    })
}

fn pair(coordinates: &[f64]) -> [f64; 2] {
    let [x, y, _] = point(coordinates);
    [x, y]
}

fn row(Particle { position: [x, y], velocity: [vx, vy], hue }: Particle) -> [f64; 5] {
    [x, y, vx, vy, hue]
}

/// The radius of a dot: particles that touch at their cores show a gap.
pub(super) fn dot_radius(world: &World) -> f32 {
    0.3 * world.rules().core_radius as f32
}

impl Engine for Field {
    fn duplicate(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }

    fn view(&self) -> View<'_> {
        View::Field(&self.world)
    }

    fn advance(&mut self, steps: u64) -> Result<(), Halt> {
        let before = self.world.steps();
        let result = self.world.advance(steps);
        result
            .map_err(|error| Halt { taken: self.world.steps() - before, reason: error.to_string() })
    }

    fn observation_interval(&self) -> Option<u64> {
        Some(look_interval(self.world.rules()))
    }

    fn observe(&mut self) {
        self.chasers.observe(&self.world);
        if self.world.time() - self.windows[1].time >= RATE_WINDOW - LOOK_TIME / 2.0 {
            self.windows = [self.windows[1], self.world.ledger()];
        }
    }

    fn retune(&mut self, system: &System, _: &Registry) -> Result<(), Error> {
        let System::Field(scene) = system else { unreachable!("no edit changes the system") };
        Ok(self.world.edit(&rotifer_field::Edit::Rules(scene.rules.clone()))?)
    }

    fn brush(&mut self, edit: &Edit, _: u64) -> Result<(), Error> {
        Ok(self.world.edit(&booked(edit)?)?)
    }

    fn cut(&self, at: [f64; 3], radius: f64) -> Result<Stamp, Error> {
        let size = self.world.size();
        let rows = self.world.particles().filter_map(|particle| {
            let position = [0, 1].map(|axis| {
                let apart = particle.position[axis] - at[axis];
                apart - size[axis] * (apart / size[axis]).round()
            });
            (position[0].hypot(position[1]) <= radius)
                .then(|| row(Particle { position, ..particle }).into())
        });
        Ok(Stamp { particles: rows.collect(), ..Stamp::default() })
    }

    fn metrics(&self) -> Metrics {
        let (ledger, found, lives) =
            (self.world.ledger(), self.world.metrics(), self.chasers.lifetimes());
        let (rates, mut metrics) = (ledger.rates_since(&self.windows[0]), Metrics::default());
        metrics.push("particles", self.world.len());
        metrics.push("clumps", found.clumps);
        metrics.push("chasers", found.chasers);
        metrics.extend([
            ("clump_share", found.clump_share),
            ("chaser_share", found.chaser_share),
            ("stalled_share", found.stalled_share),
            ("chaser_mean_life", lives.mean),
            ("chaser_longest_life", lives.longest),
            ("momentum_drift", found.momentum_drift),
            ("kinetic_energy", ledger.energy.kinetic),
            ("debt", ledger.energy.debt),
            ("initial_energy", ledger.initial_energy),
            ("injected", ledger.totals.injected()),
            ("unpaid", ledger.totals.unpaid),
            ("heat", ledger.totals.heat()),
            ("energy", ledger.energy.total()),
            ("residual", ledger.residual()),
            ("residual_ppm", ledger.residual_ppm().unwrap_or(f64::NAN)),
            ("power_injected", rates.flows.injected()),
            ("power_unpaid", rates.flows.unpaid),
            ("power_heat", rates.flows.heat()),
            ("power_stored", rates.stored),
        ]);
        metrics
    }

    fn is_settled(&self) -> bool {
        settling::is_field_settled(&self.world)
    }

    fn state_hash(&self) -> u64 {
        self.world.state_hash()
    }

    fn draw(&self, camera: &Camera, style: &Style) -> Image {
        let wheel = style.palette.wheel();
        let dot = |(particle, status): (Particle, rotifer_field::Status)| {
            let [x, y, vx, vy, hue] = row(particle).map(|number| number as f32);
            let brightness = if status.stalled { STALLED_BRIGHTNESS } else { 1.0 };
            let colour = wheel(hue).map(|light| brightness * light);
            Dot { position: [x, y, 0.0], velocity: [vx, vy, 0.0], colour }
        };
        let dots: Vec<Dot> = self.world.particles().zip(self.world.statuses()).map(dot).collect();
        let (count, radius) = (dots.len(), dot_radius(&self.world));
        Dots { count, dot: |index: usize| dots[index], radius, periodic: true }.draw(camera, style)
    }

    fn table(&self) -> Table<'_> {
        let ids = self.world.statuses().map(|status| status.id).collect();
        Table {
            shape: vec![self.world.len(), 5],
            numbers: Numbers::Double(self.world.particles().flat_map(row).collect()),
            layout: Layout::Rows { header: "x,y,vx,vy,hue", ids },
        }
    }

    fn save(&self) -> Vec<u8> {
        encode(self, self.view())
    }
}
