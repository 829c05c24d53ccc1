//! Heat diffusion on a grid whose surroundings stay at 0.
//!
//! [`run`] gives the grid after some steps, and [`check`] compares one with the reference. A [`Simulation`] keeps the
//! grid on its engine between steps, and sums it there. Both take a [`Method`] or a [`Variant`](crate::Variant).
//!
//! ```
//! use warplab::heat::{self, Initial, Simulation, Spot};
//! use warplab::{Engine, Progress, Variant};
//!
//! let (engine, c) = (Engine::Cpu, 1.0 / 30.0);
//! let initial = Initial::Sparse { width: 3, height: 3, spots: vec![Spot { x: 1, y: 1, value: 1e6 }] };
//! let grid = heat::run::<f32>(&engine, Variant::Tuned, &initial, c, 2, Progress::NONE)?;
//! assert!(heat::check(&grid, &initial, c, 2, Progress::NONE)?.passed());
//!
//! let mut simulation = Simulation::<f64>::new(&engine, Variant::Tuned, &initial, c)?;
//! simulation.advance(2, Progress::NONE)?;
//! assert_eq!(format!("{:.4}", simulation.summary()?.average), "111080.2469");
//! # Ok::<(), warplab::Error>(())
//! ```

mod cpu;
mod example;
mod initial;
mod method;
mod plan;
mod reference;
mod spectral;

pub use example::example;
use gpu_kernels::heat::sums::Term;
#[doc(hidden)]
pub use initial::admit;
pub use initial::{Initial, MAX_SIDE, Spot};
pub use method::Method;
pub use reference::{check, check_spectral};

use crate::engine::memory;
use crate::{Engine, Error, Progress, Raster, Real, Result};

/// The grid of `f32` or `f64` after `steps` steps with the diffusion constant `c`. Steps are the unit of `progress`.
pub fn run<T: Real>(
    engine: &Engine,
    method: impl Into<Method>,
    initial: &Initial,
    c: f64,
    steps: u64,
    progress: Progress,
) -> Result<Raster<T>> {
    let mut simulation = Simulation::new(engine, method, initial, c)?;
    simulation.advance(steps, progress)?;
    simulation.grid()
}

/// The two averages of a grid. Every engine gives the same bits.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The mean temperature. It is finite exactly when every cell is.
    pub average: f64,
    /// The mean of `|h − average|`.
    pub average_absolute_difference: f64,
}

/// Whether the step `h ← h + c·(mean of the neighbours − h)` keeps every grid bounded.
pub fn is_stable(c: f64) -> bool {
    (0.0..=1.0).contains(&c)
}

fn require_stable(c: f64) -> Result<()> {
    let refusal = || format!("the spectral kernel needs a stable constant, from 0 to 1, not {c:?}; use --kernel tuned");
    if is_stable(c) { Ok(()) } else { Err(Error::Parameter(refusal())) }
}

/// A grid of `f32` or `f64` that stays on its engine while it is advanced.
pub struct Simulation<T> {
    state: State<T>,
    size: (u32, u32),
    method: Method,
    c: f64,
}

enum State<T> {
    Device(plan::Grids<T>),
    Cpu(cpu::Grids<T>),
}

impl<T: Real> Simulation<T> {
    /// Puts `initial` on `engine`, to be advanced with the diffusion constant `c`.
    pub fn new(engine: &Engine, method: impl Into<Method>, initial: &Initial, c: f64) -> Result<Self> {
        initial.validate::<T>()?;
        if !T::from_f64(c).into().is_finite() {
            return Err(Error::Parameter(format!("the constant {c:e} is not a finite {}; 0 to 1 is stable", T::NAME)));
        }
        let method = method.into();
        if method == Method::Spectral {
            require_stable(c)?;
        }
        let (width, height) = initial.size();
        engine.ensure_memory(2 * warplab_device::GridBuffer::<T>::bytes_for(width, height), &initial.subject())?;
        let state = match engine {
            Engine::Device(device) => State::Device(plan::Grids::new(device, method, initial)?),
            Engine::Cpu => State::Cpu(cpu::Grids::new(method, initial)?),
        };
        Ok(Self { state, size: (width, height), method, c })
    }

    /// Does `steps` more steps, which are the unit of `progress`.
    pub fn advance(&mut self, steps: u64, progress: Progress) -> Result<()> {
        let (quarter_c, jump) = (T::from_f64(self.c / 4.0), spectral::Jump { size: self.size, c: self.c, steps });
        match (&mut self.state, self.method) {
            (_, Method::Spectral) if steps == 0 || self.c == 0.0 => progress.add(steps),
            (State::Device(grids), Method::Spectral) => {
                spectral::device::advance(&grids.device, &mut grids.current, jump, progress)
            }
            (State::Cpu(grids), Method::Spectral) => spectral::cpu::advance(&mut grids.current, jump, progress),
            (State::Device(grids), _) => grids.advance(steps, quarter_c, progress),
            (State::Cpu(grids), _) => grids.advance(steps, quarter_c, progress),
        }
    }

    /// The two averages, summed on the engine in f64.
    pub fn summary(&self) -> Result<Summary> {
        let cells = u64::from(self.size.0) * u64::from(self.size.1);
        // Scaling by a power of two is exact, and keeps the sum of large values finite.
        let scale = 1.0 / cells.next_power_of_two() as f64;
        let mean = |term| -> Result<f64> {
            let sum = match &self.state {
                State::Device(grids) => grids.sum(term)?,
                State::Cpu(grids) => grids.sum(term),
            };
            Ok(sum / (cells as f64 * scale))
        };
        let average = mean(Term::scaled(scale))?;
        Ok(Summary { average, average_absolute_difference: mean(Term::distance(average, scale))? })
    }

    /// A copy of the grid.
    pub fn grid(&self) -> Result<Raster<T>> {
        let (width, height) = (self.size.0 as usize, self.size.1 as usize);
        let mut cells = memory::zeroed(width * height, &format!("a copy of the {width}×{height} grid"))?;
        match &self.state {
            State::Device(grids) => grids.current.download(0, &mut cells)?,
            State::Cpu(grids) => memory::copy(&grids.current, &mut cells),
        }
        Raster::new(width, height, 1, cells)
    }
}
