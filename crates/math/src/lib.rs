//! What Rotifer's engines calculate with.
//!
//! A formula is written once, over [`Number`]. With `f32` or `f64` it is the plain reference,
//! with [`Lanes`] it is the hot loop, and with a [`wgsl::Symbol`] it prints a shader.
//!
//! ```
//! use rotifer_math::{Number, wgsl::Function};
//!
//! #[inline(always)]
//! fn bell<N: Number>(x: N) -> N {
//!     (x * x * x.constant(-0.5)).exp()
//! }
//!
//! assert!((bell(1.0_f64) - 0.606_530_659_712_633).abs() < 1e-14);
//!
//! let function = Function::new();
//! let height = bell(function.input("x"));
//! assert!(function.finish("fn bell(x: f32) -> f32", height).contains("exp("));
//! ```
//!
//! Only exactly rounded IEEE operations are used, so a formula gives the same bits as a scalar and
//! in lanes, at every SIMD level and on every machine.
//!
//! # Features
//!
//! - `std` (default): detects the processor's SIMD level at run time. Without it the crate is
//!   `no_std` with `alloc`, and uses the level that it was compiled for.
//! - `parallel`: [`threads`] shares work over rayon's current pool.

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod digest;
mod exp;
mod lanes;
mod level;
mod number;
#[cfg(feature = "parallel")]
mod queues;
mod random;
pub mod threads;
pub mod wgsl;

pub use digest::Digest;
pub use fearless_simd as simd;
pub use lanes::Lanes;
pub use level::{available_levels, default_level, limit_to_baseline};
pub use number::Number;
pub use random::Random;

/// The sine and cosine of an angle in radians, with the same bits on every machine.
pub fn sin_cos(angle: f64) -> (f64, f64) {
    libm::sincos(angle)
}
