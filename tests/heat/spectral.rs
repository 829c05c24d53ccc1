//! The spectral method against plain steps, against a whole sine transform, and against what is known exactly.

use std::f64::consts::PI;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use warplab::heat::{self, Initial, Method, Simulation, Spot};
use warplab::{Engine, Error, Progress, Raster, Real};

use super::kernels::noise;
use super::run;

test_on!([sim, cpu, gpu]:
    a_jump_equals_its_steps,
    the_chequerboard_survives_odd_and_even_steps,
    a_trillion_steps_give_the_slowest_modes_decay,
    a_watcher_hears_every_step_and_can_cancel,
);
test_on!([cpu, gpu]:
    every_small_size_matches,
    the_error_shrinks_with_a_spot_in_a_corner,
    the_error_shrinks_with_a_long_thin_grid,
    an_antisymmetric_start_decays_at_its_own_rate,
    extreme_temperatures_and_constants_match,
    grids_of_many_tiles_match,
);

fn spots(width: u32, height: u32, spots: &[(u32, u32, f64)]) -> Initial {
    Initial::Sparse { width, height, spots: spots.iter().map(|&(x, y, value)| Spot { x, y, value }).collect() }
}

/// The largest difference, as a share of the largest expected value.
fn error<T: Real>(grid: &Raster<T>, expected: &Raster<f64>) -> f64 {
    let largest = expected.samples().iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
    warplab::Check::compare(grid, expected, 0.0).error / largest.max(f64::MIN_POSITIVE)
}

/// The result passes its check, and has the CPU's very values.
fn checked<T: Real>(engine: &Engine, initial: &Initial, steps: u64, c: f64) -> Raster<T> {
    let case = format!("{}, {:?}, {steps} steps, c = {c}", T::NAME, initial.size());
    let (grid, _) = run::<T>(engine, Method::Spectral, initial, steps, c);
    let check = heat::check_spectral(&grid, initial, c, steps, Progress::NONE).unwrap();
    assert!(check.passed(), "{case}: {check}");
    if engine.device().is_some() {
        assert!(grid == run(&Engine::Cpu, Method::Spectral, initial, steps, c).0, "{case}: it differs from the CPU's");
    }
    grid
}

fn assert_equals_steps(engine: &Engine, initial: &Initial, steps: u64, c: f64) {
    let (expected, _) = run::<f64>(&Engine::Cpu, Method::Tuned, initial, steps, c);
    let single = error(&checked::<f32>(engine, initial, steps, c), &expected);
    let double = error(&checked::<f64>(engine, initial, steps, c), &expected);
    assert!(single < 3e-6 && double < 1e-11, "{:?}, {steps} steps, c = {c}: {single:e}, {double:e}", initial.size());
}

fn a_jump_equals_its_steps(engine: &Engine) {
    for (size, steps, c) in [((21, 14), 0, 0.5), ((21, 14), 9, 0.9), ((21, 14), 300, 0.6), ((5, 32), 100, 0.3)] {
        assert_equals_steps(engine, &noise(size.0, size.1, 100.0), steps, c);
    }
}

fn the_chequerboard_survives_odd_and_even_steps(engine: &Engine) {
    for (steps, c) in [(7, 1.0), (1000, 1.0), (1001, 1.0), (1001, 0.999)] {
        assert_equals_steps(engine, &spots(30, 25, &[(3, 4, 1.0)]), steps, c);
    }
}

fn a_trillion_steps_give_the_slowest_modes_decay(engine: &Engine) {
    let (steps, c) = (1_000_000_000_000, 1e-8);
    let mode = |x: usize, side: usize| (PI * (x + 1) as f64 / (side + 1) as f64).sin();
    let loss = c * ((PI / 26.0).sin().powi(2) + (PI / 20.0).sin().powi(2));
    let amplitude = (-loss * steps as f64 * (1.0 + loss / 2.0)).exp() * mode(2, 12) * mode(7, 9) * 4.0 / 130.0;
    let expected = Raster::new(12, 9, 1, (0..108).map(|i| amplitude * mode(i % 12, 12) * mode(i / 12, 9)).collect());
    assert!(error(&checked::<f64>(engine, &spots(12, 9, &[(2, 7, 1.0)]), steps, c), &expected.unwrap()) < 1e-12);
    checked::<f32>(engine, &noise(12, 9, 1.0), steps, 1e-10);
    assert!(checked::<f64>(engine, &noise(12, 9, 1.0), u64::MAX, 1.0).samples().iter().all(|&value| value == 0.0));
}

fn a_watcher_hears_every_step_and_can_cancel(engine: &Engine) {
    for steps in [5, 1001] {
        let mut simulation = Simulation::<f32>::new(engine, Method::Spectral, &noise(9, 8, 1.0), 0.5).unwrap();
        let heard = AtomicU64::new(0);
        let listen = |steps| {
            heard.fetch_add(steps, Relaxed);
            ControlFlow::Continue(())
        };
        simulation.advance(steps, Progress::new(&listen)).unwrap();
        assert_eq!(heard.load(Relaxed), steps);
        let before = simulation.grid().unwrap();
        assert!(matches!(simulation.advance(steps, Progress::new(&|_| ControlFlow::Break(()))), Err(Error::Cancelled)));
        assert_eq!(simulation.grid().unwrap(), before);
    }
}

fn every_small_size_matches(engine: &Engine) {
    for (width, height) in (1..=6).flat_map(|width| (1..=6).map(move |height| (width, height))) {
        for (steps, c) in [(1, 1.0), (2, 0.7), (45, 1.0), (46, 0.97), (70, 0.5), (5000, 0.001)] {
            assert_equals_steps(engine, &noise(width, height, 1e35), steps, c);
        }
    }
}

fn the_error_shrinks_with_a_spot_in_a_corner(engine: &Engine) {
    for steps in [10, 100, 1000, 10_000] {
        assert_equals_steps(engine, &spots(150, 131, &[(0, 130, 1e9)]), steps, 0.6);
    }
}

fn the_error_shrinks_with_a_long_thin_grid(engine: &Engine) {
    for (width, height, steps, c) in [(20_000, 3, 701, 1.0), (2, 20_001, 500, 0.6), (3000, 20, 9000, 0.9)] {
        assert_equals_steps(engine, &spots(width, height, &[(0, 0, 1e30), (width / 2, height / 2, 1e27)]), steps, c);
    }
    // Long enough for its modes to take turns.
    checked::<f32>(engine, &noise(131_071, 15, 1e30), 6_000_000, 0.002);
    // It falls by more than the range of an f64's exponent below 1.
    let grid = checked::<f64>(engine, &noise(20_000, 1, 1e300), 1500, 1.0);
    assert!(grid.samples().iter().any(|value| (1e-160..1e-140).contains(value)));
}

fn an_antisymmetric_start_decays_at_its_own_rate(engine: &Engine) {
    // The middle column stays at 0, so each half is a grid of its own.
    let whole = checked::<f64>(engine, &spots(21, 30, &[(2, 5, 1.0), (18, 5, -1.0)]), 8000, 0.8);
    let (half, _) = run::<f64>(&Engine::Cpu, Method::Tuned, &spots(10, 30, &[(2, 5, 1.0)]), 8000, 0.8);
    let left = whole.samples().chunks(21).flat_map(|row| &row[..10]).copied().collect();
    assert!(error(&Raster::new(10, 30, 1, left).unwrap(), &half) < 1e-11);
}

fn extreme_temperatures_and_constants_match(engine: &Engine) {
    let flat = |value| Initial::Dense(Raster::new(40, 30, 1, vec![value; 1200]).unwrap());
    for (steps, c) in [(12, 1.0), (900, 0.5), (u64::MAX, 1e-19), (1000, 5e-324), (1000, 0.0)] {
        checked::<f32>(engine, &flat(f64::from(f32::MAX) / 8.0), steps, c);
        checked::<f64>(engine, &flat(f64::MAX / 8.0), steps, c);
        checked::<f64>(engine, &flat(1e-290), steps, c);
    }
}

fn grids_of_many_tiles_match(engine: &Engine) {
    for (steps, c) in [(12, 0.9), (400, 0.9)] {
        assert_equals_steps(engine, &noise(599, 419, 1.0), steps, c);
    }
    assert_equals_steps(
        engine,
        &spots(599, 419, &[(0, 0, 1.0), (150, 140, 2.0), (310, 275, 1.0), (598, 9, 3.0)]),
        60,
        0.05,
    );
    if engine.device().is_some() {
        checked::<f32>(engine, &noise(4300, 4200, 1.0), 3, 0.9);
    }
}

#[test]
fn the_check_notices_a_small_error_however_many_the_steps() {
    let (initial, steps, c) = (noise(20, 10, 1.0), 1_000_000_000_000, 1e-9);
    let mut grid = checked::<f64>(&Engine::Cpu, &initial, steps, c);
    grid.samples_mut()[5 * 20 + 9] *= 1.0 + 1e-8;
    let check = heat::check_spectral(&grid, &initial, c, steps, Progress::NONE).unwrap();
    assert!(!check.passed() && check.place == [9, 5, 0], "{check}");
}

#[test]
fn the_rule_takes_few_steps_and_skips_many() {
    let rule = |c, steps| Method::quicker::<f64>((10_000, 10_000), c, steps);
    assert_eq!([rule(0.6, 0), rule(0.6, 100), rule(1.1, 1 << 40), rule(f64::NAN, 1 << 40)], [Method::Tuned; 4]);
    assert_eq!([rule(0.02, 1000), rule(0.6, 2000), rule(0.0, 1000), rule(1.0, u64::MAX)], [Method::Spectral; 4]);
}
