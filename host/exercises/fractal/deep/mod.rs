//! Deep zoom by perturbation: a reference orbit on the host, and every pixel's difference from it on the engine.

mod cpu;
mod direct;
mod fixed;
mod jumps;
mod orbit;
mod plan;
mod reference_orbits;
mod series;

pub use direct::check;
use gpu_kernels::fractal::deep::{Frame, Pixel};
pub use reference_orbits::ReferenceOrbits;

use super::solver::{Escapes, Meter, Solver};
use super::{Decimal, Method, Problem};
use crate::{Engine, Error, Result};
use warplab_device::GridBuffer;

/// The smallest radius. An iteration of the reference orbit then takes milliseconds.
const MIN_RADIUS: &str = "1e-100000";

/// Refuses what a deep zoom cannot draw.
pub fn validate(problem: &Problem) -> Result<()> {
    if problem.radius < MIN_RADIUS.parse::<Decimal>()? {
        let radius = problem.radius.rounded(6);
        return Err(Error::Parameter(format!("deep zoom goes down to a radius of {MIN_RADIUS}, not {radius}")));
    }
    Ok(())
}

/// What the pixels are to do next.
#[derive(Clone, Copy)]
struct Task {
    frame: Frame,
    /// Whether they start now.
    first: bool,
    /// The count that they must get past, or end before.
    stop: u32,
    shortcuts: bool,
}

enum Pixels {
    Device(plan::Rounds),
    Cpu(cpu::Runs),
}

pub struct Deep {
    problem: Problem,
    offset: [f32; 2],
    method: Method,
    pub orbits: ReferenceOrbits,
    pixels: Pixels,
    /// Once the pixels have started: their frame, and the lowest count among those that run.
    started: Option<(Frame, u32)>,
}

impl Deep {
    /// The memory that it takes beside the results and the orbit.
    pub fn bytes(engine: &Engine, problem: &Problem, method: Method) -> u128 {
        let keeps_pixels = engine.device().is_some() || stops_early(method);
        if keeps_pixels { GridBuffer::<Pixel>::bytes_for(problem.size[0], problem.size[1]) } else { 0 }
    }

    pub fn new(engine: &Engine, problem: &Problem, method: Method) -> Result<Self> {
        let pixels = match engine {
            Engine::Device(device) => Pixels::Device(plan::Rounds::new(device, problem.size)?),
            Engine::Cpu => Pixels::Cpu(cpu::Runs::new(problem, stops_early(method))?),
        };
        Ok(Self {
            problem: problem.clone(),
            offset: [0.0; 2],
            method,
            orbits: ReferenceOrbits::default(),
            pixels,
            started: None,
        })
    }
}

fn stops_early(method: Method) -> bool {
    matches!(method, Method::Progressive { .. })
}

impl Solver for Deep {
    fn restart(&mut self, problem: &Problem, offset: [f32; 2]) -> Result<()> {
        (self.problem, self.offset, self.started) = (problem.clone(), offset, None);
        Ok(())
    }

    fn advance(&mut self, iterations: u32, meter: &Meter) -> Result<bool> {
        let (frame, done) = match self.started {
            Some(started) => started,
            None => (self.orbits.prepare(&self.problem, self.offset, meter)?, 0),
        };
        let task = Task {
            frame,
            first: self.started.is_none(),
            stop: if stops_early(self.method) { done.saturating_add(iterations).min(frame.limit) } else { frame.limit },
            shortcuts: !matches!(self.method, Method::Textbook | Method::Exhaustive),
        };
        let lowest = match &mut self.pixels {
            Pixels::Device(rounds) => rounds.run(&mut self.orbits, task, meter)?,
            Pixels::Cpu(runs) => runs.run(&self.orbits.slices(), task, meter)?,
        };
        self.started = Some((frame, lowest.unwrap_or(frame.limit)));
        Ok(lowest.is_some())
    }

    fn escapes(&self) -> Escapes<'_> {
        match &self.pixels {
            Pixels::Device(rounds) => Escapes::Device(&rounds.escapes),
            Pixels::Cpu(runs) => Escapes::Cpu(&runs.escapes),
        }
    }
}
