//! The `--backend` option.

use rotifer_sim::Gpu;
use serde::Serialize;

use crate::{Failure, tell};

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Backend {
    /// Gives the same bits on every machine; for Lenia, within rounding
    #[default]
    Cpu,
    /// Gives the same bits from run to run on one adapter
    Gpu,
}

/// What a result says of the GPU that it came from.
#[derive(Serialize)]
pub(crate) struct Adapter {
    adapter: String,
    hardware: bool,
}

impl Backend {
    pub(crate) fn open(self) -> Result<Option<Gpu>, Failure> {
        if self == Self::Cpu {
            return Ok(None);
        }
        Gpu::check_backend_variable().map_err(|error| Failure::Input(error.to_string()))?;
        let gpu = Gpu::new().map_err(Failure::other)?;
        if !gpu.is_hardware() {
            tell(format_args!(
                "note: {} is a software adapter: it is slower than --backend cpu, and its times say \
                 nothing of a GPU",
                gpu.name()
            ));
        }
        Ok(Some(gpu))
    }
}

impl Adapter {
    pub(crate) fn of(gpu: &Gpu) -> Self {
        Self { adapter: gpu.name().into(), hardware: gpu.is_hardware() }
    }
}
