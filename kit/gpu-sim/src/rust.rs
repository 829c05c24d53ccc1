//! The front end for a kernel's Rust source, which runs each thread as a coroutine.

use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::ptr;
use std::rc::Rc;
use std::sync::Once;

use corosensei::{Coroutine, CoroutineResult, Yielder};

use crate::fault::{Fault, FaultKind, Witness};
use crate::front::{Answer, Kernel, Lane, Pause, Threads, WARP, lanes_in};
use crate::machine::{Machine, stop};
use crate::stack::{self, Mark};

thread_local! {
    /// The machine, while a kernel runs and is not already using it.
    static MACHINE: Cell<*mut Machine> = const { Cell::new(ptr::null_mut()) };
    static YIELDER: Cell<*const Yielder<Answer, Pause>> = const { Cell::new(ptr::null()) };
    static PANIC: RefCell<Option<(String, Witness)>> = const { RefCell::new(None) };
    /// The address that the running thread last loaded, and how often in a row.
    static REPEATS: Cell<(u64, u32)> = const { Cell::new((0, 0)) };
    static SHARED_KEYS: RefCell<Vec<TypeId>> = const { RefCell::new(Vec::new()) };
}

/// Puts a pointer back in [`MACHINE`], even if a fault unwinds.
struct Restore(*mut Machine);

impl Drop for Restore {
    #[inline]
    fn drop(&mut self) {
        MACHINE.set(self.0);
    }
}

#[inline]
pub fn with<R>(work: impl FnOnce(&mut Machine) -> R) -> R {
    let taken = Restore(MACHINE.replace(ptr::null_mut()));
    // SAFETY: the pointer is null except while `Coroutines::run` has lent its exclusive borrow, and while it is taken
    // here nobody else can get it.
    work(unsafe { taken.0.as_mut() }.expect("device functions are called only from kernels"))
}

/// Suspends the running thread until the scheduler has an answer.
pub fn pause(pause: Pause) -> Answer {
    let yielder = YIELDER.replace(ptr::null());
    // SAFETY: the pointer is null except while a coroutine runs, and then it is that coroutine's own yielder, which
    // lives as long as the coroutine does.
    let answer = unsafe { yielder.as_ref() }.expect("threads synchronise only inside kernels").suspend(pause);
    YIELDER.set(yielder);
    answer
}

/// How often in a row the running thread has now loaded `address`, since it last paused.
#[inline]
pub fn count_repeats(address: u64) -> u32 {
    let (last, count) = REPEATS.get();
    let count = if last == address { count + 1 } else { 1 };
    REPEATS.set((address, count));
    count
}

/// A number for the shared array that a kernel knows as `identity`.
pub fn shared_key(identity: TypeId) -> u64 {
    SHARED_KEYS.with_borrow_mut(|keys| {
        let key = keys.iter().rposition(|&key| key == identity).unwrap_or_else(|| {
            keys.push(identity);
            keys.len() - 1
        });
        key as u64
    })
}

/// What each thread of one grid runs.
pub struct Body {
    code: Rc<dyn Fn()>,
    needs_scout: Rc<Cell<bool>>,
}

impl Body {
    pub fn new(code: Rc<dyn Fn()>) -> Self {
        note_panics();
        Self { code, needs_scout: Rc::new(Cell::new(true)) }
    }
}

impl Kernel for Body {
    fn start_block(&self, machine: &mut Machine) -> Box<dyn Threads> {
        let body = Self { code: Rc::clone(&self.code), needs_scout: Rc::clone(&self.needs_scout) };
        Box::new(Coroutines { body, threads: (0..machine.launch().threads()).map(|_| None).collect(), scout: None })
    }
}

struct Coroutines {
    body: Body,
    /// `None` before a thread starts and after it ends.
    threads: Vec<Option<Coroutine<Answer, Pause, ()>>>,
    /// The thread that has the scout's stack.
    scout: Option<(usize, Option<Mark>)>,
}

impl Threads for Coroutines {
    fn run(&mut self, machine: &mut Machine, warp: usize, ready: u32, lanes: &mut [Lane]) {
        let lent = Restore(MACHINE.replace(machine));
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            lanes_in(ready).for_each(|lane| lanes[lane].pause = self.resume(warp * WARP + lane, lanes[lane].answer));
        }));
        drop(lent);
        if let Err(payload) = outcome {
            YIELDER.set(ptr::null());
            stop(fault_of(payload, machine));
        }
    }
}

impl Coroutines {
    fn resume(&mut self, thread: usize, answer: Answer) -> Pause {
        with(|machine| machine.select(thread));
        REPEATS.set((0, 0));
        let coroutine = self.threads[thread].get_or_insert_with(|| {
            let mut large = self.body.needs_scout.take().then(|| stack::take(true)).flatten();
            if let Some(stack) = &mut large {
                self.scout = Some((thread, Mark::set(stack)));
            }
            let stack = large.or_else(|| stack::take(false));
            let stack = stack.unwrap_or_else(|| exceed("the host has no memory for another thread's stack"));
            let code = Rc::clone(&self.body.code);
            Coroutine::with_stack(stack, move |yielder, _| {
                YIELDER.set(yielder);
                code();
                YIELDER.set(ptr::null());
            })
        });
        let result = coroutine.resume(answer);
        let scout = self.scout.filter(|&(scout, _)| scout == thread);
        // SAFETY: the coroutine still has the stack, and has just stopped.
        if scout.and_then(|(_, mark)| mark).is_some_and(|mark| unsafe { mark.is_overrun() }) {
            exceed("a thread has at most 512 KiB of local arrays and stack; keep larger arrays in a buffer");
        }
        let CoroutineResult::Yield(pause) = result else {
            let stack = self.threads[thread].take().expect("it has just run").into_stack();
            stack::give_back(stack, scout.is_some());
            return Pause::Exit;
        };
        pause
    }
}

impl Drop for Coroutines {
    fn drop(&mut self) {
        for coroutine in self.threads.iter_mut().flatten().filter(|coroutine| coroutine.started()) {
            // SAFETY: a kernel is written for a GPU, where a trap runs no destructor either, and nothing outside a
            // thread can point to its stack.
            unsafe { coroutine.force_reset() };
        }
    }
}

fn exceed(what: &str) -> ! {
    stop(Fault::new(FaultKind::Limit, Some(with(|machine| machine.launch().kernel)), what.into(), Vec::new()))
}

/// The fault or the panic that stopped a thread.
fn fault_of(payload: Box<dyn Any + Send>, machine: &Machine) -> Fault {
    payload.downcast::<Fault>().map_or_else(
        |_| {
            let (what, mut witness) = PANIC.take().map_or((String::new(), None), |(what, at)| (what, Some(at)));
            witness.iter_mut().for_each(|at| at.deed = format!("{} panics", machine.running_thread()));
            Fault::new(FaultKind::Panic, Some(machine.launch().kernel), what, Vec::from_iter(witness))
        },
        |fault| *fault,
    )
}

/// Keeps the message and place of a kernel's panic for the report, and leaves all other panics as they were.
fn note_panics() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| match info.location() {
            Some(place) if !YIELDER.get().is_null() => {
                let message = info.payload_as_str().unwrap_or("no message").to_owned();
                PANIC.set(Some((message, Witness::host(place, ""))));
            }
            _ => previous(info),
        }));
    });
}
