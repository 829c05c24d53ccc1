//! A picture in the making, whose counts stay on their engine.

use std::any::Any;
use std::sync::atomic::AtomicU64;

use gpu_kernels::fractal::Escape;
use gpu_kernels::math::sample_offset;
use warplab_device::GridBuffer;

use super::deep::{self, Deep, ReferenceOrbits};
use super::painter::{Painter, download};
use super::solver::{Escapes, Meter, Solver, WORK};
use super::{Colouring, Method, Precision, Problem, cpu, plan};
use crate::engine::memory;
use crate::{Engine, Error, Progress, Raster, Real, Result};

/// The most samples in a pixel.
pub const MAX_SAMPLES: u32 = 4096;

/// Counts a [`Problem`] and draws it.
pub struct Render {
    engine: Engine,
    problem: Problem,
    precision: Precision,
    method: Method,
    solver: Box<dyn Solver>,
    painter: Option<Painter>,
    stage: Stage,
    reported: AtomicU64,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Fresh,
    Unfinished,
    Finished,
}

impl Render {
    /// The units of progress in counting a picture once: a million.
    pub const WORK: u64 = WORK;

    /// Makes room for `problem` on `engine`. Nothing is counted yet.
    pub fn new(engine: &Engine, method: impl Into<Method>, problem: &Problem, precision: Precision) -> Result<Self> {
        let method = feasible(engine, problem, precision, method.into())?;
        let solver = match precision {
            Precision::F32 => solver::<f32>(engine, problem, method)?,
            Precision::F64 => solver::<f64>(engine, problem, method)?,
            Precision::Deep => {
                ensure_memory(engine, problem, Deep::bytes(engine, problem, method))?;
                Box::new(Deep::new(engine, problem, method)?)
            }
        };
        let (engine, problem, reported) = (engine.clone(), problem.clone(), AtomicU64::new(0));
        Ok(Self { engine, problem, precision, method, solver, painter: None, stage: Stage::Fresh, reported })
    }

    /// Starts again on another picture, and keeps what memory and work still fit it.
    pub fn restart(&mut self, method: impl Into<Method>, problem: &Problem, precision: Precision) -> Result<()> {
        let method = feasible(&self.engine, problem, precision, method.into())?;
        if (problem.size, precision, method) != (self.problem.size, self.precision, self.method) {
            let mut fresh = Self::new(&self.engine, method, problem, precision)?;
            if let (Some(old), Some(new)) = (self.reference_orbits(), fresh.reference_orbits()) {
                std::mem::swap(old, new);
            }
            *self = fresh;
        }
        self.problem = problem.clone();
        self.rewind([0.0; 2])
    }

    /// Those of a deep zoom, which a render of another size can take over.
    fn reference_orbits(&mut self) -> Option<&mut ReferenceOrbits> {
        let solver: &mut dyn Any = self.solver.as_mut();
        solver.downcast_mut().map(|deep: &mut Deep| &mut deep.orbits)
    }

    fn rewind(&mut self, offset: [f32; 2]) -> Result<()> {
        (self.stage, self.reported) = (Stage::Fresh, AtomicU64::new(0));
        self.solver.restart(&self.problem, offset)
    }

    /// Does at least `iterations` more for each pixel, and says whether any is unfinished. Only
    /// [`Method::Progressive`] is sure to stop there. After an error the count starts again.
    pub fn advance(&mut self, iterations: u32, progress: Progress) -> Result<bool> {
        if self.stage != Stage::Finished {
            let meter = Meter { progress, reported: &self.reported };
            let outcome = self.solver.advance(iterations.max(1), &meter);
            match outcome
                .and_then(|more| if more { Ok(Stage::Unfinished) } else { meter.reach(1.0).map(|()| Stage::Finished) })
            {
                Ok(stage) => self.stage = stage,
                Err(error) => return self.rewind([0.0; 2]).and(Err(error)),
            }
        }
        Ok(self.stage == Stage::Unfinished)
    }

    /// Counts to the end.
    pub fn finish(&mut self, progress: Progress) -> Result<()> {
        self.advance(u32::MAX, progress).map(drop)
    }

    fn escapes(&self) -> Result<Escapes<'_>> {
        match self.stage {
            Stage::Fresh => Err(Error::Parameter("nothing is counted yet; call `advance` or `finish` first".into())),
            _ => Ok(self.solver.escapes()),
        }
    }

    /// The count of each pixel. One that has not escaped so far has the problem's limit.
    pub fn counts(&self) -> Result<Raster<u32>> {
        let mut counts = memory::zeroed(self.problem.pixels() as usize, &self.problem.subject())?;
        match self.escapes()? {
            Escapes::Device(grid) => download(grid, &mut counts, |escape| escape.count)?,
            Escapes::Cpu(escapes) => counts.iter_mut().zip(escapes).for_each(|(count, escape)| *count = escape.count),
        }
        Raster::new(self.problem.size[0] as usize, self.problem.size[1] as usize, 1, counts)
    }

    /// The picture of the counts so far, in 8-bit sRGB.
    pub fn image(&mut self, colouring: &Colouring) -> Result<Raster<u8>> {
        self.draw(colouring)?.image()
    }

    /// Colours the counts so far, and leaves the picture on the engine.
    #[doc(hidden)]
    pub fn draw(&mut self, colouring: &Colouring) -> Result<&Painter> {
        let mut painter = self.painter(colouring, 1)?;
        painter.add(self.escapes()?, self.problem.iterations, 0)?;
        Ok(self.painter.insert(painter))
    }

    /// Counts the picture `samples` times, at points spread over each pixel, and gives the mean of the colours.
    /// Afterwards nothing is counted, as after [`restart`](Self::restart).
    pub fn antialiased(&mut self, colouring: &Colouring, samples: u32, progress: Progress) -> Result<Raster<u8>> {
        self.blend(colouring, samples, progress)?.image()
    }

    /// As [`antialiased`](Self::antialiased), but leaves the picture on the engine.
    #[doc(hidden)]
    pub fn blend(&mut self, colouring: &Colouring, samples: u32, progress: Progress) -> Result<&Painter> {
        if !(1..=MAX_SAMPLES).contains(&samples) {
            return Err(Error::Parameter(format!("a pixel has 1 to {MAX_SAMPLES} samples, not {samples}")));
        }
        let mut painter = self.painter(colouring, samples)?;
        let outcome = (0..samples).try_for_each(|index| {
            self.rewind(sample_offset(index, samples))?;
            self.finish(progress)?;
            painter.add(self.escapes()?, self.problem.iterations, index)
        });
        self.rewind([0.0; 2]).and(outcome)?;
        Ok(self.painter.insert(painter))
    }

    /// The painter that has drawn, or will draw, with these settings. Making it early keeps that out of a timing.
    #[doc(hidden)]
    pub fn prepare(&mut self, colouring: &Colouring, samples: u32) -> Result<&Painter> {
        let painter = self.painter(colouring, samples)?;
        Ok(self.painter.insert(painter))
    }

    fn painter(&mut self, colouring: &Colouring, samples: u32) -> Result<Painter> {
        colouring.validate()?;
        let kept = self.painter.take().filter(|painter| (painter.colouring, painter.samples) == (*colouring, samples));
        kept.map_or_else(|| Painter::new(&self.engine, &self.problem, *colouring, samples), Ok)
    }
}

/// The method that does the work of `method` for this problem, if the problem is sound.
fn feasible(engine: &Engine, problem: &Problem, precision: Precision, method: Method) -> Result<Method> {
    problem.validate()?;
    Ok(match (engine, precision) {
        _ if method == (Method::Progressive { pass: 0 }) => {
            return Err(Error::Parameter("a pass needs at least 1 iteration".into()));
        }
        (Engine::Device(device), Precision::F32) => plan::feasible::<f32>(device, problem, method),
        (Engine::Device(device), Precision::F64) => plan::feasible::<f64>(device, problem, method),
        (_, Precision::Deep) => deep::validate(problem).map(|()| method)?,
        _ => method,
    })
}

/// Refuses a solver that takes `bytes` beside the results, if all that does not fit.
fn ensure_memory(engine: &Engine, problem: &Problem, bytes: u128) -> Result<()> {
    let results = GridBuffer::<Escape>::bytes_for(problem.size[0], problem.size[1]) + Painter::bytes(problem, 1);
    engine.ensure_memory(results + bytes, &problem.subject())
}

fn solver<T: Real>(engine: &Engine, problem: &Problem, method: Method) -> Result<Box<dyn Solver>> {
    match engine {
        Engine::Device(device) => {
            ensure_memory(engine, problem, plan::bytes::<T>(problem, method))?;
            plan::solver::<T>(device, problem, method)
        }
        Engine::Cpu => {
            let stops_early = matches!(method, Method::Progressive { .. });
            ensure_memory(engine, problem, cpu::Runs::<T>::bytes(problem, stops_early))?;
            Ok(Box::new(cpu::Runs::<T>::new(problem, stops_early)?))
        }
    }
}
