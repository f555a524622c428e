//! Writes one pass of a Stockham transform as straight-line WGSL, which stays in registers.

use std::f64::consts::TAU;

use rotifer_math::sin_cos;

/// The largest transform that one invocation takes.
const MAX_RADIX: u32 = 16;
const PRIMES: [u32; 3] = [2, 3, 5];

/// The passes that transform `length` points, or `None` if it has a prime factor above 5.
pub(super) fn radices(mut length: u32) -> Option<Vec<u32>> {
    let mut radices = Vec::new();
    while length > 1 {
        let is_smooth = |radix: &u32| ![7, 11, 13, 14].contains(radix);
        let radix = (2..=MAX_RADIX).rev().filter(is_smooth).find(|&r| length.is_multiple_of(r))?;
        radices.push(radix);
        length /= radix;
    }
    Some(radices)
}

/// The WGSL of `RADIX` and `butterfly`, which `stockham.wgsl` calls.
pub(super) fn source(radix: u32) -> String {
    let mut lines = Lines::default();
    let inputs: Vec<_> = (0..radix).map(|k| lines.name(format!("fetch(at, {k}u)"))).collect();
    let outputs = lines.transform(&inputs);
    let stores = outputs.iter().enumerate().map(|(k, value)| format!("put(at, {k}u, {value});\n"));
    let body = lines.0.into_iter().chain(stores).collect::<String>();
    format!("const RADIX = {radix}u;\nfn butterfly(at: Butterfly) {{\n{body}}}\n")
}

#[derive(Default)]
struct Lines(Vec<String>);

impl Lines {
    fn name(&mut self, expression: String) -> String {
        let name = format!("t{}", self.0.len());
        self.0.push(format!("let {name} = {expression};\n"));
        name
    }

    /// Cooley and Tukey's decimation in time, by the least prime factor.
    fn transform(&mut self, inputs: &[String]) -> Vec<String> {
        let length = inputs.len();
        let Some(prime) =
            PRIMES.map(|p| p as usize).into_iter().find(|&p| length.is_multiple_of(p))
        else {
            return inputs.to_vec();
        };
        let part =
            |first: usize| inputs[first..].iter().step_by(prime).cloned().collect::<Vec<_>>();
        let parts: Vec<_> = (0..prime).map(|first| self.transform(&part(first))).collect();
        let mut outputs = inputs.to_vec();
        for k in 0..length / prime {
            let twiddled =
                |(j, part): (usize, &Vec<String>)| self.name(turned(&part[k], j * k, length));
            let twiddled: Vec<_> = parts.iter().enumerate().map(twiddled).collect();
            for m in 0..prime {
                let terms = twiddled.iter().enumerate().map(|(j, term)| turned(term, j * m, prime));
                outputs[k + m * length / prime] = self.name(terms.collect::<Vec<_>>().join(" + "));
            }
        }
        outputs
    }
}

/// `value` times the twiddle of `part` in `whole`.
fn turned(value: &str, part: usize, whole: usize) -> String {
    match (4 * part).is_multiple_of(whole).then_some(4 * part / whole % 4) {
        Some(0) => value.into(),
        Some(1) => format!("vec2f({value}.y, -{value}.x)"),
        Some(2) => format!("(-{value})"),
        _ => {
            let [cos, sin] = twiddle(part, whole);
            format!("times({value}, vec2f({cos:e}f, {sin:e}f))")
        }
    }
}

/// exp(−2πi `part` / `whole`).
pub(super) fn twiddle(part: usize, whole: usize) -> [f32; 2] {
    let (sin, cos) = sin_cos(-TAU * part as f64 / whole as f64);
    [cos as f32, sin as f32]
}
