//! Rounds of the tuned kernels, each on the orbits that the last one left in its work queue.

use std::mem::swap;

use gpu_kernels::fractal::tuned::{
    FIRST_BATCH, LATER_BATCH, Round, THREADS, TILE, WorkItem, fractal_resume, fractal_tuned,
};
use gpu_kernels::fractal::{Escape, View};
use gpu_std::Xy;
use warplab_device::{Buffer, Device, GridBuffer, Shape};

use crate::fractal::Problem;
use crate::fractal::solver::{Budget, Escapes, Meter, Solver};
use crate::{Real, Result};

/// The most pixels that are started together. It bounds the queues, which must have room for all of them.
const QUEUE_CAPACITY: u32 = 1 << 24;
/// The instructions of an iteration, with its share of the tests.
const INSTRUCTIONS: f64 = 5.0;
/// The iterations of the first round; each later one has twice as many. Shorter rounds keep warps fuller, but each
/// costs a trip through memory.
const FIRST_ROUND: u32 = 512;
/// With no more orbits than this for each multiprocessor, the device is partly idle and compaction gains nothing. A
/// round then lasts as long as a launch may.
const SATURATING_ORBITS: u32 = 512;

pub struct Rounds<T> {
    device: Device,
    view: View,
    escapes: GridBuffer<Escape>,
    queue: Buffer<WorkItem<T>>,
    waiting: Buffer<WorkItem<T>>,
    length: Buffer<u32>,
    shortcuts: bool,
}

/// The size of the parts in which a large picture is done. Parts meet at tiles' edges, so no pixel is started twice.
fn part([width, height]: [u32; 2]) -> [u32; 2] {
    let width = width.min(QUEUE_CAPACITY / TILE[1]);
    [width, height.min(QUEUE_CAPACITY / width / TILE[1] * TILE[1])]
}

impl<T: Real> Rounds<T> {
    pub fn bytes(problem: &Problem) -> u128 {
        2 * u128::from(part(problem.size).iter().product::<u32>()) * size_of::<WorkItem<T>>() as u128
    }

    pub fn new(device: &Device, problem: &Problem, shortcuts: bool) -> Result<Self> {
        let queue = || Buffer::uninitialized(device, part(problem.size).iter().product::<u32>() as usize);
        Ok(Self {
            device: device.clone(),
            view: problem.view::<T>([0.0; 2]),
            escapes: GridBuffer::uninitialized(device, problem.size[0], problem.size[1])?,
            queue: queue()?,
            waiting: queue()?,
            length: Buffer::uninitialized(device, 1)?,
            shortcuts,
        })
    }

    /// Finishes the pixels of `size` at `origin`, and tells `report` after each round how many are left.
    fn count(&mut self, origin: Xy, size: [u32; 2], report: impl Fn(u32) -> Result<()>) -> Result<()> {
        let Self { device, view, escapes, queue, waiting, length, shortcuts } = self;
        let budget = Budget::of::<T>(device, INSTRUCTIONS);
        let round = |orbits: u32, iterations: u32, batch: u32| {
            let iterations =
                if orbits > SATURATING_ORBITS * device.info().multiprocessors { iterations } else { u32::MAX };
            Round {
                batches: iterations.min(budget.share(orbits.into())).div_ceil(batch),
                shortcuts: (*shortcuts).into(),
            }
        };

        let mut iterations = FIRST_ROUND;
        let first = round(size[0] * size[1], iterations, FIRST_BATCH);
        let shape = Shape::new([size[0].div_ceil(TILE[0]), size[1].div_ceil(TILE[1])], [THREADS]);
        length.zero()?;
        device.launch(shape, fractal_tuned::<T>(&mut *escapes, &mut *queue, &mut *length, *view, first, origin))?;
        loop {
            let left = length.to_vec()?[0];
            report(left)?;
            if left == 0 {
                return Ok(());
            }
            swap(queue, waiting);
            iterations = iterations.saturating_mul(2);
            length.zero()?;
            let round = round(left, iterations, LATER_BATCH);
            let call = fractal_resume::<T>(&mut *escapes, &mut *queue, &mut *length, *view, round, &*waiting, left);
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
