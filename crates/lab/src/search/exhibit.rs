//! What a finished search leaves for people: each find's scene and picture, a table and a gallery.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use rotifer_sim::scene::read_bytes;
use rotifer_sim::{Simulation, Size, Source};

use super::gallery::{self, Card};
use super::{Check, Find, Record, Search, trial};
use crate::job::{Folder, MAX_FILE};
use crate::outputs::OutputWriter;
use crate::watch::{Halt, Meter};
use crate::workers::run_each;
use crate::{Cell, Error, PreservedFile, Table};

pub(super) const TABLE: &str = "finds.csv";
pub(super) const GALLERY: &str = "gallery.html";
/// The longer sides of a find's own picture, and of the one in the gallery.
const PICTURE_SIDE: usize = 960;
const CARD_SIDE: usize = 560;
/// How many of the best finds a summary names.
const BEST: usize = 5;

/// A search whose outputs have been written. It displays as a short report.
#[derive(Debug)]
pub struct Summary {
    /// The search.
    pub search: Box<Search>,
    /// Its CSV.
    pub table: PathBuf,
    /// Its HTML page.
    pub gallery: PathBuf,
    /// The edited files that were not overwritten.
    pub preserved_files: Vec<PreservedFile>,
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { search, table, gallery, preserved_files } = self;
        let (tally, finds, cells) = (search.tally(), search.finds(), search.settings().cells());
        writeln!(out, "{} candidates filled {} of {cells} cells", tally.tried, finds.len())?;
        writeln!(out, "Rejected: {tally}")?;
        let (held, fell): (Vec<_>, Vec<_>) =
            finds.into_iter().partition(|find| find.held() == Some(true));
        writeln!(out, "Held when run again: {}", held.len())?;
        for find in held.iter().take(BEST) {
            writeln!(out, "  {}  score {:.3}", find.name(), find.score())?;
        }
        writeln!(out, "Did not hold: {}", fell.len())?;
        for find in fell {
            writeln!(out, "  {}  {}", find.name(), find.faults())?;
        }
        preserved_files.iter().try_for_each(|file| writeln!(out, "{file}"))?;
        write!(out, "Wrote {} and {}", table.display(), gallery.display())
    }
}

/// Writes the outputs into `folder`, and gives each find its `recovery`. A find is run once more
/// unless it has its picture in the folder of its island, of all `islands`. `None` if cancelled.
pub(super) fn write(
    mut search: Search,
    folder: &Folder,
    islands: &[&Path],
    cancel: &AtomicBool,
) -> Result<Option<Summary>, Error> {
    let (finds, mut cards) = (search.finds(), Vec::new());
    let island = |find: &Find| islands[find.number() as usize % islands.len()];
    let steps = search.settings().steps;
    let writer = OutputWriter::new(folder);
    for card in run_each(&finds, |&find| exhibit(find, steps, island(find), &writer, cancel)) {
        let Some(card) = card? else { return Ok(None) };
        cards.push(card);
    }
    cards.sort_by_key(|card| card.find.held() != Some(true));
    let table = writer.replace_report(TABLE, |file| tabulate(&search, &cards).write_csv(file))?;
    let page = gallery::page(&search, &cards);
    let gallery = writer.replace_report(GALLERY, |file| file.write_all(page.as_bytes()))?;
    let update_record =
        |card: Card<'_>| Record { readings: card.readings, ..card.find.record.clone() };
    let records: Vec<_> = cards.into_iter().map(update_record).collect();
    for record in records {
        search.archive.entry(record.cell.clone()).and_modify(|find| find.record = record);
    }
    let preserved_files = writer.into_preserved_files();
    Ok(Some(Summary { search: search.into(), table, gallery, preserved_files }))
}

/// Writes the scene and the picture of `find`, and returns its card, or `None` if cancelled.
fn exhibit<'a>(
    find: &'a Find,
    steps: u64,
    island: &Path,
    writer: &OutputWriter<'_>,
    cancel: &AtomicBool,
) -> Result<Option<Card<'a>>, Error> {
    let (mut meter, text) = (Meter::new(cancel), find.scene.to_toml());
    let [scene_name, picture_name] = ["toml", "png"].map(|kind| format!("{}.{kind}", find.name()));
    let reopen = |path: PathBuf| {
        let bytes = read_bytes(&path, MAX_FILE).ok()?;
        let source = Source::from_saved(bytes.clone(), &path, &[], find.scene.registry()).ok()?;
        let world = source.start().ok()?;
        (world.step() == steps && world.scene().to_toml() == text).then_some((bytes, world))
    };
    let mut create_card = || {
        meter.may_go_on()?;
        let mut find = Cow::Borrowed(find);
        let (picture, simulation) = match reopen(island.join(&picture_name)) {
            Some(stored) => stored,
            None => {
                let mut simulation = Simulation::new(find.scene.clone())?;
                match meter.run(&mut simulation, steps) {
                    // An earlier release may have accepted a run that a newer check stops.
                    Err(Halt::Failed(rotifer_sim::Error::Stopped(cause))) => {
                        let check = Check { change: "replay".into(), steps, fault: Some(cause) };
                        find.to_mut().record.checks.get_or_insert_default().push(check);
                    }
                    result => result?,
                }
                (encode_picture(&simulation), simulation)
            }
        };
        let mut readings = find.readings().clone();
        meter.add_recovery(&mut readings, &simulation, steps)?;
        Ok((picture, Card::new(find, readings, &trial::portrait(&simulation, CARD_SIDE))))
    };
    match create_card() {
        Ok((picture, card)) => {
            writer.replace_picture(&picture_name, &picture)?;
            writer.create_scene(&scene_name, &text)?;
            Ok(Some(card))
        }
        Err(Halt::Cancelled) => Ok(None),
        Err(Halt::Failed(error)) => Err(error.into()),
    }
}

/// Returns a PNG that shows `simulation` and holds its state.
fn encode_picture(simulation: &Simulation) -> Vec<u8> {
    let image = simulation.picture(Some(Size::suiting(simulation.corner(), PICTURE_SIDE)));
    let mut bytes = Vec::new();
    simulation.write_picture(&image, &mut bytes).expect("writing to a vector does not fail");
    bytes
}

fn tabulate(search: &Search, cards: &[Card<'_>]) -> Table {
    let axes = (1..=search.settings().axes.len()).map(|axis| format!("bin_{axis}"));
    let metrics =
        cards.iter().take(1).flat_map(|card| card.readings.iter().map(|(name, _)| name.into()));
    let head = ["scene", "picture", "score", "held", "faults"].map(String::from);
    let row = |Card { find, readings, .. }: &Card<'_>| {
        let [scene, picture] =
            ["toml", "png"].map(|kind| Cell::Text(format!("{}.{kind}", find.name())));
        let held = Cell::Text(find.held().map(|held| held.to_string()).unwrap_or_default());
        let head = [scene, picture, find.score().into(), held, Cell::Text(find.faults())];
        let numbers =
            find.cell().iter().map(|&bin| bin as f64).chain(readings.iter().map(|one| one.1));
        head.into_iter()
            .chain(numbers.map(|n| if n.is_nan() { "".into() } else { n.into() }))
            .collect()
    };
    let columns = head.into_iter().chain(axes).chain(metrics).collect();
    Table { columns, rows: cards.iter().map(row).collect() }
}
