//! Arnold's cat map, which shuffles the pixels of a square image until one day they are all back.
//!
//! [`run`] gives the image after some steps, and [`check`] compares one with the reference. A [`Simulation`] keeps the
//! image on its engine between steps. A pixel is opaque here: the channels of a `Raster<u8>` are its bytes, however many.
//!
//! ```
//! use warplab::cat_map::{self, Matrix};
//! use warplab::{Engine, Progress, Variant};
//!
//! let cat = cat_map::example(101)?;
//! let after = |steps| cat_map::run(&Engine::Cpu, Variant::Tuned, &cat, Matrix::CAT, steps, Progress::NONE);
//! assert!(cat_map::check(&after(7)?, &cat, Matrix::CAT, 7, Progress::NONE)?.passed());
//! assert_eq!(cat_map::period(Matrix::CAT, 101)?, 25);
//! assert!(after(24)? != cat && after(25)? == cat);
//! # Ok::<(), warplab::Error>(())
//! ```

mod cpu;
mod example;
mod matrix;
mod period;
mod plan;
mod reference;

pub use example::example;
pub use matrix::Matrix;
pub use period::{MAX_PERIOD_SIDE, period};
pub use reference::check;
#[doc(hidden)]
pub use reference::period_by_stepping;

use warplab_device::GridBuffer;

use crate::engine::memory;
use crate::{Engine, Error, Progress, Raster, Result, Variant};

/// The most steps for the kernels that take each one.
pub const MAX_STEPS: u64 = 1_000_000;
/// The most bytes in a row of an image.
pub const MAX_ROW_BYTES: usize = 1 << 30;

/// `image` after `steps` steps of `matrix`, or before them if they are negative. They are the unit of `progress`.
pub fn run(
    engine: &Engine,
    method: impl Into<Method>,
    image: &Raster<u8>,
    matrix: Matrix,
    steps: i64,
    progress: Progress,
) -> Result<Raster<u8>> {
    let mut simulation = Simulation::new(engine, method, image, matrix)?;
    simulation.advance(steps, progress)?;
    simulation.image()
}

/// Which kernel a device runs: a [`Variant`], or one more. The CPU has one implementation, and ignores this.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The same cost for any K
    #[default]
    Tuned,
    /// One launch that loops K times
    Textbook,
    /// K launches of 32×32 blocks
    PerStep,
}

impl From<Variant> for Method {
    fn from(variant: Variant) -> Self {
        match variant {
            Variant::Tuned => Self::Tuned,
            Variant::Textbook => Self::Textbook,
        }
    }
}

impl Method {
    /// Refuses more steps than this kernel takes.
    #[doc(hidden)]
    pub fn admit(self, steps: i64) -> Result<()> {
        if self != Self::Tuned && steps.unsigned_abs() > MAX_STEPS {
            return Err(Error::Parameter(format!(
                "the per-step and textbook kernels take every step, and at most {MAX_STEPS}; \
                 --kernel tuned takes K = {steps} at the cost of one"
            )));
        }
        Ok(())
    }
}

/// A square image that stays on its engine while it is shuffled.
pub struct Simulation {
    state: State,
    method: Method,
    map: matrix::Residues,
    bytes: usize,
}

enum State {
    Device(plan::Images),
    Cpu(cpu::Images),
}

impl Simulation {
    /// Puts `image` on `engine`, to be moved by `matrix`.
    pub fn new(engine: &Engine, method: impl Into<Method>, image: &Raster<u8>, matrix: Matrix) -> Result<Self> {
        let (n, bytes) = (side(image)?, image.channels());
        let map = matrix.modulo(n.into())?;
        engine.ensure_memory(2 * GridBuffer::<u8>::bytes_for(n * bytes as u32, n), &format!("a {n}×{n} image"))?;
        let state = match engine {
            Engine::Device(device) => State::Device(plan::Images::new(device, image)?),
            Engine::Cpu => State::Cpu(cpu::Images::new(image)?),
        };
        Ok(Self { state, method: method.into(), map, bytes })
    }

    /// Does `steps` more steps, or undoes them if negative. They are the unit of `progress`.
    pub fn advance(&mut self, steps: i64, progress: Progress) -> Result<()> {
        let (map, count) = (if steps < 0 { self.map.inverse() } else { self.map }, steps.unsigned_abs());
        match &mut self.state {
            State::Device(images) => {
                self.method.admit(steps)?;
                images.advance(self.method, map, count, progress)
            }
            State::Cpu(images) => {
                images.apply(map.power(count.into()));
                progress.add(count)
            }
        }
    }

    /// The launches so far, each of which read and wrote the whole image. The CPU has none.
    #[doc(hidden)]
    pub fn launches(&self) -> u64 {
        match &self.state {
            State::Device(images) => images.passes,
            State::Cpu(_) => 0,
        }
    }

    /// A copy of the image.
    pub fn image(&self) -> Result<Raster<u8>> {
        let n = self.map.n as usize;
        let mut bytes = memory::zeroed(n * n * self.bytes, &format!("a copy of the {n}×{n} image"))?;
        match &self.state {
            State::Device(images) => images.current.download(0, &mut bytes)?,
            State::Cpu(images) => memory::copy(&images.current, &mut bytes),
        }
        Raster::new(n, n, self.bytes, bytes)
    }
}

/// The side of `image`, if it is one that can be mapped.
fn side(image: &Raster<u8>) -> Result<u32> {
    match image.shape() {
        [width, height, _] if width != height => {
            Err(Error::Parameter(format!("the cat map needs a square image, not {width}×{height}")))
        }
        [side, _, bytes] if side * bytes > MAX_ROW_BYTES => {
            Err(Error::Parameter(format!("a row of {side} pixels of {bytes} bytes passes the limit of 1 GiB")))
        }
        [side, ..] => Ok(side as u32),
    }
}
