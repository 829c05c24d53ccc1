//! Every kernel against the reference, and against the laws of the map.

use warplab::cat_map::{self, Matrix, Method};
use warplab::device::{LineProfile, Operation};
use warplab::{Engine, Progress, Raster};

use super::noise;
use crate::support::{limited, seeded};

test_on!([sim, cpu, gpu]:
    one_step_moves_x_y_to_2x_plus_y_x_plus_y,
    sizes_around_a_block_match_for_every_pixel_size,
    images_of_several_tiles_match,
    long_pixels_match,
    every_power_of_a_period_matches,
    huge_step_counts_match,
    random_maps_match_and_are_undone_by_minus_k,
);
test_on!([cpu, gpu]: images_of_several_bands_match);
test_on!([gpu]: a_side_above_65536_is_addressed_rightly);

/// 1 to 4 channels of 8 and of 16 bits.
const PIXEL_BYTES: [usize; 6] = [1, 2, 3, 4, 6, 8];

fn kernels(engine: &Engine) -> &'static [Method] {
    if engine.device().is_some() { &[Method::Tuned, Method::Textbook, Method::PerStep] } else { &[Method::Tuned] }
}

fn run(engine: &Engine, kernel: Method, image: &Raster<u8>, matrix: Matrix, steps: i64) -> Raster<u8> {
    cat_map::run(engine, kernel, image, matrix, steps, Progress::NONE).unwrap_or_else(|error| panic!("{error}"))
}

fn assert_matches(engine: &Engine, kernels: &[Method], image: &Raster<u8>, matrix: Matrix, steps: i64) {
    for &kernel in kernels {
        let result = run(engine, kernel, image, matrix, steps);
        let check = cat_map::check(&result, image, matrix, steps, Progress::NONE).unwrap();
        assert!(check.passed(), "{kernel:?}, {:?}, {matrix} to the {steps}: {check}", image.shape());
    }
}

fn one_step_moves_x_y_to_2x_plus_y_x_plus_y(engine: &Engine) {
    let image = Raster::new(3, 3, 1, (0..9).collect()).unwrap();
    for &kernel in kernels(engine) {
        assert_eq!(run(engine, kernel, &image, Matrix::CAT, 1).samples(), [0, 7, 5, 8, 3, 1, 4, 2, 6], "{kernel:?}");
    }
}

fn sizes_around_a_block_match_for_every_pixel_size(engine: &Engine) {
    for n in [1, 2, 31, 32, 33] {
        for (bytes, steps) in PIXEL_BYTES.into_iter().flat_map(|bytes| [0, 1, 5, -2].map(|steps| (bytes, steps))) {
            assert_matches(engine, kernels(engine), &noise(n, bytes), Matrix::CAT, steps);
        }
    }
}

fn images_of_several_tiles_match(engine: &Engine) {
    for (n, steps) in [(127, 2), (128, -1), (129, 2), (264, 3)] {
        for bytes in PIXEL_BYTES {
            assert_matches(engine, kernels(engine), &noise(n, bytes), Matrix::CAT, steps);
        }
    }
}

fn images_of_several_bands_match(engine: &Engine) {
    for (n, bytes, steps) in [(2304, 1, 6), (2053, 1, 7), (1368, 3, 18), (1100, 2, 5), (1030, 4, -3), (600, 8, 9)] {
        assert_matches(engine, kernels(engine), &noise(n, bytes), Matrix::CAT, steps);
    }
}

fn long_pixels_match(engine: &Engine) {
    for bytes in [5, 12, 16, 24, 31, 33, 64, 72, 200] {
        assert_matches(engine, kernels(engine), &noise(37, bytes), Matrix::CAT, 3);
    }
}

/// Along a period, `c` shares every kind of factor with these sides, and is 0 twice.
fn every_power_of_a_period_matches(engine: &Engine) {
    for (n, bytes) in [(144, 1), (72, 3), (105, 8)] {
        for steps in 0..=cat_map::period(Matrix::CAT, n).unwrap() {
            assert_matches(engine, &[Method::Tuned], &noise(n as usize, bytes), Matrix::CAT, steps as i64);
        }
    }
}

fn huge_step_counts_match(engine: &Engine) {
    for steps in [1_000_000_000_000_000_000, -999_999_999_999_999_999, i64::MAX, i64::MIN] {
        assert_matches(engine, &[Method::Tuned], &noise(67, 1), Matrix::CAT, steps);
    }
}

fn random_maps_match_and_are_undone_by_minus_k(engine: &Engine) {
    let cases = (1..90usize, 1..9usize, [-9..9i64, -9..9, -9..9, i64::MIN..i64::MAX], -6..7i64);
    let undone = seeded(60).run(&cases, |(n, bytes, entries, steps)| {
        let (image, matrix) = (noise(n, bytes), Matrix(entries));
        proptest::prop_assume!(cat_map::period(matrix, n as u64).is_ok());
        assert_matches(engine, kernels(engine), &image, matrix, steps);
        for &kernel in kernels(engine) {
            assert!(run(engine, kernel, &run(engine, kernel, &image, matrix, steps), matrix, -steps) == image);
        }
        Ok(())
    });
    undone.unwrap();
}

/// Rows that are sampled, the last among them, are compared with where single steps take their pixels.
fn a_side_above_65536_is_addressed_rightly(engine: &Engine) {
    let (n, steps) = (65_600, 3);
    // Each row is a window on one run of noise, which is far quicker than drawing 4 GB of it.
    let run_of_noise = noise(1024, 1).into_samples();
    let rows: Vec<_> = (0..n).map(|y| &run_of_noise[13 * y..][..n]).collect();
    let image = Raster::new(n, n, 1, rows.concat()).unwrap();
    // One kernel forth and another back, so that a single round trip tries all three.
    let mut result = run(engine, Method::Tuned, &image, Matrix::CAT, steps);
    for start in (0..n).rev().step_by(997).flat_map(|y| (0..n).map(move |x| (x, y))) {
        let (x, y) = (0..steps).fold(start, |(x, y), _| ((2 * x + y) % n, (x + y) % n));
        assert_eq!(result.pixel(x, y), image.pixel(start.0, start.1), "from {start:?}");
    }
    for (kernel, steps) in [(Method::Textbook, -2), (Method::PerStep, -1)] {
        result = run(engine, kernel, &result, Matrix::CAT, steps);
    }
    assert!(result == image);
}

#[test]
fn launches_that_are_split_and_banded_match() {
    let engine = Engine::Device(limited(|limits| limits.grid = [1 << 20, 3, 64]));
    assert_matches(&engine, kernels(&engine), &noise(134, 32), Matrix::CAT, 3);
}

#[test]
fn the_check_finds_one_wrong_byte() {
    let image = noise(20, 3);
    let mut result = run(&Engine::Cpu, Method::Tuned, &image, Matrix::CAT, 4);
    result.samples_mut()[3 * (7 * 20 + 5) + 2] ^= 1;
    let check = cat_map::check(&result, &image, Matrix::CAT, 4, Progress::NONE).unwrap();
    assert_eq!((check.passed(), check.place), (false, [5, 7, 2]));
}

#[test]
fn the_tuned_kernel_touches_few_sectors_and_has_no_bank_conflict() {
    let engine = Engine::simulator();
    engine.device().unwrap().start_profile();
    run(&engine, Method::Tuned, &noise(256, 1), Matrix::CAT, 100);
    let profile = engine.device().unwrap().take_profile().unwrap();
    let cost = |line: &LineProfile| match line.operation {
        // A run that starts anywhere has two sectors in each 32 bytes, unless the lanes are rotated.
        Operation::GlobalLoad => 2.0,
        Operation::GlobalStore => 1.25,
        _ => 1.0,
    };
    assert!(profile.lines.iter().any(|line| line.operation == Operation::GlobalStore));
    for line in &profile.lines {
        assert!(line.cost as f64 <= cost(line) * line.ideal_cost as f64, "{line:?}");
    }
}

#[test]
fn repeated_steps_agree_with_plain_division_up_to_the_largest_sums() {
    use gpu_kernels::cat_map::Map;
    use gpu_std::Xy;

    let mut random = fastrand::Rng::with_seed(1);
    for n in (1..200).chain([16_384, 32_768, 46_339, 46_340, 46_341, 1 << 31]).chain((200..46_340).step_by(97)) {
        for case in 0..20 {
            let mut residue = || if case == 0 { n - 1 } else { random.u32(0..n) };
            let (map, start) = (Map { entries: [(); 4].map(|()| residue()), n }, Xy::new(residue(), residue()));
            assert_eq!(map.repeat(start, 3), map.apply(map.apply(map.apply(start))), "{map:?}, {start:?}");
        }
    }
}
