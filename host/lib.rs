//! Classic GPU exercises with every kernel written in Rust.
//!
//! Each exercise is a module with the same two functions, on data in memory:
//!
//! - `run(engine, variant, …the problem…, progress)` gives the result as a `Raster`. The `Engine` is a GPU, the
//!   simulator or the CPU, and the `Variant` is the tuned kernel or the textbook one.
//! - `check(result, …the problem…, progress)` compares a result with an independent reference, and gives a `Check`.
//!
//! With `default-features = false` only [`device`] and [`inspect`] are left, which is all that kernels of your own need.
//! What these pages do not show is no part of the interface; `docs/library.md` says what will stay.

mod columns;
pub mod device;
pub mod inspect;

#[cfg(feature = "exercises")]
pub mod cat_map;
#[cfg(feature = "exercises")]
mod check;
#[cfg(feature = "exercises")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "exercises")]
pub mod diffuse;
#[cfg(feature = "exercises")]
mod engine;
#[cfg(feature = "exercises")]
mod error;
#[cfg(feature = "exercises")]
#[doc(hidden)]
pub mod formats;
#[cfg(feature = "exercises")]
pub mod fractal;
#[cfg(all(feature = "exercises", any(fuzzing, test)))]
pub mod fuzzing;
#[cfg(feature = "exercises")]
pub mod gaussian;
#[cfg(feature = "exercises")]
pub mod heat;
#[cfg(feature = "exercises")]
#[doc(hidden)]
pub mod lessons;
#[cfg(feature = "exercises")]
mod memory;
#[cfg(feature = "exercises")]
#[doc(hidden)]
pub mod picture;
#[cfg(feature = "exercises")]
mod progress;
#[cfg(feature = "exercises")]
mod raster;
#[cfg(feature = "exercises")]
pub mod raytrace;
#[cfg(feature = "exercises")]
mod simd;
#[cfg(feature = "exercises")]
mod strips;
#[cfg(feature = "exercises")]
mod view;

#[cfg(all(doctest, feature = "exercises"))]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;

#[cfg(feature = "exercises")]
pub use check::Check;
#[cfg(feature = "exercises")]
pub use engine::{Engine, PTX, Variant};
#[cfg(feature = "exercises")]
pub use error::{Error, Result};
#[cfg(feature = "exercises")]
pub use gpu_std::Real;
#[cfg(feature = "exercises")]
pub use progress::Progress;
#[cfg(feature = "exercises")]
pub use raster::Raster;
