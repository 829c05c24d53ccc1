//! Rounds of the tuned kernels, each on the orbits that the last one parked.

use std::mem::swap;

use gpu_kernels::fractal::tuned::{Parked, Round, THREADS, TILE, fractal_resume, fractal_tuned};
use gpu_kernels::fractal::{Escape, View};
use gpu_std::Xy;

use crate::device::{Buffer, Device, GridBuffer, Shape};
use crate::fractal::Problem;
use crate::fractal::solver::{Budget, Escapes, Meter, Solver};
use crate::{Real, Result};

/// The most pixels that are started together. It bounds the lists, which must have room for all of them.
const PIXELS: u32 = 1 << 24;
/// The instructions of an iteration, with its share of the tests.
const INSTRUCTIONS: f64 = 5.0;

fn tune(index: usize, usual: u32) -> u32 {
    static TUNE: std::sync::LazyLock<Vec<u32>> = std::sync::LazyLock::new(|| {
        std::env::var("TUNE").unwrap_or_default().split(',').filter_map(|it| it.parse().ok()).collect()
    });
    TUNE.get(index).copied().unwrap_or(usual)
}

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
        let crowd = device.info().multiprocessors * tune(6, 512);
        let round = |orbits: u32, iterations: u32, leap: u32, few: u32| {
            // With so few orbits that the device is partly idle, packing them gains nothing.
            let (iterations, few) = if orbits > crowd { (iterations, few) } else { (u32::MAX, 0) };
            Round {
                leaps: iterations.min(budget.share(orbits.into())).div_ceil(leap),
                few,
                shortcuts: (*shortcuts).into(),
            }
        };
        let single = size_of::<T>() == 4;
        let (first_leap, leap) = if single { (tune(0, 16), tune(1, 32)) } else { (16, 16) };

        let mut iterations = tune(2, 512);
        let first = round(size[0] * size[1], iterations, first_leap, tune(4, 8));
        let shape = Shape::new([size[0].div_ceil(TILE[0]), size[1].div_ceil(TILE[1])], [THREADS]);
        length.zero()?;
        macro_rules! first {
            ($l:literal) => {
                device.launch(
                    shape,
                    fractal_tuned::<T, $l>(&mut *escapes, &mut *parked, &mut *length, *view, first, origin),
                )?
            };
        }
        match first_leap {
            8 => first!(8),
            16 => first!(16),
            _ => first!(32),
        }
        loop {
            let left = length.to_vec()?[0];
            report(left)?;
            if left == 0 {
                return Ok(());
            }
            swap(parked, waiting);
            iterations = iterations.saturating_mul(tune(3, 2));
            let (shape, round) = (Shape::cover([left as usize], [THREADS]), round(left, iterations, leap, tune(5, 16)));
            length.zero()?;
            macro_rules! later {
                ($l:literal) => {
                    device.launch(
                        shape,
                        fractal_resume::<T, $l>(
                            &mut *escapes,
                            &mut *parked,
                            &mut *length,
                            *view,
                            round,
                            &*waiting,
                            left,
                        ),
                    )?
                };
            }
            match leap {
                16 => later!(16),
                32 => later!(32),
                _ => later!(48),
            }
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
