//! The checks in the cases that no lesson shows.

use gpu_std::{Slice, SliceMut, kernel, shared_array, thread, warp};
use warplab::device::{Buffer, Device, FaultKind, Shape};

use super::fault;
use crate::support::limited;

#[test]
fn a_kernels_panic_is_a_fault_with_its_line_and_thread() {
    const LINE: u32 = line!() + 4;
    #[kernel]
    fn dislike(number: u32) {
        thread::sync_threads();
        assert!(thread::thread_idx_x() != number, "not {number}");
        thread::sync_threads();
    }
    let device = Device::simulator();
    let fault = fault(device.launch(Shape::new([1], [64]), dislike(40)));
    assert_eq!((fault.kind, &*fault.what, fault.witnesses[0].line), (FaultKind::Panic, "not 40", LINE));
    assert_eq!(fault.witnesses[0].deed, "thread (40, 0, 0) of block (0, 0, 0) panics");
    device.launch(Shape::new([1], [64]), dislike(64)).unwrap();
}

#[kernel]
fn fill_by_row(output: SliceMut<u32>) {
    output.store(thread::block_idx_y() as usize % output.len(), 7);
}

#[test]
fn downloading_unwritten_memory_names_the_first_such_byte() {
    let device = Device::simulator();
    let mut output = Buffer::<u32>::uninitialized(&device, 5).unwrap();
    device.launch(Shape::new([1, 3], [1]), fill_by_row(&mut output)).unwrap();
    let (fault, line) = (fault(output.to_vec()), line!());
    assert_eq!(fault.what, "nothing has written byte 12 of a buffer of 20 bytes");
    assert_eq!((fault.kind, fault.witnesses[0].line), (FaultKind::Uninitialised, line));
    output.download(&mut [0; 3]).unwrap();
}

#[test]
fn the_parts_of_a_split_launch_race_but_two_launches_do_not() {
    let device = limited(|limits| limits.grid = [4, 2, 4]);
    let mut output = Buffer::<u32>::uninitialized(&device, 4).unwrap();
    for _ in 0..2 {
        device.launch(Shape::new([1, 4], [1]), fill_by_row(&mut output)).unwrap();
    }
    let fault = fault(device.launch(Shape::new([1, 5], [1]), fill_by_row(&mut output)));
    let deeds = [0, 4].map(|row| format!("thread (0, 0, 0) of block (0, {row}, 0) writes it"));
    assert!(fault.witnesses.iter().map(|witness| &witness.deed).eq(&deeds), "{fault}");
}

#[test]
fn shared_memory_starts_unwritten_in_each_block() {
    #[kernel]
    fn inherit() {
        let tile = shared_array![u32; 1];
        if thread::block_idx_x() == 0 {
            tile.store(0, 1);
        }
        tile.load(0);
    }
    let fault = fault(Device::simulator().launch(Shape::new([2], [1]), inherit()));
    assert_eq!(fault.kind, FaultKind::Uninitialised);
    assert_eq!(fault.witnesses[0].deed, "thread (0, 0, 0) of block (1, 0, 0) reads it");
}

#[test]
fn static_and_dynamic_shared_memory_count_together_with_their_padding() {
    #[kernel]
    fn declare() {
        shared_array![u8; 1].store(0, 0);
    }
    let launch = |bytes| Device::simulator().launch(Shape::new([1], [1]).with_shared_bytes(bytes), declare());
    launch((64 << 10) - 16).unwrap();
    assert_eq!(fault(launch((64 << 10) - 15)).kind, FaultKind::BadLaunch);
}

#[test]
fn a_partial_warp_can_shuffle_only_among_the_lanes_that_it_has() {
    #[kernel]
    fn ask(lane: u32) {
        assert_eq!(warp::shuffle_idx(warp::lane_id(), lane), lane);
    }
    let launch = |lane| Device::simulator().launch(Shape::new([1], [40]), ask(lane));
    launch(7).unwrap();
    let fault = fault(launch(8));
    assert!(fault.kind == FaultKind::DivergentWarp && fault.what.ends_with("there is no lane 8"), "{fault}");
}

#[test]
fn barriers_in_two_branches_do_not_meet() {
    #[kernel]
    fn part(input: Slice<u32>) {
        if thread::thread_idx_x() < 32 {
            input.load(0);
            thread::sync_threads();
        } else {
            thread::sync_threads();
            input.load(0);
        }
    }
    let device = Device::simulator();
    let fault = fault(device.launch(Shape::new([1], [33]), part(&Buffer::<u32>::zeroed(&device, 1).unwrap())));
    assert_eq!((fault.kind, fault.witnesses[1].line - fault.witnesses[0].line), (FaultKind::DivergentBarrier, 2));
    assert!(fault.witnesses[0].deed.starts_with("32 wait here") && fault.witnesses[1].deed.starts_with("1 waits here"));
}
