//! Runs the threads of a launch as coroutines, and checks that they meet where they must.
//!
//! Each lane of a warp runs until it waits or ends. If all 32 wait at one warp operation they swap values and go
//! on; otherwise the next warp has its turn. When the whole block waits at one barrier, the barrier opens.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::Once;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};

use crate::WARP;
use crate::fault::{Fault, FaultKind, Witness};
use crate::launch::Launch;
use crate::machine;
use crate::site::Place;

/// Address space for one thread's stack. Only the pages that it touches cost memory.
const STACK_BYTES: usize = 256 << 10;

/// Stacks to use again: mapping a new one costs as much as a hundred short threads.
pub type Stacks = Vec<DefaultStack>;

/// What a thread waits for.
#[derive(Clone, Copy)]
pub enum Wait {
    Barrier,
    WarpBarrier,
    Shuffle { value: u32, source: u32 },
    Ballot(bool),
}

type Waiting = (Wait, Place);

#[derive(Default)]
struct Thread {
    /// `None` before the thread starts and after it ends.
    coroutine: Option<Coroutine<u32, Waiting, ()>>,
    waiting: Option<Waiting>,
    /// What its wait returns.
    answer: u32,
}

impl Thread {
    fn place(&self) -> Option<Place> {
        self.waiting.map(|(_, place)| place)
    }
}

thread_local! {
    static YIELDER: Cell<*const Yielder<u32, Waiting>> = const { Cell::new(std::ptr::null()) };
    static PANIC: RefCell<Option<(String, Witness)>> = const { RefCell::new(None) };
}

/// Suspends the running thread until the others that it waits for have arrived.
pub fn wait(wait: Wait, place: Place) -> u32 {
    let yielder = YIELDER.replace(std::ptr::null());
    // SAFETY: the pointer is null except while a coroutine runs, and then it is that coroutine's own yielder, which
    // lives as long as the coroutine does.
    let answer = unsafe { yielder.as_ref() }.expect("threads synchronise only inside kernels").suspend((wait, place));
    YIELDER.set(yielder);
    answer
}

/// Runs `launch`, and the grids that it launches, on the machine that this thread has been lent.
pub fn run(launch: Launch, body: &Rc<dyn Fn()>, stacks: &mut Stacks) -> Result<(), Fault> {
    note_panics();
    attempt(|| machine::with(|machine| machine.start_launch(launch)))?;
    let outcome = run_grid(launch, body, stacks).and_then(|()| run_queue(stacks));
    outcome.map_err(|fault| late_child(&fault, stacks).unwrap_or(fault))
}

fn run_queue(stacks: &mut Stacks) -> Result<(), Fault> {
    while let Some(child) = machine::with(|machine| machine.next_grid()) {
        run_grid(child.launch, &child.body, stacks)?;
    }
    Ok(())
}

fn run_grid(launch: Launch, body: &Rc<dyn Fn()>, stacks: &mut Stacks) -> Result<(), Fault> {
    let mut threads: Vec<Thread> = (0..launch.threads()).map(|_| Thread::default()).collect();
    let outcome = attempt(|| {
        machine::with(|machine| machine.start_grid(launch));
        for block in 0..launch.blocks() {
            machine::with(|machine| {
                machine.block_idx = launch.block_idx(block);
                machine.clock.start_block();
            });
            run_block(&mut threads, body, stacks);
        }
    });
    let outcome = outcome.map_err(|fault| late_writer(&fault, &mut threads, body, stacks).unwrap_or(fault));
    machine::with(|machine| machine.end_grid());
    outcome
}

/// Runs `work`, and catches the fault or the panic that stops it.
fn attempt(work: impl FnOnce()) -> Result<(), Fault> {
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    YIELDER.set(std::ptr::null());
    machine::with(|machine| {
        outcome.map_err(|payload| match payload.downcast::<Fault>() {
            Ok(fault) => *fault,
            Err(_) => {
                let (what, mut witness) = PANIC.take().map_or((String::new(), None), |(what, at)| (what, Some(at)));
                witness.iter_mut().for_each(|at| at.deed = format!("{} panics", machine.running_thread()));
                Fault::new(FaultKind::Panic, Some(machine.launch.kernel), what, Vec::from_iter(witness))
            }
        })
    })
}

/// The race behind an uninitialised read, if a thread whose turn had not come writes the place before it next waits.
///
/// A missing barrier is then reported with both accesses, whichever of them happens to run first.
fn late_writer(fault: &Fault, threads: &mut [Thread], body: &Rc<dyn Fn()>, stacks: &mut Stacks) -> Option<Fault> {
    if fault.kind != FaultKind::Uninitialised {
        return None;
    }
    let reader = usize::from(machine::with(|machine| machine.thread));
    threads.iter_mut().enumerate().skip(reader + 1).find_map(|(number, thread)| {
        machine::with(|machine| machine.thread = number as u16);
        let later = attempt(|| resume(thread, body, stacks)).err()?;
        (later.kind == FaultKind::Race && later.witnesses.first() == fault.witnesses.first()).then_some(later)
    })
}

/// The race behind an uninitialised read, if a grid that is still queued writes the place.
fn late_child(fault: &Fault, stacks: &mut Stacks) -> Option<Fault> {
    let read = fault.witnesses.first().filter(|_| fault.kind == FaultKind::Uninitialised)?;
    let later = run_queue(stacks).err().filter(|later| later.kind == FaultKind::NestedRace)?;
    let first = &later.witnesses[0];
    (first.file == read.file && first.line == read.line).then_some(later)
}

/// Keeps the message and place of a kernel's panic for the report, and leaves all other panics as they were.
fn note_panics() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| match info.location() {
            Some(place) if machine::is_running() => {
                let message = info.payload_as_str().unwrap_or("no message").to_owned();
                PANIC.set(Some((message, Witness::new(place, String::new()))));
            }
            _ => previous(info),
        }));
    });
}

fn run_block(threads: &mut [Thread], body: &Rc<dyn Fn()>, stacks: &mut Stacks) {
    loop {
        for (warp, lanes) in threads.chunks_mut(WARP).enumerate() {
            run_warp(warp, lanes, body, stacks);
        }
        if threads.iter().all(|thread| thread.waiting.is_none()) {
            return;
        }
        insist_on_meeting(threads, 0, FaultKind::DivergentBarrier, "threads of the block");
        machine::with(|machine| machine.clock.open_barrier());
    }
}

/// Runs a warp until each lane has ended or waits at a barrier.
fn run_warp(warp: usize, lanes: &mut [Thread], body: &Rc<dyn Fn()>, stacks: &mut Stacks) {
    loop {
        for (lane, thread) in lanes.iter_mut().enumerate() {
            machine::with(|machine| machine.thread = (warp * WARP + lane) as u16);
            resume(thread, body, stacks);
        }
        machine::with(|machine| machine.close_requests());
        if lanes.iter().all(|lane| matches!(lane.waiting, None | Some((Wait::Barrier, _)))) {
            return;
        }
        insist_on_meeting(lanes, warp * WARP, FaultKind::DivergentWarp, "lanes of the warp");
        exchange(warp, lanes);
    }
}

fn resume(thread: &mut Thread, body: &Rc<dyn Fn()>, stacks: &mut Stacks) {
    let coroutine = thread.coroutine.get_or_insert_with(|| {
        let stack = stacks.pop().unwrap_or_else(|| DefaultStack::new(STACK_BYTES).expect("no memory for a stack"));
        let body = Rc::clone(body);
        Coroutine::with_stack(stack, move |yielder, _| {
            YIELDER.set(yielder);
            body();
            YIELDER.set(std::ptr::null());
        })
    });
    thread.waiting = match coroutine.resume(thread.answer) {
        CoroutineResult::Yield(waiting) => Some(waiting),
        CoroutineResult::Return(()) => {
            stacks.extend(thread.coroutine.take().map(Coroutine::into_stack));
            None
        }
    };
}

/// Answers a warp whose lanes all wait at one warp operation.
fn exchange(warp: usize, lanes: &mut [Thread]) {
    let (mut values, mut ballot) = ([0; WARP], 0);
    for (lane, thread) in lanes.iter().enumerate() {
        match thread.waiting {
            Some((Wait::Shuffle { value, .. }, _)) => values[lane] = value,
            Some((Wait::Ballot(vote), _)) => ballot |= u32::from(vote) << lane,
            _ => return machine::with(|machine| machine.clock.open_warp_barrier(warp)),
        }
    }
    let present = lanes.len();
    for (lane, thread) in lanes.iter_mut().enumerate() {
        thread.answer = match thread.waiting {
            Some((Wait::Shuffle { source, .. }, _)) if (source as usize) < present => values[source as usize],
            Some((Wait::Shuffle { source, .. }, place)) => machine::with(|machine| {
                machine.thread = (warp * WARP + lane) as u16;
                let what = format!("the block's last warp has {present} lanes, so there is no lane {source}");
                machine.fail(FaultKind::DivergentWarp, what, place, "asks for its value")
            }),
            _ => ballot,
        };
    }
}

/// Stops the launch unless all of `threads`, which are numbered from `first`, wait at one place.
fn insist_on_meeting(threads: &[Thread], first: usize, kind: FaultKind, who: &str) {
    let place = threads[0].place();
    let same_address = |thread: &Thread| thread.place().map(std::ptr::from_ref) == place.map(std::ptr::from_ref);
    if threads.iter().all(|thread| same_address(thread) || thread.place() == place) {
        return;
    }
    let mut groups: Vec<(Option<Place>, usize, usize)> = Vec::new();
    for (number, thread) in threads.iter().enumerate() {
        match groups.iter_mut().find(|(place, ..)| *place == thread.place()) {
            Some((_, _, count)) => *count += 1,
            None => groups.push((thread.place(), first + number, 1)),
        }
    }
    let missed = groups.iter().find_map(|&(place, ..)| place).expect("some thread waits");
    machine::stop(machine::with(|machine| {
        let witness = |&(place, leader, count): &(Option<Place>, usize, usize)| {
            let leader = machine.launch.name_thread(leader as u16, machine.block_idx);
            let deed = match (place, count) {
                (Some(_), 1) => "waits here",
                (Some(_), _) => "wait here",
                (None, _) => "returned without coming here",
            };
            Witness::new(place.unwrap_or(missed), format!("{count} {deed}, the first being {leader}"))
        };
        let what = format!("the {} {who} do not all arrive", threads.len());
        Fault::new(kind, Some(machine.launch.kernel), what, groups.iter().map(witness).collect())
    }))
}
