//! Experiments on the conserving field.

mod accuracy;
mod ecosystem;
mod funding;
mod runs;
mod stages;

use crate::Experiment;

pub(crate) const EXPERIMENTS: [Experiment; 11] = [
    accuracy::DT_HALVING,
    accuracy::MIDPOINT_ORDER,
    funding::UNPAID_TIME_STEP,
    funding::BATTERY_SIZE,
    funding::THROTTLE,
    ecosystem::STEADY_STATE,
    ecosystem::POWER_RATES,
    ecosystem::VARIANTS,
    stages::CLASSIC_CELLS,
    stages::WELL_BODIES,
    stages::BATTERY_BODIES,
];
