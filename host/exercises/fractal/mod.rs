//! The Mandelbrot and Julia sets, from the whole set down to zooms far beyond the range of `f64`.
//!
//! [`run`] gives each pixel's count, [`check`] compares counts with the reference, and [`check_accuracy`] also with more
//! precision. A [`Render`] keeps them on its engine, where it can count in passes and colour them.
//!
//! ```
//! use warplab::fractal::{self, Colouring, Problem, Render, Set};
//! use warplab::{Engine, Progress, Variant};
//!
//! let mut problem = Problem::new(Set::Mandelbrot);
//! problem.center = ["-0.773".parse()?, "0.1175".parse()?];
//! problem.radius = "5e-3".parse()?;
//! problem.size = [64, 48];
//! let (engine, precision) = (Engine::Cpu, problem.precision());
//! let counts = fractal::run(&engine, Variant::Tuned, &problem, precision, Progress::NONE)?;
//! assert!(counts.samples().contains(&problem.iterations));
//! assert!(fractal::check(&counts, &problem, precision, Progress::NONE)?.passed());
//!
//! let mut render = Render::new(&engine, Variant::Tuned, &problem, precision)?;
//! render.finish(Progress::NONE)?;
//! assert_eq!(render.image(&Colouring::default())?.shape(), [64, 48, 3]);
//! # Ok::<(), warplab::Error>(())
//! ```

mod cpu;
mod decimal;
mod deep;
mod limit;
mod method;
mod painter;
mod palette;
mod plan;
mod problem;
mod reference;
mod render;
mod solver;
mod transform;

pub use decimal::Decimal;
pub use gpu_kernels::math::Complex;
#[doc(hidden)]
pub use limit::{Doubt, Limit, Probe};
pub use method::Method;
pub use palette::{Colouring, Palette};
pub use problem::{MAX_ITERATIONS, MAX_SIDE, Precision, Problem, Set};
pub use reference::{check, check_accuracy};
pub use render::{MAX_SAMPLES, Render};
pub use transform::Transform;

use crate::{Engine, Progress, Raster, Result};

/// The count of each pixel of `problem`. It makes [`Render::WORK`] units of `progress`.
///
/// [`Problem::precision`] gives the cheapest precision that suffices.
pub fn run(
    engine: &Engine,
    method: impl Into<Method>,
    problem: &Problem,
    precision: Precision,
    progress: Progress,
) -> Result<Raster<u32>> {
    let mut render = Render::new(engine, method, problem, precision)?;
    render.finish(progress)?;
    render.counts()
}
