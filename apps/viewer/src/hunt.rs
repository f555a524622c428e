//! A search of rule space that runs beside the world.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, TryRecvError};

use eframe::egui::{Context, TextureHandle, TextureOptions};
use rotifer_lab::search::{Find, Search, Settings};
use rotifer_scene::Scene;

use crate::mail::{Letter, Mail};
use crate::panels::rules::fresh_seed;
use crate::thumbnails::{SIZE, colour_image};

/// Small batches fill the grid sooner.
const LEAST_BATCH: usize = 8;

pub(crate) struct Hunt {
    /// The search as it last reported itself.
    pub(crate) search: Option<Search>,
    /// Each find's picture, by its number.
    pub(crate) pictures: HashMap<u64, TextureHandle>,
    pub(crate) is_running: bool,
    reports: Receiver<Search>,
    cancel: Arc<AtomicBool>,
}

impl Hunt {
    /// Searches round the scene that `origin` gives: widely, or if `is_close` only near it.
    pub(crate) fn start(origin: Receiver<Scene>, is_close: bool, budget: u64, mail: &Mail) -> Self {
        let ((reporter, reports), cancel) = (mpsc::channel(), Arc::new(AtomicBool::new(false)));
        let is_cancelled = cancel.clone();
        // The world and the window keep a share of the cores.
        let threads = (rayon::current_num_threads() * 3 / 4).max(1);
        mail.spawn(move |mail| {
            let run = || -> Result<(), Box<dyn std::error::Error>> {
                let scene = origin.recv()?;
                let usual = if is_close {
                    Settings::more_like(&scene)
                } else {
                    Settings::for_scene(&scene)
                };
                let settings = Settings {
                    seed: fresh_seed(),
                    budget,
                    batch: LEAST_BATCH.max(2 * threads) as u64,
                    ..usual
                };
                let mut search = Search::new(&scene, settings)?.with_thumbnails(SIZE[0]);
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
                while reporter.send(search.clone()).is_ok() {
                    mail.wake();
                    if !pool.install(|| search.advance(&is_cancelled)) {
                        break;
                    }
                }
                Ok(())
            };
            if let Err(problem) = run() {
                mail.post(Letter::Problem(problem.to_string()));
            }
            drop(reporter);
            mail.wake();
        });
        Self { search: None, pictures: HashMap::new(), is_running: true, reports, cancel }
    }

    pub(crate) fn cancel(&self) {
        self.cancel.store(true, Ordering::Relaxed);
    }

    /// Takes the newest report.
    pub(crate) fn collect(&mut self, context: &Context) {
        let mut newest = None;
        self.is_running = loop {
            match self.reports.try_recv() {
                Ok(search) => newest = Some(search),
                Err(end) => break end == TryRecvError::Empty,
            }
        };
        let Some(search) = newest else { return };
        let mut old = std::mem::take(&mut self.pictures);
        let picture = |find: &Find| {
            let (image, number) = (find.thumbnail()?, find.number());
            let texture = old.remove(&number).unwrap_or_else(|| {
                context.load_texture("find", colour_image(image), TextureOptions::LINEAR)
            });
            Some((number, texture))
        };
        self.pictures = search.finds().into_iter().filter_map(picture).collect();
        self.search = Some(search);
    }
}

impl Drop for Hunt {
    fn drop(&mut self) {
        self.cancel();
    }
}
