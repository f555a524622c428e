//! Times the viewer with no window: `cargo bench -p rotifer-viewer [worlds|edits|gallery|memory] [WORD]`.
//! With a word, only the worlds whose name has it are timed.

#![expect(clippy::print_stdout, reason = "a benchmark reports")]

mod screen;

use std::time::{Duration, Instant};

use eframe::egui::{Event, Key, Modifiers, PointerButton, pos2};
use rotifer_scene::{Assignment, Preset};
use rotifer_sim::Source;
use rotifer_sim::live::Command;
use rotifer_viewer::Registry;

use self::screen::{Screen, press};

const LAPTOP: [u32; 2] = [1366, 768];
const SECOND: Duration = Duration::from_secs(1);

/// Each with its name, its preset and the changes to that.
#[rustfmt::skip]
const WORLDS: [(&str, &str, &str); 12] = [
    ("galaxy", "galaxy", ""),
    ("100,000 particles", "custom", "rules.matrix=chase start.count=100000 world.size=[11300,7070]"),
    ("a million particles", "custom", "rules.matrix=chase start.count=1000000 world.size=[35800,22400]"),
    ("30,000 in 3D", "custom", "rules.matrix=chase start.count=30000 world.size=[1800,1500,1200]"),
    ("30,000 in a thin world", "custom", "rules.matrix=chase start.count=30000 world.size=[96000,250]"),
    ("256 species", "foundation", "rules.species=256 rules.matrix=chase start.count=3000"),
    ("orbium", "orbium", ""),
    ("Lenia, 1000 x 700", "orbium", "world.size=[1000,700]"),
    ("Lenia in 3D", "", "world.size=[64,64,64] rules.radius=9 rules.dt=0.00001"),
    ("Lenia, 24 kernels", "", "world.size=[256,256] start.radius=128 rules.dt=0.00001 KERNELS"),
    ("ecosystem", "ecosystem", ""),
    ("field of 40,000", "ecosystem", "start.count=40000 world.size=[240,240]"),
];

fn source(preset: &str, changes: &str) -> Source {
    let kernel = |index: usize| {
        format!("{{source={},target={},mu=0.{}}}", index % 3, index / 3 % 3, 12 + index)
    };
    let kernels = (0..24).map(kernel).collect::<Vec<_>>().join(",");
    let changes =
        changes.replace("KERNELS", &format!("rules.channels=3 rules.kernels=[{kernels}]"));
    let changes: Vec<Assignment> =
        changes.split_whitespace().map(|change| change.parse().unwrap()).collect();
    let draft = match preset {
        "" => rotifer_scene::Draft::parse("system = 'lenia'\nstart.noise = 1", "noise"),
        preset => rotifer_scene::Draft::preset(preset),
    };
    draft.unwrap().scene(&changes, &Registry::default()).unwrap().into()
}

fn milliseconds(time: Duration) -> String {
    format!("{:.1}", 1e3 * time.as_secs_f64())
}

/// The median and the longest.
fn spread(mut times: Vec<Duration>) -> String {
    times.sort();
    format!("{} ({})", milliseconds(times[times.len() / 2]), milliseconds(times[times.len() - 1]))
}

/// One row of the table.
fn world(name: &str, source: &Source) {
    let mut drawn = Screen::new(source, LAPTOP, true);
    let costs = drawn.show_for(SECOND / 2, |_| Vec::new());
    let ui = spread(costs.iter().map(|cost| cost.own).collect());
    drop(drawn);

    let mut screen = Screen::new(source, LAPTOP, false);
    let opened = screen.opened;
    (0..12).for_each(|_| _ = screen.frame(press(Key::Plus).into()));
    screen.show_for(SECOND, |_| Vec::new());
    let (steps, speed) = screen.pace(SECOND);
    screen.obey(Command::Play(false));
    let rewind = screen.obey(Command::Seek(steps.start + (steps.end - steps.start) * 2 / 3));
    screen.obey(Command::Seek(steps.start));
    let mut plain = screen.viewer.world(0).unwrap();
    let fork = screen.obey(Command::Fork);
    screen.viewer.send(Command::Play(true));
    let (_, forked) = screen.pace(SECOND / 2);
    drop(screen);

    // The same steps, as `rotifer run` takes them.
    plain.run(1).unwrap();
    let start = Instant::now();
    plain.run(steps.end - steps.start).unwrap();
    let alone = (steps.end - steps.start) as f64 / start.elapsed().as_secs_f64();
    let [opened, rewind, fork] = [opened, rewind, fork].map(milliseconds);
    let adapter = spread(costs.iter().map(|cost| cost.whole).collect());
    println!(
        "| {name} | {opened} | {ui} | {adapter} | {speed:.0} | {alone:.0} | {forked:.0} | {rewind} | {fork} |"
    );
}

/// Drags a cell of the matrix to and fro, with the panels alone.
fn edits(name: &str, source: &Source) {
    let (mut screen, pos) = (Screen::new(source, LAPTOP, false), pos2(150.0, 190.0));
    let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
    screen.frame(vec![Event::PointerMoved(pos)]);
    screen.frame(vec![Event::PointerButton { pos, button, pressed: true, modifiers }]);
    let costs = screen.show_for(SECOND, |frame| {
        vec![Event::PointerMoved(pos2(pos.x + 10.0 + (frame % 20) as f32, pos.y))]
    });
    let made = screen.viewer.world(0).unwrap().past_edits().len();
    assert!(made > 0, "the pointer has missed the matrix");
    let ui = spread(costs.iter().map(|cost| cost.own).collect());
    println!("{name}: {ui} ms a frame, {} frames, {made} edits", costs.len());
}

/// The time until each preset has its picture.
fn gallery() {
    let mut screen = Screen::new(&source("galaxy", ""), [1366, 2400], false);
    screen.obey(Command::Play(false));
    screen.frame(press(Key::G).into());
    let start = Instant::now();
    for wanted in [12, Preset::all().len()] {
        while screen.textures(|name| Preset::named(name).is_some()) < wanted {
            screen.frame(Vec::new());
        }
        println!("{wanted} thumbnails after {:.2?}", start.elapsed());
    }
}

/// The resident memory in MB, and the threads. It needs Linux.
fn usage() -> Option<[u64; 2]> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let number = |key: &str| -> Option<u64> {
        let rest = status.lines().find_map(|line| line.strip_prefix(key))?;
        rest.split_whitespace().next()?.parse().ok()
    };
    Some([number("VmRSS:")? / 1024, number("Threads:")?])
}

fn memory() {
    let mut screen = Screen::new(&source("galaxy", ""), [640, 200], true);
    for (switch, preset) in (1..=500).zip((0..).flat_map(|_| Preset::all())) {
        // This one is closed while it is still starting.
        screen.viewer.open(source("galaxy", "start.count=20000").into());
        screen.viewer.open(source(preset.name, "").into());
        screen.catch_up();
        if let Some([memory, threads]) = usage().filter(|_| switch % 50 == 0) {
            println!("after {switch} switches: {memory} MB, {threads} threads");
        }
    }
}

fn main() {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let is_wanted = |part: &str| words.first().is_none_or(|word| word == part);
    let chosen = WORLDS.iter().filter(|(name, ..)| words.get(1).is_none_or(|w| name.contains(w)));
    let worlds = chosen.map(|(name, preset, changes)| (name, source(preset, changes)));
    if is_wanted("worlds") {
        println!(
            "| world | open, ms | UI thread, ms | with the adapter, ms | steps/s | alone | forked | rewind, ms | fork, ms |"
        );
        worlds.clone().for_each(|(name, source)| world(name, &source));
    }
    if is_wanted("edits") {
        let matrices = worlds.filter(|(_, source)| source.scene().system.name() == "particles");
        matrices.for_each(|(name, source)| edits(name, &source));
    }
    if is_wanted("gallery") {
        gallery();
    }
    if is_wanted("memory") {
        memory();
    }
}
