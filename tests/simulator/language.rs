//! Plain Rust means the same on the simulator and on a GPU.

use std::ops::Rem;

use gpu_kernels::probes::language::*;
use gpu_kernels::probes::probe_atomic_add;
use gpu_std::Real;
use warplab::Engine;
use warplab::device::{Buffer, Device, Shape};

test_on!([sim, gpu]:
    each_expansion_and_each_instance_has_a_shared_array_of_its_own,
    fmod_is_the_hosts_exact_remainder,
    an_atomic_sum_loses_subnormals_in_global_memory_only,
);
test_on!([as_ptx, gpu]: casts_extremes_and_overflow_give_the_hosts_bits);

/// Every pair of some awkward numbers.
fn pairs() -> Vec<[f64; 2]> {
    let whole = [0.0, 1.0, 3.0, 33.0, 256.0, 2f64.powi(31), 2f64.powi(63), 1e30, f32::MAX.into(), f64::MAX];
    let others = [0.1, 0.7, 10.0, 1e-30, 3e-45, 1e-40, 1.5e-323, f64::MIN_POSITIVE, f64::INFINITY, f64::NAN];
    let values = || whole.into_iter().chain(others).flat_map(|value| [value, -value]);
    values().flat_map(|x| values().map(move |y| [x, y])).collect()
}

fn each_expansion_and_each_instance_has_a_shared_array_of_its_own(engine: &Engine) {
    let device = engine.device().unwrap();
    let mut output = Buffer::<u32>::uninitialized(device, ARRAYS).unwrap();
    device.launch(Shape::new([1], [1]), probe_array_identity(&mut output)).unwrap();
    // The last four come from two calls of one function.
    assert_eq!(output.to_vec().unwrap(), [0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 10, 11]);
}

#[test]
fn the_ptx_declares_as_many_shared_arrays_as_the_simulator() {
    let ptx = warplab::inspect::Catalog::new(warplab::PTX).find("probe_array_identity").unwrap().ptx();
    assert_eq!(ptx.lines().filter(|line| line.starts_with(".shared ")).count(), ARRAYS - 2);
}

fn fmod_is_the_hosts_exact_remainder(engine: &Engine) {
    fn check<T: Real + Rem<Output = T>>(device: &Device) {
        let pairs: Vec<_> = pairs().into_iter().map(|pair| pair.map(T::from_f64)).collect();
        let input = Buffer::from_slice(device, &pairs).unwrap();
        let mut output = Buffer::<T>::uninitialized(device, pairs.len()).unwrap();
        device.launch(Shape::new([pairs.len() as u32], [1]), probe_fmod::<T>(&input, &mut output)).unwrap();
        for ([x, y], found) in pairs.into_iter().zip(output.to_vec().unwrap()) {
            assert_eq!(format!("{found:?}"), format!("{:?}", x % y), "{x:?} % {y:?}");
        }
    }
    check::<f32>(engine.device().unwrap());
    check::<f64>(engine.device().unwrap());
}

fn an_atomic_sum_loses_subnormals_in_global_memory_only(engine: &Engine) {
    let (device, tiny) = (engine.device().unwrap(), 1e-40f32);
    let (input, mut totals) = (Buffer::from_slice(device, &[tiny]).unwrap(), Buffer::<f32>::zeroed(device, 2).unwrap());
    let mut old = Buffer::<[f32; 2]>::uninitialized(device, 1).unwrap();
    device.launch(Shape::new([1], [1]), probe_atomic_add::<f32>(&input, &mut totals, &mut old)).unwrap();
    assert_eq!(totals.to_vec().unwrap(), [0.0, tiny]);
}

fn casts_extremes_and_overflow_give_the_hosts_bits(engine: &Engine) {
    let (device, pairs) = (engine.device().unwrap(), pairs());
    let input = Buffer::from_slice(device, &pairs).unwrap();
    let mut output = Buffer::<[u64; CORNERS]>::uninitialized(device, pairs.len()).unwrap();
    device.launch(Shape::new([pairs.len() as u32], [1]), probe_corners(&input, &mut output)).unwrap();
    for (pair, found) in pairs.into_iter().zip(output.to_vec().unwrap()) {
        assert_eq!(found, corners(pair), "{pair:?}");
    }
}
