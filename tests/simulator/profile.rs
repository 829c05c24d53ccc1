//! The profiler's counts for one warp, against counts made by hand.

use bytemuck::Pod;
use gpu_std::{Quad, Slice, kernel, shared, thread};
use warplab::device::{Buffer, Device, Operation, Shape};

const LEN: usize = 1024;

/// Each lane loads element `first + lane·stride`, if there is one, from global and from shared memory.
#[kernel(instances(<u8>, <f32>, <f64>, <Quad<f32>>, <Quad<f64>>, <[f32; 3]>))]
fn gather<T: Pod>(input: Slice<T>, first: usize, stride: usize) {
    let (index, tile) = (first + thread::index_1d() * stride, shared::dynamic().take::<T>(LEN));
    (thread::index_1d()..LEN).step_by(32).for_each(|i| tile.store(i, T::zeroed()));
    thread::sync_threads();
    input.load_or(index, T::zeroed());
    tile.load_or(index, T::zeroed());
}

/// Requests, lanes, cost and ideal cost of `operation` in what `work` launches.
fn count(operation: Operation, work: impl FnOnce(&Device)) -> [u64; 4] {
    let device = Device::simulator();
    device.start_profile();
    work(&device);
    let lines: Vec<_> = device.take_profile().unwrap().lines.into_iter().filter(|l| l.operation == operation).collect();
    let [line] = &lines[..] else { panic!("{lines:?}") };
    [line.requests, line.lanes, line.cost, line.ideal_cost]
}

fn loads<T: Pod>(operation: Operation, first: usize, stride: usize) -> [u64; 4] {
    count(operation, |device| {
        let shape = Shape::new([1], [32]).with_shared_bytes(LEN * size_of::<T>());
        device.launch(shape, gather::<T>(&Buffer::<T>::zeroed(device, LEN).unwrap(), first, stride)).unwrap();
    })
}

#[test]
fn sectors_equal_a_hand_count() {
    const GLOBAL: Operation = Operation::GlobalLoad;
    assert_eq!(loads::<f32>(GLOBAL, 0, 1), [1, 32, 4, 4], "coalesced");
    assert_eq!(loads::<f32>(GLOBAL, 1, 1), [1, 32, 5, 4], "offset");
    assert_eq!(loads::<f32>(GLOBAL, 0, 2), [1, 32, 8, 4], "every other");
    assert_eq!(loads::<f32>(GLOBAL, 0, 32), [1, 32, 32, 4], "a sector each");
    assert_eq!(loads::<f32>(GLOBAL, 5, 0), [1, 32, 1, 1], "broadcast");
    assert_eq!(loads::<f32>(GLOBAL, LEN - 8, 1), [1, 8, 1, 1], "24 lanes idle");
    assert_eq!(loads::<u8>(GLOBAL, 0, 1), [1, 32, 1, 1], "bytes");
    assert_eq!(loads::<Quad<f32>>(GLOBAL, 0, 1), [1, 32, 16, 16], "vectors");
    assert_eq!(loads::<Quad<f64>>(GLOBAL, 0, 1), [2, 64, 2 * 32, 2 * 16], "two loads of half a sector each");
    assert_eq!(loads::<[f32; 3]>(GLOBAL, 0, 1), [3, 96, 3 * 12, 3 * 4], "three loads, each over 384 bytes");
}

#[test]
fn wavefronts_equal_a_hand_count() {
    const SHARED: Operation = Operation::SharedLoad;
    assert_eq!(loads::<f32>(SHARED, 3, 1), [1, 32, 1, 1], "a bank each");
    assert_eq!(loads::<f32>(SHARED, 3, 0), [1, 32, 1, 1], "broadcast");
    assert_eq!(loads::<f32>(SHARED, 0, 2), [1, 32, 2, 1], "2-way");
    assert_eq!(loads::<f32>(SHARED, 0, 32), [1, 32, 32, 1], "32-way");
    assert_eq!(loads::<f32>(SHARED, 0, 33), [1, 32, 1, 1], "padded");
    assert_eq!(loads::<u8>(SHARED, 0, 1), [1, 32, 1, 1], "four lanes to a word");
    assert_eq!(loads::<f64>(SHARED, 0, 1), [1, 32, 2, 2], "half a warp at a time");
    assert_eq!(loads::<f64>(SHARED, 0, 2), [1, 32, 4, 2], "2-way in each half");
    assert_eq!(loads::<Quad<f32>>(SHARED, 0, 1), [1, 32, 4, 4], "a quarter at a time");
    assert_eq!(loads::<Quad<f64>>(SHARED, 0, 1), [2, 64, 2 * 8, 2 * 4], "two loads, 2-way in each quarter");
    assert_eq!(loads::<[f32; 3]>(SHARED, 0, 1), [3, 96, 3, 3], "three loads with an odd stride");
}

#[test]
fn atomics_on_one_shared_word_are_serialised() {
    #[kernel]
    fn pile_up() {
        let words = gpu_std::shared_array![u32; 32];
        words.store(thread::index_1d(), 0);
        thread::sync_threads();
        words.atomic_max(thread::index_1d() / 8, 5);
    }
    let counts = count(Operation::SharedAtomic, |device| device.launch(Shape::new([1], [32]), pile_up()).unwrap());
    assert_eq!(counts, [1, 32, 8, 1]);
}

#[kernel]
fn triangle(failing: u32) {
    (0..=thread::thread_idx_x()).for_each(|_| thread::count_lanes());
    assert!(thread::thread_idx_x() != failing);
}

#[test]
fn a_warp_loops_for_as_long_as_its_busiest_lane() {
    let counts = count(Operation::Mark, |device| device.launch(Shape::new([1], [32]), triangle(32)).unwrap());
    assert_eq!(counts, [32, 32 * 33 / 2, 0, 0]);
}

#[test]
fn a_launch_that_stopped_leaves_no_request_to_the_next() {
    let counts = count(Operation::Mark, |device| {
        device.launch(Shape::new([1], [2]), triangle(0)).unwrap_err();
        device.launch(Shape::new([1], [2]), triangle(32)).unwrap();
    });
    assert_eq!(counts, [1 + 2, 1 + 3, 0, 0]);
}
