//! The scan, the heap, launches from kernels and printing do the same on the simulator and on a GPU.

use std::env;
use std::process::Command;

use gpu_kernels::probes::nested::*;
use gpu_std::heap::Allocation;
use gpu_std::nested::Refusal;
use warplab::Engine;
use warplab::device::{Buffer, Device, FaultKind, GridBuffer, Reserve, Shape};

use super::fault;
use crate::support::command::Ran;

use crate::support::limited;

test_on!([sim, gpu]:
    a_scan_sums_the_lower_ranks_in_blocks_of_any_shape,
    children_work_on_the_heap_and_a_tail_launch_gathers_and_frees,
    a_child_receives_arguments_of_every_alignment,
    a_tail_launch_follows_all_children_and_their_own_launches,
    heap_memory_outlives_a_launch_and_too_much_is_none,
    a_split_grid_cannot_launch,
    a_kernel_prints_to_stdout,
);

const ONE: Shape = Shape { grid: [1; 3], block: [1; 3], shared_bytes: 0 };

fn a_scan_sums_the_lower_ranks_in_blocks_of_any_shape(engine: &Engine) {
    let device = engine.device().unwrap();
    for block in [[1, 1, 1], [7, 1, 1], [65, 1, 1], [16, 16, 1], [5, 3, 2], [1024, 1, 1]] {
        let threads = block.iter().product::<u32>() as usize;
        let values: Vec<u32> = (0..2 * threads as u32).map(|i| i * i % 11).collect();
        let input = Buffer::from_slice(device, &values).unwrap();
        let mut sums = Buffer::uninitialized(device, values.len()).unwrap();
        let shape = Shape::new([2], block).with_shared_bytes(shared_bytes(threads));
        device.launch(shape, probe_scan(&input, &mut sums)).unwrap();
        let of_block = |part: &[u32]| Vec::from_iter((0..threads).map(|i| [part[..i].iter().sum(), part.iter().sum()]));
        let expected: Vec<[u32; 2]> = values.chunks(threads).flat_map(of_block).collect();
        assert_eq!(sums.to_vec().unwrap(), expected, "{block:?}");
    }
}

/// Four blocks of 256 values, of which none, one, all and half are odd.
fn values() -> Vec<u32> {
    (0..1024).map(|i| 2 * i + [0, u32::from(i == 300), 1, i % 2][i as usize / 256]).collect()
}

/// The status of `probe_parent`, and its sums if that is 0.
fn run_parent(device: &Device) -> Result<Vec<u32>, u32> {
    let values = Buffer::from_slice(device, &values()).unwrap();
    let mut lists = Buffer::uninitialized(device, 4).unwrap();
    let (mut sums, mut status) = (Buffer::uninitialized(device, 4).unwrap(), Buffer::zeroed(device, 1).unwrap());
    let shape = Shape::new([4], [256]).with_shared_bytes(shared_bytes(256));
    device.launch(shape, probe_parent(&values, &mut lists, &mut sums, &mut status)).unwrap();
    match status.to_vec().unwrap()[0] {
        0 => Ok(sums.to_vec().unwrap()),
        code => Err(code),
    }
}

fn children_work_on_the_heap_and_a_tail_launch_gathers_and_frees(engine: &Engine) {
    let device = engine.device().unwrap();
    let sum = |block: &[u32]| block.iter().filter(|&value| value % 2 == 1).map(|value| 3 * value).sum();
    for _ in 0..3 {
        assert_eq!(run_parent(device), Ok(values().chunks(256).map(sum).collect()));
    }
    device.synchronize().unwrap();
}

fn simulator(heap_bytes: usize, pending_launches: usize) -> Device {
    limited(|limits| limits.reserve = Reserve { heap_bytes, pending_launches })
}

#[test]
fn a_full_heap_and_a_refused_launch_are_errors_that_the_kernel_sees() {
    // One tail launch and three children; lists of 1, 256 and 128 values.
    let (bytes, launches) = (16 + 1024 + 512, 4);
    let enough = simulator(bytes, launches);
    assert!(run_parent(&enough).is_ok() && run_parent(&enough).is_ok());
    assert_eq!(run_parent(&simulator(bytes - 1, launches)), Err(HEAP_FULL));
    assert_eq!(run_parent(&simulator(bytes, launches - 1)), Err(Refusal::TOO_MANY_PENDING.code()));
}

#[test]
fn a_reserve_grows_up_to_the_limit_and_never_shrinks() {
    let device = simulator(9 << 20, 3000);
    let reserve = |heap_bytes, pending_launches| device.reserve(Reserve { heap_bytes, pending_launches }).unwrap();
    assert_eq!(reserve(0, 2500), Reserve { heap_bytes: 8 << 20, pending_launches: 2500 });
    assert_eq!(reserve(1 << 30, 0), Reserve { heap_bytes: 9 << 20, pending_launches: 2500 });
}

fn a_child_receives_arguments_of_every_alignment(engine: &Engine) {
    let device = engine.device().unwrap();
    let grid = GridBuffer::from_slice(device, 3, 2, &[0u32, 0, 0, 0, 9, 0]).unwrap();
    let (mut output, mut status) = (Buffer::zeroed(device, 11).unwrap(), Buffer::zeroed(device, 1).unwrap());
    device.launch(ONE, probe_arguments(&grid, &mut output, &mut status)).unwrap();
    assert_eq!((status.to_vec().unwrap(), output.to_vec().unwrap()), (vec![0], (1..=11).map(f64::from).collect()));
}

/// The status of `probe_order`, and its log.
fn run_order(device: &Device, depth: u32) -> (u32, Vec<u32>) {
    let mut log = Buffer::zeroed(device, 1 + 3 * (depth as usize + 1)).unwrap();
    let mut status = Buffer::zeroed(device, 1).unwrap();
    device.launch(ONE, probe_order(depth, &mut log, &mut status)).unwrap();
    (status.to_vec().unwrap()[0], log.to_vec().unwrap().split_off(1))
}

fn a_tail_launch_follows_all_children_and_their_own_launches(engine: &Engine) {
    assert_eq!(run_order(engine.device().unwrap(), 2), (0, vec![6, 7, 3, 4, 0, 1, 2, 5, 8]));
}

#[test]
fn children_nest_24_deep() {
    assert_eq!([23, 24].map(|depth| run_order(&Device::simulator(), depth).0), [0, Refusal::TOO_DEEP.code()]);
}

fn heap_memory_outlives_a_launch_and_too_much_is_none(engine: &Engine) {
    let device = engine.device().unwrap();
    let mut lists = Buffer::<Allocation<u32>>::uninitialized(device, 1).unwrap();
    let mut sums = Buffer::uninitialized(device, 1).unwrap();
    for (len, sum) in [(100, 4950), (0, 0), (1 << 28, 0), (u64::MAX, 0)] {
        device.launch(ONE, probe_malloc(len, &mut lists)).unwrap();
        // SAFETY: the list has just been allocated.
        device.launch(ONE, unsafe { probe_tail(&lists, &mut sums) }).unwrap();
        assert_eq!(sums.to_vec().unwrap(), [sum], "{len}");
    }
}

fn a_split_grid_cannot_launch(engine: &Engine) {
    let device = engine.device().unwrap();
    let (mut log, mut status) = (Buffer::zeroed(device, 4).unwrap(), Buffer::zeroed(device, 1).unwrap());
    let fault = fault(device.launch(Shape::new([1, 65_536], [1]), probe_order(0, &mut log, &mut status)));
    assert!(fault.kind == FaultKind::BadLaunch && fault.what.contains("launches kernels"), "{fault}");
}

/// The test runs itself again, to read what it prints.
fn a_kernel_prints_to_stdout(engine: &Engine) {
    if env::var_os("WARPLAB_TEST_PRINTS").is_some() {
        let device = engine.device().unwrap();
        device.launch(ONE, probe_print(2.5)).unwrap();
        return device.synchronize().unwrap();
    }
    let mut again = Command::new(env::current_exe().unwrap());
    again
        .args(["--include-ignored", &format!("a_kernel_prints_to_stdout::{}", engine.kind().replace("ptx", "as_ptx"))]);
    let text = Ran::from(again.env("WARPLAB_TEST_PRINTS", "1"), b"").succeeds().text();
    assert!(text.contains("thread 0: 2.500000     2.50 -7 18446744073709551615 true 100% {}\ndone\n"), "{text}");
}
