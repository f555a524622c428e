//! The rules that reject a world, whatever its score.

use crate::Readings;

/// What a world that stops is rejected as.
pub(super) const EXPLOSION: &str = "explosion";
pub(super) const EXTINCTION: &str = "extinction";
pub(super) const FLOOD: &str = "flood";
pub(super) const STASIS: &str = "stasis";
const DUST: &str = "dust";
/// In radii per unit of time. A slower creature counts as at rest.
pub(super) const LEAST_PACE: f64 = 0.02;
/// At this severity, a world is given up before its run has ended.
pub(super) const HOPELESS: f64 = 1.5;

pub(super) struct Gate {
    pub(super) name: &'static str,
    /// From 1 on, the world is rejected. Early in a run it is NaN for what needs tracking.
    pub(super) severity: fn(&Readings) -> f64,
}

const COLLAPSE: Gate = Gate {
    name: "collapse",
    severity: |found| (found.get("largest_body") / 0.9).min(found.get("crowding") / 4.0),
};

const RACING: Gate =
    Gate { name: EXPLOSION, severity: |found| found.get("mean_speed") / found.get("radius") / 0.6 };
const FROZEN: Gate =
    Gate { name: STASIS, severity: |found| 0.05 * found.get("radius") / found.get("mean_speed") };

pub(super) const PARTICLES: &[Gate] = &[
    RACING,
    FROZEN,
    Gate {
        name: DUST,
        severity: |found| evenness(found).max(0.3 / found.get("clustered_share").max(0.25)),
    },
    COLLAPSE,
];

pub(super) const MANY_SPECIES: &[Gate] =
    &[RACING, FROZEN, Gate { name: DUST, severity: evenness }, COLLAPSE];

pub(super) const FIELD: &[Gate] = &[
    Gate { name: EXPLOSION, severity: |found| kinetic(found) / 4.0 },
    Gate { name: STASIS, severity: |found| 0.001 / kinetic(found) },
    Gate { name: DUST, severity: |found| 0.5 / found.get("clump_share") },
    COLLAPSE,
];

const DEAD: Gate = Gate {
    name: EXTINCTION,
    severity: |found| (0.5 / found.get("bodies")).max(0.02 / found.get("rarest_channel")),
};
const SCATTERED: Gate =
    Gate { name: "scatter", severity: |found| (0.9 / found.get("largest_body")).min(1.0) };
const RESTING: Gate = Gate { name: STASIS, severity: |found| LEAST_PACE / found.get("pace") };

pub(super) const LENIA: &[Gate] =
    &[DEAD, Gate { name: FLOOD, severity: |found| sprawl(found, 0.25) }, SCATTERED, RESTING];

/// Its creatures are judged in a smaller world, so they cover more of it.
pub(super) const FLOW_LENIA: &[Gate] =
    &[DEAD, Gate { name: FLOOD, severity: |found| sprawl(found, 0.6) }, SCATTERED, RESTING];

fn evenness(found: &Readings) -> f64 {
    2.0 / found.get("crowding")
}

fn sprawl(found: &Readings, most_coverage: f64) -> f64 {
    (found.get("coverage") / most_coverage).max(found.get("extent") / 3.0)
}

fn kinetic(found: &Readings) -> f64 {
    found.get("kinetic_energy") / found.get("particles")
}
