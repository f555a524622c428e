//! The books. No column is derived from the energy or from another column, so the residual is a
//! check that can fail.

use crate::sum::Total;

macro_rules! flows {
    ($($(#[$doc:meta])* $column:ident,)*) => {
        /// The ways that energy enters and leaves a world: amounts in a [`Ledger`], powers in [`Rates`].
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        pub struct Flows {
            $($(#[$doc])* pub $column: f64,)*
        }

        impl Flows {
            /// Each column's name and value.
            pub fn columns(&self) -> impl Iterator<Item = (&'static str, f64)> + use<> {
                [$((stringify!($column), self.$column)),*].into_iter()
            }

            pub(crate) fn combine(&self, other: &Self, how: impl Fn(f64, f64) -> f64) -> Self {
                Self { $($column: how(self.$column, other.$column)),* }
            }
        }

        /// One step's flows, while they are being added up.
        #[derive(Clone, Copy, Debug, Default)]
        pub(crate) struct Tally {
            $(pub(crate) $column: Total,)*
        }

        impl Tally {
            pub(crate) fn merge(&mut self, other: &Self) {
                $(self.$column.merge(other.$column);)*
            }

            pub(crate) fn flows(&self) -> Flows {
                Flows { $($column: self.$column.value()),* }
            }
        }
    };
}

flows! {
    /// Injected by jumps of hue.
    kick,
    /// Injected by changes of a particle's battery: the sun, or an edit of `battery`.
    sun,
    /// Injected by the share of the chase that no battery pays for.
    drive,
    /// Injected into tanks.
    feed,
    /// Injected by edits.
    edits,
    /// Heat from drag.
    drag,
    /// Heat from the share of bond friction that recharges no battery.
    friction,
    /// Heat from recharge that hue or a tank could not absorb.
    spill,
    /// Work that the chase did with nothing to pay for it. The throttle keeps it at exactly 0.
    unpaid,
    /// All positive work of the chase. It is a yardstick for `unpaid`, and no part of the balance.
    chase_work,
}

impl Flows {
    /// All that was put in.
    pub fn injected(&self) -> f64 {
        self.kick + self.sun + self.drive + self.feed + self.edits
    }

    /// All that was dissipated.
    pub fn heat(&self) -> f64 {
        self.drag + self.friction + self.spill
    }
}

/// The energy of a state.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Energy {
    /// Of motion.
    pub kinetic: f64,
    /// Of cores, bonds and batteries.
    pub potential: f64,
    /// In purses or tanks.
    pub purses: f64,
    /// The overdrafts among those purses, as a positive number.
    pub debt: f64,
}

impl Energy {
    /// Kinetic, potential and purses together.
    pub fn total(&self) -> f64 {
        self.kinetic + self.potential + self.purses
    }
}

/// A world's books at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Ledger {
    /// The time since the start.
    pub time: f64,
    /// The energy now, evaluated afresh from the state.
    pub energy: Energy,
    /// The total energy at the start.
    pub initial_energy: f64,
    /// What has flowed since the start.
    pub totals: Flows,
}

/// The mean powers over a window of time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Rates {
    /// Each column's change, for each unit of time.
    pub flows: Flows,
    /// The energy's change, for each unit of time.
    pub stored: f64,
}

impl Ledger {
    /// The energy that the books cannot account for.
    pub fn residual(&self) -> f64 {
        let Self { energy, initial_energy, totals, .. } = self;
        energy.total() + totals.heat() - totals.injected() - totals.unpaid - initial_energy
    }

    /// The residual's magnitude in parts per million of the heat, or `None` while there is next to
    /// no heat to compare it with.
    pub fn residual_ppm(&self) -> Option<f64> {
        let heat = self.totals.heat();
        (heat > 1e-9).then(|| 1e6 * self.residual().abs() / heat)
    }

    /// The mean powers between `earlier` and now. They are 0 if no time has passed.
    pub fn rates_since(&self, earlier: &Self) -> Rates {
        let window = self.time - earlier.time;
        let rate = |now: f64, then: f64| if window == 0.0 { 0.0 } else { (now - then) / window };
        Rates {
            flows: self.totals.combine(&earlier.totals, rate),
            stored: rate(self.energy.total(), earlier.energy.total()),
        }
    }
}
