//! How each kind of world is searched, unless the user says otherwise.

use rotifer_lenia::Update;
use rotifer_sim::scene::System;

use super::gates::{self, Gate, STASIS};

/// With more species than this, too few of one kind meet to make a cluster, and the entries of a
/// random matrix average out.
pub(super) const FEW_SPECIES: usize = 12;

pub(super) struct Kind {
    /// How long a candidate runs, in its world's own time.
    pub(super) time: f64,
    pub(super) score: &'static str,
    pub(super) axes: [&'static str; 3],
    pub(super) gates: &'static [Gate],
    /// The gates that are switched off.
    pub(super) allow: &'static [&'static str],
    /// The side of the world in which a creature is judged, over that of its dish.
    pub(super) room: f64,
}

const BODY_SIZE: &str = "log(particles / bodies)=3.4..6.2:7";
const TRAVEL: &str = "sqrt(travel)=0..0.84:7";

const PARTICLES: Kind = Kind {
    time: 15.0,
    score: "log(1 + min(clusters, 20)) * min(speed_diversity / radius, 0.2)^0.25 \
            * persistence * (1 + enclosure)",
    axes: [BODY_SIZE, TRAVEL, "enclosure=0..1:6"],
    gates: gates::PARTICLES,
    allow: &[],
    room: 1.0,
};

const MANY_SPECIES: Kind = Kind {
    score: "log(1 + min(bodies, 20)) * min(speed_diversity / radius, 0.2)^0.25 * persistence",
    axes: [BODY_SIZE, TRAVEL, "log(crowding)=0.7..2.7:5"],
    gates: gates::MANY_SPECIES,
    ..PARTICLES
};

const FIELD: Kind = Kind {
    time: 30.0,
    score: "log(1 + clumps) * sqrt(pace * persistence)",
    axes: ["log(particles / bodies)=2..5:5", "sqrt(pace)=0..1.2:5", "persistence=0..1:4"],
    gates: gates::FIELD,
    ..PARTICLES
};

const LENIA: Kind = Kind {
    time: 100.0,
    score: "persistence * (1 + recovery)",
    axes: ["log(bulk)=-1.5..1.5:12", "pace=0..0.8:8", "straightness=0..1:3"],
    gates: gates::LENIA,
    allow: &[],
    room: 2.0,
};

/// Most creatures in 3D rest or crawl, and both room and wounded copies are dear.
const SOLID_LENIA: Kind = Kind {
    score: "persistence * (1 + sqrt(pace))",
    axes: ["log(bulk)=-2..2:12", "extent=0.5..3:5", "sqrt(pace)=0..0.4:4"],
    allow: &[STASIS],
    room: 1.25,
    ..LENIA
};

/// The same holds of Flow Lenia, where no empty space is skipped.
const FLOW_LENIA: Kind = Kind { gates: gates::FLOW_LENIA, ..SOLID_LENIA };

impl Kind {
    pub(super) fn of(system: &System) -> &'static Self {
        match system {
            System::Particles(own) if own.rules.species() > FEW_SPECIES => &MANY_SPECIES,
            System::Particles(_) => &PARTICLES,
            System::Field(_) => &FIELD,
            System::Lenia(own) if own.rules.update == Update::Flow => &FLOW_LENIA,
            System::Lenia(_) if system.dimensions() == 3 => &SOLID_LENIA,
            System::Lenia(_) => &LENIA,
        }
    }
}
