use rotifer_viewer::{Law, Number, Pair, Parameter, Registry, curves};

/// A straight core, then whatever shape is drawn.
struct Drawn;

impl Law for Drawn {
    const NAME: &str = "drawn";
    const PARAMETERS: &[Parameter] = &[
        Parameter::number("stiffness", 1.0, 0.0, 10.0),
        Parameter::curve("shape", &[[0.3, 0.0], [0.5, 1.0], [1.0, 0.0]]),
    ];

    #[inline(always)]
    fn force<N: Number>(&self, distance: N, pair: Pair<N>, parameters: &[N]) -> N {
        let [shape] = curves(&parameters[1..], pair.fraction(distance));
        pair.attraction.mul_add(shape, pair.core(distance, parameters[0]))
    }
}

fn main() -> std::process::ExitCode {
    let mut registry = Registry::default();
    registry.laws.register(Drawn).expect("the name is free");
    rotifer_viewer::main(&registry)
}
