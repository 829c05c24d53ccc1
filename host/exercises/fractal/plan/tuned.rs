//! Rounds of the tuned kernels, each on the orbits that the last one parked.

use std::mem::swap;

use gpu_kernels::fractal::tuned::{FIRST_LEAP, LEAP, Parked, Round, THREADS, TILE, fractal_resume, fractal_tuned};
use gpu_kernels::fractal::{Escape, View};
use gpu_std::Xy;
use warplab_device::{Buffer, Device, GridBuffer, Shape};

use crate::fractal::Problem;
use crate::fractal::solver::{Budget, Escapes, Meter, Solver};
use crate::{Real, Result};

/// The most pixels that are started together. It bounds the lists, which must have room for all of them.
const PIXELS: u32 = 1 << 24;
/// The instructions of an iteration, with its share of the tests.
const INSTRUCTIONS: f64 = 5.0;
/// The iterations of the first round. Shorter rounds keep warps fuller, but each costs a trip through memory.
const FIRST_ROUND: u32 = 512;
/// Orbits for each multiprocessor below which the device is partly idle, so that packing them gains nothing.
const CROWD: u32 = 512;

pub struct Rounds<T> {
    device: Device,
    view: View,
    escapes: GridBuffer<Escape>,
    parked: Buffer<Parked<T>>,
    waiting: Buffer<Parked<T>>,
    length: Buffer<u32>,
    shortcuts: bool,
}

/// The size of the parts in which a picture is done: whole tiles, unless it is the picture's own.
fn part([width, height]: [u32; 2]) -> [u32; 2] {
    let width = width.min(PIXELS / TILE[1]);
    [width, height.min(PIXELS / width / TILE[1] * TILE[1])]
}

impl<T: Real> Rounds<T> {
    pub fn bytes(problem: &Problem) -> u128 {
        2 * u128::from(part(problem.size).iter().product::<u32>()) * size_of::<Parked<T>>() as u128
    }

    pub fn new(device: &Device, problem: &Problem, shortcuts: bool) -> Result<Self> {
        let list = || Buffer::uninitialized(device, part(problem.size).iter().product::<u32>() as usize);
        Ok(Self {
            device: device.clone(),
            view: problem.view::<T>([0.0; 2]),
            escapes: GridBuffer::uninitialized(device, problem.size[0], problem.size[1])?,
            parked: list()?,
            waiting: list()?,
            length: Buffer::uninitialized(device, 1)?,
            shortcuts,
        })
    }

    /// Finishes the pixels of `size` at `origin`, and tells `report` after each round how many are left.
    fn count(&mut self, origin: Xy, size: [u32; 2], report: impl Fn(u32) -> Result<()>) -> Result<()> {
        let Self { device, view, escapes, parked, waiting, length, shortcuts } = self;
        let budget = Budget::of::<T>(device, INSTRUCTIONS);
        let round = |orbits: u32, iterations: u32, leap: u32| {
            let iterations = if orbits > CROWD * device.info().multiprocessors { iterations } else { u32::MAX };
            Round { leaps: iterations.min(budget.share(orbits.into())).div_ceil(leap), shortcuts: (*shortcuts).into() }
        };

        let mut iterations = FIRST_ROUND;
        let first = round(size[0] * size[1], iterations, FIRST_LEAP);
        let shape = Shape::new([size[0].div_ceil(TILE[0]), size[1].div_ceil(TILE[1])], [THREADS]);
        length.zero()?;
        device.launch(shape, fractal_tuned::<T>(&mut *escapes, &mut *parked, &mut *length, *view, first, origin))?;
        loop {
            let left = length.to_vec()?[0];
            report(left)?;
            if left == 0 {
                return Ok(());
            }
            swap(parked, waiting);
            iterations = iterations.saturating_mul(2);
            length.zero()?;
            let round = round(left, iterations, LEAP);
            let call = fractal_resume::<T>(&mut *escapes, &mut *parked, &mut *length, *view, round, &*waiting, left);
            device.launch(Shape::cover([left as usize], [THREADS]), call)?;
        }
    }
}

impl<T: Real> Solver for Rounds<T> {
    fn restart(&mut self, problem: &Problem, offset: [f32; 2]) -> Result<()> {
        self.view = problem.view::<T>(offset);
        Ok(())
    }

    fn advance(&mut self, _: u32, meter: &Meter) -> Result<bool> {
        let (width, height) = (self.escapes.width(), self.escapes.height());
        let ([columns, rows], all, mut started) = (part([width, height]), f64::from(width) * f64::from(height), 0.0);
        for y in (0..height).step_by(rows as usize) {
            for x in (0..width).step_by(columns as usize) {
                let size = [columns.min(width - x), rows.min(height - y)];
                started += f64::from(size[0] * size[1]);
                self.count(Xy::new(x, y), size, |left| meter.reach((started - f64::from(left)) / all))?;
            }
        }
        Ok(false)
    }

    fn escapes(&self) -> Escapes<'_> {
        Escapes::Device(&self.escapes)
    }
}
