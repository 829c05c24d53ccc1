//! Large copies of ordinary memory, staged through pinned buffers on several threads.
//!
//! A GPU's copy engines reach only pinned memory, so the driver stages other copies too. But it does so on one thread,
//! which is several times slower than the bus, and which takes every page fault of a fresh destination itself.

use std::sync::{LazyLock, Mutex, PoisonError};
use std::{iter, ptr, thread};

use cust::context::{Context, CurrentContext};
use cust::stream::{Stream, StreamFlags};

use super::copy;
use super::status::Status;
use crate::backend::{Direction, Rows};
use crate::pages::{self, HUGE_PAGE, Pages};
use crate::{Error, Result};

/// What a thread copies at a time. It is a huge page, so that two threads never wait for the same page fault.
const CHUNK: usize = HUGE_PAGE;
/// A thread and its pinned buffer pay for themselves with about this many bytes.
const BYTES_FOR_A_THREAD: usize = 8 << 20;
/// So many fill the bus.
const MOST_THREADS: usize = 16;

/// The lanes that earlier copies have made.
#[derive(Default)]
pub struct Staging(Mutex<Vec<Lane>>);

/// What one thread copies through.
struct Lane {
    stream: Stream,
    buffer: Pages,
}

impl Lane {
    fn new() -> Result<Self> {
        let stream = Stream::new(StreamFlags::DEFAULT, None).or_fail("create a stream")?;
        let buffer = Pages::zeroed(CHUNK).ok_or(Error::NoPinnedMemory { needed: CHUNK as u128 })?;
        copy::pin(&buffer)?;
        Ok(Self { stream, buffer })
    }

    /// Copies between the buffer's first `len` bytes and those of `rows` from `offset` on.
    fn copy(&mut self, direction: Direction, len: usize, rows: Rows, offset: usize) -> Result<()> {
        let host = ptr::from_mut(&mut self.bytes()[..len]);
        // SAFETY: the buffer is this lane's alone, the rows are live, and the copy ends before this returns.
        let started = unsafe { copy::start(&self.stream, direction, host, rows, offset) };
        started.and(self.stream.synchronize().or_fail("finish a copy"))
    }

    fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the pages are initialised, and no copy is under way between calls.
        unsafe { std::slice::from_raw_parts_mut(self.buffer.start(), CHUNK) }
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        copy::unpin(&self.buffer);
    }
}

/// The threads that a copy of `bytes` is worth. With one, the driver's own copy is as good.
pub fn threads_for(bytes: usize) -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    match bytes / BYTES_FOR_A_THREAD {
        ..=1 => 1,
        threads => threads.min(MOST_THREADS).min(*CORES),
    }
}

impl Staging {
    pub fn upload(&self, context: &Context, from: &[u8], to: Rows) -> Result<()> {
        let chunks = (0..).step_by(CHUNK).zip(from.chunks(CHUNK));
        self.share(context, threads_for(from.len()), chunks, |lane, (offset, chunk)| {
            lane.bytes()[..chunk.len()].copy_from_slice(chunk);
            lane.copy(Direction::Upload, chunk.len(), to, offset)
        })
    }

    pub fn download(&self, context: &Context, from: Rows, to: &mut [u8]) -> Result<()> {
        pages::prefer_huge(to);
        let threads = threads_for(to.len());
        let (head, aligned) = to.split_at_mut(to.as_ptr().align_offset(CHUNK).min(to.len()));
        let rest = (head.len()..).step_by(CHUNK).zip(aligned.chunks_mut(CHUNK));
        self.share(context, threads, iter::once((0, head)).chain(rest), |lane, (offset, chunk)| {
            lane.copy(Direction::Download, chunk.len(), from, offset)?;
            chunk.copy_from_slice(&lane.bytes()[..chunk.len()]);
            Ok(())
        })
    }

    /// Has `threads` threads, this one among them, each take a lane and then `chunks` until none is left.
    fn share<C>(
        &self,
        context: &Context,
        threads: usize,
        chunks: impl Iterator<Item = C> + Send,
        copy: impl Fn(&mut Lane, C) -> Result<()> + Sync,
    ) -> Result<()> {
        let chunks = Mutex::new(chunks);
        let lanes = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let work = || {
            CurrentContext::set_current(context).or_fail("be selected")?;
            let kept = lanes().pop();
            let mut lane = kept.map_or_else(Lane::new, Ok)?;
            let mut left = iter::from_fn(|| chunks.lock().unwrap_or_else(PoisonError::into_inner).next());
            left.try_for_each(|chunk| copy(&mut lane, chunk))?;
            lanes().push(lane);
            Ok(())
        };
        thread::scope(|scope| {
            // If the system refuses a thread, the others take its share.
            let others: Vec<_> = (1..threads).flat_map(|_| thread::Builder::new().spawn_scoped(scope, work)).collect();
            let own = work();
            others.into_iter().try_for_each(|thread| thread.join().expect("a copy does not panic")).and(own)
        })
    }
}
