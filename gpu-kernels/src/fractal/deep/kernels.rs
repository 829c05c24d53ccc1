//! The perturbation kernel: a thread for each pixel, and a bounded number of [steps](Pixel::step) a launch.

use bytemuck::{Pod, Zeroable};
use gpu_std::{GridMut, Slice, SliceMut, kernel, thread, warp};

use super::{Detail, Entry, Frame, Jump, Pixel, Point, Tables, Validity};
use crate::fractal::Escape;
use crate::math::Complex;

/// The shape of a block. It is narrow so that a warp has 8×4 pixels, which mostly read the same points of the orbit.
pub const BLOCK: [u32; 2] = [8, 16];
/// Threads in a block.
pub const THREADS: u32 = BLOCK[0] * BLOCK[1];
/// Blocks on a multiprocessor. Left alone, `ptxas` takes two registers too many for that.
pub const BLOCKS: u32 = 5;

/// The counter of the warps that still run.
pub const RUNNING_WARPS: usize = 0;
/// The counter of the most iterations that a pixel has left, plus 1. It stays 0 if every pixel has ended.
pub const MOST_LEFT: usize = 1;
/// Counters that a launch needs, zeroed.
pub const COUNTERS: usize = 2;

/// The work of one launch.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Round {
    /// 1 if the pixels start in this launch.
    pub first: u32,
    /// The most steps.
    pub steps: u32,
    /// A pixel waits once its count is past this.
    pub stop: u32,
}

struct Views {
    points: Slice<Point>,
    details: Slice<Detail>,
    entries: Slice<Entry>,
    jumps: Slice<Jump>,
    validities: Slice<Validity>,
}

impl Tables for Views {
    #[inline(always)]
    fn point(&self, index: u32) -> Complex<f64> {
        self.points.load(index as usize).0
    }

    #[inline(always)]
    fn detail(&self, index: u32) -> Detail {
        self.details.load(index as usize)
    }

    #[inline(always)]
    fn entry(&self, index: u32) -> Entry {
        self.entries.load(index as usize)
    }

    #[inline(always)]
    fn jump(&self, number: u32) -> Jump {
        self.jumps.load(number as usize)
    }

    #[inline(always)]
    fn validity(&self, number: u32) -> Validity {
        self.validities.load(number as usize)
    }
}

/// Follows each pixel's difference from the reference orbit: with jumps and periodicity checking if `SHORTCUTS` is 1.
#[kernel(instances(<0>, <1>), max_threads = THREADS, min_blocks = BLOCKS)]
#[allow(clippy::too_many_arguments)]
pub fn fractal_deep<const SHORTCUTS: u32>(
    pixels: GridMut<Pixel>,
    escapes: GridMut<Escape>,
    counters: SliceMut<u32>,
    points: Slice<Point>,
    details: Slice<Detail>,
    entries: Slice<Entry>,
    jumps: Slice<Jump>,
    validities: Slice<Validity>,
    frame: Frame,
    round: Round,
) {
    let (tables, at) = (Views { points, details, entries, jumps, validities }, thread::index_2d());
    let (mut pixel, dc) = frame.begin(at);
    if round.first == 1 {
        escapes.store_if(pixels.contains(at), at, Escape::never(frame.limit));
    } else {
        pixel = pixels.load_or(at, pixel);
    }
    let was_running = pixels.contains(at) & pixel.is_running();

    // Lanes diverge within a step. The vote makes them reconverge before the next.
    for _ in 0..round.steps {
        let due = was_running & pixel.is_running() & (pixel.count <= round.stop);
        if !warp::any(due) {
            break;
        }
        if due {
            let end = match SHORTCUTS {
                0 => pixel.step::<false>(dc, &frame, &tables),
                _ => pixel.step::<true>(dc, &frame, &tables),
            };
            if let Some(escape) = end {
                escapes.store(at, escape);
            }
        }
    }
    pixels.store_if(was_running, at, pixel);

    // A pixel at the limit has no iteration left but needs a step to end, hence the 1.
    let left = warp::reduce_max(if was_running & pixel.is_running() { frame.limit - pixel.count + 1 } else { 0 });
    if (warp::lane_id() == 0) & (left > 0) {
        counters.atomic_add(RUNNING_WARPS, 1);
        counters.atomic_max(MOST_LEFT, left);
    }
}
