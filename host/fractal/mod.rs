//! The Mandelbrot and Julia sets, from the whole set down to zooms far beyond the range of `f64`.
//!
//! ```
//! use warplab::fractal::{Colouring, Method, Problem, Render, Set};
//! use warplab::{Engine, Progress};
//!
//! let mut problem = Problem::new(Set::Mandelbrot);
//! problem.center = ["-0.773".parse()?, "0.1175".parse()?];
//! problem.radius = "5e-3".parse()?;
//! problem.size = [64, 48];
//! let mut render = Render::new(&Engine::Cpu, &problem, problem.precision(), Method::Tuned)?;
//! render.finish(Progress::NONE)?;
//! assert!(render.counts()?.samples().contains(&problem.iterations));
//! assert_eq!(render.picture(&Colouring::default())?.dimensions(), (64, 48));
//! # Ok::<(), warplab::Error>(())
//! ```

mod cpu;
mod decimal;
mod deep;
mod painter;
mod palette;
mod plan;
mod problem;
mod reference;
mod render;
mod solver;

pub use decimal::Decimal;
pub use gpu_kernels::math::Complex;
pub use palette::{Colouring, Palette};
pub use problem::{MAX_ITERATIONS, MAX_SIDE, Precision, Problem, Set};
pub use reference::check;
pub use render::{MAX_SAMPLES, Method, Render};
