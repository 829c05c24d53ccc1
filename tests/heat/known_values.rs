//! Results that are known from elsewhere: a 3×3 grid, and the inputs of Chalmers' course TMA881.

use std::fs;

use warplab::heat::{Initial, Simulation, Spot};
use warplab::{Engine, Progress, Real, Variant};
use warplab_app::heat::init;

use crate::support::command::Folder;
use crate::support::{self, variants};

test_on!([sim, cpu, gpu]: the_small_grid_gives_the_known_averages);

/// `value` in the form of `text`, and with as many digits.
fn rounded_like(value: f64, text: &str) -> String {
    let decimals = text.split(['.', 'e']).nth(1).unwrap().len();
    if text.contains('e') { format!("{value:.decimals$e}") } else { format!("{value:.decimals$}") }
}

/// In f64 each average must round to the digits given; in f32 it must be within `f32_share` of them.
fn assert_averages(engine: &Engine, initial: &Initial, (steps, c): (u64, f64), expected: [&str; 2], f32_share: f64) {
    fn averages<T: Real>(engine: &Engine, variant: Variant, initial: &Initial, steps: u64, c: f64) -> [f64; 2] {
        let mut simulation = Simulation::<T>::new(engine, variant, initial, c).unwrap();
        simulation.advance(steps, Progress::NONE).unwrap();
        let summary = simulation.summary().unwrap();
        [summary.average, summary.average_absolute_difference]
    }
    for &variant in variants(engine) {
        let double = averages::<f64>(engine, variant, initial, steps, c);
        let single = averages::<f32>(engine, variant, initial, steps, c);
        for ((double, single), text) in double.into_iter().zip(single).zip(expected) {
            assert_eq!(rounded_like(double, text), text, "{variant:?}");
            let expected: f64 = text.parse().unwrap();
            assert!((single - expected).abs() <= f32_share * expected, "{variant:?}: {single} for {text} in f32");
        }
    }
}

fn the_small_grid_gives_the_known_averages(engine: &Engine) {
    let initial = Initial::Sparse { width: 3, height: 3, spots: vec![Spot { x: 1, y: 1, value: 1e6 }] };
    assert_averages(engine, &initial, (2, 1.0 / 30.0), ["111080.2469", "183031.5501"], 1e-6);
    assert_averages(engine, &initial, (2, 0.03333), ["111080.2531", "183032.9685"], 1e-6);
    assert_averages(engine, &initial, (7, 1.0 / 30.0), ["110498.3596", "151816.9733"], 1e-6);
    assert_averages(engine, &initial, (20, 0.02), ["109242.0191", "127031.9504"], 1e-6);
}

/// A file, the steps and the constant, and the two averages.
type Course = (&'static str, (u64, f64), [&'static str; 2]);

const SMALL: Course = ("init_100_100", (100_000, 0.01), ["1.916882658e16", "1.118676791e16"]);
const LONG: Course = ("init_100000_100", (200, 0.6), ["4.355543449e10", "7.595493428e10"]);
const LARGE: Course = ("init_10000_10000", (1000, 0.02), ["509.73856", "1014.0598"]);

/// With no option but the device, `diffusion` prints averages that round to the digits given.
fn assert_printed_by_default(device: &str, (file, (steps, c), expected): Course) {
    let folder = Folder::with("init", fs::read(support::data("heat").join(file)).unwrap());
    let text = folder.run(&format!("diffusion -n{steps} -d{c} --device {device}")).succeeds().text();
    let printed = text.lines().map(|line| line.rsplit(' ').next().unwrap().parse().unwrap());
    let rounded: Vec<_> = printed.zip(expected).map(|(value, text)| rounded_like(value, text)).collect();
    assert_eq!(rounded, expected, "{file}");
}

#[test]
#[ignore = "needs WARPLAB_TEST_DATA"]
fn data_the_small_course_file_gives_its_f64_averages_by_default_on_the_cpu() {
    assert_printed_by_default("cpu", SMALL);
}

#[test]
#[ignore = "needs WARPLAB_TEST_DATA"]
fn data_the_large_course_files_give_their_f64_averages_by_default_on_the_cpu() {
    [LONG, LARGE].into_iter().for_each(|course| assert_printed_by_default("cpu", course));
}

#[test]
#[ignore = "needs WARPLAB_TEST_DATA and a GPU"]
fn data_course_files_give_their_f64_averages_by_default_on_the_gpu() {
    [SMALL, LONG, LARGE].into_iter().for_each(|course| assert_printed_by_default("gpu", course));
}

fn the_course_files_give_the_known_averages(engine: &Engine) {
    for (file, run, expected) in [SMALL, LONG, LARGE] {
        let initial = init::read(&support::data("heat").join(file), &|_| Ok(())).unwrap();
        assert_averages(engine, &initial, run, expected, 1e-3);
    }
}

#[test]
#[ignore = "needs WARPLAB_TEST_DATA"]
fn data_course_files_give_the_known_averages_on_the_cpu() {
    the_course_files_give_the_known_averages(&support::cpu());
}

#[test]
#[ignore = "needs WARPLAB_TEST_DATA and a GPU"]
fn data_course_files_give_the_known_averages_on_the_gpu() {
    the_course_files_give_the_known_averages(&support::gpu());
}
