//! The race detector, on scripts of accesses, against a model that compares every pair of them.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use Step::{Barrier, Shuffle, SyncWarp};
use gpu_sim::calls::{self, Action, WarpOp};
use gpu_sim::{Fault, FaultKind, Launch, Simulator};
use proptest::prelude::*;

const BYTES: usize = 8;

#[derive(Clone, Debug)]
struct Access {
    block: u32,
    thread: u32,
    action: Action,
    bytes: Range<usize>,
}

#[derive(Clone, Debug)]
enum Step {
    Access(Access),
    Barrier,
    SyncWarp(u32),
    /// Makes lanes take turns, but orders no memory.
    Shuffle,
}

fn access(action: Action, block: u32, thread: u32, bytes: Range<usize>) -> Step {
    Step::Access(Access { block, thread, action, bytes })
}

fn read(thread: u32) -> Step {
    access(Action::Read, 0, thread, 0..4)
}

fn write(thread: u32) -> Step {
    access(Action::Write, 0, thread, 0..4)
}

fn atomic(thread: u32) -> Step {
    access(Action::Atomic, 0, thread, 0..4)
}

/// Runs `script` on two blocks, each of two whole warps and a partial one.
fn simulate(simulator: &mut Simulator, script: &[Step]) -> Result<(), Fault> {
    let (buffer, script) = (simulator.allocate(BYTES).unwrap(), script.to_vec());
    simulator.write(buffer, BYTES).fill(0);
    let body = move || {
        let me = (calls::block_idx()[0], calls::thread_idx()[0]);
        for step in &script {
            match *step {
                Step::Access(Access { block, thread, action, ref bytes }) if (block, thread) == me => {
                    let (address, len) = (buffer + bytes.start as u64, bytes.len());
                    match action {
                        Action::Read => calls::load(address, &mut [0; BYTES][..len], len),
                        Action::Write => calls::store(address, &[0; BYTES][..len], len),
                        _ => _ = calls::atomic(address, len, action, 0, &|old| old),
                    }
                }
                Barrier => _ = calls::barrier(false),
                SyncWarp(warp) if warp == me.1 / 32 => _ = calls::warp(u32::MAX, WarpOp::Sync),
                Shuffle => _ = calls::warp(u32::MAX, WarpOp::Shuffle { value: 0, source: 0 }),
                _ => {}
            }
        }
    };
    let launch = Launch { kernel: "script", grid: [2, 1, 1], block: [66, 1, 1], ..Launch::default() };
    simulator.launch(launch, Rc::new(body))
}

/// Every pair of accesses that races, each as a report would put it.
fn racing_pairs(script: &[Step]) -> Vec<[String; 2]> {
    let deed = |Access { block, thread, action, .. }: &Access| {
        let verb = ["reads", "writes", "atomically updates", "atomically reads", "atomically writes"][*action as usize];
        format!("thread ({thread}, 0, 0) of block ({block}, 0, 0) {verb} it")
    };
    let mut pairs = Vec::new();
    for (i, j) in (0..script.len()).flat_map(|j| (0..j).map(move |i| (i, j))) {
        let (Step::Access(a), Step::Access(b)) = (&script[i], &script[j]) else { continue };
        let orders = |step: &Step| match *step {
            SyncWarp(warp) => a.thread / 32 == warp && b.thread / 32 == warp,
            _ => matches!(step, Barrier),
        };
        let ordered = a.block == b.block && (a.thread == b.thread || script[i..j].iter().any(orders));
        let overlap = a.bytes.start < b.bytes.end && b.bytes.start < a.bytes.end;
        let either = |kinds: &[Action]| kinds.contains(&a.action) || kinds.contains(&b.action);
        let plain = either(&[Action::Read, Action::Write]);
        if overlap && !ordered && plain && either(&[Action::Write, Action::Atomic, Action::AtomicWrite]) {
            pairs.extend([[deed(a), deed(b)], [deed(b), deed(a)]]);
        }
    }
    pairs
}

/// Whether the simulator finds a race. It must agree with the model, and name two accesses that do race.
fn races_on(simulator: &mut Simulator, script: &[Step]) -> bool {
    let pairs = racing_pairs(script);
    let Err(fault) = simulate(simulator, script) else {
        assert!(pairs.is_empty(), "missed {:?} in {script:?}", pairs[0]);
        return false;
    };
    assert_eq!(fault.kind, FaultKind::Race, "{fault}");
    assert!(pairs.contains(&[0, 1].map(|n| fault.witnesses[n].deed.clone())), "{fault}\nin {script:?}");
    true
}

fn races(script: &[Step]) -> bool {
    races_on(&mut Simulator::default(), script)
}

#[test]
fn neighbouring_bytes_do_not_race_but_overlapping_ones_do() {
    let byte = |thread: u32| access(Action::Write, 0, thread, thread as usize..thread as usize + 1);
    assert!(!races(&[byte(0), byte(1), byte(2), byte(3)]));
    assert!(!races(&[read(0), byte(4)]));
    assert!(races(&[read(0), byte(3)]));
}

#[test]
fn atomics_race_with_plain_accesses_only() {
    assert!(!races(&[atomic(0), atomic(1), atomic(32), access(Action::Atomic, 1, 0, 0..4)]));
    assert!(races(&[atomic(0), read(1)]));
    assert!(races(&[write(0), atomic(1)]));
}

#[test]
fn sync_warp_orders_only_its_warp_and_a_shuffle_nothing() {
    assert!(!races(&[write(0), SyncWarp(0), read(1)]));
    assert!(!races(&[write(65), SyncWarp(2), read(64)]));
    assert!(races(&[write(0), SyncWarp(0), SyncWarp(1), read(32)]));
    assert!(races(&[write(32), SyncWarp(0), read(33)]));
    assert!(races(&[write(0), Shuffle, read(1)]));
}

#[test]
fn a_barrier_orders_only_its_block() {
    assert!(!races(&[write(65), Barrier, read(0)]));
    assert!(races(&[write(0), Barrier, access(Action::Read, 1, 0, 0..4)]));
}

#[test]
fn any_of_many_readers_races_with_the_others_when_it_writes() {
    for writer in 0..66 {
        let readers = || (0..66).map(read);
        assert!(races(&readers().chain([Shuffle, write(writer)]).collect::<Vec<_>>()));
        assert!(!races(&readers().chain([Barrier, write(writer)]).collect::<Vec<_>>()));
    }
}

#[test]
fn reads_and_atomics_do_not_crowd_each_other_out() {
    assert!(races(&[read(0), Barrier, atomic(0), atomic(1), read(1)]));
    assert!(races(&[read(0), atomic(0), Barrier, read(0), read(1), access(Action::Read, 1, 0, 0..4)]));
}

#[test]
fn the_detector_agrees_with_a_model_that_compares_every_pair() {
    use prop::sample::select;
    let atomics = select(&[Action::Atomic, Action::AtomicRead, Action::AtomicWrite][..]);
    let action = prop_oneof![3 => Just(Action::Read), 4 => atomics, 1 => Just(Action::Write)];
    let (block, thread) = (prop::bool::weighted(0.1), select(&[0, 0, 1, 1, 2, 32, 33, 64][..]));
    let bytes = select(vec![0..4, 0..4, 0..4, 0..8, 4..8, 2..4, 3..4]);
    let step = prop_oneof![
        10 => (action, block, thread, bytes).prop_map(|(action, block, thread, bytes)| access(action, block.into(), thread, bytes)),
        3 => Just(Barrier),
        3 => (0..2u32).prop_map(SyncWarp),
        1 => Just(Shuffle),
    ];
    let simulator = RefCell::new(Simulator::default());
    let check = |(steps, seed): (Vec<Step>, Option<u64>)| {
        simulator.borrow_mut().set_seed(seed);
        // A script with many races hides a missed one. So each step is judged after a race-free start.
        let mut script = Vec::new();
        for step in steps {
            script.push(step);
            if races_on(&mut simulator.borrow_mut(), &script) {
                script.pop();
            }
        }
        Ok(())
    };
    crate::support::seeded(400).run(&(prop::collection::vec(step, 20), any::<Option<u64>>()), check).unwrap();
}
