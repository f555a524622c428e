//! Operates the viewer as a user would, and checks what becomes of the world.
//!
//! Tests that need an adapter or a display say so and pass where there is none, unless
//! `ROTIFER_REQUIRE_GPU` is set.

mod binary;
mod driver;
mod files;
mod own_law;
mod panels;
mod pictures;
mod tools;
mod user;
