//! Everything round the stage.

pub(crate) mod bars;
pub(crate) mod dialog;
pub(crate) mod discover;
mod field;
mod form;
pub(crate) mod gallery;
pub(crate) mod help;
mod law;
mod lenia;
pub(crate) mod look;
mod matrix;
mod particles;
pub(crate) mod readouts;
pub(crate) mod rules;
pub(crate) mod transport;
