//! A sweep's table and plot, from its own rows or from those of all its shards.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use rotifer_sim::scene::{Draft, Registry, Scene, read_text};

use super::journal::{self, Row, Rows};
use super::start_files::{StartFiles, set_missing_checksum};
use super::{OUTPUTS, SCENES, Settings, Vary, picture};
use crate::job::{Folder, Job, MAX_FILE};
use crate::merge::{load_all, unfinished};
use crate::outputs::OutputWriter;
use crate::table::write_csv;
use crate::{Error, PreservedFile, Readings, Shard};

pub(super) const TABLE: &str = "sweep.csv";
pub(super) const PLOT: &str = "sweep.svg";
/// The formula that the plot shows. It is no part of the job, so that it can change.
pub(super) const PLOTTED: &str = "plotted.txt";
/// How many of the failed rows a summary shows.
const SHOWN: usize = 5;

/// A sweep whose outputs have been written. It displays as a short report.
#[derive(Clone, Debug)]
pub struct Summary {
    /// How many rows its table has.
    pub rows: usize,
    /// The number and the error of each row that failed.
    pub failures: Vec<(u64, String)>,
    /// Its CSV.
    pub table: PathBuf,
    /// Its SVG.
    pub plot: PathBuf,
    /// The edited files that were not overwritten.
    pub preserved_files: Vec<PreservedFile>,
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rows, failures, table, plot, preserved_files } = self;
        writeln!(out, "{rows} rows, of which {} failed", failures.len())?;
        for (row, error) in failures.iter().take(SHOWN) {
            writeln!(out, "  row {row}: {}", error.replace('\n', " "))?;
        }
        preserved_files.iter().try_for_each(|file| writeln!(out, "{file}"))?;
        write!(out, "Wrote {} and {}", table.display(), plot.display())
    }
}

/// Returns the path of the scene file of `row`, relative to the sweep's directory.
pub(super) fn get_scene_name(row: u64) -> String {
    format!("{SCENES}/row-{row}.toml")
}

/// Returns the text of a row's scene file in `directory`.
pub(super) fn format_scene(scene: &Scene, directory: &Folder) -> String {
    scene.to_toml_in(&directory.path.join(SCENES))
}

/// Writes a row's scene, and gives its path from the folder.
pub(super) fn write_scene(
    scene: &Scene,
    row: u64,
    writer: &OutputWriter<'_>,
) -> Result<String, Error> {
    let name = get_scene_name(row);
    // `start.file` is relative to the canonical path of `SCENES`, which must therefore exist.
    writer.directory.create_parent(&name)?;
    writer.create_scene(&name, &format_scene(scene, writer.directory))?;
    Ok(name)
}

pub(super) fn write(
    settings: &Settings,
    rows: &Rows,
    writer: OutputWriter<'_>,
) -> Result<Summary, Error> {
    let table = writer.replace_report(TABLE, |file| tabulate(settings, rows, file))?;
    let value = |number: u64| {
        let (row, mut readings) =
            (rows.get(&number).filter(|row| row.error.is_empty())?, Readings::default());
        for (name, text) in row.metrics().filter(|one| settings.plot.names().any(|n| n == one.0)) {
            readings.add(name, || text.parse().unwrap_or(f64::NAN));
        }
        Some(settings.plot.value(&readings))
    };
    let values: Vec<_> = (0..settings.rows()).map(|row| value(row).unwrap_or(f64::NAN)).collect();
    let svg = picture::draw(settings, &values);
    let plot = writer.replace_report(PLOT, |file| file.write_all(svg.as_bytes()))?;
    let failed = rows.values().filter(|row| !row.error.is_empty());
    let failures = failed.map(|row| (row.row, row.error.clone())).collect();
    Ok(Summary {
        rows: rows.len(),
        failures,
        table,
        plot,
        preserved_files: writer.into_preserved_files(),
    })
}

fn tabulate(settings: &Settings, rows: &Rows, file: &mut dyn io::Write) -> io::Result<()> {
    // Rows can differ in their metrics, as 2D and 3D worlds do.
    let mut metrics: Vec<&str> = Vec::new();
    for (name, _) in rows.values().flat_map(Row::metrics) {
        if !metrics.contains(&name) {
            metrics.push(name);
        }
    }
    let mut header = vec!["row".to_owned()];
    header.extend(settings.vary.iter().map(Vary::key));
    header.extend(
        ["seed", "steps"]
            .iter()
            .chain(&metrics)
            .chain(&["error", "source"])
            .map(|&name| name.into()),
    );
    let cells = |row: &Row| {
        let (own, places): (Vec<_>, _) = (row.metrics().collect(), settings.places(row.row));
        let text =
            |name: &&str| own.iter().find(|one| one.0 == *name).map_or("", |one| one.1).into();
        let mut cells = vec![row.row.to_string()];
        cells.extend(settings.vary.iter().zip(places).map(|(vary, place)| vary.label(place)));
        cells.extend([row.seed, row.steps].map(|number| number.to_string()));
        cells.extend(metrics.iter().map(text));
        cells.extend([row.error.clone(), row.source.clone()]);
        cells
    };
    write_csv(file, header, rows.values().map(cells))
}

/// Gathers the shards' rows into a folder that is as if the whole sweep had run there.
pub(crate) fn merge(
    job: &Job,
    shards: &[(Shard, &Path)],
    out: &Path,
    registry: &Registry,
) -> Result<Summary, Error> {
    let plotted = read_text(&shards[0].1.join(PLOTTED), MAX_FILE)?;
    let settings: Settings = job.clone().with("plot", plotted).settings()?;
    settings.check_size()?;
    let parts = load_all(shards, |shard, folder| {
        let (mut rows, own) = (journal::read(folder)?, Settings { shard, ..settings.clone() });
        let (found, due) =
            (own.own_rows().filter_map(|row| rows.remove(&row)), shard.share_of(own.rows()));
        match found.collect::<Vec<_>>() {
            found if found.len() as u64 == due => Ok(found),
            found => Err(unfinished(folder, format_args!("{} of {due} rows", found.len()))),
        }
    })?;
    let job_scene = job.scene(registry)?;
    let start_files = StartFiles::from_job(job, &settings, &job_scene)?;
    let (folder, mut rows) = (Folder::claim(out, job, &OUTPUTS, registry)?, Rows::new());
    let writer = OutputWriter::new(&folder);
    for (part, (_, origin)) in parts.into_iter().zip(shards) {
        for row in part {
            if row.source.starts_with(SCENES) {
                let mut scene =
                    Draft::open(origin.join(&row.source), None)?.scene(&[], registry)?;
                // Version 0.1.0 recorded the checksum only in the job.
                if scene.system.start_file().is_some() && scene.get("start.checksum").is_none() {
                    let row_scene = settings.scene(&job_scene, row.row)?;
                    set_missing_checksum(&mut scene, start_files.get_checksum(&row_scene));
                }
                write_scene(&scene, row.row, &writer)?;
            }
            rows.insert(row.row, row);
        }
    }
    let lines = |file: &mut dyn io::Write| rows.values().try_for_each(|row| row.write(file));
    folder.target(journal::JOURNAL)?.write(lines)?;
    folder.target(PLOTTED)?.write_text(&format!("{}\n", settings.plot))?;
    write(&settings, &rows, writer)
}
