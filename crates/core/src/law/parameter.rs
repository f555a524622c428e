//! A law's own parameters: how it declares them, how rules set them, and how they reach it.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use rotifer_math::Number;

use crate::Error;
use crate::error::check_range;

/// The most numbers that a law's parameters can become.
pub(crate) const MAX_VALUES: usize = 256;
const MAX_POINTS: usize = 32;
const LEAST_POINT_GAP: f32 = 1e-5;

/// One of a law's own keys.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameter {
    /// Its key in `[rules]`.
    pub name: &'static str,
    /// What it holds.
    pub kind: ParameterKind,
}

/// What a [`Parameter`] holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ParameterKind {
    /// A number.
    Number {
        /// Its value if the rules do not set it.
        default: f32,
        /// The least allowed.
        min: f32,
        /// The greatest allowed.
        max: f32,
    },
    /// A piecewise-linear curve over the range from 0 to 1.
    Curve {
        /// Its control points if the rules do not set them.
        default: &'static [[f32; 2]],
    },
}

/// The value of a [`Parameter`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(untagged, expecting = "must be a number, or a list of [t, value] points")
)]
pub enum Setting {
    /// A number.
    Number(f32),
    /// From 1 to 32 points `[t, value]`, with t rising from 0 to 1. The curve is straight between
    /// them, and level before the first and after the last.
    Curve(Vec<[f32; 2]>),
}

impl Parameter {
    /// A number from `min` to `max`.
    pub const fn number(name: &'static str, default: f32, min: f32, max: f32) -> Self {
        Self { name, kind: ParameterKind::Number { default, min, max } }
    }

    /// A curve, which the law reads with [`curves`].
    pub const fn curve(name: &'static str, default: &'static [[f32; 2]]) -> Self {
        Self { name, kind: ParameterKind::Curve { default } }
    }

    /// Its value if the rules do not set it.
    pub fn default_setting(&self) -> Setting {
        match self.kind {
            ParameterKind::Number { default, .. } => Setting::Number(default),
            ParameterKind::Curve { default } => Setting::Curve(default.to_vec()),
        }
    }
}

/// The heights at `t` of all `K` curves that a law declares. `ramps` is the part of its parameters
/// after the numbers.
///
/// # Panics
///
/// May, if `K` is not the number of curves declared.
#[inline(always)]
pub fn curves<N: Number, const K: usize>(ramps: &[N], t: N) -> [N; K] {
    let mut heights: [N; K] = core::array::from_fn(|curve| ramps[curve]);
    for ramp in ramps[K..].chunks_exact(2 + K) {
        let progress = ((t - ramp[0]) * ramp[1]).clamp_to(0.0, 1.0);
        for curve in 0..K {
            heights[curve] = progress.mul_add(ramp[2 + curve], heights[curve]);
        }
    }
    heights
}

/// Checks the `settings`, and lays them out as a law reads them.
pub(super) fn flatten(
    declared: &[Parameter],
    settings: &BTreeMap<String, Setting>,
) -> Result<Vec<f32>, Error> {
    let (mut values, mut lines) = (Vec::new(), Vec::new());
    for parameter in declared {
        let key = format_args!("rules.{}", parameter.name);
        let setting = settings.get(parameter.name).cloned();
        match (parameter.kind, setting.unwrap_or_else(|| parameter.default_setting())) {
            (ParameterKind::Number { min, max, .. }, Setting::Number(value)) => {
                check_range(key, value, min..=max)?;
                values.push(value);
            }
            (ParameterKind::Curve { .. }, Setting::Curve(points)) => {
                check_curve(key, &points)?;
                lines.push(points);
            }
            (ParameterKind::Number { .. }, _) => {
                return Err(Error::invalid(key, "must be a number"));
            }
            _ => return Err(Error::invalid(key, "must be a list of [t, value] points")),
        }
    }

    // All curves share one ramp for each stretch between two control points of any of them.
    let mut knots: Vec<f32> = lines.iter().flatten().map(|point| point[0]).collect();
    knots.sort_by(f32::total_cmp);
    knots.dedup();
    values.extend(lines.iter().map(|points| points[0][1]));
    for &[from, to] in knots.array_windows() {
        values.extend([from, (1.0 / (to - from)).min(f32::MAX)]);
        values.extend(lines.iter().map(|points| height(points, to) - height(points, from)));
    }
    if values.len() > MAX_VALUES {
        return Err(Error::invalid("rules.law", "has too many parameters and control points"));
    }
    Ok(values)
}

fn check_curve(key: core::fmt::Arguments<'_>, points: &[[f32; 2]]) -> Result<(), Error> {
    let count = points.len();
    if !(1..=MAX_POINTS).contains(&count) {
        let problem = format_args!("needs from 1 to {MAX_POINTS} points, but has {count}");
        return Err(Error::invalid(key, problem));
    }
    for (index, &[t, value]) in points.iter().enumerate() {
        check_range(format_args!("{key}[{index}][0]"), t, 0.0..=1.0)?;
        check_range(format_args!("{key}[{index}][1]"), value, -1e6..=1e6)?;
        if index > 0 && t - points[index - 1][0] < LEAST_POINT_GAP {
            let problem =
                format_args!("must lie at least {LEAST_POINT_GAP} after the point before");
            return Err(Error::invalid(format_args!("{key}[{index}]"), problem));
        }
    }
    Ok(())
}

fn height(points: &[[f32; 2]], t: f32) -> f32 {
    let after = points.partition_point(|point| point[0] <= t);
    let [before, after] = [after.saturating_sub(1), after.min(points.len() - 1)].map(|i| points[i]);
    if before == after {
        return before[1];
    }
    before[1] + (after[1] - before[1]) * (t - before[0]) / (after[0] - before[0])
}
