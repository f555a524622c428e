//! Pictures of worlds, with no GPU: anti-aliased dots with trails and a glow, and grids of cells,
//! at any size.
//!
//! ```
//! use rotifer_render::{Camera, Dot, Dots, Size, Style};
//!
//! let style = Style::default();
//! let colours = style.species_colours(3);
//! let dots = Dots {
//!     count: 3,
//!     dot: |i: usize| Dot::at([20.0 + 30.0 * i as f32, 30.0, 0.0], colours[i]),
//!     radius: 4.0,
//!     periodic: true,
//! };
//! let image = dots.draw(&Camera::fit([100.0, 60.0, 0.0], Size::new(500, 300)?), &style);
//! let mut png = Vec::new();
//! image.write_png(&mut png, &[])?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! x runs to the right and y down. Colours are linear RGB until they become an [`Image`].
//!
//! # Features
//!
//! - `parallel`: draws on rayon's current pool, with the same result.
//! - `serde`: serialises a [`Style`].
//! - `wgpu`: adds `Painter`, which draws the same on a GPU, from storage buffers. The `window`
//!   example uses it with plain winit.

mod camera;
mod canvas;
mod cells;
mod dots;
mod glow;
mod image;
#[cfg(feature = "wgpu")]
mod painter;
mod palette;
mod sprite;
mod stretch;
mod style;
mod tints;
mod volume;

pub use camera::{Camera, Projected, Viewpoint};
pub use cells::Cells;
pub use dots::{Dot, Dots};
pub use image::{Image, Size};
#[cfg(feature = "wgpu")]
pub use painter::{Colouring, PackedDot, Painter, Subject};
pub use palette::{Colour, Palette, Rgb};
pub use style::Style;
pub use tints::density_colour;

/// Why a picture cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A size is malformed, empty or too large.
    #[error("a size is WIDTHxHEIGHT, each from 1 to {most}, but this is `{0}`", most = Size::MAX_SIDE)]
    Size(String),
    /// A colour is malformed.
    #[error("a colour is #rrggbb, but this is `{0}`")]
    Colour(String),
    /// A value of a [`Style`] is out of range.
    #[error("must be from 0 to {most}, but is {value}")]
    Style {
        /// The field's name.
        key: &'static str,
        /// What it holds.
        value: f32,
        /// The most that it may.
        most: f32,
    },
}
