//! Deep zoom on the CPU: the kernel's steps, on all threads.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use gpu_kernels::fractal::Escape;
use gpu_kernels::fractal::deep::Pixel;
use gpu_std::Xy;
use rayon::prelude::*;

use super::Task;
use super::reference_orbits::{Slices, report_pixels};
use crate::Result;
use crate::engine::{memory, simd};
use crate::fractal::Problem;
use crate::fractal::solver::Meter;

/// Pixels that a thread takes at once.
const RUN: usize = 64;
/// Steps between two polls for cancellation: a few milliseconds.
const POLL_INTERVAL: u32 = 1 << 15;

pub struct Runs {
    pub escapes: Vec<Escape>,
    /// The pixels of each run between passes. With only one, none are kept.
    kept: Vec<Vec<Pixel>>,
    width: usize,
}

impl Runs {
    pub fn new(problem: &Problem, stops_early: bool) -> Result<Self> {
        let escapes: Vec<Escape> = memory::zeroed(problem.pixels() as usize, &problem.subject())?;
        let run = vec![<Pixel as bytemuck::Zeroable>::zeroed(); if stops_early { RUN } else { 0 }];
        Ok(Self { kept: vec![run; escapes.len().div_ceil(RUN)], escapes, width: problem.size[0] as usize })
    }

    /// Does `task`, and gives the lowest count among the pixels that still run.
    pub fn run(&mut self, tables: &Slices, task: Task, meter: &Meter) -> Result<Option<u32>> {
        let (width, frame) = (self.width, &task.frame);
        let (finished, lowest) = (AtomicU64::new(0), AtomicU32::new(u32::MAX));
        let per_run = f64::from(task.stop) / f64::from(frame.limit) / self.kept.len() as f64;
        let report =
            |more| report_pixels(meter, frame, (finished.fetch_add(more, Ordering::Relaxed) + more) as f64 * per_run);
        self.escapes.par_chunks_mut(RUN).zip(&mut self.kept).enumerate().try_for_each(|(run, (escapes, kept))| {
            simd::dispatch(
                #[inline(always)]
                || {
                    let (mut steps, mut least) = (0u32, u32::MAX);
                    for (place, escape) in escapes.iter_mut().enumerate() {
                        let number = run * RUN + place;
                        let (fresh, dc) = frame.begin(Xy::new((number % width) as u32, (number / width) as u32));
                        let mut pixel = if task.first { fresh } else { kept[place] };
                        while pixel.is_running() && pixel.count <= task.stop {
                            let end = match task.shortcuts {
                                true => pixel.step::<true>(dc, frame, tables),
                                false => pixel.step::<false>(dc, frame, tables),
                            };
                            *escape = end.unwrap_or(Escape::never(frame.limit));
                            steps = (steps + 1) % POLL_INTERVAL;
                            if steps == 0 {
                                report(0)?;
                            }
                        }
                        if pixel.is_running() {
                            least = least.min(pixel.count);
                        }
                        if let Some(kept) = kept.get_mut(place) {
                            *kept = pixel;
                        }
                    }
                    lowest.fetch_min(least, Ordering::Relaxed);
                    report(1)
                },
            )
        })?;
        Ok(Some(lowest.into_inner()).filter(|&count| count != u32::MAX))
    }
}
