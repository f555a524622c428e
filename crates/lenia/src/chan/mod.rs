//! One creature in Chan's JSON, in any of its three [`Layout`]s.

mod cells;
mod export;
mod rings;

use std::prelude::rust_2024::*;
use std::{format, vec};

use serde::Deserialize;
use serde_json::{Map, Value};

pub(crate) use self::export::write;
use self::rings::{FreeRing, convert_free_rings, read_rings};
use crate::{Core, Creature, Error, Growths, Kernel, MAX_CHANNELS, Rules, Update};

// Chan's numbers start at 1. His menus swap the labels of the first two; his formulas are these.
const CORES: [Core; 4] = [Core::Polynomial, Core::Exponential, Core::Step, Core::Life];
const MODEL_CORES: [Core; 4] = [Core::Polynomial, Core::Exponential, Core::Step, Core::Gaussian];
const GROWTHS: [&str; 3] = ["polynomial", "gaussian", "step"];

/// The error that rounding adds to one weight: `LeniaF.py` rounds to three decimals, then may double.
const WEIGHT_ROUNDING_ERROR: f64 = 0.001;
/// The maximum relative difference between two channels' total weights that counts as rounding.
const MAX_WEIGHT_DEVIATION: f64 = 0.02;

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// The first of `params` holds R, T and gn. Growth is a weighted mean.
    Catalogue,
    /// That of `LeniaF.py`: `model` holds R, T, kn and gn. Growth is a sum, and core 4 is Gaussian.
    Model,
    /// That of the tutorials: the record itself holds R, T, and one kernel's keys or `kernels`. Core
    /// and growth default to Gaussian. Growth is a mean with one channel, and otherwise a sum.
    Tutorial,
}

#[derive(Deserialize)]
struct Record {
    model: Option<Value>,
    params: Option<Value>,
    kernels: Option<Value>,
    settings: Option<Map<String, Value>>,
    cells: Value,
}

#[derive(Clone, Copy, Deserialize)]
struct Model {
    #[serde(rename = "R")]
    radius: f64,
    #[serde(rename = "T")]
    steps_per_time: f64,
    #[serde(rename = "P", default)]
    levels: f64,
    kn: Option<Whole>,
    gn: Option<Whole>,
}

#[derive(Deserialize)]
struct Params {
    b: Option<Value>,
    rings: Option<Vec<FreeRing>>,
    m: f64,
    s: f64,
    kn: Option<Whole>,
    r: Option<f64>,
    h: Option<f64>,
    c: Option<[Whole; 2]>,
    c0: Option<Whole>,
    c1: Option<Whole>,
}

/// A count, which some programs write as `1.0`.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
struct Whole(usize);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let is_whole = number >= 0.0 && number.fract() == 0.0;
        is_whole.then_some(Self(number as usize)).ok_or(format!("{number} is not 0, 1, 2 or so on"))
    }
}

/// A value that is one thing or a list of them.
fn as_list(value: &Value) -> &[Value] {
    value.as_array().map_or(core::slice::from_ref(value), Vec::as_slice)
}

fn read<'a, T: Deserialize<'a>>(key: &str, value: &'a Value) -> Result<T, Error> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let joint = if error.path().iter().len() > 0 { "." } else { ": " };
        Error::Catalogue(format!("{key}{joint}{error}"))
    })
}

fn look_up_number<T: Copy>(key: &str, table: &[T], number: Option<Whole>) -> Result<T, Error> {
    let number = number.map_or(1, |number| number.0);
    let entry = table.get(number.wrapping_sub(1)).copied();
    entry.ok_or_else(|| Error::invalid(key, number, format!("from 1 to {}", table.len())))
}

/// The links of kernels that name none: each channel's own kernels, then one for each pair.
fn default_links(channels: usize, kernels: usize) -> Option<Vec<[usize; 2]>> {
    let own = kernels.checked_sub(channels * (channels - 1))? / channels;
    let pairs = (0..channels).flat_map(|from| (0..channels).map(move |to| [from, to]));
    let links = (0..channels).flat_map(|channel| vec![[channel; 2]; own]);
    let links: Vec<_> = links.chain(pairs.filter(|[from, to]| from != to)).collect();
    (links.len() == kernels).then_some(links)
}

/// Converts and validates the JSON object of one creature.
pub(crate) fn read_creature(object: &Value) -> Result<Creature, Error> {
    let record = Record::deserialize(object).map_err(|e| Error::Catalogue(e.to_string()))?;
    let pattern = cells::read_pattern(&record.cells)?;
    let (layout, params, model): (_, _, Model) = match (&record.params, &record.model) {
        (Some(params), Some(model)) => (Layout::Model, as_list(params), read("model", model)?),
        (Some(params), None) => {
            let first = as_list(params).first().unwrap_or(&Value::Null);
            (Layout::Catalogue, as_list(params), read("params[0]", first)?)
        }
        (None, _) if object.get("R").is_some() => {
            let params = as_list(record.kernels.as_ref().unwrap_or(object));
            (Layout::Tutorial, params, read("record", object)?)
        }
        (None, _) => return Err(Error::Catalogue("missing field `params`".into())),
    };
    if model.levels != 0.0 {
        return Err(Error::invalid("P", model.levels, "0: cells are not rounded to levels"));
    }
    let channels = pattern.channels();
    let links = default_links(channels, params.len());
    let mut kernels = Vec::new();
    for (index, params) in params.iter().enumerate() {
        let key = match (layout, &record.kernels) {
            (Layout::Tutorial, None) => "record".into(),
            (Layout::Tutorial, Some(_)) => format!("kernels[{index}]"),
            _ => format!("params[{index}]"),
        };
        let default_link = links.as_ref().map(|links| links[index]);
        kernels.push(read::<Params>(&key, params)?.into_kernel(
            &key,
            layout,
            model,
            default_link,
        )?);
    }
    let is_sum = layout == Layout::Model || (layout == Layout::Tutorial && channels > 1);
    let dt = if is_sum { compute_total_weight(&kernels)? } else { 1.0 } / model.steps_per_time;
    let update = read_update(&record.settings.unwrap_or_default(), &kernels)?;
    let rules = Rules { radius: model.radius, dt, channels, update, kernels, ..Rules::default() };
    rules.validate(&Growths::default())?;
    Ok(Creature { rules, pattern })
}

impl Params {
    fn into_kernel(
        self,
        key: &str,
        layout: Layout,
        model: Model,
        default_link: Option<[usize; 2]>,
    ) -> Result<Kernel, Error> {
        let create_missing_error =
            |name, expected| Error::invalid(format!("{key}.{name}"), "missing", expected);
        let [source, target] = match (self.c, self.c0, self.c1) {
            (Some([source, target]), ..) | (None, Some(source), Some(target)) => {
                [source.0, target.0]
            }
            (None, None, None) => {
                default_link.ok_or_else(|| create_missing_error("c", "[source, target]"))?
            }
            (None, None, Some(_)) => return Err(create_missing_error("c0", "given with c1")),
            (None, Some(_), None) => return Err(create_missing_error("c1", "given with c0")),
        };
        let (rings, scale) = match (self.rings, self.b) {
            (Some(free_rings), _) => convert_free_rings(key, &free_rings)?,
            (None, Some(heights)) => (read_rings(&heights)?, self.r.unwrap_or(1.0)),
            (None, None) if layout == Layout::Tutorial => (vec![1.0], self.r.unwrap_or(1.0)),
            (None, None) => return Err(create_missing_error("b", "the heights of the rings")),
        };
        let core = match (layout, self.kn.or(model.kn)) {
            (Layout::Catalogue, _) => look_up_number("kn", &CORES, self.kn)?,
            (Layout::Model, _) => look_up_number("kn", &MODEL_CORES, model.kn)?,
            (Layout::Tutorial, None) => Core::Gaussian,
            (Layout::Tutorial, kn) => look_up_number("kn", &CORES, kn)?,
        };
        let growth = match (layout, model.gn) {
            (Layout::Tutorial, None) => "gaussian".into(),
            (_, gn) => look_up_number("gn", &GROWTHS, gn)?.into(),
        };
        let (mu, sigma, weight) = (self.m, self.s, self.h.unwrap_or(1.0));
        Ok(Kernel {
            core,
            growth,
            rings,
            mu,
            sigma,
            scale,
            weight,
            source,
            target,
            ..Kernel::default()
        })
    }
}

/// Returns the update rule that `settings` selects, and rejects each setting that has no equivalent.
fn read_update(settings: &Map<String, Value>, kernels: &[Kernel]) -> Result<Update, Error> {
    let mut update = Update::Classic;
    for (name, value) in settings {
        let key = format!("settings.{name}");
        match name.as_str() {
            "arita" => {
                let channels: Vec<Whole> = read(&key, value)?;
                let is_listed = |kernel: &Kernel| channels.iter().any(|c| c.0 == kernel.target);
                if kernels.iter().all(is_listed) {
                    update = Update::Asymptotic;
                } else if kernels.iter().any(is_listed) {
                    let allowed = "all channels or none: a world has one update rule";
                    return Err(Error::invalid(key, value, allowed));
                }
            }
            "clip" if value.as_str().is_some_and(|clip| clip.eq_ignore_ascii_case("off")) => {}
            "clip" => {
                return Err(Error::invalid(key, value, r#""Off": soft clipping is not supported"#));
            }
            _ => return Err(Error::invalid(key, value, "absent: this setting is not supported")),
        }
    }
    Ok(update)
}

/// Returns the sum of the weights into a channel, which must be the same for all up to rounding. A sum
/// of growths then equals their weighted mean with a time step that is longer by this factor.
fn compute_total_weight(kernels: &[Kernel]) -> Result<f64, Error> {
    let sum_weights =
        |target| kernels.iter().filter(|k| k.target == target).map(|k| k.weight).sum::<f64>();
    let totals: Vec<_> = (0..MAX_CHANNELS).map(sum_weights).filter(|&total| total > 0.0).collect();
    let max_total = totals.iter().copied().reduce(f64::max).unwrap_or(1.0);
    let tolerance =
        (WEIGHT_ROUNDING_ERROR * kernels.len() as f64).min(MAX_WEIGHT_DEVIATION * max_total);
    if totals.iter().any(|total| max_total - total > tolerance) {
        let key = "the sum of h into each channel";
        return Err(Error::invalid(key, format!("{totals:?}"), "the same for all"));
    }
    Ok(max_total)
}
