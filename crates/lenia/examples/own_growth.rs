//! Adds a growth curve from outside the crate. It runs in the same SIMD loop as the built-in ones,
//! and prints itself as a shader.

#![allow(clippy::print_stdout, reason = "an example shows its result")]

use rotifer_lenia::{Error, Growth, Growths, Number, Parameter, Preset, World};

/// A bell whose right side is wider or narrower than its left.
struct Lopsided;

impl Growth for Lopsided {
    fn name(&self) -> &str {
        "lopsided"
    }

    fn parameters(&self) -> &[Parameter] {
        &[Parameter { name: "stretch", default: 1.0, min: 0.1, max: 10.0 }]
    }

    #[inline(always)]
    fn growth<N: Number>(&self, potential: N, mu: N, sigma: N, parameters: &[N]) -> N {
        let width = potential.if_below(mu, sigma, sigma * parameters[0]);
        let x = (potential - mu) / width;
        (x * x * x.constant(-0.5)).exp() * x.constant(2.0) - x.constant(1.0)
    }
}

fn main() -> Result<(), Error> {
    let mut growths = Growths::default();
    growths.register(Lopsided)?;

    let orbium = Preset::Orbium.creature();
    for stretch in [0.9, 1.0, 1.1, 1.2] {
        let mut rules = orbium.rules.clone();
        rules.kernels[0].growth = "lopsided".into();
        rules.kernels[0].parameters.insert("stretch".into(), stretch);
        let mut world = World::with_growths(&[64, 64], rules, &growths)?;
        world.place(&orbium.pattern)?;
        world.run(600);
        let found = world.measure();
        println!("stretch {stretch}: {}, mass {:.1}", found.verdict, found.mass);
    }
    println!("{}", growths.wgsl("lopsided", "growth").unwrap_or_default());
    Ok(())
}
