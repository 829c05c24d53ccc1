//! A fast Gauss transform, for a wide blur: some fifty multiply-adds a sample, in place of one for each tap.
//!
//! Over a *run* of pixels well shorter than σ, the weights are a polynomial of low degree. So all that a distant sum
//! needs of a run is a few *moments*. Only the samples at the ends of the weights' reach are read again:
//!
//! ```text
//!                               ┌ run ┐
//! line      ├ head ┼ run ┼ run ┼ run ┼ run ┼ run ┼ rest ┼ tail ┤
//! its first ╰───────────────── weights ─────────────────╯
//! its last        ╰───────────────── weights ─────────────────╯
//! ```
//!
//! No sample is ever subtracted from a sum, so none has any effect beyond the weights' reach.
//!
//! The filter runs down the columns and stores its result transposed, so the same kernels serve the rows next. There a
//! line takes every `stride`th row of the grid, one line for each channel.

pub mod fused;
pub mod translate;
mod transpose;
pub mod window;

use gpu_std::{Grid, GridMut, Slice, SliceMut, Xy, kernel, shared, thread};

use self::transpose::Transposer;
use self::window::{CHUNK, Chunk, TERMS, Window};
use super::{block, mirror};

/// Threads in a block, each with a column of its own. Blocks go down the grid first, so that they share the L2 cache.
pub const THREADS: u32 = 128;

/// The shared memory of a block.
pub const fn shared_bytes(run: u32) -> usize {
    (4 * THREADS * (run + 1)) as usize
}

/// Like [`mirror`], for up to two lengths beyond the line's end.
#[inline(always)]
pub fn mirror_twice(at: i32, len: u32) -> u32 {
    mirror(if at >= 2 * len as i32 { at - 2 * len as i32 } else { at }, len)
}

/// Where the moments or the polynomials keep a term for column `x`. Each channel of a run is a `row` of terms.
#[inline(always)]
fn place(row: u32, term: usize, width: u32, x: u32) -> usize {
    (row as usize * TERMS + term) * width as usize + x as usize
}

/// A thread's run, of one channel of one column.
#[derive(Clone, Copy)]
struct Task {
    from: Grid<f32>,
    x: u32,
    index: u32,
    channel: u32,
    stride: u32,
    len: u32,
}

impl Task {
    #[inline(always)]
    fn new(from: Grid<f32>, stride: u32, first: Xy) -> Self {
        let Xy { x: down, y: across } = block(first);
        // Threads that overhang the grid repeat its last column.
        let (x, len) = ((across * THREADS + thread::thread_idx_x()).min(from.width() - 1), from.height() / stride);
        Self { from, x, index: down / stride, channel: down % stride, stride, len }
    }

    #[inline(always)]
    fn chunk(self, start: i32) -> Chunk<1> {
        let load = |pixel: u32| [self.from.load_or(Xy::new(self.x, pixel * self.stride + self.channel), 0.0)];
        let mut samples = [[0.0]; CHUNK as usize];
        // The second branch is the boundary variant. It would do for both, but the first needs no mirror.
        if start >= 0 && start as u32 + CHUNK <= self.len {
            for i in 0..CHUNK {
                samples[i as usize] = load(start as u32 + i);
            }
        } else {
            for i in 0..CHUNK {
                samples[i as usize] = load(mirror_twice(start + i as i32, self.len));
            }
        }
        samples
    }

    /// Where a term of this run is kept for column `x`. Rows are padded to whole quads.
    #[inline(always)]
    fn place(self, term: usize, x: u32) -> usize {
        place(self.index * self.stride + self.channel, term, self.from.width().next_multiple_of(4), x)
    }
}

/// Sums the moments of each run down the columns.
#[kernel(max_threads = THREADS)]
pub fn gaussian_tuned_moments(from: Grid<f32>, stride: u32, window: Window, moments: SliceMut<f32>, first: Xy) {
    let (task, x) = (Task::new(from, stride, first), block(first).y * THREADS + thread::thread_idx_x());
    if x < from.width().next_multiple_of(4) {
        let sums = window.moments(task.index, |at| task.chunk(at));
        for term in 0..TERMS {
            moments.store(task.place(term, x), sums[term][0]);
        }
    }
}

/// Blurs down the columns, and sets `to` to the transposed result, or adds that if `add`.
#[kernel(max_threads = THREADS, min_blocks = 4)]
pub fn gaussian_tuned_wide(
    from: Grid<f32>,
    stride: u32,
    window: Window,
    polynomials: Slice<f32>,
    to: GridMut<f32>,
    add: bool,
    first: Xy,
) {
    let (task, me, run) = (Task::new(from, stride, first), thread::thread_idx_x(), window.run);
    let tile = shared::dynamic().take::<f32>(shared_bytes(run) / 4).grid(run + 1, THREADS);
    let line = |at| task.chunk(at);
    let mut whole = [[0.0]; TERMS];
    for term in 0..TERMS {
        whole[term] = [polynomials.load(task.place(term, task.x))];
    }
    let mine = tile.row(me);
    // SAFETY: the window emits only pixels of the run, which the thread's row of the tile holds.
    let keep = |pixel: u32, sum: f32| unsafe { mine.store_unchecked(pixel as usize, sum) };
    // SAFETY: likewise.
    let kept = |pixel: u32| unsafe { mine.load_unchecked(pixel as usize) };

    let middle = window.middle(task.index, whole, line);
    window.head(task.index, line, |pixel, [sum]| keep(pixel, sum));
    window.tail(task.index, middle, line, |pixel, [sum]| keep(pixel, kept(pixel) + sum));
    let corner = Xy::new(task.index * run * stride + task.channel, block(first).y * THREADS);
    Transposer { to, corner, stride, add }.store(tile, THREADS);
}
