//! Every kernel against the reference, against each other, and against what heat must do.

use std::ops::ControlFlow;

use warplab::heat::{self, Initial, Method, Simulation, Spot};
use warplab::{Engine, Error, Progress, Raster, Real, Variant};

use super::run;
use crate::support::{limited, seeded, variants};

test_on!([sim, cpu, gpu]:
    tiny_grids_match,
    single_rows_and_columns_match,
    sizes_around_the_resident_limit_match,
    widths_that_fit_no_strip_or_vector_match,
    every_remainder_of_the_blocking_depth_matches,
    random_problems_match,
    subnormals_and_negative_zeros_keep_their_bits,
    a_diverged_run_has_the_same_cells_not_finite,
    advancing_in_parts_equals_advancing_at_once,
    heat_is_conserved_until_it_reaches_the_edge,
    the_last_value_for_a_cell_wins,
    a_start_in_f32_equals_the_same_values_in_f64,
    the_averages_of_huge_values_stay_finite,
    a_watcher_hears_every_step_and_can_cancel,
);
test_on!([cpu, gpu]: very_tall_and_very_wide_grids_match, a_grid_of_many_tiles_matches);
test_on!([gpu]: more_than_four_billion_cells_are_addressed_rightly);

pub fn noise(width: usize, height: usize, scale: f64) -> Initial {
    let mut random = fastrand::Rng::with_seed((width * 1000 + height) as u64);
    let cells = (0..width * height).map(|_| (random.f64() - 0.3) * scale).collect();
    Initial::Dense(Raster::new(width, height, 1, cells).unwrap())
}

fn bits<T: Real>(grid: &Raster<T>) -> &[u8] {
    bytemuck::cast_slice(grid.samples())
}

/// Each variant is within the bound of the reference, and has the very bits of the CPU's grid and averages.
fn assert_matches_in<T: Real>(engine: &Engine, initial: &Initial, steps: u64, c: f64) {
    let (on_cpu, cpu_summary) = run::<T>(&Engine::Cpu, Variant::Tuned, initial, steps, c);
    let values = || on_cpu.samples().iter().map(|&value| value.into());
    let (cells, largest) =
        (initial.cells() as f64, values().fold(0.0, |largest: f64, value: f64| largest.max(value.abs())));
    let average = values().sum::<f64>() / cells;
    let difference = values().map(|value| (value - average).abs()).sum::<f64>() / cells;
    // Adding n numbers one by one errs by at most n·ε of the largest partial sum.
    let summing = 4.0 * cells * f64::EPSILON * largest.max(f64::MIN_POSITIVE);

    let tiled = engine.device().map(|_| Method::Tiled);
    for variant in variants(engine).iter().map(|&variant| variant.into()).chain(tiled) {
        let case = format!("{variant:?}, {}, {:?}, {steps} steps, c = {c}", T::NAME, initial.size());
        let (grid, summary) = run::<T>(engine, variant, initial, steps, c);
        let check = heat::check(&grid, initial, c, steps, Progress::NONE).unwrap();
        // Subnormal numbers have so few digits that their rounding is visible.
        let is_subnormal = largest < T::MIN_POSITIVE.into();
        assert!(check.passed() || is_subnormal && check.blames_precision(), "{case}: {check}");
        assert!(bits(&grid) == bits(&on_cpu), "{case}: the bits differ from the CPU's");
        assert_eq!(summary, cpu_summary, "{case}");
        assert!((summary.average - average).abs() <= summing, "{case}: {summary:?}");
        assert!((summary.average_absolute_difference - difference).abs() <= summing, "{case}: {summary:?}");
    }
}

fn assert_matches(engine: &Engine, (width, height): (usize, usize), steps: u64) {
    let initial = noise(width, height, 100.0);
    assert_matches_in::<f32>(engine, &initial, steps, 0.9);
    assert_matches_in::<f64>(engine, &initial, steps, 0.9);
}

fn tiny_grids_match(engine: &Engine) {
    for size in [(1, 1), (2, 2), (3, 3), (4, 1), (5, 15)] {
        [0, 1, 2, 7].into_iter().for_each(|steps| assert_matches(engine, size, steps));
    }
}

fn single_rows_and_columns_match(engine: &Engine) {
    [(1, 100), (100, 1), (1, 300), (300, 1)].into_iter().for_each(|size| assert_matches(engine, size, 19));
}

fn sizes_around_the_resident_limit_match(engine: &Engine) {
    for size in [(120, 112), (119, 14), (120, 29), (121, 9), (7, 111), (7, 113)] {
        assert_matches(engine, size, 3);
    }
}

fn widths_that_fit_no_strip_or_vector_match(engine: &Engine) {
    [127, 176, 191, 192, 193, 225, 258].into_iter().for_each(|width| assert_matches(engine, (width, 5), 21));
    // Tall enough for rows that are near neither the top nor the bottom.
    assert_matches(engine, (131, 67), 21);
    assert_matches(engine, (9, 141), 41);
    // Wide enough for a strip that touches neither side.
    assert_matches(engine, (250, 40), 33);
}

fn every_remainder_of_the_blocking_depth_matches(engine: &Engine) {
    (0..=25).for_each(|steps| assert_matches(engine, (126, 3), steps));
}

fn random_problems_match(engine: &Engine) {
    let problems = (1..200usize, 1..24usize, 0..30u64, -0.5..1.5f64);
    let outcome = seeded(12).run(&problems, |(long, short, steps, c)| {
        let (width, height) = if steps % 2 == 0 { (long, short) } else { (short, long) };
        assert_matches_in::<f32>(engine, &noise(width, height, 1.0), steps, c);
        Ok(())
    });
    outcome.unwrap();
}

fn very_tall_and_very_wide_grids_match(engine: &Engine) {
    assert_matches_in::<f32>(engine, &noise(3, 2_100_000, 1.0), 5, 0.9);
    assert_matches_in::<f64>(engine, &noise(2_100_000, 3, 1.0), 5, 0.9);
}

fn a_grid_of_many_tiles_matches(engine: &Engine) {
    assert_matches(engine, (1237, 1101), 43);
}

fn subnormals_and_negative_zeros_keep_their_bits(engine: &Engine) {
    for size in [(30, 20), (130, 9)] {
        let initial = noise(size.0, size.1, 6e-45);
        let (grid, _) = run::<f32>(engine, Variant::Tuned, &initial, 1, 0.9);
        assert!(grid.samples().iter().any(|value| value.is_subnormal()));
        assert!(grid.samples().iter().any(|value| value.to_bits() == (-0.0f32).to_bits()));
        assert_matches_in::<f32>(engine, &initial, 1, 0.9);
        assert_matches_in::<f32>(engine, &initial, 18, 0.9);
    }
}

fn a_diverged_run_has_the_same_cells_not_finite(engine: &Engine) {
    for width in [41, 131] {
        let spots = [0, width - 1].map(|x| Spot { x, y: 0, value: 1e37 }).to_vec();
        let initial = Initial::Sparse { width, height: 30, spots };
        let finite_bits = |grid: &Raster<f32>| grid.map(|value| value.is_finite().then(|| value.to_bits()));
        let expected = finite_bits(&run(&Engine::Cpu, Variant::Tuned, &initial, 18, 9.0).0);
        assert!(expected.samples().contains(&None) && expected.samples().contains(&Some(0)));
        for &variant in variants(engine) {
            let (grid, summary) = run::<f32>(engine, variant, &initial, 18, 9.0);
            assert_eq!(finite_bits(&grid), expected, "{variant:?}");
            assert!(!summary.average.is_finite());
            assert!(!heat::check(&grid, &initial, 9.0, 18, Progress::NONE).unwrap().passed());
        }
    }
}

fn advancing_in_parts_equals_advancing_at_once(engine: &Engine) {
    let initial = noise(129, 10, 1.0);
    let mut simulation = Simulation::<f32>::new(engine, Variant::Tuned, &initial, 0.5).unwrap();
    [3, 0, 17, 1].into_iter().for_each(|steps| simulation.advance(steps, Progress::NONE).unwrap());
    assert_eq!(simulation.grid().unwrap(), run(engine, Variant::Tuned, &initial, 21, 0.5).0);
}

/// With c = 1 and a power of two, every operation is exact.
fn heat_is_conserved_until_it_reaches_the_edge(engine: &Engine) {
    let initial = Initial::Sparse { width: 128, height: 16, spots: vec![Spot { x: 95, y: 7, value: 2048.0 }] };
    for &variant in variants(engine) {
        assert_eq!(run::<f32>(engine, variant, &initial, 7, 1.0).1.average, 1.0);
        // One path in 4⁸ leaves through the top.
        assert_eq!(run::<f32>(engine, variant, &initial, 8, 1.0).1.average, 1.0 - 0.25f64.powi(8));
    }
}

fn a_start_in_f32_equals_the_same_values_in_f64(engine: &Engine) {
    // On a GPU it is converted in two bands.
    let (width, height) = if engine.kind() == "gpu" { (5001, 4000) } else { (9, 7) };
    let grid = Raster::new(width, height, 1, (0..width * height).map(|cell| (cell % 997) as f32).collect()).unwrap();
    let values = grid.map(|&value| f64::from(value));
    for initial in [Initial::DenseF32(grid.clone()), Initial::Dense(values.clone())] {
        assert!(run::<f32>(engine, Variant::Tuned, &initial, 0, 0.5).0 == grid);
        assert!(run::<f64>(engine, Variant::Tuned, &initial, 0, 0.5).0 == values);
    }
    let too_hot = Initial::DenseF32(Raster::new(2, 1, 1, vec![0.0, f32::MAX]).unwrap());
    assert!(heat::run::<f32>(engine, Variant::Tuned, &too_hot, 0.5, 1, Progress::NONE).is_err());
}

fn the_last_value_for_a_cell_wins(engine: &Engine) {
    let spots = [(1, 5.0), (0, 2.0), (1, 7.0)].map(|(x, value)| Spot { x, y: 0, value }).to_vec();
    let initial = Initial::Sparse { width: 3, height: 1, spots };
    assert_eq!(run::<f32>(engine, Variant::Tuned, &initial, 0, 0.5).0.samples(), [2.0, 7.0, 0.0]);
}

fn the_averages_of_huge_values_stay_finite(engine: &Engine) {
    let value = 2f64.powi(1020);
    let initial = Initial::Dense(Raster::new(10, 10, 1, vec![value; 100]).unwrap());
    let summary = run::<f64>(engine, Variant::Tuned, &initial, 0, 0.5).1;
    assert_eq!((summary.average, summary.average_absolute_difference), (value, 0.0));
}

fn a_watcher_hears_every_step_and_can_cancel(engine: &Engine) {
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
    let mut simulation = Simulation::<f32>::new(engine, Variant::Tuned, &noise(130, 2, 1.0), 0.5).unwrap();
    let heard = AtomicU64::new(0);
    let listen = |steps| {
        heard.fetch_add(steps, Relaxed);
        ControlFlow::Continue(())
    };
    simulation.advance(50, Progress::new(&listen)).unwrap();
    assert_eq!(heard.load(Relaxed), 50);
    assert!(matches!(simulation.advance(u64::MAX, Progress::new(&|_| ControlFlow::Break(()))), Err(Error::Cancelled)));
}

/// Spots far apart do not meet, so the huge grid must hold the same heat as a small one with the same corners.
/// Were an offset to wrap at 2³², the last corner would land inside, and lose no heat to the edge.
fn more_than_four_billion_cells_are_addressed_rightly(engine: &Engine) {
    let corners = |side: u32| {
        let places = [(0, 0, 1.0), (side - 1, 1, 2.0), (2, side - 1, 4.0), (side - 1, side - 1, 8.0)];
        Initial::Sparse { width: side, height: side, spots: places.map(|(x, y, value)| Spot { x, y, value }).to_vec() }
    };
    let (small, huge) = (corners(101), corners(66_001));
    assert!(huge.cells() > 1 << 32);
    let expected = run::<f32>(&Engine::Cpu, Variant::Tuned, &small, 19, 0.9).1.average * small.cells() as f64;
    for &variant in variants(engine) {
        let mut simulation = Simulation::<f32>::new(engine, variant, &huge, 0.9).unwrap();
        simulation.advance(19, Progress::NONE).unwrap();
        let total = simulation.summary().unwrap().average * huge.cells() as f64;
        // The same thousand numbers, added in another order.
        assert!((total - expected).abs() <= 1e3 * f64::EPSILON * expected, "{variant:?}: {total} for {expected}");
    }
}

#[test]
fn launches_split_for_a_small_device_match() {
    let engine = Engine::Device(limited(|limits| limits.grid = [1000, 1, 1]));
    assert_matches(&engine, (5, 150), 18);
}

#[test]
fn the_check_notices_one_cell_that_is_slightly_wrong() {
    let initial = noise(20, 10, 1.0);
    let (mut grid, _) = run::<f32>(&Engine::Cpu, Variant::Tuned, &initial, 10, 0.5);
    grid.samples_mut()[3 * 20 + 7] += 1e-5;
    let check = heat::check(&grid, &initial, 0.5, 10, Progress::NONE).unwrap();
    assert!(!check.passed(), "{check}");
    assert_eq!(check.place, [7, 3, 0]);
}

#[test]
fn the_library_refuses_what_a_file_could_not_say() {
    let refusal = |width, x, value, c| {
        let initial = Initial::Sparse { width, height: 2, spots: vec![Spot { x, y: 0, value }] };
        Simulation::<f32>::new(&Engine::Cpu, Variant::Tuned, &initial, c).err().expect("refused").to_string()
    };
    assert!(refusal(0, 0, 1.0, 0.5).contains("not 0×2"));
    assert!(refusal(2, 2, 1.0, 0.5).contains("(2, 0) is outside a 2×2 grid"));
    assert!(refusal(2, 0, f64::NAN, 0.5).contains("NaN is not a temperature"));
    assert!(refusal(2, 0, 1e38, 0.5).contains("--precision f64"));
    assert!(refusal(2, 0, 1.0, 1e39).contains("not a finite f32"));
}
