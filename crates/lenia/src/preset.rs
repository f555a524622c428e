use alloc::vec;
use alloc::vec::Vec;

use crate::{Core, Creature, Kernel, Pattern, Rules, Update, World};

/// A built-in creature. The first three were grown from blurred noise by this engine, and carry the
/// names that Bert Chan gave their kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preset {
    /// Lenia's glider.
    Orbium,
    /// A heavier relative of Orbium that swims in tight circles.
    Gyrorbium,
    /// A dense, slow shield.
    Scutium,
    /// A drop of two kinds of matter in Flow Lenia.
    Flow,
    /// The R-pentomino in Conway's Game of Life.
    Life,
}

impl Preset {
    /// Every preset.
    pub const ALL: [Self; 5] =
        [Self::Orbium, Self::Gyrorbium, Self::Scutium, Self::Flow, Self::Life];

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Orbium => "orbium",
            Self::Gyrorbium => "gyrorbium",
            Self::Scutium => "scutium",
            Self::Flow => "flow",
            Self::Life => "life",
        }
    }

    /// Its rules.
    pub fn rules(self) -> Rules {
        let ring =
            |mu, sigma| Rules { kernels: vec![Kernel::gaussian(mu, sigma)], ..Rules::default() };
        match self {
            Self::Orbium => ring(0.15, 0.015),
            Self::Gyrorbium => ring(0.156, 0.0224),
            Self::Scutium => ring(0.29, 0.045),
            Self::Flow => flow_rules(),
            Self::Life => Rules::life(),
        }
    }

    /// Its rules and cells.
    pub fn creature(self) -> Creature {
        let decode = |text: &str| Pattern::decode(&[text.trim_end()]);
        let pattern = match self {
            Self::Orbium => decode(include_str!("../creatures/orbium.cells")),
            Self::Gyrorbium => decode(include_str!("../creatures/gyrorbium.cells")),
            Self::Scutium => decode(include_str!("../creatures/scutium.cells")),
            Self::Life => decode("b2o$2o$bo!"),
            Self::Flow => World::new(&[64, 64], Rules { channels: 2, ..Rules::life() }).and_then(
                |mut world| {
                    world.scatter([32.0, 32.0, 0.0], 24.0, 1.0, 0).map(|()| world.pattern())
                },
            ),
        };
        Creature { rules: self.rules(), pattern: pattern.expect("the tests load every preset") }
    }
}

/// Drawn at random from the ranges of Plantec and others, and chosen for staying lively.
fn flow_rules() -> Rules {
    // Source and target; scale, weight, mu and sigma; then the bumps' heights, centres and widths.
    type Row = ([usize; 2], [f64; 4], [[f64; 3]; 3]);
    #[rustfmt::skip]
    const KERNELS: [Row; 8] = [
        ([0, 0], [0.76, 0.58, 0.36, 0.06],
            [[0.8, 0.4, 0.96], [0.89, 0.72, 0.12], [0.25, 0.15, 0.4]]),
        ([0, 0], [0.96, 0.55, 0.23, 0.16],
            [[0.78, 0.52, 0.9], [0.92, 0.94, 0.38], [0.34, 0.42, 0.11]]),
        ([0, 0], [0.94, 0.67, 0.47, 0.13],
            [[0.41, 0.14, 0.91], [0.63, 0.42, 0.06], [0.24, 0.24, 0.09]]),
        ([1, 1], [0.66, 0.32, 0.27, 0.12],
            [[0.62, 0.97, 0.2], [0.02, 0.5, 0.16], [0.41, 0.05, 0.05]]),
        ([1, 1], [0.93, 0.29, 0.14, 0.1],
            [[0.19, 0.31, 0.98], [0.37, 0.92, 0.31], [0.27, 0.09, 0.03]]),
        ([1, 1], [0.51, 0.77, 0.22, 0.02],
            [[0.32, 0.13, 0.41], [0.91, 0.67, 0.05], [0.29, 0.41, 0.27]]),
        ([0, 1], [0.36, 0.22, 0.07, 0.06],
            [[0.21, 0.14, 0.84], [0.94, 0.11, 0.51], [0.02, 0.21, 0.04]]),
        ([1, 0], [0.63, 0.77, 0.28, 0.05],
            [[0.73, 0.43, 0.49], [0.81, 0.83, 0.53], [0.08, 0.02, 0.47]]),
    ];
    let kernel = |([source, target], [scale, weight, mu, sigma], bumps): Row| {
        let [rings, centres, widths] = bumps.map(Vec::from);
        let (core, rest) = (Core::Bumps, Kernel::gaussian(mu, sigma));
        Kernel { core, rings, centres, widths, scale, weight, source, target, ..rest }
    };
    let kernels = KERNELS.map(kernel).into();
    Rules { radius: 24.0, dt: 0.2, channels: 2, update: Update::Flow, kernels, ..Rules::default() }
}
