//! Every kernel against the reference, against each other, and against what a blur must do.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

use warplab::device::{Device, Operation};
use warplab::gaussian::{self, MAX_SIGMA};
use warplab::{Engine, Error, Progress, Raster, Variant};

use crate::support::{limited, seeded, variants};

test_on!([sim, cpu, gpu]:
    any_number_of_channels_matches,
    tiny_and_thin_images_match,
    rows_of_several_blocks_match,
    strips_of_a_small_radius_match_wherever_the_image_ends,
    a_radius_beyond_the_image_matches,
    taps_that_overflow_the_tile_match,
    random_problems_match,
    sigma_zero_changes_nothing,
    stored_samples_give_the_rounded_blur_of_their_values,
    a_flat_image_stays_flat,
    each_channels_mean_is_conserved,
    an_impulse_gives_the_weights,
    a_watcher_hears_all_the_work_and_can_cancel,
);
test_on!([cpu, gpu]: a_large_image_matches, very_tall_and_very_wide_images_match);
test_on!([gpu]: a_pass_of_many_launches_equals_the_cpus);

pub fn noise([width, height, channels]: [usize; 3]) -> Raster<f32> {
    let mut random = fastrand::Rng::with_seed((width * 1000 + height) as u64);
    let samples = (0..width * height * channels).map(|_| random.f32() - 0.3).collect();
    Raster::new(width, height, channels, samples).unwrap()
}

/// The result of each variant.
fn blurs(engine: &Engine, image: &Raster<f32>, sigma: f64) -> impl Iterator<Item = Raster<f32>> {
    variants(engine).iter().map(move |&variant| {
        gaussian::run(engine, variant, image, sigma, Progress::NONE)
            .unwrap_or_else(|error| panic!("{variant:?}, {:?}, σ = {sigma}: {error}", image.shape()))
    })
}

/// What rounding may do to a sample of at most 1: `ε/2` for each tap and weight, in both passes.
fn rounding(sigma: f64) -> f64 {
    (2.0 * (3.0 * sigma).ceil() + 2.0) * f64::from(f32::EPSILON)
}

/// The CPU's result is within the bound of the reference, and each variant gives the very same numbers.
fn assert_matches(engine: &Engine, shape: [usize; 3], sigma: f64) {
    let image = noise(shape);
    let on_cpu = gaussian::run(&Engine::Cpu, Variant::Tuned, &image, sigma, Progress::NONE).unwrap();
    let check = gaussian::check(&on_cpu, &image, sigma, Progress::NONE).unwrap();
    assert!(check.passed(), "{shape:?}, σ = {sigma}: {check}");
    for (result, variant) in blurs(engine, &image, sigma).zip(variants(engine)) {
        assert!(result == on_cpu, "{variant:?}, {shape:?}, σ = {sigma}: the samples differ from the CPU's");
    }
}

fn any_number_of_channels_matches(engine: &Engine) {
    for channels in [1, 2, 3, 4, 5, 17] {
        assert_matches(engine, [37, 19, channels], 1.5);
    }
    // The most that the tuned pass along the rows takes, and one more.
    assert_matches(engine, [7, 3, 64], 1.0);
    assert_matches(engine, [7, 3, 65], 1.0);
}

fn tiny_and_thin_images_match(engine: &Engine) {
    for shape in [[1, 1, 1], [1, 1, 3], [2, 2, 2], [3, 3, 1], [1, 131, 1], [133, 1, 3], [5, 65, 3]] {
        assert_matches(engine, shape, 0.2);
        assert_matches(engine, shape, 2.7);
    }
}

fn rows_of_several_blocks_match(engine: &Engine) {
    for shape in [[8449, 1, 1], [6001, 2, 3], [1000, 1, 17]] {
        assert_matches(engine, shape, 1.3);
    }
}

fn strips_of_a_small_radius_match_wherever_the_image_ends(engine: &Engine) {
    // A strip is 360 samples wide. These end at its edge, just past it, within the taps' reach of it, and far from it.
    for shape in [[120, 17, 3], [121, 18, 3], [361, 41, 1], [100, 17, 4], [257, 19, 3], [17, 17, 3]] {
        assert_matches(engine, shape, 2.6);
        assert_matches(engine, shape, 5.3);
    }
}

fn a_radius_beyond_the_image_matches(engine: &Engine) {
    // Radii of 8, 9 and 10 lie around the width.
    for sigma in [2.6, 3.0, 3.3, 7.0, 100.0, MAX_SIGMA] {
        assert_matches(engine, [9, 5, 3], sigma);
    }
}

fn taps_that_overflow_the_tile_match(engine: &Engine) {
    assert_matches(engine, [130, 1, 61], 12.0);
}

fn random_problems_match(engine: &Engine) {
    let problems = (1..70usize, 1..40usize, 1..6usize, 0.0..8.0);
    let test = |(width, height, channels, sigma)| {
        assert_matches(engine, [width, height, channels], sigma);
        Ok(())
    };
    seeded(if engine.is_simulator() { 8 } else { 60 }).run(&problems, test).unwrap();
}

fn a_large_image_matches(engine: &Engine) {
    assert_matches(engine, [3001, 531, 3], 5.0);
    assert_matches(engine, [1027, 1100, 1], 17.9);
}

fn very_tall_and_very_wide_images_match(engine: &Engine) {
    assert_matches(engine, [3, 2_100_000, 1], 1.0);
    assert_matches(engine, [2_100_000, 3, 1], 1.0);
}

fn a_pass_of_many_launches_equals_the_cpus(engine: &Engine) {
    let (image, sigma) = (noise([30_000, 60, 3]), 700.0);
    let on_cpu = gaussian::run(&Engine::Cpu, Variant::Tuned, &image, sigma, Progress::NONE).unwrap();
    assert!(blurs(engine, &image, sigma).all(|result| result == on_cpu));
}

fn stored_samples_give_the_rounded_blur_of_their_values(engine: &Engine) {
    // On a GPU it is large enough for kernels to convert it.
    let shape = if engine.kind() == "gpu" { [1201, 700, 3] } else { [150, 9, 3] };
    let stored = noise(shape).map(|value| ((value + 0.3) * 1000.0) as u16);
    let mut blur = gaussian::Blur::of_samples(engine, Variant::Tuned, &stored, 1000.0, 1.5).unwrap();
    blur.run(Progress::NONE).unwrap();
    let values = stored.map(|&sample| f32::from(sample) / 1000.0);
    let expected = gaussian::run(&Engine::Cpu, Variant::Tuned, &values, 1.5, Progress::NONE).unwrap();
    assert!(blur.into_image().unwrap() == expected.map(|value| (value * 1000.0 + 0.5) as u16));
}

fn sigma_zero_changes_nothing(engine: &Engine) {
    let image = noise([21, 11, 3]);
    for sigma in [0.0, 1e-300] {
        assert!(blurs(engine, &image, sigma).all(|result| result == image), "σ = {sigma}");
        assert_eq!(gaussian::check(&image, &image, sigma, Progress::NONE).unwrap().error, 0.0);
    }
}

fn a_flat_image_stays_flat(engine: &Engine) {
    for result in blurs(engine, &noise([35, 18, 2]).map(|_| 0.7), 4.0) {
        let first = result.samples()[0];
        assert!(result.samples().iter().all(|&sample| sample == first));
        assert!(f64::from(first - 0.7).abs() <= rounding(4.0), "{first}");
    }
}

fn each_channels_mean_is_conserved(engine: &Engine) {
    let mean = |image: &Raster<f32>, channel| {
        image.samples().iter().skip(channel).step_by(3).map(|&sample| f64::from(sample)).sum::<f64>() / (23.0 * 9.0)
    };
    let image = noise([23, 9, 3]);
    for sigma in [1.0, 12.0] {
        for result in blurs(engine, &image, sigma) {
            for channel in 0..3 {
                assert!((mean(&result, channel) - mean(&image, channel)).abs() <= rounding(sigma), "σ = {sigma}");
            }
        }
    }
}

fn an_impulse_gives_the_weights(engine: &Engine) {
    // exp(−d²/2) for d = 0 to 3, over the sum from −3 to 3.
    const WEIGHTS: [f64; 4] = [0.399_050_279_7, 0.242_036_229_4, 0.054_005_582_6, 0.004_433_048_2];
    let weight = |at: usize, centre| WEIGHTS.get(at.abs_diff(centre)).copied().unwrap_or(0.0);
    let mut image = noise([12, 11, 2]).map(|_| 0.0);
    image.samples_mut()[(4 * 12 + 6) * 2 + 1] = 1.0;
    for result in blurs(engine, &image, 1.0) {
        for (x, y) in (0..12 * 11).map(|pixel| (pixel % 12, pixel / 12)) {
            let (pixel, expected) = (result.pixel(x, y), weight(x, 6) * weight(y, 4));
            assert_eq!(pixel[0], 0.0);
            // Two weights and their product are rounded.
            assert!((f64::from(pixel[1]) - expected).abs() <= 2.0 * f64::from(f32::EPSILON) * expected, "({x}, {y})");
        }
    }
}

fn a_watcher_hears_all_the_work_and_can_cancel(engine: &Engine) {
    let (image, heard) = (noise([33, 17, 3]), AtomicU64::new(0));
    let count = |work| {
        heard.fetch_add(work, Ordering::Relaxed);
        ControlFlow::Continue(())
    };
    for &variant in variants(engine) {
        let result = gaussian::run(engine, variant, &image, 2.0, Progress::new(&count)).unwrap();
        assert_eq!(heard.swap(0, Ordering::Relaxed), 2 * 33 * 17 * 3);
        gaussian::check(&result, &image, 2.0, Progress::new(&count)).unwrap();
        assert_eq!(heard.swap(0, Ordering::Relaxed), 2 * 33 * 17 * 3);

        let stopped = gaussian::run(engine, variant, &image, 2.0, Progress::new(&|_| ControlFlow::Break(())));
        assert!(matches!(stopped, Err(Error::Cancelled)));
    }
}

#[test]
fn passes_that_are_cut_into_launches_match() {
    // Too much work in one row for a launch, and then too many rows of blocks for the device.
    assert_matches(&Engine::simulator(), [9000, 1, 1], 40.0);
    assert_matches(&Engine::Device(limited(|limits| limits.grid = [1 << 16, 2, 1])), [5, 150, 2], 1.0);
}

#[test]
fn a_sigma_out_of_range_is_refused() {
    for sigma in [-1.0, f64::NAN, f64::INFINITY, MAX_SIGMA + 1.0] {
        let refusal = gaussian::run(&Engine::Cpu, Variant::Tuned, &noise([2, 2, 1]), sigma, Progress::NONE);
        assert!(matches!(refusal, Err(Error::Parameter(cause)) if cause.contains("0 to 10000")), "σ = {sigma}");
    }
}

#[test]
fn the_check_fails_a_slightly_wrong_sigma() {
    let image = noise([40, 30, 3]);
    let result = gaussian::run(&Engine::Cpu, Variant::Tuned, &image, 1.999, Progress::NONE).unwrap();
    assert!(!gaussian::check(&result, &image, 2.0, Progress::NONE).unwrap().passed());
}

#[test]
fn the_tuned_rows_have_no_bank_conflicts() {
    for channels in [1, 3, 4, 5] {
        let device = Device::simulator();
        device.start_profile();
        gaussian::run(
            &Engine::Device(device.clone()),
            Variant::Tuned,
            &noise([2000, 1, channels]),
            3.0,
            Progress::NONE,
        )
        .unwrap();
        let mut shared = device.take_profile().unwrap().lines;
        shared.retain(|line| matches!(line.operation, Operation::SharedLoad | Operation::SharedStore));
        assert!(!shared.is_empty());
        assert!(shared.iter().all(|line| line.cost == line.ideal_cost), "{channels} channels: {shared:#?}");
    }
}
