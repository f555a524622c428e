//! The runner with one more force law:
//! `cargo run --release --example own_law -- run galaxy --set rules.law=arch --out arch.png`

use rotifer::{Law, Number, Pair, Parameter, Registry};

/// A straight core, then a smooth arch in place of the tent.
struct Arch;

impl Law for Arch {
    const NAME: &str = "arch";
    const PARAMETERS: &[Parameter] = &[Parameter::number("stiffness", 1.0, 0.0, 10.0)];

    #[inline(always)]
    fn force<N: Number>(&self, distance: N, pair: Pair<N>, parameters: &[N]) -> N {
        let (band, one) = (pair.band(distance), distance.constant(1.0));
        let arch = (one - band * band).max(one.constant(0.0));
        pair.attraction.mul_add(arch, pair.core(distance, parameters[0]))
    }
}

pub(crate) fn main() -> std::process::ExitCode {
    let mut registry = Registry::default();
    registry.laws.register(Arch).expect("the name is free");
    rotifer::main(&registry)
}
