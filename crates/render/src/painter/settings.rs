//! What the shaders are told about one picture.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};

use super::{Colouring, Subject};
use crate::canvas::GROUND;
use crate::{Camera, Colour, Style, density_colour};

const COLOURS: usize = 256;
const PERIODIC: u32 = 1;
const HUES: u32 = 2;
const CRISP: u32 = 4;
const SRGB_TARGET: u32 = 8;
/// The glow's strength at a style of 1.
const DOT_GLOW: f32 = 0.7;
const CELL_GLOW: f32 = 0.16;
/// The size, in cells, of the dots whose glow a grid has.
const CELL_GLOW_RADIUS: f32 = 1.0;
/// More dots than this are too small for a seam to cut.
const MOST_CUT_DOTS: u32 = 20_000;
/// More dots than this have no faint copies beside the world.
const MOST_ECHOED_DOTS: u32 = 300_000;
/// How far a dot reaches with its trail, as in dots.wgsl.
const REACH_IN_RADII: f32 = 25.0;

/// `Settings` in common.wgsl, but for the colours that follow it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Settings {
    rotation: [[f32; 4]; 3],
    focus: [f32; 3],
    convergence: f32,
    world: [f32; 3],
    pixels_per_unit: f32,
    ground: [f32; 3],
    radius: f32,
    grid: [u32; 3],
    channels: u32,
    middle: [f32; 2],
    size: [f32; 2],
    trail: f32,
    glow: f32,
    flags: u32,
    spare: u32,
}

impl Settings {
    /// With the colours.
    pub(super) const BYTES: u64 = (size_of::<Self>() + size_of::<[[f32; 4]; COLOURS]>()) as u64;

    pub(super) fn new(subject: &Subject, camera: &Camera, style: &Style, is_srgb: bool) -> Self {
        let ((rotation, convergence), size) = (camera.lens(), camera.size());
        let flag = |flag: u32, is_set: bool| if is_set { flag } else { 0 };
        let shared = Self {
            rotation: [0, 1, 2].map(|axis| rotation.col(axis).extend(0.0).into()),
            focus: camera.focus(),
            convergence,
            world: camera.world().into(),
            pixels_per_unit: camera.pixels_per_unit(),
            ground: GROUND.into(),
            middle: camera.project(camera.focus()).pixel,
            size: [size.width(), size.height()].map(|side| side as f32),
            trail: style.trail,
            flags: flag(SRGB_TARGET, is_srgb),
            ..Self::zeroed()
        };
        match *subject {
            Subject::Dots { radius, periodic, colouring, .. } => Self {
                radius: radius * style.dot,
                glow: DOT_GLOW * style.glow,
                flags: shared.flags
                    | flag(PERIODIC, periodic)
                    | flag(HUES, colouring == Colouring::Hues),
                ..shared
            },
            Subject::Cells { size, channels, crisp, .. } => Self {
                radius: CELL_GLOW_RADIUS,
                glow: CELL_GLOW * style.glow,
                grid: size,
                channels,
                flags: shared.flags | PERIODIC | flag(CRISP, crisp),
                ..shared
            },
        }
    }

    /// Those of a flat world's four images that can be seen. Each bit is an axis whose seam is crossed.
    pub(super) fn images(&self, count: u32) -> impl Iterator<Item = u32> + use<> {
        let reach =
            if count <= MOST_CUT_DOTS { REACH_IN_RADII * self.dot_pixels() + 2.0 } else { -1.0 };
        let is_seen = |axis: usize| {
            let beside = 0.5 * (self.size[axis] - self.world[axis] * self.pixels_per_unit);
            self.flags & PERIODIC != 0 && count <= MOST_ECHOED_DOTS && beside + reach > 0.0
        };
        let seen = u32::from(is_seen(0)) | u32::from(is_seen(1)) << 1;
        (0..4).filter(move |image| image & seen == *image)
    }

    /// The radius of a dot in pixels.
    pub(super) fn dot_pixels(&self) -> f32 {
        self.radius * self.pixels_per_unit
    }
}

/// What a table of colours is made from. Making one takes longer than the rest of a picture.
#[derive(PartialEq)]
pub(super) struct Tints {
    /// `None` for the ramp of one kind of matter.
    colouring: Option<Colouring>,
    style: Style,
}

impl Tints {
    pub(super) fn new(subject: &Subject, style: &Style) -> Self {
        let colouring = match *subject {
            Subject::Dots { colouring, .. } => Some(colouring),
            Subject::Cells { channels: 1, .. } => None,
            Subject::Cells { channels, .. } => Some(Colouring::Species(channels as usize)),
        };
        Self { colouring, style: style.clone() }
    }

    pub(super) fn table(&self) -> Vec<[f32; 4]> {
        let steps = (0..COLOURS).map(|step| step as f32);
        let colours: Vec<Colour> = match self.colouring {
            None => steps.map(|step| density_colour(step / (COLOURS - 1) as f32)).collect(),
            Some(Colouring::Species(count)) => self.style.species_colours(count.min(COLOURS)),
            Some(Colouring::Hues) => steps
                .map(|step| TAU * step / COLOURS as f32)
                .map(self.style.palette.wheel())
                .collect(),
        };
        colours.into_iter().map(|[red, green, blue]| [red, green, blue, 1.0]).collect()
    }
}
