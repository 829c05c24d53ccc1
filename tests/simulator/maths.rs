//! The float functions keep their stated errors. With `--nocapture` the tests print the largest that they find, and
//! `WARPLAB_TEST_SAMPLES` sets how many random arguments they try.

use std::env;
use std::f64::consts::{FRAC_PI_2, PI};

use gpu_kernels::probes::maths::*;
use gpu_std::{GpuFloat, Real};
use warplab::Engine;
use warplab::device::{Buffer, Shape};

test_on!([cpu, as_ptx, gpu]: float_methods_keep_their_stated_errors, fast_forms_keep_their_stated_errors);

// `std` computes these from formulas that lose digits.
unsafe extern "C" {
    safe fn asinh(x: f64) -> f64;
    safe fn acosh(x: f64) -> f64;
    safe fn atanh(x: f64) -> f64;
}

/// What the C library gives in `f64`, and the stated error in ulp.
fn reference<T: Real>(name: &str, x: f64, y: f64) -> (f64, f64) {
    let (a, b, is_single) = (x as f32, y as f32, T::NAME == "f32");
    match name {
        "floor" => (x.floor(), 0.0),
        "ceil" => (x.ceil(), 0.0),
        "trunc" => (x.trunc(), 0.0),
        "round" => (x.round(), 0.0),
        "round_ties_even" => (x.round_ties_even(), 0.0),
        "fract" => (x.fract(), 0.0),
        "rem_euclid" => (if is_single { a.rem_euclid(b).into() } else { x.rem_euclid(y) }, 0.0),
        "div_euclid" => (if is_single { a.div_euclid(b).into() } else { x.div_euclid(y) }, 0.0),
        "rsqrt" => (if x > 0.0 { x.powf(-0.5) } else { x.sqrt().recip() }, 2.0),
        "cbrt" => (x.cbrt(), 1.0),
        "hypot" => (x.hypot(y), 2.0),
        "powi" => (x.powf(5.0), 5.0),
        "powf" => (x.powf(y), 2.0),
        "exp" => (x.exp(), 2.0),
        "exp2" => (x.exp2(), 2.0),
        "exp_m1" => (x.exp_m1(), 2.0),
        "ln" => (x.ln(), 1.0),
        "ln_1p" => (x.ln_1p(), 2.0),
        "log2" => (x.log2(), 2.0),
        "log10" => (x.log10(), 2.0),
        "log" => (x.log(y), 4.0),
        "sin" => (x.sin(), 2.0),
        "cos" => (x.cos(), 2.0),
        "tan" => (x.tan(), 4.0),
        "asin" => (x.asin(), 4.0),
        "acos" => (x.acos(), 4.0),
        "atan" => (x.atan(), 3.0),
        "atan2" => (x.atan2(y), 3.0),
        "sinh" => (x.sinh(), 3.0),
        "cosh" => (x.cosh(), 2.0),
        "tanh" => (x.tanh(), 4.0),
        "asinh" => (asinh(x), 3.0),
        "acosh" => (acosh(x), 3.0),
        "atanh" => (atanh(x), 3.0),
        _ => panic!("{name} has no reference"),
    }
}

/// Every pair of some awkward numbers, and random pairs: of any size, of usual sizes, near 1, near multiples of π/2, and
/// such that a power is near the ends of the range.
fn pairs<T: Real>() -> Vec<[T; 2]> {
    let (most, least, epsilon): (f64, f64, f64) = (T::MAX.into(), T::MIN_POSITIVE.into(), T::EPSILON.into());
    let usual = [0.0, 0.5, 0.5 - epsilon / 4.0, 1.0, 1.5, 2.0, 2.5, 3.0, PI, 1000.0, 1.0 / epsilon + 1.0];
    let extreme = [least * epsilon, least, most.ln(), most.ln() + 0.5, most.log2(), most, f64::INFINITY, f64::NAN];
    let awkward = || usual.into_iter().chain(extreme).flat_map(|value| [value, -value]);
    let mut random = fastrand::Rng::with_seed(1);
    let samples = env::var("WARPLAB_TEST_SAMPLES").map_or(20_000, |count| count.parse().unwrap());
    let sampled = (0..samples).map(|sample: u32| {
        let mut signed = || 2.0 * random.f64() - 1.0;
        let mut sized = |octaves: f64| (octaves * signed()).exp2().copysign(signed());
        let (any, other, moderate, small) = (sized(1.15 * most.log2()), sized(most.log2()), sized(10.0), sized(3.0));
        match sample % 6 {
            0 => [any, other],
            1 => [moderate, small],
            2 => [4.0 * signed(), 4.0 * signed()],
            3 => [1.0 + (epsilon.log2() * signed().abs()).exp2().copysign(small), moderate],
            4 => [(moderate * moderate * moderate).round() * FRAC_PI_2, small.round()],
            _ => [small.abs(), most.ln() * signed() / small.abs().ln()],
        }
    });
    awkward().flat_map(|x| awkward().map(move |y| [x, y])).chain(sampled).map(|pair| pair.map(T::from_f64)).collect()
}

/// The distance from `exact` in units of the last place. It is infinite for a wrong NaN or sign.
fn ulps<T: Real>(found: T, exact: f64) -> f64 {
    let (found, nearest): (f64, f64) = (found.into(), T::from_f64(exact).into());
    if found.is_nan() || exact.is_nan() {
        return if found.is_nan() == exact.is_nan() { 0.0 } else { f64::INFINITY };
    }
    if found.is_sign_negative() != exact.is_sign_negative() {
        return f64::INFINITY;
    }
    let binade = f64::from_bits(exact.to_bits() & f64::INFINITY.to_bits());
    let unit = binade.clamp(T::MIN_POSITIVE.into(), T::MAX.into()) * T::EPSILON.into();
    if found == nearest && found.is_infinite() { 0.0 } else { (found - exact).abs() / unit }
}

/// Prints the largest error of each function, and fails if any is past its bound. `error` gives both for a result.
fn judge<T: Real, const N: usize>(
    names: &[&str],
    pairs: &[[T; 2]],
    results: &[[T; N]],
    error: impl Fn(&str, [f64; 2], T) -> Option<(f64, f64)>,
) {
    let mut failures = Vec::new();
    for (column, name) in names.iter().enumerate() {
        let errors = pairs.iter().zip(results).filter_map(|(pair, row)| {
            error(name, pair.map(Into::into), row[column]).map(|(error, bound)| (error, bound, pair, row[column]))
        });
        let (mut largest, mut failure) = (None::<(f64, f64)>, None);
        for (error, bound, pair, found) in errors {
            largest = Some((largest.map_or(error, |(so_far, _)| so_far.max(error)), bound));
            if error > bound || error.is_nan() {
                failure.get_or_insert_with(|| format!("{name}{pair:?} = {found:?}, off by {error}"));
            }
        }
        let (largest, bound) = largest.expect("no argument was tried");
        println!("{} {name}: {largest:.2} of {bound}", T::NAME);
        failures.extend(failure);
    }
    assert!(failures.is_empty(), "{}: {failures:#?}", T::NAME);
}

fn float_methods_keep_their_stated_errors(engine: &Engine) {
    fn check<T: GpuFloat>(engine: &Engine) {
        let pairs = pairs::<T>();
        let mut results: Vec<_> = pairs.iter().map(|&pair| accurate(pair)).collect();
        if let Some(device) = engine.device() {
            let input = Buffer::from_slice(device, &pairs).unwrap();
            let mut output = Buffer::uninitialized(device, pairs.len()).unwrap();
            device.launch(Shape::cover([pairs.len()], [128]), probe_maths::<T>(&input, &mut output)).unwrap();
            let on_host = std::mem::replace(&mut results, output.to_vec().unwrap());
            let bits =
                |row: &[T; ACCURATE.len()]| row.map(|x| Some(x.into()).filter(|x: &f64| !x.is_nan()).map(f64::to_bits));
            for ((pair, on_device), on_host) in pairs.iter().zip(&results).zip(&on_host) {
                assert!(bits(on_device) == bits(on_host), "{pair:?}: {on_device:?}, but on the host {on_host:?}");
            }
        }
        judge(ACCURATE, &pairs, &results, |name, [x, y], found| {
            let (exact, bound) = reference::<T>(name, x, y);
            Some((ulps(found, exact), bound))
        });
    }
    check::<f32>(engine);
    check::<f64>(engine);
}

fn fast_forms_keep_their_stated_errors(engine: &Engine) {
    let mut pairs = pairs::<f32>();
    pairs.retain(|pair| pair.iter().all(|value| value.is_normal()));
    let results = engine.device().map_or_else(
        || pairs.iter().map(|&pair| fast(pair)).collect(),
        |device| {
            let input = Buffer::from_slice(device, &pairs).unwrap();
            let mut output = Buffer::uninitialized(device, pairs.len()).unwrap();
            device.launch(Shape::cover([pairs.len()], [128]), probe_approximations(&input, &mut output)).unwrap();
            output.to_vec().unwrap()
        },
    );
    // Each error is given as a share of its bound.
    judge(FAST, &pairs, &results, |name, [x, y], found| {
        let in_range = |exact: f64| (1e-37..1e38).contains(&exact.abs());
        let relative = |exact: f64, bound: f64| in_range(exact).then(|| ulps(found, exact) / bound);
        let absolute = |exact: f64, power: f64| Some((f64::from(found) - exact).abs() / power.exp2());
        let near_one = (0.5..=2.0).contains(&x);
        let share = match name {
            "recip" => relative(x.recip(), 2.0),
            "sqrt" => relative(x.sqrt(), 2.0),
            "rsqrt" => relative(x.sqrt().recip(), 2.0),
            "exp2" => relative(x.exp2(), 2.0),
            "exp" => relative(x.exp(), 3.0 + 1.2 * x.abs()),
            "log2" if near_one => absolute(x.log2(), -21.0),
            "ln" if near_one => absolute(x.ln(), -21.0),
            "log2" => relative(x.log2(), 3.0),
            "ln" => relative(x.ln(), 4.0),
            "sin" | "cos" if x.abs() > PI => None,
            "sin" => absolute(x.sin(), -20.0),
            "cos" => absolute(x.cos(), -20.0),
            "powf" if x < 0.0 || y.abs() > 100.0 => None,
            "powf" => relative(x.powf(y), 2.0 + 6.0 * y.abs() * x.log2().abs().max(1.0)),
            _ => panic!("{name} has no reference"),
        };
        share.map(|share| (share, 1.0))
    });
}

#[test]
fn exact_results_are_exact() {
    for n in 0..=10 {
        let (whole, ten) = (n as f32, 10f32.powi(n));
        assert_eq!([GpuFloat::log10(ten), GpuFloat::log2(GpuFloat::exp2(whole))], [whole; 2]);
        assert_eq!([GpuFloat::powf(2.0, whole), GpuFloat::powi(0.5, -n)], [whole.exp2(); 2]);
    }
}

#[test]
fn the_functions_of_f32_use_no_f64_and_no_local_memory() {
    let ptx = warplab::inspect::Catalog::new(warplab::PTX).find("probe_maths_f32").unwrap().ptx();
    assert!(!ptx.contains(".f64") && !ptx.contains(".local"));
}
