//! Launches the deep kernel, on a GPU or on the simulator.

use gpu_kernels::fractal::Escape;
use gpu_kernels::fractal::deep::kernels::{BLOCK, Round, fractal_deep};
use gpu_kernels::fractal::deep::{BURST, Pixel};
use gpu_std::warp::WARP_SIZE;
use warplab_device::{Buffer, Device, GridBuffer, Shape};

use super::Pass;
use super::guide::{Guide, Uploaded, reach};
use crate::Result;
use crate::fractal::solver::{Budget, Meter};

/// What an iteration costs, with its tests and its load, in the time of an f64 instruction.
const INSTRUCTIONS: f64 = 24.0;

pub struct Rounds {
    device: Device,
    pub escapes: GridBuffer<Escape>,
    pixels: GridBuffer<Pixel>,
    tally: Buffer<u32>,
}

impl Rounds {
    pub fn new(device: &Device, [width, height]: [u32; 2]) -> Result<Self> {
        Ok(Self {
            device: device.clone(),
            escapes: GridBuffer::uninitialized(device, width, height)?,
            pixels: GridBuffer::uninitialized(device, width, height)?,
            tally: Buffer::uninitialized(device, 2)?,
        })
    }

    /// Does `pass`, and gives the lowest count among the pixels that still run.
    pub fn run(&mut self, guide: &mut Guide, pass: Pass, meter: &Meter) -> Result<Option<u32>> {
        let (Self { device, escapes, pixels, tally }, frame) = (self, pass.frame);
        let Uploaded { points, details, leaps, spans } = guide.upload(device)?;
        let (width, height) = (escapes.width(), escapes.height());
        let shape = Shape::cover([width as usize, height as usize], BLOCK);
        let all = u64::from(width.div_ceil(BLOCK[0])) * u64::from(height.div_ceil(WARP_SIZE / BLOCK[0]));
        let (budget, mut warps, mut first) = (Budget::of::<f64>(device, INSTRUCTIONS), all, pass.first);
        loop {
            let turns = budget.share(warps * u64::from(WARP_SIZE)).div_ceil(BURST);
            let round = Round { first: first.into(), turns, stop: pass.stop };
            tally.zero()?;
            let kernel = if pass.shortcuts { fractal_deep::<1> } else { fractal_deep::<0> };
            let call = kernel(&mut *pixels, &mut *escapes, &mut *tally, points, details, leaps, spans, frame, round);
            device.launch(shape, call)?;
            let mut counted = [0; 2];
            tally.download(&mut counted)?;
            let Some(left) = counted[1].checked_sub(1) else { return Ok(None) };
            (warps, first) = (counted[0].into(), false);
            reach(meter, 1.0 - warps as f64 / all as f64 * f64::from(left) / f64::from(frame.limit))?;
            if frame.limit - left > pass.stop {
                return Ok(Some(frame.limit - left));
            }
        }
    }
}
