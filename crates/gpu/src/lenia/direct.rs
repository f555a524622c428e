//! Writes `direct.wgsl`'s sum for the shape of one kernel. The weights themselves are settings.

use std::collections::BTreeMap;

use rotifer_lenia::Stencil;

use super::plan::{Context, Sense};
use crate::Error;
use crate::program::{GROUP, Pass, Program};

/// The `f32`s that fit in every device's workgroup memory.
const TILE: usize = 4080;
/// Beyond these, a kernel's sums would not fit in registers, or its weights in a uniform block.
const MAX_REACH: usize = 48;
const MAX_WEIGHTS: usize = 2048;
/// Strips are as tall as they can be while there are this many invocations, which fill a large card.
const INVOCATIONS: u32 = 1 << 17;

/// One kernel's weights at offsets of no negative part: by x and z, then by y.
pub(super) struct Direct {
    reach: [usize; 3],
    columns: BTreeMap<[usize; 2], Vec<(usize, f32)>>,
}

impl Direct {
    /// `None` if the kernel is too wide.
    pub(super) fn new(stencil: &Stencil) -> Option<Self> {
        let mut direct = Self { reach: stencil.reach(), columns: BTreeMap::new() };
        if direct.reach.iter().any(|&reach| reach > MAX_REACH) || direct.chunk() == 0 {
            return None;
        }
        for ([x, y, z], weight) in super::plan::quadrant(stencil) {
            direct.columns.entry([x, z]).or_default().push((y, weight));
        }
        (direct.weights().count() <= MAX_WEIGHTS).then_some(direct)
    }

    fn weights(&self) -> impl Iterator<Item = f32> {
        self.columns.values().flatten().map(|&(_, weight)| weight)
    }

    fn pitch(&self) -> usize {
        GROUP as usize + 2 * self.reach[0]
    }

    /// The rows that are loaded between two barriers.
    fn chunk(&self) -> usize {
        (TILE / (self.pitch() * (2 * self.reach[2] + 1))).min(16)
    }

    /// About how many instructions a step of this kernel takes in a world of this size.
    pub(super) fn cost(&self, size: [u32; 3]) -> f64 {
        let [x, y, z] = self.reach;
        let per_row = self.weights().count() + 3 * (2 * x + 1) * (2 * z + 1) + 2 * y + 60;
        let rows = f64::from(size[1]) * (1.0 + 2.0 * y as f64 / 128.0);
        per_row as f64 * rows * f64::from(size[0].next_multiple_of(GROUP)) * f64::from(size[2])
    }

    /// A pass for each of the context's turns.
    pub(super) fn passes(&self, context: &Context<'_>, sense: &Sense) -> Result<Vec<Pass>, Error> {
        let [width, height, depth] = context.size;
        let across = width.div_ceil(GROUP);
        let wanted = (INVOCATIONS / GROUP).div_ceil(across * depth);
        // The upper bound keeps an invocation's loops far below lavapipe's cap.
        let strip_height = height.div_ceil(wanted).clamp(32, 512);
        let strips = height.div_ceil(strip_height);
        let settings = (sense.settings.clone())
            .whole("groups_across", across)
            .whole("strips", strips)
            .whole("strip_height", strip_height)
            .list("weights", &self.weights().collect::<Vec<_>>());
        let parts = [&sense.source, &self.source(), include_str!("direct.wgsl")];
        let program = Program::new(context.gpu, &settings, &parts)?;
        context.each_turn(&program, "convolve", across * strips * depth, &[])
    }

    fn source(&self) -> String {
        let ([rx, ry, rz], chunk) = (self.reach, self.chunk());
        let mut text = format!(
            "const REACH = vec3u({rx}u, {ry}u, {rz}u);\nconst CHUNK = {chunk}u;\n\
             fn feed(sums: ptr<function, array<f32, 2u * REACH.y + 1u>>, corner: u32) -> f32 {{\n"
        );
        text.extend((0..=ry).map(|y| format!("var part{y} = 0.0;\n")));
        let images = |reach: usize, away: usize| {
            [reach + away, reach - away].into_iter().take(1 + away.min(1))
        };
        let mut index = 0;
        for (&[x, z], column) in &self.columns {
            let places =
                images(rz, z).flat_map(|z| images(rx, x).map(move |x| z * self.pitch() + x));
            let loads: Vec<_> = places.map(|place| format!("tile[corner + {place}u]")).collect();
            text += &format!("let folded{x}_{z} = {};\n", loads.join(" + "));
            for (y, _) in column {
                let weight = format!("settings.weights[{}][{}]", index / 4, index % 4);
                text += &format!("part{y} = fma({weight}, folded{x}_{z}, part{y});\n");
                index += 1;
            }
        }
        // Sum k belongs to the output k rows after the one that this row completes.
        text += &format!("let complete = (*sums)[0] + part{ry};\n");
        let shift =
            |k: usize| format!("(*sums)[{}] = (*sums)[{k}] + part{};\n", k - 1, k.abs_diff(ry));
        text.extend((1..=2 * ry).map(shift));
        text + "return complete;\n}\n"
    }
}
