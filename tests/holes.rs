//! NaN and no-data values stay, and nothing flows into or out of them.

use warplab::diffuse::{self, Diffusivity, Model, Schedule};
use warplab::{Check, Engine, Progress, Raster, gaussian};

use crate::support::command::Folder;
use crate::support::images::{row, save, stored};
use crate::support::variants;

test_on!([sim, cpu, gpu]: diffusion_goes_around_holes, a_wall_of_holes_is_a_border, a_blur_goes_around_holes);

const DIFFUSIVITIES: [Diffusivity; 4] =
    [Diffusivity::Linear, Diffusivity::Huber, Diffusivity::Exp, Diffusivity::PeronaMalik];

/// Noise, of which a fifth is holes.
fn holed(channels: usize) -> Raster<f32> {
    let mut random = fastrand::Rng::with_seed(1);
    let samples = (0..35 * 9 * channels).map(|_| if random.u8(..5) == 0 { f32::NAN } else { random.f32() });
    Raster::new(35, 9, channels, samples.collect()).unwrap()
}

/// `result` has the holes of `input` and passes, but not once a hole is filled, or one is made, or a sample is off.
#[track_caller]
fn assert_checked(result: &Raster<f32>, input: &Raster<f32>, check: impl Fn(&Raster<f32>) -> Check) {
    assert_eq!(result.map(|sample| sample.is_nan()), input.map(|sample| sample.is_nan()));
    assert!(check(result).passed(), "{}", check(result));
    let first = |is_hole| input.samples().iter().position(|sample| sample.is_nan() == is_hole).unwrap();
    for (at, value) in
        [(first(true), 0.5), (first(false), f32::NAN), (first(false), result.samples()[first(false)] + 0.01)]
    {
        let mut wrong = result.clone();
        wrong.samples_mut()[at] = value;
        assert!(!check(&wrong).passed(), "{value} at {at}");
    }
}

fn diffusion_goes_around_holes(engine: &Engine) {
    let sum =
        |image: &Raster<f32>| image.samples().iter().filter(|it| !it.is_nan()).map(|&it| f64::from(it)).sum::<f64>();
    for (diffusivity, channels) in DIFFUSIVITIES.into_iter().zip([2, 3, 1, 5]) {
        let (image, model) = (holed(channels), Model::new(diffusivity, 0.5).unwrap());
        let schedule = Schedule::steps(3, model.default_tau()).unwrap();
        for &variant in variants(engine) {
            let result = diffuse::run(engine, variant, &image, model, &schedule, Progress::NONE).unwrap();
            assert!((sum(&result) / sum(&image) - 1.0).abs() < 1e-6, "{diffusivity:?}");
            assert_checked(&result, &image, |it| diffuse::check(it, &image, model, &schedule, Progress::NONE).unwrap());
        }
    }
}

fn a_wall_of_holes_is_a_border(engine: &Engine) {
    let model = Model::new(Diffusivity::Huber, 0.1).unwrap();
    let run = |samples: &[f32]| {
        let image = Raster::new(3, samples.len() / 3, 1, samples.to_vec()).unwrap();
        let schedule = Schedule::steps(5, model.default_tau()).unwrap();
        diffuse::run(engine, Default::default(), &image, model, &schedule, Progress::NONE).unwrap().into_samples()
    };
    let (above, below) = ([0.1, 0.5, 0.2, 0.9, 0.3, 0.4], [7.0, 9.0, 8.0]);
    let whole = run(&[&above[..], &[f32::NAN; 3], &below].concat());
    assert_eq!((&whole[..6], &whole[9..]), (&run(&above)[..], &run(&below)[..]));
}

fn a_blur_goes_around_holes(engine: &Engine) {
    for (channels, sigma) in [(1, 0.0), (1, 1.0), (2, 0.7), (3, 4.0)] {
        for &variant in variants(engine) {
            let image = holed(channels);
            let result = gaussian::run(engine, variant, &image, sigma, Progress::NONE).unwrap();
            assert_checked(&result, &image, |it| gaussian::check(it, &image, sigma, Progress::NONE).unwrap());
        }
    }
}

#[test]
fn the_commands_keep_holes_without_a_warning() {
    let folder = Folder::with("in.npy", row(&[1.0, f32::NAN, 1.0]));
    save(&folder, "in.tif", Raster::new(3, 1, 1, vec![1e9, f64::NAN, 1e9]).unwrap());
    folder.write("void.npy", row(&[f32::NAN; 3]));
    for command in ["gaussian --sigma 1", "diffuse", "diffuse --steps 3 --compare-gaussian"] {
        for (name, value) in [("in.npy", 1.0), ("in.tif", 1e9), ("void.npy", f64::NAN)] {
            let ran = folder.run(&format!("warplab {command} {name} -o out-{name} --device cpu --check -q")).succeeds();
            assert!(!ran.stderr.contains("warning") && !ran.text().contains("NaN"), "{}{}", ran.stderr, ran.text());
            let found = stored(&folder, &format!("out-{name}")).into_samples();
            assert_eq!(format!("{found:?}"), format!("{:?}", [value, f64::NAN, value]), "{command}");
        }
    }
}
