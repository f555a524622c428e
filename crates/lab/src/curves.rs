use rotifer_sim::{MetricSamples, Metrics};

use crate::{Axis, Plot, Series};

const COLUMNS: usize = 3;

/// A run's metrics against its steps.
#[derive(Clone, Debug, Default)]
pub struct Curves(MetricSamples);

impl Curves {
    /// Adds the metrics of a later step.
    pub fn add(&mut self, step: u64, metrics: &Metrics) {
        self.0.add(step, metrics);
    }

    /// Whether nothing has been added.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A picture with one panel for each metric that is a number.
    pub fn to_svg(&self) -> String {
        Self::render_samples(&self.0)
    }

    /// Returns an SVG with one panel for each metric in `samples`.
    pub fn render_samples(samples: &MetricSamples) -> String {
        let create_panel = |(name, points): (&str, _)| Plot {
            title: name.into(),
            x: Axis::Linear("step".into()),
            y: Axis::Linear(String::new()),
            series: vec![Series { name: String::new(), points }],
        };
        Plot::sheet(&samples.iter().map(create_panel).collect::<Vec<_>>(), COLUMNS)
    }
}
