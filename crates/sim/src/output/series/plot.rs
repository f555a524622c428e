//! Metrics as an SVG plot. An SVG cannot be appended to, so the snapshot stores the samples.

use std::fs;
use std::path::PathBuf;

use rotifer_scene::extension;
use serde::{Deserialize, Serialize};

use super::{EntryKind, Resume};
use crate::{Error, Metrics, Target};

/// Above this count every other sample is dropped, so a run of any length needs bounded memory.
const MAX_SAMPLE_COUNT: usize = 2000;

/// A run's numeric metrics, at up to 2,000 evenly spaced entries.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MetricSamples {
    names: Vec<String>,
    /// Each sample's step, and its values in the order of `names`.
    samples: Vec<(u64, Vec<f64>)>,
    entry_count: u64,
    /// One entry in 2^`stride_exponent` becomes a sample.
    stride_exponent: u32,
    last_step: Option<u64>,
}

impl MetricSamples {
    /// Adds the `metrics` of a later `step`.
    pub fn add(&mut self, step: u64, metrics: &Metrics) {
        if self.entry_count.trailing_zeros() >= self.stride_exponent {
            let numbers = || metrics.iter().filter_map(|(name, m)| Some((name, m.number()?)));
            if !numbers().map(|(name, _)| name).eq(&self.names) {
                self.set_names(numbers().map(|(name, _)| name.into()).collect());
            }
            let mut values = Vec::with_capacity(self.names.len());
            values.extend(numbers().map(|(_, value)| value));
            self.samples.push((step, values));
        }
        (self.entry_count, self.last_step) = (self.entry_count.saturating_add(1), Some(step));
        if self.samples.len() > MAX_SAMPLE_COUNT {
            self.samples = self.samples.drain(..).step_by(2).collect();
            self.stride_exponent = self.stride_exponent.saturating_add(1);
        }
    }

    /// Reorders the stored values for `names`, which differ if another release saved the samples.
    fn set_names(&mut self, names: Vec<String>) {
        for (_, values) in &mut self.samples {
            let find_value = |name| {
                let stored = self.names.iter().zip(&*values).find(|(stored, _)| *stored == name);
                stored.map_or(f64::NAN, |(_, value)| *value)
            };
            *values = names.iter().map(find_value).collect();
        }
        self.names = names;
    }

    /// Returns whether there is no sample.
    pub fn is_empty(&self) -> bool {
        self.samples.is_empty()
    }

    /// Returns each metric's name, and its points as (step, value).
    pub fn iter(&self) -> impl Iterator<Item = (&str, Vec<(f64, f64)>)> {
        self.names.iter().enumerate().map(|(index, name)| {
            let points = (self.samples.iter())
                .filter_map(|(step, values)| Some((*step as f64, *values.get(index)?)));
            (name.as_str(), points.collect())
        })
    }
}

/// A plot of a run's metrics.
#[derive(Clone, Debug)]
pub struct PlotOutput {
    /// The `.svg` file.
    pub path: PathBuf,
    /// Returns the file's text.
    pub render: fn(&MetricSamples) -> String,
}

/// What a snapshot stores about the plot.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(in crate::output) struct PlotState {
    samples: MetricSamples,
    /// The CRC-32 of the last SVG that was written. A resumed run replaces that file without a backup.
    svg_checksum: Option<u32>,
}

pub(in crate::output) struct Plot {
    target: Target,
    render: fn(&MetricSamples) -> String,
    pub(in crate::output) state: PlotState,
    /// The samples including a provisional entry, which is plotted but not stored.
    provisional_samples: Option<MetricSamples>,
}

impl Plot {
    pub(in crate::output) fn new(
        target: Target,
        render: fn(&MetricSamples) -> String,
        state: Option<PlotState>,
    ) -> Result<Self, Error> {
        if extension(target.path()) != "svg" {
            return Err(Error::in_file(target.path(), "a plot must end in .svg"));
        }
        Ok(Self { target, render, state: state.unwrap_or_default(), provisional_samples: None })
    }

    pub(in crate::output) fn add_entry(&mut self, step: u64, metrics: &Metrics, kind: EntryKind) {
        let samples = &mut self.state.samples;
        if kind.is_required(step, samples.last_step) {
            match kind {
                EntryKind::Provisional => self.provisional_samples.insert(samples.clone()),
                _ => samples,
            }
            .add(step, metrics);
        }
    }

    pub(in crate::output) fn write_svg(&mut self, resume: Option<&Resume>) -> Result<(), Error> {
        let svg = (self.render)(self.provisional_samples.as_ref().unwrap_or(&self.state.samples));
        let checksum = crc32fast::hash(svg.as_bytes());
        let is_superseded = || {
            fs::read(self.target.path()).is_ok_and(|existing| {
                [Some(checksum), self.state.svg_checksum]
                    .contains(&Some(crc32fast::hash(&existing)))
            })
        };
        let on_backup = resume.filter(|_| !is_superseded()).map(|resume| resume.on_backup);
        self.target.write_with_backup(on_backup, |file| file.write_all(svg.as_bytes()))?;
        self.state.svg_checksum = Some(checksum);
        Ok(())
    }
}
