use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use crate::error::check;
use crate::{Error, Growths, MAX_CHANNELS};

/// The most kernels in one set of rules.
pub const MAX_KERNELS: usize = 256;
/// The largest radius, in cells.
pub const MAX_RADIUS: f64 = 2048.0;
/// The most rings in one kernel.
pub const MAX_RINGS: usize = 64;

/// How a world changes: a scene's `[rules]`. The default is the catalogue's rule for Orbium.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Rules {
    /// How far a cell senses, in cells: Chan's R.
    pub radius: f64,
    /// The time that one step takes: Chan's 1/T.
    pub dt: f64,
    /// How many kinds of matter there are.
    pub channels: usize,
    /// What growth does to the cells.
    pub update: Update,
    /// How matter moves under [`Update::Flow`].
    pub flow: Flow,
    /// What each channel senses, and how it responds.
    pub kernels: Vec<Kernel>,
}

/// What growth does to the cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Update {
    /// Add `dt` times the mean growth, and clip to between 0 and 1.
    #[default]
    Classic,
    /// Move a share `dt` of the way to (mean growth + 1) / 2.
    Asymptotic,
    /// Move matter up the slope of the summed growth. Mass is conserved, and cells may exceed 1.
    Flow,
}

/// The settings of Flow Lenia.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Flow {
    /// Half the side of the square over which a cell's matter lands, in cells.
    pub spread: f64,
    /// How far matter can get in one step, in cells along each axis.
    pub reach: usize,
    /// The density, for each channel that the world has, at which matter only flees the crowd.
    pub crowding: f64,
    /// How sharply crowding sets in.
    pub exponent: u32,
}

/// One sense: a weighted mean of a channel's neighbourhood, and the growth that it causes.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Kernel {
    /// The profile of each ring.
    pub core: Core,
    /// The name of a curve in [`Growths`].
    pub growth: String,
    /// The heights of the rings, innermost first.
    pub rings: Vec<f64>,
    /// The potential at which growth peaks.
    pub mu: f64,
    /// The width of that peak.
    pub sigma: f64,
    /// This kernel's radius as a share of [`Rules::radius`]: Chan's r.
    pub scale: f64,
    /// This kernel's say among those with the same target: Chan's h.
    pub weight: f64,
    /// The channel that it reads.
    pub source: usize,
    /// The channel that it grows.
    pub target: usize,
    /// For [`Core::Bumps`], where each ring peaks, as a share of the kernel's radius.
    pub centres: Vec<f64>,
    /// For [`Core::Bumps`], the w of each ring's exp(−(d − centre)² / w).
    pub widths: Vec<f64>,
    /// Values for the growth curve's own [parameters](crate::Growth::parameters).
    pub parameters: BTreeMap<String, f64>,
}

/// The profile of a ring, across which u runs from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Core {
    /// (4u(1 − u))⁴.
    #[default]
    Polynomial,
    /// exp(4 − 1 / (u(1 − u))).
    Exponential,
    /// A bell at u = 0.5 with a standard deviation of 0.15.
    Gaussian,
    /// 1 from u = 1/4 to 3/4.
    Step,
    /// As `Step`, and 1/2 below u = 1/4.
    Life,
    /// Flow Lenia's overlapping bells, placed by [`Kernel::centres`] and [`Kernel::widths`].
    Bumps,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            radius: 13.0,
            dt: 0.1,
            channels: 1,
            update: Update::default(),
            flow: Flow::default(),
            kernels: vec![Kernel::default()],
        }
    }
}

impl Default for Flow {
    fn default() -> Self {
        Self { spread: 0.65, reach: 5, crowding: 1.0, exponent: 2 }
    }
}

impl Default for Kernel {
    fn default() -> Self {
        Self {
            core: Core::default(),
            growth: "polynomial".into(),
            rings: vec![1.0],
            mu: 0.15,
            sigma: 0.015,
            scale: 1.0,
            weight: 1.0,
            source: 0,
            target: 0,
            centres: Vec::new(),
            widths: Vec::new(),
            parameters: BTreeMap::new(),
        }
    }
}

impl Kernel {
    /// One Gaussian ring with Gaussian growth.
    pub fn gaussian(mu: f64, sigma: f64) -> Self {
        Self { core: Core::Gaussian, growth: "gaussian".into(), mu, sigma, ..Self::default() }
    }

    fn validate(&self, key: &str, channels: usize) -> Result<(), Error> {
        check(format_args!("{key}.mu"), self.mu, -10.0..=10.0)?;
        check(format_args!("{key}.sigma"), self.sigma, 1e-6..=10.0)?;
        check(format_args!("{key}.scale"), self.scale, 0.001..=10.0)?;
        check(format_args!("{key}.weight"), self.weight, 0.0..=1000.0)?;
        for (name, channel) in [("source", self.source), ("target", self.target)] {
            if channel >= channels {
                let allowed = format!("less than rules.channels, which is {channels}");
                return Err(Error::invalid(format_args!("{key}.{name}"), channel, allowed));
            }
        }
        check_length(&format!("{key}.rings"), self.rings.len(), MAX_RINGS)?;
        let lists = [
            ("rings", &self.rings, 0.0..=1000.0),
            ("centres", &self.centres, 0.0..=1.0),
            ("widths", &self.widths, 1e-4..=1.0),
        ];
        for (name, list, range) in lists {
            if self.core == Core::Bumps && list.len() != self.rings.len() {
                let allowed = format!("{} numbers, one for each ring", self.rings.len());
                return Err(Error::invalid(format!("{key}.{name}"), format!("{list:?}"), allowed));
            }
            for (index, &value) in list.iter().enumerate() {
                check(format_args!("{key}.{name}[{index}]"), value, range.clone())?;
            }
        }
        if self.rings.iter().all(|&height| height == 0.0) {
            return Err(Error::invalid(format!("{key}.rings"), "all 0", "above 0 somewhere"));
        }
        Ok(())
    }
}

impl Rules {
    /// Conway's Game of Life, exactly, for cells that are 0 or 1.
    pub fn life() -> Self {
        let kernel =
            Kernel { core: Core::Life, growth: "step".into(), ..Kernel::gaussian(0.35, 0.07) };
        Self { radius: 2.0, dt: 1.0, kernels: vec![kernel], ..Self::default() }
    }

    /// Checks every value that does not depend on the world's size.
    pub fn validate(&self, growths: &Growths) -> Result<(), Error> {
        check("rules.radius", self.radius, 1.0..=MAX_RADIUS)?;
        check("rules.dt", self.dt, 1e-6..=10.0)?;
        check("rules.channels", self.channels, 1..=MAX_CHANNELS)?;
        check("rules.flow.reach", self.flow.reach, 1..=32)?;
        check("rules.flow.spread", self.flow.spread, 0.01..=self.flow.reach.min(3) as f64)?;
        check("rules.flow.crowding", self.flow.crowding, 0.001..=1000.0)?;
        check("rules.flow.exponent", self.flow.exponent, 1..=16)?;
        check_length("rules.kernels", self.kernels.len(), MAX_KERNELS)?;
        for (index, kernel) in self.kernels.iter().enumerate() {
            kernel.validate(&format!("rules.kernels[{index}]"), self.channels)?;
            growths.response(self, index)?;
        }
        Ok(())
    }

    /// Whether `other` has kernels of the same shapes and sizes, whatever it does with them.
    pub(crate) fn senses_like(&self, other: &Self) -> bool {
        fn shape(kernel: &Kernel) -> impl PartialEq {
            (kernel.core, kernel.scale, [&kernel.rings, &kernel.centres, &kernel.widths])
        }
        self.radius == other.radius
            && self.kernels.iter().map(shape).eq(other.kernels.iter().map(shape))
    }

    /// The factor of kernel `index`'s growth in its target's total: its share of the weights, or
    /// in Flow Lenia its weight.
    pub fn share(&self, index: usize) -> f64 {
        let kernel = &self.kernels[index];
        if self.update == Update::Flow || kernel.weight == 0.0 {
            return kernel.weight;
        }
        let rivals = self.kernels.iter().filter(|other| other.target == kernel.target);
        kernel.weight / rivals.map(|other| other.weight).sum::<f64>()
    }

    /// Kernel `index` adds `gain × growth + bias` to its target's total.
    pub fn gain_and_bias(&self, index: usize) -> (f64, f64) {
        let share = self.share(index);
        match self.update {
            Update::Asymptotic => (share / 2.0, share / 2.0),
            Update::Classic | Update::Flow => (share, 0.0),
        }
    }

    /// The part of a cell that a step keeps, before it adds `dt` times the total.
    pub fn kept_per_step(&self) -> f64 {
        if self.update == Update::Asymptotic { 1.0 - self.dt } else { 1.0 }
    }

    /// The most that a cell can hold.
    pub fn ceiling(&self) -> f32 {
        if self.update == Update::Flow { MAX_DENSITY } else { 1.0 }
    }
}

fn check_length(key: &str, length: usize, most: usize) -> Result<(), Error> {
    if (1..=most).contains(&length) {
        return Ok(());
    }
    Err(Error::invalid(key, format!("a list of {length}"), format!("a list of 1 to {most}")))
}

/// More than Flow Lenia can pile in a cell, and little enough that no sum overflows.
pub(crate) const MAX_DENSITY: f32 = 1e9;
