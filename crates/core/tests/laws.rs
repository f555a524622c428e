//! The laws against their published formulas, the registry, and the WGSL that they print.

mod common;

use common::*;
use rotifer_core::*;

fn published(law: &str, d: f64, [a, radius, beta, c]: [f64; 4]) -> f64 {
    let t = d / radius;
    match law {
        _ if t >= 1.0 => 0.0,
        "constant" => a,
        "soft-core" if t < beta => {
            2.0 * beta * radius * (1.0 / (beta * radius + 2.0) - 1.0 / (d + 2.0))
        }
        _ if t < beta => c * (t / beta - 1.0),
        "linear" => a * (1.0 - (t - beta) / (1.0 - beta)),
        _ => a * (1.0 - (2.0 * t - 1.0 - beta).abs() / (1.0 - beta)),
    }
}

fn assert_curve(rules: Rules, expected: impl Fn(f64) -> f64) {
    let world = world_of(Arena::default(), rules, &[]);
    let curve = reference::force_curve(&world, 0, 0);
    for distance in (0..400).map(|step| 0.1 + 0.3 * f64::from(step)) {
        let (found, wanted) = (curve(distance), expected(distance));
        assert!(
            (found - wanted).abs() < 1e-6,
            "{:?} at {distance}: {found}, not {wanted}",
            world.rules()
        );
    }
}

#[test]
fn each_law_is_its_formula() {
    for law in ["two-zone", "linear", "constant", "soft-core"] {
        for values @ [a, radius, beta, c] in
            [[0.75, 100.0, 0.3, 1.0], [-0.5, 64.0, 0.5, 2.5], [1.0, 9.0, 0.0, 0.0]]
        {
            let mut rules =
                Rules { law: law.into(), radius: radius.into(), beta: beta.into(), ..rules([[a]]) };
            if ["two-zone", "linear"].contains(&law) {
                rules.parameters.insert("repulsion".into(), Setting::Number(c));
            }
            assert_curve(rules, |distance| published(law, distance, values.map(f64::from)));
        }
    }
}

#[test]
fn the_curve_law_follows_its_control_points() {
    let mut rules = Rules { law: "curve".into(), ..rules([[0.5]]) };
    assert_curve(rules.clone(), |distance| published("two-zone", distance, [0.5, 100.0, 0.3, 1.0]));
    rules.parameters.insert("core".into(), Setting::Curve(vec![[0.1, -2.0], [0.5, 0.0]]));
    rules.parameters.insert("outer".into(), Setting::Curve(vec![[0.2, 1.0], [0.7, -1.0]]));
    assert_curve(rules, |distance| {
        let ramp = |from: f64, to: f64| ((distance / 100.0 - from) / (to - from)).clamp(0.0, 1.0);
        if distance < 100.0 { 2.0 * ramp(0.1, 0.5) - 2.0 + 0.5 - ramp(0.2, 0.7) } else { 0.0 }
    });
}

/// Undefined at distance 0 and past the radius, which the step must never let through.
struct Dome;

impl Law for Dome {
    const NAME: &str = "dome";
    const PARAMETERS: &[Parameter] = &[Parameter::number("decay", 2.0, 0.0, 9.0)];

    #[inline(always)]
    fn force<N: Number>(&self, distance: N, pair: Pair<N>, parameters: &[N]) -> N {
        let fade = (-parameters[0] * pair.fraction(distance)).exp();
        pair.attraction * (pair.radius - distance).sqrt() * fade / distance
    }
}

fn with_dome() -> Laws {
    let mut laws = Laws::default();
    laws.register(Dome).unwrap();
    laws
}

#[test]
fn a_law_from_outside_steps_like_its_reference() {
    for radius in [100.0.into(), Matrix::from_rows(&[[40.0, 100.0], [30.0, 70.0]]).unwrap().into()]
    {
        let rules =
            Rules { law: "dome".into(), radius, friction: 1.0, ..rules([[1.0, -0.5], [0.3, 0.8]]) };
        let mut world = World::new(Arena::default(), rules, &with_dome()).unwrap();
        world.populate(&Start { count: 500, ..Start::default() }, 1).unwrap();
        world.add(particles(&world)[0]).unwrap();
        let before = world.clone();
        world.step().unwrap();
        for (old, new) in particles(&before).iter().zip(particles(&world)) {
            let expected = reference::acceleration(&before, old)[0] / 60.0;
            assert!((f64::from(new.velocity[0]) - expected).abs() < 1e-3, "{new:?} {expected}");
        }
    }
}

#[test]
fn every_law_prints_valid_wgsl() {
    for law in with_dome().iter() {
        let force = law.wgsl(&Default::default()).unwrap();
        let shader = format!(
            "@group(0) @binding(0) var<storage, read_write> data: array<f32>;
             fn parameter(index: u32) -> f32 {{ return data[index + 4u]; }}
             {force}
             @compute @workgroup_size(1)
             fn main() {{ data[0] = force(data[0], data[1], data[2], data[3]); }}"
        );
        let module = naga::front::wgsl::parse_str(&shader)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&shader)));
        naga::valid::Validator::new(
            naga::valid::ValidationFlags::all(),
            naga::valid::Capabilities::empty(),
        )
        .validate(&module)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&shader)));
        let values = law.values(&Default::default()).unwrap();
        assert_eq!(force.matches("parameter(").count(), values.len());
    }
}

#[test]
fn the_registry_refuses_a_taken_name_and_lists_its_laws() {
    let mut laws = with_dome();
    assert_eq!(laws.register(Dome).unwrap_err().to_string(), "law `dome`: is registered already");
    assert_eq!(
        laws.find("spring").unwrap_err().to_string(),
        "rules.law: there is no law `spring`; the laws are two-zone, linear, constant, soft-core, curve, dome"
    );
}
