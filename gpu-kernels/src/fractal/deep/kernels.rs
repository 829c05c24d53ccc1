//! A thread for each pixel, for a bounded number of turns a launch.

use bytemuck::{Pod, Zeroable};

use gpu_std::{GridMut, Slice, SliceMut, kernel, thread, warp};

use super::{Detail, Frame, Leap, Pixel, Point, Span, Tables};
use crate::fractal::Escape;
use crate::math::Complex;

/// The shape of a block. It is narrow so that a warp has 8×4 pixels, which mostly read the same points of the orbit.
pub const BLOCK: [u32; 2] = [8, 16];
/// How long one launch goes on.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Round {
    /// 1 if the pixels start in this launch.
    pub first: u32,
    /// The most turns.
    pub turns: u32,
    /// A pixel waits once its count is past this.
    pub stop: u32,
}

struct Views {
    points: Slice<Point>,
    details: Slice<Detail>,
    leaps: Slice<Leap>,
    spans: Slice<Span>,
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
    fn leap(&self, index: u32) -> Leap {
        self.leaps.load(index as usize)
    }

    #[inline(always)]
    fn span(&self, index: u32) -> Span {
        self.spans.load(index as usize)
    }
}

/// Follows each pixel's difference from the reference orbit: with leaps and a test for cycles if `SHORTCUTS` is 1.
///
/// It adds the warps that still run to `tally[0]`, and raises `tally[1]` to the most iterations that a pixel has left.
// Left alone, `ptxas` takes two registers too many for a multiprocessor to hold five blocks.
#[kernel(instances(<0>, <1>), max_threads = 128, min_blocks = 5)]
#[allow(clippy::too_many_arguments)]
pub fn fractal_deep<const SHORTCUTS: u32>(
    pixels: GridMut<Pixel>,
    escapes: GridMut<Escape>,
    tally: SliceMut<u32>,
    points: Slice<Point>,
    details: Slice<Detail>,
    leaps: Slice<Leap>,
    spans: Slice<Span>,
    frame: Frame,
    round: Round,
) {
    let (tables, at) = (Views { points, details, leaps, spans }, thread::index_2d());
    let (mut pixel, dc) = frame.begin(at);
    if round.first == 1 {
        escapes.store_if(pixels.contains(at), at, Escape::never(frame.limit));
    } else {
        pixel = pixels.load_or(at, pixel);
    }
    let mine = pixels.contains(at) & pixel.is_running();

    // The vote brings the lanes together again after each turn.
    for _ in 0..round.turns {
        let due = mine & pixel.is_running() & (pixel.count <= round.stop);
        if !warp::any(due) {
            break;
        }
        if due {
            let end = match SHORTCUTS {
                0 => pixel.turn::<false>(dc, &frame, &tables),
                _ => pixel.turn::<true>(dc, &frame, &tables),
            };
            if let Some(escape) = end {
                escapes.store(at, escape);
            }
        }
    }
    pixels.store_if(mine, at, pixel);

    // One more than is left, since a pixel at the limit needs a turn to end.
    let left = warp::reduce_max(if mine & pixel.is_running() { frame.limit - pixel.count + 1 } else { 0 });
    if (warp::lane_id() == 0) & (left > 0) {
        tally.atomic_add(0, 1);
        tally.atomic_max(1, left);
    }
}
