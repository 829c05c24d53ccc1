//! What the CPU paths share: choosing the instruction set at run time, aligned scratch memory, and tiles for threads.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use rayon::prelude::*;

/// Elements that an inner loop handles at once: one AVX-512 register of f32, or several narrower ones.
pub const LANES: usize = 16;

const CACHE_LINE: usize = 64;

/// Runs `work` compiled for the best instruction set that this CPU has.
///
/// Only what is inlined into `work` benefits, so it and all that it calls must be `#[inline(always)]`. Without the
/// FMA instructions, a fused multiply-add is a library call that costs tens of times as much.
#[inline(always)]
pub fn dispatch<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// Stops the compiler from vectorising across the iterations of a loop whose body is already a vector, which it would
/// do with slow gathers.
#[inline(always)]
pub fn keep_loop_as_written() {
    std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
}

/// Prefetches `values` into the cache. The hardware's own prefetcher misses short runs that lie far apart.
#[inline(always)]
pub fn prefetch<T>(values: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for line in values.chunks(CACHE_LINE / size_of::<T>()) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: every x86-64 CPU has SSE, and a prefetch changes no value.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(line.as_ptr().cast()) };
    }
    let _ = values;
}

/// Pre-faults the pages of fresh zeros on all threads, so that the work does not stop for them one by one.
pub fn touch<T: Pod + Send>(zeros: &mut [T]) {
    const PAGE: usize = 4096;
    zeros.par_chunks_mut(PAGE / size_of::<T>()).with_min_len(512).for_each(|page| page[0] = T::zeroed());
}

/// Zeros that start on a cache line.
pub struct Aligned<T> {
    memory: Vec<T>,
    start: usize,
}

impl<T: Pod> Aligned<T> {
    pub fn zeroed(len: usize) -> Self {
        let mut memory = vec![T::zeroed(); len + CACHE_LINE];
        let start = memory.as_ptr().align_offset(CACHE_LINE).min(CACHE_LINE);
        memory.truncate(start + len);
        Self { memory, start }
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.memory[self.start..]
    }
}

impl<T> DerefMut for Aligned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.memory[self.start..]
    }
}

/// Cuts a grid of `width` into tiles of at most `[columns, rows]`, and calls `work` on all threads with the column
/// and row at which each starts, and with its rows.
pub fn for_each_tile<T: Send>(
    cells: &mut [T],
    width: usize,
    [columns, rows]: [usize; 2],
    work: impl Fn([usize; 2], &mut [&mut [T]]) + Sync,
) {
    cells.par_chunks_mut(width * rows).enumerate().for_each(|(down, band)| {
        let mut tiles: Vec<Vec<&mut [T]>> = (0..width.div_ceil(columns)).map(|_| Vec::with_capacity(rows)).collect();
        for row in band.chunks_mut(width) {
            tiles.iter_mut().zip(row.chunks_mut(columns)).for_each(|(tile, part)| tile.push(part));
        }
        tiles.par_iter_mut().enumerate().for_each(|(across, tile)| work([across * columns, down * rows], tile));
    });
}
