//! Passes of a few iterations, between two ping-pong buffers of states.

use std::mem::swap;

use gpu_kernels::fractal::progressive::{State, fractal_pass, fractal_start};
use gpu_kernels::fractal::{Escape, View};
use warplab_device::{Buffer, Device, GridBuffer, Shape};

use super::{BLOCK, INSTRUCTIONS};
use crate::fractal::Problem;
use crate::fractal::solver::{Budget, Escapes, Meter, Solver};
use crate::{Real, Result};

/// Passes after which the host asks whether any pixel is left, which makes it wait for the device.
const PASSES_BETWEEN_WAITS: u32 = 64;

pub struct Passes<T> {
    device: Device,
    view: View,
    escapes: GridBuffer<Escape>,
    current: GridBuffer<State<T>>,
    next: GridBuffer<State<T>>,
    /// The last iteration that some orbit outlasted.
    unfinished: Buffer<u32>,
    pass: u32,
    done: u32,
}

impl<T: Real> Passes<T> {
    pub fn bytes(problem: &Problem) -> u128 {
        2 * GridBuffer::<State<T>>::bytes_for(problem.size[0], problem.size[1])
    }

    pub fn new(device: &Device, problem: &Problem, pass: u32) -> Result<Self> {
        let [width, height] = problem.size;
        Ok(Self {
            device: device.clone(),
            view: problem.view::<T>([0.0; 2]),
            escapes: GridBuffer::uninitialized(device, width, height)?,
            current: GridBuffer::uninitialized(device, width, height)?,
            next: GridBuffer::uninitialized(device, width, height)?,
            unfinished: Buffer::uninitialized(device, 1)?,
            pass,
            done: 0,
        })
    }
}

impl<T: Real> Solver for Passes<T> {
    fn restart(&mut self, problem: &Problem, offset: [f32; 2]) -> Result<()> {
        (self.view, self.done) = (problem.view::<T>(offset), 0);
        Ok(())
    }

    fn advance(&mut self, iterations: u32, meter: &Meter) -> Result<bool> {
        let Self { device, view, escapes, current, next, unfinished, pass, done } = self;
        let size = [escapes.width(), escapes.height()];
        let shape = Shape::cover(size.map(|side| side as usize), BLOCK);
        if *done == 0 {
            unfinished.zero()?;
            device.launch(shape, fractal_start::<T>(&mut *current, &mut *escapes, *view))?;
        }
        let most = Budget::of::<T>(device, INSTRUCTIONS).share(u64::from(size[0]) * u64::from(size[1]));
        let pass = most.min(*pass);
        let (end, batch) =
            (done.saturating_add(iterations).min(view.limit), pass * (most / pass).min(PASSES_BETWEEN_WAITS));
        while *done < end {
            meter.reach(f64::from(*done) / f64::from(view.limit))?;
            let wait_at = done.saturating_add(batch).min(end);
            while *done < wait_at {
                *done = done.saturating_add(pass).min(wait_at);
                let call = fractal_pass::<T>(&*current, &mut *next, &mut *escapes, &mut *unfinished, *view, *done);
                device.launch(shape, call)?;
                swap(current, next);
            }
            if unfinished.to_vec()?[0] < *done {
                return Ok(false);
            }
        }
        Ok(*done < view.limit)
    }

    fn escapes(&self) -> Escapes<'_> {
        Escapes::Device(&self.escapes)
    }
}
