//! Threads that wait for others through memory, those that wait forever, and those that only look as if they did.

use std::hint::black_box;

use gpu_std::{SliceMut, kernel, thread};
use warplab::device::{Buffer, Device, Fault, FaultKind, Result, Shape};

use super::ordering::{SEEDS, run};

fn reports(outcome: Result<Vec<u32>>, kind: FaultKind, marks: &[&str]) -> Fault {
    super::marked_fault(include_str!("waiting.rs"), outcome, kind, marks)
}

#[kernel]
fn meet_the_grid(words: SliceMut<u32>) {
    if thread::thread_idx_x() == 0 {
        words.atomic_add(0, 1);
        while words.atomic_load(0) < thread::grid_dim_x() {} // (poll)
    }
    thread::sync_threads(); // (held up)
}

#[test]
fn blocks_can_wait_for_each_other_only_while_they_all_fit_the_device() {
    for seed in SEEDS {
        assert_eq!(run!(seed, 128, 2, meet_the_grid).unwrap()[0], 128);
    }
    let fault = reports(run!(None, 130, 2, meet_the_grid), FaultKind::WaitsForever, &["poll", "held up"]);
    assert!(fault.what.ends_with("the other 2 blocks cannot start until one of these 128 ends"), "{fault}");
    assert!(fault.witnesses[0].deed.starts_with("128 wait here"), "{fault}");
}

#[test]
fn a_lock_that_is_not_given_back_is_waited_for_forever() {
    #[kernel]
    fn count(words: SliceMut<u32>, unlocks: u8) {
        while words.atomic_exchange(0, 1) == 1 {} // (lock)
        words.atomic_add(1, 1);
        if unlocks == 1 {
            words.atomic_store(0, 0);
        }
    }
    assert_eq!(run!(Some(1), 2, 3, count, 1).unwrap()[1], 6);
    reports(run!(Some(1), 2, 3, count, 0), FaultKind::WaitsForever, &["lock"]);
}

#[test]
fn a_wait_with_a_barrier_in_its_loop_lets_other_blocks_run() {
    #[kernel]
    fn wait_together(words: SliceMut<u32>) {
        let ready = gpu_std::shared_array![u32; 1];
        if thread::block_idx_x() == 1 {
            return words.atomic_store(0, 1);
        }
        loop {
            if thread::first() {
                ready.store(0, words.atomic_load(0));
            }
            thread::sync_threads();
            if ready.load(0) == 1 {
                return;
            }
            thread::sync_threads();
        }
    }
    run!(None, 2, 33, wait_together).unwrap();
}

#[test]
fn waiting_with_a_plain_load_is_a_race_and_no_hang() {
    #[kernel]
    fn spin(words: SliceMut<u32>) {
        if thread::first() {
            while words.load(0) == 0 {} // (plain poll)
        } else {
            words.atomic_store(0, 1); // (signal)
        }
    }
    reports(run!(None, 2, 1, spin), FaultKind::Race, &["plain poll", "signal"]);
}

#[test]
fn a_million_polls_are_no_fault_while_another_thread_gets_on() {
    #[kernel]
    fn slow_signal(words: SliceMut<u32>) {
        if thread::first() {
            (0..80_000).for_each(|candidate| _ = words.atomic_min(1, candidate));
            words.atomic_store(0, 1);
        }
        while words.atomic_load(0) == 0 {}
    }
    run!(None, 1, 256, slow_signal).unwrap();
}

#[test]
fn a_local_array_runs_up_to_a_gpus_limit_and_a_huge_one_is_reported() {
    #[kernel(instances(<128_000>, <4_000_000>))]
    fn sieve<const N: usize>(words: SliceMut<u32>) {
        let mut local = [1u32; N];
        black_box(&mut local)[thread::index_1d()] = 7;
        thread::sync_threads();
        words.atomic_add(0, local[0]);
    }
    let device = Device::simulator();
    let (shape, mut words) = (Shape::new([2], [4]), Buffer::<u32>::zeroed(&device, 1).unwrap());
    if cfg!(unix) {
        let fault = super::fault(device.launch(shape, sieve::<4_000_000>(&mut words)));
        assert!(fault.kind == FaultKind::Limit && fault.what.contains("512 KiB"), "{fault}");
    }
    device.launch(shape, sieve::<128_000>(&mut words)).unwrap();
    assert_eq!(words.to_vec().unwrap(), [14]);
}
