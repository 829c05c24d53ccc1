//! Each rule of the memory model: a planted mistake is found at its lines, which comments mark, and its twin is clean.

use std::collections::BTreeSet;

use gpu_std::warp::masked;
use gpu_std::{SliceMut, kernel, shared_array, thread, warp};
use warplab::device::{Buffer, Device, Fault, FaultKind, Result, Shape};

use crate::support::command::Folder;

/// Runs `$kernel` with a buffer of 64 zeros and any further arguments, and gives the buffer.
macro_rules! run {
    ($seed:expr, $grid:expr, $block:expr, $kernel:ident $(, $argument:expr)*) => {{
        let device = Device::simulator();
        Option::<u64>::inspect($seed, |&seed| device.set_seed(seed));
        let mut words = Buffer::<u32>::zeroed(&device, 64).unwrap();
        device.launch(Shape::new([$grid], [$block]), $kernel(&mut words $(, $argument)*)).and_then(|()| words.to_vec())
    }};
}
pub(super) use run;

pub const SEEDS: [Option<u64>; 5] = [None, Some(1), Some(2), Some(3), Some(4)];

fn reports(outcome: Result<Vec<u32>>, kind: FaultKind, marks: &[&str]) -> Fault {
    super::marked_fault(include_str!("ordering.rs"), outcome, kind, marks)
}

const NONE: u8 = 0;
const BLOCK: u8 = 1;
const DEVICE: u8 = 2;

fn fence(scope: u8) {
    match scope {
        BLOCK => thread::block_fence(),
        DEVICE => thread::fence(),
        _ => {}
    }
}

#[test]
fn a_flag_hands_data_over_only_between_two_fences_that_reach_both_threads() {
    #[kernel]
    fn hand_over(words: SliceMut<u32>, release: u8, acquire: u8) {
        if thread::index_1d() == 1 {
            words.store(1, 42); // (send)
            fence(release);
            words.atomic_store(0, 1);
        } else {
            while words.atomic_load(0) == 0 {}
            fence(acquire);
            words.store(2, words.load(1)); // (receive)
        }
    }
    for (seed, blocks) in SEEDS.into_iter().flat_map(|seed| [(seed, 1), (seed, 2)]) {
        for (release, acquire) in (0..9).map(|both| (both / 3, both % 3)) {
            let outcome = run!(seed, blocks, 2 / blocks, hand_over, release, acquire);
            if release.min(acquire) >= if blocks == 1 { BLOCK } else { DEVICE } {
                assert_eq!(outcome.unwrap()[2], 42);
            } else {
                assert!(reports(outcome, FaultKind::Race, &["send", "receive"]).to_string().contains("fence()"));
            }
        }
    }
}

#[test]
fn a_fence_covers_neither_later_writes_nor_later_polls() {
    #[kernel]
    fn misplace(words: SliceMut<u32>, early: u8) {
        if thread::index_1d() == 0 {
            thread::fence();
            words.store(1, 42); // (late send)
            fence(if early == 0 { NONE } else { DEVICE });
            words.atomic_store(0, 1);
        } else {
            thread::fence();
            while words.atomic_load(0) == 0 {}
            fence(if early == 1 { NONE } else { DEVICE });
            words.load(1); // (early receive)
        }
    }
    for early in [0, 1] {
        reports(run!(None, 2, 1, misplace, early), FaultKind::Race, &["late send", "early receive"]);
    }
    run!(None, 2, 1, misplace, 2).unwrap();
}

#[test]
fn a_last_block_reduction_needs_both_fences_and_its_barriers() {
    #[kernel]
    fn total(words: SliceMut<u32>, release: u8, waits: u8, acquire: u8) {
        let (rank, last) = (thread::thread_idx_x(), shared_array![u32; 1]);
        if rank == 1 {
            words.store(2 + thread::block_idx_x() as usize, 5); // (partial)
        }
        if waits == 1 {
            thread::sync_threads();
        }
        if rank == 0 {
            fence(release);
            last.store(0, u32::from(words.atomic_add(0, 1) + 1 == thread::grid_dim_x()));
            fence(acquire);
        }
        thread::sync_threads();
        if last.load(0) == 1 && rank < thread::grid_dim_x() {
            words.atomic_add(1, words.load(2 + rank as usize)); // (gather)
        }
    }
    for seed in SEEDS {
        assert_eq!(run!(seed, 9, 40, total, DEVICE, 1, DEVICE).unwrap()[1], 45);
        for (release, waits, acquire) in [(NONE, 1, DEVICE), (DEVICE, 1, NONE), (DEVICE, 0, DEVICE)] {
            reports(run!(seed, 9, 40, total, release, waits, acquire), FaultKind::Race, &["partial", "gather"]);
        }
    }
}

#[test]
fn a_chain_of_blocks_passes_on_all_that_came_before_unless_a_link_has_no_fence() {
    #[kernel]
    fn look_back(words: SliceMut<u32>, broken: u32) {
        let tile = words.atomic_add(0, 1);
        while words.atomic_load(1) != tile {}
        thread::fence();
        let before: u32 = (0..tile).map(|earlier| words.load(2 + earlier as usize)).sum(); // (look back)
        words.store(2 + tile as usize, before + 1); // (publish)
        fence(if tile == broken { NONE } else { DEVICE });
        words.atomic_store(1, tile + 1);
    }
    for seed in SEEDS {
        assert_eq!(run!(seed, 20, 1, look_back, 99).unwrap()[21], 1 << 19);
        reports(run!(seed, 20, 1, look_back, 7), FaultKind::Race, &["publish", "look back"]);
    }
}

#[test]
fn a_race_is_meant_only_if_both_sides_are_atomic() {
    #[kernel]
    fn signal(words: SliceMut<u32>, plain: u8) {
        match (thread::index_1d(), plain) {
            (0, 0) => words.store(0, 1),        // (plain store)
            (0, _) => words.atomic_store(0, 1), // (atomic store)
            (_, 1) => _ = words.load(0),        // (plain load)
            _ => _ = words.atomic_load(0),      // (atomic load)
        }
    }
    reports(run!(None, 2, 1, signal, 0), FaultKind::Race, &["plain store", "atomic load"]);
    reports(run!(None, 2, 1, signal, 1), FaultKind::Race, &["atomic store", "plain load"]);
    run!(None, 2, 1, signal, 2).unwrap();
}

#[test]
fn a_masked_sync_orders_its_own_lanes_and_carries_on_what_they_knew() {
    #[kernel]
    fn relay(words: SliceMut<u32>, first: u32, second: u32) {
        let lane = warp::lane_id();
        if lane == 0 {
            words.store(0, 1); // (lane 0 writes)
        }
        for mask in [first, second].into_iter().filter(|mask| mask >> lane & 1 == 1) {
            masked::sync_warp(mask);
        }
        if lane == 2 {
            words.load(0); // (lane 2 reads)
        }
        warp::ballot(true);
    }
    run!(None, 1, 4, relay, 0b011, 0b110).unwrap();
    reports(run!(None, 1, 4, relay, 0b0011, 0b1100), FaultKind::Race, &["lane 0 writes", "lane 2 reads"]);
}

#[test]
fn a_shuffle_needs_its_own_lane_its_source_and_all_of_its_mask() {
    #[kernel]
    fn pair(words: SliceMut<u32>, mask: u32, source: u32) {
        if warp::lane_id() < 2 {
            words.atomic_add(0, masked::shuffle_idx(mask, warp::lane_id(), source)); // (shuffle)
        }
        if warp::lane_id() != 3 {
            thread::sync_threads(); // (barrier)
        }
    }
    for mask in [0b0011, 0b1011] {
        assert_eq!(run!(None, 1, 4, pair, mask, 1).unwrap()[0], 2);
    }
    for (mask, source, marks, what) in [
        (0b0001, 0, &["shuffle"][..], "lane 1 is not in its own mask"),
        (0b0011, 2, &["shuffle"], "lane 2, which is not in its mask"),
        (0b1011, 3, &["shuffle"], "lane 3, which has returned"),
        (0b0111, 0, &["shuffle", "barrier"], "different calls"),
    ] {
        assert!(reports(run!(None, 1, 4, pair, mask, source), FaultKind::DivergentWarp, marks).what.contains(what));
    }
}

#[test]
fn a_compaction_that_relies_on_the_order_of_atomics_fails_under_some_seed_and_repeats() {
    #[kernel]
    fn compact(words: SliceMut<u32>, keep_every: u32) {
        let i = thread::index_1d() as u32;
        if i.is_multiple_of(keep_every) {
            words.store(1 + words.atomic_add(0, 1) as usize, i);
        }
    }
    // One item for each lane, for each warp, and for each block.
    for (grid, block, keep_every) in [(1, 4, 1), (1, 128, 32), (4, 1, 1)] {
        let kept = |seed| run!(seed, grid, block, compact, keep_every).unwrap()[1..5].to_vec();
        let in_order = [0, 1, 2, 3].map(|item| item * keep_every);
        assert_eq!(kept(None), in_order);
        let orders: BTreeSet<_> = (0..12).map(|seed| kept(Some(seed))).collect();
        assert!(orders.len() > 3 && orders.iter().all(|order| order.iter().all(|item| in_order.contains(item))));
        assert!((0..12).all(|seed| kept(Some(seed)) == kept(Some(seed))));
    }
}

#[test]
fn a_seed_on_the_command_line_picks_the_simulator_and_reaches_it() {
    let run = |arguments: &str| Folder::new().run(&format!("warplab {arguments}"));
    let report = |seed| run(&format!("lesson read-after-write -q --seed {seed}")).stderr;
    assert!(report(1).contains("data race") && report(1) == report(1));
    assert!((2..6).any(|seed| report(seed) != report(1)));
    let ran = run("cat-map --example --check --seed 3 --device auto");
    assert!(ran.code == Some(0) && ran.stderr.contains("with seed 3"), "{}", ran.stderr);
    for command in ["heat --example", "bench", "gallery -o pictures", "view --port 0", "lesson strided"] {
        let ran = run(&format!("{command} --device cpu --seed 1"));
        assert!(ran.code == Some(2) && ran.stderr.contains("--seed orders"), "{command}: {}", ran.stderr);
    }
}
