//! Runs the grids of a launch, and gives their blocks turns.
//!
//! A block runs to its end before the next starts, unless one of its threads waits through memory. Then further blocks
//! start beside it, as many as a small GPU holds.

use std::panic::{self, AssertUnwindSafe};

use crate::block::Block;
use crate::fault::{Fault, FaultKind};
use crate::front::{Kernel, Pause};
use crate::launch::Launch;
use crate::machine::{Machine, stop};
use crate::meeting::Gathering;

/// The most threads and blocks that are alive at once.
const RESIDENT_THREADS: usize = 8192;
const RESIDENT_BLOCKS: usize = 128;
/// The blocks that take turns under a seed, even if none waits.
const SEEDED_BLOCKS: usize = 4;

/// Runs `launch`, and the grids that it launches.
pub fn run(machine: &mut Machine, launch: Launch, kernel: &dyn Kernel) -> Result<(), Fault> {
    attempt(|| machine.start_launch(launch.continues()))?;
    let outcome = run_grid(machine, launch, kernel).and_then(|()| run_queue(machine));
    outcome.map_err(|fault| late_child(machine, &fault).unwrap_or(fault))
}

fn run_queue(machine: &mut Machine) -> Result<(), Fault> {
    while let Some(child) = attempt(|| machine.next_grid())? {
        run_grid(machine, child.launch, &*child.kernel)?;
    }
    Ok(())
}

fn run_grid(machine: &mut Machine, launch: Launch, kernel: &dyn Kernel) -> Result<(), Fault> {
    machine.start_grid(launch);
    let outcome = attempt(|| run_blocks(machine, launch, kernel));
    machine.end_grid();
    outcome
}

fn run_blocks(machine: &mut Machine, launch: Launch, kernel: &dyn Kernel) {
    let most = (RESIDENT_THREADS / launch.threads().max(1)).min(RESIDENT_BLOCKS);
    let fewest = if machine.random.is_some() { SEEDED_BLOCKS } else { 1 };
    let (mut order, mut unstarted) = (machine.block_order(launch.blocks()), launch.blocks());
    let (mut live, mut wanted) = (Vec::new(), fewest);
    while unstarted > 0 || !live.is_empty() {
        for number in order.by_ref().take(wanted.saturating_sub(live.len())) {
            live.push(Block::start(machine, number, kernel));
            unstarted -= 1;
        }
        machine.shuffle(&mut live);
        live.retain_mut(|block| block.take_turn(machine));
        wanted = if machine.progress.end_round() { fewest.max(live.len() + 1).min(most) } else { fewest };
        if machine.progress.is_hopeless() {
            stop(waiting_forever(machine, &live, unstarted));
        }
    }
}

fn waiting_forever(machine: &Machine, live: &[Block], unstarted: u64) -> Fault {
    let mut gathering = Gathering::default();
    // Those that poll come first: the rest only wait for them.
    for polls in [true, false] {
        for block in live {
            let threads = block.pauses().enumerate().filter(|(_, pause)| matches!(pause, Pause::Yield(_)) == polls);
            gathering.add(block.idx, threads);
        }
    }
    let mut what = "no running thread changes what these wait for".to_owned();
    if unstarted > 0 {
        what += &format!(", and the other {unstarted} blocks cannot start until one of these {} ends", live.len());
    }
    gathering.fault(machine, FaultKind::WaitsForever, what)
}

/// Runs `work`, and catches the fault that stops it.
pub fn attempt<R>(work: impl FnOnce() -> R) -> Result<R, Fault> {
    panic::catch_unwind(AssertUnwindSafe(work))
        .map_err(|payload| *payload.downcast::<Fault>().unwrap_or_else(|other| panic::resume_unwind(other)))
}

/// The race behind an uninitialised read, if a grid that is still queued writes the place.
fn late_child(machine: &mut Machine, fault: &Fault) -> Option<Fault> {
    let read = fault.witnesses.first().filter(|_| fault.kind == FaultKind::Uninitialised)?;
    let later = run_queue(machine).err().filter(|later| later.kind == FaultKind::NestedRace)?;
    let first = &later.witnesses[0];
    (first.file == read.file && first.line == read.line).then_some(later)
}
