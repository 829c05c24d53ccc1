//! What diffusion must do, whatever the reference says.

use warplab::diffuse::{self, Diffusivity, Schedule};
use warplab::{Check, Engine, Raster, Variant};

use super::{DIFFUSIVITIES, example_part, model, noise, run, steps};
use crate::support::variants;

test_on!([sim, cpu, gpu]:
    each_channels_mean_is_conserved,
    a_flat_image_stays_flat,
    one_equals_linear,
    linear_diffusion_approaches_the_gaussian,
    a_sharp_edge_outlives_noise,
    an_edge_in_one_channel_holds_back_the_others,
);

/// The most that one step's rounding does to a sample of up to 1, as in the check's bound.
const STEP_ERROR: f64 = 8.0 * f32::EPSILON as f64;

fn picture([width, height, channels]: [usize; 3], sample: impl Fn(usize, usize, usize) -> f32) -> Raster<f32> {
    let sample = |at: usize| sample(at / channels % width, at / channels / width, at % channels);
    Raster::new(width, height, channels, (0..width * height * channels).map(sample).collect()).unwrap()
}

fn mean(values: impl Iterator<Item = f32>) -> f64 {
    let values: Vec<f64> = values.map(f64::from).collect();
    values.iter().sum::<f64>() / values.len() as f64
}

fn each_channels_mean_is_conserved(engine: &Engine) {
    let image = noise([9, 7, 3]);
    let mean_of = |image: &Raster<f32>, channel| mean(image.samples().iter().copied().skip(channel).step_by(3));
    for model in DIFFUSIVITIES.map(|diffusivity| model(diffusivity, 0.5)) {
        for &variant in variants(engine) {
            let result = run(engine, variant, &image, model, &steps(6, model));
            for channel in 0..3 {
                let drift = (mean_of(&result, channel) - mean_of(&image, channel)).abs();
                assert!(drift <= 6.0 * STEP_ERROR, "{model:?}, {variant:?}: {drift}");
            }
        }
    }
}

fn a_flat_image_stays_flat(engine: &Engine) {
    let image = picture([6, 5, 3], |_, _, channel| [0.0, 0.7, -1e30][channel]);
    for model in DIFFUSIVITIES.map(|diffusivity| model(diffusivity, 1e-18)) {
        for &variant in variants(engine) {
            assert_eq!(run(engine, variant, &image, model, &steps(3, model)), image, "{model:?}, {variant:?}");
        }
    }
}

fn one_equals_linear(engine: &Engine) {
    let (image, [one, linear]) = (noise([11, 8, 2]), [Diffusivity::One, Diffusivity::Linear].map(|g| model(g, 0.01)));
    for &variant in variants(engine) {
        let [one, linear] = [one, linear].map(|model| run(engine, variant, &image, model, &steps(10, model)));
        let check = Check::compare(&one, &linear, 2.0 * 10.0 * STEP_ERROR);
        assert!(check.passed(), "{variant:?}: {check}");
    }
}

/// How far the diffusion of one bright pixel lies from the Gaussian of σ² = 2T, as a share of that one's peak.
fn distance_from_gaussian(engine: &Engine, variant: Variant, schedule: &Schedule) -> f64 {
    let variance = 2.0 * schedule.total_time();
    // Four σ out, what the border reflects is e⁻⁸ of the peak.
    let centre = (4.0 * variance.sqrt()).ceil() as usize;
    let shape = [2 * centre + 1, 2 * centre + 1, 1];
    let point = picture(shape, |x, y, _| f32::from((x, y) == (centre, centre)));
    let peak = 1.0 / (std::f64::consts::TAU * variance);
    let bell = |at: usize| (-(at.abs_diff(centre) as f64).powi(2) / (2.0 * variance)).exp();
    let gaussian = picture(shape, |x, y, _| (peak * bell(x) * bell(y)) as f32);
    let result = run(engine, variant, &point, model(Diffusivity::Linear, 0.01), schedule);
    Check::compare(&result, &gaussian, 0.0).error / peak
}

/// The walk has the Gaussian's variance but not its fourth cumulant, which at τ = 0.2 leaves 0.375/N at the peak.
fn linear_diffusion_approaches_the_gaussian(engine: &Engine) {
    for &variant in variants(engine) {
        for count in [12, if engine.is_simulator() { 24 } else { 200 }] {
            let distance = distance_from_gaussian(engine, variant, &Schedule::steps(count, 0.2).unwrap());
            assert!(distance < 0.5 / count as f64, "{variant:?}, {count} steps: {distance}");
        }
    }
}

fn a_sharp_edge_outlives_noise(engine: &Engine) {
    let grain = noise([16, 8, 1]);
    let image = picture(grain.shape(), |x, y, _| if x < 8 { 0.2 } else { 0.8 } + 0.04 * grain.pixel(x, y)[0]);
    let jump = |image: &Raster<f32>| mean((0..8).map(|y| image.pixel(8, y)[0] - image.pixel(7, y)[0]));
    let roughness = |image: &Raster<f32>| {
        mean((0..16 * 7).map(|at| (image.pixel(at % 16, at / 16 + 1)[0] - image.pixel(at % 16, at / 16)[0]).abs()))
    };
    for diffusivity in [Diffusivity::Huber, Diffusivity::Exp, Diffusivity::Linear] {
        for &variant in variants(engine) {
            let model = model(diffusivity, 0.01);
            let result = run(engine, variant, &image, model, &steps(16, model));
            assert!(roughness(&result) < roughness(&image) / 4.0, "{model:?}, {variant:?}");
            // Huber's flux is at most 1, so each side of the edge moves at most τ·N = 0.032 of the 0.6.
            assert_eq!(jump(&result) > 0.6 - 2.0 * 0.032, !model.is_linear(), "{model:?}, {variant:?}");
        }
    }
}

fn an_edge_in_one_channel_holds_back_the_others(engine: &Engine) {
    let model = model(Diffusivity::Huber, 0.01);
    for &variant in variants(engine) {
        let image = picture([2, 1, 2], |x, _, channel| x as f32 * [0.03, 0.04][channel]);
        // The gradient's norm is 0.05, so the fluxes are 3/5 and 4/5, and τ is 0.002.
        let expected = Raster::new(2, 1, 2, vec![0.0012, 0.0016, 0.0288, 0.0384]).unwrap();
        let check =
            Check::compare(&run(engine, variant, &image, model, &steps(1, model)), &expected, 0.04 * STEP_ERROR);
        assert!(check.passed(), "{variant:?}: {check}");
    }
}

#[test]
fn a_schedule_reaches_its_time_in_no_more_steps_than_plain_ones() {
    for model in [Diffusivity::Linear, Diffusivity::Huber].map(|diffusivity| model(diffusivity, 0.01)) {
        for time in [0.0, 1e-9, 0.003, 0.2, 1.0, 7.0, 50.0, 1e4, 1e8] {
            let schedule = Schedule::time(time, &model).unwrap();
            assert!((schedule.total_time() - time).abs() <= 1e-12 * time, "{model:?}, {time}");
            assert!(schedule.len() as f64 <= (time / model.default_tau()).ceil(), "{model:?}, {time}");
            let parts: Vec<_> = schedule.parts(7).collect();
            assert_eq!((parts.len(), parts.iter().map(Schedule::len).sum()), (7, schedule.len()));
        }
    }
}

/// Each of 16 box filters has an excess kurtosis of −1.2, which lowers the peak by about 2.4%.
#[test]
fn fast_linear_diffusion_approaches_the_gaussian() {
    let schedule = Schedule::time(200.0, &model(Diffusivity::Linear, 0.01)).unwrap();
    assert!(schedule.len() < 1000 / 4);
    let distance = distance_from_gaussian(&Engine::Cpu, Variant::Tuned, &schedule);
    assert!(distance < 0.04, "{distance}");
}

/// In their natural order the steps of this cycle would amplify rounding errors beyond the image's own values.
#[test]
fn the_longest_cycle_stays_accurate_in_f32() {
    let (image, model) = (noise([40, 30, 1]), model(Diffusivity::Linear, 0.01));
    let schedule = Schedule::time(1e6, &model).unwrap();
    let cycle = schedule.parts(schedule.cycles() as u32).next().unwrap();
    let result = run(&Engine::Cpu, Variant::Tuned, &image, model, &cycle);
    let check = diffuse::check(&result, &image, model, &cycle, warplab::Progress::NONE).unwrap();
    // Half a level of a 12-bit image.
    assert!(check.passed() && check.error < 0.5 / 4096.0, "{check}");
}

/// The difference is less than one level of an 8-bit image, as a root mean square.
#[test]
fn fast_huber_diffusion_stays_close_to_plain_stepping() {
    let (image, model) = (example_part(), model(Diffusivity::Huber, 0.01));
    let plain = steps(1000, model);
    let fast = Schedule::time(plain.total_time(), &model).unwrap();
    assert!(fast.len() < plain.len() / 2);
    let [plain, fast] = [plain, fast].map(|schedule| run(&Engine::Cpu, Variant::Tuned, &image, model, &schedule));
    let difference = mean(plain.samples().iter().zip(fast.samples()).map(|(a, b)| (a - b).powi(2))).sqrt();
    assert!(difference < 1.0 / 255.0, "{difference}");
}
