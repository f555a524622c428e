use std::hint::black_box;
use std::io::sink;
use std::ops::ControlFlow;

use rotifer_scene::{Assignment, Draft, Edit, Registry};
use rotifer_sim::{Film, Plan, Simulation, Source, Target, TemporaryDirectory};
use serde_json::{Value, json};

use super::{Workload, best_of, rounded, time};
use crate::Failure;

const FRAMES: u64 = 15;

pub(super) fn workloads(registry: &Registry) -> Vec<Workload<'_>> {
    vec![
        Workload::new("snapshot", || snapshot(registry)),
        Workload::new("table", || table(registry)),
        Workload::new("picture", || picture(registry)),
        Workload::new("recording", || recording(registry)),
        Workload::new("edit", || edit(registry)),
    ]
}

/// `count` particles with 64 neighbours each, after one step.
fn world(count: u32, registry: &Registry) -> Result<Simulation, Failure> {
    let side = (f64::from(count) * std::f64::consts::PI / 64.0).sqrt().round() * 100.0;
    let changes = [("start.count", count.into()), ("world.size", side)]
        .map(|(key, value)| Assignment::new(key, value));
    let changes = changes
        .into_iter()
        .chain(["rules.matrix=random".parse()])
        .collect::<Result<Vec<_>, _>>()?;
    let mut simulation = Simulation::new(Draft::preset("custom")?.scene(&changes, registry)?)?;
    simulation.run(1)?;
    Ok(simulation)
}

/// Saves and loads a million particles. Saving includes the wait for the disk.
fn snapshot(registry: &Registry) -> Result<Value, Failure> {
    let (mut simulation, folder) =
        (world(1_000_000, registry)?, TemporaryDirectory::new().map_err(Failure::other)?);
    let target = Target::new(folder.path().join("world.rotifer"))?;
    let step = best_of(|| time(|| simulation.run(1)))?;
    let save = best_of(|| time(|| simulation.save(&target, None)))?;
    let load =
        best_of(|| time(|| Source::open(target.path(), None, &[], registry)?.start().map(drop)))?;
    Ok(
        json!({"ms_per_step": rounded(1e3 * step), "steps_to_save": rounded(save / step), "steps_to_load": rounded(load / step)}),
    )
}

/// Prints a million particles, and starts a world from their file.
fn table(registry: &Registry) -> Result<Value, Failure> {
    let (simulation, folder) =
        (world(1_000_000, registry)?, TemporaryDirectory::new().map_err(Failure::other)?);
    let ms_to_read = |name: &str| {
        let target = Target::new(folder.path().join(name))?;
        simulation.save(&target, None)?;
        let scene = simulation.scene().with(&[Assignment::new("start.file", target.path())?])?;
        milliseconds(|| Simulation::new(scene.clone()))
    };
    Ok(json!({
        "ms_to_write_csv": milliseconds(|| simulation.write_csv(sink()))?,
        "ms_to_read_csv": ms_to_read("start.csv")?,
        "ms_to_write_npy": milliseconds(|| simulation.write_npy(sink()))?,
        "ms_to_read_npy": ms_to_read("start.npy")?,
    }))
}

/// Draws pictures of the usual size, and encodes the first.
fn picture(registry: &Registry) -> Result<Value, Failure> {
    let grown = |preset: &str, steps: u64| {
        let mut simulation = Simulation::new(Draft::preset(preset)?.scene(&[], registry)?)?;
        simulation.run(steps).map(|()| simulation)
    };
    let ms_to_draw = |world: &Simulation| milliseconds(|| Ok::<_, Failure>(world.picture(None)));
    let galaxy = grown("galaxy", 900)?;
    let image = galaxy.picture(None);
    Ok(json!({
        "ms_galaxy": ms_to_draw(&galaxy)?,
        "ms_png": milliseconds(|| galaxy.write_picture(&image, sink()))?,
        "ms_orbium": ms_to_draw(&grown("orbium", 100)?)?,
        "ms_million": ms_to_draw(&world(1_000_000, registry)?)?,
    }))
}

/// Changes one attraction and one plain number of a world with 256 species.
fn edit(registry: &Registry) -> Result<Value, Failure> {
    let scene = Draft::preset("custom")?.scene(&["rules.species=256".parse()?], registry)?;
    let mut simulation = Simulation::new(scene)?;
    let mut ms_to_set = |change: &str| {
        let edit = Edit::Set(vec![change.parse()?]);
        milliseconds(|| simulation.edit(edit.clone()))
    };
    Ok(json!({
        "ms_attraction": ms_to_set("rules.matrix[3][4]=0.5")?,
        "ms_friction": ms_to_set("rules.friction=0.8")?,
    }))
}

fn milliseconds<T, E: ToString>(mut work: impl FnMut() -> Result<T, E>) -> Result<f64, Failure> {
    Ok(rounded(1e3 * best_of(|| time(|| work().map(black_box).map(drop)))?))
}

/// The time for each frame of a GIF of 100,000 particles: of its steps, of its encoding, and of both.
fn recording(registry: &Registry) -> Result<Value, Failure> {
    let (start, folder) =
        (world(100_000, registry)?, TemporaryDirectory::new().map_err(Failure::other)?);
    let ms_per_frame = |plan: Plan| {
        let plan = Plan { last_step: FRAMES * plan.steps_per_frame.get(), ..plan };
        let seconds = best_of(|| {
            time(|| plan.run(&mut start.clone(), |_| ControlFlow::Continue(())).map(drop))
        });
        seconds.map(|seconds| rounded(1e3 * seconds / FRAMES as f64))
    };
    let recorded = Plan { outputs: vec![folder.path().join("run.gif")], ..Plan::default() };
    let encoding = best_of(|| {
        time(|| {
            let film = Film::start(Target::new(&recorded.outputs[0])?, None, &start)?;
            _ = (0..=FRAMES).all(|_| film.add(&start));
            film.finish()
        })
    })?;
    Ok(json!({
        "ms_stepping": ms_per_frame(Plan::default())?,
        "ms_encoding": rounded(1e3 * encoding / FRAMES as f64),
        "ms_both": ms_per_frame(recorded)?,
    }))
}
