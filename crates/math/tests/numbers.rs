//! Scalars against the platform's mathematics, and lanes against scalars.

use rotifer_math::simd::{SimdBase, dispatch, f32x8, f64x4};
use rotifer_math::{Digest, Lanes, Number, Random, available_levels};

#[inline(always)]
fn every_operation<N: Number>(x: N, y: N) -> N {
    let mixed = x.mul_add(y, -x / y).abs().sqrt().min(y.max(x) + x.constant(3.0));
    x.if_below(y, mixed, (x - y).exp()) * y.clamp_to(-2.0, 2.0)
}

#[test]
fn a_printed_formula_can_keep_its_constants_out_of_its_text() {
    let print = |factor| {
        let function = rotifer_math::wgsl::Function::with_constants(vec![7.0]);
        let x = function.input("x");
        (function.finish("fn scaled(x: f32) -> f32", x * x.constant(factor)), function.constants())
    };
    let (text, constants) = print(2.0);
    assert!(text.contains("constant(1u)"));
    assert_eq!((constants, text), (vec![7.0, 2.0], print(3.0).0));
}

#[test]
fn lanes_give_the_bits_of_scalars_at_every_level() {
    let mut random = Random::new(1, "lanes");
    for level in available_levels() {
        for _ in 0..2000 {
            let [x, y] = [(); 2].map(|()| [(); 8].map(|()| random.between(-9.0, 9.0)));
            let single = dispatch!(level, simd => {
                let [x, y] = [x, y].map(|values| Lanes(f32x8::from_slice(simd, &values)));
                *every_operation(x, y).0
            });
            assert_eq!(single, std::array::from_fn(|i| every_operation(x[i], y[i])), "{level:?}");

            let [x, y] = [x, y].map(|values| values.map(|value| f64::from(value) / 0.7));
            let double = dispatch!(level, simd => {
                let [x, y] = [x, y].map(|values| Lanes(f64x4::from_slice(simd, &values[..4])));
                *every_operation(x, y).0
            });
            assert_eq!(double, std::array::from_fn(|i| every_operation(x[i], y[i])), "{level:?}");
        }
    }
}

#[test]
fn exp_is_within_two_ulp() {
    let mut random = Random::new(2, "exp");
    for _ in 0..100_000 {
        let x = random.between(-87.0, 88.0);
        let expected = f64::from(x).exp() as f32;
        assert!(Number::exp(x).to_bits().abs_diff(expected.to_bits()) <= 2, "{x}");
        let x = f64::from(x) * 8.03;
        assert!(Number::exp(x).to_bits().abs_diff(x.exp().to_bits()) <= 2, "{x}");
    }
}

#[test]
fn exp_saturates() {
    let single = [f32::NEG_INFINITY, -88.0, 0.0, 88.4, f32::INFINITY].map(Number::exp);
    assert_eq!(single, [0.0, 0.0, 1.0, f32::INFINITY, f32::INFINITY]);
    let double = [-1e300, -709.0, 0.0, 709.5, 1e300].map(Number::exp);
    assert_eq!(double, [0.0, 0.0, 1.0, f64::INFINITY, f64::INFINITY]);
    assert!(Number::exp(f32::NAN).is_nan());
}

#[test]
fn the_digest_of_zero_is_splitmix64s_first_output() {
    let mut digest = Digest::new();
    digest.extend([0]);
    assert_eq!(digest.finish(), 0xe220_a839_7b1d_cdaf);
}

#[test]
fn random_numbers_have_the_right_moments() {
    let mut random = Random::new(3, "moments");
    let mut mean = |draw: fn(&mut Random) -> f32| {
        (0..100_000).map(|_| f64::from(draw(&mut random))).sum::<f64>() / 1e5
    };
    assert!((mean(Random::unit) - 0.5).abs() < 0.005);
    assert!((mean(|random| random.below(7) as f32) - 3.0).abs() < 0.03);
    assert!(mean(Random::normal).abs() < 0.02);
    assert!((mean(|random| random.normal().powi(2)) - 1.0).abs() < 0.02);
}
