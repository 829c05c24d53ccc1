//! A check passes a right result, fails one that is visibly wrong, and says whether precision is to blame.

use warplab::cat_map::{self, Matrix};
use warplab::diffuse::{self, Diffusivity, Model, Schedule};
use warplab::heat::{self, Initial, Spot};
use warplab::{Check, Engine, Progress, Raster, Real, Variant, gaussian};

const PRECISION: &str = "precision is the likely cause";
const NOT_PRECISION: &str = "precision is not the likely cause";

/// A ramp with noise on it, from `offset` to `offset + 1`.
fn image(offset: f32) -> Raster<f32> {
    let mut random = fastrand::Rng::with_seed(1);
    let samples = (0..24 * 16).map(|at| offset + (at % 24) as f32 / 46.0 + random.f32() / 2.0).collect();
    Raster::new(24, 16, 1, samples).unwrap()
}

fn flat(value: f32) -> Raster<f32> {
    image(0.0).map(|_| value)
}

#[track_caller]
fn assert_fails(check: Check, cause: &str) {
    assert!(!check.passed() && check.to_string().contains(cause), "{check}");
}

/// `right` passes, and fails once any of three samples is off by 1% of its range, or of its value if it is constant
/// to 12 bits.
#[track_caller]
fn assert_catches_one_percent<T: Real>(right: &Raster<T>, check: impl Fn(&Raster<T>) -> Check) {
    assert!(check(right).passed(), "{}", check(right));
    let values = || right.samples().iter().map(|&value| value.into());
    let (least, most) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
    let error = 0.01 * if most - least > most.min(1.0) / 4096.0 { most - least } else { most };
    let count = right.samples().len();
    for (at, error) in [(0, error), (count / 2, -error), (count - 1, error)] {
        let mut wrong = right.clone();
        wrong.samples_mut()[at] = T::from_f64(right.samples()[at].into() + error);
        let check = check(&wrong);
        assert_fails(check, "likely cause");
        assert_eq!(check.place, [at % right.width(), at / right.width(), 0]);
    }
}

fn heat_run<T: Real>(initial: &Initial, c: f64, steps: u64) -> (Raster<T>, impl Fn(&Raster<T>) -> Check) {
    let grid = heat::run(&Engine::Cpu, Variant::Tuned, initial, c, steps, Progress::NONE).unwrap();
    (grid, move |grid: &Raster<T>| heat::check(grid, initial, c, steps, Progress::NONE).unwrap())
}

fn diffusion(input: &Raster<f32>, kind: Diffusivity, steps: u64) -> (Raster<f32>, impl Fn(&Raster<f32>) -> Check) {
    let model = Model::new(kind, 0.01).unwrap();
    let schedule = Schedule::steps(steps, model.default_tau()).unwrap();
    let result = diffuse::run(&Engine::Cpu, Variant::Tuned, input, model, &schedule, Progress::NONE).unwrap();
    (result, move |result: &Raster<f32>| diffuse::check(result, input, model, &schedule, Progress::NONE).unwrap())
}

fn blur(input: &Raster<f32>, sigma: f64) -> (Raster<f32>, impl Fn(&Raster<f32>) -> Check) {
    let result = gaussian::run(&Engine::Cpu, Variant::Tuned, input, sigma, Progress::NONE).unwrap();
    (result, move |result: &Raster<f32>| gaussian::check(result, input, sigma, Progress::NONE).unwrap())
}

fn spot(side: u32, value: f64) -> Initial {
    Initial::Sparse { width: side, height: side, spots: vec![Spot { x: side / 2, y: side / 2, value }] }
}

#[test]
fn heats_check_catches_one_percent() {
    let dense = |offset| Initial::Dense(image(offset).map(|&value| value.into()));
    for (initial, c, steps) in [
        (dense(0.0), 0.5, 10),
        (dense(-0.5), 0.9, 300),
        (dense(1000.0), 1e-6, 100),
        (spot(3, 1e6), 1e-4, 100_000),
        (spot(1, 1e6), 0.5, 10),
    ] {
        let (grid, check) = heat_run::<f64>(&initial, c, steps);
        assert_catches_one_percent(&grid, check);
        let (grid, check) = heat_run::<f32>(&initial, c, steps);
        assert_catches_one_percent(&grid, check);
    }
}

#[test]
fn diffusions_check_catches_one_percent() {
    for (input, diffusivity, steps) in [
        (image(0.0), Diffusivity::Huber, 100),
        (image(0.0), Diffusivity::Exp, 100),
        (image(0.0), Diffusivity::PeronaMalik, 100),
        (image(300.0), Diffusivity::Linear, 30),
        (image(0.0), Diffusivity::Linear, 1200),
        (image(0.0), Diffusivity::Linear, 12_000),
        (flat(0.7), Diffusivity::Huber, 100),
    ] {
        let (result, check) = diffusion(&input, diffusivity, steps);
        assert_catches_one_percent(&result, check);
    }
}

#[test]
fn the_gaussians_check_catches_one_percent() {
    let mut star = Raster::new(201, 201, 1, vec![0.0; 201 * 201]).unwrap();
    star.samples_mut()[201 * 201 / 2] = 1.0;
    for (input, sigma) in [(image(0.0), 2.0), (image(1000.0), 3.0), (star, 30.0), (image(0.0), 500.0), (flat(0.7), 9.0)]
    {
        let (result, check) = blur(&input, sigma);
        assert_catches_one_percent(&result, check);
    }
}

#[test]
fn the_cat_maps_check_catches_one_percent_and_never_blames_precision() {
    let (input, steps) = (Raster::new(10, 10, 1, (150..250).collect()).unwrap(), 1_000_000_000_007);
    let mut result = cat_map::run(&Engine::Cpu, Variant::Tuned, &input, Matrix::CAT, steps, Progress::NONE).unwrap();
    let check = |result: &Raster<u8>| cat_map::check(result, &input, Matrix::CAT, steps, Progress::NONE).unwrap();
    assert!(check(&result).passed());
    result.samples_mut()[37] += 1;
    assert_fails(check(&result), NOT_PRECISION);
}

#[test]
fn an_error_that_rounding_cannot_make_is_not_blamed_on_precision() {
    let (input, initial) = (image(0.0), spot(5, 1.0));
    let off = |result: Raster<f32>| result.map(|value| value * 1.01);
    let (grid, check) = heat_run::<f32>(&initial, 0.5, 10);
    assert_fails(check(&off(grid)), NOT_PRECISION);
    let (result, check) = diffusion(&input, Diffusivity::Huber, 10);
    assert_fails(check(&off(result)), NOT_PRECISION);
    let (result, check) = blur(&input, 2.0);
    assert_fails(check(&off(result)), NOT_PRECISION);
}

/// In f32 each step's loss from the hot cell is rounded away, while its neighbours still gain.
#[test]
fn heat_that_f32_gains_or_loses_is_blamed_on_precision() {
    for (initial, c, steps) in [(spot(3, 1e6), 2e-8, 500_000), (spot(3, 1e-50), 0.5, 1)] {
        let (grid, check) = heat_run::<f32>(&initial, c, steps);
        assert_fails(check(&grid), &format!("{PRECISION}: use --precision f64"));
        let (grid, check) = heat_run::<f64>(&initial, c, steps);
        assert!(check(&grid).passed(), "{}", check(&grid));
    }
}

#[test]
fn detail_that_an_offset_rounds_away_is_blamed_on_precision() {
    let input = image(1e6);
    let (_, check) = diffusion(&input, Diffusivity::Huber, 100);
    assert_fails(check(&input), PRECISION);
    let (_, check) = blur(&input, 2.0);
    assert_fails(check(&input), PRECISION);
}

#[test]
fn heat_that_has_all_drained_away_passes() {
    let initial = spot(3, 1e6);
    let (grid, check) = heat_run::<f64>(&initial, 0.7, 10_000);
    assert!(grid.samples().iter().all(|&value| value < f64::MIN_POSITIVE) && check(&grid).passed());
}
