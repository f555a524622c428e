//! Small pictures of worlds, made in the background when they are first seen.

use std::collections::HashMap;
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};

use eframe::egui::load::SizedTexture;
use eframe::egui::{self, ColorImage, TextureHandle, TextureOptions};
use rotifer_lenia::Entry;
use rotifer_render::{Image, Size};
use rotifer_scene::{Draft, Preset, Registry};
use rotifer_sim::live::portrait;

use crate::mail::Mail;

pub(crate) const SIZE: [usize; 2] = [280, 176];
/// With more than this, all are forgotten, and those in sight are made again.
const MOST: usize = 300;

type Made = (String, Option<ColorImage>);

pub(crate) struct Thumbnails {
    /// With no texture while it is being made, or if it cannot be.
    known: HashMap<String, Option<TextureHandle>>,
    /// Few are asked for at a time, so that none is made that has been scrolled past.
    idle_workers: usize,
    made: (Sender<Made>, Receiver<Made>),
    /// Where the presets' pictures are stored, since each takes hundreds of steps.
    folder: PathBuf,
    registry: Registry,
    mail: Mail,
}

impl Thumbnails {
    pub(crate) fn new(folder: PathBuf, registry: &Registry, mail: &Mail) -> Self {
        Self {
            known: HashMap::new(),
            idle_workers: (rayon::current_num_threads() / 2).max(2),
            made: mpsc::channel(),
            folder,
            registry: registry.clone(),
            mail: mail.clone(),
        }
    }

    pub(crate) fn collect(&mut self, context: &egui::Context) {
        for (key, image) in self.made.1.try_iter() {
            if self.known.len() >= MOST {
                self.known.clear();
            }
            let texture =
                image.map(|image| context.load_texture(&key, image, TextureOptions::LINEAR));
            self.known.insert(key, texture);
            self.idle_workers += 1;
        }
    }

    pub(crate) fn preset(&mut self, preset: Preset) -> Option<SizedTexture> {
        let folder = self.folder.clone();
        self.get(preset.name, move |registry| stored(preset, &folder, registry))
    }

    pub(crate) fn creature(&mut self, catalogue: &Path, entry: &Entry) -> Option<SizedTexture> {
        let (key, entry) = (format!("{}#{}", catalogue.display(), entry.position), entry.clone());
        self.get(&key, move |registry| {
            Some(colour_image(&draw(
                Draft::from_creature(&entry.creature().ok()?).ok()?,
                registry,
            )?))
        })
    }

    /// The picture called `key`. If it is not yet made, it will be by `make`.
    fn get(
        &mut self,
        key: &str,
        make: impl FnOnce(&Registry) -> Option<ColorImage> + Send + 'static,
    ) -> Option<SizedTexture> {
        if self.idle_workers > 0 && !self.known.contains_key(key) {
            self.idle_workers -= 1;
            self.known.insert(key.into(), None);
            let (key, registry, made) = (key.into(), self.registry.clone(), self.made.0.clone());
            self.mail.spawn(move |mail| {
                let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build().ok();
                _ = made.send((key, alone.and_then(|pool| pool.install(|| make(&registry)))));
                mail.wake();
            });
        }
        self.known.get(key)?.as_ref().map(SizedTexture::from_handle)
    }
}

/// A preset's picture from its file, which holds a fingerprint of what made it and then the pixels.
/// A file that is stale, cut short or cannot be written only costs the time to draw it again.
fn stored(preset: Preset, folder: &Path, registry: &Registry) -> Option<ColorImage> {
    let origin = (env!("CARGO_PKG_VERSION"), preset.text);
    let fingerprint = BuildHasherDefault::<DefaultHasher>::new().hash_one(origin).to_le_bytes();
    let path = folder.join(preset.name);
    if let Ok(bytes) = fs::read(&path)
        && let Some(pixels) = bytes.strip_prefix(&fingerprint)
        && pixels.len() == 3 * SIZE[0] * SIZE[1]
    {
        return Some(ColorImage::from_rgb(SIZE, pixels));
    }
    _ = fs::create_dir_all(folder);
    let image = draw(Draft::preset(preset.name).ok()?, registry)?;
    _ = fs::write(path, [&fingerprint, image.pixels().as_flattened()].concat());
    Some(colour_image(&image))
}

fn draw(draft: Draft, registry: &Registry) -> Option<Image> {
    portrait(draft.scene(&[], registry).ok()?, Size::new(SIZE[0], SIZE[1]).ok()?).ok()
}

pub(crate) fn colour_image(image: &Image) -> ColorImage {
    let size = [image.size().width(), image.size().height()];
    ColorImage::from_rgb(size, image.pixels().as_flattened())
}
