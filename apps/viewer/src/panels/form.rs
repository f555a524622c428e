//! Controls that are bound to a scene's keys.

use std::fmt::Debug;

use eframe::egui::{Color32, Ui};
use rotifer_render::Palette;
use rotifer_scene::{Assignment, Registry};
use serde::Serialize;

use crate::widgets::{self, Scale, label_of, row};

/// What a panel of rules knows, and the changes that it asks for in this frame.
pub(super) struct Form<'a> {
    pub(super) registry: &'a Registry,
    pub(super) palette: Palette,
    pub(super) colours: &'a [Color32],
    /// Whether a restart may still be on its way.
    pub(super) is_waiting: bool,
    pub(super) live: Vec<Assignment>,
    /// Changes that a running world cannot take.
    pub(super) restart: Vec<Assignment>,
}

pub(super) fn assignment(key: &str, value: impl Serialize) -> Assignment {
    Assignment::new(key, value).expect("the panels' keys and values suit TOML")
}

impl Form<'_> {
    pub(super) fn set(&mut self, key: &str, value: impl Serialize) {
        let change = assignment(key, value);
        if change.is_live() { &mut self.live } else { &mut self.restart }.push(change);
    }

    /// A slider whose label is the last part of its key.
    pub(super) fn slider(
        &mut self,
        ui: &mut Ui,
        key: &str,
        tip: &str,
        value: impl Into<f64>,
        scale: Scale,
    ) {
        match (widgets::number(ui, &label(key), tip, value.into(), &scale), scale) {
            (Some(value), Scale::Whole(_)) => self.set(key, value as i64),
            (Some(value), _) => self.set(key, value),
            (None, _) => {}
        }
    }

    /// A slider that gives its value only once it is let go, for changes that start the world again.
    pub(super) fn on_release(
        &self,
        ui: &mut Ui,
        label: &str,
        tip: &str,
        value: f64,
        scale: &Scale,
    ) -> Option<f64> {
        let id = ui.make_persistent_id(("held", label));
        let mut held = ui.data(|data| data.get_temp(id)).unwrap_or(value);
        let parts = row(ui, label, tip, |ui| widgets::slider(ui, label, tip, &mut held, scale));
        let is_held = parts.iter().any(|part| part.is_pointer_button_down_on() || part.dragged());
        let is_done = !is_held && parts.iter().any(|part| part.changed() || part.drag_stopped());
        ui.data_mut(|data| match is_held || is_done || self.is_waiting {
            true => drop(data.insert_temp(id, held)),
            false => data.remove::<f64>(id),
        });
        (is_done && held != value).then_some(held)
    }

    /// A list of an enum's variants, each with its tooltip.
    pub(super) fn variant<T: Debug + Serialize>(
        &mut self,
        ui: &mut Ui,
        key: &str,
        tip: &str,
        current: &T,
        options: &[(T, &str)],
    ) {
        let names: Vec<_> =
            options.iter().map(|(option, tip)| (format!("{option:?}"), *tip)).collect();
        let (label, shown) = (label(key), format!("{current:?}"));
        if let Some(index) =
            row(ui, &label, tip, |ui| widgets::list(ui, &label, tip, &shown, &names))
        {
            self.set(key, &options[index].0);
        }
    }

    /// A list of what a registry holds.
    pub(super) fn name(
        &mut self,
        ui: &mut Ui,
        key: &str,
        tip: &str,
        current: &str,
        names: &[&str],
    ) {
        let (label, options) =
            (label(key), names.iter().map(|name| (label_of(name), "")).collect::<Vec<_>>());
        if let Some(index) =
            row(ui, &label, tip, |ui| widgets::list(ui, &label, tip, &label_of(current), &options))
        {
            self.set(key, names[index]);
        }
    }

    pub(super) fn switch(&mut self, ui: &mut Ui, key: &str, tip: &str, is_on: bool) {
        if widgets::switch(ui, &label(key), tip, is_on) {
            self.set(key, !is_on);
        }
    }
}

fn label(key: &str) -> String {
    match key.rsplit('.').next().unwrap_or(key) {
        "dt" => "Time step".into(),
        name => label_of(name),
    }
}
