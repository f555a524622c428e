/// Why a GPU could not take, change or step a world.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No adapter can run compute shaders.
    #[error(
        "no GPU was found ({0}); install the card's Vulkan, Metal or DirectX 12 driver, or use the CPU"
    )]
    NoAdapter(String),
    /// `WGPU_BACKEND` names a graphics API that this build of wgpu does not have.
    #[error("WGPU_BACKEND names {name:?}, but on this platform the back ends are {available}")]
    InvalidBackend {
        /// The entry of the comma-separated list.
        name: String,
        /// The valid names.
        available: String,
    },
    /// The device falls short of a limit that the world's shaders need. WebGPU's defaults suffice.
    #[error("{adapter} cannot step this world, because {lack}; use the CPU")]
    Unfit {
        /// The adapter's name.
        adapter: String,
        /// What it lacks.
        lack: String,
    },
    /// One of the world's buffers is larger than the device allows.
    #[error(
        "the world is too large for {adapter}: its {what} would take {} MiB, but a buffer holds at \
         most {} MiB; make the world smaller, or use the CPU",
        .needed.div_ceil(1 << 20), .limit >> 20
    )]
    TooLarge {
        /// The adapter's name.
        adapter: String,
        /// What the buffer is for.
        what: &'static str,
        /// Its size in bytes.
        needed: u64,
        /// The most bytes in a buffer.
        limit: u64,
    },
    /// The device's memory is full.
    #[error(
        "the world is too large for the free memory of {adapter}, which has no room for its \
         {what}; make it smaller, or use the CPU"
    )]
    OutOfMemory {
        /// The adapter's name.
        adapter: String,
        /// What did not fit and, for a buffer, its size.
        what: String,
    },
    /// The device stopped working, and what it held is gone.
    #[error("lost the GPU, {adapter}: {reason}")]
    Lost {
        /// The adapter's name.
        adapter: String,
        /// What the driver said.
        reason: String,
    },
    /// The adapter would have left neighbours out. The world is as it was before that step.
    #[error(
        "the particles are too crowded for {adapter}, which cuts a shader's loops short (lavapipe \
         does so after 65,535 turns); spread them out, or use the CPU"
    )]
    LoopsCut {
        /// The adapter's name.
        adapter: String,
    },
    /// One step could outlast a driver's watchdog. The world is as it was before that step.
    #[error(
        "the particles have too many neighbours for one step on a GPU; enlarge world.size, lower \
         rules.radius, or use the CPU"
    )]
    Crowded,
    /// The rules ask for something that only the CPU does.
    #[error("{0}")]
    Unsupported(&'static str),
    /// The driver refused a shader or a command.
    #[error("{adapter} refused the work: {reason}")]
    Refused {
        /// The adapter's name.
        adapter: String,
        /// What the driver said.
        reason: String,
    },
    /// What the CPU would have said of this Particle Life world too.
    #[error(transparent)]
    Particles(#[from] rotifer_core::Error),
    /// What the CPU would have said of this Lenia world too.
    #[error(transparent)]
    Lenia(#[from] rotifer_lenia::Error),
    /// What the CPU would have said of this field too.
    #[error(transparent)]
    Field(#[from] rotifer_field::Error),
}
