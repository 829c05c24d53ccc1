//! What a kernel can take besides plain data and views, and the signatures in the PTX.

use gpu_kernels::probes::arguments::*;
use warplab::Engine;
use warplab::device::{Buffer, Device, FaultKind, Result, Shape};

test_on!([sim, gpu]: a_bool_arrives, arguments_of_every_alignment_arrive);
test_on!([as_ptx, gpu]: references_and_pointers_arrive);

fn a_bool_arrives(engine: &Engine) {
    let device = engine.device().unwrap();
    let mut output = Buffer::<u32>::zeroed(device, 1).unwrap();
    for (first, second, sum) in [(true, false, 11), (false, true, 110)] {
        device.launch(Shape::new([1], [1]), probe_bools(first, 10, second, &mut output)).unwrap();
        assert_eq!(output.to_vec().unwrap(), [sum]);
    }
}

fn arguments_of_every_alignment_arrive(engine: &Engine) {
    let device = engine.device().unwrap();
    let mut grid = warplab::device::GridBuffer::<u32>::uninitialized(device, 2, 2).unwrap();
    grid.upload(0, &[0, 0, 0, 9]).unwrap();
    let mut output = Buffer::<f64>::zeroed(device, 11).unwrap();
    let quad = gpu_std::Quad([2.0, 3.0, 4.0, 5.0]);
    let call = gpu_kernels::probes::nested::probe_echo::<f32>(1, quad, [6, 7, 8], &grid, 10, 11.0, &mut output);
    device.launch(Shape::new([1], [1]).with_shared_bytes(size_of::<f32>()), call).unwrap();
    assert_eq!(output.to_vec().unwrap(), Vec::from_iter((1..=11).map(f64::from)));
}

fn scaled_sum(device: &Device) -> Result<Vec<f32>> {
    let (a, b) = (Buffer::from_slice(device, &[1.0f32, 2.0, 3.0])?, Buffer::from_slice(device, &[4.0f32, 5.0, 6.0])?);
    let (scale, mut c) = (Buffer::from_slice(device, &[10.0f32])?, Buffer::<f32>::uninitialized(device, 3)?);
    // SAFETY: the three arrays are of one length, and there is a scale.
    device.launch(Shape::new([1], [32]), unsafe { probe_pointers(&a, &b, &scale, &mut c) })?;
    c.to_vec()
}

fn references_and_pointers_arrive(engine: &Engine) {
    assert_eq!(scaled_sum(engine.device().unwrap()).unwrap(), [41.0, 52.0, 63.0]);
}

#[test]
fn the_simulator_sends_a_kernel_with_pointers_to_ptx() {
    let fault = super::fault(scaled_sum(&Device::simulator()));
    assert!(fault.kind == FaultKind::BadLaunch && fault.to_string().contains("--device ptx"), "{fault}");
}

#[test]
fn the_ptx_has_each_signature_and_the_parameters_that_cust_passes() {
    let modules: Vec<_> = warplab::PTX.iter().map(|module| gpu_ptx::Module::parse(module.ptx)).collect();
    assert!(modules.iter().flat_map(|module| module.entries()).all(|entry| entry.signature().is_some()));
    for (kernel, signature, sizes) in [
        ("probe_pointers", "a: &[f32], b: *const f32, scale: &f32, c: *mut f32", &[8, 8, 8, 8, 8][..]),
        ("probe_bools", "first: bool, between: u16, second: bool, output: SliceMut<u32>", &[1, 2, 1, 8, 8]),
        ("probe_fmod_f64", "pairs: Slice<[f64; 2]>, output: SliceMut<f64>", &[8, 8, 8, 8]),
    ] {
        let entry = modules.iter().find_map(|module| module.entry(kernel)).unwrap();
        let arguments: Vec<_> = entry.signature().unwrap().iter().map(ToString::to_string).collect();
        assert_eq!((&*arguments.join(", "), &*entry.parameter_sizes()), (signature, sizes));
    }
}
