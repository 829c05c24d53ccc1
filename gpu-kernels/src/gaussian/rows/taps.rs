//! Loop unrolling, with the weights in constant memory.
//!
//! A multiply-add is quicker when its weight needs no register. Kernel parameters lie in constant memory, where an
//! instruction can read them at a fixed address. So a filter whose weights all fit in the parameters is unrolled whole,
//! and only a longer one loops over weights in global memory.
//!
//! Both functions are unsafe as those of [`Window`] are.

use core::ops::Range;

use gpu_std::{Quad, Slice};

use super::window::Window;
use super::{CHUNK, PARAMETER_TAPS, RUN};

/// Adds the first `taps` of `weights`, rounded up to a whole quad.
#[inline(always)]
pub unsafe fn add_from_parameters(
    mut window: Window,
    sums: &mut [f32; RUN],
    weights: &[f32; PARAMETER_TAPS],
    taps: u32,
) {
    // Two nested loops, since the compiler unrolls one that may end early only if it has at most eight iterations.
    for chunk in 0..PARAMETER_TAPS / CHUNK {
        for quad in 0..CHUNK / 4 {
            let first = chunk * CHUNK + 4 * quad;
            if first as u32 >= taps {
                return;
            }
            for tap in 0..4 {
                // SAFETY: the caller's promise.
                unsafe { window.add(sums, weights[first + tap]) };
            }
        }
    }
}

/// Adds these `chunks` of `weights`, which must hold them.
#[inline(always)]
pub unsafe fn add_from_memory(
    mut window: Window,
    sums: &mut [f32; RUN],
    weights: Slice<Quad<f32>>,
    chunks: Range<u32>,
) {
    for chunk in chunks {
        for quad in 0..CHUNK / 4 {
            // SAFETY: the caller's promise.
            let Quad(weights) = unsafe { weights.load_unchecked(chunk as usize * (CHUNK / 4) + quad) };
            for tap in 0..4 {
                // SAFETY: the caller's promise.
                unsafe { window.add(sums, weights[tap]) };
            }
        }
    }
}
