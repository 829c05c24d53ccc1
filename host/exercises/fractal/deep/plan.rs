//! Launches the deep kernel, on a GPU or on the simulator.

use gpu_kernels::fractal::Escape;
use gpu_kernels::fractal::deep::kernels::{BLOCK, COUNTERS, MOST_LEFT, RUNNING_WARPS, Round, fractal_deep};
use gpu_kernels::fractal::deep::{F64_ITERATIONS, Pixel};
use gpu_std::warp::WARP_SIZE;
use warplab_device::{Buffer, Device, GridBuffer, Shape};

use super::Task;
use super::reference_orbits::{ReferenceOrbits, Uploaded, report_pixels};
use crate::Result;
use crate::fractal::solver::{Budget, Meter};

/// What an iteration costs, with its tests and its load, in the time of an f64 instruction.
const INSTRUCTIONS: f64 = 24.0;

pub struct Rounds {
    device: Device,
    pub escapes: GridBuffer<Escape>,
    pixels: GridBuffer<Pixel>,
    counters: Buffer<u32>,
}

impl Rounds {
    pub fn new(device: &Device, [width, height]: [u32; 2]) -> Result<Self> {
        Ok(Self {
            device: device.clone(),
            escapes: GridBuffer::uninitialized(device, width, height)?,
            pixels: GridBuffer::uninitialized(device, width, height)?,
            counters: Buffer::uninitialized(device, COUNTERS)?,
        })
    }

    /// Does `task`, and gives the lowest count among the pixels that still run.
    pub fn run(&mut self, orbits: &mut ReferenceOrbits, task: Task, meter: &Meter) -> Result<Option<u32>> {
        let (Self { device, escapes, pixels, counters }, frame) = (self, task.frame);
        let Uploaded { points, details, entries, jumps, validities } = orbits.upload(device)?;
        let (width, height) = (escapes.width(), escapes.height());
        let shape = Shape::cover([width as usize, height as usize], BLOCK);
        let all = u64::from(width.div_ceil(BLOCK[0])) * u64::from(height.div_ceil(WARP_SIZE / BLOCK[0]));
        let (budget, mut warps, mut first) = (Budget::of::<f64>(device, INSTRUCTIONS), all, task.first);
        loop {
            let steps = budget.share(warps * u64::from(WARP_SIZE)).div_ceil(F64_ITERATIONS);
            let round = Round { first: first.into(), steps, stop: task.stop };
            counters.zero()?;
            let kernel = if task.shortcuts { fractal_deep::<1> } else { fractal_deep::<0> };
            let call = kernel(
                &mut *pixels,
                &mut *escapes,
                &mut *counters,
                points,
                details,
                entries,
                jumps,
                validities,
                frame,
                round,
            );
            device.launch(shape, call)?;
            let mut counted = [0; COUNTERS];
            counters.download(&mut counted)?;
            let Some(left) = counted[MOST_LEFT].checked_sub(1) else { return Ok(None) };
            (warps, first) = (counted[RUNNING_WARPS].into(), false);
            report_pixels(meter, &frame, 1.0 - warps as f64 / all as f64 * f64::from(left) / f64::from(frame.limit))?;
            if frame.limit - left > task.stop {
                return Ok(Some(frame.limit - left));
            }
        }
    }
}
