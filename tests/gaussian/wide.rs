//! The wide blur, whose weights are polynomials, against the stated weights.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use warplab::gaussian::{self, MAX_SIGMA};
use warplab::{Engine, Error, Progress, Raster, Variant};

use super::kernels::noise;
use crate::support::{seeded, sim};

test_on!([sim, cpu, gpu]:
    wide_blurs_match,
    weights_that_end_anywhere_in_a_run_or_a_period_match,
    an_impulse_gives_each_weight_and_nothing_beyond,
    extreme_values_keep_their_digits,
    a_watcher_hears_all_of_a_wide_blur_and_can_cancel,
);
test_on!([cpu, gpu]: random_wide_blurs_match, stored_samples_are_rounded_once);

/// Below this σ the CPU adds every tap.
const WIDE_ON_CPU: f64 = 72.0;

fn blur(engine: &Engine, image: &Raster<f32>, sigma: f64) -> Raster<f32> {
    gaussian::run(engine, Variant::Tuned, image, sigma, Progress::NONE).unwrap()
}

/// The result is within 10⁻⁶ of the reference's, and has the very values of another device that takes the same way.
fn assert_matches(engine: &Engine, shape: [usize; 3], sigma: f64) {
    let image = noise(shape);
    let result = blur(engine, &image, sigma);
    let check = gaussian::check(&result, &image, sigma, Progress::NONE).unwrap();
    assert!(check.passed() && check.error < 1e-6, "{shape:?}, σ = {sigma}: {check}");
    let other = match engine.kind() {
        _ if sigma >= WIDE_ON_CPU => Engine::Cpu,
        "gpu" | "ptx" if image.samples().len() < 20_000 => sim(),
        _ => return,
    };
    assert!(result == blur(&other, &image, sigma), "{shape:?}, σ = {sigma}: it differs from {}", other.kind());
}

fn wide_blurs_match(engine: &Engine) {
    for (shape, sigma) in [([131, 67, 1], 18.0), ([64, 110, 2], 35.9), ([65, 70, 2], 37.0), ([64, 67, 1], 150.0)] {
        assert_matches(engine, shape, sigma);
    }
}

fn weights_that_end_anywhere_in_a_run_or_a_period_match(engine: &Engine) {
    for radius in [55, 56, 64, 79, 80, 81, 88, 89, 90, 91, 151, 152, 160, 179, 180, 181, 319, 320, 321, 352, 353, 360] {
        assert_matches(engine, [90, 80, 1], (f64::from(radius) - 0.01) / 3.0);
    }
    assert_matches(engine, [64, 64, 1], MAX_SIGMA);
}

fn random_wide_blurs_match(engine: &Engine) {
    let test = |(width, height, channels, sigma)| {
        assert_matches(engine, [width, height, channels], sigma);
        Ok(())
    };
    seeded(12).run(&(64..400usize, 64..400usize, 1..6usize, 18.0..150.0), test).unwrap();
}

fn an_impulse_gives_each_weight_and_nothing_beyond(engine: &Engine) {
    // At the first three, a run is as long as it may be.
    for (sigma, side, [x, y]) in
        [(18.0, 150, [74, 73]), (36.0, 250, [116, 115]), (72.0, 470, [232, 231]), (100.3, 640, [310, 330])]
    {
        if engine.is_simulator() && sigma >= WIDE_ON_CPU {
            continue;
        }
        let radius = f64::ceil(3.0 * sigma) as usize;
        let bell =
            |distance: usize| if distance > radius { 0.0 } else { (-(distance as f64 / sigma).powi(2) / 2.0).exp() };
        let total = 2.0 * (0..=radius).map(bell).sum::<f64>() - 1.0;
        let mut image = Raster::new(side, side, 1, vec![0.0; side * side]).unwrap();
        image.samples_mut()[y * side + x] = 1.0;
        for (index, &sample) in blur(engine, &image, sigma).samples().iter().enumerate() {
            let expected = bell(x.abs_diff(index % side)) * bell(y.abs_diff(index / side));
            let error = (f64::from(sample) * total * total - expected).abs();
            assert!(
                error <= f64::min(1e-5, 1e-4 * expected),
                "σ = {sigma}, at {index}: {expected:e} is off by {error:e}"
            );
        }
    }
}

fn extreme_values_keep_their_digits(engine: &Engine) {
    for (value, sigma) in [(f32::MAX / 2.0, 18.0), (f32::MIN / 2.0, 100.0), (1e-30, 100.0), (0.7, 2000.0)] {
        let shape = if engine.is_simulator() { [70, 64, 1] } else { [330, 310, 1] };
        let result = blur(engine, &noise(shape).map(|_| value), sigma);
        assert!(result.samples().iter().all(|sample| (sample / value - 1.0).abs() < 3e-6), "{value:e}, σ = {sigma}");
    }
    let (image, scale) = (noise([90, 80, 1]), 2f32.powi(127));
    for sigma in [18.0, 36.0] {
        let large = blur(engine, &image.map(|value| value * scale), sigma);
        assert!(large == blur(engine, &image, sigma).map(|value| value * scale), "σ = {sigma}");
    }
}

fn stored_samples_are_rounded_once(engine: &Engine) {
    let stored = noise([150, 90, 3]).map(|value| ((value + 0.3) * 1000.0) as u16);
    let mut of_stored = gaussian::Blur::of_samples(engine, Variant::Tuned, &stored, 1000.0, 80.0).unwrap();
    of_stored.run(Progress::NONE).unwrap();
    let expected = blur(&Engine::Cpu, &stored.map(|&sample| f32::from(sample) / 1000.0), 80.0);
    assert!(of_stored.into_image().unwrap() == expected.map(|value| (value * 1000.0 + 0.5) as u16));
}

fn a_watcher_hears_all_of_a_wide_blur_and_can_cancel(engine: &Engine) {
    let (image, heard) = (noise([66, 64, 1]), AtomicU64::new(0));
    let count = |work| {
        heard.fetch_add(work, Relaxed);
        ControlFlow::Continue(())
    };
    gaussian::run(engine, Variant::Tuned, &image, 80.0, Progress::new(&count)).unwrap();
    assert_eq!(heard.load(Relaxed), 2 * 66 * 64);
    let stopped = gaussian::run(engine, Variant::Tuned, &image, 80.0, Progress::new(&|_| ControlFlow::Break(())));
    assert!(matches!(stopped, Err(Error::Cancelled)));
}
