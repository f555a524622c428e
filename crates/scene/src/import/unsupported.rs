//! Formats of other programs that are recognised only to name them in an error.

use crate::Error;

/// A model of Hunar Ahmad's has 32 forces and radii, 4 particle counts and a viscosity, to which
/// later versions append more settings.
const HUNAR_NUMBER_COUNTS: std::ops::RangeInclusive<usize> = 37..=80;

/// Returns an error that names the format of `text`, if it is known but not supported.
pub(super) fn detect_unsupported_format(text: &str) -> Option<Error> {
    if text.contains("animalArr") || (text.contains(";k=") && text.contains(";cells=")) {
        return Some(Error::new(
            "is from Bert Chan's JavaScript list of creatures, which is not supported; open Python/animals.json from his repository instead",
        ));
    }
    let words = || text.split_whitespace().take(HUNAR_NUMBER_COUNTS.end() + 1);
    let is_hunar_model = HUNAR_NUMBER_COUNTS.contains(&words().count())
        && words().all(|word| word.parse::<f64>().is_ok())
        && !text.trim().contains(['\n', '\r']);
    is_hunar_model.then(|| {
        Error::new(
            "looks like a model of Hunar Ahmad's Particle Life, which is not supported; its force law is rules.law = \"constant\"",
        )
    })
}
