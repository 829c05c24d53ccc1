//! The textbook kernel, in as few bands of rows as keep each launch short.

use std::marker::PhantomData;

use gpu_kernels::fractal::textbook::fractal_textbook;
use gpu_kernels::fractal::{Escape, View};
use warplab_device::{Device, GridBuffer, Shape};

use super::{BLOCK, INSTRUCTIONS};
use crate::fractal::Problem;
use crate::fractal::solver::{Budget, Escapes, Meter, Solver};
use crate::{Real, Result};

pub struct Bands<T> {
    device: Device,
    view: View,
    escapes: GridBuffer<Escape>,
    precision: PhantomData<T>,
}

impl<T: Real> Bands<T> {
    pub fn new(device: &Device, problem: &Problem) -> Result<Self> {
        let escapes = GridBuffer::uninitialized(device, problem.size[0], problem.size[1])?;
        Ok(Self { device: device.clone(), view: problem.view::<T>([0.0; 2]), escapes, precision: PhantomData })
    }
}

impl<T: Real> Solver for Bands<T> {
    fn restart(&mut self, problem: &Problem, offset: [f32; 2]) -> Result<()> {
        self.view = problem.view::<T>(offset);
        Ok(())
    }

    fn advance(&mut self, _: u32, meter: &Meter) -> Result<bool> {
        let (width, height) = (self.escapes.width(), self.escapes.height());
        let rows = Budget::of::<T>(&self.device, INSTRUCTIONS).total / u64::from(width) / u64::from(self.view.limit);
        let rows = (rows.clamp(1, height.into()) as u32).next_multiple_of(BLOCK[1]);
        for top in (0..height).step_by(rows as usize) {
            meter.reach(f64::from(top) / f64::from(height))?;
            let shape = Shape::cover([width as usize, rows.min(height - top) as usize], BLOCK);
            self.device.launch(shape, fractal_textbook::<T>(&mut self.escapes, self.view, top))?;
            self.device.synchronize()?;
        }
        Ok(false)
    }

    fn escapes(&self) -> Escapes<'_> {
        Escapes::Device(&self.escapes)
    }
}
