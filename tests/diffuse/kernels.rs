//! Every kernel against the reference, and the reference's power to tell a wrong result.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

use warplab::diffuse::{self, Diffusivity, MAX_CHANNELS, Model, Schedule, Simulation};
use warplab::{Check, Engine, Error, Progress, Raster, Variant};

use super::{DIFFUSIVITIES, example_part, model, noise, run, steps};
use crate::support::{data, variants};

test_on!([sim, cpu, gpu]:
    every_diffusivity_matches_for_any_channels,
    tiny_images_and_single_lines_match,
    widths_that_fit_no_strip_or_vector_match,
    every_remainder_of_the_blocking_depth_matches,
    unequal_and_unstable_steps_match,
    extreme_values_and_epsilons_match,
    advancing_in_parts_equals_advancing_at_once,
    a_watcher_hears_every_step_and_can_cancel,
);
test_on!([cpu, gpu]: an_image_of_many_strips_matches, very_tall_and_very_wide_images_match, the_example_matches);

fn check(result: &Raster<f32>, image: &Raster<f32>, model: Model, schedule: &Schedule) -> Check {
    diffuse::check(result, image, model, schedule, Progress::NONE).unwrap()
}

fn assert_run_matches(engine: &Engine, image: &Raster<f32>, model: Model, schedule: &Schedule) {
    for &variant in variants(engine) {
        let check = check(&run(engine, variant, image, model, schedule), image, model, schedule);
        assert!(check.passed(), "{variant:?}, {model:?}, {:?}, {} steps: {check}", image.shape(), schedule.len());
    }
}

/// ε is near the gradients of noise, so that `g` varies and every flux counts.
fn assert_matches(engine: &Engine, diffusivity: Diffusivity, shape: [usize; 3], count: u64) {
    let model = model(diffusivity, 0.4 * (shape[2] as f64).sqrt());
    assert_run_matches(engine, &noise(shape), model, &steps(count, model));
}

fn every_diffusivity_matches_for_any_channels(engine: &Engine) {
    let (width, height, count) = if engine.is_simulator() { (7, 4, 3) } else { (131, 21, 14) };
    for diffusivity in DIFFUSIVITIES {
        for channels in [1, 2, 3, 4, 5, 17] {
            assert_matches(engine, diffusivity, [width, height, channels], count);
        }
    }
}

fn tiny_images_and_single_lines_match(engine: &Engine) {
    for shape in [[1, 1, 1], [1, 1, 5], [2, 2, 3], [3, 3, 2], [4, 1, 4], [1, 19, 3], [37, 1, 1], [1, 3, 5]] {
        assert_matches(engine, Diffusivity::Huber, shape, 3);
        assert_matches(engine, Diffusivity::Linear, shape, 3);
    }
}

fn widths_that_fit_no_strip_or_vector_match(engine: &Engine) {
    for (width, channels) in [(111, 1), (112, 3), (113, 3), (114, 2), (121, 4), (241, 1)] {
        assert_matches(engine, Diffusivity::Huber, [width, 3, channels], 8);
    }
    for width in [103, 104, 105] {
        assert_matches(engine, Diffusivity::Linear, [width, 3, 1], 12);
    }
}

fn every_remainder_of_the_blocking_depth_matches(engine: &Engine) {
    for count in 0..=13 {
        assert_matches(engine, Diffusivity::Linear, [6, 5, 1], count);
        assert_matches(engine, Diffusivity::Huber, [6, 5, 3], count.min(7));
    }
}

fn unequal_and_unstable_steps_match(engine: &Engine) {
    for diffusivity in [Diffusivity::Linear, Diffusivity::Huber] {
        let (image, model) = (noise([20, 9, 1]), model(diffusivity, 0.4));
        let fast = Schedule::time(200.0 * model.stable_tau(), &model).unwrap();
        assert!(fast.len() > fast.cycles());
        assert_run_matches(engine, &image, model, &fast.parts(8).next().unwrap());
        assert_run_matches(engine, &image, model, &Schedule::steps(20, 1.5 * model.stable_tau()).unwrap());
    }
}

fn extreme_values_and_epsilons_match(engine: &Engine) {
    for diffusivity in [Diffusivity::Huber, Diffusivity::Exp, Diffusivity::PeronaMalik] {
        for (scale, epsilon) in [(1e-18, 1e-18), (1e-30, 1e-18), (1e12, 1e12), (1e30, 1e12), (1e30, 1e-18)] {
            let model = model(diffusivity, epsilon);
            assert_run_matches(engine, &noise([5, 4, 1]).map(|value| value * scale), model, &steps(3, model));
        }
    }
}

fn an_image_of_many_strips_matches(engine: &Engine) {
    assert_matches(engine, Diffusivity::Huber, [701, 530, 3], 15);
    assert_matches(engine, Diffusivity::Linear, [503, 300, 2], 25);
}

fn very_tall_and_very_wide_images_match(engine: &Engine) {
    assert_matches(engine, Diffusivity::Huber, [3, 2_100_000, 1], 2);
    assert_matches(engine, Diffusivity::Linear, [2_100_000, 3, 1], 1);
}

fn the_example_matches(engine: &Engine) {
    for model in DIFFUSIVITIES.map(|diffusivity| model(diffusivity, 0.01)) {
        assert_run_matches(engine, &example_part(), model, &steps(100, model));
    }
}

fn advancing_in_parts_equals_advancing_at_once(engine: &Engine) {
    let (image, model) = (noise([9, 6, 3]), model(Diffusivity::Huber, 0.3));
    for &variant in variants(engine) {
        let mut simulation = Simulation::new(engine, variant, &image, model).unwrap();
        steps(13, model).parts(3).for_each(|part| simulation.advance(&part, Progress::NONE).unwrap());
        assert_eq!(simulation.image().unwrap(), run(engine, variant, &image, model, &steps(13, model)));
    }
}

fn a_watcher_hears_every_step_and_can_cancel(engine: &Engine) {
    let model = model(Diffusivity::Huber, 0.3);
    for &variant in variants(engine) {
        let mut simulation = Simulation::new(engine, variant, &noise([4, 4, 1]), model).unwrap();
        let heard = AtomicU64::new(0);
        let listen = |steps| {
            heard.fetch_add(steps, Ordering::Relaxed);
            ControlFlow::Continue(())
        };
        simulation.advance(&steps(19, model), Progress::new(&listen)).unwrap();
        assert_eq!(heard.into_inner(), 19);
        let stopped = simulation.advance(&steps(u64::MAX, model), Progress::new(&|_| ControlFlow::Break(())));
        assert!(matches!(stopped, Err(Error::Cancelled)));
    }
}

/// The right result passes. One that is a step short, has ε a percent off, or has one row unchanged does not.
fn assert_check_discerns(image: &Raster<f32>) {
    for diffusivity in DIFFUSIVITIES.into_iter().filter(|&diffusivity| diffusivity != Diffusivity::One) {
        let right = model(diffusivity, 0.01);
        let result = |model, count| run(&Engine::Cpu, Variant::Tuned, image, model, &steps(count, model));
        let check = |result: &Raster<f32>| check(result, image, right, &steps(100, right));
        let mut good = result(right, 100);
        assert!(check(&good).passed(), "{diffusivity:?}: {}", check(&good));
        assert!(!check(&result(right, 99)).passed(), "{diffusivity:?}");
        assert!(right.is_linear() || !check(&result(model(diffusivity, 0.0101), 100)).passed(), "{diffusivity:?}");
        let row = image.width() * image.channels();
        good.samples_mut()[..row].copy_from_slice(&image.samples()[..row]);
        assert!(!check(&good).passed(), "{diffusivity:?}");
    }
}

#[test]
fn the_check_fails_results_that_are_slightly_wrong() {
    assert_check_discerns(&example_part());
}

/// Each of these unstable steps doubles the rounding errors, while the cosine itself only fades.
#[test]
fn the_check_allows_for_errors_that_the_run_amplifies_until_they_show() {
    let wave = |at: usize| (std::f32::consts::PI * (at as f32 + 0.5) / 32.0).cos();
    let waves = (0..32 * 32).map(|at| wave(at % 32) * wave(at / 32) + 0.3).collect();
    let (model, schedule) = (model(Diffusivity::Linear, 0.01), Schedule::steps(16, 0.375).unwrap());
    let image = Raster::new(32, 32, 1, waves).unwrap();
    let mut result = run(&Engine::Cpu, Variant::Tuned, &image, model, &schedule);
    let allowed = check(&result, &image, model, &schedule);
    assert!(allowed.passed() && allowed.error > 17.0 * 8.0 * 1.3 * f64::from(f32::EPSILON), "{allowed}");
    result.samples_mut()[500] = f32::NAN;
    assert!(!check(&result, &image, model, &schedule).passed());

    let longer = Schedule::steps(22, 0.375).unwrap();
    let visible = check(&run(&Engine::Cpu, Variant::Tuned, &image, model, &longer), &image, model, &longer);
    assert!(visible.blames_precision(), "{visible}");
}

#[test]
#[ignore = "needs WARPLAB_TEST_DATA"]
fn data_the_check_tells_right_from_wrong_on_a_photograph() {
    let photo = image::open(data("images/chelsea.png")).unwrap().into_rgb32f();
    let (width, height) = (photo.width() as usize, photo.height() as usize);
    assert_check_discerns(&Raster::new(width, height, 3, photo.into_raw()).unwrap());
}

#[test]
fn bad_parameters_are_refused() {
    let huber = model(Diffusivity::Huber, 0.01);
    for bad in [-1.0, f64::NAN, f64::INFINITY, 1e300] {
        assert!(Model::new(Diffusivity::Huber, bad).is_err(), "{bad}");
        assert!(Schedule::steps(1, bad).is_err(), "{bad}");
        assert!(Schedule::time(bad, &huber).is_err(), "{bad}");
    }
    assert!(Model::new(Diffusivity::Huber, 0.0).is_err() && Schedule::steps(1, 0.0).is_err());
    let refusal = Simulation::new(&Engine::Cpu, Variant::Tuned, &noise([1, 1, MAX_CHANNELS + 1]), huber).err();
    assert!(refusal.unwrap().to_string().contains("65535 channels"));
}
