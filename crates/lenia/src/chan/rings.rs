//! The rings of a kernel: `b`, their heights, or `rings`, which also has their positions.

use std::format;
use std::prelude::rust_2024::*;

use serde::Deserialize;
use serde_json::Value;

use super::{as_list, read};
use crate::Error;

/// A ring of `LeniaF.py`: its centre `r` and half-width `w` as fractions of R, and its height `b`.
#[derive(Deserialize)]
pub(super) struct FreeRing {
    r: f64,
    w: f64,
    b: f64,
}

pub(super) fn read_rings(value: &Value) -> Result<Vec<f64>, Error> {
    let Some(text) = value.as_str() else {
        return as_list(value).iter().map(|height| read("b", height)).collect();
    };
    let fraction = |text: &str| {
        let (top, bottom) = text.split_once('/').unwrap_or((text, "1"));
        Some(top.trim().parse::<f64>().ok()? / bottom.trim().parse::<f64>().ok()?)
    };
    let rings = text.split(',').map(fraction).collect::<Option<_>>();
    rings.ok_or_else(|| Error::invalid("b", value, r#"numbers or fractions, such as "1,5/12""#))
}

/// Returns the heights and the kernel's `scale`, if the rings are adjacent and equally wide.
pub(super) fn convert_free_rings(key: &str, rings: &[FreeRing]) -> Result<(Vec<f64>, f64), Error> {
    let half_width = rings.first().map_or(0.0, |ring| ring.w);
    for (index, FreeRing { r, w, b }) in rings.iter().enumerate() {
        let expected_centre = (2 * index + 1) as f64 * half_width;
        if *b != 0.0 && (r - expected_centre).abs() + (w - half_width).abs() > 1e-9 {
            return Err(Error::invalid(
                format!("{key}.rings[{index}]"),
                format!("at r = {r} with w = {w}"),
                format!(
                    "at r = {expected_centre} with w = {half_width}: only adjacent rings of equal width are supported"
                ),
            ));
        }
    }
    Ok((rings.iter().map(|ring| ring.b).collect(), 2.0 * half_width * rings.len() as f64))
}
