//! Mistakes with the heap and with child grids are reported at their lines, which comments such as `(malloc)` mark.

use gpu_kernels::probes::nested::probe_malloc;
use gpu_std::heap::{self, Allocation};
use gpu_std::sys::Address;
use gpu_std::{SliceMut, kernel, nested, thread};
use warplab::device::{Buffer, Device, Fault, FaultKind, Result, Shape};

use super::fault;

const ONE: Shape = Shape { grid: [1; 3], block: [1; 3], shared_bytes: 0 };

/// Runs `$kernel` with a buffer of one uninitialised number, and any further arguments.
macro_rules! run {
    ($shape:expr, $kernel:ident $(, $argument:expr)*) => {{
        let device = Device::simulator();
        let mut buffer = Buffer::<u32>::uninitialized(&device, 1).unwrap();
        device.launch($shape, $kernel(&mut buffer $(, $argument)*))
    }};
}

/// The fault, which must be of `kind` and have as witnesses the lines of this file with the `marks`.
#[track_caller]
fn reports(outcome: Result<()>, kind: FaultKind, marks: &[&str]) -> Fault {
    super::marked_fault(include_str!("nested_faults.rs"), outcome, kind, marks)
}

fn allocate() -> Allocation<u32> {
    heap::malloc(4).unwrap() // (malloc)
}

#[track_caller]
fn free(memory: Allocation<u32>) {
    // SAFETY: these kernels run only on the simulator, which stops at a misuse.
    unsafe { memory.free() }
}

fn view(memory: Allocation<u32>) -> SliceMut<u32> {
    // SAFETY: as in `free`.
    unsafe { memory.view() }
}

#[kernel]
fn write(place: SliceMut<u32>) {
    place.store(0, 1); // (child writes)
}

#[kernel]
fn read(place: SliceMut<u32>) {
    place.load(0); // (child reads)
}

#[test]
fn memory_whose_address_is_lost_is_a_leak() {
    #[kernel]
    fn forget(_buffer: SliceMut<u32>) {
        allocate();
    }
    let fault = reports(run!(Shape::new([3], [1]), forget), FaultKind::Leak, &["malloc"]);
    assert_eq!(fault.what, "48 bytes in 3 allocations can no longer be freed");
}

#[test]
fn memory_leaks_once_the_buffer_with_its_address_is_gone() {
    let device = Device::simulator();
    let mut lists = Buffer::uninitialized(&device, 1).unwrap();
    device.launch(ONE, probe_malloc(5, &mut lists)).unwrap();
    device.synchronize().unwrap();
    drop(lists);
    let fault = fault(device.synchronize());
    assert_eq!((fault.kind, fault.kernel), (FaultKind::Leak, Some("probe_malloc")));
    device.synchronize().unwrap();
}

#[test]
fn a_second_free_is_reported_with_the_first_even_if_the_memory_is_in_use_again() {
    #[kernel]
    fn twice(_buffer: SliceMut<u32>) {
        let memory = allocate();
        free(memory); // (first free)
        allocate();
        free(memory); // (second free)
    }
    reports(run!(ONE, twice), FaultKind::BadFree, &["malloc", "first free", "second free"]);
}

#[test]
fn a_parent_may_not_free_what_its_child_will_use() {
    #[kernel]
    fn hasty(_buffer: SliceMut<u32>) {
        let memory = allocate();
        nested::launch(ONE, write(view(memory))).unwrap();
        free(memory); // (hasty free)
    }
    reports(run!(ONE, hasty), FaultKind::UseAfterFree, &["malloc", "hasty free", "child writes"]);
}

#[test]
fn a_free_must_wait_for_the_other_threads() {
    #[kernel]
    fn share(_buffer: SliceMut<u32>, waits: u8) {
        let (i, shared) = (thread::index_1d(), gpu_std::shared_array![Allocation<u32>; 1]);
        if i == 0 {
            shared.store(0, allocate());
        }
        thread::sync_threads();
        view(shared.load(0)).store(i, 1); // (use)
        if waits == 1 {
            thread::sync_threads();
        }
        if i == 1 {
            free(shared.load(0)); // (unordered free)
        }
    }
    reports(run!(Shape::new([1], [2]), share, 0), FaultKind::UseAfterFree, &["use", "unordered free"]);
    run!(Shape::new([1], [2]), share, 1).unwrap();
}

#[test]
fn shared_and_local_memory_cannot_be_smuggled_to_a_child() {
    #[kernel]
    fn smuggle(_buffer: SliceMut<u32>, shared: u8) {
        let mut local = 0u32;
        let address =
            if shared == 1 { gpu_std::sys::static_shared::<u32, _>(|| ()) } else { Address(&raw mut local as u64) };
        // SAFETY: the simulator stops before the view is used.
        let view = unsafe { SliceMut::<u32>::from_raw_parts(address, 1) };
        nested::launch(ONE, write(view)).unwrap(); // (smuggle)
    }
    for (shared, space) in [(1, "shared"), (0, "local")] {
        assert!(reports(run!(ONE, smuggle, shared), FaultKind::PrivateMemory, &["smuggle"]).what.contains(space));
    }
}

#[test]
fn a_parent_that_reads_its_childs_result_is_too_early_whatever_was_there() {
    #[kernel]
    fn impatient(result: SliceMut<u32>, clears: u8) {
        if clears == 1 {
            result.store(0, 0);
        }
        nested::launch(ONE, write(result)).unwrap();
        thread::sync_threads();
        result.load(0); // (early read)
    }
    for clears in [0, 1] {
        let fault = reports(run!(ONE, impatient, clears), FaultKind::NestedRace, &["early read", "child writes"]);
        assert_eq!(fault.witnesses[0].deed, "thread (0, 0, 0) of block (0, 0, 0) in impatient reads it");
    }
}

#[test]
fn a_child_sees_another_threads_write_only_after_a_barrier() {
    #[kernel]
    fn prepare(input: SliceMut<u32>, waits: u8) {
        if thread::index_1d() == 0 {
            input.store(0, 1); // (input)
        }
        if waits == 1 {
            thread::sync_threads();
        }
        if thread::index_1d() == 1 {
            nested::launch(ONE, read(input)).unwrap();
        }
    }
    reports(run!(Shape::new([1], [2]), prepare, 0), FaultKind::NestedRace, &["input", "child reads"]);
    run!(Shape::new([1], [2]), prepare, 1).unwrap();
}

#[test]
fn children_take_turns_only_if_their_launches_are_ordered_in_one_block() {
    #[kernel]
    fn each(place: SliceMut<u32>, waits: u8) {
        for turn in 0..2 {
            if thread::thread_idx_x() == turn % thread::block_dim_x() {
                nested::launch(ONE, write(place)).unwrap();
            }
            if waits == 1 {
                thread::sync_threads();
            }
        }
    }
    run!(ONE, each, 0).unwrap();
    run!(Shape::new([1], [2]), each, 1).unwrap();
    reports(run!(Shape::new([1], [2]), each, 0), FaultKind::NestedRace, &["child writes"; 2]);
    reports(run!(Shape::new([2], [1]), each, 1), FaultKind::NestedRace, &["child writes"; 2]);
}

#[test]
fn a_childs_tail_launch_does_not_wait_for_the_rest_of_the_parent() {
    #[kernel]
    fn middle(place: SliceMut<u32>) {
        nested::tail_launch(ONE, read(place)).unwrap();
    }
    #[kernel]
    fn top(place: SliceMut<u32>) {
        nested::launch(ONE, middle(place)).unwrap();
        place.store(0, 1); // (late write)
    }
    reports(run!(ONE, top), FaultKind::NestedRace, &["late write", "child reads"]);
}

#[test]
fn a_long_chain_of_tail_launches_is_in_order_and_not_too_deep() {
    #[kernel]
    fn count_down(place: SliceMut<u32>, left: u32) {
        place.store(0, left);
        if left > 0 {
            nested::tail_launch(ONE, count_down(place, left - 1)).unwrap();
        }
    }
    run!(ONE, count_down, 5000).unwrap();
}

#[test]
fn a_childs_shape_is_checked() {
    #[kernel]
    fn oversized(place: SliceMut<u32>) {
        nested::launch(Shape::new([1], [1025]), write(place)).unwrap(); // (oversized)
    }
    reports(run!(ONE, oversized), FaultKind::BadLaunch, &["oversized"]);
}
