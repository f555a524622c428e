//! The description of a world: TOML scenes, presets, share codes and other tools' files.
//!
//! ```
//! use rotifer_scene::{Draft, Registry, System};
//!
//! let changes = ["rules.radius=80".parse()?, "rules.matrix[0][1]=-0.5".parse()?];
//! let scene = Draft::preset("galaxy")?.scene(&changes, &Registry::default())?;
//!
//! let System::Particles(particles) = &scene.system else { unreachable!() };
//! assert_eq!(particles.rules.matrix[(0, 1)], -0.5);
//!
//! let shared = Draft::from_code(&scene.share_code()?)?.scene(&[], &Registry::default())?;
//! assert_eq!(shared.to_toml(), scene.to_toml());
//! # Ok::<(), rotifer_scene::Error>(())
//! ```
//!
//! Every source becomes a [`Draft`], which is a scene as it was written. [`Assignment`]s change a
//! draft by key. Checking it, and filling in the defaults, gives a [`Scene`].

mod archive;
mod cells;
mod draft;
mod edit;
mod error;
mod file;
mod import;
mod key;
mod npy;
mod number_rows;
mod outline;
mod particle_rows;
mod preset;
mod reader;
mod rows;
mod scene;
mod share;
mod start;
mod system;
mod text;
mod writer;

pub use draft::Draft;
pub use edit::{Add, Edit, Push, Remove, Scheduled, Smear, Stamp};
pub use error::Error;
pub use file::{extension, read_bytes, read_text};
pub use import::{parse_matrix, read_catalogue};
pub use key::Assignment;
pub use particle_rows::ParticleRows;
pub use preset::Preset;
pub use scene::{MAX_STEP, Registry, Scene};
pub use share::{SHARE_CODE_NAME, is_share_code};
pub use start::{Start, field_particle, life_particle};
pub use system::{
    Crowd, Dish, FieldScene, LeniaScene, LinkDistance, MetricSettings, ParticleScene, Seeding,
    System, Torus,
};
pub use toml::Value;
