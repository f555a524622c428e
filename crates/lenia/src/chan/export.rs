//! Writes a creature in Chan's JSON.

use std::format;
use std::prelude::rust_2024::*;

use serde_json::{Value, json};

use super::{CORES, GROWTHS};
use crate::{Core, Creature, Error, Kernel, Update};

/// Twelfths as the fractions that Chan writes, and other heights as decimals.
fn write_ring(&height: &f64) -> String {
    let fraction = [2.0, 3.0, 4.0, 6.0, 12.0].into_iter().find_map(|bottom| {
        let top = (height * bottom).round();
        (height.fract() != 0.0 && top / bottom == height).then(|| format!("{top}/{bottom}"))
    });
    fraction.unwrap_or_else(|| height.to_string())
}

/// A whole number without a decimal point, as Chan's programs expect of R and T.
fn to_json_number(number: f64) -> Value {
    let whole = number.round();
    if (number - whole).abs() < 1e-9 { json!(whole as i64) } else { json!(number) }
}

pub(crate) fn write(Creature { rules, pattern }: &Creature, name: &str) -> Result<Value, Error> {
    let refuse = |key: &str, found: &dyn core::fmt::Debug, allowed: &str| {
        Error::invalid(key, format!("{found:?}"), format!("{allowed} for Chan's format"))
    };
    if rules.update != Update::Classic {
        return Err(refuse("rules.update", &rules.update, "classic"));
    }
    if rules.channels != pattern.channels() {
        return Err(refuse("rules.channels", &rules.channels, "the pattern's number"));
    }
    let first = rules.kernels.first().ok_or_else(|| refuse("rules.kernels", &0, "1 or more"))?;
    let has_model = first.core == Core::Gaussian;
    let (radius, steps_per_time) = (to_json_number(rules.radius), to_json_number(1.0 / rules.dt));
    let (mut params, mut model) = (Vec::new(), Value::Null);
    for (index, kernel) in rules.kernels.iter().enumerate() {
        let key = format!("rules.kernels[{index}]");
        let gn = GROWTHS.iter().position(|&name| name == kernel.growth && name == first.growth);
        let gn = 1 + gn.ok_or_else(|| {
            refuse(
                &format!("{key}.growth"),
                &kernel.growth,
                "built in, and the same in all kernels",
            )
        })?;
        let kn = match has_model {
            true => (kernel.core == Core::Gaussian).then_some(3),
            false => CORES.iter().position(|&core| core == kernel.core),
        };
        let kn = 1 + kn.ok_or_else(|| {
            refuse(&format!("{key}.core"), &kernel.core, "gaussian in all or none, and not bumps")
        })?;
        let b = kernel.rings.iter().map(write_ring).collect::<Vec<_>>().join(",");
        let Kernel { mu: m, sigma: s, scale: r, weight, source, target, .. } = *kernel;
        params.push(if has_model {
            model = json!({"R": radius, "T": steps_per_time, "P": 0, "kn": kn, "gn": gn});
            json!({"b": b, "m": m, "s": s, "h": rules.share(index), "r": r, "c0": source, "c1": target})
        } else {
            json!({"R": radius, "T": steps_per_time, "b": b, "m": m, "s": s, "kn": kn, "gn": gn,
                "h": weight, "r": r, "c": [source, target]})
        });
    }
    // His one-kernel programs do not take lists.
    let unlist = |mut items: Vec<Value>| match items.len() {
        1 if !has_model => items.remove(0),
        _ => Value::Array(items),
    };
    let cells = pattern.encode()?.into_iter().map(Value::String).collect();
    let mut record = json!({"code": "", "name": name, "cname": ""});
    if has_model {
        (record["settings"], record["model"]) = (json!({}), model);
    }
    (record["params"], record["cells"]) = (unlist(params), unlist(cells));
    Ok(record)
}
