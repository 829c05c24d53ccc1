//! The strength that `warplab diffuse` takes from an image.

use warplab::diffuse::{self, Diffusivity, Schedule, Survey};
use warplab::{Engine, Raster, Variant};
use warplab_app::files::image::Image;
use warplab_app::files::npy::Samples;

use super::{model, run};
use crate::support::command::{Folder, Ran};
use crate::support::data;
use crate::support::images::{save, stored};

fn diffuse(folder: &Folder, arguments: &str) -> Ran {
    folder.run(&format!("warplab diffuse --device cpu {arguments}")).succeeds()
}

/// `image` with Gaussian noise, rounded and clipped to 8 bits.
fn noisy(image: &Raster<f64>, sigma: f64) -> Raster<f64> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut normal = || (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos();
    image.map(|value| (value + sigma * normal()).round().clamp(0.0, 255.0))
}

fn picture(side: usize, sample: impl Fn(usize, usize) -> f64) -> Raster<f64> {
    Raster::new(side, side, 1, (0..side * side).map(|at| sample(at % side, at / side)).collect()).unwrap()
}

/// A bright disc on a slope.
fn disc(side: usize) -> Raster<f64> {
    picture(side, |x, y| if x.pow(2) + y.pow(2) < side * side / 2 { 180.0 } else { (60 + x / 4) as f64 })
}

fn noise_of(image: &Raster<f64>) -> f64 {
    Survey::of(image.shape(), |pixel, _| image.samples()[pixel]).noise
}

fn psnr(image: &Raster<f64>, clean: &Raster<f64>) -> f64 {
    let squares: f64 = image.samples().iter().zip(clean.samples()).map(|(a, b)| (a - b).powi(2)).sum();
    10.0 * (255.0 * 255.0 * clean.samples().len() as f64 / squares).log10()
}

#[test]
fn the_noise_is_found_beside_flat_borders_clipped_regions_and_holes() {
    let plain = noisy(&disc(160), 8.0);
    let with = |value| picture(160, |x, y| if x < 100 || y < 20 { value } else { plain.pixel(x, y)[0] });
    let burnt = noisy(&picture(160, |x, _| if x < 100 { 262.0 } else { 100.0 }), 8.0);
    let sieve = picture(160, |x, y| if x % 3 == 0 && y % 3 == 0 { f64::NAN } else { plain.pixel(x, y)[0] });
    for (case, image) in [plain.clone(), with(0.0), with(128.0), with(f64::NAN), burnt, sieve].iter().enumerate() {
        assert!((noise_of(image) / 8.0 - 1.0).abs() < 0.15, "case {case}: {}", noise_of(image));
    }
}

#[test]
fn a_very_noisy_band_does_not_get_its_neighbour_blurred() {
    let clean = picture(96, |x, y| if (x / 6 + y / 6) % 2 == 0 { 60.0 } else { 190.0 });
    let (faint, loud) = (noisy(&clean, 4.0), noisy(&picture(96, |_, _| 128.0), 30.0).map(|value| 10.0 * value));
    let both = faint.samples().iter().zip(loud.samples()).flat_map(|(&a, &b)| [a, b]).collect();
    let folder = Folder::new();
    save(&folder, "in.npy", Raster::new(96, 96, 2, both).unwrap());
    diffuse(&folder, "in.npy -o out.npy");
    let result = stored(&folder, "out.npy");
    let [before, after] = [faint, picture(96, |x, y| result.pixel(x, y)[0])].map(|band| psnr(&band, &clean));
    assert!(after > before - 1.0, "{before} dB became {after}");
}

#[test]
fn values_whose_square_no_epsilon_can_hold_are_refused_with_a_way_out() {
    let folder = Folder::new();
    save(&folder, "in.npy", noisy(&disc(32), 8.0).map(|value| value * 1e-200));
    folder.run("warplab diffuse in.npy --diffusivity exp -o out.npy").exits(2).says("rescale them");
    diffuse(&folder, "in.npy -o out.npy");
}

#[test]
fn cells_on_a_dark_background_give_their_own_noise() {
    let cells = picture(160, |x, y| if (x % 40).pow(2) + (y % 40).pow(2) < 400 { 100.0 } else { 0.0 });
    assert_eq!(noise_of(&cells), 0.0);
    let (bright, dim) = (noisy(&cells, 10.0), noisy(&cells, 0.3));
    let image = picture(160, |x, y| if cells.pixel(x, y)[0] > 0.0 { &bright } else { &dim }.pixel(x, y)[0]);
    assert!((noise_of(&image) / 10.0 - 1.0).abs() < 0.2, "{}", noise_of(&image));
}

#[test]
fn noise_that_jpeg_has_smoothed_is_found() {
    let (image, mut file) = (noisy(&disc(160), 6.0).map(|&value| value as u8), Vec::new());
    let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut file, 75);
    encoder.encode(image.samples(), 160, 160, image::ExtendedColorType::L8).unwrap();
    let found = noise_of(&stored(&Folder::with("in.jpg", file), "in.jpg"));
    assert!((3.0..7.0).contains(&found), "{found}");
}

#[test]
fn stripes_an_edge_and_a_drawing_have_no_noise() {
    let stripes = picture(64, |x, _| [100.0, 150.0][x / 2 % 2]);
    let slanted = picture(64, |x, y| [100.0, 150.0][(x + y) / 2 % 2]);
    let low = Raster::new(16, 4, 1, (0..64).map(|at| [100.0, 110.0, 170.0, 150.0][at % 4]).collect()).unwrap();
    let rings = picture(64, |x, y| if (x * x + y * y).isqrt() % 12 < 2 { 0.0 } else { 255.0 });
    for image in
        [stripes, slanted, low, picture(64, |x, _| if x < 32 { 200.0 } else { 1200.0 }), rings, picture(1, |_, _| 5.0)]
    {
        assert_eq!(noise_of(&image), 0.0);
    }
}

#[test]
fn the_printed_options_repeat_the_run_and_strength_scales_them() {
    let (folder, clean) = (Folder::new(), disc(48));
    save(&folder, "in.npy", noisy(&clean, 10.0).map(|&value| value as f32));
    save(&folder, "tiny.npy", noisy(&clean, 10.0).map(|&value| value * 1e-40));
    let options = |arguments: &str| {
        let said = diffuse(&folder, &format!("{arguments} -o auto.npy")).stderr;
        said.split_once("so: ").unwrap().1.lines().next().unwrap().to_owned()
    };
    for name in ["huber", "exp", "perona-malik"] {
        for input in ["tiny.npy", "in.npy"] {
            let arguments = format!("{input} --diffusivity {name}");
            diffuse(&folder, &format!("{arguments} {} -o again.npy", options(&arguments)));
            assert!(folder.read("auto.npy") == folder.read("again.npy"), "{arguments}");
        }
        assert!(psnr(&stored(&folder, "auto.npy"), &clean) > 28.1 + 5.0, "{name}");
    }
    assert_eq!(options("in.npy --device sim"), options("in.npy"));
    let epsilon = |arguments| options(arguments).split(' ').nth(1).unwrap().parse::<f64>().unwrap();
    assert!((epsilon("in.npy --strength 2") / epsilon("in.npy") - 2.0).abs() < 0.002);
    assert!(options("in.npy --strength 0").ends_with("--steps 0"));
}

#[test]
fn no_result_depends_on_the_type_the_units_or_an_offset() {
    let (folder, levels) = (Folder::new(), noisy(&disc(40), 10.0));
    // The file's samples, its value of 0, its value of one level, and what it rounds to, in levels.
    let cases: [(Samples, f64, f64, f64); 10] = [
        (levels.map(|&value| 16 * value as u16).into(), 0.0, 16.0, 1.0 / 32.0),
        (levels.map(|&value| 100 * (value as i16 - 128)).into(), -12_800.0, 100.0, 0.005),
        (levels.map(|&value| (value / 255.0) as f32).into(), 0.0, 1.0 / 255.0, 0.0),
        (levels.map(|&value| (value * 1e-30) as f32).into(), 0.0, 1e-30, 0.0),
        (levels.map(|&value| (1e6 + value) as f32).into(), 1e6, 1.0, 1.0 / 32.0),
        (levels.map(|&value| 1e6 + value / 255.0).into(), 1e6, 1.0 / 255.0, 0.0),
        (levels.map(|&value| value * 1e100).into(), 0.0, 1e100, 0.0),
        (levels.map(|&value| 4_000_000_000 + value as u32).into(), 4e9, 1.0, 0.5),
        (levels.map(|&value| 1_000_000 * value as i32).into(), 0.0, 1e6, 0.0),
        (levels.map(|&value| -(1 << 50) + 8 * value as i64).into(), -(2_f64.powi(50)), 8.0, 1.0 / 16.0),
    ];
    save(&folder, "levels.npy", levels);
    for command in ["diffuse", "diffuse --steps 9", "diffuse --diffusivity exp -n2", "gaussian --sigma 1"] {
        let filtered = |input: &str| {
            folder.run(&format!("warplab {command} {input} -o out.npy --device cpu --check")).succeeds();
            stored(&folder, "out.npy")
        };
        let expected = filtered("levels.npy");
        assert!(psnr(&expected, &stored(&folder, "levels.npy")) < 45.0, "{command} does something");
        for (case, (samples, zero, level, rounding)) in cases.iter().enumerate() {
            save(&folder, "in.npy", samples.clone());
            let found = filtered("in.npy").map(|value| (value - zero) / level);
            // ε has four digits.
            let check = warplab::Check::compare(&found, &expected, rounding + 0.02);
            assert!(check.passed(), "{command}, case {case}: {check}");
            let kept = Image::read(folder.path("out.npy")).unwrap().samples;
            assert_eq!(std::mem::discriminant(&kept), std::mem::discriminant(samples));
        }
    }
}

#[test]
fn the_last_digits_of_64_bit_integers_are_blurred() {
    let (folder, row) = (Folder::new(), |rest: [u64; 3]| Raster::new(3, 1, 1, rest.map(|it| (1 << 63) + it).into()));
    save(&folder, "in.npy", row([1, 101, 1]).unwrap());
    diffuse(&folder, "in.npy --diffusivity linear --steps 1 -o out.npy");
    assert_eq!(Image::read(folder.path("out.npy")).unwrap().samples, row([21, 61, 21]).unwrap().into());
}

#[test]
fn one_hot_pixel_changes_nothing_far_from_it() {
    let (folder, mut image) = (Folder::new(), noisy(&disc(96), 10.0));
    save(&folder, "plain.npy", image.clone());
    image.samples_mut()[96 * 12 + 12] = 1e12;
    save(&folder, "hot.npy", image);
    for flags in ["", "--steps 20"] {
        let [plain, hot] = ["plain", "hot"].map(|name| {
            diffuse(&folder, &format!("{name}.npy {flags} -o out.npy"));
            stored(&folder, "out.npy").into_samples().split_off(96 * 40)
        });
        assert!(plain.iter().zip(hot).all(|(plain, hot)| (plain - hot).abs() < 0.5), "{flags}");
    }
}

#[test]
fn with_steps_epsilon_follows_the_range_of_all_but_8_bit_images() {
    let folder = Folder::with("dim.pgm", "P2 2 1 65535 0 4095\n");
    diffuse(&folder, "dim.pgm --steps 1").says("--epsilon 0.0006249");
    save(&folder, "wide.npy", Raster::new(2, 1, 1, vec![-100f32, 900.0]).unwrap());
    diffuse(&folder, "wide.npy --time 1").says("--epsilon 10.0");
    diffuse(&folder, "wide.npy --tau 1 --diffusivity exp").says("--epsilon 10000.0");
    folder.write("dim.pgm", "P2 2 1 255 0 15\n");
    diffuse(&folder, "dim.pgm --steps 1 -o out.npy");
    assert!((stored(&folder, "out.npy").samples()[0] - 0.2 * 0.01).abs() < 1e-9);
}

#[test]
fn time_takes_plain_steps_where_the_diffusivity_sharpens() {
    let image = diffuse::example();
    for model in [model(Diffusivity::Exp, 0.01), model(Diffusivity::PeronaMalik, 0.03)] {
        for count in [1, 7, 300, 1500, 1_000_000] {
            assert_eq!(Schedule::time(count as f64 * model.default_tau(), &model).unwrap().len(), count);
        }
        let plain = super::steps(200, model);
        let timed = Schedule::time(plain.total_time(), &model).unwrap();
        let part = Raster::new(image.width(), 4, 3, image.samples()[..image.width() * 12].to_vec()).unwrap();
        let [plain, timed] = [plain, timed].map(|schedule| run(&Engine::Cpu, Variant::Tuned, &part, model, &schedule));
        assert_eq!(plain, timed);
    }
}

#[test]
#[ignore = "needs WARPLAB_TEST_DATA"]
fn data_the_default_removes_noise_from_photos_and_spares_clean_ones() {
    // What scikit-image's `denoise_tv_chambolle` reaches by default at σ = 25, in dB. At 5 and 10 it gains less than
    // the least that is asked here.
    for (name, peer) in [("camera.png", 28.3), ("chelsea.png", 29.6), ("rocket.jpg", 28.9)] {
        let (folder, clean) = (Folder::new(), Image::read(data(&format!("images/{name}"))).unwrap());
        let clean = clean.samples.into_f64().unwrap();
        for (sigma, gain) in [(0.0, 0.0), (5.0, 2.0), (10.0, 4.0), (25.0, 7.0)] {
            let input = noisy(&clean, sigma);
            save(&folder, "in.npy", input.map(|&value| value as u8));
            diffuse(&folder, "in.npy -o out.npy");
            let least = if sigma == 0.0 { 44.0 } else { psnr(&input, &clean) + gain };
            let least = if sigma == 25.0 { least.max(peer - 0.3) } else { least };
            let found = psnr(&stored(&folder, "out.npy"), &clean);
            assert!(found > least, "{name} at σ = {sigma}: {found} dB, under {least}");
        }
    }
}
