//! What every way of counting has in common.

use std::any::Any;
use std::sync::atomic::{AtomicU64, Ordering};

use gpu_kernels::fractal::Escape;
use gpu_std::warp::WARP_SIZE;
use warplab_device::{Device, GridBuffer};

use super::Problem;
use crate::{Progress, Real, Result};

/// The units of progress in counting a picture once.
pub const WORK: u64 = 1_000_000;
/// How long a launch should take: well within a desktop's watchdog, and short enough for a prompt Ctrl-C.
const LAUNCH_SECONDS: f64 = 0.1;
/// The simulator's budget, which has no rates to derive one from.
const SIMULATOR: Budget = Budget { total: 1 << 22, each: 1 << 12 };
/// A lone warp runs at 1/16 of a multiprocessor's rate. It has one of the four schedulers, and each instruction waits
/// about four cycles for the one before.
const LONE_WARP_SLOWDOWN: u32 = 16;

/// Counts the pixels of pictures of one size.
pub trait Solver: Any {
    /// Forgets the counts, and turns to the points of `problem` at `offset` from the pixels' centres.
    fn restart(&mut self, problem: &Problem, offset: [f32; 2]) -> Result<()>;

    /// Does at least `iterations` more, and says whether any pixel is unfinished. Those are [`Escape::never`] so far.
    fn advance(&mut self, iterations: u32, meter: &Meter) -> Result<bool>;

    /// The results, once it has advanced.
    fn escapes(&self) -> Escapes<'_>;
}

/// The results of a picture's pixels, where they were made.
#[derive(Clone, Copy)]
pub enum Escapes<'a> {
    Device(&'a GridBuffer<Escape>),
    Cpu(&'a [Escape]),
}

/// Turns a solver's guess at how far it has come into [`WORK`] units of progress.
pub struct Meter<'a> {
    pub progress: Progress<'a>,
    pub reported: &'a AtomicU64,
}

impl Meter<'_> {
    /// Reports that `share` of the picture is done, and fails if the work is to stop. Progress never goes back.
    pub fn reach(&self, share: f64) -> Result<()> {
        let done = (share.clamp(0.0, 1.0) * WORK as f64) as u64;
        self.progress.add(done.saturating_sub(self.reported.fetch_max(done, Ordering::Relaxed)))
    }
}

/// How many iterations keep a launch near [`LAUNCH_SECONDS`].
#[derive(Clone, Copy)]
pub struct Budget {
    /// Of all threads together.
    pub total: u64,
    /// Of one thread, which cannot go faster however idle the device is.
    pub each: u32,
}

impl Budget {
    /// For iterations of `instructions` operations on `T`.
    pub fn of<T: Real>(device: &Device, instructions: f64) -> Self {
        let Some(gpu) = device.info().hardware else { return SIMULATOR };
        let total = LAUNCH_SECONDS * if size_of::<T>() == 4 { gpu.f32_rate } else { gpu.f64_rate } / instructions;
        let each = total / f64::from(device.info().multiprocessors * WARP_SIZE * LONE_WARP_SLOWDOWN);
        Self { total: total as u64, each: (each as u32).max(1) }
    }

    /// The iterations that each of `threads` may do.
    pub fn share(self, threads: u64) -> u32 {
        (self.total / threads.max(1)).clamp(1, self.each.into()) as u32
    }
}
