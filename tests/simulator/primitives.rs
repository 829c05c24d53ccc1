//! Each primitive of `gpu-std` gives the same, right answer on the simulator and on a GPU.

use std::iter::Sum;

use bytemuck::Pod;
use gpu_kernels::probes::*;
use gpu_std::{Atomic, AtomicInteger, Quad, Scalar};
use warplab::Engine;
use warplab::device::{Buffer, Device, Shape};

test_on!([sim, gpu]:
    shuffles_read_the_lanes_that_they_name,
    votes_count_the_lanes_that_there_are,
    reductions_give_every_lane_its_warps_result_in_butterfly_order,
    an_append_gives_each_item_a_slot_and_keeps_a_warps_items_in_order,
    sync_warp_lets_lanes_swap_through_shared_memory,
    atomic_additions_lose_nothing_and_return_the_old_value,
    atomic_extremes_respect_sign_and_width,
    shared_arrays_of_every_width_hold_their_own_values,
    every_thread_knows_its_place_also_in_a_split_launch,
);

fn upload<T: Pod>(device: &Device, len: usize, value: impl Fn(usize) -> T) -> Buffer<T> {
    Buffer::from_slice(device, &(0..len).map(value).collect::<Vec<_>>()).unwrap()
}

fn shuffles_read_the_lanes_that_they_name(engine: &Engine) {
    fn check<T: Scalar>(device: &Device, value: fn(usize) -> T) {
        let input = upload(device, 64, value);
        for operand in [0, 1, 5, 31, 34] {
            let mut output = Buffer::<[T; 4]>::uninitialized(device, 64).unwrap();
            device.launch(Shape::new([1], [64]), probe_shuffles::<T>(&input, operand as u32, &mut output)).unwrap();
            for (i, found) in output.to_vec().unwrap().into_iter().enumerate() {
                let (lane, by) = (i % 32, operand % 32);
                let (up, down) = (if lane >= by { i - by } else { i }, if lane + by < 32 { i + by } else { i });
                assert_eq!(found, [up, down, i ^ by, i - lane + by].map(value), "thread {i}, operand {operand}");
            }
        }
    }
    let device = engine.device().unwrap();
    check(device, |i| i as u32);
    check(device, |i| i as f32 / 3.0);
    check(device, |i| -0x1_0000_0001 * i as i64);
    check(device, |i| i as f64 / 3.0);
}

fn votes_count_the_lanes_that_there_are(engine: &Engine) {
    // Warps that vote no, yes and both, and one of 5 lanes that votes yes.
    let (device, ballots, len) = (engine.device().unwrap(), [0, u32::MAX, 0x8000_1234, 0b11111], 101);
    let votes = upload(device, len, |i| (ballots[i / 32] >> (i % 32) & 1) as u8);
    let mut output = Buffer::<[u32; 4]>::uninitialized(device, len).unwrap();
    device.launch(Shape::new([1], [len as u32]), probe_votes(&votes, &mut output)).unwrap();
    let expected = (0..len).map(|i| [i as u32 % 32, ballots[i / 32], [0, 1, 1, 1][i / 32], [0, 1, 0, 1][i / 32]]);
    assert_eq!(output.to_vec().unwrap(), expected.collect::<Vec<_>>());
}

fn reductions_give_every_lane_its_warps_result_in_butterfly_order(engine: &Engine) {
    fn fold_in_halves(values: &[f32]) -> f32 {
        let (low, high) = values.split_at(values.len() / 2);
        if low.is_empty() {
            high[0]
        } else {
            fold_in_halves(&low.iter().zip(high).map(|(a, b)| a + b).collect::<Vec<_>>())
        }
    }
    let (device, len, mut generator) = (engine.device().unwrap(), 256, fastrand::Rng::with_seed(1));
    let reals: Vec<f32> = (0..len).map(|_| generator.f32() - 0.5).map(|x| x * x * x).collect();
    let integers: Vec<i64> = (0..len).map(|_| generator.i64(..)).collect();
    assert!(reals.chunks(32).any(|warp| fold_in_halves(warp) != warp.iter().sum::<f32>()), "the order must matter");

    let inputs = (upload(device, len, |i| reals[i]), upload(device, len, |i| integers[i]));
    let (mut sums, mut ranges) = (upload(device, len, |_| [0f32; 3]), upload(device, len, |_| [0i64; 2]));
    device.launch(Shape::new([4], [64]), probe_reductions(&inputs.0, &inputs.1, &mut sums, &mut ranges)).unwrap();
    let (sums, ranges) = (sums.to_vec().unwrap(), ranges.to_vec().unwrap());
    for i in 0..len {
        let (reals, integers) = (&reals[i / 32 * 32..][..32], &integers[i / 32 * 32..][..32]);
        let squares: Vec<f32> = reals.iter().map(|x| x * x).collect();
        assert_eq!(sums[i], [reals, reals, &squares].map(fold_in_halves), "thread {i}");
        assert_eq!(ranges[i], [*integers.iter().min().unwrap(), *integers.iter().max().unwrap()], "thread {i}");
    }
}

fn an_append_gives_each_item_a_slot_and_keeps_a_warps_items_in_order(engine: &Engine) {
    // Warps with no item, with 32, with none in lane 0, and one of 5 lanes. The list has 7 items already.
    let (device, ballots, len) = (engine.device().unwrap(), [0, u32::MAX, 0x8000_1234, 0b10011], 101);
    let has_item = |i: usize| ballots[i / 32] >> (i % 32) & 1 == 1;
    let items: Vec<u32> = (0..len as u32).filter(|&i| has_item(i as usize)).collect();
    let votes = upload(device, len, |i| u8::from(has_item(i)));
    let (mut list, mut lengths) = (upload(device, 7 + items.len(), |_| u32::MAX), upload(device, 2, |_| 7u32));
    device.launch(Shape::new([1], [len as u32]), probe_warp_append(&votes, &mut list, &mut lengths)).unwrap();
    assert_eq!(lengths.to_vec().unwrap(), [7, 7 + items.len() as u32]);

    let list = list.to_vec().unwrap();
    let mut warps: Vec<&[u32]> = list[7..].chunk_by(|a, b| a / 32 == b / 32).collect();
    warps.sort();
    assert_eq!((&list[..7], warps.len(), warps.concat()), (&[u32::MAX; 7][..], 3, items));
}

fn sync_warp_lets_lanes_swap_through_shared_memory(engine: &Engine) {
    let device = engine.device().unwrap();
    let mut values = upload(device, BLOCK, |i| i as u32);
    device.launch(Shape::new([1], [BLOCK as u32]), probe_sync_warp(&mut values)).unwrap();
    assert_eq!(values.to_vec().unwrap(), (0..32).rev().chain((32..64).rev()).collect::<Vec<u32>>());
}

fn atomic_additions_lose_nothing_and_return_the_old_value(engine: &Engine) {
    fn check<T: Atomic + Sum>(device: &Device, step: T) {
        let times = |count: usize| std::iter::repeat_n(step, count).sum::<T>();
        let (input, mut totals) = (upload(device, BLOCK, |_| step), upload(device, 2, |_| step));
        let mut old = Buffer::<[T; 2]>::uninitialized(device, BLOCK).unwrap();
        device.launch(Shape::new([1], [BLOCK as u32]), probe_atomic_add::<T>(&input, &mut totals, &mut old)).unwrap();
        assert_eq!(totals.to_vec().unwrap(), [times(BLOCK + 1); 2]);
        // In whatever order the threads came, each running total was seen by one of them.
        let old = old.to_vec().unwrap();
        assert!((1..=BLOCK).all(|n| (0..2).all(|space| old.iter().any(|seen| seen[space] == times(n)))), "{old:?}");
    }
    let device = engine.device().unwrap();
    check(device, 0.25f32);
    check(device, 1.0 + 0.5f64.powi(40));
    check(device, -3i32);
    check(device, 3u32);
    check(device, 0x1_8000_0001u64);
}

fn atomic_extremes_respect_sign_and_width(engine: &Engine) {
    fn check<T: AtomicInteger>(device: &Device, [low, middle, high]: [T; 3]) {
        let input = upload(device, BLOCK, |i| [middle, high, middle, low, middle][i % 5]);
        let mut extremes = upload(device, 4, |_| middle);
        device.launch(Shape::new([1], [BLOCK as u32]), probe_atomic_extremes::<T>(&input, &mut extremes)).unwrap();
        assert_eq!(extremes.to_vec().unwrap(), [low, high, low, high]);
    }
    let device = engine.device().unwrap();
    check(device, [-5i32, 1, 9]);
    check(device, [1, 5, u32::MAX]);
    check(device, [9, 1 << 32, 1u64 << 63]);
}

fn shared_arrays_of_every_width_hold_their_own_values(engine: &Engine) {
    let device = engine.device().unwrap();
    let quad = |i: usize| Quad([0.0, 0.25, 0.5, 0.75].map(|part| i as f32 + part));
    // With 61 elements each later array needs padding before it: they start at 62, 184 and 672. With 33, at 34,
    // 104 and 368.
    for (len, dynamic_bytes) in [(BLOCK, 0), (61, 672 + 61 * 16), (33, 368 + 33 * 16)] {
        let (mut a, mut b) = (upload(device, len, |i| 255 - i as u8), upload(device, len, |i| 1000 * i as u16));
        let (mut c, mut d) = (upload(device, len, |i| i as f64 / 3.0), upload(device, len, quad));
        let call = match dynamic_bytes {
            0 => probe_static_shared(&mut a, &mut b, &mut c, &mut d),
            _ => probe_dynamic_shared(&mut a, &mut b, &mut c, &mut d),
        };
        device.launch(Shape::new([1], [len as u32]).with_shared_bytes(dynamic_bytes), call).unwrap();
        let (a, b, c, d) = (a.to_vec().unwrap(), b.to_vec().unwrap(), c.to_vec().unwrap(), d.to_vec().unwrap());
        for (i, from) in (0..len).rev().enumerate() {
            assert_eq!((a[i], b[i], c[i], d[i]), (255 - from as u8, 1000 * from as u16, from as f64 / 3.0, quad(from)));
        }
    }
}

fn every_thread_knows_its_place_also_in_a_split_launch(engine: &Engine) {
    let device = engine.device().unwrap();
    let places = |[width, height, depth]: [u32; 3]| {
        (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
    };
    // The small grid comes last, to show that the split leaves nothing behind.
    for (grid, block) in [([1, 65_540, 2], [1, 1, 1]), ([2, 3, 4], [5, 6, 7])] {
        let expected: Vec<_> = places(grid).flat_map(|b| places(block).map(move |t| [t, b, block, grid])).collect();
        let mut output = Buffer::<[[u32; 3]; 4]>::uninitialized(device, expected.len()).unwrap();
        device.launch(Shape::new(grid, block), probe_indices(&mut output)).unwrap();
        assert!(output.to_vec().unwrap() == expected, "{grid:?} blocks of {block:?}");
    }
}
