//! Running out of memory or threads, which would otherwise be an abort or a panic.

use std::alloc::{GlobalAlloc, Layout, System};
use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::Duration;
use std::{env, process};

use warplab_device::ByteCount;
use warplab_exercises::engine::memory;

use super::console;
use super::failure::{FAILED, Failure, Outcome};
use crate::files;

/// What Rust maps for a thread's stack.
const STACK: u128 = 2 << 20;
/// Room for the threads outside the pool, and for a small run.
const SPARE: u128 = 16 << 20;
const FEWER_THREADS: &str = "set RAYON_NUM_THREADS lower, or raise the limits of ulimit -u and -v";

/// Starts the pool of threads before any work is measured against the free memory, of which their stacks take some.
pub fn start_threads() -> Outcome {
    let asked = env::var("RAYON_NUM_THREADS").ok().and_then(|text| text.parse().ok()).filter(|&count| count > 0);
    let count = asked.unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from));
    if let Some(free) = memory::address_space() {
        share_one_heap();
        let needed = count as u128 * STACK + SPARE;
        if needed > free.into() {
            let (needed, free) = (ByteCount(needed), ByteCount(free.into()));
            let cause = format!("starting needs {needed} of memory, but {free} is free; {FEWER_THREADS}");
            return Err(Failure::Failed(cause));
        }
    }
    let started = rayon::ThreadPoolBuilder::new().num_threads(count).build_global();
    started.map_err(|error| Failure::Failed(format!("cannot start a thread: {error}; {FEWER_THREADS}")))
}

/// glibc maps 64 MiB for a thread at its first allocation, which would use up a limit after the work was admitted.
fn share_one_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` only sets a parameter of the allocator, under its lock.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// Like [`Scope::spawn`], but with no thread to be had the program ends with an error.
pub fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> ScopedJoinHandle<'scope, T> {
    let started = thread::Builder::new().spawn_scoped(scope, work);
    started.unwrap_or_else(|error| give_up(format_args!("cannot start a thread: {error}; {FEWER_THREADS}")))
}

/// Ends the program from any thread, leaving every output as it was.
fn give_up(cause: impl Display) -> ! {
    static ENDING: AtomicBool = AtomicBool::new(false);
    if ENDING.swap(true, Ordering::Relaxed) {
        // The first caller is tidying up, unless it is this thread, which ran out again in doing so.
        thread::sleep(Duration::from_secs(5));
    } else {
        files::discard_unfinished();
        console::tell(format_args!("error: {cause}"));
    }
    process::exit(FAILED.into())
}

/// The system's allocator, but a refusal ends the program with an error. Work that is known not to fit is refused
/// before it gets this far; this is for the rest, such as a codec's own buffers.
pub struct Allocator;

fn granted(start: *mut u8, bytes: usize) -> *mut u8 {
    if start.is_null() {
        let bytes = ByteCount(bytes as u128);
        give_up(format_args!("the system refused {bytes} more of memory; use a smaller size or free some memory"));
    }
    start
}

// SAFETY: every call goes on to the system's allocator unchanged, and none unwinds.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, start: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        granted(unsafe { System.realloc(start, layout, size) }, size)
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(start, layout) }
    }
}
