//! Atomics, locks, masks, early returns and on-chip memory give the same answers on the simulator and on a GPU.

use gpu_kernels::probes::together::*;
use gpu_std::{Atomic, AtomicInteger, Quad};
use warplab::Engine;
use warplab::device::{Buffer, Device, FaultKind, GridBuffer, Shape, VolumeBuffer};

use super::fault;

test_on!([sim, gpu]:
    atomics_return_the_old_value_and_order_floats_of_either_sign,
    bitwise_atomics_equal_the_operators,
    a_spin_lock_loses_no_update,
    masked_operations_see_only_their_lanes,
    nothing_waits_for_threads_that_have_returned,
    constants_are_zero_until_set_and_change_between_launches,
    a_block_can_have_all_the_shared_memory_that_the_device_reports,
    threads_know_their_place_in_three_dimensions,
);

const ONE: Shape = Shape { grid: [1; 3], block: [1; 3], shared_bytes: 0 };

fn atomics_return_the_old_value_and_order_floats_of_either_sign(engine: &Engine) {
    fn check<T: Atomic>(device: &Device, [a, b]: [T; 2], [least, greatest]: [T; 2]) {
        let (operands, mut output) = (Buffer::from_slice(device, &[a, b]).unwrap(), Buffer::zeroed(device, 2).unwrap());
        device.launch(ONE, probe_series::<T>(&operands, &mut output)).unwrap();
        let (found, expected): (Vec<[T; 7]>, _) = (output.to_vec().unwrap(), [[a, a, b, a, least, a, greatest]; 2]);
        assert_eq!(bytemuck::cast_slice::<_, u8>(&found), bytemuck::bytes_of(&expected), "{a:?} and {b:?}: {found:?}");
    }
    fn check_rising<T: Atomic>(device: &Device, values: &[T]) {
        for (low, high) in (0..values.len()).flat_map(|high| (0..high).map(move |low| (values[low], values[high]))) {
            check(device, [low, high], [low, high]);
            check(device, [high, low], [low, high]);
        }
    }
    let device = engine.device().unwrap();
    let floats = [f32::NEG_INFINITY, -2.0, -1e-40, -0.0, 0.0, 1e-40, 3.0, f32::INFINITY];
    check_rising(device, &floats);
    check_rising(device, &floats.map(f64::from));
    check_rising(device, &[-5i32, 1, 9]);
    check_rising(device, &[9, 1 << 32, 1u64 << 63]);
    check(device, [1.0, f32::NAN], [1.0; 2]);
    check(device, [-1.0, -f64::NAN], [-1.0; 2]);
}

fn bitwise_atomics_equal_the_operators(engine: &Engine) {
    fn check<T: AtomicInteger>(device: &Device, operands: [T; 2], expected: [T; 4]) {
        let (operands, mut output) =
            (Buffer::from_slice(device, &operands).unwrap(), Buffer::zeroed(device, 2).unwrap());
        device.launch(ONE, probe_bitwise::<T>(&operands, &mut output)).unwrap();
        assert_eq!(output.to_vec().unwrap(), [expected; 2]);
    }
    check(engine.device().unwrap(), [0b1010u32, 0b1100], [0b1000, 0b1110, 0b0110, u32::MAX - 1]);
    let (a, b) = (-0x1234_5678_9abc_i64, 0x0ff0_0ff0_0ff0);
    check(engine.device().unwrap(), [a, b], [a & b, a | b, a ^ b, a - b]);
}

fn a_spin_lock_loses_no_update(engine: &Engine) {
    let device = engine.device().unwrap();
    for seed in 0..3 {
        let mut cells = GridBuffer::<u32>::zeroed(device, 2, 2).unwrap();
        device.launch(Shape::new([5], [40]), probe_lock(&mut cells)).unwrap();
        assert_eq!(cells.to_vec().unwrap(), [0, 200, 0, 0]);
        device.set_seed(seed);
    }
}

fn masked_operations_see_only_their_lanes(engine: &Engine) {
    let (device, mut generator) = (engine.device().unwrap(), fastrand::Rng::with_seed(1));
    let values: Vec<u32> = (0..32).map(|_| generator.u32(..)).collect();
    let (input, mut output) = (Buffer::from_slice(device, &values).unwrap(), Buffer::zeroed(device, 32).unwrap());
    device.launch(Shape::new([1], [32]), probe_masks(&input, &mut output)).unwrap();
    let odd: Vec<usize> = (0..32).filter(|&lane| values[lane] % 2 == 1).collect();
    let lanes = |bits, wanted| odd.iter().filter(|&&lane| values[lane] & bits == wanted).map(|lane| 1 << lane).sum();
    let expected = values.iter().map(|value| match value % 2 {
        1 => [lanes(2, 2), lanes(6, value & 6), values[odd[0]], values[odd[odd.len() - 1]]],
        _ => [0; 4],
    });
    assert_eq!(output.to_vec().unwrap(), expected.collect::<Vec<[u32; 4]>>());
}

fn nothing_waits_for_threads_that_have_returned(engine: &Engine) {
    let device = engine.device().unwrap();
    let mut values = Buffer::from_slice(device, &Vec::from_iter(0..37u32)).unwrap();
    let mut ballots = Buffer::<u32>::zeroed(device, 37).unwrap();
    device.launch(Shape::new([1], [128]), probe_early_return(&mut values, &mut ballots)).unwrap();
    assert!(values.to_vec().unwrap().into_iter().eq((0..37).rev()));
    assert_eq!(ballots.to_vec().unwrap()[31..33], [u32::MAX, 0b11111]);
}

fn constants_are_zero_until_set_and_change_between_launches(engine: &Engine) {
    let device = engine.device().unwrap();
    let launch = || {
        let mut output = Buffer::<f32>::uninitialized(device, 5).unwrap();
        device.launch(Shape::new([1], [5]), probe_constants(&mut output)).unwrap();
        output
    };
    let unset = launch();
    device.set_constant(BYTES, &[1, 2, 3, 4, 255]);
    device.set_constant(QUADS, &[Quad([9.0, 9.0, 9.0, 0.5]); 4]);
    let set = launch();
    device.set_constant(BYTES, &[7]);
    let found = [unset, set, launch()].map(|output| output.to_vec().unwrap());
    assert_eq!(found, [[0.0; 5], [1.5, 2.5, 3.5, 4.5, 255.0], [7.5, 0.5, 0.5, 0.5, 0.0]]);
}

fn a_block_can_have_all_the_shared_memory_that_the_device_reports(engine: &Engine) {
    let device = engine.device().unwrap();
    let (most, mut output) = (device.info().limits.shared_bytes, Buffer::<u32>::zeroed(device, 1).unwrap());
    assert!(most >= 64 << 10);
    // The probe also has a static array of 4 KiB.
    let mut launch = |bytes: u32| {
        device.launch(ONE.with_shared_bytes(bytes as usize), probe_large_shared(bytes / 4, bytes, &mut output))?;
        output.to_vec()
    };
    for bytes in [46 << 10, most - 4096, 4] {
        assert_eq!(launch(bytes).unwrap(), [bytes]);
    }
    assert_eq!(fault(launch(most - 4092)).kind, FaultKind::BadLaunch);
}

fn threads_know_their_place_in_three_dimensions(engine: &Engine) {
    let device = engine.device().unwrap();
    let mut output = VolumeBuffer::<[u32; 4]>::uninitialized(device, [5, 3, 7]).unwrap();
    device.launch(Shape::cover([5, 3, 7], [4, 2, 2]), probe_volume(&mut output)).unwrap();
    let expected = (0..5 * 3 * 7)
        .map(|i| (i % 5, i / 5 % 3, i / 15))
        .map(|(x, y, z)| [x, y, z, 16 * (x / 4 + 2 * (y / 2) + 4 * (z / 2)) + x % 4 + 4 * (y % 2) + 8 * (z % 2)]);
    assert_eq!(output.to_vec().unwrap(), expected.collect::<Vec<_>>());
}
