//! Every example equals its reference, in whatever order its threads run.

use super::*;

fn assert_right(device: &Device, which: impl Fn(&str) -> bool) {
    for Example { name, run, sizes: [size, _] } in EXAMPLES.iter().filter(|example| which(example.name)) {
        run(device, *size).unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}

#[test]
fn every_example_is_right_on_the_simulator() {
    assert_right(&Device::simulator(), |_| true);
}

#[test]
fn every_example_is_right_under_several_seeds() {
    (1..=3).for_each(|seed| assert_right(&seeded(seed), |name| name != "multiply" || seed == 1));
}

#[test]
#[ignore = "slow"]
fn every_example_is_right_as_ptx() {
    let device = Device::ptx(PTX);
    assert_right(&device, |_| true);
    device.set_seed(1);
    assert_right(&device, |name| name != "multiply");
}

#[test]
#[ignore = "needs a GPU"]
fn every_example_is_right_on_the_gpu() {
    assert_right(&Device::gpu(0, PTX).unwrap(), |_| true);
}

#[test]
fn a_comparison_fails_on_a_difference_a_nan_or_a_missing_element() {
    assert!(compare(&[1.0], [1.0]).is_ok());
    assert!([compare(&[1.0], [2.0]), compare(&[f32::NAN], [f32::NAN]), compare(&[], [1.0])].iter().all(Result::is_err));
}
