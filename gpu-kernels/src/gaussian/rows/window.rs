//! A sliding window in registers: one load from shared memory serves `RUN` multiply-adds.
//!
//! A thread keeps the sums of its run, and a window of the samples under them. Each tap moves the window on by one
//! sample. In unrolled code that only renames the registers.

use gpu_std::{Real, Shared};

use super::RUN;

/// Where a thread's samples lie in the tile.
#[derive(Clone, Copy)]
pub struct Run {
    pub start: u32,
    pub channels: u32,
}

impl Run {
    #[inline(always)]
    pub fn index(self, pixel: u32) -> usize {
        (self.start + pixel * self.channels) as usize
    }
}

/// The samples under a run's sums. The run's first sample goes with the first tap of the first sum.
///
/// Its functions are unsafe since the tile must hold the run's first `RUN − 1` pixels, and one more for each tap.
pub struct Window {
    samples: [f32; RUN],
    tile: Shared<f32>,
    next: usize,
    stride: usize,
}

impl Window {
    #[inline(always)]
    pub unsafe fn new(run: Run, tile: Shared<f32>) -> Self {
        let mut window = Self { samples: [0.0; RUN], tile, next: run.index(0), stride: run.channels as usize };
        for _ in 1..RUN {
            // SAFETY: the caller's promise.
            unsafe { window.slide() };
        }
        window
    }

    #[inline(always)]
    unsafe fn slide(&mut self) {
        for pixel in 1..RUN {
            self.samples[pixel - 1] = self.samples[pixel];
        }
        // SAFETY: the caller's promise.
        self.samples[RUN - 1] = unsafe { self.tile.load_unchecked(self.next) };
        self.next += self.stride;
    }

    /// Slides on by one sample, and adds that tap to every sum.
    #[inline(always)]
    pub unsafe fn add(&mut self, sums: &mut [f32; RUN], weight: f32) {
        // SAFETY: the caller's promise.
        unsafe { self.slide() };
        for pixel in 0..RUN {
            sums[pixel] = weight.fma(self.samples[pixel], sums[pixel]);
        }
    }
}
