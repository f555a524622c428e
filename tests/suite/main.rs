//! What crosses crates, and the runner as users call it.

mod bad_input;
mod bench;
mod cell_files;
mod clusters;
mod conformance;
mod docs;
mod edits;
mod imports;
mod input_limits;
mod lenia;
mod long_scenes;
mod outputs;
mod presets;
mod random_scenes;
mod resume;
mod rounding;
mod sample_inputs;
mod scenes;
mod settling;
mod share;
mod snapshots;
mod support;
mod tables;
mod termination;
